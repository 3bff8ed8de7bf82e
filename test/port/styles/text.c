#define PY_SSIZE_T_CLEAN
#include "Python.h"
#include <ctype.h>

#if PY_MAJOR_VERSION >= 3
#define PyInt_FromLong PyLong_FromLong
#define TEXT_FORMAT "y#"
#else
#define TEXT_FORMAT "s#"
#endif

static PyObject* count_vowels(PyObject* self, PyObject* text) {
  if (!PyUnicode_Check(text)) {
    PyErr_BadArgument();
    return NULL;
  }
#if PY_VERSION_HEX < 0x030C0000
  if (PyUnicode_READY(text) < 0) return NULL;
#endif
  int kind = PyUnicode_KIND(text);
  const void* data = PyUnicode_DATA(text);
  long n = 0;
  for (Py_ssize_t i = 0; i < PyUnicode_GET_LENGTH(text); i++) {
    Py_UCS4 c = PyUnicode_READ(kind, data, i);
    if (c < 128 && strchr("aeiou", Py_TOLOWER(c))) n++;
  }
  return PyInt_FromLong(n);
}

static PyObject* checksum(PyObject* self, PyObject* args) {
  Py_buffer view;
  unsigned int sum = 1;
  if (!PyArg_ParseTuple(args, "y*|I:checksum", &view, &sum)) return NULL;
  Py_BEGIN_ALLOW_THREADS
  for (Py_ssize_t i = 0; i < view.len; i++) sum = sum * 31 + ((unsigned char*)view.buf)[i];
  Py_END_ALLOW_THREADS
  PyBuffer_Release(&view);
  return PyLong_FromUnsignedLong(sum);
}

static PyObject* hexlify(PyObject* self, PyObject* args) {
  const char* in;
  Py_ssize_t n;
  if (!PyArg_ParseTuple(args, TEXT_FORMAT, &in, &n)) return NULL;
  PyObject* out = PyUnicode_New(2 * n, 127);
  if (!out) return NULL;
  Py_UCS1* p = PyUnicode_1BYTE_DATA(out);
  for (Py_ssize_t i = 0; i < n; i++) {
    *p++ = "0123456789abcdef"[(in[i] >> 4) & 15];
    *p++ = "0123456789abcdef"[in[i] & 15];
  }
  return out;
}

static PyObject* shout(PyObject* self, PyObject* args) {
  PyObject *s, *bang;
  if (!PyArg_ParseTuple(args, "U;shout wants a str", &s)) return NULL;
  s = PyObject_CallMethod(s, "upper", NULL);
  if (!s) return NULL;
  bang = PyUnicode_FromString("!");
  PyUnicode_AppendAndDel(&s, bang);
  return s;
}

static PyObject* words(PyObject* self, PyObject* arg) {
  PyObject* parts = PyUnicode_Split(arg, NULL, -1);
  if (!parts) return NULL;
  PyObject* counts = PyDict_New();
  for (Py_ssize_t i = 0; counts && i < PyList_Size(parts); ++i) {
    PyObject* w = PyList_GetItem(parts, i);
    PyObject* old = PyDict_GetItem(counts, w);
    PyObject* now = PyInt_FromLong(old ? PyLong_AS_LONG(old) + 1 : 1);
    if (!now || PyDict_SetItem(counts, w, now)) Py_CLEAR(counts);
    Py_XDECREF(now);
  }
  Py_DECREF(parts);
  return counts;
}

static PyObject* number(PyObject* self, PyObject* args) {
  const char* s;
  char* end;
  if (!PyArg_ParseTuple(args, "s", &s)) return NULL;
#ifdef TEXTUTIL_TRACE
  fprintf(stderr, "number(%s)\n", s);
#endif
  if (strchr(s, '.') == NULL) return PyLong_FromString(s, NULL, 10);
  double d = PyOS_string_to_double(s, &end, NULL);
  if (d == -1.0 && PyErr_Occurred()) return NULL;
  return Py_BuildValue("dn", d, (Py_ssize_t)(end - s));
}

static PyObject* frame(PyObject* self, PyObject* args) {
  char tag;
  PyObject* body;
  if (!PyArg_ParseTuple(args, "cS", &tag, &body)) return NULL;
  PyObject* out = PyBytes_FromFormat("%c%zd:", tag, PyBytes_GET_SIZE(body));
  PyBytes_Concat(&out, body);
  return out;
}

static PyObject* starts(PyObject* self, PyObject* const* args, Py_ssize_t nargs) {
  if (nargs != 2) return PyErr_Format(PyExc_TypeError, "want 2, got %zd", nargs);
  Py_ssize_t at = PyUnicode_Find(args[0], args[1], 0, PY_SSIZE_T_MAX, 1);
  if (at == -2) return NULL;
  Py_ssize_t tail = PyUnicode_Tailmatch(args[0], args[1], 0, PY_SSIZE_T_MAX, 1);
  return Py_BuildValue("{s:n,s:O,s:n}", "at", at, "ends", tail ? Py_True : Py_False, "count", PyUnicode_Count(args[0], args[1], 0, PY_SSIZE_T_MAX));
}

static PyObject* scratch(PyObject* self, PyObject* arg) {
  Py_ssize_t n = PyLong_AsSsize_t(arg);
  if (n < 0) return PyErr_Occurred() ? NULL : PyErr_Format(PyExc_ValueError, "%5zd is negative", n);
  char* b = PyMem_Malloc(n + 1);
  if (!b) return PyErr_NoMemory();
  memset(b, 'x', n);
  PyObject* r = PyByteArray_FromStringAndSize(b, n);
  PyMem_Free(b);
  return r;
}

static PyMethodDef methods[] = {
    {"count_vowels", count_vowels, METH_O, NULL}, {"checksum", checksum, METH_VARARGS, NULL},
    {"hexlify", hexlify, METH_VARARGS, NULL}, {"shout", shout, METH_VARARGS, NULL},
    {"words", words, METH_O, NULL}, {"number", number, METH_VARARGS, NULL}, {"frame", frame, METH_VARARGS, NULL},
    {"starts", (PyCFunction)(void (*)(void))starts, METH_FASTCALL, NULL}, {"scratch", scratch, METH_O, NULL},
    {NULL, NULL, 0, NULL}};

#if PY_MAJOR_VERSION >= 3
static struct PyModuleDef def = {PyModuleDef_HEAD_INIT, "m", NULL, -1, methods};
#define INITERROR return NULL
PyMODINIT_FUNC PyInit_m(void)
#else
#define INITERROR return
void initm(void)
#endif
{
#if PY_MAJOR_VERSION >= 3
  PyObject* module = PyModule_Create(&def);
#else
  PyObject* module = Py_InitModule("m", methods);
#endif
  if (module == NULL) INITERROR;
  PyModule_AddStringConstant(module, "__version__", "1.0");
#ifdef Py_GIL_DISABLED
  PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED);
#endif
#if PY_MAJOR_VERSION >= 3
  return module;
#endif
}
