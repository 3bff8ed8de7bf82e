// Mistakes in the use of HPy. `// <rule>` marks the line of the one finding; `real` is what HPy's debug mode does.

export type RealBehaviour = "crashes" | "reports a leak" | "raises" | "passes";

export interface Mistake {
  readonly name: string;
  /** The body of `f(self, args, nargs)`. */
  readonly body?: string;
  /** Goes before `f`. A `T_spec` in it becomes the type `m.T`. */
  readonly top?: string;
  readonly script?: string;
  readonly real: RealBehaviour;
  /** How the simulation ends, where that does not follow from `real`. */
  readonly outcome?: string;
  /** Part of the finding's message, then part of each of its first notes. */
  readonly says: readonly string[];
}

const NONE = "return HPy_Dup(ctx, ctx->h_None);";

export function sourceOf({ top = "", body = "" }: Mistake) {
  const text = `${/\bPy[A-Z_]/.test(top + body) ? "#include <Python.h>" : ""}
#include <hpy.h>
#include <stdlib.h>
${top}
HPyDef_METH(f, "f", HPyFunc_VARARGS)
static HPy f_impl(HPyContext *ctx, HPy self, const HPy *args, size_t nargs) {
  ${body}
  ${NONE}
}
HPyDef_SLOT(setup, HPy_mod_exec)
static int setup_impl(HPyContext *ctx, HPy m) {
  return ${top.includes("T_spec") ? '!HPyHelpers_AddType(ctx, m, "T", &T_spec, NULL)' : "0"};
}
static HPyDef *defines[] = {&f, &setup, NULL};
static HPyModuleDef definition = {.defines = defines};
HPy_MODINIT(m, definition)
`;
  return { path: "m.c", text };
}

export function scriptOf({ script = "m.f([1], 'text')" }: Mistake): string {
  return `import gc, m\n${script}\n`;
}

/** A type `T` with the fields `a` and `b`. */
const type = (slots: Record<string, string>, flags = "0") => `
typedef struct { HPyField a, b; } T;
HPyType_HELPERS(T)
${Object.entries(slots)
  .map(([slot, definition]) => `HPyDef_SLOT(${slot}, HPy_tp_${slot})\n${definition}`)
  .join("\n")}
static HPyDef *T_defines[] = {${Object.keys(slots)
  .map((slot) => `&${slot}, `)
  .join("")} NULL};
static HPyType_Spec T_spec = {.name = "m.T", .basicsize = sizeof(T), .flags = HPy_TPFLAGS_DEFAULT | ${flags}, .defines = T_defines};`;

const traverse = (visits: string, mark = "") => ({
  traverse: `static int traverse_impl(void *self, HPyFunc_visitproc visit, void *arg) { ${mark}
    T *t = self; ${visits} return 0; }`,
});
const BOTH = traverse("HPy_VISIT(&t->a); HPy_VISIT(&t->b);");
const T = "T *t = T_AsStruct(ctx, args[0]);";
const ON_T = "m.f(m.T(), m.T(), [])";

