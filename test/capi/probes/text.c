#include "probe.h"

static PyObject *format_text(const char *format, ...) { va_list list; va_start(list, format); PyObject *result = PyUnicode_FromFormatV(format, list); va_end(list); return result; }
static PyObject *format_bytes(const char *format, ...) { va_list list; va_start(list, format); PyObject *result = PyBytes_FromFormatV(format, list); va_end(list); return result; }
static int format_into(char *buffer, const char *format, ...) { va_list list; va_start(list, format); int size = PyOS_vsnprintf(buffer, 4, format, list); va_end(list); return size; }

static PyObject *probe(PyObject *module, const char *name, PyObject *args)
{
    Py_ssize_t size = -7;
    CALL(NEW, PyUnicode_FromString, S(0)) CALL(NEW, PyUnicode_FromStringAndSize, S(0), N(1)) CALL(NEW, PyUnicode_InternFromString, S(0))
    CALL(NEW, PyUnicode_FromOrdinal, N(0)) NEW1(PyUnicode_FromObject) CALL(NEW, PyUnicode_FromWideChar, L"a\u20ac\U0001f600", N(0))
    CALL(NEW, PyUnicode_FromKindAndData, N(0), S(1), N(2)) CALL(TEXT, PyUnicode_AsUTF8, O(0)) INT1(PyUnicode_GetLength)
    CALL(UINT, PyUnicode_ReadChar, O(0), N(1)) CALL(TEXT, PyUnicode_GetDefaultEncoding)
    WHEN(PyUnicode_AsUTF8AndSize) { const char *data = PyUnicode_AsUTF8AndSize(O(0), &size); BUILD("y#n", data, size, size); }
    WHEN(format_int) return AS_NEW(format_text(S(0), (int)N(1)));
    WHEN(format_long) return AS_NEW(PyUnicode_FromFormat(S(0), N(1)));
    WHEN(format_string) return AS_NEW(PyUnicode_FromFormat(S(0), S(1)));
    WHEN(format_object) return AS_NEW(PyUnicode_FromFormat(S(0), O(1), "fallback"));
    WHEN(bytes_format) BUILD("NN", format_bytes("%5d|%c|%.2s|%zd|%lu|%x|%%|%q %d", -3, 65, "abc", (Py_ssize_t)-4, 5UL, 255), PyBytes_FromFormat("%p", (void *)16));
    WHEN(PyOS_snprintf) { char a[4], b[4]; int first = PyOS_snprintf(a, 4, "%d", 12345), second = format_into(b, "%s", "x"); BUILD("isis", first, a, second, b); }
    WHEN(PyOS_mystricmp) BUILD("iii", PyOS_mystricmp("aB", "Ab"), PyOS_mystricmp("a", "B") < 0, PyOS_mystrnicmp("abX", "ABy", 2));
    WHEN(storage) {
        PyObject *s = O(0);
        BUILD("iniiiIII", PyUnicode_READY(s), PyUnicode_GET_LENGTH(s), PyUnicode_KIND(s), !!PyUnicode_IS_ASCII(s), PyUnicode_IS_READY(s) + 2 * PyUnicode_IS_COMPACT(s) + 4 * PyUnicode_IS_COMPACT_ASCII(s),
            PyUnicode_MAX_CHAR_VALUE(s), PyUnicode_READ_CHAR(s, 0), PyUnicode_READ(PyUnicode_KIND(s), PyUnicode_DATA(s), PyUnicode_GET_LENGTH(s)));
    }
    WHEN(PyUnicode_New) {
        PyObject *s = PyUnicode_New(5, N(0));
        if (!s) return AS_NEW(NULL);
        size = PyUnicode_Fill(s, 0, 9, '-');
        PyUnicode_WRITE(PyUnicode_KIND(s), PyUnicode_DATA(s), 0, N(0));
        if (PyUnicode_WriteChar(s, 1, N(1)) == 0 && PyUnicode_CopyCharacters(s, 2, O(2), 0, 9) >= 0) PyUnicode_Resize(&s, 4);
        BUILD("nN", size, s);
    }
    CALL(INT, PyUnicode_WriteChar, O(0), N(1), 'x')
    WHEN(wide) {
        wchar_t buffer[3] = {0}, *copy = PyUnicode_AsWideCharString(O(0), NULL);
        if (!copy) return AS_NEW(NULL);
        Py_UCS4 points[3] = {0}, *all = PyUnicode_AsUCS4Copy(O(0));
        PyObject *result = Py_BuildValue("unnI", copy, PyUnicode_AsWideChar(O(0), NULL, 0), PyUnicode_AsWideChar(O(0), buffer, 2), all[0]);
        PyMem_Free(copy); PyMem_Free(all);
        PyUnicode_AsUCS4(O(0), points, 3, 1);
        return AS_NEW(result);
    }
    WHEN(PyUnicode_InternInPlace) {
        _Py_IDENTIFIER(spam_eggs);
        PyObject *a = PyUnicode_FromString("spam_eggs"), *b = PyUnicode_InternFromString("spam_eggs");
        PyUnicode_InternInPlace(&a);
        BUILD("iiNN", a == b, a == _PyUnicode_FromId(&PyId_spam_eggs), a, b);
    }
#define APPEND(f, second) WHEN(f) { PyObject *left = OWN(0); f(&left, second); return AS_NEW(left); }
    APPEND(PyUnicode_Append, O(1)) APPEND(PyUnicode_AppendAndDel, OWN(1)) APPEND(PyBytes_Concat, O(1)) APPEND(PyBytes_ConcatAndDel, OWN(1))
    NEW2(PyUnicode_Concat) CALL(NEW, PyUnicode_Substring, O(0), N(1), N(2)) NEW2(PyUnicode_Join) NEW2(PyUnicode_Format)
    CALL(NEW, PyUnicode_Replace, O(0), O(1), O(2), N(3)) CALL(NEW, PyUnicode_Translate, O(0), O(1), "ignore") CALL(NEW, PyUnicode_Splitlines, O(0), N(1))
    CALL(NEW, PyUnicode_Split, O(0), O(1), N(2)) CALL(NEW, PyUnicode_RSplit, O(0), O(1), N(2)) NEW2(PyUnicode_Partition) NEW2(PyUnicode_RPartition)
    CALL(INT, PyUnicode_Count, O(0), O(1), N(2), N(3)) CALL(INT, PyUnicode_Tailmatch, O(0), O(1), N(2), N(3), N(4))
    CALL(INT, PyUnicode_Find, O(0), O(1), N(2), N(3), N(4)) CALL(INT, PyUnicode_FindChar, O(0), N(1), N(2), N(3), N(4))
    INT2(PyUnicode_Contains) INT1(PyUnicode_IsIdentifier) INT2(PyUnicode_Compare) CALL(NEW, PyUnicode_RichCompare, O(0), O(1), Py_LT)
    CALL(INT, PyUnicode_CompareWithASCIIString, O(0), S(1))

    NEW1(PyUnicode_AsUTF8String) NEW1(PyUnicode_AsASCIIString) NEW1(PyUnicode_AsLatin1String) NEW1(PyUnicode_AsUTF16String) NEW1(PyUnicode_AsUTF32String)
    NEW1(PyUnicode_EncodeFSDefault) CALL(NEW, PyUnicode_EncodeLocale, O(0), NULL) CALL(NEW, PyUnicode_AsEncodedString, O(0), S(1), S(2))
    CALL(NEW, PyCodec_Encode, O(0), S(1), S(2)) CALL(NEW, PyCodec_Decode, O(0), S(1), S(2)) CALL(INT, PyCodec_KnownEncoding, S(0))
    CALL(NEW, PyUnicode_DecodeUTF8, DATA(0), S(1)) CALL(NEW, PyUnicode_DecodeASCII, DATA(0), S(1)) CALL(NEW, PyUnicode_DecodeLatin1, DATA(0), S(1))
    CALL(NEW, PyUnicode_Decode, DATA(0), S(1), S(2)) CALL(NEW, PyUnicode_FromEncodedObject, O(0), S(1), S(2))
    CALL(NEW, PyUnicode_DecodeFSDefault, S(0)) CALL(NEW, PyUnicode_DecodeFSDefaultAndSize, DATA(0))
    CALL(NEW, PyUnicode_DecodeLocale, S(0), NULL) CALL(NEW, PyUnicode_DecodeLocaleAndSize, DATA(0), NULL) NEW1(PyOS_FSPath)
    WITH_OUT(PyUnicode_FSConverter, O(0)) WITH_OUT(PyUnicode_FSDecoder, O(0))
    WHEN(PyUnicode_DecodeUTF8Stateful) { PyObject *s = PyUnicode_DecodeUTF8Stateful(DATA(0), NULL, &size); BUILD("Nn", or_null(s), size); }
#define WIDE(f, ...) WHEN(f) { int order = N(1); PyObject *s = f(DATA(0), NULL, __VA_ARGS__); BUILD("Nin", or_null(s), s ? order : 0, size); }
    WIDE(PyUnicode_DecodeUTF16, &order) WIDE(PyUnicode_DecodeUTF32, &order)
    WIDE(PyUnicode_DecodeUTF16Stateful, &order, &size) WIDE(PyUnicode_DecodeUTF32Stateful, &order, &size)
    NEW1(PyUnicode_AsUnicodeEscapeString) NEW1(PyUnicode_AsRawUnicodeEscapeString) CALL(NEW, PyBytes_DecodeEscape, DATA(0), NULL, 0, NULL)
    CALL(NEW, PyUnicode_DecodeUnicodeEscape, DATA(0), NULL) CALL(NEW, PyUnicode_DecodeRawUnicodeEscape, DATA(0), NULL)
    WHEN(locale) {
        size_t length;
        wchar_t *wide = Py_DecodeLocale(S(0), &length);
        char *narrow = Py_EncodeLocale(wide, NULL);
        PyObject *result = Py_BuildValue("uny", wide, length, narrow);
        PyMem_RawFree(wide); PyMem_Free(narrow);
        return AS_NEW(result);
    }
#if BEFORE(12)
    INT1(PyUnicode_GetSize)
#endif
    WHEN(character) {
        Py_UCS4 c = N(0);
        BUILD("(iiiiiiiiiii)(IIIi)(iii)", !!Py_UNICODE_ISSPACE(c), Py_UNICODE_ISLOWER(c), Py_UNICODE_ISUPPER(c), Py_UNICODE_ISTITLE(c), Py_UNICODE_ISLINEBREAK(c),
            Py_UNICODE_ISDECIMAL(c), Py_UNICODE_ISDIGIT(c), Py_UNICODE_ISNUMERIC(c), Py_UNICODE_ISPRINTABLE(c), Py_UNICODE_ISALPHA(c), Py_UNICODE_ISALNUM(c),
            Py_UNICODE_TOLOWER(c), Py_UNICODE_TOUPPER(c), Py_UNICODE_TOTITLE(c), Py_UNICODE_TODECIMAL(c),
            Py_UNICODE_IS_SURROGATE(c), Py_UNICODE_IS_HIGH_SURROGATE(c), Py_UNICODE_IS_LOW_SURROGATE(c));
    }
    WHEN(surrogates) BUILD("III", Py_UNICODE_HIGH_SURROGATE(0x1f600), Py_UNICODE_LOW_SURROGATE(0x1f600), Py_UNICODE_JOIN_SURROGATES(0xd83d, 0xde00));
    WHEN(byte) { char c = *S(0); BUILD("iiiiiiiii", Py_ISLOWER(c), Py_ISUPPER(c), Py_ISALPHA(c), Py_ISDIGIT(c), Py_ISALNUM(c), Py_ISSPACE(c), Py_ISXDIGIT(c), Py_TOLOWER(c), Py_TOUPPER(c)); }
    WHEN(private_writer) {
        _PyUnicodeWriter writer;
        _PyUnicodeWriter_Init(&writer);
        _PyUnicodeWriter_WriteChar(&writer, 'x');
        _PyUnicodeWriter_Dealloc(&writer);
        _PyUnicodeWriter_Init(&writer);
        writer.overallocate = 1;
        _PyUnicodeWriter_Prepare(&writer, 3, 127);
        _PyUnicodeWriter_WriteStr(&writer, O(0));
        _PyUnicodeWriter_WriteSubstring(&writer, O(0), 0, PyUnicode_GET_LENGTH(O(0)) / 2);
        _PyUnicodeWriter_WriteASCIIString(&writer, "!?", 1);
        return AS_NEW(_PyUnicodeWriter_Finish(&writer));
    }
#if BEFORE(13)
    CALL(INT, _PyUnicode_EqualToASCIIString, O(0), S(1)) NEW2(_PyBytes_Join)
#else
    CALL(INT, PyUnicode_EqualToUTF8, O(0), S(1)) CALL(INT, PyUnicode_EqualToUTF8AndSize, O(0), DATA(1))
#endif
#if SINCE(14)
    INT2(PyUnicode_Equal) NEW2(PyBytes_Join)
    WHEN(writer) {
        Py_UCS4 points[] = {0x1f600};
        PyUnicodeWriter *writer = PyUnicodeWriter_Create(0);
        if (PyUnicodeWriter_WriteChar(writer, '<') || PyUnicodeWriter_WriteUTF8(writer, "\xc3\xa9", -1) || PyUnicodeWriter_WriteASCII(writer, "ab", 1)
            || PyUnicodeWriter_WriteWideChar(writer, L"w", -1) || PyUnicodeWriter_WriteUCS4(writer, points, 1) || PyUnicodeWriter_WriteStr(writer, O(0))
            || PyUnicodeWriter_WriteRepr(writer, O(0)) || PyUnicodeWriter_WriteSubstring(writer, O(0), 1, 2) || PyUnicodeWriter_Format(writer, "%d>", 4)) {
            PyUnicodeWriter_Discard(writer);
            return AS_NEW(NULL);
        }
        return AS_NEW(PyUnicodeWriter_Finish(writer));
    }
#endif

    CALL(NEW, PyBytes_FromStringAndSize, S(0), N(1)) NEW1(PyBytes_FromObject) INT1(PyBytes_Size) CALL(TEXT, PyBytes_AsString, O(0))
    CALL(NEW, PyBytes_Repr, O(0), N(1))
    WHEN(PyBytes_AsStringAndSize) { char *data; int status = PyBytes_AsStringAndSize(O(0), &data, N(1) ? &size : NULL); BUILD("in", status, size); }
    WHEN(_PyBytes_Resize) {
        PyObject *bytes = PyBytes_FromStringAndSize(NULL, 3);
        memcpy(PyBytes_AS_STRING(bytes), "abc", 3);
        int status = _PyBytes_Resize(&bytes, N(0));
        if (N(0) > 3) PyBytes_AS_STRING(bytes)[3] = 'd';
        BUILD("iN", status, or_null(bytes));
    }
    CALL(NEW, PyByteArray_FromStringAndSize, S(0), N(1)) NEW1(PyByteArray_FromObject) NEW2(PyByteArray_Concat) INT1(PyByteArray_Size)
    INT1(PyByteArray_GET_SIZE) CALL(TEXT, PyByteArray_AsString, O(0)) CALL(TEXT, PyByteArray_AS_STRING, O(0)) CALL(INT, PyByteArray_Resize, O(0), N(1))

    Py_buffer view;
    WHEN(PyObject_GetBuffer) {
        if (PyObject_GetBuffer(O(0), &view, N(1))) return AS_INT(-1);
        PyObject *result = Py_BuildValue("nniizii", view.len, view.itemsize, view.readonly, view.ndim, view.format, PyBuffer_IsContiguous(&view, 'C'), PyBuffer_IsContiguous(&view, 'F'));
        PyBuffer_Release(&view);
        BUILD("Ni", result, view.obj == NULL);
    }
    WHEN(contiguous) {
        char flat[8];
        Py_ssize_t indices[] = {1, 1};
        PyObject_GetBuffer(O(0), &view, PyBUF_FULL);
        int status = PyBuffer_ToContiguous(flat, &view, view.len, *S(1)), item = *(char *)PyBuffer_GetPointer(&view, indices);
        PyBuffer_FromContiguous(&view, "ABCDEFGH", view.len, *S(1));
        size = view.len;
        PyBuffer_Release(&view);
        BUILD("iiy#N", status, item, flat, size, PyObject_Bytes(O(0)));
    }
    WHEN(PyBuffer_FillContiguousStrides) { Py_ssize_t shape[] = {2, 3}, strides[2]; PyBuffer_FillContiguousStrides(2, shape, strides, 4, *S(0)); BUILD("nn", strides[0], strides[1]); }
    WHEN(PyBuffer_FillInfo) { if (PyBuffer_FillInfo(&view, NULL, "abc", 3, 1, N(0))) return AS_INT(-1); return AS_NEW(PyMemoryView_FromBuffer(&view)); }
    CALL(INT, PyBuffer_SizeFromFormat, S(0)) INT2(PyObject_CopyData) NEW1(PyMemoryView_FromObject) CALL(NEW, PyMemoryView_FromMemory, "abc", 3, PyBUF_READ)
    CALL(NEW, PyMemoryView_GetContiguous, O(0), N(1), 'C') CALL(LENT, PyMemoryView_GET_BASE, O(0))
    WHEN(PyMemoryView_GET_BUFFER) return AS_INT(PyMemoryView_GET_BUFFER(O(0))->len);
#if BEFORE(13)
#define OLD(f, type) WHEN(f) { type data; int status = f(O(0), &data, &size); BUILD("in", status, size); }
    OLD(PyObject_AsReadBuffer, const void *) OLD(PyObject_AsCharBuffer, const char *) OLD(PyObject_AsWriteBuffer, void *) INT1(PyObject_CheckReadBuffer)
#endif
    Py_RETURN_NONE;
}
