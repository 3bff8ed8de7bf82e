// Handles, fields, globals, trackers and builders are indices, each kind into its own table.

const KINDS = ["HPy", "HPyField", "HPyGlobal", "HPyTracker", "HPyListBuilder", "HPyTupleBuilder"] as const;
export type ReferenceKind = (typeof KINDS)[number];

/** Values run down from here, where no pointer and no small integer is, and carry their kind in the low bits. */
const FIRST = -(2 ** 40);
const STRIDE = 8;
/** How many closed entries keep their history. Older ones are still known to be closed. */
const REMEMBERED = 4096;

export function kindOf(value: number): ReferenceKind | undefined {
  return value <= FIRST && value > 2 * FIRST ? KINDS[(FIRST - value) % STRIDE] : undefined;
}

/** A value is never given out twice, so a stale one cannot be taken for a live one. */
export class Table<T> {
  readonly #open = new Map<number, T>();
  #closed = new Map<number, T>();
  #closedBefore = new Map<number, T>();
  #next: number;

  constructor(readonly kind: ReferenceKind) {
    this.#next = FIRST - KINDS.indexOf(kind);
  }

  add(entry: T): number {
    this.#next -= STRIDE;
    this.#open.set(this.#next, entry);
    return this.#next;
  }

  get(value: number): T | undefined {
    return this.#open.get(value);
  }

  entries(): Iterable<[number, T]> {
    return this.#open.entries();
  }

  close(value: number): void {
    const entry = this.#open.get(value);
    if (entry === undefined) return;
    this.#open.delete(value);
    if (this.#closed.size >= REMEMBERED) [this.#closedBefore, this.#closed] = [this.#closed, new Map()];
    this.#closed.set(value, entry);
  }

  wasIssued(value: number): boolean {
    return kindOf(value) === this.kind && value >= this.#next;
  }

  /** What a closed value stood for, if that is still remembered. */
  history(value: number): T | undefined {
    return this.#closed.get(value) ?? this.#closedBefore.get(value);
  }

  /** Says what a value that this table never gave out is. */
  stranger(value: number): string {
    const kind = kindOf(value);
    return `${kind && kind !== this.kind ? `an \`${kind}\`` : "a value that HPy never made"} is used as an \`${this.kind}\``;
  }
}
