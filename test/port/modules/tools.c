// Functions over containers and text: borrowed items, stealing calls, builders, globals and ladders of labels.
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define LIMIT 3
#define CHECK(x) do { if (!(x)) goto error; } while (0)
#define unlikely(x) __builtin_expect(!!(x), 0)

static PyObject *ToolError = NULL;
static PyObject *hook = NULL;

static PyObject *set_hook(PyObject *self, PyObject *arg) {
  if (arg == Py_None) {
    Py_CLEAR(hook);
    Py_RETURN_NONE;
  }
  Py_XDECREF(hook);
  Py_INCREF(arg);
  hook = arg;
  Py_INCREF(Py_None);
  return Py_None;
}

static PyObject *fire(PyObject *self, PyObject *args, PyObject *kwargs) {
  if (!hook) {
    PyErr_SetString(ToolError, "no hook");
    return NULL;
  }
  return PyObject_Call(hook, args, kwargs);
}

static PyObject *invert(PyObject *self, PyObject *args) {
  PyObject *dict, *key, *value, *result;
  Py_ssize_t pos = 0;
  if (!PyArg_ParseTuple(args, "O!", &PyDict_Type, &dict)) return NULL;
  result = PyDict_New();
  if (result == NULL) return NULL;
  while (PyDict_Next(dict, &pos, &key, &value)) {
    if (value == Py_None) continue;
    PyObject *group = PyDict_GetItemWithError(result, value);
    if (group == NULL) {
      CHECK(!PyErr_Occurred());
      group = PyList_New(0);
      CHECK(group);
      int status = PyDict_SetItem(result, value, group);
      Py_DECREF(group);  // the dict keeps it
      CHECK(status == 0);
    }
    CHECK(PyList_Append(group, key) == 0);
  }
  return result;
error:
  Py_DECREF(result);
  return NULL;
}

static PyObject *best(PyObject *self, PyObject *args, PyObject *kwargs) {
  static char *names[] = {"items", "key", "default", NULL};
  PyObject *items, *key = Py_None, *fallback = NULL;
  PyObject *it, *item, *top = NULL, *top_score = NULL, *score;
  if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O|OO:best", names, &items, &key, &fallback)) return NULL;
  if (unlikely((it = PyObject_GetIter(items)) == NULL)) return NULL;
  while ((item = PyIter_Next(it))) {
    if (key != Py_None) {
      score = PyObject_CallFunctionObjArgs(key, item, NULL);
      if (!score) goto drop_item;
    } else {
      score = item;
      Py_INCREF(score);
    }
    int better = top ? PyObject_RichCompareBool(score, top_score, Py_GT) : 1;
    if (better < 0) goto drop_score;
    if (better) {
      Py_XDECREF(top);
      Py_XDECREF(top_score);
      top = item;
      top_score = score;
    } else {
      Py_DECREF(item);
      Py_DECREF(score);
    }
  }
  if (PyErr_Occurred()) goto drop_rest;
  Py_DECREF(it);
  Py_XDECREF(top_score);
  if (top == NULL && fallback != NULL) {
    top = fallback;
    Py_INCREF(top);
  } else if (top == NULL)
    PyErr_SetString(ToolError, "empty");
  return top;

drop_score:
  Py_DECREF(score);
drop_item:
  Py_DECREF(item);
drop_rest:
  Py_XDECREF(top);
  Py_XDECREF(top_score);
  Py_DECREF(it);
  return NULL;
}

static PyObject *chunks(PyObject *self, PyObject *args) {
  PyObject *source, *fast, *out = NULL;
  Py_ssize_t size = 2;
  if (!PyArg_ParseTuple(args, "O|n", &source, &size)) return NULL;
  fast = PySequence_Fast(source, "need a sequence");
  if (!fast) return NULL;
  Py_ssize_t n = PySequence_Fast_GET_SIZE(fast);
  out = PyList_New(0);
  for (Py_ssize_t start = 0; out && start < n; start += size) {
    Py_ssize_t width = Py_MIN(size, n - start);
    PyObject *chunk = PyTuple_New(width);
    if (!chunk) {
      Py_CLEAR(out);
      break;
    }
    for (Py_ssize_t i = 0; i < width; i++) {
      PyObject *item = PySequence_Fast_GET_ITEM(fast, start + i);
      Py_INCREF(item);
      PyTuple_SET_ITEM(chunk, i, item);
    }
    if (PyList_Append(out, chunk) < 0) Py_CLEAR(out);
    Py_DECREF(chunk);
  }
  Py_DECREF(fast);
  return out;
}

// Gives a borrowed reference.
static PyObject *first_of(PyObject *list) { return PyList_GetItem(list, 0); }

// Steals `value`.
static int put(PyObject *dict, const char *name, PyObject *value) {
  if (value == NULL) return -1;
  int status = PyDict_SetItemString(dict, name, value);
  Py_DECREF(value);
  return status;
}

static int lookup(PyObject *object, const char *name, PyObject **out) {
  *out = PyObject_GetAttrString(object, name);
  if (*out != NULL) return 1;
  if (!PyErr_ExceptionMatches(PyExc_AttributeError)) return -1;
  PyErr_Clear();
  return 0;
}

