import { builtinLayout, type Configuration, type PythonVersion } from "../../../runtime/api";
import { descendants, type Member, type RecordDefinition, recordName, tokenRange } from "../../../runtime/c";
import { type Fix, isAvailable } from "../../../runtime/report";
import {
  embeddingsOf,
  type Field,
  layoutBases,
  type Model,
  ownSlot,
  pathText,
  shapeOf,
  startsWith,
  structNamed,
  type TypeDefinition,
  type TypeReference,
} from "../../model";
import { buildFix, buildRevision, embedBase, refuse } from "../../rewrite";
import { fieldLeakFix } from "../destruction/dealloc-field-leak";
import { defineRule, type Report } from "../rule";
import { code } from "../wording";
import { mistakeOf } from "./mistake";
import { headOf } from "./places";
import { type Clash, clashBetween } from "./prefix";

export const baseNotEmbedded = defineRule({
  id: "base-not-embedded",
  summary: "A subtype's struct does not start with its base's struct.",
  why: `
    An instance of a subtype is one block, and the base's functions read its start as the base's struct. Neither the
    C API nor HPy puts the subtype's struct after the base's: both begin at the same address. So unless the subtype's
    struct starts with the base's, or repeats its members at the same offsets, the two overwrite each other. Nothing
    checks this at run time, not even HPy's debug mode.`,
  wrong: `
    typedef struct { long id; } Shape;
    typedef struct { double radius; } Circle;

    static HPyType_Spec Shape_spec = { .name = "m.Shape", .basicsize = sizeof(Shape), .flags = HPy_TPFLAGS_BASETYPE };
    static HPyType_Spec Circle_spec = { .name = "m.Circle", .basicsize = sizeof(Circle) };

    HPy shape = HPyType_FromSpec(ctx, &Shape_spec, NULL);
    HPyType_SpecParam params[] = { { HPyType_SpecParam_Base, shape }, { 0 } };
    HPy circle = HPyType_FromSpec(ctx, &Circle_spec, params);`,
  right: `
    typedef struct { long id; } Shape;
    typedef struct { Shape base; double radius; } Circle;

    static HPyType_Spec Shape_spec = { .name = "m.Shape", .basicsize = sizeof(Shape), .flags = HPy_TPFLAGS_BASETYPE };
    static HPyType_Spec Circle_spec = { .name = "m.Circle", .basicsize = sizeof(Circle) };

    HPy shape = HPyType_FromSpec(ctx, &Shape_spec, NULL);
    HPyType_SpecParam params[] = { { HPyType_SpecParam_Base, shape }, { 0 } };
    HPy circle = HPyType_FromSpec(ctx, &Circle_spec, params);`,
  fix: `
    Make the base's struct the first member, in place of \`PyObject_HEAD\` and of any members copied from the base, and
    reach those through it, in \`offsetof\` too. The subtype's traverse must call the base's. Its destroy must not, as HPy
    runs each class's destroy itself. The quick-fix makes these edits.`,

  check({ model, configuration, each }) {
    const owner = (type: TypeDefinition) => ({ label: type.label, at: type.basicsize?.node });
    return each(model.types, owner, (type) => report(model, configuration, type));
  },
});

