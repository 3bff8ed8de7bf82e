import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  apiConstant,
  apiConstants,
  availability,
  HPY_ABIS,
  hpyAbiOf,
  isInLimitedApi,
  PYTHON_VERSIONS,
  parseExtension,
} from "../../runtime/api";
import { faultsOf, parse } from "./support";

const fixture = (name: string) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8");
const expansion = (text: string, configuration = {}) =>
  parse(text, configuration)
    .tokens.map((token) => token.text)
    .join(" ")
    .trim();

describe("visibility", () => {
  test("a name needs a header that provides it", () => {
    expect(parse("").lookup("malloc")).toBeUndefined();
    expect(parse("#include <stdio.h>\n").lookup("malloc")).toBeUndefined();
    expect(parse("#include <Python.h>\n").lookup("malloc")?.kind).toBe("function");
    expect(parse("#include <Python.h>\n").macro("T_OBJECT")).toBeUndefined();
    expect(parse("#include <structmember.h>\n").macro("T_OBJECT")).toBeDefined();
    expect(parse("#include <hpy.h>\n").lookup("PyObject")).toBeUndefined();
  });

  test("the first header settles whether GNU names exist", () => {
    expect(parse("#include <Python.h>\n#include <math.h>\n").macro("M_PIl")).toBeDefined();
    expect(parse("#include <stdio.h>\n#include <Python.h>\n").macro("M_PIl")).toBeUndefined();
  });

  test("pyconfig.h may come before the choice of the limited API", () => {
    const unit = parse("#include <pyconfig.h>\n#define Py_LIMITED_API\n#include <Python.h>\n");
    expect([unit.macro("HAVE_FORK")?.name, unit.macro("PyList_GET_SIZE")]).toEqual(["HAVE_FORK", undefined]);
  });

  test("a project's plain header names are not taken", () => {
    for (const name of ["object.h", "token.h", "constructor", "numpy/arrayobject.h"]) {
      expect(faultsOf(parse(`#include <Python.h>\n#include "${name}"\n`))).toEqual([`missing ${name}`]);
    }
  });

  test.each([
    ["0x030A0000", true],
    ["0x03090000", false],
    ["(0x030a00f0L)", true],
    ["OLDEST", true],
    ["PY_VERSION_HEX", true],
    ["3", false],
  ])("Py_LIMITED_API may be %s", (value, hasFastCall) => {
    const unit = parse(`#define OLDEST 0x030B0000\n#define Py_LIMITED_API ${value}\n#include <Python.h>\n`);
    expect(unit.macro("METH_FASTCALL") !== undefined).toBe(hasFastCall);
  });

  test("what the limited API hides is still understood", () => {
    const text = "#include <Python.h>\nPyObject *f(PyObject *t) { Py_XSETREF(t, 0); return PyTuple_GET_ITEM(t, 0); }";
    expect(faultsOf(parse(text, { defines: ["Py_LIMITED_API=0x03090000"] }))).toContain("undeclared PyTuple_GET_ITEM");
    expect(parse(text, { defines: ["Py_LIMITED_API=0x03090000"] }).lookup("PyUnicode_AsUTF8")?.kind).toBe("function");
  });

  test("assert follows NDEBUG at each inclusion", () => {
    const text = "#include <assert.h>\nassert(a)\n#define NDEBUG\n#include <assert.h>\nassert(b)";
    expect(expansion(text)).toMatch(/^\( \( a \).*__assert_fail.*\( \( void \) 0 \)$/);
  });
});

describe("the HPy ABI", () => {
  test.each([
    ['#include <hpy.h>\n// PyObject\nchar *s = "PyObject"; int PyOwn_Name;', "universal"],
    ["#include <hpy.h>\nPyObject *o;", "hybrid"],
    ['#include "Python.h"\n#include <hpy.h>\n', "hybrid"],
    ["#define HPY_ABI_CPYTHON\n#include <hpy.h>\n", "cpython"],
    ["#include <Python.h>\n", undefined],
  ])("of %j is %s", (text, abi) => expect(hpyAbiOf(parse(text))).toBe(abi));

  test("is hybrid if a project header uses the C API", () => {
    const source = { path: "m.c", text: '#include <hpy.h>\n#include "own.h"\n' };
    const includes = { find: ({ name }) => (name === "own.h" ? { path: name, text: "PyObject *o;" } : undefined) };
    expect(hpyAbiOf(parseExtension({ source, includes, configuration: { python: "3.11" } }))).toBe("hybrid");
  });

  test("is the configured one, from the first line", () => {
    expect(expansion("#ifdef HPY_ABI_CPYTHON\nyes\n#endif", { abi: "cpython" })).toBe("yes");
  });
});

describe("macros in use", () => {
  test.each(PYTHON_VERSIONS)("of the C API on %s", (python) => {
    expect(faultsOf(parse(fixture("capi-macros.c"), { python }))).toEqual([]);
  });

  test.each(HPY_ABIS)("of HPy in the %s ABI", (abi) =>
    expect(faultsOf(parse(fixture("hpy-macros.c"), { abi }))).toEqual([]),
  );

  test("of the C library", () => expect(faultsOf(parse(fixture("libc-macros.c")))).toEqual([]));

  test.each([
    "Py_DECREF(X)",
    "Py_CLEAR(X)",
    "Py_XSETREF(X, y)",
    "Py_VISIT(X)",
    "PyTuple_GET_ITEM(X, 0)",
    "PySequence_Fast_GET_ITEM(X, 0)",
    "PyAnySet_Check(X)",
    "PyMem_Resize(X, int, 2)",
    "Py_RETURN_RICHCOMPARE(X, b, op)",
    "HPy_VISIT(X)",
    "HPy_RETURN_RICHCOMPARE(X, a, b, op)",
    'HPyDef_MEMBER(m, "m", HPyMember_INT, X)',
  ])("%s uses its argument once", (use) => {
    expect(expansion(`#include <Python.h>\n#include <hpy.h>\n${use}`).match(/\bX\b/g)).toHaveLength(1);
  });

  test("every slot's macro declares its function", () => {
    const slots = [...apiConstants("3.11", "HPy_").keys()].filter((name) => /^HPy_(?:bf|mp|nb|sq|tp|mod)_/.test(name));
    const unit = parse(`#include <hpy.h>\n${slots.map((slot) => `HPyDef_SLOT(s_${slot}, ${slot})`).join("\n")}`);
    expect(slots.length).toBeGreaterThan(55);
    expect(slots.filter((slot) => unit.lookup(`s_${slot}_impl`)?.linkage !== "internal")).toEqual([]);
    expect(unit.lookup("s_HPy_tp_destroy_impl").type.parameters).toHaveLength(1);
  });

  test("an intrinsic stays a call of its own name", () => {
    expect(expansion("#include <Python.h>\nPy_TYPE(o)")).toBe("Py_TYPE ( ( PyObject * ) ( o ) )");
  });
});

test("constants, by name and by prefix", () => {
  expect(
    ["Py_tp_dealloc", "HPy_tp_destroy", "HPyType_BuiltinShape_Legacy", "INT_MIN", "ENOENT"].map((name) =>
      apiConstant("3.11", name),
    ),
  ).toEqual([52, 1000, -1, -(2 ** 31), 2]);
  expect(apiConstant("3.11", "PY_VERSION")).toBeUndefined();
  expect(apiConstants("3.11", "METH_").get("METH_O")).toBe(8);
});

test("versions and the limited API", () => {
  expect(availability("PyDict_GetItemRef")).toEqual({
    versions: ["3.13", "3.14", "3.15", "3.13t", "3.14t", "3.15t"],
    limitedSince: 13,
  });
  expect(availability("PyTuple_GET_ITEM")?.limitedSince).toBeUndefined();
  expect(availability("malloc")).toBeUndefined();
  expect([9, 10].map((minor) => isInLimitedApi("3.12", "PyUnicode_AsUTF8AndSize", minor))).toEqual([false, true]);
});
