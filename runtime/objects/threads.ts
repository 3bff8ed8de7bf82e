import type { MachineServices, Thread } from "../machine/contract";
import type { Awaited } from "../machine/locks";
import { Fault } from "../machine/stop";
import { CHECKPOINT, sleep, type Task, waitUntil } from "../machine/task";
import type { PyAny } from "./object";
import type { PyException } from "./storage/exception";

/** C's first few detached stretches last this long, so that other threads reach theirs and a race between them shows. */
const SLOW_ATTACHES = 4;
const SLOW_ATTACH_NANOSECONDS = 100_000;

/** What the interpreter keeps for each thread. */
export class ThreadState {
  attached = false;
  attachesFromC = 0;
  /** The error indicator that C sees. Owned. */
  pending: PyException | undefined = undefined;
  /** The exception for which a scope is being unwound. A `tp_dealloc` that this causes finds it set. Borrowed. */
  unwinding: PyException | undefined = undefined;
  /** One that a function left set as it succeeded, and that has a finding already. Only compared. */
  blamed: PyException | undefined = undefined;
  /** The exceptions being handled, innermost last. Borrowed. */
  readonly handling: PyException[] = [];
  /** Every `Bound`, of all open scopes. */
  temporaries: PyAny[] = [];
  /** Where the innermost scope starts in `temporaries`. */
  floor = 0;
  /** Nested calls, reprs and comparisons. */
  depth = 0;
  /** Nested reprs and comparisons alone. */
  descent = 0;
  /** Containers whose repr is being made. */
  readonly printing = new Set<PyAny>();
  /** Nested deallocations of containers, and those put off to keep that nesting shallow. */
  trashDepth = 0;
  readonly trash: PyAny[] = [];
  /** In a free-threaded build, references to its objects that other threads have released. Owned. */
  readonly queuedReleases: PyAny[] = [];
  /** It will run no more Python, so nothing may be queued for it. */
  hasLeft = false;
  /** They are let go while the thread is detached. */
  criticalSections: { suspend(): void; resume(): Task<void> } | undefined = undefined;

  constructor(readonly thread: Thread) {}
}

/** Attachment. With a GIL one thread is attached at a time, and threads take it in the order in which they asked. */
export class Threads {
  /** As `sys.setrecursionlimit` leaves it. */
  recursionLimit = 1000;
  onAttachment: ((kind: "attached" | "detached") => void) | undefined;
  readonly #states = new Map<Thread, ThreadState>();
  readonly #queue: ThreadState[] = [];
  readonly #deferred: PyAny[] = [];
  /** The thread that has the GIL or, where there is none, has stopped the others. */
  #holder: ThreadState | undefined;
  #last: ThreadState | undefined;

  constructor(
    private readonly machine: MachineServices,
    public hasGil: boolean,
  ) {}

  get current(): ThreadState {
    const thread = this.machine.thread;
    if (this.#last?.thread === thread) return this.#last;
    let state = this.#states.get(thread);
    if (!state) {
      state = new ThreadState(thread);
      this.#states.set(thread, state);
    }
    this.#last = state;
    return state;
  }

  all(): Iterable<ThreadState> {
    return this.#states.values();
  }

  /** How many releases wait for the next attach. */
  get deferredReleases(): number {
    return this.#deferred.length;
  }

  deferRelease(object: PyAny): void {
    this.#deferred.push(object);
  }

  *attach(): Task<void> {
    const state = this.current;
    if (state.attached)
      throw new Fault("attach-imbalance", "this thread is attached already, and would wait for itself");
    if (this.machine.observer && this.machine.here()?.language === "c" && state.attachesFromC++ < SLOW_ATTACHES)
      yield* sleep(SLOW_ATTACH_NANOSECONDS);
    if (!this.hasGil) yield* waitUntil(() => !this.#holder || this.hasGil, this.#awaited("the end of a collection"));
    if (this.hasGil) {
      this.#queue.push(state);
      yield* waitUntil(() => !this.#holder && this.#queue[0] === state, this.#awaited("the GIL"));
      this.#queue.shift();
      this.#holder = state;
    }
    this.machine.observer?.acquire(this);
    state.attached = true;
    this.onAttachment?.("attached");
    if (state.criticalSections) yield* state.criticalSections.resume();
    for (const object of this.#deferred.splice(0)) yield* object.decref();
  }

  detach(): void {
    const state = this.current;
    if (!state.attached) throw new Fault("attach-imbalance", "this thread gives up the GIL, which it does not hold");
    state.criticalSections?.suspend();
    this.machine.observer?.release(this);
    state.attached = false;
    this.onAttachment?.("detached");
    if (this.#holder === state) this.#holder = undefined;
  }

  /** Runs a task while no other thread is attached. With a GIL, that is so already. */
  *alone<T>(task: Task<T>): Task<T> {
    if (this.hasGil) return yield* task;
    yield* this.#stopOthers();
    const result = yield* task;
    if (!this.hasGil) this.#holder = undefined;
    return result;
  }

  /** A free-threaded build does this for a module that needs it. */
  *enableGil(): Task<void> {
    if (this.hasGil) return;
    yield* this.#stopOthers();
    this.hasGil = true;
  }

  *#stopOthers(): Task<void> {
    const state = this.current;
    if (this.#holder && this.#holder !== state) yield* this.offer();
    this.#holder = state;
    const running = (): ThreadState[] => [...this.all()].filter((other) => other !== state && other.attached);
    yield* waitUntil(() => running().length === 0, { name: "a pause of all attached threads", blockers: running });
    this.machine.observer?.acquire(this);
  }

  #awaited(name: string): Awaited {
    return { name, blockers: () => (this.#holder ? [this.#holder] : []) };
  }

  /** Lets a waiting thread have its turn. */
  *offer(): Task<void> {
    const isWanted = this.hasGil ? this.#queue.length > 0 : this.#holder && this.#holder !== this.current;
    if (!isWanted) return void (yield CHECKPOINT);
    this.detach();
    yield* this.attach();
  }
}
