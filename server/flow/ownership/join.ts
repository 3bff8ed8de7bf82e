// States with the same signature agree on all that is judged, and are joined. Everything else that they know, such as
// a flag's value, survives only where they agree on it: so a flag that decides ownership is kept, and one that does
// not is forgotten.
import type { Node } from "../../../runtime/c";
import type { Cell, State } from "./state";
import { type Facts, hull, type Id, matters, type Range, type Reference } from "./values";

export interface Namer {
  fresh(): Id;
  numberOf(node: Node): number;
}

export function signatureOf(state: State, namer: Namer): string {
  const { exception, onEntry, attachment, sections, doubtful, mishap } = state.status;
  const unseen = typeof exception === "object" && !exception.observed && namer.numberOf(exception.failure.node);
  const thrown =
    typeof exception === "object" ? `${exception.failure.kind}${unseen}${exception.usedAt ? "u" : ""}` : exception;
  const parts: string[] = [];
  const names = new Map<Id, string>();
  const describe = (holder: string, id: Id): void => {
    const facts = state.of(id);
    const earlier = id < 0 ? `g${id}` : names.get(id);
    if (earlier === undefined) names.set(id, holder);
    if (facts.reference && matters(facts)) parts.push(`${holder}=${earlier ?? summarise(facts.reference, namer)}`);
    else if (facts.failure && facts.high === 0 && facts.failure.kind === "absent") parts.push(`${holder}=absent`);
  };
  for (const [register, id] of [...state.registers].sort(([left], [right]) => left - right))
    describe(`r${register}`, id);
  for (const { base, key, value } of state.cells.values())
    describe(`${base < 0 ? base : (names.get(base) ?? "")}.${key}`, value);
  for (const [id, facts] of state.facts) {
    if (id < 0 && facts.reference && matters(facts)) parts.push(`g${id}=${summarise(facts.reference, namer)}`);
    else if (state.isUnjudgedRoot(id)) parts.push(`g${id}=?`);
  }
  return `${thrown} ${onEntry} ${attachment} ${sections} ${doubtful === true} ${mishap !== undefined} ${parts.sort().join()}`;
}

function summarise({ origin, count, slack, dead, given, shared }: Reference, namer: Namer): string {
  return `${namer.numberOf(origin)}/${count}/${slack}/${dead?.how ?? given?.how}/${shared === true}`;
}

/** Widens `into` to cover `other`; true if that changed it. `widening` gives up on bounds that move, so loops settle. */
export function join(into: State, other: State, namer: Namer, widening: boolean): boolean {
  const before = into.copy();
  const pairs = new Map<string, Id>();
  const partners = new Map<Id, Id>();
  const results: [Id, Id, Id][] = [];
  let changed = false;

  const pair = (left: Id, right: Id): Id => {
    let id = pairs.get(`${left} ${right}`);
    if (id !== undefined) return id;
    id = left === right && left < 0 ? left : left < 0 || partners.has(left) ? namer.fresh() : left;
    if (id === left) partners.set(left, right);
    else changed = true;
    pairs.set(`${left} ${right}`, id);
    results.push([id, left, right]);
    return id;
  };
  /** For a value that others only refer to: it survives if both sides mean the same by it. */
  const same = (left: Id | undefined, right: Id | undefined): boolean =>
    left === undefined || right === undefined
      ? left === right
      : left < 0
        ? left === right
        : (partners.get(left) ?? right) === right && pair(left, right) === left;

  for (const id of new Set([...before.facts.keys(), ...other.facts.keys()])) if (id < 0) pair(id, id);
  for (const [register, left] of before.registers) {
    const right = other.registers.get(register);
    if (right === undefined) changed = into.registers.delete(register);
    else into.registers.set(register, pair(left, right));
  }
  into.cells.clear();
  const counterpart = (id: Id): Id | undefined => (id < 0 ? id : partners.get(id));
  let waiting: readonly Cell[] = [...before.cells.values()];
  for (let size = -1; size !== waiting.length; ) {
    size = waiting.length;
    waiting = waiting.filter((cell) => {
      const [base, second] = [counterpart(cell.base), cell.other === undefined ? undefined : counterpart(cell.other)];
      const match =
        base === undefined || (cell.other !== undefined && second === undefined)
          ? undefined
          : other.cell(base, cell.key, second);
      if (match) into.put({ ...cell, value: pair(cell.value, match.value), stored: cell.stored || match.stored });
      return !match;
    });
  }
  changed ||= waiting.length > 0;

  into.facts.clear();
  for (const [id, left, right] of results) {
    const facts = joinFacts(before.of(left), other.of(right), same, widening);
    changed ||= facts !== before.of(left);
    into.facts.set(id, facts);
  }
  // What was owned through a cell that only one side has cannot be followed any further.
  const lost = waiting.some(({ value }) => matters(before.of(value)) && !partners.has(value));
  const [surplus, guarded] = [
    lost || before.status.surplus || other.status.surplus,
    before.status.guarded || other.status.guarded,
  ];
  changed ||= !surplus !== !before.status.surplus || !guarded !== !before.status.guarded;
  into.set({ surplus, guarded });
  return changed;
}

