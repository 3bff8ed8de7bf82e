// The number, sequence and mapping protocols.
import type { Task } from "../../machine";
import {
  binaryOp,
  C_OPERATORS,
  call,
  callMethod,
  collect,
  compare,
  concat,
  contains,
  forEach,
  getItem,
  index,
  inPlaceOp,
  integerWithPrefix,
  isIterable,
  iter,
  makeException,
  type PyAny,
  PyDict,
  type Python,
  power,
  repeat,
  sequenceItem,
  setItem,
  setSequenceItem,
  sizeToC,
  str,
  toFloat,
  toInt,
  type UnaryOperator,
  unaryOp,
  unless,
} from "../../objects";
import { A_LIST_OR_TUPLE } from "../kinds";
import {
  assumed,
  CHECKED,
  CHECKED_STRING,
  OBJECT,
  OPTIONAL,
  OPTIONAL_TEXT,
  type Parameter,
  RESULT,
  STRING,
  VALUE,
  WIDE,
} from "../parameters";
import { type Caller, family, leaf, named, type Shim, type Shims, shim } from "../shim";
import { swallowing } from "./objects";

const UNARY: Readonly<Record<string, UnaryOperator>> = { Negative: "-", Positive: "+", Invert: "~", Absolute: "abs" };
const FAST = assumed(A_LIST_OR_TUPLE);

function* asSsize({ py }: Caller, object: PyAny, overflow: PyAny | undefined): Task<bigint> {
  const { value } = yield* index(object);
  if (value === BigInt.asIntN(64, value)) return value;
  if (!overflow) return value < 0n ? -(2n ** 63n) : 2n ** 63n - 1n;
  throw py.raise(yield* makeException(overflow, py.str(`cannot fit '${object.typeName}' into an index-sized integer`)));
}

export const NUMBERS: Shims = {
  ...family("PyNumber_*", { ...C_OPERATORS, Divmod: "divmod" as const }, (operator) =>
    shim([OBJECT, OBJECT], (_, left, right) => binaryOp(operator, left, right)),
  ),
  ...family("PyNumber_InPlace*", C_OPERATORS, (operator) =>
    shim([OBJECT, OBJECT], (_, left, right) => inPlaceOp(operator, left, right)),
  ),
  ...family("PyNumber_*", UNARY, (operator) => shim([CHECKED], (_, operand) => unaryOp(operator, operand))),
  ...family("PyNumber_*", { Power: false, InPlacePower: true }, (inPlace) =>
    shim([OBJECT, OBJECT, OBJECT], (_, base, exponent, modulus) => power(base, exponent, modulus, inPlace)),
  ),
  PyNumber_Index: shim([CHECKED], function* ({ py }, object) {
    const int = yield* index(object);
    return py.minor >= 10 && int.type !== py.types.int ? py.int(int.value) : int;
  }),
  PyNumber_Long: shim([CHECKED], (_, object) => toInt(object)),
  PyNumber_Float: shim([CHECKED], (_, object) => toFloat(object)),
  PyNumber_AsSsize_t: shim([CHECKED, OPTIONAL], asSsize),
  PyNumber_ToBase: shim([OBJECT, VALUE], function* ({ py }, object, base) {
    if (base !== 2 && base !== 8 && base !== 10 && base !== 16)
      throw py.error("SystemError", "PyNumber_ToBase: base must be 2, 8, 10 or 16");
    const { value } = yield* index(object);
    return base === 10 ? yield* str(py.int(value)) : py.str(integerWithPrefix(value, base));
  }),
};

function size(own: "sq_length" | "mp_length", other: "sq_length" | "mp_length", noun: string): Shim {
  return shim([CHECKED], function* ({ py }, object) {
    const { type } = object;
    const slot = type.slot(own);
    if (slot) return sizeToC(yield* py.scope(() => slot(py, object)));
    throw py.error(
      "TypeError",
      type.slot(other) ? `${type.name} is not a ${noun}` : `object of type '${type.name}' has no len()`,
    );
  });
}

function assignSlice(py: Python, sequence: PyAny, low: bigint, high: bigint, value: PyAny | undefined): Task<void> {
  if (sequence.type.slot("mp_ass_subscript")) return setItem(sequence, py.slice(py.int(low), py.int(high)), value);
  throw py.error(
    "TypeError",
    `'${sequence.typeName}' object doesn't support slice ${value ? "assignment" : "deletion"}`,
  );
}

/** The positions of the items equal to `wanted`, up to `most` of them. */
function* positionsOf(sequence: PyAny, wanted: PyAny, most: number): Task<number[]> {
  const { py } = sequence;
  if (!isIterable(sequence)) throw py.error("TypeError", `argument of type '${sequence.typeName}' is not iterable`);
  const found: number[] = [];
  let position = 0;
  yield* forEach(sequence, function* (item) {
    if (yield* compare(item, wanted, "==")) found.push(position);
    position++;
    return found.length < most;
  });
  return found;
}

export function* fastSequence(object: PyAny, refusal: PyAny): Task<PyAny> {
  const { py, type } = object;
  if (type === py.types.list || type === py.types.tuple) return object;
  const iterator = yield* unless(py, "TypeError", iter(object));
  if (!iterator) throw py.error("TypeError", refusal);
  return py.list(yield* collect(iterator));
}

