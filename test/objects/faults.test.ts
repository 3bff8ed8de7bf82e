// Each module has one mistake. `// rule` marks where it must be reported, and `// note` a line that the report must cite.
import { expect, test } from "vitest";
import { simulate } from "../../runtime/simulation";

function run(definitions, script, python = "3.11") {
  const hasType = definitions.includes("slots[]");
  const text = `#include <Python.h>
#include <structmember.h>
typedef struct { PyObject_HEAD PyObject *item; PyObject *weak; } Box;
${definitions}
${definitions.includes("*f(") ? 'static PyMethodDef methods[] = {{"f", f, METH_O}, {0}};' : "static PyMethodDef methods[] = {{0}};"}
static PyModuleDef def = {PyModuleDef_HEAD_INIT, "m", NULL, -1, methods};
${hasType ? 'static PyType_Spec spec = {"m.Box", sizeof(Box), 0, FLAGS, slots};' : ""}
PyMODINIT_FUNC PyInit_m(void) {
  PyObject *m = PyModule_Create(&def);
  ${hasType ? 'PyModule_AddObject(m, "Box", PyType_FromSpec(&spec));' : ""}
  return m;
}`;
  const scenario = { path: "s.py", text: `import gc, weakref, m\n${script}\n` };
  const lineOf = (marker) => text.split("\n").findIndex((line) => line.includes(`// ${marker}`)) + 1;
  return { ...simulate({ sources: [{ path: "m.c", text }], scenario, configuration: { python } }), lineOf };
}

function boxType(dealloc, { flags = "0", more = "", init = "return 0;" } = {}) {
  return `#define FLAGS (Py_TPFLAGS_DEFAULT | ${flags})
${dealloc}
static int init(Box *self, PyObject *args, PyObject *kwargs) { ${init} }
static int traverse(Box *self, visitproc visit, void *arg) { Py_VISIT(Py_TYPE(self)); Py_VISIT(self->item); return 0; }
static PyMemberDef members[] = {{"item", T_OBJECT, offsetof(Box, item)}, ${more} {0}};
static PyType_Slot slots[] = {{Py_tp_dealloc, dealloc}, {Py_tp_init, init}, {Py_tp_traverse, traverse}, {Py_tp_members, members}, {0}};`;
}

const FREE = "PyTypeObject *type = Py_TYPE(self); type->tp_free(self); Py_DECREF(type);";

