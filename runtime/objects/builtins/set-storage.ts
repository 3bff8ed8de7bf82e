import type { Task } from "../../machine/task";
import { compare, forEach, hashAs, PyAny, PyDict, type Visitor } from "../core";

export interface SetEntry {
  readonly key: PyAny;
  readonly hash: bigint;
}

const DELETED = "deleted";
type Bucket = SetEntry | typeof DELETED | undefined;

const SMALLEST_TABLE = 8;
const NEIGHBOURS = 9;

const emptyTable = (size: number): Bucket[] => new Array<Bucket>(size).fill(undefined);
const isEntry = (bucket: Bucket): bucket is SetEntry => typeof bucket === "object";

/** The buckets that a hash tries, in order: a short run of neighbours, then a jump that draws on its higher bits. */
function* probes(hash: bigint, size: number): Generator<number, never> {
  let rest = BigInt.asUintN(64, hash);
  const mask = BigInt(size - 1);
  for (let start = Number(rest & mask); ; start = (start * 5 + 1 + Number(rest & mask)) % size) {
    const last = start + NEIGHBOURS < size ? start + NEIGHBOURS : start;
    for (let at = start; at <= last; at++) yield at;
    rest >>= 5n;
  }
}

/** A set or frozenset. Its table probes and grows as CPython's does, since that decides the order of iteration. */
export class PySet extends PyAny {
  size = 0;
  /** A frozenset's hash, once computed. */
  cachedHash: bigint | undefined;
  private table = emptyTable(SMALLEST_TABLE);
  /** Counts deleted buckets too. */
  private filled = 0;

  /** The smallest table lies inside the object. */
  get outgrownBytes(): number {
    return this.table.length > SMALLEST_TABLE ? 16 * this.table.length : 0;
  }
  private popPosition = 0;

  get frozen(): boolean {
    return this.type.isSubtype(this.py.types.frozenset);
  }

  /** Borrowed, in iteration order. */
  entries(): SetEntry[] {
    return this.table.filter(isEntry);
  }

  entryFrom(position: number): { entry: SetEntry; next: number } | undefined {
    for (let at = position; at < this.table.length; at++) {
      const entry = this.table[at];
      if (isEntry(entry)) return { entry, next: at + 1 };
    }
    return undefined;
  }

  /** Safe against changes on the way: the current scope holds each key. */
  *held(): Generator<SetEntry> {
    for (let found = this.entryFrom(0); found; found = this.entryFrom(found.next)) {
      this.py.hold(found.entry.key);
      yield found.entry;
    }
  }

  *has(key: PyAny, known?: bigint): Task<boolean> {
    const at = yield* this.locate(key, known ?? (yield* hashAs("set element", key)));
    return isEntry(this.table[at]);
  }

  *add(key: PyAny, known?: bigint): Task<void> {
    const code = known ?? (yield* hashAs("set element", key));
    const at = yield* this.locate(key, code);
    const previous = this.table[at];
    if (isEntry(previous)) return;
    key.incref();
    this.table[at] = { key, hash: code };
    this.size++;
    if (previous === undefined && ++this.filled * 5 >= (this.table.length - 1) * 3) this.grow();
  }

  /** Whether the key was there. */
  *discard(key: PyAny, known?: bigint): Task<boolean> {
    return this.removeAt(yield* this.locate(key, known ?? (yield* hashAs("set element", key)))) !== undefined;
  }

  pop(): PyAny | undefined {
    const found = this.entryFrom(this.popPosition % this.table.length) ?? this.entryFrom(0);
    if (!found) return undefined;
    this.popPosition = found.next;
    return this.removeAt(found.next - 1);
  }

  *update(source: PyAny): Task<void> {
    if (source instanceof PySet) return yield* this.merge(source);
    if (source instanceof PyDict && source.type === this.py.types.dict) this.reserve(source.size);
    yield* forEach(source, (key) => this.add(key));
  }

  /** After many removals, drops the marks that they left. */
  compact(): void {
    if (this.filled - this.size > (this.table.length - 1) / 4) this.grow();
  }

  swapContents(other: PySet): void {
    [this.table, other.table] = [other.table, this.table];
    [this.size, other.size] = [other.size, this.size];
    [this.filled, other.filled] = [other.filled, this.filled];
  }

  removeAll(): void {
    for (const { key } of this.entries()) this.py.adopt(key);
    this.table = emptyTable(SMALLEST_TABLE);
    this.size = 0;
    this.filled = 0;
  }

  override traverse(visit: Visitor): void {
    super.traverse(visit);
    for (const { key } of this.entries()) visit(key);
  }

  override clear(): void {
    super.clear();
    this.removeAll();
  }

  /** The bucket that holds the key, or else the one that it would go in. */
  private *locate(key: PyAny, code: bigint): Task<number> {
    const { table, py } = this;
    const sequence = probes(code, table.length);
    let reusable: number | undefined;
    for (;;) {
      const at = sequence.next().value;
      const bucket = table[at];
      if (bucket === undefined) return reusable ?? at;
      if (bucket === DELETED) reusable = at;
      else if (bucket.key === key) return at;
      else if (bucket.hash === code) {
        const equal = yield* py.scope(() => compare(py.hold(bucket.key), key, "=="));
        // The comparison ran the user's code, which may have changed the set.
        if (table !== this.table || table[at] !== bucket) return yield* this.locate(key, code);
        if (equal) return at;
      }
    }
  }

  private removeAt(at: number): PyAny | undefined {
    const bucket = this.table[at];
    if (!isEntry(bucket)) return undefined;
    this.table[at] = DELETED;
    this.size--;
    this.py.adopt(bucket.key);
    return bucket.key;
  }

  private *merge(other: PySet): Task<void> {
    if (other === this || other.size === 0) return;
    this.reserve(other.size);
    if (this.filled > 0) {
      for (const entry of other.held()) yield* this.add(entry.key, entry.hash);
      return;
    }
    const entries = other.entries();
    for (const { key } of entries) key.incref();
    if (this.table.length === other.table.length && other.filled === other.size) this.table = [...other.table];
    else this.place(entries);
    this.size = other.size;
    this.filled = other.size;
  }

  private reserve(extra: number): void {
    if ((this.filled + extra) * 5 >= (this.table.length - 1) * 3) this.rebuild((this.size + extra) * 2);
  }

  private grow(): void {
    this.rebuild(this.size * (this.size > 50000 ? 2 : 4));
  }

  private rebuild(moreThan: number): void {
    let size = SMALLEST_TABLE;
    while (size <= moreThan) size *= 2;
    if (size === SMALLEST_TABLE && this.table.length === size && this.filled === this.size) return;
    const entries = this.entries();
    this.table = emptyTable(size);
    this.filled = this.size;
    this.place(entries);
  }

  private place(entries: readonly SetEntry[]): void {
    for (const entry of entries) {
      const sequence = probes(entry.hash, this.table.length);
      let at = sequence.next().value;
      while (this.table[at] !== undefined) at = sequence.next().value;
      this.table[at] = entry;
    }
  }
}
