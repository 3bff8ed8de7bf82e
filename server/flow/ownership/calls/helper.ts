// A call of one of the extension's own functions: one path for each of its outcomes that the arguments allow.
import { type FunctionDefinition, withoutCasts } from "../../../../runtime/c";
import { nodesOfKind, perDefinition } from "../../../model";
import { isMember } from "../../bindings";
import { restrict } from "../conditions";
import { expose, invalidate, invalidateStored, isVariable, load, mayHaveWritten, placeAt, store } from "../memory";
import { ANY, hull, intersection, isExact, isZero, mayBeZero, NOT_NULL, type Range, rangeOf } from "../ranges";
import { acquire, amend, dereference, downcast, forget, give, referenceOf, use, vet } from "../references";
import type { State } from "../state";
import {
  type Exported,
  hasFailed,
  isSuccess,
  type Need,
  type Outcome,
  type ParameterEffect,
  returnsNew,
  type Summary,
} from "../summary";
import { copyOf, type Failure, type Id, resourceOf } from "../values";
import { afterChanges } from "./attachment";
import { changeContainer, leaveLoansOpen } from "./loans";
import type { Site } from "./site";
import { answersThroughPointer, guessedFailure, passUnseen, presumedResult } from "./unseen";

export function callHelper(site: Site, summary: Summary): readonly State[] {
  const { context, state, node } = site;
  const { outcomes, pointees, opens, writes, definition } = summary;
  const given = [
    ...definition.parameters.map((_, position) => site.argument(position)),
    ...pointees.map((position) => pointeeOf(site, position)),
  ];
  const needs = summary.needs.filter(({ when }) => allows(state, given, when));
  if (!needs.every((need) => meets(site, need, given))) return [];
  site.useAsData();
  context.callees.add(summary);
  context.changesMemory ||= writes.size > 0 || opens.size > 0;
  context.callsUnknown ||= summary.callsUnknown;
  if (summary.callsUnknown) invalidateStored(context, state);
  if (writes.size > 0) invalidate(context, state, (holder) => holder !== undefined && writes.has(holder));
  for (const [position, id] of site.arguments.entries()) {
    if (!outcomes.some(({ parameters }) => (parameters[position]?.change ?? 0) < 0)) use(context, state, id, node);
    if (id === context.self) state.set({ guarded: true });
    if (position >= definition.parameters.length && !borrowsRest(site, definition)) passUnseen(site, id, position);
    if (opens.has(position) || position >= definition.parameters.length) expose(context, state, id);
  }

  for (const { kind, position, use: change } of needs) {
    if (kind === "unlent") changeContainer(site, given[position] ?? 0, change.user ?? "", given);
    if (kind === "unshared") leaveLoansOpen(site);
  }

  const allowed = outcomes.filter((outcome) => isPossible(state, given, outcome));
  // The helper was summed up without arguments such as these in mind, which is no reason to think that it never returns.
  if (allowed.length === 0 && outcomes.length > 0) site.mayRaise();
  const possible =
    allowed.length > 0
      ? allowed
      : outcomes
          .filter((outcome) => !hasFailed(outcome))
          .slice(0, 1)
          .map(unconditional);
  // One failure is followed at a time; but an outcome that the arguments force is no new failure.
  const succeeding = possible.filter((outcome) => !hasFailed(outcome));
  const isIgnored =
    !site.isResultRead &&
    definition.type.result.kind !== "void" &&
    succeeding.length > 0 &&
    succeeding.length < possible.length;
  const chosen = (site.mayFail && !isIgnored) || succeeding.length === 0 ? possible : succeeding;
  const ranges = succeeding.map(({ result }): Range => (result && "facts" in result ? result.facts : NOT_NULL));
  const call = { summary, given, success: ranges.reduce(hull, ranges[0] ?? NOT_NULL) };
  return chosen.map((outcome, index) => {
    const path = index === chosen.length - 1 ? site : site.fork();
    apply(path, call, outcome);
    if (isIgnored) path.mayRaise();
    return path.state;
  });
}

const readsObjectsFromRest = perDefinition((fn) =>
  nodesOfKind(fn, "va-arg").some(({ type }) => type.kind === "pointer"),
);

