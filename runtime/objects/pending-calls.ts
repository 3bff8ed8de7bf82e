// C functions that wait for the main thread to call them, and exceptions that wait for a thread to raise them.
import { type Address, callPointer, type Task, Unsupported } from "../machine";
import { makeException, writeUnraisable } from "./errors";
import { Py, type PyAny, PyError } from "./object";
import type { Python } from "./python";

const MAIN_THREAD = 0;

export class PendingCalls {
  readonly #queue: (readonly [target: Address, argument: Address])[] = [];
  readonly #interruptions = new Map<number, Py>();
  #running = false;

  constructor(private readonly py: Python) {}

  get due(): boolean {
    return this.#callsAreDue || (this.#interruptions.size > 0 && this.#interruptions.has(this.py.machine.thread.id));
  }

  get #callsAreDue(): boolean {
    return this.#queue.length > 0 && !this.#running && this.py.machine.thread.id === MAIN_THREAD;
  }

  /** Has a thread raise an exception before its next statement; without one, calls that off. */
  interrupt(thread: number, exception: PyAny | undefined): void {
    this.#interruptions.get(thread)?.drop();
    this.#interruptions.delete(thread);
    if (exception) this.#interruptions.set(thread, new Py(exception));
  }

  /** False if the queue is full. */
  add(target: Address, argument: Address): boolean {
    if (this.#queue.length >= (this.py.minor >= 13 ? 32 : 31)) return false;
    this.#queue.push([target, argument]);
    this.py.machine.observer?.release(this);
    return true;
  }

  /** Raises what the first call to fail has set; those after it stay queued. */
  *run(): Task<void> {
    const { id } = this.py.machine.thread;
    const exception = this.#interruptions.get(id)?.bind(this.py);
    if (exception) {
      this.interrupt(id, undefined);
      throw this.py.raise(yield* makeException(exception, undefined));
    }
    if (!this.#callsAreDue) return;
    this.#running = true;
    try {
      for (let left = this.#queue.length; left > 0; left--) yield* this.py.scope(() => this.#callNext());
    } finally {
      this.#running = false;
    }
  }

  /** At exit, there is no one to raise to. */
  *finish(): Task<void> {
    try {
      yield* this.run();
    } catch (error) {
      yield* writeUnraisable(this.py.caught(error), undefined, undefined);
    }
  }

  *#callNext(): Task<void> {
    const next = this.#queue.shift();
    if (!next) return;
    this.py.machine.observer?.acquire(this);
    const failed = Number(yield* callPointer(...next)) !== 0;
    const exception = this.py.takePending();
    if (failed && exception) throw new PyError(exception);
    if (failed || exception)
      throw new Unsupported("a pending call whose result disagrees with the error indicator is not modelled");
  }
}
