import { expect, test } from "vitest";
import { caseFile } from "../rules/cases";
import { check } from "../rules/harness";
import { boxModule, construct, destroy, familyModule } from "../rules/modules";
import { enabled, FIX_CASES } from "./fix-cases";

test.each(FIX_CASES)("$name", ({ source, has, lacks = [] }) => {
  const { text } = check(source, { targets: [], enabled });
  for (const piece of has) expect(text).toContain(piece);
  for (const piece of lacks) expect(text).not.toContain(piece);
});

test.each(["destroy-runtime-call/scanline_pymem", "base-not-embedded/account_second_member"])(
  "%s becomes its good file",
  (name) => {
    expect(check(caseFile(`${name}.bad.c`), { targets: [] }).text).toBe(caseFile(`${name}.good.c`));
  },
);

test("a fix is written with the file's own line ends, indentation and braces", () => {
  const restyle = (text: string) => text.replaceAll("    ", "\t").replaceAll(")\n{", ") {").replaceAll("\n", "\r\n");
  for (const name of ["tokenizer_chain", "subscription_saved_ctx"]) {
    const source = caseFile(`destroy-runtime-call/${name}.bad.c`);
    expect(check(restyle(source)).text).toBe(restyle(check(source).text));
  }
});

test("a struct in a header is fixed with its uses in every file", () => {
  const { fixed } = check({
    "m.c": familyModule('#include "kid.h"'),
    "use.c": '#include "kid.h"\nlong id_of(Kid *k) { return k->id; }\n',
    "kid.h":
      "typedef struct { long id; } Base;\ntypedef struct { int n; long id; } Kid; // expect: base-not-embedded\n",
  });
  expect(fixed["use.c"]).toContain("k->base.id");
  expect(fixed["kid.h"]).toContain("{ Base base; int n; }");
});

test.each([
  [
    "`PyUnicode_AsWideCharString` in `Box_new_impl` has no raw counterpart",
    construct("self->p = PyUnicode_AsWideCharString(NULL, NULL);"),
    "PyMem_Free(self->p);",
  ],
  [
    "`PyArg_ParseTuple` may allocate",
    construct('PyArg_ParseTuple(NULL, "es", "utf-8", &self->p);'),
    "PyMem_Free(self->p);",
  ],
  [
    "`lib_adopt` is given the block",
    construct("self->p = PyMem_Malloc(1); lib_adopt(self->p);"),
    "PyMem_Free(self->p);",
  ],
  ["may come from `lib_name`", construct("self->p = lib_name();"), "PyMem_Free(self->p);"],
  ["was not found", "", "PyMem_Free(self->p);"],
  [
    "inactive `#if` branch",
    construct("self->p = PyMem_Malloc(1);\n#ifdef BIG\nself->p = PyMem_Realloc(self->p, 9);\n#endif"),
    "PyMem_Free(self->p);",
  ],
  ["must stay behind", "", "if (PyObject_Hash(self->o) > 0) free(self->p);"],
  ["a handle that outlived its call", "static HPyContext *saved;", "HPy_Close(saved, self->h);"],
  ["give it a `ctx` parameter", "static HPyContext *saved; void tell(void) { HPyErr_Clear(saved); }", "tell();"],
  ["would release twice", "static void drop(PyObject *o) { Py_DECREF(o); }", "drop(((PyObject **)self->p)[1]);"],
  ["would then run after it", "", "self->p = NULL; PyLong_FromVoidPtr(self->p);"],
  [
    "already has the finalizer",
    'HPyDef_METH(Box_del, "__del__", HPyFunc_NOARGS) static HPy Box_del_impl(HPyContext *ctx, HPy h) { return HPy_Dup(ctx, ctx->h_None); }',
    "Py_CLEAR(self->o);",
  ],
  [
    "has other callers",
    "static void end(Box *b) { PyObject_GC_UnTrack(b); } void other(Box *b) { end(b); }",
    "end(self);",
  ],
])("destroy is left alone: %s", (reason, before, body) => {
  const code = before + destroy(`${body} // expect: destroy-runtime-call\n// refused: ${reason}`);
  expect(check(boxModule("PyObject_HEAD void *p; PyObject *o; HPy h;", code), { enabled }).changed).toBe(false);
});

test.each([
  ["is `int` here and `long` in `Base`", "int id;", ""],
  [
    "for uses that need different edits",
    "int n; long id;",
    "#define ID(x) (x)->id\nlong f(Kid *k, Base *b) { return ID(k) + ID(b); }",
  ],
  [
    "also makes a name or a string",
    "int n; long id;",
    "#define FIELD(f) { #f, offsetof(Kid, f) }\nstruct { char *name; long at; } field = FIELD(id);",
  ],
  ["inactive `#if` branch", "int n; long id;", "#ifdef DEBUG\nlong f(Kid *k) { return k->id; }\n#endif"],
  ["by position", "int n; long id;", "static Kid blank = { 1, 2 };"],
  ["holds more than one", "int n; Base left, right;", ""],
])("a struct is left alone: %s", (reason, kid, after) => {
  const code = `typedef struct { long id; } Base;\ntypedef struct { ${kid} } Kid; // expect: base-not-embedded\n// refused: ${reason}\n${after}`;
  expect(check(familyModule(code)).changed).toBe(false);
});

test("a base that is defined later cannot be embedded", () => {
  const code =
    "typedef struct { int n; } Kid; // expect: base-not-embedded\n// refused: move it up first\ntypedef struct { long id; } Base;";
  expect(check(familyModule(code)).changed).toBe(false);
});
