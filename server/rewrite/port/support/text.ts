import { template } from "../library";

export const TEXT_SUPPORT = {
  characterAt: template(
    "character_at",
    "A character of the str; 0 at its end.",
    "HPy_UCS4 (HPy text, HPy_ssize_t index)",
    `HPy_UCS4 character = HPyUnicode_ReadChar(ctx, text, index);
    if (character != (HPy_UCS4)-1)
    \treturn character;
    HPyErr_Clear(ctx);
    return 0;`,
  ),
  splitText: template(
    "split_text",
    "As str.split. `separator` may be HPy_NULL.",
    "HPy (HPy text, HPy separator, HPy_ssize_t most)",
    `if (!HPy_IsNull(separator) && @textLength(ctx, separator) < 0)
    \treturn HPy_NULL;
    HPy arguments = HPy_BuildValue(ctx, "OOn", text, HPy_IsNull(separator) ? ctx->h_None : separator, most);
    HPy parts = @callMethodBuilt(ctx, ctx->h_UnicodeType, "split", arguments);
    HPy_Close(ctx, arguments);
    return parts;`,
  ),
  searchText: template(
    "search_text",
    "What a method such as str.find gives for text[start:end]; `failure` if it raises.",
    "HPy_ssize_t (const char *method, HPy text, HPy part, HPy_ssize_t start, HPy_ssize_t end, HPy_ssize_t failure)",
    `if (@textLength(ctx, part) < 0)
    \treturn failure;
    HPy arguments = HPy_BuildValue(ctx, "OOnn", text, part, start, end);
    HPy number = @callMethodBuilt(ctx, ctx->h_UnicodeType, method, arguments);
    HPy_ssize_t result = HPy_IsNull(number) ? failure : HPyLong_AsSsize_t(ctx, number);
    HPy_Close(ctx, number);
    HPy_Close(ctx, arguments);
    return result;`,
  ),
  appended: template(
    "appended",
    "The two joined, as that type joins them; HPy_NULL if either could not be made.",
    "HPy (HPy type, HPy left, HPy right)",
    `if (HPy_IsNull(left) || HPy_IsNull(right))
    \treturn HPy_NULL;
    return @callMethod(ctx, type, "__add__", (HPy[]){left, right}, 2);`,
  ),
  intOfString: template(
    "int_of_str",
    "As int(text, base).",
    "HPy (HPy text, int base)",
    `HPy arguments = HPy_BuildValue(ctx, "Oi", text, base);
    HPy number = @callBuilt(ctx, ctx->h_LongType, arguments);
    HPy_Close(ctx, arguments);
    return number;`,
  ),
  intOfText: template(
    "int_of_text",
    "The integer that the ASCII text spells in that base.",
    "HPy (const char *text, int base)",
    `/* int() takes the digits of every script from a str, but only ASCII from a bytes. */
    const char *end = text;
    while (*end != '\\0' && (unsigned char)*end < 128)
    \tend++;
    HPy digits = *end == '\\0' ? HPyUnicode_FromString(ctx, text) : HPyBytes_FromString(ctx, text);
    HPy number = HPy_IsNull(digits) ? HPy_NULL : @intOfString(ctx, digits, base);
    HPy_Close(ctx, digits);
    return number;`,
  ),
  doubleText: template(
    "double_text",
    "The number in one of the styles of Python's % operator; a negative precision is left out. The caller frees it.",
    "char *(double value, const char *style, int precision)",
    `HPy format = precision < 0 ? HPyUnicode_FromFormat(ctx, "%%%s", style)
    \t: HPyUnicode_FromFormat(ctx, "%%.%d%s", precision, style);
    HPy number = HPyFloat_FromDouble(ctx, value);
    HPy text = HPy_IsNull(format) || HPy_IsNull(number) ? HPy_NULL : HPy_Remainder(ctx, format, number);
    const char *data = HPy_IsNull(text) ? NULL : HPyUnicode_AsUTF8AndSize(ctx, text, NULL);
    char *copy = data == NULL ? NULL : PyMem_Malloc(strlen(data) + 1);
    if (copy != NULL)
    \tstrcpy(copy, data);
    else if (data != NULL)
    \tHPyErr_NoMemory(ctx);
    HPy_Close(ctx, text);
    HPy_Close(ctx, number);
    HPy_Close(ctx, format);
    return copy;`,
  ),
  byteArrayOf: template(
    "byte_array_of",
    "A new bytearray of that size, with a copy of the data if there are any.",
    "HPy (const char *data, HPy_ssize_t size)",
    `HPy source = data == NULL ? HPyLong_FromSsize_t(ctx, size) : HPyBytes_FromStringAndSize(ctx, data, size);
    HPy array = HPy_IsNull(source) ? HPy_NULL : @callBuiltin(ctx, "bytearray", (HPy[]){source}, 1);
    HPy_Close(ctx, source);
    return array;`,
  ),
  warnWith: template(
    "warn_with",
    "Issues a warning with that str. It fails if the str could not be made.",
    "int (HPy category, HPy message, HPy_ssize_t level)",
    `const char *text = HPy_IsNull(message) ? NULL : HPyUnicode_AsUTF8AndSize(ctx, message, NULL);
    return text == NULL ? -1 : HPyErr_WarnEx(ctx, category, text, level);`,
  ),
};
