// Model-written and model-labelled modules, each in a wrong and a right form: `<<<wrong===right>>>` marks where they differ.
import { twins } from "../rules/references/twins";
import { capiModule, hpyFunction } from "./modules";

const fn = (parameters, body) => `static PyObject *f_run(PyObject *module, ${parameters}) {\n${body}\n}`;
const one = (body) => capiModule(fn("PyObject *arg", body));
const many = (body, top = "") => capiModule(`${top}\n${fn("PyObject *args", body)}`);

const dealloc = (body) => `static void s_tp_dealloc(T *self) {
    PyTypeObject *type = Py_TYPE(self);
    ${body}
    type->tp_free(self);
    Py_DECREF(type);
}`;
const PUT =
  "static PyObject *m_put(T *self, PyObject *arg) { Py_XSETREF(self->item, Py_NewRef(arg)); Py_RETURN_NONE; }";
const CLEARS = dealloc("Py_CLEAR(self->item);");
const holder = (code, options) => capiModule(code, "PyObject *item;", options);

/** The rule that a run reports, what the pair needs of the scenario, and its text. */
const ROWS = [
  [
    "leak",
    "arguments of three different types",
    many(`PyObject *list, *table, *key;
if (!PyArg_ParseTuple(args, "O!O!U", &PyList_Type, &list, &PyDict_Type, &table, &key)) return NULL;
PyObject *copy = PyList_AsTuple(list);
if (!copy) return NULL;
int status = PyDict_SetItem(table, key, copy);
<<<===Py_DECREF(copy);>>>
return status < 0 ? NULL : Py_NewRef(Py_None);`),
  ],
  [
    "leak",
    "a word that the C knows",
    many(`const char *mode;
if (!PyArg_ParseTuple(args, "s", &mode)) return NULL;
PyObject *list = PyList_New(0);
if (!list || strcmp(mode, "strict") != 0) return list;
<<<===Py_DECREF(list);>>>
return PyErr_Format(PyExc_ValueError, "not yet");`),
  ],
  [
    "leak",
    "a keyword-only flag",
    capiModule(
      fn(
        "PyObject *args, PyObject *kw",
        `static char *names[] = {"item", "twice", NULL};
PyObject *item; int twice = 0;
if (!PyArg_ParseTupleAndKeywords(args, kw, "O|$p", names, &item, &twice)) return NULL;
<<<if (twice) Py_INCREF(item);===>>>
return twice ? PyTuple_Pack(2, item, item) : Py_NewRef(item);`,
      ),
    ),
  ],
  [
    "borrowed-release",
    "a dict with the right keys",
    one(`if (!PyDict_Check(arg)) return PyErr_Format(PyExc_TypeError, "a dict");
PyObject *width = PyDict_GetItemString(arg, "width");
if (!width) return PyErr_Format(PyExc_KeyError, "width");
double value = PyFloat_AsDouble(width);
<<<Py_DECREF(width);===>>>
return value == -1 && PyErr_Occurred() ? NULL : PyFloat_FromDouble(value);`),
  ],
  [
    "unchecked-downcast",
    "a list with a wrong item",
    one(`if (!PyList_Check(arg)) return PyErr_Format(PyExc_TypeError, "a list");
Py_ssize_t total = 0;
for (Py_ssize_t i = 0; i < PyList_GET_SIZE(arg); i++) {
    PyObject *row = PyList_GET_ITEM(arg, i);
    <<<===if (!PyTuple_Check(row)) return PyErr_Format(PyExc_TypeError, "a tuple");>>>
    total += PyTuple_GET_SIZE(row);
}
return PyLong_FromSsize_t(total);`),
  ],
  [
    "invalid-memory-access",
    "the number at a bound",
    many(`static const int days[12] = {31, 28};
int month;
if (!PyArg_ParseTuple(args, "i", &month)) return NULL;
if (month < 0 || month <<<>===>=>>> 12) return PyErr_Format(PyExc_ValueError, "no such month");
return PyLong_FromLong(days[month]);`),
  ],
  [
    "error-without-exception",
    "a converter",
    many(
      `long size;
if (!PyArg_ParseTuple(args, "O&", even, &size)) return NULL;
return PyLong_FromLong(size);`,
      `static int even(PyObject *object, void *out) {
    long value = PyLong_AsLong(object);
    if (value == -1 && PyErr_Occurred()) return 0;
    if (value % 2) { <<<===PyErr_SetString(PyExc_ValueError, "odd");>>> return 0; }
    *(long *)out = value;
    return 1;
}`,
    ),
  ],
  [
    "use-after-release",
    "a global that a dying value reads",
    capiModule(`static PyObject *current;
static PyObject *f_set(PyObject *module, PyObject *arg) {
    <<<Py_XDECREF(current); current = Py_NewRef(arg);===Py_XSETREF(current, Py_NewRef(arg));>>>
    Py_RETURN_NONE;
}
static PyObject *f_get(PyObject *module, PyObject *unused) { return Py_NewRef(current ? current : Py_None); }`),
  ],
  [
    "unchecked-null",
    "a function called before its set-up",
    capiModule(`static PyObject *hook;
static PyObject *f_set(PyObject *module, PyObject *arg) { Py_XSETREF(hook, Py_NewRef(arg)); Py_RETURN_NONE; }
static PyObject *f_fire(PyObject *module, PyObject *unused) {
    <<<===if (!hook) Py_RETURN_NONE;>>>
    return Py_NewRef(hook);
}`),
  ],
  [
    "field-not-traversed",
    "a cycle through a field that traverse skips",
    capiModule(
      `${PUT}
static int s_tp_traverse(T *self, visitproc visit, void *arg) { Py_VISIT(Py_TYPE(self)); <<<===Py_VISIT(self->item);>>> return 0; }
static int s_tp_clear(T *self) { Py_CLEAR(self->item); return 0; }
${dealloc("PyObject_GC_UnTrack(self); s_tp_clear(self);")}`,
      "PyObject *item;",
    ),
  ],
  [
    "allocator-mismatch",
    "a subclass",
    capiModule(
      `static void s_tp_dealloc(T *self) {
    PyTypeObject *type = Py_TYPE(self);
    <<<PyObject_Free(self);===type->tp_free(self);>>>
    Py_DECREF(type);
}`,
      "int n;",
      { flags: "Py_TPFLAGS_BASETYPE" },
    ),
  ],
  [
    "leak",
    "an instance that only a function makes",
    holder(
      `${dealloc("<<<===Py_CLEAR(self->item);>>>")}
static PyObject *f_wrap(PyObject *module, PyObject *arg) {
    T *made = (T *)TType->tp_alloc(TType, 0);
    if (made) made->item = Py_NewRef(arg);
    return (PyObject *)made;
}`,
      { flags: "Py_TPFLAGS_DISALLOW_INSTANTIATION" },
    ),
  ],
  [
    "double-release",
    "a method of such an instance",
    holder(
      `${CLEARS}
static PyObject *m_get(T *self, PyObject *unused) { return <<<self->item===Py_NewRef(self->item)>>>; }
static PyObject *f_wrap(PyObject *module, PyObject *arg) {
    T *made = (T *)TType->tp_alloc(TType, 0);
    if (made) made->item = Py_NewRef(arg);
    return (PyObject *)made;
}`,
      { flags: "Py_TPFLAGS_DISALLOW_INSTANTIATION" },
    ),
  ],
  [
    "invalid-memory-access",
    "the other operand of a rare slot",
    capiModule(
      `static PyObject *s_nb_remainder(PyObject *left, PyObject *right) {
    if (!PyObject_TypeCheck(left, TType)<<<=== || !PyObject_TypeCheck(right, TType)>>>) Py_RETURN_NOTIMPLEMENTED;
    return PyFloat_FromDouble(((T *)left)->x + ((T *)right)->x);
}`,
      "double x;",
    ),
  ],
  [
    "unchecked-null",
    "an empty instance",
    holder(`${PUT}\n${CLEARS}
static PyObject *m_peek(T *self, PyObject *unused) { return Py_NewRef(<<<self->item===self->item ? self->item : Py_None>>>); }`),
  ],
  [
    "invalid-memory-access",
    "a container that grows",
    capiModule(
      `static PyObject *m_push(T *self, PyObject *args) {
    int value;
    if (!PyArg_ParseTuple(args, "i", &value)) return NULL;
    if (self->used == self->room) {
        int *grown = PyMem_Realloc(self->values, (self->room + 8)<<<=== * sizeof(int)>>>);
        if (!grown) return PyErr_NoMemory();
        self->values = grown;
        self->room += 8;
    }
    self->values[self->used++] = value;
    Py_RETURN_NONE;
}
${dealloc("PyMem_Free(self->values);")}`,
      "int *values; int used, room;",
    ),
  ],
  [
    "dealloc-clobbers-exception",
    "a callback that a method stored",
    holder(`${PUT}
${dealloc(`<<<===PyObject *type_, *value, *traceback; PyErr_Fetch(&type_, &value, &traceback);>>>
    if (self->item) { Py_XDECREF(PyObject_CallNoArgs(self->item)); PyErr_Clear(); }
    <<<===PyErr_Restore(type_, value, traceback);>>>
    Py_CLEAR(self->item);`)}`),
  ],
  [
    "base-not-embedded",
    "a derived struct that lies over its base's",
    capiModule(
      `typedef struct { <<<PyObject_HEAD===T base;>>> PyObject *label; } D;
static PyType_Slot derived_slots[] = {{0}};
static PyType_Spec derived = {"m.D", sizeof(D), 0, Py_TPFLAGS_DEFAULT, derived_slots};`,
      "long count;",
      {
        flags: "Py_TPFLAGS_BASETYPE",
        exec: `PyObject *made = PyType_FromSpecWithBases(&derived, (PyObject *)TType);
    int status = made ? PyModule_AddType(module, (PyTypeObject *)made) : -1;
    Py_XDECREF(made);
    if (status < 0) return -1;`,
      },
    ),
  ],
  [
    "member-type-mismatch",
    "a member of the wrong kind",
    capiModule(
      `static PyMemberDef s_tp_members[] = {{"size", <<<T_INT===T_PYSSIZET>>>, offsetof(T, size)}, {NULL}};`,
      "Py_ssize_t size;",
    ),
  ],
  ["removed-api", "a function that this Python lacks", one("<<<PyOS_InitInterrupts();===>>> Py_RETURN_NONE;")],
  [
    "handle-identity",
    "one object under two handles",
    hpyFunction("return HPyBool_FromBool(ctx, <<<arg._i == ctx->h_None._i===HPy_Is(ctx, arg, ctx->h_None)>>>);"),
  ],
  [
    "leak",
    "an HPy argument that is read by its attributes",
    hpyFunction(`if (nargs != 2) { HPyErr_SetString(ctx, ctx->h_TypeError, "two"); return HPy_NULL; }
long scale = HPyLong_AsLong(ctx, args[1]);
if (scale == -1 && HPyErr_Occurred(ctx)) return HPy_NULL;
HPy size = HPy_GetAttr_s(ctx, args[0], "size");
if (HPy_IsNull(size)) return HPy_NULL;
long value = HPyLong_AsLong(ctx, size);
if (value == -1 && HPyErr_Occurred(ctx)) { HPy_Close(ctx, size); return HPy_NULL; }
<<<===HPy_Close(ctx, size);>>>
return HPyLong_FromLong(ctx, value > scale);`),
  ],
  [
    "data-race",
    "two threads that leave the GIL",
    many(`<<<static ===>>>long total;
long n, result;
if (!PyArg_ParseTuple(args, "l", &n)) return NULL;
Py_BEGIN_ALLOW_THREADS
total = n & 7;
result = total;
Py_END_ALLOW_THREADS
return PyLong_FromLong(result);`),
  ],
  [
    "use-after-release",
    "an item whose list is replaced",
    one(`PyObject *fast = PySequence_Fast(arg, "a sequence");
if (!fast) return NULL;
PyObject *first = PySequence_Fast_GET_SIZE(fast) ? PySequence_Fast_GET_ITEM(fast, 0) : Py_None;
<<<Py_DECREF(fast); Py_INCREF(first);===Py_INCREF(first); Py_DECREF(fast);>>>
return first;`),
  ],
  [
    "signature-mismatch",
    "a convention that CPython refuses",
    capiModule(
      `static PyObject *count(PyObject *module, PyObject *items, PyObject *names) { return Py_NewRef(items); }
static PyMethodDef more[] = {{"count", (PyCFunction)(void *)count, <<<===METH_VARARGS | >>>METH_KEYWORDS}, {NULL}};`,
      undefined,
      { exec: "if (PyModule_AddFunctions(module, more) < 0) return -1;" },
    ),
  ],
  [
    "leak",
    "a borrowed pointer that traverse rightly skips",
    capiModule(
      `static PyObject *kept;
static PyObject *m_put(T *self, PyObject *arg) {
    Py_XSETREF(kept, Py_NewRef(arg));
    self->item = <<<Py_NewRef(arg)===arg>>>;
    Py_RETURN_NONE;
}
static int s_tp_traverse(T *self, visitproc visit, void *arg) { Py_VISIT(Py_TYPE(self)); return 0; }`,
      "PyObject *item;",
    ),
  ],
  [
    "leak",
    "an argument that a format takes apart",
    one(`PyObject *name; double weight;
if (!PyTuple_Check(arg)) return PyErr_Format(PyExc_TypeError, "a tuple");
if (!PyArg_ParseTuple(arg, "Ud", &name, &weight)) return NULL;
return Py_BuildValue(<<<"O"==="N">>>, PyFloat_FromDouble(weight));`),
  ],
];

export const PAIRS = ROWS.map(([rule, needs, text]) => ({ rule, ...twins(needs, text, "") }));
