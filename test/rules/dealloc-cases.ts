// Modules for the rules about a dealloc. On the real interpreter, a mistake fails its script, and passes it once fixed;
// a correct module passes as it is. They are model-written and model-labelled.
import { boxModule, CAPI, construct, destroy, UNIVERSAL } from "./modules";

interface TypeText {
  name?: string;
  struct?: string;
  heap?: boolean;
  flags?: string;
  /** An expression for the base's type object. */
  base?: string;
  /** By slot name, less `tp_`. Functions named `<name>_<slot>` are registered without it. */
  slots?: Record<string, string>;
}

const SLOTS = ["dealloc", "traverse", "clear", "finalize", "init", "new", "members", "methods"];

/** A module of `code`, whose types come after it. `<name>_Type` points to each. */
export function moduleOf(code: string, ...types: TypeText[]) {
  const all = (types.length > 0 ? types : [{}]).map(({ name = "T", struct = name, heap, flags, base, slots }) => {
    const found = SLOTS.filter((slot) => new RegExp(`\\b${name}_${slot}\\b`).test(code));
    const rows = Object.entries({
      ...(base ? {} : { new: "PyType_GenericNew" }),
      ...Object.fromEntries(found.map((slot) => [slot, `(void *)${name}_${slot}`])),
      ...slots,
    });
    const bits = `Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE${found.includes("traverse") ? " | Py_TPFLAGS_HAVE_GC" : ""}${flags ? ` | ${flags}` : ""}`;
    const definition = heap
      ? `static PyType_Slot ${name}_slots[] = {\n${rows.map(([slot, value]) => `    {Py_tp_${slot}, ${value}},\n`).join("")}    {0, NULL}\n};
static PyType_Spec ${name}_spec = {"m.${name}", sizeof(${struct}), 0, ${bits}, ${name}_slots};`
      : `static PyTypeObject ${name}_static = {\n    PyVarObject_HEAD_INIT(NULL, 0) "m.${name}", sizeof(${struct}),
    .tp_flags = ${bits},\n${rows.map(([slot, value]) => `    .tp_${slot} = ${value},\n`).join("")}};`;
    const made = heap
      ? `${name}_Type = (PyTypeObject *)PyType_FromSpecWithBases(&${name}_spec, (PyObject *)${base ?? "NULL"});`
      : `${base ? `${name}_static.tp_base = ${base};\n    ` : ""}${name}_Type = &${name}_static;`;
    const added = `if (${name}_Type == NULL || PyModule_AddType(m, ${name}_Type) < 0) { Py_DECREF(m); return NULL; }`;
    return { name, definition, setUp: `    ${made}\n    ${added}` };
  });
  return `${CAPI}static PyTypeObject ${all.map(({ name }) => `*${name}_Type`).join(", ")};
${code}
${all.map(({ definition }) => definition).join("\n")}
static PyModuleDef m_def = {PyModuleDef_HEAD_INIT, "m", NULL, -1};
PyMODINIT_FUNC PyInit_m(void)
{
    PyObject *m = PyModule_Create(&m_def);
    if (m == NULL) return NULL;
${all.map(({ setUp }) => setUp).join("\n")}
    return m;
}
`;
}

const lines = (text: string) => text.replace(/^\n/, "").replace(/^(?=.)/gm, "    ");
const dealloc = (body: string, name = "T") => `static void ${name}_dealloc(${name} *self)\n{\n${lines(body)}\n}\n`;
const finalize = (body: string) => `static void T_finalize(T *self)\n{\n${lines(body)}\n}\n`;
/** `T(x)` runs `body` with `self` and `x`. */
const init = (body: string, name = "T") => `static int ${name}_init(${name} *self, PyObject *args, PyObject *kw)
{
    PyObject *x;
    if (!PyArg_ParseTuple(args, "O", &x)) return -1;
${lines(body)}
    return 0;
}\n`;
const traverse = (name = "T", more = "") =>
  `static int ${name}_traverse(${name} *self, visitproc visit, void *arg) { ${more}Py_VISIT(self->a); return 0; }\n`;
const struct = (members = "", name = "T", head = "PyObject_HEAD") =>
  `typedef struct { ${head} PyObject *a; ${members} } ${name};\n`;
const member = (kind: string, flags = "0") =>
  `static PyMemberDef T_members[] = {{"a", ${kind}, offsetof(T, a), ${flags}}, {NULL}};\n`;

const STORE = "Py_XSETREF(self->a, Py_NewRef(x));";
const OWNS = struct("char *raw;") + init(STORE);
const FREE = "Py_TYPE(self)->tp_free(self);";
const HEAP_FREE = "PyTypeObject *tp = Py_TYPE(self);\ntp->tp_free(self);\nPy_DECREF(tp);";
const UNTRACK = "PyObject_GC_UnTrack(self);";
const HEAP = { heap: true };
const PLAIN = "typedef struct { PyObject_HEAD char *raw; } T;\n";
const BASE = struct("", "B") + init(STORE, "B");
const KID = "typedef struct { B base; PyObject *b; } T;\n";
const KID_INIT = init("Py_XSETREF(self->b, Py_NewRef(x));");
const FAMILY = [{ name: "B" }, { base: "B_Type" }];
const HEAP_FAMILY = FAMILY.map((type) => ({ ...type, ...HEAP }));
const WEAK = "typedef struct { PyObject_HEAD PyObject *a, *weak; } T;\n";
const WEAK_STATIC = { slots: { weaklistoffset: "offsetof(T, weak)" } };
const WEAK_MEMBER =
  'static PyMemberDef T_members[] = {{"__weaklistoffset__", T_PYSSIZET, offsetof(T, weak), READONLY}, {NULL}};\n';
const POOL = `static T *pool[4];
static int pooled;
static PyObject *T_new(PyTypeObject *type, PyObject *args, PyObject *kw)
{
    return pooled > 0 && type == T_Type ? PyObject_Init((PyObject *)pool[--pooled], type) : type->tp_alloc(type, 0);
}\n`;
const CALL =
  "PyObject *r = PyObject_CallNoArgs(self->a);\nif (r == NULL)\n    PyErr_WriteUnraisable(NULL);\nPy_XDECREF(r);";
