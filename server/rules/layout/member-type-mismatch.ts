import {
  type CType,
  isNamed,
  macrosOf,
  pathOffset,
  recordName,
  sameRecord,
  sizeOf,
  tokenRange,
  typeText,
} from "../../../runtime/c";
import type { Severity } from "../../../runtime/report";
import {
  type Field,
  isObjectPointer,
  leavesOf,
  lineageOf,
  type MemberDefinition,
  type Model,
  pathText,
  recordOf,
  startsWith,
  type TypeDefinition,
} from "../../model";
import { buildFix, refuse } from "../../rewrite";
import { respell } from "../../rewrite/layout";
import { defineRule, type Report } from "../rule";
import { code } from "../wording";
import { eachType, mistakeOf, ownStruct } from "./mistake";
import { noteAt } from "./places";

interface Kind {
  readonly name: string;
  readonly holds: "signed" | "unsigned" | "byte" | "float" | "text" | "characters" | "object";
  readonly size: number;
}

/** By their number, which is the same in the C API and HPy. */
const KINDS: ReadonlyMap<number, Kind> = new Map(
  (
    [
      [0, "SHORT", "signed", 2],
      [1, "INT", "signed", 4],
      [2, "LONG", "signed", 8],
      [3, "FLOAT", "float", 4],
      [4, "DOUBLE", "float", 8],
      [5, "STRING", "text", 8],
      [6, "OBJECT", "object", 8],
      [7, "CHAR", "byte", 1],
      [8, "BYTE", "signed", 1],
      [9, "UBYTE", "unsigned", 1],
      [10, "USHORT", "unsigned", 2],
      [11, "UINT", "unsigned", 4],
      [12, "ULONG", "unsigned", 8],
      [13, "STRING_INPLACE", "characters", 1],
      [14, "BOOL", "byte", 1],
      [16, "OBJECT_EX", "object", 8],
      [17, "LONGLONG", "signed", 8],
      [18, "ULONGLONG", "unsigned", 8],
      [19, "PYSSIZET", "signed", 8],
    ] as const
  ).map(([id, name, holds, size]) => [id, { name, holds, size }]),
);

export const memberTypeMismatch = defineRule({
  id: "member-type-mismatch",
  summary: "A member's declared kind does not match the C field at its offset.",
  why: `
    The interpreter reads and writes a member as its declared kind, knowing only an offset. A wider kind overwrites the
    next field, a narrower one leaves half of the value behind, and one of another sort takes the bits for something
    else. A wrong sign, or a read of the low bytes alone, shows only with large values, so those are warnings.`,
  wrong: `
    typedef struct { double mass; } Body;

    HPyDef_MEMBER(Body_mass, "mass", HPyMember_FLOAT, offsetof(Body, mass))
    static HPyDef *Body_defines[] = { &Body_mass, NULL };
    static HPyType_Spec Body_spec = { .name = "m.Body", .basicsize = sizeof(Body), .defines = Body_defines };`,
  right: `
    typedef struct { double mass; } Body;

    HPyDef_MEMBER(Body_mass, "mass", HPyMember_DOUBLE, offsetof(Body, mass))
    static HPyDef *Body_defines[] = { &Body_mass, NULL };
    static HPyType_Spec Body_spec = { .name = "m.Body", .basicsize = sizeof(Body), .defines = Body_defines };`,
  fix: `
    Declare the kind that matches the field, as the quick-fix does, or change the field. A field that no kind matches
    needs a getter. If the \`offsetof\` names another type's struct, the quick-fix names the right one.`,

  check(context) {
    const { model, configuration } = context;
    return eachType(context, (type) => {
      const { ancestors } = lineageOf(configuration.python, type);
      // With the layout itself wrong, an offset into another struct proves nothing.
      const sound = !mistakeOf(model, configuration.python, type);
      return type.members.flatMap((member) => report(model, type, sound ? ancestors : undefined, member) ?? []);
    });
  },
});

/** The fields that lie at the member's offset: more than one in a union. */
function fieldsAt(
  type: TypeDefinition,
  ancestors: readonly TypeDefinition[] | undefined,
  { field, offset }: MemberDefinition,
): readonly Field[] {
  const [named, own, last] = [recordOf(field?.struct), ownStruct(type), field?.path.at(-1)];
  const at = offset?.value;
  const related =
    !own ||
    !ancestors ||
    (named &&
      [type, ...ancestors].some(
        ({ struct }) => struct?.record && (startsWith(struct.record, named) || sameRecord(named, struct.record)),
      ));
  const start = field && pathOffset(field.path);
  const plain = last && (last.type.kind !== "record" || isHandle(last.type));
  if (field && last && related && plain && (at === undefined || at === start))
    return [{ path: field.path, member: last, offset: at }];
  const record = related ? named : own;
  if (at === undefined || !record) return [];
  return leavesOf(record).filter(({ member, offset: from }) => {
    const length = member.type.kind === "array" ? (sizeOf(member.type) ?? 1) : 1;
    return from !== undefined && from <= at && at < from + length && !member.bitField && member.name !== "ob_base";
  });
}

function isHandle(type: CType): boolean {
  return isNamed(type, "HPyField") || isNamed(type, "HPy");
}

function isCharacters(type: CType): boolean {
  return type.kind === "array" && type.element.kind === "integer" && type.element.size === 1;
}

function elementOf(type: CType): CType {
  return type.kind === "array" ? elementOf(type.element) : type;
}