function* report(model: Model, configuration: Configuration, type: TypeDefinition): Iterable<Report> {
  const { python } = configuration;
  const struct = type.struct?.record;
  // With a size of 0 the type has no struct of its own, and with a negative one the interpreter puts it after the base's.
  if (!struct || struct.builtin || (type.basicsize?.value ?? 1) <= 0) return;
  if (mistakeOf(model, python, type)) return;
  // A snippet leaves out the code that uses its members.
  const isUnused = (member: Member): boolean =>
    !type.unit.snippet && !member.owner.builtin && !model.shared(namedMembers).has(model.program.member(member));
  for (const reference of layoutBases(type)) {
    const baseStruct = visibleStruct(python, type, reference);
    const clash = baseStruct && clashBetween(struct, baseStruct, isUnused);
    if (!clash || startsWith(baseStruct, struct)) continue;
    const base = reference.kind === "defined" ? reference.type : undefined;
    const label = base?.label ?? (reference.kind === "builtin" ? reference.name : "");
    const [name, baseName] = [code(type.struct?.name ?? recordName(struct)), code(recordName(baseStruct))];
    const misplaced = embeddingsOf(struct, baseStruct)[0];
    const problem = misplaced
      ? `${name} holds its ${baseName} in ${code(pathText(misplaced.path))}${misplaced.offset ? `, at offset ${misplaced.offset}` : ""}, not at its start`
      : `${name} does not start with ${baseName}`;
    yield {
      at: headOf(struct),
      message: `${code(type.label)} extends ${code(label)}, but ${problem}, so ${consequence(clash, misplaced, baseName)}. Make a ${baseName} its first member.`,
      notes: [
        { at: reference.node, message: `${code(label)} is made the base here` },
        ...(type.creation && type.form !== "static"
          ? [{ at: type.creation.through.at(-1) ?? type.creation.call, message: `${code(type.label)} is created here` }]
          : []),
        {
          at: tokenRange(clash.expected.member.token),
          message: `the base keeps ${memberText(clash.expected)} at offset ${clash.expected.offset}`,
        },
        ...(clash.found
          ? [{ at: tokenRange(clash.found.member.token), message: `${name} has ${memberText(clash.found)} there` }]
          : []),
      ],
      fixes: () => {
        const fix = buildFix(model.program, { title: `Embed ${baseName} first in ${name}`, safe: false }, (editor) =>
          embedBase(editor, model, { type, struct, baseStruct, base }),
        );
        return [withBaseFieldsReleased(model, configuration, type, fix)];
      },
    };
    return;
  }
}

/** Once the base is embedded, a dealloc of the subtype's own has the base's fields to release too. */
function withBaseFieldsReleased(model: Model, configuration: Configuration, type: TypeDefinition, fix: Fix): Fix {
  const name = type.name?.value;
  if (!isAvailable(fix) || !name || type.api !== "capi" || !ownSlot(type, "tp_dealloc")) return fix;
  const whole = buildRevision(model, type.unit, configuration, fix, (revision) => {
    revision.apply(fix.edits);
    const [release] = revision.types([name]).map((embedding) => fieldLeakFix(revision.model, embedding));
    if (!release || !isAvailable(release)) refuse("there is no release to add");
    revision.apply(release.edits);
    if (fix.advice) revision.advice.add(fix.advice);
  });
  return isAvailable(whole) ? whole : fix;
}

/** The members that any access or `offsetof` names. */
function namedMembers({ program }: Model): ReadonlySet<Member> {
  const nodes = program.units.flatMap(({ items }) => items.flatMap((item) => descendants(item)));
  return new Set(
    nodes.flatMap((node) => (node.kind === "member" ? node.path.map((member) => program.member(member)) : [])),
  );
}

/** The struct that the type's own must start with. A mix of pure and legacy types is another mistake. */
function visibleStruct(python: PythonVersion, type: TypeDefinition, base: TypeReference): RecordDefinition | undefined {
  const shape = shapeOf(type);
  if (base.kind === "builtin") {
    // HPy puts a pure type's struct after the built-in's. Without the header alone, it is the header that is missing.
    const name = shape === "Legacy" && base.name !== "object" ? builtinLayout(python, base.name)?.struct : undefined;
    return name ? structNamed(type.unit, name) : undefined;
  }
  if (base.kind !== "defined" || (base.type.basicsize?.value ?? 1) <= 0) return undefined;
  const baseShape = shapeOf(base.type);
  return shape && baseShape && (shape === "Legacy") === (baseShape === "Legacy") ? base.type.struct?.record : undefined;
}

function memberText({ member }: Field): string {
  return member.name === "ob_base" ? "the object header" : code(member.name ?? "");
}

function consequence({ expected, found }: Clash, misplaced: Field | undefined, baseName: string): string {
  if (misplaced) return `the base's code does not see ${code(pathText(misplaced.path))}`;
  const theirs = `${memberText(expected)} of ${baseName}`;
  if (!found) return `it has no room for ${theirs}`;
  return found.member.name === expected.member.name
    ? `its ${memberText(found)} does not match ${theirs}`
    : `${memberText(found)} and ${theirs} overwrite each other`;
}
