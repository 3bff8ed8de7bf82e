// Taking, giving up and using references.
import { calleeOf, type Node, withoutCasts } from "../../../runtime/c";
import type { Severity } from "../../../runtime/report";
import { nodesOfKind, perDefinition } from "../../model";
import type { Context } from "./context";
import { reportDebt, reportDebtToMemory } from "./debts";
import type { Mistake, Use } from "./defects";
import { isZero, mayBeZero, NOT_NULL } from "./ranges";
import type { State } from "./state";
import {
  acquisitionOf,
  amended,
  type Event,
  type Id,
  isLent,
  mayHaveTwin,
  newReference,
  type Reference,
} from "./values";

/** A count that a loop drives past this is not followed. */
const LARGEST_COUNT = 3;

const setsItems = perDefinition((fn) =>
  nodesOfKind(fn, "call").some((call) => calleeOf(call)?.name.endsWith("_SET_ITEM")),
);

export function referenceOf(state: State, id: Id): Reference | undefined {
  const facts = state.of(id);
  return isZero(facts) ? undefined : facts.reference;
}

export function amend(state: State, id: Id, changes: Partial<Reference>): void {
  const { reference } = state.of(id);
  if (reference) state.update(id, { reference: amended(reference, changes) });
}

function leaveUnspent(context: Context, { status }: State, reference: Reference): void {
  context.unspent.add(acquisitionOf(reference));
  context.hasSpare ||= !status.mishap && reference.source !== "new";
}

/** The value goes where it cannot be followed, so it is judged no more. */
export function forget(context: Context, state: State, id: Id): void {
  const { reference, untyped } = state.of(id);
  if (reference && reference.count > 0) {
    context.spent.add(acquisitionOf(reference));
    leaveUnspent(context, state, reference);
    if (mayHaveTwin(reference)) state.set({ surplus: true });
  }
  if (reference || untyped) state.update(id, { reference: undefined, untyped: undefined, escaped: true });
}

export function acquire(context: Context, state: State, id: Id, node: Node): void {
  const facts = state.of(id);
  if (isZero(facts)) return;
  const { reference } = facts;
  // Neither a static object's count matters, nor that of one which unseen code may have taken over.
  if ((!reference && id < 0) || reference?.doubts) {
    forget(context, state, id);
    state.set({ surplus: true });
    return;
  }
  if (!reference || reference.source === "presumed" || (reference.exposed && reference.count === 0)) {
    // One that is taken to what has gone out of sight may be for there.
    const doubts = facts.escaped || reference?.exposed ? [context.doubtAt(node, "succeeded")] : undefined;
    const details = { count: 1, acquired: [node], slack: reference?.slack ?? 0, variable: reference?.variable, doubts };
    state.update(id, { reference: newReference("reference", "unknown", reference?.origin ?? node, details) });
    return;
  }
  // The result of a getter may be any object that the function has under another name.
  if (reference.source === "borrowed" && !reference.variable && reference.handover) state.set({ surplus: true });
  const count = reference.count + 1;
  state.facts.forEach((known, item) => {
    if (known.reference?.through === id) amend(state, item, { lender: undefined });
  });
  if (count > LARGEST_COUNT) forget(context, state, id);
  else if (count > 0) amend(state, id, { count, acquired: [...(reference.acquired ?? []), node] });
  else {
    context.spent.add(node);
    if (reference.given) context.paid.add(reference.given.node);
    if (reference.given?.how === "stored") context.belated.add(node);
    const given = reference.source === "new" ? reference.given : undefined;
    amend(state, id, { count, given, earlier: context.statement.kind === "return" ? reference.given : undefined });
  }
}

/** Reports a use of what has been released, or whose lender has. */
export function use(context: Context, state: State, id: Id, node: Node): void {
  const { address, within } = state.of(id);
  const inner = address?.base ?? within;
  if (inner !== undefined) use(context, state, inner, node);
  const reference = referenceOf(state, id);
  if (node.kind === "call" && (reference?.acquired || reference?.source === "memory"))
    context.used.add(acquisitionOf(reference));
  if (!reference?.dead) return;
  const earlier = reference.dead;
  const isLoan = earlier.how !== "released" && reference.resource === "reference";
  const kind = isLoan ? "borrowed-invalidated" : "use-after-release";
  const ceiling = earlier.how === "lender-changed" || earlier.how === "detached" ? "warning" : "error";
  context.report(state, node, { kind, reference, earlier }, { subject: earlier.node, ceiling });
  forget(context, state, id);
}

