// Correct code that looks like a mistake, mistakes that span files, and fixes that must be refused.
import { expect, test } from "vitest";
import { isAvailable } from "../../../runtime/report";
import { applyEdits } from "../../../server/rewrite";
import {
  add,
  addSpec,
  addStatic,
  CAPI,
  capiSpec,
  exec,
  family,
  HPY,
  HYBRID,
  init,
  layoutFindings,
  member,
  over,
  sized,
  spec,
  staticType,
} from "./pairs";

function getter(type: string, body: string) {
  return `HPyDef_GET(${type}_v, "v")\nstatic HPy ${type}_v_get(HPyContext *ctx, HPy self, void *c) { ${body} }`;
}

function imported(module: string, struct: string) {
  const base = `PyObject_GetAttrString(PyImport_ImportModule("${module}"), "Base")`;
  return `${CAPI}${struct}\n${capiSpec("Box", "sizeof(Box)")}${init(addSpec("Box", `PyType_FromSpecWithBases(&Box_spec, ${base})`))}`;
}

const TWO = `${HPY}typedef struct { long a; } Base;\ntypedef struct { Base base; long b; } Kid;\nHPyType_HELPERS(Base)\nHPyType_HELPERS(Kid)\n`;

test.each([
  [
    "a base's helper on a subtype, with or without storage",
    `${TWO}${getter("Kid", "return HPyLong_FromLong(ctx, Base_AsStruct(ctx, self)->a);")}
${spec("Base", sized("Base", "BASETYPE"))}${spec("Kid", "", "v")}${exec(family())}`,
  ],
  [
    "a subtype's helper after a test of the object's data",
    `${TWO}${getter("Base", "return HPyLong_FromLong(ctx, Base_AsStruct(ctx, self)->a ? Kid_AsStruct(ctx, self)->b : 0);")}
${spec("Base", sized("Base", "BASETYPE"), "v")}${spec("Kid", sized("Kid"))}${exec(family())}`,
  ],
  [
    "a subtype's helper after an early return",
    `${TWO}${getter("Base", "if (!Base_AsStruct(ctx, self)->a) return HPyLong_FromLong(ctx, 0); return HPyLong_FromLong(ctx, Kid_AsStruct(ctx, self)->b);")}
${spec("Base", sized("Base", "BASETYPE"), "v")}${spec("Kid", sized("Kid"))}${exec(family())}`,
  ],
  [
    "the reflected operand of a number slot",
    `${HPY}typedef struct { long a; } Base; typedef struct { double b; } Kid; HPyType_HELPERS(Base) HPyType_HELPERS(Kid)
HPyDef_SLOT(Kid_add, HPy_nb_add)
static HPy Kid_add_impl(HPyContext *ctx, HPy left, HPy right) { return HPyLong_FromLong(ctx, Base_AsStruct(ctx, left)->a); }
${spec("Base", sized("Base"))}${spec("Kid", sized("Kid"), "add")}${exec(add("Base") + add("Kid"))}`,
  ],
  [
    "a metaclass's helper on the class in a constructor",
    `${HPY}typedef struct { long a; } Base; HPyType_HELPERS(Base, HPyType_BuiltinShape_Type)
HPyDef_SLOT(Kid_new, HPy_tp_new)
static HPy Kid_new_impl(HPyContext *ctx, HPy cls, const HPy *args, HPy_ssize_t n, HPy kw) { Base_AsStruct(ctx, cls)->a++; return HPyType_GenericNew(ctx, cls, args, n, kw); }
${spec("Base", sized("Base"))}${spec("Kid", "", "new")}${exec(family(over("TypeType"), "Metaclass"))}`,
  ],
  ["no storage and no shape over a built-in", `${HPY}${spec("Box", "")}${exec(add("Box", "Base, ctx->h_LongType"))}`],
  [
    "a pure type with storage over a legacy type without",
    `${HYBRID}typedef struct { long b; } Kid; HPyType_HELPERS(Kid)
${spec("Base", ".basicsize = sizeof(PyObject), .flags = HPy_TPFLAGS_BASETYPE, .builtin_shape = HPyType_BuiltinShape_Legacy,")}
${spec("Kid", sized("Kid"))}${exec(family())}`,
  ],
  [
    "built-in structs that are no objects, and pointers to objects",
    `${HYBRID}typedef struct { Py_buffer view; Py_complex z; PyTypeObject *type; } Box; HPyType_HELPERS(Box)
${spec("Box", sized("Box"))}${exec(add("Box"))}`,
  ],
  [
    "a base that other code stores later",
    `${HPY}typedef struct { long a; } Box; HPyType_HELPERS(Box, HPyType_BuiltinShape_List) static HPyGlobal stored;
${spec("Box", sized("Box"))}${exec(add("Box", "Base, HPyGlobal_Load(ctx, stored)"))}`,
  ],
  ["an abstract class as the base", imported("collections.abc", "typedef struct { PyObject_HEAD long x; } Box;")],
  [
    "an imported base whose struct is embedded",
    imported("other", "typedef struct { PyObject_HEAD int n; } Base; typedef struct { Base base; long x; } Box;"),
  ],
  [
    "a header that a missing file defines",
    `${CAPI}typedef struct { OTHER_HEAD long x; } Box;\n${capiSpec("Box", "sizeof(Box)")}${init(addSpec("Box"))}`,
  ],
  [
    "items that start inside the struct",
    `${CAPI}typedef struct { PyObject_VAR_HEAD double items[1]; } Box;
static PyObject *Box_item(Box *self, Py_ssize_t i) { return PyFloat_FromDouble(self->items[i]); }
static PySequenceMethods suite = { .sq_item = (ssizeargfunc)Box_item };
${staticType("Box", ".tp_basicsize = sizeof(Box) - sizeof(double), .tp_itemsize = sizeof(double), .tp_as_sequence = &suite,")}${init(addStatic("Box"))}`,
  ],
  [
    "a size that is set at import",
    `${CAPI}typedef struct { PyObject_HEAD double x; } Box;
static PyObject *Box_repr(Box *self) { return PyFloat_FromDouble(self->x); }
${staticType("Box", ".tp_repr = (reprfunc)Box_repr,")}${init(`Box_Type.tp_basicsize = sizeof(Box);\n${addStatic("Box")}`)}`,
  ],
  [
    "kinds of the same representation",
    `${CAPI}typedef struct { PyObject_HEAD int64_t a; size_t b; enum { X } c; _Bool d; char e; PyListObject *f; union { long n; double g; }; } Box;
static PyMemberDef members[] = {
    {"a", T_LONG, offsetof(Box, a)}, {"b", T_PYSSIZET, offsetof(Box, b)}, {"c", T_INT, offsetof(Box, c)},
    {"d", T_BOOL, offsetof(Box, d)}, {"e", T_UBYTE, offsetof(Box, e)}, {"f", T_OBJECT, offsetof(Box, f)},
    {"g", T_DOUBLE, offsetof(Box, g)}, {"__dictoffset__", T_PYSSIZET, offsetof(Box, f), READONLY}, {NULL} };
${capiSpec("Box", "sizeof(Box)", "{Py_tp_members, members}")}${init(addSpec("Box"))}`,
  ],
  [
    "a tuple as the one argument, and a function shared with METH_NOARGS",
    `${CAPI}static PyObject *f(PyObject *mod, PyObject *pair) { int a, b; return PyArg_ParseTuple(pair, "ii", &a, &b) ? PyLong_FromLong(a) : NULL; }
static PyObject *g(PyObject *mod, PyObject *arg) { return arg ? PyObject_Repr(arg) : PyLong_FromLong(0); }
static PyMethodDef methods[] = { {"f", f, METH_O}, {"g", g, METH_NOARGS}, {"h", g, METH_O}, {0} };${init("", "methods")}`,
  ],
  [
    "a positional type whose name comes from macros that are not found",
    `${CAPI}static int traverse(PyObject *self, visitproc visit, void *arg) { return visit(self, arg); }
static PyTypeObject Box_Type = { PyVarObject_HEAD_INIT(NULL, 0) PACKAGE PREFIX "Box", ${"0, ".repeat(20)}traverse };${init(addStatic("Box"))}`,
  ],
  [
    "an optional unit that the count of arguments makes certain",
    `${HPY}static int parse(HPyContext *ctx, const HPy *args, size_t nargs, int *on) { return nargs != 1 || HPyArg_Parse(ctx, NULL, args, nargs, "|p:maps", on); }`,
  ],
])("%s is not reported", (_, text) => expect(layoutFindings(text).map(({ message }) => message)).toEqual([]));

