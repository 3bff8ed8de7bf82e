// `tuple`, `list` and `slice`.
import type { Address, Task } from "../../machine";
import {
  adjustSlice,
  badInternalCall,
  blankList,
  blankTuple,
  extendList,
  type PyAny,
  PyInt,
  PyList,
  PySequence,
  type PySlice,
  PyTuple,
  type Python,
  sizeToC,
  sliceIndex,
  sortList,
  unpackSlice,
} from "../../objects";
import { A_LIST, A_SLICE, A_TUPLE } from "../kinds";
import {
  assumed,
  type Kind,
  nullArgument,
  OBJECT,
  OPTIONAL,
  objectsAt,
  type Parameter,
  POINTER,
  REFERENCE,
  REQUIRED,
  REST,
  SIZE_OUTPUT,
  tested,
  VALUE,
} from "../parameters";
import { type Caller, leaf, type Shim, type Shims, shim } from "../shim";
import { fastSequence } from "./abstract";

const LIST = tested(A_LIST);
const REQUIRED_LIST = tested(A_LIST, badInternalCall, REQUIRED);
const SLICE = assumed(A_SLICE);
const SIZE_MAX = 2n ** 63n - 1n;

function checkedLength(py: Python, length: number): number {
  if (length < 0) throw badInternalCall(py);
  return length;
}

function checkedIndex(sequence: PySequence, index: number, what: string): number {
  if (index >= 0 && index < sequence.length) return index;
  throw sequence.py.error("IndexError", `${sequence instanceof PyList ? "list" : "tuple"} ${what} out of range`);
}

function clipped({ length }: PySequence, low: number, high: number): [start: number, stop: number] {
  const start = Math.min(Math.max(low, 0), length);
  return [start, Math.min(Math.max(high, start), length)];
}

/** What was there is not released: it becomes C's to account for. */
export function overwriteItem(read: Parameter<PySequence>): Shim {
  return shim([read, VALUE, OPTIONAL], ({ py }, sequence, index, item) => {
    const location = sequence.itemAddress(index);
    const old = py.memory.isInitialised(location, 8) ? py.heap.find(py.memory.readPointer(location)) : undefined;
    py.memory.writePointer(location, item?.address ?? 0);
    item?.incref();
    if (old) py.ledgerOf(old).take(py.machine.here());
  });
}

function accessors(prefix: string, kind: Kind<PySequence>): Shims {
  const sequence = tested(kind);
  return {
    [`${prefix}_Size`]: shim([sequence], (_, { length }) => length),
    [`${prefix}_GetItem`]: shim([sequence, VALUE], (_, items, index) =>
      items.peek(checkedIndex(items, index, "index")),
    ),
    [`${prefix}_SetItem`]: shim([sequence, VALUE, OPTIONAL], ({ py }, items, index, item) => {
      if (items instanceof PyTuple && items.refcount !== 1) throw badInternalCall(py);
      items.set(checkedIndex(items, index, "assignment index"), item);
    }),
    // Both keep their size in the same place, so the macro of either reads the other's.
    [`${prefix}_GET_SIZE`]: leaf([assumed([PySequence, kind[1]])], (_, { length }) => length),
    [`${prefix}_GET_ITEM`]: leaf([assumed(kind), VALUE], (_, items, index) => items.itemAddress(index)),
    [`${prefix}_SET_ITEM`]: overwriteItem(assumed(kind)),
  };
}

export const TUPLES: Shims = {
  ...accessors("PyTuple", A_TUPLE),
  PyTuple_New: shim([VALUE], ({ py }, length) => blankTuple(py, checkedLength(py, length))),
  PyTuple_Pack: shim([VALUE, REST], (caller, length, values) => {
    const { py } = caller;
    const items = Array.from({ length: checkedLength(py, length) }, (_, index) => {
      const item = py.optionalAt(values.pointer(`item ${index}`));
      if (!item) throw nullArgument(caller, `argument ${index + 2}`);
      return item;
    });
    return py.tuple(items);
  }),
  PyTuple_FromArray: shim([VALUE, VALUE], ({ py }, array, length) =>
    py.tuple(objectsAt(py, array, checkedLength(py, length))),
  ),
  PyTuple_GetSlice: shim([tested(A_TUPLE, badInternalCall, REQUIRED), VALUE, VALUE], ({ py }, tuple, low, high) => {
    const items = tuple.items().slice(...clipped(tuple, low, high));
    return items.length === tuple.length && tuple.type === py.types.tuple ? tuple : py.tuple(items);
  }),
  _PyTuple_Resize: shim([REFERENCE, VALUE], ({ py }, [old, replace], length) => {
    if (!(old instanceof PyTuple) || old.type !== py.types.tuple || (old.length > 0 && old.refcount !== 1))
      throw badInternalCall(py);
    const resized = length === old.length ? old : blankTuple(py, checkedLength(py, length));
    for (let index = 0; index < Math.min(length, old.length); index++) resized.set(index, old.peek(index));
    replace(resized);
  }),
};

