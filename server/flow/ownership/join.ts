// States with the same signature agree on all that is judged, and are joined. Everything else that they know, such as
// a flag's value, survives only where they agree on it: so a flag that decides ownership is kept, and one that does
// not is forgotten.
import type { Context } from "./context";
import { withDoubts } from "./doubts";
import { hull, isZero, mayBeZero, sameRange, widened } from "./ranges";
import { type Cell, State, type Status } from "./state";
import { joinUntested } from "./untested";
import { copyOf, type Facts, type FailureKind, type Id, isLent, matters, type Reference } from "./values";

/** In blocks. */
const SMALL_HELPER = 24;

/** What even the states beyond the limit are kept apart by. */
export function coarseSignatureOf({ status }: State): string {
  const { exception, onEntry, attachment, sections, doubtful } = status;
  const thrown =
    typeof exception === "object" ? exception.observed : exception === "entry" && onEntry === "set" ? onEntry : "";
  return `${thrown} ${attachment === "?" ? "" : attachment} ${sections} ${doubtful === true}`;
}

export function signatureOf(context: Context, state: State): string {
  const parts: string[] = [];
  const { pending } = state;
  let untested = false;
  /** Each value is known by the first of the places that hold it. */
  const nameOf = (id: Id): string => {
    if (id < 0) return `${id}`;
    let first: number | undefined;
    for (const [register, value] of state.registers) if (value === id) first = Math.min(first ?? register, register);
    if (first !== undefined) return `r${first}`;
    for (const { base, key, value } of state.cells.values()) if (value === id) return `${base < 0 ? base : ""}.${key}`;
    return "";
  };
  const describe = (id: Id): string | undefined => {
    const facts = state.of(id);
    if (facts.reference && matters(facts)) return `${nameOf(id)} ${describeReference(facts.reference)}`;
    if (facts.failure && facts.failure === pending?.failure) untested = true;
    else if (facts.failure && isZero(facts)) return "absent";
    return undefined;
  };
  for (const [register, id] of state.registers) {
    const description = describe(id);
    if (description) parts.push(`r${register}=${description}`);
  }
  for (const { base, key, value } of state.cells.values()) {
    const description = describe(value);
    if (description) parts.push(`${nameOf(base)}.${key}=${description}`);
  }
  for (const id of state.facts.keys()) if (id < 0 && matters(state.of(id))) parts.push(describe(id) ?? "");
  // A small helper often deals with each null argument in a way of its own, which its callers rely on.
  if (!context.entry && context.ir.blocks.length <= SMALL_HELPER)
    for (const id of context.parameters)
      if (state.roots.get(id)?.foreign && isZero(state.of(id))) parts.push(`${id}=null`);
  const cause =
    pending && !pending.observed && untested
      ? `${context.numberOf(pending.failure.node)} ${pending.failure.kind} ${pending.usedAt !== undefined}`
      : "";
  const isSilent = !pending && state.status.silent !== undefined;
  return `${coarseSignatureOf(state)} ${cause} ${isSilent} ${parts.sort().join()}`;
}

function describeReference({ source, count, slack, dead }: Reference): string {
  return `${source}/${count}/${slack}/${dead?.how}`;
}

/** Two ids make one number, since no function has this many values. */
const ID_RANGE = 2 ** 26;
const ANY_NULL = ID_RANGE / 2 - 1;

