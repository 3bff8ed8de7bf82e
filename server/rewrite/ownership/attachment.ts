// Fixes that attach the thread, or put it back as it was.
import { calleeOf, descendants, macrosOf, type Node } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import type { Defect, OwnershipAnalysis } from "../../flow/ownership";
import { refuse } from "../refusal";
import { isPure } from "../syntax";
import { type Body, bodyFix } from "./body";

/** The statements that undo a change of attachment, and that make it again. */
function undoing(body: Body, change: Node, at: Node): readonly [undo: string, redo: string] {
  const macro = macrosOf(change.first).at(-1)?.macro.name;
  if (macro === "Py_BEGIN_ALLOW_THREADS" || macro === "Py_UNBLOCK_THREADS")
    return ["Py_BLOCK_THREADS", "Py_UNBLOCK_THREADS"];
  const state = body.assignmentOf(change)?.variable;
  if (!state || change.kind !== "call" || macro || !body.isInScope(state, at))
    refuse("the thread's state is not in a variable here");
  const redo = `${state.name} = ${body.text(change)};`;
  switch (calleeOf(change)?.name) {
    case "PyEval_SaveThread":
      return [`PyEval_RestoreThread(${state.name});`, redo];
    case "HPy_LeavePythonExecution":
      return [`HPy_ReenterPythonExecution(${body.context}, ${state.name});`, redo];
    case "PyGILState_Ensure":
      return [`PyGILState_Release(${state.name});`, redo];
    default:
      return refuse("a helper changes the attachment");
  }
}

export function attachFix(
  analysis: OwnershipAnalysis,
  { places, detachedAt, function: fn }: Defect<"detached-call">,
): Fix[] {
  if (!detachedAt) return [];
  return bodyFix(analysis, fn, { title: "Attach the thread for this", safe: false }, (body) => {
    const statements = new Set<Node>(places.map((call) => body.statementOf(call)));
    for (const statement of statements) {
      if (statement.kind !== "expression") refuse("the call is part of a condition, a declaration or a `return`");
      const [undo, redo] = undoing(body, detachedAt, statement);
      const parent = body.parents.get(statement);
      const siblings: readonly Node[] = parent?.kind === "block" ? parent.statements : [statement];
      const [previous, next] = [-1, 1].map((step) => siblings[siblings.indexOf(statement) + step]);
      // A path that goes on to return must stay attached.
      const staysAttached = next !== undefined && (statements.has(next) || next.kind === "return");
      body.surround(statement, previous && statements.has(previous) ? [] : [undo], staysAttached ? [] : [redo]);
    }
  });
}

export function restoreAttachmentFix(
  analysis: OwnershipAnalysis,
  { node, open, openedAt, function: fn }: Defect<"attach-imbalance">,
): Fix[] {
  if (!openedAt || open === "section" || node.kind !== "return") return [];
  const title = open === "detached" ? "Attach before leaving" : "Let go of the thread before leaving";
  return bodyFix(analysis, fn, { title, safe: false }, (body) => {
    if (open === "attached" && node.value && !isPure(node.value))
      refuse("the returned value is worked out while attached");
    const parent = body.parents.get(node);
    const siblings = parent?.kind === "block" && !descendants(parent).includes(openedAt) ? parent.statements : [node];
    // What the branch does before it returns, such as raising, needs the thread too.
    const early = analysis
      .defects("detached-call")
      .flatMap(({ places }) => places.map((call) => body.parents.has(call) && body.statementOf(call)));
    const start = (open === "detached" && siblings.find((each) => early.includes(each))) || node;
    body.surround(start, [undoing(body, openedAt, start)[0]]);
  });
}
