import { each } from "./build";

const OBJECT = "(PyObject *op)";
const CLOCK = "int hour, int minute, int second, int microsecond";
const DATE = "int year, int month, int day";

/**
 * Macros that stay visible as a call of their own name, and that no version declares as a function: the result,
 * then the parameters. A macro that some version declares as a function takes that signature.
 */
const SIGNATURES: Readonly<Record<string, string>> = {
  Py_CLEAR: "void(PyObject **reference)",
  ...each("Py_SETREF Py_XSETREF", () => "void(PyObject **reference, PyObject *value)"),
  ...each("PyTuple_GET_ITEM PyList_GET_ITEM", () => "PyObject **(PyObject *op, Py_ssize_t index)"),
  ...each("PySequence_Fast_GET_ITEM PySequence_ITEM", () => "PyObject *(PyObject *op, Py_ssize_t index)"),
  ...each("PySequence_Fast_ITEMS _PyList_ITEMS", () => `PyObject **${OBJECT}`),
  PySequence_Fast_GET_SIZE: `Py_ssize_t${OBJECT}`,
  ...each("PyObject_New PyObject_GC_New", () => "PyObject *(PyTypeObject *type)"),
  ...each("PyObject_NewVar PyObject_GC_NewVar", () => "PyObject *(PyTypeObject *type, Py_ssize_t size)"),
  PyObject_GC_Resize: "PyObject *(PyVarObject *op, Py_ssize_t size)",
  PyMem_New: "void *(size_t count, size_t size)",
  PyMem_Resize: "void *(void **block, size_t count, size_t size)",
  PyType_FastSubclass: "int(PyTypeObject *type, unsigned long flag)",
  PyType_IS_GC: "int(PyTypeObject *type)",
  PyHeapType_GET_MEMBERS: `struct PyMemberDef *${OBJECT}`,
  PyExceptionInstance_Class: `PyObject *${OBJECT}`,
  PyModule_Create: "PyObject *(struct PyModuleDef *definition)",
  PyModule_FromDefAndSpec: "PyObject *(struct PyModuleDef *definition, PyObject *spec)",
  ...each("_PyUnicode_COMPACT_DATA _PyUnicode_NONCOMPACT_DATA", () => `void *${OBJECT}`),
  ...each(
    `Py_UNICODE_ISLOWER Py_UNICODE_ISUPPER Py_UNICODE_ISTITLE Py_UNICODE_ISLINEBREAK Py_UNICODE_ISDECIMAL
    Py_UNICODE_ISDIGIT Py_UNICODE_ISNUMERIC Py_UNICODE_ISPRINTABLE Py_UNICODE_ISALPHA Py_UNICODE_TODECIMAL
    Py_UNICODE_TODIGIT`,
    () => "int(Py_UCS4 ch)",
  ),
  ...each("Py_UNICODE_TOLOWER Py_UNICODE_TOUPPER Py_UNICODE_TOTITLE", () => "Py_UCS4(Py_UCS4 ch)"),
  Py_UNICODE_TONUMERIC: "double(Py_UCS4 ch)",
  ...each(
    "Py_ISLOWER Py_ISUPPER Py_ISALPHA Py_ISDIGIT Py_ISXDIGIT Py_ISALNUM Py_ISSPACE Py_TOLOWER Py_TOUPPER",
    () => "int(unsigned char c)",
  ),
  _PyUnicodeWriter_Prepare: "int(_PyUnicodeWriter *writer, Py_ssize_t length, Py_UCS4 maxchar)",
  _PyUnicodeWriter_PrepareKind: "int(_PyUnicodeWriter *writer, int kind)",
  ...each("Py_SET_ERRNO_ON_MATH_ERROR Py_SET_ERANGE_IF_OVERFLOW Py_ADJUST_ERANGE1", () => "void(double x)"),
  Py_ADJUST_ERANGE2: "void(double x, double y)",
  Py_OVERFLOWED: "int(double x)",
  Py_TRASHCAN_BEGIN: "void(PyObject *op, destructor dealloc)",
  Py_TRASHCAN_BEGIN_CONDITION: "void(PyObject *op, int condition)",
  Py_TRASHCAN_SAFE_BEGIN: `void${OBJECT}`,
  Py_BEGIN_CRITICAL_SECTION: `void${OBJECT}`,
  Py_BEGIN_CRITICAL_SECTION2: "void(PyObject *a, PyObject *b)",
  Py_BEGIN_CRITICAL_SECTION_MUTEX: "void(PyMutex *mutex)",
  Py_BEGIN_CRITICAL_SECTION2_MUTEX: "void(PyMutex *a, PyMutex *b)",
  ...each("Py_END_CRITICAL_SECTION Py_END_CRITICAL_SECTION2", () => "void(void)"),

  ...each("PyDateTime_DATE_GET_TZINFO PyDateTime_TIME_GET_TZINFO", () => `PyObject *${OBJECT}`),
  ...each("PyDateTime_FromTimestamp PyDate_FromTimestamp", () => "PyObject *(PyObject *args)"),
  PyDate_FromDate: `PyObject *(${DATE})`,
  PyDateTime_FromDateAndTime: `PyObject *(${DATE}, ${CLOCK})`,
  PyDateTime_FromDateAndTimeAndFold: `PyObject *(${DATE}, ${CLOCK}, int fold)`,
  PyTime_FromTime: `PyObject *(${CLOCK})`,
  PyTime_FromTimeAndFold: `PyObject *(${CLOCK}, int fold)`,
  PyDelta_FromDSU: "PyObject *(int days, int seconds, int microseconds)",
  PyTimeZone_FromOffset: "PyObject *(PyObject *offset)",
  PyTimeZone_FromOffsetAndName: "PyObject *(PyObject *offset, PyObject *name)",

  HPy_New: "HPy(HPyContext *ctx, HPy type, void **data)",
  HPy_IsNull: "int(HPy h)",
  HPyField_IsNull: "int(HPyField field)",

  ...each("isnan isinf isfinite isnormal signbit fpclassify issubnormal iszero", () => "int()"),
  strdupa: "char *(const char *)",
  strndupa: "char *(const char *, size_t)",
};

