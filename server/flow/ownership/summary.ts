// What a function does, as its callers see it: one outcome for each way in which it can end.
import type { Member, Node, Variable } from "../../../runtime/c";
import type { Context } from "./context";
import { isVariable } from "./memory";
import type { State, Status } from "./state";
import { type Facts, hull, type Id, intersection, isZero, type Range, type Reference } from "./values";

/** What holds on any path. Parameters are given by position. */
export interface Needs {
  /** Those that it crashes on if they are null, before it tests anything; and those that it reads as a concrete type. */
  readonly dereferenced: Map<number, Node>;
  readonly downcast: Map<number, Node>;
  /** The values through which it reads pointers, or which it hands on. */
  readonly opened: Set<Id>;
  readonly writes: Set<Member | Variable>;
  /** An API function that it calls on the caller's attachment. */
  thread: string | undefined;
  /** It calls code that cannot be seen. */
  unknown: boolean;
}

export interface ParameterEffect {
  /** What the argument must be for this outcome. */
  readonly range: Range;
  /** The change in the caller's count; undefined if the argument can no longer be judged. */
  readonly change: number | undefined;
  readonly shared: boolean;
  readonly inspected: boolean;
}

/** A value that the caller receives: one of its own arguments, a constant, or a new value. */
export type Exported =
  { readonly parameter: number } | { readonly facts: Facts; readonly lender?: number | { readonly output: number } };

export interface Output {
  readonly parameter: number;
  readonly offset: number;
  readonly holder: Member | Variable | undefined;
  readonly value: Exported;
}

export interface Outcome {
  readonly parameters: readonly ParameterEffect[];
  readonly result: Exported | undefined;
  readonly outputs: readonly Output[];
  readonly status: Status;
}

export interface Summary {
  readonly outcomes: readonly Outcome[];
  readonly needs: Needs;
  /** The positions of the parameters that it reads pointers through. */
  readonly opens: ReadonlySet<number>;
}

/** A function with more ways to end than this is treated as one that cannot be seen. */
const MOST_OUTCOMES = 16;

export function outcomeOf(context: Context, state: State, result: Id | undefined): Outcome {
  const cells = context.parameters.flatMap((id, parameter) =>
    isVariable(context, id) ? state.placesIn(id).flatMap((cell) => (cell.stored ? [{ cell, parameter }] : [])) : [],
  );
  const seen = new Set<Id>();
  const exported = (id: Id): Exported => {
    const parameter = context.parameters.indexOf(id);
    if (parameter >= 0) return { parameter };
    const { low, high, nonZero, reference, failure, untyped, vague } = state.of(id);
    const twice = seen.has(id) || cells.filter(({ cell }) => cell.value === id).length + Number(result === id) > 1;
    seen.add(id);
    const lenderAt = context.parameters.indexOf(reference?.lender ?? 0);
    const output = cells.findIndex(({ cell }) => cell.value === reference?.lender);
    const facts = {
      low,
      high,
      nonZero,
      failure,
      untyped,
      vague: vague || (low < 0 && high > 0),
      reference: twice ? undefined : exportedReference(context, state, id),
    };
    return { facts, lender: lenderAt >= 0 ? lenderAt : output >= 0 ? { output } : undefined };
  };
  const parameters = context.parameters.map((id): ParameterEffect => {
    const { low, high, nonZero, reference, untyped } = state.of(id);
    const change = isZero(state.of(id)) ? 0 : reference && reference.slack === 0 ? reference.count : undefined;
    return { range: { low, high, nonZero }, change, shared: reference?.shared === true, inspected: !untyped };
  });
  const outputs = cells.map(({ cell, parameter }) => ({
    parameter,
    offset: Number(cell.key),
    holder: cell.holder,
    value: exported(cell.value),
  }));
  return { parameters, result: result === undefined ? undefined : exported(result), outputs, status: state.status };
}

function exportedReference(context: Context, state: State, id: Id): Reference | undefined {
  const { reference, home } = state.of(id);
  if (!reference || reference.dead || reference.slack > 0 || reference.count < 0 || reference.count > 1)
    return undefined;
  const plain = {
    ...reference,
    lender: undefined,
    key: undefined,
    acquired: undefined,
    given: undefined,
    earlier: undefined,
  };
  if (reference.count === 1) return { ...plain, source: "new", shared: reference.shared || reference.source !== "new" };
  if (state.status.surplus) return undefined;
  if (reference.source !== "memory")
    return reference.source === "new" && !reference.shared ? undefined : { ...plain, source: "borrowed" };
  // What a field still holds is lent by it. An element of an array may have been taken out.
  const stillThere = home?.holder && state.cell(home.base, home.offset)?.value === id;
  return stillThere && state.of(home.base).reference && context.surroundings.contracts.owns(home.holder)
    ? { ...plain, source: "borrowed", shared: true }
    : undefined;
}

