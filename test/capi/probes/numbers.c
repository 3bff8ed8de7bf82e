#include "probe.h"

static PyObject *probe(PyObject *module, const char *name, PyObject *args)
{
    NEW2(PyNumber_Add) NEW2(PyNumber_Subtract) NEW2(PyNumber_Multiply) NEW2(PyNumber_MatrixMultiply) NEW2(PyNumber_Divmod)
    NEW2(PyNumber_FloorDivide) NEW2(PyNumber_TrueDivide) NEW2(PyNumber_Remainder) NEW2(PyNumber_Lshift) NEW2(PyNumber_Rshift)
    NEW2(PyNumber_And) NEW2(PyNumber_Or) NEW2(PyNumber_Xor) NEW2(PyNumber_InPlaceAdd) NEW2(PyNumber_InPlaceSubtract)
    NEW2(PyNumber_InPlaceMultiply) NEW2(PyNumber_InPlaceMatrixMultiply) NEW2(PyNumber_InPlaceFloorDivide)
    NEW2(PyNumber_InPlaceTrueDivide) NEW2(PyNumber_InPlaceRemainder) NEW2(PyNumber_InPlaceLshift) NEW2(PyNumber_InPlaceRshift)
    NEW2(PyNumber_InPlaceAnd) NEW2(PyNumber_InPlaceOr) NEW2(PyNumber_InPlaceXor)
    NEW1(PyNumber_Negative) NEW1(PyNumber_Positive) NEW1(PyNumber_Invert) NEW1(PyNumber_Absolute)
    NEW1(PyNumber_Index) NEW1(PyNumber_Long) NEW1(PyNumber_Float) INT2(PyNumber_AsSsize_t)
    CALL(NEW, PyNumber_Power, O(0), O(1), O(2)) CALL(NEW, PyNumber_InPlacePower, O(0), O(1), O(2))
    CALL(NEW, PyNumber_ToBase, O(0), N(1))

    CALL(NEW, PyBool_FromLong, N(0)) CALL(NEW, PyLong_FromLong, N(0)) CALL(NEW, PyLong_FromLongLong, N(0))
    CALL(NEW, PyLong_FromSsize_t, N(0)) CALL(NEW, PyLong_FromUnsignedLong, N(0)) CALL(NEW, PyLong_FromSize_t, N(0))
    CALL(NEW, PyLong_FromUnsignedLongLong, N(0)) CALL(NEW, PyLong_FromVoidPtr, (void *)N(0)) CALL(NEW, PyLong_FromDouble, D(0))
    CALL(NEW, PyLong_FromString, S(0), NULL, N(1)) CALL(NEW, PyLong_FromUnicodeObject, O(0), N(1))
    CALL(NEW, _PyLong_FromByteArray, (unsigned char *)DATA(0), N(1), N(2)) CALL(NEW, _PyLong_Copy, (PyLongObject *)O(0))
    INT1(PyLong_AsLong) INT1(PyLong_AsLongLong) INT1(PyLong_AsSsize_t) INT1(_PyLong_Sign) INT1(_PyLong_NumBits)
    CALL(UINT, PyLong_AsSize_t, O(0)) CALL(UINT, PyLong_AsUnsignedLong, O(0)) CALL(UINT, PyLong_AsUnsignedLongLong, O(0))
    CALL(UINT, PyLong_AsUnsignedLongMask, O(0)) CALL(UINT, PyLong_AsUnsignedLongLongMask, O(0)) CALL(REAL, PyLong_AsDouble, O(0))
    WHEN(PyLong_AsVoidPtr) return AS_INT((intptr_t)PyLong_AsVoidPtr(O(0)));
    WHEN(PyLong_AsLongAndOverflow) { int over; long value = PyLong_AsLongAndOverflow(O(0), &over); BUILD("li", value, over); }
    WHEN(PyLong_AsLongLongAndOverflow) { int over; long long value = PyLong_AsLongLongAndOverflow(O(0), &over); BUILD("Li", value, over); }
    WHEN(_PyLong_AsByteArray) {
        unsigned char bytes[2] = {0};
        int status = _PyLong_AsByteArray((PyLongObject *)O(0), bytes, 2, N(1), N(2)
#if SINCE(13)
            , 1
#endif
        );
        BUILD("iy#", status, bytes, (Py_ssize_t)(status ? 0 : 2));
    }
#if BEFORE(13)
    INT1(_PyLong_AsInt)
#endif
#if SINCE(12)
    CALL(INT, PyUnstable_Long_IsCompact, (PyLongObject *)O(0)) CALL(INT, PyUnstable_Long_CompactValue, (PyLongObject *)O(0))
#endif
#if SINCE(13)
    INT1(PyLong_AsInt) CALL(NEW, PyLong_FromNativeBytes, DATA(0), N(1)) CALL(NEW, PyLong_FromUnsignedNativeBytes, DATA(0), N(1))
    WHEN(PyLong_AsNativeBytes) { char bytes[16] = {0}; Py_ssize_t size = PyLong_AsNativeBytes(O(0), bytes, N(1), N(2)); BUILD("ny#", size, bytes, (Py_ssize_t)N(1)); }
#endif
#if SINCE(14)
    WHEN(digits) {
        PyLongExport number;
        void *digits;
        if (PyLong_Export(O(0), &number)) return AS_NEW(NULL);
        if (!number.digits) return AS_INT(number.value);
        PyLongWriter_Discard(PyLongWriter_Create(0, 1, &digits));
        PyLongWriter *writer = PyLongWriter_Create(!number.negative, number.ndigits, &digits);
        memcpy(digits, number.digits, number.ndigits * PyLong_GetNativeLayout()->digit_size);
        PyLong_FreeExport(&number);
        BUILD("Nniii", PyLongWriter_Finish(writer), number.ndigits, PyLong_GetNativeLayout()->bits_per_digit, PyLong_GetNativeLayout()->digits_order, PyLong_GetNativeLayout()->digit_endianness);
    }
    WHEN(versions) BUILD("II", Py_PACK_VERSION(3, 14), Py_PACK_FULL_VERSION(3, 4, 1, 10, 2));
#define FIXED(f, type) WHEN(f) { type value = 0; int status = f(O(0), &value); BUILD("iL", status, (long long)(status ? 0 : value)); }
    FIXED(PyLong_AsInt32, int32_t) FIXED(PyLong_AsInt64, int64_t) FIXED(PyLong_AsUInt32, uint32_t) FIXED(PyLong_AsUInt64, uint64_t)
    FIXED(PyLong_GetSign, int) INT1(PyLong_IsZero) INT1(PyLong_IsPositive) INT1(PyLong_IsNegative)
    CALL(NEW, PyLong_FromInt32, N(0)) CALL(NEW, PyLong_FromInt64, N(0)) CALL(NEW, PyLong_FromUInt32, N(0)) CALL(NEW, PyLong_FromUInt64, N(0))
#endif

    CALL(NEW, PyFloat_FromDouble, D(0)) NEW1(PyFloat_FromString) CALL(REAL, PyFloat_AsDouble, O(0)) CALL(REAL, PyFloat_AS_DOUBLE, O(0))
    CALL(REAL, PyFloat_GetMax) CALL(REAL, PyFloat_GetMin) CALL(NEW, PyFloat_GetInfo) CALL(NEW, PyComplex_FromDoubles, D(0), D(1))
    CALL(REAL, PyComplex_RealAsDouble, O(0)) CALL(REAL, PyComplex_ImagAsDouble, O(0))
    WHEN(PyComplex_AsCComplex) return AS_NEW(PyComplex_FromCComplex(PyComplex_AsCComplex(O(0))));
    CALL(REAL, PyOS_string_to_double, S(0), NULL, O(1))
    WHEN(string_to_double_prefix) { char *end; double value = PyOS_string_to_double(S(0), &end, NULL); BUILD("dy", value, end); }
    WHEN(PyOS_double_to_string) {
        int kind;
        char *string = PyOS_double_to_string(D(0), *S(1), N(2), N(3), &kind);
        PyObject *result = Py_BuildValue("si", string, kind);
        PyMem_Free(string);
        return AS_NEW(result);
    }
#define PACK(pack, unpack, size) WHEN(pack) { unsigned char bytes[8] = {0}; int status = pack(D(0), (void *)bytes, N(1)); \
    BUILD("iy#d", status, bytes, (Py_ssize_t)size, unpack((void *)bytes, N(1))); }
#if BEFORE(11)
    PACK(_PyFloat_Pack4, _PyFloat_Unpack4, 4) PACK(_PyFloat_Pack8, _PyFloat_Unpack8, 8)
#else
    PACK(PyFloat_Pack2, PyFloat_Unpack2, 2) PACK(PyFloat_Pack4, PyFloat_Unpack4, 4) PACK(PyFloat_Pack8, PyFloat_Unpack8, 8)
#endif
    CALL(INT, PyOS_strtol, S(0), NULL, N(1)) CALL(UINT, PyOS_strtoul, S(0), NULL, N(1))
    Py_RETURN_NONE;
}
