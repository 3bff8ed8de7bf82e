import { CAPI, destroy, familyModule, HYBRID } from "../modules";
import { box, holdsAndReleases, made, method, NONE, traverse, twins } from "./twins";

const T = "// expect: field-not-traversed";
const M = "// expect: field-misuse";
const STORE = (field: string) => `HPyField_Store(ctx, h, &self->${field}, args[0]);`;
const KEEPS = holdsAndReleases("b = m.Box(o)");
const VALUE = made(STORE("value")) + traverse("HPy_VISIT(&self->value);");
const GET = method(
  "get",
  "return HPyField_IsNull(self->value) ? HPy_Dup(ctx, ctx->h_None) : HPyField_Load(ctx, h, self->value);",
);

function marked(code: string) {
  return code.replace(/(traverse(_impl)?\(\w+ \*\w+, \w+ visit, void \*arg\))/, `$1 ${T}`);
}

function cloned(copy: string) {
  return method(
    "clone",
    `Box *copy;
    HPy type = HPy_Type(ctx, h), result = HPy_New(ctx, type, &copy);
    HPy_Close(ctx, type);
    if (HPy_IsNull(result))
        return HPy_NULL;
    ${copy}
    return result;`,
  );
}
const COPY = (field: string, owner = "result") =>
  `HPy v = HPyField_Load(ctx, h, self->${field});\n    HPyField_Store(ctx, ${owner}, &copy->${field}, v);`;
const CLONES = holdsAndReleases("b = m.Box(o).clone()");

/** A collected C API type whose traverse visits only `other` in the bad twin. */
function capi(init: string, visit: string) {
  return `${CAPI}
typedef struct { PyObject_HEAD PyObject *name, *cache, *payload; } Box;
static int Box_init(Box *self, PyObject *args, PyObject *kw)
{
    PyObject *payload;
    ${init}
    Py_XSETREF(self->name, PyObject_Str(payload));
    Py_XSETREF(self->cache, PyList_New(0));
    return self->name && self->cache ? PyList_Append(self->cache, self->name) : -1;
}
static int Box_traverse(Box *self, visitproc visit, void *arg) ${T}
{
    ${visit}
    return 0;
}
static int Box_clear(Box *self) { Py_CLEAR(self->name); Py_CLEAR(self->cache); Py_CLEAR(self->payload); return 0; }
static void Box_dealloc(Box *self) { PyObject_GC_UnTrack(self); Box_clear(self); Py_TYPE(self)->tp_free(self); }
static PyTypeObject Box_Type = {
    PyVarObject_HEAD_INIT(NULL, 0) "m.Box", sizeof(Box), .tp_flags = Py_TPFLAGS_HAVE_GC, .tp_new = PyType_GenericNew,
    .tp_init = (initproc)Box_init, .tp_traverse = (traverseproc)Box_traverse, .tp_clear = (inquiry)Box_clear,
    .tp_dealloc = (destructor)Box_dealloc,
};
PyTypeObject Marker_Type = { PyVarObject_HEAD_INIT(NULL, 0) "m.Marker", sizeof(PyObject) };
static PyModuleDef m_def = { PyModuleDef_HEAD_INIT, "m", NULL, -1 };
PyMODINIT_FUNC PyInit_m(void)
{
    PyObject *m = PyModule_Create(&m_def);
    if (m && PyModule_AddType(m, &Box_Type) < 0)
        Py_CLEAR(m);
    return m;
}
`;
}

