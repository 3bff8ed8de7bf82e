import type { Task } from "../../machine/task";
import { type Borrowed, type Bound, PyAny, type Visitor } from "../object";
import { compare, hashAs } from "../protocols/compare";
import { PyStr } from "./str";

interface Entry {
  readonly key: PyAny;
  value: PyAny;
  /** Its key in the index of strings, or else its hash. */
  readonly index: string | bigint;
  /** In the order of insertion; -1 once it is removed. */
  position: number;
}

export interface DictEntry {
  readonly key: Borrowed;
  readonly value: Borrowed;
  readonly position: number;
}

/** An insertion-ordered table. Keys that are plain strings are found by their text, with no hashing and no user code. */
export class PyDict extends PyAny {
  size = 0;
  /** Stands for attributes that CPython would keep inside their object, so the collector does not count it. */
  inline = false;
  hasShrunk = false;
  #entries: (Entry | undefined)[] = [];
  readonly #strings = new Map<string, Entry>();
  #buckets: Map<bigint, Entry[]> | undefined = undefined;

  getString(key: string): Borrowed | undefined {
    return this.#strings.get(key)?.value;
  }

  setString(key: string, value: Borrowed): void {
    const entry = this.#strings.get(key);
    if (entry) this.#replace(entry, value);
    else this.#insert(this.py.intern(key), value, key);
  }

  deleteString(key: string): boolean {
    const entry = this.#strings.get(key);
    if (entry) this.#remove(entry);
    return entry !== undefined;
  }

  *get(key: Borrowed): Task<Borrowed | undefined> {
    return (yield* this.#find(key, yield* this.#indexOf(key)))?.value;
  }

  *set(key: Borrowed, value: Borrowed): Task<void> {
    const index = yield* this.#indexOf(key);
    const entry = yield* this.#find(key, index);
    if (entry) this.#replace(entry, value);
    else this.#insert(key, value, index);
  }

  /** The value that the key has afterwards. The key is hashed once. */
  *setDefault(key: Borrowed, value: Borrowed): Task<Borrowed> {
    const index = yield* this.#indexOf(key);
    const entry = yield* this.#find(key, index);
    if (!entry) this.#insert(key, value, index);
    return entry?.value ?? value;
  }

  *delete(key: Borrowed): Task<Bound | undefined> {
    const entry = yield* this.#find(key, yield* this.#indexOf(key));
    return entry && this.#remove(entry);
  }

  /** Removes the newest entry. Its key and value go to the current scope. */
  popLast(): DictEntry | undefined {
    while (this.#entries.length > 0) {
      const entry = this.#entries.pop();
      if (!entry) continue;
      this.#remove(entry);
      return entry;
    }
    return undefined;
  }

  /** The first entry at or after a position, or at or before it. */
  entryFrom(position: number, step: 1 | -1 = 1): DictEntry | undefined {
    const start = step < 0 ? Math.min(position, this.#entries.length - 1) : position;
    for (let i = start; i >= 0 && i < this.#entries.length; i += step) {
      const entry = this.#entries[i];
      if (entry) return entry;
    }
    return undefined;
  }

  entries(): [key: Borrowed, value: Borrowed][] {
    return this.#live().map(({ key, value }) => [key, value]);
  }

  keys(): Borrowed[] {
    return this.#live().map(({ key }) => key);
  }

  values(): Borrowed[] {
    return this.#live().map(({ value }) => value);
  }

  /** Runs no user code. */
  copy(): Bound<PyDict> {
    const copy = this.py.dict();
    for (const { key, value, index } of this.#live()) copy.#insert(key, value, index);
    return copy;
  }

  override traverse(visit: Visitor): void {
    for (const entry of this.#entries) {
      visit(entry?.value);
      visit(entry?.key);
    }
  }

  override clear(): void {
    for (const entry of this.#entries) {
      if (!entry) continue;
      entry.position = -1;
      this.py.adopt(entry.key);
      this.py.adopt(entry.value);
    }
    this.#entries = [];
    this.#strings.clear();
    this.#buckets = undefined;
    this.#resize(-this.size);
  }

  #live(): Entry[] {
    return this.#entries.filter((entry) => entry !== undefined);
  }

  *#indexOf(key: PyAny): Task<string | bigint> {
    return key instanceof PyStr && comparesAsText(key) ? key.text : yield* hashAs("dict key", key);
  }

  *#find(key: PyAny, index: string | bigint): Task<Entry | undefined> {
    if (typeof index === "string") {
      const entry = this.#strings.get(index);
      if (entry || !this.#buckets) return entry;
    }
    const keyHash = typeof index === "string" ? (key as PyStr).hash() : index;
    const candidates = [...(this.#buckets?.get(keyHash) ?? [])];
    // A key with a hash or equality of its own may still claim to be one of the strings.
    if (typeof index !== "string" && this.#strings.size > 0 && hasOwnEquality(key)) {
      for (const entry of this.#strings.values()) if ((entry.key as PyStr).hash() === keyHash) candidates.push(entry);
    }
    for (const entry of candidates) {
      if (entry.position < 0) return yield* this.#find(key, index);
      if (entry.key === key) return entry;
      if (!(yield* this.py.scope(() => compare(this.py.hold(entry.key), key, "==")))) continue;
      return entry.position < 0 ? yield* this.#find(key, index) : entry;
    }
    return undefined;
  }

  #insert(key: PyAny, value: PyAny, index: string | bigint): void {
    if (this.#entries.length > 2 * this.size + 8) {
      const live = this.#live();
      for (const [position, entry] of live.entries()) entry.position = position;
      this.#entries = live;
    }
    const entry: Entry = { key, value, index, position: this.#entries.length };
    key.incref();
    value.incref();
    this.#entries.push(entry);
    if (typeof index === "string") {
      this.#strings.set(index, entry);
    } else {
      this.#buckets ??= new Map();
      this.#buckets.set(index, [...(this.#buckets.get(index) ?? []), entry]);
      this.py.collector.trackHolderOf(this, key);
    }
    this.py.collector.trackHolderOf(this, value);
    this.#resize(1);
  }

  #replace(entry: Entry, value: PyAny): void {
    value.incref();
    this.py.adopt(entry.value);
    entry.value = value;
    this.header.noteChange();
    this.py.collector.trackHolderOf(this, value);
  }

  #remove(entry: Entry): Bound {
    this.hasShrunk = true;
    if (entry.position < this.#entries.length) this.#entries[entry.position] = undefined;
    entry.position = -1;
    if (typeof entry.index === "string") {
      this.#strings.delete(entry.index);
    } else {
      const rest = this.#buckets?.get(entry.index)?.filter((other) => other !== entry) ?? [];
      if (rest.length > 0) this.#buckets?.set(entry.index, rest);
      else this.#buckets?.delete(entry.index);
    }
    this.#resize(-1);
    this.py.adopt(entry.key);
    return this.py.adopt(entry.value);
  }

  #resize(change: number): void {
    this.size += change;
    this.py.memory.writeInt(this.address + this.py.layout.size, 8, this.size);
  }
}

function comparesAsText(key: PyStr): boolean {
  const { type } = key;
  const { str } = key.py.types;
  if (type === str) return true;
  return (["tp_hash", "tp_richcompare"] as const).every((slot) => type.slotPointer(slot) === str.slotPointer(slot));
}

function hasOwnEquality({ type, py }: PyAny): boolean {
  const isUsers = type.fromPython || type.fromExtension;
  return isUsers && type.slotPointer("tp_richcompare") !== py.types.object.slotPointer("tp_richcompare");
}
