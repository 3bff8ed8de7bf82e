// The small C functions that stand between legacy code and HPy. A file gets those that it uses, once.
import { type FunctionDefinition, type Item, macrosOf, spanOf, type Variable } from "../../../runtime/c";
import { isContextPointer, isGenerated, type Model } from "../../model";
import { Editor } from "../editor";
import { refuse } from "../refusal";
import { functionLines } from "../style";
import { functionNamed } from "./references";
import type { Revision } from "./revision";

type Helper =
  | "adopt"
  | "lend"
  | "peek"
  | "give"
  | "exchange"
  | "create"
  | "tuple"
  | "keywords"
  | "bind"
  | "classMethod"
  | "staticMethod";

/** What each helper, and the context parameter, is called in this file. */
export type HelperNames = Readonly<Record<Helper | "context", string>>;

interface Template {
  readonly name: string;
  readonly purpose: string;
  readonly result: string;
  readonly parameters: string;
  body(names: HelperNames): string;
}

/** Each uses only those above it. */
const TEMPLATES: Readonly<Record<Helper, Template>> = {
  adopt: {
    name: "adopt",
    purpose: "Turns a reference into a handle.",
    result: "HPy",
    parameters: "PyObject *object",
    body: () => `HPy handle = HPy_FromPyObject(ctx, object);
      Py_XDECREF(object);
      return handle;`,
  },
  lend: {
    name: "lend",
    purpose: "The handle's object, borrowed from the handle.",
    result: "PyObject *",
    parameters: "HPy handle",
    body: () => `PyObject *object = HPy_AsPyObject(ctx, handle);
      Py_XDECREF(object);
      return object;`,
  },
  peek: {
    name: "field_peek",
    purpose: "The field's object, borrowed from the field; NULL if it is empty.",
    result: "PyObject *",
    parameters: "const void *owner, const HPyField *field",
    body: ({ lend }) => `if (HPyField_IsNull(*field))
      \treturn NULL;
      HPy h_owner = HPy_FromPyObject(ctx, (PyObject *)owner);
      HPy h_value = HPyField_Load(ctx, h_owner, *field);
      PyObject *value = ${lend}(ctx, h_value);
      HPy_Close(ctx, h_value);
      HPy_Close(ctx, h_owner);
      return value;`,
  },
  give: {
    name: "field_give",
    purpose: "As Py_XSETREF: takes over the reference to `value`, which it returns, and releases the old one.",
    result: "PyObject *",
    parameters: "void *owner, HPyField *field, PyObject *value",
    body: ({ adopt }) => `HPy h_owner = HPy_FromPyObject(ctx, (PyObject *)owner);
      HPy h_value = ${adopt}(ctx, value);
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
    body: ({ peek, give }) => `Py_XINCREF(${peek}(ctx, owner, field));
      return ${give}(ctx, owner, field, value);`,
  },
  create: {
    name: "type_from_spec",
    purpose: "As PyType_FromSpecWithBases.",
    result: "PyObject *",
    parameters: "HPyType_Spec *spec, PyObject *bases",
    body: () => `HPy h_bases = HPy_FromPyObject(ctx, bases);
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
    body: () => `PyObject *tuple = PyTuple_New((Py_ssize_t)nargs);
      for (size_t i = 0; tuple != NULL && i < nargs; i++)
      \tPyTuple_SET_ITEM(tuple, (Py_ssize_t)i, HPy_AsPyObject(ctx, args[i]));
      return tuple;`,
  },
  keywords: {
    name: "pack_keywords",
    purpose: "Sets `*out` to a new dict of the keyword arguments, or to NULL if there are none.",
    result: "int",
    parameters: "const HPy *values, HPy kwnames, PyObject **out",
    body: ({ lend }) => `PyObject *names = ${lend}(ctx, kwnames);
      *out = NULL;
      if (names == NULL || PyTuple_GET_SIZE(names) == 0)
      \treturn 0;
      PyObject *dict = PyDict_New();
      for (Py_ssize_t i = 0; dict != NULL && i < PyTuple_GET_SIZE(names); i++)
      \tif (PyDict_SetItem(dict, PyTuple_GET_ITEM(names, i), ${lend}(ctx, values[i])) < 0)
      \t\tPy_CLEAR(dict);
      *out = dict;
      return dict == NULL ? -1 : 0;`,
  },
  bind: {
    name: "bind_special",
    purpose: "Assigns a special method to itself, which makes CPython fill the slot that HPy lacks.",
    result: "PyObject *",
    parameters: "PyObject *type, const char *name",
    body: () => `(void)ctx;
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
    body: () => `(void)ctx;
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

const HELPERS = Object.keys(TEMPLATES) as readonly Helper[];

/** Takes over the helpers that an earlier port left, which it knows by their comment. */
export function chooseHelperNames({ model, unit }: Revision): HelperNames {
  const editor = new Editor(model.program);
  const entries = HELPERS.map((helper) => {
    const { name, purpose } = TEMPLATES[helper];
    const earlier = unit.functions.find((fn) => {
      const { file, start } = spanOf(fn);
      return fn.symbol.name.startsWith(name) && file.text.slice(0, start).trimEnd().endsWith(`${purpose} */`);
    });
    return [helper, earlier?.symbol.name ?? editor.freshName(unit, name)];
  });
  const declared = [...unit.globals, ...unit.functions.flatMap((fn) => [...fn.parameters, ...localsOf(model, fn)])];
  const clashes =
    unit.macro("ctx") ||
    unit.lookup("ctx") ||
    declared.some(({ name, type }) => name === "ctx" && !isContextPointer(type));
  return { ...Object.fromEntries(entries), context: clashes ? "hpy_ctx" : "ctx" };
}

function localsOf(model: Model, fn: FunctionDefinition): readonly Variable[] {
  return model.program
    .nodesOf(fn)
    .flatMap((node) => (node.kind === "declaration" ? node.declarators : []))
    .flatMap(({ symbol }) => (symbol.kind === "variable" ? [symbol] : []));
}

export function insertHelpers(revision: Revision, names: HelperNames): void {
  const { unit } = revision;
  const words = new Set(unit.tokens.map(({ text }) => text));
  for (const helper of HELPERS.toReversed()) {
    if (words.has(names[helper])) for (const word of TEMPLATES[helper].body(names).match(/\w+/g) ?? []) words.add(word);
  }
  const used = HELPERS.filter((helper) => words.has(names[helper]));
  const missing = used.filter((helper) => !functionNamed(unit, names[helper]));
  if (missing.length === 0) return;

  const helperNames = new Set(used.map((helper) => names[helper]));
  const earlier = unit.functions.findLast((fn) => helperNames.has(fn.symbol.name));
  const firstUse = unit.tokens.find(({ text }) => helperNames.has(text))?.spelling.file;
  const anchor =
    earlier ??
    unit.functions.find((fn) => !isGenerated(fn) && spanOf(fn).file === firstUse) ??
    refuse("the helpers have no place to go");
  revision.step((editor) => {
    const style = editor.style(unit, spanOf(anchor).file);
    const lines = missing.flatMap((helper, position) => {
      const { purpose, result, parameters, body } = TEMPLATES[helper];
      const head = `${names[helper]}(HPyContext *${names.context}, ${parameters})`;
      const statements = body(names)
        .replace(/\bctx\b/g, names.context)
        .split(/\n */);
      return [
        ...(position > 0 ? [""] : []),
        `/* ${purpose} */`,
        ...functionLines(style, `static ${result}`, head, statements),
      ];
    });
    if (earlier) editor.insertBelow(unit, earlier, lines);
    else editor.insertAbove(unit, firstOfGroup(revision, anchor), lines);
  });
}

/** An `HPyDef_…` line belongs with the function below it. */
function firstOfGroup({ unit }: Revision, item: Item): Item {
  const position = unit.items.indexOf(item);
  const above = unit.items[position - 1];
  return above && macrosOf(above.last).some(({ macro }) => macro.name.startsWith("HPyDef_")) ? above : item;
}
