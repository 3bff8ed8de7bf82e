// Makes a C API module an HPy module, which is all that the hybrid ABI can load. Its set-up code stays as it is.
import { familyOf, minorVersion } from "../../../runtime/api";
import {
  calleeOf,
  type Declaration,
  descendants,
  type Expression,
  type FunctionDefinition,
  spanOf,
  type TranslationUnit,
  textOf,
} from "../../../runtime/c";
import type { ModuleDefinition, Slot } from "../../model";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { functionLines, layOut, lineEnd, type Style } from "../style";
import { globalIn, isCallOf, placeAt, variableIn } from "./body/objects";
import { initAsExec } from "./exec";
import type { HelperNames } from "./helpers";
import { identifier } from "./naming";
import { removeItem, removeUnused, UnitIndex } from "./references";
import type { Revision } from "./revision";
import { codeOf, entryOf, initialisedLines } from "./rows";
import { undeclaredName } from "./well-formed";

/** These find a module or its state through its `PyModuleDef` or a type's link to it, which HPy does not keep. */
const STATE_CALLS = /^(PyState_\w+Module|PyModule_Get(State|Def)|PyType_GetModule\w*|PyUnstable_Module_SetGIL)$/;

const DECLARATIONS = ["mod_gil", "mod_multiple_interpreters"];

/** HPy keeps a module's globals alive to the end, so a function that only visits or releases them is not needed. */
function onlyDropsGlobals({ name, definition }: Slot): boolean {
  if (!/^m_(free|clear|traverse)$/.test(name) || !definition) return false;
  const isGlobal = (given: Expression | undefined): boolean => globalIn(placeAt(given) ?? given) !== undefined;
  return descendants(definition.body).every((node) => {
    if (node.kind === "assignment") return isGlobal(node.target);
    if (node.kind !== "call") return node.kind !== "increment";
    return (
      (isCallOf(node, /^Py_(CLEAR|X?DECREF)$/) ||
        definition.parameters.some((each) => each === variableIn(node.callee))) &&
      isGlobal(node.arguments[0])
    );
  });
}

export function moduleOf({ model, unit }: Pick<Revision, "model" | "unit">): ModuleDefinition {
  const [module, another] = model.modules.filter((each) => each.unit === unit && each.init);
  if (!module) refuse("this file does not define the module, which must become an HPy module in the same edit");
  if (another) refuse("this file defines more than one module");
  return module;
}

export function requirePortableModule(revision: Revision): void {
  const module = moduleOf(revision);
  const stateCall = revision.unit.tokens.find(({ text }) => STATE_CALLS.test(text));
  if (stateCall) refuse(`the module uses \`${stateCall.text}\`, and HPy 0.9 has no module state`);
  if (module.form === "hpy") return;
  if (!module.complete) {
    const names = revision.unit.items
      .flatMap((item) => descendants(item))
      .flatMap((node) => undeclaredName(node) ?? []);
    const foreign = names.find((name) => familyOf(name) === "capi");
    refuse(
      `not all of the module's tables could be read${foreign ? `: Python ${revision.configuration.python} has no \`${foreign}\`` : ""}`,
    );
  }
  if (module.size && (module.size.value === undefined || (module.size.value | 0) > 0))
    refuse("HPy 0.9 has no module state");
  const slot = module.slots.find(
    (each) => !["mod_exec", ...DECLARATIONS].includes(each.name) && !onlyDropsGlobals(each),
  );
  if (slot) refuse(`an HPy module has no \`${slot.name}\``);
}

export function includeHpy(revision: Revision): void {
  const { unit } = revision;
  if (unit.inclusions.some(({ name }) => /(^|\/)hpy\.h$/.test(name))) return;
  const python =
    unit.inclusions.find(({ name }) => /(^|\/)Python\.h$/.test(name)) ?? refuse("the file does not include `Python.h`");
  const { file, end } = python.last.spelling;
  const line = `#include ${python.last.kind === "string" ? '"hpy.h"' : "<hpy.h>"}`;
  revision.step((editor) => editor.insert(file, lineEnd(file, end), layOut(editor.style(unit, file), [line])));
}

