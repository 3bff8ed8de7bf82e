import { describe, expect, test } from "vitest";
import { textOf } from "../../runtime/c";
import { inheritedSlot, Model, ownSlot, pathText, shapeOf, type TypeReference } from "../../server/model";
import { caseFile } from "../rules/cases";
import { type Fixture, parse } from "../rules/harness";
import { CAPI, HYBRID, hpyModule } from "../rules/modules";

function modelOf(fixture: Fixture, options = {}) {
  const model = new Model(parse(fixture, { python: "3.12", ...options }));
  expect(model.failures).toEqual([]);
  return model;
}

const nameOf = (base: TypeReference) =>
  base.kind === "defined" ? base.type.label : base.kind === "unknown" ? "?" : `${base.kind} ${base.name}`;
const family = ({ types }: Model) =>
  types
    .map(
      (type) =>
        `${type.label}(${[...type.bases.map(nameOf), ...type.metaclasses.map((meta) => `meta=${nameOf(meta)}`)]})`,
    )
    .join(" ");

describe("bases in the C API", () => {
  const specs = ["A", "B", "C"].map((name) => `static PyType_Spec ${name} = {"m.${name}", 0, 0, 0, none};`).join("\n");
  const module = (exec: string, before = "") => `${CAPI}static PyType_Slot none[] = {{0, NULL}};\n${specs}
    typedef struct { PyObject *type; } State;\n${before}
    static int exec(PyObject *m) { PyObject *a = PyType_FromSpec(&A), *b = PyType_FromSpec(&B), *t; if (!a) return -1; ${exec} return 0; }
    static PyModuleDef_Slot slots[] = {{Py_mod_exec, exec}, {0}};
    static PyModuleDef def = {PyModuleDef_HEAD_INIT, "m", .m_size = sizeof(State), .m_slots = slots};
    PyMODINIT_FUNC PyInit_m(void) { return PyModuleDef_Init(&def); }`;
  const make = "PyType_FromModuleAndSpec(m, &C, t);";

  test.each([
    ["A,B", `t = PyTuple_Pack(2, a, b); ${make}`],
    ["B", `t = Py_BuildValue("(O)", b); ${make}`],
    ["B,A", `t = PyTuple_New(2); PyTuple_SET_ITEM(t, 1, a); PyTuple_SetItem(t, 0, Py_NewRef(b)); ${make}`],
    ["B", `t = a; t = b; ${make} t = a;`],
    ["?", `t = rand() ? a : b; ${make}`],
    ["?", `t = a; if (rand()) t = b; ${make}`],
    ["A", `t = a; if (rand()) { t = b; goto fail; } ${make} fail: ;`],
    ["A", `State *s = PyModule_GetState(m); s->type = a; t = ((State *)PyModule_GetState(m))->type; ${make}`],
    ["B", `PyModule_AddType(m, (PyTypeObject *)b); t = PyObject_GetAttrString(m, "B"); ${make}`],
    [
      "A",
      `keep(a); fetch(&t); ${make}`,
      "static PyObject *g; void keep(PyObject *o) { g = o; } void fetch(PyObject **o) { *o = g; }",
    ],
    ["A", "PyType_Slot s[] = {{Py_tp_base, a}, {0}}; C.slots = s; PyType_FromSpec(&C);"],
    [
      "B",
      "later[0].pfunc = PyTuple_Pack(1, b); C.slots = later; PyType_FromSpec(&C);",
      "static PyType_Slot later[] = {{Py_tp_bases, NULL}, {0}};",
    ],
    [
      "A",
      "for (PyType_Slot *s = later; s->slot; s++) if (s->slot == Py_tp_base) s->pfunc = a; C.slots = later; PyType_FromSpec(&C);",
      'static PyType_Slot later[] = {{Py_tp_doc, "c"}, {Py_tp_base}, {0}};',
    ],
    ["builtin dict", `t = (PyObject *)&PyDict_Type; ${make}`],
    ["builtin KeyError", `t = PyExc_KeyError; ${make}`],
    ["imported deque", `t = PyObject_GetAttrString(PyImport_ImportModule("collections"), "deque"); ${make}`],
    ["B,meta=A", "PyType_FromMetaclass((PyTypeObject *)a, m, &C, b);"],
    ["?", `t = a; lookup(&t); ${make}`],
  ])("C(%s): %s", (bases, exec, before = "") =>
    expect(family(modelOf(module(exec, before)))).toBe(`A() B() C(${bases})`),
  );

  test("a table of specs, and a spec that a helper builds", () => {
    const text = `${CAPI}typedef struct { PyObject_HEAD int n; } P; typedef struct { P p; } Q;
      static PyObject *make(const char *name, int size, PyObject *base) {
        PyType_Spec spec = {name, size, .slots = (PyType_Slot[]){{0}}};
        return PyType_FromSpecWithBases(&spec, base);
      }
      static const struct { const char *name; int size, base; } table[] = {{"m.P", sizeof(P), -1}, {"m.Q", sizeof(Q), 0}};
      int set_up(void) {
        PyObject *made[2];
        for (size_t i = 0; i < sizeof table / sizeof table[0]; i++) made[i] = make(table[i].name, table[i].size, table[i].base < 0 ? NULL : made[table[i].base]);
        return 0;
      }`;
    const model = modelOf(text);
    expect(family(model)).toBe("P() Q(P)");
    expect(model.types.map(({ struct, basicsize }) => [struct?.name, basicsize?.value])).toEqual([
      ["P", 24],
      ["Q", 24],
    ]);
  });
});

