#include "probe.h"
#include <marshal.h>

static PyObject *probe(PyObject *module, const char *name, PyObject *args)
{
    CALL(NEW, PyMarshal_WriteObjectToString, O(0), N(1)) CALL(NEW, PyMarshal_ReadObjectFromString, DATA(0))
    WHEN(through_file) {
        FILE *file = tmpfile();
        PyMarshal_WriteLongToFile(0x1fffe8001, file, 4);
        PyMarshal_WriteLongToFile(-5, file, 4);
        PyMarshal_WriteObjectToFile(O(0), file, 2);
        PyMarshal_WriteObjectToFile(O(0), file, 4);
        rewind(file);
        int low = PyMarshal_ReadShortFromFile(file), high = PyMarshal_ReadShortFromFile(file);
        long whole = PyMarshal_ReadLongFromFile(file);
        PyObject *first = PyMarshal_ReadObjectFromFile(file), *last = PyMarshal_ReadLastObjectFromFile(file);
        PyObject *beyond = AS_INT(PyMarshal_ReadLongFromFile(file));
        fclose(file);
        BUILD("iilNNN", low, high, whole, first, last, beyond);
    }
    WHEN(fresh) {
        PyObject *shared = Py_BuildValue("[d]", 1.5), *value = Py_BuildValue("(OOsNy)", shared, shared, "a b", PyUnicode_InternFromString("name"), "xy");
        Py_DECREF(shared);
        PyObject *bytes = PyMarshal_WriteObjectToString(value, N(0));
        Py_DECREF(value);
        return AS_NEW(bytes);
    }
    Py_RETURN_NONE;
}
