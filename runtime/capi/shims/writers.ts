// `PyUnicodeWriter`, and the private struct that came before it.
import { type Address, Fault } from "../../machine";
import { type PyStr, repr, str, strFromCodePoints } from "../../objects";
import { newPyMemString } from "../c-memory";
import { formatText } from "../formats/from-format";
import { A_STR } from "../kinds";
import { assumed, BYTES, OBJECT, type Parameter, POINTER, REST, tested, VALUE } from "../parameters";
import { type Caller, family, leaf, named, type Shims, shim } from "../shim";
import { MAX_CODE_POINT, stringAt, wideStringAt } from "../text";

/** The code points written so far. */
const writers = (): Map<Address, number[]> => new Map();

const WRITER: Parameter<number[]> = (caller, call, index) => {
  const points = caller.state.part(writers).get(POINTER(caller, call, index));
  if (points) return points;
  throw new Fault(
    "invalid-memory-access",
    `\`${caller.name}\` is given a writer that is finished, or was never started`,
  );
};

function append(points: number[], string: PyStr, start?: number, end?: number): void {
  for (const point of string.units().subarray(start, end)) points.push(point);
}

function finish({ py, state, name }: Caller, address: Address): PyStr {
  const points = state.part(writers).get(address) ?? [];
  state.part(writers).delete(address);
  if (!name.startsWith("_")) py.memory.free(address);
  return strFromCodePoints(py, points);
}

export const WRITERS: Shims = {
  PyUnicodeWriter_Create: shim([VALUE], (caller, length) => {
    if (length < 0) throw caller.py.error("ValueError", "length must be positive");
    const address = newPyMemString(caller, new Uint8Array());
    caller.state.part(writers).set(address, []);
    return address;
  }),
  _PyUnicodeWriter_Init: leaf([POINTER], ({ py, state }, address) => {
    py.memory.fill(address, 0, py.layout.sizeOf("_PyUnicodeWriter"));
    state.part(writers).set(address, []);
  }),
  ...named("PyUnicodeWriter_Finish _PyUnicodeWriter_Finish", shim([POINTER], finish)),
  ...named(
    "PyUnicodeWriter_Discard _PyUnicodeWriter_Dealloc",
    shim([VALUE], (caller, address) => void (address !== 0 && finish(caller, address))),
  ),

  ...named(
    "PyUnicodeWriter_WriteChar _PyUnicodeWriter_WriteChar",
    shim([WRITER, VALUE], ({ py }, points, point) => {
      if (point > MAX_CODE_POINT) throw py.error("ValueError", "character must be in range(0x110000)");
      points.push(point);
    }),
  ),
  ...named(
    "PyUnicodeWriter_WriteUTF8 PyUnicodeWriter_WriteASCII _PyUnicodeWriter_WriteASCIIString",
    shim([WRITER, POINTER, VALUE], ({ py }, points, data, size) => append(points, stringAt(py, data, size))),
  ),
  ...named(
    "PyUnicodeWriter_WriteWideChar PyUnicodeWriter_WriteUCS4",
    shim([WRITER, POINTER, VALUE], ({ py }, points, data, size) => append(points, wideStringAt(py, data, size))),
  ),
  ...family("PyUnicodeWriter_Write*", { Str: str, Repr: repr }, (show) =>
    shim([WRITER, OBJECT], function* (_, points, object) {
      append(points, yield* show(object));
    }),
  ),
  _PyUnicodeWriter_WriteStr: shim([WRITER, assumed(A_STR)], (_, points, string) => append(points, string)),
  _PyUnicodeWriter_WriteSubstring: shim([WRITER, assumed(A_STR), VALUE, VALUE], (_, ...values) => append(...values)),
  // Room is made as it is needed. C that would write into it by itself stops at reading `data`.
  _PyUnicodeWriter_Prepare: leaf([WRITER], () => 0),
  PyUnicodeWriter_WriteSubstring: shim(
    [WRITER, tested(A_STR, (py, { typeName }) => py.error("TypeError", `expect str, not ${typeName}`)), VALUE, VALUE],
    ({ py }, points, string, start, end) => {
      if (start < 0 || start > end) throw py.error("ValueError", "invalid start argument");
      if (end > string.length) throw py.error("ValueError", "invalid end argument");
      append(points, string, start, end);
    },
  ),
  PyUnicodeWriter_Format: shim([WRITER, BYTES, REST], function* (caller, points, format, values) {
    append(points, yield* formatText(caller, format, values));
  }),
};
