// What the functions of the threading libraries, and the atomic built-ins, do to their first argument.
import type { Location } from "./locations";

export interface Held {
  /** Undefined if it is not known which lock this is. */
  readonly location: Location | undefined;
  /** A read lock, which other readers hold too. */
  readonly shared: boolean;
}

export interface LockCall {
  readonly takes?: "exclusive" | "shared";
  /** If it can fail to take the lock: its result when it succeeds. */
  readonly success?: "zero" | "nonzero";
  readonly releases?: boolean;
  /** It is also an atomic access. */
  readonly atomic?: "read" | "write" | "increment" | "decrement";
}

const CALLS: readonly (readonly [names: RegExp, LockCall])[] = [
  [/^(pthread_(mutex|spin)_lock|pthread_rwlock_wrlock|mtx_lock|PyMutex_Lock|sem_wait)$/, { takes: "exclusive" }],
  [/^pthread_rwlock_rdlock$/, { takes: "shared" }],
  [/^pthread_rwlock_(try|timed|clock)rdlock$/, { takes: "shared", success: "zero" }],
  [
    /^((pthread_(mutex|spin|rwlock)|mtx)_(try|timed|clock)(wr)?lock|sem_(try|timed|clock)wait)$/,
    { takes: "exclusive", success: "zero" },
  ],
  [/^PyThread_acquire_lock(_timed)?$/, { takes: "exclusive", success: "nonzero" }],
  [/^((pthread_(mutex|spin|rwlock)|mtx)_unlock|PyMutex_Unlock|PyThread_release_lock|sem_post)$/, { releases: true }],
  // A spin lock is whatever is claimed by an atomic exchange, and given back by a store.
  [
    /^(__atomic_test_and_set|atomic_flag_test_and_set\w*|__sync_lock_test_and_set)$/,
    { takes: "exclusive", success: "zero", atomic: "write" },
  ],
  [
    /^(__atomic_compare_exchange\w*|__sync_bool_compare_and_swap|_Py_atomic_compare_exchange\w*)$/,
    { takes: "exclusive", success: "nonzero", atomic: "write" },
  ],
  [
    /^(__atomic_exchange\w*|__sync_val_compare_and_swap|__atomic_fetch_or|__sync_fetch_and_or|_Py_atomic_exchange\w*)$/,
    { takes: "exclusive", atomic: "write" },
  ],
  [
    /^(__atomic_(clear|store\w*|fetch_and)|atomic_flag_clear\w*|__sync_lock_release|_Py_atomic_store\w*)$/,
    { releases: true, atomic: "write" },
  ],
  [/^(__atomic|_Py_atomic)_load/, { atomic: "read" }],
  [/^(__atomic|__sync|_Py_atomic)_\w*add/, { atomic: "increment" }],
  [/^(__atomic|__sync)_\w*sub/, { atomic: "decrement" }],
  [/^(__atomic|__sync)_\w*fetch/, { atomic: "write" }],
];

export function lockCall(name: string): LockCall | undefined {
  return CALLS.find(([names]) => names.test(name))?.[1];
}

/** For a library that cannot be seen, or a lock that is built by hand, the name is all there is to go by. */
export function lockCallByName(name: string): LockCall | undefined {
  const words = name.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase();
  if (/unlock|(^|_)(release|leave|exit)(_|$)/.test(words)) return { releases: true };
  if (/(^|_)(init|destroy|free|new|create)(_|$)/.test(words)) return undefined;
  return /(^|_)((spin|try|rd|wr)?lock|acquire|enter)(_|$)/.test(words) ? { takes: "exclusive" } : undefined;
}
