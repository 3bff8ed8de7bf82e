// The small C functions that stand between legacy code and HPy. A file gets those that it uses, once.
import type { FunctionDefinition, Variable } from "../../../runtime/c";
import { isContextPointer, type Model } from "../../model";
import { chooseNames, insertUsed, type Names, type Template } from "./library";
import { functionNamed, removeUnused } from "./references";
import type { Revision } from "./revision";

type Helper = keyof typeof TEMPLATES;

/** What each helper, and the context parameter, is called in this file. */
export type HelperNames = Names<Helper | "context">;

const TEMPLATES = {
  adopt: {
    name: "adopt",
    purpose: "Turns a reference into a handle.",
    result: "HPy",
    parameters: "PyObject *object",
    body: `HPy handle = HPy_FromPyObject(ctx, object);
      Py_XDECREF(object);
      return handle;`,
  },
  lend: {
    name: "lend",
    purpose: "The handle's object, borrowed from the handle.",
    result: "PyObject *",
    parameters: "HPy handle",
    body: `PyObject *object = HPy_AsPyObject(ctx, handle);
      Py_XDECREF(object);
      return object;`,
  },
  peek: {
    name: "field_peek",
    purpose: "The field's object, borrowed from the field; NULL if it is empty.",
    result: "PyObject *",
    parameters: "const void *owner, const HPyField *field",
    body: `if (HPyField_IsNull(*field))
      \treturn NULL;
      HPy h_owner = HPy_FromPyObject(ctx, (PyObject *)owner);
      HPy h_value = HPyField_Load(ctx, h_owner, *field);
      PyObject *value = @lend(ctx, h_value);
      HPy_Close(ctx, h_value);
      HPy_Close(ctx, h_owner);
      return value;`,
  },
  give: {
    name: "field_give",
    purpose: "As Py_XSETREF: takes over the reference to `value`, which it returns, and releases the old one.",
    result: "PyObject *",
    parameters: "void *owner, HPyField *field, PyObject *value",
    body: `HPy h_owner = HPy_FromPyObject(ctx, (PyObject *)owner);
      HPy h_value = @adopt(ctx, value);
      HPyField_Store(ctx, h_owner, field, h_value);
      HPy_Close(ctx, h_value);
      HPy_Close(ctx, h_owner);
      return value;`,
  },
  exchange: {
    name: "field_exchange",
    purpose: "As a plain assignment: the reference to the old value is now the caller's.",
    result: "PyObject *",
    parameters: "void *owner, HPyField *field, PyObject *value",
    body: `Py_XINCREF(@peek(ctx, owner, field));
      return @give(ctx, owner, field, value);`,
  },
  create: {
    name: "type_from_spec",
    purpose: "As PyType_FromSpecWithBases.",
    result: "PyObject *",
    parameters: "HPyType_Spec *spec, PyObject *bases",
    body: `HPy h_bases = HPy_FromPyObject(ctx, bases);
      HPyType_SpecParam one[] = {{HPyType_SpecParam_Base, h_bases}, {0}};
      HPyType_SpecParam many[] = {{HPyType_SpecParam_BasesTuple, h_bases}, {0}};
      HPy h_type = HPyType_FromSpec(ctx, spec, bases == NULL ? NULL : PyTuple_Check(bases) ? many : one);
      PyObject *type = HPy_AsPyObject(ctx, h_type);
      HPy_Close(ctx, h_type);
      HPy_Close(ctx, h_bases);
      return type;`,
  },
  tuple: {
    name: "pack_arguments",
    purpose: "A new tuple of the arguments.",
    result: "PyObject *",
    parameters: "const HPy *args, size_t nargs",
    body: `PyObject *tuple = PyTuple_New((Py_ssize_t)nargs);
      for (size_t i = 0; tuple != NULL && i < nargs; i++)
      \tPyTuple_SET_ITEM(tuple, (Py_ssize_t)i, HPy_AsPyObject(ctx, args[i]));
      return tuple;`,
  },
  keywords: {
    name: "pack_keywords",
    purpose: "Sets `*out` to a new dict of the keyword arguments, or to NULL if there are none.",
    result: "int",
    parameters: "const HPy *values, HPy kwnames, PyObject **out",
    body: `PyObject *names = @lend(ctx, kwnames);
      *out = NULL;
      if (names == NULL || PyTuple_GET_SIZE(names) == 0)
      \treturn 0;
      PyObject *dict = PyDict_New();
      for (Py_ssize_t i = 0; dict != NULL && i < PyTuple_GET_SIZE(names); i++)
      \tif (PyDict_SetItem(dict, PyTuple_GET_ITEM(names, i), @lend(ctx, values[i])) < 0)
      \t\tPy_CLEAR(dict);
      *out = dict;
      return dict == NULL ? -1 : 0;`,
  },
  bind: {
    name: "bind_special",
    purpose: "Assigns a special method to itself, which makes CPython fill the slot that HPy lacks.",
    result: "PyObject *",
    parameters: "PyObject *type, const char *name",
    body: `(void)ctx;
      if (type == NULL || PyDict_GetItemString(((PyTypeObject *)type)->tp_dict, name) == NULL)
      \treturn type;
      unsigned long immutable = ((PyTypeObject *)type)->tp_flags & Py_TPFLAGS_IMMUTABLETYPE;
      ((PyTypeObject *)type)->tp_flags &= ~immutable;
      PyObject *method = PyObject_GetAttrString(type, name);
      int status = method == NULL ? -1 : PyObject_SetAttrString(type, name, method);
      ((PyTypeObject *)type)->tp_flags |= immutable;
      Py_XDECREF(method);
      if (status < 0)
      \tPy_CLEAR(type);
      return type;`,
  },
  classMethod: rebinding("class", "PyDescr_NewClassMethod((PyTypeObject *)type, definition)"),
  staticMethod: rebinding("static", "PyCFunction_New(definition, NULL)"),
};

