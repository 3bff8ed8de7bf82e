import { template } from "../library";

export const OBJECT_SUPPORT = {
  loadField: template(
    "load_field",
    "A new handle to the field's object; HPy_NULL if it is empty.",
    "HPy (HPy owner, HPyField field)",
    "return HPyField_IsNull(field) ? HPy_NULL : HPyField_Load(ctx, owner, field);",
  ),
  requiredField: template(
    "required_field",
    "A new handle to the field's object. It raises if the field is empty.",
    "HPy (HPy owner, HPyField field)",
    `if (!HPyField_IsNull(field))
    \treturn HPyField_Load(ctx, owner, field);
    HPyErr_SetString(ctx, ctx->h_SystemError, "the object is not initialised");
    return HPy_NULL;`,
  ),
  requiredValue: template(
    "required_value",
    "A new handle to what a field held. It raises if the field was empty.",
    "HPy (HPy value)",
    `if (!HPy_IsNull(value))
    \treturn HPy_Dup(ctx, value);
    HPyErr_SetString(ctx, ctx->h_SystemError, "the object is not initialised");
    return HPy_NULL;`,
  ),
  replaceHandle: template(
    "replace_handle",
    "Closes the old handle, and gives the new one.",
    "HPy (HPy old, HPy replacement)",
    `HPy_Close(ctx, old);
    return replacement;`,
  ),
  builtinType: template(
    "builtin_type",
    "A new handle to a built-in type that the context lacks.",
    "HPy (const char *name)",
    `HPy type = HPy_GetItem_s(ctx, ctx->h_Builtins, name);
    if (HPy_IsNull(type))
    \tHPy_FatalError(ctx, "a built-in type is missing");
    return type;`,
  ),
  fieldIs: template(
    "field_is",
    "Whether the field holds that very object.",
    "int (HPy owner, HPyField field, HPy object)",
    `HPy value = @loadField(ctx, owner, field);
    int same = HPy_Is(ctx, value, object);
    HPy_Close(ctx, value);
    return same;`,
  ),
  hasExactType: template(
    "has_exact_type",
    "Whether the object is of that type, and not of a subclass.",
    "int (HPy object, HPy type)",
    `HPy actual = HPy_Type(ctx, object);
    int same = HPy_Is(ctx, actual, type);
    HPy_Close(ctx, actual);
    return same;`,
  ),
  typeHas: template(
    "type_has",
    "Whether the object's type has the special method.",
    "int (HPy object, const char *name)",
    `HPy type = HPy_Type(ctx, object);
    int found = HPy_HasAttr_s(ctx, type, name);
    HPy_Close(ctx, type);
    return found;`,
  ),
  isFalse: template(
    "is_false",
    "As `not object`; -1 on failure.",
    "int (HPy object)",
    `int truth = HPy_IsTrue(ctx, object);
    return truth < 0 ? -1 : !truth;`,
  ),
  statusOf: template(
    "status_of",
    "0 for the result of a call that succeeded, else -1.",
    "int (HPy result)",
    `(void)ctx;
    return HPy_IsNull(result) ? -1 : 0;`,
  ),
  callBuiltin: template(
    "call_builtin",
    "Calls one of Python's built-in functions or types.",
    "HPy (const char *name, const HPy *args, size_t nargs)",
    `HPy function = HPy_GetItem_s(ctx, ctx->h_Builtins, name);
    if (HPy_IsNull(function))
    \treturn HPy_NULL;
    HPy result = HPy_Call(ctx, function, args, nargs, HPy_NULL);
    HPy_Close(ctx, function);
    return result;`,
  ),
  askBuiltin: template(
    "ask_builtin",
    "The answer of a built-in such as isinstance; -1 on failure.",
    "int (const char *name, HPy first, HPy second)",
    `HPy answer = @callBuiltin(ctx, name, (HPy[]){first, second}, 2);
    if (HPy_IsNull(answer))
    \treturn -1;
    int truth = HPy_IsTrue(ctx, answer);
    HPy_Close(ctx, answer);
    return truth;`,
  ),
  callMethod: template(
    "call_method",
    "Calls a method with positional arguments.",
    "HPy (HPy object, const char *name, const HPy *args, size_t nargs)",
    `HPy method = HPy_GetAttr_s(ctx, object, name);
    if (HPy_IsNull(method))
    \treturn HPy_NULL;
    HPy result = HPy_Call(ctx, method, args, nargs, HPy_NULL);
    HPy_Close(ctx, method);
    return result;`,
  ),
  callBuilt: template(
    "call_with",
    "Calls with what HPy_BuildValue gave: a tuple of the arguments, or the only one.",
    "HPy (HPy callable, HPy built)",
    `if (HPy_IsNull(built))
    \treturn HPy_NULL;
    if (HPyTuple_Check(ctx, built))
    \treturn HPy_CallTupleDict(ctx, callable, built, HPy_NULL);
    return HPy_Call(ctx, callable, (HPy[]){built}, 1, HPy_NULL);`,
  ),
  callMethodBuilt: template(
    "call_method_with",
    "Calls a method with what HPy_BuildValue gave.",
    "HPy (HPy object, const char *name, HPy built)",
    `if (HPy_IsNull(built))
    \treturn HPy_NULL;
    HPy method = HPy_GetAttr_s(ctx, object, name);
    if (HPy_IsNull(method))
    \treturn HPy_NULL;
    HPy result = @callBuilt(ctx, method, built);
    HPy_Close(ctx, method);
    return result;`,
  ),
  nextItem: template(
    "next_item",
    "The iterator's next item; HPy_NULL, with no exception, at its end.",
    "HPy (HPy iterator)",
    `HPy item = @callBuiltin(ctx, "next", (HPy[]){iterator}, 1);
    if (HPy_IsNull(item) && HPyErr_ExceptionMatches(ctx, ctx->h_StopIteration))
    \tHPyErr_Clear(ctx);
    return item;`,
  ),
  indexValue: template(
    "index_value",
    "The object as an index. One that is too large raises `error`, or is clipped if that is HPy_NULL.",
    "HPy_ssize_t (HPy object, HPy error)",
    `HPy number = HPy_Index(ctx, object);
    if (HPy_IsNull(number))
    \treturn -1;
    HPy_ssize_t value = HPyLong_AsSsize_t(ctx, number);
    if (value == -1 && HPyErr_Occurred(ctx)) {
    \tHPyErr_Clear(ctx);
    \tif (HPy_IsNull(error)) {
    \t\tint is_negative = HPy_RichCompareBool(ctx, number, ctx->h_False, HPy_LT) > 0;
    \t\tvalue = is_negative ? HPY_SSIZE_T_MIN : HPY_SSIZE_T_MAX;
    \t} else {
    \t\tHPy type = HPy_Type(ctx, object);
    \t\tHPyErr_Format(ctx, error, "cannot fit '%s' into an index-sized integer", HPyType_GetName(ctx, type));
    \t\tHPy_Close(ctx, type);
    \t}
    }
    HPy_Close(ctx, number);
    return value;`,
  ),
  intOfDouble: template(
    "int_of_double",
    "The integer part of the number.",
    "HPy (double value)",
    `HPy number = HPyFloat_FromDouble(ctx, value);
    if (HPy_IsNull(number))
    \treturn HPy_NULL;
    HPy result = HPy_Long(ctx, number);
    HPy_Close(ctx, number);
    return result;`,
  ),
  longOrOverflow: template(
    "long_or_overflow",
    "The integer's value. One that is out of range gives -1, with its sign in `*overflow` and no exception.",
    "long long (HPy object, int *overflow, long long least, long long most)",
    `HPy number = HPy_Index(ctx, object);
    *overflow = 0;
    if (HPy_IsNull(number))
    \treturn -1;
    long long value = HPyLong_AsLongLong(ctx, number);
    if ((value == -1 && HPyErr_Occurred(ctx)) || value < least || value > most) {
    \tHPyErr_Clear(ctx);
    \t*overflow = HPy_RichCompareBool(ctx, number, ctx->h_False, HPy_LT) > 0 ? -1 : 1;
    \tvalue = -1;
    }
    HPy_Close(ctx, number);
    return value;`,
  ),
  complexOf: template(
    "complex_of",
    "A new complex number.",
    "HPy (double real, double imaginary)",
    `HPy parts = HPy_BuildValue(ctx, "dd", real, imaginary);
    HPy number = @callBuilt(ctx, ctx->h_ComplexType, parts);
    HPy_Close(ctx, parts);
    return number;`,
  ),
  character: template(
    "character_of",
    "A new str of one character.",
    "HPy (int code)",
    `HPy number = HPyLong_FromLong(ctx, code);
    if (HPy_IsNull(number))
    \treturn HPy_NULL;
    HPy text = @callBuiltin(ctx, "chr", (HPy[]){number}, 1);
    HPy_Close(ctx, number);
    return text;`,
  ),
  fileDescriptor: template(
    "file_descriptor",
    "The integer itself, or what the object's fileno() gives; -1 on failure.",
    "int (HPy object)",
    `int is_number = HPy_TypeCheck(ctx, object, ctx->h_LongType);
    if (!is_number && !HPy_HasAttr_s(ctx, object, "fileno")) {
    \tHPyErr_SetString(ctx, ctx->h_TypeError, "argument must be an int, or have a fileno() method.");
    \treturn -1;
    }
    HPy number = is_number ? HPy_Dup(ctx, object) : @callMethod(ctx, object, "fileno", NULL, 0);
    if (HPy_IsNull(number))
    \treturn -1;
    int descriptor = HPyLong_AsInt32_t(ctx, number);
    HPy_Close(ctx, number);
    if (descriptor < 0 && !HPyErr_Occurred(ctx))
    \tHPyErr_Format(ctx, ctx->h_ValueError, "file descriptor cannot be a negative integer (%i)", descriptor);
    return descriptor < 0 ? -1 : descriptor;`,
  ),
  writeTo: template(
    "write_to",
    "Writes the text to sys.stdout or sys.stderr. It raises nothing.",
    "void (const char *name, HPy text)",
    `int was_failing = HPyErr_Occurred(ctx) && !HPy_IsNull(text);
    HPy sys = HPy_IsNull(text) || was_failing ? HPy_NULL : HPyImport_ImportModule(ctx, "sys");
    HPy stream = HPy_IsNull(sys) ? HPy_NULL : HPy_GetAttr_s(ctx, sys, name);
    HPy result = HPy_IsNull(stream) ? HPy_NULL : @callMethod(ctx, stream, "write", (HPy[]){text}, 1);
    /* Python cannot be called while an exception is pending. */
    const char *data = was_failing ? HPyUnicode_AsUTF8AndSize(ctx, text, NULL) : NULL;
    if (data != NULL)
    \tfputs(data, strcmp(name, "stdout") == 0 ? stdout : stderr);
    if (!was_failing)
    \tHPyErr_Clear(ctx);
    HPy_Close(ctx, result);
    HPy_Close(ctx, stream);
    HPy_Close(ctx, sys);`,
  ),
  printTo: template(
    "print_to",
    "As printf, to sys.stdout or sys.stderr, and cut off at 1000 bytes.",
    "void (const char *name, const char *format, ...)",
    `char line[1001];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    HPy text = HPyUnicode_FromString(ctx, line);
    @writeTo(ctx, name, text);
    HPy_Close(ctx, text);`,
  ),
  addInt: template(
    "add_int",
    "Adds an integer constant to the module.",
    "int (HPy module, const char *name, long number)",
    `HPy value = HPyLong_FromLong(ctx, number);
    int status = HPy_IsNull(value) ? -1 : HPy_SetAttr_s(ctx, module, name, value);
    HPy_Close(ctx, value);
    return status;`,
  ),
  addString: template(
    "add_string",
    "Adds a string constant to the module.",
    "int (HPy module, const char *name, const char *text)",
    `HPy value = HPyUnicode_FromString(ctx, text);
    int status = HPy_IsNull(value) ? -1 : HPy_SetAttr_s(ctx, module, name, value);
    HPy_Close(ctx, value);
    return status;`,
  ),
  addType: template(
    "add_type",
    "Adds a type to the module, under its own name.",
    "int (HPy module, HPy type)",
    "return HPy_SetAttr_s(ctx, module, HPyType_GetName(ctx, type), type);",
  ),
  typeWithBases: template(
    "type_with_bases",
    "Makes a type whose bases are one type, a tuple of them, or HPy_NULL.",
    "HPy (HPyType_Spec *spec, HPy bases)",
    `if (HPy_IsNull(bases))
    \treturn HPyType_FromSpec(ctx, spec, NULL);
    HPyType_SpecParam one[] = {{HPyType_SpecParam_Base, bases}, {0}};
    HPyType_SpecParam many[] = {{HPyType_SpecParam_BasesTuple, bases}, {0}};
    return HPyType_FromSpec(ctx, spec, HPyTuple_Check(ctx, bases) ? many : one);`,
  ),
  fillSlot: template(
    "fill_slot",
    "Assigns the type's special method to itself, which fills the slot that HPy lacks. Gives a new handle to the type.",
    "HPy (HPy type, const char *name)",
    `if (HPy_IsNull(type))
    \treturn HPy_NULL;
    HPy own = HPy_GetAttr_s(ctx, type, "__dict__");
    if (HPy_IsNull(own))
    \treturn HPy_NULL;
    HPy method = HPy_GetItem_s(ctx, own, name);
    HPy_Close(ctx, own);
    if (HPy_IsNull(method)) {
    \tHPyErr_Clear(ctx);
    \treturn HPy_Dup(ctx, type);
    }
    int status = HPy_SetAttr_s(ctx, type, name, method);
    HPy_Close(ctx, method);
    return status < 0 ? HPy_NULL : HPy_Dup(ctx, type);`,
  ),
};
