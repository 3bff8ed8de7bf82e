// States with the same signature agree on all that is judged, and are joined. A signature is a 52-bit hash of a set of
// parts, since texts would cost more than the join. Two that collide would only be joined, as those beyond the limit are.
import type { Context } from "./context";
import { isZero } from "./ranges";
import type { Cell, State } from "./state";
import { type Facts, type Id, matters, type Reference } from "./values";

/** In blocks. */
const SMALL_HELPER = 24;
const HALF = 2 ** 26 - 1;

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

/** Of 30 bits, which the engine keeps without allocating. */
function mixed(first: number, second: number): number {
  const start = Math.imul(first + 0x27d4eb2f, 0x9e3779b1);
  const word = Math.imul(start ^ (start >>> 15) ^ second, 0x85ebca6b);
  return (word ^ (word >>> 13)) >> 2;
}

/** Two hashes of each part, summed so that the order of the parts does not count. */
class Hash {
  #first = 0;
  #second = 0;

  get value(): number {
    return this.#first * 2 ** 26 + this.#second;
  }

  add(tag: Tag, subject: number, detail: number): void {
    this.#first = (this.#first + mixed(mixed(tag, subject), detail)) & HALF;
    this.#second = (this.#second + mixed(mixed(detail, tag), subject)) & HALF;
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
  const { pending } = state;
  const { keys, values } = state.facts;
  let untested = false;
  // Few values count, so it is quicker to look for the places of those than to look at what every place holds.
  for (let position = 0; position < keys.length; position++) {
    const known = values[position] as Facts;
    if (known.reference === undefined && known.failure === undefined) continue;
    const id = keys[position] as Id;
    const isCounted = matters(known);
    if (!isCounted && known.failure === undefined) continue;
    if (!isCounted && known.failure === pending?.failure) untested ||= isInSomePlace(state, id);
    else if (isCounted || isZero(known)) addPlaces(hash, context, state, id, isCounted ? known.reference : undefined);
  }
  // A small helper often deals with each null argument in a way of its own, which its callers rely on.
  if (!context.entry && context.ir.blocks.length <= SMALL_HELPER) {
    for (const id of context.parameters) {
      if (state.roots.get(id)?.foreign && isZero(state.of(id))) hash.add(Tag.NullParameter, id, 0);
    }
  }
  hash.add(Tag.Fine, Number(!pending && state.status.silent !== undefined), 0);
  if (pending && !pending.observed && untested) {
    const { failure, usedAt } = pending;
    hash.add(
      Tag.Cause,
      context.numberOf(failure.node),
      mixed(context.numberOf(failure.kind), Number(usedAt !== undefined)),
    );
  }
  return hash.value;
}

function statusHash(context: Context, { status }: State): Hash {
  const { exception, onEntry, attachment, sections, doubtful } = status;
  const thrown =
    typeof exception === "object" ? 2 + Number(exception.observed) : Number(exception === "entry" && onEntry === "set");
  const thread = attachment === "" || attachment === "?" ? -1 : context.numberOf(attachment);
  const hash = new Hash();
  hash.add(Tag.Status, sections * 8 + thrown * 2 + Number(doubtful === true), thread);
  return hash;
}

function isInSomePlace({ registers, cells }: State, id: Id): boolean {
  return registers.values.includes(id) || cells.some(({ value }) => value === id);
}

/** A part for each place that holds the value, which is a counted reference or else the null of a failure. */
function addPlaces(hash: Hash, context: Context, state: State, id: Id, reference: Reference | undefined): void {
  const { keys, values } = state.registers;
  const { cells } = state;
  const description = reference ? describe(context, state, id, reference) : Tag.Absent;
  for (let position = values.indexOf(id); position >= 0; position = values.indexOf(id, position + 1))
    hash.add(Tag.Register, keys[position] as number, description);
  for (let position = 0; position < cells.length; position++) {
    const cell = cells[position] as Cell;
    if (cell.value === id)
      hash.add(Tag.Cell, mixed(nameOf(context, state, cell.base), context.numberOf(cell.key)), description);
  }
  if (id < 0 && reference) hash.add(Tag.Root, id, description);
}

function describe(context: Context, state: State, id: Id, { source, count, slack, dead }: Reference): number {
  const kind = mixed(context.numberOf(source), dead ? context.numberOf(dead.how) : -1);
  return mixed(mixed(nameOf(context, state, id), kind), count * 256 + slack);
}

/** Each value is known by the first of the places that hold it. */
function nameOf(context: Context, { registers: { keys, values }, cells }: State, id: Id): number {
  if (id < 0) return mixed(Tag.Root, id);
  let first = -1;
  for (let position = values.indexOf(id); position >= 0; position = values.indexOf(id, position + 1)) {
    const register = keys[position] as number;
    if (first < 0 || register < first) first = register;
  }
  if (first >= 0) return mixed(Tag.Register, first);
  for (let position = 0; position < cells.length; position++) {
    const cell = cells[position] as Cell;
    if (cell.value === id) return mixed(mixed(Tag.Cell, Math.min(cell.base, 0)), context.numberOf(cell.key));
  }
  return Tag.Unnamed;
}
