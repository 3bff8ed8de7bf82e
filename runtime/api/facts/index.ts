import { type ApiFamily, familyOf, TABLES } from "../catalogue";
import { callDeclaration } from "../definitions";
import { rowsNamed } from "../table";
import { CAPI_CONCRETE } from "./capi-concrete";
import { CAPI_CORE } from "./capi-core";
import { CAPI_PRIVATE } from "./capi-private";
import { CAPI_PURE_FAMILIES, CAPI_RUNTIME } from "./capi-runtime";
import { CAPI_TOOLING } from "./capi-tooling";
import { concreteTypeFacts } from "./concrete-types";
import { BUFFERS, CHANGING, KEEPING, SHARING } from "./containment";
import { hpyCounterpart } from "./counterparts";
import { type Entry, PURE, type Stated } from "./entry";
import { FAILURES } from "./failures";
import { HPY_ENTRIES } from "./hpy";
import { LIBC_ENTRIES } from "./libc";
import { nullFacts } from "./nulls";
import { successValue } from "./success";
import type { ApiFacts } from "./types";

export const ENTRIES: readonly Entry[] = [
  ...CAPI_CORE,
  ...CAPI_CONCRETE,
  ...CAPI_RUNTIME,
  ...CAPI_TOOLING,
  ...CAPI_PRIVATE,
  ...HPY_ENTRIES,
  ...LIBC_ENTRIES,
];

/** Facts of one kind each, which cut across the entries. */
export const ASPECTS: readonly (readonly Entry[])[] = [KEEPING, SHARING, CHANGING, BUFFERS, FAILURES];

function byName(entries: readonly Entry[]): ReadonlyMap<string, Stated> {
  return new Map(entries.flatMap(([names, facts]) => names.split(/\s+/).map((name) => [name, facts] as const)));
}

const STATED = byName(ENTRIES);
const STATED_ASPECTS = ASPECTS.map(byName);

const NOTHING = {
  result: { kind: "none" },
  resultKept: false,
  outputs: [],
  steals: [],
  stealsOnSuccess: [],
  releases: [],
  acquires: [],
  retains: [],
  packsFrom: undefined,
  changes: [],
  pointsInto: undefined,
  deletesOnNull: [],
  error: "never",
  attachment: undefined,
  runsCode: false,
  allocator: undefined,
} as const;

const RETURNS_REFERENCE = /^(?:Py\w*Object \*|HPy )\(/;

/** For a name with no entry: anything may happen in the interpreter, and nothing in the C library. */
function cautious(family: ApiFamily, declaration: string): Stated {
  const result = { kind: RETURNS_REFERENCE.test(declaration) ? "unknown" : "none" } as const;
  return { result, error: "unknown", runsCode: family !== "libc" };
}

function gather(name: string): ApiFacts | undefined {
  const family = familyOf(name);
  if (!family) return undefined;
  const rows = rowsNamed(TABLES[family], name);
  const real = rows.findLast((row) => row.kind === "f");
  const isMacro = rows.some((row) => row.kind === "m");
  const declaration = real?.text ?? (isMacro ? callDeclaration(family, name, undefined) : undefined);
  if (declaration === undefined) {
    const alias = rows.find((row) => row.kind === "a" && row.text !== name)?.text;
    return alias ? gather(alias) : undefined;
  }
  const stated = STATED.get(name) ?? (family === "capi" && CAPI_PURE_FAMILIES.test(name) ? PURE : undefined);
  const basic = stated ?? cautious(family, declaration);
  return {
    name,
    family,
    ...NOTHING,
    needsThread: family !== "libc",
    noReturn: declaration.startsWith("_Noreturn"),
    failsOn: (basic.error ?? "never") === "never" || basic.allocator ? "memory" : "anything",
    success: family === "libc" ? "any" : successValue(name, declaration, basic.error ?? "never"),
    ...basic,
    ...concreteTypeFacts(name, declaration),
    ...nullFacts(name),
    ...Object.assign({}, ...STATED_ASPECTS.map((aspect) => aspect.get(name))),
    hpy: family === "capi" ? hpyCounterpart(name) : undefined,
    listed: stated !== undefined,
  };
}

/** Facts never change, so runs can share them. Only built-in names are kept, which bounds it. */
const gathered = new Map<string, ApiFacts>();

/** What a built-in function does, in any version that has it. An alias such as `PyObject_Del` gives its target's. */
export function apiFacts(name: string): ApiFacts | undefined {
  const facts = gathered.get(name) ?? gather(name);
  if (facts) gathered.set(name, facts);
  return facts;
}

/** The position of the first object that a call takes. */
export function subjectOf({ family }: ApiFacts): number {
  return family === "hpy" ? 1 : 0;
}
