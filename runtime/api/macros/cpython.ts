import { type Build, comparison, type Definition, each, type MacroDefinitions, visitOnce } from "./build";

const attribute = (text: string): string => `__attribute__((${text}))`;
const objectPointers = (names: string): string => names.replace(/\w+/g, "PyObject *$&;");

/** A new reference even where the object is immortal, so that the code is judged alike on every version. */
const returning =
  (object: string) =>
  ({ minor }: Build): string =>
    minor >= 10 ? `return Py_NewRef(${object})` : `return Py_INCREF(${object}), ${object}`;

function staticHead({ minor, freeThreaded }: Build): string {
  const flags = minor >= 14 ? "_Py_STATICALLY_ALLOCATED_FLAG" : "0";
  if (freeThreaded) return `0, ${flags}, { 0 }, 0, _Py_IMMORTAL_REFCNT_LOCAL, 0`;
  if (minor >= 14) return "{ _Py_STATIC_IMMORTAL_INITIAL_REFCNT }";
  return minor === 13 ? "{ _Py_IMMORTAL_REFCNT }" : minor === 12 ? "{ 1 }" : "1";
}

const CAST_TARGETS: Readonly<Record<string, string>> = {
  _PyObject_CAST: "PyObject *",
  _PyObject_CAST_CONST: "const PyObject *",
  _PyVarObject_CAST: "PyVarObject *",
  _PyVarObject_CAST_CONST: "const PyVarObject *",
  _PyWeakref_CAST: "PyWeakReference *",
  _PyInstanceMethod_CAST: "PyInstanceMethodObject *",
  ...each(
    `_PyASCIIObject_CAST _PyCompactUnicodeObject_CAST _PyUnicodeObject_CAST _PyCFunctionObject_CAST
    _PyCMethodObject_CAST`,
    (name) => `${name.slice(1, -5)} *`,
  ),
  ...each(
    `_PyType_CAST _PyTuple_CAST _PyList_CAST _PyBytes_CAST _PyByteArray_CAST _PyFloat_CAST _PyLong_CAST _PySet_CAST
    _PyMemoryView_CAST _PyFunction_CAST _PyMethod_CAST`,
    (name) => `${name.slice(1, -5)}Object *`,
  ),
  ...each(
    "_PyCFunction_CAST _PyCFunctionFast_CAST _PyCFunctionWithKeywords_CAST _PyCFunctionFastWithKeywords_CAST",
    (name) => name.slice(1, -5),
  ),
};

const OBJECTS: Readonly<Record<string, Definition>> = {
  PyObject_HEAD_INIT: (build) => `(type) { ${staticHead(build)}, (type) },`,
  PyVarObject_HEAD_INIT: "(type, size) { PyObject_HEAD_INIT(type) (size) },",
  Py_CLEAR: "(op) Py_CLEAR((PyObject **)&(op))",
  ...each("Py_SETREF Py_XSETREF", (name) => `(op, value) ${name}((PyObject **)&(op), (PyObject *)(value))`),
  ...each("PyTuple_GET_ITEM PyList_GET_ITEM", (name) => `(op, i) (*${name}((PyObject *)(op), (i)))`),
  PyStructSequence_GET_ITEM: "(op, i) PyTuple_GET_ITEM(op, i)",
  PyStructSequence_SET_ITEM: "(op, i, value) PyTuple_SET_ITEM(op, i, value)",
  ...each(
    "PyUnicode_1BYTE_DATA PyUnicode_2BYTE_DATA PyUnicode_4BYTE_DATA",
    (name) => `(op) ((Py_UCS${name[10]} *)PyUnicode_DATA(op))`,
  ),
  PyFunction_AS_FRAME_CONSTRUCTOR: "(op) ((PyFrameConstructor *)&((PyFunctionObject *)(op))->func_globals)",
  PyDescr_TYPE: "(op) (((PyDescrObject *)(op))->d_type)",
  PyDescr_NAME: "(op) (((PyDescrObject *)(op))->d_name)",
  _PyObject_SIZE: "(type) ((type)->tp_basicsize)",
  _PyObject_VAR_SIZE: "(type, n) _Py_SIZE_ROUND_UP((type)->tp_itemsize * (n) + (type)->tp_basicsize, sizeof(void *))",
  ...each(Object.keys(CAST_TARGETS).join(" "), (name) => `(op) ((${CAST_TARGETS[name]})(op))`),
  _Py_static_string_init: "(text) { .string = (text) }",
  _Py_static_string: "(name, text) static _Py_Identifier name = { .string = (text) }",
  _Py_IDENTIFIER: "(name) static _Py_Identifier PyId_##name = { .string = #name }",
  _PyObject_ASSERT: "(op, condition) assert(condition)",
  _PyObject_ASSERT_WITH_MSG: "(op, condition, message) assert(condition)",
  _PyObject_ASSERT_FROM: "(op, condition, message, file, line, function) assert(condition)",
  _PyObject_ASSERT_FAILED_MSG: "(op, message) Py_FatalError(message)",
};

