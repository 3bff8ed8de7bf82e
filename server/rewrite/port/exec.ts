// Turns a single-phase init function of the usual shape into one that is given its module and returns a status.
import {
  calleeOf,
  descendants,
  type Expression,
  type FunctionDefinition,
  isNullConstant,
  type Node,
  type Statement,
  spanOf,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import type { ModuleDefinition } from "../../model";
import type { Editor } from "../editor";
import { removeStatements, statementOf } from "../syntax";
import type { HelperNames } from "./helpers";
import { UnitIndex } from "./references";
import type { Revision } from "./revision";

/** The body of each exec slot: none if the init only creates the module. Undefined if the init has another shape. */
export function initAsExec(
  revision: Revision,
  editor: Editor,
  { creation }: ModuleDefinition,
  init: FunctionDefinition,
  stem: string,
  { lend, context }: HelperNames,
): readonly (readonly string[])[] | undefined {
  const { unit } = revision;
  const whole = spanOf(init);
  if (creation?.function !== init || /^[ \t]*#/m.test(whole.file.text.slice(whole.start, whole.end))) return undefined;
  const index = UnitIndex.of(revision);
  const nodes = descendants(init.body);
  const returns = nodes.filter((node) => node.kind === "return");
  const direct = returns.find(({ value }) => value === creation.call);
  const holder = direct ? undefined : holderOf(index, init, creation.call);
  const isModule = (value: Expression): boolean => value === creation.call || names(value, holder?.variable);
  if (!direct && !holder) return undefined;
  if (returns.some(({ value, first }) => first.expansion || !value || !(isModule(value) || isNullConstant(value))))
    return undefined;

  const gone = [...(holder?.statements ?? [])];
  for (const { node } of holder ? index.referencesTo(holder.variable) : []) {
    if (index.ancestorsOf(node).some((outer) => gone.some((statement) => statement === outer))) continue;
    const { user, operand } = index.useOf(node);
    if (user?.kind === "address" || (user?.kind === "assignment" && user.target === operand)) return undefined;
    if (user?.kind !== "call" || !/^Py_X?DECREF$/.test(calleeOf(user)?.name ?? "")) continue;
    const release = statementOf(init, user);
    if (!release || index.parentOf(release)?.kind === "label") return undefined;
    gone.push(release);
  }
  const rest = init.body.statements.filter((statement) => !gone.includes(statement));
  const onlyCreates = rest.every(
    (each) =>
      each.kind === "return" ||
      (each.kind === "declaration" &&
        each.declarators.every(({ symbol }) => "storage" in symbol && symbol.storage === "static")),
  );
  if (onlyCreates && rest.length === 1) return [];

  const name = editor.freshName(unit, `${stem}_exec`);
  const head = editor.span(unit, { first: init.first, last: init.type.parameterList?.last ?? init.name });
  const gap = /[\r\n]/.test(head.file.text.slice(head.start, head.end)) ? editor.style(unit, head.file).newline : " ";
  const parameter = holder?.variable.name ?? editor.freshName(unit, "module");
  editor.replaceSpan(head, `static int${gap}${name}(PyObject *${parameter})`);
  for (const statement of returns) {
    const isGone = index.ancestorsOf(statement).some((outer) => gone.some((each) => each === outer));
    if (statement.value && !isGone) editor.replace(unit, statement.value, isModule(statement.value) ? "0" : "-1");
  }
  // The variable lives on as the parameter.
  const declaration = gone.find(({ kind }) => kind === "declaration");
  if (declaration) editor.remove(unit, declaration);
  const others = gone.filter((each) => each !== declaration);
  if (others.length > 0) removeStatements(editor, init, others);
  return [[`return ${name}(${lend}(${context}, module));`]];
}

function names(value: Node, variable: Variable | undefined): boolean {
  const inner = value.kind === "cast" ? withoutCasts(value) : value;
  return inner.kind === "name" && inner.symbol === variable;
}

/** The variable that takes the new module, and the statements that declare it, set it and test it. */
function holderOf(
  index: UnitIndex,
  init: FunctionDefinition,
  call: Expression,
): { readonly variable: Variable; readonly statements: readonly Statement[] } | undefined {
  const { statements } = init.body;
  const top = statements.find((statement) => index.ancestorsOf(call).includes(statement));
  const parent = index.parentOf(call);
  const assigned = parent?.kind === "assignment" && parent.target.kind === "name" ? parent.target.symbol : undefined;
  const variable = parent?.kind === "declaration" ? parent.declarators[0]?.symbol : assigned;
  const declaration = statements.find(
    (each) => each.kind === "declaration" && each.declarators.length === 1 && each.declarators[0]?.symbol === variable,
  );
  if (!top || !declaration || variable?.kind !== "variable" || variable.storage === "static") return undefined;
  const testsForNull = (statement: Statement | undefined, isSubject: (node: Node) => boolean): boolean => {
    if (statement?.kind !== "if" || statement.whenFalse) return false;
    const { condition } = statement;
    if (condition.kind === "unary") return condition.operator === "!" && isSubject(condition.operand);
    return (
      condition.kind === "binary" &&
      condition.operator === "==" &&
      isSubject(condition.left) &&
      isNullConstant(condition.right)
    );
  };
  if (testsForNull(top, (node) => node === parent)) return { variable, statements: [declaration, top] };
  if (top !== parent && top !== (parent && index.parentOf(parent))) return undefined;
  if (top.kind !== "declaration" && top.kind !== "expression") return undefined;
  const next = statements[statements.indexOf(top) + 1];
  const test = next && testsForNull(next, (node) => names(node, variable)) ? [next] : [];
  return { variable, statements: [...new Set([declaration, top, ...test])] };
}
