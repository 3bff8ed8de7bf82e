import { Bindings, usesHpy } from "../../flow";
import { defineRule } from "../rule";
import { copiesIn, localsIn } from "./field-copies";
import { exposedMembers, punsIn } from "./field-puns";
import { uninitialisedStores, wrongOwnersIn } from "./field-stores";

export const fieldMisuse = defineRule({
  id: "field-misuse",
  summary:
    "An `HPyField` is a local, is copied, is taken for a pointer, is stored to while uninitialised, or is given the wrong owner.",
  why: `
    A field is a place in an object that the collector knows of through traverse, and may rewrite. A local or a copy is
    unknown to it and holds no reference of its own, so the object is freed under it or released twice. Its bits are
    not a \`PyObject *\`, though they look like one on the CPython ABI. \`HPyField_Store\` releases the old value, so the
    field must start zeroed, and it tells the collector which object changed, so the owner must be the right one.`,
  wrong: `
    typedef struct {
        HPyField value;
    } Cell;
    HPyType_HELPERS(Cell)

    static void copy_cell(HPyContext *ctx, HPy to, HPy from)
    {
        Cell_AsStruct(ctx, to)->value = Cell_AsStruct(ctx, from)->value;
    }`,
  right: `
    typedef struct {
        HPyField value;
    } Cell;
    HPyType_HELPERS(Cell)

    static void copy_cell(HPyContext *ctx, HPy to, HPy from)
    {
        Cell *source = Cell_AsStruct(ctx, from);
        HPy value = HPyField_IsNull(source->value) ? HPy_NULL : HPyField_Load(ctx, from, source->value);
        HPyField_Store(ctx, to, &Cell_AsStruct(ctx, to)->value, value);
        HPy_Close(ctx, value);
    }`,
  fix: `
    Read a field only with \`HPyField_Load\` and write it only with \`HPyField_Store\`, each given the handle of the object
    that holds it. Keep a handle in a local. Allocate memory for fields zeroed, and expose one to Python with
    \`HPyDef_MEMBER\`. The quick-fix does whichever of these applies.`,

  *check({ model, each }) {
    if (!usesHpy(model)) return;
    const { functions } = Bindings.of(model);
    yield* each(
      functions,
      (fn) => fn,
      (fn) => [localsIn, copiesIn, punsIn, wrongOwnersIn].flatMap((find) => [...find(model, fn)]),
    );
    yield* uninitialisedStores(model);
    yield* exposedMembers(model);
  },
});
