// Comparisons, and what taking a branch on one teaches.
import type { Node } from "../../../runtime/c";
import type { Context } from "./context";
import { forget, inspect, referenceOf } from "./references";
import type { State } from "./state";
import { ANY, exactly, type Facts, type Id, intersection, isZero, MAYBE_NULL, mayBeZero, type Range } from "./values";

const NEGATIONS: Readonly<Record<string, string>> = {
  "==": "!=",
  "!=": "==",
  "<": ">=",
  "<=": ">",
  ">": "<=",
  ">=": "<",
};
const MIRRORS: Readonly<Record<string, string>> = {
  "==": "==",
  "!=": "!=",
  "<": ">",
  "<=": ">=",
  ">": "<",
  ">=": "<=",
};

/** The part of `range` for which `range operator other` can hold. */
function narrowed(range: Range, operator: string, other: Range): Range | undefined {
  if (operator === "==") return intersection(range, other);
  if (operator !== "!=") {
    const margin = operator.length === 1 ? 1 : 0;
    return intersection(
      range,
      operator[0] === "<" ? { ...ANY, high: other.high - margin } : { ...ANY, low: other.low + margin },
    );
  }
  const excluded = other.low;
  if (excluded !== other.high) return range;
  if (excluded === 0) return intersection(range, { ...ANY, nonZero: true });
  return intersection(range, {
    low: range.low + Number(range.low === excluded),
    high: range.high - Number(range.high === excluded),
  });
}

/** The result of an operation, which is the same value each time that it is done on the same operands. */
export function remembered(
  context: Context,
  state: State,
  key: string,
  left: Id,
  right: Id | undefined,
  facts: Facts,
): Id {
  const value = state.cell(left, key, right)?.value ?? context.make(state, facts);
  state.put({ base: left, other: right, key, value });
  return value;
}

/** `ordered`: the operands are signed integers, whose ranges can be compared by size. */
export function compare(context: Context, state: State, operator: string, left: Id, right: Id, ordered: boolean): Id {
  if (left === right && (operator === "==" || operator === "!=")) return context.number(Number(operator === "=="));
  return context.make(state, { ...MAYBE_NULL, test: { operator, left, right, ordered } });
}

/** Narrows the state to the paths on which the value is true, or false. False if there are none. */
export function assume(context: Context, state: State, id: Id, truth: boolean, node: Node): boolean {
  const { test, checks } = state.of(id);
  if (test) {
    const operator = truth ? test.operator : (NEGATIONS[test.operator] ?? "");
    if (!relate(context, state, operator, test.left, test.right, test.ordered, node)) return false;
  } else notice(state, id, truth ? "!=" : "==", exactly(0), node);
  // If one operand of a number slot is not of the type, the other is.
  if (checks !== undefined && !truth)
    for (const operand of context.operands) if (operand !== checks) inspect(state, operand);
  return restrict(state, id, narrowed(state.of(id), truth ? "!=" : "==", exactly(0)));
}

export function restrict(state: State, id: Id, range: Range | undefined): boolean {
  const facts = state.of(id);
  if (!range) return false;
  if (range.low === facts.low && range.high === facts.high && !range.nonZero === !facts.nonZero) return true;
  // A null that the code has tested for is its own business, unless it stands for a failure.
  const failure =
    mayBeZero(facts) && !isZero(facts) && facts.high === 1 && (!isZero(range) || facts.home)
      ? undefined
      : facts.failure;
  state.update(id, { ...range, nonZero: range.nonZero, failure });
  if (facts.vague && range.high < 0 && !facts.failure) state.set({ doubtful: true });
  if (facts.home?.holder) state.set({ guarded: true });
  return true;
}

export function relate(
  context: Context,
  state: State,
  operator: string,
  left: Id,
  right: Id,
  ordered: boolean,
  node: Node,
): boolean {
  const [first, second] = [state.of(left), state.of(right)];
  const isEquality = operator === "==" || operator === "!=";
  if (
    isEquality &&
    second.low === second.high &&
    (first.test || first.checks !== undefined) &&
    (second.low === 0 || second.low === 1)
  ) {
    return assume(context, state, left, (operator === "==") === (second.low === 1), node);
  }
  notice(state, left, operator, second, node);
  notice(state, right, MIRRORS[operator] ?? "", first, node);
  const isNumber = (id: Id, facts: Facts): boolean =>
    facts.low === facts.high && (ordered || facts.low <= 0) && !facts.reference && !context.globals.has(id);
  const comparable = ordered || (isEquality && (isNumber(left, first) || isNumber(right, second)));
  if (comparable) {
    const holds =
      restrict(state, left, narrowed(first, operator, second)) &&
      restrict(state, right, narrowed(second, MIRRORS[operator] ?? "", first));
    if (!holds) return false;
  } else if (isEquality) {
    if (operator === "==" && !identify(context, state, left, right)) return false;
  } else if (first.low === first.high && second.low === second.high && first.failure) {
    // An error value that is compared as a float, or as unsigned, may go either way.
    state.set({ doubtful: true });
  }
  // Ranges have holes, so the outcome itself is kept for when the same test comes again.
  const positive = operator === "==" || operator === "<" || operator === "<=";
  const key = positive ? operator : (NEGATIONS[operator] ?? "");
  const outcome = context.number(Number(positive));
  const earlier = state.cell(left, key, right)?.value;
  if (earlier !== undefined && state.of(earlier).low === state.of(earlier).high)
    return state.of(earlier).low === Number(positive);
  if (!isZero(second) || !isEquality) state.put({ base: left, other: right, key, value: outcome });
  return true;
}

/** Two pointers are equal, so a reference to one is a reference to the other, and counting either alone would mislead. */
function identify(context: Context, state: State, left: Id, right: Id): boolean {
  const common = intersection(state.of(left), state.of(right));
  if (!common || (context.globals.has(left) && context.globals.has(right))) return false;
  for (const [id, other] of [
    [left, right],
    [right, left],
  ] as const) {
    restrict(state, id, common);
    inspect(state, id);
    const reference = referenceOf(state, id);
    const isSingleton = context.globals.has(other);
    if (
      reference &&
      reference.source !== "constant" &&
      (!isSingleton || reference.count !== 0 || reference.source === "parameter")
    )
      forget(state, id);
    else if (reference?.source === "constant" && (referenceOf(state, other)?.count ?? 1) !== 0)
      state.set({ surplus: true });
  }
  state.set({ surplus: true });
  return true;
}

/** A test of a call's error value observes the failure if no successful result could pass it. */
function notice(state: State, id: Id, operator: string, other: Range, node: Node): void {
  const { pending } = state;
  const { failure } = state.of(id);
  if (!pending || pending.observed || failure !== pending.failure) return;
  const observed = narrowed(failure.success, operator, other) === undefined || (operator[0] === "<" && other.high <= 0);
  const asTruth = operator === "!=" && isZero(other);
  state.set({
    exception: { ...pending, observed, usedAt: pending.usedAt ?? (asTruth && !observed ? node : undefined) },
  });
}

/** The value goes into a calculation or a call as an ordinary number. */
export function useAsData(state: State, id: Id, node: Node): void {
  const { pending } = state;
  if (pending && !pending.observed && !pending.usedAt && state.of(id).failure === pending.failure) {
    state.set({ exception: { ...pending, usedAt: node } });
  }
}
