// A reference that is given up without being owned. It may have been taken under another name for the same object.
import { type Node, withoutCasts } from "../../../runtime/c";
import { hasObjectHeader } from "../../model";
import { isMember } from "../bindings";
import type { Context } from "./context";
import type { Mistake } from "./defects";
import { isZero } from "./ranges";
import type { State } from "./state";
import { acquisitionOf, type Event, type Facts, mayHaveTwin, type Reference } from "./values";

/** Whether a reference has been taken that could not be followed, and may be this one. */
function isExcused({ status }: State, { resource, source, handover }: Reference): boolean {
  if (resource !== "reference" || source === "argument") return false;
  return status.surplus === true || (status.calleeSurplus === true && (source === "memory" || handover !== undefined));
}

/** Where the function took the references, still its own, that may be to the same object. */
function twinsOf(state: State, wanting: Reference): readonly Node[] {
  const twins: Node[] = [];
  for (const facts of wanting.resource === "reference" ? state.facts.values : []) {
    const { reference } = facts;
    if (!reference || isZero(facts) || reference.count <= reference.slack) continue;
    if (mayHaveTwin(reference) || (reference.source !== "new" && wanting.source !== "argument"))
      twins.push(acquisitionOf(reference));
  }
  return twins;
}

export function hasSurplus(state: State, wanting: Reference): boolean {
  return isExcused(state, wanting) || twinsOf(state, wanting).length > 0;
}

/** A getter has lent what a field holds, and the function writes over that field or tears its object down. */
function emptiesField({ writes, surroundings, entry }: Context, { handover }: Reference): boolean {
  const result =
    handover?.exit.kind === "return" && handover.exit.value ? withoutCasts(handover.exit.value) : undefined;
  const field = result?.kind === "member" ? result.path.at(-1) : undefined;
  return field !== undefined && (entry?.isTeardown === true || writes.has(surroundings.canonical(field)));
}

/** A twin excuses nothing if it is given up in its turn. */
export function reportWant(
  context: Context,
  state: State,
  node: Node,
  mistake: Mistake & { reference: Reference },
): void {
  if (mistake.reference.backed || isExcused(state, mistake.reference)) return;
  const twins = twinsOf(state, mistake.reference);
  const { status, trail } = state;
  context.atEnd.push(() => {
    if (mistake.kind === "borrowed-release" && emptiesField(context, mistake.reference)) return;
    if (twins.every((twin) => context.spent.has(twin) && !context.unspent.has(twin)))
      context.report({ status, trail }, node, mistake);
  });
}

export function reportDebt(context: Context, state: State, reference: Reference, last: Event): void {
  const { how, node, handover } = last;
  const earlier = reference.given === last ? reference.earlier : reference.given;
  if (reference.source !== "new")
    reportWant(context, state, node, { kind: "borrowed-release", reference, how, handover });
  else if (earlier && !reference.backed) context.report(state, node, { kind: "double-release", reference, earlier });
}

/** Whether the value was read from memory that goes on owning it. */
export function isLeftInPlace({ surroundings, entry }: Context, { home, reference }: Facts): boolean {
  if (reference?.source !== "memory" || (reference.origin.kind === "call" && !home) || entry?.isTeardown) return false;
  // Paths that read it from different places have joined. The first of them will do if it is in no object.
  const { origin } = reference;
  const holder = home ? home.holder : origin.kind === "member" ? origin.path.at(-1) : undefined;
  if (!home && origin.kind === "name") return false;
  const isOwning =
    !holder || (!(isMember(holder) && holder.owner.builtin) && surroundings.owns(surroundings.canonical(holder)));
  return isOwning && surroundings.leavesInPlace(holder);
}

export function reportDebtToMemory(context: Context, state: State, facts: Facts): void {
  const { reference, home } = facts;
  if (!reference?.given || reference.slack > 0 || reference.backed || isExcused(state, reference)) return;
  const { how, node, handover } = reference.given;
  const { status, trail } = state;
  context.atEnd.push(() => {
    // Where other paths give up a reference of their own, an object's field is not being emptied.
    const holder = home?.holder;
    const isOdd =
      context.paid.has(node) && isMember(holder) && hasObjectHeader({ kind: "record", record: holder.owner });
    // What is only read and released may be part of a teardown. What is used first was taken for a temporary.
    const isTemporary = how !== "released" || (reference.variable !== undefined && context.used.has(reference.origin));
    if (
      (isOdd && !context.writes.has(holder) && !context.entry?.isTeardown) ||
      (isTemporary && !context.hasSpare && isLeftInPlace(context, facts))
    )
      context.report({ status, trail }, node, { kind: "borrowed-release", reference, how, handover });
  });
}