test("a struct in a header, its spec in one file and its base in another", () => {
  const files = {
    "box.h": `${HPY}typedef struct { long x; } Box;\r\nHPyType_HELPERS(Box)\r\nextern HPyType_Spec Box_spec;\r\n`,
    "box.c": `#include "box.h"\nHPyType_Spec Box_spec = { .name = "m.Box", ${sized("Box")} };\n`,
    "m.c": `#include "box.h"\n${exec(add("Box", "Base, ctx->h_ListType"))}`,
  };
  const findings = layoutFindings(files);
  expect(findings.map(({ rule, file, line }) => [rule, file, line])).toEqual([["shape-mismatch", "box.h", 3]]);
  const edits = findings[0].fixes().find(isAvailable)?.edits ?? [];
  expect(applyEdits(files["box.h"], edits)).toContain("HPyType_HELPERS(Box, HPyType_BuiltinShape_List)\r\n");
});

test.each([
  ["static void reset(Box *box) { memset(box, 0, sizeof(Box)); }", "would then include the header"],
  ["static void copy(Box *to, Box *from) { *to = *from; }", "copies a whole `Box`"],
  ["typedef struct { Box low, high; } Pair;", "holds a `Box` as plain data"],
])("a header is not added beside %s", (code, reason) => {
  const text = `${HYBRID}typedef struct { long x; } Box; HPyType_LEGACY_HELPERS(Box)\n${code}\n${member("Box", "x")}
${spec("Box", sized("Box"), "x")}${exec(add("Box"))}`;
  expect(layoutFindings(text)[0].fixes()).toMatchObject([
    { disabled: expect.stringContaining(reason) },
    { title: "Make `Box` a pure type", edits: expect.anything() },
  ]);
});