export const MISTAKES: readonly Mistake[] = [
  {
    name: "a handle is never closed",
    body: "HPy sum = HPy_Add(ctx, args[0], args[0]); // leak",
    script: "m.f([1]); m.f([2])",
    real: "reports a leak",
    says: ["the handle `sum`, a `list` object, is opened here and never closed (2 times", "when `f_impl` returns"],
  },
  {
    name: "a builder is lost",
    body: "HPyListBuilder items = HPyListBuilder_New(ctx, 1); // leak",
    real: "passes",
    says: ["`items` is opened here and never built or cancelled"],
  },
  {
    name: "a builder's item is set twice",
    body: `HPyListBuilder items = HPyListBuilder_New(ctx, 1);
      HPyListBuilder_Set(ctx, items, 0, args[0]);
      HPyListBuilder_Set(ctx, items, 0, args[0]); // leak
      HPyListBuilder_Cancel(ctx, items);`,
    real: "passes",
    says: ["sets item 0 again"],
  },
  {
    name: "a builder is used after it is built",
    body: `HPyTupleBuilder items = HPyTupleBuilder_New(ctx, 0);
      HPy_Close(ctx, HPyTupleBuilder_Build(ctx, items));
      HPyTupleBuilder_Cancel(ctx, items); // double-release`,
    real: "crashes",
    says: ["`items` is built or cancelled twice", "opened here", "built or cancelled here"],
  },
  {
    name: "a tracker is lost",
    body: `HPyTracker ht; HPy item; static const char *names[] = {"item", NULL};
      HPyArg_ParseKeywords(ctx, &ht, args, 1, HPy_NULL, "O", names, &item); // leak`,
    real: "reports a leak",
    says: ["the `HPyTracker` `ht`"],
  },
  {
    name: "a parsed handle outlives its tracker",
    body: `HPyTracker ht; HPy item; static const char *names[] = {"item", NULL};
      HPyArg_ParseKeywords(ctx, &ht, args, 1, HPy_NULL, "O", names, &item);
      HPyTracker_Close(ctx, ht);
      HPy_Length(ctx, item); // use-after-release`,
    real: "crashes",
    says: [
      "the handle `item` is used after it was closed",
      "`HPyArg_ParseKeywords` opened",
      "`HPyTracker_Close` closed",
    ],
  },
  {
    name: "a closed handle is returned",
    body: `HPy copy = HPy_Dup(ctx, args[0]);
      HPy_Close(ctx, copy);
      return copy; // use-after-release`,
    real: "crashes",
    says: ["`copy` is returned after it was closed"],
  },
  {
    name: "a handle is closed twice",
    body: `HPy copy = HPy_Dup(ctx, args[0]);
      HPy_Close(ctx, copy);
      HPy_Close(ctx, copy); // double-release`,
    real: "crashes",
    says: ["`copy` is closed twice", "`HPy_Dup` opened it", "`HPy_Close` closed it"],
  },
  {
    name: "an argument is closed",
    body: "HPy_Close(ctx, args[1]); // borrowed-release",
    real: "crashes",
    says: ["`args[1]`"],
  },
  {
    name: "a constant is closed",
    body: "HPy_Close(ctx, ctx->h_True); // borrowed-release",
    real: "crashes",
    says: ["`ctx->h_True`"],
  },
  {
    name: "an argument is returned",
    body: "return self; // borrowed-return",
    real: "crashes",
    says: ["the argument `self`"],
  },
  {
    name: "a constant is returned",
    body: "return ctx->h_None; // borrowed-return",
    real: "crashes",
    says: ["`ctx->h_None`"],
  },
  {
    name: "an argument is kept for a later call",
    body: `static HPy kept; if (nargs) kept = args[0];
      HPy_Length(ctx, kept); // handle-escape`,
    script: "m.f([1]); m.f()",
    real: "crashes",
    says: ["`args[0]` is used after `f_impl` returned"],
  },
  {
    name: "a context is kept for a later call",
    body: `static HPyContext *kept; if (!kept) kept = ctx;
      HPyErr_Occurred(kept); // context-escape`,
    script: "m.f(); m.f()",
    real: "crashes",
    says: ["saved in another call", "lent to `f_impl`"],
  },
  {
    name: "text is read after its handle is closed",
    body: `HPy text = HPy_Dup(ctx, args[1]);
      const char *data = HPyUnicode_AsUTF8AndSize(ctx, text, NULL);
      HPy_Close(ctx, text);
      return HPyLong_FromLong(ctx, data[0]); // use-after-release`,
    real: "crashes",
    says: ["the UTF-8 text of a handle"],
  },
  {
    name: "bytes are filled in place",
    body: `HPy bytes = HPyBytes_FromString(ctx, "abc");
      ((char *)HPyBytes_AsString(ctx, bytes))[0] = 'x'; // invalid-memory-access`,
    real: "crashes",
    says: ["read-only"],
  },
  {
    name: "text parsed from a dict of keywords is read",
    body: `const char *data; static const char *names[] = {"s", NULL};
      HPyArg_ParseKeywordsDict(ctx, NULL, NULL, 0, args[0], "s", names, &data);
      return HPyLong_FromLong(ctx, data[0]); // use-after-release`,
    script: "m.f({'s': 'text'})",
    real: "crashes",
    says: ["the UTF-8 text of a handle"],
  },
  {
    name: "a failed call's result is used",
    body: `HPy size = HPy_GetAttr_s(ctx, args[0], "size");
      HPy_IsTrue(ctx, size); // unchecked-null`,
    real: "crashes",
    says: ["`size`, which is `HPy_NULL`", "`HPy_GetAttr_s` failed here, with an `AttributeError`"],
  },
  {
    name: "a new list is filled by index",
    body: "HPy_SetItem_i(ctx, HPyList_New(ctx, 1), 0, self); // unchecked-null",
    real: "crashes",
    says: ["use an `HPyListBuilder`"],
  },
  {
    name: "a null string is built",
    body: 'HPy_BuildValue(ctx, "s", NULL); // unchecked-null',
    real: "crashes",
    says: ["null pointer for `s`"],
  },
  {
    name: "an object is taken for a type",
    body: "HPy_TypeCheck(ctx, self, args[0]); // unchecked-downcast",
    real: "crashes",
    says: ["needs a `type`"],
  },
  {
    name: "no exception is set",
    body: "return HPy_NULL; // error-without-exception",
    real: "raises",
    says: ["no exception set"],
  },
  {
    name: "an exception is left set",
    body: `HPyLong_AsLong(ctx, args[0]);
      return HPy_Dup(ctx, self); // error-without-exception`,
    real: "raises",
    says: ["signals success with a `TypeError` still set", "`HPyLong_AsLong` set it"],
  },
  {
    name: "the API is called while detached",
    body: `HPy_BEGIN_LEAVE_PYTHON(ctx);
      HPy_Close(ctx, HPy_Call(ctx, ctx->h_ListType, NULL, 0, HPy_NULL)); // detached-call
      HPy_END_LEAVE_PYTHON(ctx);`,
    real: "crashes",
    says: ["`HPy_Call` is called while the thread is detached"],
  },
  {
    name: "a function returns while detached",
    body: `HPy result = HPy_Dup(ctx, self);
      HPy_LeavePythonExecution(ctx);
      return result; // attach-imbalance`,
    real: "crashes",
    says: ["without calling `HPy_ReenterPythonExecution`"],
  },
  {
    name: "a fatal error is raised",
    body: 'HPy_FatalError(ctx, "no way on"); // undefined-behaviour',
    real: "crashes",
    says: ["no way on"],
  },
  {
    name: "an optional `s` is left out",
    body: 'const char *s; HPyArg_Parse(ctx, NULL, args, 0, "|s", &s); // hpy-known-bug',
    real: "crashes",
    says: ["optional `s`"],
  },
  {
    name: "a parse unit is narrower than its variable",
    body: 'long n; HPyArg_Parse(ctx, NULL, args, 1, "i", &n); // format-mismatch',
    script: "m.f(1)",
    real: "passes",
    says: ["writes a 4-byte integer, but its argument is `long *`"],
  },
  {
    name: "a build unit is wider than its value",
    body: 'int n = -1; return HPy_BuildValue(ctx, "l", n); // format-mismatch',
    script: "assert m.f() == 2**32 - 1",
    real: "passes",
    says: ["-1 becomes 4294967295"],
  },
  {
    name: "a build unit steals",
    body: 'return HPy_BuildValue(ctx, "N", self); // format-mismatch',
    real: "raises",
    says: ["no unit `N`"],
  },
  {
    name: "a format unit is unknown",
    body: 'return HPyUnicode_FromFormat(ctx, "%f", 1.0); // format-mismatch',
    real: "raises",
    says: ["no unit `%f`"],
  },
  {
    name: "a dict of keywords is parsed as names",
    body: `int n; static const char *names[] = {"n", NULL};
      HPyArg_ParseKeywords(ctx, NULL, NULL, 0, args[0], "i", names, &n); // format-mismatch`,
    script: "m.f({'n': 1})",
    real: "crashes",
    says: ["use `HPyArg_ParseKeywordsDict`"],
  },
  {
    name: "a global is not registered",
    body: "static HPyGlobal cache; HPyGlobal_Store(ctx, &cache, self); // global-not-registered",
    real: "passes",
    says: ["the global `cache`"],
  },
  {
    name: "an empty global is loaded",
    body: "static HPyGlobal cache; HPyGlobal_Load(ctx, cache); // unchecked-null",
    real: "crashes",
    says: ["`cache`"],
  },
  {
    name: "an empty field is loaded",
    top: type(BOTH),
    body: `${T} HPyField_Load(ctx, args[0], t->a); // unchecked-null`,
    script: ON_T,
    real: "crashes",
    says: ["`t->a`, which is empty"],
  },
  {
    name: "a field is stored with the wrong owner",
    top: type(BOTH),
    body: `${T} HPyField_Store(ctx, args[1], &t->a, args[2]); // field-misuse`,
    script: ON_T,
    real: "passes",
    says: ["the field `a` is in a `m.T`, but is stored with another `m.T`"],
  },
  {
    name: "a field is copied to another object",
    top: type(BOTH),
    body: `${T} HPyField_Store(ctx, args[0], &t->a, args[2]);
      HPyField copy = t->a;
      return HPyField_Load(ctx, args[1], copy); // field-misuse`,
    script: ON_T,
    real: "passes",
    says: ["is used with another `m.T` as its owner", "stored here"],
  },
  {
    name: "a field is a local variable",
    body: "HPyField local = HPyField_NULL; HPyField_Store(ctx, self, &local, args[0]); // field-misuse",
    real: "passes",
    says: ["the field `local` is a local variable"],
  },
  {
    name: "a field is overwritten",
    top: type(BOTH),
    body: `${T} HPyField_Store(ctx, args[0], &t->a, args[2]); // field-misuse
      t->a = HPyField_NULL;`,
    script: ON_T,
    real: "passes",
    says: ["overwritten without `HPyField_Store`"],
  },
  {
    name: "a traverse skips a field",
    top: type(traverse("HPy_VISIT(&t->a);", "// field-not-traversed")),
    body: `${T} HPyField_Store(ctx, args[0], &t->b, args[2]);`,
    script: ON_T,
    real: "passes",
    says: ["`traverse_impl` does not visit the field `b`, so its `list` is never released", "stored here"],
  },
  {
    name: "a skipped field keeps its cycle alive",
    top: type(traverse("HPy_VISIT(&t->a);", "// field-not-traversed"), "HPy_TPFLAGS_HAVE_GC"),
    body: `${T} HPyField_Store(ctx, args[0], &t->b, args[0]);`,
    script: ON_T,
    real: "passes",
    says: ["does not visit the field `b`"],
  },
  {
    name: "a type with fields has no traverse",
    top: type({}),
    body: `${T} HPyField_Store(ctx, args[0], &t->b, args[2]); // field-not-traversed`,
    script: ON_T,
    real: "passes",
    says: ["`m.T` has no `HPy_tp_traverse`"],
  },
  {
    name: "a destroy uses a saved context",
    top: `static HPyContext *kept;${type({ destroy: "static void destroy_impl(void *self) { HPyErr_Clear(kept); } // destroy-runtime-call" })}`,
    body: "kept = ctx;",
    script: "m.f(); m.T()",
    real: "crashes",
    says: ["`HPyErr_Clear` is called from `destroy_impl`"],
  },
  {
    name: "a destroy calls the C API",
    top: type({ destroy: "static void destroy_impl(void *self) { PyMem_Free(NULL); } // destroy-runtime-call" }),
    script: "m.T()",
    real: "passes",
    says: ["`PyMem_Free` is called from `destroy_impl`"],
  },
  {
    name: "a finalizer calls Python while an exception unwinds",
    top: type({
      ...BOTH,
      finalize: `static void finalize_impl(HPyContext *ctx, HPy self) {
        HPy_Close(ctx, HPy_Call(ctx, ctx->h_ListType, NULL, 0, HPy_NULL)); } // dealloc-clobbers-exception`,
    }),
    script: "try:\n    [m.T(), {}[1]]\nexcept KeyError:\n    pass",
    real: "raises",
    outcome: "fault",
    says: ["while a `KeyError` is pending"],
  },
  {
    name: "a helper is applied to the module",
    top: type(BOTH),
    body: "T_AsStruct(ctx, self); // as-struct-mismatch",
    real: "crashes",
    says: ["is applied to `self`, a `module`"],
  },
  {
    name: "a helper is applied to an unchecked argument",
    top: type(BOTH),
    body: `${T} // unchecked-downcast`,
    real: "crashes",
    says: ["`args[0]`, a `list`, which is no HPy type"],
  },
  {
    name: "Python subclasses a pure type",
    top: type(BOTH, "HPy_TPFLAGS_BASETYPE"),
    body: `${T} // hpy-known-bug`,
    script: "class Child(m.T):\n    pass\nm.f(Child())",
    real: "crashes",
    says: ["`Child` derives from a pure HPy type", "give this type the legacy shape"],
  },
  {
    name: "a list-based type has a traverse",
    top: type(traverse("")).replaceAll("T_spec", "spec"),
    body: `HPyType_SpecParam params[] = {{HPyType_SpecParam_Base, ctx->h_ListType}, {0}};
      spec.builtin_shape = HPyType_BuiltinShape_List;
      return HPyType_FromSpec(ctx, &spec, params); // hpy-known-bug`,
    script: "import sys\nitem = []\nm.f()([item])\nassert sys.getrefcount(item) == 3",
    real: "passes",
    says: ["dies with items in it"],
  },
  {
    name: "a metaclass keeps the object shape",
    body: `HPyType_SpecParam params[] = {{HPyType_SpecParam_Base, ctx->h_TypeType}, {0}};
      static HPyType_Spec spec = {.name = "m.Meta", .basicsize = 8, .flags = HPy_TPFLAGS_DEFAULT};
      return HPyType_FromSpec(ctx, &spec, params); // shape-mismatch`,
    script: "classes = [m.f()('Class', (), {}) for _ in range(100)]",
    real: "crashes",
    says: ["has the Object shape, but its base `type` needs the Type shape"],
  },
  {
    name: "a member is of the wrong kind",
    top: `typedef struct { double mass; } T;
      HPyDef_MEMBER(mass, "mass", HPyMember_FLOAT, offsetof(T, mass)) // member-type-mismatch
      static HPyDef *T_defines[] = {&mass, NULL};
      static HPyType_Spec T_spec = {.name = "m.T", .basicsize = sizeof(T), .flags = HPy_TPFLAGS_DEFAULT, .defines = T_defines};`,
    real: "passes",
    says: ["does not fit `double mass`"],
  },
  {
    name: "a definition is named like a function of the C library",
    top: `typedef struct { int n; } T;
      HPyDef_MEMBER(rewind, "rewind", HPyMember_INT, 0) // hpy-known-bug
      static HPyDef *T_defines[] = {&rewind, NULL};
      static HPyType_Spec T_spec = {.name = "m.T", .basicsize = sizeof(T), .flags = HPy_TPFLAGS_DEFAULT, .defines = T_defines};`,
    script: "m.T().rewind",
    real: "raises",
    outcome: "ok",
    says: ["`rewind` is named like a function of the C library"],
  },
  {
    name: "a pure type with an object member is made twice",
    top: `typedef struct { HPyField item; long after[3]; } T;
      HPyDef_MEMBER(item, "item", HPyMember_OBJECT, offsetof(T, item)) // hpy-known-bug
      static HPyDef *T_defines[] = {&item, NULL};
      static HPyType_Spec T_spec = {.name = "m.T", .basicsize = sizeof(T), .flags = HPy_TPFLAGS_DEFAULT, .defines = T_defines};`,
    body: `T *t; HPy type = HPyType_FromSpec(ctx, &T_spec, NULL), made = HPy_New(ctx, type, &t);
      HPy_Close(ctx, type); t->after[1] = 8; return made;`,
    script: "m.f().item",
    real: "crashes",
    says: ["the member `item` is in more than one type"],
  },
  {
    name: "a callable type with no constructor is subclassed",
    top: type(
      {
        call: "static HPy call_impl(HPyContext *ctx, HPy self, const HPy *args, size_t n, HPy kw) { return HPy_Dup(ctx, self); }",
      },
      "HPy_TPFLAGS_BASETYPE",
    ),
    body: "HPy_Call(ctx, args[0], NULL, 0, HPy_NULL); // hpy-known-bug",
    script: "class Child(m.T):\n    pass\nm.f(Child)",
    real: "crashes",
    says: ["has `HPy_tp_call` and no `HPy_tp_new`"],
  },
  {
    name: "`HPy_New` makes a list",
    body: `HPyType_SpecParam params[] = {{HPyType_SpecParam_Base, ctx->h_ListType}, {0}};
      static HPyType_Spec spec = {.name = "m.L", .basicsize = 8, .flags = HPy_TPFLAGS_DEFAULT, .builtin_shape = HPyType_BuiltinShape_List};
      long *payload; HPy type = HPyType_FromSpec(ctx, &spec, params);
      HPy_Close(ctx, HPy_Add(ctx, args[0], args[0])); /* leaves a dirty block of the right size */
      HPy_Close(ctx, HPy_New(ctx, type, &payload)); // hpy-known-bug
      HPy_Close(ctx, type);`,
    script: "m.f(b'x' * 20)",
    real: "crashes",
    says: ["leaves the built-in part of a `m.L`"],
  },
  {
    name: "a legacy member exposes a field",
    top: `#include <structmember.h>
      typedef struct { PyObject_HEAD HPyField item; } T;
      static PyMemberDef members[] = {{"item", T_OBJECT, offsetof(T, item)}, {NULL}};
      static PyType_Slot slots[] = {{Py_tp_members, members}, {0}};
      static HPyType_Spec spec = {.name = "m.T", .basicsize = sizeof(T), .builtin_shape = HPyType_BuiltinShape_Legacy, .legacy_slots = slots};`,
    body: `T *t; HPy type = HPyType_FromSpec(ctx, &spec, NULL); // field-misuse
      HPy made = HPy_New(ctx, type, &t);
      HPy_Close(ctx, type); HPyField_Store(ctx, made, &t->item, self); return made;`,
    script: "print(m.f().item)",
    real: "crashes",
    says: ["exposes an `HPyField` as a `PyObject *`"],
  },
  {
    name: "a field is given to the C API",
    top: type(BOTH),
    body: `${T} HPyField_Store(ctx, args[0], &t->a, args[2]);
      PyObject_Repr(*(PyObject **)&t->a); // field-misuse`,
    script: ON_T,
    real: "crashes",
    says: ["`PyObject_Repr` is given an `HPyField`"],
  },
];
