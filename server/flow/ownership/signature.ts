// States with the same signature agree on all that is judged, and are joined. A signature is a 52-bit hash of a set of
// parts, since texts would cost more than the join. Two that collide would only be joined, as those beyond the limit are.
import type { Context } from "./context";
import { isZero } from "./ranges";
import type { Cell, State } from "./state";
import { type Facts, type Id, matters } from "./values";

/** In blocks. */
const SMALL_HELPER = 24;

/** What a part, or a name within one, is of. */
enum Tag {
  Status = 1,
  Cause,
  Fine,
  Register,
  Cell,
  Root,
  Unnamed,
  Absent,
  NullParameter,
}

/** Two independent 32-bit hashes of each part, summed so that the order of the parts does not count. */
class Hash {
  #first = 0;
  #second = 0;
  #firstSum = 0;
  #secondSum = 0;

  get value(): number {
    return (this.#firstSum >>> 6) * 2 ** 26 + (this.#secondSum >>> 6);
  }

  add(word: number): void {
    const first = Math.imul(this.#first ^ word, 0x9e3779b1);
    const second = Math.imul((this.#second + word) | 0, 0x85ebca6b);
    this.#first = ((first ^ (first >>> 15)) + 1) | 0;
    this.#second = ((second ^ (second >>> 13)) + 1) | 0;
  }

  endPart(): void {
    this.add(0x27d4eb2f);
    this.add(0x165667b1);
    this.#firstSum = (this.#firstSum + this.#first) | 0;
    this.#secondSum = (this.#secondSum + this.#second) | 0;
    this.#first = 0;
    this.#second = 0;
  }
}

/** What even the states beyond the limit are kept apart by. */
export function coarseSignatureOf(context: Context, state: State): number {
  return statusHash(context, state).value;
}

export function signatureOf(context: Context, state: State): number {
  const hash = statusHash(context, state);
  // Nothing is reported on a path that rests on a guess, so what it owns need not keep it apart.
  if (state.status.doubtful) return hash.value;
  const { pending, registers, cells, facts } = state;
  let untested = false;
  for (let position = 0; position < registers.keys.length; position++) {
    const id = registers.values[position] as Id;
    const known = state.of(id);
    if (isUntested(state, known)) untested = true;
    else if (isJudged(known)) {
      hash.add(Tag.Register);
      hash.add(registers.keys[position] as number);
      describe(hash, context, state, id, known);
    }
  }
  for (let position = 0; position < cells.length; position++) {
    const { base, key, value } = cells[position] as Cell;
    const known = state.of(value);
    if (isUntested(state, known)) untested = true;
    else if (isJudged(known)) {
      hash.add(Tag.Cell);
      name(hash, context, state, base);
      hash.add(context.numberOf(key));
      describe(hash, context, state, value, known);
    }
  }
  for (let position = 0; position < facts.keys.length; position++) {
    const id = facts.keys[position] as Id;
    const known = facts.values[position] as Facts;
    if (id < 0 && matters(known)) describe(hash, context, state, id, known);
  }
  // A small helper often deals with each null argument in a way of its own, which its callers rely on.
  if (!context.entry && context.ir.blocks.length <= SMALL_HELPER) {
    for (const id of context.parameters) {
      if (!state.roots.get(id)?.foreign || !isZero(state.of(id))) continue;
      hash.add(Tag.NullParameter);
      hash.add(id);
      hash.endPart();
    }
  }
  hash.add(Tag.Fine);
  hash.add(Number(!pending && state.status.silent !== undefined));
  if (pending && !pending.observed && untested) {
    hash.add(Tag.Cause);
    hash.add(context.numberOf(pending.failure.node));
    hash.add(context.numberOf(pending.failure.kind));
    hash.add(Number(pending.usedAt !== undefined));
  }
  hash.endPart();
  return hash.value;
}

function statusHash(context: Context, { status }: State): Hash {
  const { exception, onEntry, attachment, sections, doubtful } = status;
  const thrown =
    typeof exception === "object" ? exception.observed : exception === "entry" && onEntry === "set" ? onEntry : "";
  const hash = new Hash();
  hash.add(Tag.Status);
  hash.add(context.numberOf(thrown));
  hash.add(context.numberOf(attachment === "?" ? "" : attachment));
  hash.add(sections);
  hash.add(Number(doubtful === true));
  hash.endPart();
  return hash;
}

/** It is the error value of the pending failure. */
function isUntested(state: State, known: Facts): boolean {
  return known.failure !== undefined && known.failure === state.pending?.failure && !matters(known);
}

function isJudged(known: Facts): boolean {
  return known.reference !== undefined && !isZero(known)
    ? matters(known)
    : known.failure !== undefined && isZero(known);
}

/** Ends the part. */
function describe(hash: Hash, context: Context, state: State, id: Id, known: Facts): void {
  const { reference } = known;
  if (reference && !isZero(known)) {
    name(hash, context, state, id);
    hash.add(context.numberOf(reference.source));
    hash.add(reference.count);
    hash.add(reference.slack);
    hash.add(reference.dead ? context.numberOf(reference.dead.how) : -1);
  } else hash.add(Tag.Absent);
  hash.endPart();
}

/** Each value is known by the first of the places that hold it. */
function name(hash: Hash, context: Context, { registers: { keys, values }, cells }: State, id: Id): void {
  if (id < 0) {
    hash.add(Tag.Root);
    hash.add(id);
    return;
  }
  let first = -1;
  for (let position = values.indexOf(id); position >= 0; position = values.indexOf(id, position + 1)) {
    const register = keys[position] as number;
    if (first < 0 || register < first) first = register;
  }
  const cell = first < 0 ? cells.find(({ value }) => value === id) : undefined;
  hash.add(first >= 0 ? Tag.Register : cell ? Tag.Cell : Tag.Unnamed);
  hash.add(cell ? Math.min(cell.base, 0) : first);
  if (cell) hash.add(context.numberOf(cell.key));
}