/** Reports a use that crashes on null. False if the path ends here. */
export function dereference(context: Context, state: State, id: Id, by: Use): boolean {
  const facts = state.of(id);
  const inner = facts.address?.base ?? facts.within;
  if (inner !== undefined) return dereference(context, state, inner, by);
  if (!mayBeZero(facts)) return true;
  const { failure } = facts;
  const position = id < 0 ? context.parameters.indexOf(id) : -1;
  if (position >= 0 && !facts.tested) context.need(state, { kind: "non-null", position, use: by });
  // A copy of a field may be made before the test that guards its use.
  const isGuarded = failure?.name === "emptied" && state.status.guarded;
  if (failure && failure.kind !== "unlikely" && !isGuarded) {
    const kind = failure.name === "__init__" ? "init-skipped" : "unchecked-null";
    const ceiling = failure.kind === "allocation" ? "info" : "warning";
    const subject = failure.kind === "absent" ? (facts.home?.holder ?? facts.reference?.variable) : undefined;
    context.report(state, by.node, { kind, failure, use: by }, { ceiling, subject: subject ?? failure.node });
  }
  if (isZero(facts) && !failure) checkCleanUp(context, state, by);
  if (isZero(facts)) return false;
  if (facts.high === 1) state.update(id, { low: 1, failure: undefined });
  return true;
}

/** An error path jumps straight to the release of a variable that it has not yet filled. */
function checkCleanUp(context: Context, { status, trail, pending }: State, by: Use): void {
  const operand = by.operand?.kind === "cast" ? withoutCasts(by.operand) : by.operand;
  const variable = operand?.kind === "name" && operand.symbol.kind === "variable" ? operand.symbol : undefined;
  if (by.user !== "Py_DECREF" || variable?.linkage !== "none" || variable.storage === "parameter") return;
  if (trail?.node.kind !== "goto" || !pending?.observed || pending.hearsay) return;
  const failure = { node: trail.node, name: "goto", kind: "absent", success: NOT_NULL } as const;
  const mistake = { kind: "unchecked-null", failure, use: by } as const;
  context.report({ status, trail }, by.node, mistake, { ceiling: "warning", subject: variable });
}

/** Reports an object of the caller's choice that is read as a concrete type. */
export function downcast(context: Context, state: State, id: Id, by: Use): void {
  const { untyped, reference } = state.of(id);
  if (!untyped || context.vetted.has(reference?.lender ?? 0)) return;
  // A helper that has tested another operand goes by the rule of number slots: one of the two is of the type.
  const isOtherTested = context.parameters.some((other) => state.roots.get(other)?.untyped && !state.of(other).untyped);
  if (reference?.source === "parameter" && isOtherTested) inspect(state, id);
  else if (reference?.source === "parameter")
    context.need(state, { kind: "typed", position: context.parameters.indexOf(id), use: by });
  else if (reference) {
    const subject = reference.variable ?? reference.origin;
    context.report(state, by.node, { kind: "unchecked-downcast", reference, use: by }, { ceiling: "warning", subject });
  }
  inspect(state, id);
}

/** Something has looked at the object's type, or may have. */
export function inspect(state: State, id: Id): void {
  if (state.of(id).untyped) state.update(id, { untyped: undefined });
}

/** As `inspect`. A test of the item at a varying index stands for a test of all its container's items. */
export function vet(context: Context, state: State, id: Id): void {
  const { untyped, reference } = state.of(id);
  if (untyped && reference?.lender !== undefined && (reference.key ?? 0) > 0) context.vetted.add(reference.lender);
  inspect(state, id);
}

/** Ends what the value lent, or those of its loans that `ends` picks. */
export function endLoans(state: State, lender: Id, dead: Event, ends?: (loan: Reference) => boolean): void {
  state.facts.forEach(({ reference }, id) => {
    if (reference?.lender !== lender || reference.dead || ends?.(reference) === false) return;
    if (reference.count > 0 || reference.shared) amend(state, id, { lender: undefined });
    else {
      amend(state, id, { dead });
      endLoans(state, id, dead);
    }
  });
}

