import { isNamed, recordName, typeText } from "../../../runtime/c";
import { ownFlag, pathText, shapeOf } from "../../model";
import { buildFix, refuse } from "../../rewrite";
import { legacyFix, makePure } from "../../rewrite/layout";
import { defineRule } from "../rule";
import { code } from "../wording";
import { eachMistake } from "./mistake";
import { originNotes, shapeNotes } from "./places";

export const builtinStructEmbedded = defineRule({
  id: "builtin-struct-embedded",
  summary: "A pure HPy type's struct embeds the object header or a built-in type's struct.",
  why: `
    A pure type's struct holds only its own data. HPy puts it after the built-in's part of the object, whose size it
    takes from \`.builtin_shape\`. An embedded \`PyObject_HEAD\` or \`PyHeapTypeObject\` is then a second, zeroed copy:
    reading it gives nonsense, and a cast between the struct and \`PyObject *\` corrupts the object.`,
  wrong: `
    typedef struct {
        PyHeapTypeObject super;
        int rank;
    } Meta;
    HPyType_HELPERS(Meta, HPyType_BuiltinShape_Type)

    static HPyType_Spec Meta_spec = { .name = "m.Meta", .basicsize = sizeof(Meta), .builtin_shape = SHAPE(Meta) };`,
  right: `
    typedef struct {
        int rank;
    } Meta;
    HPyType_HELPERS(Meta, HPyType_BuiltinShape_Type)

    static HPyType_Spec Meta_spec = { .name = "m.Meta", .basicsize = sizeof(Meta), .builtin_shape = SHAPE(Meta) };`,
  fix: `
    Remove the member and give the type its base's shape. If code still needs the header, mark the type legacy instead,
    with \`HPyType_LEGACY_HELPERS\` and \`.builtin_shape = SHAPE(T)\`. There is a quick-fix for each.`,

  check(context) {
    const { model, configuration } = context;
    return eachMistake(context, "builtin-struct-embedded", (type, { struct, embedded }) => {
      const { member, path } = embedded;
      const name = code(type.struct?.name ?? recordName(struct));
      const macro = isNamed(member.type, "PyObject") ? "PyObject_HEAD" : "PyObject_VAR_HEAD";
      const what = code(member.name === "ob_base" ? macro : typeText(member.type, pathText(path)));
      return {
        at: member.declaration,
        message: `${code(type.label)} is a pure type, so HPy puts ${name} after the object's built-in part, and its ${what} is an empty second copy. Remove it, or make the type legacy.`,
        notes: [...shapeNotes(type, `pure, of the ${shapeOf(type)} shape`), ...originNotes(type)],
        fixes: () => {
          const pure = buildFix(model.program, { title: `Remove ${what} from ${name}`, safe: false }, (editor) =>
            path.length > 1
              ? refuse(`it is inside ${code(path[0]?.name ?? "another member")}`)
              : makePure(editor, model, configuration.python, type, member),
          );
          const legacy = legacyFix(model, configuration.python, type);
          // HPy 0.9 cannot subclass a pure type with storage from Python.
          return type.helpers?.shape === "Legacy" || ownFlag(type, "BASETYPE") ? [legacy, pure] : [pure, legacy];
        },
      };
    });
  },
});
