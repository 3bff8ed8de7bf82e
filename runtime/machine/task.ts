import type { Awaited } from "./locks";
import type { Address, CValue } from "./value";

/**
 * Host code that may run the user's code, or block. It yields requests to the machine's one trampoline.
 * A JavaScript exception thrown by a nested task is thrown into the task that asked for it.
 */
export type Task<T> = Generator<Request, T, unknown>;

export type Request =
  | { readonly kind: "task"; readonly task: Task<unknown> }
  | { readonly kind: "call"; readonly target: Address; readonly arguments: readonly CValue[] }
  | {
      readonly kind: "wait";
      readonly until: () => boolean;
      readonly waitingFor: string | Awaited;
      readonly timeout?: number;
    }
  /** Drops every call on this thread but its first task, which is resumed with `value`. */
  | { readonly kind: "unwind"; readonly value: unknown }
  | { readonly kind: "checkpoint" };

/** Runs a task on the machine's stack, not JavaScript's. Use it, not a bare `yield*`, wherever depth is unbounded. */
export function* nested<T>(task: Task<T>): Task<T> {
  return (yield { kind: "task", task }) as T;
}

/** Calls a function pointer: the user's C, or a host function. */
export function* callPointer(target: Address, ...values: readonly CValue[]): Task<CValue | undefined> {
  return (yield { kind: "call", target, arguments: values }) as CValue | undefined;
}

/** Blocks this thread. If every thread is blocked, the run ends as a deadlock that quotes `waitingFor`. */
export function* waitUntil(until: () => boolean, waitingFor: string | Awaited): Task<void> {
  if (!until()) yield { kind: "wait", until, waitingFor };
}

/** As `waitUntil`, for at most `nanoseconds` of the machine's clock. False if the time ran out. */
export function* waitAtMost(until: () => boolean, waitingFor: string | Awaited, nanoseconds: number): Task<boolean> {
  if (!until()) yield { kind: "wait", until, waitingFor, timeout: Math.max(nanoseconds, 0) };
  return until();
}

/** Lets other threads run. It takes no real time: when every thread sleeps, the clock jumps. */
export function* sleep(nanoseconds: number): Task<void> {
  yield* waitAtMost(() => false, "time to pass", nanoseconds);
}

/** Counts a step, and lets the machine switch threads, pause or stop. */
export const CHECKPOINT: Request = { kind: "checkpoint" };
