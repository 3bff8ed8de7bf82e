// Joins two states of the same signature. What they know beyond that, such as a flag's value, survives only where they
// agree on it: so a flag that decides ownership is kept, and one that does not is forgotten.
import type { Context } from "./context";
import { withDoubts } from "./doubts";
import { IdMap } from "./id-map";
import { Pairing } from "./pairing";
import { hull, isFlag, isZero, mayBeZero, type Range, sameRange, widened } from "./ranges";
import { type Cell, refilled, restated, State, type Status } from "./state";
import { joinUntested } from "./untested";
import { amended, type Facts, type FailureKind, type Id, isLent, matters, type Reference, type Whole } from "./values";

/** A state that covers both, or undefined if `left` already does. Given the counters, it widens, so that loops settle. */
export function joined(
  context: Context,
  left: State,
  right: State,
  counters: ReadonlySet<number> | undefined,
): State | undefined {
  const pairing = new Pairing(context, left, right);
  pairing.pairRoots(left);
  pairing.pairRoots(right);
  const registers = new IdMap<Id>();
  const { keys, values } = left.registers;
  const { keys: otherKeys, values: otherValues } = right.registers;
  for (let position = 0; position < keys.length; position++) {
    const register = keys[position] as number;
    // Paths that parted a little earlier still have most things in the same order.
    const other = otherKeys[position] === register ? otherValues[position] : right.registers.get(register);
    if (other !== undefined) registers.add(register, pairing.pair(values[position] as Id, other));
  }
  const cells: Cell[] = [];
  const unmatched = joinCells(pairing, cells);
  let changed = registers.size < keys.length || unmatched.length > 0;

  let dropped = unmatched.some(({ value }) => mayExcuse(left.of(value)) && pairing.partners.get(value) === undefined);
  const { ids, owns, others } = pairing;
  // Joining a pair may add others.
  for (let position = 0; position < ids.length; position++) {
    const own = owns[position] as Facts;
    const other = others[position] as Facts;
    if (own === other && keepsLinks(own, pairing)) continue;
    const range = hull(own, other);
    const widens = counters && (!isFlag(range) || isCounter(counters, registers, ids[position] as Id));
    const joint = joinFacts(own, other, pairing, widens ? widened(own, range) : range);
    changed ||= joint !== own;
    dropped ||= !joint.reference && (mayExcuse(own) || mayExcuse(other));
    owns[position] = joint;
  }
  const status = joinStatus(left.status, right.status, dropped);
  const added = right.lost.filter(
    ({ reference }) => !left.lost.some((own) => own.reference.origin === reference.origin),
  );
  if (!changed && !pairing.hasNewIds && added.length === 0 && status === left.status) return undefined;
  const result = new State(status, left.roots, registers, new IdMap(ids, owns), cells);
  result.lost = added.length > 0 ? [...left.lost, ...added] : left.lost;
  result.trail = status.mishap === left.status.mishap ? left.trail : right.trail;
  return result;
}

function isCounter(counters: ReadonlySet<number>, { keys, values }: IdMap<Id>, id: Id): boolean {
  return counters.has(keys[values.indexOf(id)] ?? -1);
}

/** A branch whose two ways meet again decides nothing, so the joint path has taken neither. */
export function forgetFork(left: State, right: State): void {
  const own = left.trail;
  const other = right.trail;
  if (!own || !other || own.node !== other.node || own.previous !== other.previous || own.step === other.step) return;
  left.trail = own.previous;
  right.trail = own.previous;
}

/** Adds to `joint` the cells that both sides have, and gives the rest of the left side's. */
function joinCells(pairing: Pairing, joint: Cell[]): readonly Cell[] {
  const { right } = pairing;
  let unmatched = pairing.left.cells;
  // A cell's base may be the value of a later one.
  for (let hasMore = true; hasMore; ) {
    const cells = unmatched;
    const rest: Cell[] = [];
    let lacksBase = false;
    for (let position = 0; position < cells.length; position++) {
      const cell = cells[position] as Cell;
      const base = cell.base < 0 ? cell.base : pairing.counterpart(cell.base);
      const second = cell.other === undefined ? undefined : pairing.counterpart(cell.other);
      const isKnown = base !== undefined && (cell.other === undefined || second !== undefined);
      const isShared = right.cells[position] === cell && base === cell.base && second === cell.other;
      const match = isShared ? cell : isKnown ? right.cell(base, cell.key, second) : undefined;
      if (!match) {
        rest.push(cell);
        lacksBase ||= !isKnown;
        continue;
      }
      const value = pairing.pair(cell.value, match.value);
      const stored = cell.stored || match.stored;
      const isSame = value === cell.value && !stored === !cell.stored;
      joint.push(isSame ? cell : refilled(cell, value, stored));
    }
    hasMore = lacksBase && rest.length < cells.length;
    unmatched = rest;
  }
  return unmatched;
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
  const joint = { exception, onEntry, surplus, calleeSurplus, written, guarded, attachment, isSettled };
  return restated(likelier, joint);
}

