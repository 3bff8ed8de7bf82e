// Makes an `HPyGlobal` of each object variable that only ported code uses.
import {
  type Declaration,
  descendants,
  type Node,
  type Statement,
  spanOf,
  textOf,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import { spanText } from "../../../runtime/report";
import { isContextPointer, isObjectPointer } from "../../model";
import type { Editor } from "../editor";
import { itemAt } from "../syntax";
import { isCallOf, isNull, nameCalled, REPLACES } from "./body/objects";
import { moduleOf } from "./module";
import { setUpFunctions } from "./port-functions";
import { UnitIndex } from "./references";
import type { Revision } from "./revision";
import { appendEntries, initialisedLines, insertRow } from "./rows";
import { StatementEdits } from "./statement-edits";

type Use = { readonly node: Node } & (
  | { readonly kind: "load" | "test" }
  /** `handle` is undefined when it stores null. */
  | { readonly kind: "store"; readonly handle: Node | undefined }
);

export function convertGlobals(revision: Revision, context: string): void {
  const { unit } = revision;
  const index = UnitIndex.of(revision);
  const setUp = setUpFunctions(revision);
  const declarations = unit.items.flatMap((item) => descendants(item)).filter((node) => node.kind === "declaration");
  const usesOf = (variable: Variable): readonly Use[] | undefined => {
    const uses = index.referencesTo(variable).map(({ node, item }) => {
      const hasContext =
        item.kind === "function" &&
        item.parameters.some(({ type, name }) => isContextPointer(type) && name === context);
      return hasContext ? useAt(index, node) : undefined;
    });
    const isPrivate = variable.defined && !(variable.linkage === "external" && revision.isUsedElsewhere(variable.name));
    const isActive = !unit.inactive.some(({ tokens }) => tokens.some(({ text }) => text === variable.name));
    const isUnique =
      variable.linkage !== "none" ||
      (unit.globals.filter(({ name }) => name === variable.name).length === 1 && !unit.lookup(variable.name));
    const startsEmpty = !variable.initializer || (variable.initializer.kind !== "list" && isNull(variable.initializer));
    return isPrivate &&
      isActive &&
      isUnique &&
      startsEmpty &&
      uses.some((use) => use?.kind === "store") &&
      uses.every((use) => use !== undefined)
      ? uses
      : undefined;
  };
  const converted = new Map(
    unit.globals
      .filter(({ type }) => isObjectPointer(type))
      .flatMap((variable) => {
        const uses = usesOf(variable);
        return uses ? [[variable, uses] as const] : [];
      }),
  );
  // A declaration changes its type as a whole.
  const declaring = (variable: Variable): readonly Declaration[] =>
    declarations.filter(({ declarators }) => declarators.some(({ symbol }) => symbol === variable));
  for (const variable of converted.keys()) {
    if (declaring(variable).some(({ declarators }) => declarators.some(({ symbol }) => !usesOf(symbol as Variable))))
      converted.delete(variable);
  }
  if (converted.size === 0) return;

  revision.step((editor) => {
    const flags = new Map<Variable, string>();
    const edits = new Map<Node, StatementEdits>();
    for (const [variable, uses] of converted) {
      const functionOf = (node: Node): Node => index.ancestorsOf(node).at(-1) ?? node;
      const mayBeUnset = uses.some(
        ({ kind, node }) => kind === "store" && ![...setUp].some((fn) => fn === functionOf(node)),
      );
      const flag =
        mayBeUnset || uses.some(({ kind }) => kind === "test")
          ? editor.freshName(unit, `${variable.name}_is_set`)
          : undefined;
      if (flag) flags.set(variable, flag);
      for (const use of uses) {
        const load = `HPyGlobal_Load(${context}, ${variable.name})`;
        if (use.kind === "test") editor.replace(unit, use.node, flag ?? "");
        else if (use.kind !== "store")
          editor.replace(unit, use.node, mayBeUnset ? `(${flag} ? ${load} : HPy_NULL)` : load);
        else {
          const fn = functionOf(use.node);
          if (fn.kind === "function" && !edits.has(fn)) edits.set(fn, new StatementEdits(editor, index, fn));
          writeStore(editor, index, edits.get(fn), use, `HPyGlobal_Store(${context}, &${variable.name}, `, flag);
        }
      }
    }
    for (const each of edits.values()) each.finish();
    for (const declaration of new Set([...converted.keys()].flatMap(declaring)))
      redeclare(editor, index, declaration, flags);
    register(
      revision,
      editor,
      [...converted.keys()].map(({ name }) => `&${name}`),
    );
  });
}

/** Undefined unless it is one of the forms that the translation of a body writes. */
function useAt(index: UnitIndex, node: Node): Use | undefined {
  const { user, operand } = index.useOf(node);
  if (user && nameCalled(user) === "HPy_FromPyObject") return { kind: "load", node: user };
  const isTest =
    user?.kind === "logical" ||
    (user?.kind === "unary" && user.operator === "!") ||
    (user && "condition" in user && user.condition === operand);
  if (isTest) return { kind: "test", node };
  const call = user?.kind === "address" ? index.useOf(user).user : undefined;
  if (!isCallOf(call, REPLACES)) return undefined;
  const given = call.arguments[1] && withoutCasts(call.arguments[1]);
  if (given && (given.kind !== "call" || nameCalled(given) !== "HPy_AsPyObject")) return undefined;
  return { kind: "store", node: call, handle: given?.arguments[1] };
}

/** A global that was never set cannot be loaded, nor tested, so a flag says whether it is. */
function writeStore(
  editor: Editor,
  index: UnitIndex,
  edits: StatementEdits | undefined,
  { node, handle }: Extract<Use, { kind: "store" }>,
  opening: string,
  flag: string | undefined,
): void {
  const name = handle && textOf(handle.kind === "assignment" ? handle.target : handle);
  const effects = [
    `${opening}${handle ? spanText(spanOf(handle)) : "HPy_NULL"})`,
    ...(flag ? [`${flag} = ${name ? `!HPy_IsNull(${name})` : "0"}`] : []),
  ];
  const parent = index.parentOf(node);
  if (parent?.kind === "expression" && edits)
    edits.replace(
      parent as Statement,
      effects.map((effect) => `${effect};`),
    );
  else editor.replaceSpan(spanOf(node), effects.join(", "));
}

function redeclare(
  editor: Editor,
  index: UnitIndex,
  declaration: Declaration,
  flags: ReadonlyMap<Variable, string>,
): void {
  const { unit } = index;
  const variables = declaration.declarators.map(({ symbol }) => symbol as Variable);
  const isDefinition = declaration.declarators.some(({ symbol, name }) => symbol.token === name);
  const storage = variables[0]?.linkage === "external" ? (isDefinition ? "" : "extern ") : "static ";
  const isFirst = (variable: Variable): boolean =>
    variable.linkage === "none" || index.declarationsOf(variable)[0]?.item === declaration;
  const lines = [
    `${storage}HPyGlobal ${variables.map(({ name }) => name).join(", ")};`,
    ...variables.flatMap((variable) =>
      flags.has(variable) && isFirst(variable) ? [`static int ${flags.get(variable)};`] : [],
    ),
  ];
  const item = itemAt(unit, declaration.first);
  if (item === declaration)
    editor.replace(unit, declaration, lines.join(editor.style(unit, spanOf(item).file).newline));
  else {
    // The module lists its globals, so none can be local to a function.
    editor.remove(unit, declaration);
    editor.insertAbove(unit, item, lines);
  }
}

function register(revision: Revision, editor: Editor, rows: readonly string[]): void {
  const { unit } = revision;
  const { variable, list, tables, name } = moduleOf(revision);
  const existing = tables.find(({ role }) => role === "globals");
  if (existing) for (const row of rows) insertRow(editor, unit, existing.list, row);
  else if (variable && list) {
    const table = editor.freshName(unit, `${name}_globals`);
    editor.insertAbove(
      unit,
      itemAt(unit, variable.token),
      initialisedLines(`static HPyGlobal *${table}[]`, [...rows, "NULL"]),
    );
    appendEntries(editor, unit, list, [`.globals = ${table}`]);
  }
}
