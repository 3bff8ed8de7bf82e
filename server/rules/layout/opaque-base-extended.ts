import { minorVersion, type PythonVersion } from "../../../runtime/api";
import { recordName, textOf } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import type { MemberDefinition, Model, TypeDefinition } from "../../model";
import { buildFix, refuse } from "../../rewrite";
import { dropStorage, useTypeData } from "../../rewrite/layout";
import { defineRule } from "../rule";
import { code, listed } from "../wording";
import { objectUses } from "./known-objects";
import { eachMistake, ownStruct } from "./mistake";
import { headOf, noteAt, originNotes, placeIn } from "./places";

/** The first version with PEP 697. */
const RELATIVE_SIZES = 12;

export const opaqueBaseExtended = defineRule({
  id: "opaque-base-extended",
  summary: "A type adds storage to a base whose struct it cannot see.",
  why: `
    A struct of fixed size can only follow a base of known size. A class imported from another module keeps its own
    data right after the header, which is where this type's members go, so each overwrites the other. The same holds
    in HPy for a built-in that has no shape, such as \`dict\` or an exception. From Python 3.12 the C API can place the
    data itself (PEP 697), except after \`int\`, \`tuple\` and \`bytes\`, whose items come last.`,
  wrong: `
    typedef struct { long served; } Queue;
    static HPyType_Spec Queue_spec = { .name = "m.Queue", .basicsize = sizeof(Queue) };

    HPy collections = HPyImport_ImportModule(ctx, "collections");
    HPy deque = HPy_GetAttr_s(ctx, collections, "deque");
    HPyType_SpecParam params[] = { { HPyType_SpecParam_Base, deque }, { 0 } };
    HPy queue = HPyType_FromSpec(ctx, &Queue_spec, params);`,
  right: `
    static HPyType_Spec Queue_spec = { .name = "m.Queue", .basicsize = 0 };

    HPy collections = HPyImport_ImportModule(ctx, "collections");
    HPy deque = HPy_GetAttr_s(ctx, collections, "deque");
    HPyType_SpecParam params[] = { { HPyType_SpecParam_Base, deque }, { 0 } };
    HPy queue = HPyType_FromSpec(ctx, &Queue_spec, params);`,
  fix: `
    If the storage is unused, set \`basicsize\` to 0. In the C API from 3.12, give the spec minus the size of a struct
    without a header, reach it with \`PyObject_GetTypeData\`, and flag its members \`Py_RELATIVE_OFFSET\`. There is a
    quick-fix for each, and one that drops storage which only members use, with those members. Otherwise hold the other class's object in a field instead of deriving from it.`,

  check(context) {
    const { model, configuration } = context;
    return eachMistake(context, "opaque-base-extended", (type, { base, reason }) => {
      const struct = ownStruct(type);
      const storage = type.struct && type.struct.name !== type.label ? code(type.struct.name) : "storage";
      const problem = {
        hidden: "whose struct it cannot see",
        "no-shape": "for which HPy has no shape",
        items: "whose items follow its header",
      }[reason];
      const relative = type.api === "capi" && reason === "hidden";
      const advice = relative
        ? `Use a negative \`basicsize\` (PEP 697, from Python 3.${RELATIVE_SIZES}), or 0 if the storage is not needed.`
        : `Set \`basicsize\` to 0 and keep the data elsewhere, or hold the ${code(base)} in a field.`;
      return {
        at: placeIn(type, type.basicsize?.node),
        message: `${code(type.label)} adds ${storage} to ${code(base)}, ${problem}, so ${reason === "items" ? "creating it raises `SystemError`" : "the two overlap"}. ${advice}`,
        notes: [...noteAt(struct && headOf(struct), "this is the added storage"), ...originNotes(type)],
        fixes: () => [
          dropStorageFix(model, type),
          ...(relative ? [typeDataFix(model, configuration.python, type)] : []),
          ...(type.members.length > 0 ? [dropStorageFix(model, type, type.members)] : []),
        ],
      };
    });
  },
});

/** `dropped`: members to remove with it, if no code uses the storage either. */
export function dropStorageFix(model: Model, type: TypeDefinition, dropped: readonly MemberDefinition[] = []): Fix {
  const names = listed(dropped.map(({ name }) => code(name ?? "")));
  const title = `Set \`basicsize\` to 0${names && `, and remove the attribute${dropped.length > 1 ? "s" : ""} ${names}`}`;
  return buildFix(model.program, { title, safe: false }, (editor) => {
    const converted = model
      .shared(objectUses)
      .structs.get(type)
      ?.find((use) => use.how === "conversion");
    if (converted) refuse(`${code(recordName(converted.record))} is used, in ${code(textOf(converted.node))}`);
    dropStorage(editor, model, type, dropped);
    return names ? `Python code that uses ${names} must keep that data elsewhere.` : undefined;
  });
}

function typeDataFix(model: Model, python: PythonVersion, type: TypeDefinition): Fix {
  return buildFix(model.program, { title: "Use a negative `basicsize` (PEP 697)", safe: false }, (editor) => {
    if (minorVersion(python) < RELATIVE_SIZES) refuse(`it needs Python 3.${RELATIVE_SIZES}, and ${python} is chosen`);
    if (type.form !== "spec") refuse("only a type made from a spec can have one");
    return useTypeData(editor, model, type, ownStruct(type) ?? refuse("the type's struct is not known"));
  });
}
