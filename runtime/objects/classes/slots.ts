// Every type slot: where it lives, how it is called, and the special methods that stand for it.
import type { Address } from "../../machine/value";
import type { Maybe, PyAny } from "../object";
import type { BufferView } from "../protocols/buffer";
import type { Python } from "../python";
import type { PyStr } from "../storage/str";
import type { PyType } from "../storage/type";

export type Keywords = ReadonlyMap<string, PyAny>;
export type Arguments = readonly PyAny[];

/** In the order of `Py_LT` to `Py_GE`. */
export const COMPARE_OPS = ["<", "<=", "==", "!=", ">", ">="] as const;
export type CompareOp = (typeof COMPARE_OPS)[number];
const COMPARE_METHODS = ["__lt__", "__le__", "__eq__", "__ne__", "__gt__", "__ge__"] as const;

/** The TypeScript form of each kind of slot. An undefined `value` deletes. */
export interface Signatures<S = PyAny> {
  unary: (py: Python, self: S) => Maybe<PyAny>;
  binary: (py: Python, self: S, other: PyAny) => Maybe<PyAny>;
  operator: (py: Python, left: PyAny, right: PyAny) => Maybe<PyAny>;
  power: (py: Python, base: PyAny, exponent: PyAny, modulus: PyAny) => Maybe<PyAny>;
  inquiry: (py: Python, self: S) => Maybe<boolean>;
  length: (py: Python, self: S) => Maybe<number>;
  hash: (py: Python, self: S) => Maybe<bigint>;
  item: (py: Python, self: S, index: number) => Maybe<PyAny>;
  setItem: (py: Python, self: S, index: number, value: PyAny | undefined) => Maybe<void>;
  contains: (py: Python, self: S, item: PyAny) => Maybe<boolean>;
  assign: (py: Python, self: S, key: PyAny, value: PyAny | undefined) => Maybe<void>;
  compare: (py: Python, self: S, other: PyAny, op: CompareOp) => Maybe<PyAny>;
  getAttr: (py: Python, self: S, name: PyStr) => Maybe<PyAny>;
  setAttr: (py: Python, self: S, name: PyStr, value: PyAny | undefined) => Maybe<void>;
  getAttrString: (py: Python, self: S, name: PyStr) => Maybe<PyAny>;
  setAttrString: (py: Python, self: S, name: PyStr, value: PyAny | undefined) => Maybe<void>;
  descriptorGet: (py: Python, self: S, instance: PyAny | undefined, owner: PyAny | undefined) => Maybe<PyAny>;
  next: (py: Python, self: S) => Maybe<PyAny | undefined>;
  call: (py: Python, self: S, args: Arguments, kwargs: Keywords | undefined) => Maybe<PyAny>;
  init: (py: Python, self: S, args: Arguments, kwargs: Keywords | undefined) => Maybe<void>;
  construct: (py: Python, type: PyType, args: Arguments, kwargs: Keywords | undefined) => Maybe<PyAny>;
  alloc: (py: Python, type: PyType, items: number) => Maybe<PyAny>;
  free: (py: Python, address: Address) => Maybe<void>;
  destructor: (py: Python, self: S) => Maybe<void>;
  traverse: (py: Python, self: S) => Maybe<Referents>;
  getBuffer: (py: Python, self: S, view: BufferView, flags: number) => Maybe<void>;
  releaseBuffer: (py: Python, self: S, view: BufferView) => Maybe<void>;
}

/** Borrowed. A scope would take a reference to each item of an array that it returns, so never return one from a scope. */
export type Referents = readonly PyAny[];

export type Signature = keyof Signatures;