export const FIELD_CASES = [
  twins(
    "no traverse",
    box("", `HPyField value; ${T}\n`, `${made(STORE("value"))}<<<===${traverse("HPy_VISIT(&self->value);")}>>>`),
    KEEPS,
  ),
  twins(
    "an array of structs, through a macro",
    box(
      "#define ROWS 3\ntypedef struct { HPyField key, value; } Row;\n#define SEE(f) HPy_VISIT(&row->f)",
      "Row rows[ROWS];",
      made(STORE("rows[2].value")) +
        marked(
          traverse(
            "for (Row *row = self->rows; row < self->rows + ROWS; row++) {\n        SEE(key);<<<===\n        SEE(value);>>>\n    }",
          ),
        ),
    ),
    KEEPS,
  ),
  twins(
    "a loop that stops short",
    box(
      "",
      "HPyField slots[4];",
      made(STORE("slots[3]")) +
        marked(traverse("for (int i = 0; i < <<<3===4>>>; i++)\n        HPy_VISIT(&self->slots[i]);")),
    ),
    KEEPS,
  ),
  twins(
    "an array on the heap",
    box(
      "",
      "HPyField name; HPyField *items, *cursor; HPy_ssize_t size;",
      made(`self->items = calloc(nargs, sizeof(HPyField));
    self->cursor = self->items;
    self->size = nargs;
    if (self->items)
        ${STORE("items[0]")}`) +
        destroy("    free(self->items);") +
        marked(
          traverse(
            "HPy_VISIT(&self->name);<<<===\n    for (HPy_ssize_t i = 0; self->items && i < self->size; i++)\n        HPy_VISIT((self->items + i));>>>",
          ),
        ),
    ),
    KEEPS,
  ),
  twins(
    "a local table of fields",
    box(
      "",
      "HPyField a, b, c;",
      made(STORE("c")) +
        marked(
          traverse(
            "HPyField *all[] = { &self->a, &self->b<<<===, &self->c>>> };\n    for (size_t i = 0; i < sizeof all / sizeof *all; i++)\n        HPy_VISIT(all[i]);",
          ),
        ),
    ),
    KEEPS,
  ),
  twins(
    "an inherited field",
    familyModule(`typedef struct { HPyField parent; } Base;
typedef struct { Base base; HPyField extra; } Kid;
HPyType_HELPERS(Kid)
${traverse("HPy_VISIT(&self->parent);", "Base")}
${marked(traverse("HPy_VISIT(&self->extra);<<<===\n    HPy_VISIT(&((Base *)object)->parent);>>>", "Kid"))}
HPyDef_METH(Kid_set, "set", HPyFunc_O)
static HPy Kid_set_impl(HPyContext *ctx, HPy h, HPy arg)
{
    HPyField_Store(ctx, h, &Kid_AsStruct(ctx, h)->base.parent, arg);
    ${NONE}
}`),
    holdsAndReleases("b = m.Kid(); b.set(o)"),
  ),
  twins(
    "any object in a C API field",
    capi(
      'if (!PyArg_ParseTuple(args, "O", &payload))\n        return -1;\n    Py_XSETREF(self->payload, Py_NewRef(payload));',
      "<<<(void)self;===Py_VISIT(self->payload);>>>",
    ),
    KEEPS,
  ),
  twins(
    "a C API field that holds a dict, or only a string",
    capi(
      'if (!PyArg_ParseTuple(args, "O!", &<<<PyDict===PyUnicode>>>_Type, &payload))\n        return -1;\n    Py_INCREF(payload);\n    Py_XSETREF(self->payload, payload);',
      "(void)self;",
    ),
    "raises(TypeError, m.Box, 1)",
  ),
  twins(
    "a local copy of a field",
    box(
      "",
      "HPyField value, spare;",
      made(STORE("spare")) +
        traverse("HPy_VISIT(&self->value);\n    HPy_VISIT(&self->spare);") +
        GET +
        method(
          "peek",
          `<<<HPyField kept = self->spare; ${M}
    if (HPyField_IsNull(kept))
        ${NONE}
    return HPyField_Load(ctx, h, kept);===HPyField *kept = &self->spare;
    if (HPyField_IsNull(*kept))
        ${NONE}
    return HPyField_Load(ctx, h, *kept);>>>`,
        ),
    ),
    holdsAndReleases("b = m.Box(o)\nassert b.peek() is o\nsteady(o, b.peek)"),
  ),
  twins(
    "a swap through a local field",
    box(
      "",
      "HPyField value, spare;",
      made(STORE("spare")) +
        traverse("HPy_VISIT(&self->value);\n    HPy_VISIT(&self->spare);") +
        method(
          "swap",
          `<<<HPyField kept = self->value; ${M}\n    self->value = self->spare;\n    self->spare = kept;\n    ===>>>${NONE}`,
        ),
    ),
    holdsAndReleases("b = m.Box(o); b.swap()\nsteady(o, b.swap)"),
  ),
  twins(
    "a field with static storage",
    box(
      "<<<static HPyField last;===>>>",
      "HPyField value;",
      VALUE +
        method(
          "keep",
          `HPyField_Store(ctx, h, &<<<last===self->value>>>, arg); ${M}\n    return HPyField_Load(ctx, h, <<<last===self->value>>>);`,
        ),
    ),
    "assert m.Box(1).keep(2) == 2",
  ),
  twins(
    "a local field that is stored to",
    box(
      "",
      "HPyField value;",
      VALUE +
        method(
          "echo",
          `<<<HPyField tmp = HPyField_NULL; ${M}
    HPyField_Store(ctx, h, &tmp, arg);
    HPy result = HPyField_Load(ctx, h, tmp);
    return result;===const HPyField empty = HPyField_NULL;
    if (HPyField_IsNull(self->value))
        self->value = empty;
    return HPy_Dup(ctx, arg);>>>`,
        ),
    ),
    "b = m.Box(1); o = Obj()\nassert b.echo(o) is o\nsteady(o, lambda: b.echo(o))",
  ),
  twins(
    "a copy of the whole struct",
    box(
      "",
      "long n; char tag[4]; HPyField value;",
      VALUE + cloned(`<<<*copy = *self; ${M}===${COPY("value")}\n    HPy_Close(ctx, v);>>>`),
    ),
    CLONES,
  ),
  twins(
    "memcpy of an array",
    box(
      "",
      "HPyField slots[2];",
      made(STORE("slots[1]")) +
        traverse("HPy_VISIT(&self->slots[0]);\n    HPy_VISIT(&self->slots[1]);") +
        cloned(
          `<<<memcpy(copy->slots, self->slots, sizeof(self->slots)); ${M}===${COPY("slots[1]")}\n    HPy_Close(ctx, v);>>>`,
        ),
    ),
    CLONES,
  ),
  twins(
    "the wrong owner",
    box("", "HPyField value;", VALUE + cloned(`${COPY("value", "<<<h===result>>>")} ${M}\n    HPy_Close(ctx, v);`)),
    CLONES,
  ),
  twins(
    "the wrong owner, through a helper",
    box(
      "static void put(HPyContext *ctx, HPy owner, HPyField *field, HPy value) { HPyField_Store(ctx, owner, field, value); }",
      "HPyField value;",
      made(`put(ctx, <<<cls===h>>>, &self->value, args[0]); ${M}`) + traverse("HPy_VISIT(&self->value);"),
    ),
    KEEPS,
  ),
  twins(
    "a block that is not zeroed",
    box(
      "",
      "HPyField *items;",
      made(`self->items = malloc(2 * sizeof(HPyField));
    if (self->items) {
        <<<===self->items[0] = self->items[1] = HPyField_NULL;
        >>>${STORE("items[1]")} ${M}
    }`) +
        destroy("    free(self->items);") +
        traverse("for (int i = 0; self->items && i < 2; i++)\n        HPy_VISIT(&self->items[i]);"),
    ),
    KEEPS,
  ),
  twins(
    "the new tail of a grown array",
    box(
      "",
      "HPyField *items; int count;",
      made("") +
        method(
          "add",
          `HPyField *grown = realloc(self->items, (self->count + 1) * sizeof *grown);
    if (!grown)
        return HPyErr_NoMemory(ctx);
    <<<===memset(grown + self->count, 0, sizeof *grown);
    >>>self->items = grown;
    HPyField_Store(ctx, h, &self->items[self->count++], arg); ${M}
    ${NONE}`,
        ) +
        destroy("    free(self->items);") +
        traverse("for (int i = 0; i < self->count; i++)\n        HPy_VISIT(&self->items[i]);"),
    ),
    holdsAndReleases("b = m.Box()\nfor i in range(40): b.add(o)"),
  ),
  twins(
    "a field's bits as a pointer",
    box(
      "",
      "HPyField value;",
      VALUE +
        method(
          "size",
          `<<<Py_ssize_t n = PyObject_Length((PyObject *)self->value._i); ${M}===HPy v = HPyField_Load(ctx, h, self->value);
    Py_ssize_t n = HPy_Length(ctx, v);
    HPy_Close(ctx, v);>>>
    return n < 0 ? HPy_NULL : HPyLong_FromSsize_t(ctx, n);`,
        ),
      HYBRID,
    ),
    "o = [1, 2]; b = m.Box(o)\nassert b.size() == 2\nsteady(o, b.size)",
  ),
  twins(
    "a field given to a format",
    box(
      "",
      "HPyField value;",
      VALUE +
        method(
          "pair",
          `<<<return HPy_BuildValue(ctx, "(Oi)", self->value, 1); ${M}===HPy v = HPyField_Load(ctx, h, self->value), pair = HPy_BuildValue(ctx, "(Oi)", v, 1);
    HPy_Close(ctx, v);
    return pair;>>>`,
        ),
    ),
    "o = Obj(); b = m.Box(o)\nassert b.pair() == (o, 1)\nsteady(o, b.pair)",
  ),
  twins(
    "a legacy member on a field",
    box(
      "#include <structmember.h>",
      "PyObject_HEAD HPyField value;",
      `${VALUE}
static PyMemberDef members[] = {
<<<    {"value", T_OBJECT, offsetof(Box, value), READONLY, "What it holds"}, ${M}
===>>>    {NULL}
};
static PyType_Slot slots[] = { {Py_tp_members, members}, {0, NULL} };`,
      HYBRID,
    ).replace(".defines = Box_defines,", ".defines = Box_defines, .legacy_slots = slots,"),
    holdsAndReleases("b = m.Box(o)\nassert getattr(b, 'value', o) is o"),
  ),
];
