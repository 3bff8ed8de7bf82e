// An `int` as an array of digits: `PyLong_Export` and `PyLongWriter`.
import type { Address } from "../../machine";
import { bitLength, decrefFromC, type Python, toC } from "../../objects";
import { Struct } from "../c-memory";
import { AN_INT } from "../kinds";
import { FLAG, POINTER, tested, VALUE } from "../parameters";
import { leaf, type Shims, shim } from "../shim";

const DIGIT_BITS = 30;
const DIGIT_SIZE = 4;
/** A writer's block holds its sign and its count of digits, and then the digits. */
const WRITER_HEADER = 16;

/** The fields of `PyLongLayout`: the least significant digit comes first, and each is little-endian. */
function nativeLayout(py: Python): Address {
  const address = py.memory.allocate(4, "runtime", "the layout of an `int`", true);
  py.memory.writeBytes(address, Uint8Array.of(DIGIT_BITS, DIGIT_SIZE, 0xff, 0xff));
  return address;
}

export const LONG_DIGITS: Shims = {
  PyLong_GetNativeLayout: leaf([], ({ state }) => state.part(nativeLayout)),
  PyLong_Export: shim(
    [tested(AN_INT, (py, { typeName }) => py.error("TypeError", `expect int, got ${typeName}`)), POINTER],
    ({ py }, int, address) => {
      const { memory, layout } = py;
      const target = new Struct(py, "PyLongExport", address);
      memory.fill(address, 0, layout.sizeOf("PyLongExport"));
      if (int.value === BigInt.asIntN(64, int.value)) return memory.writeInt(target.at("value"), 8, int.value);
      memory.writeInt(target.at("negative"), 1, Number(int.value < 0n));
      target.setWord("ndigits", Math.ceil(bitLength(int.value) / DIGIT_BITS));
      target.setWord("digits", int.address + py.types.int.basicsize);
      target.setWord("_reserved", toC(int));
    },
  ),
  PyLong_FreeExport: leaf([POINTER], ({ py }, address) => {
    const target = new Struct(py, "PyLongExport", address);
    const int = target.word("_reserved");
    target.setWord("_reserved", 0);
    return int === 0 ? undefined : decrefFromC(py, int);
  }),

  PyLongWriter_Create: shim([FLAG, VALUE, POINTER], ({ py }, negative, count, digits) => {
    if (count <= 0) throw py.error("ValueError", "ndigits must be positive");
    const writer = py.memory.allocate(WRITER_HEADER + count * DIGIT_SIZE, "pyobject", "a `PyLongWriter`", false);
    py.memory.writeInt(writer, 8, Number(negative));
    py.memory.writeInt(writer + 8, 8, count);
    py.memory.writePointer(digits, writer + WRITER_HEADER);
    return writer;
  }),
  PyLongWriter_Finish: shim([POINTER], ({ py }, writer) => {
    const { memory } = py;
    const bytes = memory.readBytes(writer + WRITER_HEADER, memory.readInt(writer + 8, 8, true) * DIGIT_SIZE);
    const magnitude = new Uint32Array(bytes.buffer).reduceRight(
      (high, digit) => (high << BigInt(DIGIT_BITS)) + BigInt(digit),
      0n,
    );
    const isNegative = memory.readInt(writer, 8, true) !== 0;
    memory.free(writer);
    return py.int(isNegative ? -magnitude : magnitude);
  }),
  PyLongWriter_Discard: leaf([VALUE], ({ py }, writer) => (writer === 0 ? undefined : py.memory.free(writer))),
};