const SAVE = "PyObject *t, *v, *tb;\nPyErr_Fetch(&t, &v, &tb);";
const RESTORE = "PyErr_Restore(t, v, tb);";
const FINALIZED = dealloc(
  `if (PyObject_CallFinalizerFromDealloc((PyObject *)self) < 0)\n    return;\nPy_CLEAR(self->a);\n${FREE}`,
);

const releases = (make = "m.T(o)") => `o = Obj(); r = weakref.ref(o); t = ${make}; del o, t\nassert r() is None`;
const ASSIGNED = "o = Obj(); r = weakref.ref(o); t = m.T(); t.a = o; del o, t\nassert r() is None";
/** The collector must not list an object that is dying. */
const untracked = (make = "m.T(D())") => `seen = []
ids = []
class D:
    def __del__(self): seen.append(any(id(o) in ids for o in gc.get_objects()))
t = ${make}; ids.append(id(t)); del t
assert seen == [False], seen`;
const typeKept = (make = "m.T()") =>
  `steady(m.T, lambda: ${make})\nclass S(m.T): pass\nsteady(S, lambda: ${make.replace("m.T", "S")})`;
const weakCleared = (make = "m.T()") =>
  `calls = []; t = ${make}; r = weakref.ref(t, calls.append); del t\nif not calls: os._exit(1)`;
const notifies = (type = "m.T") => `calls = []
${type}(lambda: calls.append(1))
raises(ZeroDivisionError, lambda: [${type}(lambda: calls.append(2)), 1 / 0])
assert calls == [1, 2], calls`;
const IN_FINALIZER = `${notifies()}\nassert hasattr(m.T, "__del__")`;

const BOX_TRAVERSE = `
HPyDef_SLOT(Box_traverse, HPy_tp_traverse)
static int Box_traverse_impl(void *p, HPyFunc_visitproc visit, void *arg) { HPy_VISIT(&((Box *)p)->item); return 0; }`;
const BOX_NEW = construct(
  "if (HPy_IsNull(h)) return h;\n    if (nargs > 0) HPyField_Store(ctx, h, &self->item, args[0]);\n    self->raw = malloc(8);\n    live++;",
);
const BOX_LIVE = `static _Atomic long live;
HPyDef_METH(Box_live, "live", HPyFunc_NOARGS)
static HPy Box_live_impl(HPyContext *ctx, HPy self) { return HPyLong_FromLong(ctx, live); }
static void raw_free(char *raw) { if (raw) live--; free(raw); }`;
const BOX_FREES = `${releases("m.Box(o)")}\nassert m.Box().live() == 1\nsteady(m.Box, m.Box)`;
function legacyBox(code: string, rows: string, members = "") {
  return boxModule(
    `PyObject_HEAD HPyField item; char *raw; ${members}`,
    `${BOX_LIVE}${BOX_NEW}${BOX_TRAVERSE}\n${code}\nstatic PyType_Slot Box_slots[] = {\n${lines(rows)}\n    {0, NULL}\n};`,
  ).replace(".defines = Box_defines,", ".defines = Box_defines,\n    .legacy_slots = Box_slots,");
}
const pyBox = (helpers: string, body: string) =>
  boxModule(
    "PyObject_HEAD PyObject *a; char *raw;",
    `${helpers}${construct("if (!HPy_IsNull(h) && nargs > 0) self->a = HPy_AsPyObject(ctx, args[0]);")}${destroy(lines(body))}`,
  );
const RELEASED_ONCE = `${releases("m.Box(o)")}\no = Obj()\nsteady(o, lambda: m.Box(o).__del__())`;
const LEGACY_DEALLOC = "{Py_tp_dealloc, Box_dealloc},";

export interface Mistake {
  rule: string;
  name: string;
  source: string;
  script: string;
  /** In the message. */
  words?: string;
  /** In the fixed text. */
  has?: string;
  /** The real interpreter tolerates the mistake, at least in this script. */
  silent?: boolean;
}

const of = (rule: string, cases: Omit<Mistake, "rule">[]) => cases.map((each) => ({ rule, ...each }));
const leak = (name: string, store: string, helpers = "", make?: string) => ({
  name,
  source: moduleOf(struct() + helpers + init(store) + dealloc(FREE)),
  script: make ? `flat(lambda: ${make})` : releases(),
  words: "`T` owns `a`",
});

