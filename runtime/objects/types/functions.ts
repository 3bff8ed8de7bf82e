// Built-in functions, bound methods, and the descriptors of built-in and C types.
import type { Task } from "../../machine/task";
import { checkPositional } from "../classes/arguments";
import { splitDoc } from "../classes/c-definitions";
import { type Callee, defineType, type GetSet, type Method } from "../classes/definition";
import { TypeFlag } from "../classes/flags";
import type { Arguments, CompareOp, Keywords, Slots } from "../classes/slots";
import { isTask, type Maybe, type PyAny, settle } from "../object";
import { bindDescriptor, getAttr, optionalAttr } from "../protocols/attribute";
import { call, isCallable } from "../protocols/call";
import { compare, hash } from "../protocols/compare";
import { addressText, reprText } from "../protocols/text";
import type { Python } from "../python";
import {
  newFunction,
  newMethod,
  PyBuiltinFunction,
  type PyDescriptor,
  PyGetSetDescriptor,
  PyMemberDescriptor,
  PyMethod,
  PyMethodDescriptor,
  PySlotWrapper,
} from "../storage/callables";
import { hashAddress, validHash } from "../storage/hashing";
import { readMember, writeMember } from "../storage/member";
import { PyModule } from "../storage/module";
import { PyStr } from "../storage/str";
import { PyType } from "../storage/type";

/** `title` is how messages name the function: `m.f`, `list.append`. */
function invoke(
  method: Method,
  self: PyAny,
  args: Arguments,
  kwargs: Keywords | undefined,
  callee: Callee,
  title: () => string,
): Maybe<PyAny> {
  const { py } = self;
  const { accepts } = method;
  if (accepts !== "anything" && kwargs?.size) throw py.error("TypeError", `${title()}() takes no keyword arguments`);
  if (accepts === "nothing" && args.length !== 0)
    throw py.error("TypeError", `${title()}() takes no arguments (${args.length} given)`);
  if (accepts === "one" && args.length !== 1)
    throw py.error("TypeError", `${title()}() takes exactly one argument (${args.length} given)`);
  const result = method.call(py, self, args, kwargs, callee) as Maybe<PyAny | undefined>;
  return isTask(result) ? orNone(py, result) : (result ?? py.None);
}

function* orNone(py: Python, task: Task<PyAny | undefined>): Task<PyAny> {
  return (yield* task) ?? py.None;
}

export function textOrNone(py: Python, text: string | undefined): PyAny {
  return text === undefined ? py.None : py.str(text);
}

function equality(py: Python, op: CompareOp, equal: boolean | undefined): PyAny {
  return equal === undefined || (op !== "==" && op !== "!=") ? py.NotImplemented : py.bool(equal === (op === "=="));
}

function receiverOf(func: PyBuiltinFunction): PyAny | undefined {
  const self = func.self.get() ?? func.owner.get();
  return self instanceof PyModule ? undefined : self;
}

function qualifiedName(func: PyBuiltinFunction): string {
  const self = receiverOf(func);
  return self ? `${(self instanceof PyType ? self : self.type).qualifiedName}.${func.name}` : func.name;
}

function titleOf(func: PyBuiltinFunction, kwargs: Keywords | undefined): string {
  const module = func.module.get()?.downcast(PyStr)?.text;
  // A C function that takes a tuple is refused keywords under its bare name.
  if (kwargs?.size && func.method.takesTuple) return func.name;
  return module && module !== "builtins" ? `${module}.${qualifiedName(func)}` : qualifiedName(func);
}

const FUNCTION_SLOTS: Slots<PyBuiltinFunction> = {
  tp_call(py, func, args, kwargs) {
    const self = func.self.get();
    const callee = { name: func.name, owner: func.owner.get(), hasSelf: self !== undefined };
    return invoke(func.method, self ?? py.None, args, kwargs, callee, () => titleOf(func, kwargs));
  },
  tp_hash: (_py, func) => hashAddress(func.self.get()?.address ?? 0) ^ func.py.intern(func.name).hash(),
  tp_richcompare(py, func, other, op) {
    if (!(other instanceof PyBuiltinFunction)) return py.NotImplemented;
    const sameBody = func.method === other.method || (func.method.definition ?? -1) === other.method.definition;
    return equality(py, op, sameBody && func.self.get() === other.self.get());
  },
};

