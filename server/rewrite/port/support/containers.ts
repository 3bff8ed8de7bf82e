import { template } from "../library";

export const CONTAINER_SUPPORT = {
  knownLength: template(
    "known_length",
    "The length of what is known to be of that built-in type, whatever a subclass says. Nothing is ready for a failure.",
    "HPy_ssize_t (HPy object, HPy type)",
    `HPy_ssize_t length = -1;
    if (@hasExactType(ctx, object, type))
    \tlength = HPy_Length(ctx, object);
    else {
    \tHPy number = @callMethod(ctx, type, "__len__", (HPy[]){object}, 1);
    \tif (!HPy_IsNull(number))
    \t\tlength = HPyLong_AsSsize_t(ctx, number);
    \tHPy_Close(ctx, number);
    }
    if (length < 0)
    \tHPy_FatalError(ctx, "known_length: wrong type");
    return length;`,
  ),
  knownItem: template(
    "known_item",
    "A new handle to an item that a list or tuple is known to have, whatever a subclass says. Nothing is ready for a failure.",
    "HPy (HPy sequence, HPy_ssize_t index)",
    `HPy type = HPyList_Check(ctx, sequence) ? ctx->h_ListType : ctx->h_TupleType;
    HPy item = HPy_NULL;
    if (@hasExactType(ctx, sequence, type))
    \titem = HPy_GetItem_i(ctx, sequence, index);
    else {
    \tHPy position = HPyLong_FromSsize_t(ctx, index);
    \tif (!HPy_IsNull(position))
    \t\titem = @callMethod(ctx, type, "__getitem__", (HPy[]){sequence, position}, 2);
    \tHPy_Close(ctx, position);
    }
    if (HPy_IsNull(item))
    \tHPy_FatalError(ctx, "known_item: wrong type, or index out of range");
    return item;`,
  ),
  dictPairs: template(
    "dict_pairs",
    "A new list of the dict's keys and values, in pairs; an empty one for what is no dict. Nothing is ready for a failure.",
    "HPy (HPy dict)",
    `HPy type = @builtinType(ctx, "dict");
    HPy view = HPyDict_Check(ctx, dict) ? @callMethod(ctx, type, "items", (HPy[]){dict}, 1) : HPyList_New(ctx, 0);
    HPy pairs = HPy_IsNull(view) ? HPy_NULL : HPy_Call(ctx, ctx->h_ListType, (HPy[]){view}, 1, HPy_NULL);
    HPy_Close(ctx, view);
    HPy_Close(ctx, type);
    if (HPy_IsNull(pairs))
    \tHPy_FatalError(ctx, "dict_pairs: out of memory");
    return pairs;`,
  ),
  lengthOf: template(
    "length_of",
    "The length of a list or tuple, which must be of that type.",
    "HPy_ssize_t (HPy sequence, HPy type)",
    `if (HPy_TypeCheck(ctx, sequence, type))
    \treturn @knownLength(ctx, sequence, type);
    HPyErr_SetString(ctx, ctx->h_SystemError, "bad argument to internal function");
    return -1;`,
  ),
  itemInRange: template(
    "item_in_range",
    "A new handle to an item of what is known to be a list or a tuple. A negative index does not count from the end.",
    "HPy (HPy sequence, HPy_ssize_t index, HPy type)",
    `if (0 <= index && index < @knownLength(ctx, sequence, type))
    \treturn @knownItem(ctx, sequence, index);
    HPyErr_Format(ctx, ctx->h_IndexError, "%s index out of range", HPyList_Check(ctx, sequence) ? "list" : "tuple");
    return HPy_NULL;`,
  ),
  itemAt: template(
    "item_at",
    "A new handle to an item of a list or tuple. A negative index does not count from the end.",
    "HPy (HPy sequence, HPy_ssize_t index, HPy type)",
    "return @lengthOf(ctx, sequence, type) < 0 ? HPy_NULL : @itemInRange(ctx, sequence, index, type);",
  ),
  setListItem: template(
    "set_list_item",
    "Replaces an item of a list. It fails if the item could not be made.",
    "int (HPy list, HPy_ssize_t index, HPy item)",
    `if (HPy_IsNull(item) || @lengthOf(ctx, list, ctx->h_ListType) < 0)
    \treturn -1;
    return HPy_SetItem_i(ctx, list, index < 0 ? HPY_SSIZE_T_MAX : index, item);`,
  ),
  listOfNone: template(
    "list_of_none",
    "A new list of that many None.",
    "HPy (HPy_ssize_t length)",
    `HPyListBuilder builder = HPyListBuilder_New(ctx, length);
    for (HPy_ssize_t i = 0; i < length; i++)
    \tHPyListBuilder_Set(ctx, builder, i, ctx->h_None);
    return HPyListBuilder_Build(ctx, builder);`,
  ),
  tupleOf: template(
    "tuple_of",
    "A new tuple of the list's items; HPy_NULL if the list could not be made. Nothing is ready for another failure.",
    "HPy (HPy list)",
    `if (HPy_IsNull(list))
    \treturn HPy_NULL;
    HPy_ssize_t length = @knownLength(ctx, list, ctx->h_ListType);
    HPyTupleBuilder builder = HPyTupleBuilder_New(ctx, length);
    for (HPy_ssize_t i = 0; i < length; i++) {
    \tHPy item = @knownItem(ctx, list, i);
    \tHPyTupleBuilder_Set(ctx, builder, i, item);
    \tHPy_Close(ctx, item);
    }
    HPy tuple = HPyTupleBuilder_Build(ctx, builder);
    if (HPy_IsNull(tuple))
    \tHPy_FatalError(ctx, "tuple_of: out of memory");
    return tuple;`,
  ),
  listInsert: template(
    "list_insert",
    "Puts an item into the list, before that index.",
    "int (HPy list, HPy_ssize_t index, HPy item)",
    `HPy position = HPyLong_FromSsize_t(ctx, index);
    if (HPy_IsNull(position))
    \treturn -1;
    HPy result = @callMethod(ctx, list, "insert", (HPy[]){position, item}, 2);
    int status = HPy_IsNull(result) ? -1 : 0;
    HPy_Close(ctx, result);
    HPy_Close(ctx, position);
    return status;`,
  ),
  newSlice: template(
    "new_slice",
    "A new slice(start, stop).",
    "HPy (HPy_ssize_t start, HPy_ssize_t stop)",
    `HPy bounds = HPy_BuildValue(ctx, "nn", start, stop);
    HPy slice = @callBuilt(ctx, ctx->h_SliceType, bounds);
    HPy_Close(ctx, bounds);
    return slice;`,
  ),
  sliceOf: template(
    "slice_of",
    "A new slice, with None for each part that is HPy_NULL.",
    "HPy (HPy start, HPy stop, HPy step)",
    `HPy parts[] = {start, stop, step};
    for (int i = 0; i < 3; i++)
    \tif (HPy_IsNull(parts[i]))
    \t\tparts[i] = ctx->h_None;
    return HPy_Call(ctx, ctx->h_SliceType, parts, 3, HPy_NULL);`,
  ),
  sliceIndices: template(
    "slice_indices",
    "What the slice selects of a sequence of that length.",
    "int (HPy slice, HPy_ssize_t length, HPy_ssize_t *start, HPy_ssize_t *stop, HPy_ssize_t *step, HPy_ssize_t *count)",
    `*count = 0;
    if (HPySlice_Unpack(ctx, slice, start, stop, step) < 0)
    \treturn -1;
    *count = HPySlice_AdjustIndices(ctx, length, start, stop, *step);
    return 0;`,
  ),
  getSlice: template(
    "get_slice",
    "As sequence[start:stop].",
    "HPy (HPy sequence, HPy_ssize_t start, HPy_ssize_t stop)",
    `HPy slice = @newSlice(ctx, start, stop);
    if (HPy_IsNull(slice))
    \treturn HPy_NULL;
    HPy result = HPy_GetItem(ctx, sequence, slice);
    HPy_Close(ctx, slice);
    return result;`,
  ),
  clampedSlice: template(
    "clamped_slice",
    "As sequence[start:stop], but a negative bound is 0.",
    "HPy (HPy sequence, HPy_ssize_t start, HPy_ssize_t stop)",
    "return @getSlice(ctx, sequence, start < 0 ? 0 : start, stop < 0 ? 0 : stop);",
  ),
  setSlice: template(
    "set_slice",
    "As list[start:stop] = items, or `del` if `items` is HPy_NULL. A negative bound is 0.",
    "int (HPy list, HPy_ssize_t start, HPy_ssize_t stop, HPy items)",
    `HPy slice = @newSlice(ctx, start < 0 ? 0 : start, stop < 0 ? 0 : stop);
    if (HPy_IsNull(slice))
    \treturn -1;
    int status = HPy_IsNull(items) ? HPy_DelItem(ctx, list, slice) : HPy_SetItem(ctx, list, slice, items);
    HPy_Close(ctx, slice);
    return status;`,
  ),
  isSequence: template(
    "is_sequence",
    "Whether the object can be indexed, and is no dict.",
    "int (HPy object)",
    'return !HPyDict_Check(ctx, object) && @typeHas(ctx, object, "__getitem__");',
  ),
  sequenceLength: template(
    "sequence_length",
    "The length of anything but a dict.",
    "HPy_ssize_t (HPy sequence)",
    `if (!HPyDict_Check(ctx, sequence))
    \treturn HPy_Length(ctx, sequence);
    HPyErr_SetString(ctx, ctx->h_TypeError, "dict is not a sequence");
    return -1;`,
  ),
  sequenceItem: template(
    "sequence_item",
    "A new handle to an item of anything but a dict.",
    "HPy (HPy sequence, HPy_ssize_t index)",
    `if (!HPyDict_Check(ctx, sequence))
    \treturn HPy_GetItem_i(ctx, sequence, index);
    HPyErr_SetString(ctx, ctx->h_TypeError, "dict is not a sequence");
    return HPy_NULL;`,
  ),
  listOrTuple: template(
    "list_or_tuple",
    "The object if it is a list or a tuple, else a new list of its items. `message` is for one that is not iterable.",
    "HPy (HPy object, const char *message)",
    `if (@hasExactType(ctx, object, ctx->h_ListType) || @hasExactType(ctx, object, ctx->h_TupleType))
    \treturn HPy_Dup(ctx, object);
    HPy iterator = @callBuiltin(ctx, "iter", (HPy[]){object}, 1);
    if (HPy_IsNull(iterator)) {
    \tif (HPyErr_ExceptionMatches(ctx, ctx->h_TypeError))
    \t\tHPyErr_SetString(ctx, ctx->h_TypeError, message);
    \treturn HPy_NULL;
    }
    HPy list = HPy_Call(ctx, ctx->h_ListType, (HPy[]){iterator}, 1, HPy_NULL);
    HPy_Close(ctx, iterator);
    return list;`,
  ),
  clearDict: template(
    "clear_dict",
    "Empties a dict, whatever a subclass says. Nothing is ready for a failure.",
    "void (HPy dict)",
    `if (!HPyDict_Check(ctx, dict))
    \treturn;
    int was_failing = HPyErr_Occurred(ctx);
    HPy type = @builtinType(ctx, "dict");
    HPy result = @callMethod(ctx, type, "clear", (HPy[]){dict}, 1);
    if (HPyErr_Occurred(ctx) && !was_failing)
    \tHPy_FatalError(ctx, "clear_dict: out of memory");
    HPy_Close(ctx, result);
    HPy_Close(ctx, type);`,
  ),
  dictGet: template(
    "dict_get",
    "A new handle to the key's value; HPy_NULL, with no exception, if the key is missing.",
    "HPy (HPy dict, HPy key)",
    "return HPy_Contains(ctx, dict, key) > 0 ? HPy_GetItem(ctx, dict, key) : HPy_NULL;",
  ),
  dictGetQuietly: template(
    "dict_get_quietly",
    "A new handle to the key's value; HPy_NULL, with no new exception, if that cannot be had.",
    "HPy (HPy dict, HPy key)",
    `int was_failing = HPyErr_Occurred(ctx);
    HPy value = HPyDict_Check(ctx, dict) ? @dictGet(ctx, dict, key) : HPy_NULL;
    if (HPyErr_Occurred(ctx) && !was_failing)
    \tHPyErr_Clear(ctx);
    return value;`,
  ),
  dictGetString: template(
    "dict_get_string",
    "A new handle to the value under that text; HPy_NULL, with no new exception, if that cannot be had.",
    "HPy (HPy dict, const char *text)",
    `HPy key = HPyUnicode_FromString(ctx, text);
    if (HPy_IsNull(key)) {
    \tHPyErr_Clear(ctx);
    \treturn HPy_NULL;
    }
    HPy value = @dictGetQuietly(ctx, dict, key);
    HPy_Close(ctx, key);
    return value;`,
  ),
  listOfView: template(
    "list_of_view",
    "A new list of the mapping's keys, values or items.",
    "HPy (HPy mapping, const char *method)",
    `HPy view = @callMethod(ctx, mapping, method, NULL, 0);
    if (HPy_IsNull(view))
    \treturn HPy_NULL;
    HPy list = HPy_Call(ctx, ctx->h_ListType, (HPy[]){view}, 1, HPy_NULL);
    HPy_Close(ctx, view);
    return list;`,
  ),
  newSet: template(
    "new_set",
    "A new set of the items, which may be HPy_NULL.",
    "HPy (const char *type, HPy items)",
    "return @callBuiltin(ctx, type, (HPy[]){items}, HPy_IsNull(items) ? 0 : 1);",
  ),
  setDiscard: template(
    "set_discard",
    "Takes the item out of the set: 1 if it was there, 0 if not, -1 on failure.",
    "int (HPy set, HPy item)",
    `int found = HPy_Contains(ctx, set, item);
    if (found <= 0)
    \treturn found;
    HPy result = @callMethod(ctx, set, "discard", (HPy[]){item}, 1);
    int status = HPy_IsNull(result) ? -1 : 1;
    HPy_Close(ctx, result);
    return status;`,
  ),
  encodeText: template(
    "encode_text",
    "As str.encode.",
    "HPy (HPy text, const char *encoding, const char *errors)",
    `HPy arguments = HPy_BuildValue(ctx, "Oss", text, encoding ? encoding : "utf-8", errors ? errors : "strict");
    HPy bytes = @callMethodBuilt(ctx, ctx->h_UnicodeType, "encode", arguments);
    HPy_Close(ctx, arguments);
    return bytes;`,
  ),
  replaceText: template(
    "replace_text",
    "As str.replace.",
    "HPy (HPy text, HPy old, HPy replacement, HPy_ssize_t most)",
    `HPy arguments = HPy_BuildValue(ctx, "OOOn", text, old, replacement, most);
    HPy result = @callMethodBuilt(ctx, ctx->h_UnicodeType, "replace", arguments);
    HPy_Close(ctx, arguments);
    return result;`,
  ),
  decodeText: template(
    "decode_text",
    "A new str from that many bytes.",
    "HPy (const char *data, HPy_ssize_t size, const char *encoding, const char *errors)",
    `HPy bytes = HPyBytes_FromStringAndSize(ctx, size == 0 ? "" : data, size);
    if (HPy_IsNull(bytes))
    \treturn HPy_NULL;
    HPy text = HPyUnicode_FromEncodedObject(ctx, bytes, encoding, errors);
    HPy_Close(ctx, bytes);
    return text;`,
  ),
  textOrNone: template(
    "text_or_none",
    "A new str, or None for NULL. A negative size means that the text ends in a null byte.",
    "HPy (const char *text, HPy_ssize_t size)",
    `if (text == NULL)
    \treturn HPy_Dup(ctx, ctx->h_None);
    return size < 0 ? HPyUnicode_FromString(ctx, text) : @decodeText(ctx, text, size, "utf-8", NULL);`,
  ),
  bytesOrNone: template(
    "bytes_or_none",
    "A new bytes, or None for NULL. A negative size means that the data end in a null byte.",
    "HPy (const char *data, HPy_ssize_t size)",
    `if (data == NULL)
    \treturn HPy_Dup(ctx, ctx->h_None);
    return size < 0 ? HPyBytes_FromString(ctx, data) : HPyBytes_FromStringAndSize(ctx, data, size);`,
  ),
  newBuffer: template(
    "new_byte_buffer",
    "Room for the data of a bytes, which HPy does not let be written in place. The caller frees it.",
    "char *(HPy_ssize_t size)",
    `char *data = size < 0 ? NULL : calloc((size_t)size + 1, 1);
    if (size < 0)
    \tHPyErr_SetString(ctx, ctx->h_SystemError, "Negative size passed to PyBytes_FromStringAndSize");
    else if (data == NULL)
    \tHPyErr_NoMemory(ctx);
    return data;`,
  ),
  bytesOfBuffer: template(
    "bytes_of_buffer",
    "A new bytes with a copy of the data; HPy_NULL if the buffer could not be made.",
    "HPy (const char *data, HPy_ssize_t size)",
    "return data == NULL ? HPy_NULL : HPyBytes_FromStringAndSize(ctx, data, size);",
  ),
  textLength: template(
    "text_length",
    "The number of characters of what must be a str.",
    "HPy_ssize_t (HPy text)",
    `if (HPyUnicode_Check(ctx, text))
    \treturn HPy_Length(ctx, text);
    HPyErr_SetString(ctx, ctx->h_TypeError, "bad argument type for built-in operation");
    return -1;`,
  ),
  compareText: template(
    "compare_text",
    "-1, 0 or 1, as the first str is less than, equal to or greater than the second; -1 also on failure.",
    "int (HPy left, HPy right)",
    `if (@textLength(ctx, left) < 0 || @textLength(ctx, right) < 0)
    \treturn -1;
    if (HPy_RichCompareBool(ctx, left, right, HPy_LT) != 0)
    \treturn -1;
    return HPy_RichCompareBool(ctx, left, right, HPy_GT);`,
  ),
  compareWithAscii: template(
    "compare_with_ascii",
    "-1, 0 or 1, as the str is less than, equal to or greater than the text.",
    "int (HPy left, const char *text)",
    `HPy right = HPyUnicode_FromString(ctx, text);
    int order = HPy_IsNull(right) ? -1 : @compareText(ctx, left, right);
    HPy_Close(ctx, right);
    return order;`,
  ),
  bytesAndSize: template(
    "bytes_and_size",
    "The data of a bytes, which live as long as the handle. Without `size`, they may hold no null byte.",
    "int (HPy bytes, const char **data, HPy_ssize_t *size)",
    `HPy_ssize_t length = HPyBytes_Size(ctx, bytes);
    if (length < 0)
    \treturn -1;
    *data = HPyBytes_AsString(ctx, bytes);
    if (size != NULL)
    \t*size = length;
    else if (strlen(*data) != (size_t)length) {
    \tHPyErr_SetString(ctx, ctx->h_ValueError, "embedded null byte");
    \treturn -1;
    }
    return 0;`,
  ),
};
