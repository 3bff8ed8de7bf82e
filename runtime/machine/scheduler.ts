import type { ConcurrencyObserver, HostSections, StackEntry } from "./contract";
import { deadlockOf } from "./deadlock";
import { type Limits, STEP_COST } from "./limits";
import { nameOfAwaited } from "./locks";
import { type Fault, LimitReached, Stop } from "./stop";
import type { Request, Task } from "./task";
import { MachineThread, NativeActivation } from "./thread";
import type { Address, CValue } from "./value";

/** Fuel for a thread that has no rival; small enough to stay a small integer. */
const SOLO_FUEL = 1 << 24;

/** Rival threads get from 2^3 to 2^13 steps, so that both tight and loose interleavings occur. */
const SHORTEST_TURN = 8;
const TURN_DOUBLINGS = 11;

/**
 * The first times that a thread gives way, it waits a while for another to do so too, so that even one call on each
 * of two threads overlaps. After that it gives way by chance.
 */
const LOCKSTEP_TURNS = 64;
const LOCKSTEP_NANOSECONDS = 100_000;

/** Work that is sure to end may add this many times the step limit. */
const MOST_EXTRA_LIMITS = 3;

/** What the interpreter charges for the instruction that reports a line. */
const LINE_FUEL = 3;

/** The thread that acts is the current one, but for `started`, where that is its parent. */
export interface ThreadListener {
  started(thread: MachineThread): void;
  ended(thread: MachineThread): void;
  waits(what: string): void;
}

export interface SchedulerHooks {
  /** Starts a call: pushes an activation, or leaves the result in `thread.pending`. */
  call(thread: MachineThread, target: Address, values: readonly CValue[]): void;
  /** True to pause before this line. */
  readonly onLine: ((entry: StackEntry) => boolean) | undefined;
}

/** The one trampoline: it resumes tasks and C frames, and switches threads as the seed dictates. */
export class Scheduler {
  readonly main = new MachineThread(0);
  current = this.main;
  observer: ConcurrencyObserver | undefined = undefined;
  hostSections: HostSections | undefined = undefined;
  listener: ThreadListener | undefined = undefined;
  /** Steps left in this turn. The interpreter counts it down too. */
  fuel = 0;
  #threads = [this.main];
  #spawned = 0;
  #granted = 0;
  #spent = 0;
  #extraSteps = 0;
  #skippedTime = 0;
  #paused = false;
  #givingWay = false;
  #waysGiven = 0;
  /** The current thread's turn was cut short by a pause, so it goes on without a new draw. */
  #turnLeft = 0;
  #random: number;

  constructor(
    seed: number,
    readonly limits: Limits,
    private readonly hooks: SchedulerHooks,
  ) {
    this.#random = seed | 0;
  }

  /** Those that have not finished. */
  get threads(): readonly MachineThread[] {
    return this.#threads;
  }

  get steps(): number {
    return this.#spent + this.#granted - this.fuel;
  }

  /** Nanoseconds: one for each step, and the time that every thread slept through. */
  get now(): number {
    return this.steps + this.#skippedTime;
  }

  allow(steps: number): void {
    this.#extraSteps = Math.min(this.#extraSteps + steps, MOST_EXTRA_LIMITS * this.limits.steps);
  }

