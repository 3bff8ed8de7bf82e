// The calls after which a list or dict may no longer hold what it lent.
import { amend, endLoans } from "../references";
import type { Id } from "../values";
import type { Site } from "./site";

/** `changer` is the API function that changes it, and `keys` are those that it may be given. */
export function changeContainer(
  { context, state, node }: Site,
  container: Id,
  changer: string,
  keys: readonly Id[],
): void {
  const { foreign, type } = state.of(container);
  const position = context.parameters.indexOf(container);
  if (position >= 0) context.need(state, { kind: "unlent", position, use: { node, user: changer } });
  const isKeyed = /(Set|Del)Item|Pop|Discard/.test(changer);
  // Dropping one item of the caller's list can run code that drops the others.
  const endsAll = changer.includes("Clear") || (foreign === true && type === "list");
  endLoans(
    state,
    container,
    { how: "lender-changed", node },
    (loan) => endsAll || (isKeyed && keys.includes(loan.key ?? 0)),
  );
  for (const cell of state.cells) if (cell.base === container && cell.key === "item") state.drop(cell);
}

/** Another thread may now change any list or dict that it can reach. */
export function leaveLoansOpen({ context, state, node }: Site): void {
  context.need(state, { kind: "unshared", position: -1, use: { node } });
  for (const [id, { reference }] of state.facts) {
    if (reference?.lender === undefined || reference.source !== "borrowed" || reference.resource !== "reference")
      continue;
    const { foreign, type } = state.of(reference.lender);
    const isOpen = foreign && (type === "list" || type === "dict");
    if (isOpen && reference.count === 0 && !reference.shared && !reference.dead)
      amend(state, id, { dead: { how: "detached", node } });
  }
}
