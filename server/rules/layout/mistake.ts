// A wrong layout shows in several ways at once. This picks the one mistake behind them, so that one rule reports it.
import { type BuiltinLayout, builtinLayout, type PythonVersion } from "../../../runtime/api";
import { type CType, descendants, isNamed, type RecordDefinition, recordName, sameRecord } from "../../../runtime/c";
import {
  type Field,
  fieldsOf,
  hasObjectHeader,
  hasStorage,
  isPureType,
  layoutOf,
  leavesOf,
  lineageOf,
  type Model,
  mainBase,
  recordOf,
  type Shape,
  shapeOf,
  startsWith,
  structNamed,
  type TypeDefinition,
  type TypeTarget,
} from "../../model";
import type { Report, RuleContext } from "../rule";
import { type SizeMistake, sizeMistake } from "./instance-size";

export type Mistake =
  | { readonly rule: "builtin-struct-embedded"; readonly struct: RecordDefinition; readonly embedded: Field }
  | {
      readonly rule: "legacy-head-missing";
      readonly struct: RecordDefinition;
      /** The header is there, and lacks the count of items. */
      readonly countOnly: boolean;
    }
  | { readonly rule: "shape-mismatch"; readonly wanted: Shape; readonly base: string | undefined }
  | {
      readonly rule: "opaque-base-extended";
      readonly base: string;
      readonly reason: "hidden" | "no-shape" | "items";
    }
  | ({ readonly rule: "basicsize-mismatch" } & SizeMistake)
  | { readonly rule: "legacy-inherits-pure"; readonly base: TypeDefinition }
  | { readonly rule: "pure-inherits-legacy"; readonly base: TypeDefinition }
  | { readonly rule: "hpy-known-bug"; readonly base: BuiltinLayout }
  /** `legacy_slots` on a pure shape. */
  | { readonly rule: "invalid-spec" }
  /** It follows from a mistake that is reported on another type. */
  | { readonly rule: "elsewhere" };

const LEGIBLE = new WeakMap<TypeDefinition, boolean>();
const ELSEWHERE: Mistake = { rule: "elsewhere" };
/** Their classes have no storage of their own, so any struct may follow the header. */
const STORAGE_FREE_MODULES = /^(abc|collections\.abc|_collections_abc|numbers|typing)$/;
const BASE_MEMBER = /^_*(base|super|parent|inherited|head|header)(_|$)|_base$/i;

function noMistakes(): Map<TypeDefinition, Mistake | undefined> {
  return new Map();
}

export function mistakeOf(model: Model, python: PythonVersion, type: TypeDefinition): Mistake | undefined {
  const known = model.shared(noMistakes);
  if (!known.has(type)) known.set(type, diagnose(model, python, type));
  return known.get(type);
}

/** Words the mistakes that belong to one rule. */
export function eachMistake<R extends Mistake["rule"]>(
  context: RuleContext,
  rule: R,
  word: (type: TypeDefinition, mistake: Extract<Mistake, { rule: R }>) => Report,
): Iterable<Report> {
  const belongs = (mistake: Mistake | undefined): mistake is Extract<Mistake, { rule: R }> => mistake?.rule === rule;
  return eachType(context, (type) => {
    const mistake = mistakeOf(context.model, context.configuration.python, type);
    return belongs(mistake) ? [word(type, mistake)] : [];
  });
}

export function eachType(
  { model, each }: RuleContext,
  check: (type: TypeDefinition) => Iterable<Report>,
): Iterable<Report> {
  return each(model.types.filter(isLegible), ({ label, list }) => ({ label, at: list }), check);
}

/** A macro that was not found may stand for any number of positional entries, which shifts those after it. */
export function isLegible(type: TypeDefinition): boolean {
  const legible = LEGIBLE.get(type) ?? hasNoGaps(type);
  LEGIBLE.set(type, legible);
  return legible;
}

function hasNoGaps({ unit, list }: TypeDefinition): boolean {
  const entries = (list ? descendants(list) : []).flatMap((node) => (node.kind === "list" ? node.entries : []));
  return !entries.some(
    ({ value }) =>
      value.kind === "unknown" && !/^[,}]$/.test(unit.tokens[unit.tokens.indexOf(value.last) + 1]?.text ?? ","),
  );
}

/** The user's struct, if `basicsize` is plainly its size. */
export function ownStruct({ struct, basicsize }: TypeDefinition): RecordDefinition | undefined {
  const record = struct?.record;
  if (!record?.members || record.builtin) return undefined;
  const size = basicsize?.value;
  return (size === undefined ? record.size === undefined : size > 0) ? record : undefined;
}

