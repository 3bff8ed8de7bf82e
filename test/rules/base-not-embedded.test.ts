import { expect, test } from "vitest";
import { findingsIn } from "./harness";
import { CAPI, familyModule, staticModule } from "./modules";

const messages = (text: string, options = {}) =>
  findingsIn(text, options)
    .filter(({ rule }) => rule === "base-not-embedded")
    .map(({ message }) => message);
const pure = (kid: string, before = "") =>
  messages(
    familyModule(`typedef struct base { int id; double weight; } Base;\n${before}\ntypedef struct { ${kid} } Kid;`),
  );
const legacy = (kid: string) =>
  messages(staticModule(`typedef struct { PyObject_HEAD long id; } Base; typedef struct { ${kid} } Kid;`));
const over = (base: string, kid: string) => messages(staticModule(`typedef struct { ${kid} } Kid;`, { base }));

test.each([
  ["other members of the same types", "int rank; double height;", "`rank` and `id` of `Base` overwrite each other"],
  ["members in another order", "double weight; int id;", "`weight` and `id`"],
  ["a member of another type", "long id; double weight;", "its `id` does not match"],
  ["only the first members", "int id;", "no room for `weight`"],
  ["a missing last member", "int id; double height;", "`height` and `weight`"],
  ["a pointer to the base", "Base *base; int more[4];", "does not start with `Base`"],
  ["the base second", "char tag; Base base;", "in `base`, at offset 8"],
  ["the base second in the first member", "struct { long n; Base base; } head;", "in `head.base`"],
  ["the base after a member of unknown type", "int n; lib_t lib; Base base;", "not at its start"],
  ["packed members", "int id; double weight __attribute__((packed));", "`weight`"],
])("found: %s", (_, kid, words) => expect(pure(kid)).toEqual([expect.stringContaining(words)]));

test.each([
  ["by tag", "struct base b; int more;"],
  ["through a typedef", "Alias b;", "typedef Base Alias;"],
  ["nested", "Middle m;", "typedef struct { Base base; int n; } Middle;"],
  ["in a union", "union { char bytes[4]; Base base; } u; int more;"],
  ["in an anonymous struct", "struct { const Base base; }; int more;"],
  ["as an array of one", "Base base[1];"],
  ["by a head macro", "BASE_HEAD int more;", "#define BASE_HEAD Base base;"],
  ["repeated", "unsigned id; double weight; int more;"],
  ["repeated in a struct of their own", "struct { int id; double weight; } head; int more;"],
  ["repeated with a prefix", "int base_id; double _weight; int more;"],
  ["as reserved bytes", "char reserved[sizeof(Base)]; int more;"],
  ["behind a type that is not known", "lib_base_t base; int more;"],
])("silent: the base %s", (_, kid, before = "") => expect(pure(kid, before)).toEqual([]));

test("members under other names hold the base's place, until code uses one", () => {
  const structs = "typedef struct { int id; double weight; } Base; typedef struct { int a; double b; int more; } Kid;";
  expect(messages(familyModule(structs))).toEqual([]);
  expect(messages(familyModule(`${structs} void set(Kid *k) { k->b = 1; }`))).toEqual([
    expect.stringContaining("`b` and `weight`"),
  ]);
});

test("the object header", () => {
  expect(legacy("PyObject_HEAD long id; int more;")).toEqual([]);
  expect(legacy("Py_ssize_t ob_refcnt; PyTypeObject *ob_type; long id;")).toEqual([]);
  expect(legacy("PyObject_VAR_HEAD long id;")).toHaveLength(1);
  expect(
    messages(staticModule("typedef struct { PyObject_HEAD } Base; typedef struct { PyObject_HEAD int n; } Kid;")),
  ).toEqual([]);
});

test("built-in bases", () => {
  expect(over("&PyList_Type", "PyListObject list; int n;")).toEqual([]);
  expect(over("&PyList_Type", "PyObject_HEAD int n;")).toEqual([
    expect.stringContaining("does not start with `PyListObject`"),
  ]);
  expect(over("&PyType_Type", "PyHeapTypeObject type; int n;")).toEqual([]);
  expect(over("(PyTypeObject *)PyExc_ValueError", "PyException_HEAD int n;")).toEqual([]);
  expect(over("(PyTypeObject *)PyExc_OSError", "PyObject_HEAD int n;")).toEqual([
    expect.stringContaining("`PyOSErrorObject`"),
  ]);
  expect(over("&PyBaseObject_Type", "PyObject_HEAD int n;")).toEqual([]);
  expect(over("find_base()", "PyObject_HEAD int n;")).toEqual([]);
});

test.each([
  ["0", 0],
  ["-(int)sizeof(Kid)", 0],
  ["-sizeof(Kid)", 0],
  ["sizeof(Base)", 0],
  ["sizeof(Base) + sizeof(Kid)", 0],
  ["sizeof(Kid) + sizeof(Base)", 0],
  ["sizeof(Kid)", 1],
])("a basicsize of %s, under a type that adds nothing", (size, count) => {
  const text = `${CAPI}typedef struct { PyObject_HEAD long id; } Base; typedef struct { long extra[4]; } Kid;
    static PyType_Slot none[] = {{0}};
    static PyType_Spec base = {"m.Base", sizeof(Base), 0, 0, none}, middle = {"m.Middle", 0, 0, 0, none}, kid = {"m.Kid", ${size}, 0, 0, none};
    PyObject *make(void) { return PyType_FromSpecWithBases(&kid, PyType_FromSpecWithBases(&middle, PyType_FromSpec(&base))); }`;
  expect(messages(text, { python: "3.12" })).toHaveLength(count);
});

test("mistakes that other rules name", () => {
  const structs = "typedef struct { long id; } Base; typedef struct { double w; } Kid;";
  expect(
    messages(familyModule(structs).replace('"m.Kid",', '"m.Kid", .builtin_shape = HPyType_BuiltinShape_Legacy,')),
  ).toEqual([]);
  const real = 'typedef struct { Base base; int n; } Real; HPyDef_MEMBER(Kid_n, "n", HPyMember_INT, offsetof(Real, n))';
  expect(messages(familyModule(structs + real))).toEqual([]);
});
