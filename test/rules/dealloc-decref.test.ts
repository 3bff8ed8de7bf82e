import { expect, test } from "vitest";
import { check as checkAll } from "./harness";
import { CAPI } from "./modules";

const HERE = "// expect: dealloc-decref";

/** The fix has tests of its own, on whole modules. */
function check(fixture, options = {}) {
  return checkAll(fixture, { ...options, enabled: (rule) => rule === "dealloc-decref", withoutFixes: true });
}

function module(body: string, helpers = "", slots = "") {
  return `${CAPI}
typedef struct node { struct node *next; PyObject *value; } node;
typedef struct T { PyObject_VAR_HEAD PyObject *a, *b, *pair[2], **many; node *first; struct { PyObject *c; } in; struct T *owner; char *raw; } T;
static PyObject *cache;
static PyTypeObject T_Type;
${helpers}
static void T_free(PyObject *op) {
    T *self = (T *)op;
    ${body}
    Py_TYPE(op)->tp_free(op);
}
static PyTypeObject T_Type = { PyVarObject_HEAD_INIT(NULL, 0) "m.T", sizeof(T), 0, T_free, ${slots} };`;
}

const CLEAR = "static int T_clear(T *t) { Py_CLEAR(t->a); return 0; }";

test.each([
  ["Py_SETREF", "Py_SETREF(self->a, NULL);", "`a`"],
  ["the function form", "Py_DecRef(self->a);", "`a`"],
  ["a copy in a local", "PyObject *t = self->a; self->a = NULL; Py_XDECREF(t);", "`a`"],
  ["a dereferenced self", "Py_XDECREF((*self).a);", "`a`"],
  ["a nested struct", "Py_CLEAR(self->in.c);", "`in.c`"],
  ["an array", "for (int i = 0; i < 2; i++) Py_XDECREF(self->pair[i]);", "`pair[]`"],
  ["a walked pointer", "for (PyObject **p = self->many; *p; p++) Py_DECREF(*p);", "`many[]`"],
  ["a linked list", "for (node *n = self->first; n; n = n->next) Py_DECREF(n->value);", "`first->value`"],
  ["a field of an instance type", "Py_XDECREF(self->owner);", "`owner`"],
  [
    "a local array of fields",
    "PyObject *all[] = {self->a, self->b}; for (int i = 0; i < 2; i++) Py_XDECREF(all[i]);",
    "`a` and `b`",
  ],
  ["the type", "PyTypeObject *tp = Py_TYPE(self); Py_DECREF(tp);", "its type"],
  ["the type in the header", "Py_DECREF(op->ob_type);", "its type"],
  ["a trashcan", "Py_TRASHCAN_BEGIN(op, T_free) Py_CLEAR(self->a); Py_TRASHCAN_END", "`a`"],
  ["a pointer to a part", "__typeof__(self->in) *in = &self->in; Py_CLEAR(in->c);", "`in.c`"],
  ["an offset", "Py_CLEAR(*(PyObject **)((char *)self + offsetof(T, a)));", "its items"],
  [
    "a cast slot",
    "((inquiry)PyType_GetSlot(Py_TYPE(op), Py_tp_clear))(op);",
    "`T_clear`",
    CLEAR,
    ".tp_clear = (inquiry)T_clear",
  ],
  [
    "a visitor",
    "T_traverse(op, drop, NULL);",
    "`a`",
    "static int drop(PyObject *o, void *p) { Py_DECREF(o); return 0; } static int T_traverse(PyObject *o, visitproc visit, void *arg) { Py_VISIT(((T *)o)->a); return 0; }",
  ],
  ["a jump", "if (self->raw) goto out; return; out: Py_CLEAR(self->a);", "`a`"],
  ["a macro", "DROP(b);", "through `DROP`", "#define DROP(f) Py_CLEAR(self->f)"],
  ["a helper given the value", "drop(self->a);", "through `drop`", "static void drop(PyObject *o) { Py_XDECREF(o); }"],
  ["a helper given the address", "drop(&self->b);", "`b`", "static void drop(PyObject **o) { Py_CLEAR(*o); }"],
  ["a getter", "Py_XDECREF(get(self));", "`b`", "static PyObject *get(T *t) { return t->b; }"],
  [
    "a recursive helper",
    "drop(self->first);",
    "`first->value`",
    "static void drop(node *n) { if (n) { drop(n->next); Py_DECREF(n->value); } }",
  ],
  ["a function pointer", "hook(self);", "`T_clear`", `${CLEAR} static int (*hook)(T *) = T_clear;`],
  ["tp_clear through the type", "Py_TYPE(op)->tp_clear(op);", "`T_clear`", CLEAR, ".tp_clear = (inquiry)T_clear"],
  ["tp_clear of the static type", "T_Type.tp_clear(op);", "`T_clear`", CLEAR, ".tp_clear = (inquiry)T_clear"],
  [
    "PyType_GetSlot",
    "inquiry c = PyType_GetSlot(Py_TYPE(op), Py_tp_clear); c(op);",
    "`T_clear`",
    CLEAR,
    ".tp_clear = (inquiry)T_clear",
  ],
  ["a native free that needs a field", "free(self->owner->raw); Py_DECREF(self->owner);", "dies before destroy"],
])("found: %s", (_, body, words, helpers = "", slots = "") => {
  const { findings } = check(module(`${body} ${HERE}`, helpers, slots));
  expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining(words)]);
});