  spawn(task: Task<unknown>): MachineThread {
    if (this.#threads.length >= this.limits.threads) {
      throw new LimitReached(`The run has more than ${this.limits.threads} threads at once.`);
    }
    const thread = new MachineThread(++this.#spawned);
    thread.activations.push(task);
    this.#threads.push(thread);
    this.observer?.spawned(this.current, thread);
    this.listener?.started(thread);
    this.#setFuel(Math.min(this.fuel, this.#turnLength()));
    return thread;
  }

  /** Leaves this thread at the start of a stretch of C, so that the stretch overlaps what another does next. */
  giveWay(): void {
    if (!this.hostSections || this.#threads.length === 1 || this.#givingWay) return;
    if (this.current.timesGivenWay >= LOCKSTEP_TURNS && this.#draw(2) === 0) return;
    this.#givingWay = true;
    this.#setFuel(0);
  }

  /** Before a statement of C. It is free, so that a run has the same schedule whether or not its lines are watched. */
  reachLine(): void {
    this.fuel += LINE_FUEL;
    this.#askAboutLine();
  }

  /** Ends the slice if the hook says so. */
  #askAboutLine(): void {
    const entry = this.hooks.onLine && this.current.here();
    if (!entry || !this.hooks.onLine?.(entry)) return;
    this.#paused = true;
    this.#turnLeft = Math.max(this.fuel, 0);
    this.#setFuel(0);
  }

  checkDepth(thread: MachineThread): void {
    if (thread.activations.length > this.limits.frames) {
      throw new LimitReached(`Calls are nested more than ${this.limits.frames} deep: the recursion may never end.`);
    }
  }

  /** Runs every thread until `target` is down to its floor (true), or for about `steps`, or to a pause (false). */
  drive(target: MachineThread, steps: number): boolean {
    const end = this.steps + steps;
    this.#paused = false;
    if (this.#turnLeft > 0) this.#setFuel(this.#turnLeft);
    this.#turnLeft = 0;
    for (;;) {
      const thread = this.current;
      if (!thread.wait) this.#runTurn(thread);
      if (thread.activations.length === thread.floor && !thread.wait) {
        if (thread === target) return true;
        this.#retire(thread);
      }
      const allowed = this.limits.steps + this.#extraSteps;
      if (this.steps > allowed) {
        throw new LimitReached(`The run took more than ${allowed} steps: a loop may never end.`);
      }
      if (this.#paused || this.steps >= end) return false;
      if (this.#isInHostSection(thread)) {
        this.#setFuel(1);
        continue;
      }
      if (this.#givingWay) this.#standAside(thread);
      this.current = this.#choose(target, this.#givingWay ? thread : undefined);
      const shared = this.#givingWay ? SHORTEST_TURN << TURN_DOUBLINGS : undefined;
      this.#givingWay = false;
      const turn = this.#threads.length > 1 ? (shared ?? this.#turnLength()) : Math.min(SOLO_FUEL, end - this.steps);
      this.#setFuel(Math.min(turn, allowed - this.steps + 1));
      this.current.wait = undefined;
    }
  }

  #standAside(thread: MachineThread): void {
    if (thread.wait || !(thread.activations.at(-1) instanceof NativeActivation)) return;
    const ticket = ++this.#waysGiven;
    if (thread.timesGivenWay++ >= LOCKSTEP_TURNS) return;
    const deadline = this.now + LOCKSTEP_NANOSECONDS;
    thread.wait = { until: () => this.#waysGiven > ticket, waitingFor: "its turn", deadline };
  }

  #isInHostSection(thread: MachineThread): boolean {
    if (!this.hostSections || thread.finished || thread.wait || thread.atCheckpoint) return false;
    return !(thread.activations.at(-1) instanceof NativeActivation);
  }

  #runTurn(thread: MachineThread): void {
    const activations = thread.activations;
    thread.hasRun = true;
    while (this.fuel > 0 && activations.length > thread.floor && !thread.wait) {
      const top = activations[activations.length - 1] as Task<unknown> | NativeActivation;
      if (top instanceof NativeActivation) top.run(thread);
      else if (this.hostSections) this.#resumeInSection(thread, top, this.hostSections);
      else this.#resume(thread, top);
    }
  }

  #resumeInSection(thread: MachineThread, task: Task<unknown>, sections: HostSections): void {
    thread.atCheckpoint = false;
    sections.enter();
    try {
      this.#resume(thread, task);
    } finally {
      sections.leave();
    }
    if (thread.activations.at(-1) instanceof NativeActivation) this.giveWay();
  }

  #resume(thread: MachineThread, task: Task<unknown>): void {
    const { pending, failed } = thread;
    thread.pending = undefined;
    thread.failed = false;
    this.fuel -= STEP_COST.request;
    let step: IteratorResult<Request, unknown>;
    try {
      step = failed ? task.throw(pending) : task.next(pending);
    } catch (error) {
      thread.activations.pop();
      this.#fail(thread, error);
      return;
    }
    if (!step.done) {
      this.#serve(thread, step.value);
      return;
    }
    thread.activations.pop();
    const caller = this.#callerOf(thread);
    if (caller instanceof NativeActivation) caller.accept(thread, step.value);
    else thread.pending = step.value;
  }

  #callerOf(thread: MachineThread): Task<unknown> | NativeActivation | undefined {
    const height = thread.activations.length;
    return height > thread.floor ? thread.activations[height - 1] : undefined;
  }