export const MISTAKES: Mistake[] = [
  ...of("dealloc-field-leak", [
    leak("counted after the store", "self->a = x;\nPy_INCREF(self->a);"),
    leak("counted before the store", "PyObject *old = self->a;\nPy_INCREF(x);\nself->a = x;\nPy_XDECREF(old);"),
    leak("a new object", "self->a = PyTuple_Pack(1, x);\nif (self->a == NULL) return -1;"),
    leak(
      "through a local, with an error path",
      "PyObject *l = PyList_New(0);\nif (!l) return -1;\nif (PyList_Append(l, x) < 0) { Py_DECREF(l); return -1; }\nself->a = l;",
    ),
    leak(
      "from a helper",
      "if (!(self->a = wrap(x))) return -1;",
      "static PyObject *wrap(PyObject *x) { PyObject *t = PyTuple_Pack(1, x); return t; }\n",
    ),
    leak(
      "by a setter helper",
      "put(&self->a, x);",
      "static void put(PyObject **slot, PyObject *v) { PyObject *old = *slot; Py_INCREF(v); *slot = v; Py_XDECREF(old); }\n",
    ),
    leak("by a helper that steals", "give(self, Py_NewRef(x));", "static void give(T *t, PyObject *v) { t->a = v; }\n"),
    leak("by a macro", "SET(a, x);", "#define SET(f, v) do { Py_INCREF(v); self->f = (v); } while (0)\n"),
    leak("parsed into the field", 'if (!PyArg_ParseTuple(args, "O", &self->a)) return -1;\nPy_INCREF(self->a);'),
    { name: "a writable member", source: moduleOf(struct() + member("T_OBJECT") + dealloc(FREE)), script: ASSIGNED },
    {
      name: "the instance dict",
      source: moduleOf(struct() + dealloc(FREE), { slots: { dictoffset: "offsetof(T, a)" } }),
      script: ASSIGNED,
    },
    { name: "only emptied", source: moduleOf(OWNS + dealloc(`self->a = NULL;\n${FREE}`)), script: releases() },
    { name: "a static type with no dealloc", source: moduleOf(OWNS), script: releases(), words: "has no `tp_dealloc`" },
    {
      name: "a heap type with no dealloc",
      source: moduleOf(OWNS, HEAP),
      script: `${releases()}\n${typeKept("m.T(1)")}`,
    },
    {
      name: "a member of a heap type that is not collected",
      source: moduleOf(struct() + member("T_OBJECT_EX"), HEAP),
      script: ASSIGNED,
    },
    {
      name: "tp_clear does not stand for a dealloc",
      source: moduleOf(
        `${OWNS + traverse("T", "Py_VISIT(Py_TYPE(self)); ")}static int T_clear(T *self) { Py_CLEAR(self->a); return 0; }`,
        HEAP,
      ),
      script: `${untracked()}\n${typeKept("m.T(1)")}`,
    },
    {
      name: "a collected type that does not untrack",
      source: moduleOf(OWNS + traverse() + dealloc(FREE)),
      script: untracked(),
    },
    {
      name: "the base's field",
      source: moduleOf(
        BASE + dealloc(`Py_CLEAR(self->a);\n${FREE}`, "B") + KID + dealloc(`Py_CLEAR(self->b);\n${FREE}`),
        ...FAMILY,
      ),
      script: releases(),
      has: "Py_CLEAR(self->base.a);",
    },
    {
      name: "a base's own mistake is reported once",
      source: moduleOf(
        BASE + dealloc(FREE, "B") + KID + dealloc("Py_CLEAR(self->b);\nB_Type->tp_dealloc((PyObject *)self);"),
        ...FAMILY,
      ),
      script: releases(),
      words: "`B_dealloc` never",
    },
    {
      name: "an inherited dealloc",
      source: moduleOf(BASE + dealloc(`Py_CLEAR(self->a);\n${HEAP_FREE}`, "B") + KID + KID_INIT, ...HEAP_FAMILY),
      script: `${releases()}\n${typeKept("m.T(1)")}`,
      words: "which it inherits",
    },
    {
      name: "a dealloc shared with the base",
      source: moduleOf(
        BASE + dealloc(`Py_CLEAR(self->a);\n${FREE}`, "B") + KID + KID_INIT,
        { name: "B" },
        { base: "B_Type", slots: { dealloc: "(destructor)B_dealloc" } },
      ),
      script: releases(),
    },
    {
      name: "a list's items",
      source: moduleOf(
        `typedef struct { PyListObject list; char *raw; } T;\n${dealloc(`${UNTRACK}\nfree(self->raw);\n${FREE}`)}`,
        { base: "&PyList_Type" },
      ),
      script: releases("m.T([o])"),
      has: "PyList_Type.tp_dealloc((PyObject *)self);",
    },
    {
      name: "a field beside an exception's",
      source: moduleOf(struct("", "T", "PyBaseExceptionObject base;") + init(STORE), {
        base: "(PyTypeObject *)PyExc_Exception",
      }),
      script: releases(),
    },
    {
      name: "an array on the heap",
      source: moduleOf(
        `typedef struct { PyObject_HEAD PyObject **items; int n; } T;\n${init("if (!self->items && !(self->items = calloc(4, sizeof(void *)))) return -1;\nif (self->n < 4) { Py_INCREF(x); self->items[self->n++] = x; }")}${dealloc(`free(self->items);\n${FREE}`)}`,
      ),
      script: releases(),
      words: "the elements of `items`",
    },
    {
      name: "a free list",
      source: moduleOf(
        OWNS +
          POOL +
          dealloc(`if (pooled < 4 && Py_IS_TYPE(self, T_Type)) {\n    pool[pooled++] = self;\n    return;\n}\n${FREE}`),
      ),
      script: releases(),
    },
  ]),
  ...of("dealloc-missing-untrack", [
    {
      name: "through tp_clear",
      source: moduleOf(
        `${OWNS + traverse()}static int T_clear(T *self) { Py_CLEAR(self->a); return 0; }\n${dealloc(`T_clear(self);\n${FREE}`)}`,
      ),
      script: untracked(),
      words: "through `T_clear`",
    },
    {
      name: "too late",
      source: moduleOf(OWNS + traverse() + dealloc(`Py_CLEAR(self->a);\n${UNTRACK}\n${FREE}`)),
      script: untracked(),
      has: `{\n    ${UNTRACK}\n    Py_CLEAR(self->a);\n    Py_TYPE`,
    },
    {
      name: "in a trashcan",
      source: moduleOf(
        OWNS + traverse() + dealloc(`Py_TRASHCAN_BEGIN(self, T_dealloc)\nPy_CLEAR(self->a);\n${FREE}\nPy_TRASHCAN_END`),
      ),
      script: `${untracked()}\nt = None\nfor _ in range(100000): t = m.T(t)\ndel t`,
    },
    {
      name: "after the finalizer",
      source: moduleOf(OWNS + traverse() + finalize("") + FINALIZED),
      script: untracked(),
      has: `return;\n    ${UNTRACK}`,
    },
    {
      name: "the flag comes from a built-in base",
      source: moduleOf(
        struct("", "T", "PyDictObject dict;") +
          init(STORE) +
          dealloc("Py_CLEAR(self->a);\nPyDict_Type.tp_dealloc((PyObject *)self);"),
        { base: "&PyDict_Type" },
      ),
      script: untracked().replace("t = m.T(D());", "t = m.T(D()); t[1] = [];"),
    },
    {
      name: "a base that needs the object tracked",
      source: moduleOf(
        struct("", "T", "PyOSErrorObject base;") +
          init(STORE) +
          dealloc("Py_CLEAR(self->a);\n((PyTypeObject *)PyExc_OSError)->tp_dealloc((PyObject *)self);"),
        { base: "(PyTypeObject *)PyExc_OSError" },
      ),
      script: untracked(),
      has: "PyObject_GC_Track(self);",
    },
    {
      name: "the base untracks, but later",
      source: moduleOf(
        `${BASE + traverse("B") + dealloc(`${UNTRACK}\nPy_CLEAR(self->a);\n${FREE}`, "B") + KID + KID_INIT}static int T_traverse(T *self, visitproc visit, void *arg) { Py_VISIT(self->b); return B_traverse(&self->base, visit, arg); }\n${dealloc("Py_CLEAR(self->b);\nB_dealloc(&self->base);")}`,
        ...FAMILY,
      ),
      script: untracked(),
    },
  ]),
  ...of("heap-type-not-released", [
    {
      name: "PyType_GetSlot",
      source: moduleOf(
        PLAIN +
          dealloc(
            "PyTypeObject *tp = Py_TYPE(self);\nfreefunc release = PyType_GetSlot(tp, Py_tp_free);\nrelease(self);",
          ),
        HEAP,
      ),
      script: typeKept(),
      has: "Py_DECREF(tp);",
    },
    {
      name: "one path",
      source: moduleOf(
        PLAIN + dealloc(`if (self->raw == NULL) {\n    ${FREE}\n    return;\n}\nfree(self->raw);\n${HEAP_FREE}`),
        HEAP,
      ),
      script: typeKept(),
      words: "on one path",
    },
    {
      name: "a macro",
      source: moduleOf(
        `${PLAIN}#define FREE(o) do { free((o)->raw); Py_TYPE(o)->tp_free(o); } while (0)\n${dealloc("FREE(self);")}`,
        HEAP,
      ),
      script: typeKept(),
    },
    {
      name: "a helper",
      source: moduleOf(
        `${PLAIN}static void end(T *t)\n{\n    Py_TYPE(t)->tp_free(t);\n}\n${dealloc("end(self);")}`,
        HEAP,
      ),
      script: typeKept(),
    },
    {
      name: "a built-in base",
      source: moduleOf(
        `typedef struct { PyListObject list; } T;\n${dealloc("PyList_Type.tp_dealloc((PyObject *)self);")}`,
        { ...HEAP, base: "&PyList_Type" },
      ),
      script: typeKept(),
      words: "static base `list`",
    },
    {
      name: "a static base",
      source: moduleOf(
        BASE + dealloc(`Py_CLEAR(self->a);\n${FREE}`, "B") + KID + dealloc("B_Type->tp_dealloc((PyObject *)self);"),
        { name: "B" },
        { ...HEAP, base: "B_Type" },
      ),
      script: typeKept("m.T(1)"),
    },
    {
      name: "a heap base's mistake is reported once",
      source: moduleOf(
        BASE + dealloc(`Py_CLEAR(self->a);\n${FREE}`, "B") + KID + dealloc("B_dealloc(&self->base);"),
        ...HEAP_FAMILY,
      ),
      script: typeKept("m.T(1)"),
      words: "`B_dealloc`",
    },
    {
      name: "shared with a static type",
      source: moduleOf(
        `${PLAIN}static void end(PyObject *o) { Py_TYPE(o)->tp_free(o); }`,
        { ...HEAP, slots: { dealloc: "end" } },
        { name: "S", struct: "T", slots: { dealloc: "end" } },
      ),
      script: `${typeKept()}\nsteady(m.S, m.S)`,
    },
    {
      name: "an allocator as the dealloc",
      source: moduleOf(PLAIN, { ...HEAP, slots: { dealloc: "PyObject_Del" } }),
      script: "steady(m.T, m.T)",
    },
    {
      name: "a free list",
      source: moduleOf(
        PLAIN +
          POOL +
          dealloc(`if (pooled < 4 && Py_IS_TYPE(self, T_Type))\n    pool[pooled++] = self;\nelse\n    ${FREE}`),
        HEAP,
      ),
      script: typeKept(),
    },
    {
      name: "a trashcan",
      source: moduleOf(
        OWNS +
          traverse("T", "Py_VISIT(Py_TYPE(self)); ") +
          dealloc(`${UNTRACK}\nPy_TRASHCAN_BEGIN(self, T_dealloc)\nPy_CLEAR(self->a);\n${FREE}\nPy_TRASHCAN_END`),
        HEAP,
      ),
      script: "def chain():\n    t = None\n    for _ in range(500): t = m.T(t)\nsteady(m.T, chain, 3)",
    },
  ]),
  ...of("dealloc-weakrefs", [
    {
      name: "the list is released",
      source: moduleOf(WEAK + dealloc(`Py_CLEAR(self->weak);\n${FREE}`), WEAK_STATIC),
      script: weakCleared(),
    },
    {
      name: "a static type with no dealloc",
      source: moduleOf(WEAK, WEAK_STATIC),
      script: weakCleared(),
      words: "no `tp_dealloc`",
    },
    {
      name: "a heap type that is not collected",
      source: moduleOf(WEAK + WEAK_MEMBER, HEAP),
      script: `${weakCleared()}\n${typeKept()}`,
    },
    {
      name: "a collected type",
      source: moduleOf(WEAK + traverse() + dealloc(`${UNTRACK}\nPy_CLEAR(self->a);\n${FREE}`), WEAK_STATIC),
      script: weakCleared(),
      has: `${UNTRACK}\n    PyObject_ClearWeakRefs`,
    },
    {
      name: "not on the way to a free list",
      source: moduleOf(
        WEAK +
          POOL +
          dealloc(
            `if (pooled < 4 && Py_IS_TYPE(self, T_Type)) {\n    pool[pooled++] = self;\n    return;\n}\nif (self->weak != NULL)\n    PyObject_ClearWeakRefs((PyObject *)self);\n${FREE}`,
          ),
        WEAK_STATIC,
      ),
      script: weakCleared(),
      words: "before it clears",
    },
    {
      name: "the base's list, without the base's dealloc",
      source: moduleOf(
        WEAK.replace("} T", "} B") +
          dealloc(`PyObject_ClearWeakRefs((PyObject *)self);\n${FREE}`, "B") +
          KID +
          dealloc(FREE),
        { name: "B", slots: { weaklistoffset: "offsetof(B, weak)" } },
        { base: "B_Type" },
      ),
      script: weakCleared(),
    },
    {
      name: "a list added to a built-in",
      source: moduleOf("typedef struct { PyListObject list; PyObject *weak; } T;", {
        base: "&PyList_Type",
        ...WEAK_STATIC,
      }),
      script: `${weakCleared()}\n${releases("m.T([o])")}`,
    },
  ]),
  ...of("dealloc-clobbers-exception", [
    {
      name: "a dealloc",
      source: moduleOf(OWNS + dealloc(`if (self->a != NULL) {\n${lines(CALL)}\n}\nPy_CLEAR(self->a);\n${FREE}`)),
      script: notifies(),
    },
    {
      name: "a helper, with no handling",
      source: moduleOf(
        `${OWNS}static void tell(T *t) { if (t->a) Py_XDECREF(PyObject_CallFunction(t->a, NULL)); }\n${finalize("tell(self);")}${FINALIZED}`,
      ),
      script: notifies(),
      words: "through `tell`",
    },
    {
      name: "an early return",
      source: moduleOf(
        OWNS +
          finalize(
            "if (!self->a) return;\nPyObject *r = PyObject_CallNoArgs(self->a);\nif (r == NULL) {\n    PyErr_Clear();\n    return;\n}\nPy_DECREF(r);",
          ) +
          FINALIZED,
      ),
      script: notifies(),
    },
    {
      name: "a jump",
      source: moduleOf(
        OWNS +
          dealloc(
            `PyObject *r = NULL;\nif (!self->a)\n    goto done;\nr = PyObject_CallNoArgs(self->a);\nif (!r)\n    PyErr_Clear();\ndone:\nPy_XDECREF(r);\nPy_CLEAR(self->a);\n${FREE}`,
          ),
      ),
      script: notifies(),
    },
    {
      name: "saved too late",
      source: moduleOf(OWNS + finalize(`if (!self->a) return;\n${CALL}\n${SAVE}\n${RESTORE}`) + FINALIZED),
      script: notifies(),
    },
    {
      name: "never restored",
      source: moduleOf(OWNS + finalize(`if (!self->a) return;\n${SAVE}\n${CALL}`) + FINALIZED),
      script: notifies(),
      words: "never puts it back",
    },
    {
      name: "not restored on one path",
      source: moduleOf(OWNS + finalize(`${SAVE}\nif (!self->a)\n    return;\n${CALL}\n${RESTORE}`) + FINALIZED),
      script: `${notifies()}\nraises(ZeroDivisionError, lambda: [m.T.__new__(m.T), 1 / 0])`,
    },
    ...[UNIVERSAL, undefined].map((includes) => ({
      name: `an HPy finalizer, ${includes ? "universal" : "hybrid"}`,
      source: boxModule(
        "HPyField item;",
        `${construct("if (!HPy_IsNull(h) && nargs > 0) HPyField_Store(ctx, h, &self->item, args[0]);")}${BOX_TRAVERSE}
HPyDef_SLOT(Box_finalize, HPy_tp_finalize)
static void Box_finalize_impl(HPyContext *ctx, HPy h)
{
    Box *self = Box_AsStruct(ctx, h);
    if (HPyField_IsNull(self->item))
        return;
    HPy f = HPyField_Load(ctx, h, self->item);
    HPy r = HPy_Call(ctx, f, NULL, 0, HPy_NULL);
    if (HPy_IsNull(r))
        HPyErr_Clear(ctx);
    HPy_Close(ctx, r);
    HPy_Close(ctx, f);
}`,
        includes,
      ),
      script: notifies("m.Box"),
      has: includes ? '"__del__"' : "PyErr_Fetch",
    })),
  ]),
  ...of("dealloc-runtime-call", [
    {
      name: "a call that is already guarded",
      source: moduleOf(
        OWNS +
          dealloc(
            `if (self->a != NULL) {\n${lines(`/* tell the owner */\n${SAVE}\n${CALL}\n${RESTORE}\nPy_DECREF(self->a);`)}\n}\n${FREE}`,
          ),
      ),
      script: `${IN_FINALIZER}\n${releases("m.T((lambda o: lambda: o)(o))")}`,
      has: "/* tell the owner */",
    },
    {
      name: "a collected heap type in a trashcan",
      source: moduleOf(
        OWNS +
          traverse("T", "Py_VISIT(Py_TYPE(self)); ") +
          dealloc(
            `${UNTRACK}\nPy_TRASHCAN_BEGIN(self, T_dealloc)\n${SAVE}\nif (self->a) {\n${lines(CALL)}\n}\n${RESTORE}\nPy_CLEAR(self->a);\n${HEAP_FREE}\nPy_TRASHCAN_END`,
          ),
        HEAP,
      ),
      script: `${IN_FINALIZER}\nclass S(m.T): pass\n${notifies("S")}`,
    },
    {
      name: "a dict is edited",
      source: moduleOf(
        OWNS +
          dealloc(
            `if (self->a && PyDict_DelItemString(self->a, "k") < 0)\n    PyErr_Clear();\nfree(self->raw);\nPy_XDECREF(self->a);\n${FREE}`,
          ),
      ),
      script: 'd = {"k": 1}; m.T(d); assert not d\nraises(ZeroDivisionError, lambda: [m.T(d), 1 / 0])',
      words: "`PyDict_DelItemString`",
    },
    {
      name: "a dealloc that two types share",
      source: moduleOf(
        OWNS + dealloc(`if (self->a && !PyErr_Occurred()) {\n${lines(CALL)}\n}\nPy_CLEAR(self->a);\n${FREE}`),
        {},
        { name: "S", struct: "T", slots: { dealloc: "(destructor)T_dealloc", init: "(initproc)T_init" } },
      ),
      script: `${IN_FINALIZER}\n${notifies("m.S")}`,
    },
    {
      name: "a helper that also frees",
      source: moduleOf(
        `${OWNS}static void shut(T *self)\n{\n${lines(`if (self->a && !PyErr_Occurred()) {\n${lines(CALL)}\n}\nfree(self->raw);`)}\n}\n${dealloc(`shut(self);\nPy_CLEAR(self->a);\n${FREE}`)}`,
      ),
      script: IN_FINALIZER,
    },
    {
      name: "beside a finalizer",
      source: moduleOf(
        OWNS +
          finalize("self->raw = NULL;") +
          FINALIZED.replace(
            "    Py_CLEAR",
            `${lines(`${SAVE}\nif (self->a) {\n${lines(CALL)}\n}\n${RESTORE}`)}\n    Py_CLEAR`,
          ),
      ),
      script: IN_FINALIZER,
      silent: true,
    },
  ]),
  ...of("destroy-runtime-call", [
    {
      name: "a release in a macro",
      source: pyBox("#define DROP(o) Py_XDECREF(o)", "DROP(self->a);\nfree(self->raw);"),
      script: RELEASED_ONCE,
    },
    {
      name: "a release behind a pointer",
      source: pyBox(
        "static void drop(void *p) { Py_DECREF((PyObject *)p); }\nstatic void (*hook)(void *) = drop;",
        "hook(self->a);",
      ),
      script: RELEASED_ONCE,
    },
    {
      name: "a type with no helpers",
      source: pyBox("", "Py_XDECREF(self->a);")
        .replace("HPyType_LEGACY_HELPERS(Box)", "")
        .replace("SHAPE(Box)", "HPyType_BuiltinShape_Legacy"),
      script: RELEASED_ONCE,
    },
    {
      name: "an if with work of both kinds",
      source: pyBox("", "if (self->a != NULL) {\n    /* ours */\n    free(self->raw);\n    Py_DECREF(self->a);\n}"),
      script: RELEASED_ONCE,
      has: "/* ours */\n        free(self->raw);\n    }",
    },
    {
      name: "beside a finalizer",
      source: pyBox(
        "HPyDef_SLOT(Box_finalize, HPy_tp_finalize)\nstatic void Box_finalize_impl(HPyContext *ctx, HPy h) { PyObject *a = Box_AsStruct(ctx, h)->a; if (a && PyList_Check(a)) PyList_Append(a, Py_None); }",
        "Py_XDECREF(self->a);",
      ),
      script: `${RELEASED_ONCE}\nlog = []; m.Box(log); assert log == [None]`,
      silent: true,
    },
    {
      name: "helpers that use a saved context",
      source: boxModule(
        "long id;",
        `static HPyContext *saved;
static void warn(const char *text)
{
    HPyContext *ctx = saved;
    if (HPyErr_WarnEx(ctx, ctx->h_UserWarning, text, 1) < 0)
        HPyErr_Clear(ctx);
}
static void tell(void) { warn("gone"); }${construct("saved = ctx;")}${destroy("    if (self->id == 0)\n        tell();")}`,
        UNIVERSAL,
      ),
      script:
        'with warnings.catch_warnings(record=True) as w:\n    warnings.simplefilter("always")\n    m.Box()\nassert len(w) == 1',
      has: 'static void tell(HPyContext *ctx) { warn(ctx, "gone"); }',
    },
  ]),
  ...of("legacy-dealloc-conflict", [
    {
      name: "its frees become a destroy",
      source: legacyBox(
        `static void Box_dealloc(PyObject *op)\n{\n${lines(`Box *self = (Box *)op;\n/* ours */\nraw_free(self->raw);\n${HEAP_FREE}`)}\n}`,
        LEGACY_DEALLOC,
      ),
      script: BOX_FREES,
      has: "/* ours */\n    raw_free",
    },
    {
      name: "it does only what HPy does",
      source: legacyBox(`${destroy("    raw_free(self->raw);")}\n${dealloc(HEAP_FREE, "Box")}`, LEGACY_DEALLOC),
      script: BOX_FREES,
    },
    {
      name: "destroy has the same free",
      source: legacyBox(
        `${destroy("    raw_free(self->raw);")}\n${dealloc(`raw_free(self->raw);\n${HEAP_FREE}`, "Box")}`,
        LEGACY_DEALLOC,
      ),
      script: BOX_FREES,
    },
    {
      name: "destroy has another free",
      source: legacyBox(
        `${destroy("    free(self->more);")}\nstatic void Box_dealloc(Box *box)\n{\n    raw_free(box->raw);\n    Py_TYPE(box)->tp_free(box);\n}`,
        LEGACY_DEALLOC,
        "char *more;",
      ),
      script: BOX_FREES,
    },
    {
      name: "an ignored clear",
      source: legacyBox(
        "static int Box_clear(Box *self)\n{\n    raw_free(self->raw);\n    self->raw = NULL;\n    return 0;\n}",
        "{Py_tp_clear, Box_clear},",
      ),
      script: BOX_FREES,
      words: "never runs",
    },
    {
      name: "both, with a legacy field",
      source: legacyBox(
        `static int Box_clear(Box *self)\n{\n    Py_CLEAR(self->name);\n    return 0;\n}\n${dealloc(`Box_clear(self);\nraw_free(self->raw);\n${HEAP_FREE}`, "Box")}`,
        `${LEGACY_DEALLOC}\n{Py_tp_clear, Box_clear},`,
        "PyObject *name;",
      ),
      script: BOX_FREES,
    },
  ]),
];

