// Whether the `default` of a `switch` on a number of the code's own making is meant to be reached.
import { type Case, descendants, type Expression, type Node, type Switch, withoutCasts } from "../../../runtime/c";
import type { SwitchJump } from "../../../runtime/c/ir";
import { nodesOfKind } from "../../model";
import type { Context } from "./context";
import type { State } from "./state";

/** The operators of a rich comparison. */
const COMPARISONS = "0,1,2,3,4,5";

/** Notes what the path that matches no case is likely to be. */
export function judgeDefault(context: Context, state: State, { node, cases }: SwitchJump): void {
  const statement = nodesOfKind(context.ir.definition, "switch").find(({ subject }) => subject === node);
  if (!statement) return;
  const label = statement.cases.find(({ value }) => !value);
  if (isComplete(statement, label, cases)) state.set({ doubtful: true });
  const exit = label && bailOutOf(statement, label);
  if (exit) context.defensive.add(exit);
}

/** Whether a `switch`'s cases are all that there can be, as is likely if it has no `default` and they go on after it. */
function isComplete(statement: Switch, label: Case | undefined, cases: SwitchJump["cases"]): boolean {
  const values = cases.map(({ low }) => low).sort();
  if (values.join() === COMPARISONS && (!label || label.statement.kind === "return")) return true;
  return statement.cases.length === cases.length && descendants(statement.body).some(({ kind }) => kind === "break");
}

/** The `return` of a `default` that only cleans up and leaves, if the subject is a field or an enum. */
function bailOutOf({ subject, body }: Switch, label: Case): Node | undefined {
  const siblings = body.kind === "block" ? body.statements : [];
  if (!siblings.includes(label) || !isOwnNumber(subject)) return undefined;
  const arm = [label.statement, ...siblings.slice(siblings.indexOf(label) + 1)];
  const end = arm
    .flatMap((each) => (each.kind === "block" ? each.statements : each))
    .find(({ kind }) => kind !== "expression");
  return end?.kind === "return" ? end : undefined;
}

function isOwnNumber(subject: Expression): boolean {
  const node = withoutCasts(subject);
  if (node.kind === "member") return node.path.at(-1)?.owner.builtin === false;
  return node.type.kind === "integer" && node.type.enumTag !== undefined;
}