  /** Only a task can catch an exception; none may unwind C. */
  #fail(thread: MachineThread, error: unknown): void {
    if (error instanceof RangeError && error.message.includes("call stack")) {
      throw new LimitReached("Calls are nested too deeply: the recursion may never end.");
    }
    const caller = this.#callerOf(thread);
    if (error instanceof Stop || !caller || caller instanceof NativeActivation) throw error;
    thread.pending = error;
    thread.failed = true;
  }

  #serve(thread: MachineThread, request: Request): void {
    switch (request.kind) {
      case "task":
        thread.activations.push(request.task);
        this.checkDepth(thread);
        break;
      case "call":
        try {
          this.hooks.call(thread, request.target, request.arguments);
        } catch (error) {
          this.#fail(thread, error);
        }
        break;
      case "wait": {
        const deadline = request.timeout === undefined ? undefined : this.now + request.timeout;
        thread.wait = { until: request.until, waitingFor: request.waitingFor, deadline };
        if (deadline === undefined) this.listener?.waits(nameOfAwaited(request.waitingFor));
        break;
      }
      case "unwind":
        thread.unwind(1, 0);
        thread.pending = request.value;
        break;
      case "checkpoint":
        thread.atCheckpoint = true;
        this.fuel -= STEP_COST.checkpoint;
        this.#askAboutLine();
    }
  }

  #retire(thread: MachineThread): void {
    thread.finished = true;
    this.listener?.ended(thread);
    this.#threads = this.#threads.filter((other) => other !== thread);
  }

  #choose(target: MachineThread, last: MachineThread | undefined): MachineThread {
    const candidates = this.#threads.filter((thread) => thread === target || (!thread.pinned && thread !== this.main));
    for (;;) {
      const ready = candidates.filter((thread) => this.#canGoOn(thread));
      // New threads go first, so that even short ones overlap.
      const fresh = ready.filter((thread) => !thread.hasRun);
      const pool = fresh.length > 0 ? fresh : ready.filter((thread) => thread !== last || ready.length === 1);
      const chosen = pool[pool.length > 1 ? this.#draw(pool.length) : 0];
      if (chosen) return chosen;
      const wake = Math.min(...candidates.map((thread) => thread.wait?.deadline ?? Number.POSITIVE_INFINITY));
      if (wake === Number.POSITIVE_INFINITY) throw this.#deadlock(candidates);
      this.#skippedTime += Math.ceil(wake - this.now);
    }
  }

  #canGoOn(thread: MachineThread): boolean {
    const wait = thread.wait;
    if (!wait) return true;
    // A condition may ask which thread is running.
    this.current = thread;
    return (wait.deadline !== undefined && wait.deadline <= this.now) || wait.until();
  }

  #deadlock(blocked: readonly MachineThread[]): Fault {
    // The main thread usually only waits for the others, so a worker's line in C says more.
    this.current = blocked.findLast((thread) => thread.here()?.language === "c") ?? blocked[0] ?? this.main;
    return deadlockOf(blocked);
  }

  #setFuel(fuel: number): void {
    this.#spent = this.steps;
    this.#granted = fuel;
    this.fuel = fuel;
  }

  #turnLength(): number {
    const scale = SHORTEST_TURN << this.#draw(TURN_DOUBLINGS);
    return scale + this.#draw(scale);
  }

  /** A Weyl sequence through an integer hash. */
  #draw(bound: number): number {
    this.#random = (this.#random + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#random ^ (this.#random >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) % bound;
  }
}
