// Functions, methods and descriptors.
import { type Address, Unsupported } from "../../machine";
import {
  badInternalCall,
  bindDescriptor,
  call as callObject,
  defineType,
  genericGetAttr,
  getAttr,
  getSetFromDef,
  MethodFlag,
  methodFromDef,
  newFunction,
  newGetSetDescriptor,
  newMemberDescriptor,
  newMethod,
  newMethodDescriptor,
  newWrapper,
  type PyAny,
  type PyBuiltinFunction,
  PyWrapper,
  readMember,
  readMemberDef,
  writeMember,
} from "../../objects";
import { Struct } from "../c-memory";
import { A_C_FUNCTION, A_METHOD } from "../kinds";
import { assumed, OBJECT, OPTIONAL, type Parameter, POINTER, REQUIRED, TYPE, tested, VALUE } from "../parameters";
import { type Caller, family, leaf, named, type Shim, type Shims, shim } from "../shim";

function newCFunction({ py }: Caller, definition: Address, self?: PyAny, module?: PyAny, owner: Address = 0): PyAny {
  const { name, method, flags } = methodFromDef(py, definition);
  if (flags & MethodFlag.METHOD && owner === 0)
    throw py.error("SystemError", "attempting to create PyCMethod with a METH_METHOD flag but no class");
  if (!(flags & MethodFlag.METHOD) && owner !== 0)
    throw py.error("SystemError", "attempting to create PyCFunction with class but no METH_METHOD flag");
  return newFunction(py, name, method, self, module, owner === 0 ? undefined : py.typeAt(owner));
}

function definitionOf({ py, name, method }: PyBuiltinFunction): Struct {
  if (method.definition) return new Struct(py, "PyMethodDef", method.definition);
  throw new Unsupported(`the C function behind the built-in \`${name}\` is not modelled`);
}

function cFunctionParts(names: readonly [string, string, string], read: Parameter<PyBuiltinFunction>): Shims {
  return {
    [`PyCFunction_${names[0]}`]: shim([read], (_, func) => definitionOf(func).word("ml_meth")),
    [`PyCFunction_${names[1]}`]: shim([read], (_, func) => definitionOf(func).int("ml_flags")),
    [`PyCFunction_${names[2]}`]: shim([read], (_, func) => func.self.get()),
  };
}

/** Makes any callable bind to an instance, as a Python function does. */
export const INSTANCE_METHOD = defineType<PyWrapper>({
  name: "instancemethod",
  storage: PyWrapper,
  gc: true,
  slots: {
    tp_call: (_, self, args, kwargs) => callObject(self.wrapped.value, args, kwargs),
    tp_descr_get: (_, self, instance) => (instance ? newMethod(self.wrapped.value, instance) : self.wrapped.value),
    tp_getattro: (_, self, name) =>
      self.type.lookup(name.text) ? genericGetAttr(self, name) : getAttr(self.wrapped.value, name),
  },
  getsets: { __func__: { get: (_, self) => self.wrapped.value } },
});

export const PYTHON_FUNCTION: Parameter<PyAny> = (caller, call, index) => {
  const func = OBJECT(caller, call, index);
  if (func.type.definition?.name !== "function") throw badInternalCall(caller.py);
  return func;
};

/** Each is stored in the function, so it can be lent. */
const FUNCTION_PARTS = {
  Code: "__code__",
  Globals: "__globals__",
  Module: "__module__",
  Defaults: "__defaults__",
  KwDefaults: "__kwdefaults__",
  Closure: "__closure__",
  Annotations: "__annotations__",
};

function functionPart(attribute: string): Shim {
  return shim([PYTHON_FUNCTION], function* ({ py }, func) {
    const part = yield* getAttr(func, attribute);
    return part === py.None ? undefined : part;
  });
}

export const FUNCTIONS: Shims = {
  PyCFunction_New: shim([POINTER, OPTIONAL], newCFunction),
  PyCFunction_NewEx: shim([POINTER, OPTIONAL, OPTIONAL], newCFunction),
  PyCMethod_New: shim([POINTER, OPTIONAL, OPTIONAL, VALUE], newCFunction),
  ...cFunctionParts(["GetFunction", "GetFlags", "GetSelf"], tested(A_C_FUNCTION)),
  ...cFunctionParts(["GET_FUNCTION", "GET_FLAGS", "GET_SELF"], assumed(A_C_FUNCTION)),

  PyMethod_New: shim([OBJECT, REQUIRED], (_, func, self) => newMethod(func, self)),
  ...family("PyMethod_*", { Function: "func", Self: "self" } as const, (part) =>
    shim([tested(A_METHOD)], (_, method) => method[part].value),
  ),
  ...family("PyMethod_GET_*", { FUNCTION: "func", SELF: "self" } as const, (part) =>
    leaf([assumed(A_METHOD)], (_, method) => method[part].value),
  ),
  PyInstanceMethod_New: shim([OBJECT], ({ py }, func) => newWrapper(py.typeOf(INSTANCE_METHOD), func)),
  ...named(
    "PyInstanceMethod_Function PyInstanceMethod_GET_FUNCTION",
    shim([OBJECT], ({ py }, method) => {
      if (!(method instanceof PyWrapper) || method.type !== py.typeOf(INSTANCE_METHOD)) throw badInternalCall(py);
      return method.wrapped.value;
    }),
  ),
  PyClassMethod_New: shim([OBJECT], ({ py }, callable) => newWrapper(py.types.classmethod, callable)),
  PyStaticMethod_New: shim([OBJECT], ({ py }, callable) => newWrapper(py.types.staticmethod, callable)),
  ...family("PyFunction_Get*", FUNCTION_PARTS, functionPart),
  ...family(
    "PyFunction_GET_*",
    {
      CODE: "__code__",
      GLOBALS: "__globals__",
      MODULE: "__module__",
      DEFAULTS: "__defaults__",
      KW_DEFAULTS: "__kwdefaults__",
      CLOSURE: "__closure__",
    },
    functionPart,
  ),

  ...family("PyDescr_New*", { Method: undefined, ClassMethod: "class" } as const, (binding) =>
    shim([TYPE, POINTER], ({ py }, type, definition) => {
      const { name, method } = methodFromDef(py, definition);
      return newMethodDescriptor(type, name, { ...method, binding });
    }),
  ),
  PyDescr_NewGetSet: shim([TYPE, POINTER], ({ py }, type, definition) => {
    const { name, getset } = getSetFromDef(py, definition);
    return newGetSetDescriptor(type, name, getset);
  }),
  PyDescr_NewMember: shim([TYPE, POINTER], ({ py }, type, definition) =>
    newMemberDescriptor(type, readMemberDef(py, definition)),
  ),
  PyWrapper_New: shim([OBJECT, OBJECT], (_, descriptor, self) => bindDescriptor(descriptor, self, self.type)),
  PyDescr_IsData: leaf([OBJECT], (_, descriptor) => descriptor.type.slotPointer("tp_descr_set") !== 0),
  PyMember_GetOne: shim([OBJECT, POINTER], ({ py }, object, definition) =>
    readMember(object, readMemberDef(py, definition)),
  ),
  PyMember_SetOne: shim([OBJECT, POINTER, OPTIONAL], ({ py }, object, definition, value) =>
    writeMember(object, readMemberDef(py, definition), value),
  ),
};