/** A variadic helper that hands its arguments to a function with a format takes over only what an `N` names. */
function borrowsRest({ node }: Site, helper: FunctionDefinition): boolean {
  const formats = node.kind === "call" ? node.arguments.map(withoutCasts).slice(0, helper.parameters.length) : [];
  const format = formats.at(-1);
  return format?.kind === "string" && !/N|O&/.test(format.text) && !readsObjectsFromRest(helper);
}

function unconditional(outcome: Outcome): Outcome {
  const parameters = outcome.parameters.map((effect) => ({ ...effect, range: ANY, change: undefined }));
  return { ...outcome, parameters, result: undefined, outputs: [], status: { ...outcome.status, written: ~0 } };
}

function pointeeOf(site: Site, position: number): Id {
  const { context, state, node } = site;
  const place = site.target(position);
  const known = state.cell(place.base, place.offset)?.value;
  // An array, or a variable that is about to get its first value.
  if (known !== undefined || !place.holder || context.slots.has(place.base)) return known ?? context.fresh();
  return load(context, state, place, site.targetType(position), node);
}

function allows(state: State, given: readonly Id[], ranges: readonly Range[]): boolean {
  return ranges.every((range, position) => intersection(state.of(given[position] ?? 0), range));
}

function isPossible(state: State, given: readonly Id[], { parameters, status: { onEntry } }: Outcome): boolean {
  const isClear = state.status.exception === "none" || (state.status.exception === "unknown" && state.status.isSettled);
  if (onEntry === "set" ? isClear : onEntry === "clear" && state.pending) return false;
  return allows(
    state,
    given,
    parameters.map(({ range }) => range),
  );
}

/** False if the helper crashes. */
function meets(site: Site, { kind, position, use: inside }: Need, given: readonly Id[]): boolean {
  const { context, state } = site;
  const by = { ...site.useOf(position), inner: inside.inner ?? inside.node };
  const id = given[position] ?? 0;
  if (kind === "thread") site.requireThread(by);
  if (kind === "typed") downcast(context, state, id, by);
  // A null that the caller passes on purpose is for a path that does not need it.
  const isDeliberate = !state.of(id).failure && id >= 0;
  return (
    kind !== "non-null" ||
    isDeliberate ||
    (isZero(state.of(id)) && !state.of(id).failure) ||
    dereference(context, state, id, by)
  );
}

interface HelperCall {
  readonly summary: Summary;
  readonly given: readonly Id[];
  readonly success: Range;
}

