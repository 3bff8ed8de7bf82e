// Takes out the reference counting that handles make needless, while the code is still the C API's.
import { apiFacts } from "../../../../runtime/api";
import {
  calleeOf,
  descendants,
  type Expression,
  type FunctionDefinition,
  type Node,
  type Statement,
  textOf,
  type Variable,
  withoutCasts,
} from "../../../../runtime/c";
import { spanText } from "../../../../runtime/report";
import type { Editor } from "../../editor";
import { refuse } from "../../refusal";
import { removeStatements } from "../../syntax";
import type { HelperNames } from "../helpers";
import { positionIn, type UnitIndex } from "../references";
import { ACQUIRES, isCallOf, isNull, nameCalled, RELEASES, variableIn } from "./objects";

export function stripCounting(
  editor: Editor,
  index: UnitIndex,
  fn: FunctionDefinition,
  helpers: HelperNames,
  isEntry: boolean,
): void {
  const nodes = descendants(fn.body);
  requireBalanced(index, fn, nodes, isEntry);
  const isRead = (value: Expression): boolean =>
    descendants(value).every((node) =>
      node.kind === "call"
        ? nameCalled(node) === helpers.peek || /GET_ITEM$|^Py_TYPE$/.test(nameCalled(node))
        : node.kind !== "assignment" && node.kind !== "increment",
    );
  const gone: Statement[] = [];
  for (const statement of nodes) {
    const call = statement.kind === "expression" ? withoutCasts(statement.expression) : undefined;
    const [subject] = call?.kind === "call" ? call.arguments : [];
    if (statement.kind !== "expression" || !subject) continue;
    const counts = isCallOf(call, ACQUIRES) || isCallOf(call, /^PyObject_GC_Track$/);
    const stored = withoutCasts(subject);
    if (
      isCallOf(call, ACQUIRES) &&
      (stored.kind === "assignment" || [helpers.give, helpers.exchange].includes(nameCalled(stored)))
    ) {
      editor.replace(index.unit, statement.expression, spanText(editor.span(index.unit, stored)));
      continue;
    }
    if (counts && !isRead(subject)) refuse(`\`${textOf(call)}\` counts what it also computes`);
    if ((counts || isCallOf(call, RELEASES)) && isInNativeMemory(fn, subject))
      refuse(`\`${textOf(call)}\` counts a reference that native memory holds, which no handle can stand for`);
    const local = variableIn(subject);
    const isLocal = local !== undefined && local.storage !== "static";
    const needless = counts || (isCallOf(call, RELEASES) && !isLocal && isRead(subject));
    if (needless && index.parentOf(statement)?.kind !== "label") gone.push(statement);
    if (isLocal && isCallOf(call, RELEASES)) gone.push(...savedForRelease(index, statement, local, helpers));
  }
  if (gone.length > 0) removeStatements(editor, fn, [...new Set(gone)]);
}

/** A member or an element that is neither a field nor one of the function's own variables. */
function isInNativeMemory(fn: FunctionDefinition, subject: Expression): boolean {
  const place = withoutCasts(subject);
  if (place.kind === "member") return place.name !== "ob_type";
  const holder = place.kind === "subscript" ? place.array : place.kind === "dereference" ? place.operand : undefined;
  if (!holder || isCallOf(holder, /GET_ITEM$/)) return false;
  const variable = variableIn(holder);
  return (
    !variable ||
    !(fn.parameters.includes(variable) || (variable.storage === "automatic" && variable.type.kind === "array"))
  );
}

/** In `old = self->x; self->x = new; Py_XDECREF(old);` the store now does what the other two did. */
function savedForRelease(
  index: UnitIndex,
  release: Statement,
  old: Variable,
  { peek, exchange }: HelperNames,
): readonly Statement[] {
  const block = index.parentOf(release);
  const previous = block?.kind === "block" ? block.statements[block.statements.indexOf(release) - 1] : undefined;
  if (previous?.kind !== "expression" || nameCalled(previous.expression) !== exchange) return [];
  const declaration = descendants(index.ancestorsOf(release).at(-1) ?? release).find(
    (node) => node.kind === "declaration" && node.declarators.some(({ symbol }) => symbol === old),
  );
  const [only, another] = declaration?.kind === "declaration" ? declaration.declarators : [];
  const statements: Statement[] = [];
  for (const { node } of index.referencesTo(old)) {
    const { user } = index.useOf(node);
    const statement = user && index.parentOf(user);
    const isSaved =
      user?.kind === "assignment" && user.target === node && nameCalled(withoutCasts(user.value)) === peek;
    if (statement?.kind !== "expression" || !(isSaved || isCallOf(user, RELEASES))) return [];
    statements.push(statement);
  }
  const initial = only?.initializer;
  if (another || !initial || initial.kind === "list" || isNull(initial)) return another && initial ? [] : statements;
  return declaration?.kind === "declaration" && nameCalled(withoutCasts(initial)) === peek
    ? [...statements, declaration]
    : [];
}

/** A reference that is kept, or given back, across calls is no handle's business, and would vanish. */
function requireBalanced(index: UnitIndex, fn: FunctionDefinition, nodes: readonly Node[], isEntry: boolean): void {
  const aliases = (variable: Variable): ReadonlySet<Variable> => {
    const found = new Set([variable]);
    const pairs = nodes.flatMap((node): (Variable | undefined)[][] => {
      if (node.kind === "assignment") return [[variableIn(node.target), variableIn(node.value)]];
      return node.kind === "declaration"
        ? node.declarators.map(({ symbol, initializer }) => [symbol as Variable, variableIn(initializer)])
        : [];
    });
    for (const known of found)
      for (const pair of pairs) if (pair.includes(known)) for (const each of pair) if (each) found.add(each);
    return found;
  };
  const usersOf = (variable: Variable): readonly { readonly user: Node | undefined; readonly operand: Node }[] =>
    [...aliases(variable)].flatMap((each) => index.referencesTo(each)).map(({ node }) => index.useOf(node));
  const givesAway = ({ user, operand }: ReturnType<typeof usersOf>[number]): boolean => {
    if (user?.kind === "assignment")
      return user.target !== operand && (variableIn(user.target)?.storage ?? "static") === "static";
    if (user?.kind !== "call") return ["return", "conditional", "comma", "address", "list"].includes(user?.kind ?? "");
    const position = positionIn(user.arguments, operand);
    const facts = apiFacts(nameCalled(user));
    if (!facts) return !(/^field_/.test(nameCalled(user)) && position === 1) && calleeOf(user) !== undefined;
    return (
      [...facts.steals, ...facts.stealsOnSuccess, ...facts.releases].includes(position) ||
      /BuildValue|_Call(Function|Method)$|SETREF/.test(facts.name)
    );
  };
  for (const call of nodes) {
    const variable = call.kind === "call" ? variableIn(call.arguments[0]) : undefined;
    if (!variable || variable.storage === "static") continue;
    const uses = usersOf(variable);
    if (isCallOf(call, ACQUIRES) && !uses.some(givesAway))
      refuse(`\`${textOf(call)}\` keeps a reference beyond the call, which only a field or a global can do in HPy`);
    const isOwned = uses.some(
      ({ user, operand }) =>
        isCallOf(user, ACQUIRES) ||
        isCallOf(user, /^Py_X?NewRef$/) ||
        (user?.kind === "assignment" && user.target === operand),
    );
    if (isEntry && isCallOf(call, RELEASES) && fn.parameters.includes(variable) && !isOwned)
      refuse(`\`${textOf(call)}\` gives up a reference that was taken in another call`);
  }
}
