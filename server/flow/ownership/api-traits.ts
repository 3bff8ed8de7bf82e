// What the ownership analysis needs to know of API functions beyond their entries in the table, by families of names.
import type { ApiFacts } from "../../../runtime/api";
import type { CType } from "../../../runtime/c";
import { ANY, exactly, type Failure, MAYBE_NULL, NATURAL, NOT_NULL, type Range } from "./values";

function family(names: string): RegExp {
  return new RegExp(`^_?(?:${names.trim().split(/\s+/).join("|")})$`);
}

/** These fail only when memory runs out. */
const ONLY_ALLOCATES = family(`H?Py(List|Tuple|Dict|Set|Slice|Capsule|Module|Unicode|StructSequence)_New PyTuple_Pack
  H?Py(Long|Float|Complex|Bytes|ByteArray)_From(?!Object|Unicode|String$)\\w+ H?PyBytes_FromString H?PyUnicode_(Intern)?FromString
  H?PyUnicode_FromFormatV? H?Py_BuildValue PyObject_(GC_)?New(Var)? PyType_Generic(Alloc|New) HPy_New H?PyList_Append
  PyList_(Insert|AsTuple|GetSlice) PyTuple_GetSlice PyDict_(Keys|Values|Items|Copy|SetItemString) HPy(List|Tuple)Builder_Build
  HPyTuple_(Pack|FromArray) HPyTracker_Add PyModule_Create2? PyMem_\\w+ PyObject_\\w*alloc (m|c|re)alloc strn?dup tp_alloc`);

/** These fail only for an argument of the wrong type or out of range, which the code has mostly ruled out. */
const DOUBTFUL = family(`Py(Tuple|List)_(GetItem|SetItem|Size) PyDict_Size PySet_Size PyStructSequence_GetItem
  PyModule_(Get\\w+|Add\\w*) PyModuleDef_Init PyType_(Get\\w+|Ready) PyBytes_(AsString|Size) PyByteArray_(AsString|Size)
  PyUnicode_(GetLength|READY|Ready|ReadChar|WriteChar) PyCapsule_\\w+ PyObject_(Type|Init\\w*) HPy_Type H?PyBool_\\w+
  PyWeakref_GetObject PyCFunction_Get\\w+ PyMethod_(Function|Self) PyImport_AddModule\\w* PyEval_Get\\w+ PyBuffer_FillInfo
  Py_GetConstant\\w* PyList_SetSlice PyDict_Clear PyThreadState_\\w+ PyObject_SelfIter`);

/** Their result is a number that means something, and not just success. */
const DATA =
  family(`H?PyLong_As\\w+ H?PyFloat_AsDouble PyNumber_AsSsize_t PyObject_(IsTrue|Not|Size|Length|Hash|RichCompareBool|IsInstance|IsSubclass)
  PySequence_(Size|Length|Contains|Index|Count) PyMapping_(Size|Length) Py(Dict|Set)_Contains HPy_(IsTrue|Length|Hash|RichCompareBool|Contains)`);
const STATUS =
  /Set(?!DefaultRef)|Add|Append|Insert|Del|Ready|READY|Update|Merge|Sort|Reverse|Buffer|Resize|AsStringAndSize|Warn|Extend|Clear|Unpack|Indices|Write|Signals|Exec|Audit|InitType|AsByteArray|Recursive/;
const PREDICATE = /IsTrue|_Not$|Bool$|IsInstance|IsSubclass|Contains|Ref$|Optional|Lookup|_Pop/;

/** The positions at which null crashes, or deletes. Elsewhere it is refused with an exception, or is allowed. */
const CRASHES: readonly (readonly [RegExp, readonly number[]])[] = [
  [
    family(
      "Py_(INCREF|DECREF|NewRef|TYPE|SIZE|REFCNT|IS_TYPE|SET_SIZE) Py\\w+_Check(Exact)? PyObject_TypeCheck Py\\w+_(GET|AS|SET)_[A-Z_]+",
    ),
    [0],
  ],
  [
    family(
      "PyUnicode_(DATA|KIND|[124]BYTE_DATA|FromString|GetLength|AsUTF8AndSize|AsUTF8String) PyObject_(IsTrue|Not|Hash|GetIter|GetAttrString|GetBuffer|GC_Track|CallNoArgs|CallObject|Call)",
    ),
    [0],
  ],
  [
    family(
      "PyIter_Next Py(Tuple|List)_(Size|GetItem|SetItem) PyDict_(Size|GetItemString|Next) PyBytes_(AsString|Size|FromString|AsStringAndSize) PyModule_(GetDict|GetState|Add(Int|String)Constant)",
    ),
    [0],
  ],
  [
    family(
      "PyObject_(GetAttr|CallOneArg|IsInstance) PyDict_(GetItem|GetItemWithError|Contains|DelItem) PyUnicode_(Concat|Compare)",
    ),
    [0, 1],
  ],
  [family("PyObject_SetAttrString PyDict_SetItemString"), [0, 2]],
  [family("PyObject_SetAttr PyDict_SetItem"), [0, 1, 2]],
  [family("PyList_Append PyList_Insert strlen strdup memset str(r?chr|to\\w+) ato[ilf] s?n?printf"), [0]],
  [family("str(n?cmp|n?cpy|n?cat|str|casecmp) mem(cpy|move|cmp)"), [0, 1]],
  [family("PyTuple_Pack"), [1, 2, 3, 4, 5, 6]],
  [
    family(
      "HPy_(IsTrue|Hash|GetAttr_s|Call|TypeCheck|Negative|Positive|Absolute|Invert|AsStruct_\\w+) HPy(Unicode|Bytes|List|Tuple|Dict)_Check HPyUnicode_(AsUTF8AndSize|FromString) HPyBytes_(AsString|Size|AS_STRING|GET_SIZE) HPyList_Append HPyGlobal_Load",
    ),
    [1],
  ],
  [
    family("HPy_(GetAttr|(InPlace)?(Add|Subtract|Multiply|TrueDivide|FloorDivide|Remainder|And|Or|Xor|Lshift|Rshift))"),
    [1, 2],
  ],
  [family("HPy_SetAttr(_s)? HPy_SetItem(_s|_i)?"), [3]],
  [family("HPy(List|Tuple)Builder_Set"), [3]],
  [family("HPyField_Load"), [2]],
];

