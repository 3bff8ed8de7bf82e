// One call of each API function, with arguments that it should accept.
import { type ApiFacts, apiDeclaration, apiFacts, apiNames, type PythonVersion } from "../../../runtime/api";
import { parametersOf } from "../../../runtime/api/macros/intrinsics";
import { LEFT_OUT, LIBC_PROBED, SAMPLES, SPECIAL_ARGUMENTS } from "./arguments";

export interface Probe {
  readonly facts: ApiFacts;
  readonly arity: number;
  /** For each parameter that takes an object, its index and the Python expression that makes one. */
  readonly objects: readonly (readonly [index: number, sample: string])[];
  /** C that makes the call on `a[index]`, and stores its result. */
  readonly statement: string;
}

const OBJECT = /^(?:const )?Py\w*Object \*$/;
const INTEGER = /^(?:(?:unsigned )?(?:int|long|long long|char)|\w+_t|Py_UCS4|PySendResult|bool|_Bool)$/;
const PLAIN_POINTER =
  /^(?:const )?(?:(?:unsigned )?(?:void|char|int)|\w+_t|Py_UCS4|Py_UNICODE|Py_buffer|PyLongExport) \*+$/;

const SAMPLES_BY_C_TYPE: Readonly<Record<string, string>> = {
  PyTypeObject: SAMPLES.type,
  PyCodeObject: SAMPLES.code,
  PyFunctionObject: SAMPLES.function,
  PyLongObject: SAMPLES.int,
  PyDictObject: SAMPLES.dict,
  PyVarObject: SAMPLES.list,
  PyFrameObject: "sys._getframe(1)",
  PyGenObject: "(each for each in [Any()])",
};

const VALUES_BY_C_TYPE: Readonly<Record<string, string>> = {
  "HPyContext *": "ctx",
  "const char *": '"x"',
  double: "0.5",
  "...": "NULL",
  "FILE *": 'fopen("/dev/null", "r+")',
  "PyObject *const *": "NULL",
  "const HPy *": "NULL",
  "PyCompilerFlags *": "NULL",
  "PyMethodDef *": "&method",
  "PyType_Spec *": "&spec",
  "PyModuleDef *": "&other",
  "struct PyModuleDef *": "&other",
  "_Py_Identifier *": "&PyId_x",
  "struct _Py_Identifier *": "&PyId_x",
  "PyThreadState *": "PyThreadState_Get()",
  "PyInterpreterState *": "PyInterpreterState_Get()",
  "PyUnicodeWriter *": "PyUnicodeWriter_Create(0)",
  PyCapsule_Destructor: "NULL",
  "HPyCapsule_Destructor *": "NULL",
  "HPyTracker *": "NULL",
  "HPy *": "scratch",
  "HPyField *": "scratch",
  "HPyGlobal *": "scratch",
  HPyListBuilder: "HPyListBuilder_New(ctx, 1)",
  HPyTupleBuilder: "HPyTupleBuilder_New(ctx, 1)",
};

function typeOf(parameter: string): string {
  return parameter
    .replace(/restrict ?/, "")
    .replace("struct _typeobject", "PyTypeObject")
    .replace(/(?<=[ *])(?!(?:int|long|char)$)\w+$/, "")
    .trim();
}

/** The C for a parameter that is not an object; undefined if none is known. */
function plainValue(facts: ApiFacts, type: string, index: number): string | undefined {
  if (type === "PyObject **" || type === "PyTypeObject **") return `(void *)&written[${index}]`;
  if (INTEGER.test(type)) return facts.family === "libc" ? "1" : "0";
  return VALUES_BY_C_TYPE[type] ?? (PLAIN_POINTER.test(type) ? `(${type})scratch` : undefined);
}

function storing(result: string, call: string): string {
  if (result === "void") return `${call};`;
  if (result === "HPy") return `returned = object_of(${call});`;
  if (OBJECT.test(result) || result === "PyObject **") return `returned = (PyObject *)${call};`;
  if (INTEGER.test(result)) return `number = ${call};`;
  return result.endsWith("*") ? `address = ${call};` : `volatile __auto_type unused = ${call};`;
}

function probeOf(facts: ApiFacts, declaration: string): Probe | undefined {
  const { name } = facts;
  const special = SPECIAL_ARGUMENTS.find(([pattern]) => pattern.test(name))?.[1] ?? {};
  const objects: [number, string][] = [];
  const values = parametersOf(declaration).map((parameter, index) => {
    const type = typeOf(parameter);
    const given = special[index];
    if (facts.family === "libc" && type.endsWith("*") && given === undefined) {
      objects.push([index, "Any()"]);
      return `a[${index}] ? (void *)${type === "FILE *" ? plainValue(facts, type, index) : `texts[${index}]`} : NULL`;
    }
    if (type !== "HPy" && !OBJECT.test(type)) return given ?? plainValue(facts, type, index);
    const expected = facts.expects.find(({ argument }) => argument === index)?.type;
    const byType = SAMPLES_BY_C_TYPE[type.replace(/const | \*/g, "")];
    objects.push([index, given ?? (expected && SAMPLES[expected]) ?? byType ?? "Any()"]);
    return type === "HPy" ? `handle_of(a[${index}])` : `(${type})a[${index}]`;
  });
  const declared = declaration.slice(0, declaration.indexOf(`(${name})`)).trim();
  const result = name.endsWith("_GET_ITEM") ? "PyObject *" : declared === "PyObject **" ? "void *" : declared;
  const givesObject = result === "HPy" || OBJECT.test(result);
  if (values.includes(undefined) || (objects.length === 0 && !givesObject)) return undefined;
  return { facts, arity: values.length, objects, statement: storing(result, `${name}(${values.join(", ")})`) };
}

/** The probes of the listed functions of a family. The C library's go with the C API's. */
export function probesOf(python: PythonVersion, family: "capi" | "hpy"): Probe[] {
  const names = [...apiNames(python, family), ...(family === "capi" ? LIBC_PROBED : [])];
  return names.flatMap((name) => {
    const facts = apiFacts(name);
    const declaration = apiDeclaration(python, name);
    const wanted = facts?.name === name && (facts.listed || facts.family === "libc") && !LEFT_OUT.test(name);
    if (!wanted || declaration?.kind !== "function") return [];
    return probeOf(facts, declaration.text.replace(`${name}(`, `(${name})(`)) ?? [];
  });
}
