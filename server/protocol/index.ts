// The messages that Portwright adds to the Language Server Protocol. Positions are the protocol's: they count from 0.

import type { Range } from "./places";

/** A notification from the server, after each check of an open document: what the check could not cover. */
export const COVERAGE = "portwright/coverage";

export interface Coverage {
  readonly uri: string;
  readonly version: number;
  /** `unrelated`: it is no part of a Python extension. `unchecked`: the remarks say why. */
  readonly state: "checked" | "unchecked" | "unrelated";
  readonly python: string;
  /** The skipped ones included. */
  readonly functions: number;
  readonly skipped: readonly { readonly name: string; readonly line: number; readonly reason: string }[];
  /** The branches of `#if` that were not taken. */
  readonly inactive: readonly Range[];
  readonly remarks: readonly { readonly message: string; readonly line?: number }[];
}

/** The C declaration that opens the hover of an API function. */
export const SIGNATURE = /^```c\n.*\n```\n\n/;

export const FIX_ALL_KIND = "source.fixAll.portwright";

export * from "./findings";
export * from "./layout";
export * from "./places";
export * from "./port";
export * from "./porting";
export * from "./simulation";
export * from "./timeline";
