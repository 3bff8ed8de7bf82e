// Merges the ways out of a function into the few that its callers can tell apart.
import { constantValue, isNullConstant } from "../../../runtime/c";
import type { Context } from "./context";
import { getterOf } from "./getters";
import { joinStatus } from "./join";
import { ANY, boundsOf, hull, intersection, isZero, sameRange } from "./ranges";
import { restated } from "./state";
import {
  altered,
  constantOf,
  type Exported,
  hasFailed,
  type Outcome,
  type Output,
  type ParameterEffect,
  type Summary,
  signOf,
  withException,
} from "./summary";
import { commonTests } from "./type-tests";
import { amended, completed } from "./values";

/** A function with more ways to end than this is treated as one that cannot be seen. */
const MOST_OUTCOMES = 24;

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
  const facts = Object.assign(completed(left.facts), hull(left.facts, right.facts), {
    reference:
      reference &&
      amended(reference, {
        shared: reference.shared || right.facts.reference?.shared,
        isSingleton: reference.isSingleton && right.facts.reference?.isSingleton,
        sentinel: reference.sentinel === right.facts.reference?.sentinel ? reference.sentinel : undefined,
      }),
    type: type === right.facts.type ? type : undefined,
    unseen: left.facts.unseen || right.facts.unseen || !sameRange(left.facts, right.facts),
  });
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
    tests: commonTests(own.tests, other.tests),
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
  return altered(left, {
    parameters,
    outputs,
    status: restated(status, { sections }),
    result: mergedValue(left.result, right.result),
  });
}

/**
 * Outcomes that look alike are one. If they differ in what they do to an argument, and the caller has no way to tell
 * which it got, something that cannot be seen decides, and the argument is judged no more.
 */
export function summarise(context: Context, all: readonly Outcome[]): Summary | undefined {
  const kinds = new Map<string, Outcome[]>();
  for (const outcome of all) {
    const kind = appearance(outcome);
    const alike = kinds.get(kind) ?? [];
    kinds.set(kind, alike);
    const own = effects(outcome);
    const overlaps = (other: Outcome): boolean =>
      outcome.parameters.every(({ range }, index) => intersection(range, other.parameters[index]?.range ?? range));
    const position = alike.findIndex((other) => effects(other) === own || overlaps(other));
    const earlier = alike[position];
    if (earlier) alike[position] = merged(earlier, outcome);
    else alike.push(outcome);
  }
  const distinct = withoutLoneGuesses([...kinds.values()].flat());
  if (distinct.length > MOST_OUTCOMES) return undefined;
  const signal = context.entry?.error && (context.entry.error === "negative" ? -1 : 0);
  const errors = new Set(distinct.filter(hasFailed).map(constantOf));
  return {
    definition: context.ir.definition,
    outcomes: distinct.map((outcome) => withSilence(outcome, errors, signal)),
    needs: [...context.needs.values()],
    pointees: context.pointees,
    opens: new Set(context.parameters.flatMap((id, position) => (context.opened.has(id) ? [position] : []))),
    writes: new Set([...context.writes, ...[...context.callees].flatMap(({ writes }) => [...writes])]),
    callsUnknown: context.callsUnknown,
    getter: getterOf(context.ir.definition),
  };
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
    return altered(outcome, {
      parameters: parameters.map((effect) => ({ ...effect, change: undefined, inspected: true })),
      result: result && vague(result),
      outputs: outputs.map((output) => ({ ...output, value: vague(undefined) })),
      status: restated(status, {
        doubtful: false,
        written: ~0,
        surplus: true,
        exception: "unknown",
        silent: undefined,
        mishap: status.mishap ?? (signOf(outcome) ? "unlikely" : undefined),
      }),
    });
  });
}

/**
 * An outcome that gives an error value and no exception is believed only where the helper says so in as many words.
 * A null that it merely passes on has come too far for that. An entry point that gives its `signal` so has been reported.
 */
function withSilence(outcome: Outcome, errors: ReadonlySet<number | undefined>, signal: number | undefined): Outcome {
  const { status, exit, result } = outcome;
  const constant = constantOf(outcome) ?? 1;
  // One that only raises, for some arguments, is called when it will.
  if (!result && errors.size > 0 && !hasFailed(outcome)) return withException(outcome, "unknown");
  if (hasFailed(outcome) || status.exception === "unknown" || status.onEntry === "set" || constant > 0) return outcome;
  if (!errors.has(constant) && !status.silent && constant !== signal) return outcome;
  const isAbsence = result !== undefined && "facts" in result && result.facts.failure !== undefined;
  const isLiteral =
    exit.kind === "return" &&
    exit.value !== undefined &&
    (constantValue(exit.value) !== undefined || isNullConstant(exit.value) || exit.value.kind === "compound-literal");
  return (isLiteral || isAbsence) && !status.silent && constant !== signal
    ? altered(outcome, { isSilent: true })
    : withException(outcome, "unknown");
}
