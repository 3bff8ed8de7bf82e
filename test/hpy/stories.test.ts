import { expect, test } from "vitest";
import { simulate } from "../../runtime/simulation";

const snippet = (text, python = "3.11") =>
  simulate({ sources: [{ path: "s.hpy", text }], snippet: true, configuration: { python } });

const TWO_CLASSES = `
typedef struct { HPyField item; } Base;
typedef struct { Base base; HPyField extra; } Kid;
HPyDef_SLOT(Base_traverse, HPy_tp_traverse)
static int Base_traverse_impl(void *self, HPyFunc_visitproc visit, void *arg) { HPy_VISIT(&((Base *)self)->item); return 0; }
HPyDef_SLOT(Kid_traverse, HPy_tp_traverse)
static int Kid_traverse_impl(void *self, HPyFunc_visitproc visit, void *arg) { HPy_VISIT(&((Kid *)self)->extra); return 0; }
HPyDef_SLOT(Base_destroy, HPy_tp_destroy)
static void Base_destroy_impl(void *self) {}
HPyDef_SLOT(Kid_destroy, HPy_tp_destroy)
static void Kid_destroy_impl(void *self) {}
HPyDef_SLOT(Kid_finalize, HPy_tp_finalize)
static void Kid_finalize_impl(HPyContext *ctx, HPy self) {}
static HPyDef *Base_defines[] = {&Base_traverse, &Base_destroy, NULL};
static HPyDef *Kid_defines[] = {&Kid_traverse, &Kid_destroy, &Kid_finalize, NULL};
static HPyType_Spec Base_spec = {.basicsize = sizeof(Base), .flags = HPy_TPFLAGS_BASETYPE, .defines = Base_defines};
static HPyType_Spec Kid_spec = {.basicsize = sizeof(Kid), .defines = Kid_defines};
HPy base = HPyType_FromSpec(ctx, &Base_spec, NULL);
HPyType_SpecParam params[] = {{HPyType_SpecParam_Base, base}, {0}};
HPy type = HPyType_FromSpec(ctx, &Kid_spec, params);
Kid *kid;
HPy h = HPy_New(ctx, type, &kid);
HPyField_Store(ctx, h, &kid->base.item, ctx->h_None);
HPyField_Store(ctx, h, &kid->extra, ctx->h_True);
HPy_Close(ctx, h);
`;

test("an object's story tells each step of its teardown, and a nameless spec is named after its variable", () => {
  const { outcome, diagnostics, events } = snippet(TWO_CLASSES);
  expect({ outcome, diagnostics }).toEqual({ outcome: "ok", diagnostics: [] });
  const story = events.filter(({ type }) => type === "snippet.Kid");
  expect(
    story.map(({ kind, message }) => [kind, ...(message.match(/(?<=`)(Base|Kid|base|extra)[\w.]*/g) ?? [])].join(" ")),
  ).toEqual([
    "created",
    "field-stored base.item",
    "field-stored extra",
    "released",
    "deallocated",
    "finalized",
    "field-cleared Kid_traverse_impl extra",
    "field-cleared Base_traverse_impl base.item",
    "destroyed Kid_destroy_impl",
    "destroyed Base_destroy_impl",
    "freed",
  ]);
});

const METACLASS = `
static HPyType_Spec Meta_spec = {.basicsize = 4, .builtin_shape = HPyType_BuiltinShape_Type};
static HPyType_Spec Column_spec = {.name = "m.Column"};
HPyType_SpecParam from_type[] = {{HPyType_SpecParam_Base, ctx->h_TypeType}, {0}};
HPy meta = HPyType_FromSpec(ctx, &Meta_spec, from_type);
HPyType_SpecParam with_meta[] = {{HPyType_SpecParam_Metaclass, meta}, {0}};
HPy column = HPyType_FromSpec(ctx, &Column_spec, with_meta);
`;

test.for([
  ["3.11", /temporary heap type.*copies the temporary type/s, /makes `m.Column` with/],
  ["3.12", /makes `m.Column` with `PyType_FromMetaclass`/, /temporary/],
])("the trace shows how a metaclass is applied on %s", ([python, shown, absent]) => {
  const { outcome, events } = snippet(METACLASS, python);
  const told = events.map(({ message }) => message).join("\n");
  expect(outcome).toBe("ok");
  expect(told).toMatch(shown);
  expect(told).not.toMatch(absent);
});

test("a snippet leaks only the handles that no variable holds", () => {
  const { diagnostics } = snippet("HPy h = HPyList_New(ctx, 0);\nh = HPyDict_New(ctx);\n");
  expect(diagnostics).toMatchObject([{ rule: "leak", line: 1 }]);
});
