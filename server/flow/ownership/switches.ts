// Whether the `default` of a `switch` on a number of the code's own making is meant to be reached.
import { descendants, type Expression, type FunctionDefinition, type Node, withoutCasts } from "../../../runtime/c";
import type { SwitchJump } from "../../../runtime/c/ir";
import { nodesOfKind } from "../../model";

/** The operators of a rich comparison. */
const COMPARISONS = "0,1,2,3,4,5";

/** Whether a `switch`'s cases are all that there can be, as is likely if it has no `default` and they go on after it. */
export function isComplete(fn: FunctionDefinition, subject: Node, cases: SwitchJump["cases"]): boolean {
  const statement = nodesOfKind(fn, "switch").find((each) => each.subject === subject);
  if (!statement) return false;
  const otherwise = statement.cases.find(({ value }) => !value)?.statement;
  const values = cases.map(({ low }) => low).sort();
  if (values.join() === COMPARISONS && (!otherwise || otherwise.kind === "return")) return true;
  return statement.cases.length === cases.length && descendants(statement.body).some(({ kind }) => kind === "break");
}

/** The `return` of a `default` that only cleans up and leaves, if the subject is a field or an enum. */
export function bailOutOf(fn: FunctionDefinition, subject: Node): Node | undefined {
  const statement = nodesOfKind(fn, "switch").find((each) => each.subject === subject);
  const label = statement?.cases.find(({ value }) => !value);
  const siblings = statement?.body.kind === "block" ? statement.body.statements : [];
  if (!label || !siblings.includes(label) || !isOwnNumber(statement?.subject)) return undefined;
  const arm = [label.statement, ...siblings.slice(siblings.indexOf(label) + 1)];
  const end = arm
    .flatMap((each) => (each.kind === "block" ? each.statements : each))
    .find(({ kind }) => kind !== "expression");
  return end?.kind === "return" ? end : undefined;
}

function isOwnNumber(subject: Expression | undefined): boolean {
  const node = subject && withoutCasts(subject);
  if (node?.kind === "member") return node.path.at(-1)?.owner.builtin === false;
  return node?.type.kind === "integer" && node.type.enumTag !== undefined;
}