test.each([
  ["native frees", "free(self->raw);"],
  ["a temporary", 'PyObject *r = PyObject_CallMethod(self->a, "close", NULL); Py_XDECREF(r);'],
  ["a reused local", "PyObject *t = self->a; t = PyObject_Repr(t); Py_XDECREF(t);"],
  ["a global", "Py_CLEAR(cache);"],
  ["a balanced pair", "PyObject *t = self->a; Py_INCREF(t); PyObject_Hash(t); Py_DECREF(t);"],
  ["a new reference", "PyObject *t = Py_NewRef(self->a); Py_DECREF(t);"],
  ["a tp_clear that dealloc does not call", "", CLEAR, ".tp_clear = (inquiry)T_clear"],
  [
    "a helper given something else",
    "drop(PyLong_FromLong(1));",
    "static void drop(PyObject *o) { Py_XDECREF(o); } void other(T *t) { drop(t->a); }",
  ],
  [
    "a flag that turns the release off",
    "reset(self, 0);",
    "static void reset(T *t, int all) { free(t->raw); if (!all) return; Py_CLEAR(t->a); }",
  ],
  ["a function that is only named dealloc", "", "void U_dealloc(T *t) { Py_CLEAR(t->a); }"],
  ["an inactive branch", "\n#if 0\nPy_CLEAR(self->a);\n#endif"],
])("silent: %s", (_, body, helpers = "", slots = "") => {
  expect(check(module(body, helpers, slots)).findings).toEqual([]);
});

test("a base's releases are reported in its own dealloc, with the chain", () => {
  const { findings } = check(`${CAPI}
typedef struct { PyObject_HEAD PyObject *a; } A;
static void wipe(A *a) { Py_CLEAR(a->a); }
//                       ^^^^^^^^^^^^^^ note: \`a\` is released here
static void A_dealloc(A *a) { wipe(a); }
//                            ^^^^^^^ dealloc-decref: make it an \`HPyField\`
static PyTypeObject A_Type = { .tp_name = "m.A", .tp_basicsize = sizeof(A), .tp_dealloc = (destructor)A_dealloc };
static void B_dealloc(PyObject *b) { A_Type.tp_dealloc(b); }
static PyTypeObject B_Type = { .tp_name = "m.B", .tp_base = &A_Type, .tp_dealloc = B_dealloc };
static PyTypeObject C_Type = { .tp_name = "m.C", .tp_dealloc = (destructor)A_dealloc };`);
  expect(findings).toHaveLength(1);
});
