// Built-in functions, bound methods, and the descriptors that a type's dictionary holds.
import type { Address } from "../../machine/value";
import type { GetSet, Method } from "../classes/definition";
import type { SlotName } from "../classes/slots";
import { type Borrowed, type Bound, type Field, PyAny } from "../object";
import type { Python } from "../python";
import type { PyMember } from "./member";
import type { PyType } from "./type";

const UNSET: Method = {
  accepts: "anything",
  call() {
    throw new Error("a function was called before it was given a body");
  },
};

export class PyBuiltinFunction extends PyAny {
  name = "";
  method: Method = UNSET;
  readonly self: Field = this.field("PyCFunctionObject", "m_self");
  readonly module: Field = this.field("PyCFunctionObject", "m_module");
  /** Set only where the method needs its class: for `METH_METHOD`, and to name a static method. */
  readonly owner: Field<PyType> = this.field();
}

export function newFunction(
  py: Python,
  name: string,
  method: Method<never>,
  self?: Borrowed,
  module?: string | Borrowed,
  owner?: Borrowed<PyType>,
): Bound<PyBuiltinFunction> {
  const func = py.heap.create(PyBuiltinFunction, method.needsClass ? py.types.builtinMethod : py.types.builtinFunction);
  func.name = name;
  func.method = method as Method;
  func.self.set(self);
  func.module.set(typeof module === "string" ? py.intern(module) : module);
  func.owner.set(owner);
  py.memory.writePointer(func.address + py.layout.size, method.definition ?? 0);
  return func;
}

export class PyMethod extends PyAny {
  readonly func: Field = this.field("PyMethodObject", "im_func");
  readonly self: Field = this.field("PyMethodObject", "im_self");
}

export function newMethod(func: Borrowed, self: Borrowed): Bound<PyMethod> {
  const method = func.py.heap.create(PyMethod, func.py.types.method);
  method.func.set(func);
  method.self.set(self);
  return method;
}

export class PyDescriptor extends PyAny {
  name = "";
  doc: string | undefined = undefined;
  readonly owner: Field<PyType> = this.field();
}

export class PyMethodDescriptor extends PyDescriptor {
  method: Method = UNSET;
}

/** A slot, offered as a special method. */
export class PySlotWrapper extends PyMethodDescriptor {
  slot: SlotName = "tp_repr";
  pointer: Address = 0;
}

export class PyGetSetDescriptor extends PyDescriptor {
  getset: GetSet = {};
}

export class PyMemberDescriptor extends PyDescriptor {
  member: PyMember = { name: "", type: -1, offset: 0, flags: 0 };
}

/** A `classmethod`, a `staticmethod`, or the read-only view of a mapping. */
export class PyWrapper extends PyAny {
  readonly wrapped: Field = this.field();
}

export function newWrapper(type: PyType, wrapped: Borrowed): Bound<PyWrapper> {
  const wrapper = type.py.heap.create(PyWrapper, type);
  wrapper.wrapped.set(wrapped);
  return wrapper;
}

function describe<T extends PyDescriptor>(descriptor: T, owner: PyType, name: string, doc: string | undefined): T {
  descriptor.name = name;
  descriptor.doc = doc;
  descriptor.owner.set(owner);
  return descriptor;
}

/** What a type's dictionary holds for a method: a descriptor, or a `staticmethod`. */
export function newMethodDescriptor(owner: PyType, name: string, method: Method): Bound {
  const { py } = owner;
  if (method.binding === "static")
    return newWrapper(py.types.staticmethod, newFunction(py, name, method, undefined, undefined, owner));
  const type = method.binding === "class" ? py.types.classMethodDescriptor : py.types.methodDescriptor;
  const descriptor = describe(py.heap.create(PyMethodDescriptor, type), owner, name, method.doc);
  descriptor.method = method;
  return descriptor;
}

export function newSlotWrapper(owner: PyType, name: string, slot: SlotName, pointer: Address, method: Method): Bound {
  const wrapper = describe(owner.py.heap.create(PySlotWrapper, owner.py.types.slotWrapper), owner, name, undefined);
  return Object.assign(wrapper, { slot, pointer, method });
}

export function newGetSetDescriptor(owner: PyType, name: string, getset: GetSet): Bound {
  const descriptor = owner.py.heap.create(PyGetSetDescriptor, owner.py.types.getSetDescriptor);
  descriptor.getset = getset;
  return describe(descriptor, owner, name, getset.doc);
}

export function newMemberDescriptor(owner: PyType, member: PyMember): Bound {
  const descriptor = owner.py.heap.create(PyMemberDescriptor, owner.py.types.memberDescriptor);
  descriptor.member = member;
  return describe(descriptor, owner, member.name, member.doc);
}
