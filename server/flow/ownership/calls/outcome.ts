// What one outcome of a helper does to its caller's arguments, out-parameters and result.
import { type FunctionDefinition, isNamed, pointee } from "../../../../runtime/c";
import { isObjectPointer, nodesOfKind, perDefinition } from "../../../model";
import { isMember } from "../../bindings";
import { restrict } from "../conditions";
import { mayHaveWritten } from "../exposure";
import { isVariable, placeAt } from "../memory";
import { ANY, intersection, isExact, isZero, mayBeZero, rangeOf } from "../ranges";
import { acquire, amend, forget, give, referenceOf, vet } from "../references";
import { store } from "../stores";
import {
  type Exported,
  hasFailed,
  isSuccess,
  type Outcome,
  type Output,
  type ParameterEffect,
  returnsNew,
} from "../summary";
import { assumePassed } from "../type-tests";
import { releasedIn } from "../usage";
import { amended, completed, type Id, ranged, resourceOf } from "../values";
import { afterChanges } from "./attachment";
import { habitsOf } from "./habits";
import { applyException, type HelperCall } from "./helper-failures";
import type { Site } from "./site";
import { answersThroughPointer, guessedFailure, passUnseen, presumedResult } from "./unseen";

export function apply(site: Site, call: HelperCall, outcome: Outcome): void {
  const { context, state, node } = site;
  const { given, summary } = call;
  const { parameters, outputs, result, status, exit } = outcome;
  const { pending } = state;
  const passesFailure = pending !== undefined && given.some((id) => state.of(id).failure === pending.failure);
  const habits = habitsOf(summary);
  const cause = applyException(site, call, outcome, passesFailure);
  for (let position = 0; position < parameters.length; position++) {
    const effect = parameters[position] as ParameterEffect;
    const id = given[position] ?? 0;
    applyEffect(site, id, effect, summary.definition);
    // A flag tells the caller whether it got a reference, and a later join may lose that flag.
    const isFlagged = outputs.length > 0 && effect.change === 0 && habits.mayAcquire[position];
    if (effect.change === 0 && habits.takesOnSuccess[position] && hasFailed(outcome) && referenceOf(state, id)?.count)
      amend(state, id, { declined: { helper: summary.definition, exit, call: node, position } });
    if (isFlagged) amend(state, id, { backed: true });
    if (effect.change !== undefined) continue;
    const comesBack = result !== undefined && "parameter" in result && result.parameter === position;
    if (position === 0 && !comesBack && !effect.given && isMethodLike(summary.definition))
      amend(state, id, { shared: true, backed: true });
    // What it takes over on some paths, it may on this one too, whatever its other callers seem to think.
    else if (position < summary.definition.parameters.length && !comesBack && !habits.mayTake[position])
      passUnseen(
        site,
        id,
        position,
        isSuccess(summary, outcome) ? "succeeded" : hasFailed(outcome) ? "failed" : "unknown",
      );
    else forget(context, state, id);
  }

  for (let position = 0; status.written && position < site.arguments.length; position++) {
    if (!mayHaveWritten(status, position) || summary.opens.has(position) || summary.pointees.includes(position))
      continue;
    const { base } = placeAt(context, state, site.argument(position));
    if (isVariable(context, base))
      for (const cell of state.placesIn(base)) if (!referenceOf(state, cell.value)) state.drop(cell);
  }

  const attachment = afterChanges(state.status.attachment, status.attachment);
  const handover = { helper: summary.definition, exit, call: node };
  state.set({
    attachment,
    sections: state.status.sections + status.sections,
    attachedAt: attachment.length > state.status.attachment.length ? node : state.status.attachedAt,
    doubtful: state.status.doubtful || status.doubtful,
    calleeSurplus: state.status.calleeSurplus || status.calleeSurplus || status.surplus,
    mishap: state.status.mishap ?? status.mishap,
    silent: outcome.isSilent ? (status.silent ?? handover) : state.status.silent,
  });

  const made = outputs.map(({ value }) => ("parameter" in value ? (given[value.parameter] ?? 0) : context.fresh()));
  const receive = (value: Exported, id: Id): Id => {
    if ("parameter" in value) return given[value.parameter] ?? id;
    const { facts, lender } = value;
    const lentBy = typeof lender === "number" ? given[lender] : lender && made[lender.output];
    const reference = facts.reference && amended(facts.reference, { origin: node, lender: lentBy, handover });
    const isError = isExact(facts) && facts.high <= 0 && (cause !== undefined || passesFailure);
    const isAbsence = facts.failure?.kind === "absent" || facts.failure?.kind === "allocation";
    const inherited =
      facts.failure && isAbsence ? { ...facts.failure, node, name: site.name, inner: facts.failure } : undefined;
    state.facts.set(
      id,
      Object.assign(completed(facts), { reference, failure: isError ? state.pending?.failure : inherited }),
    );
    return id;
  };
  for (let index = 0; index < outputs.length; index++) {
    const output = outputs[index] as Output;
    const { parameter, offset, holder, value } = output;
    const pointer = site.argument(parameter);
    const id = receive(value, made[index] ?? context.fresh());
    // In a struct that is only handed on, it would double the paths of every function on the way.
    if (!("parameter" in value) && habits.fillsAtTimes.has(output) && context.parameters.includes(pointer))
      state.facts.set(id, completed(ranged(ANY, { unseen: true, escaped: true })));
    if (!("parameter" in value) && result) state.update(id, { failure: undefined });
    const place = placeAt(context, state, pointer, offset, isMember(holder) ? holder : undefined);
    const before =
      offset === 0 ? parameters[summary.definition.parameters.length + summary.pointees.indexOf(parameter)] : undefined;
    const isBlind = summary.pointees.includes(parameter) && before?.change === 0 && !isZero(before.range);
    // Otherwise the helper has dealt with what was there.
    if (!isBlind && !isVariable(context, place.base)) {
      const old = state.cell(place.base, place.offset);
      if (old && old.value !== id) forget(context, state, old.value);
      state.put({ base: place.base, key: place.offset, value: context.number(0) });
    }
    if (!isZero(state.of(pointer))) store(context, state, place, id, node);
  }
  if (result && "parameter" in result && (result.handover?.isEcho || parameters[result.parameter]?.change === 0)) {
    const echo = result.handover ?? { ...handover, isEcho: summary.outcomes.some(returnsNew) };
    amend(state, given[result.parameter] ?? 0, { handover: echo });
  }
  const returned = result
    ? receive(result, context.fresh())
    : context.make(state, ranged(rangeOf(site.instruction.resultType), { unseen: true }));
  if (!(result && "parameter" in result) && !answersThroughPointer(site)) presume(site, returned);
  if (returned > 0 && context.hasDoubts) state.update(returned, { answers: node });
  site.returns(returned);
}

