// A state is copied at every branch, and its tables are small. Two arrays copy many times faster than a `Map` does.

/** Past this many keys, a search goes through an index. */
export const MOST_SCANNED = 256;

/** A map from small integers, in order of insertion. A loop over it may change its values, and add to it. */
export class IdMap<Value> {
  #index: Map<number, number> | undefined = undefined;

  constructor(
    readonly keys: number[] = [],
    readonly values: Value[] = [],
  ) {}

  get size(): number {
    return this.keys.length;
  }

  copy(): IdMap<Value> {
    return new IdMap(this.keys.slice(), this.values.slice());
  }

  get(key: number): Value | undefined {
    const { keys } = this;
    const position = keys.length > MOST_SCANNED ? this.positionOf(key) : keys.indexOf(key);
    return position < 0 ? undefined : this.values[position];
  }

  set(key: number, value: Value): void {
    const { keys } = this;
    const position = keys.length > MOST_SCANNED ? this.positionOf(key) : keys.indexOf(key);
    if (position < 0) this.add(key, value);
    else this.values[position] = value;
  }

  /** For a key that it is known to lack. */
  add(key: number, value: Value): void {
    this.#index?.set(key, this.keys.length);
    this.keys.push(key);
    this.values.push(value);
  }

  delete(key: number): void {
    if (this.get(key) !== undefined) this.retain((other) => other !== key);
  }

  /** Keeps the entries that pass. The test must not look at this map. */
  retain(passes: (key: number, value: Value) => boolean): void {
    const { keys, values } = this;
    let kept = 0;
    for (let position = 0; position < keys.length; position++) {
      const key = keys[position] as number;
      const value = values[position] as Value;
      if (!passes(key, value)) continue;
      keys[kept] = key;
      values[kept++] = value;
    }
    // Setting the length is a call into the engine's runtime, and far slower.
    while (keys.length > kept) {
      keys.pop();
      values.pop();
      this.#index = undefined;
    }
  }

  forEach(visit: (value: Value, key: number) => void): void {
    const { keys, values } = this;
    for (let position = 0; position < keys.length; position++)
      visit(values[position] as Value, keys[position] as number);
  }

  *[Symbol.iterator](): Generator<readonly [number, Value]> {
    for (const [position, key] of this.keys.entries()) yield [key, this.values[position] as Value];
  }

  /** Through the index. Negative if it is not there. */
  positionOf(key: number): number {
    this.#index ??= new Map(this.keys.map((each, position) => [each, position]));
    return this.#index.get(key) ?? -1;
  }
}