const FUNCTION_GETSETS: Readonly<Record<string, GetSet<PyBuiltinFunction>>> = {
  __name__: { get: (py, func) => py.str(func.name) },
  __qualname__: { get: (py, func) => py.str(qualifiedName(func)) },
  __self__: { get: (py, func) => func.self.get() ?? py.None },
  __doc__: { get: (py, func) => textOrNone(py, splitDoc(func.name, func.method.doc).text) },
  __text_signature__: { get: (py, func) => textOrNone(py, splitDoc(func.name, func.method.doc).signature) },
};

export const BUILTIN_FUNCTION = defineType<PyBuiltinFunction>({
  name: "builtin_function_or_method",
  storage: PyBuiltinFunction,
  struct: "PyCFunctionObject",
  gc: true,
  weakrefs: true,
  slots: {
    ...FUNCTION_SLOTS,
    // It stays callable to the end; clearing its module or instance is what breaks a cycle.
    tp_clear: undefined,
    tp_repr(py, func) {
      const self = receiverOf(func);
      return py.str(
        self
          ? `<built-in method ${func.name} of ${self.typeName} object at ${addressText(self)}>`
          : `<built-in function ${func.name}>`,
      );
    },
  },
  getsets: {
    ...FUNCTION_GETSETS,
    __module__: { get: (py, func) => func.module.get() ?? py.None, set: (_py, func, value) => func.module.set(value) },
  },
});

/** A bound `METH_METHOD` function. */
export const BUILTIN_METHOD = defineType<PyBuiltinFunction>({
  name: "builtin_method",
  storage: PyBuiltinFunction,
  base: BUILTIN_FUNCTION,
  struct: "PyCMethodObject",
  gc: true,
  slots: { tp_clear: undefined },
  getsets: FUNCTION_GETSETS,
});

/** A slot wrapper bound to an instance. */
export const METHOD_WRAPPER = defineType<PyBuiltinFunction>({
  name: "method-wrapper",
  storage: PyBuiltinFunction,
  struct: "PyCFunctionObject",
  gc: true,
  slots: {
    ...FUNCTION_SLOTS,
    tp_clear: undefined,
    tp_call: (_py, func, args, kwargs) => callWrapper(func, func.self.value, args, kwargs),
    tp_repr: (py, { name, self }) =>
      py.str(`<method-wrapper '${name}' of ${self.value.typeName} object at ${addressText(self.value)}>`),
  },
  getsets: { ...FUNCTION_GETSETS, __objclass__: { get: (_py, func) => func.owner.value } },
});

function callWrapper(
  { name, method }: PySlotWrapper | PyBuiltinFunction,
  self: PyAny,
  args: Arguments,
  kwargs: Keywords | undefined,
): Maybe<PyAny> {
  return invoke(method, self, args, kwargs, { name, owner: undefined, hasSelf: true }, () => `wrapper ${name}`);
}

