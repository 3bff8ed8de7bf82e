import { shapeOffset } from "../../../runtime/api";
import { isPureType, shapeOf } from "../../model";
import { buildFix } from "../../rewrite";
import { followsHelpers, setShape } from "../../rewrite/layout";
import { defineRule } from "../rule";
import { code } from "../wording";
import { eachMistake } from "./mistake";
import { noteAt, originNotes, placeIn, shapeNotes } from "./places";

export const shapeMismatch = defineRule({
  id: "shape-mismatch",
  summary: "A pure type's `.builtin_shape`, its `HPyType_HELPERS` and its base disagree.",
  why: `
    The shape says which built-in's struct comes before the type's own. \`.builtin_shape\` sizes the object and places
    its members, and the shape in \`HPyType_HELPERS\` gives the offset that \`_AsStruct\` adds. HPy compares neither with
    the base. A metaclass left at the default, object shape has its struct inside the type object, over \`tp_name\`
    and the flags.`,
  wrong: `
    typedef struct { int rank; } Meta;
    HPyType_HELPERS(Meta)

    static HPyType_Spec Meta_spec = { .name = "m.Meta", .basicsize = sizeof(Meta), .builtin_shape = SHAPE(Meta) };

    HPyType_SpecParam params[] = { { HPyType_SpecParam_Base, ctx->h_TypeType }, { 0 } };
    HPy meta = HPyType_FromSpec(ctx, &Meta_spec, params);`,
  right: `
    typedef struct { int rank; } Meta;
    HPyType_HELPERS(Meta, HPyType_BuiltinShape_Type)

    static HPyType_Spec Meta_spec = { .name = "m.Meta", .basicsize = sizeof(Meta), .builtin_shape = SHAPE(Meta) };

    HPyType_SpecParam params[] = { { HPyType_SpecParam_Base, ctx->h_TypeType }, { 0 } };
    HPy meta = HPyType_FromSpec(ctx, &Meta_spec, params);`,
  fix: `
    Name the built-in base's shape in \`HPyType_HELPERS\`, and write \`.builtin_shape = SHAPE(T)\` so that the two cannot
    differ. The quick-fix does so for the type and its subtypes.`,

  check(context) {
    const { model, configuration } = context;
    return eachMistake(context, "shape-mismatch", (type, { wanted, base }) => {
      const { helpers, label } = type;
      const [shape, helped] = [shapeOf(type) ?? "Object", helpers?.shape];
      const helpersWrong = helped !== undefined && helped !== wanted;
      const inHelpers = helpersWrong && (shape === wanted || followsHelpers(type));
      const culprit =
        shape === wanted
          ? `its helpers have the ${helped} shape`
          : `${helpersWrong && helped === shape ? "it" : "its spec"} has the ${shape} shape`;
      const [found, right] = [shape === wanted ? (helped ?? shape) : shape, wanted].map((one) =>
        shapeOffset(configuration.python, one),
      );
      const effect = found === right ? "" : `, so its struct is looked for at offset ${found} and not ${right}`;
      const reason = base
        ? `extends ${code(base)}, which needs the ${wanted} shape`
        : `is meant to have the ${wanted} shape`;
      // With spec and helpers agreed on too large a shape, CPython only wastes the gap.
      const harmless = (helped ?? shape) === shape && (found ?? 0) >= (right ?? 0);
      return {
        at: placeIn(type, inHelpers ? helpers?.asStruct : type.shape?.node),
        severity: harmless ? "warning" : "error",
        message: `${code(label)} ${reason}, but ${culprit}${effect}. Use ${code(`HPyType_BuiltinShape_${wanted}`)} in both \`HPyType_HELPERS\` and \`.builtin_shape\`.`,
        notes: [
          ...shapeNotes(type, `of the ${shape} shape`),
          ...noteAt(helpers?.asStruct, `its helpers have the ${helped} shape`),
          ...originNotes(type),
        ],
        fixes: () => [
          buildFix(model.program, { title: `Give ${code(label)} the ${wanted} shape`, safe: true }, (editor) => {
            setShape(editor, model, [type, ...model.subtypesOf(type).filter(isPureType)], wanted);
            return undefined;
          }),
        ],
      };
    });
  },
});