/** A state that covers both, or undefined if `left` already does. `widening` makes loops settle. */
export function joined(context: Context, left: State, right: State, widening: boolean): State | undefined {
  const result = new State(left.status, left.roots);
  const pairs = new Map<number, Id>();
  const partners = new Map<Id, Id>();
  const values: [joint: Id, left: Id, right: Id][] = [];
  let changed = false;

  const pair = (own: Id, other: Id): Id => {
    if (partners.get(own) === other) return own;
    // One null is as good as another, so `x ? x : NULL` is still `x`.
    const [isLeftNull, isRightNull] = [isZero(left.of(own)), isZero(right.of(other))];
    const key =
      (isLeftNull && !isRightNull ? ANY_NULL : own) * ID_RANGE + (isRightNull && !isLeftNull ? ANY_NULL : other);
    let id = pairs.get(key);
    if (id !== undefined && !(own < 0 && own === other)) return id;
    if (own < 0 ? own === other : !partners.has(own)) {
      id = own;
      partners.set(own, other);
    } else {
      id = context.fresh();
      changed = true;
    }
    pairs.set(key, id);
    values.push([id, own, other]);
    return id;
  };
  /** For a value that others only refer to: it survives if both sides mean the same by it. */
  const same: Same = (own, other) => {
    if (own === undefined || other === undefined || own < 0) return own === other;
    return (partners.get(own) ?? other) === other && pair(own, other) === own;
  };

  for (const { facts } of [left, right]) for (const id of facts.keys()) if (id < 0) pair(id, id);
  for (const [register, own] of left.registers) {
    const other = right.registers.get(register);
    if (other === undefined) changed = true;
    else result.registers.set(register, pair(own, other));
  }
  const counterpart = (id: Id): Id | undefined => (id < 0 ? id : partners.get(id));
  let unmatched: readonly (readonly [key: string, cell: Cell])[] = [...left.cells];
  for (let size = -1; size !== unmatched.length; ) {
    size = unmatched.length;
    unmatched = unmatched.filter(([key, cell]) => {
      const base = counterpart(cell.base);
      const second = cell.other === undefined ? undefined : counterpart(cell.other);
      const isKnown = base !== undefined && (cell.other === undefined || second !== undefined);
      const isAtSameKey = base === cell.base && second === cell.other;
      const match = isAtSameKey ? right.cells.get(key) : isKnown ? right.cell(base, cell.key, second) : undefined;
      if (!match) return true;
      const [value, stored] = [pair(cell.value, match.value), cell.stored || match.stored];
      result.cells.set(key, value === cell.value && !stored === !cell.stored ? cell : { ...cell, value, stored });
      return false;
    });
  }
  changed ||= unmatched.length > 0;

  let dropped = unmatched.some(([, { value }]) => mayExcuse(left.of(value)) && !partners.has(value));
  for (const [id, own, other] of values) {
    const facts = joinFacts(left.of(own), right.of(other), same, widening);
    changed ||= facts !== left.of(own);
    dropped ||= !facts.reference && (mayExcuse(left.of(own)) || mayExcuse(right.of(other)));
    result.facts.set(id, facts);
  }
  result.status = joinStatus(left.status, right.status, dropped);
  const added = right.lost.filter(
    ({ reference }) => !left.lost.some((own) => own.reference.origin === reference.origin),
  );
  result.lost = added.length > 0 ? [...left.lost, ...added] : left.lost;
  result.trail = result.status.mishap === left.status.mishap ? left.trail : right.trail;
  return changed || added.length > 0 || result.status !== left.status ? result : undefined;
}

/** Whether a reference that a join loses may be to an object that the function has under another name. */
function mayExcuse(facts: Facts): boolean {
  return matters(facts) && facts.reference?.source !== "new";
}

/** Of two ways to get somewhere, the likelier counts. */
function likelihoodOf(mishap: FailureKind | undefined): number {
  return mishap === undefined ? 3 : mishap === "unlikely" ? 0 : mishap === "allocation" ? 1 : 2;
}

export function joinStatus(left: Status, right: Status, dropped: boolean): Status {
  const surplus = dropped || left.surplus || right.surplus;
  const calleeSurplus = left.calleeSurplus || right.calleeSurplus;
  const written = (left.written ?? 0) | (right.written ?? 0);
  const guarded = left.guarded || right.guarded;
  const isSettled = left.isSettled && right.isSettled;
  const attachment = left.attachment === right.attachment ? left.attachment : "?";
  const likelier = likelihoodOf(right.mishap) > likelihoodOf(left.mishap) ? right : left;
  const exception = joinExceptions(left, right, likelier);
  const onEntry = left.onEntry === right.onEntry ? left.onEntry : exception === "entry" ? "assumed" : undefined;
  const isSame =
    !isSettled === !left.isSettled &&
    !surplus === !left.surplus &&
    !calleeSurplus === !left.calleeSurplus &&
    !guarded === !left.guarded &&
    written === (left.written ?? 0) &&
    likelier === left;
  if (isSame && exception === left.exception && onEntry === left.onEntry && attachment === left.attachment) return left;
  return { ...likelier, exception, onEntry, surplus, calleeSurplus, written, guarded, attachment, isSettled };
}

function joinExceptions(left: Status, right: Status, likelier: Status): Status["exception"] {
  const [own, other] = [left.exception, right.exception];
  if (typeof own === "object" && typeof other === "object")
    return own.observed && other.observed && own.hearsay !== other.hearsay
      ? own.hearsay
        ? own
        : other
      : own.observed || (!own.usedAt && !own.others && !other.usedAt && !other.kept)
        ? likelier.exception
        : joinUntested(own, other);
  const isClear = ({ exception, onEntry }: Status): boolean =>
    exception === "none" || (exception === "entry" && !!onEntry);
  return own === other ? own : isClear(left) && isClear(right) ? "entry" : "unknown";
}