export const METHOD = defineType<PyMethod>({
  name: "method",
  storage: PyMethod,
  struct: "PyMethodObject",
  gc: true,
  weakrefs: true,
  slots: {
    tp_clear: undefined,
    tp_call: (_py, { func, self }, args, kwargs) => call(func.value, [self.value, ...args], kwargs),
    tp_new(py, _type, args, kwargs) {
      const [func, self] = checkPositional(py, "method", args, 2, 2, kwargs);
      if (!isCallable(func)) throw py.error("TypeError", "first argument must be callable");
      if (self === py.None) throw py.error("TypeError", `${py.minor >= 11 ? "instance" : "self"} must not be None`);
      return newMethod(func, self);
    },
    tp_getattro(_py, method, name) {
      const own = method.type.lookup(name.text);
      return own ? bindDescriptor(own, method, method.type) : getAttr(method.func.value, name);
    },
    *tp_repr(py, { func, self }) {
      const name = (yield* optionalAttr(func.value, "__qualname__")) ?? (yield* optionalAttr(func.value, "__name__"));
      return py.str(`<bound method ${name?.downcast(PyStr)?.text ?? "?"} of ${yield* reprText(self.value)}>`);
    },
    *tp_hash(_py, { func, self }) {
      return validHash(hashAddress(self.value.address) ^ (yield* hash(func.value)));
    },
    *tp_richcompare(py, { func, self }, other, op) {
      if (!(other instanceof PyMethod)) return py.NotImplemented;
      return equality(py, op, self.value === other.self.value && (yield* compare(func.value, other.func.value, "==")));
    },
  },
  getsets: {
    __func__: { get: (_py, method) => method.func.value },
    __self__: { get: (_py, method) => method.self.value },
    __doc__: { get: (_py, method) => getAttr(method.func.value, "__doc__") },
  },
});

function checkInstance({ name, owner, py }: PyDescriptor, instance: PyAny): void {
  if (instance.type.isSubtype(owner.value)) return;
  throw py.error(
    "TypeError",
    `descriptor '${name}' for '${owner.value.name}' objects doesn't apply to a '${instance.typeName}' object`,
  );
}

function needsArgument({ name, owner, py }: PyDescriptor): unknown {
  return py.error("TypeError", `descriptor '${name}' of '${owner.value.name}' object needs an argument`);
}

function descriptorName({ name, owner }: PyDescriptor): string {
  return `${owner.value.qualifiedName}.${name}`;
}

const DESCRIPTOR_GETSETS: Readonly<Record<string, GetSet<PyDescriptor>>> = {
  __name__: { get: (py, descriptor) => py.str(descriptor.name) },
  __qualname__: { get: (py, descriptor) => py.str(descriptorName(descriptor)) },
  __objclass__: { get: (_py, descriptor) => descriptor.owner.value },
  __doc__: { get: (py, { name, doc }) => textOrNone(py, splitDoc(name, doc).text) },
};

const METHOD_DESCRIPTOR_GETSETS: Readonly<Record<string, GetSet<PyDescriptor>>> = {
  ...DESCRIPTOR_GETSETS,
  __text_signature__: { get: (py, { name, doc }) => textOrNone(py, splitDoc(name, doc).signature) },
};

function descriptorSlots(kind: string): Slots<PyDescriptor> {
  return {
    tp_clear: undefined,
    tp_repr: (py, { name, owner }) => py.str(`<${kind} '${name}' of '${owner.value.name}' objects>`),
  };
}

function bindMethod({ py, name, method, owner }: PyMethodDescriptor, self: PyAny): PyAny {
  return newFunction(py, name, method, self, undefined, method.needsClass ? owner.value : undefined);
}

export const METHOD_DESCRIPTOR = defineType<PyMethodDescriptor>({
  name: "method_descriptor",
  storage: PyMethodDescriptor,
  flags: TypeFlag.METHOD_DESCRIPTOR,
  gc: true,
  getsets: METHOD_DESCRIPTOR_GETSETS,
  slots: {
    ...descriptorSlots("method"),
    tp_descr_get(_py, descriptor, instance) {
      if (!instance) return descriptor;
      checkInstance(descriptor, instance);
      return bindMethod(descriptor, instance);
    },
    tp_call(py, descriptor, [self, ...args], kwargs) {
      if (!self) throw py.error("TypeError", `unbound method ${descriptorName(descriptor)}() needs an argument`);
      checkInstance(descriptor, self);
      const callee = { name: descriptor.name, owner: descriptor.owner.value, hasSelf: true };
      return invoke(descriptor.method, self, args, kwargs, callee, () => descriptorName(descriptor));
    },
  },
});