export function convertModule(revision: Revision, helpers: HelperNames): void {
  const module = moduleOf(revision);
  if (module.form === "hpy") return;
  const { unit } = revision;
  const { variable, list, init, name } = module;
  if (!variable || !list || variable.initializer !== list || !init || !name)
    refuse("the module is not a plain `PyModuleDef` variable");
  if (UnitIndex.of(revision).referencesTo(variable).length !== 1)
    refuse(`\`${variable.name}\` is used for more than creating the module`);
  if (revision.isUsedElsewhere(init.symbol.name)) refuse(`other files use \`${init.symbol.name}\``);
  const slotTables = module.tables.flatMap((table) => (table.role === "slots" ? (table.variable?.name ?? []) : []));
  if (module.slots.some((slot) => DECLARATIONS.includes(slot.name))) {
    revision.advice.add(
      "HPy 0.9 has no slots for the GIL or for subinterpreters, so the module no longer declares them.",
    );
  }

  const inactive = new Set(unit.inactive.flatMap(({ tokens }) => tokens.map(({ text }) => text)));
  for (const { variable: table } of module.tables)
    if (table && inactive.has(table.name))
      revision.advice.add(`An inactive \`#if\` branch uses \`${table.name}\`, which no longer lists what is ported.`);

  revision.step((editor) => {
    editor.requireActive([unit], [variable.name, init.symbol.name]);
    const style = editor.style(unit, spanOf(init).file);
    const stem = identifier(name);
    const bodies =
      module.form === "single-phase"
        ? (initAsExec(revision, editor, module, init, stem, helpers) ?? [
            keepInit(revision, editor, module, init, stem, helpers),
          ])
        : execCalls(editor, unit, module, init, helpers);
    const symbols = bodies.map(() => editor.freshName(unit, `${stem}_exec_def`));
    const defines = editor.freshName(unit, `${stem}_defines`);
    const entries = [
      ["doc", entryOf(list, "m_doc")],
      ["legacy_methods", entryOf(list, "m_methods")],
    ] as const;
    const lines = [
      ...bodies.flatMap((body, position) => execLines(style, symbols[position] ?? "", helpers.context, body)),
      ...initialisedLines(`static HPyDef *${defines}[]`, [...symbols.map((symbol) => `&${symbol}`), "NULL"]),
      "",
      ...initialisedLines(`static HPyModuleDef ${variable.name}`, [
        ...entries.flatMap(([member, value]) => (value ? [`.${member} = ${codeOf(editor, unit, value)}`] : [])),
        `.defines = ${defines}`,
      ]),
      "",
      `HPy_MODINIT(${name}, ${variable.name})`,
    ];
    if (
      variable.linkage === "none" &&
      !(bodies.length === 0 && UnitIndex.of(revision).ancestorsOf(list).includes(init))
    )
      editor.remove(unit, localDeclaration(revision, module));
    for (const { item } of UnitIndex.of(revision).declarationsOf(variable)) removeItem(editor, unit, item);
    for (const { item } of UnitIndex.of(revision).declarationsOf(init.symbol)) removeItem(editor, unit, item);
    const inner = module.creation?.function;
    if (module.form === "multi-phase" && inner && inner !== init) {
      if (UnitIndex.of(revision).referencesTo(inner.symbol).length > 1)
        refuse(`other code uses \`${inner.symbol.name}\``);
      for (const { item } of UnitIndex.of(revision).declarationsOf(inner.symbol)) removeItem(editor, unit, item);
      removeItem(editor, unit, inner);
    }
    if (module.form === "single-phase" && bodies.length > 0) editor.insertBelow(unit, init, lines);
    else editor.replace(unit, init, layOut(style, lines).trimEnd());
  });
  const teardown = module.slots.filter(onlyDropsGlobals).flatMap(({ symbol }) => symbol?.name ?? []);
  for (const each of teardown)
    revision.advice.add(`An HPy module is never torn down, so \`${each}\` no longer releases its globals at exit.`);
  removeUnused(revision, [...slotTables, ...teardown]);
}