function joinExceptions(left: Status, right: Status, likelier: Status): Status["exception"] {
  const own = left.exception;
  const other = right.exception;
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

/** Whether the values that these facts refer to are the same on both sides. */
function keepsLinks(facts: Facts, pairing: Pairing): boolean {
  const { reference, address, within, itemOf, home, test, checks } = facts;
  const isLoan = reference?.lender !== undefined && !isZero(facts);
  return (
    (!isLoan || (pairing.isShared(reference.lender) && pairing.isShared(reference.key))) &&
    (!address || pairing.isShared(address.base)) &&
    (within === undefined || pairing.isShared(within)) &&
    (!itemOf || (pairing.isShared(itemOf.container) && pairing.isShared(itemOf.index))) &&
    (!home || pairing.isShared(home.base)) &&
    (!test || (pairing.isShared(test.left) && pairing.isShared(test.right))) &&
    (!checks || pairing.isShared(checks.subject))
  );
}

/** Gives `left` itself if it already covers `right`. */
function joinFacts(left: Facts, right: Facts, pairing: Pairing, range: Range): Facts {
  const { address, within, itemOf, home, test, checks } = left;
  /** What is said of an object holds of null too. */
  const own = isZero(left) ? right : left;
  const other = isZero(right) ? left : right;
  const reference = joinReferences(left, right, pairing);
  const joint: Whole<Facts> = {
    low: range.low,
    high: range.high,
    nonZero: range.nonZero,
    reference,
    address:
      address && address.offset === right.address?.offset && pairing.same(address.base, right.address.base)
        ? address
        : undefined,
    within: within !== undefined && pairing.same(within, right.within) ? within : undefined,
    itemOf:
      itemOf &&
      pairing.same(itemOf.container, right.itemOf?.container) &&
      pairing.same(itemOf.index, right.itemOf?.index)
        ? itemOf
        : undefined,
    home: home && home.holder === right.home?.holder && pairing.same(home.base, right.home?.base) ? home : undefined,
    test:
      test &&
      test.operator === right.test?.operator &&
      pairing.same(test.left, right.test.left) &&
      pairing.same(test.right, right.test.right)
        ? test
        : undefined,
    checks:
      checks && checks.type === right.checks?.type && pairing.same(checks.subject, right.checks?.subject)
        ? checks
        : undefined,
    failure: joinFailures(left, right),
    foreign: own.foreign && other.foreign,
    untyped: own.untyped && other.untyped,
    type: own.type === other.type ? own.type : undefined,
    tested: left.tested || right.tested,
    escaped: left.escaped || right.escaped || (!reference && (left.reference ?? right.reference) !== undefined),
    unseen: left.unseen || right.unseen || !sameRange(left, right),
    mayBeMarker: left.mayBeMarker || right.mayBeMarker,
    answers: left.answers ?? right.answers,
  };
  const isSame =
    sameRange(left, joint) &&
    reference === left.reference &&
    joint.address === address &&
    joint.within === within &&
    joint.itemOf === itemOf &&
    joint.home === home &&
    joint.test === test &&
    joint.checks === checks &&
    joint.failure === left.failure &&
    joint.type === left.type &&
    joint.answers === left.answers &&
    !joint.foreign === !left.foreign &&
    !joint.untyped === !left.untyped &&
    !joint.tested === !left.tested &&
    !joint.escaped === !left.escaped &&
    !joint.mayBeMarker === !left.mayBeMarker &&
    !joint.unseen === !left.unseen;
  return isSame ? left : joint;
}

/** A null that stands for a failure on one side, and is the code's own on the other, is not judged. */
function joinFailures(left: Facts, right: Facts): Facts["failure"] {
  if (left.failure && right.failure) return left.failure;
  if (left.tested || right.tested) return undefined;
  return left.failure && !mayBeZero(right) ? left.failure : !mayBeZero(left) ? right.failure : undefined;
}

const NO_LOAN = { lender: undefined, key: undefined };

function joinReferences(first: Facts, second: Facts, pairing: Pairing): Reference | undefined {
  const left = first.reference;
  const right = second.reference;
  if (isZero(second)) return matters(first) ? undefined : left;
  if (isZero(first)) return !right || matters(second) ? undefined : amended(right, NO_LOAN);
  if (!left || !right || left.count !== right.count || left.resource !== right.resource) return undefined;
  if (left.dead?.how !== right.dead?.how) return undefined;
  // In `self->field ? self->field : Py_None`, whatever the default needs, the result needs.
  if (left.count === 0 && left.source === "memory" && isLent(right))
    return amended(right, { lender: undefined, key: undefined, shared: true, exposed: left.exposed || right.exposed });
  const isRightLent = isLent(right) || (right.count === 0 && right.source === "memory");
  if (left.source !== right.source && !(isLent(left) && isRightLent)) return undefined;
  const keepsLender =
    left.lender === undefined || (pairing.same(left.lender, right.lender) && pairing.same(left.key, right.key));
  const slack = Math.max(left.slack, right.slack);
  const doubts = right.doubts ? withDoubts(left.doubts, right.doubts) : left.doubts;
  const exposed = left.exposed || right.exposed;
  const sentinel = left.sentinel === right.sentinel ? left.sentinel : undefined;
  const isAsSure = doubts === left.doubts && !exposed === !left.exposed && sentinel === left.sentinel;
  if (keepsLender && isAsSure && slack === left.slack && (left.shared || !right.shared)) return left;
  const joint = amended(left, { slack, doubts, exposed, sentinel, shared: left.shared || right.shared });
  return keepsLender ? joint : amended(joint, NO_LOAN);
}