function rebinding(kind: string, maker: string): Template {
  return {
    name: `bind_${kind}_method`,
    purpose: `Makes a method a ${kind} method, which HPy cannot declare.`,
    result: "PyObject *",
    parameters: "PyObject *type, const char *name",
    body: `(void)ctx;
      if (type == NULL)
      \treturn NULL;
      PyObject *dict = ((PyTypeObject *)type)->tp_dict;
      PyMethodDef *definition = ((PyMethodDescrObject *)PyDict_GetItemString(dict, name))->d_method;
      PyObject *method = ${maker};
      int status = method == NULL ? -1 : PyDict_SetItemString(dict, name, method);
      Py_XDECREF(method);
      PyType_Modified((PyTypeObject *)type);
      if (status < 0)
      \tPy_CLEAR(type);
      return type;`,
  };
}

export function chooseHelperNames(revision: Revision): HelperNames {
  const { model, unit } = revision;
  const declared = [...unit.globals, ...unit.functions.flatMap((fn) => [...fn.parameters, ...localsOf(model, fn)])];
  const clashes =
    unit.macro("ctx") ||
    unit.lookup("ctx") ||
    declared.some(({ name, type }) => name === "ctx" && !isContextPointer(type));
  return { ...chooseNames(revision, TEMPLATES), context: clashes ? "hpy_ctx" : "ctx" };
}

function localsOf(model: Model, fn: FunctionDefinition): readonly Variable[] {
  return model.program
    .nodesOf(fn)
    .flatMap((node) => (node.kind === "declaration" ? node.declarators : []))
    .flatMap(({ symbol }) => (symbol.kind === "variable" ? [symbol] : []));
}

/** Deletes the helpers that nothing calls any more, with their comments. */
export function removeHelpers(revision: Revision, names: HelperNames): void {
  const present = Object.values(names).filter((name) => functionNamed(revision.unit, name));
  removeUnused(revision, present, "with comments");
}

export function insertHelpers(revision: Revision, names: HelperNames): void {
  insertUsed<Helper>(revision, TEMPLATES, names, names.context);
}
