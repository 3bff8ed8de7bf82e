import type { MachineServices } from "../machine/contract";
import { Fault } from "../machine/stop";
import { nested, type Task } from "../machine/task";
import { type Borrowed, type Bound, isTask, type Maybe, PyAny, PyError } from "./object";
import { type ThreadState, Threads } from "./threads";

/** What a scope's result is to its caller. */
export type Kept<T> = T extends PyAny ? Bound<T> : T;

/**
 * Attachment, and the references that it owns. Each thread has a stack of them; a scope is a stretch of that stack,
 * released when the scope ends. So host code is exact about counts without ever counting, on error paths too.
 */
export class Scopes {
  readonly threads: Threads;
  readonly #floors = new WeakMap<PyAny[], number>();

  constructor(machine: MachineServices, hasGil: boolean) {
    this.threads = new Threads(machine, hasGil);
  }

  get thread(): ThreadState {
    return this.threads.current;
  }

  attach(): Task<void> {
    return this.threads.attach();
  }

  detach(): void {
    this.threads.detach();
  }

  offerGil(): Task<void> {
    return this.threads.offer();
  }

  requireAttached(operation: string): void {
    if (!this.thread.attached)
      throw new Fault("detached-call", `\`${operation}\` is called while the thread is detached`);
  }

  /** Gives the current scope a reference that the caller owned. */
  adopt<T extends PyAny>(object: T): Bound<T> {
    this.threads.current.temporaries.push(object);
    return object as Bound<T>;
  }

  hold<T extends PyAny>(object: Borrowed<T>): Bound<T> {
    object.incref();
    return this.adopt(object);
  }

  /** Gives the caller a reference to own: the current scope's, if it has one, else a new one. */
  steal<T extends PyAny>(object: T): T {
    if (!this.#remove(object, this.thread.floor)) object.incref();
    return object;
  }

  /** Releases a reference before its scope ends. */
  *release(object: Bound): Task<void> {
    if (!this.#remove(object, 0))
      throw new Error(`a \`${object.typeName}\` was released by a scope that does not own it`);
    if (object.dropCount()) yield* nested(object.py.heap.deallocate(object));
  }

  /** How many of an object's references are the current scope's. */
  timesHeld(object: PyAny): number {
    const { temporaries, floor } = this.thread;
    let count = 0;
    for (let i = Math.max(floor, temporaries.length - 16); i < temporaries.length; i++)
      if (temporaries[i] === object) count++;
    return count;
  }

  /** A result that is an object, or an array of objects, passes to the enclosing scope. */
  *scope<T>(body: () => Maybe<T>): Task<Kept<T>> {
    const entered = this.thread;
    const outerFloor = entered.floor;
    const mark = entered.temporaries.length;
    entered.floor = mark;
    let result: T;
    try {
      const started = body();
      result = isTask(started) ? yield* started : started;
    } catch (error) {
      this.thread.floor = outerFloor;
      // An `Error` ends the run, and no more of the user's code may run.
      if (!(error instanceof Error)) yield* this.unwind(mark, error);
      throw error;
    }
    const { temporaries } = this.thread;
    this.thread.floor = outerFloor;
    if (result instanceof PyAny) {
      if (temporaries.length === mark) this.hold(result);
      else if (temporaries.length > mark + 1 || temporaries[mark] !== result) yield* this.leave(mark, result);
    } else if (Array.isArray(result)) {
      const kept = result.filter((item) => item instanceof PyAny);
      for (const item of kept) item.incref();
      yield* this.leave(mark);
      for (const item of kept) this.adopt(item);
    } else if (temporaries.length > mark) {
      yield* this.leave(mark);
    }
    return result as Kept<T>;
  }

  mark(): number {
    return this.thread.temporaries.length;
  }

  /** Releases what was taken since the mark, first to last, as CPython releases a call's arguments. */
  *leave(mark: number, keep?: Borrowed): Task<void> {
    const { temporaries } = this.thread;
    keep?.incref();
    for (let i = mark; i < temporaries.length; i++) {
      const object = temporaries[i] as PyAny;
      if (object.dropCount()) yield* nested(object.py.heap.deallocate(object));
    }
    while (temporaries.length > mark) temporaries.pop();
    if (keep) temporaries.push(keep);
  }

  /** The same, last to first, as when an exception empties a frame's stack. */
  *unwind(mark: number, error?: unknown): Task<void> {
    const { thread } = this;
    const { temporaries, unwinding } = thread;
    if (error instanceof PyError) thread.unwinding = error.exception;
    while (temporaries.length > mark) {
      const object = temporaries.pop() as PyAny;
      if (object.dropCount()) yield* nested(object.py.heap.deallocate(object));
    }
    thread.unwinding = unwinding;
  }

  /** Lets a generator keep its open scopes while it is suspended. */
  swapTemporaries(temporaries: PyAny[]): PyAny[] {
    const { thread } = this;
    const old = thread.temporaries;
    this.#floors.set(old, thread.floor);
    thread.temporaries = temporaries;
    thread.floor = this.#floors.get(temporaries) ?? 0;
    return old;
  }

  #remove(object: PyAny, floor: number): boolean {
    const { temporaries } = this.thread;
    for (let i = temporaries.length - 1; i >= floor; i--) {
      if (temporaries[i] !== object) continue;
      if (i === temporaries.length - 1) temporaries.pop();
      else temporaries.splice(i, 1);
      return true;
    }
    return false;
  }
}
