// A helper has no contract but its own habit. Where most of its exits keep one and another does not, that one is wrong;
// it is reported here, and the callers are told of the habit.
import { nodesOfKind } from "../../model";
import type { Context } from "./context";
import { reportDebt } from "./debts";
import { type Exit, reportPending } from "./leaving";
import { outcomeOf } from "./outcomes";
import { isZero, mayBeZero } from "./ranges";
import { amend, forget, referenceOf, reportLeak } from "./references";
import { revised } from "./state";
import { constantOf, hasFailed, type Outcome, withException } from "./summary";
import { isReportable } from "./untested";
import { releasedIn } from "./usage";
import { acquisitionOf, type Id } from "./values";

export function outcomesOf(context: Context, all: readonly Exit[]): readonly Outcome[] {
  if (!context.entry) {
    for (const id of context.parameters) {
      checkTaken(context, all, id);
      checkStolen(context, all, id);
      checkExported(context, all, id);
      checkAliased(context, all, id);
    }
    for (const [index, position] of context.pointees.entries()) checkEmptied(context, all, position, index);
    checkBalance(context, all);
  }
  forgetBesideMarkers(context, all);
  const outcomes = all.map((exit) => outcomeOf(context, exit));
  const errors = new Set(outcomes.filter((outcome) => isSignalled(outcome)).map(constantOf));
  const kept = outcomes.flatMap((outcome, index) => {
    const { state, result, node } = all[index] as Exit;
    const { pending } = state;
    if (!pending || pending.observed || isSignalled(outcome)) return [outcome];
    const untested = [pending, ...(pending.others ?? [])];
    // A null that nothing tested for is a mistake here, if the helper has a way to pass a failure on.
    const value = result === undefined ? undefined : state.of(result);
    const succeeds = value && (value.high === 1 && !errors.has(-1) ? !mayBeZero(value) : value.low >= 0);
    if (!context.entry && succeeds && errors.size > 0 && !errors.has(constantOf(outcome)))
      for (const each of untested)
        if (each.kept && !each.usedAt) reportPending(context, state, { ...each, others: undefined }, node);
    // A number that it used may be tested for by its callers, with `PyErr_Occurred`.
    const [used, ...others] = untested.filter((each) => each.usedAt && isReportable(each));
    context.mayLeaveException ||= pending.failure.isData === true;
    return used && !context.entry ? [withException(outcome, revised(used, { others }))] : [];
  });
  if (!context.mayLeaveException) return kept;
  return kept.map((outcome) => (hasFailed(outcome) ? outcome : withException(outcome, "unknown")));
}

/** One that may give a marker such as `(PyObject *)1` has callers that know, by other means, when it gives an object. */
function forgetBesideMarkers(context: Context, exits: readonly Exit[]): void {
  if (!exits.some(({ state, result }) => result !== undefined && state.of(result).mayBeMarker)) return;
  for (const { state, result } of exits) {
    if (result === undefined || result < 0) continue;
    forget(context, state, result);
    state.update(result, { mayBeMarker: true });
  }
}

/** It fails, and its result says so. */
function isSignalled(outcome: Outcome): boolean {
  const { exception } = outcome.status;
  if (typeof exception !== "object" || (constantOf(outcome) ?? 1) > 0) return false;
  return exception.observed || (!!outcome.result && "facts" in outcome.result && !!outcome.result.facts.failure);
}

/** A reference that it takes to a parameter, and gives up on some paths, must be given up on all. */
function checkTaken(context: Context, exits: readonly Exit[], id: Id): void {
  for (const { state, result, node } of exits) {
    const reference = referenceOf(state, id);
    if (!reference || reference.count <= reference.slack || !context.spent.has(acquisitionOf(reference))) continue;
    const isHanded = result === id || state.cells.some(({ value, stored }) => stored && value === id);
    if (isHanded) continue;
    reportLeak(context, state, { kind: "leak", reference, places: [node] });
    amend(state, id, { count: reference.slack });
  }
}