type Same = (left: Id | undefined, right: Id | undefined) => boolean;

/** Gives `left` itself if it already covers `right`. */
function joinFacts(left: Facts, right: Facts, same: Same, widening: boolean): Facts {
  const isNull = (facts: Facts): boolean => facts.high === 0 && facts.low === 0;
  const joined: Facts = {
    ...widened(left, hull(left, right), widening),
    reference: isNull(right)
      ? left.reference
      : isNull(left)
        ? lenderless(right.reference, left)
        : joinReferences(left.reference, right.reference, same),
    address:
      left.address?.offset === right.address?.offset && same(left.address?.base, right.address?.base)
        ? left.address
        : undefined,
    within: same(left.within, right.within) ? left.within : undefined,
    itemOf:
      same(left.itemOf?.container, right.itemOf?.container) && same(left.itemOf?.index, right.itemOf?.index)
        ? left.itemOf
        : undefined,
    home: left.home?.holder === right.home?.holder && same(left.home?.base, right.home?.base) ? left.home : undefined,
    test:
      left.test?.operator === right.test?.operator &&
      same(left.test?.left, right.test?.left) &&
      same(left.test?.right, right.test?.right)
        ? left.test
        : undefined,
    failure: left.failure === right.failure || right.low > 0 ? left.failure : undefined,
    untyped: left.untyped && (right.untyped || isNull(right)) ? true : undefined,
    vague: left.vague || right.vague,
    arbitrary: left.arbitrary && right.arbitrary ? true : undefined,
    holdsArguments: left.holdsArguments && right.holdsArguments ? true : undefined,
    mutable: left.mutable && right.mutable ? true : undefined,
    checks: same(left.checks, right.checks) ? left.checks : undefined,
  };
  const keys = Object.keys(joined) as (keyof Facts)[];
  return keys.every((key) => (joined[key] || undefined) === (left[key] || undefined)) ? left : joined;
}

function lenderless(reference: Reference | undefined, left: Facts): Reference | undefined {
  if (!reference || matters({ ...left, high: 1, reference })) return undefined;
  return reference.lender === undefined ? reference : { ...reference, lender: undefined, key: undefined };
}

function joinReferences(left: Reference | undefined, right: Reference | undefined, same: Same): Reference | undefined {
  if (!left || !right || left.count !== right.count || left.resource !== right.resource) return undefined;
  const isLent = ({ source }: Reference): boolean =>
    source === "borrowed" || source === "argument" || source === "constant";
  if (left.source !== right.source && !(isLent(left) && isLent(right))) return undefined;
  const keepsLender = left.lender === undefined || (same(left.lender, right.lender) && same(left.key, right.key));
  const slack = Math.max(left.slack, right.slack);
  if (keepsLender && slack === left.slack && (left.shared || !right.shared)) return left;
  return {
    ...left,
    slack,
    shared: left.shared || right.shared,
    ...(keepsLender ? {} : { lender: undefined, key: undefined }),
  };
}

function widened(old: Range, range: Range, widening: boolean): Range {
  if (!widening || (range.low >= -1 && range.high <= 1)) return range;
  return {
    low: range.low < old.low ? Number.NEGATIVE_INFINITY : range.low,
    high: range.high > old.high ? Number.POSITIVE_INFINITY : range.high,
    nonZero: range.nonZero,
  };
}
