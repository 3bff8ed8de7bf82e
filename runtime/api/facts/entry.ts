import type { AllocatorFamily, ApiFacts, ArgumentIndex, ErrorValue, Output, Ownership } from "./types";

export type Stated = Partial<Omit<ApiFacts, "name" | "family" | "listed" | "hpy">>;

/** Names parted by white space, and what holds for each. What is not stated is false, empty or `never`. */
export type Entry = readonly [names: string, facts: Stated];

export const NEW: Ownership = { kind: "new" };

export function lentBy(from: ArgumentIndex | undefined): Ownership {
  return { kind: "borrowed", from };
}

/** Makes an object from native data, or from objects whose methods it does not call. */
export const MAKES: Stated = { result: NEW, error: "null" };
/** Gives a new reference, and may run any code to get it. */
export const CALLS: Stated = { result: NEW, error: "null", runsCode: true };
/** Reads memory or computes, and never reaches the interpreter. */
export const PURE: Stated = { needsThread: false };
export const RUNS_CODE: Stated = { runsCode: true };

export function fails(error: ErrorValue): Stated {
  return { error };
}

export function runsAndFails(error: ErrorValue): Stated {
  return { error, runsCode: true };
}

export function borrows(from: ArgumentIndex | undefined, error: ErrorValue): Stated {
  return { result: lentBy(from), error };
}

export function writes(ownership: Ownership, ...indexes: ArgumentIndex[]): { outputs: Output[] } {
  return { outputs: indexes.map((argument) => ({ argument, ownership })) };
}

/** The entries of one allocator's functions. */
export function allocator(family: AllocatorFamily, allocate: string, reallocate: string, free: string): Entry[] {
  const needsThread = family !== "malloc" && family !== "PyMem_Raw";
  return [
    [allocate, { needsThread, error: "silent-null", allocator: { family, role: "allocate" } }],
    [reallocate, { needsThread, error: "silent-null", allocator: { family, role: "reallocate" } }],
    [free, { needsThread, allocator: { family, role: "free" } }],
  ];
}
