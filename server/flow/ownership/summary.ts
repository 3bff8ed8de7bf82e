// What a function does, as its callers see it: one outcome for each way in which it can end.
import { constantValue, type FunctionDefinition, isNullConstant, type Node } from "../../../runtime/c";
import { parentsIn } from "../../model";
import { isMember } from "../bindings";
import type { Context } from "./context";
import { hasSurplus, isLeftInPlace } from "./debts";
import type { Use } from "./defects";
import { joinStatus } from "./join";
import { type Exit, isStillHeld } from "./leaving";
import { isVariable } from "./memory";
import { ANY, boundsOf, hull, intersection, isExact, isZero, type Range, sameRange } from "./ranges";
import type { State, Status } from "./state";
import type { Event, Facts, Handover, Holder, Id, Reference } from "./values";

/** What a helper asks of its caller, whichever way it ends. */
export interface Need {
  /** `unlent`: it changes this container. `unshared`: it lets other threads run. Either ends some loans. */
  readonly kind: "non-null" | "typed" | "thread" | "unlent" | "unshared";
  readonly position: number;
  readonly use: Use;
  /** What the arguments are on the paths that need it. */
  readonly when: readonly Range[];
}

export interface ParameterEffect {
  /** What the argument must be for this outcome. */
  readonly range: Range;
  /** The change in the caller's count; undefined if the argument can no longer be judged. */
  readonly change: number | undefined;
  readonly slack: number;
  readonly backed: boolean;
  /** What takes the argument over, if something does. */
  readonly given?: Event;
  readonly shared: boolean;
  readonly inspected: boolean;
  readonly type: Facts["type"];
}

/** A value that the caller receives: one of its own arguments, or a new value. */
export type Exported =
  | { readonly parameter: number; readonly handover?: Handover }
  | { readonly facts: Facts; readonly lender?: number | { readonly output: number } };

export interface Output {
  readonly parameter: number;
  readonly offset: number;
  readonly holder: Holder | undefined;
  readonly value: Exported;
}

export interface Outcome {
  readonly parameters: readonly ParameterEffect[];
  readonly result: Exported | undefined;
  readonly outputs: readonly Output[];
  readonly status: Status;
  readonly exit: Node;
  /** It gives, with no exception, the result that its other outcomes give with one. */
  readonly isSilent?: boolean;
}

/** Parameters are given by position. After the real ones come the references that the `pointees` point to. */
export interface Summary {
  readonly definition: FunctionDefinition;
  readonly outcomes: readonly Outcome[];
  readonly needs: readonly Need[];
  readonly pointees: readonly number[];
  /** The parameters that it reads pointers through, or hands on. */
  readonly opens: ReadonlySet<number>;
  readonly writes: ReadonlySet<Holder>;
  readonly callsUnknown: boolean;
}

/** A function with more ways to end than this is treated as one that cannot be seen. */
const MOST_OUTCOMES = 24;

export function outcomeOf(context: Context, { state, result, node }: Exit): Outcome {
  const cells = context.parameters.flatMap((id, parameter) =>
    isVariable(context, id) ? state.placesIn(id).flatMap((cell) => (cell.stored ? [{ cell, parameter }] : [])) : [],
  );
  const exported = (id: Id): Exported => {
    const parameter = context.parameters.indexOf(id);
    if (parameter >= 0) return { parameter, handover: state.of(id).reference?.handover };
    const known = state.of(id);
    const { failure, unseen, type, reference, mayBeMarker } = known;
    const isRepeated = cells.filter(({ cell }) => cell.value === id).length + Number(result === id) > 1;
    const lender = context.parameters.indexOf(reference?.lender ?? 0);
    const output = cells.findIndex(({ cell }) => cell.value === reference?.lender);
    const isHanded = id === result && context.entry?.returnsReference && !isZero(known);
    const given = isRepeated ? undefined : exportedReference(context, state, id);
    // An entry point's mistake has been reported in it, so its callers get what it should have given.
    const facts = {
      ...boundsOf(known),
      failure,
      unseen: unseen || (!isExact(known) && !failure),
      type,
      mayBeMarker,
      reference: isHanded && given?.count !== 1 ? undefined : given,
    };
    return { facts, lender: lender >= 0 ? lender : output >= 0 ? { output } : undefined };
  };
  return {
    parameters: context.parameters.map((id) => effectOn(context, state, id)),
    result: result === undefined ? undefined : exported(result),
    outputs: cells.map(({ cell: { key, holder, value }, parameter }) => ({
      parameter,
      offset: Number(key),
      holder,
      value: exported(value),
    })),
    status:
      context.entry && state.status.exception === "none"
        ? { ...state.status, exception: "entry", onEntry: "assumed" }
        : state.status,
    exit: node,
  };
}

