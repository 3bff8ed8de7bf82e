import { describe, expect, test } from "vitest";
import { commentsIn } from "../../server/rewrite";
import { findingsIn } from "../rules/harness";
import { fixRule, PORTS } from "./ports";

describe.each(PORTS)("$name", ({ source }) => {
  test("the port leaves no finding, keeps the comments, and says what the build needs", () => {
    const { text, advice, refusals } = fixRule("dealloc-decref", source);
    expect([refusals, findingsIn(text).map(({ message }) => message)]).toEqual([[], []]);
    expect(commentsIn(text)).toEqual(
      expect.arrayContaining(commentsIn(source).filter((comment) => !/tp_\w+ \*/.test(comment))),
    );
    expect(advice).toContain("hpy_ext_modules");
  });

  test("the port keeps CRLF and the file's indentation", () => {
    const { text } = fixRule("dealloc-decref", source.replaceAll("\n", "\r\n"));
    expect(text).toBe(fixRule("dealloc-decref", source).text.replaceAll("\n", "\r\n"));
    expect(text).toContain(`\n${/^\s+(?=PyObject_HEAD)/m.exec(source)[0]}HPy_Close(ctx, h_type);`);
  });
});

function box({ members = "", code = "", release = "Py_XDECREF(self->item);", slots = "", size = "-1" }) {
  return `#include <Python.h>
#include <stddef.h>
typedef struct { PyObject_HEAD PyObject *item; ${members} } Box;
${code}
static void Box_dealloc(Box *self)
{
    ${release}
    Py_TYPE(self)->tp_free(self);
}
static PyTypeObject BoxType = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "m.Box", .tp_basicsize = sizeof(Box), .tp_dealloc = (destructor)Box_dealloc, ${slots}
};
static PyModuleDef module = { PyModuleDef_HEAD_INIT, "m", NULL, ${size} };
PyMODINIT_FUNC PyInit_m(void) { return PyType_Ready(&BoxType) < 0 ? NULL : PyModule_Create(&module); }
`;
}

test.each([
  ["module state", { size: "8" }, "no module state"],
  [
    "weak references",
    { members: "PyObject *weak;", slots: ".tp_weaklistoffset = offsetof(Box, weak)" },
    "weak references",
  ],
  ["a built-in base", { slots: ".tp_base = &PyList_Type" }, "base whose own dealloc"],
  [
    "a field that is owned only sometimes",
    { members: "int owns;", release: "if (self->owns) Py_DECREF(self->item);" },
    "only if `self->owns`",
  ],
  [
    "other interpreter work",
    { release: 'PyErr_WarnEx(NULL, "x", 1); Py_XDECREF(self->item);' },
    "move that to a finalizer",
  ],
  [
    "a free that needs the field",
    { code: "void close_with(void *);", release: "close_with(self->item); Py_XDECREF(self->item);" },
    "still needs `self->item`",
  ],
  [
    "fields on the heap",
    { members: "PyObject **more;", release: "Py_XDECREF(self->more[0]);" },
    "outside the object's own struct",
  ],
  ["an escaping address", { code: "PyObject **slot(Box *b) { return &b->item; }" }, "takes the address"],
  ["a release with no store", { code: "void drop(Box *b) { Py_DECREF(b->item); }" }, "not simply followed by a store"],
  [
    "a release through a copy",
    { code: "void f(Box *b) { PyObject *o = b->item; Py_DECREF(o); b->item = NULL; }" },
    "before it overwrites",
  ],
  ["an offset that is not a member's", { code: "size_t where = offsetof(Box, item);" }, "reach the field as a pointer"],
  ["a copy of the struct", { code: "void copy(Box *a, Box *b) { *a = *b; }" }, "copies or holds the struct"],
  [
    "a use in a variadic macro's body",
    { code: "#define SHOW(b, ...) PyObject_Repr((b)->item)\nvoid *f(Box *b) { return SHOW(b, 1); }" },
    "`SHOW`",
  ],
  [
    "a helper that stores only sometimes",
    {
      code: "void set(PyObject **p, PyObject *v) { if (v) Py_XSETREF(*p, v); }\nvoid f(Box *b) { set(&b->item, 0); }",
    },
    "takes the address",
  ],
  ["a use in an inactive branch", { code: "#ifdef DEBUG\nvoid *f(Box *b) { return b->item; }\n#endif" }, "inactive"],
  [
    "a callback that cannot be given a context",
    { code: "static void *run(void *b) { return ((Box *)b)->item; }\nvoid *(*hook)(void *) = run;" },
    "plain function pointer",
  ],
  [
    "a slot that HPy lacks",
    {
      code: "static PyObject *get(PyObject *b, char *n) { return PyObject_GetAttrString(((Box *)b)->item, n); }",
      slots: ".tp_getattr = get",
    },
    "no shim for `tp_getattr`",
  ],
])("the port is disabled for %s", (_, parts, reason) => {
  expect(fixRule("dealloc-decref", box(parts)).refusals).toEqual([expect.stringContaining(reason)]);
});

test("the context takes another name where `ctx` is the user's", () => {
  const { text } = fixRule(
    "dealloc-decref",
    box({ code: "void set(Box *ctx, PyObject *v) { Py_XSETREF(ctx->item, v); }" }),
  );
  expect(text).toContain(
    "void set(HPyContext *hpy_ctx, Box *ctx, PyObject *v) { field_give(hpy_ctx, ctx, &ctx->item, v); }",
  );
});

test.each([
  ["a name without its module", (text) => text.replace("m.Box", "Box"), "module's name"],
  [
    "a static table of types",
    (text) => text.replace("static PyModuleDef", "PyTypeObject *all[] = { &BoxType };\nstatic PyModuleDef"),
    "static initialiser",
  ],
  [
    "a free list",
    (text) => text.replace("Py_TYPE(self)->tp_free", "if (self->item) Py_TYPE(self)->tp_free"),
    "in one place",
  ],
])("a static type with %s stays static", (_, change, reason) => {
  expect(fixRule("static-type", change(box({}))).refusals).toEqual([expect.stringContaining(reason)]);
});
