// Comparisons, and what taking a branch on one teaches.
import type { Node } from "../../../runtime/c";
import type { Context } from "./context";
import {
  type Comparison,
  intersection,
  isExact,
  isZero,
  MIRROR,
  mayBeZero,
  NEGATION,
  NULL,
  narrowed,
  type Range,
  sameRange,
} from "./ranges";
import { amend, forget, inspect, referenceOf } from "./references";
import { revised, type State } from "./state";
import { copyOf, type Facts, type Id, type Test } from "./values";

/** The result of an operation, which is the same value each time that it is done on the same operands. */
export function remembered(
  context: Context,
  state: State,
  key: string,
  [base, other]: readonly [Id, Id?],
  facts: Facts,
): Id {
  const known = state.cell(base, key, other)?.value;
  if (known !== undefined) return known;
  const value = context.make(state, facts);
  state.put({ base, other, key, value });
  return value;
}

export function compare(context: Context, state: State, test: Test): Id {
  const { operator, left, right } = test;
  if (left === right && (operator === "==" || operator === "!=") && test.ordered)
    return context.number(Number(operator === "=="));
  const first = state.of(left);
  const second = state.of(right);
  const isDecided = isExact(first) && isExact(second) && (test.ordered || isZero(first) || isZero(second));
  if (isDecided && !first.failure && !second.failure)
    return context.number(Number(narrowed(first, operator, second) !== undefined));
  return context.make(state, { low: 0, high: 1, test });
}

/** Narrows the state to the paths on which the value is true, or false. False if there are none. */
export function assume(context: Context, state: State, id: Id, truth: boolean, node: Node): boolean {
  const { test, checks } = state.of(id);
  const operator = truth ? "!=" : "==";
  if (!test) notice(state, id, operator, NULL, node);
  else if (!relate(context, state, truth ? test : negated(test), node)) return false;
  if (checks && truth && checks.type) state.update(checks.subject, { type: checks.type });
  // If one operand of a number slot is not of the type, the other is.
  if (checks && !truth && context.operands.includes(checks.subject))
    for (const operand of context.operands) inspect(state, operand);
  return restrict(state, id, narrowed(state.of(id), operator, NULL));
}

function negated({ operator, left, right, ordered }: Test): Test {
  return { operator: NEGATION[operator], left, right, ordered };
}

type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };

/** False if the range is empty. */
export function restrict(state: State, id: Id, range: Range | undefined): boolean {
  const facts = state.of(id);
  if (!range) return false;
  if (sameRange(range, facts)) return true;
  const { failure, home, unseen } = facts;
  const isDecided = mayBeZero(facts) && (isZero(range) || !mayBeZero(range));
  // An empty field or an omitted argument that the code has tested for is its own business.
  const isOwnAffair =
    home !== undefined || failure?.isGuessed === true || failure?.name === "optional" || failure?.name === "exhausted";
  const keepsFailure = !isDecided || (isZero(range) && !isOwnAffair);
  const tested = facts.tested || (isDecided && facts.reference !== undefined);
  const narrower: Mutable<Facts> = copyOf(facts);
  narrower.low = range.low;
  narrower.high = range.high;
  narrower.nonZero = range.nonZero;
  narrower.failure = keepsFailure ? failure : undefined;
  narrower.tested = tested;
  state.facts.set(id, narrower);
  if (home?.holder) state.set({ guarded: true });
  if (failure?.name === "optional" && !isZero(range)) {
    // Most likely the arguments before it are there too.
    for (const [other, known] of state.facts) if (known.failure?.node === failure.node) state.update(other, NO_FAILURE);
  }
  // What is not positive and not zero has most likely been ruled out, as a count below zero is.
  if (facts.low < -1 && facts.high === 0 && range.high < 0 && !unseen) state.set({ doubtful: true });
  const { mishap, exception } = state.status;
  if (failure && isZero(range) && !isOwnAffair) state.set({ mishap: mishap ?? failure.kind });
  else if (unseen && (range.high < 0 || (isZero(range) && facts.high === 1)))
    state.set({ mishap: mishap ?? "call", exception: state.pending ? exception : "unknown", isSettled: false });
  // It may be a code that says which error there was.
  else if (unseen && isExact(range) && !isZero(range) && facts.high > 1 && !state.pending)
    state.set({ exception: "unknown", isSettled: false });
  return true;
}

const NO_FAILURE = { failure: undefined };