function effectOn(context: Context, state: State, id: Id): ParameterEffect {
  const facts = state.of(id);
  const { reference, untyped, type } = facts;
  const wasFollowed = state.roots.get(id)?.reference !== undefined;
  // What it gives away may have been paid for under another name.
  const isUnsure =
    state.status.surplus === true && reference?.given !== undefined && reference.given.how !== "released";
  const isFollowed =
    reference !== undefined &&
    reference.source !== "unknown" &&
    !isUnsure &&
    (reference.count === 0 || context.isBeyondDoubt(reference));
  // A reference that was taken and then stored is the store's.
  const paid = isFollowed ? Math.max(0, Math.min(reference.count, reference.slack)) : 0;
  return {
    // What the interpreter promises of an argument is no condition on other callers.
    range: sameRange(facts, state.roots.get(id) ?? ANY) ? ANY : boundsOf(facts),
    change: isZero(facts) ? 0 : isFollowed ? reference.count - paid : wasFollowed ? undefined : 0,
    slack: isFollowed ? reference.slack - paid : 0,
    given: reference?.given,
    backed: paid > 0 || reference?.backed === true,
    shared: reference?.shared === true,
    inspected: !untyped,
    type: state.roots.get(id)?.type ? undefined : type,
  };
}

function exportedReference(context: Context, state: State, id: Id): Reference | undefined {
  const { reference, home } = state.of(id);
  if (!reference || reference.dead || reference.count < 0 || reference.source === "presumed") return undefined;
  if (!context.isBeyondDoubt(reference)) return undefined;
  const { resource, source, origin, count, slack, shared } = reference;
  const plain = { resource, origin, count: 0, slack: 0 };
  if (count - slack === 1 && (source !== "unknown" || slack === 0))
    return {
      ...plain,
      source: "new",
      count: 1,
      shared: shared || source !== "new",
      isSingleton: reference.isSingleton || source === "constant",
    };
  if (count > 0 || slack > 0 || source === "unknown" || hasSurplus(state, reference)) return undefined;
  if (source !== "memory") return { ...plain, source: "borrowed", shared: shared || source === "constant" };
  // What a field still holds is lent by it. An element of an array may have been taken out.
  const isLoan =
    home?.holder &&
    isStillHeld(context, state, id) &&
    (context.globals.has(home.base) ? !isMember(home.holder) : context.surroundings.owns(home.holder));
  return isLoan || isLeftInPlace(context, state.of(id)) ? { ...plain, source: "borrowed", shared: true } : undefined;
}

function describe(value: Exported | undefined): string {
  if (!value || "parameter" in value) return `p${value?.parameter}`;
  const { reference, failure, low, high } = value.facts;
  const sign = high < 0 ? "-" : isZero(value.facts) ? "0" : low > 0 ? "+" : "";
  return `${sign}${isZero(value.facts) ? "" : (reference?.source ?? "")}${failure?.kind === "absent" ? "absent" : ""}`;
}

function isNumber(value: Exported): boolean {
  return "facts" in value && !value.facts.reference && !value.facts.failure;
}

