import { comparison, each, type MacroDefinitions, visitOnce } from "./build";

/** The result, then the parameters after the context, of each `HPyFunc_*` signature. */
const WITH_CONTEXT: Readonly<Record<string, string>> = {
  ...each("NOARGS UNARYFUNC REPRFUNC GETITERFUNC ITERNEXTFUNC MOD_CREATE", () => "HPy(HPy)"),
  ...each("O BINARYFUNC GETATTROFUNC", () => "HPy(HPy, HPy)"),
  ...each("TERNARYFUNC DESCRGETFUNC", () => "HPy(HPy, HPy, HPy)"),
  ...each("OBJOBJARGPROC SETATTROFUNC DESCRSETFUNC", () => "int(HPy, HPy, HPy)"),
  VARARGS: "HPy(HPy, const HPy *, size_t)",
  KEYWORDS: "HPy(HPy, const HPy *, size_t, HPy)",
  NEWFUNC: "HPy(HPy, const HPy *, HPy_ssize_t, HPy)",
  INITPROC: "int(HPy, const HPy *, HPy_ssize_t, HPy)",
  INQUIRY: "int(HPy)",
  LENFUNC: "HPy_ssize_t(HPy)",
  HASHFUNC: "HPy_hash_t(HPy)",
  SSIZEARGFUNC: "HPy(HPy, HPy_ssize_t)",
  SSIZESSIZEARGFUNC: "HPy(HPy, HPy_ssize_t, HPy_ssize_t)",
  SSIZEOBJARGPROC: "int(HPy, HPy_ssize_t, HPy)",
  SSIZESSIZEOBJARGPROC: "int(HPy, HPy_ssize_t, HPy_ssize_t, HPy)",
  OBJOBJPROC: "int(HPy, HPy)",
  FREEFUNC: "void(void *)",
  GETATTRFUNC: "HPy(HPy, char *)",
  SETATTRFUNC: "int(HPy, char *, HPy)",
  RICHCMPFUNC: "HPy(HPy, HPy, HPy_RichCmpOp)",
  GETTER: "HPy(HPy, void *)",
  SETTER: "int(HPy, HPy, void *)",
  GETBUFFERPROC: "int(HPy, HPy_buffer *, int)",
  RELEASEBUFFERPROC: "void(HPy, HPy_buffer *)",
  DESTRUCTOR: "void(HPy)",
};

const SIGNATURES: Readonly<Record<string, string>> = {
  ...each(Object.keys(WITH_CONTEXT).join(" "), (name) => `${WITH_CONTEXT[name]}`.replace("(", "(HPyContext *, ")),
  TRAVERSEPROC: "int(void *, HPyFunc_visitproc, void *)",
  DESTROYFUNC: "void(void *)",
};

const DECLARERS = Object.fromEntries(
  Object.entries(SIGNATURES).map(([name, signature]) => [
    `_HPyFunc_DECLARE_HPyFunc_${name}`,
    `(function) static ${signature.replace("(", " function(")}`,
  ]),
);

const definition = (kind: string, fields: string): string =>
  `HPyDef symbol = { .kind = HPyDef_Kind_${kind}, .${kind.toLowerCase()} = { ${fields} } };`;
const GETTER = "HPyFunc_DECLARE(get, HPyFunc_GETTER);";
const SETTER = "HPyFunc_DECLARE(set, HPyFunc_SETTER);";
const GET = ".getter_impl = (HPyCFunction)get,";
const SET = ".setter_impl = (HPyCFunction)set,";