const ALLOCATION: Readonly<Record<string, Definition>> = {
  ...each("PyObject_New PyObject_GC_New", (name) => `(T, type) ((T *)${name}(type))`),
  ...each("PyObject_NewVar PyObject_GC_NewVar", (name) => `(T, type, n) ((T *)${name}((type), (n)))`),
  PyObject_GC_Resize: "(T, op, n) ((T *)PyObject_GC_Resize((PyVarObject *)(op), (n)))",
  PyObject_NEW: "(T, type) PyObject_New(T, type)",
  PyObject_NEW_VAR: "(T, type, n) PyObject_NewVar(T, type, n)",
  PyObject_INIT: "(op, type) PyObject_Init((PyObject *)(op), (type))",
  PyObject_INIT_VAR: "(op, type, n) PyObject_InitVar((PyVarObject *)(op), (type), (n))",
  PyMem_New: "(T, n) ((T *)PyMem_New((n), sizeof(T)))",
  PyMem_NEW: "(T, n) PyMem_New(T, n)",
  PyMem_Resize: "(block, T, n) ((T *)PyMem_Resize((void **)&(block), (n), sizeof(T)))",
  PyMem_RESIZE: "(block, T, n) PyMem_Resize(block, T, n)",
  PyMem_MALLOC: "(n) PyMem_Malloc(n)",
  PyMem_REALLOC: "(block, n) PyMem_Realloc((block), (n))",
  ...each("PyMem_FREE PyMem_Del PyMem_DEL", () => "(block) PyMem_Free(block)"),
};

const CONTROL_FLOW: Readonly<Record<string, Definition>> = {
  Py_VISIT: `(op) ${visitOnce("PyObject *_visited = (PyObject *)(op)", "_visited")}`,
  Py_RETURN_RICHCOMPARE: `(a, b, op) do { ${comparison("Py")} if (_holds) Py_RETURN_TRUE; Py_RETURN_FALSE; } while (0)`,
  Py_RETURN_INF: "(sign) return PyFloat_FromDouble(copysign(__builtin_huge_val(), (sign)))",
  Py_UNREACHABLE: "() __builtin_unreachable()",
  Py_TRASHCAN_BEGIN: "(op, dealloc) do { Py_TRASHCAN_BEGIN((PyObject *)(op), (destructor)(dealloc));",
  Py_TRASHCAN_BEGIN_CONDITION: "(op, condition) do { Py_TRASHCAN_BEGIN_CONDITION((PyObject *)(op), (condition));",
  Py_TRASHCAN_SAFE_BEGIN: "(op) do { Py_TRASHCAN_SAFE_BEGIN((PyObject *)(op));",
  Py_TRASHCAN_SAFE_END: "(op) ; } while (0);",
  Py_BEGIN_CRITICAL_SECTION: "(op) { Py_BEGIN_CRITICAL_SECTION((PyObject *)(op));",
  Py_BEGIN_CRITICAL_SECTION2: "(a, b) { Py_BEGIN_CRITICAL_SECTION2((PyObject *)(a), (PyObject *)(b));",
  Py_BEGIN_CRITICAL_SECTION_MUTEX: "(mutex) { Py_BEGIN_CRITICAL_SECTION_MUTEX(mutex);",
  Py_BEGIN_CRITICAL_SECTION2_MUTEX: "(a, b) { Py_BEGIN_CRITICAL_SECTION2_MUTEX((a), (b));",
  ...each("Py_END_CRITICAL_SECTION Py_END_CRITICAL_SECTION2", (name) => `() ${name}(); }`),
};