/** These read their argument as one concrete type, with no test. */
export const DOWNCASTS =
  family(`Py(Bytes|ByteArray|List|Tuple|Dict|Set|Float|Unicode|Cell|Method|DateTime\\w*)_(GET|AS)_[A-Z_]+
  PyUnicode_(DATA|KIND|[124]BYTE_DATA|READ_CHAR) HPy_AsStruct_\\w+ HPyBytes_(AS_STRING|GET_SIZE)`);

/** These take any object, and say nothing of its type. */
export const NEUTRAL = family(
  `Py_X?(INCREF|DECREF|NewRef|SETREF) PyObject_(IsTrue|Repr|Str|Hash) HPy_(Dup|Close|IsNull|IsTrue|Repr|Str) HPyField_Store`,
);

/** These keep a reference to what they are given, so it outlives the caller's. */
export const KEEPS =
  /Append|Insert|Set(Item|Attr|Default|Object|Slice)|_Add|AddObjectRef|AddType|Pack$|BuildValue|Call|_New|_Store$|FromPyObject|GetIter|GetBuffer|Builder_Set|FromObject|Type_From/;

/** What these return has another owner, as a rule: an attribute, an item, a module, or the argument itself. */
export const RETURNS_SHARED =
  /GetAttr|GetItem|Import|Intern|_Type$|Get\w*Ref$|Optional|Iter_Next|_Fast$|_Index$|PyBool|Long_From|Exception|Type_From|Module_|Method|Weakref|Load$|AsPyObject|GetConstant/;

/** These return a pointer into their argument's object. */
export const LENDS_DATA = family(
  "H?PyUnicode_AsUTF8(AndSize)? H?PyBytes_(AsString|AS_STRING) PyByteArray_(AsString|AS_STRING) PyUnicode_(DATA|[124]BYTE_DATA)",
);

/** These replace or remove an item, under the key in their second argument; or every item. */
export const CHANGES_ITEM = family(
  "PyList_SetItem PyDict_(Set|Del)Item(String)? Py(Object|Sequence|Mapping)_(Set|Del)Item(String)?",
);
export const CHANGES_ALL = family("PyDict_Clear PyList_Clear");

/** The same arguments give the same answer. */
export const REPEATABLE = family(
  "Py\\w+_Check(Exact)? PyObject_TypeCheck Py_(IS_TYPE|Is|IsNone|TYPE) HPy\\w*_(Check|Is|TypeCheck) PyTuple_GET_SIZE PyType_(IsSubtype|HasFeature)",
);

export function crashingPositions(name: string): readonly number[] {
  return CRASHES.find(([pattern]) => pattern.test(name))?.[1] ?? [];
}

export function failureKindOf({ name, listed }: Pick<ApiFacts, "name" | "listed">): Failure["kind"] {
  return DOUBTFUL.test(name) || !listed ? "doubtful" : ONLY_ALLOCATES.test(name) ? "allocation" : "call";
}

export function returnsData(name: string): boolean {
  return DATA.test(name);
}

export function successRange({ name, error }: ApiFacts, type: CType): Range {
  if (error === "zero") return { low: 1, high: Number.POSITIVE_INFINITY };
  if (error === "nonzero") return exactly(0);
  if (type.kind === "pointer" || type.kind === "record") return error === "null" ? NOT_NULL : MAYBE_NULL;
  if (error !== "minus-one" || name.endsWith("Hash")) return ANY;
  return PREDICATE.test(name) ? MAYBE_NULL : STATUS.test(name) && !DATA.test(name) ? exactly(0) : NATURAL;
}