/** Type tests, and the getters of `datetime.h`. */
const INT_OF_OBJECT =
  /^_?Py\w+_Check(?:Exact|Ref|RefExact|Proxy)?$|^PyDateTime_\w*GET_|^_PyDateTime_HAS_TZINFO$|^_PyDict_HasSplitTable$/;

/** The declaration of a macro that stays a call, if it is ours to give. */
export function intrinsicDeclaration(name: string): string | undefined {
  const known = Object.hasOwn(SIGNATURES, name) ? SIGNATURES[name] : undefined;
  const signature = known ?? (INT_OF_OBJECT.test(name) ? `int${OBJECT}` : undefined);
  return signature && `${signature.replace(/(\w?)\(/, (_, last) => `${last && `${last} `}(${name})(`)};`;
}

/** The parameters of a function's declaration, as text. */
export function parametersOf(declaration: string): string[] {
  const list = declaration.slice(declaration.indexOf(")(") + 2, -2).replace(/\([^()]*\)/g, "");
  return list === "void" ? [] : list.split(", ");
}

/** A macro that calls the function of its own name, and takes a pointer to any object as the real ones do. */
export function sameNamedCall(name: string, declaration: string): string {
  const parameters = parametersOf(declaration);
  if (parameters.includes("...")) return `(...) ${name}(__VA_ARGS__)`;
  const values = parameters.map((text, i) => {
    const objectType = /^(?:const )?(Py(?:Var)?Object \*)\w*$/.exec(text)?.[1];
    return objectType ? `(${objectType})(a${i})` : `(a${i})`;
  });
  return `(${parameters.map((_, i) => `a${i}`).join(", ")}) ${name}(${values.join(", ")})`;
}