function diagnose(model: Model, python: PythonVersion, type: TypeDefinition): Mistake | undefined {
  if (type.form === "implied" || !shapeOf(type)) return undefined;
  const pure = isPureType(type);
  if (pure && type.tables.some(({ role }) => role === "slots")) return { rule: "invalid-spec" };
  const { ancestors } = lineageOf(python, type);
  const inherited = ancestors.flatMap((ancestor) => mistakeOf(model, python, ancestor) ?? []);
  // Until such an ancestor is mended, it is not known which kind it will be.
  if (inherited.some(({ rule }) => rule !== "basicsize-mismatch" && rule !== "opaque-base-extended")) return ELSEWHERE;
  const mixed = pure ? pureOverLegacy(python, type) : legacyOverPure(python, type);
  const size = mixed ? undefined : sizeMistake(model, python, type);
  if (mixed || size) return mixed ?? (size && { rule: "basicsize-mismatch", ...size });
  if (!hasStorage(type)) return undefined;
  return pure ? pureMistake(model, python, type) : legacyMistake(model, python, type);
}

function pureOverLegacy(python: PythonVersion, type: TypeDefinition): Mistake | undefined {
  const base = lineageOf(python, type).ancestors.find(hasStorage);
  if (!base || !hasStorage(type) || shapeOf(base) !== "Legacy") return undefined;
  const layout = layoutOf(type, python)?.layout;
  const overlaps = layout ? layout.problems.some(({ kind }) => kind === "pure-inherits-legacy") : addsMembers(base);
  return overlaps ? { rule: "pure-inherits-legacy", base } : undefined;
}

function legacyOverPure(python: PythonVersion, type: TypeDefinition): Mistake | undefined {
  const base = mainBase(python, type);
  if (base.kind !== "defined" || !isPureType(base.type)) return undefined;
  // Only HPy refuses; a C API subtype is harmed if there is a struct to look for.
  const stored = [base.type, ...lineageOf(python, base.type).ancestors].some(
    (one) => isPureType(one) && hasStorage(one),
  );
  return type.api === "hpy" || stored ? { rule: "legacy-inherits-pure", base: base.type } : undefined;
}

function isBuiltinObject(type: CType): boolean {
  return type.kind === "record" && type.record.builtin && hasObjectHeader(type);
}

function pureMistake(model: Model, python: PythonVersion, type: TypeDefinition): Mistake | undefined {
  const struct = ownStruct(type);
  const embedded = struct && fieldsOf(struct).find(({ member }) => isBuiltinObject(member.type));
  if (struct && embedded) return { rule: "builtin-struct-embedded", struct, embedded };

  const { root, ancestors } = lineageOf(python, type);
  const stored = ancestors.find((ancestor) => isPureType(ancestor) && hasStorage(ancestor));
  const builtin = root.kind === "builtin" ? builtinLayout(python, root.name) : undefined;
  if (!stored && root.kind === "builtin" && !builtin?.shape) {
    return { rule: "opaque-base-extended", base: root.name, reason: "no-shape" };
  }
  if (!stored && isOpaque(model, type, root) && !(struct && namesBase(struct, root))) {
    return { rule: "opaque-base-extended", base: importedName(root), reason: "hidden" };
  }
  const [shape, helped] = [shapeOf(type), type.helpers?.shape];
  const stated = type.shape || helped === "Legacy" ? shape : helped;
  const wanted = builtin?.shape ?? (stored && shapeOf(stored)) ?? stated ?? shape;
  if (wanted && (shape !== wanted || (helped ?? wanted) !== wanted)) {
    const isMetaclass = model.types.some(({ metaclasses }) =>
      metaclasses.some((meta) => meta.kind === "defined" && meta.type === type),
    );
    if (isMetaclass && builtin && builtin.name !== "type") return ELSEWHERE;
    return { rule: "shape-mismatch", wanted, base: stored?.label ?? builtin?.name };
  }
  const overlaps = layoutOf(type, python)?.layout?.problems.some(({ kind }) => kind === "overlaps-items");
  return overlaps && builtin ? { rule: "hpy-known-bug", base: builtin } : undefined;
}