/** Narrows the state to the paths on which the comparison holds. False if there are none. */
export function relate(context: Context, state: State, test: Test, node: Node): boolean {
  const { operator, left, right, ordered } = test;
  const first = state.of(left);
  const second = state.of(right);
  const isEquality = operator === "==" || operator === "!=";
  if (isEquality && left === right) return operator === "==";
  if (operator === "!=" && (isSentinel(context, first, right) || isSentinel(context, second, left))) return false;
  if (isEquality && (first.test ?? first.checks) && isExact(second) && (second.low === 0 || second.low === 1))
    return assume(context, state, left, (operator === "==") === (second.low === 1), node);
  notice(state, left, operator, second, node);
  notice(state, right, MIRROR[operator], first, node);
  const isErrorValue = (facts: Facts): boolean => isExact(facts) && facts.low <= 0;
  if (ordered || (isEquality && (isErrorValue(first) || isErrorValue(second)))) {
    if (!restrict(state, left, narrowed(first, operator, second))) return false;
    if (!restrict(state, right, narrowed(second, MIRROR[operator], first))) return false;
  } else if (operator === "==") {
    if (!identify(context, state, left, right)) return false;
  } else if (!isEquality && isExact(first) && first.failure) {
    // An error value that is compared as unsigned may go either way.
    state.set({ doubtful: true });
  }
  return (
    (isEquality && isZero(second)) || (isExact(first) && isExact(second) && ordered) || agrees(context, state, test)
  );
}

function isSentinel(context: Context, facts: Facts, global: Id): boolean {
  const sentinel = facts.reference?.sentinel;
  return sentinel !== undefined && !mayBeZero(facts) && sentinel === context.globals.get(global)?.name;
}

/** Ranges have holes, so the outcome of a comparison is kept for when it comes again. */
function agrees(context: Context, state: State, { operator, left, right }: Test): boolean {
  const positive = operator === "==" || operator === "<" || operator === "<=";
  const key = positive ? operator : NEGATION[operator];
  if (operator === "==" && state.of(state.cell(left, "<", right)?.value ?? 0).low === 1) return false;
  const earlier = (state.cell(left, key, right) ?? (key === "==" ? state.cell(right, key, left) : undefined))?.value;
  if (earlier !== undefined && isExact(state.of(earlier))) return state.of(earlier).low === Number(positive);
  state.put({ base: left, other: right, key, value: context.number(Number(positive)) });
  return true;
}

/** Two pointers are equal, so a reference to one is a reference to the other, and counting either alone would mislead. */
function identify(context: Context, state: State, left: Id, right: Id): boolean {
  const common = intersection(state.of(left), state.of(right));
  if (!common || (context.globals.has(left) && context.globals.has(right))) return false;
  if (merge(context, state, left, right, common) || merge(context, state, right, left, common)) return true;
  for (const [id, other] of [
    [left, right],
    [right, left],
  ] as const) {
    restrict(state, id, common);
    inspect(state, id);
    const reference = referenceOf(state, id);
    // What could not be followed may be a new reference to `None`, to be given up under that name.
    if (!reference && context.globals.has(other)) amend(state, other, { backed: true });
    if (!reference || reference.source === "constant") continue;
    if (context.globals.has(other) && reference.count === 0) continue;
    if (reference.count !== 0) state.set({ surplus: true });
    forget(context, state, id);
  }
  return true;
}

/** Where the function has no stake in one of two equal pointers, the other stands for both. */
function merge(context: Context, state: State, id: Id, kept: Id, common: Range): boolean {
  const [reference, other] = [referenceOf(state, id), referenceOf(state, kept)];
  if (id < 0 || !reference || !other || context.globals.has(kept) || other.resource !== "reference") return false;
  if (reference.source !== "memory" || reference.count !== 0 || reference.slack > 0 || reference.exposed) return false;
  for (const [register, value] of state.registers) if (value === id) state.registers.set(register, kept);
  for (const cell of state.cells) if (cell.value === id) state.put(cell, kept);
  forget(context, state, id);
  restrict(state, kept, common);
  inspect(state, kept);
  amend(state, kept, { shared: true, backed: true });
  return true;
}

/** A test of a call's error value observes the failure if no successful result could pass it. */
function notice(state: State, id: Id, operator: Comparison, other: Range, node: Node): void {
  const pending = state.unnoticed(id);
  if (!pending) return;
  const observed = !narrowed(pending.failure.success, operator, other) || (operator[0] === "<" && other.high <= 0);
  const isUse = !observed && pending.failure.isData;
  state.set({ exception: revised(pending, { observed, usedAt: pending.usedAt ?? (isUse ? node : undefined) }) });
}

/** The value goes into a calculation or a call as an ordinary number. */
export function useAsData(state: State, id: Id, node: Node): void {
  if (state.pending?.observed !== false) return;
  const { test } = state.of(id);
  const pending = state.unnoticed(test && isZero(state.of(test.right)) && !/[<>]/.test(test.operator) ? test.left : id);
  if (pending?.failure.isData && !pending.usedAt) state.set({ exception: revised(pending, { usedAt: node }) });
}
