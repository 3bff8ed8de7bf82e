// The private functions that name an attribute or a key by a `_Py_Identifier`. Each is a public one in disguise.
import type { PyStr } from "../../objects";
import { type Parameter, POINTER } from "../parameters";
import { type Shim, type Shims, shim } from "../shim";
import { CALLS } from "./calls";
import { DICTS } from "./dicts";
import { OBJECTS } from "./objects";

const IDENTIFIER: Parameter<PyStr> = (caller, call, index) => {
  const { py } = caller;
  const field = POINTER(caller, call, index) + py.layout.offset("_Py_Identifier", "string");
  return py.intern(py.readText(py.memory.readPointer(field)));
};

/** The same, with an identifier for its second argument. */
function byIdentifier(table: Shims, name: string): Shim {
  const original = table[name];
  if (!original) throw new Error(`\`${name}\` has no shim`);
  return { ...original, parameters: original.parameters.with(1, IDENTIFIER) };
}

export const IDENTIFIERS: Shims = {
  _PyUnicode_FromId: shim([IDENTIFIER], (_, name) => name),
  _PyObject_GetAttrId: byIdentifier(OBJECTS, "PyObject_GetAttr"),
  _PyObject_SetAttrId: byIdentifier(OBJECTS, "PyObject_SetAttr"),
  _PyObject_LookupAttrId: byIdentifier(OBJECTS, "_PyObject_LookupAttr"),
  _PyObject_CallMethodId: byIdentifier(CALLS, "PyObject_CallMethod"),
  _PyObject_CallMethodIdObjArgs: byIdentifier(CALLS, "PyObject_CallMethodObjArgs"),
  _PyObject_CallMethodIdNoArgs: byIdentifier(CALLS, "PyObject_CallMethodNoArgs"),
  _PyObject_CallMethodIdOneArg: byIdentifier(CALLS, "PyObject_CallMethodOneArg"),
  _PyDict_GetItemIdWithError: byIdentifier(DICTS, "PyDict_GetItemWithError"),
  _PyDict_SetItemId: byIdentifier(DICTS, "PyDict_SetItem"),
  _PyDict_DelItemId: byIdentifier(DICTS, "PyDict_DelItem"),
  _PyDict_ContainsId: byIdentifier(DICTS, "PyDict_Contains"),
};
