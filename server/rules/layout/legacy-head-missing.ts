import { builtinLayout } from "../../../runtime/api";
import { recordName, tokenRange } from "../../../runtime/c";
import { leavesOf, lineageOf, ownFlag } from "../../model";
import { buildFix } from "../../rewrite";
import { addHeader, makePure, setShape } from "../../rewrite/layout";
import { defineRule } from "../rule";
import { code } from "../wording";
import { eachMistake } from "./mistake";
import { headOf, noteAt, shapeNotes } from "./places";

export const legacyHeadMissing = defineRule({
  id: "legacy-head-missing",
  summary: "The struct of a C API type or a legacy HPy type does not start with the object header.",
  why: `
    For these types the struct is the whole object. The interpreter keeps the reference count and the type in its first
    bytes, and the number of items after them if the type has an \`itemsize\`. Without the header, the first members
    overwrite those.`,
  wrong: `
    typedef struct {
        double low, high;
    } Range;
    HPyType_LEGACY_HELPERS(Range)

    static HPyType_Spec Range_spec = { .name = "m.Range", .basicsize = sizeof(Range), .builtin_shape = SHAPE(Range) };`,
  right: `
    typedef struct {
        PyObject_HEAD
        double low, high;
    } Range;
    HPyType_LEGACY_HELPERS(Range)

    static HPyType_Spec Range_spec = { .name = "m.Range", .basicsize = sizeof(Range), .builtin_shape = SHAPE(Range) };`,
  fix: `
    Start the struct with \`PyObject_HEAD\`, with \`PyObject_VAR_HEAD\` if it has items, or with its built-in base's
    struct. An HPy type that has no legacy slots left can be made pure instead. There is a quick-fix for each.`,

  check(context) {
    const { model, configuration } = context;
    const { python } = configuration;
    return eachMistake(context, "legacy-head-missing", (type, { struct, countOnly }) => {
      const name = code(type.struct?.name ?? recordName(struct));
      const { root } = lineageOf(python, type);
      const base = root.kind === "builtin" && root.name !== "object" ? builtinLayout(python, root.name) : undefined;
      const header = code(base?.struct ?? (type.itemsize?.value ? "PyObject_VAR_HEAD" : "PyObject_HEAD"));
      const first = leavesOf(struct)[countOnly ? 1 : 0]?.member;
      const victim = countOnly ? "the number of items" : "the reference count";
      const kind = type.api === "hpy" ? "a legacy type" : "a C API type";
      return {
        at: headOf(struct),
        message: `${code(type.label)} is ${kind}, but ${name} does not start with ${header}, so ${code(first?.name ?? "its first member")} overwrites ${victim}. Put ${header} first${type.api === "hpy" && !countOnly ? ", or make the type pure" : ""}.`,
        notes: [...shapeNotes(type, kind), ...noteAt(first && tokenRange(first.token), `this lies over ${victim}`)],
        fixes: () => {
          const add = buildFix(model.program, { title: `Put ${header} first in ${name}`, safe: false }, (editor) => {
            addHeader(editor, model, python, type, struct);
            if (type.api === "hpy") setShape(editor, model, [type], "Legacy");
            return undefined;
          });
          if (type.api === "capi" || countOnly) return [add];
          const pure = buildFix(
            model.program,
            { title: `Make ${code(type.label)} a pure type`, safe: false },
            (editor) => makePure(editor, model, python, type),
          );
          const usesCApi = type.unit.inclusions.some((inclusion) => inclusion.name.endsWith("Python.h"));
          const meantPure = !usesCApi || (type.helpers?.shape !== "Legacy" && !ownFlag(type, "BASETYPE"));
          return meantPure ? [pure, add] : [add, pure];
        },
      };
    });
  },
});
