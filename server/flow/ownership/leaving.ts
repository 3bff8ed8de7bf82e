// What must hold where a function ends.
import type { Node } from "../../../runtime/c";
import { hasObjectHeader } from "../../model";
import { isMember } from "../bindings";
import type { Context } from "./context";
import { isLeftInPlace, reportDebt, reportWant } from "./debts";
import type { Mistake } from "./defects";
import type { EntryPoint } from "./entry-points";
import { expose } from "./exposure";
import { isVariable } from "./memory";
import { isZero, mayBeZero } from "./ranges";
import { amend, forget, give, referenceOf, reportLosses, settle, use } from "./references";
import type { Pending, State } from "./state";
import { isReportable } from "./untested";
import { acquisitionOf, type Id, isLent, type Reference, ranged, resourceOf } from "./values";

/** One way out of a function. What a helper hands to its caller is still in the state. */
export interface Exit {
  readonly state: State;
  readonly result: Id | undefined;
  readonly node: Node;
}

export function leave(context: Context, state: State, result: Id | undefined, node: Node): Exit {
  const { entry } = context;
  if (result !== undefined) use(context, state, result, node);
  // A struct that is returned takes its references with it.
  if (result !== undefined && context.slots.has(result)) expose(context, state, result);
  if (entry && result !== undefined) {
    checkErrorProtocol(context, entry, state, result, node);
    if (entry.returnsReference && resourceOf(context.ir.definition.type.result))
      checkReturned(context, state, result, node);
  }
  const promised = entry ? undefined : context.surroundings.contract?.result.kind;
  if (promised === "new" && result !== undefined) checkReturned(context, state, result, node);
  if (entry) checkAttachment(context, state, node);
  if (!state.pending) giveToOutputs(context, state);
  const outputs = context.parameters.flatMap((id) => (isVariable(context, id) ? state.placesIn(id) : []));
  const handed = [promised === "borrowed" ? undefined : result, ...outputs.map(({ value }) => value)];
  const owing = state.facts.keys.filter((id) => referenceOf(state, id)?.count);
  // What is handed over goes first, so that it is not taken for a surplus.
  const counts = owing.map((id) => handOver(context, state, id, handed));
  for (const id of owing) {
    checkField(context, state, id);
    settle(context, state, id);
  }
  for (const [index, id] of owing.entries()) {
    const reference = referenceOf(state, id);
    if (!reference) continue;
    const isEven = reference.count >= 0 && reference.count <= reference.slack;
    if (isEven || reference.source === "parameter") amend(state, id, { count: counts[index] });
    else state.update(id, { reference: undefined });
  }
  const returned = result === undefined ? undefined : state.of(result);
  const isError =
    returned && (returned.high < 0 || (isZero(returned) && context.ir.definition.type.result.kind !== "integer"));
  reportLosses(context, state, node, isError);
  return { state, result, node };
}

/** A field of the caller's struct that owns what it holds takes an argument over, as an object's field does. */
function giveToOutputs(context: Context, state: State): void {
  for (const cell of context.parameters.flatMap((id) => (isVariable(context, id) ? state.placesIn(id) : []))) {
    const { value, holder, storedAt } = cell;
    const reference = referenceOf(state, value);
    if (!storedAt || reference?.source !== "parameter" || reference.count !== 0 || reference.given) continue;
    if (!isMember(holder) || !context.surroundings.owns(holder)) continue;
    give(context, state, value, { how: "stored", node: storedAt });
    state.put(cell, context.make(state, ranged(state.of(value), { escaped: true })));
  }
}

/** Takes off the count what goes to the caller, and gives the count as it was. */
function handOver(context: Context, state: State, id: Id, handed: readonly (Id | undefined)[]): number {
  const reference = referenceOf(state, id) as Reference;
  const given = Math.min(handed.filter((value) => value === id).length, reference.count);
  if (given > 0) {
    context.spent.add(acquisitionOf(reference));
    if (context.entry && given === reference.count) context.dispel(reference);
    amend(state, id, { count: reference.count - given, acquired: reference.acquired?.slice(0, -given) });
  }
  return reference.count;
}

