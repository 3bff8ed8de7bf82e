import { expect, test } from "vitest";
import { teardownFindings } from "./dealloc-harness";
import { boxModule, destroy, HYBRID } from "./modules";

const TYPES = `${HYBRID}#include <pthread.h>
typedef void (*release_fn)(void *);
typedef struct { release_fn release; } Ops;
typedef struct { void *data; release_fn release; } Buffer;
static HPyContext *saved;
static void py_release(void *p) { Py_DECREF((PyObject *)p); }
static const Ops raw_ops = { free }, py_ops = { .release = py_release };
static void each(void *p, release_fn f) { f(p); }
static void buffer_init(Buffer *b, release_fn f) { b->release = f; }
static void buffer_drop(Buffer *b) { b->release(b->data); }
static Buffer *buffer_new(release_fn f) { Buffer *b = malloc(sizeof *b); b->release = f; return b; }
typedef struct { Buffer buffer, *heap; const Ops *ops; } Other;
void other(Other *o) { each(o, py_release); buffer_init(&o->buffer, PyMem_Free); o->ops = &py_ops; o->heap = buffer_new(py_release); }
`;
const MEMBERS =
  "PyObject_HEAD void *p; PyObject *o; HPy h; HPyField f; HPyContext *ctx; release_fn hook; const Ops *ops; Buffer buffer, *heap; Py_buffer view; PyThread_type_lock lock;";
const messages = (body: string, helpers = "") =>
  teardownFindings(boxModule(MEMBERS, helpers + destroy(body), TYPES)).map(({ message }) => message);
const setUp = (code: string) => `void set_up(Box *b) { ${code} }`;

test.each([
  [
    "attaching",
    "PyGILState_STATE s = PyGILState_Ensure(); Py_DECREF(self->o); PyGILState_Release(s);",
    "`PyGILState_Ensure`",
  ],
  ["an alias of PyMem_Free", "PyMem_Del(self->p);", "`PyMem_Raw*`"],
  ["PyObject_Free", "PyObject_Free(self->p);", "`PyObject_Free`"],
  ["reading another object", "memset(PyBytes_AS_STRING(self->o), 0, 1);", "`PyBytes_AS_STRING`"],
  ["a buffer", "PyBuffer_Release(&self->view);", "`PyBuffer_Release`"],
  ["detaching", "Py_BEGIN_ALLOW_THREADS free(self->p); Py_END_ALLOW_THREADS", "`PyEval_SaveThread`"],
  ["tp_free", "Py_TYPE(self)->tp_free(self);", "drop it"],
  ["a global context", "HPy_Close(saved, self->h);", "no valid context"],
  ["a constant of the context", "self->h = self->ctx->h_None;", "reads `self->ctx->h_None`"],
  ["a context given to unseen code", "notify(self->ctx);", "`notify`", "void notify(HPyContext *);"],
  ["a macro", "DROP(self->o);", "through `DROP`", "#define DROP(o) do { Py_XDECREF(o); } while (0)\n"],
  ["a callback", "each(self->o, py_release);", "through `each`, then `py_release`"],
  ["a local pointer", "release_fn f = self->p ? free : PyMem_Free; (*f)(self->p);", "`PyMem_Free`"],
  [
    "a global pointer",
    "hook(self->p);",
    "`PyMem_Free`",
    "static release_fn hook; void init(void) { hook = &PyMem_Free; }",
  ],
  ["a member", "self->hook(self->p);", "`py_release`", setUp("b->hook = py_release;")],
  ["a table of operations", "self->ops->release(self->p);", "`py_release`", setUp("b->ops = &py_ops;")],
  [
    "an array of functions",
    "for (int i = 0; i < 2; i++) steps[i](self->p);",
    "`py_release`",
    "static release_fn steps[] = { free, py_release };",
  ],
  [
    "an embedded container",
    "buffer_drop(&self->buffer);",
    "`py_release`",
    setUp("buffer_init(&b->buffer, py_release);"),
  ],
  ["a container on the heap", "buffer_drop(self->heap);", "`PyMem_Free`", setUp("b->heap = buffer_new(PyMem_Free);")],
  [
    "a function that a helper picks",
    "pick()(self->p);",
    "`py_release`",
    "static release_fn pick(void) { return py_release; }",
  ],
  [
    "qsort's callback",
    "qsort(self->p, 2, 8, order);",
    "`PyObject_Hash`",
    "static int order(const void *a, const void *b) { return PyObject_Hash((void *)a); }",
  ],
  [
    "a flag that turns the call on",
    "reset(self, 1);",
    "`Py_CLEAR`",
    "static void reset(Box *b, int all) { if (all) Py_CLEAR(b->o); }",
  ],
  ["a late round of a loop", "for (int i = 0; i < 9; i++) if (i == 5) Py_CLEAR(self->o);", "`Py_CLEAR`"],
  [
    "a cleanup attribute",
    "__attribute__((cleanup(drop))) PyObject *o = self->o;",
    "`Py_CLEAR`",
    "static void drop(PyObject **o) { Py_CLEAR(*o); }",
  ],
])("found: %s", (_, body, words, helpers = "") => {
  expect(messages(body, helpers)).toEqual([expect.stringContaining(words)]);
});