test.for([
  {
    rule: "use-after-release",
    c: `static PyObject *f(PyObject *m, PyObject *x) {
      PyObject *list = PyList_New(0);
      Py_DECREF(list); // note
      return PyObject_Repr(list); // rule
    }`,
  },
  {
    rule: "double-release",
    c: `static PyObject *f(PyObject *m, PyObject *x) {
      PyObject *list = PyList_New(0); // note
      Py_DECREF(list);
      Py_DECREF(list); // rule
      Py_RETURN_NONE;
    }`,
  },
  {
    rule: "leak",
    c: `static PyObject *f(PyObject *m, PyObject *x) {
      PyObject *list = PyList_New(1); // rule
      PyList_SET_ITEM(list, 0, PyObject_Repr(x));
      return PyLong_FromSsize_t(PyList_Size(list));
    }`,
  },
  {
    rule: "leak",
    script: "m.f(bytearray(3))",
    c: `static PyObject *f(PyObject *m, PyObject *x) {
      Py_buffer view;
      if (PyObject_GetBuffer(x, &view, PyBUF_SIMPLE) < 0) return NULL; // rule
      Py_RETURN_NONE;
    }`,
  },
  { rule: "borrowed-return", c: "static PyObject *f(PyObject *m, PyObject *x) { return Py_None; } // rule" },
  {
    rule: "error-without-exception",
    script: "try: m.f(0)\nexcept SystemError as e: print(e)",
    stdout: "<built-in function f> returned NULL without setting an exception\n",
    c: "static PyObject *f(PyObject *m, PyObject *x) { return NULL; } // rule",
  },
  {
    rule: "error-without-exception",
    script: "try: m.f('a')\nexcept SystemError as e: print(e, type(e.__cause__))",
    stdout: "<built-in function f> returned a result with an exception set <class 'TypeError'>\n",
    c: "static PyObject *f(PyObject *m, PyObject *x) { return PyLong_FromLong(PyLong_AsLong(x)); } // rule",
  },
  {
    rule: "heap-type-not-released",
    script: "m.Box()",
    c: boxType("static void dealloc(Box *self) { Py_TYPE(self)->tp_free(self); } // rule"),
  },
  {
    rule: "allocator-mismatch",
    script: "m.Box()",
    c: boxType("static void dealloc(Box *self) { PyObject_Free(self); } // rule", { flags: "Py_TPFLAGS_HAVE_GC" }),
  },
  {
    rule: "dealloc-weakrefs",
    script: "box = m.Box()\nref = weakref.ref(box)\ndel box",
    c: boxType(`static void dealloc(Box *self) { ${FREE} } // rule`, {
      more: '{"__weaklistoffset__", T_PYSSIZET, offsetof(Box, weak), READONLY},',
    }),
  },
  {
    rule: "dealloc-clobbers-exception",
    script: "try: m.Box()\nexcept Exception: pass",
    c: boxType(`static void dealloc(Box *self) { PyErr_Clear(); ${FREE} } // rule`, {
      init: "PyErr_SetNone(PyExc_ValueError); return -1;",
    }),
  },
  {
    rule: "dealloc-missing-untrack",
    script: "class Collects:\n  def __del__(self): gc.collect()\nm.Box().item = Collects()",
    c: boxType(`static void dealloc(Box *self) { Py_CLEAR(self->item); ${FREE} } // note`, {
      flags: "Py_TPFLAGS_HAVE_GC",
    }),
  },
])("case %# reports $rule", ({ rule, c, script = "m.f([1])", stdout = "" }) => {
  const result = run(c, script);
  const [finding] = result.diagnostics;
  expect(result.diagnostics[0]?.rule).toBe(rule);
  expect(result.diagnostics.filter((other) => other.rule === rule)).toHaveLength(1);
  if (c.includes("// rule")) expect([finding.file, finding.line]).toEqual(["m.c", result.lineOf("rule")]);
  if (c.includes("// note")) expect(finding.related.map(({ line }) => line)).toContain(result.lineOf("note"));
  expect(result.stdout).toBe(stdout);
});

test("a borrowed result is blamed when its object later dies too soon", () => {
  const c = "static PyObject *f(PyObject *m, PyObject *x) { return PyList_GetItem(x, 0); } // note";
  const { diagnostics, outcome, lineOf } = run(c, "items = [[]]\nm.f(items)\nprint(items)");
  expect([outcome, diagnostics[0].rule]).toEqual(["fault", "use-after-release"]);
  expect(diagnostics[0].related).toContainEqual(
    expect.objectContaining({ file: "m.c", line: lineOf("note"), message: expect.stringContaining("`f` returned") }),
  );
});

test("a reference that C keeps in a static variable is no leak, and None is immortal from 3.12", () => {
  const c = `static PyObject *cache;
    static PyObject *f(PyObject *m, PyObject *x) { if (!cache) cache = PyObject_Repr(x); return Py_None; }`;
  expect(run(c, "m.f([1])\nm.f([2])", "3.12").diagnostics).toEqual([]);
});

test("an instance has a life story, and a long run's trace is bounded", () => {
  const c = boxType(`static void dealloc(Box *self) { Py_CLEAR(self->item); ${FREE} }`);
  const { events, diagnostics } = run(c, "for i in range(3000): m.Box().item = i");
  const first = events.find(({ type }) => type === "m.Box").object;
  const story = events.filter(({ object }) => object === first).map(({ kind }) => kind);
  expect(story).toEqual(["created", "field-stored", "deallocated", "freed"]);
  expect(events.length).toBeLessThanOrEqual(5000);
  expect(diagnostics).toEqual([]);
});