/** Other spellings of a function's call. */
const FORWARDS: Readonly<Record<string, Definition>> = {
  PyLong_AS_LONG: "(op) PyLong_AsLong(op)",
  PyThreadState_GET: "() PyThreadState_Get()",
  _PyErr_OCCURRED: "() PyErr_Occurred()",
  _PyGC_FINALIZED: "(op) PyObject_GC_IsFinalized(op)",
  PyErr_Warn: "(category, message) PyErr_WarnEx((category), (message), 1)",
  PyEval_CallObject: "(callable, args) PyObject_CallObject((callable), (args))",
  PyMapping_DelItem: "(op, key) PyObject_DelItem((op), (key))",
  PyMapping_DelItemString: "(op, key) PyObject_DelItemString((op), (key))",
  PyImport_ImportModuleEx: "(name, globals, locals, from) PyImport_ImportModuleLevel(name, globals, locals, from, 0)",
  PyModule_AddIntMacro: "(module, name) PyModule_AddIntConstant((module), #name, (name))",
  PyModule_AddStringMacro: "(module, name) PyModule_AddStringConstant((module), #name, (name))",
  ...each(
    "PyODict_GetItem PyODict_GetItemWithError PyODict_GetItemString PyODict_Contains",
    (name) => `(op, key) ${name.replace("O", "")}((PyObject *)(op), (key))`,
  ),
  PyODict_Size: "(op) PyDict_Size((PyObject *)(op))",
  PyODict_SIZE: "(op) PyDict_GET_SIZE(op)",
  PyAST_Compile: "(tree, file, flags, arena) PyAST_CompileEx(tree, file, flags, -1, arena)",
  PyParser_SimpleParseString: "(text, start) PyParser_SimpleParseStringFlags(text, start, 0)",
  PyParser_SimpleParseFile: "(stream, file, start) PyParser_SimpleParseFileFlags(stream, file, start, 0)",
  Py_IS_NAN: "(x) isnan(x)",
  Py_IS_INFINITY: "(x) isinf(x)",
  Py_IS_FINITE: "(x) isfinite(x)",
  ...each(
    "_Py_atomic_load_ulong _Py_atomic_load_ulong_relaxed",
    (name) => `(p) ${name.replace("ulong", "uint64")}((uint64_t *)(p))`,
  ),
  ...each(
    "_Py_atomic_store_ulong _Py_atomic_store_ulong_relaxed",
    (name) => `(p, value) ${name.replace("ulong", "uint64")}((uint64_t *)(p), (value))`,
  ),
};

const packVersion = (level: string, serial: string, micro: string): string =>
  `(((major) & 255) * 0x1000000 + ((minor) & 255) * 0x10000 + (${micro} & 255) * 256 + (${level} & 15) * 16 + (${serial} & 15))`;
const eachEvent = (events: string): string => `(F) ${events.replace(/\w+/g, "F($&)")}`;

const UTILITIES: Readonly<Record<string, Definition>> = {
  Py_MIN: "(a, b) ((b) < (a) ? (b) : (a))",
  Py_MAX: "(a, b) ((b) < (a) ? (a) : (b))",
  Py_ABS: "(x) (0 > (x) ? -(x) : (x))",
  _Py_ABS_CAST: "(T, x) (0 > (x) ? (T)(0 - (T)(x)) : (T)(x))",
  Py_ARRAY_LENGTH: "(array) (sizeof(array) / sizeof(*(array)))",
  Py_MEMBER_SIZE: "(T, member) sizeof(((T *)0)->member)",
  _Py_CONTAINER_OF: "(p, T, member) ((T *)((char *)(p) - __builtin_offsetof(T, member)))",
  Py_CHARMASK: "(c) ((unsigned char)(c))",
  Py_STRINGIFY: "(text) _Py_XSTRINGIFY(text)",
  _Py_XSTRINGIFY: "(text) #text",
  Py_BUILD_ASSERT_EXPR: "(condition) (0 * sizeof(char[(condition) ? 1 : -1]))",
  Py_BUILD_ASSERT: '(condition) do { _Static_assert(condition, ""); } while (0)',
  Py_SAFE_DOWNCAST: "(value, Wide, Narrow) ((Narrow)(value))",
  Py_ARITHMETIC_RIGHT_SHIFT: "(T, value, count) ((value) >> (count))",
  ...each("Py_FORCE_EXPANSION PyDoc_STR PyAPI_FUNC", () => "(text) text"),
  ...each("Py_FORCE_DOUBLE _Py_RVALUE", () => "(x) (x)"),
  ...each("_Py_CAST _Py_STATIC_CAST _Py_FUNC_CAST", () => "(T, x) ((T)(x))"),
  _Py_TYPEOF: "(x) __typeof__(x)",
  Py_LL: "(digits) digits##LL",
  Py_ULL: "(digits) digits##ULL",
  _Py_SIZE_ROUND_DOWN: "(n, unit) ((size_t)(n) & -(size_t)(unit))",
  _Py_SIZE_ROUND_UP: "(n, unit) (-(-(size_t)(n) & -(size_t)(unit)))",
  _Py_ALIGN_DOWN: "(p, unit) ((void *)_Py_SIZE_ROUND_DOWN(p, unit))",
  _Py_ALIGN_UP: "(p, unit) ((void *)_Py_SIZE_ROUND_UP(p, unit))",
  _Py_IS_ALIGNED: "(p, unit) ((uintptr_t)(p) % (unit) == 0)",
  ...each("_Py_IS_TYPE_SIGNED _Py_IntegralTypeSigned", () => "(T) ((T)-1 < 1)"),
  _Py_IntegralTypeMax: "(T) ((T)(~0ULL >> (64 - 8 * sizeof(T) + _Py_IntegralTypeSigned(T))))",
  _Py_IntegralTypeMin: "(T) ((T)~_Py_IntegralTypeMax(T))",
  _Py_InIntegralTypeRange: "(T, x) ((x) >= _Py_IntegralTypeMin(T) && (x) <= _Py_IntegralTypeMax(T))",
  _PyIsSelectable_fd: "(fd) ((unsigned)(fd) < 1024)",
  _PYTIME_FROMSECONDS: "(seconds) (1000000000 * (_PyTime_t)(seconds))",
  _Py_REF_SHARED: "(count, flags) ((count) * (1 << _Py_REF_SHARED_SHIFT) + (flags))",
  ...each(
    "Py_PACK_FULL_VERSION _Py_PACK_FULL_VERSION",
    () => `(major, minor, micro, level, serial) ${packVersion("(level)", "(serial)", "(micro)")}`,
  ),
  ...each("Py_PACK_VERSION _Py_PACK_VERSION", () => `(major, minor) ${packVersion("0", "0", "0")}`),
  PY_MONITORING_IS_INSTRUMENTED_EVENT: "(event) ((event) <= PY_MONITORING_EVENT_STOP_ITERATION)",
  PY_FOREACH_DICT_EVENT: eachEvent("ADDED MODIFIED DELETED CLONED CLEARED DEALLOCATED"),
  PY_FOREACH_CODE_EVENT: eachEvent("CREATE DESTROY"),
  PY_FOREACH_FUNC_EVENT: ({ minor }) =>
    eachEvent(`CREATE DESTROY MODIFY_CODE MODIFY_DEFAULTS MODIFY_KWDEFAULTS ${minor >= 15 ? "MODIFY_QUALNAME" : ""}`),
  HAS_ARG: "(opcode) ((opcode) >= HAVE_ARGUMENT)",
};