/** Whether a field of an object that outlives the call, or a global, still holds the value that was read from it. */
export function isStillHeld(context: Context, state: State, id: Id): boolean {
  const { home } = state.of(id);
  if (!home?.holder || state.cell(home.base, home.offset)?.value !== id) return false;
  if (home.base === context.self) return true;
  if (context.globals.has(home.base))
    return !isMember(home.holder) || !context.callsUnknown || context.surroundings.owns(home.holder);
  // A plain struct may be on its way out, and be handing over what it holds.
  const owner = referenceOf(state, home.base);
  const isObject = isMember(home.holder) && hasObjectHeader({ kind: "record", record: home.holder.owner });
  return isObject && owner !== undefined && (owner.source !== "new" || owner.count > 0);
}

/** A reference that a field keeps has been given away as well. */
function checkField(context: Context, state: State, id: Id): void {
  const reference = referenceOf(state, id);
  const { home } = state.of(id);
  if (reference?.source !== "memory" || reference.count >= 0 || !reference.given || !home?.holder) return;
  if (!isStillHeld(context, state, id) || context.entry?.isFinal) return;
  const owner = referenceOf(state, home.base);
  // A helper may be part of a dealloc, and a global may be given up for good.
  const isDangling =
    context.entry !== undefined &&
    (owner?.source === "argument" || home.base === context.self) &&
    (!context.callsUnknown || reference.variable !== undefined);
  if (reference.given.how === "released" ? isDangling : owner !== undefined || reference.given.how === "stolen")
    reportDebt(context, state, reference, reference.given);
}

function checkReturned(context: Context, state: State, id: Id, node: Node): void {
  const reference = referenceOf(state, id);
  if (!reference || reference.count > 0) return;
  const isBorrowed =
    isLent(reference) ||
    reference.source === "new" ||
    (reference.source === "memory" &&
      (isStillHeld(context, state, id) ||
        !(context.changesMemory || context.callsUnknown) ||
        isLeftInPlace(context, state.of(id))));
  // The reference that the `return` takes has gone to pay for one that was given away earlier.
  if (isBorrowed && reference.count === 0 && reference.earlier && isLent(reference))
    reportDebt(context, state, reference, reference.earlier);
  else if (isBorrowed && reference.count === 0)
    reportWant(context, state, node, { kind: "borrowed-return", reference });
  if (reference.count === 0) forget(context, state, id);
}

function checkErrorProtocol(context: Context, entry: EntryPoint, state: State, result: Id, node: Node): void {
  const facts = state.of(result);
  const { pending, status } = state;
  const fails =
    entry.error === "negative" ? facts.high < 0 && (entry.role !== "tp_hash" || facts.low === -1) : isZero(facts);
  const succeeds = entry.error === "negative" ? facts.low >= 0 : !mayBeZero(facts);
  const ceiling = context.defensive.has(node) ? "info" : "warning";
  const mayBeAbsent =
    entry.error === "null" && mayBeZero(facts) && /^(exhausted|PyDict_)/.test(facts.failure?.name ?? "");
  if (
    entry.error &&
    (fails || mayBeAbsent) &&
    status.exception === "none" &&
    !facts.home &&
    facts.reference?.source !== "memory"
  )
    context.report(state, node, { kind: "error-without-exception", silent: status.silent }, { ceiling });
  if (pending && succeeds && (entry.error || entry.role === "tp_iternext"))
    reportPending(context, state, pending, node);
}

/** The function succeeds with an exception set. */
export function reportPending(context: Context, state: State, pending: Pending, exit: Node): void {
  const { observed } = pending;
  for (const each of observed ? [pending] : [pending, ...(pending.others ?? [])]) {
    const { failure, usedAt } = each;
    if (failure.kind === "unlikely" || each.hearsay || !(observed || isReportable(each))) continue;
    const path = observed
      ? state
      : { status: { ...state.status, exception: each, mishap: failure.kind }, trail: undefined };
    const mistake: Mistake =
      usedAt && !observed
        ? { kind: "unchecked-error", failure, usedAt }
        : { kind: "success-with-exception", failure, observed, exit };
    context.report(path, observed ? exit : failure.node, mistake, { ceiling: "warning", subject: failure.node });
  }
}

function checkAttachment(context: Context, state: State, node: Node): void {
  const { attachment, sections, attachedAt } = state.status;
  const expected = context.entry?.role === "thread" ? "D" : "";
  if (attachment === "?" || (attachment === expected && sections <= 0)) return;
  const open = attachment === expected ? "section" : attachment.endsWith("D") ? "detached" : "attached";
  context.report(state, node, { kind: "attach-imbalance", openedAt: attachedAt, open });
  state.set({ attachment: "?", sections: 0 });
}