function bindToClass(
  py: Python,
  descriptor: PyMethodDescriptor,
  instance: PyAny | undefined,
  given: PyAny | undefined,
): PyAny {
  const { name, owner } = descriptor;
  const type = given ?? instance?.type;
  if (!(type instanceof PyType)) {
    throw py.error(
      "TypeError",
      `descriptor '${name}' for type '${owner.value.name}' needs a type, not a '${type?.typeName}' as arg 2`,
    );
  }
  if (type.isSubtype(owner.value)) return bindMethod(descriptor, type);
  throw py.error(
    "TypeError",
    `descriptor '${name}' requires a subtype of '${owner.value.name}' but received '${type.name}'`,
  );
}

export const CLASS_METHOD_DESCRIPTOR = defineType<PyMethodDescriptor>({
  name: "classmethod_descriptor",
  storage: PyMethodDescriptor,
  gc: true,
  getsets: METHOD_DESCRIPTOR_GETSETS,
  slots: {
    ...descriptorSlots("method"),
    tp_descr_get: bindToClass,
    tp_call(py, descriptor, [type, ...args], kwargs) {
      if (!type) throw needsArgument(descriptor);
      return call(bindToClass(py, descriptor, undefined, type), args, kwargs);
    },
  },
});

export const SLOT_WRAPPER = defineType<PySlotWrapper>({
  name: "wrapper_descriptor",
  storage: PySlotWrapper,
  flags: TypeFlag.METHOD_DESCRIPTOR,
  gc: true,
  getsets: METHOD_DESCRIPTOR_GETSETS,
  slots: {
    ...descriptorSlots("slot wrapper"),
    tp_descr_get(py, wrapper, instance) {
      if (!instance) return wrapper;
      checkInstance(wrapper, instance);
      const bound = Object.assign(py.create(METHOD_WRAPPER), { name: wrapper.name, method: wrapper.method });
      bound.self.set(instance);
      bound.owner.set(wrapper.owner.value);
      return bound;
    },
    tp_call(py, wrapper, [self, ...args], kwargs) {
      if (!self) throw needsArgument(wrapper);
      if (self.type.isSubtype(wrapper.owner.value)) return callWrapper(wrapper, self, args, kwargs);
      throw py.error(
        "TypeError",
        `descriptor '${wrapper.name}' requires a '${wrapper.owner.value.name}' object but received a '${self.typeName}'`,
      );
    },
  },
});

function inaccessible({ name, owner, py }: PyDescriptor, how: string): unknown {
  return py.error("AttributeError", `attribute '${name}' of '${owner.value.name}' objects is not ${how}`);
}

export const GETSET_DESCRIPTOR = defineType<PyGetSetDescriptor>({
  name: "getset_descriptor",
  storage: PyGetSetDescriptor,
  gc: true,
  getsets: DESCRIPTOR_GETSETS,
  slots: {
    ...descriptorSlots("attribute"),
    tp_descr_get(py, descriptor, instance) {
      if (!instance) return descriptor;
      checkInstance(descriptor, instance);
      if (!descriptor.getset.get) throw inaccessible(descriptor, "readable");
      return descriptor.getset.get(py, instance);
    },
    *tp_descr_set(py, descriptor, instance, value) {
      checkInstance(descriptor, instance);
      if (!descriptor.getset.set) throw inaccessible(descriptor, "writable");
      yield* settle(descriptor.getset.set(py, instance, value));
    },
  },
});

export const MEMBER_DESCRIPTOR = defineType<PyMemberDescriptor>({
  name: "member_descriptor",
  storage: PyMemberDescriptor,
  gc: true,
  getsets: DESCRIPTOR_GETSETS,
  slots: {
    ...descriptorSlots("member"),
    tp_descr_get(_py, descriptor, instance) {
      if (!instance) return descriptor;
      checkInstance(descriptor, instance);
      return readMember(instance, descriptor.member);
    },
    tp_descr_set(_py, descriptor, instance, value) {
      checkInstance(descriptor, instance);
      return writeMember(instance, descriptor.member, value);
    },
  },
});
