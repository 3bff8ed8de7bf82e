#include "probe.h"

static PyStructSequence_Field fields[] = {{"x", "across"}, {"y", NULL}, {"hidden", NULL}, {NULL}};
static PyStructSequence_Desc description = {"m.Pair", "A pair.", fields, 2};
static PyTypeObject StaticPair, OtherPair;

static PyObject *probe(PyObject *module, const char *name, PyObject *args)
{
    INT1(PySequence_Size) NEW2(PySequence_Concat) NEW2(PySequence_InPlaceConcat) INT2(PySequence_Contains) INT2(PySequence_In)
    INT2(PySequence_Count) INT2(PySequence_Index) NEW1(PySequence_List) NEW1(PySequence_Tuple) CALL(NEW, PySequence_Fast, O(0), "no good")
    CALL(NEW, PySequence_Repeat, O(0), N(1)) CALL(NEW, PySequence_InPlaceRepeat, O(0), N(1)) CALL(NEW, PySequence_GetItem, O(0), N(1))
    CALL(NEW, PySequence_ITEM, O(0), N(1)) CALL(INT, PySequence_SetItem, O(0), N(1), O(2)) CALL(INT, PySequence_DelItem, O(0), N(1))
    CALL(NEW, PySequence_GetSlice, O(0), N(1), N(2)) CALL(INT, PySequence_SetSlice, O(0), N(1), N(2), O(3)) CALL(INT, PySequence_DelSlice, O(0), N(1), N(2))
    WHEN(fast) BUILD("nOO", PySequence_Fast_GET_SIZE(O(0)), PySequence_Fast_GET_ITEM(O(0), 1), PySequence_Fast_ITEMS(O(0))[0]);
    INT1(PyObject_Length) INT1(PySequence_Length) INT1(PyMapping_Length) INT1(PyMapping_Size) NEW1(PyMapping_Keys) NEW1(PyMapping_Values) NEW1(PyMapping_Items) INT2(PyMapping_HasKey)
    CALL(INT, PyMapping_HasKeyString, O(0), S(1)) CALL(NEW, PyMapping_GetItemString, O(0), S(1)) CALL(INT, PyMapping_SetItemString, O(0), S(1), O(2))

    INT1(PyTuple_Size) CALL(LENT, PyTuple_GetItem, O(0), N(1)) CALL(NEW, PyTuple_GetSlice, O(0), N(1), N(2)) CALL(NEW, PyTuple_Pack, 2, O(0), O(1))
    CALL(NEW, PyTuple_New, N(0)) CALL(NEW, PyList_New, N(0))
    WHEN(PyTuple_SetItem) { PyObject *tuple = Py_BuildValue("(O)", O(1)); int status = PyTuple_SetItem(tuple, N(0), OWN(1)); BUILD("iN", status, tuple); }
    WHEN(set_shared_tuple) return AS_INT(PyTuple_SetItem(O(0), 0, OWN(1)));
    WHEN(_PyTuple_Resize) {
        PyObject *tuple = PyTuple_New(2);
        PyTuple_SET_ITEM(tuple, 0, OWN(0));
        PyTuple_SET_ITEM(tuple, 1, OWN(0));
        int status = _PyTuple_Resize(&tuple, N(1));
        for (Py_ssize_t i = 2; i < PyTuple_GET_SIZE(tuple); i++) PyTuple_SET_ITEM(tuple, i, OWN(0));
        BUILD("iN", status, tuple);
    }
    INT1(PyList_Size) CALL(LENT, PyList_GetItem, O(0), N(1)) CALL(INT, PyList_SetItem, O(0), N(1), OWN(2)) INT2(PyList_Append)
    CALL(INT, PyList_Insert, O(0), N(1), O(2)) CALL(NEW, PyList_GetSlice, O(0), N(1), N(2)) CALL(INT, PyList_SetSlice, O(0), N(1), N(2), O(3))
    INT1(PyList_Sort) INT1(PyList_Reverse) NEW1(PyList_AsTuple)
    WHEN(swap) {
        PyObject *first = PyList_GET_ITEM(O(0), 0);
        PyList_SET_ITEM(O(0), 0, PyList_GET_ITEM(O(0), PyList_GET_SIZE(O(0)) - 1));
        PyList_SET_ITEM(O(0), Py_SIZE(O(0)) - 1, first);
        return AS_LENT(((PyListObject *)O(0))->ob_item[0]);
    }

    CALL(NEW, PySlice_New, O(0), O(1), O(2))
    Py_ssize_t start = 0, stop = 0, step = 0, count = 0;
    WHEN(PySlice_Unpack) { int status = PySlice_Unpack(O(0), &start, &stop, &step); BUILD("innn", status, start, stop, status ? 0 : step); }
    WHEN(PySlice_AdjustIndices) { start = N(0); stop = N(1); count = PySlice_AdjustIndices(5, &start, &stop, N(2)); BUILD("nnn", count, start, stop); }
    WHEN(PySlice_GetIndicesEx) { int status = (PySlice_GetIndicesEx)(O(0), 5, &start, &stop, &step, &count); if (status) return AS_INT(status); BUILD("nnnn", start, stop, step, count); }
    WHEN(PySlice_GetIndices) { if (PySlice_GetIndices(O(0), 5, &start, &stop, &step)) return AS_INT(-1); BUILD("nnn", start, stop, step); }
    WHEN(_PyEval_SliceIndex) { int status = _PyEval_SliceIndex(O(0), &start); BUILD("in", status, start); }

    CALL(NEW, PyDict_New) CALL(NEW, _PyDict_NewPresized, 9) NEW1(PyDict_Copy) INT1(PyDict_Size) INT1(PyDict_GET_SIZE) CALL(VOID, PyDict_Clear, O(0))
    CALL(LENT, PyDict_GetItem, O(0), O(1)) CALL(LENT, PyDict_GetItemWithError, O(0), O(1)) CALL(LENT, PyDict_GetItemString, O(0), S(1))
    CALL(INT, PyDict_SetItem, O(0), O(1), O(2)) CALL(INT, PyDict_SetItemString, O(0), S(1), O(2)) INT2(PyDict_DelItem) INT2(PyDict_Contains)
    CALL(INT, PyDict_DelItemString, O(0), S(1)) CALL(LENT, PyDict_SetDefault, O(0), O(1), O(2)) NEW1(PyDict_Keys) NEW1(PyDict_Values) NEW1(PyDict_Items)
    INT2(PyDict_Update) CALL(INT, PyDict_Merge, O(0), O(1), N(2)) CALL(INT, PyDict_MergeFromSeq2, O(0), O(1), N(2)) NEW1(PyDictProxy_New)
    CALL(LENT, _PyDict_GetItem_KnownHash, O(0), O(1), PyObject_Hash(O(1))) CALL(LENT, _PyDict_GetItemStringWithError, O(0), S(1))
    WHEN(PyDict_Next) {
        PyObject *key, *value, *list = PyList_New(0);
        while (PyDict_Next(O(0), &start, &key, &value)) { PyList_Append(list, key); PyList_Append(list, value); }
        return AS_NEW(list);
    }
    NEW1(PySet_New) NEW1(PyFrozenSet_New) INT1(PySet_Size) INT1(PySet_GET_SIZE) INT2(PySet_Contains) INT2(PySet_Add) INT2(PySet_Discard)
    INT1(PySet_Clear) NEW1(PySet_Pop)
    WHEN(fill_frozenset) { PyObject *set = PyFrozenSet_New(NULL); int status = PySet_Add(set, O(0)); BUILD("iN", status, set); }
#if BEFORE(13)
    INT2(_PySet_Update) CALL(INT, _PyDict_SetItem_KnownHash, O(0), O(1), O(2), PyObject_Hash(O(1)))
    WHEN(_PySet_NextEntry) { PyObject *key; Py_hash_t hash; int status = _PySet_NextEntry(O(0), &start, &key, &hash); BUILD("iOn", status, key, hash); }
#else
    WITH_OUT(PyMapping_GetOptionalItem, O(0), O(1)) WITH_OUT(PyMapping_GetOptionalItemString, O(0), S(1)) INT2(PyMapping_HasKeyWithError)
    CALL(INT, PyMapping_HasKeyStringWithError, O(0), S(1)) CALL(NEW, PyList_GetItemRef, O(0), N(1)) INT2(PyList_Extend) INT1(PyList_Clear)
    WITH_OUT(PyDict_GetItemRef, O(0), O(1)) WITH_OUT(PyDict_GetItemStringRef, O(0), S(1)) WITH_OUT(PyDict_Pop, O(0), O(1))
    WITH_OUT(PyDict_PopString, O(0), S(1)) WITH_OUT(PyDict_SetDefaultRef, O(0), O(1), O(2)) CALL(INT, PyDict_ContainsString, O(0), S(1))
#endif

    CALL(NEW, PyStructSequence_NewType, &description)
    WHEN(static_pair) { PyStructSequence_InitType(&OtherPair, &description); BUILD("iO", PyStructSequence_InitType2(&StaticPair, &description), &StaticPair); }
    WHEN(PyStructSequence_New) {
        PyObject *pair = PyStructSequence_New(T(0));
        PyStructSequence_SET_ITEM(pair, 0, PyLong_FromLong(1));
        PyStructSequence_SetItem(pair, 1, OWN(1));
        PyStructSequence_SetItem(pair, 2, owned(PyStructSequence_GetItem(pair, 1)));
        return AS_NEW(pair);
    }
    Py_RETURN_NONE;
}
