// References that leave the function's own variables: for unseen code, plain memory, a recursion or a helper. Each module is
// correct and must draw nothing. Without its `MUTANT(…)`, it must draw the stated rule in the stated function.
import { describe, expect, test } from "vitest";
import { findingsIn } from "../harness";
import { attribute, capi, capiBox } from "./modules";

const JOB = `typedef struct { PyObject *call, *data; } Job;
static Job *job_new(PyObject *call, PyObject *data)
{
    Job *job = malloc(sizeof *job);
    if (job) { job->call = Py_NewRef(call); job->data = Py_NewRef(data); }
    return job;
}
`;

const TABLE = `typedef struct { PyObject *key; } Entry;
typedef struct { PyObject_HEAD Entry *entries; Py_ssize_t used; } Table;
void drop_key(Entry *entry) { Py_CLEAR(entry->key); }
`;

const AS_TABLE = "Table *table = (Table *)module;";

const CASES: Record<string, [text: string, wanted?: string]> = {
  "unseen code that one path shows to borrow": [
    capi(
      `${attribute("a")}
    lib_look(1, 2, a);
    if (arg == Py_None) { MUTANT(Py_DECREF(a);) return PyErr_Format(PyExc_ValueError, "empty"); }
    else { Py_DECREF(a); Py_RETURN_NONE; }`,
      "void lib_look(int, int, PyObject *);",
    ),
    "leak f",
  ],
  "unseen code that may take a reference over only when it succeeds": [
    capi(
      `${attribute("a")}
    if (lib_add(a)) { Py_DECREF(a); return PyErr_NoMemory(); }
    Py_RETURN_NONE;`,
      "int lib_add(PyObject *);",
    ),
  ],
  "unseen code that is given a parsed argument elsewhere": [
    capi(
      `PyObject *first;
    if (!PyArg_ParseTuple(args, "O", &first)) return NULL;
    int size = lib_size(first);
    PyObject *text = PyObject_Str(first);
    if (!text) return NULL;
    size += lib_size(text);
    MUTANT(Py_DECREF(text);)
    return PyLong_FromLong(size);`,
      "int lib_size(PyObject *);",
    ),
    "leak f",
  ],
  "a loan that unseen code has looked at": [
    capi(
      "if (lib_size(arg) < 0) return NULL;\n    MUTANT(Py_INCREF(arg);)\n    return arg;",
      "int lib_size(PyObject *);",
    ),
    "borrowed-return f",
  ],
  "a reference that is taken for unseen code after the call": [
    capi("if (lib_keep(arg) < 0) return NULL;\n    Py_INCREF(arg);\n    Py_RETURN_NONE;", "int lib_keep(PyObject *);"),
  ],
  "an unseen constructor": [
    capi(
      "PyObject *made = Shape_New(4);\n    if (!made) return NULL;\n    MUTANT(Py_DECREF(made);)\n    Py_RETURN_NONE;",
      "PyObject *Shape_New(int);",
    ),
    "leak f",
  ],
  "a variadic helper with a format": [
    capi(
      `${attribute("a")}
    complain("bad %R", a);
    MUTANT(Py_DECREF(a);)
    return NULL;`,
      "static void complain(const char *format, ...) { va_list rest; va_start(rest, format); PyErr_FormatV(PyExc_ValueError, format, rest); va_end(rest); }",
    ),
    "leak f",
  ],
  "a pointer whose targets all borrow": [
    capi(
      `${attribute("a")}
    Py_ssize_t size = sizers[a == Py_None](a);
    MUTANT(Py_DECREF(a);)
    return size < 0 ? NULL : PyLong_FromSsize_t(size);`,
      `static Py_ssize_t whole(PyObject *o) { return PyObject_Size(o); }
static Py_ssize_t none(PyObject *o) { return 0; }
static Py_ssize_t (*const sizers[])(PyObject *) = {whole, none};`,
    ),
    "leak f",
  ],
  "a function that calls itself": [
    capi(
      "return nest(3);",
      `static PyObject *nest(int depth)
{
    if (depth == 0) return PyList_New(0);
    PyObject *inner = nest(depth - 1);
    if (!inner) return NULL;
    PyObject *outer = PyTuple_Pack(1, inner);
    MUTANT(Py_DECREF(inner);)
    return outer;
}`,
    ),
    "leak nest",
  ],
  "two functions that call each other": [
    capi(
      "return odd(3);",
      `static PyObject *odd(int depth);
static PyObject *even(int depth)
{
    if (depth == 0) return PyList_New(0);
    PyObject *inner = odd(depth - 1);
    MUTANT(if (!inner) return NULL;)
    PyObject *outer = PyTuple_Pack(1, inner);
    Py_DECREF(inner);
    return outer;
}
static PyObject *odd(int depth) { return depth == 0 ? PyDict_New() : even(depth - 1); }`,
    ),
    "unchecked-null even",
  ],
  "a helper that gives a marker in place of an object when told to": [
    capi(
      `Mode mode = {arg != Py_None};
    PyObject *result = make(&mode);
    if (!result) return NULL;
    if (mode.builds) Py_DECREF(result);
    Py_RETURN_NONE;`,
      "typedef struct { int builds; } Mode;\nstatic PyObject *make(Mode *mode) { return mode->builds ? PyList_New(0) : (PyObject *)1; }",
    ),
  ],
  "a helper that says through a flag that it gave nothing": [
    capi(
      `int invalid = 0;
    PyObject *number = parse(arg, &invalid);
    if (!invalid) return number;
    return PyObject_Str(arg);`,
      "static PyObject *parse(PyObject *o, int *invalid) { if (PyLong_Check(o)) return PyNumber_Negative(o); *invalid = 1; return NULL; }",
    ),
  ],
  "a key that stays in its table": [
    capi(
      `${AS_TABLE}
    PyObject *key = table->entries[table->used / 2].key, *pair = PyTuple_New(1);
    if (!pair) return NULL;
    MUTANT(Py_INCREF(key);)
    PyTuple_SET_ITEM(pair, 0, key);
    return pair;`,
      TABLE,
    ),
    "borrowed-release f",
  ],
  "a key that is popped from its table": [
    capi(
      `${AS_TABLE}
    PyObject *pair = PyTuple_New(1);
    if (!pair) return NULL;
    PyTuple_SET_ITEM(pair, 0, table->entries[table->used - 1].key);
    shrink(table);
    return pair;`,
      `${TABLE}static void shrink(Table *table) { table->used--; }`,
    ),
  ],
  "an item that is released and then written over": [
    capi(
      `PyObject *pair = Py_BuildValue("(i)", 1000);
    if (!pair) return NULL;
    Py_DECREF(PyTuple_GET_ITEM(pair, 0));
    PyTuple_SET_ITEM(pair, 0, Py_NewRef(arg));
    return pair;`,
    ),
  ],
  "a field or else a default": [
    capiBox({
      method:
        "PyObject *result = self->other ? self->other : Py_None;\n    MUTANT(Py_INCREF(result);)\n    return result;",
    }),
    "borrowed-return Box_f",
  ],
  "two loans that are held at once": [
    capi(
      `PyObject *key = PyTuple_GetItem(args, 0), *value = key ? PyTuple_GetItem(args, 1) : NULL;
    if (!value) return NULL;
    MUTANT(Py_INCREF(key);)
    Py_INCREF(value);
    PyObject *sum = PyNumber_Add(key, value);
    Py_DECREF(key);
    Py_DECREF(value);
    return sum;`,
    ),
    "borrowed-release f",
  ],
  "a helper's variable that holds its argument or a new object": [
    capi(
      "return shown(arg);",
      `static PyObject *shown(PyObject *from)
{
    PyObject *text = from;
    if (PyUnicode_Check(from)) { MUTANT(Py_INCREF(text);) }
    else if (!(text = PyObject_Str(from))) return NULL;
    PyObject *result = PyObject_Repr(text);
    Py_DECREF(text);
    return result;
}`,
    ),
    "borrowed-release shown",
  ],
  "a store two helpers down": [
    capiBox(
      { method: "outer(self, arg);\n    Py_RETURN_NONE;" },
      `static void inner(Box *box, PyObject *o) { MUTANT(Py_INCREF(o);) Py_XSETREF(box->other, o); }
static void outer(Box *box, PyObject *o) { inner(box, o); }`,
    ),
    "borrowed-release inner",
  ],
  "a helper that fills its caller's struct": [
    capi(
      "Cursor cursor;\n    open_on(&cursor, arg);\n    shut(&cursor);\n    Py_RETURN_NONE;",
      `typedef struct { PyObject *source; } Cursor;
static void open_on(Cursor *cursor, PyObject *o) { cursor->source = o; MUTANT(Py_INCREF(o);) }
static void shut(Cursor *cursor) { Py_DECREF(cursor->source); }`,
    ),
    "borrowed-release open_on",
  ],
  "a struct that is returned with a reference in it": [
    capi(
      "Answer answer = ask(arg);\n    return answer.text;",
      "typedef struct { PyObject *text; int size; } Answer;\nstatic Answer ask(PyObject *o) { Answer answer; answer.text = PyObject_Str(o); answer.size = 1; return answer; }",
    ),
  ],
  "a plain struct that is freed": [
    capi(
      "Job *job = job_new(module, arg);\n    if (!job) return PyErr_NoMemory();\n    job_free(job);\n    Py_RETURN_NONE;",
      `${JOB}static void job_free(Job *job) { Py_DECREF(job->call); MUTANT(Py_DECREF(job->data);) free(job); }`,
    ),
    "leak job_free",
  ],
  "a plain struct whose caller has taken a member out": [
    capi(
      "Job *job = job_new(module, arg);\n    if (!job) return PyErr_NoMemory();\n    PyObject *data = job->data;\n    job_free(job);\n    return data;",
      `${JOB}static void job_free(Job *job) { Py_DECREF(job->call); free(job); }`,
    ),
  ],
  "a module's state": [
    `#include <Python.h>
typedef struct { PyObject *names; } State;
static int set_up(PyObject *module) { State *state = PyModule_GetState(module); return (state->names = PyDict_New()) ? 0 : -1; }
static int clear(PyObject *module) { State *state = PyModule_GetState(module); MUTANT(Py_CLEAR(state->names);) return 0; }
static PyModuleDef_Slot slots[] = {{Py_mod_exec, set_up}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, sizeof(State), NULL, slots, NULL, clear};
PyMODINIT_FUNC PyInit_m(void) { return PyModuleDef_Init(&definition); }`,
    "leak clear",
  ],
  "a field that a method empties": [
    capiBox({
      method: `MUTANT(if (!self->other) Py_RETURN_NONE;)
    PyObject *other = self->other;
    self->other = NULL;
    Py_DECREF(other);
    Py_RETURN_NONE;`,
    }),
    "unchecked-null Box_f",
  ],
  "a failure that goes straight into a field": [
    capiBox({
      method:
        "Py_XSETREF(self->other, PyList_New(0));\n    MUTANT(if (!self->other) return NULL;)\n    Py_RETURN_NONE;",
    }),
    "error-without-exception Box_f",
  ],
  "an index that the caller has checked": [
    capi(
      `Py_ssize_t index = PyTuple_GET_SIZE(args) / 2;
    if (index >= PyTuple_GET_SIZE(args)) Py_RETURN_NONE;
    PyObject *item = at(args, index);
    Py_INCREF(item);
    return item;`,
      `static PyObject *at(PyObject *tuple, Py_ssize_t index)
{
    if (index < PyTuple_GET_SIZE(tuple)) return PyTuple_GET_ITEM(tuple, index);
    PyErr_SetString(PyExc_IndexError, "too far");
    return NULL;
}`,
    ),
  ],
  "an unsigned count that is zero only with an exception": [
    capi(
      "if (!filled()) return NULL;\n    Py_RETURN_NONE;",
      'static size_t filled(void) { char c; size_t count = fread(&c, 1, 1, stdin); if (count <= 0) { PyErr_SetString(PyExc_EOFError, ""); return 0; } return count; }',
    ),
  ],
  "an optional attribute that is not there": [
    capi(`PyObject *found;
    if (_PyObject_LookupAttr(module, arg, &found) < 0) return NULL;
    MUTANT(if (!found) Py_RETURN_NONE;)
    Py_DECREF(found);
    Py_RETURN_TRUE;`),
    "unchecked-null f",
  ],
  "a path that a converter gives": [
    capi(
      "PyObject *path;\n    if (!PyUnicode_FSConverter(arg, &path)) return NULL;\n    MUTANT(Py_DECREF(path);)\n    Py_RETURN_NONE;",
    ),
    "leak f",
  ],
  "a slot that is called directly": [
    capi(`${attribute("a")}
    Py_hash_t hash = PyBaseObject_Type.tp_hash(a);
    MUTANT(Py_DECREF(a);)
    return PyLong_FromSsize_t(hash);`),
    "leak f",
  ],
  "a struct that is given up on when half filled": [
    capi(
      `Job *job = malloc(sizeof *job);
    if (!job) return PyErr_NoMemory();
    if (!(job->call = PyObject_Str(arg))) { free(job); return NULL; }
    if (!(job->data = PyObject_Repr(arg))) { MUTANT(Py_DECREF(job->call);) free(job); return NULL; }
    return PyCapsule_New(job, NULL, NULL);`,
      "typedef struct { PyObject *call, *data; } Job;",
    ),
    "leak f",
  ],
  "a helper that gives its argument or a copy": [
    capi(
      "PyObject *text = as_text(arg);\n    if (!text) return NULL;\n    lib_keep(text);\n    Py_DECREF(text);\n    Py_RETURN_NONE;",
      "int lib_keep(PyObject *);\nstatic PyObject *as_text(PyObject *o) { if (!PyUnicode_Check(o)) return PyObject_Str(o); MUTANT(Py_INCREF(o);) return o; }",
    ),
    "borrowed-return as_text",
  ],
  "optional out-parameters that are emptied on failure": [
    capi(
      "PyObject *text = NULL;\n    int status = show(arg, &text);\n    Py_XDECREF(text);\n    return status < 0 ? NULL : PyLong_FromLong(0);",
      `static int show(PyObject *o, PyObject **text)
{
    if (o == Py_None) { PyErr_SetNone(PyExc_ValueError); if (text) *text = NULL; return -1; }
    if (text) *text = Py_NewRef(o);
    return 0;
}`,
    ),
  ],
  "a flag that says whether a helper took a reference": [
    capi(
      `int copied = 0;
    const char *word = NULL;
    PyObject *given = PyTuple_GET_SIZE(args) ? PyTuple_GET_ITEM(args, 0) : NULL;
    if (given) pin(given, &word, &copied);
    fflush(NULL);
    if (!copied) Py_XDECREF(given);
    Py_RETURN_NONE;`,
      `static void pin(PyObject *o, const char **word, int *copied)
{
    if (PyBytes_Check(o)) { *word = PyBytes_AS_STRING(o); *copied = 0; Py_INCREF(o); }
    else { *word = "other"; *copied = 1; }
}`,
    ),
  ],
  "a `switch` whose cases are all that there are": [
    capi(
      "return shown(arg, arg == Py_None ? LONG : SHORT);",
      `typedef enum { SHORT, LONG } Form;
static PyObject *shown(PyObject *o, Form form)
{
    PyObject *text = PyObject_Str(o), *result = NULL;
    if (!text) return NULL;
    switch (form) {
    case SHORT: result = text; break;
    case LONG: result = PyObject_Repr(text); MUTANT(Py_DECREF(text);) break;
    }
    return result;
}`,
    ),
    "leak shown",
  ],
  "a field that is cleared, and then filled from a call": [
    capiBox({
      method:
        'MUTANT(Py_CLEAR(self->value);)\n    self->value = PyObject_GetAttrString(arg, "a");\n    return self->value ? Py_NewRef(Py_None) : NULL;',
    }),
    "leak Box_f",
  ],
  "a buffer that is released if it has bytes": [
    capi(`Py_buffer view;
    view.buf = NULL;
    if (arg != Py_None && PyObject_GetBuffer(arg, &view, PyBUF_SIMPLE) < 0) return NULL;
    MUTANT(if (view.buf) PyBuffer_Release(&view);)
    Py_RETURN_NONE;`),
    "leak f",
  ],
  "a helper for the six comparisons": [
    capi(
      "return ordered(PyObject_Hash(Py_None) % 6);",
      `static PyObject *ordered(int op)
{
    switch (op) {
    case Py_LT: case Py_GT: case Py_NE: Py_RETURN_FALSE;
    case Py_LE: case Py_GE: case Py_EQ: Py_RETURN_TRUE;
    default: return NULL;
    }
}`,
    ),
  ],
  "an exception that is set, released and given back": [
    capi(
      "raised(arg);\n    return NULL;",
      "static PyObject *raised(PyObject *o) { PyObject *error = PyObject_CallOneArg(PyExc_ValueError, o); if (error) { PyErr_SetObject(PyExc_ValueError, error); Py_DECREF(error); } return error; }",
    ),
  ],
  "unseen code that takes a reference over for one of three results": [
    capi(
      `${attribute("a")}
    int status = lib_add(a);
    if (status < 0) { Py_DECREF(a); return NULL; }
    if (status == 0) Py_DECREF(a);
    Py_RETURN_NONE;`,
      "int lib_add(PyObject *);",
    ),
  ],
  "a helper that takes its argument over, even when it fails": [
    capi(
      "PyObject *first = boxed(PyList_New(0));\n    if (!first) return NULL;\n    PyObject *second = boxed(first);\n    return second;",
      `static PyObject *boxed(PyObject *item)
{
    PyObject *box = item ? PyTuple_New(1) : NULL;
    if (!box) { MUTANT(Py_XDECREF(item);) return NULL; }
    PyTuple_SET_ITEM(box, 0, item);
    return box;
}`,
    ),
    "leak boxed",
  ],
  "a helper that drops what its argument points to": [
    capi(
      "PyObject *text = PyObject_Str(arg);\n    if (text) vet(&text);\n    return text;",
      `static void vet(PyObject **text)
{
    if (PyUnicode_GET_LENGTH(*text) == 0) { PyErr_SetNone(PyExc_EOFError); Py_DECREF(*text); *text = NULL; }
    else if (PyUnicode_GET_LENGTH(*text) > 9) { PyErr_SetNone(PyExc_ValueError); MUTANT(Py_DECREF(*text);) *text = NULL; }
}`,
    ),
    "leak vet",
  ],
  "an item that is read and then written over": [
    capi(`PyObject *list = Py_BuildValue("[i]", 1000);
    if (!list) return NULL;
    PyObject *old = PyList_GET_ITEM(list, 0);
    PyList_SET_ITEM(list, 0, Py_NewRef(arg));
    MUTANT(Py_DECREF(old);)
    return list;`),
    "leak f",
  ],
  "an array in an object that owns its elements": [
    capi(
      "Stack *stack = (Stack *)module;\n    MUTANT(Py_INCREF(arg);)\n    stack->items[stack->used++] = arg;\n    Py_RETURN_NONE;",
      "typedef struct { PyObject_HEAD PyObject **items; int used; } Stack;\nvoid drop(Stack *stack) { while (stack->used) Py_DECREF(stack->items[--stack->used]); }",
    ),
    "borrowed-release f",
  ],
  "a key that a helper moves and its caller takes off the count": [
    capi(
      `${AS_TABLE}
    PyObject *pair = last(table);
    if (pair) table->used--;
    return pair;`,
      `${TABLE}static PyObject *last(Table *table) { PyObject *pair = PyTuple_New(1); if (pair) PyTuple_SET_ITEM(pair, 0, table->entries[table->used - 1].key); return pair; }`,
    ),
  ],
  "a field that is copied before the test that guards it": [
    capiBox({
      method: `PyObject *value = self->value, *other = self->other;
    if (!other) Py_RETURN_NONE;
    self->other = NULL;
    Py_DECREF(other);
    return Py_XNewRef(value);`,
    }),
  ],
  "a member that goes into a dict before its struct is freed": [
    capi(
      "Job *job = job_new(module, arg);\n    return job ? finish(job) : PyErr_NoMemory();",
      `${JOB}static PyObject *finish(Job *job) { PyObject *result = Py_BuildValue("{s:N}", "data", job->data); Py_DECREF(job->call); free(job); return result; }`,
    ),
  ],
  "a bundled function that must take its argument over": [
    capi(
      'return PyModule_Add(module, "a", PyList_New(0)) < 0 ? NULL : PyLong_FromLong(0);',
      "static int PyModule_Add(PyObject *m, const char *name, PyObject *value) { int status = PyModule_AddObjectRef(m, name, value); MUTANT(Py_XDECREF(value);) return status; }",
    ),
    "leak PyModule_Add",
  ],
  "a failure that a helper also notes in its caller's struct": [
    capi(
      `Walk walk;
    lib_start(&walk);
    PyObject *item = next(&walk);
    if (item) return item;
    if (walk.source != NULL) return NULL;
    Py_RETURN_NONE;`,
      `typedef struct { PyObject *source; int broken; } Walk;
void lib_start(Walk *), lib_end(Walk *);
static PyObject *next(Walk *walk)
{
    if (walk->broken > 1) return PyList_New(0);
    if (walk->broken) PyErr_SetNone(PyExc_RuntimeError); else lib_end(walk);
    return NULL;
}`,
    ),
  ],
  "the items of what is known to be a set": [
    capi(`if (!PyAnySet_CheckExact(arg)) Py_RETURN_NONE;
    Py_ssize_t position = 0, count = 0;
    PyObject *key;
    Py_hash_t hash;
    while (_PySet_NextEntry(arg, &position, &key, &hash)) count++;
    return PyLong_FromSsize_t(count);`),
  ],
  "the one empty bytes object, used after its release": [
    capi(
      "PyObject *empty = PyBytes_FromStringAndSize(NULL, 0);\n    if (!empty) return NULL;\n    Py_DECREF(empty);\n    return PyObject_Repr(empty);",
    ),
  ],
};