/** What the caller can tell two outcomes apart by, leaving the arguments aside. */
function appearance({ result, outputs, status: { exception, onEntry, doubtful } }: Outcome): string {
  const thrown =
    typeof exception === "object"
      ? exception.usedAt && !exception.observed
        ? "used"
        : `failed ${exception.observed || exception.failure.dependsOn}`
      : exception === "entry" && onEntry === "set";
  const written = outputs.flatMap(({ parameter, offset, value }) =>
    isNumber(value) ? [] : `${parameter}.${offset}=${describe(value)}`,
  );
  return [
    describe(result),
    thrown,
    exception === "none" && onEntry === "set",
    doubtful === true,
    ...written.sort(),
  ].join(" ");
}

function effects({ parameters, status }: Outcome): string {
  const changes = parameters.map(({ change, range }) => (isZero(range) ? "null" : change));
  return `${changes.join()} ${status.attachment} ${status.sections}`;
}

function mergedValue(left: Exported | undefined, right: Exported | undefined): Exported | undefined {
  if (!left || !right) return undefined;
  if (!("facts" in left) || !("facts" in right)) return describe(left) === describe(right) ? left : undefined;
  const { reference, type } = left.facts;
  const facts = {
    ...left.facts,
    ...hull(left.facts, right.facts),
    reference: reference && {
      ...reference,
      shared: reference.shared || right.facts.reference?.shared,
      isSingleton: reference.isSingleton && right.facts.reference?.isSingleton,
    },
    type: type === right.facts.type ? type : undefined,
    unseen: left.facts.unseen || right.facts.unseen || !sameRange(left.facts, right.facts),
  };
  return { facts, lender: left.lender === right.lender ? left.lender : undefined };
}

function mergedEffect(own: ParameterEffect, other: ParameterEffect): ParameterEffect {
  const agreed = isZero(other.range) || own.change === other.change ? own.change : undefined;
  return {
    range: hull(own.range, other.range),
    change: isZero(own.range) ? other.change : agreed,
    slack: Math.max(own.slack, other.slack),
    given: own.given ?? other.given,
    backed: own.backed || other.backed,
    shared: own.shared || other.shared,
    inspected: own.inspected || other.inspected,
    type: own.type === other.type ? own.type : undefined,
  };
}

function merged(left: Outcome, right: Outcome): Outcome {
  const parameters = left.parameters.map((own, index) => mergedEffect(own, right.parameters[index] ?? own));
  const outputs = [...left.outputs, ...right.outputs].flatMap((own, index, all): Output[] => {
    const [first, second] = all.filter(({ parameter, offset }) => parameter === own.parameter && offset === own.offset);
    if (all.indexOf(first ?? own) !== index) return [];
    // What only one of them writes is unknown afterwards.
    return [{ ...own, value: mergedValue(own.value, second?.value) ?? { facts: { ...ANY, unseen: true } } }];
  });
  const status = joinStatus(left.status, right.status, false);
  const sections = left.status.sections === right.status.sections ? status.sections : 0;
  return {
    ...left,
    parameters,
    outputs,
    status: { ...status, sections },
    result: mergedValue(left.result, right.result),
  };
}

export function hasFailed({ status }: Outcome): boolean {
  return typeof status.exception === "object";
}

/** Zero stands for success only beside an outcome that is negative. */
export function isSuccess({ outcomes, definition }: Summary, outcome: Outcome): boolean {
  const { result } = outcome;
  if (hasFailed(outcome) || !result || !("facts" in result)) return false;
  if (definition.type.result.kind === "pointer") return result.facts.low > 0;
  return result.facts.low >= 0 && outcomes.some((other) => signOf(other) === "negative");
}

export function returnsNew({ result }: Outcome): boolean {
  return result !== undefined && "facts" in result && !isZero(result.facts) && result.facts.reference?.source === "new";
}

/** The constant that an outcome returns. */
export function constantOf({ result }: Outcome): number | undefined {
  return result && "facts" in result && isExact(result.facts) ? result.facts.low : undefined;
}

/**
 * Outcomes that look alike are one. If they differ in what they do to an argument, and the caller has no way to tell
 * which it got, something that cannot be seen decides, and the argument is judged no more.
 */
