// Lists, tuples, their builders, dictionaries and slices.
import { Fault } from "../../machine";
import {
  adjustSlice,
  badInternalCall,
  blankList,
  blankTuple,
  type PyAny,
  PyDict,
  PyList,
  type PySequence,
  PySlice,
  PyTuple,
  type Python,
  type Storage,
  sizeToC,
  unpackSlice,
  updateDict,
} from "../../objects";
import type { Containers } from "../references/containers";
import { hold, letGo } from "../references/hold";
import type { HpyRuntime } from "../runtime";
import { assumed, OBJECT, OPTIONAL, objectsAt, type Parameter, REST, VALUE } from "./parameters";
import { leaf, type Shims, shim } from "./shim";

const MAX_SIZE = 2n ** 63n - 1n;

/** A handle that raises `SystemError` unless it is of one type. */
function instanceOf<T extends PyAny>(storage: Storage<T>, parameter: Parameter<PyAny | undefined>): Parameter<T> {
  return (caller, call, index) => {
    const object = parameter(caller, call, index);
    if (object instanceof storage) return object;
    throw badInternalCall(caller.py);
  };
}

function sized<T>(py: Python, size: number, make: (py: Python, size: number) => T): T {
  if (size < 0) throw badInternalCall(py);
  return make(py, size);
}

/** A builder that could not be made is null, ignores its items, and fails when it is built. */
function builderShims(
  prefix: string,
  table: (hpy: HpyRuntime) => Containers<PySequence>,
  make: (py: Python, size: number) => PySequence,
): Shims {
  return {
    [`${prefix}_New`]: shim([VALUE], ({ hpy, py, name }, size) => {
      try {
        return table(hpy).open(hold(sized(py, size, make)), name);
      } catch (error) {
        py.caught(error);
        return 0;
      }
    }),
    [`${prefix}_Set`]: shim([VALUE, VALUE, OBJECT], ({ hpy, py, name }, builder, index, item) => {
      if (builder === 0) return;
      const sequence = table(hpy).get(builder);
      if (index < 0 || index >= sequence.length) {
        throw new Fault(
          "invalid-memory-access",
          `\`${name}\` sets item ${index} of a builder of size ${sequence.length}`,
        );
      }
      const lost = sequence.peek(index);
      if (lost) {
        hold(lost);
        const message = `\`${name}\` sets item ${index} again, and the \`${lost.typeName}\` that was there is never released`;
        py.machine.report({ rule: "leak", severity: "warning", message });
      }
      sequence.set(index, item);
    }),
    [`${prefix}_Build`]: shim([VALUE], ({ hpy, py }, builder) => {
      if (builder === 0) throw py.error("MemoryError");
      return letGo(table(hpy).close(builder));
    }),
    [`${prefix}_Cancel`]: shim([VALUE], ({ hpy }, builder) => void (builder !== 0 && letGo(table(hpy).close(builder)))),
  };
}

export const COLLECTIONS: Shims = {
  HPyList_Check: leaf([OBJECT], (_, object) => object instanceof PyList),
  HPyList_New: shim([VALUE], ({ py }, size) => sized(py, size, blankList)),
  HPyList_Append: shim([instanceOf(PyList, OBJECT), OPTIONAL], ({ py }, list, item) => {
    if (!item) throw badInternalCall(py);
    list.append(item);
  }),
  ...builderShims("HPyListBuilder", (hpy) => hpy.listBuilders, blankList),

  HPyTuple_Check: leaf([OBJECT], (_, object) => object instanceof PyTuple),
  HPyTuple_FromArray: shim([VALUE, VALUE], ({ hpy, py }, array, size) =>
    sized(py, size, () => py.tuple(objectsAt(hpy, array, size))),
  ),
  HPyTuple_Pack: shim([VALUE, REST], ({ hpy, py }, size, rest) => {
    const items: PyAny[] = [];
    while (items.length < size) items.push(hpy.handles.object(rest.handle(`item ${items.length}`)));
    return sized(py, size, () => py.tuple(items));
  }),
  ...builderShims("HPyTupleBuilder", (hpy) => hpy.tupleBuilders, blankTuple),

  HPyDict_Check: leaf([OBJECT], (_, object) => object instanceof PyDict),
  HPyDict_New: shim([], ({ py }) => py.dict()),
  HPyDict_Keys: shim([instanceOf(PyDict, OPTIONAL)], ({ py }, dict) => py.list(dict.keys())),
  HPyDict_Copy: shim([instanceOf(PyDict, OPTIONAL)], function* ({ py }, dict) {
    const copy = py.dict();
    yield* updateDict(copy, dict);
    return copy;
  }),

  HPySlice_Unpack: shim(
    [assumed(PySlice, "slice"), VALUE, VALUE, VALUE],
    function* ({ py }, slice, startAt, stopAt, stepAt) {
      const { start, stop, step } = yield* unpackSlice(slice);
      py.memory.writeInt(startAt, 8, sizeToC(start));
      py.memory.writeInt(stopAt, 8, sizeToC(stop));
      py.memory.writeInt(stepAt, 8, step <= -MAX_SIZE ? -MAX_SIZE : sizeToC(step));
    },
  ),
  // It is given a context, and does not use it.
  HPySlice_AdjustIndices: {
    ...leaf(
      [VALUE, VALUE, VALUE, VALUE, VALUE],
      ({ py: { memory }, name }, _context, length, startAt, stopAt, step) => {
        if (step === 0) throw new Fault("undefined-behaviour", `\`${name}\` is given a step of 0`);
        const bounds = { start: memory.readInt(startAt, 8, true), stop: memory.readInt(stopAt, 8, true), step };
        const { start, stop, count } = adjustSlice(bounds, length);
        memory.writeInt(startAt, 8, sizeToC(start));
        memory.writeInt(stopAt, 8, sizeToC(stop));
        return sizeToC(count);
      },
    ),
    takesContext: false,
  },
};