export const SEQUENCES: Shims = {
  PySequence_Size: size("sq_length", "mp_length", "sequence"),
  ...family("PySequence_*Concat", { "": false, InPlace: true }, (inPlace) =>
    shim([CHECKED, CHECKED], (_, left, right) => concat(left, right, inPlace)),
  ),
  ...family("PySequence_*Repeat", { "": false, InPlace: true }, (inPlace) =>
    shim([CHECKED, VALUE], (_, sequence, count) => repeat(sequence, count, inPlace)),
  ),
  ...named(
    "PySequence_GetItem PySequence_ITEM",
    shim([CHECKED, VALUE], (_, sequence, at) => sequenceItem(sequence, at)),
  ),
  PySequence_SetItem: shim([CHECKED, VALUE, OPTIONAL], (_, sequence, at, value) =>
    setSequenceItem(sequence, at, value),
  ),
  PySequence_DelItem: shim([CHECKED, VALUE], (_, sequence, at) => setSequenceItem(sequence, at, undefined)),
  PySequence_GetSlice: shim([CHECKED, WIDE, WIDE], ({ py }, sequence, low, high) => {
    if (sequence.type.slot("mp_subscript")) return getItem(sequence, py.slice(py.int(low), py.int(high)));
    throw py.error("TypeError", `'${sequence.typeName}' object is unsliceable`);
  }),
  PySequence_SetSlice: shim([CHECKED, WIDE, WIDE, OPTIONAL], ({ py }, ...values) => assignSlice(py, ...values)),
  PySequence_DelSlice: shim([CHECKED, WIDE, WIDE], ({ py }, ...values) => assignSlice(py, ...values, undefined)),
  PySequence_Contains: shim([OBJECT, OBJECT], (_, sequence, item) => contains(sequence, item)),
  PySequence_Count: shim([CHECKED, CHECKED], function* (_, sequence, item) {
    return (yield* positionsOf(sequence, item, Number.POSITIVE_INFINITY)).length;
  }),
  PySequence_Index: shim([CHECKED, CHECKED], function* ({ py }, sequence, item) {
    const [position] = yield* positionsOf(sequence, item, 1);
    if (position === undefined) throw py.error("ValueError", "sequence.index(x): x not in sequence");
    return position;
  }),
  PySequence_List: shim([CHECKED], ({ py }, iterable) => call(py.types.list, [iterable])),
  PySequence_Tuple: shim([CHECKED], ({ py }, iterable) => call(py.types.tuple, [iterable])),
  PySequence_Fast: shim([CHECKED, OPTIONAL_TEXT], ({ py }, object, message) =>
    fastSequence(object, py.str(message ?? "")),
  ),
  PySequence_Fast_GET_SIZE: leaf([FAST], (_, sequence) => sequence.length),
  PySequence_Fast_GET_ITEM: leaf([FAST, VALUE], ({ py }, sequence, at) =>
    py.memory.readPointer(sequence.itemAddress(at)),
  ),
  PySequence_Fast_ITEMS: leaf([FAST], (_, sequence) => sequence.itemAddress(0)),
};

export function dictContents(dict: PyDict, part: "keys" | "values" | "items"): PyAny {
  const { py } = dict;
  return py.list(part === "items" ? dict.entries().map((entry) => py.tuple(entry)) : dict[part]());
}

function contents(part: "keys" | "values" | "items"): Shim {
  return shim([CHECKED], function* ({ py }, mapping) {
    if (mapping instanceof PyDict && mapping.type === py.types.dict) return dictContents(mapping, part);
    const view = yield* callMethod(mapping, part);
    if (view.type === py.types.list) return view;
    if (!isIterable(view))
      throw py.error(
        "TypeError",
        `${mapping.typeName}.${part}() ${py.minor >= 15 ? `must return an iterable, not ${view.typeName}` : `returned a non-iterable (type ${view.typeName})`}`,
      );
    return py.list(yield* collect(view));
  });
}

function lookups(suffix: string, key: Parameter<PyAny>): Shims {
  const optionalItem = (mapping: PyAny, wanted: PyAny): Task<PyAny | undefined> =>
    unless(mapping.py, "KeyError", getItem(mapping, wanted));
  return {
    [`PyMapping_GetOptionalItem${suffix}`]: shim([OBJECT, key, RESULT], function* (_, mapping, wanted, result) {
      return result(yield* optionalItem(mapping, wanted));
    }),
    [`PyMapping_HasKey${suffix}WithError`]: shim([OBJECT, key], function* (_, mapping, wanted) {
      return (yield* optionalItem(mapping, wanted)) !== undefined;
    }),
    [`PyMapping_HasKey${suffix}`]: shim([OPTIONAL, key], function* (caller, mapping, wanted) {
      return mapping && (yield* swallowing(caller, () => optionalItem(mapping, wanted))) !== undefined;
    }),
  };
}

export const MAPPINGS: Shims = {
  PyMapping_Size: size("mp_length", "sq_length", "mapping"),
  ...family("PyMapping_*", { Keys: "keys", Values: "values", Items: "items" } as const, contents),
  ...lookups("", OBJECT),
  ...lookups("String", STRING),
  PyMapping_GetItemString: shim([CHECKED, CHECKED_STRING], (_, mapping, key) => getItem(mapping, key)),
  PyMapping_SetItemString: shim([CHECKED, CHECKED_STRING, CHECKED], (_, mapping, key, value) =>
    setItem(mapping, key, value),
  ),
};
