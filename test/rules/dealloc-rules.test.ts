import { describe, expect, test } from "vitest";
import { CORRECT, MISTAKES, REFUSED, UNSEEN } from "./dealloc-cases";
import { fixedOnce, GUIDE_ABIS, guideCode, teardownFindings } from "./dealloc-harness";
import { findingsIn } from "./harness";

describe.each(MISTAKES)("$rule: $name", ({ rule, source, words = "", has = "" }) => {
  test("gives one finding, which its fix removes", () => {
    expect(teardownFindings(source, rule).map((found) => [found.rule, found.message])).toEqual([
      [rule, expect.stringContaining(words)],
    ]);
    const fixed = fixedOnce(source, rule);
    expect(fixed).toContain(has);
    expect(teardownFindings(fixed, rule), fixed).toEqual([]);
  });
});

test.each(CORRECT)("silent: $name", ({ source }) => {
  expect(teardownFindings(source, "dealloc-runtime-call").map(({ message }) => message)).toEqual([]);
});

test.each(UNSEEN)("what cannot be seen is not judged: $name", ({ source }) => {
  expect(teardownFindings(source).map(({ message }) => message)).toEqual([]);
});

test.each(REFUSED)("the fix of $rule is disabled: $reason", ({ rule, source, reason }) => {
  expect(() => fixedOnce(source, rule)).toThrow(reason);
});

test.each(MISTAKES.filter(({ has }) => has))("$rule: $name is fixed in the file's own style", ({ rule, source }) => {
  const restyle = (text: string) => text.replaceAll("    ", "\t").replaceAll("\n", "\r\n");
  expect(fixedOnce(restyle(source), rule)).toBe(restyle(fixedOnce(source, rule)));
});

test("a struct in a header, its store in one file and its dealloc in another", () => {
  const files = {
    "t.h": "#include <Python.h>\ntypedef struct { PyObject_HEAD PyObject *a, *b; } T;\nvoid T_drop(T *);",
    "set.c":
      '#include "t.h"\nvoid T_set(T *t) { t->a = PyList_New(0); t->b = PyList_New(0); }\nvoid T_drop(T *t) { Py_CLEAR(t->a); }',
    "m.c": `#include "t.h"
static void T_dealloc(T *t) { T_drop(t); PyObject_Del(t); }
static PyTypeObject T_Type = { .tp_name = "m.T", .tp_basicsize = sizeof(T), .tp_dealloc = (destructor)T_dealloc };`,
  };
  const [finding, another] = teardownFindings(files);
  expect([finding.message, another]).toEqual([expect.stringContaining("`T` owns `b`, and"), undefined]);
  expect(finding.related.map(({ file }) => file)).toEqual(["t.h", "set.c", "m.c", "m.c"]);
});

test.each(GUIDE_ABIS)("the guide's %s module draws no finding", (abi) => {
  expect(findingsIn(guideCode("c", abi)).map(({ message }) => message)).toEqual([]);
});