describe("bases in HPy", () => {
  const specs = `#define SPEC(T) static HPyType_Spec T = { .name = "m." #T }\nSPEC(A); SPEC(B); static HPyGlobal g;
    static int derive(HPyContext *ctx, HPy m, HPyType_Spec *spec, const char *name) {
      return HPyHelpers_AddType(ctx, m, "B", spec, (HPyType_SpecParam[]){{HPyType_SpecParam_Base, HPy_GetAttr_s(ctx, m, name)}, {0}});
    }`;
  const make = (kind: string, object: string) =>
    `HPyType_SpecParam p[] = {{HPyType_SpecParam_${kind}, ${object}}, {0}}; HPyType_FromSpec(ctx, &B, p);`;

  test.each([
    ["A", `HPyGlobal_Store(ctx, &g, a); ${make("Base", "HPyGlobal_Load(ctx, g)")}`],
    ["A,builtin list", make("BasesTuple", "HPyTuple_Pack(ctx, 2, a, ctx->h_ListType)")],
    ["A", `HPy items[] = {a}; ${make("BasesTuple", "HPyTuple_FromArray(ctx, items, 1)")}`],
    ["meta=A", make("Metaclass", "HPy_Dup(ctx, a)")],
    ["builtin Exception", make("Base", "ctx->h_Exception")],
    ["A", 'HPy_SetAttr_s(ctx, mod, "First", a); derive(ctx, mod, &B, "First");'],
    [
      "A",
      "HPyType_SpecParam p[2]; memset(p, 0, sizeof p); p[0].kind = HPyType_SpecParam_Base; p[0].object = a; HPyType_FromSpec(ctx, &B, p);",
    ],
    [
      "A",
      "HPyType_SpecParam p[2] = {0}; p[0] = (HPyType_SpecParam){.object = a, .kind = HPyType_SpecParam_Base}; HPyType_FromSpec(ctx, &B, &p[0]);",
    ],
  ])("B(%s): %s", (bases, exec) => {
    const text =
      HYBRID +
      specs +
      hpyModule(`HPy a = HPyType_FromSpec(ctx, &A, NULL); if (HPy_IsNull(a)) return -1; ${exec} return 0;`);
    expect(family(modelOf(text))).toBe(`A() B(${bases})`);
  });
});

test("a static type: positional slots, suites, tables, and what init assigns", () => {
  const { types, modules } = modelOf(`${CAPI}typedef struct { PyObject_HEAD struct { int x; } at; PyObject *weak; } P;
    static void drop(P *p) {} static PyObject *add(PyObject *a, PyObject *b) { return a; } static PyObject *get(PyObject *a, void *c) { return a; }
    static PyNumberMethods numbers = { add };
    static PyMethodDef methods[] = {{"add", (PyCFunction)(void (*)(void))add, METH_O}, {NULL}};
    static PyMemberDef members[] = {{"x", T_INT, offsetof(P, at.x), READONLY}, {NULL}};
    static PyGetSetDef getsets[] = {{"me", get}};
    static PyTypeObject Meta = { PyVarObject_HEAD_INIT(&PyType_Type, 0) "m.Meta", .tp_base = &PyType_Type }, Kid;
    static PyTypeObject P_Type = { PyVarObject_HEAD_INIT(NULL, 0) "m.P", sizeof(P), 0, (destructor)drop, 0, 0, 0, 0, 0, &numbers,
      .tp_methods = methods, members, getsets, .tp_weaklistoffset = offsetof(P, weak) };
    static PyModuleDef def = {PyModuleDef_HEAD_INIT, "m", NULL, -1, methods};
    static int ready(PyTypeObject *t, PyTypeObject *base) { t->tp_base = base; t->tp_flags |= Py_TPFLAGS_BASETYPE; return PyType_Ready(t); }
    PyMODINIT_FUNC PyInit_m(void) {
      Kid.tp_name = "m.Kid"; P_Type.tp_new = PyType_GenericNew; Py_SET_TYPE(&Kid, &Meta);
      if (ready(&Kid, &P_Type) < 0) return NULL;
      PyObject *m = PyModule_Create(&def); PyModule_AddObject(m, "Child", (PyObject *)&Kid); return m;
    }`);
  const [p, kid] = ["P", "Kid"].map((label) => types.find((type) => type.label === label));
  expect(p.slots.map(({ name, symbol }) => `${name}=${symbol.name}`).sort()).toEqual([
    "nb_add=add",
    "tp_dealloc=drop",
    "tp_new=PyType_GenericNew",
  ]);
  expect(p).toMatchObject({
    methods: [{ name: "add", convention: { value: 8 } }],
    getsets: [{ name: "me" }],
    weaklistOffset: { value: 24 },
  });
  expect(p.members.map(({ field, offset, readonly }) => [pathText(field.path), offset.value, readonly])).toEqual([
    ["at.x", 16, true],
  ]);
  expect(p.tables.map(({ role, terminated }) => `${role} ${terminated}`)).toEqual([
    "methods true",
    "members true",
    "getsets false",
  ]);
  expect([...kid.bases, ...kid.metaclasses].map(nameOf)).toEqual(["P", "Meta"]);
  expect([
    kid.flags.value,
    kid.exportedAs,
    textOf(kid.creation.call),
    inheritedSlot(kid, "tp_dealloc").symbol.name,
  ]).toEqual([1024, "Child", "PyType_Ready(t)", "drop"]);
  expect(modules.map(({ form, name, methods, types }) => [form, name, methods.length, types.length])).toEqual([
    ["single-phase", "m", 1, 3],
  ]);
});

