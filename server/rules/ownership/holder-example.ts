/** An example for a rule's page: a type with one object field, a `tp_init` and a setter. */
export function holderType(init: string, setter: string): string {
  return `
    typedef struct {
        PyObject_HEAD
        PyObject *value;
    } Holder;

    static int Holder_init(Holder *self, PyObject *args, PyObject *kwds)
    {
        PyObject *value;
        if (!PyArg_ParseTuple(args, "O", &value))
            return -1;
        ${init}
        return 0;
    }

    static int Holder_set_value(Holder *self, PyObject *value, void *closure)
    {
        Py_XINCREF(value);
        ${setter}
        return 0;
    }

    static void Holder_dealloc(Holder *self)
    {
        Py_CLEAR(self->value);
        Py_TYPE(self)->tp_free(self);
    }

    static PyGetSetDef Holder_getset[] = {{"value", NULL, (setter)Holder_set_value}, {NULL}};
    static PyTypeObject Holder_Type = {
        PyVarObject_HEAD_INIT(NULL, 0) "m.Holder", sizeof(Holder), .tp_dealloc = (destructor)Holder_dealloc,
        .tp_getset = Holder_getset, .tp_init = (initproc)Holder_init, .tp_new = PyType_GenericNew,
    };`;
}

export const SAFE_INIT = "Py_XSETREF(self->value, Py_NewRef(value));";
export const SAFE_SETTER = "Py_XSETREF(self->value, value);";
