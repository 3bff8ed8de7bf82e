// Who holds each lock, for the timeline and for saying who waits for whom. The locks themselves live in their libraries.
import type { StackEntry, Thread } from "./contract";
import type { Address } from "./value";

export interface Blocker {
  readonly thread: Thread;
  /** Where it took what is waited for. */
  readonly since?: StackEntry;
}

/** Something that other threads hold. They are asked for at a deadlock, since it may change hands during the wait. */
export interface Awaited {
  readonly name: string;
  blockers(): readonly Blocker[];
}

type Key = Address | object;

export class LockBook {
  onChange: ((kind: "locked" | "unlocked", name: string) => void) | undefined;
  readonly #held = new Map<Key, { readonly name: string; readonly takers: Blocker[] }>();

  constructor(private readonly current: () => Blocker) {}

  taken(lock: Key, name: string): void {
    const held = this.#held.get(lock) ?? { name, takers: [] };
    this.#held.set(lock, held);
    held.takers.push(this.current());
    this.onChange?.("locked", name);
  }

  /** Some locks may be released by a thread that did not take them. */
  released(lock: Key): void {
    const held = this.#held.get(lock);
    if (!held) return;
    const { thread } = this.current();
    const own = held.takers.findLastIndex((taker) => taker.thread === thread);
    held.takers.splice(own, 1);
    if (held.takers.length === 0) this.#held.delete(lock);
    this.onChange?.("unlocked", held.name);
  }

  awaited(name: string, ...locks: readonly Key[]): Awaited {
    return { name, blockers: () => locks.flatMap((lock) => this.#held.get(lock)?.takers ?? []) };
  }
}

export function nameOfAwaited(awaited: string | Awaited): string {
  return typeof awaited === "string" ? awaited : awaited.name;
}
