// What runs when an instance of one type dies, inherited and default deallocators included.
import { apiConstant } from "../../../runtime/api";
import { descendants, type FunctionDefinition } from "../../../runtime/c";
import {
  ancestorsOf,
  inheritedSlot,
  type Model,
  ownSlot,
  perDefinition,
  type Slot,
  type TracedCall,
  type TypeDefinition,
  type TypeTarget,
  traceFrom,
} from "../../model";
import { Paths } from "./paths";
import { type Role, roleOf } from "./roles";

export interface Teardown {
  readonly type: TypeDefinition;
  /** The type and its nearest bases, if they are heap types with no dealloc. CPython's default one runs for them. */
  readonly defaulted: readonly TypeDefinition[];
  /** The first of the type and its bases that has a dealloc, its own or HPy's. */
  readonly owner: TypeDefinition | undefined;
  /** `owner`'s dealloc; undefined if it is HPy's. */
  readonly slot: Slot | undefined;
  /** Undefined unless the dealloc is one of the user's functions. */
  readonly paths: Paths | undefined;
  /** The first base that the extension does not define. */
  readonly outerBase: TypeTarget;
  /** Whether the dealloc of `outerBase` runs. */
  readonly reachesOuterBase: boolean;
  /** The bases whose own deallocs run. */
  readonly chained: readonly TypeDefinition[];
  /** The dealloc's calls, and those of a finalizer that it runs. */
  readonly calls: readonly TracedCall[];
  /** A base with no dealloc, which only its subtypes make instances of. */
  readonly abstract: boolean;
  /** Some of it cannot be seen, so a step that seems to be missing proves nothing. */
  readonly uncertain: boolean;
}

const UNCOLLECTED_BUILTINS = ["object", "int", "bool", "float", "complex", "str", "bytes", "bytearray"];
const TEARDOWN_NAME = /\b(Py_(X?DECREF|CLEAR)|PyObject_(ClearWeakRefs|GC_UnTrack)|tp_dealloc)\b/;

export function hasFlag({ flags }: TypeDefinition, name: string): boolean {
  return ((flags?.value ?? 0) & (apiConstant("3.13", `Py_TPFLAGS_${name}`) ?? 0)) !== 0;
}

export function isHeapType({ form }: TypeDefinition): boolean {
  return form === "spec" || form === "hpy-spec";
}

/** Whether the type is known to have the GC flag, which it inherits unless it has a traverse or clear of its own. */
export function isCollected(type: TypeDefinition): boolean {
  for (const each of [type, ...ancestorsOf(type)]) {
    if (hasFlag(each, "HAVE_GC")) return true;
    if (ownSlot(each, "tp_traverse") ?? ownSlot(each, "tp_clear")) return false;
  }
  const base = outerBaseOf(type);
  return base.kind === "builtin" && !UNCOLLECTED_BUILTINS.includes(base.name);
}

function outerBaseOf(type: TypeDefinition): TypeTarget {
  const family = [type, ...ancestorsOf(type)];
  const { bases, creation } = family.at(-1) ?? type;
  if (family.some((each) => each.bases.length > 1)) return { kind: "unknown" };
  return bases[0] ?? (creation ? { kind: "builtin", name: "object" } : { kind: "unknown" });
}

/** HPy installs its own dealloc for a type that has either slot. */
function usesHpyDealloc({ slots }: TypeDefinition): boolean {
  return slots.some(({ api, name }) => api === "hpy" && (name === "tp_traverse" || name === "tp_destroy"));
}

function noTeardowns(): Map<TypeDefinition, Teardown> {
  return new Map();
}

export function teardownOf(model: Model, type: TypeDefinition): Teardown {
  const known = model.shared(noTeardowns);
  const teardown = known.get(type) ?? workOut(model, type);
  known.set(type, teardown);
  return teardown;
}

function workOut(model: Model, type: TypeDefinition): Teardown {
  const family = [type, ...ancestorsOf(type)];
  const owner = family.find((each) => usesHpyDealloc(each) || ownSlot(each, "tp_dealloc"));
  const skipped = owner ? family.slice(0, family.indexOf(owner)) : family;
  const slot = owner && !usesHpyDealloc(owner) ? ownSlot(owner, "tp_dealloc") : undefined;
  const trace = (definition: FunctionDefinition): Paths =>
    new Paths(definition, traceFrom(model, { definition, instances: [type] }));
  const paths = slot?.definition && trace(slot.definition);
  const own = paths?.calls ?? [];
  const has = (role: Role): boolean => own.some((call) => roleOf(call) === role);

  const defaulted = skipped.filter(isHeapType);
  const late = defaulted.length > 0 || has("finalize") || (owner && !slot) ? ["tp_finalize", "tp_del"] : [];
  const extra = [...late, "tp_destroy"].flatMap((name) => inheritedSlot(type, name) ?? []);
  const calls = [...own, ...extra.flatMap(({ definition }) => (definition ? trace(definition).calls : []))];
  const entered = new Set([slot?.definition, ...calls.map(({ callee }) => callee?.definition)]);
  entered.delete(undefined);
  const chained = family.slice(1).filter((base) => entered.has(ownSlot(base, "tp_dealloc")?.definition));
  const outerBase = outerBaseOf(type);
  const reachesOuterBase = !owner || has("delegate");
  const hidesBase = (base: TypeDefinition): boolean =>
    !chained.includes(base) && (isHeapType(base) || ownSlot(base, "tp_dealloc") !== undefined);

  const uncertain =
    skipped.some(({ complete }) => !complete) ||
    family.some(({ bases }) => bases.length > 1) ||
    (defaulted.length > 0 && !isHeapType(type)) ||
    (reachesOuterBase && outerBase.kind !== "builtin") ||
    (has("delegate") && family.slice(skipped.length + 1).some(hidesBase)) ||
    [slot, ...extra].some((each) => each && !each.definition && each.symbol?.origin !== "builtin") ||
    calls.some((call) => roleOf(call) === "unseen") ||
    [...entered].some((fn) => fn && isPartlyRead(model, fn));
  const callable =
    !hasFlag(type, "DISALLOW_INSTANTIATION") && (isHeapType(type) || inheritedSlot(type, "tp_new") !== undefined);
  const abstract = owner !== type && !callable && model.subtypesOf(type).length > 0;
  return { type, abstract, defaulted, owner, slot, paths, outerBase, reachesOuterBase, chained, calls, uncertain };
}

const isMisread = perDefinition(
  (fn) =>
    fn.errors.length > 0 ||
    descendants(fn.body).some(
      (node) => node.kind === "broken" || (node.kind === "expression" && node.expression.kind === "unknown"),
    ),
);

/** It has code that was not understood, or a branch that depends on a header which was not found. */
function isPartlyRead(model: Model, fn: FunctionDefinition): boolean {
  if (isMisread(fn)) return true;
  const { inactive, inclusions } = model.program.unitOf(fn);
  const { file, start } = fn.body.first.spelling;
  const guessed = inactive.some(
    ({ span }) =>
      span.file === file &&
      start < span.start &&
      span.end < fn.body.last.spelling.end &&
      TEARDOWN_NAME.test(file.text.slice(span.start, span.end)),
  );
  return guessed && inclusions.some(({ resolved }) => resolved === "missing");
}
