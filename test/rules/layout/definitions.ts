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
  member,
  over,
  type Pairs,
  sized,
  spec,
  staticType,
} from "./pairs";

function hpyMember(field: string, wrong: string, right: string, includes = HPY) {
  return `${includes}typedef struct { ${field}; int guard; } Box;
HPyDef_MEMBER(Box_x, "x", HPyMember_«${wrong}¦${right}», offsetof(Box, x))
HPyDef_MEMBER(Box_guard, "guard", HPyMember_INT, offsetof(Box, guard))
${spec("Box", ".basicsize = sizeof(Box),", "x", "guard")}${exec(add("Box"))}`;
}

function functions(code: string, row: string) {
  return `${CAPI}${code}\nstatic PyMethodDef methods[] = { ${row}, {NULL} };${init("", "methods")}`;
}

function slotted(code: string, slots: string) {
  return `${CAPI}typedef struct { PyObject_HEAD long x; } Box;\n${code}\n${capiSpec("Box", "sizeof(Box)", slots)}${init(addSpec("Box"))}`;
}

const CALL = `HPyDef_SLOT(Box_call, HPy_tp_call)
static HPy Box_call_impl(HPyContext *ctx, HPy self, const HPy *args, size_t nargs, HPy kwnames) { return HPyLong_FromLong(ctx, 1); }`;

