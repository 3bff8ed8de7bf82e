// References of one kind, by their target. Only the targets that are asked about are kept.
import type { Address, Allocation } from "../../machine";

interface Source {
  readonly block: Allocation;
}

export interface Link<From> {
  readonly from: From;
  readonly target: Address;
  /** Of a pointer in C's memory. */
  readonly offset: number;
}

interface Reading<From> {
  readonly links: Link<From>[];
  /** The range of all that it refers to. Addresses only rise, so a new object lies beyond it. */
  readonly lowest: Address;
  readonly highest: Address;
}

export class Links<From extends Source> {
  /** Those that must be read again. */
  readonly stale = new Set<From>();
  readonly #readings = new Map<From, Reading<From>>();
  readonly #byTarget = new Map<Address, Link<From>[]>();
  #highest = 0;

  constructor(private readonly onChange: (target: Address) => void) {}

  /** In the order of their addresses. */
  to(target: Address): readonly Link<From>[] {
    return this.#byTarget.get(target) ?? [];
  }

  askAbout(target: Address): void {
    this.#byTarget.set(target, []);
    if (target > this.#highest) return;
    this.#readings.forEach(({ lowest, highest }, from) => {
      if (lowest <= target && target <= highest) this.stale.add(from);
    });
  }

  /** Reports all its targets as changed. */
  doubt(from: From): void {
    for (const { target } of this.#readings.get(from)?.links ?? []) this.onChange(target);
  }

  forget(from: From): void {
    for (const link of this.#readings.get(from)?.links ?? []) this.#unlink(link);
    this.#readings.delete(from);
    this.stale.delete(from);
  }

  /** Replaces what is known of a source by what `read` adds. Links at either end that are as before are not reported. */
  reread(from: From, read: (add: (target: Address, offset: number) => void) => void): void {
    const old = this.#readings.get(from)?.links ?? [];
    const links: Link<From>[] = [];
    let [lowest, highest] = [Number.POSITIVE_INFINITY, 0];
    read((target, offset) => {
      if (target < lowest) lowest = target;
      if (target > highest) highest = target;
      if (this.#byTarget.has(target)) links.push({ from, target, offset });
    });
    const shortest = Math.min(old.length, links.length);
    let [head, tail] = [0, 0];
    while (head < shortest && isSame(old[head], links[head])) head++;
    while (head + tail < shortest && isSame(old.at(-1 - tail), links.at(-1 - tail))) tail++;
    for (let index = head; index < old.length - tail; index++) this.#unlink(old[index] as Link<From>);
    for (let index = head; index < links.length - tail; index++) this.#link(links[index] as Link<From>);
    if (highest > 0) this.#readings.set(from, { links, lowest, highest });
    else this.#readings.delete(from);
    this.#highest = Math.max(this.#highest, highest);
    this.stale.delete(from);
  }

  #link(link: Link<From>): void {
    const links = this.#byTarget.get(link.target) as Link<From>[];
    links.splice(placeAfter(links, link), 0, link);
    this.onChange(link.target);
  }

  #unlink(link: Link<From>): void {
    const links = this.#byTarget.get(link.target) as Link<From>[];
    links.splice(placeAfter(links, link) - 1, 1);
    this.onChange(link.target);
  }
}

function isSame(one: Link<Source> | undefined, other: Link<Source> | undefined): boolean {
  return one?.target === other?.target && one?.offset === other?.offset;
}

function addressOf({ from, offset }: Link<Source>): Address {
  return from.block.base + offset;
}

function placeAfter(links: readonly Link<Source>[], link: Link<Source>): number {
  const address = addressOf(link);
  let [low, high] = [0, links.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (addressOf(links[middle] as Link<Source>) <= address) low = middle + 1;
    else high = middle;
  }
  return low;
}
