// What a finding of `check` looks like when it happens, and where it can.
import type { RuntimeName } from "../../runtime/api";
import type { RuleId } from "../../runtime/report";

/** They block a port and break nothing today. */
export const OBSTACLES: ReadonlySet<RuleId> = new Set([
  "dealloc-decref",
  "dealloc-runtime-call",
  "static-type",
  "no-hpy-equivalent",
  "not-in-limited-api",
  "opaque-struct-access",
]);

/** The others are tried on the runtime that was asked for, and HPy modules on `moving-gc` too. */
export const RUNTIME_FOR: Readonly<Partial<Record<RuleId, readonly RuntimeName[]>>> = {
  "destroy-not-thread-safe": ["moving-gc"],
  "borrowed-invalidated": ["cpython", "free-threaded"],
  "racy-borrow": ["free-threaded"],
  "racy-shared-state": ["free-threaded"],
  "gil-not-declared": ["free-threaded"],
};

interface Consequence {
  /** Other rules under which a run may report it. */
  readonly rules: readonly RuleId[];
  /** The mistake is made in one function and felt in another. */
  readonly showsElsewhere?: boolean;
}

const STALE: readonly RuleId[] = ["use-after-release", "double-release", "borrowed-release", "invalid-memory-access"];
const CORRUPTION: Consequence = {
  rules: [...STALE, "unchecked-null", "basicsize-mismatch", "shape-mismatch", "as-struct-mismatch", "invalid-spec"],
  showsElsewhere: true,
};
const here = (...rules: readonly RuleId[]): Consequence => ({ rules });
const elsewhere = (...rules: readonly RuleId[]): Consequence => ({ rules, showsElsewhere: true });

export const CONSEQUENCES: Readonly<Partial<Record<RuleId, Consequence>>> = {
  "destroy-runtime-call": elsewhere("context-escape", "detached-call"),
  "destroy-not-thread-safe": here("data-race"),
  "context-escape": elsewhere("destroy-runtime-call"),
  "handle-escape": elsewhere("leak", "use-after-release"),
  "field-not-traversed": elsewhere(),
  "field-misuse": elsewhere("field-not-traversed", ...STALE),
  "global-not-registered": elsewhere(),
  "legacy-dealloc-conflict": elsewhere(),
  "dealloc-field-leak": elsewhere("leak"),
  "dealloc-missing-untrack": elsewhere(),
  "dealloc-weakrefs": elsewhere(),
  "base-not-embedded": CORRUPTION,
  "builtin-struct-embedded": CORRUPTION,
  "legacy-head-missing": CORRUPTION,
  "shape-mismatch": CORRUPTION,
  "opaque-base-extended": CORRUPTION,
  "basicsize-mismatch": CORRUPTION,
  "legacy-inherits-pure": CORRUPTION,
  "pure-inherits-legacy": CORRUPTION,
  "member-type-mismatch": CORRUPTION,
  "invalid-metaclass": elsewhere(),
  "invalid-spec": elsewhere("invalid-memory-access"),
  "hpy-known-bug": elsewhere("invalid-memory-access"),
  "gil-not-declared": elsewhere(),
  "signature-mismatch": elsewhere("undefined-behaviour", "invalid-memory-access"),
  "as-struct-mismatch": here("unchecked-downcast", "invalid-memory-access"),
  "use-after-release": here(...STALE),
  "double-release": here(...STALE),
  "borrowed-release": here(...STALE),
  "borrowed-return": here(...STALE),
  "borrowed-invalidated": here(...STALE),
  "release-before-store": here(...STALE),
  "unchecked-null": here("invalid-memory-access"),
  "unchecked-error": here("error-without-exception", "invalid-memory-access", "undefined-behaviour"),
  "unchecked-downcast": here("as-struct-mismatch", "invalid-memory-access"),
  "init-assumed": elsewhere("leak", "native-leak", "unchecked-null", "invalid-memory-access"),
  "format-mismatch": here("invalid-memory-access", "undefined-behaviour"),
  "allocator-mismatch": elsewhere(),
  "attach-imbalance": here("detached-call", "deadlock"),
  "racy-borrow": here("use-after-release"),
  "racy-shared-state": here("data-race", "use-after-release", "double-release"),
};
