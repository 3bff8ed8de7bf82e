// Taking, giving up and using references.
import type { Node, Variable } from "../../../runtime/c";
import type { Context } from "./context";
import type { State } from "./state";
import { type Event, type Id, isZero, mayBeZero, type Reference } from "./values";

/** A count that a loop drives past this is not followed. */
const LARGEST_COUNT = 3;

export function referenceOf(state: State, id: Id): Reference | undefined {
  const facts = state.of(id);
  return isZero(facts) ? undefined : facts.reference;
}

export function amend(state: State, id: Id, changes: Partial<Reference>): void {
  const { reference } = state.of(id);
  if (reference) state.update(id, { reference: { ...reference, ...changes } });
}

/** The value goes where it cannot be followed, so it is judged no more. */
export function forget(state: State, id: Id): void {
  const { reference, untyped } = state.of(id);
  if (reference && reference.count > 0 && reference.source === "memory") state.set({ surplus: true });
  if (reference || untyped) state.update(id, { reference: undefined, untyped: undefined });
}

export function acquire(state: State, id: Id, node: Node): void {
  const reference = referenceOf(state, id);
  if (!reference) {
    if (!isZero(state.of(id))) state.set({ surplus: true });
    return;
  }
  const count = reference.count + 1;
  if (count > LARGEST_COUNT) forget(state, id);
  else
    amend(state, id, {
      count,
      acquired: count > 0 ? node : reference.acquired,
      ...(count === 0 && reference.source !== "new" ? { given: undefined } : {}),
    });
}

/** Reports a use of what has been released, or whose lender has. */
export function use(context: Context, state: State, id: Id, node: Node): void {
  const { address, within } = state.of(id);
  const inner = address?.base ?? within;
  if (inner !== undefined) use(context, state, inner, node);
  const reference = referenceOf(state, id);
  if (!reference?.dead) return;
  const lent = reference.dead.how !== "released" && reference.resource === "reference";
  context.report(state, node, {
    kind: lent ? "borrowed-invalidated" : "use-after-release",
    reference,
    earlier: reference.dead,
  });
  forget(state, id);
}

/** Reports a use that crashes on null. False if the path ends here. */
export function dereference(
  context: Context,
  state: State,
  id: Id,
  node: Node,
  user?: string,
  operand?: Node,
): boolean {
  const facts = state.of(id);
  if (facts.address) return dereference(context, state, facts.address.base, node, user, operand);
  if (!mayBeZero(facts)) return true;
  const { failure } = facts;
  const position = context.parameters.indexOf(id);
  if (position >= 0 && !isZero(facts) && !state.status.doubtful && !state.trail)
    context.needs.dereferenced.set(position, node);
  if (failure && failure.kind !== "doubtful") {
    const ceiling = failure.kind === "allocation" ? "info" : "warning";
    context.report(state, node, { kind: "unchecked-null", failure, user, operand }, ceiling);
  }
  if (!isZero(facts) && facts.high === 1) state.update(id, { low: 1, failure: undefined });
  return !isZero(facts);
}

/** Reports an object of the caller's choice that is read as a concrete type. */
export function downcast(context: Context, state: State, id: Id, node: Node, user?: string, operand?: Node): void {
  const { untyped, reference } = state.of(id);
  if (!untyped) return;
  if (reference?.source === "parameter") context.needs.downcast.set(context.parameters.indexOf(id), node);
  else if (reference)
    context.report(state, node, { kind: "unchecked-downcast", origin: reference.origin, user, operand }, "warning");
  inspect(state, id);
}

/** Something has looked at the object's type, or may have. */
export function inspect(state: State, id: Id): void {
  const { untyped, arbitrary } = state.of(id);
  if (untyped || arbitrary) state.update(id, { untyped: undefined, arbitrary: undefined });
}

/** Ends whatever the value lent; with `key`, only what it lent under that key. */
export function invalidateLoans(state: State, lender: Id, dead: Event, key?: Id): void {
  for (const [id, { reference }] of state.facts) {
    if (reference?.lender !== lender || reference.dead || (key !== undefined && reference.key !== key)) continue;
    if (reference.count > 0 || reference.shared) amend(state, id, { lender: undefined });
    else {
      amend(state, id, { dead });
      invalidateLoans(state, id, dead);
    }
  }
}

/** A release, a call that steals, or a store into a field that owns. */
export function give(context: Context, state: State, id: Id, given: Event): void {
  const reference = referenceOf(state, id);
  if (!reference || reference.resource === "data") return;
  const { source, count, dead, resource } = reference;
  if (reference.acquired) context.spent.add(reference.acquired);
  if (dead) {
    const kind = dead.how === "released" ? "double-release" : given.how === "released" ? "borrowed-release" : undefined;
    if (kind === "double-release") context.report(state, given.node, { kind, reference, earlier: dead });
    else if (kind) context.report(state, given.node, { kind, reference, how: given.how });
    else use(context, state, id, given.node);
    forget(state, id);
    return;
  }
  // A debt may still be paid: by a `Py_INCREF` after the steal, or by emptying the field that holds it.
  const mayBePaid =
    given.how !== "released" || reference.given?.how === "stored" || source === "parameter" || source === "memory";
  if (count <= 0 && !mayBePaid) {
    reportDebt(context, state, { ...reference, count: count - 1 }, given);
    forget(state, id);
    return;
  }
  const ends =
    given.how === "released" &&
    count === 1 &&
    source === "new" &&
    (resource !== "reference" || (!reference.shared && reference.slack === 0));
  const shared = reference.shared || given.how !== "released";
  const settled = count === 1 && source !== "new";
  if (count <= -LARGEST_COUNT) forget(state, id);
  else
    amend(state, id, {
      count: count - 1,
      shared,
      given: settled ? undefined : given,
      dead: ends ? given : undefined,
      earlier: count <= 0 ? reference.given : undefined,
    });
  if (ends)
    invalidateLoans(state, id, { how: resource === "reference" ? "lender-released" : "released", node: given.node });
}

function reportDebt(context: Context, state: State, reference: Reference, last: Event): void {
  const earlier = reference.earlier ?? (reference.given === last ? undefined : reference.given);
  if (reference.source === "new" && earlier)
    context.report(state, last.node, { kind: "double-release", reference, earlier });
  else if (reference.source !== "new" && !state.status.surplus)
    context.report(state, last.node, { kind: "borrowed-release", reference, how: last.how });
}

/** The function has no way left to reach the value, so its count must be even. */
export function settle(context: Context, state: State, id: Id, lostAt: Node, variable: Variable | undefined): void {
  const reference = referenceOf(state, id);
  if (!reference || reference.source === "parameter") return;
  const { count, slack, source, given } = reference;
  if (count < 0 && given && source !== "memory") reportDebt(context, state, reference, given);
  // One more reference to `None` does no harm, but it may be the one that another value seems to lack.
  else if (count > slack && source !== "constant") {
    context.report(
      state,
      source === "new" && count === 1 && !given ? reference.origin : (reference.acquired ?? reference.origin),
      { kind: "leak", reference, lostAt, variable },
    );
  }
  if (count > 0 && source === "memory") state.set({ surplus: true });
}