/** A release, a call that steals, or a store into a field that owns. */
export function give(context: Context, state: State, id: Id, given: Event): void {
  const reference = referenceOf(state, id);
  if (!reference || reference.resource === "data") return;
  const { source, count, dead, resource } = reference;
  if (count > 0) context.spent.add(acquisitionOf(reference));
  if (count > 0) context.paid.add(given.node);
  if (count > 0 && given.how === "released") context.released.add(acquisitionOf(reference));
  if (dead) {
    if (dead.how === "released" && given.how === "released")
      context.report(state, given.node, { kind: "double-release", reference, earlier: dead });
    else if (given.how === "released") reportDebt(context, state, reference, given);
    else use(context, state, id, given.node);
    forget(context, state, id);
    return;
  }
  // After a store that is only for a while, it seems to be the last reference and is not.
  if (count === 1 && reference.given?.how !== "stored") context.dispel(reference);
  const isUncounted = source === "unknown" || source === "presumed" || reference.doubts !== undefined;
  if (count <= -LARGEST_COUNT || (isUncounted && count <= 1)) {
    state.update(id, { reference: undefined, escaped: given.how !== "released" });
    return;
  }
  // A debt may still be paid: by a `Py_INCREF` after the steal, or by writing over the field or item that holds it.
  const isItem = source === "borrowed" && reference.key !== undefined && count === 0;
  const mayBePaid =
    given.how !== "released" ||
    (isItem && setsItems(context.ir.definition)) ||
    reference.given?.how === "stored" ||
    !(isLent(reference) || source === "new");
  if (count <= 0 && !mayBePaid) {
    if (reference.slack === 0) reportDebt(context, state, reference, given);
    forget(context, state, id);
    return;
  }
  const isLast = resource !== "reference" || (!reference.shared && reference.slack === 0);
  const ends = given.how === "released" && count === 1 && source === "new" && isLast;
  amend(state, id, {
    count: count - 1,
    acquired: reference.acquired?.slice(0, -1),
    shared: reference.shared || given.how !== "released",
    given: count === 1 && source !== "new" ? undefined : given,
    dead: ends ? given : undefined,
    earlier: count <= 0 ? reference.given : undefined,
  });
  if (ends) endLoans(state, id, { how: resource === "reference" ? "lender-released" : "released", node: given.node });
}

/** The function has no way left to reach the value, so its count must be even. */
export function settle(context: Context, state: State, id: Id): void {
  const reference = referenceOf(state, id);
  if (!reference || reference.count === 0) return;
  const { count, slack, source, given } = reference;
  if (count > slack && source !== "new") leaveUnspent(context, state, reference);
  if (source === "parameter") return;
  if (count < 0 && source === "memory") reportDebtToMemory(context, state, state.of(id));
  else if (count < 0 && given) reportDebt(context, state, reference, given);
  // One more reference to `None` does no harm.
  // One that is taken to the result of a getter is for the next call of it.
  if (count > slack && source !== "constant" && (source !== "borrowed" || reference.variable)) {
    const isSingleton = reference.isSingleton || state.of(id).type === "bool";
    state.lost = [...state.lost, { reference: { ...reference, isSingleton }, trail: state.trail }];
  }
  if (count > slack && mayHaveTwin(reference)) state.set({ surplus: true });
}

export function reportLeak(
  context: Context,
  { status, trail }: Pick<State, "status" | "trail">,
  mistake: Mistake & { readonly kind: "leak" },
  ceiling?: Severity,
): void {
  const { reference } = mistake;
  context.atEnd.push(() => {
    if (context.isBeyondDoubt(reference))
      context.report({ status, trail }, acquisitionOf(reference), mistake, { ceiling });
  });
}

/** The path leaves, by `exit`, the code that could have released what it has lost. */
export function reportLosses(context: Context, state: State, exit: Node, fails: boolean = false): void {
  if (state.lost.length === 0) return;
  for (const { reference, trail } of state.lost) {
    const mistake = { kind: "leak", reference, places: [reference.overwritten ?? exit] } as const;
    const ceiling = reference.isSingleton ? "info" : fails ? "warning" : "error";
    if (!reference.isSingleton || !context.surroundings.immortals)
      reportLeak(context, { status: state.status, trail }, mistake, ceiling);
  }
  state.lost = [];
}