static PyObject *describe(PyObject *self, PyObject *list) {
  PyObject *head = first_of(list), *name;
  if (!head) return NULL;
  PyObject *info = PyDict_New();
  if (!info) return NULL;
  int found = lookup(head, "name", &name);
  if (found < 0 || put(info, "size", PyLong_FromSsize_t(PyList_GET_SIZE(list))) < 0 || put(info, "head", Py_NewRef(head)) < 0 ||
      (found && put(info, "name", name) < 0)) {
    Py_DECREF(info);
    return NULL;
  }
  return Py_BuildValue("{s:N, s:z, s:[y#,c,C]}", "info", info, "nothing", (char *)NULL, "raw", "abc", (Py_ssize_t)2, 'x', 0x1F40D);
}

static int to_level(PyObject *object, void *address) {
  long level = PyLong_AsLong(object);
  if (level == -1 && PyErr_Occurred()) return 0;
  if (level > LIMIT) {
    PyErr_Format(ToolError, "level %ld is over %d", level, LIMIT);
    return 0;
  }
  *(int *)address = (int)level;
  return 1;
}

static PyObject *shout(PyObject *self, PyObject *args) {
  const char *text, *suffix = "!";
  Py_ssize_t length;
  int level = 1, upper = 1;
  if (!PyArg_ParseTuple(args, "s#|O&zp:shout", &text, &length, to_level, &level, &suffix, &upper)) return NULL;
  PyObject *result = PyUnicode_FromStringAndSize(text, length);
  if (result && upper) {
    PyObject *loud = PyObject_CallMethod(result, "upper", NULL);
    Py_DECREF(result);
    result = loud;
  }
  while (result && suffix && level-- > 0) {
    PyObject *longer = PyUnicode_FromFormat("%U%s", result, suffix);
    Py_DECREF(result);
    result = longer;
  }
  return result;
}

static PyObject *mask(PyObject *self, PyObject *args) {
  const char *data;
  Py_ssize_t size;
  unsigned char key;
  if (!PyArg_ParseTuple(args, "y#b", &data, &size, &key)) return NULL;
  PyObject *out = PyBytes_FromStringAndSize(NULL, size);
  if (!out) return NULL;
  char *bytes = PyBytes_AS_STRING(out);
  for (Py_ssize_t i = 0; i < size; i++) {
    if (data[i] == 0) {
      Py_DECREF(out);
      return PyErr_Format(ToolError, "zero at %zd", i);
    }
    bytes[i] = data[i] ^ key;
  }
  return out;
}

static PyObject *kind(PyObject *self, PyObject *args) {
  PyObject *result;
  switch (PyTuple_GET_SIZE(args)) {
    case 0:
      result = Py_None;
      Py_INCREF(result);
      break;
    case 1:
      result = PyObject_Str(PyTuple_GET_ITEM(args, 0));
      break;
    default:
      result = PyTuple_GetSlice(args, 1, PyTuple_GET_SIZE(args));
  }
  return result;
}

static PyObject *squares(PyObject *self, PyObject *arg) {
  static PyObject *cache = NULL;
  long n = PyLong_AsLong(arg);
  if (n < 0) return PyErr_Occurred() ? NULL : PyErr_Format(PyExc_ValueError, "%ld is negative", n);
  if (cache == NULL && (cache = PyDict_New()) == NULL) return NULL;
  PyObject *list = PyDict_GetItem(cache, arg);
  if (list) return Py_NewRef(list);
  long *values = PyMem_Malloc(sizeof(long) * (n + 1));
  if (!values) return PyErr_NoMemory();
  Py_BEGIN_ALLOW_THREADS
  for (long i = 0; i < n; i++) values[i] = i * i;
  Py_END_ALLOW_THREADS
  if ((list = PyList_New(n)) != NULL)
    for (long i = 0; list && i < n; i++) {
      PyObject *square = PyLong_FromLong(values[i]);
      if (square == NULL || PyList_SetItem(list, i, square) < 0) Py_CLEAR(list);
    }
  PyMem_Free(values);
  if (list && PyDict_SetItem(cache, arg, list) < 0) Py_CLEAR(list);
  return list;
}

static PyMethodDef methods[] = {
    {"set_hook", set_hook, METH_O, NULL},
    {"fire", (PyCFunction)fire, METH_VARARGS | METH_KEYWORDS, NULL},
    {"invert", invert, METH_VARARGS, NULL},
    {"best", (PyCFunction)best, METH_VARARGS | METH_KEYWORDS, NULL},
    {"chunks", chunks, METH_VARARGS, NULL},
    {"describe", describe, METH_O, NULL},
    {"shout", shout, METH_VARARGS, NULL},
    {"mask", mask, METH_VARARGS, NULL},
    {"kind", kind, METH_VARARGS, NULL},
    {"squares", squares, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};

static int tools_exec(PyObject *module) {
  if (ToolError == NULL) {
    ToolError = PyErr_NewExceptionWithDoc("m.ToolError", "A tool failed.", NULL, NULL);
    if (ToolError == NULL) return -1;
  }
  Py_INCREF(ToolError);
  if (PyModule_AddObject(module, "ToolError", ToolError) < 0) {
    Py_DECREF(ToolError);
    return -1;
  }
  return PyModule_AddIntMacro(module, LIMIT);
}

static PyModuleDef_Slot slots[] = {{Py_mod_exec, tools_exec}, {0, NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "m", .m_methods = methods, .m_slots = slots};

PyMODINIT_FUNC PyInit_m(void) { return PyModuleDef_Init(&definition); }