/** One that takes an argument over when it succeeds, and on some of its failures, must do so on all of them. */
function checkStolen(context: Context, exits: readonly Exit[], id: Id): void {
  const held = exits.filter(({ state }) => !isZero(state.of(id)) && !state.status.doubtful);
  if (held.some(({ state }) => state.status.surplus)) return;
  const failed = held.filter(
    ({ state, result }) => state.pending?.observed || (result !== undefined && state.unnoticed(result)),
  );
  const takes = ({ state }: Exit): boolean => referenceOf(state, id)?.count === -1;
  const succeeded = held.filter(({ state }) => !state.pending);
  if (succeeded.length === 0 || !succeeded.every(takes) || !failed.some(takes)) return;
  for (const { state, node } of failed) {
    const reference = referenceOf(state, id);
    if (reference?.count !== 0 || reference.slack > 0) continue;
    context.report(state, node, { kind: "leak", reference, places: [node] }, { subject: reference.variable });
    amend(state, id, { count: -1 });
  }
}

/** A variable that holds a new reference on some paths, and a parameter on others, needs one of its own to that too. */
function checkAliased(context: Context, exits: readonly Exit[], id: Id): void {
  const succeeded = exits.filter(({ state }) => !state.pending && !state.status.doubtful && referenceOf(state, id));
  if (!succeeded.some(({ state, result }) => result !== id && referenceOf(state, id)?.count === 0)) return;
  const calls = nodesOfKind(context.ir.definition, "call");
  const parameter = context.roots.get(id)?.reference?.variable;
  if (calls.some((call) => releasedIn(call) === parameter)) return;
  for (const { state } of exits) {
    const reference = referenceOf(state, id);
    const given = reference?.count === -1 && reference.slack === 0 ? reference.given : undefined;
    if (!reference || !given || !releasedIn(given.node) || !context.paid.has(given.node) || state.status.surplus)
      continue;
    reportDebt(context, state, { ...reference, source: "argument" }, given);
    amend(state, id, { count: 0 });
  }
}

/** One that releases what an argument points to as it empties it must do so wherever it empties it. */
function checkEmptied(context: Context, exits: readonly Exit[], position: number, index: number): void {
  const [pointer = 0, id = 0] = [
    context.parameters[position],
    context.parameters[context.ir.parameters.length + index],
  ];
  const emptied = exits.filter(({ state }) => {
    const cell = state.cell(pointer, 0);
    return cell?.stored && isZero(state.of(cell.value)) && !state.status.doubtful && !state.status.surplus;
  });
  if (!emptied.some(({ state }) => referenceOf(state, id)?.count === -1)) return;
  for (const { state, node } of emptied) {
    const reference = referenceOf(state, id);
    if (reference?.count !== 0 || reference.slack > 0 || mayBeZero(state.of(id))) continue;
    const store = state.cell(pointer, 0)?.storedAt ?? node;
    context.report(state, store, { kind: "leak", reference, places: [store] });
    amend(state, id, { count: -1 });
  }
}

/** The object that a buffer is taken from is never one that the caller gives away. */
function checkExported(context: Context, exits: readonly Exit[], id: Id): void {
  for (const { state } of exits) {
    const reference = referenceOf(state, id);
    if (reference?.count !== -1 || !reference.given || !context.exports.has(reference.given.node)) continue;
    reportDebt(context, state, { ...reference, source: "argument" }, reference.given);
    amend(state, id, { count: 0 });
  }
}

/** A helper may attach or detach for its caller, but not on one path only if it undoes that on its others. */
function checkBalance(context: Context, exits: readonly Exit[]): void {
  const undone = new Set(
    exits.flatMap(
      ({ state: { status } }) => (status.attachment === "" && status.sections === 0 && status.attachedAt) || [],
    ),
  );
  for (const { state, node } of exits) {
    const { attachment, sections, attachedAt } = state.status;
    if (attachment === "?" || (attachment === "" && sections <= 0) || !attachedAt || !undone.has(attachedAt)) continue;
    const open = attachment === "" ? "section" : attachment.endsWith("D") ? "detached" : "attached";
    // One that keeps the thread when it succeeds, and lets go when it fails, is a guard; its result says which.
    const returnsVoid = context.ir.definition.type.result.kind === "void";
    if (open === "attached" && !state.pending && !returnsVoid && !isOutnumbered(exits)) continue;
    context.report(state, node, { kind: "attach-imbalance", openedAt: attachedAt, open });
    state.set({ attachment: "", sections: 0 });
  }
}

/** The last `return` of the function, its ordinary one, has undone everything. */
function isOutnumbered(exits: readonly Exit[]): boolean {
  const last = exits.reduce((latest, exit) =>
    exit.node.last.spelling.start > latest.node.last.spelling.start ? exit : latest,
  );
  return last.state.status.attachment === "" && !last.state.pending;
}
