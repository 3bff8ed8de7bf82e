import { checkPositional } from "../classes/arguments";
import { defineType, noArgs, type TypeDefinition } from "../classes/definition";
import type { Slots } from "../classes/slots";
import type { PyAny } from "../object";
import { getAttr, optionalAttr, setAttr } from "../protocols/attribute";
import { call, callMethod } from "../protocols/call";
import { hash, isTrue, richCompare } from "../protocols/compare";
import { contains, getItem, length, setItem } from "../protocols/container";
import { isIterator, iter, next } from "../protocols/iterate";
import { binaryOp, index, inPlaceOp, OPERATORS, power, UNARY_OPERATORS, unaryOp } from "../protocols/number";
import { addressText, str } from "../protocols/text";
import { PyStr } from "../storage/str";
import { newWeakRef, PyWeakRef } from "../storage/weakref";
import { CLASS_GETITEM } from "./generic-alias";

export const WEAKREF = defineType<PyWeakRef>({
  name: "weakref.ReferenceType",
  storage: PyWeakRef,
  struct: "PyWeakReference",
  gc: true,
  subclassable: true,
  slots: {
    tp_new(py, type, args) {
      const [target, callback] = checkPositional(py, "__new__", args, 1, 2);
      return newWeakRef(target, callback, type);
    },
    tp_init: (py, _self, args, kwargs) => void checkPositional(py, "ref", args, 1, 2, kwargs),
    tp_call(py, self, args, kwargs) {
      checkPositional(py, "weakref", args, 0, 0, kwargs);
      return self.target ?? py.None;
    },
    *tp_repr(py, self) {
      const target = self.target && py.hold(self.target);
      const title = target && (yield* optionalAttr(target, "__name__"))?.downcast(PyStr);
      return py.str(
        `<weakref at ${addressText(self)}; ${target ? `to '${target.typeName}' at ${addressText(target)}${title ? ` (${title.text})` : ""}` : "dead"}>`,
      );
    },
    *tp_hash(py, self) {
      if (self.hash === undefined && self.target) self.hash = yield* hash(py.hold(self.target));
      if (self.hash === undefined) throw py.error("TypeError", "weak object has gone away");
      return self.hash;
    },
    tp_richcompare(py, self, other, op) {
      if (!(other instanceof PyWeakRef) || isWeakProxy(other) || (op !== "==" && op !== "!=")) return py.NotImplemented;
      if (self.target && other.target) return richCompare(py.hold(self.target), py.hold(other.target), op);
      return py.bool((self === other) === (op === "=="));
    },
  },
  methods: { __class_getitem__: CLASS_GETITEM },
  getsets: { __callback__: { get: (py, self) => self.callback.get() ?? py.None } },
});

export function isWeakProxy({ type, py }: PyAny): boolean {
  return type === py.types.weakProxy || type === py.types.callableWeakProxy;
}

/** What an operand stands for: a proxy's target, or itself. */
function behind(object: PyAny): PyAny {
  if (!isWeakProxy(object)) return object;
  const { target, py } = object as PyWeakRef;
  if (!target) throw py.error("ReferenceError", "weakly-referenced object no longer exists");
  return py.hold(target);
}

function forwardedOperators(): Slots<PyWeakRef> {
  const slots: Record<string, (py: unknown, left: PyAny, right: PyAny) => unknown> = {};
  for (const symbol of Object.keys(OPERATORS) as (keyof typeof OPERATORS)[]) {
    const [plain, inPlace] = OPERATORS[symbol];
    slots[plain] = (_py, left, right) => binaryOp(symbol, behind(left), behind(right));
    if (inPlace) slots[inPlace] = (_py, left, right) => inPlaceOp(symbol, behind(left), behind(right));
  }
  for (const symbol of Object.keys(UNARY_OPERATORS) as (keyof typeof UNARY_OPERATORS)[]) {
    slots[UNARY_OPERATORS[symbol]] = (_py, self) => unaryOp(symbol, behind(self));
  }
  return slots;
}

const PROXY_SLOTS: Slots<PyWeakRef> = {
  ...forwardedOperators(),
  tp_getattro: (_py, self, name) => getAttr(behind(self), name),
  tp_setattro: (_py, self, name, value) => setAttr(behind(self), name, value),
  tp_str: (_py, self) => str(behind(self)),
  tp_richcompare: (_py, self, other, op) => richCompare(behind(self), behind(other), op),
  tp_iter: (_py, self) => iter(behind(self)),
  nb_power: (_py, base, exponent, modulus) => power(behind(base), behind(exponent), behind(modulus)),
  nb_bool: (_py, self) => isTrue(behind(self)),
  nb_index: (_py, self) => index(behind(self)),
  nb_int: (py, self) => call(py.types.int, [behind(self)]),
  nb_float: (py, self) => call(py.types.float, [behind(self)]),
  sq_contains: (_py, self, item) => contains(behind(self), item),
  mp_length: (_py, self) => length(behind(self)),
  mp_subscript: (_py, self, key) => getItem(behind(self), key),
  mp_ass_subscript: (_py, self, key, value) => setItem(behind(self), key, value),
  tp_iternext(py, self) {
    const target = behind(self);
    if (!isIterator(target))
      throw py.error("TypeError", `Weakref proxy referenced a non-iterator '${target.typeName}' object`);
    return next(target);
  },
  tp_repr(py, self) {
    const target = self.target ?? py.None;
    return py.str(`<weakproxy at ${addressText(self)} to ${target.typeName} at ${addressText(target)}>`);
  },
};

const PROXY_METHODS = Object.fromEntries(
  ["__bytes__", "__reversed__"].map((name) => [name, noArgs<PyWeakRef>((_py, self) => callMethod(behind(self), name))]),
);

function proxyType(name: string, slots: Slots<PyWeakRef>): TypeDefinition {
  return defineType<PyWeakRef>({
    name,
    storage: PyWeakRef,
    struct: "PyWeakReference",
    gc: true,
    slots,
    methods: PROXY_METHODS,
  });
}

export const WEAK_PROXY = proxyType("weakref.ProxyType", PROXY_SLOTS);
export const CALLABLE_WEAK_PROXY = proxyType("weakref.CallableProxyType", {
  ...PROXY_SLOTS,
  tp_call: (_py, self, args, kwargs) => call(behind(self), args, kwargs),
});