const borrowed = (name: string, store: string, helpers = "") => ({
  name: `borrowed: ${name}`,
  source: moduleOf(struct("PyObject *b;") + helpers + init(store) + dealloc(`Py_CLEAR(self->b);\n${FREE}`)),
  script: releases(),
});
const released = (name: string, body: string, helpers = "") => ({
  name: `released: ${name}`,
  source: moduleOf(OWNS + helpers + dealloc(`${body}\n${FREE}`)),
  script: releases(),
});
const guarded = (name: string, body: string, helpers = "") => ({
  name: `guarded: ${name}`,
  source: moduleOf(OWNS + helpers + finalize(`if (!self->a) return;\n${body}`) + FINALIZED),
  script: "raises(ZeroDivisionError, lambda: [m.T(list), 1 / 0])",
});

export const CORRECT = [
  borrowed("only ever a singleton", "self->a = Py_NewRef(Py_False);"),
  borrowed("never counted", "self->a = x;"),
  borrowed("an alias of another field", "Py_XSETREF(self->b, Py_NewRef(x));\nself->a = self->b;"),
  borrowed("one reference in two fields", "Py_INCREF(x);\nself->a = x;\nPy_XSETREF(self->b, x);"),
  borrowed("a chain of assignments", "self->a = self->b = PyTuple_Pack(1, x);"),
  borrowed(
    "a list owns it",
    "PyObject *t = PyTuple_Pack(1, x);\nif (!t) return -1;\nself->b = PyTuple_Pack(1, t);\nself->a = t;\nPy_DECREF(t);",
  ),
  borrowed(
    "a tuple stole it",
    "if (!(self->b = PyTuple_New(1))) return -1;\nPy_INCREF(x);\nPyTuple_SET_ITEM(self->b, 0, x);\nself->a = x;",
  ),
  borrowed(
    "from a helper",
    "self->a = first(args);",
    "static PyObject *first(PyObject *t) { return PyTuple_GET_ITEM(t, 0); }\n",
  ),
  borrowed("held only during a call", "self->a = Py_NewRef(x);\nPyObject_Hash(x);\nPy_CLEAR(self->a);"),
  borrowed(
    "a getter counts its result",
    "self->a = x;",
    "PyObject *get(T *self) { Py_INCREF(self->a); return self->a; }\n",
  ),
  released(
    "in tp_clear, through the type",
    "Py_TYPE(self)->tp_clear((PyObject *)self);",
    "static int T_clear(T *t) { Py_CLEAR(t->a); return 0; }\n",
  ),
  released("by address", "drop(&self->a);", "static void drop(PyObject **p) { Py_CLEAR(*p); }\n"),
  released("by a table of addresses", "PyObject **all[] = {&self->a};\nfor (int i = 0; i < 1; i++) Py_CLEAR(*all[i]);"),
  released(
    "by a table of offsets",
    "static const size_t at[] = {offsetof(T, a)};\nfor (int i = 0; i < 1; i++) Py_CLEAR(*(PyObject **)((char *)self + at[i]));",
  ),
  released(
    "by a visitor",
    "visit_all(self, drop, NULL);",
    "static int drop(PyObject *o, void *p) { Py_DECREF(o); return 0; }\nstatic int visit_all(T *self, visitproc visit, void *arg) { Py_VISIT(self->a); return 0; }\n",
  ),
  {
    name: "an abstract base leaves its field to its subtype",
    source: moduleOf(
      BASE + KID + dealloc(`Py_CLEAR(self->base.a);\n${FREE}`),
      { name: "B", slots: { new: "NULL" } },
      { base: "B_Type", slots: { new: "PyType_GenericNew" } },
    ),
    script: releases(),
  },
  {
    name: "released in the finalizer",
    source: moduleOf(OWNS + finalize("Py_CLEAR(self->a);"), HEAP),
    script: releases(),
  },
  {
    name: "released after the free",
    source: moduleOf(OWNS + traverse() + dealloc(`PyObject *a = self->a;\n${FREE}\nPy_XDECREF(a);`)),
    script: releases(),
  },
  {
    name: "the default dealloc releases a member",
    source: moduleOf(struct() + member("T_OBJECT_EX") + traverse("T", "Py_VISIT(Py_TYPE(self)); "), HEAP),
    script: ASSIGNED,
  },
  {
    name: "the default dealloc clears weak references",
    source: moduleOf(WEAK + WEAK_MEMBER + traverse("T", "Py_VISIT(Py_TYPE(self)); "), HEAP),
    script: weakCleared(),
  },
  {
    name: "the default dealloc releases the type",
    source: moduleOf(
      BASE + dealloc(`Py_CLEAR(self->a);\n${FREE}`, "B") + KID,
      { name: "B" },
      { ...HEAP, base: "B_Type" },
    ),
    script: typeKept("m.T(1)"),
  },
  {
    name: "a heap base releases the type and its field",
    source: moduleOf(
      BASE +
        dealloc(`Py_CLEAR(self->a);\n${HEAP_FREE}`, "B") +
        KID +
        dealloc("((destructor)PyType_GetSlot(B_Type, Py_tp_dealloc))((PyObject *)self);"),
      ...HEAP_FAMILY,
    ),
    script: `${typeKept("m.T(1)")}\n${releases()}`,
  },
  {
    name: "a base knows the field by another name",
    source: moduleOf(
      `typedef struct { PyObject_HEAD PyObject *first; } B;\n${dealloc(`Py_CLEAR(self->first);\n${FREE}`, "B")}${OWNS}`,
      ...FAMILY,
    ),
    script: releases(),
  },
  {
    name: "the type is released only if it is on the heap",
    source: moduleOf(
      PLAIN +
        dealloc(
          "PyTypeObject *tp = Py_TYPE(self);\ntp->tp_free(self);\nif (tp->tp_flags & Py_TPFLAGS_HEAPTYPE)\n    Py_DECREF(tp);",
        ),
      HEAP,
    ),
    script: typeKept(),
  },
  {
    name: "a helper releases the type",
    source: moduleOf(
      `${PLAIN}static void end(void *o) { PyObject *tp = (PyObject *)Py_TYPE(o); Py_TYPE(o)->tp_free(o); Py_DECREF(tp); }\n${dealloc("end(self);")}`,
      HEAP,
    ),
    script: typeKept(),
  },
  {
    name: "a free list after a jump",
    source: moduleOf(
      PLAIN +
        POOL +
        dealloc(
          "PyTypeObject *tp = Py_TYPE(self);\nif (pooled < 4 && tp == T_Type) {\n    pool[pooled++] = self;\n    goto done;\n}\ntp->tp_free(self);\ndone:\nPy_DECREF(tp);",
        ),
      HEAP,
    ),
    script: typeKept(),
  },
  {
    name: "untracked by a macro, if tracked",
    source: moduleOf(
      `${OWNS + traverse()}#define HIDE(o) if (PyObject_GC_IsTracked((PyObject *)o)) PyObject_GC_UnTrack(o)\n${dealloc(`HIDE(self);\nPy_CLEAR(self->a);\n${FREE}`)}`,
    ),
    script: untracked(),
  },
  {
    name: "a collected type that releases nothing",
    source: moduleOf(struct("char *raw;") + traverse() + dealloc(`free(self->raw);\n${FREE}`)),
    script: "m.T()",
  },
  {
    name: "a base clears its subtypes' weak lists",
    source: moduleOf(
      `${struct("", "B")}${dealloc(`if (Py_TYPE(self)->tp_weaklistoffset)\n    PyObject_ClearWeakRefs((PyObject *)self);\n${FREE}`, "B")}typedef struct { B base; PyObject *weak; } T;`,
      { name: "B" },
      { base: "B_Type", ...WEAK_STATIC },
    ),
    script: weakCleared(),
  },
  {
    name: "a short cut for an empty weak list",
    source: moduleOf(
      WEAK +
        dealloc(
          `if (self->weak == NULL) {\n    ${FREE}\n    return;\n}\nPyObject_ClearWeakRefs((PyObject *)self);\n${FREE}`,
        ),
      WEAK_STATIC,
    ),
    script: weakCleared(),
  },
  guarded("by a test", `if (PyErr_Occurred()) return;\n${CALL}`),
  guarded(
    "by helpers",
    `Saved s;\nkeep(&s);\n${CALL}\nput_back(&s);`,
    "typedef struct { PyObject *t, *v, *tb; } Saved;\nstatic void keep(Saved *s) { PyErr_Fetch(&s->t, &s->v, &s->tb); }\nstatic void put_back(Saved *s) { PyErr_Restore(s->t, s->v, s->tb); }\n",
  ),
  guarded(
    "only when there is one",
    `PyObject *t = NULL, *v, *tb;\nif (PyErr_Occurred()) PyErr_Fetch(&t, &v, &tb);\n${CALL}\nif (t) ${RESTORE}`,
  ),
  guarded(
    "with a jump to the restore",
    `${SAVE}\nPyObject *r = PyObject_CallNoArgs(self->a);\nif (!r) goto done;\nPy_DECREF(r);\ndone:\n${RESTORE}`,
  ),
];