type Same = (left: Id | undefined, right: Id | undefined) => boolean;

/** Gives `left` itself if it already covers `right`. */
function joinFacts(left: Facts, right: Facts, same: Same, widening: boolean): Facts {
  const isLinked =
    left.address ?? left.within ?? left.itemOf ?? left.home ?? left.test ?? left.checks ?? left.reference?.lender;
  if (left === right && isLinked === undefined) return left;
  const range = widening ? widened(left, hull(left, right)) : hull(left, right);
  /** What is said of an object holds of null too. */
  const [own, other] = [isZero(left) ? right : left, isZero(right) ? left : right];
  const { address, itemOf, home, test, checks } = left;
  const reference = joinReferences(left, right, same);
  const known: Omit<Facts, "low" | "high"> = {
    reference,
    address:
      address?.offset === right.address?.offset && same(address?.base, right.address?.base) ? address : undefined,
    within: same(left.within, right.within) ? left.within : undefined,
    itemOf:
      same(itemOf?.container, right.itemOf?.container) && same(itemOf?.index, right.itemOf?.index) ? itemOf : undefined,
    home: home?.holder === right.home?.holder && same(home?.base, right.home?.base) ? home : undefined,
    test:
      test?.operator === right.test?.operator &&
      same(test?.left, right.test?.left) &&
      same(test?.right, right.test?.right)
        ? test
        : undefined,
    checks: checks?.type === right.checks?.type && same(checks?.subject, right.checks?.subject) ? checks : undefined,
    failure: joinFailures(left, right),
    foreign: own.foreign && other.foreign,
    untyped: own.untyped && other.untyped,
    type: own.type === other.type ? own.type : undefined,
    tested: left.tested || right.tested,
    escaped: left.escaped || right.escaped || (!reference && (left.reference ?? right.reference) !== undefined),
    unseen: left.unseen || right.unseen || !sameRange(left, right),
    mayBeMarker: left.mayBeMarker || right.mayBeMarker,
  };
  const isSame =
    sameRange(left, range) &&
    known.reference === left.reference &&
    known.address === address &&
    known.within === left.within &&
    known.itemOf === itemOf &&
    known.home === home &&
    known.test === test &&
    known.checks === checks &&
    known.failure === left.failure &&
    known.type === left.type &&
    !known.foreign === !left.foreign &&
    !known.untyped === !left.untyped &&
    !known.tested === !left.tested &&
    !known.escaped === !left.escaped &&
    !known.mayBeMarker === !left.mayBeMarker &&
    !known.unseen === !left.unseen;
  return isSame ? left : Object.assign(copyOf(range), known);
}

/** A null that stands for a failure on one side, and is the code's own on the other, is not judged. */
function joinFailures(left: Facts, right: Facts): Facts["failure"] {
  if (left.failure && right.failure) return left.failure;
  if (left.tested || right.tested) return undefined;
  return left.failure && !mayBeZero(right) ? left.failure : !mayBeZero(left) ? right.failure : undefined;
}

function joinReferences(first: Facts, second: Facts, same: Same): Reference | undefined {
  const [left, right] = [first.reference, second.reference];
  if (isZero(second)) return matters(first) ? undefined : left;
  if (isZero(first)) return !right || matters(second) ? undefined : { ...right, lender: undefined, key: undefined };
  if (!left || !right || left.count !== right.count || left.resource !== right.resource) return undefined;
  if (left.dead?.how !== right.dead?.how) return undefined;
  // In `self->field ? self->field : Py_None`, whatever the default needs, the result needs.
  if (left.count === 0 && left.source === "memory" && isLent(right))
    return { ...right, lender: undefined, key: undefined, shared: true, exposed: left.exposed || right.exposed };
  const isRightLent = isLent(right) || (right.count === 0 && right.source === "memory");
  if (left.source !== right.source && !(isLent(left) && isRightLent)) return undefined;
  const keepsLender = left.lender === undefined || (same(left.lender, right.lender) && same(left.key, right.key));
  const slack = Math.max(left.slack, right.slack);
  const [doubts, exposed] = [withDoubts(left.doubts, right.doubts), left.exposed || right.exposed];
  const isAsSure = doubts === left.doubts && !exposed === !left.exposed;
  if (keepsLender && isAsSure && slack === left.slack && (left.shared || !right.shared)) return left;
  const loan = keepsLender ? {} : { lender: undefined, key: undefined };
  return { ...left, slack, doubts, exposed, shared: left.shared || right.shared, ...loan };
}