const DECLARATIONS: Readonly<Record<string, Definition>> = {
  Py_UNUSED: `(name) _unused_##name ${attribute("unused")}`,
  PyDoc_VAR: "(name) static const char name[]",
  PyDoc_STRVAR: "(name, text) static const char name[] = text",
  PyAPI_DATA: "(T) extern T",
  Py_LOCAL: "(T) static T",
  Py_LOCAL_INLINE: "(T) static inline T",
  ...each("Py_DEPRECATED _Py_DEPRECATED_EXTERNALLY", () => `(version) ${attribute("deprecated")}`),
  Py_GCC_ATTRIBUTE: "(list) __attribute__(list)",
  Py_ALIGNED: `(n) ${attribute("aligned(n)")}`,
  _Py_ALIGN_AS: "(n) _Alignas(n)",
  _Py_ALIGNED_DEF: "(n, T) _Alignas(n) T",
  _Py__has_builtin: "(name) __has_builtin(name)",
  _Py__has_attribute: "(name) __has_attribute(name)",
  PySlot_DATA: "(id, value) { .sl_id = (id), .sl_flags = PySlot_INTPTR, .sl_ptr = (void *)(value) }",
  PySlot_PTR: "(id, value) PySlot_DATA(id, value)",
  PySlot_PTR_STATIC:
    "(id, value) { .sl_id = (id), .sl_flags = PySlot_INTPTR | PySlot_STATIC, .sl_ptr = (void *)(value) }",
  PySlot_STATIC_DATA: "(id, value) { .sl_id = (id), .sl_flags = PySlot_STATIC, .sl_ptr = (value) }",
  PySlot_FUNC: "(id, value) { .sl_id = (id), .sl_func = (_Py_funcptr_t)(value) }",
  ...each(
    "PySlot_SIZE PySlot_INT64 PySlot_UINT64",
    (name) => `(id, value) { .sl_id = (id), .sl_${name.slice(7).toLowerCase()} = (value) }`,
  ),
  PyABIInfo_VAR: "(name) static PyABIInfo name = _PyABIInfo_DEFAULT",
};