// Parameters that a designator also names are in capitals, or they would be replaced there.
export const HPY_MACROS: MacroDefinitions = {
  functionLike: {
    ...DECLARERS,
    HPyFunc_DECLARE: "(function, SIGNATURE) _HPyFunc_DECLARE_##SIGNATURE(function)",
    // The simulator calls the user's function itself, so there are no trampolines.
    HPyFunc_TRAMPOLINE: "(symbol, function, SIGNATURE)",
    HPyCapsule_DESTRUCTOR_TRAMPOLINE: "(symbol, function)",
    HPySlot_SIG: "(SLOT) _HPySlot_SIG__##SLOT",
    HPyDef_SLOT: "(symbol, SLOT) HPyDef_SLOT_IMPL(symbol, symbol##_impl, SLOT)",
    HPyDef_SLOT_IMPL: "(symbol, function, SLOT) _HPyDef_SLOT(symbol, function, SLOT, HPySlot_SIG(SLOT))",
    _HPyDef_SLOT: `(symbol, function, SLOT, SIGNATURE) HPyFunc_DECLARE(function, SIGNATURE); ${definition("Slot", ".slot = SLOT, .impl = (HPyCFunction)function")}`,
    HPyDef_METH: "(symbol, NAME, SIGNATURE, ...) HPyDef_METH_IMPL(symbol, NAME, symbol##_impl, SIGNATURE, __VA_ARGS__)",
    HPyDef_METH_IMPL: `(symbol, NAME, function, SIGNATURE, ...) HPyFunc_DECLARE(function, SIGNATURE); ${definition("Meth", ".name = NAME, .impl = (HPyCFunction)function, .signature = SIGNATURE, __VA_ARGS__")}`,
    HPyDef_MEMBER: `(symbol, NAME, TYPE, OFFSET, ...) ${definition("Member", ".name = NAME, .type = TYPE, .offset = OFFSET, __VA_ARGS__")}`,
    HPyDef_GET: "(symbol, NAME, ...) HPyDef_GET_IMPL(symbol, NAME, symbol##_get, __VA_ARGS__)",
    HPyDef_SET: "(symbol, NAME, ...) HPyDef_SET_IMPL(symbol, NAME, symbol##_set, __VA_ARGS__)",
    HPyDef_GETSET: "(symbol, NAME, ...) HPyDef_GETSET_IMPL(symbol, NAME, symbol##_get, symbol##_set, __VA_ARGS__)",
    HPyDef_GET_IMPL: `(symbol, NAME, get, ...) ${GETTER} ${definition("GetSet", `.name = NAME, ${GET} __VA_ARGS__`)}`,
    HPyDef_SET_IMPL: `(symbol, NAME, set, ...) ${SETTER} ${definition("GetSet", `.name = NAME, ${SET} __VA_ARGS__`)}`,
    HPyDef_GETSET_IMPL: `(symbol, NAME, get, set, ...) ${GETTER} ${SETTER} ${definition("GetSet", `.name = NAME, ${GET} ${SET} __VA_ARGS__`)}`,
    HPyDef_CALL_FUNCTION:
      "(symbol) HPyFunc_DECLARE(symbol##_impl, HPyFunc_KEYWORDS); static HPyCallFunction symbol = { .impl = symbol##_impl };",
    HPyCapsule_DESTRUCTOR:
      "(symbol) static void symbol##_impl(const char *, void *, void *); static HPyCapsule_Destructor symbol = { .impl = symbol##_impl };",
    HPy_MODINIT: "(name, module) HPyModuleDef *HPyInit_##name(void) { return &module; }",
    HPyType_HELPERS: "(...) _HPyType_HELPERS(__VA_ARGS__, HPyType_BuiltinShape_Object, 0)",
    HPyType_LEGACY_HELPERS: "(T) _HPyType_HELPERS(T, HPyType_BuiltinShape_Legacy, 0)",
    _HPyType_HELPERS:
      "(T, shape, ...) enum { T##_SHAPE = shape }; static inline T *T##_AsStruct(HPyContext *ctx, HPy h) { return (T *)shape##_AsStruct(ctx, h); }",
    SHAPE: "(T) ((HPyType_BuiltinShape)T##_SHAPE)",
    HPy_New: "(ctx, type, data) HPy_New((ctx), (type), (void **)(data))",
    HPy_VISIT: `(field) ${visitOnce("HPyField *_visited = (field)", "!HPyField_IsNull(*_visited)")}`,
    HPy_RETURN_RICHCOMPARE: `(context, a, b, op) do { HPyContext *_context = (context); ${comparison("HPy")} return HPy_Dup(_context, _holds ? _context->h_True : _context->h_False); } while (0)`,
    HPy_BEGIN_LEAVE_PYTHON: "(ctx) { HPyThreadState _token = HPy_LeavePythonExecution(ctx);",
    HPy_END_LEAVE_PYTHON: "(ctx) HPy_ReenterPythonExecution(ctx, _token); }",
    _hconv: "(bits) ((HPy){ bits })",
    _hfconv: "(bits) ((HPyField){ bits })",
    _hgconv: "(bits) ((HPyGlobal){ bits })",
    _htsconv: "(bits) ((HPyThreadState){ bits })",
    _HPy_UNUSED_ARG: "(name) _unused_##name __attribute__((unused))",
    _HPY_compiler_has_attribute: "(name) __has_attribute(name)",
  },
  objectLike: {
    HPy_NULL: "((HPy){ 0 })",
    HPyField_NULL: "((HPyField){ 0 })",
    ...each("HPyAPI_FUNC HPyAPI_UNUSED", () => "static inline"),
    _HPy_NO_RETURN: "__attribute__((noreturn))",
    _HPy_UNUSED: "__attribute__((unused))",
    ...each("_HPy_HIDDEN _HPY_LEGACY HPy_EXPORTED_SYMBOL", () => ""),
  },
};

/** Macros that only our own definitions use, and so are in no generated row. */
export const HPY_HELPER_MACROS = /^_HPyFunc_DECLARE_HPyFunc_|^_HPyType_HELPERS$/;
