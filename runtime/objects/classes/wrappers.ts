// From slots to special methods: `tp_repr` makes a `__repr__` appear in the type's dictionary.

import type { Task } from "../../machine/task";
import { plural } from "../../report";
import { type Maybe, type PyAny, PyError, settle } from "../object";
import { attributeName } from "../protocols/attribute";
import { hashNotImplemented } from "../protocols/compare";
import { fromEnd } from "../protocols/container";
import { asSize } from "../protocols/number";
import type { Python } from "../python";
import { newFunction, newSlotWrapper } from "../storage/callables";
import { PyType } from "../storage/type";
import { checkPositional, type Parameters } from "./arguments";
import { type Method, type MethodResult, variadic } from "./definition";
import { COMPARE_OPS, type Signature, type Signatures, SLOTS, type SlotName, specialMethodsOf } from "./slots";

function exactly<N extends number>(
  count: N,
  body: (py: Python, self: PyAny, args: Parameters<N>) => MethodResult,
): Method {
  return {
    accepts: "positional",
    call(py, self, args, _kwargs, callee) {
      if (args.length === count) return body(py, self, args as readonly (PyAny | undefined)[] as Parameters<N>);
      // CPython unpacks two arguments with a helper that puts a name first, an empty one before 3.14.
      const name = count === 2 ? `${py.minor < 14 ? "" : callee.name} ` : "";
      throw py.error("TypeError", `${name}expected ${plural(count, "argument")}, got ${args.length}`);
    },
  };
}

function* converted<T>(result: Maybe<T>, convert: (value: T) => PyAny): Task<PyAny> {
  return convert(yield* settle(result));
}

/** The nearest base whose slot is not just a call of a special method. */
function nativeBase(type: PyType, slot: SlotName): PyType {
  return type.base && type.py.slots.dispatchers.has(type.slotPointer(slot)) ? nativeBase(type.base, slot) : type;
}

function* itemIndex(self: PyAny, key: PyAny): Task<number> {
  return yield* fromEnd(self, yield* asSize(key));
}

/** `variant` is the position of the special method among those of the slot: 1 is the reflected or deleting one. */
type Wrap<K extends Signature> = (slot: Signatures[K], variant: number, name: SlotName) => Method | undefined;

const WRAPS: { readonly [K in Signature]?: Wrap<K> } = {
  unary: (slot) => exactly(0, (py, self) => slot(py, self)),
  binary: (slot) => exactly(1, (py, self, [other]) => slot(py, self, other)),
  operator: (slot, reflected) =>
    exactly(1, (py, self, [other]) => (reflected ? slot(py, other, self) : slot(py, self, other))),
  power: (slot, reflected) =>
    variadic((py, self, args) => {
      const [other, modulus = py.None] = checkPositional(py, "", args, 1, 2);
      return reflected ? slot(py, other, self, modulus) : slot(py, self, other, modulus);
    }),
  inquiry: (slot) => exactly(0, (py, self) => converted(slot(py, self), (truth) => py.bool(truth))),
  length: (slot) => exactly(0, (py, self) => converted(slot(py, self), (length) => py.int(length))),
  hash: (slot) =>
    exactly(0, function* (py, self) {
      try {
        return py.int(yield* settle(slot(py, self)));
      } catch (error) {
        // Called by name, a slot that returns -1 and sets no exception has simply returned -1.
        if (!(error instanceof PyError && error.unexplained)) throw error;
        py.caught(error);
        return py.int(-1);
      }
    }),
  item: (slot, _variant, name) =>
    exactly(1, function* (py, self, [key]) {
      return yield* settle(slot(py, self, yield* name === "sq_item" ? itemIndex(self, key) : asSize(key)));
    }),
  setItem: (slot, deletes) =>
    exactly(deletes ? 1 : 2, function* (py, self, [key, value]) {
      yield* settle(slot(py, self, yield* itemIndex(self, key), value));
    }),
  contains: (slot) => exactly(1, (py, self, [item]) => converted(slot(py, self, item), (truth) => py.bool(truth))),
  assign: (slot, deletes) => exactly(deletes ? 1 : 2, (py, self, [key, value]) => slot(py, self, key, value)),
  compare: (slot, op) => exactly(1, (py, self, [other]) => slot(py, self, other, COMPARE_OPS[op] ?? "==")),
  getAttr: (slot, isFallback) =>
    isFallback ? undefined : exactly(1, (py, self, [name]) => slot(py, self, attributeName(py, name))),
  setAttr: (slot, deletes) =>
    exactly(deletes ? 1 : 2, (py, self, [name, value]) => {
      // Python code may not get round a setter written in C.
      if (
        nativeBase(self.type, "tp_setattro").slot("tp_setattro") === slot ||
        (py.minor >= 13 && !(self instanceof PyType))
      )
        return slot(py, self, attributeName(py, name), value);
      throw py.error("TypeError", `can't apply this __${deletes ? "del" : "set"}attr__ to ${self.typeName} object`);
    }),
  descriptorGet: (slot) =>
    variadic((py, self, args) => {
      const [instance, owner] = checkPositional(py, "", args, 1, 2).map((given) =>
        given === py.None ? undefined : given,
      );
      if (!instance && !owner) throw py.error("TypeError", "__get__(None, None) is invalid");
      return slot(py, self, instance, owner);
    }),
  next: (slot) =>
    exactly(0, function* (py, self) {
      const item = yield* settle(slot(py, self));
      if (!item) throw py.error("StopIteration");
      return item;
    }),
  call: (slot) => variadic(slot),
  init: (slot) => variadic(slot),
  destructor: (slot) => exactly(0, (py, self) => slot(py, self)),
};

/** The `__new__` of a type with a `tp_new`. Its `self` is that type. */
export const NEW_WRAPPER: Method<PyType> = {
  accepts: "anything",
  call(py, type, [subtype, ...args], kwargs) {
    const refuse = (message: string): unknown => py.error("TypeError", `${type.name}.__new__${message}`);
    if (!subtype) throw refuse("(): not enough arguments");
    if (!(subtype instanceof PyType)) throw refuse(`(X): X is not a type object (${subtype.typeName})`);
    if (!subtype.isSubtype(type)) throw refuse(`(${subtype.name}): ${subtype.name} is not a subtype of ${type.name}`);
    const native = nativeBase(subtype, "tp_new");
    if (native.slotPointer("tp_new") !== type.slotPointer("tp_new")) {
      throw refuse(`(${subtype.name}) is not safe, use ${native.name}.__new__()`);
    }
    return type.slot("tp_new")?.(py, subtype, args, kwargs);
  },
};

/** Gives a type the special methods of the slots that it sets itself, unless it has attributes of those names. */
export function addSlotWrappers(type: PyType, slots: readonly SlotName[]): void {
  const { py, dict } = type;
  for (const name of slots) {
    const slot = type.slot(name);
    for (const [variant, method] of specialMethodsOf(name).entries()) {
      if (!slot || dict.getString(method)) continue;
      if (name === "tp_new") dict.setString(method, newFunction(py, method, NEW_WRAPPER, type));
      else if (slot === hashNotImplemented) dict.setString(method, py.None);
      else {
        const body = WRAPS[SLOTS[name][0]]?.(slot as never, variant, name);
        if (body) dict.setString(method, newSlotWrapper(type, method, name, type.slotPointer(name), body));
      }
    }
  }
}
