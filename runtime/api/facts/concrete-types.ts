// The concrete types that calls expect, give and test for. The API's names are regular enough to go by pattern.
import { parametersOf } from "../macros/intrinsics";
import type { ApiFacts, ConcreteType, Expectation } from "./types";

const PARENTS: Partial<Record<ConcreteType, ConcreteType>> = {
  list: "fast-sequence",
  tuple: "fast-sequence",
  set: "any-set",
  frozenset: "any-set",
  bool: "int",
  datetime: "date",
};

/** Whether an object of type `actual` will do where `wanted` is expected. */
export function isKindOf(actual: ConcreteType, wanted: ConcreteType): boolean {
  return actual === wanted || PARENTS[actual] === wanted;
}

type Patterns = readonly (readonly [RegExp, ConcreteType])[];

/** The type that `PyList_…` and `HPyList_…` are about. */
const PREFIXES: Readonly<Record<string, ConcreteType>> = {
  AnySet: "any-set",
  Bool: "bool",
  ByteArray: "bytearray",
  Bytes: "bytes",
  Capsule: "capsule",
  Cell: "cell",
  CFunction: "builtin-function",
  Code: "code",
  Complex: "complex",
  Date: "date",
  DateTime: "datetime",
  Delta: "timedelta",
  Dict: "dict",
  Exception: "exception",
  ExceptionInstance: "exception",
  Float: "float",
  FrozenSet: "frozenset",
  Function: "function",
  InstanceMethod: "instance-method",
  Iter: "iterator",
  List: "list",
  Long: "int",
  MemoryView: "memoryview",
  Method: "method",
  Module: "module",
  ODict: "dict",
  Set: "set",
  Slice: "slice",
  StructSequence: "tuple",
  Time: "time",
  Tuple: "tuple",
  Type: "type",
  Unicode: "str",
  Weakref: "weakref",
};

/** Where the type of the first object argument is not the prefix's. */
const FIRST_ARGUMENTS: Patterns = [
  [/^PySequence_Fast_/, "fast-sequence"],
  [/^PyDateTime_GET_/, "date"],
  [/^PyDateTime_TIME_GET_/, "time"],
  [/^PyDateTime_DELTA_GET_/, "timedelta"],
  [/^PySet_(?:Size|GET_SIZE|Contains)$/, "any-set"],
];

/** Functions with a type's prefix whose first object need not be of that type, and private ones. */
const MAKERS =
  /_(?:New|From|Check|Decode|FS(?:Converter|Decoder)|Join|Pack|Import|Translate[A-Z])|^PyByteArray_Concat$|^PyMemoryView_GetContiguous$|^H?PyCapsule_IsValid$|^PyIter_Send$|^PyODict_|^_Py(?!Long_AsInt$)|^H?PyType_(?!GetName$|IsSubtype$)|^PyCode_Optimize$|^PyUnicode_RichCompare$/;

/** These trust their caller. So does every name that is in capitals after its prefix. */
const TRUSTING =
  /^H?Py[A-Za-z]+_(?:Fast_)?[A-Z_]+$|^PyDict_Contains|^PyByteArray_(?:AsString|Size|Resize)$|^PyStructSequence_[GS]etItem$|^PyException_|^H?PySlice_(?:Unpack|GetIndices)|^PyIter_Next$|^HPyType_|^PyBytes_Repr$|^H?PyUnicode_(?:CompareWithASCIIString|EqualToUTF8\w*|IsIdentifier|Substring|FindChar|AsUCS4\w*)$/;

/** Expectations of later arguments. */
const LATER_ARGUMENTS: readonly (readonly [RegExp, ...Expectation[]])[] = [
  [/^PyUnicode_(?:Concat|Compare|Contains|Count|Equal|Find|Tailmatch)$/, { argument: 1, type: "str", checked: true }],
  [/^PyUnicode_Replace$/, { argument: 1, type: "str", checked: true }, { argument: 2, type: "str", checked: true }],
  [/^PyObject_Call$/, { argument: 1, type: "tuple", checked: false }, { argument: 2, type: "dict", checked: false }],
];