/** Where two slots share a special method, the first listed gives the class its attribute. */
export const SLOTS = {
  tp_dealloc: ["destructor"],
  tp_getattr: ["getAttrString"],
  tp_setattr: ["setAttrString"],
  tp_repr: ["unary", "__repr__"],
  tp_hash: ["hash", "__hash__"],
  tp_call: ["call", "__call__"],
  tp_str: ["unary", "__str__"],
  tp_getattro: ["getAttr", "__getattribute__", "__getattr__"],
  tp_setattro: ["setAttr", "__setattr__", "__delattr__"],
  tp_traverse: ["traverse"],
  tp_clear: ["destructor"],
  tp_richcompare: ["compare", ...COMPARE_METHODS],
  tp_iter: ["unary", "__iter__"],
  tp_iternext: ["next", "__next__"],
  tp_descr_get: ["descriptorGet", "__get__"],
  tp_descr_set: ["assign", "__set__", "__delete__"],
  tp_init: ["init", "__init__"],
  tp_alloc: ["alloc"],
  tp_new: ["construct", "__new__"],
  tp_free: ["free"],
  tp_is_gc: ["inquiry"],
  tp_del: ["destructor"],
  tp_finalize: ["destructor", "__del__"],
  am_await: ["unary", "__await__"],
  am_aiter: ["unary", "__aiter__"],
  am_anext: ["unary", "__anext__"],
  nb_add: ["operator", "__add__", "__radd__"],
  nb_subtract: ["operator", "__sub__", "__rsub__"],
  nb_multiply: ["operator", "__mul__", "__rmul__"],
  nb_remainder: ["operator", "__mod__", "__rmod__"],
  nb_divmod: ["operator", "__divmod__", "__rdivmod__"],
  nb_power: ["power", "__pow__", "__rpow__"],
  nb_negative: ["unary", "__neg__"],
  nb_positive: ["unary", "__pos__"],
  nb_absolute: ["unary", "__abs__"],
  nb_bool: ["inquiry", "__bool__"],
  nb_invert: ["unary", "__invert__"],
  nb_lshift: ["operator", "__lshift__", "__rlshift__"],
  nb_rshift: ["operator", "__rshift__", "__rrshift__"],
  nb_and: ["operator", "__and__", "__rand__"],
  nb_xor: ["operator", "__xor__", "__rxor__"],
  nb_or: ["operator", "__or__", "__ror__"],
  nb_int: ["unary", "__int__"],
  nb_float: ["unary", "__float__"],
  nb_inplace_add: ["binary", "__iadd__"],
  nb_inplace_subtract: ["binary", "__isub__"],
  nb_inplace_multiply: ["binary", "__imul__"],
  nb_inplace_remainder: ["binary", "__imod__"],
  nb_inplace_power: ["power", "__ipow__"],
  nb_inplace_lshift: ["binary", "__ilshift__"],
  nb_inplace_rshift: ["binary", "__irshift__"],
  nb_inplace_and: ["binary", "__iand__"],
  nb_inplace_xor: ["binary", "__ixor__"],
  nb_inplace_or: ["binary", "__ior__"],
  nb_floor_divide: ["operator", "__floordiv__", "__rfloordiv__"],
  nb_true_divide: ["operator", "__truediv__", "__rtruediv__"],
  nb_inplace_floor_divide: ["binary", "__ifloordiv__"],
  nb_inplace_true_divide: ["binary", "__itruediv__"],
  nb_index: ["unary", "__index__"],
  nb_matrix_multiply: ["operator", "__matmul__", "__rmatmul__"],
  nb_inplace_matrix_multiply: ["binary", "__imatmul__"],
  mp_length: ["length", "__len__"],
  mp_subscript: ["binary", "__getitem__"],
  mp_ass_subscript: ["assign", "__setitem__", "__delitem__"],
  sq_length: ["length", "__len__"],
  sq_concat: ["binary", "__add__"],
  sq_repeat: ["item", "__mul__", "__rmul__"],
  sq_item: ["item", "__getitem__"],
  sq_ass_item: ["setItem", "__setitem__", "__delitem__"],
  sq_contains: ["contains", "__contains__"],
  sq_inplace_concat: ["binary", "__iadd__"],
  sq_inplace_repeat: ["item", "__imul__"],
  bf_getbuffer: ["getBuffer"],
  bf_releasebuffer: ["releaseBuffer"],
} as const satisfies Record<string, readonly [Signature, ...string[]]>;

export type SlotName = keyof typeof SLOTS;
export type SlotFunction<N extends SlotName, S = PyAny> = Signatures<S>[(typeof SLOTS)[N][0]];
export type Slots<S = PyAny> = { readonly [N in SlotName]?: SlotFunction<N, S> };
export type SlotsOfSignature<K extends Signature> = {
  [N in SlotName]: (typeof SLOTS)[N][0] extends K ? N : never;
}[SlotName];

export const SLOT_NAMES = Object.keys(SLOTS) as readonly SlotName[];

export function isSlotName(name: string): name is SlotName {
  return Object.hasOwn(SLOTS, name);
}

export function specialMethodsOf(slot: SlotName): readonly string[] {
  return SLOTS[slot].slice(1);
}

/** The tables that hang off a type, by the prefix of their slots. */
export const SLOT_TABLES = {
  am: { pointer: "tp_as_async", embedded: "as_async", struct: "PyAsyncMethods" },
  nb: { pointer: "tp_as_number", embedded: "as_number", struct: "PyNumberMethods" },
  mp: { pointer: "tp_as_mapping", embedded: "as_mapping", struct: "PyMappingMethods" },
  sq: { pointer: "tp_as_sequence", embedded: "as_sequence", struct: "PySequenceMethods" },
  bf: { pointer: "tp_as_buffer", embedded: "as_buffer", struct: "PyBufferProcs" },
} as const;

export type SlotTable = (typeof SLOT_TABLES)[keyof typeof SLOT_TABLES];

export function tableOf(slot: string): SlotTable | undefined {
  return (SLOT_TABLES as Record<string, SlotTable>)[slot.slice(0, 2)];
}
