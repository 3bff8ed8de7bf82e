// From special methods to slots: a class that defines `__repr__` gets a `tp_repr` that calls it.
import type { Task } from "../../machine/task";
import type { Address } from "../../machine/value";
import { withoutRaising, wrongResult } from "../errors";
import { type Borrowed, type Bound, type PyAny, settle } from "../object";
import { genericGetSlot, getAttr } from "../protocols/attribute";
import { call, callFound } from "../protocols/call";
import { hashNotImplemented, isTrue } from "../protocols/compare";
import { asSize, index } from "../protocols/number";
import type { Python } from "../python";
import { PyBuiltinFunction, PySlotWrapper } from "../storage/callables";
import { hashInt, validHash } from "../storage/hashing";
import { PyInt } from "../storage/numbers";
import type { PyStr } from "../storage/str";
import type { PyType } from "../storage/type";
import { slotAddress } from "./c-slots";
import { TypeFlag } from "./flags";
import {
  type Arguments,
  COMPARE_OPS,
  type Keywords,
  type Signature,
  type Signatures,
  SLOT_NAMES,
  SLOTS,
  type SlotFunction,
  type SlotName,
  type Slots,
  specialMethodsOf,
} from "./slots";
import { NEW_WRAPPER } from "./wrappers";

function send(self: PyAny, name: string, args: Arguments = [], kwargs?: Keywords): Task<Bound> {
  const found = self.type.lookup(name);
  if (!found) throw self.py.error("AttributeError", name);
  return callFound(found, self, args, kwargs);
}

function* offer(self: PyAny, name: string, args: Arguments): Task<PyAny> {
  const found = self.type.lookup(name);
  return found ? yield* callFound(found, self, args) : self.py.NotImplemented;
}

function* assign(
  self: PyAny,
  [set = "", remove = ""]: readonly string[],
  key: PyAny,
  value: PyAny | undefined,
): Task<void> {
  yield* value ? send(self, set, [key, value]) : send(self, remove, [key]);
}

function dispatches(object: PyAny, slot: SlotName): boolean {
  return object.py.slots.dispatchers.has(object.type.slotPointer(slot));
}

/** One slot serves both operands, so it must try both methods, in the order that the operator would. */
function* operate(slot: SlotName, left: PyAny, right: PyAny): Task<PyAny> {
  const { NotImplemented } = left.py;
  const [, method = "", reflected = ""] = SLOTS[slot];
  let tryRight = left.type !== right.type && dispatches(right, slot);
  if (dispatches(left, slot)) {
    if (tryRight && right.type.isSubtype(left.type) && right.type.lookup(reflected) !== left.type.lookup(reflected)) {
      const result = yield* offer(right, reflected, [left]);
      if (result !== NotImplemented) return result;
      tryRight = false;
    }
    const result = yield* offer(left, method, [right]);
    if (result !== NotImplemented) return result;
  }
  return tryRight ? yield* offer(right, reflected, [left]) : NotImplemented;
}

function* getAttribute(py: Python, self: PyAny, name: PyStr): Task<PyAny> {
  const primary = self.type.lookup("__getattribute__");
  const fallback = self.type.lookup("__getattr__");
  const isGeneric = !primary || (primary instanceof PySlotWrapper && primary.owner.get() === py.types.object);
  try {
    return yield* isGeneric ? settle(genericGetSlot(py, self, name)) : callFound(primary, self, [name]);
  } catch (error) {
    if (!fallback) throw error;
    yield* py.release(py.caught(error, "AttributeError"));
  }
  return yield* send(self, "__getattr__", [name]);
}

const BY_SIGNATURE: { readonly [K in Signature]?: (methods: readonly string[], slot: SlotName) => Signatures[K] } = {
  unary:
    ([method = ""]) =>
    (_py, self) =>
      send(self, method),
  binary:
    ([method = ""]) =>
    (_py, self, other) =>
      send(self, method, [other]),
  operator: (_methods, slot) => (_py, left, right) => operate(slot, left, right),
  assign: (methods) => (_py, self, key, value) => assign(self, methods, key, value),
  setAttr: (methods) => (_py, self, name, value) => assign(self, methods, name, value),
  setItem: (methods) => (py, self, position, value) => assign(self, methods, py.int(position), value),
  compare: (methods) => (_py, self, other, op) => offer(self, methods[COMPARE_OPS.indexOf(op)] ?? "", [other]),
  length: () =>
    function* (py, self) {
      const length = yield* index(yield* send(self, "__len__"));
      if (length.value < 0n) throw py.error("ValueError", "__len__() should return >= 0");
      return yield* asSize(length);
    },
};