const RESULTS: Patterns = [
  [/^H?PyTuple(?:_(?:New|Pack|FromArray|GetSlice)|Builder_Build)$|^PyList_AsTuple$|^PySequence_Tuple$/, "tuple"],
  [/^H?PyStructSequence_New$|^PyUnicode_R?Partition$/, "tuple"],
  [/^H?PyList(?:_New|_GetSlice|Builder_Build)$|^PySequence_List$|^PyObject_Dir$/, "list"],
  [/^H?Py(?:Dict|Mapping)_(?:Keys|Values|Items)$|^PyUnicode_(?:R?Split|Splitlines)$/, "list"],
  [/^PySequence_Fast$/, "fast-sequence"],
  [/^H?PyDict_(?:New|Copy)$|^PyODict_New$|^_PyDict_NewPresized$|^Py(?:Module|Type|ThreadState)_GetDict$/, "dict"],
  [/^PyImport_GetModuleDict$|^PyEval_Get(?:Builtins|Globals)$|^PyFunction_(?:GetGlobals|GET_GLOBALS)$/, "dict"],
  [/^PySet_New$/, "set"],
  [/^PyFrozenSet_New$/, "frozenset"],
  [/^(?:PyObject|HPy)_(?:Str|Repr|ASCII|Format)$|^PyNumber_ToBase$|^PyType_Get\w*Name$|^PyBytes_Repr$/, "str"],
  [/^H?PyUnicode_(?:From|Decode|New|Concat|Join|Format|Replace|Substring|InternFromString)/, "str"],
  [/^_?PyUnicodeWriter_Finish$/, "str"],
  [/^H?PyUnicode_(?:As(?!WideChar)\w+String|Encode(?:FSDefault|Locale))$|^(?:PyObject|HPy)_Bytes$/, "bytes"],
  [/^H?PyBytes_From|^PyBytesWriter_Finish|^PyMarshal_WriteObjectToString$/, "bytes"],
  [/^PyByteArray_(?:From|Concat)/, "bytearray"],
  [/^PyMemoryView_(?:From|GetContiguous)/, "memoryview"],
  [/^_?H?PyLong_From|^(?:PyNumber|HPy)_(?:Long|Index)$/, "int"],
  [/^H?PyBool_From/, "bool"],
  [/^H?PyFloat_From|^(?:PyNumber|HPy)_Float$/, "float"],
  [/^PyComplex_From/, "complex"],
  [/^PySlice_New$/, "slice"],
  [/^(?:PyObject|HPy)_Type$|^Py_TYPE$|^H?PyType_From|^H?PyErr_NewException|^H?PyStructSequence_NewType$/, "type"],
  [/^PyModule_(?:Create2?|New|NewObject)$|^PyImport_AddModule|^PyType_GetModule(?:ByDef)?$/, "module"],
  [/^H?PyCapsule_New$/, "capsule"],
  [/^PyCell_New$/, "cell"],
  [/^Py(?:Function|Frame)_(?:GetCode|GET_CODE)$|^PyCode_New|^Py_CompileString/, "code"],
  [/^PyFunction_New/, "function"],
  [/^PyCFunction_New|^PyCMethod_New$/, "builtin-function"],
  [/^PyMethod_New$/, "method"],
  [/^PyInstanceMethod_New$/, "instance-method"],
  [/^PyWeakref_New/, "weakref"],
  [/^PyObject_GetIter$|^Py(?:Seq|Call)Iter_New$/, "iterator"],
  [/^PyErr_GetRaisedException$/, "exception"],
  [/^PyDate_From/, "date"],
  [/^PyDateTime_From/, "datetime"],
  [/^PyTime_FromTime/, "time"],
  [/^PyDelta_FromDSU$/, "timedelta"],
];

function matching(patterns: Patterns, name: string): ConcreteType | undefined {
  return patterns.find(([pattern]) => pattern.test(name))?.[1];
}

function typeOfPrefix(name: string): ConcreteType | undefined {
  const prefix = /^_?H?Py([A-Za-z]+)_/.exec(name)?.[1] ?? "";
  return Object.hasOwn(PREFIXES, prefix) ? PREFIXES[prefix] : undefined;
}

function expectationsOf(name: string, declaration: string): Expectation[] {
  const [, ...later] = LATER_ARGUMENTS.find(([pattern]) => pattern.test(name)) ?? [];
  const argument = name.startsWith("HPy") ? 1 : 0;
  const takesObject = /^(?:PyObject \*|HPy\b ?)\w*$/.test(parametersOf(declaration)[argument] ?? "");
  const type = matching(FIRST_ARGUMENTS, name) ?? (MAKERS.test(name) ? undefined : typeOfPrefix(name));
  return takesObject && type ? [{ argument, type, checked: !TRUSTING.test(name) }, ...later] : later;
}

export function concreteTypeFacts(
  name: string,
  declaration: string,
): Pick<ApiFacts, "expects" | "resultType" | "tests"> {
  return {
    expects: expectationsOf(name, declaration),
    resultType: matching(RESULTS, name),
    tests: /_Check(?:Exact|Ref|RefExact|Proxy)?$/.test(name) ? typeOfPrefix(name) : undefined,
  };
}