function localDeclaration(revision: Revision, { list }: ModuleDefinition): Declaration {
  const declaration = list && UnitIndex.of(revision).parentOf(list);
  return declaration?.kind === "declaration" && declaration.declarators.length === 1
    ? declaration
    : refuse("the module's definition shares its declaration");
}

function execLines(style: Style, symbol: string, context: string, body: readonly string[]): readonly string[] {
  const head = `${symbol}_impl(HPyContext *${context}, HPy module)`;
  return [`HPyDef_SLOT(${symbol}, HPy_mod_exec)`, ...functionLines(style, "static int", head, body), ""];
}

/** The old init function is given the module that it used to create, so each of its paths stays right. */
function keepInit(
  revision: Revision,
  editor: Editor,
  { creation }: ModuleDefinition,
  init: FunctionDefinition,
  stem: string,
  { lend, context }: HelperNames,
): readonly string[] {
  const { unit } = revision;
  if (!creation) refuse("the call that creates the module was not found");
  const owner = creation.function;
  const [call, deeper] = creation.through;
  if (deeper || (call && UnitIndex.of(revision).referencesTo(owner.symbol).length > 1))
    refuse(`the module is created deep inside \`${owner.symbol.name}\``);
  const parameter = editor.freshName(unit, "new_module");
  const reference =
    minorVersion(revision.configuration.python) < 10
      ? `(Py_INCREF(${parameter}), ${parameter})`
      : `Py_NewRef(${parameter})`;
  editor.replace(unit, creation.call, reference);

  const name = editor.freshName(unit, `${stem}_init`);
  const head = editor.span(unit, { first: init.first, last: init.type.parameterList?.last ?? init.name });
  const gap = /[\r\n]/.test(head.file.text.slice(head.start, head.end)) ? editor.style(unit, head.file).newline : "";
  editor.replaceSpan(head, `static PyObject *${gap}${name}(PyObject *${parameter})`);
  if (call) {
    if (owner.parameters.length > 0)
      refuse(`the module is created inside \`${owner.symbol.name}\`, which cannot simply be given it`);
    editor.requireActive([unit], [owner.symbol.name]);
    const prototypes = UnitIndex.of(revision).declarationsOf(owner.symbol);
    for (const { type, first, last } of [owner, ...prototypes.map(({ declarator }) => declarator)]) {
      editor.replace(
        unit,
        (type.kind === "function" && type.parameterList) || { first, last },
        `(PyObject *${parameter})`,
      );
    }
    editor.replace(unit, call, `${owner.symbol.name}(${parameter})`);
  }
  return [
    `PyObject *result = ${name}(${lend}(${context}, module));`,
    "Py_XDECREF(result);",
    "return result == NULL ? -1 : 0;",
  ];
}

function onlyReturnsDefinition(fn: FunctionDefinition, depth: number = 0): boolean {
  const [only, more] = fn.body.statements.filter(({ kind }) => kind !== "empty");
  const callee = !more && only?.kind === "return" && only.value?.kind === "call" ? calleeOf(only.value) : undefined;
  return callee?.definition
    ? depth === 0 && onlyReturnsDefinition(callee.definition, 1)
    : callee?.name === "PyModuleDef_Init";
}

function execCalls(
  editor: Editor,
  unit: TranslationUnit,
  module: ModuleDefinition,
  init: FunctionDefinition,
  { lend, context }: HelperNames,
): readonly (readonly string[])[] {
  if (!onlyReturnsDefinition(init)) refuse(`\`${init.symbol.name}\` does more than return the module's definition`);
  editor.span(unit, init);
  return module.slots
    .filter(({ name }) => name === "mod_exec")
    .map(({ symbol, node }) => {
      if (!symbol) refuse(`\`${textOf(node)}\` is not the name of a function`);
      return [`return ${symbol.name}(${lend}(${context}, module));`];
    });
}