function* setSlice({ py }: Caller, list: PyList, low: number, high: number, source: PyAny | undefined): Task<void> {
  const items = source && (yield* fastSequence(source, py.str("can only assign an iterable")));
  const [start, stop] = clipped(list, low, high);
  list.splice(start, stop - start, items instanceof PySequence ? items.items() : []);
}

export const LISTS: Shims = {
  ...accessors("PyList", A_LIST),
  PyList_New: shim([VALUE], ({ py }, length) => blankList(py, checkedLength(py, length))),
  PyList_GetItemRef: shim([tested(A_LIST, (py) => py.error("TypeError", "expected a list")), VALUE], (_, list, index) =>
    list.at(checkedIndex(list, index, "index")),
  ),
  PyList_Append: shim([LIST, REQUIRED], (_, list, item) => list.append(item)),
  PyList_Insert: shim([LIST, VALUE, REQUIRED], (_, list, index, item) => {
    list.splice(clipped(list, index < 0 ? index + list.length : index, 0)[0], 0, [item]);
  }),
  PyList_Extend: shim([LIST, OBJECT], (_, list, source) => extendList(list, source)),
  _PyList_Extend: shim([assumed(A_LIST), OBJECT], function* ({ py }, list, source) {
    yield* extendList(list, source);
    return py.None;
  }),
  PyList_Clear: shim([LIST], (_, list) => list.clear()),
  PyList_GetSlice: shim([LIST, VALUE, VALUE], ({ py }, list, low, high) =>
    py.list(list.items().slice(...clipped(list, low, high))),
  ),
  PyList_SetSlice: shim([LIST, VALUE, VALUE, OPTIONAL], setSlice),
  PyList_Sort: shim([REQUIRED_LIST], (_, list) => sortList(list)),
  PyList_Reverse: shim([REQUIRED_LIST], (_, list) => list.reorder(list.items().reverse())),
  PyList_AsTuple: shim([REQUIRED_LIST], ({ py }, list) => py.tuple(list.items())),
};

function writeSizes(py: Python, targets: readonly Address[], sizes: readonly number[]): void {
  for (const [index, target] of targets.entries()) py.memory.writeInt(target, 8, sizeToC(sizes[index] ?? 0));
}

/** The old function, which takes only integers, clips nothing, and sets no exception. */
function plainIndices(slice: PySlice, length: number): number[] | undefined {
  const read = (part: PyAny, fallback: number): number =>
    part === slice.py.None ? fallback : Number(part.downcast(PyInt)?.value);
  const bound = (part: PyAny, fallback: number): number => read(part, fallback) + (read(part, 0) < 0 ? length : 0);
  const step = read(slice.step, 1);
  const start = bound(slice.start, step < 0 ? length - 1 : 0);
  const stop = bound(slice.stop, step < 0 ? -1 : length);
  return stop <= length && start < length && Math.abs(step) > 0 ? [start, stop, step] : undefined;
}

export const SLICES: Shims = {
  PySlice_New: shim([OPTIONAL, OPTIONAL, OPTIONAL], ({ py }, ...parts) => py.slice(...parts)),
  PySlice_Unpack: shim([SLICE, POINTER, POINTER, POINTER], function* ({ py }, slice, ...targets) {
    const { start, stop, step } = yield* unpackSlice(slice);
    writeSizes(py, targets, [start, stop, step]);
    if (step <= -SIZE_MAX) py.memory.writeInt(targets[2], 8, -SIZE_MAX);
  }),
  PySlice_AdjustIndices: leaf([VALUE, POINTER, POINTER, VALUE], ({ py }, length, first, last, step) => {
    const bounds = { start: py.memory.readInt(first, 8, true), stop: py.memory.readInt(last, 8, true), step };
    const { start, stop, count } = adjustSlice(bounds, length);
    writeSizes(py, [first, last], [start, stop]);
    return count;
  }),
  PySlice_GetIndicesEx: shim(
    [SLICE, VALUE, POINTER, POINTER, POINTER, POINTER],
    function* ({ py }, slice, length, ...targets) {
      writeSizes(py, targets.slice(3), [0]);
      const { start, stop, step, count } = adjustSlice(yield* unpackSlice(slice), length);
      writeSizes(py, targets, [start, stop, step, count]);
    },
  ),
  PySlice_GetIndices: leaf([SLICE, VALUE, POINTER, POINTER, POINTER], ({ py }, slice, length, ...targets) => {
    const indices = plainIndices(slice, length);
    if (indices) writeSizes(py, targets, indices);
    return indices ? 0 : -1;
  }),
  _PyEval_SliceIndex: shim([OBJECT, SIZE_OUTPUT], function* ({ py }, object, write) {
    if (object !== py.None) write(sizeToC(yield* sliceIndex(object, 0)));
    return true;
  }),
};
