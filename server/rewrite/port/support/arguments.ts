// These raise what CPython's parsers raise, in the words of Python 3.11. All give 0 on failure.
import { template } from "../library";

export const ARGUMENT_SUPPORT = {
  countArguments: template(
    "count_arguments",
    "Whether the number of arguments is in range; raises if it is not.",
    "int (const char *function, size_t nargs, size_t least, size_t most)",
    `if (least <= nargs && nargs <= most)
    \treturn 1;
    size_t limit = nargs < least ? least : most;
    HPyErr_Format(ctx, ctx->h_TypeError, "%s takes %s %zu argument%s (%zu given)", function,
    \tleast == most ? "exactly" : nargs < least ? "at least" : "at most", limit, limit == 1 ? "" : "s", nargs);
    return 0;`,
  ),
  countUnpacked: template(
    "count_objects",
    "Whether the number of objects given is in range; raises if it is not.",
    "int (const char *function, size_t nargs, size_t least, size_t most)",
    `if (least <= nargs && nargs <= most)
    \treturn 1;
    size_t limit = nargs < least ? least : most;
    HPyErr_Format(ctx, ctx->h_TypeError, "%s expected %s%zu argument%s, got %zu", function,
    \tleast == most ? "" : nargs < least ? "at least " : "at most ", limit, limit == 1 ? "" : "s", nargs);
    return 0;`,
  ),
  argumentAt: template(
    "argument_at",
    "A new handle to one of the arguments. It raises if there is none at that index.",
    "HPy (const HPy *args, size_t nargs, HPy_ssize_t index)",
    `if ((size_t)index < nargs)
    \treturn HPy_Dup(ctx, args[index]);
    HPyErr_SetString(ctx, ctx->h_IndexError, "tuple index out of range");
    return HPy_NULL;`,
  ),
  unpackTuple: template(
    "unpack_tuple",
    "Fills `given` with the tuple's items, which the tracker owns, and then with HPy_NULL.",
    "int (HPyTracker tracker, const char *function, HPy tuple, size_t least, size_t most, HPy *given)",
    `HPy_ssize_t length = @lengthOf(ctx, tuple, ctx->h_TupleType);
    if (length < 0 || !@countArguments(ctx, function, (size_t)length, least, most))
    \treturn 0;
    for (HPy_ssize_t i = 0; i < (HPy_ssize_t)most; i++) {
    \tgiven[i] = i < length ? HPy_GetItem_i(ctx, tuple, i) : HPy_NULL;
    \tif (i < length && (HPy_IsNull(given[i]) || HPyTracker_Add(ctx, tracker, given[i]) < 0))
    \t\treturn 0;
    }
    return 1;`,
  ),
  unpackKeywords: template(
    "unpack_keywords",
    "Puts each argument at its name's place in `given`, and HPy_NULL where one is left out. HPy's own keyword parsers let unknown and repeated names pass. `kw` is a tuple of names, or with a tracker to own its values, a dict.",
    "int (const HPyTracker *tracker, const char *function, const HPy *args, size_t nargs, HPy kw, const char *const *names, size_t required, size_t positional, HPy *given)",
    `size_t count = 0, nkw = HPy_IsNull(kw) ? 0 : (size_t)HPy_Length(ctx, kw);
    for (; names[count] != NULL; count++)
    \tgiven[count] = count < nargs ? args[count] : HPy_NULL;
    if (nargs + nkw > count || nargs > positional) {
    \tint is_total = nargs + nkw > count;
    \tsize_t most = is_total ? count : positional;
    \tHPyErr_Format(ctx, ctx->h_TypeError, "%s takes at most %zu %sargument%s (%zu given)", function, most,
    \t\t!is_total ? "positional " : nargs == 0 ? "keyword " : "", most == 1 ? "" : "s",
    \t\tis_total ? nargs + nkw : nargs);
    \treturn 0;
    }

    HPy keys = tracker != NULL && nkw > 0 ? HPyDict_Keys(ctx, kw) : HPy_Dup(ctx, kw);
    int ok = nkw == 0 || !HPy_IsNull(keys);
    for (size_t k = 0; ok && k < nkw; k++) {
    \tHPy key = HPy_GetItem_i(ctx, keys, (HPy_ssize_t)k);
    \tconst char *name = HPy_IsNull(key) ? NULL : HPyUnicode_AsUTF8AndSize(ctx, key, NULL);
    \tsize_t i = 0;
    \twhile (name != NULL && i < count && (*name == '\\0' || strcmp(name, names[i]) != 0))
    \t\ti++;
    \tok = name != NULL && i < count && i >= nargs;
    \tif (ok) {
    \t\tgiven[i] = tracker != NULL ? HPy_GetItem(ctx, kw, key) : args[nargs + k];
    \t\tok = tracker == NULL || (!HPy_IsNull(given[i]) && HPyTracker_Add(ctx, *tracker, given[i]) == 0);
    \t} else if (name != NULL && i == count)
    \t\tHPyErr_Format(ctx, ctx->h_TypeError, "'%s' is an invalid keyword argument for %s%s", name,
    \t\t\tstrchr(function, '(') == NULL ? "this " : "", function);
    \telse if (name != NULL)
    \t\tHPyErr_Format(ctx, ctx->h_TypeError, "argument for %s given by name ('%s') and position (%zu)",
    \t\t\tfunction, name, i + 1);
    \tHPy_Close(ctx, key);
    }
    HPy_Close(ctx, keys);

    for (size_t i = 0; ok && i < required; i++) {
    \tok = !HPy_IsNull(given[i]);
    \tif (!ok)
    \t\tHPyErr_Format(ctx, ctx->h_TypeError, "%s missing required argument '%s' (pos %zu)", function, names[i], i + 1);
    }
    return ok;`,
  ),
  keywordDict: template(
    "keyword_dict",
    "A new dict of the keyword arguments; HPy_NULL if there are none. Nothing is ready for a failure.",
    "HPy (const HPy *values, HPy names)",
    `HPy no_arguments, dict;
    if (!HPyHelpers_PackArgsAndKeywords(ctx, values, 0, names, &no_arguments, &dict))
    \tHPy_FatalError(ctx, "keyword_dict: out of memory");
    HPy_Close(ctx, no_arguments);
    return dict;`,
  ),
  wrongType: template(
    "wrong_type",
    "Raises for an argument of the wrong type.",
    "int (HPy argument, const char *what, const char *expected)",
    `HPy type = HPy_Type(ctx, argument);
    const char *actual = HPy_Is(ctx, argument, ctx->h_None) ? "None" : HPyType_GetName(ctx, type);
    HPyErr_Format(ctx, ctx->h_TypeError, "%s must be %s, not %s", what, expected, actual);
    HPy_Close(ctx, type);
    return 0;`,
  ),
  unpackSequence: template(
    "unpack_sequence",
    "The argument unit `(...)`: fills `given` with the items, which the tracker owns.",
    "int (HPyTracker tracker, HPy argument, const char *what, HPy_ssize_t count, HPy *given)",
    `if (!@isSequence(ctx, argument) || HPyBytes_Check(ctx, argument)) {
    \tchar expected[40];
    \tsnprintf(expected, sizeof expected, "%d-item sequence", (int)count);
    \treturn @wrongType(ctx, argument, what, expected);
    }
    HPy_ssize_t length = HPy_Length(ctx, argument);
    if (length >= 0 && length != count)
    \tHPyErr_Format(ctx, ctx->h_TypeError, "%s must be sequence of length %zd, not %zd", what, count, length);
    if (length < 0 || length != count)
    \treturn 0;
    for (HPy_ssize_t i = 0; i < count; i++) {
    \tgiven[i] = HPy_GetItem_i(ctx, argument, i);
    \tif (HPy_IsNull(given[i]) || HPyTracker_Add(ctx, tracker, given[i]) < 0)
    \t\treturn 0;
    }
    return 1;`,
  ),
  parseInstance: template(
    "parse_instance",
    "The argument unit `O!`. `name` is the type's full name, if it has one. `*out` is borrowed.",
    "int (HPy argument, const char *what, HPy type, const char *name, HPy *out)",
    `if (!HPy_TypeCheck(ctx, argument, type))
    \treturn @wrongType(ctx, argument, what, name != NULL ? name : HPyType_GetName(ctx, type));
    if (out != NULL)
    \t*out = argument;
    return 1;`,
  ),
  parseSize: template(
    "parse_size",
    "The argument unit `n`, which takes anything with __index__.",
    "int (HPy argument, HPy_ssize_t *out)",
    `HPy number = HPy_Index(ctx, argument);
    if (HPy_IsNull(number))
    \treturn 0;
    *out = HPyLong_AsSsize_t(ctx, number);
    HPy_Close(ctx, number);
    return *out != -1 || !HPyErr_Occurred(ctx);`,
  ),
  parseTruth: template(
    "parse_truth",
    "The argument unit `p`.",
    "int (HPy argument, int *out)",
    `int truth = HPy_IsTrue(ctx, argument);
    if (truth >= 0)
    \t*out = truth;
    return truth >= 0;`,
  ),
  parseCharacter: template(
    "parse_character",
    "The argument unit `C`.",
    "int (HPy argument, const char *what, int *out)",
    `if (!HPyUnicode_Check(ctx, argument) || HPy_Length(ctx, argument) != 1)
    \treturn @wrongType(ctx, argument, what, "a unicode character");
    *out = (int)HPyUnicode_ReadChar(ctx, argument, 0);
    return 1;`,
  ),
  parseByte: template(
    "parse_byte",
    "The argument unit `c`.",
    "int (HPy argument, const char *what, char *out)",
    `HPy array = @builtinType(ctx, "bytearray");
    int is_bytes = HPyBytes_Check(ctx, argument) || HPy_TypeCheck(ctx, argument, array);
    HPy_Close(ctx, array);
    if (!is_bytes || HPy_Length(ctx, argument) != 1)
    \treturn @wrongType(ctx, argument, what, "a byte string of length 1");
    HPy number = HPy_GetItem_i(ctx, argument, 0);
    int ok = !HPy_IsNull(number);
    if (ok)
    \t*out = (char)HPyLong_AsLong(ctx, number);
    HPy_Close(ctx, number);
    return ok;`,
  ),
  parsePath: template(
    "parse_path",
    "Sets `*out` to a new bytes for the path, as the file system spells it.",
    "int (HPy argument, HPy *out)",
    `const char *data;
    *out = @callImported(ctx, "os", "fsencode", (HPy[]){argument}, 1);
    return !HPy_IsNull(*out) && @bytesAndSize(ctx, *out, &data, NULL) == 0;`,
  ),
  ownMessage: template(
    "reword_type_error",
    "Gives a pending TypeError that message, as the `;` of an argument format does.",
    "int (const char *message)",
    `if (HPyErr_ExceptionMatches(ctx, ctx->h_TypeError))
    \tHPyErr_SetString(ctx, ctx->h_TypeError, message);
    return 0;`,
  ),
  parseText: template(
    "parse_text",
    "The argument units `s` and `z`. The text lives as long as the handle.",
    "int (HPy argument, const char *what, int may_be_none, const char **out)",
    `HPy_ssize_t size;
    if (may_be_none && HPy_Is(ctx, argument, ctx->h_None)) {
    \t*out = NULL;
    \treturn 1;
    }
    if (!HPyUnicode_Check(ctx, argument))
    \treturn @wrongType(ctx, argument, what, may_be_none ? "str or None" : "str");
    *out = HPyUnicode_AsUTF8AndSize(ctx, argument, &size);
    if (*out == NULL)
    \treturn 0;
    if (strlen(*out) == (size_t)size)
    \treturn 1;
    HPyErr_SetString(ctx, ctx->h_ValueError, "embedded null character");
    return 0;`,
  ),
  parseBytes: template(
    "parse_bytes",
    "The argument units `y` and `y#`. The data live as long as the handle.",
    "int (HPy argument, const char *what, const char **out, HPy_ssize_t *size)",
    `if (HPyBytes_Check(ctx, argument))
    \treturn @bytesAndSize(ctx, argument, out, size) == 0;
    HPy view = HPy_Call(ctx, ctx->h_MemoryViewType, (HPy[]){argument}, 1, HPy_NULL);
    if (!HPy_IsNull(view)) {
    \tHPy_Close(ctx, view);
    \treturn @wrongType(ctx, argument, what, "read-only bytes-like object");
    }
    HPyErr_Clear(ctx);
    HPy type = HPy_Type(ctx, argument);
    HPyErr_Format(ctx, ctx->h_TypeError, "a bytes-like object is required, not '%s'", HPyType_GetName(ctx, type));
    HPy_Close(ctx, type);
    return 0;`,
  ),
  parseSizedText: template(
    "parse_sized_text",
    "The argument units `s#` and `z#`. The text lives as long as the handle.",
    "int (HPy argument, const char *what, int may_be_none, const char **out, HPy_ssize_t *size)",
    `if (may_be_none && HPy_Is(ctx, argument, ctx->h_None)) {
    \t*out = NULL;
    \t*size = 0;
    \treturn 1;
    }
    if (!HPyUnicode_Check(ctx, argument))
    \treturn @parseBytes(ctx, argument, what, out, size);
    *out = HPyUnicode_AsUTF8AndSize(ctx, argument, size);
    return *out != NULL;`,
  ),
};