/** Undefined if the kind fits, or if another rule has the better word. */
function severityOf(kind: Kind, declared: CType, { api, readonly }: MemberDefinition): Severity | undefined {
  const type = elementOf(declared);
  if (type.kind === "unknown" || isNamed(type, "HPy") || (type.kind === "record" && !isHandle(type))) return undefined;
  if (kind.holds === "characters") return type.kind === "integer" && type.size === 1 ? undefined : "error";
  if (isHandle(type)) return kind.holds === "object" ? undefined : "error";
  if (type.kind === "pointer") {
    const { target } = type;
    const untyped =
      target.kind === "void" || target.kind === "unknown" || (target.kind === "record" && !target.record.size);
    const text = target.kind === "integer" && target.size === 1;
    if (kind.holds === "object")
      return api === "capi" && (untyped || isObjectPointer(type) || target.kind === "record") ? undefined : "error";
    if (kind.holds === "text") return untyped || text ? undefined : "error";
    // An address may be shown as a number.
    return kind.size === 8 && kind.holds !== "float" && (readonly || untyped) ? undefined : "error";
  }
  if (type.kind === "float") return kind.holds === "float" && kind.size === type.size ? undefined : "error";
  if (type.kind !== "integer" || kind.holds === "float" || kind.holds === "text" || kind.holds === "object")
    return "error";
  if (kind.size > type.size) return "error";
  if (kind.size < type.size) return readonly || kind.name === "BOOL" ? "warning" : "error";
  const signless = kind.holds === "byte" || type.plainChar || type.rank === "bool" || type.enumTag !== undefined;
  // No size reaches the sign bit.
  if (kind.name === "PYSSIZET" && isNamed(type, "size_t")) return undefined;
  return signless || type.signed === (kind.holds === "signed") ? undefined : "warning";
}

/** The name of the kind that matches a field, without its prefix. */
function kindFor(declared: CType, { api }: MemberDefinition): string | undefined {
  if (isCharacters(declared)) return "STRING_INPLACE";
  const type = elementOf(declared);
  if (api === "hpy" ? isNamed(type, "HPyField") : isObjectPointer(type)) return "OBJECT";
  if (type.kind === "pointer") return type.target.kind === "integer" && type.target.size === 1 ? "STRING" : undefined;
  if (type.kind === "float")
    return type.complex ? undefined : { 2: undefined, 4: "FLOAT", 8: "DOUBLE", 16: undefined }[type.size];
  if (type.kind !== "integer" || type.rank === "int128") return undefined;
  if (type.rank === "bool") return "BOOL";
  if (type.aliases?.some((alias) => /^(H?Py_(ssize|hash)_t|ssize_t)$/.test(alias)))
    return api === "hpy" ? "HPYSSIZET" : "PYSSIZET";
  // `int64_t` is `long` here and `long long` on Windows.
  const rank = type.aliases?.some((alias) => alias.endsWith("int64_t")) ? "long long" : type.rank;
  const name = rank === "char" ? "BYTE" : rank.replace(" ", "").toUpperCase();
  return type.signed || type.enumTag !== undefined ? name : `U${name}`;
}

function report(
  model: Model,
  type: TypeDefinition,
  ancestors: readonly TypeDefinition[] | undefined,
  member: MemberDefinition,
): Report | undefined {
  const { kind: stated, name = "", api, offset } = member;
  const kind = stated?.value === undefined ? undefined : KINDS.get(stated.value);
  if (!stated || !kind || /^__(weaklist|dict|vectorcall)offset__$/.test(name)) return undefined;
  const fields = fieldsAt(type, ancestors, member);
  const severities = fields.map((field) => severityOf(kind, field.member.type, member));
  const [[field], [severity]] = [fields, severities];
  if (!field || !severity || severities.includes(undefined)) return undefined;

  const written = macrosOf(stated.node.first).findLast(({ macro }) => /^(Py_)?T_/.test(macro.name))?.macro.name;
  const prefix = api === "hpy" ? "HPyMember_" : written?.startsWith("Py_") ? "Py_T_" : "T_";
  const matching = kindFor(field.member.type, member);
  const right = matching && `${prefix}${matching === "OBJECT" && prefix === "Py_T_" ? "OBJECT_EX" : matching}`;
  const own = ownStruct(type);
  const foreign =
    offset?.node.kind === "offsetof" &&
    member.field &&
    field.member !== member.field.path.at(-1) &&
    own &&
    recordOf(member.field.struct) !== own
      ? offset.node
      : undefined;
  const meant =
    foreign && own && leavesOf(own).some(({ path }) => pathText(path) === pathText(member.field?.path ?? []))
      ? recordName(own)
      : undefined;
  const legacyPointer = api === "hpy" && isObjectPointer(field.member.type);
  const advice = meant
    ? `Take the offset in ${code(meant)}`
    : right
      ? `Declare it ${code(right)}`
      : legacyPointer
        ? "Make the field an `HPyField`, or the member a legacy one"
        : "No kind matches it: write a getter";
  return {
    at: stated.node,
    severity,
    message: `${code(name)} is declared ${code(written ?? `${prefix}${kind.name.replace(/^PYS/, api === "hpy" ? "HPYS" : "PYS")}`)}, but the field at its offset is ${code(typeText(field.member.type, pathText(field.path)))}. ${advice}.`,
    notes: noteAt(tokenRange(field.member.token), "the field is declared here"),
    fixes: () => [
      buildFix(
        model.program,
        { title: meant || right ? advice : "Declare the matching kind", safe: false },
        (editor) => {
          if (meant && foreign) respell(editor, foreign.typeName, meant);
          else if (!right) refuse(`no kind of member matches ${code(typeText(field.member.type))}`);
          else respell(editor, stated.node, right);
          return undefined;
        },
      ),
    ],
  };
}
