// One mistake each, with its correction. On the real interpreter the mistake fails the script, and the correction passes.
import { type Twins, twins } from "../references/twins";
import { attribute, capi, capiBox, hpy } from "./modules";

export interface Mistake extends Twins {
  rule: string;
  severity: string;
  fixed: boolean;
}

function mistake(rule: string, severity: string, name: string, text: string, script: string, fixed = true): Mistake {
  return { ...twins(`${rule}: ${name}`, text.replace("//!", `// expect: ${rule}`), script), rule, severity, fixed };
}

const steady = (call: string) => `o = Obj()\nsteady(o, lambda: ${call})`;
const steadyRaising = (error: string, argument: string) => steady(`raises(${error}, m.f, ${argument})`);
const HOSTILE = "class Hostile:\n    def __bool__(self): raise KeyError\n";
/** Text this large goes back to the system when it is freed, so a late read of it crashes. */
const FRESH = "class Fresh:\n    a = property(lambda self: 'ab' * len(sys.argv) * 20_000_000)\n";
const WATCHED = `class Watched:
    def __del__(self): seen.append(b.value is self)
seen = []
b = m.Box(Watched())
b.value = 1
assert seen == [False], seen`;

export const MISTAKES: readonly Mistake[] = [
  mistake(
    "unchecked-null",
    "warning",
    "a release that an error path reaches before the variable is set",
    capi(`PyObject *a, *b = NULL, *result = NULL;
    if (!(a = PyObject_GetAttrString(arg, "a")))
        goto done;
    b = Py_NewRef(arg);
    result = PyTuple_Pack(2, a, b);
done:
    <<<Py_DECREF===Py_XDECREF>>>(b); //!
    Py_XDECREF(a);
    return result;`),
    "raises(AttributeError, m.f, 1)",
  ),
  mistake(
    "init-assumed",
    "warning",
    "a dealloc that releases what only `__init__` sets",
    capiBox({}).replace("Py_XDECREF(self->value);", "<<<Py_DECREF===Py_XDECREF>>>(self->value); //!"),
    "raises(TypeError, m.Box)",
  ),
  mistake(
    "leak",
    "warning",
    "a member of a plain struct that is freed",
    capi(
      `Job *job = job_new(module, arg);
    if (job == NULL)
        return PyErr_NoMemory();
    job_free(job);
    Py_RETURN_NONE;`,
      `typedef struct { PyObject *call, *data; } Job;
static Job *job_new(PyObject *call, PyObject *data)
{
    Job *job = malloc(sizeof *job);
    if (job == NULL)
        return NULL;
    job->call = Py_NewRef(call);
    job->data = Py_NewRef(data);
    return job;
}
static void job_free(Job *job)
{
    Py_DECREF(job->call);<<<=== Py_DECREF(job->data);>>>
    free(job); //!
}`,
    ),
    steady("m.f(o)"),
  ),
  mistake(
    "leak",
    "warning",
    "an early return with no braces",
    capi(`PyObject *a = PyObject_GetAttrString(arg, "a"); //!
    if (a == NULL)
        return NULL;
    PyObject *b = PyObject_GetAttrString(arg, "b");
    if (b == NULL)
        <<<return NULL;==={ Py_DECREF(a); return NULL; }>>>
    return Py_BuildValue("NN", a, b);`),
    steadyRaising("AttributeError", "NS(a=o)"),
  ),
  mistake(
    "leak",
    "error",
    "a `continue`",
    capi(`PyObject *items = PyObject_GetIter(arg), *item;
    long count = 0;
    if (items == NULL)
        return NULL;
    while ((item = PyIter_Next(items))) { //!
        if (!PyLong_Check(item)) {
            <<<===Py_DECREF(item);>>>
            continue;
        }
        count++;
        Py_DECREF(item);
    }
    Py_DECREF(items);
    return PyErr_Occurred() ? NULL : PyLong_FromLong(count);`),
    steady("m.f([1, o])"),
  ),
  mistake(
    "leak",
    "error",
    "never released in a loop",
    capi(`for (int round = 0; round < 2; round++) {
        PyObject *a = PyObject_GetAttrString(arg, "a"); //!
        if (a == NULL)
            return NULL;
        (void)PyLong_Check(a);<<<=== Py_DECREF(a);>>>
    }
    Py_RETURN_NONE;`),
    steady("m.f(NS(a=o))"),
  ),
  mistake(
    "leak",
    "error",
    "used by the return",
    capi(`PyObject *a = PyObject_GetAttrString(arg, "a"); //!
    if (a == NULL)
        return NULL;
    <<<return PyObject_Repr(a);===PyObject *shown = PyObject_Repr(a); Py_DECREF(a); return shown;>>>`),
    steady("m.f(NS(a=o))"),
  ),
  mistake(
    "leak",
    "error",
    "`O` for a new reference",
    capi(`return Py_BuildValue("(i<<<O===N>>>)", 1, PyObject_GetAttrString(arg, "a")); //!`),
    steady("m.f(NS(a=o))"),
  ),
  mistake(
    "leak",
    "error",
    "a temporary in a condition",
    capi(`PyObject *list = PyList_New(0);
    if (list == NULL)
        return NULL;
    <<<if (PyList_Append(list, PyObject_GetAttrString(arg, "a")) < 0) { //!
===PyObject *a = PyObject_GetAttrString(arg, "a");
    int status = a ? PyList_Append(list, a) : -1;
    Py_XDECREF(a);
    if (status < 0) {
>>>        Py_DECREF(list);
        return NULL;
    }
    return list;`),
    steady("m.f(NS(a=o))"),
  ),
  mistake(
    "leak",
    "error",
    "a dropped result",
    capi(`<<<PyObject_CallNoArgs(arg);===Py_XDECREF(PyObject_CallNoArgs(arg));>>> //!
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);`),
    steady("m.f(lambda: o)"),
  ),
  mistake(
    "leak",
    "warning",
    "a handle",
    hpy(`HPy a = HPy_GetAttr_s(ctx, arg, "a"); //!
    if (HPy_IsNull(a))
        return HPy_NULL;
    if (!HPyUnicode_Check(ctx, a)) {
        <<<===HPy_Close(ctx, a);>>>
        HPyErr_SetString(ctx, ctx->h_TypeError, "not text");
        return HPy_NULL;
    }
    return a;`),
    steadyRaising("TypeError", "NS(a=o)"),
  ),
  mistake(
    "leak",
    "warning",
    "a buffer",
    capi(`Py_buffer view;
    if (PyObject_GetBuffer(arg, &view, PyBUF_SIMPLE) < 0) //!
        return NULL;
    if (view.len == 0) {
        <<<===PyBuffer_Release(&view);>>>
        return PyErr_Format(PyExc_ValueError, "empty");
    }
    long first = *(char *)view.buf;
    PyBuffer_Release(&view);
    return PyLong_FromLong(first);`),
    "data = bytearray()\nraises(ValueError, m.f, data)\ndata.append(1)",
  ),
  mistake(
    "leak",
    "warning",
    "a helper that steals on all but one path",
    capi(
      `${attribute("a")}
    return named(a, arg) < 0 ? NULL : Py_NewRef(Py_None);`,
      `
static int named(PyObject *value, PyObject *owner)
{
    PyObject *name = PyObject_GetAttrString(owner, "name");
    if (name == NULL) {
        <<<===Py_DECREF(value);>>>
        return -1; //!
    }
    int status = PyObject_SetAttr(owner, name, value);
    Py_DECREF(name);
    Py_DECREF(value);
    return status;
}`,
    ),
    steadyRaising("AttributeError", "NS(a=o)"),
    false,
  ),
  mistake(
    "leak",
    "warning",
    "a setter that writes over the field",
    capiBox({
      setter: `Py_XINCREF(value);
    <<<self->value = value;===Py_XSETREF(self->value, value);>>> //!`,
    }),
    `b = m.Box(1)\n${steady("setattr(b, 'value', o)")}`,
  ),
  mistake(
    "leak",
    "error",
    "a body that breaks its stated contract",
    capi(
      `${attribute("a")}
    return consume(a);`,
      `
// portwright: returns[new] steals[value]
static PyObject *consume(PyObject *value) //!
{
    PyObject *shown = PyObject_Repr(value);
    <<<===Py_DECREF(value);>>>
    return shown;
}`,
    ),
    steady("m.f(NS(a=o))"),
  ),

  mistake(
    "use-after-release",
    "error",
    "text that the object owned",
    capi(`${attribute("a")}
    const char *text = PyUnicode_AsUTF8(a);
    <<<Py_DECREF(a);===>>>
    PyObject *copy = text ? PyBytes_FromString(text) : NULL; //!
    <<<===Py_DECREF(a);>>>
    return copy;`),
    `${FRESH}assert m.f(Fresh()).startswith(b'ab')`,
    false,
  ),
  mistake(
    "use-after-release",
    "error",
    "returned past its cleanup attribute",
    capi(
      `__attribute__((cleanup(drop))) PyObject *text = PyObject_Repr(arg);
    return <<<text===Py_XNewRef(text)>>>; //!`,
      "static void drop(PyObject **object) { Py_XDECREF(*object); }",
    ),
    "assert m.f(list(range(99))).startswith('[0, 1')",
    false,
  ),
  mistake(
    "double-release",
    "error",
    "after a steal",
    capi(`${attribute("a")}
    PyObject *tuple = Py_BuildValue("(N)", a);
    <<<Py_DECREF(a);===>>> //!
    return tuple;`),
    steady("m.f(NS(a=o))"),
  ),
  mistake(
    "double-release",
    "error",
    "in a shared clean-up",
    capi(`PyObject *a = NULL, *result = NULL;
    if (!(a = PyObject_GetAttrString(arg, "a")) || !(result = PyObject_Repr(a)))
        goto done;
    <<<Py_DECREF(a);===Py_CLEAR(a);>>>
done:
    Py_XDECREF(a); //!
    return result;`),
    steady("m.f(NS(a=o))"),
  ),
  mistake(
    "borrowed-release",
    "error",
    "an item",
    capi(`PyObject *item = PyTuple_GetItem(args, 0);
    if (item == NULL)
        return NULL;
    PyObject *shown = PyObject_Repr(item);
    <<<Py_DECREF(item);===>>> //!
    return shown;`),
    steady("m.f(o)"),
  ),
  mistake(
    "borrowed-release",
    "error",
    "stored in a field with no reference",
    capiBox({
      method: `Py_XSETREF(self->other, <<<arg===Py_NewRef(arg)>>>); //!
    Py_RETURN_NONE;`,
    }),
    `b = m.Box(1)\n${steady("b.f(o)")}`,
  ),
  mistake(
    "borrowed-return",
    "error",
    "`None`",
    capi("<<<return Py_None;===Py_RETURN_NONE;>>> //!"),
    "steady(None, lambda: [m.f(0) for _ in range(9)])",
  ),
  mistake(
    "borrowed-return",
    "error",
    "a field",
    capiBox({
      method: `if (self->value == NULL)
        Py_RETURN_NONE;
    return <<<self->value===Py_NewRef(self->value)>>>; //!`,
    }),
    `o = Obj(); b = m.Box(o)\nsteady(o, lambda: b.f(0))`,
  ),
  mistake(
    "borrowed-return",
    "error",
    "one path of a helper",
    capi(
      "return as_text(arg);",
      `
static PyObject *as_text(PyObject *value)
{
    if (PyUnicode_Check(value))
        return <<<value===Py_NewRef(value)>>>; //!
    return PyObject_Str(value);
}`,
    ),
    "o = 'ab' * len(sys.argv) * 9\nsteady(o, lambda: m.f(o))",
  ),
  mistake(
    "borrowed-return",
    "error",
    "an argument handle",
    hpy("return <<<arg===HPy_Dup(ctx, arg)>>>; //!"),
    steady("m.f(o)"),
  ),
  mistake(
    "borrowed-invalidated",
    "warning",
    "the caller's list is changed",
    capi(`PyObject *item = PyList_GetItem(arg, 0);
    if (item == NULL)
        return NULL;
    <<<===Py_INCREF(item);>>>
    int status = PyList_SetItem(arg, 0, Py_NewRef(Py_None));
    PyObject *shown = status < 0 ? NULL : PyObject_Repr(item); //!
    <<<===Py_DECREF(item);>>>
    return shown;`),
    "assert m.f([list(range(99))]).startswith('[0, 1')",
  ),
  mistake(
    "release-before-store",
    "warning",
    "a setter",
    capiBox({
      setter: `Py_XINCREF(value);
    <<<Py_XDECREF(self->value); //!
    self->value = value;===Py_XSETREF(self->value, value);>>>`,
    }),
    WATCHED,
  ),

  mistake(
    "unchecked-null",
    "warning",
    "with another reference to release",
    capi(`${attribute("a")}
    PyObject *b = PyObject_GetAttrString(arg, "b");
    <<<===if (b == NULL) { Py_DECREF(a); return NULL; }>>>
    int same = Py_TYPE(b) == Py_TYPE(a); //!
    Py_DECREF(a);
    Py_DECREF(b);
    return PyBool_FromLong(same);`),
    steadyRaising("AttributeError", "NS(a=o)"),
  ),
  mistake(
    "unchecked-null",
    "warning",
    "a nested call",
    capi(`<<<===if (PyUnicode_AsUTF8(arg) == NULL) return NULL;
    const char *text = PyUnicode_AsUTF8(arg); if (!text) return NULL;>>>
    size_t length = strlen(<<<PyUnicode_AsUTF8(arg)===text>>>); //!
    return PyLong_FromSize_t(length);`),
    "raises(TypeError, m.f, 1)\nassert m.f('ab') == 2",
  ),
  mistake(
    "unchecked-null",
    "warning",
    "`del`",
    capiBox({
      setter: `<<<===if (value == NULL) { PyErr_SetString(PyExc_TypeError, "no"); return -1; }>>>
    Py_INCREF(value); //!
    Py_XSETREF(self->value, value);`,
    }),
    "raises(TypeError, delattr, m.Box(1), 'value')",
  ),
  mistake(
    "unchecked-null",
    "warning",
    "an optional argument",
    capi(`PyObject *given = NULL;
    if (!PyArg_ParseTuple(args, "|O", &given))
        return NULL;
    return Py_NewRef(<<<given===given ? given : Py_None>>>); //!`),
    "assert m.f() is None",
    false,
  ),
  mistake(
    "unchecked-null",
    "warning",
    "a key that the caller's dict lacks",
    capi(`if (!PyDict_Check(arg))
        return PyErr_Format(PyExc_TypeError, "not a dict");
    PyObject *name = PyDict_GetItemString(arg, "name");
    return Py_NewRef(<<<name===name ? name : Py_None>>>); //!`),
    "assert m.f({}) is None",
    false,
  ),
  mistake(
    "unchecked-error",
    "warning",
    "a truth",
    capi(`int truth = PyObject_IsTrue(arg); //!
    <<<===if (truth < 0) return NULL;>>>
    return PyUnicode_FromString(truth ? "yes" : "no");`),
    `${HOSTILE}raises(KeyError, m.f, Hostile())`,
  ),
  mistake(
    "unchecked-error",
    "warning",
    "a number, in HPy",
    hpy(`<<<===long number = HPyLong_AsLong(ctx, arg);
    if (number == -1 && HPyErr_Occurred(ctx)) return HPy_NULL;>>>
    return HPyLong_FromLong(ctx, 2 * <<<HPyLong_AsLong(ctx, arg)===number>>>); //!`),
    "raises(TypeError, m.f, 'a')\nassert m.f(-1) == -2",
  ),
  mistake(
    "unchecked-downcast",
    "warning",
    "a macro",
    capi(`<<<===if (!PyTuple_Check(arg)) return PyErr_Format(PyExc_TypeError, "not a tuple");>>>
    return PyLong_FromSsize_t(PyTuple_GET_SIZE(arg)); //!`),
    "raises(TypeError, m.f, 1.5)\nassert m.f((1,)) == 1",
  ),
  mistake(
    "unchecked-downcast",
    "warning",
    "the left operand",
    capiBox({
      add: `if (!PyObject_TypeCheck(right, &Box_Type)<<<=== || !PyObject_TypeCheck(left, &Box_Type)>>>)
        Py_RETURN_NOTIMPLEMENTED;
    return PyLong_FromLong(((Box *)left)->size + ((Box *)right)->size); //!`,
    }),
    "raises(TypeError, lambda: 1.5 + m.Box(1))\nassert m.Box(1) + m.Box(1) == 0",
  ),
  mistake(
    "init-assumed",
    "warning",
    "run twice",
    capiBox({
      init: `Py_INCREF(value);
    <<<self->value = value;===Py_XSETREF(self->value, value);>>> //!`,
    }),
    `b = m.Box(1)\n${steady("b.__init__(o)")}`,
  ),
  mistake(
    "init-assumed",
    "warning",
    "skipped",
    capiBox({
      method: `<<<===if (!self->value) return PyErr_Format(PyExc_RuntimeError, "not set up");>>>
    return Py_NewRef(self->value); //!`,
    }),
    "raises(RuntimeError, m.Box.__new__(m.Box).f, 0)",
  ),
  mistake(
    "error-without-exception",
    "warning",
    "a failure",
    capi(`if (!PyLong_Check(arg))
        return <<<NULL===PyErr_Format(PyExc_TypeError, "not an int")>>>; //!
    return Py_NewRef(arg);`),
    "raises(TypeError, m.f, 'a')",
    false,
  ),
  mistake(
    "error-without-exception",
    "warning",
    "a default, with the exception left set",
    capi(`PyObject *a = PyObject_GetAttrString(arg, "a");
    if (a == NULL) {
        <<<===PyErr_Clear();>>>
        Py_RETURN_NONE; //!
    }
    return a;`),
    "assert m.f(1) is None",
    false,
  ),
  mistake(
    "error-without-exception",
    "warning",
    "a callback whose failure is ignored",
    capi(`PyObject *result = PyObject_CallNoArgs(arg); //!
    <<<===if (result == NULL) return NULL;>>>
    Py_XDECREF(result);
    Py_RETURN_NONE;`),
    "raises(ZeroDivisionError, m.f, lambda: 1 / 0)",
    false,
  ),
  mistake(
    "detached-call",
    "error",
    "raising",
    capi(`int status;
    Py_BEGIN_ALLOW_THREADS
    status = remove("/no/such/file");
    <<<if (status != 0)
        PyErr_SetFromErrno(PyExc_OSError); //!
===>>>    Py_END_ALLOW_THREADS
    <<<===if (status != 0) PyErr_SetFromErrno(PyExc_OSError);>>>
    return status ? NULL : Py_NewRef(Py_None);`),
    "raises(OSError, m.f, 0)",
  ),
  mistake(
    "detached-call",
    "error",
    "in a thread of the C library's",
    capi(
      `pthread_t thread;
    Py_BEGIN_ALLOW_THREADS
    if (pthread_create(&thread, NULL, work, NULL) == 0)
        pthread_join(thread, NULL);
    Py_END_ALLOW_THREADS
    Py_RETURN_NONE;`,
      `
static void *work(void *unused)
{
    <<<===PyGILState_STATE state = PyGILState_Ensure();>>>
    PySys_FormatStdout("working"); //!
    <<<===PyGILState_Release(state);>>>
    return NULL;
}`,
    ),
    "m.f(0)",
    false,
  ),
  mistake(
    "attach-imbalance",
    "error",
    "a return while detached",
    capi(`PyObject *result = Py_NewRef(arg);
    PyThreadState *saved = PyEval_SaveThread();
    if (remove("/no/such/file") != 0) {
        <<<===PyEval_RestoreThread(saved);>>>
        return result; //!
    }
    PyEval_RestoreThread(saved);
    return result;`),
    "assert m.f(1) == 1",
  ),
];
