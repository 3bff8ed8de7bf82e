import { hasObjectHeader } from "../../model";
import { buildFix, refuse } from "../../rewrite";
import { legacyBaseFix, makePure } from "../../rewrite/layout";
import { defineRule } from "../rule";
import { code } from "../wording";
import { eachMistake, ownStruct } from "./mistake";
import { originNotes, placeIn, shapeNotes } from "./places";

export const legacyInheritsPure = defineRule({
  id: "legacy-inherits-pure",
  summary: "A legacy type derives from a pure HPy type.",
  why: `
    A legacy type's struct starts at the object header, and a pure type's after it, so one object cannot be both. HPy
    raises \`TypeError\` when such a type is created, even if it adds no storage. A C API subtype is not checked, and its
    base's traverse and destroy then get the header in place of their struct.`,
  wrong: `
    static HPyType_Spec Base_spec = { .name = "m.Base", .flags = HPy_TPFLAGS_BASETYPE };
    static HPyType_Spec Leaf_spec = { .name = "m.Leaf", .builtin_shape = HPyType_BuiltinShape_Legacy };

    HPy base = HPyType_FromSpec(ctx, &Base_spec, NULL);
    HPyType_SpecParam params[] = { { HPyType_SpecParam_Base, base }, { 0 } };
    HPy leaf = HPyType_FromSpec(ctx, &Leaf_spec, params);`,
  right: `
    static HPyType_Spec Base_spec = { .name = "m.Base", .flags = HPy_TPFLAGS_BASETYPE };
    static HPyType_Spec Leaf_spec = { .name = "m.Leaf" };

    HPy base = HPyType_FromSpec(ctx, &Base_spec, NULL);
    HPyType_SpecParam params[] = { { HPyType_SpecParam_Base, base }, { 0 } };
    HPy leaf = HPyType_FromSpec(ctx, &Leaf_spec, params);`,
  fix: `
    Keep a whole hierarchy legacy until each of its types can be pure. One quick-fix gives the base its header and the
    legacy shape; the other makes the subtype pure, if it has no C API slots.`,

  check(context) {
    const { model, configuration } = context;
    return eachMistake(context, "legacy-inherits-pure", (type, { base }) => {
      const [kind, effect] =
        type.api === "hpy"
          ? ["a legacy type", "HPy raises `TypeError` when it is created"]
          : ["a C API type", "HPy looks for the base's struct in the wrong place"];
      return {
        at: placeIn(type, type.shape?.node, type.bases[0]?.node),
        message: `${code(type.label)} is ${kind} and its base ${code(base.label)} is pure, so ${effect}. Make both legacy, or both pure.`,
        notes: [...shapeNotes(base, "pure"), ...originNotes(type)],
        fixes: () => [
          legacyBaseFix(model, configuration, base),
          buildFix(model.program, { title: `Make ${code(type.label)} a pure type`, safe: false }, (editor) => {
            const header = ownStruct(type)?.members?.find((member) => hasObjectHeader(member.type));
            if (header && header.name !== "ob_base") refuse(`its struct embeds ${code(header.name ?? "")}`);
            return makePure(editor, model, configuration.python, type, header);
          }),
        ],
      };
    });
  },
});
