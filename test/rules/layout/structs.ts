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

const IMPORT_DEQUE = `PyObject *collections = PyImport_ImportModule("collections");
    PyObject *deque = collections ? PyObject_GetAttrString(collections, "deque") : NULL;
    Py_XDECREF(collections);
    if (!deque) { Py_DECREF(mod); return NULL; }`;
const BOTH = "k = m.Kid(); k.a = 1; k.b = 2; assert (k.a, k.b) == (1, 2)";

export const STRUCT_PAIRS: Pairs = {
  "builtin-struct-embedded": [
    {
      name: "a header left behind by a port",
      source: `${HYBRID}typedef struct {
«    PyObject_HEAD
¦»    long x; /* kept */
} Box;
HPyType_HELPERS(Box)
${member("Box", "x")}
${spec("Box", sized("Box"), "x")}${exec(add("Box"))}`,
      says: "its `PyObject_HEAD` is an empty second copy",
      script: "assert m.Box.__basicsize__ == 24",
    },
    {
      name: "legacy helpers, and a spec that forgets the shape",
      source: `${HYBRID}#define BOX_HEAD PyObject_HEAD long x;
typedef struct box { BOX_HEAD long y; } Box;
HPyType_LEGACY_HELPERS(Box)
${member("Box", "x")}
HPyDef_GET(Box_twice, "twice")
static HPy Box_twice_get(HPyContext *ctx, HPy self, void *c) { return HPyLong_FromLong(ctx, 2 * Box_AsStruct(ctx, self)->x); }
${spec("Box", ".basicsize = sizeof(Box),«¦ .builtin_shape = SHAPE(Box),»", "x", "twice")}${exec(add("Box"))}`,
      says: "`Box` is a pure type",
      script: "b = m.Box(); b.x = 4; assert b.twice == 8",
    },
    {
      name: "a list's struct under the object shape",
      source: `${HYBRID}typedef struct { «PyListObject list; ¦»long x; } Box;
HPyType_HELPERS(Box«¦, HPyType_BuiltinShape_List»)
${member("Box", "x")}
${spec("Box", sized("Box"), "x")}${exec(add("Box", "Base, ctx->h_ListType"))}`,
      says: "`PyListObject list`",
      script: "b = m.Box([1]); b.x = 4; assert b == [1] and m.Box.__basicsize__ == 56",
    },
  ],
  "legacy-head-missing": [
    {
      name: "a positional static type",
      source: `${CAPI}struct box {
\t«¦PyObject_HEAD
\t»long a, b, c;
};
static PyMemberDef members[] = { {"b", T_LONG, offsetof(struct box, b)}, {NULL} };
static PyTypeObject Box_Type = { PyVarObject_HEAD_INIT(NULL, 0) "m.Box", sizeof(struct box), .tp_members = members };
${init(`Box_Type.tp_new = PyType_GenericNew;\n    ${addStatic("Box")}`)}`,
      says: "`a` overwrites the reference count",
      script: "assert m.Box().b == 0",
    },
    {
      name: "a header that is not first",
      source: `${CAPI}typedef struct {
«    long a;
¦»    PyObject_HEAD
«¦    long a;
»} Box;
static PyMemberDef members[] = { {"a", T_LONG, offsetof(Box, a)}, {NULL} };
${capiSpec("Box", "sizeof(Box)", "{Py_tp_members, members}")}${init(addSpec("Box"))}`,
      says: "does not start with `PyObject_HEAD`",
      script: "assert m.Box().a == 0",
    },
    {
      name: "items without their count",
      source: `${CAPI}typedef struct { «PyObject_HEAD¦PyObject_VAR_HEAD» int tag; double items[1]; } Box;
static PyObject *Box_new(PyTypeObject *type, PyObject *args, PyObject *kw) { return type->tp_alloc(type, 3); }
static PyMemberDef members[] = { {"tag", T_INT, offsetof(Box, tag)}, {NULL} };
${staticType("Box", ".tp_basicsize = offsetof(Box, items), .tp_itemsize = sizeof(double), .tp_new = Box_new, .tp_members = members,")}
${init(addStatic("Box"))}`,
      says: "overwrites the number of items",
      script: "assert m.Box().tag == 0",
    },
    {
      name: "a legacy shape in a universal module",
      source: `${HPY}typedef struct { long a, b, c; } Box;
HPyType_HELPERS(Box)
${member("Box", "b")}
${spec("Box", ".basicsize = sizeof(Box), .builtin_shape = «HPyType_BuiltinShape_Legacy¦SHAPE(Box)»,", "b")}${exec(add("Box"))}`,
      says: "is a legacy type",
      script: "assert m.Box().b == 0",
    },
    {
      name: "a legacy metaclass",
      source: `${HYBRID}typedef struct { «¦PyHeapTypeObject super; »long a, b; } Base;
HPyType_LEGACY_HELPERS(Base)
${member("Base", "b")}
${spec("Base", sized("Base"), "b")}
${spec("Kid", "")}${exec(family(over("TypeType"), "Metaclass"))}`,
      says: "does not start with `PyHeapTypeObject`",
      script: "assert m.Kid.b == 0",
    },
  ],
  "shape-mismatch": [
    {
      name: "the spec leaves the shape out",
      source: `${HPY}typedef struct { long x; } Box;
HPyType_HELPERS(Box, HPyType_BuiltinShape_Float)
${member("Box", "x")}
${spec("Box", ".basicsize = sizeof(Box),«¦ .builtin_shape = SHAPE(Box),»", "x")}${exec(add("Box", "Base, ctx->h_FloatType"))}`,
      says: "at offset 16 and not 32",
      script: "b = m.Box(1.5); b.x = 3; assert b == 1.5",
    },
    {
      name: "the helpers leave the shape out",
      source: `${HPY}typedef struct { long x; } Box;
HPyType_HELPERS(Box«¦, HPyType_BuiltinShape_Unicode»)
HPyDef_GET(Box_x, "x")
static HPy Box_x_get(HPyContext *ctx, HPy self, void *c) { return HPyLong_FromLong(ctx, Box_AsStruct(ctx, self)->x); }
${spec("Box", ".basicsize = sizeof(Box), .builtin_shape = HPyType_BuiltinShape_Unicode,", "x")}${exec(add("Box", "Base, ctx->h_UnicodeType"))}`,
      says: "its helpers have the Object shape",
      script: "assert m.Box('abc').x == 0",
    },
    {
      name: "a whole hierarchy over list",
      source: `${HPY}typedef struct { long a; } Base;
typedef struct { Base base; long b; } Kid;
HPyType_HELPERS(Base«¦, HPyType_BuiltinShape_List»)
HPyType_HELPERS(Kid«¦, HPyType_BuiltinShape_List»)
${member("Base", "a")}
${member("Kid", "b")}
${spec("Base", sized("Base", "BASETYPE"), "a")}
${spec("Kid", sized("Kid"), "b")}${exec(family(over("ListType")))}`,
      says: "needs the List shape",
      script: `${BOTH} and len(k) == 0`,
    },
    {
      name: "a positional spec made by a helper",
      source: `${HPY}typedef struct { long x; } Box;
${member("Box", "x")}
static HPyDef *defines[] = { &Box_x, NULL };
static HPyType_Spec Box_spec = { "m.Box", sizeof(Box), 0, HPy_TPFLAGS_DEFAULT, «0¦HPyType_BuiltinShape_List», NULL, defines };
static int derive(HPyContext *ctx, HPy mod, HPyType_Spec *spec, HPy base)
{
    HPyType_SpecParam params[2] = { { 0 } };
    params[0].kind = HPyType_SpecParam_Base;
    params[0].object = base;
    return HPyHelpers_AddType(ctx, mod, "Box", spec, params);
}${exec("if (!derive(ctx, mod, &Box_spec, ctx->h_ListType)) return -1;")}`,
      says: "extends `list`",
      script: "assert m.Box([1, 2]).x == 0",
    },
  ],
  "opaque-base-extended": [
    {
      name: "storage that nothing uses",
      source: `${HPY}typedef struct { long spare; } Box;
${spec("Box", ".basicsize = «sizeof(Box)¦0»,")}${exec(add("Box", "Base, ctx->h_ValueError"))}`,
      says: "for which HPy has no shape",
      script: "assert m.Box.__basicsize__ == ValueError.__basicsize__",
    },
    {
      name: "a C API type over deque, on 3.12",
      python: "3.12",
      source: `${CAPI}typedef struct {
«    PyObject_HEAD
¦»    long served;
} Queue;
«¦static PyTypeObject *queue_class;
»static PyObject *serve(«Queue¦PyObject» *self, PyObject *unused)
{
    «self¦((Queue *)PyObject_GetTypeData(self, queue_class))»->served++;
    return PyLong_FromLong(«((Queue *)self)¦((Queue *)PyObject_GetTypeData(self, queue_class))»->served);
}
static PyMethodDef methods[] = { {"serve", (PyCFunction)serve, METH_NOARGS}, {NULL} };
static PyMemberDef members[] = { {"served", Py_T_LONG, offsetof(Queue, served), Py_READONLY«¦ | Py_RELATIVE_OFFSET»}, {NULL} };
${capiSpec("Queue", "«¦-(int)»sizeof(Queue)", "{Py_tp_methods, methods}, {Py_tp_members, members}")}
${init(`${IMPORT_DEQUE}\n    ${addSpec("Queue", "PyType_FromSpecWithBases(&Queue_spec, deque);\n    Py_DECREF(deque)")}«¦\n    queue_class = (PyTypeObject *)Queue_type;»`)}`,
      says: "to `collections.deque`, whose struct it cannot see",
      script: "q = m.Queue([1, 2]); assert q.serve() == 1 == q.served and list(q) == [1, 2]",
    },
    {
      name: "a C API type over deque, on 3.11",
      source: `${CAPI}typedef struct { PyObject_HEAD long served; } Queue;
static PyMemberDef members[] = { «{"served", T_LONG, offsetof(Queue, served)}, ¦»{NULL} };
${capiSpec("Queue", "«sizeof(Queue)¦0»", "{Py_tp_members, members}")}
${init(`${IMPORT_DEQUE}\n    ${addSpec("Queue", "PyType_FromSpecWithBases(&Queue_spec, deque);\n    Py_DECREF(deque)")}`)}`,
      says: "negative `basicsize`",
      script: "import collections; assert m.Queue.__basicsize__ == collections.deque.__basicsize__",
    },
    {
      name: "a negative size over tuple",
      python: "3.12",
      source: `${CAPI}typedef struct { long tag; } Tag;
${capiSpec("Box", "-(int)sizeof(Tag)")}${init(addSpec("Box", "PyType_FromSpecWithBases(&Box_spec, (PyObject *)&«PyTuple_Type¦PyList_Type»)"))}`,
      says: "raises `SystemError`",
      script: "assert len(m.Box([1])) == 1",
    },
  ],
  "basicsize-mismatch": [
    {
      name: "the size of a pointer",
      source: `${CAPI}typedef struct { PyObject_HEAD double x, y; } Box;
static PyObject *Box_float(Box *self) { return PyFloat_FromDouble(self->y); }
${capiSpec("Box", "sizeof(Box« *¦»)", "{Py_nb_float, Box_float}")}${init(addSpec("Box"))}`,
      says: "gives 8 bytes, but its code uses `Box`, of 32",
      script: "assert m.Box.__basicsize__ == 32",
    },
    {
      name: "the base's size on a static subtype, used through a macro and a helper",
      source: `${CAPI}typedef struct { PyObject_HEAD long a; } Base;
typedef struct { Base base; long b; } Kid;
#define KID(o) ((Kid *)(o))
static long total(PyObject *o) { return KID(o)->base.a + KID(o)->b; }
static PyObject *Kid_repr(PyObject *self) { return PyUnicode_FromFormat("%ld", total(self)); }
${staticType("Base", ".tp_basicsize = sizeof(Base), .tp_new = PyType_GenericNew,")}
${staticType("Kid", ".tp_basicsize = sizeof(«Base¦Kid»), .tp_base = &Base_Type, .tp_repr = Kid_repr,")}${init(addStatic("Kid"))}`,
      says: "Make it `sizeof(Kid)`",
      script: "assert m.Kid.__basicsize__ == 32",
    },
    {
      name: "members of the base's struct at size 0",
      source: `${HPY}typedef struct { long a; } Base;
HPyType_HELPERS(Base)
HPyDef_MEMBER(Kid_a, "a", HPyMember_LONG, offsetof(Base, a))
${spec("Base", sized("Base", "BASETYPE"))}
${spec("Kid", "«¦.basicsize = sizeof(Base),»", "a")}${exec(family())}`,
      says: "HPy refuses members on a type of size 0",
      script: "assert m.Kid().a == 0",
    },
    {
      name: "no size, and a constructor that fills a struct",
      source: `${HPY}typedef struct { long a, b; } Box;
HPyDef_SLOT(Box_new, HPy_tp_new)
static HPy Box_new_impl(HPyContext *ctx, HPy cls, const HPy *args, HPy_ssize_t nargs, HPy kw)
{
    Box *box;
    HPy h = HPy_New(ctx, cls, &box);
    if (!HPy_IsNull(h))
        box->b = 1;
    return h;
}
${spec("Box", "«¦.basicsize = sizeof(Box),»", "new")}${exec(add("Box"))}`,
      says: "is left at 0",
      script: "assert m.Box.__basicsize__ == 32",
    },
    {
      name: "a macro that is given the wrong struct",
      source: `${HPY}typedef struct { long a; } Base;
typedef struct { long a, b; } Kid;
${member("Base", "a")}
${member("Kid", "b")}
#define SPEC(T, S, row) static HPyDef *T##_defines[] = { &row, NULL }; \\
    static HPyType_Spec T##_spec = { .name = "m." #T, .basicsize = sizeof(S), .defines = T##_defines };
SPEC(Base, Base, Base_a)
SPEC(Kid, «Base¦Kid», Kid_b)${exec(`${add("Base")}\n    ${add("Kid")}`)}`,
      says: "is `sizeof(Base)`",
      script: "assert m.Kid.__basicsize__ == 32",
    },
  ],
  "legacy-inherits-pure": [
    {
      name: "a legacy subtype with a struct of its own",
      source: `${HYBRID}typedef struct {
«¦    PyObject_HEAD
»    long a;
} Base;
«HPyType_HELPERS¦HPyType_LEGACY_HELPERS»(Base)
typedef struct {
    «PyObject_HEAD¦Base base;»
    long b;
} Kid;
HPyType_LEGACY_HELPERS(Kid)
${member("Base", "a")}
${member("Kid", "b")}
${spec("Base", sized("Base", "BASETYPE"), "a")}
${spec("Kid", sized("Kid"), "b")}${exec(family())}`,
      says: "its base `Base` is pure",
      script: BOTH,
    },
    {
      name: "a header, and then the pure base's struct",
      source: `${HYBRID}typedef struct { «¦PyObject_HEAD »long a; } Base;
typedef struct { «PyObject_HEAD ¦»Base base; long b; } Kid;
HPyType_LEGACY_HELPERS(Kid)
${member("Base", "a")}
${member("Kid", "b")}
${spec("Base", ".basicsize = sizeof(Base), .flags = HPy_TPFLAGS_BASETYPE,«¦ .builtin_shape = HPyType_BuiltinShape_Legacy,»", "a")}
${spec("Kid", sized("Kid"), "b")}${exec(family())}`,
      says: "raises `TypeError`",
      script: BOTH,
    },
    {
      name: "a base without storage",
      source: `${HYBRID}typedef struct { PyObject_HEAD long b; } Kid;
HPyType_LEGACY_HELPERS(Kid)
${member("Kid", "b")}
${spec("Base", ".flags = HPy_TPFLAGS_BASETYPE,«¦ .builtin_shape = HPyType_BuiltinShape_Legacy,»")}
${spec("Kid", sized("Kid"), "b")}${exec(family())}`,
      says: "Make both legacy",
      script: "assert m.Kid().b == 0",
    },
  ],
  "pure-inherits-legacy": [
    {
      name: "the legacy struct embedded in a pure one",
      source: `${HYBRID}typedef struct { PyObject_HEAD long a; } Base;
HPyType_LEGACY_HELPERS(Base)
typedef struct { Base base; long b; } Kid;
«HPyType_HELPERS¦HPyType_LEGACY_HELPERS»(Kid)
${member("Base", "a")}
HPyDef_GET(Kid_twice, "twice")
static HPy Kid_twice_get(HPyContext *ctx, HPy self, void *c) { return HPyLong_FromLong(ctx, 2 * Kid_AsStruct(ctx, self)->base.a); }
${spec("Base", sized("Base", "BASETYPE"), "a")}
${spec("Kid", sized("Kid"), "twice")}${exec(family())}`,
      says: "their members overlap",
      script: "k = m.Kid(); k.a = 2; assert k.twice == 4",
    },
    {
      name: "a static type as the base",
      source: `${HYBRID}typedef struct { PyObject_HEAD long a; } Base;
static PyMemberDef members[] = { {"a", T_LONG, offsetof(Base, a)}, {NULL} };
${staticType("Base", ".tp_basicsize = sizeof(Base), .tp_flags = Py_TPFLAGS_BASETYPE, .tp_new = PyType_GenericNew, .tp_members = members,")}
typedef struct { «¦Base base; »long b; } Kid;
${member("Kid", "b")}
${spec("Kid", ".basicsize = sizeof(Kid),«¦ .builtin_shape = HPyType_BuiltinShape_Legacy,»", "b")}${exec(`if (PyType_Ready(&Base_Type) < 0)
        return -1;
    HPy base = HPy_FromPyObject(ctx, (PyObject *)&Base_Type);
    HPyType_SpecParam params[] = { { HPyType_SpecParam_Base, base }, { 0 } };
    int ok = HPyHelpers_AddType(ctx, mod, "Kid", &Kid_spec, params);
    HPy_Close(ctx, base);
    if (!ok)
        return -1;`)}`,
      says: "`b` and the base's `a` are the same bytes",
      script: BOTH,
    },
  ],
  "as-struct-mismatch": [
    {
      name: "another type's helper, in a helper function",
      source: `${HPY}typedef struct { long pad, size; } Base;
typedef struct { long size; } Kid;
HPyType_HELPERS(Base)
HPyType_HELPERS(Kid)
static long size_of(HPyContext *ctx, HPy h)
{
    const «Base¦Kid» *data = «Base¦Kid»_AsStruct(ctx, h);
    return data->size;
}
${member("Kid", "size")}
HPyDef_SLOT(Kid_length, HPy_sq_length)
static HPy_ssize_t Kid_length_impl(HPyContext *ctx, HPy self) { return size_of(ctx, self); }
${spec("Base", sized("Base"))}
${spec("Kid", sized("Kid"), "size", "length")}${exec(`${add("Base")}\n    ${add("Kid")}`)}`,
      says: "Use `Kid_AsStruct`",
      script: "k = m.Kid(); k.size = 7; assert len(k) == 7",
    },
    {
      name: "a metaclass's struct, held over an early return",
      source: `${HPY}typedef struct { long a; } Base;
HPyType_HELPERS(Base, HPyType_BuiltinShape_Type)
${member("Base", "a")}
HPyDef_METH(Kid_get, "get", HPyFunc_NOARGS)
static HPy Kid_get_impl(HPyContext *ctx, HPy self)
{
«    Base *meta = Base_AsStruct(ctx, self);
    if (meta->a < 0)
        return HPy_Dup(ctx, ctx->h_None);
    return HPyLong_FromLong(ctx, meta->a);¦    HPy cls = HPy_Type(ctx, self);
    long a = Base_AsStruct(ctx, cls)->a;
    HPy_Close(ctx, cls);
    return a < 0 ? HPy_Dup(ctx, ctx->h_None) : HPyLong_FromLong(ctx, a);»
}
${spec("Base", sized("Base"), "a")}
${spec("Kid", "", "get")}${exec(family(over("TypeType"), "Metaclass"))}`,
      says: "Apply it to the class",
      script: "m.Kid.a = 5; assert m.Kid().get() == 5; m.Kid.a = -1; assert m.Kid().get() is None",
    },
    {
      name: "pure helpers on a legacy type",
      source: `${HYBRID}typedef struct { PyObject_HEAD long x; } Box;
«HPyType_HELPERS¦HPyType_LEGACY_HELPERS»(Box)
${member("Box", "x")}
HPyDef_GET(Box_y, "y")
static HPy Box_y_get(HPyContext *ctx, HPy self, void *c) { return HPyLong_FromLong(ctx, Box_AsStruct(ctx, self)->x + Box_AsStruct(ctx, self)->x); }
${spec("Box", ".basicsize = sizeof(Box), .builtin_shape = HPyType_BuiltinShape_Legacy,", "x", "y")}${exec(add("Box"))}`,
      says: "adds the offset of the Object shape",
      script: "b = m.Box(); b.x = 2; assert b.y == 4",
    },
    {
      name: "an argument that was checked against another type",
      source: `${HPY}typedef struct { long pad, size; } Base;
typedef struct { long size; } Kid;
HPyType_HELPERS(Base)
HPyType_HELPERS(Kid)
static HPyGlobal kid_type;
static HPyGlobal *globals[] = { &kid_type, NULL };
${member("Kid", "size")}
HPyDef_METH(m_size, "size", HPyFunc_O)
static HPy m_size_impl(HPyContext *ctx, HPy mod, HPy arg)
{
    HPy type = HPyGlobal_Load(ctx, kid_type);
    int is_kid = HPy_TypeCheck(ctx, arg, type);
    HPy_Close(ctx, type);
    if (!is_kid)
        return HPyErr_SetString(ctx, ctx->h_TypeError, "a Kid is needed");
    return HPyLong_FromLong(ctx, «Base¦Kid»_AsStruct(ctx, arg)->size);
}
${spec("Base", sized("Base"))}
${spec("Kid", sized("Kid"), "size")}${exec(
  `${add("Base")}\n    ${add("Kid")}
    HPy kid = HPy_GetAttr_s(ctx, mod, "Kid");
    if (HPy_IsNull(kid))
        return -1;
    HPyGlobal_Store(ctx, &kid_type, kid);
    HPy_Close(ctx, kid);`,
  "&m_size, ",
  ", .globals = globals",
)}`,
      says: "`arg` is an instance of `Kid`",
      script: "k = m.Kid(); k.size = 7; assert m.size(k) == 7",
    },
    {
      name: "the class in a constructor, in place of the new object",
      source: `${HPY}typedef struct { long x; } Box;
HPyType_HELPERS(Box)
${member("Box", "x")}
HPyDef_SLOT(Box_new, HPy_tp_new)
static HPy Box_new_impl(HPyContext *ctx, HPy cls, const HPy *args, HPy_ssize_t nargs, HPy kw)
{
    HPy h = HPyType_GenericNew(ctx, cls, NULL, 0, HPy_NULL);
    if (HPy_IsNull(h))
        return HPy_NULL;
    Box_AsStruct(ctx, «cls¦h»)->x = 3;
    return h;
}
${spec("Box", sized("Box"), "x", "new")}${exec(add("Box"))}`,
      says: "`cls` is the class `Box`",
      script: "assert m.Box().x == 3",
    },
    {
      name: "the module in place of the argument",
      source: `${HPY}typedef struct { long x; } Box;
HPyType_HELPERS(Box)
${member("Box", "x")}
HPyDef_METH(m_peek, "peek", HPyFunc_O)
static HPy m_peek_impl(HPyContext *ctx, HPy self, HPy box) { return HPyLong_FromLong(ctx, Box_AsStruct(ctx, «self¦box»)->x); }
${spec("Box", sized("Box"), "x")}${exec(add("Box"), "&m_peek, ")}`,
      says: "is a Python `module`",
      script: "assert m.peek(m.Box()) == 0",
      refused: "no object",
    },
  ],
};
