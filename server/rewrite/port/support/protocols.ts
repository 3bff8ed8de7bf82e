import { template } from "../library";

export const PROTOCOL_SUPPORT = {
  callImported: template(
    "call_imported",
    "Calls a function or a type of the standard library.",
    "HPy (const char *module_name, const char *name, const HPy *args, size_t nargs)",
    `HPy module = HPyImport_ImportModule(ctx, module_name);
    HPy result = HPy_IsNull(module) ? HPy_NULL : @callMethod(ctx, module, name, args, nargs);
    HPy_Close(ctx, module);
    return result;`,
  ),
  askOperator: template(
    "ask_operator",
    "The number that a function of the operator module gives; -1 on failure.",
    "HPy_ssize_t (const char *name, HPy first, HPy second)",
    `HPy number = @callImported(ctx, "operator", name, (HPy[]){first, second}, 2);
    HPy_ssize_t result = HPy_IsNull(number) ? -1 : HPyLong_AsSsize_t(ctx, number);
    HPy_Close(ctx, number);
    return result;`,
  ),
  lengthHint: template(
    "length_hint",
    "As operator.length_hint.",
    "HPy_ssize_t (HPy object, HPy_ssize_t otherwise)",
    `HPy number = HPyLong_FromSsize_t(ctx, otherwise);
    HPy_ssize_t hint = HPy_IsNull(number) ? -1 : @askOperator(ctx, "length_hint", object, number);
    HPy_Close(ctx, number);
    return hint;`,
  ),
  repeated: template(
    "repeated",
    "As sequence * count.",
    "HPy (HPy sequence, HPy_ssize_t count)",
    `if (!@isSequence(ctx, sequence)) {
    \tHPy type = HPy_Type(ctx, sequence);
    \tHPyErr_Format(ctx, ctx->h_TypeError, "'%s' object can't be repeated", HPyType_GetName(ctx, type));
    \tHPy_Close(ctx, type);
    \treturn HPy_NULL;
    }
    HPy number = HPyLong_FromSsize_t(ctx, count);
    HPy result = HPy_IsNull(number) ? HPy_NULL : HPy_Multiply(ctx, sequence, number);
    HPy_Close(ctx, number);
    return result;`,
  ),
  assignSlice: template(
    "assign_slice",
    "As sequence[start:stop] = items, or `del` if `items` is HPy_NULL.",
    "int (HPy sequence, HPy_ssize_t start, HPy_ssize_t stop, HPy items)",
    `HPy slice = @newSlice(ctx, start, stop);
    if (HPy_IsNull(slice))
    \treturn -1;
    int status = HPy_IsNull(items) ? HPy_DelItem(ctx, sequence, slice) : HPy_SetItem(ctx, sequence, slice, items);
    HPy_Close(ctx, slice);
    return status;`,
  ),
  dictMerge: template(
    "dict_merge",
    "Copies the mapping's pairs into the dict; without `replaces`, only those whose key is new.",
    "int (HPy dict, HPy mapping, int replaces)",
    `HPy keys = @listOfView(ctx, mapping, "keys");
    int status = HPy_IsNull(keys) ? -1 : 0;
    for (HPy_ssize_t i = 0; status == 0 && i < HPy_Length(ctx, keys); i++) {
    \tHPy key = @knownItem(ctx, keys, i);
    \tint found = replaces ? 0 : HPy_Contains(ctx, dict, key);
    \tHPy value = found == 0 ? HPy_GetItem(ctx, mapping, key) : HPy_NULL;
    \tif (found <= 0)
    \t\tstatus = HPy_IsNull(value) ? -1 : HPy_SetItem(ctx, dict, key, value);
    \tHPy_Close(ctx, value);
    \tHPy_Close(ctx, key);
    }
    HPy_Close(ctx, keys);
    return status;`,
  ),
  genericSet: template(
    "generic_set_attribute",
    "Sets the attribute as `object` does, or deletes it if `value` is HPy_NULL.",
    "int (HPy object, HPy name, HPy value)",
    `HPy result = @callMethod(ctx, ctx->h_BaseObjectType, HPy_IsNull(value) ? "__delattr__" : "__setattr__",
    \t(HPy[]){object, name, value}, HPy_IsNull(value) ? 2 : 3);
    int status = HPy_IsNull(result) ? -1 : 0;
    HPy_Close(ctx, result);
    return status;`,
  ),
  hasKey: template(
    "has_key",
    "Whether mapping[key] succeeds. It raises nothing.",
    "int (HPy mapping, HPy key)",
    `HPy value = HPy_IsNull(key) ? HPy_NULL : HPy_GetItem(ctx, mapping, key);
    int found = !HPy_IsNull(value);
    if (!found)
    \tHPyErr_Clear(ctx);
    HPy_Close(ctx, value);
    return found;`,
  ),
  hasTextKey: template(
    "has_text_key",
    "Whether the mapping has a value under that text. It raises nothing.",
    "int (HPy mapping, const char *text)",
    `HPy key = HPyUnicode_FromString(ctx, text);
    int found = @hasKey(ctx, mapping, key);
    HPy_Close(ctx, key);
    return found;`,
  ),
  isAnySet: template(
    "is_any_set",
    "Whether the object is a set or a frozenset.",
    "int (HPy object)",
    `HPy set = @builtinType(ctx, "set"), frozen = @builtinType(ctx, "frozenset");
    int is_set = HPy_TypeCheck(ctx, object, set) || HPy_TypeCheck(ctx, object, frozen);
    HPy_Close(ctx, frozen);
    HPy_Close(ctx, set);
    return is_set;`,
  ),
  complexPart: template(
    "complex_part",
    "The real or the imaginary part of a number; -1 on failure.",
    "double (HPy number, int is_imaginary)",
    `if (!HPy_TypeCheck(ctx, number, ctx->h_ComplexType))
    \treturn is_imaginary ? 0.0 : HPyFloat_AsDouble(ctx, number);
    HPy part = HPy_GetAttr_s(ctx, number, is_imaginary ? "imag" : "real");
    double value = HPy_IsNull(part) ? -1.0 : HPyFloat_AsDouble(ctx, part);
    HPy_Close(ctx, part);
    return value;`,
  ),
  isExceptionClass: template(
    "is_exception_class",
    "Whether the object is BaseException or a subclass of it.",
    "int (HPy object)",
    "return HPy_TypeCheck(ctx, object, ctx->h_TypeType) && HPyType_IsSubtype(ctx, object, ctx->h_BaseException);",
  ),
  exceptionMatches: template(
    "exception_matches",
    "Whether `except wanted` would catch the exception, or one of that class.",
    "int (HPy given, HPy wanted)",
    `if (HPy_IsNull(given) || HPy_IsNull(wanted))
    \treturn 0;
    if (HPyTuple_Check(ctx, wanted)) {
    \tint matches = 0;
    \tfor (HPy_ssize_t i = 0; !matches && i < HPy_Length(ctx, wanted); i++) {
    \t\tHPy each = HPy_GetItem_i(ctx, wanted, i);
    \t\tmatches = @exceptionMatches(ctx, given, each);
    \t\tHPy_Close(ctx, each);
    \t}
    \treturn matches;
    }
    if (!@isExceptionClass(ctx, wanted))
    \treturn HPy_Is(ctx, given, wanted);
    return @isExceptionClass(ctx, given) ? HPyType_IsSubtype(ctx, given, wanted) : HPy_TypeCheck(ctx, given, wanted);`,
  ),
  sysObject: template(
    "sys_object",
    "A new handle to an attribute of sys; HPy_NULL, with no exception, if there is none.",
    "HPy (const char *name)",
    `HPy sys = HPyImport_ImportModule(ctx, "sys");
    HPy value = HPy_IsNull(sys) ? HPy_NULL : HPy_GetAttr_s(ctx, sys, name);
    if (HPy_IsNull(value))
    \tHPyErr_Clear(ctx);
    HPy_Close(ctx, sys);
    return value;`,
  ),
};
