import { attribute, capi, capiBox, hpy } from "./modules";

export const HABITS = {
  "a clean-up ladder": capi(`PyObject *a, *b, *result = NULL;
    if (!(a = PyObject_GetAttrString(arg, "a"))) goto none;
    if (!(b = PyObject_GetAttrString(arg, "b"))) goto one;
    result = PyNumber_Add(a, b);
    Py_DECREF(b);
one:
    MUTANT(Py_DECREF(a);)
none:
    return result;`),
  "a flag that says what is owned": capi(`int owned = !PyUnicode_Check(arg);
    PyObject *text = arg;
    if (owned && !(text = PyObject_Str(arg))) return NULL;
    PyObject *result = PyObject_Repr(text);
    if (owned) { MUTANT(Py_DECREF(text);) }
    return result;`),
  "macros that return and jump": capi(
    `PyObject *a = PyObject_Str(arg), *b = NULL;
    OR_RETURN(a);
    OR_FAIL(b = PyObject_Repr(a));
    return Py_BuildValue("NN", a, b);
fail:
    MUTANT(Py_DECREF(a);)
    return NULL;`,
    "#define OR_RETURN(x) do { if (__builtin_expect(!(x), 0)) return NULL; } while (0)\n#define OR_FAIL(x) if (!(x)) goto fail\n",
  ),
  "a cleanup attribute": capi(
    `AUTO text = PyObject_Str(arg);
    MUTANT(if (!text) return NULL;)
    return Py_NewRef(text);`,
    "static void drop(PyObject **object) { Py_XDECREF(*object); }\n#define AUTO __attribute__((cleanup(drop))) PyObject *\n",
  ),
  "a helper that never returns": capi(
    `PyObject *text = PyObject_Str(arg);
    MUTANT(if (!text) die();)
    Py_DECREF(text);
    Py_RETURN_NONE;`,
    `static void die(void) { Py_FatalError("no text"); }`,
  ),
  "helpers that steal, lend and fill": capi(
    `PyObject *a, *list;
    if (fetch(arg, &a) < 0) return NULL;
    if (!(list = PyList_New(0))) { MUTANT(Py_DECREF(a);) return NULL; }
    if (push(list, a) < 0) { Py_DECREF(list); return NULL; }
    PyObject *result = Py_NewRef(first(list));
    Py_DECREF(list);
    return result;`,
    `
static int fetch(PyObject *from, PyObject **out) { *out = PyObject_GetAttrString(from, "a"); return *out ? 0 : -1; }
static int push(PyObject *list, PyObject *item) { int status = PyList_Append(list, item); Py_DECREF(item); return status; }
static PyObject *first(PyObject *list) { return PyList_GET_ITEM(list, 0); }`,
  ),
  "helpers that let go of the thread": capi(
    `PyThreadState *saved = leave();
    fflush(NULL);
    MUTANT(enter(saved);)
    Py_RETURN_NONE;`,
    "static PyThreadState *leave(void) { return PyEval_SaveThread(); }\nstatic void enter(PyThreadState *saved) { PyEval_RestoreThread(saved); }",
  ),
  "detaching only for large work": capi(`PyThreadState *saved = PyBytes_Check(arg) ? PyEval_SaveThread() : NULL;
    fflush(NULL);
    MUTANT(if (saved) PyEval_RestoreThread(saved);)
    Py_RETURN_NONE;`),
  "`PyErr_Occurred` in place of a null test": capi(`PyObject *text = PyObject_Str(arg);
    MUTANT(if (PyErr_Occurred()) return NULL;)
    Py_DECREF(text);
    Py_RETURN_NONE;`),
  "one test after several conversions": capi(`long low = PyLong_AsLong(arg), twice = 2 * PyLong_AsLong(arg);
    MUTANT(if (PyErr_Occurred()) return NULL;)
    return PyLong_FromLong(low + twice);`),
  "references parked in a local struct and array": capi(`struct { PyObject *text; } parts = {PyObject_Str(arg)};
    if (!parts.text) return NULL;
    PyObject *stack[] = {NULL, parts.text, PyLong_FromLong(1)};
    PyObject *result = stack[2] ? PyObject_Vectorcall(arg, stack + 1, 2, NULL) : NULL;
    MUTANT(Py_XDECREF(stack[2]);)
    Py_DECREF(parts.text);
    return result;`),
  "references parked in the heap": capi(`PyObject **kept = PyMem_Malloc(4 * sizeof *kept);
    if (!kept) return PyErr_NoMemory();
    for (int i = 0; i < 4; i++) kept[i] = Py_NewRef(arg);
    for (int i = 0; i < 4; i++) Py_DECREF(kept[i]);
    PyMem_Free(kept);
    Py_RETURN_NONE;`),
  "a bundled copy of a newer function": capi(
    `PyObject *item = PyList_GetItemRef(arg, 0);
    if (!item) return NULL;
    MUTANT(Py_DECREF(item);)
    Py_RETURN_NONE;`,
    "static inline PyObject *PyList_GetItemRef(PyObject *op, Py_ssize_t index) { return Py_XNewRef(PyList_GetItem(op, index)); }",
  ),
  "a stated contract": capi(
    `PyObject *made = lib_make(arg);
    if (!made) return NULL;
    MUTANT(lib_take(1, made);)
    Py_RETURN_NONE;`,
    "/* portwright: returns[new] */\nPyObject *lib_make(PyObject *from);\n// portwright: steals[object]\nvoid lib_take(int slot, PyObject *object);",
  ),
  "a reference handed to code that cannot be seen": capi(
    `${attribute("a")}
    lib_keep(a);
    Py_RETURN_NONE;`,
    "void lib_keep(void *);",
  ),
  "unseen code that takes one of two references": capi(
    `${attribute("a")}
    Py_INCREF(a);
    lib_steal(0, 0, a);
    Py_DECREF(a);
    Py_INCREF(arg);
    return lib_steal(0, 0, arg);`,
    "PyObject *lib_steal(int, int, PyObject *);",
  ),
  "a field that is released through its getter": capiBox(
    { method: "Py_XDECREF(value_of(self));\n    self->value = NULL;\n    Py_RETURN_NONE;" },
    "static PyObject *value_of(Box *box) { assert(box != NULL); return box->value; }",
  ),
  "a field that is swapped for a while, and read through its getter": capiBox(
    {
      method: `PyObject *saved = value_of(self), *fresh = PyList_New(0);
    if (fresh == NULL) return NULL;
    self->value = fresh;
    long size = PyObject_Hash((PyObject *)self);
    MUTANT(Py_XDECREF(value_of(self));)
    self->value = saved;
    return size == -1 ? NULL : PyLong_FromLong(size);`,
    },
    "static PyObject *value_of(Box *box) { return box->value; }",
  ),
  "a pointer that is copied from unaligned memory, and counted for where it is": capi(
    `PyObject *item = NULL;
    for (char *at = lib_first(); at; at = lib_next(at)) {
        memcpy(&item, at, sizeof item);
        Py_XINCREF(item);
        memcpy(at + 8, &item, sizeof item);
    }
    Py_RETURN_NONE;`,
    "char *lib_first(void), *lib_next(char *);",
  ),
  "a helper that lends a sentinel, and callers that test for it": capi(
    `PyObject *answer = delegate(arg);
    if (answer != Py_NotImplemented) return answer;
    answer = delegate(module);
    if (answer == NULL) return NULL;
    if (answer != Py_NotImplemented) { MUTANT(Py_DECREF(answer);) }
    return PyList_New(0);`,
    "static PyObject *delegate(PyObject *o) { return PyCallable_Check(o) ? PyObject_CallNoArgs(o) : Py_NotImplemented; }",
  ),
  "a converter whose declaration is in a missing header": `${capi(
    `PyObject *text;
    if (to_text(arg, &text) != 1) return NULL;
    MUTANT(Py_DECREF(text);)
    Py_RETURN_NONE;`,
    '#include "generated.h"',
  )}int to_text(PyObject *from, PyObject **to) { *to = PyObject_Str(from); return *to ? 1 : 0; }\n`,
  "a helper that passes its argument out of sight, and keeps it only if it succeeds": capi(
    `PyObject *text = PyObject_Str(arg);
    if (text == NULL) return NULL;
    if (keep(text) < 0) {
        Py_DECREF(text);
        return NULL;
    }
    Py_RETURN_NONE;`,
    `int lib_keep(void *);
static int keep(PyObject *o) { if (lib_keep((void *)(size_t)o)) { PyErr_SetNone(PyExc_OSError); return -1; } return 0; }`,
  ),
  "a result that is released only if the helper had to convert its argument": capi(
    `PyObject *bytes = as_bytes(arg);
    if (bytes == NULL) return NULL;
    Py_ssize_t size = PyBytes_GET_SIZE(bytes);
    if (!PyBytes_Check(arg)) { MUTANT(Py_DECREF(bytes);) }
    return PyLong_FromSsize_t(size);`,
    "static PyObject *as_bytes(PyObject *o) { return PyBytes_Check(o) ? o : PyUnicode_AsUTF8String(o); }",
  ),
  "a buffer that a helper fills at times, handed on through others": capi(
    `Buffer buffer = {NULL};
    int status = write_twice(&buffer, arg);
    Py_XDECREF(buffer.parts);
    return status < 0 ? NULL : PyList_New(0);`,
    `typedef struct { PyObject *parts; } Buffer;
static int write_one(Buffer *buffer, PyObject *part)
{
    if (buffer->parts == NULL && (buffer->parts = PyList_New(0)) == NULL) return -1;
    return PyList_Append(buffer->parts, part);
}
static int write_twice(Buffer *buffer, PyObject *part)
{
    PyObject *text = PyObject_Str(part);
    if (text == NULL) return -1;
    int status = write_one(buffer, text) < 0 ? -1 : write_one(buffer, part);
    MUTANT(Py_DECREF(text);)
    return status;
}`,
  ),
  "the GIL is released and taken back if a call says so": capi(
    `PyThreadState *saved = NULL;
    if (!(lib_flags() & 4)) saved = PyEval_SaveThread();
    if (!(lib_flags() & 4)) { MUTANT(PyEval_RestoreThread(saved);) }
    return PyList_New(0);`,
    "int lib_flags(void);",
  ),
  "the same question also decides other work": capi(
    `PyThreadState *saved = NULL;
    if (lib_flags() & 4) saved = PyEval_SaveThread();
    if (!(lib_flags() & 4)) lib_work(1); else lib_work(2);
    if (!(lib_flags() & 4)) lib_work(3); else { MUTANT(PyEval_RestoreThread(saved);) }
    return PyList_New(0);`,
    "int lib_flags(void); void lib_work(int);",
  ),
  "a reference is taken and released if a getter says so": capiBox(
    {
      method: `if (flags_of(self) & 4) Py_INCREF(arg);
    PyObject *text = PyObject_Str(arg);
    if (flags_of(self) & 4) { MUTANT(Py_DECREF(arg);) }
    return text;`,
    },
    "static long flags_of(Box *box) { return box->size; }",
  ),
  "a reference taken after the hand-over, through a conditional": capi(
    `PyObject *callback = NULL;
    if (!PyArg_ParseTuple(args, "|O", &callback)) return NULL;
    lib_keep(callback ? callback : NULL);
    Py_XINCREF(callback);
    Py_RETURN_NONE;`,
    "void lib_keep(void *);",
  ),
  "a result of unseen code that other paths release": capi(
    `PyObject *made = lib_make();
    if (!made) return NULL;
    if (PyObject_SetAttrString(arg, "a", made) < 0) { MUTANT(Py_DECREF(made);) return NULL; }
    Py_DECREF(made);
    Py_RETURN_NONE;`,
    "PyObject *lib_make(void);",
  ),
  "a result of unseen code that is held for a while": capi(
    `PyObject *current = lib_current();
    if (!current) return NULL;
    Py_INCREF(current);
    PyObject *shown = PyObject_Repr(current);
    MUTANT(Py_DECREF(current);)
    return shown;`,
    "PyObject *lib_current(void);",
  ),
  "a reference taken after the steal": capi(`PyObject *tuple = PyTuple_New(1);
    if (!tuple) return NULL;
    PyTuple_SET_ITEM(tuple, 0, arg);
    MUTANT(Py_INCREF(arg);)
    return tuple;`),
  "a use after the release, while a list holds it":
    capi(`PyObject *list = PyList_New(0), *text = list ? PyObject_Str(arg) : NULL;
    if (!text || PyList_Append(list, text) < 0) { Py_XDECREF(text); Py_XDECREF(list); return NULL; }
    Py_DECREF(text);
    if (PyUnicode_GET_LENGTH(text) == 0) PyList_Reverse(list);
    return list;`),
  "a plain struct that hands its reference over": capi(
    `struct Joined joined = {PyObject_Str(arg)};
    return joined.item ? finish(&joined) : NULL;`,
    `
struct Joined { PyObject *item; };
static void discard(struct Joined *joined) { Py_XDECREF(joined->item); }
static PyObject *finish(struct Joined *joined) { if (joined->item) return joined->item; return PyUnicode_FromString(""); }`,
  ),
  "references taken for a copy made by `memcpy`": capi(
    "Py_RETURN_NONE;",
    `
struct Entry { PyObject *value; };
void duplicate(struct Entry *to, struct Entry *from, int count)
{
    memcpy(to, from, count * sizeof *to);
    for (int i = 0; i < count; i++) { PyObject *value = to[i].value; Py_INCREF(value); }
}`,
  ),
  "a flag of the caller's that a recursive call leaves alone": capi(
    "Py_RETURN_NONE;",
    `
struct Reader { int builds; int left; };
static int skip(struct Reader *reader);
PyObject *read_list(struct Reader *reader)
{
    PyObject *list = reader->builds ? PyList_New(0) : NULL;
    if (reader->builds && !list) return NULL;
    while (skip(reader)) continue;
    if (!reader->builds) Py_RETURN_NONE;
    return list;
}`,
  ),
  "an argument whose type was tested before the parse": capi(`PyObject *data;
    if (PyTuple_GET_SIZE(args) != 1 || !PyBytes_Check(PyTuple_GET_ITEM(args, 0))) Py_RETURN_NONE;
    if (!PyArg_ParseTuple(args, "O", &data)) return NULL;
    return PyLong_FromSsize_t(PyBytes_GET_SIZE(data));`),
  "a hash, which is never -1": capi(`Py_hash_t hash = PyObject_Hash(arg);
    MUTANT(if (hash == -1) return NULL;)
    return PyLong_FromSsize_t(hash & 7);`),
  "a count of the extension's own, which is never negative": capi(
    `long count = stored();
    return count < 0 ? NULL : PyLong_FromLong(count);`,
    "static PyObject *total;\nstatic long stored(void) { return PyLong_AsLong(total); }",
  ),
  "an error code of a type from a missing header": capi(
    `big_t number = convert(arg);
    if (number == (big_t)-1 && PyErr_Occurred()) return NULL;
    Py_RETURN_NONE;`,
    `#include <big.h>
static big_t convert(PyObject *from) { if (!PyLong_Check(from)) { PyErr_BadArgument(); return (big_t)-1; } return big_of(from); }`,
  ),
  "a helper that asks which exception unseen code has set": capi(
    `PyObject *found = lib_find();
    if (found) return found;
    if (!is_key_error()) return NULL;
    PyErr_Clear();
    Py_RETURN_NONE;`,
    "PyObject *lib_find(void);\nstatic int is_key_error(void) { return PyErr_Occurred() == PyExc_KeyError; }",
  ),
  "a helper that replaces a reference through a pointer": capi(
    `PyObject *text = PyObject_Str(arg);
    if (!text) return NULL;
    extend(&text, PyObject_Repr(arg));
    if (!text) return NULL;
    MUTANT(Py_DECREF(text);)
    Py_RETURN_NONE;`,
    `
static void extend(PyObject **text, PyObject *part)
{
    PyObject *joined = *text && part ? PyUnicode_Concat(*text, part) : NULL;
    Py_XDECREF(*text);
    Py_XDECREF(part);
    *text = joined;
}`,
  ),
  "a null that the callee refuses": capi(
    `PyObject *item = PySequence_GetItem(arg, 0);
    if (!has_length(item)) { Py_XDECREF(item); return NULL; }
    MUTANT(Py_DECREF(item);)
    Py_RETURN_NONE;`,
    "static int has_length(PyObject *object) { return PyObject_Size(object) >= 0; }",
  ),
  "a method that C calls with no module": capi(
    `PyObject *current = get(NULL, NULL);
    if (!current) return NULL;
    MUTANT(Py_DECREF(current);)
    Py_RETURN_NONE;`,
    `
static PyObject *get(PyObject *module, PyObject *unused) { return PyDict_New(); }
PyMethodDef more[] = {{"get", get, METH_NOARGS}, {NULL}};`,
  ),
  "an output that is asked for only sometimes": capi(
    `int count = 0;
    lib_count(PyLong_Check(arg) ? &count : NULL);
    if (count == 0) Py_RETURN_NONE;
    MUTANT(Py_INCREF(arg);)
    return arg;`,
    "void lib_count(int *);",
  ),
  "unseen functions whose other calls show what they do": capi(
    `PyObject *made = lib_make();
    if (!made) return NULL;
    int status = lib_read(made);
    MUTANT(Py_DECREF(made);)
    return PyLong_FromLong(status);`,
    `
PyObject *lib_make(void);
int lib_read(PyObject *);
void once(void) { PyObject *made = lib_make(); if (!made) return; lib_read(made); Py_DECREF(made); }
void again(void) { PyObject *made = lib_make(); if (made) Py_DECREF(made); }`,
  ),
  "a static type that a module takes": capi(
    `MUTANT(Py_INCREF(&Type);)
    return (PyObject *)&Type;`,
    "extern PyTypeObject Type;",
  ),
  "a buffer that a helper fills": capi(
    "Py_RETURN_NONE;",
    "void fill(PyObject *owner, Py_buffer *view) { view->len = PyBytes_GET_SIZE(owner); MUTANT(Py_INCREF(owner);) view->obj = owner; }",
  ),
  "a global that a function replaces": capi(
    `if (!PyBytes_Check(arg)) Py_RETURN_NONE;
    Py_INCREF(arg);
    MUTANT(Py_XDECREF(kept);)
    kept = arg;
    Py_RETURN_NONE;`,
    "static PyObject *kept;\nvoid forget(void) { Py_XDECREF(kept); kept = NULL; }",
  ),
  "a helper that all its callers give a new reference": capi(
    `put(arg, PyLong_FromLong(1));
    put(arg, PyLong_FromLong(2));
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);`,
    "static void put(PyObject *list, PyObject *item) { if (item) { PyList_Append(list, item); MUTANT(Py_DECREF(item);) } }",
  ),
  "an item that is swapped for the length of a call": capi(
    `PyObject *old = PyTuple_GET_ITEM(kept, 0);
    PyTuple_SET_ITEM(kept, 0, arg);
    PyObject *result = PyObject_CallObject(arg, kept);
    MUTANT(PyTuple_SET_ITEM(kept, 0, old);)
    return result;`,
    "static PyObject *kept;",
  ),
  "a getter that is called twice": capi(
    `Py_INCREF(first(args));
    return first(args);`,
    "static PyObject *first(PyObject *tuple) { return PyTuple_GET_ITEM(tuple, 0); }",
  ),
  "a length that is asked for again":
    capi(`MUTANT(if (PySequence_Size(arg) < 3) return PyErr_Format(PyExc_ValueError, "short");)
    return PyBool_FromLong(PySequence_Size(arg) + 1);`),
  "a needless `PyErr_Occurred` after a call that succeeded": capi(
    `lib_work();
    PyObject *item = PySequence_GetItem(arg, 0);
    if (PyErr_Occurred() || !item) return NULL;
    return item;`,
    "void lib_work(void);",
  ),
  "a loop whose first turn is told by its counter": hpy(`if (nargs == 0) return HPyLong_FromLong(ctx, 0);
    HPy sum = args[0];
    for (size_t i = 1; i < nargs; i++) {
        HPy next = HPy_Add(ctx, sum, args[i]);
        if (i > 1) { MUTANT(HPy_Close(ctx, sum);) }
        if (HPy_IsNull(next)) return HPy_NULL;
        sum = next;
    }
    return nargs == 1 ? HPy_Dup(ctx, sum) : sum;`),
  "a counter that tells whether the loop broke off": capi(`Py_ssize_t count = PySequence_Size(arg), i;
    if (count < 0) return NULL;
    for (i = 0; i < count; i++)
        if (PySequence_SetItem(arg, i, Py_None) < 0) break;
    MUTANT(if (i < count) return NULL;)
    Py_RETURN_NONE;`),
  "a helper that raises for each code but one": capi(
    `int code = rand();
    if (code == 0) Py_RETURN_NONE;
    MUTANT(explain(code);)
    return NULL;`,
    "static void explain(int code) { switch (code) { case 1: PyErr_NoMemory(); break; case 2: PyErr_BadArgument(); break; default: break; } }",
  ),
  "items that an earlier loop has tested": capi(`Py_ssize_t total = 0, count = PyTuple_GET_SIZE(args);
    for (Py_ssize_t i = 0; i < count; i++) { MUTANT(if (!PyBytes_Check(PyTuple_GET_ITEM(args, i))) Py_RETURN_NONE;) }
    for (Py_ssize_t i = 0; i < count; i++) total += PyBytes_GET_SIZE(PyTuple_GET_ITEM(args, i));
    return PyLong_FromSsize_t(total);`),
  "an output that is cleared on failure": capi(
    `struct Text text;
    if (text_of(arg, &text) < 0) return NULL;
    MUTANT(Py_DECREF(text.owner);)
    Py_RETURN_NONE;`,
    `
struct Text { PyObject *owner; const char *letters; };
static int text_of(PyObject *from, struct Text *text)
{
    if (!(text->owner = PyObject_Str(from))) return -1;
    if (!(text->letters = PyUnicode_AsUTF8(text->owner))) { Py_CLEAR(text->owner); return -1; }
    return 0;
}`,
  ),
  "a path converter": capi(`PyObject *path;
    if (!PyArg_ParseTuple(args, "O&", PyUnicode_FSConverter, &path)) return NULL;
    MUTANT(Py_DECREF(path);)
    Py_RETURN_NONE;`),
  "a helper that lends what it caches": capi(
    `PyObject *text = cached();
    MUTANT(Py_XINCREF(text);)
    return text;`,
    'static PyObject *cached(void) { static PyObject *text; if (!text) text = PyUnicode_FromString("a"); return text; }',
  ),
  "an item of an item, whose tuple is held": capi(`PyObject *rows = PySequence_Tuple(arg);
    PyObject *row = rows ? PyTuple_GetItem(rows, 0) : NULL, *cell = row ? PyTuple_GetItem(row, 0) : NULL;
    if (!cell) { Py_XDECREF(rows); return NULL; }
    MUTANT(Py_INCREF(row);)
    Py_DECREF(rows);
    PyObject *shown = PyObject_Repr(cell);
    Py_DECREF(row);
    return shown;`),
  "a borrowed item that is held while a helper sleeps": capi(
    `PyObject *item = PyList_GetItem(arg, 0);
    if (!item) return NULL;
    MUTANT(Py_INCREF(item);)
    nap();
    return item;`,
    "static void nap(void) { Py_BEGIN_ALLOW_THREADS fflush(NULL); Py_END_ALLOW_THREADS }",
  ),
  "an iterator with no first item": capi(`PyObject *first = PyIter_Check(arg) ? PyIter_Next(arg) : Py_NewRef(arg);
    MUTANT(if (!first && !PyErr_Occurred()) Py_RETURN_NONE;)
    return first;`),
  "a counter that equals the count only if the loop ran out": capi(`PyObject *found = NULL;
    long count = rand(), i;
    for (i = 0; i < count; i++)
        if (rand()) { found = PyLong_FromLong(i); break; }
    if (i >= count && i != count) Py_RETURN_NONE;
    if (i == count) found = PyLong_FromLong(-1);
    return found;`),
  "a helper that both operands of a number slot go to": capiBox(
    { add: "return size_of(left, right);" },
    `
static PyObject *size_of(PyObject *left, PyObject *right)
{
    return PyLong_FromLong(Py_TYPE(left) == &Box_Type ? ((Box *)left)->size : ((Box *)right)->size);
}`,
  ),
  "a buffer of its own, given back by hand": capiBox(
    {
      method: `Py_buffer view;
    export(self, &view);
    lib_show(&view);
    Py_DECREF(self);
    Py_RETURN_NONE;`,
    },
    "void lib_show(Py_buffer *);\nstatic void export(Box *box, Py_buffer *view) { view->obj = Py_NewRef(box); }",
  ),
  "a saved exception": capi(`PyObject *type, *value, *traceback, *result = PyObject_CallNoArgs(arg);
    if (result) return result;
    PyErr_Fetch(&type, &value, &traceback);
    fflush(NULL);
    MUTANT(PyErr_Restore(type, value, traceback);)
    return NULL;`),
  "a swap through a temporary": capiBox({
    setter: `PyObject *old = self->value;
    Py_XINCREF(value);
    self->value = value;
    MUTANT(Py_XDECREF(old);)`,
  }),
  "a field copied to a new instance": capiBox({
    method: `Box *copy = PyObject_New(Box, &Box_Type);
    if (!copy) return NULL;
    copy->value = NULL;
    copy->other = self->other;
    MUTANT(Py_XINCREF(copy->other);)
    return (PyObject *)copy;`,
  }),
  "a field that is held during a call": capiBox({
    method: `PyObject *callback = self->other;
    if (!callback) Py_RETURN_NONE;
    Py_INCREF(callback);
    PyObject *result = PyObject_CallOneArg(callback, arg);
    MUTANT(Py_DECREF(callback);)
    return result;`,
  }),
  "a reference taken well after the store, with unseen code between": capiBox(
    {
      method: `if (self->other) Py_RETURN_NONE;
    self->other = arg;
    if (!PyList_Check(arg)) lib_inspect(self->other);
    MUTANT(Py_INCREF(self->other);)
    Py_RETURN_NONE;`,
    },
    "void lib_inspect(PyObject *);",
  ),
  "a loop of two passes, of which the second releases": capi(`PyObject *list = NULL;
    for (int pass = 0; pass < 2; pass++) {
        if (pass == 0 && !(list = PyList_New(0))) return NULL;
        if (pass == 1) { MUTANT(Py_DECREF(list);) }
    }
    Py_RETURN_NONE;`),
  "passes that count from one": capi(`PyObject *list = NULL;
    for (int pass = 1; pass <= 2; pass++) {
        if (pass == 1 && !(list = PyList_New(0))) return NULL;
        if (pass == 2) { MUTANT(Py_DECREF(list);) }
    }
    Py_RETURN_NONE;`),
  "one retry, counted with `++`": capi(`PyObject *result;
    int retried = 0;
again:
    result = PyObject_CallNoArgs(arg);
    if (!result && retried == 0) { PyErr_Clear(); retried++; goto again; }
    if (!result && retried == 1) { MUTANT(return NULL;) }
    Py_DECREF(result);
    Py_RETURN_NONE;`),
  "a field filled on first use": capiBox({
    method: `if (!self->other && !(self->other = PyDict_New())) return NULL;
    MUTANT(Py_INCREF(self->other);)
    return self->other;`,
  }),
  "the other operand of a number slot": capiBox({
    add: `if (!PyObject_TypeCheck(left, &Box_Type)) return PyLong_FromLong(((Box *)right)->size);
    return PyLong_FromLong(((Box *)left)->size);`,
  }),
  "a builder": hpy(`HPyListBuilder builder = HPyListBuilder_New(ctx, 1);
    HPy text = HPy_Str(ctx, arg);
    if (HPy_IsNull(text)) { MUTANT(HPyListBuilder_Cancel(ctx, builder);) return HPy_NULL; }
    HPyListBuilder_Set(ctx, builder, 0, text);
    HPy_Close(ctx, text);
    return HPyListBuilder_Build(ctx, builder);`),
};
