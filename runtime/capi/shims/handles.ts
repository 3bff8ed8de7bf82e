// Objects that stand for something else: capsules, weak references and context variables.
import type { Address } from "../../machine";
import {
  badInternalCall,
  callMethod,
  clearWeakRefs,
  getAttr,
  importModule,
  newCapsule,
  newContextVar,
  newWeakProxy,
  newWeakRef,
  type PyAny,
  PyCapsule,
  PyContextVar,
  type Python,
  supportsWeakRefs,
} from "../../objects";
import { A_WEAK_REFERENCE } from "../kinds";
import {
  assumed,
  OBJECT,
  OPTIONAL,
  type Parameter,
  POINTER,
  REQUIRED,
  RESULT,
  STRING,
  tested,
  VALUE,
} from "../parameters";
import { family, leaf, type Shims, shim } from "../shim";

const CAPSULE: Parameter<PyCapsule> = (caller, call, index) => {
  const capsule = OPTIONAL(caller, call, index);
  if (capsule instanceof PyCapsule) return capsule;
  throw caller.py.error("ValueError", `${caller.name} called with invalid PyCapsule object`);
};

function isNamed(py: Python, capsule: PyAny | undefined, name: Address): capsule is PyCapsule {
  if (!(capsule instanceof PyCapsule)) return false;
  return capsule.name === 0 || name === 0 ? capsule.name === name : py.readText(capsule.name) === py.readText(name);
}

const PARTS = { Name: "name", Context: "context", Destructor: "destructor" } as const;

export const CAPSULES: Shims = {
  PyCapsule_New: shim([VALUE, VALUE, VALUE], ({ py }, ...parts) => newCapsule(py, ...parts)),
  PyCapsule_IsValid: leaf([OPTIONAL, VALUE], ({ py }, capsule, name) => isNamed(py, capsule, name)),
  PyCapsule_GetPointer: shim([CAPSULE, VALUE], ({ py }, capsule, name) => {
    if (isNamed(py, capsule, name)) return capsule.pointer;
    throw py.error("ValueError", "PyCapsule_GetPointer called with incorrect name");
  }),
  PyCapsule_SetPointer: shim([CAPSULE, VALUE], ({ py }, capsule, pointer) => {
    if (pointer === 0) throw py.error("ValueError", "PyCapsule_SetPointer called with null pointer");
    capsule.pointer = pointer;
  }),
  ...family("PyCapsule_Get*", PARTS, (part) => shim([CAPSULE], (_, capsule) => capsule[part])),
  ...family("PyCapsule_Set*", PARTS, (part) =>
    shim([CAPSULE, VALUE], (_, capsule, value) => {
      capsule[part] = value;
    }),
  ),
  PyCapsule_Import: shim([POINTER], function* ({ py }, name) {
    const [module = "", ...attributes] = py.readText(name).split(".");
    let object: PyAny;
    try {
      object = yield* importModule(py, module);
    } catch (error) {
      py.caught(error);
      throw py.error("ImportError", `PyCapsule_Import could not import module "${module}"`);
    }
    for (const attribute of attributes) object = yield* getAttr(object, attribute);
    if (isNamed(py, object, name)) return object.pointer;
    throw py.error("AttributeError", `PyCapsule_Import "${py.readText(name)}" is not valid`);
  }),
};

const WEAK_REFERENCE = tested(A_WEAK_REFERENCE, (py) => py.error("TypeError", "expected a weakref"), REQUIRED);

export const WEAK_REFERENCES: Shims = {
  ...family("PyWeakref_New*", { Ref: newWeakRef, Proxy: newWeakProxy }, (make) =>
    shim([OBJECT, OPTIONAL], ({ py }, object, callback) => make(object, callback === py.None ? undefined : callback)),
  ),
  PyWeakref_GetObject: shim(
    [tested(A_WEAK_REFERENCE, badInternalCall, REQUIRED)],
    ({ py }, reference) => reference.target ?? py.None,
  ),
  PyWeakref_GET_OBJECT: leaf([assumed(A_WEAK_REFERENCE)], ({ py }, reference) => reference.target ?? py.None),
  PyWeakref_GetRef: shim([WEAK_REFERENCE, RESULT], (_, reference, result) => result(reference.target)),
  PyWeakref_IsDead: shim(
    [tested(A_WEAK_REFERENCE, (py, { typeName }) => py.error("TypeError", `expected a weakref, got ${typeName}`))],
    (_, reference) => !reference.target,
  ),
  PyObject_ClearWeakRefs: shim([REQUIRED], ({ py }, object) => {
    if (!supportsWeakRefs(object.type) || object.refcount !== 0) throw badInternalCall(py);
    return clearWeakRefs(object);
  }),
};

const VARIABLE = tested([PyContextVar, "a `ContextVar`"], (py) =>
  py.error("TypeError", "an instance of ContextVar was expected"),
);

export const CONTEXT_VARIABLES: Shims = {
  PyContextVar_New: shim([STRING, OPTIONAL], (_, name, fallback) => newContextVar(name, fallback)),
  PyContextVar_Get: shim(
    [VARIABLE, OPTIONAL, RESULT],
    (_, variable, fallback, result) => void result(variable.get(fallback)),
  ),
  PyContextVar_Set: shim([VARIABLE, OBJECT], (_, variable, value) => variable.set(value)),
  PyContextVar_Reset: shim([VARIABLE, OBJECT], function* (_, variable, token) {
    yield* callMethod(variable, "reset", [token]);
  }),
};
