import { describe, expect, test } from "vitest";
import { findingsIn } from "../harness";
import { box, made, method, NONE, traverse } from "../references/twins";
import { HABITS } from "./habits";
import { capi } from "./modules";

const MUTANT = /MUTANT\((.*?;)\)/;
const messages = (text) => findingsIn(text, { targets: [] }).map(({ line, message }) => `${line}: ${message}`);

describe.each(Object.entries(HABITS))("%s", (_, text) => {
  test("draws nothing", () => expect(messages(text.replace(MUTANT, "$1"))).toEqual([]));
  if (MUTANT.test(text)) test("is followed", () => expect(messages(text.replace(MUTANT, ";"))).not.toEqual([]));
});

test("a summary crosses the files of an extension, and a function in a header is checked", () => {
  const files = {
    "m.c": capi("make_text(arg);\n    return same(arg);", '#include "text.h"\n'),
    "text.c":
      '#include <Python.h>\n#include "text.h"\nPyObject *make_text(PyObject *from) { return PyObject_Str(from); }\n',
    "text.h":
      "PyObject *make_text(PyObject *);\nstatic PyObject *same(PyObject *o) { PyList_New(0); return Py_NewRef(o); }\n",
  };
  expect(findingsIn(files, { targets: [] }).map(({ file, rule }) => `${file} ${rule}`)).toEqual([
    "m.c leak",
    "text.h leak",
  ]);
});

test("an HPy field that only a method fills may be empty", () => {
  const text = (guard) =>
    box(
      "",
      "HPyField item;",
      `${made("")}${method("put", `HPyField_Store(ctx, h, &self->item, arg);\n    ${NONE}`)}${method("get", `${guard}return HPyField_Load(ctx, h, self->item);`)}${traverse("HPy_VISIT(&self->item);")}`,
    );
  expect(messages(text(""))).toEqual([expect.stringContaining("until something is stored in it")]);
  expect(messages(text(`if (HPyField_IsNull(self->item)) ${NONE}\n`))).toEqual([]);
});

test("`None` needs no reference where it is immortal", () => {
  const rules = (python) => findingsIn(capi("return Py_None;"), { targets: [], python }).map(({ rule }) => rule);
  expect([rules("3.11"), rules("3.12")]).toEqual([["borrowed-return"], []]);
});

test("a result of unseen code that turns out to be `None` may be released under that name", () => {
  const rules = (found) => {
    const body = `int how;\n    if (${found} == Py_None) Py_DECREF(Py_None);\n    return PyList_New(0);`;
    return findingsIn(capi(body, "PyObject *lib_find(int *);"), { targets: [], python: "3.11" }).map(
      ({ rule }) => rule,
    );
  };
  expect([rules("lib_find(&how)"), rules("arg")]).toEqual([[], ["borrowed-release"]]);
});

test("a mistake in a macro that writes functions is reported once", () => {
  const maker = "#define MAKE(name) void name(void) { PyList_New(0); }\nMAKE(one)\nMAKE(two)\n";
  expect(messages(capi("Py_RETURN_NONE;", maker))).toHaveLength(1);
});

test("what needs an allocation to fail, or happens once at import, is information", () => {
  const severities = (text) => findingsIn(text, { targets: [] }).map(({ severity }) => severity);
  expect(severities(capi("PyObject *list = PyList_New(0);\n    Py_DECREF(list);\n    Py_RETURN_NONE;"))).toEqual([
    "info",
  ]);
  expect(
    severities(
      capi("Py_RETURN_NONE;").replace("{ return PyModuleDef_Init", "{ PyList_New(0); return PyModuleDef_Init"),
    ),
  ).toEqual(["info"]);
});

test("many independent choices do not lose the function, nor a mistake after them", () => {
  const names = Array.from({ length: 30 }, (_, index) => `v${index}`);
  const choices = names.map((name) => `PyObject *${name} = rand() ? PyLong_FromLong(1) : NULL; PyErr_Clear();`);
  const body = [...choices, ...names.map((name) => `Py_XDECREF(${name});`), "return arg;"].join("\n");
  expect(findingsIn(capi(body), { targets: [] }).map(({ rule }) => rule)).toEqual(["borrowed-return"]);
});

test("a `default` that fails silently is information, unless the caller chooses the number", () => {
  const severities = (subject) => {
    const body = `int width;
    if (!PyArg_ParseTuple(args, "i", &width)) return NULL;
    switch (${subject}) { case 1: case 2: break; default: strlen(""); return NULL; }
    return PyList_New(0);`;
    return findingsIn(capi(body, "static struct { int width; } format;"), { targets: [] }).map(
      ({ severity }) => severity,
    );
  };
  const subjects = ["format.width", "width", "width & 7", "PyTuple_GET_SIZE(args)"];
  expect(subjects.map(severities)).toEqual([["info"], ["warning"], ["warning"], ["warning"]]);
});

test("the size of what is known to be a dict cannot fail", () => {
  const rules = (guard) => {
    const body = `${guard}PyObject *list = PyList_New(0);
    if (list && PyDict_Size(arg) < 0) return NULL;
    return list;`;
    return findingsIn(capi(body), { targets: [] }).map(({ rule }) => rule);
  };
  expect([rules("if (!PyDict_Check(arg)) return PyList_New(0);"), rules("")]).toEqual([[], ["leak"]]);
});

test.each([
  "for (int i = 0; i < 100; i++) for (int j = 0; j < 50; j++) total += j;",
  "for (int i = 9; i > 0; i--) for (int j = 5; j != 50; j += 5) for (int k = 0; k < 4; k = k + 1) total += k;",
  "struct { int i, n; } at; for (at.i = 0; at.i < 8; at.i++) for (int j = 0; j < 8; j++) total++;",
  "struct { int i; } at; for (at.i = 0; at.i < 8; at.i++) for (int j = 0; j < 8; j++) total++;",
])("what follows loops with constant bounds is checked: %s", (loops) => {
  const text = capi(`long total = 0;\n    ${loops}\n    PyLong_FromLong(total);\n    Py_RETURN_NONE;`);
  expect(messages(text)).toEqual([expect.stringContaining("never released")]);
});
