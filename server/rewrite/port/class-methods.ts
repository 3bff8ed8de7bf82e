// HPy has no class methods or static methods. Where a type cannot be subclassed, a plain function does as well: each is
// made by the module, and then handed to its type. This is written in the C API, and ported like the rest.
import { type FunctionDefinition, spanOf, typeText } from "../../../runtime/c";
import {
  isObjectPointer,
  METH_CLASS,
  METH_STATIC,
  type Method,
  type Model,
  ownFlag,
  type TypeDefinition,
} from "../../model";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { functionLines } from "../style";
import { comesBefore, itemAt } from "../syntax";
import { chooseHelperNames, insertHelpers } from "./helpers";
import { moduleOf } from "./module";
import { identifier, nameOf } from "./naming";
import { UnitIndex } from "./references";
import type { Revision } from "./revision";
import { insertRow } from "./rows";
import { writeModuleShims } from "./shims";

export function unboundMethods({ methods }: TypeDefinition): readonly Method[] {
  return methods.filter(
    ({ api, convention }) => api === "capi" && (convention?.value ?? 0) & (METH_CLASS | METH_STATIC),
  );
}

/** Gives the names of the types that had any. They must not be immutable from now on. */
export function moveClassMethods(revision: Revision): readonly string[] {
  const { unit, model } = revision;
  const types = model.types.filter((type) => type.unit === unit && unboundMethods(type).length > 0);
  const names = types.map(nameOf);
  const helpers = chooseHelperNames(revision);
  const moves = types.flatMap((type) =>
    unboundMethods(type).map((method) => ({
      method,
      name: `${type.label}.${method.name}`,
      type: typeObject(model, type),
    })),
  );
  revision.step((editor) => {
    for (const type of types) {
      if (ownFlag(type, "BASETYPE") !== false || model.subtypesOf(type).length > 0)
        refuse(`\`${type.label}\` can have subclasses`);
      revision.advice.add(
        `The class methods and static methods of \`${type.label}\` are now plain functions that it is given at import, so it can be patched from Python.`,
      );
    }
    for (const { method, type } of moves) dropFirstArgument(revision, editor, method, type);
    const table = moduleOf(revision).tables.find(({ role }) => role === "defines");
    if (!table?.variable) refuse("the module has no table of HPy definitions");
    const item = itemAt(unit, table.variable.token);
    if (moves.some(({ method }) => method.list && comesBefore(unit, item.first, method.list.first)))
      refuse("a type is defined below the module");
    const style = editor.style(unit, spanOf(item).file);
    const move = editor.freshName(unit, "move_to_type");
    const exec = editor.freshName(unit, `${identifier(moduleOf(revision).name ?? "")}_move_methods`);
    const symbol = editor.freshName(unit, `${exec}_def`);
    editor.insertAbove(unit, item, [
      "/* HPy has no class methods or static methods, so each is a function of the module until this moves it. */",
      ...functionLines(style, "static int", `${move}(PyObject *module, const char *name, PyObject *type)`, [
        "PyObject *function = PyObject_GetAttrString(module, name);",
        "if (function == NULL)",
        "\treturn -1;",
        "int status = PyObject_SetAttrString(type, strchr(name, '.') + 1, function);",
        "Py_DECREF(function);",
        "return status < 0 ? -1 : PyObject_DelAttrString(module, name);",
      ]),
      "",
      ...functionLines(style, "static int", `${exec}(PyObject *module)`, [
        ...moves.flatMap(({ name, type }) => [
          `if (${move}(module, "${name}", (PyObject *)${type}) < 0)`,
          "\treturn -1;",
        ]),
        "return 0;",
      ]),
      "",
      `HPyDef_SLOT(${symbol}, HPy_mod_exec)`,
      ...functionLines(style, "static int", `${symbol}_impl(HPyContext *${helpers.context}, HPy module)`, [
        `return ${exec}(${helpers.lend}(${helpers.context}, module));`,
      ]),
    ]);
    insertRow(editor, unit, table.list, `&${symbol}`);
  });
  const methods = revision
    .types(names)
    .flatMap((type) => unboundMethods(type).map((method) => [method, `${type.label}.${method.name}`] as const));
  writeModuleShims(revision, new Map(methods), moduleOf(revision), helpers);
  insertHelpers(revision, helpers);
  revision.hasLost = true;
  return names;
}

/** How code names the type object. */
function typeObject(model: Model, type: TypeDefinition): string {
  if (type.form === "static" && type.variable) return `&${type.variable.name}`;
  const global = type.unit.globals.find(
    (each) =>
      each.linkage !== "none" &&
      isObjectPointer(each.type) &&
      model.typesIn(each).length === 1 &&
      model.typesIn(each)[0] === type,
  );
  return global?.name ?? refuse(`no variable holds \`${type.label}\``);
}

/** The function is now given the module, so it names its class itself. */
function dropFirstArgument(
  revision: Revision,
  editor: Editor,
  { definition, convention, name }: Method,
  type: string,
): void {
  const { unit } = revision;
  const fn: FunctionDefinition = definition ?? refuse(`\`${name}\` is not defined in this file`);
  const index = UnitIndex.of(revision);
  const [parameter] = fn.parameters;
  const range = fn.type.parameters[0]?.range;
  if (!parameter || !range || index.referencesTo(parameter).length === 0) return;
  const variable = unit.lookup(type.replace("&", ""));
  const declared = variable && index.declarationsOf(variable)[0]?.item;
  if (
    !((convention?.value ?? 0) & METH_CLASS) ||
    index.referencesTo(fn.symbol).length > 1 ||
    index.declarationsOf(fn.symbol).length > 0 ||
    !variable ||
    !declared
  )
    refuse(`\`${name}\` uses its first argument in a way that a plain function cannot`);
  if (!comesBefore(unit, declared.last, fn.first)) {
    if (!type.startsWith("&") || !("linkage" in variable) || variable.linkage !== "internal")
      refuse(`\`${variable.name}\` is declared below \`${name}\``);
    editor.insertAbove(unit, fn, [`static PyTypeObject ${variable.name};`]);
  }
  editor.replace(unit, range, `PyObject *${editor.freshName(unit, "unused_module")}`);
  editor.prepend(unit, fn.body, fn.body.statements[0], [
    `${typeText(parameter.type, parameter.name)} = (${typeText(parameter.type)})${type};`,
  ]);
}
