// A path on which a call has failed, and the error value is gone with no test of it. Little more can be learnt from it.
import { calleeOf, descendants, type Node } from "../../../runtime/c";
import { nodesOfKind, perDefinition } from "../../model";
import type { Context } from "./context";
import { isExact } from "./ranges";
import type { Pending, State } from "./state";
import type { Failure, Id } from "./values";

const asksForErrors = perDefinition((fn) =>
  nodesOfKind(fn, "call").some((call) => calleeOf(call)?.name.endsWith("PyErr_Occurred")),
);

export function holdsErrorValue(state: State, { failure }: Pending): boolean {
  return state.facts.values.some((facts) => facts.failure === failure);
}

/** It is unlikely, whatever the function's callers pass. */
function isRuledOut({ kind, dependsOn }: Failure): boolean {
  return kind === "unlikely" && dependsOn === undefined;
}

/** Whether it would be a finding, here or in a caller, if the function went on to succeed. */
export function isReportable({ failure, usedAt, kept, hearsay }: Pending): boolean {
  if (hearsay) return false;
  if (usedAt) return !isRuledOut(failure);
  return (
    failure.kind !== "unlikely" && (kept === true || (failure.kind === "call" && !failure.isData && !failure.inner))
  );
}

/**
 * What such a path does with its references, the one without the failure does too, so they are dropped and all such
 * paths join. False if it need not be followed at all.
 */
export function pare(context: Context, state: State): boolean {
  const { pending } = state;
  if (!pending || pending.observed) return true;
  if (holdsErrorValue(state, pending) || asksForErrors(context.ir.definition)) {
    // The code has gone on with the error value, as it may where the call cannot really fail.
    if (pending.usedAt && isRuledOut(pending.failure) && !pending.others) state.set({ doubtful: true });
    return true;
  }
  if (!isReportable(pending) && !pending.others) {
    context.mayLeaveException ||= pending.failure.isData === true;
    return false;
  }
  state.facts.forEach(({ reference }, id) => {
    if (reference) state.update(id, { reference: undefined });
  });
  for (const id of context.parameters) state.update(id, { reference: undefined });
  state.lost = [];
  state.set({ surplus: true });
  return true;
}

/** Gives `left` itself if it already stands for all of `right`'s failures. */
export function joinUntested(left: Pending, right: Pending): Pending {
  const known = [left, ...(left.others ?? [])];
  const added = [right, ...(right.others ?? [])].filter(
    (other) =>
      isReportable(other) && !known.some((own) => own.failure.node === other.failure.node && isReportable(own)),
  );
  return added.length === 0
    ? left
    : { ...left, others: [...(left.others ?? []), ...added.map((other) => ({ ...other, others: undefined }))] };
}

/** Whether a condition that may go either way has, for sure, nothing to do with the failure. */
export function isIndependent(state: State, condition: Id, { failure, observed }: Pending): boolean {
  const { test, checks } = state.of(condition);
  const operands = (test ? [test.left, test.right] : [checks?.subject ?? condition]).map((id) => state.of(id));
  if (!observed) return operands.every((facts) => facts.failure !== failure);
  return operands.every((facts) => facts.foreign || (isExact(facts) && !facts.failure));
}

/** A struct in the frame is most likely there for a callee to leave its state in, and that may tell of its failure. */
export function readsLocalStruct(condition: Node): boolean {
  return descendants(condition).some((node) => node.kind === "member" && !node.arrow && node.object.kind === "name");
}
