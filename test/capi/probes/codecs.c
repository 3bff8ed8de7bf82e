#include "probe.h"

static PyObject *probe(PyObject *module, const char *name, PyObject *args)
{
    CALL(NEW, PyUnicode_DecodeCharmap, DATA(0), O(1), S(2)) NEW2(PyUnicode_AsCharmapString) CALL(NEW, PyUnicode_DecodeUTF7, DATA(0), S(1))
    WHEN(PyUnicode_DecodeUTF7Stateful) { Py_ssize_t used = -1; PyObject *result = PyUnicode_DecodeUTF7Stateful(DATA(0), S(1), &used); BUILD("Nn", or_null(result), used); }
    NEW1(PyCodec_StrictErrors) NEW1(PyCodec_IgnoreErrors) NEW1(PyCodec_ReplaceErrors) NEW1(PyCodec_XMLCharRefReplaceErrors) NEW1(PyCodec_BackslashReplaceErrors)
    CALL(NEW, PyCodec_LookupError, S(0)) CALL(NEW, PyCodec_Encoder, S(0)) CALL(NEW, PyCodec_Decoder, S(0))
    NEW1(PyCodec_NameReplaceErrors) INT1(PyCodec_Register) CALL(INT, PyCodec_RegisterError, S(0), O(1)) CALL(INT, PyCodec_KnownEncoding, S(0))
#if SINCE(10)
    INT1(PyCodec_Unregister)
#endif
    CALL(NEW, PyCodec_Encode, O(0), S(1), S(2)) CALL(NEW, PyCodec_Decode, O(0), S(1), S(2))
    CALL(NEW, PyUnicode_AsEncodedString, O(0), S(1), S(2)) CALL(NEW, PyUnicode_Decode, DATA(0), S(1), S(2))
    CALL(NEW, PyCodec_IncrementalEncoder, S(0), S(1)) CALL(NEW, PyCodec_IncrementalDecoder, S(0), S(1))
    CALL(NEW, PyCodec_StreamReader, S(0), O(1), S(2)) CALL(NEW, PyCodec_StreamWriter, S(0), O(1), S(2))
#if BEFORE(15)
    CALL(NEW, PyUnicode_AsEncodedObject, O(0), S(1), S(2)) CALL(NEW, PyUnicode_AsEncodedUnicode, O(0), S(1), S(2))
    CALL(NEW, PyUnicode_AsDecodedObject, O(0), S(1), S(2)) CALL(NEW, PyUnicode_AsDecodedUnicode, O(0), S(1), S(2))
#endif
    WHEN(PyUnicodeTranslateError) {
        Py_ssize_t start, end;
        PyUnicodeTranslateError_SetStart(O(0), N(1));
        PyUnicodeTranslateError_SetEnd(O(0), N(2));
        PyUnicodeTranslateError_SetReason(O(0), "other");
        PyUnicodeTranslateError_GetStart(O(0), &start);
        PyUnicodeTranslateError_GetEnd(O(0), &end);
        BUILD("nnNN", start, end, PyUnicodeTranslateError_GetObject(O(0)), PyUnicodeTranslateError_GetReason(O(0)));
    }
    Py_RETURN_NONE;
}