test("an HPy type: legacy slots, defines, shape and helpers; and its module's globals", () => {
  const [type] = modelOf(caseFile("dealloc-decref/playlist_legacy_slots.bad.c")).types;
  expect([shapeOf(type), type.helpers.shape, type.struct.name, type.exportedAs, type.complete]).toEqual([
    "Legacy",
    "Legacy",
    "PlaylistObject",
    "Playlist",
    true,
  ]);
  expect([ownSlot(type, "tp_dealloc").api, type.methods[0].api, type.methods[0].definition.symbol.name]).toEqual([
    "capi",
    "hpy",
    "Playlist_play_impl",
  ]);
  const [module] = modelOf(caseFile("destroy-runtime-call/subscription_saved_ctx.bad.c")).modules;
  expect([module.form, module.name, module.globals.map(({ variable }) => variable.name)]).toEqual([
    "hpy",
    "m",
    ["g_cancelled"],
  ]);
});

test("types link across the files of an extension, and a table that is not there leaves its type incomplete", () => {
  const model = modelOf({
    "kid.c": `${CAPI}extern PyTypeObject Base; extern PyMethodDef missing[];
      static PyTypeObject Kid = { .tp_name = "m.Kid", .tp_base = &Base, .tp_methods = missing };`,
    "base.c": `${CAPI}PyTypeObject Base = { .tp_name = "m.Base" };`,
  });
  expect(family(model)).toBe("Base() Kid(Base)");
  expect(model.types.map(({ complete }) => complete)).toEqual([true, false]);
});

test("a snippet's types need no name, ampersand or module", () => {
  expect(family(modelOf(caseFile("snippets/derived_without_base.hpy"), { snippet: true }))).toBe(
    "Animal() Dog(Animal)",
  );
  expect(family(modelOf(caseFile("snippets/clean_metaclass.hpy"), { snippet: true }))).toBe(
    "ColumnMeta(builtin type) Column(meta=ColumnMeta)",
  );
});

test("the call graph goes through macros and pointers", () => {
  const { calls, program } = modelOf(`${CAPI}static void leaf(void) {} static void unused(void) {}
    static struct { void (*run)(void); } table[] = {{leaf}};
    #define RUN(i) table[i].run()
    static void middle(int i) { RUN(i); } void root(void) { middle(0); }`);
  const named = (name: string) => program.functions.find((fn) => fn.symbol.name === name);
  expect([...calls.reachableFrom(named("root"))].map((fn) => fn.symbol.name)).toEqual(["root", "middle", "leaf"]);
  expect(calls.callsOf(named("leaf")).map(({ call }) => textOf(call))).toEqual(["RUN(i)"]);
});

test("set-up code that does not end is listed, and the types are still found", () => {
  const model = new Model(
    parse(`${CAPI}static PyTypeObject T = { .tp_name = "m.T" };
    PyMODINIT_FUNC PyInit_m(void) { for (;;) for (;;) for (;;) for (;;) PyErr_Clear(); }`),
  );
  expect([family(model), model.failures.map(({ reason }) => reason)]).toEqual([
    "T()",
    ["its set-up code is too long to follow"],
  ]);
});