/** The slots that need more than their signature says. */
const BY_SLOT: Slots = {
  tp_getattro: getAttribute,
  tp_call: (_py, self, args, kwargs) => send(self, "__call__", args, kwargs),
  tp_iternext: (_py, self) => send(self, "__next__"),
  sq_item: (py, self, position) => send(self, "__getitem__", [py.int(position)]),
  nb_inplace_power: (_py, self, exponent) => send(self, "__ipow__", [exponent]),
  tp_finalize: (py, self) => withoutRaising(py, self.type.lookup("__del__"), () => offer(self, "__del__", [])),
  nb_power(py, base, exponent, modulus) {
    if (modulus === py.None) return operate("nb_power", base, exponent);
    return dispatches(base, "nb_power") ? send(base, "__pow__", [exponent, modulus]) : py.NotImplemented;
  },
  tp_iter(py, self) {
    if (self.type.lookup("__iter__") === py.None)
      throw py.error("TypeError", `'${self.typeName}' object is not iterable`);
    return send(self, "__iter__");
  },
  tp_descr_get(py, self, instance, owner) {
    const get = self.type.lookup("__get__");
    return get ? call(py.hold(get), [self, instance ?? py.None, owner ?? py.None]) : self;
  },
  *sq_contains(py, self, item) {
    if (self.type.lookup("__contains__") === py.None)
      throw py.error("TypeError", `'${self.typeName}' object is not a container`);
    return yield* isTrue(yield* send(self, "__contains__", [item]));
  },
  *nb_bool(py, self) {
    const truth = yield* send(self, "__bool__");
    if (truth.type !== py.types.bool)
      throw wrongResult(self, "__bool__", "a bool", truth, `__bool__ should return bool, returned ${truth.typeName}`);
    return truth === (py.True as PyAny);
  },
  *tp_hash(py, self) {
    const hash = yield* send(self, "__hash__");
    if (!(hash instanceof PyInt)) throw py.error("TypeError", "__hash__ method should return an integer");
    return BigInt.asIntN(64, hash.value) === hash.value ? validHash(hash.value) : hashInt(hash.value);
  },
  *tp_init(py, self, args, kwargs) {
    const result = yield* send(self, "__init__", args, kwargs);
    if (result !== py.None) throw py.error("TypeError", `__init__() should return None, not '${result.typeName}'`);
  },
  *tp_new(_py, type, args, kwargs) {
    return yield* call(yield* getAttr(type, "__new__"), [type, ...args], kwargs);
  },
};

/** The operators reach these through the number slots instead. */
const NEVER_DISPATCHED: ReadonlySet<SlotName> = new Set([
  "sq_concat",
  "sq_repeat",
  "sq_inplace_concat",
  "sq_inplace_repeat",
] as const);

const DISPATCHERS: ReadonlyMap<SlotName, unknown> = new Map(
  SLOT_NAMES.filter((name) => SLOTS[name].length > 1 && !NEVER_DISPATCHED.has(name)).map((name) => [
    name,
    BY_SLOT[name] ?? BY_SIGNATURE[SLOTS[name][0]]?.(specialMethodsOf(name), name),
  ]),
);

function dispatcherAddress(py: Python, name: SlotName): Address {
  const dispatcher = DISPATCHERS.get(name);
  if (!dispatcher) return 0;
  const address = slotAddress(py, name, `slot_${name}`, dispatcher as SlotFunction<SlotName>);
  py.slots.dispatchers.add(address);
  return address;
}

/** The function that a special method merely wraps, if the slot can hold it directly; 0 if it belongs to a rival slot. */
function nativePointer(type: PyType, name: SlotName, method: string, found: Borrowed): Address | undefined {
  if (name === "tp_hash" && found === type.py.None)
    return slotAddress(type.py, name, "PyObject_HashNotImplemented", hashNotImplemented);
  if (found instanceof PyBuiltinFunction && found.method === NEW_WRAPPER && name === "tp_new") {
    const owner = found.self.value as PyType;
    const inherited = owner === type ? undefined : type.base?.slotPointer(name);
    return inherited === undefined || type.py.slots.dispatchers.has(inherited) ? owner.slotPointer(name) : inherited;
  }
  if (!(found instanceof PySlotWrapper) || found.name !== method || !type.isSubtype(found.owner.value))
    return undefined;
  return found.slot === name ? found.pointer : found.owner.value.slotPointer(name);
}

function updateSlot(type: PyType, name: SlotName): void {
  const pointers = new Set<Address | undefined>();
  for (const method of specialMethodsOf(name)) {
    const found = type.lookup(method);
    if (found) pointers.add(nativePointer(type, name, method, found));
  }
  const [only] = pointers;
  const pointer =
    pointers.size === 0 ? 0 : pointers.size === 1 && only !== undefined ? only : dispatcherAddress(type.py, name);
  if (name === "tp_new" && type.hasFlag(TypeFlag.DISALLOW_INSTANTIATION) && only !== undefined) return;
  if (name === "tp_call" && only === undefined) type.flags &= ~TypeFlag.HAVE_VECTORCALL;
  // A base that has only the old `char *` form of these keeps it, until a subclass overrides the method.
  const legacy = name === "tp_getattro" ? "tp_getattr" : name === "tp_setattro" ? "tp_setattr" : undefined;
  if (legacy && type.slotPointer(legacy) !== 0 && type.slotPointer(name) === 0 && pointer === only) return;
  type.setSlotPointer(name, pointer);
}

/** Makes the slots of a new class agree with its attributes. */
export function updateAllSlots(type: PyType): void {
  for (const name of SLOT_NAMES) if (SLOTS[name].length > 1) updateSlot(type, name);
}

/** After a special method of a class is set or deleted. */
export function updateSlotsFor(type: PyType, method: string): void {
  for (const name of SLOT_NAMES) if (specialMethodsOf(name).includes(method)) updateSlot(type, name);
  for (const subclass of type.subclasses) if (!subclass.dict.getString(method)) updateSlotsFor(subclass, method);
}