export function summarise(context: Context, all: readonly Outcome[]): Summary | undefined {
  const kinds = new Map<string, Outcome[]>();
  for (const outcome of all) {
    const alike = kinds.get(appearance(outcome)) ?? [];
    kinds.set(appearance(outcome), alike);
    const overlaps = (other: Outcome): boolean =>
      outcome.parameters.every(({ range }, index) => intersection(range, other.parameters[index]?.range ?? range));
    const position = alike.findIndex((other) => effects(other) === effects(outcome) || overlaps(other));
    const earlier = alike[position];
    if (earlier) alike[position] = merged(earlier, outcome);
    else alike.push(outcome);
  }
  const distinct = withoutLoneGuesses([...kinds.values()].flat());
  if (distinct.length > MOST_OUTCOMES) return undefined;
  const errors = new Set(distinct.filter(hasFailed).map(constantOf));
  return {
    definition: context.ir.definition,
    outcomes: distinct.map((outcome) => withSilence(context.ir.definition, outcome, errors)),
    needs: [...context.needs.values()],
    pointees: context.pointees,
    opens: new Set(context.parameters.flatMap((id, position) => (context.opened.has(id) ? [position] : []))),
    writes: new Set([...context.writes, ...[...context.callees].flatMap(({ writes }) => [...writes])]),
    callsUnknown: context.callsUnknown,
  };
}

function signOf({ result }: Outcome): string {
  if (!result || "parameter" in result) return "";
  return result.facts.high < 0 ? "negative" : isZero(result.facts) ? "zero" : "";
}

/**
 * Nothing is reported on a path that rests on a guess. If no other gives such a result, that would hide all that the
 * callers do about it, so they are told the result and no more.
 */
function withoutLoneGuesses(outcomes: readonly Outcome[]): readonly Outcome[] {
  const sure = new Set(outcomes.filter(({ status }) => !status.doubtful).map(signOf));
  return outcomes.map((outcome) => {
    const { status, result, parameters, outputs } = outcome;
    if (!status.doubtful || sure.has(signOf(outcome))) return outcome;
    const vague = (value: Exported | undefined): Exported => ({
      facts: { ...(value && "facts" in value ? boundsOf(value.facts) : ANY), unseen: true },
    });
    return {
      ...outcome,
      parameters: parameters.map((effect) => ({ ...effect, change: undefined, inspected: true })),
      result: result && vague(result),
      outputs: outputs.map((output) => ({ ...output, value: vague(undefined) })),
      status: {
        ...status,
        doubtful: false,
        written: ~0,
        surplus: true,
        exception: "unknown",
        silent: undefined,
        mishap: status.mishap ?? (signOf(outcome) ? "unlikely" : undefined),
      },
    };
  });
}

/** A bare `default: return NULL;` is for what cannot happen. */
function isDefault(definition: FunctionDefinition, exit: Node): boolean {
  const parent = parentsIn(definition).get(exit);
  return parent?.kind === "case" && !parent.value;
}

/**
 * An outcome that gives an error value and no exception is believed only where the helper says so in as many words.
 * A null that it merely passes on has come too far for that.
 */
function withSilence(
  definition: FunctionDefinition,
  outcome: Outcome,
  errors: ReadonlySet<number | undefined>,
): Outcome {
  const { status, exit, result } = outcome;
  const constant = constantOf(outcome) ?? 1;
  // One that only raises, for some arguments, is called when it will.
  if (!result && errors.size > 0 && !hasFailed(outcome))
    return { ...outcome, status: { ...status, exception: "unknown" } };
  if (hasFailed(outcome) || status.exception === "unknown" || status.onEntry === "set" || constant > 0) return outcome;
  if (!errors.has(constant) && !status.silent) return outcome;
  const isAbsence = result !== undefined && "facts" in result && result.facts.failure !== undefined;
  const isLiteral =
    exit.kind === "return" &&
    exit.value !== undefined &&
    (constantValue(exit.value) !== undefined || isNullConstant(exit.value) || exit.value.kind === "compound-literal");
  return ((isLiteral && !isDefault(definition, exit)) || isAbsence) && !status.silent
    ? { ...outcome, isSilent: true }
    : { ...outcome, status: { ...status, exception: "unknown" } };
}