export const DEFINITION_PAIRS: Pairs = {
  "invalid-metaclass": [
    {
      name: "a metaclass that is created without a base",
      source: `${HPY}typedef struct { long a; } Base;
HPyType_HELPERS(Base, HPyType_BuiltinShape_Type)
${spec("Base", sized("Base"))}
${spec("Kid", "")}${exec(family(`«NULL¦${over("TypeType")}»`, "Metaclass"))}`,
      says: "does not derive from `type`",
      script: "assert type(m.Kid) is m.Base",
      refused: null,
    },
    {
      name: "two metaclasses",
      source: `${HPY}${spec("Box", "")}${exec(add("Box", "Metaclass, ctx->h_TypeType", "«Metaclass, ctx->h_TypeType¦Base, ctx->h_BaseObjectType»"))}`,
      says: "is given twice",
      script: "m.Box()",
      refused: null,
    },
    {
      name: "a metaclass with HPy_tp_call",
      source: `${HPY}${CALL.replaceAll("Box", "Base")}
static HPyDef *defines[] = { «&Base_call, ¦»NULL };
${spec("Base", ".builtin_shape = HPyType_BuiltinShape_Type, .defines = defines,")}
${spec("Kid", "")}${exec(family(over("TypeType"), "Metaclass"))}`,
      says: "because it has `HPy_tp_call`",
      script: "assert type(m.Kid) is m.Base",
      refused: null,
    },
    {
      name: "PyType_FromMetaclass with a static metaclass",
      python: "3.12",
      source: `${CAPI}static PyObject *Meta_new(PyTypeObject *type, PyObject *args, PyObject *kw) { return PyType_Type.tp_new(type, args, kw); }
${staticType("Meta", ".tp_base = &PyType_Type,")}
${capiSpec("Box", "0")}
${init(`Meta_Type.tp_new = «Meta_new¦PyType_Type.tp_new»;\n    ${addStatic("Meta")}\n    ${addSpec("Box", "PyType_FromMetaclass(&Meta_Type, mod, &Box_spec, NULL)")}`)}`,
      says: "has its own `tp_new`",
      script: "assert type(m.Box) is m.Meta",
      refused: null,
    },
  ],
  "invalid-spec": [
    {
      name: "a table of fixed length that is full",
      source: `${HPY}typedef struct { long a, b; } Box;
${member("Box", "a")}
${member("Box", "b")}
static HPyDef *defines[«2¦3»] = { &Box_a, &Box_b };
${spec("Box", ".basicsize = sizeof(Box), .defines = defines,")}${exec(add("Box"))}`,
      says: "`defines` does not end with `NULL`",
      script: "assert m.Box().b == 0",
      latent: true,
    },
    {
      name: "a method table without its last row",
      source: `${CAPI}static PyObject *one(PyObject *mod, PyObject *unused) { return PyLong_FromLong(1); }
static PyMethodDef methods[] = {
    {"one", one, METH_NOARGS, NULL} /* the only one */«¦, {NULL}»
};${init("", "methods")}`,
      says: "read as more methods",
      script: "assert m.one() == 1",
      latent: true,
    },
    {
      name: "parameters without their last row",
      source: `${HPY}${spec("Box", "")}${exec(`if (!HPyHelpers_AddType(ctx, mod, "Box", &Box_spec, (HPyType_SpecParam[]){ { HPyType_SpecParam_Base, ctx->h_ListType }«¦, { 0 }» })) return -1;`)}`,
      says: "read as more parameters",
      script: "assert m.Box() == []",
      latent: true,
    },
    {
      name: "the collector's flag over fields that nothing visits",
      source: `${HPY}typedef struct { HPyField x, more[2]; } Box;
HPyDef_MEMBER(Box_x, "x", HPyMember_OBJECT, offsetof(Box, x))
«¦HPyDef_SLOT(Box_traverse, HPy_tp_traverse)
static int Box_traverse_impl(void *p, HPyFunc_visitproc visit, void *arg) { Box *b = p; HPy_VISIT(&b->x); HPy_VISIT(&b->more[0]); HPy_VISIT(&b->more[1]); return 0; }
»static HPyDef *defines[] = { &Box_x, «¦&Box_traverse, »NULL };
${spec("Box", ".basicsize = sizeof(Box), .flags = HPy_TPFLAGS_HAVE_GC, .defines = defines,")}${exec(add("Box"))}`,
      says: "Add the slot",
      script: "import gc; b = m.Box(); b.x = x = []; assert any(r is x for r in gc.get_referents(b))",
    },
    {
      name: "a traverse that is written and not listed",
      source: `${HPY}typedef struct { HPyField x; } Box;
HPyDef_SLOT(Box_traverse, HPy_tp_traverse)
static int Box_traverse_impl(void *p, HPyFunc_visitproc visit, void *arg) { HPy_VISIT(&((Box *)p)->x); return 0; }
«¦static HPyDef *defines[] = { &Box_traverse, NULL };
»${spec("Box", ".basicsize = sizeof(Box), .flags = HPy_TPFLAGS_HAVE_GC,«¦ .defines = defines,»")}${exec(add("Box"))}`,
      says: "raises `ValueError`",
      script: "m.Box()",
    },
    {
      name: "a C API subtype that repeats the flag and not the traverse",
      source: `${CAPI}${staticType("Box", ".tp_basicsize = sizeof(PyListObject), .tp_flags = Py_TPFLAGS_DEFAULT« | Py_TPFLAGS_HAVE_GC¦»,")}
${init(`Box_Type.tp_base = &PyList_Type;\n    ${addStatic("Box")}`)}`,
      says: "raises `SystemError`",
      script: "assert m.Box([1]) == [1]",
    },
    {
      name: "a C API type with the flag alone",
      source: `${CAPI}typedef struct { PyObject_HEAD long x; } Box;
${capiSpec("Box", "sizeof(Box)", "", "«Py_TPFLAGS_HAVE_GC¦0»")}${init(addSpec("Box"))}`,
      says: "no `tp_traverse`",
      script: "import gc; b = m.Box(); gc.collect()",
    },
    {
      name: "legacy slots on a pure struct",
      source: `${HYBRID}typedef struct { «¦PyObject_HEAD »long x; } Box;
«HPyType_HELPERS¦HPyType_LEGACY_HELPERS»(Box)
${member("Box", "x")}
static PyObject *Box_repr(PyObject *self) { return PyUnicode_FromString("box"); }
static PyType_Slot slots[] = { {Py_tp_repr, Box_repr}, {0} };
${spec("Box", `${sized("Box")} .legacy_slots = slots,`, "x")}${exec(add("Box"))}`,
      says: "has `.legacy_slots` but the Object shape",
      script: "assert repr(m.Box()) == 'box' and m.Box().x == 0",
    },
    {
      name: "a base beside a tuple of bases",
      source: `${HPY}${spec("Box", "")}${exec(`HPy bases = HPyTuple_Pack(ctx, «1¦2, ctx->h_KeyError», ctx->h_ValueError);
    if (HPy_IsNull(bases))
        return -1;
    HPyType_SpecParam params[] = {
«        { HPyType_SpecParam_Base, ctx->h_KeyError },
¦»        { HPyType_SpecParam_BasesTuple, bases },
        { 0 }
    };
    int ok = HPyHelpers_AddType(ctx, mod, "Box", &Box_spec, params);
    HPy_Close(ctx, bases);
    if (!ok)
        return -1;`)}`,
      says: "both `HPyType_SpecParam_Base` and",
      script: "assert m.Box.__bases__ == (KeyError, ValueError)",
    },
    {
      name: "a call slot on a type with items",
      source: `${HPY}typedef struct { long x; } Box;\n${CALL}
${spec("Box", ".basicsize = sizeof(Box), .itemsize = «sizeof(long)¦0»,", "call")}${exec(add("Box"))}`,
      says: "and an `.itemsize`",
      script: "assert m.Box()() == 1",
    },
    {
      name: "a call slot on a legacy type of size 0",
      source: `${HYBRID}${CALL}
${spec("Box", ".builtin_shape = HPyType_BuiltinShape_Legacy,«¦ .basicsize = sizeof(PyObject),»", "call")}${exec(add("Box"))}`,
      says: "a legacy type of size 0",
      script: "assert m.Box()() == 1",
    },
    {
      name: "an HPy module with a size",
      source: `${HPY}${exec("", "", ", .size = «-1¦0»")}`,
      says: "refuses any `.size` but 0",
      script: "pass",
    },
    {
      name: "a multi-phase module with a negative size",
      source: `${CAPI}static PyModuleDef def = { PyModuleDef_HEAD_INIT, .m_name = "m", .m_size = «-1¦0» };
PyMODINIT_FUNC PyInit_m(void) { return PyModuleDef_Init(&def); }`,
      says: "negative `m_size`",
      script: "pass",
    },
    {
      name: "a base that may not be derived from",
      source: `${HPY}${spec("Base", "«¦.flags = HPy_TPFLAGS_BASETYPE,»")}\n${spec("Kid", "")}${exec(family())}`,
      says: "lacks `HPy_TPFLAGS_BASETYPE`",
      script: "m.Kid()",
    },
    {
      name: "a method with a slot's signature",
      source: `${HPY}HPyDef_METH(m_one, "one", «HPyFunc_UNARYFUNC¦HPyFunc_NOARGS»)
static HPy m_one_impl(HPyContext *ctx, HPy self) { return HPyLong_FromLong(ctx, 1); }${exec("", "&m_one, ")}`,
      says: "which is a slot's",
      script: "assert m.one() == 1",
    },
    {
      name: "two calling conventions",
      source: functions(
        "static PyObject *f(PyObject *mod, PyObject *x) { return PyNumber_Long(x); }",
        '{"f", f, METH_O« | METH_VARARGS¦»}',
      ),
      says: "two calling conventions",
      script: "assert m.f(2.5) == 2",
    },
    {
      name: "a relative size with an absolute member",
      python: "3.12",
      source: `${CAPI}typedef struct { long x; } Data;
static PyMemberDef members[] = { {"x", Py_T_LONG, offsetof(Data, x)«¦, Py_RELATIVE_OFFSET»}, {NULL} };
${capiSpec("Box", "-(int)sizeof(Data)", "{Py_tp_members, members}")}${init(addSpec("Box"))}`,
      says: "lacks `Py_RELATIVE_OFFSET`",
      script: "assert m.Box().x == 0",
    },
  ],
  "member-type-mismatch": [
    {
      name: "a kind wider than the field",
      source: hpyMember("int x", "LONG", "INT"),
      says: "the field at its offset is `int x`",
      script: "b = m.Box(); b.x = -1; assert b.guard == 0",
    },
    {
      name: "a kind of the other sign",
      source: hpyMember("uint16_t x", "SHORT", "USHORT"),
      says: "Declare it `HPyMember_USHORT`",
      severity: "warning",
      script: "b = m.Box(); b.x = 40000; assert b.x == 40000",
    },
    {
      name: "a pointer's kind on an array",
      source: hpyMember("char x[8]", "STRING", "STRING_INPLACE"),
      says: "`HPyMember_STRING_INPLACE`",
      script: "assert m.Box().x == ''",
    },
    {
      name: "a row made by a macro, for a nested field",
      source: slotted(
        `#define FIELD(name, kind, path) {name, kind, offsetof(Box, path), 0, NULL}
static PyMemberDef members[] = { FIELD("x", «T_INT¦T_PYSSIZET», inner.n), FIELD("y", T_DOUBLE, inner.v[1]), {NULL} };`,
        "{Py_tp_members, members}",
      ).replace("long x;", "struct { Py_ssize_t n; double v[2]; } inner;"),
      says: "`Py_ssize_t inner.n`. Declare it `T_PYSSIZET`",
      script: "b = m.Box(); b.x = 2 ** 40; assert b.x == 2 ** 40",
    },
    {
      name: "an offset into another type's struct",
      source: `${HPY}typedef struct { long x, y; } Base;
typedef struct { double w; long x; } Kid;
HPyDef_MEMBER(Kid_w, "w", HPyMember_DOUBLE, offsetof(Kid, w))
HPyDef_MEMBER(Kid_x, "x", HPyMember_LONG, offsetof(«Base¦Kid», x))
${spec("Base", ".basicsize = sizeof(Base),")}
${spec("Kid", ".basicsize = sizeof(Kid),", "w", "x")}${exec(`${add("Base")}\n    ${add("Kid")}`)}`,
      says: "Take the offset in `Kid`",
      script: "k = m.Kid(); k.w = 1.5; assert k.x == 0",
    },
  ],
  "signature-mismatch": [
    {
      name: "a vector function under METH_VARARGS",
      source: functions(
        "static PyObject *f(PyObject *mod, PyObject *const *args, Py_ssize_t n) { return n ? PyNumber_Long(args[0]) : PyLong_FromLong(0); }",
        '{"f", (PyCFunction)(void (*)(void))f, «METH_VARARGS¦METH_FASTCALL»}',
      ),
      says: "Register it as `METH_FASTCALL`",
      script: "assert m.f(4) == 4",
    },
    {
      name: "a tuple function under METH_FASTCALL",
      source: functions(
        'static PyObject *f(PyObject *mod, PyObject *a) { long x; return PyArg_ParseTuple(a, "l", &x) ? PyLong_FromLong(x) : NULL; }',
        '{.ml_name = "f", .ml_meth = f, .ml_flags = «METH_FASTCALL¦METH_VARARGS»}',
      ),
      says: "Register it as `METH_VARARGS`",
      script: "assert m.f(4) == 4",
    },
    {
      name: "one argument read from the tuple itself",
      source: functions(
        "static PyObject *f(PyObject *mod, PyObject *x) { return PyNumber_Float(x); }",
        '{"f", f, «METH_VARARGS¦METH_O»}',
      ),
      says: "when it is a tuple of them",
      script: "assert m.f(4) == 4",
    },
    {
      name: "arguments parsed under METH_NOARGS",
      source: functions(
        'static PyObject *f(PyObject *mod, PyObject *args) { long x = 1; return PyArg_ParseTuple(args, "|l", &x) ? PyLong_FromLong(x) : NULL; }',
        '{"f", f, «METH_NOARGS¦METH_VARARGS»}',
      ),
      says: "which is always null",
      script: "assert m.f(4) == 4",
    },
    {
      name: "METH_KEYWORDS alone",
      source: functions(
        "static PyObject *f(PyObject *mod, PyObject *args, PyObject *kw) { return PyBool_FromLong(kw != NULL); }",
        '{"f", (PyCFunction)f, «¦METH_VARARGS | »METH_KEYWORDS}',
      ),
      says: "no calling convention",
      script: "assert m.f(a=1)",
    },
    {
      name: "a missing last parameter, with a prototype and a caller",
      source: functions(
        `static PyObject *f(PyObject *«¦, PyObject *»);
static PyObject *g(PyObject *mod, PyObject *unused) { return f(mod«¦, NULL»); }
static PyObject *f(PyObject *mod«¦, PyObject *unused») { return PyLong_FromLong(1); }`,
        '{"f", (PyCFunction)f, METH_NOARGS}, {"g", g, METH_NOARGS}',
      ),
      says: "it lacks `PyObject *unused`",
      severity: "info",
      script: "assert m.f() == m.g() == 1",
      latent: true,
    },
    {
      name: "an index function as a mapping's",
      source: slotted(
        "static PyObject *Box_item(Box *self, Py_ssize_t i) { return PyLong_FromSsize_t(i); }",
        "{«Py_mp_subscript¦Py_sq_item», Box_item}",
      ),
      says: "It fits `sq_item`",
      script: "assert m.Box()[3] == 3",
    },
    {
      name: "a key function in a static type's sequence suite",
      source: `${CAPI}static PyObject *Box_item(PyObject *self, PyObject *key) { return PyNumber_Long(key); }
static «PySequenceMethods¦PyMappingMethods» suite = { 0, «0, 0, (ssizeargfunc)¦»Box_item };
${staticType("Box", ".tp_new = PyType_GenericNew, .«tp_as_sequence¦tp_as_mapping» = &suite,")}${init(addStatic("Box"))}`,
      says: "It fits `mp_subscript`",
      script: "assert m.Box()[3] == 3",
    },
    {
      name: "a hash that returns int",
      source: slotted("static «int¦Py_hash_t»\nBox_hash(Box *self) { return -2; }", "{Py_tp_hash, Box_hash}"),
      says: "it returns `int`",
      severity: "warning",
      script: "assert hash(m.Box()) == -2",
    },
    {
      name: "an init that returns None",
      source: slotted(
        `static «PyObject *¦int »Box_init(Box *self, PyObject *args, PyObject *kw)
{
    if (!PyArg_ParseTuple(args, "l", &self->x))
        return «NULL¦-1»;
    «Py_RETURN_NONE¦return 0»;
}`,
        "{Py_tp_init, Box_init}",
      ),
      says: "it returns `PyObject *`",
      script: "m.Box(1)\ntry: m.Box()\nexcept TypeError: pass\nelse: assert False",
    },
    {
      name: "an HPy method with a parameter too few",
      source: `${HPY}HPyDef_METH(m_one, "one", HPyFunc_O)
static HPy m_one_impl(HPyContext *ctx, HPy self«¦, HPy arg») { return HPyLong_FromLong(ctx, 1); }${exec("", "&m_one, ")}`,
      says: "does not compile",
      script: "assert m.one(0) == 1",
    },
  ],
  "hpy-known-bug": [
    {
      name: "an optional string by keyword, with no tracker",
      source: `${HPY}HPyDef_METH(m_echo, "echo", HPyFunc_KEYWORDS)
static HPy m_echo_impl(HPyContext *ctx, HPy self, const HPy *args, size_t nargs, HPy kwnames)
{
    static const char *keywords[] = { "text", "loud", NULL };
    const char *text = "none";
    int loud = 0;
    if (!HPyArg_ParseKeywords(ctx, NULL, args, nargs, kwnames, "«|s$p¦s|$i»:echo", keywords, &text, &loud))
        return HPy_NULL;
    if (loud)
        return HPyUnicode_FromString(ctx, "LOUD");
    return HPyUnicode_FromString(ctx, text);
}${exec("", "&m_echo, ")}`,
      says: "an optional `s` and `p` argument",
      script: "assert m.echo('a') == 'a' and m.echo('a', loud=True) == 'LOUD'",
    },
    {
      name: "an optional flag in an init, with a tracker",
      source: `${HPY}typedef struct { int on; } Box;
HPyType_HELPERS(Box)
HPyDef_MEMBER(Box_on, "on", HPyMember_INT, offsetof(Box, on))
HPyDef_SLOT(Box_init, HPy_tp_init)
static int Box_init_impl(HPyContext *ctx, HPy self, const HPy *args, HPy_ssize_t nargs, HPy kw)
{
    static const char *keywords[] = { "item", "on", NULL };
    Box *box = Box_AsStruct(ctx, self);
    HPyTracker ht;
    HPy item;
    if (!HPyArg_ParseKeywordsDict(ctx, &ht, args, nargs, kw, "O|«p¦i»", keywords, &item, &box->on)) {
        return -1;
    }
    HPyTracker_Close(ctx, ht);
    return 0;
}
${spec("Box", sized("Box"), "on", "init")}${exec(add("Box"))}`,
      says: "`box->on` may be",
      script: "assert (m.Box(0).on, m.Box(0, on=True).on) == (0, 1)",
    },
    {
      name: "a definition named like a libc function",
      source: `${HPY}HPyDef_METH(«step¦m_step», "step", HPyFunc_NOARGS)
static HPy «step¦m_step»_impl(HPyContext *ctx, HPy self) { return HPyLong_FromLong(ctx, 1); }${exec("", "&«step¦m_step», ")}`,
      says: "Rename it, as `mod_step`",
      script: "assert m.step() == 1",
    },
    {
      name: "storage on the Tuple shape",
      source: `${HPY}typedef struct { long x; } Box;
HPyType_HELPERS(Box, HPyType_BuiltinShape_«Tuple¦List»)
${member("Box", "x")}
${spec("Box", sized("Box"), "x")}${exec(add("Box", "Base, ctx->h_«Tuple¦List»Type"))}`,
      says: "the second item of a `tuple`",
      script: "assert m.Box([1, 2]).x == 0",
      refused: "`Box` is used",
    },
    {
      name: "storage on the Long shape",
      source: `${HPY}typedef struct { long x; } Box;
HPyType_HELPERS(Box, HPyType_BuiltinShape_«Long¦Float»)
${member("Box", "x")}
${spec("Box", sized("Box"), "x")}${exec(add("Box", "Base, ctx->h_«Long¦Float»Type"))}`,
      says: "more than 60 bits",
      severity: "warning",
      script: "assert m.Box(2 ** 60).x == 0",
      refused: "`Box` is used",
    },
    {
      name: "a pure type that Python may subclass",
      source: `#include <string.h>\n«¦#include <Python.h>\n»${HPY}typedef struct { «¦PyObject_HEAD »long x; } Box;
«HPyType_HELPERS¦HPyType_LEGACY_HELPERS»(Box)
HPyDef_GET(Box_x, "x")
static HPy Box_x_get(HPyContext *ctx, HPy self, void *c) { return HPyLong_FromLong(ctx, Box_AsStruct(ctx, self)->x); }
${spec("Box", sized("Box", "BASETYPE"), "x")}${exec(add("Box"))}`,
      says: "a Python subclass",
      severity: "info",
      script: "class Sub(m.Box): pass\nassert Sub().x == 0",
    },
  ],
};
