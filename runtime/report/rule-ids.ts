export const TARGETS = ["hpy", "limited-api", "free-threaded"] as const;

/** Something that an extension may be ported to. */
export type Target = (typeof TARGETS)[number];

/** Every rule id, with the targets that it blocks. A rule that blocks none is a defect. Ids are public: never rename. */
export const RULE_TARGETS = {
  "dealloc-decref": ["hpy"],
  "dealloc-runtime-call": ["hpy"],
  "destroy-runtime-call": [],
  "destroy-not-thread-safe": [],
  "context-escape": [],
  "handle-escape": [],
  "field-not-traversed": [],
  "field-misuse": [],
  "global-not-registered": [],
  "legacy-dealloc-conflict": [],
  "dealloc-field-leak": [],
  "dealloc-missing-untrack": [],
  "heap-type-not-released": [],
  "dealloc-weakrefs": [],
  "dealloc-clobbers-exception": [],
  "base-not-embedded": [],
  "builtin-struct-embedded": [],
  "legacy-head-missing": [],
  "shape-mismatch": [],
  "as-struct-mismatch": [],
  "opaque-base-extended": [],
  "basicsize-mismatch": [],
  "legacy-inherits-pure": [],
  "pure-inherits-legacy": [],
  "invalid-metaclass": [],
  "invalid-spec": [],
  "member-type-mismatch": [],
  "signature-mismatch": [],
  "hpy-known-bug": [],
  "static-type": ["hpy", "limited-api"],
  leak: [],
  "use-after-release": [],
  "double-release": [],
  "borrowed-release": [],
  "borrowed-return": [],
  "borrowed-invalidated": [],
  "release-before-store": [],
  "unchecked-null": [],
  "unchecked-error": [],
  "unchecked-downcast": [],
  "init-assumed": [],
  "error-without-exception": [],
  "format-mismatch": [],
  "allocator-mismatch": [],
  "handle-identity": [],
  "detached-call": [],
  "attach-imbalance": [],
  "no-hpy-equivalent": ["hpy"],
  "not-in-limited-api": ["limited-api"],
  "opaque-struct-access": ["limited-api"],
  "removed-api": [],
  "racy-borrow": ["free-threaded"],
  "racy-shared-state": ["free-threaded"],
  "gil-not-declared": ["free-threaded"],
  "invalid-memory-access": [],
  "native-leak": [],
  "data-race": [],
  deadlock: [],
  "undefined-behaviour": [],
} as const satisfies Record<string, readonly Target[]>;

export type RuleId = keyof typeof RULE_TARGETS;

export function isRuleId(name: string): name is RuleId {
  return Object.hasOwn(RULE_TARGETS, name);
}