test.each([
  ["raw allocators", "free(self->p); PyMem_RawFree(self->p);"],
  ["locks", "PyThread_acquire_lock(self->lock, 1); PyThread_release_lock(self->lock); PyThread_free_lock(self->lock);"],
  ["a query that needs no thread", "if (Py_IsInitialized()) free(self->p);"],
  ["null tests", "if (HPyField_IsNull(self->f) || HPy_IsNull(self->h)) self->f = HPyField_NULL;"],
  ["its own header", "memset(self->p, 0, Py_SIZE(self));"],
  ["pure helpers", 'char text[8]; PyOS_snprintf(text, 8, "%d", Py_MIN(1, 2));'],
  ["an unevaluated operand", "memset(self->p, 0, sizeof(PyLong_FromLong(1)));"],
  ["an unknown function", "PyFancy_Close(self->p); library_close(self->p);"],
  ["a helper named like the API", "PyBox_Free(self);", "static void PyBox_Free(Box *b) { free(b->p); }"],
  ["a callback that another caller passes", "each(self->p, free);"],
  ["another type's table", "self->ops->release(self->p);", setUp("b->ops = &raw_ops;")],
  ["another type's embedded container", "buffer_drop(&self->buffer);", setUp("buffer_init(&b->buffer, free);")],
  ["another type's container on the heap", "buffer_drop(self->heap);", setUp("b->heap = buffer_new(free);")],
  ["another entry of an array", "steps[0](self->p);", "static release_fn steps[] = { free, py_release };"],
  ["an address that is only stored", "self->hook = py_release;"],
  [
    "a null context",
    "reset(NULL, self);",
    "static void reset(HPyContext *ctx, Box *b) { if (ctx != NULL) HPy_Close(ctx, b->h); }",
  ],
  [
    "a case that is not chosen",
    "reset(self, RAW);",
    "enum { RAW, PY }; static void reset(Box *b, int how) { switch (how) { case RAW: free(b->p); break; default: PyMem_Free(b->p); } }",
  ],
  [
    "a finalizer",
    "",
    "HPyDef_SLOT(Box_fin, HPy_tp_finalize) static void Box_fin_impl(HPyContext *ctx, HPy h) { HPyErr_Clear(ctx); }",
  ],
])("silent: %s", (_, body, helpers = "") => {
  expect(messages(body, helpers)).toEqual([]);
});

test("a helper in another file is followed, unless two files define it", () => {
  const main = boxModule("void *p;", `void drop(void *);${destroy("drop(self->p);")}`);
  const helper = `${HYBRID}void drop(void *p) { PyMem_Free(p); }`;
  const [finding] = teardownFindings({ "m.c": main, "drop.c": helper });
  expect(finding.related.map(({ file }) => file)).toEqual(["m.c", "drop.c", "m.c"]);
  expect(teardownFindings({ "m.c": main, "drop.c": helper, "again.c": helper })).toEqual([]);
  expect(teardownFindings({ "m.c": main, "n.c": `${helper} PyMODINIT_FUNC PyInit_n(void) { return NULL; }` })).toEqual(
    [],
  );
});
