import { defineRule } from "../rule";
import { eachType } from "./mistake";
import { nameOf } from "./places";
import { MODULE_CHECKS } from "./spec-checks/modules";
import { TABLE_CHECKS } from "./spec-checks/tables";
import { TYPE_CHECKS } from "./spec-checks/types";

export const invalidSpec = defineRule({
  id: "invalid-spec",
  summary: "A spec, a module definition or one of their tables is unterminated or contradicts itself.",
  why: `
    The interpreter reads each table up to its zero row, and on into other data if there is none. These are refused at
    import, or crash there:

    - \`HAVE_GC\` without a traverse slot; in HPy it must be the type's own \`HPy_tp_traverse\`
    - \`.legacy_slots\` on a pure shape; a spec with no name; a base without \`BASETYPE\`
    - \`HPyType_SpecParam_Base\` together with \`BasesTuple\`, or two of the latter
    - \`HPy_tp_call\` on a type with items, on a legacy type of size 0, or beside \`__vectorcalloffset__\`
    - a negative \`basicsize\` in HPy, or one whose members lack \`Py_RELATIVE_OFFSET\`
    - an HPy module with a \`.size\`, with a type's slot, or with \`HPy_mod_create\` beside anything else
    - a multi-phase module with a negative \`m_size\`, or a single-phase one with slots
    - a method with two calling conventions, or an HPy method with a slot's signature`,
  wrong: `
    typedef struct { double total; } Meter;

    static HPyType_Spec Meter_spec = {
        .name = "m.Meter",
        .basicsize = sizeof(Meter),
        .flags = HPy_TPFLAGS_DEFAULT | HPy_TPFLAGS_HAVE_GC,
    };`,
  right: `
    typedef struct { double total; } Meter;

    static HPyType_Spec Meter_spec = {
        .name = "m.Meter",
        .basicsize = sizeof(Meter),
        .flags = HPy_TPFLAGS_DEFAULT,
    };`,
  fix: `
    End the table, or take out the half of the contradiction that was not meant. The quick-fix adds the terminator,
    the traverse, the legacy shape or the missing flag, and drops a flag, a size or a parameter that nothing needs.`,

  *check(context) {
    const { model, each } = context;
    yield* eachType(context, (type) =>
      type.form === "implied" ? [] : [...TABLE_CHECKS, ...TYPE_CHECKS].flatMap((check) => [...check(type, context)]),
    );
    yield* each(
      model.modules,
      (module) => ({ label: module.name ?? "module", at: nameOf(module) }),
      (module) => [...TABLE_CHECKS, ...MODULE_CHECKS].flatMap((check) => [...check(module, context)]),
    );
  },
});