function legacyMistake(model: Model, python: PythonVersion, type: TypeDefinition): Mistake | undefined {
  const { root, ancestors } = lineageOf(python, type);
  if (
    root.kind === "builtin" &&
    layoutOf(type, python)?.layout?.problems.some(({ kind }) => kind === "relative-size-over-items")
  ) {
    return { rule: "opaque-base-extended", base: root.name, reason: "items" };
  }
  const struct = ownStruct(type);
  // Against a struct of the extension's, it is that struct that is missing.
  if (!struct || ancestors.some(hasStorage)) return undefined;
  const [first] = leavesOf(struct);
  if (!first || first.member.type.kind === "unknown" || holdsPlace(struct) || startsUnknown(type, struct))
    return undefined;
  const builtin = root.kind === "builtin" ? builtinLayout(python, root.name) : undefined;
  const visible = builtin && structNamed(type.unit, builtin.struct);

  if (!hasObjectHeader({ kind: "record", record: struct })) {
    const mentionsBase = fieldsOf(struct).some(({ member: { type: held } }) => {
      const record = recordOf(held.kind === "pointer" ? held.target : held);
      return record && visible && builtin.name !== "object" && sameRecord(record, visible);
    });
    if (mentionsBase || struct.partial) return undefined;
    if (!isOpaque(model, type, root)) return { rule: "legacy-head-missing", struct, countOnly: false };
  } else if (lacksCount(type, struct) && builtin?.name === "object") {
    return { rule: "legacy-head-missing", struct, countOnly: true };
  } else if (!hasBareHeader(struct) || !addsMembers(type)) return undefined;

  const hidden = root.kind === "builtin" && root.name !== "object" && !visible;
  if (!hidden && !isOpaque(model, type, root)) return undefined;
  return {
    rule: "opaque-base-extended",
    base: root.kind === "builtin" ? root.name : importedName(root),
    reason: "hidden",
  };
}

/** It starts with the header's members written out, or with bytes set aside for what comes first. */
function holdsPlace(struct: RecordDefinition): boolean {
  return leavesOf(struct)
    .slice(0, 2)
    .some(({ member: { name = "", type } }) =>
      type.kind === "array" ? /pad|reserved|opaque|head|base|super/i.test(name) : /^_?ob_(refcnt|type|tid)$/.test(name),
    );
}

/** Its first word is declared nowhere, so it may be a header macro from a file that was not found. */
function startsUnknown({ unit }: TypeDefinition, { body }: RecordDefinition): boolean {
  const word = body && unit.tokens[unit.tokens.indexOf(body.first) + 1];
  return (
    word?.kind === "identifier" &&
    /[A-Z]/.test(word.text) &&
    !/^_[A-Z][a-z]+$/.test(word.text) &&
    !unit.lookup(word.text)
  );
}

function hasBareHeader(struct: RecordDefinition): boolean {
  const type = struct.members?.[0]?.type;
  return type !== undefined && (isNamed(type, "PyObject") || isNamed(type, "PyVarObject"));
}

function addsMembers(type: TypeDefinition): boolean {
  return (ownStruct(type)?.members?.length ?? 0) > 1;
}

/** Allocation writes the number of items after the header, over whatever is there. */
function lacksCount(type: TypeDefinition, struct: RecordDefinition): boolean {
  const [header, next] = leavesOf(struct);
  const last = struct.members?.at(-1)?.type;
  if (!type.itemsize?.value || !header || !next || last?.kind !== "array" || (last.length ?? 0) > 1) return false;
  const counts = next.member.type.kind === "integer" && next.member.type.size === 8;
  return !counts && next.member.type.kind !== "unknown" && hasBareHeader(struct);
}

/** A base from another module, with no sign that the code knows its size. */
function isOpaque(model: Model, type: TypeDefinition, root: TypeTarget): boolean {
  if (root.kind !== "imported" || STORAGE_FREE_MODULES.test(root.module ?? "")) return false;
  const setup = type.creation ? model.program.nodesOf(type.creation.function) : [];
  return !setup.some(
    (node) =>
      (node.kind === "string" && node.text === "__basicsize__") ||
      (node.kind === "binary" &&
        [node.left, node.right].some((side) => side.kind === "member" && side.name === "tp_basicsize")),
  );
}

function importedName(root: TypeTarget): string {
  return root.kind === "imported" ? [root.module, root.name].filter(Boolean).join(".") || "an imported class" : "";
}

/** Whether the first member is, by its name or its struct's, the base's struct out of a shared header. */
function namesBase(struct: RecordDefinition, root: TypeTarget): boolean {
  const first = struct.members?.[0];
  if (first?.type.kind === "unknown") return true;
  const inner = recordOf(first?.type);
  if (!first || !inner || inner.builtin || !startsWith(struct, inner)) return false;
  const wanted = root.kind === "imported" ? root.name?.toLowerCase() : undefined;
  const foreign = inner.token.spelling.file !== struct.token.spelling.file;
  return (
    foreign || BASE_MEMBER.test(first.name ?? "") || (!!wanted && recordName(inner).toLowerCase().includes(wanted))
  );
}
