// References that go to code which cannot be seen. They are still counted, but the callee may have taken them over: a
// leak stands only if another path, which went the same way after that call, gives the reference up itself.
import type { Node } from "../../../runtime/c";
import type { Context } from "./context";
import { amend, forget, inspect, referenceOf } from "./references";
import type { State } from "./state";
import { acquisitionOf, type Doubt, type Ending, type Id } from "./values";

export function handOff(context: Context, state: State, id: Id, call: Node, ending: Ending): void {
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
  amend(state, id, { shared: true, doubts: withDoubts(reference.doubts, [context.doubtAt(call, ending)]) });
}

/**
 * The callee may take references over for only some of its results. The first branch after it is taken to be on the
 * result, since that may have been transformed; a later one counts if it tests the result itself.
 */
export function noteTurn(context: Context, state: State, condition: Id, branch: Node, way: number): void {
  if (!context.hasDoubts || !state.facts.values.some(({ reference }) => reference?.doubts)) return;
  const { test } = state.of(condition);
  const tested = (test ? [test.left, test.right] : [condition]).map((id) => state.of(id).answers);
  const turn = `${context.numberOf(branch)}/${way};`;
  const isAffected = ({ call, turns }: Doubt): boolean =>
    turns === "" || (tested.includes(call) && turns?.includes(turn) === false);
  state.facts.forEach(({ reference }, id) => {
    if (!reference?.doubts?.some(isAffected)) return;
    const doubts = reference.doubts.map((doubt) =>
      isAffected(doubt) ? { ...doubt, turns: doubt.turns + turn } : doubt,
    );
    amend(state, id, { doubts });
  });
}

/** Gives `own` itself if it has them all. */
export function withDoubts(
  own: readonly Doubt[] | undefined,
  others: readonly Doubt[] = [],
): readonly Doubt[] | undefined {
  const added = others.filter(({ call, turns }) => !own?.some((doubt) => doubt.call === call && doubt.turns === turns));
  return added.length === 0 ? own : [...(own ?? []), ...added];
}
