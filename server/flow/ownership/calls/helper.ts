// A call of one of the extension's own functions: one path for each of its outcomes that the arguments allow.
import { type FunctionDefinition, withoutCasts } from "../../../../runtime/c";
import { nodesOfKind, perDefinition } from "../../../model";
import { expose, invalidate, invalidateStored } from "../exposure";
import type { Getter } from "../getters";
import { load, placeAt } from "../memory";
import { ANY, hull, intersection, isZero, NOT_NULL, type Range } from "../ranges";
import { dereference, downcast, inspect, use } from "../references";
import type { State } from "../state";
import { hasFailed, type Need, type Outcome, type Summary, signOf } from "../summary";
import { mayPass } from "../type-tests";
import { type Id, resourceOf } from "../values";
import { habitsOf } from "./habits";
import { changeContainer, leaveLoansOpen } from "./loans";
import { apply } from "./outcome";
import type { Site } from "./site";
import { passUnseen } from "./unseen";

export function callHelper(site: Site, summary: Summary): readonly State[] {
  const { context, state, node } = site;
  const { outcomes, pointees, opens, writes, definition } = summary;
  const given = definition.parameters.map((_, position) => site.argument(position));
  for (const position of pointees) given.push(pointeeOf(site, position));
  const needs = summary.needs.filter(({ when }) => allows(state, given, when));
  if (!needs.every((need) => meets(site, need, given))) return [];
  site.useAsData();
  context.callees.add(summary);
  if (summary.getter) return [readThrough(site, summary.getter)];
  context.changesMemory ||= writes.size > 0 || opens.size > 0;
  context.callsUnknown ||= summary.callsUnknown;
  if (summary.callsUnknown) invalidateStored(context, state);
  if (writes.size > 0) invalidate(context, state, (holder) => holder !== undefined && writes.has(holder));
  const { mayTake } = habitsOf(summary);
  for (let position = 0; position < site.arguments.length; position++) {
    const id = site.argument(position);
    if (!mayTake[position]) use(context, state, id, node);
    if (id === context.self) state.set({ guarded: true });
    if (position >= definition.parameters.length && !borrowsRest(site, definition)) passUnseen(site, id, position);
    if (opens.has(position) || position >= definition.parameters.length) expose(context, state, id);
  }

  for (const { kind, position, use: change } of needs) {
    if (kind === "unlent") changeContainer(site, given[position] ?? 0, change.user ?? "", given);
    if (kind === "unshared") leaveLoansOpen(site);
  }

  const allowed = withoutIdleGuesses(outcomes.filter((outcome) => isPossible(state, given, outcome)));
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
  const ranges = succeeding.map((outcome) => successOf(site, outcome)).filter((range) => range !== undefined);
  const call = { summary, given, success: ranges.reduce(hull, ranges[0] ?? NOT_NULL) };
  return chosen.map((outcome, index) => {
    const path = index === chosen.length - 1 ? site : site.fork();
    apply(path, call, outcome);
    if (isIgnored) path.mayRaise();
    return path.state;
  });
}

function readThrough(site: Site, { position, member, offset }: Getter): State {
  const { context, state, node } = site;
  const object = site.argument(position);
  site.useArguments();
  inspect(state, object);
  if (object === context.self) state.set({ guarded: true });
  return site.returns(load(context, state, placeAt(context, state, object, offset, member), member.type, node));
}

/** Nothing is reported after an outcome that rests on a guess, so it is worth following only where no other leads. */
function withoutIdleGuesses(outcomes: readonly Outcome[]): readonly Outcome[] {
  if (!outcomes.some(({ status }) => status.doubtful)) return outcomes;
  const covers = (sure: Outcome, guess: Outcome): boolean =>
    !sure.status.doubtful && hasFailed(sure) === hasFailed(guess) && signOf(sure) === signOf(guess);
  return outcomes.filter((outcome) => !outcome.status.doubtful || !outcomes.some((other) => covers(other, outcome)));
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

/** A null that may come with an exception, for all that the helper could tell, is no sign of success. */
function successOf({ instruction }: Site, { result, status, outputs }: Outcome): Range | undefined {
  if (!result || !("facts" in result)) return NOT_NULL;
  const { facts } = result;
  const isUnsure =
    resourceOf(instruction.resultType) &&
    outputs.length === 0 &&
    !facts.failure &&
    (status.exception === "unknown" || facts.unseen === true);
  return !isUnsure ? facts : isZero(facts) ? undefined : NOT_NULL;
}

function unconditional(outcome: Outcome): Outcome {
  const parameters = outcome.parameters.map((effect) => ({ ...effect, range: ANY, change: undefined, tests: [] }));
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
  return parameters.every(({ range, tests }, position) => {
    const id = given[position] ?? 0;
    const passes = tests.length === 0 || tests.every((test) => mayPass(state, id, test));
    return passes && (range === ANY || intersection(state.of(id), range));
  });
}

/** False if the helper crashes. */
function meets(site: Site, { kind, position, use: inside }: Need, given: readonly Id[]): boolean {
  const { context, state } = site;
  const by = { inner: inside.inner ?? inside.node, ...site.useOf(position) };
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