const MUTANT = /MUTANT\((.*?;)\)/;
const found = (text) => findingsIn(text, { targets: [] }).map((finding) => `${finding.rule} ${finding.function}`);

describe.each(Object.entries(CASES))("%s", (_, [text, wanted]) => {
  test("draws nothing", () => expect(found(text.replace(MUTANT, "$1"))).toEqual([]));
  if (wanted) test("is followed", () => expect(found(text.replace(MUTANT, ";"))).toEqual([wanted]));
});

test("a result that is not asked for is not leaked", () => {
  const text = capi("if (PyDict_Pop(PyModule_GetDict(module), arg, NULL) < 0) return NULL;\n    Py_RETURN_NONE;");
  expect(findingsIn(text, { targets: [], python: "3.13" })).toEqual([]);
});

test("a field that is missing from a long clean-up helper is reported there", () => {
  const text = capiBox(
    { method: "Py_XSETREF(self->e, Py_NewRef(arg));\n    Py_RETURN_NONE;" },
    "static void drop(Box *self) { Py_CLEAR(self->a); Py_CLEAR(self->b); Py_CLEAR(self->value); Py_CLEAR(self->other); }",
  )
    .replace("long size;", "PyObject *a, *b, *e;")
    .replace("Py_XDECREF(self->value);\n    Py_XDECREF(self->other);", "drop(self);");
  expect(found(text)).toEqual(["dealloc-field-leak drop"]);
});

test("a leak in a macro's own variable is reported once", () => {
  const shown = "#define SHOW(o) do { PyObject *text = PyObject_Str(o); if (!text) return NULL; } while (0)\n";
  expect(found(capi("SHOW(arg);\n    SHOW(module);\n    Py_RETURN_NONE;", shown))).toEqual(["leak f"]);
});

test("a function of the same name and another type, in a file for another platform, is not the callee", () => {
  const files = {
    "m.c": capi("long size = page_size();\n    return PyLong_FromLong(size);", "long page_size(void);"),
    "other.c": "#include <Python.h>\nPyObject *page_size(void) { return PyLong_FromLong(4096); }\n",
  };
  expect(found(files)).toEqual([]);
});