function describe(value: Exported | undefined): string {
  if (!value || "parameter" in value) return `p${value?.parameter}`;
  const { reference, failure, low, high } = value.facts;
  const sign = high < 0 ? "-" : isZero(value.facts) ? "0" : low > 0 ? "+" : "";
  return `${sign}${isZero(value.facts) ? "" : (reference?.source ?? "")}${failure?.kind ?? ""}`;
}

/** What the caller can tell two outcomes apart by, leaving the arguments aside. */
function appearance({ result, outputs, status: { exception, onEntry, doubtful } }: Outcome): string {
  const thrown =
    typeof exception === "object"
      ? `${exception.failure.kind}${exception.observed}${exception.usedAt !== undefined}`
      : exception;
  const written = outputs.map(({ parameter, offset, value }) =>
    isNumber(value) ? "" : `${parameter}.${offset}=${describe(value)}`,
  );
  return [describe(result), thrown, onEntry, doubtful === true, ...written.filter(Boolean).sort()].join(" ");
}

function isNumber(value: Exported): boolean {
  return "facts" in value && !value.facts.reference && !value.facts.failure;
}

function effects({ parameters, status }: Outcome): string {
  return `${parameters.map(({ change }) => change).join()} ${status.attachment} ${status.sections}`;
}

function mergedValue(left: Exported | undefined, right: Exported | undefined): Exported | undefined {
  if (!left || !right) return undefined;
  if (!("facts" in left) || !("facts" in right)) return describe(left) === describe(right) ? left : undefined;
  const { reference, untyped } = left.facts;
  const shared = reference && { ...reference, shared: reference.shared || right.facts.reference?.shared };
  const facts = {
    ...left.facts,
    ...hull(left.facts, right.facts),
    reference: shared,
    untyped: untyped && right.facts.untyped,
  };
  return { facts, lender: left.lender === right.lender ? left.lender : undefined };
}

function merged(left: Outcome, right: Outcome): Outcome {
  const parameters = left.parameters.map((own, index): ParameterEffect => {
    const other = right.parameters[index] ?? own;
    const change = isZero(own.range)
      ? other.change
      : isZero(other.range) || own.change === other.change
        ? own.change
        : undefined;
    return {
      range: hull(own.range, other.range),
      change,
      shared: own.shared || other.shared,
      inspected: own.inspected || other.inspected,
    };
  });
  const outputs = left.outputs.flatMap((own) => {
    const value = mergedValue(
      own.value,
      right.outputs.find(({ parameter, offset }) => parameter === own.parameter && offset === own.offset)?.value,
    );
    return value ? [{ ...own, value }] : [];
  });
  const balanced = left.status.attachment === right.status.attachment && left.status.sections === right.status.sections;
  const status = {
    ...left.status,
    surplus: left.status.surplus || right.status.surplus,
    ...(balanced ? {} : { attachment: "?", sections: 0 }),
  };
  return { parameters, outputs, status, result: mergedValue(left.result, right.result) };
}

/**
 * Outcomes that look alike are one. If they differ in what they do to an argument, and the caller has no way to tell
 * which it got, something that cannot be seen decides; unless one is a failure, where forgetting is the likelier cause.
 */
export function summarise(context: Context, all: readonly Outcome[]): Summary | undefined {
  const outcomes: Outcome[] = [];
  for (const outcome of all) {
    const overlaps = (other: Outcome): boolean =>
      outcome.parameters.every(({ range }, index) => intersection(range, other.parameters[index]?.range ?? range));
    const failed = typeof outcome.status.exception === "object";
    const position = outcomes.findIndex(
      (other) =>
        appearance(other) === appearance(outcome) &&
        (effects(other) === effects(outcome) || (!failed && overlaps(other))),
    );
    const earlier = outcomes[position];
    if (earlier) outcomes[position] = merged(earlier, outcome);
    else outcomes.push(outcome);
  }
  const opens = new Set(context.parameters.flatMap((id, position) => (context.needs.opened.has(id) ? [position] : [])));
  return outcomes.length > MOST_OUTCOMES ? undefined : { outcomes, needs: context.needs, opens };
}