/** A result that the helper itself could not follow is as one from code that cannot be seen. */
function presume(site: Site, id: Id): void {
  const known = site.state.of(id);
  if (known.reference || known.mayBeMarker || !resourceOf(site.instruction.resultType)) return;
  if (isZero(known) && site.state.status.exception !== "unknown") return;
  const failure = known.failure ?? (mayBeZero(known) ? guessedFailure(site) : undefined);
  site.state.update(id, { reference: isZero(known) ? undefined : presumedResult(site), failure });
}

function applyEffect(
  { context, state, node }: Site,
  id: Id,
  effect: ParameterEffect,
  helper: FunctionDefinition,
): void {
  const { range, change, slack, backed, shared, inspected, type } = effect;
  if (range !== ANY) restrict(state, id, intersection(state.of(id), range));
  if (inspected && context.operands.includes(id)) for (const other of context.operands) vet(context, state, other);
  else if (inspected) vet(context, state, id);
  if (effect.tests.length > 0) for (const test of effect.tests) assumePassed(context, state, id, test);
  if (type && state.of(id).reference) state.update(id, { type });
  for (let count = change ?? 0; count > 0; count--) acquire(context, state, id, node);
  const reference = referenceOf(state, id);
  if (reference?.resource === "reference" && (shared || slack > 0))
    amend(state, id, { shared: true, backed: backed || reference.backed, slack: Math.max(reference.slack, slack) });
  const handover =
    effect.given && effect.given.how !== "released"
      ? { helper, exit: effect.given.node, call: node, inner: effect.given.handover }
      : undefined;
  for (let count = change ?? 0; count < 0; count++)
    give(context, state, id, { how: shared ? "stolen" : "released", node, handover });
}

/** It works on an object of a particular type, which is its first argument of several, and does not release that. */
const isMethodLike = perDefinition((fn) => {
  const [first, second] = fn.parameters;
  const target = first && second && isObjectPointer(first.type) ? pointee(first.type) : undefined;
  return (
    target !== undefined &&
    !isNamed(target, "PyObject") &&
    !nodesOfKind(fn, "call").some((call) => releasedIn(call) === first)
  );
});