const EVERYTHING = WEAK + WEAK_MEMBER + init(STORE) + traverse();

export const UNSEEN = [
  {
    name: "a helper in a file that was not read",
    source: moduleOf(`${EVERYTHING}void wipe(T *);\n${dealloc(`wipe(self);\n${FREE}`)}`, HEAP),
  },
  { name: "a macro from a missing header", source: moduleOf(EVERYTHING + dealloc(`WIPE_SELF;\n${FREE}`), HEAP) },
  {
    name: "a base from another module",
    source: moduleOf(
      `${WEAK + WEAK_MEMBER}PyTypeObject *other(void);\n${dealloc("other()->tp_dealloc((PyObject *)self);")}`,
      { ...HEAP, base: "other()" },
    ),
  },
  { name: "a field given to a library", source: moduleOf(OWNS + dealloc(`library_drop(self->a);\n${FREE}`)) },
  { name: "half-typed code", source: moduleOf(EVERYTHING + dealloc(`Py_CLEAR(self->;\n${FREE}`), HEAP) },
];

export const REFUSED = [
  {
    rule: "dealloc-field-leak",
    reason: "leaves `a` uninitialised",
    source: moduleOf(`${OWNS}PyObject *make(void) { return (PyObject *)PyObject_New(T, T_Type); }\n${dealloc(FREE)}`),
  },
  {
    rule: "dealloc-field-leak",
    reason: "how many elements",
    source: moduleOf(
      `typedef struct { PyObject_HEAD PyObject **items; } T;\n${init("self->items[0] = Py_NewRef(x);")}${dealloc(FREE)}`,
    ),
  },
  {
    rule: "dealloc-missing-untrack",
    reason: "does not run before the release",
    source: moduleOf(
      OWNS +
        traverse() +
        dealloc(`Py_CLEAR(self->a);\nif (PyObject_CallFinalizerFromDealloc((PyObject *)self) < 0) return;\n${FREE}`),
    ),
  },
  {
    rule: "dealloc-weakrefs",
    reason: "export a Python subclass",
    source: legacyBox(
      'static PyMemberDef rows[] = {{"__weaklistoffset__", T_PYSSIZET, offsetof(Box, weak), READONLY}, {NULL}};',
      "{Py_tp_members, rows},",
      "PyObject *weak;",
    ).replace("#include <hpy.h>", "#include <structmember.h>\n#include <hpy.h>"),
  },
  {
    rule: "dealloc-runtime-call",
    reason: "must stay behind",
    source: moduleOf(OWNS + dealloc(`if (PyObject_IsTrue(self->a) > 0) free(self->raw);\nPy_CLEAR(self->a);\n${FREE}`)),
  },
  {
    rule: "dealloc-runtime-call",
    reason: "may depend on `live--;`",
    source: moduleOf(`${OWNS}static long live;\n${dealloc(`live--;\nPyList_SetItem(self->a, live, NULL);\n${FREE}`)}`),
  },
  {
    rule: "legacy-dealloc-conflict",
    reason: "clears weak references",
    source: legacyBox(dealloc(`PyObject_ClearWeakRefs((PyObject *)self);\n${HEAP_FREE}`, "Box"), LEGACY_DEALLOC),
  },
];
