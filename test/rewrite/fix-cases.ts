// Modules whose fix is also compiled and run for real. `has` and `lacks` are pieces of the fixed text.
import { boxModule, construct, destroy, familyModule, staticModule, UNIVERSAL } from "../rules/modules";

const DESTROY = "// expect: destroy-runtime-call";
const EMBED = "// expect: base-not-embedded";
const RELEASES = "o = Obj(); r = weakref.ref(o); b = m.Box(o); del o\nassert r()\ndel b\nassert r() is None";
// The object also dies while an exception is pending, which the finalizer must keep.
const NOTIFIES = `calls = []
m.Box(lambda: calls.append(1))
raises(ZeroDivisionError, lambda: [m.Box(lambda: calls.append(2)), 1 / 0])
assert calls == [1, 2], calls`;
const TRAVERSE = `
HPyDef_SLOT(Box_traverse, HPy_tp_traverse)
static int Box_traverse_impl(void *p, HPyFunc_visitproc visit, void *arg) { HPy_VISIT(&((Box *)p)->item); return 0; }`;

export const FIX_CASES = [
  {
    name: "every allocation of the block changes, and no other",
    source: boxModule(
      "long *cells; char **rows;",
      `#define GROW(p, n) PyMem_Realloc(p, n)
static char *copy(const char *s) { return strcpy(PyMem_MALLOC(strlen(s) + 1), s); }
${construct(`char *scratch = PyMem_Malloc(8); PyMem_Free(scratch);
    long *cells = PyMem_New(long, 2);
    self->cells = GROW(cells, 64);
    self->rows = calloc(1, sizeof(char *));
    self->rows[0] = copy("row");`)}${destroy(`    PyMem_Del(self->cells); ${DESTROY}\n    PyMem_Free(self->rows[0]);\n    free(self->rows);`)}`,
    ),
    has: [
      "PyMem_Malloc(8); PyMem_Free(scratch)",
      "(long *)PyMem_RawCalloc(2, sizeof(long))",
      "PyMem_RawRealloc(p, n)",
      "PyMem_RawMalloc(strlen",
      "PyMem_RawFree(self->cells)",
    ],
    script: "m.Box()",
  },
  {
    name: "an allocator behind a pointer",
    source: boxModule(
      "void *p; void (*release)(void *);",
      construct("self->p = PyObject_Malloc(8); self->release = PyObject_Free;") +
        destroy(`    self->release(self->p); ${DESTROY}`),
    ),
    has: ["PyMem_RawMalloc(8); self->release = PyMem_RawFree;"],
    script: "m.Box()",
  },
  {
    name: "what HPy does itself is dropped, with its test and its attachment",
    source: boxModule(
      "PyObject_HEAD HPyField item; char *p;",
      construct("HPyField_Store(ctx, h, &self->item, args[0]);") +
        TRAVERSE +
        destroy(`    PyTypeObject *type = Py_TYPE(self);
    PyGILState_STATE state = PyGILState_Ensure(); ${DESTROY}
    if (!HPyField_IsNull(self->item)) {
        /* the payload */
        Py_DECREF((PyObject *)self->item._i);
    }
    free(self->p); // ours
    type->tp_free(self);
    Py_DECREF(type);
    PyGILState_Release(state);`),
    ),
    has: ["    Box *self = data;\n    /* the payload */\n    free(self->p); // ours\n}"],
    script: RELEASES,
  },
  {
    name: "a callback moves to a finalizer that keeps the pending exception",
    source: boxModule(
      "PyObject_HEAD PyObject *callback; char *p;",
      construct("self->callback = HPy_AsPyObject(ctx, args[0]);") +
        destroy(`    PyGILState_STATE state = PyGILState_Ensure(); ${DESTROY}
    // Say goodbye.
    if (self->callback) {
        PyObject *result = PyObject_CallNoArgs(self->callback);
        Py_XDECREF(result);
    }
    Py_XDECREF(self->callback);
    PyGILState_Release(state);
    free(self->p);`),
    ),
    has: [
      "    Box *self = Box_AsStruct(ctx, h_self);\n    // Say goodbye.\n",
      "Py_CLEAR(self->callback);",
      "PyErr_Fetch(",
      "    Box *self = data;\n    free(self->p);\n}",
    ],
    lacks: ["PyGILState"],
    script: NOTIFIES,
  },
  {
    name: "in universal HPy the work moves to __del__, with the finalizer's context",
    source: boxModule(
      "HPyContext *ctx; HPyField item; char *p;",
      construct("self->ctx = ctx; HPyField_Store(ctx, h, &self->item, args[0]);") +
        TRAVERSE +
        destroy(`    HPyContext *c = self->ctx;
    if (!c)
        return;
    HPy f = HPyField_Load(c, HPy_NULL, self->item); ${DESTROY}
    HPy_Close(c, HPy_Call(c, f, NULL, 0, HPy_NULL));
    HPy_Close(c, f);
    free(self->p);`),
      UNIVERSAL,
    ),
    has: ['"__del__"', "HPy f = HPyField_Load(ctx, h_self, self->item);", "&m_exec, &Box_bind_del, NULL"],
    script: NOTIFIES,
  },
  {
    name: "releases in two helpers",
    source: boxModule(
      "PyObject_HEAD PyObject *a, *b; char *p, *q;",
      `static void drop_a(Box *x) { Py_XDECREF(x->a); free(x->p); }
static void drop_b(Box *x) { free(x->q); if (x->b) Py_DECREF(x->b); }` +
        construct("self->a = HPy_AsPyObject(ctx, args[0]); self->b = Py_NewRef(self->a);") +
        destroy(`    drop_a(self); ${DESTROY}\n    drop_b(self);`),
    ),
    has: ["drop_a(Box *x) { free(x->p); }", "if (x->b) Py_CLEAR(x->b);"],
    script: RELEASES,
  },
  {
    name: "copied members are reached through the base, traverse is chained and destroy is not",
    source: familyModule(`typedef struct { long id; HPyField a; char *name; } Base;
typedef struct { ${EMBED}
    double w;
    long id, n; /* counters */
    char *name;
    HPyField b;
} Kid;
HPyType_HELPERS(Kid)
#define TWICE(x) ((x) + (x))
#define ID(k) (k)->id
HPyDef_MEMBER(Base_id, "id", HPyMember_LONG, offsetof(Base, id))
HPyDef_MEMBER(Base_a, "a", HPyMember_OBJECT, offsetof(Base, a))
HPyDef_MEMBER(Kid_own, "own", HPyMember_LONG, offsetof(Kid, id))
HPyDef_METH(Kid_sum, "sum", HPyFunc_NOARGS)
static HPy Kid_sum_impl(HPyContext *ctx, HPy h) { Kid *k = Kid_AsStruct(ctx, h); k->name = malloc(4); return HPyLong_FromLong(ctx, TWICE(k->id) + ID(k)); }
HPyDef_SLOT(Base_traverse, HPy_tp_traverse)
static int Base_traverse_impl(void *p, HPyFunc_visitproc visit, void *arg) { HPy_VISIT(&((Base *)p)->a); return 0; }
HPyDef_SLOT(Kid_traverse, HPy_tp_traverse)
static int Kid_traverse_impl(void *p, HPyFunc_visitproc visit, void *arg) { HPy_VISIT(&((Kid *)p)->b); return 0; }
HPyDef_SLOT(Base_destroy, HPy_tp_destroy)
static void Base_destroy_impl(void *p) { free(((Base *)p)->name); }
HPyDef_SLOT(Kid_destroy, HPy_tp_destroy)
static void Kid_destroy_impl(void *p) { free(((Kid *)p)->name); }`),
    has: [
      "    Base base;\n    double w;\n    long n; /* counters */\n    HPyField b;",
      "offsetof(Kid, base.id)",
      "TWICE(k->base.id)",
      "(k)->base.id",
      "return Base_traverse_impl(p, visit, arg);",
      "Kid_destroy_impl(void *p) { }",
    ],
    script:
      "k = m.Kid(); k.id = 7\nassert (k.own, k.sum()) == (7, 21)\no = Obj(); o.k = k; k.a = o; r = weakref.ref(o); del k, o\ngc.collect()\nassert r() is None",
  },
  {
    name: "a grandparent's struct gives way to the parent's",
    source: staticModule(
      `typedef struct { PyObject_HEAD long id; } Root;
typedef struct { Root root; long rank; } Base;
typedef struct { Root root; long n; } Kid; ${EMBED}
static PyMemberDef members[] = {{"id", T_LONG, offsetof(Kid, root.id)}, {"n", T_LONG, offsetof(Kid, n)}, {"rank", T_LONG, offsetof(Base, rank)}, {0}};`,
      { slots: ".tp_members = members" },
    ),
    has: ["{ Base base; long n; }", "offsetof(Kid, base.root.id)"],
    script: "k = m.Kid(); k.n = 3; k.rank = 4\nassert (k.id, k.n, k.rank) == (0, 3, 4)",
  },
  {
    name: "a built-in base",
    source: staticModule(
      `typedef struct { ${EMBED}\n    PyObject_HEAD;\n    long n;\n} Kid;\nstatic PyMemberDef members[] = {{"n", T_LONG, offsetof(Kid, n)}, {0}};`,
      {
        base: "&PyList_Type",
        slots: ".tp_members = members",
      },
    ),
    has: ["{\n    PyListObject base;\n    long n;\n}"],
    script: "k = m.Kid([1, 2]); k.n = 9\nassert (k, k.n) == ([1, 2], 9)",
  },
  {
    name: "a subtype's clear and dealloc take on the fields of the base that it now embeds",
    source: `#include <Python.h>
#include <structmember.h>
typedef struct { PyObject_HEAD PyObject *name; } Base;
typedef struct { PyObject_HEAD PyObject *extra; } Kid; ${EMBED}
static int base_traverse(Base *b, visitproc visit, void *arg) { Py_VISIT(b->name); return 0; }
static int base_clear(Base *b) { Py_CLEAR(b->name); return 0; }
static void base_dealloc(Base *b) { PyObject_GC_UnTrack(b); base_clear(b); Py_TYPE(b)->tp_free(b); }
static int kid_traverse(Kid *k, visitproc visit, void *arg) { Py_VISIT(k->extra); return 0; }
static int kid_clear(Kid *k) { Py_CLEAR(k->extra); return 0; }
static void kid_dealloc(Kid *k) { PyObject_GC_UnTrack(k); Py_XDECREF(k->extra); Py_TYPE(k)->tp_free(k); }
static PyMemberDef base_members[] = {{"name", T_OBJECT, offsetof(Base, name)}, {NULL}};
static PyMemberDef kid_members[] = {{"extra", T_OBJECT, offsetof(Kid, extra)}, {NULL}};
#define SLOTS(t) .tp_flags = Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, .tp_members = t##_members, \\
    .tp_traverse = (traverseproc)t##_traverse, .tp_clear = (inquiry)t##_clear, .tp_dealloc = (destructor)t##_dealloc
static PyTypeObject BaseType = {PyVarObject_HEAD_INIT(NULL, 0) "m.Base", sizeof(Base), SLOTS(base), .tp_new = PyType_GenericNew};
static PyTypeObject KidType = {PyVarObject_HEAD_INIT(NULL, 0) "m.Kid", sizeof(Kid), SLOTS(kid), .tp_base = &BaseType};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "m", NULL, -1};
PyMODINIT_FUNC PyInit_m(void)
{
    PyObject *m = PyModule_Create(&module);
    if (m && PyModule_AddType(m, &KidType) < 0)
        Py_CLEAR(m);
    return m;
}
`,
    has: ["return base_clear((Base *)k);", "(k->base.name);"],
    script:
      "o = Obj(); r = weakref.ref(o); k = m.Kid(); k.name = o; k.extra = 1; del o\nassert k.name is r()\ndel k\nassert r() is None",
  },
];

/** The fixtures are cut to the bone, and leave out the releases and null tests that other rules ask for. */
export const enabled = (rule) => !["leak", "unchecked-null", "no-hpy-equivalent"].includes(rule);
