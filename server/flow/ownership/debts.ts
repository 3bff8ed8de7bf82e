// A reference that is given up without being owned. It may have been taken under another name for the same object.
import type { Node } from "../../../runtime/c";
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
  for (const facts of wanting.resource === "reference" ? state.facts.values() : []) {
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
  if (!home || reference?.source !== "memory" || entry?.isTeardown) return false;
  return !(isMember(home.holder) && home.holder.owner.builtin) && surroundings.leavesInPlace(home.holder);
}

/** What is only read and released may be part of a teardown. What is used first was taken for a temporary. */
export function reportDebtToMemory(context: Context, state: State, facts: Facts): void {
  const { reference } = facts;
  if (!reference?.given || reference.slack > 0 || isExcused(state, reference)) return;
  const { how, node, handover } = reference.given;
  if (how === "released" && !(reference.variable && context.used.has(reference.origin))) return;
  if (reference.backed || !isLeftInPlace(context, facts)) return;
  const { status, trail } = state;
  // The same place may be read again, and counted then.
  context.atEnd.push(() => {
    if (context.unspent.size === 0)
      context.report({ status, trail }, node, { kind: "borrowed-release", reference, how, handover });
  });
}
