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
  /** A ring of the entries closed last. */
  readonly #closed: (readonly [index: number, entry: T])[] = [];
  readonly #origin: number;
  #issued = 0;
  #closings = 0;

  constructor(readonly kind: ReferenceKind) {
    this.#origin = FIRST - KINDS.indexOf(kind);
  }

  add(entry: T): number {
    this.#open.set(++this.#issued, entry);
    return this.#origin - this.#issued * STRIDE;
  }

  get(value: number): T | undefined {
    return this.#open.get(this.#indexOf(value));
  }

  entries(): [number, T][] {
    return [...this.#open].map(([index, entry]) => [this.#origin - index * STRIDE, entry]);
  }

  close(value: number): void {
    const index = this.#indexOf(value);
    const entry = this.#open.get(index);
    if (entry === undefined) return;
    this.#open.delete(index);
    this.#closed[this.#closings++ % REMEMBERED] = [index, entry];
  }

  wasIssued(value: number): boolean {
    return kindOf(value) === this.kind && this.#indexOf(value) <= this.#issued;
  }

  /** What a closed value stood for, if that is still remembered. */
  history(value: number): T | undefined {
    return this.#closed.find(([index]) => index === this.#indexOf(value))?.[1];
  }

  /** Not a whole number, or out of range, for a value of any other kind. */
  #indexOf(value: number): number {
    return (this.#origin - value) / STRIDE;
  }

  /** Says what a value that this table never gave out is. */
  stranger(value: number): string {
    const kind = kindOf(value);
    return `${kind && kind !== this.kind ? `an \`${kind}\`` : "a value that HPy never made"} is used as an \`${this.kind}\``;
  }
}