export const CPYTHON_MACROS: MacroDefinitions = {
  functionLike: { ...OBJECTS, ...ALLOCATION, ...CONTROL_FLOW, ...FORWARDS, ...UTILITIES, ...DECLARATIONS },
  objectLike: {
    PyObject_HEAD: "PyObject ob_base;",
    PyObject_VAR_HEAD: "PyVarObject ob_base;",
    PyException_HEAD: ({ minor }) =>
      `PyObject_HEAD ${objectPointers(`dict args ${minor >= 11 ? "notes" : ""} traceback context cause`)} char suppress_context;`,
    PyDescr_COMMON: "PyDescrObject d_common",
    _PyTZINFO_HEAD: "PyObject_HEAD Py_hash_t hashcode; char hastzinfo;",
    _PyDateTime_TIMEHEAD: "_PyTZINFO_HEAD unsigned char data[6];",
    _PyDateTime_DATETIMEHEAD: "_PyTZINFO_HEAD unsigned char data[10];",
    PyModuleDef_HEAD_INIT: "{ PyObject_HEAD_INIT(0) 0, 0, 0 }",
    PyMODINIT_FUNC: "PyObject *",
    PyMODEXPORT_FUNC: "PySlot *",
    ...each("PySlot_END Py_tss_NEEDS_INIT", () => "{ 0 }"),
    _PyABIInfo_DEFAULT: "{ 1, 0, PyABIInfo_DEFAULT_FLAGS, PY_VERSION_HEX, PyABIInfo_DEFAULT_ABI_VERSION }",
    _PyCompilerFlags_INIT: "(PyCompilerFlags){ 0, PY_MINOR_VERSION }",
    Py_None: "(&_Py_NoneStruct)",
    Py_True: "((PyObject *)&_Py_TrueStruct)",
    Py_False: "((PyObject *)&_Py_FalseStruct)",
    Py_NotImplemented: "(&_Py_NotImplementedStruct)",
    Py_Ellipsis: "(&_Py_EllipsisObject)",
    Py_RETURN_NONE: returning("Py_None"),
    Py_RETURN_TRUE: returning("Py_True"),
    Py_RETURN_FALSE: returning("Py_False"),
    Py_RETURN_NOTIMPLEMENTED: returning("Py_NotImplemented"),
    Py_RETURN_NAN: "return PyFloat_FromDouble(Py_NAN)",
    Py_NAN: '((double)__builtin_nanf(""))',
    Py_INFINITY: "__builtin_huge_val()",
    Py_BEGIN_ALLOW_THREADS: "{ PyThreadState *_save = PyEval_SaveThread();",
    Py_END_ALLOW_THREADS: "PyEval_RestoreThread(_save); }",
    Py_BLOCK_THREADS: "PyEval_RestoreThread(_save);",
    Py_UNBLOCK_THREADS: "_save = PyEval_SaveThread();",
    Py_ALLOW_RECURSION: "do {",
    ...each("Py_TRASHCAN_END Py_END_ALLOW_RECURSION", () => "; } while (0);"),
    ...each("Py_MOD_MULTIPLE_INTERPRETERS_NOT_SUPPORTED Py_MOD_GIL_USED", () => "((void *)0)"),
    ...each("Py_MOD_MULTIPLE_INTERPRETERS_SUPPORTED Py_MOD_GIL_NOT_USED", () => "((void *)1)"),
    Py_MOD_PER_INTERPRETER_GIL_SUPPORTED: "((void *)2)",
    PyDateTime_IMPORT: "(PyDateTimeAPI = (PyDateTime_CAPI *)PyCapsule_Import(PyDateTime_CAPSULE_NAME, 0))",
    PyDateTime_TimeZone_UTC: "(PyDateTimeAPI->TimeZone_UTC)",
    // These are aliases of private inline functions; the public name is what rules and the simulator know.
    ...each(
      "PyMutex_Lock PyMutex_Unlock PyMutex_IsLocked PyUnstable_Long_IsCompact PyUnstable_Long_CompactValue",
      (name) => name,
    ),
    _Py_NO_RETURN: attribute("noreturn"),
    _Py_FALLTHROUGH: attribute("fallthrough"),
    ...each(
      `Py_ALWAYS_INLINE Py_NO_INLINE _Py_NO_INLINE _Py_HOT_FUNCTION Py_EXPORTED_SYMBOL Py_IMPORTED_SYMBOL Py_LOCAL_SYMBOL
      _Py_COMP_DIAG_PUSH _Py_COMP_DIAG_POP _Py_COMP_DIAG_IGNORE_DEPR_DECLS _Py_NONSTRING _Py_NO_SANITIZE_THREAD
      _Py_NO_SANITIZE_UNDEFINED _Py_SET_53BIT_PRECISION_HEADER _Py_SET_53BIT_PRECISION_START _Py_SET_53BIT_PRECISION_END`,
      () => "",
    ),
  },
};