function apply(site: Site, call: HelperCall, outcome: Outcome): void {
  const { context, state, node } = site;
  const { given, summary } = call;
  const { parameters, outputs, result, status, exit } = outcome;
  const passesFailure = given.some((id) => state.pending && state.of(id).failure === state.pending.failure);
  const cause = applyException(site, call, outcome, passesFailure);
  for (const [position, effect] of parameters.entries()) {
    const id = given[position] ?? 0;
    applyEffect(site, id, effect, summary.definition);
    if (effect.change !== undefined) continue;
    const comesBack = result !== undefined && "parameter" in result && result.parameter === position;
    if (position < summary.definition.parameters.length && !comesBack)
      passUnseen(site, id, position, !site.isResultRead || isSuccess(summary, outcome));
    else forget(context, state, id);
  }

  for (const [position, id] of site.arguments.entries()) {
    const { base } = placeAt(context, state, id);
    const isDealtWith = summary.opens.has(position) || summary.pointees.includes(position);
    if (!isDealtWith && mayHaveWritten(status, position) && isVariable(context, base))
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
    const reference = facts.reference && { ...facts.reference, origin: node, lender: lentBy, handover };
    const isError = isExact(facts) && facts.high <= 0 && (cause !== undefined || passesFailure);
    const isAbsence = facts.failure?.kind === "absent" || facts.failure?.kind === "allocation";
    const inherited =
      facts.failure && isAbsence ? { ...facts.failure, node, name: site.name, inner: facts.failure } : undefined;
    state.facts.set(
      id,
      Object.assign(copyOf(facts), { reference, failure: isError ? state.pending?.failure : inherited }),
    );
    return id;
  };
  for (const [index, { parameter, offset, holder, value }] of outputs.entries()) {
    const pointer = site.argument(parameter);
    const id = receive(value, made[index] ?? context.fresh());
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
  if (
    result &&
    "parameter" in result &&
    (result.handover?.isEcho || (parameters[result.parameter]?.change === 0 && summary.outcomes.some(returnsNew)))
  )
    amend(state, given[result.parameter] ?? 0, { handover: result.handover ?? { ...handover, isEcho: true } });
  const returned = result
    ? receive(result, context.fresh())
    : context.make(state, { ...rangeOf(site.instruction.resultType), unseen: true });
  if (!(result && "parameter" in result) && !answersThroughPointer(site)) presume(site, returned);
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
  restrict(state, id, intersection(state.of(id), range));
  if (inspected)
    for (const other of context.operands.includes(id) ? context.operands : [id]) vet(context, state, other);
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

/** Gives the failure, if the outcome is one. */
function applyException(site: Site, call: HelperCall, outcome: Outcome, passesFailure: boolean): Failure | undefined {
  const { state, node, name } = site;
  const { exception, onEntry } = outcome.status;
  const { pending } = state;
  if (typeof exception !== "object") {
    if (exception === "none")
      state.set({ exception: onEntry === "assumed" && state.status.exception === "entry" ? "entry" : exception });
    else if (exception === "unknown") site.mayRaise();
    else if (onEntry === "assumed") site.assumeNoException();
    else if (onEntry && pending) state.set({ exception: { ...pending, observed: true } });
    else if (onEntry && state.status.exception === "entry") state.set({ onEntry });
    else if (onEntry === "clear") state.set({ isSettled: true });
    if (passesFailure && state.pending) state.set({ exception: { ...state.pending, usedAt: undefined } });
    return undefined;
  }
  const { failure: inner, observed, usedAt } = exception;
  if (usedAt && !observed) {
    const [first, ...others] = [exception, ...(exception.others ?? [])].map((each) => ({
      ...each,
      failure: asSeenFrom(site, call, each.failure),
      others: undefined,
    }));
    if (first) state.set({ exception: { ...first, others } });
    return undefined;
  }
  const returned = outcome.result && "facts" in outcome.result ? outcome.result.facts : undefined;
  const isData = inner.isData && returned !== undefined && returned.high < 0;
  const cause = { ...asSeenFrom(site, call, inner), node, name, inner, isData, success: call.success };
  if (pending && passesFailure) return cause;
  // An error that the helper saw and reports through its result is the caller's to see.
  const isSignalled = returned !== undefined && isExact(returned) && returned.high <= 0;
  const mishap = state.status.mishap ?? (cause.kind === inner.kind ? outcome.status.mishap : cause.kind);
  site.raise(cause, observed && !isSignalled);
  // That a helper succeeds with an exception set is believed at first hand only.
  const isFirstHand =
    !exception.hearsay &&
    !inner.inner &&
    (inner.kind === "raise" || !returned ? call.summary.outcomes.every(hasFailed) : isExact(returned));
  const isAmbiguous = returned !== undefined && intersection(returned, call.success) !== undefined;
  const hearsay = (!isSignalled || (isAmbiguous && !isData)) && !isFirstHand;
  const isTold = isSignalled && isAmbiguous && observed && !isData;
  state.set({ mishap, exception: { failure: cause, observed: observed && (!isSignalled || isTold), hearsay } });
  return cause;
}

function isIndexError({ inner, node }: Failure): boolean {
  const raised = node.kind === "call" && node.arguments[0] ? withoutCasts(node.arguments[0]) : undefined;
  return inner ? isIndexError(inner) : raised?.kind === "name" && raised.symbol.name === "PyExc_IndexError";
}

/** Whether the path has compared the number with a bound. */
function isCompared(state: State, id: Id): boolean {
  for (const { base, other, key } of state.cells.values())
    if ((key === "<" || key === "<=") && (base === id || other === id)) return true;
  return false;
}

/** A failure that takes a bad argument is as likely as the caller's argument is to be bad. */
function asSeenFrom({ state, context }: Site, { given }: HelperCall, failure: Failure): Failure {
  if (isIndexError(failure) && given.some((id) => isCompared(state, id))) return { ...failure, kind: "unlikely" };
  if (failure.dependsOn === undefined) return failure;
  const id = given[failure.dependsOn] ?? 0;
  const { foreign, untyped, type, reference } = state.of(id);
  const isSuspect = foreign && (untyped || (failure.isData && type === "int"));
  if (isSuspect && reference?.source === "parameter") return { ...failure, dependsOn: context.parameters.indexOf(id) };
  return { ...failure, kind: isSuspect ? "call" : failure.kind, dependsOn: undefined };
}
