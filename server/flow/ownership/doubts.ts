// References that go to code which cannot be seen. They are still counted, but the callee may have taken them over: a
// leak stands only if another path, which went the same way after that call, gives the reference up itself.
import type { Node } from "../../../runtime/c";
import type { Context } from "./context";
import { amend, forget, inspect, referenceOf } from "./references";
import type { State } from "./state";
import { acquisitionOf, type Doubt, type Id, UNTOLD, WAYS } from "./values";

export function handOff(context: Context, state: State, id: Id, call: Node, hasSucceeded: boolean): void {
  const reference = referenceOf(state, id);
  const isOnLoan = reference?.count === 0 && reference.source !== "parameter" && reference.source !== "new";
  if (reference?.resource !== "reference" || reference.dead || (reference.count <= 0 && !isOnLoan)) {
    forget(context, state, id);
    return;
  }
  inspect(state, id);
  if (isOnLoan) {
    amend(state, id, { shared: true, exposed: true });
    return;
  }
  context.spent.add(acquisitionOf(reference));
  amend(state, id, { shared: true, doubts: withDoubts(reference.doubts, [context.doubtAt(call, hasSucceeded)]) });
}

/** The branch may be on the callee's result, and it may take references over only when it succeeds. */
export function noteBranch(state: State, truth: boolean): void {
  state.facts.forEach(({ reference }, id) => {
    if (!reference?.doubts?.some((doubt) => doubt % WAYS === UNTOLD)) return;
    const sided = reference.doubts.map((doubt) => (doubt % WAYS === UNTOLD ? doubt + 1 + Number(truth) : doubt));
    amend(state, id, { doubts: [...new Set(sided)] });
  });
}

/** Gives `own` itself if it has them all. */
export function withDoubts(
  own: readonly Doubt[] | undefined,
  others: readonly Doubt[] = [],
): readonly Doubt[] | undefined {
  const added = others.filter((doubt) => !own?.includes(doubt));
  return added.length === 0 ? own : [...(own ?? []), ...added];
}
