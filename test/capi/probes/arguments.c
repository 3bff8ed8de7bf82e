#include "probe.h"

static int parse(PyObject *args, const char *format, ...) { va_list list; va_start(list, format); int ok = PyArg_VaParse(args, format, list); va_end(list); return ok; }
static int parse_keywords(PyObject *args, PyObject *kwargs, const char *format, char **names, ...) { va_list list; va_start(list, names); int ok = PyArg_VaParseTupleAndKeywords(args, kwargs, format, names, list); va_end(list); return ok; }
static PyObject *build(const char *format, ...) { va_list list; va_start(list, format); PyObject *result = Py_VaBuildValue(format, list); va_end(list); return result; }
static PyObject *from_pointer(void *pointer) { return PyLong_FromLong(*(int *)pointer); }

static PyObject *probe(PyObject *module, const char *name, PyObject *args)
{
    PyObject *a = Py_None, *b = Py_None, *c = Py_None;
    Py_ssize_t size = 0;
#define UNIT(unit, type, back) if (strcmp(name, unit) == 0) { type value; if (!PyArg_Parse(O(0), unit, &value)) return AS_NEW(NULL); BUILD(back, value); }
    UNIT("b", unsigned char, "B") UNIT("B", unsigned char, "b") UNIT("h", short, "h") UNIT("H", unsigned short, "H") UNIT("i", int, "i")
    UNIT("I", unsigned, "I") UNIT("l", long, "l") UNIT("k", unsigned long, "k") UNIT("L", long long, "L") UNIT("K", unsigned long long, "K")
    UNIT("n", Py_ssize_t, "n") UNIT("f", float, "f") UNIT("d", double, "d") UNIT("c", char, "c") UNIT("C", int, "C") UNIT("p", int, "i")
    UNIT("s", char *, "s") UNIT("z", char *, "z") UNIT("y", char *, "y") UNIT("S", PyObject *, "S") UNIT("Y", PyObject *, "O") UNIT("U", PyObject *, "O")
    WHEN(D) { Py_complex value; if (!PyArg_Parse(O(0), "D", &value)) return AS_NEW(NULL); BUILD("D", &value); }
    if (name[1] == '#') { char *data; if (!PyArg_Parse(O(0), name, &data, &size)) return AS_NEW(NULL); BUILD("y#", data, size); }
    if (name[1] == '*') {
        Py_buffer view;
        if (!PyArg_Parse(O(0), name, &view)) return AS_NEW(NULL);
        PyObject *result = Py_BuildValue("y#i", view.buf, view.len, view.readonly);
        PyBuffer_Release(&view);
        return AS_NEW(result);
    }
    if (name[0] == 'e') {
        char room[3], *data = N(1) ? room : NULL;
        size = sizeof room;
        if (!PyArg_Parse(O(0), name, "latin-1", &data, &size)) return AS_NEW(NULL);
        PyObject *result = Py_BuildValue("yn", data, size);
        if (data != room) PyMem_Free(data);
        return AS_NEW(result);
    }
    WHEN(typed) { int ok = parse(O(0), "O!:typed", &PyList_Type, &a); BUILD("iO", ok, a); }
    WHEN(cleaned_up) {
        Py_buffer view;
        char *encoded;
        int number;
        if (!PyArg_ParseTuple(O(0), "y*O&esi", &view, PyUnicode_FSConverter, &a, NULL, &encoded, &number)) return AS_NEW(NULL);
        PyBuffer_Release(&view);
        PyMem_Free(encoded);
        return AS_NEW(a);
    }
    WHEN(PyArg_ParseTuple) { int ok = PyArg_ParseTuple(O(1), S(0), &a, &b, &c); BUILD("iOOO", ok, a, b, c); }
    WHEN(PyArg_Parse) { int ok = PyArg_Parse(O(1), S(0), &a, &b, &c); BUILD("iOOO", ok, a, b, c); }
    static char *names[] = {"first", "second", "third", NULL}, *unnamed[] = {"", "", "third", NULL};
    WHEN(keywords) { int ok = PyArg_ParseTupleAndKeywords(O(1), O(2), S(0), names, &a, &b, &c); BUILD("iOOO", ok, a, b, c); }
    WHEN(positional_only) { int ok = parse_keywords(O(1), O(2), S(0), unnamed, &a, &b, &c); BUILD("iOOO", ok, a, b, c); }
    WHEN(PyArg_UnpackTuple) { int ok = PyArg_UnpackTuple(O(0), S(1), N(2), N(3), &a, &b, &c); BUILD("iOOO", ok, a, b, c); }
    INT1(PyArg_ValidateKeywordArguments)
#if BEFORE(13)
    CALL(INT, _PyArg_NoKeywords, "f", O(0)) CALL(INT, _PyArg_NoPositional, "f", O(0)) CALL(INT, _PyArg_CheckPositional, "f", N(0), 1, 2)
    WHEN(_PyArg_ParseStack) { int ok = _PyArg_ParseStack(&ARG(0), PyTuple_GET_SIZE(args) - 1, "U|O:f", &a, &b); BUILD("iOO", ok, a, b); }
#endif

    int seven = 7;
    WHEN(shapes) BUILD("NNNNN", build(""), build("i", 1), build("()"), build("[i, (ss)] {s:i,s:[]}", 1, "a", NULL, "k", 2, "l"), build("s#z#U#u#O&", "abc", (Py_ssize_t)2, NULL, (Py_ssize_t)1, "abc", (Py_ssize_t)-1, L"wide", (Py_ssize_t)1, from_pointer, &seven));
    WHEN(build_objects) BUILD(S(0), O(1), OWN(2));
    WHEN(build_after_failure) BUILD("NsN", OWN(0), "\xff", OWN(0));
    WHEN(build_keeps_error) BUILD("(iN)", 1, PyNumber_Negative(O(0)));
    Py_RETURN_NONE;
}
