// Finds data races by happens-before: two accesses race if no chain of releases and acquires leads from one to the other.
import type { Allocation, ConcurrencyObserver, MachineServices, Thread } from "../contract";
import type { Address } from "../value";
import { Clock } from "./clock";
import { raceFinding } from "./finding";
import { type Access, History } from "./history";

/** Past this many remembered words and allocations, all are forgotten. That can miss a race, but not invent one. */
const MAX_REMEMBERED = 400_000;

export interface RacePolicy {
  /** False for the interpreter's own memory, whose locks are not modelled. */
  watches(allocation: Allocation): boolean;
  /** Whether the code that is running guards its accesses in ways that the detector is not told of. */
  isExempt(): boolean;
  /** The name of the destroy function that the current thread is in. */
  runningDestroy(): string | undefined;
}

/** One sequence of accesses: a thread, or several that take over from each other. */
class Actor {
  readonly clock = new Clock();
  atomic = false;
  /** What its last fence lets a relaxed write publish, and what its relaxed reads saw for the next fence to take in. */
  fenced: Clock | undefined;
  readonly seen = new Clock();

  constructor(readonly id: number) {
    this.clock.tick(id);
  }
}

export class RaceDetector implements ConcurrencyObserver {
  readonly #actors = new WeakMap<object, Actor>();
  readonly #byAddress = new Map<Address, Clock>();
  readonly #byObject = new WeakMap<object, Clock>();
  readonly #reportedLines = new Set<string>();
  /** Null for an allocation that is not watched. */
  readonly #histories = new Map<Allocation, History | null>();
  #remembered = 0;
  #actorCount = 0;

  constructor(
    private readonly machine: MachineServices,
    private readonly policy: RacePolicy,
  ) {}

  access(allocation: Allocation, offset: number, length: number, write: boolean): void {
    if (!allocation.readOnly && length > 0 && !this.policy.isExempt()) this.#access(allocation, offset, length, write);
  }

  /** The collector reads a count, or detached C changes one. Attached code needs no watching: it is stopped first. */
  accessCount(allocation: Allocation, offset: number, length: number, by: "collector" | "c"): void {
    this.#access(allocation, offset, length, by === "c", by);
  }

  #access(allocation: Allocation, offset: number, length: number, write: boolean, counting?: Access["counting"]): void {
    const history = this.#historyOf(allocation);
    // With no frame, it is the interpreter that starts or shuts down.
    const at = history && this.machine.here();
    if (!history || !at) return;
    const { thread } = this.machine;
    const actor = this.#actorOf(thread);
    const { id, clock, atomic } = actor;
    if (atomic) this.#relax(actor, allocation.base + offset, write);
    const access: Access = {
      actor: id,
      time: clock.at(id),
      thread: thread.id,
      start: offset,
      end: offset + length,
      write,
      // Changes of a count do not race with each other: one is the owner's, and the rest are atomic.
      atomic: atomic || counting === "c",
      counting,
      at,
      destroy: this.policy.runningDestroy(),
    };
    const size = history.size;
    const rival = history.add(access, clock);
    this.#remembered += history.size - size;
    if (rival) this.#report(allocation, access, rival);
  }

  atomic(inside: boolean): void {
    this.#current.atomic = inside;
  }

  fence(): void {
    const actor = this.#current;
    actor.fenced = new Clock().join(actor.clock.join(actor.seen));
    actor.clock.tick(actor.id);
  }

  spawned(parent: Thread, child: Thread): void {
    const { clock, id } = this.#actorOf(parent);
    this.#actorOf(child).clock.join(clock);
    clock.tick(id);
  }

  release(key: Address | object): void {
    const { clock, id } = this.#current;
    this.#clockOf(key).join(clock);
    clock.tick(id);
  }

  acquire(key: Address | object): void {
    this.#current.clock.join(this.#clockOf(key));
  }

  /** Makes a thread go on from the last one that had this role, and not from its parent. */
  assignRole(thread: Thread, role: object): void {
    // The actor that it was given as it started has done nothing, so its place in the clocks is free again.
    if (this.#actors.get(thread)?.id === this.#actorCount - 1) this.#actorCount--;
    this.#actors.set(thread, this.#actorOf(role));
  }

  /** Nothing that was done to the allocation so far can race with what follows. */
  forget(allocation: Allocation): void {
    this.#histories.delete(allocation);
  }

  get #current(): Actor {
    return this.#actorOf(this.machine.thread);
  }

  #actorOf(key: object): Actor {
    let actor = this.#actors.get(key);
    if (!actor) {
      actor = new Actor(this.#actorCount++);
      this.#actors.set(key, actor);
    }
    return actor;
  }

  #clockOf(key: Address | object): Clock {
    if (typeof key === "number") return clockIn(this.#byAddress, this.machine.memory.homeOf(key));
    return clockIn(this.#byObject, key);
  }

  #historyOf(allocation: Allocation): History | null {
    if (this.#remembered > MAX_REMEMBERED) {
      this.#histories.clear();
      this.#remembered = 0;
    }
    let history = this.#histories.get(allocation);
    if (history === undefined) {
      history = this.policy.watches(allocation) ? new History() : null;
      this.#histories.set(allocation, history);
      this.#remembered++;
    }
    return history;
  }

  /** Even a relaxed operation orders accesses, with the help of a fence. */
  #relax(actor: Actor, address: Address, write: boolean): void {
    const clock = this.#clockOf(address);
    actor.seen.join(clock);
    if (write) clock.join(actor.fenced);
  }

  #report(allocation: Allocation, access: Access, rival: Access): void {
    const [here, other] =
      access.at.language === "c" && access.counting !== "collector" ? [access, rival] : [rival, access];
    const line = `${here.at.at.file}:${here.at.at.line}:${(here.destroy ?? other.destroy) !== undefined}`;
    if (this.#reportedLines.has(line)) return;
    this.#reportedLines.add(line);
    this.machine.report(raceFinding(allocation, here, other));
  }
}

function clockIn<K>(clocks: { get(key: K): Clock | undefined; set(key: K, clock: Clock): unknown }, key: K): Clock {
  let clock = clocks.get(key);
  if (!clock) {
    clock = new Clock();
    clocks.set(key, clock);
  }
  return clock;
}
