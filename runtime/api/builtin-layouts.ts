import { findRow } from "./catalogue";
import { minorVersion, type PythonVersion } from "./configuration";
import { fieldOffset, structLayout } from "./struct-layout";
import type { BaseLayout, HpyShape } from "./type-layout";

export interface BuiltinLayout extends BaseLayout {
  /** As Python spells it. */
  readonly name: string;
  /** The struct that a C API subclass embeds. */
  readonly struct: string;
}

interface Builtin {
  readonly name: string;
  /** Its C API variable and its `HPyContext` field. */
  readonly spellings: readonly string[];
  readonly struct: string;
  readonly shape?: HpyShape;
  readonly itemsize?: number;
  /** The minor version from which it has a `tp_alloc` of its own. */
  readonly customAllocSince?: number;
  /** Where that is not the struct's size. */
  readonly basicsize?: (python: PythonVersion) => number;
}

function digitsOffset(python: PythonVersion): number {
  if (minorVersion(python) < 12) return fieldOffset(python, "PyLongObject", "ob_digit");
  return fieldOffset(python, "PyLongObject", "long_value") + fieldOffset(python, "_PyLongValue", "ob_digit");
}

const BUILTINS: readonly Builtin[] = [
  { name: "object", spellings: ["PyBaseObject_Type", "h_BaseObjectType"], struct: "PyObject", shape: "Object" },
  { name: "type", spellings: ["PyType_Type", "h_TypeType"], struct: "PyHeapTypeObject", shape: "Type", itemsize: 40 },
  {
    name: "int",
    spellings: ["PyLong_Type", "h_LongType"],
    struct: "PyLongObject",
    shape: "Long",
    itemsize: 4,
    basicsize: digitsOffset,
  },
  { name: "float", spellings: ["PyFloat_Type", "h_FloatType"], struct: "PyFloatObject", shape: "Float" },
  { name: "str", spellings: ["PyUnicode_Type", "h_UnicodeType"], struct: "PyUnicodeObject", shape: "Unicode" },
  {
    name: "tuple",
    spellings: ["PyTuple_Type", "h_TupleType"],
    struct: "PyTupleObject",
    shape: "Tuple",
    itemsize: 8,
    basicsize: (python) => fieldOffset(python, "PyTupleObject", "ob_item"),
  },
  { name: "list", spellings: ["PyList_Type", "h_ListType"], struct: "PyListObject", shape: "List" },
  {
    name: "bytes",
    spellings: ["PyBytes_Type", "h_BytesType"],
    struct: "PyBytesObject",
    itemsize: 1,
    customAllocSince: 11,
    basicsize: (python) => fieldOffset(python, "PyBytesObject", "ob_sval") + 1,
  },
  { name: "bytearray", spellings: ["PyByteArray_Type"], struct: "PyByteArrayObject" },
  { name: "complex", spellings: ["PyComplex_Type", "h_ComplexType"], struct: "PyComplexObject" },
  { name: "dict", spellings: ["PyDict_Type"], struct: "PyDictObject", customAllocSince: 11 },
  { name: "set", spellings: ["PySet_Type"], struct: "PySetObject", customAllocSince: 13 },
  { name: "frozenset", spellings: ["PyFrozenSet_Type"], struct: "PySetObject", customAllocSince: 13 },
  { name: "weakref.ref", spellings: ["_PyWeakref_RefType"], struct: "PyWeakReference" },
];

/** Exceptions with fields of their own, and their subclasses. */
const EXCEPTION_STRUCTS: readonly (readonly [RegExp, string])[] = [
  [/^(?:Syntax|Indentation|Tab)Error$/, "PySyntaxErrorObject"],
  [/^(?:Import|ImportCycle|ModuleNotFound)Error$/, "PyImportErrorObject"],
  [/^Unicode(?:Encode|Decode|Translate)Error$/, "PyUnicodeErrorObject"],
  [/^SystemExit$/, "PySystemExitObject"],
  [/^StopIteration$/, "PyStopIterationObject"],
  [/^(?:Name|UnboundLocal)Error$/, "PyNameErrorObject"],
  [/^AttributeError$/, "PyAttributeErrorObject"],
  [/^BaseExceptionGroup$/, "PyBaseExceptionGroupObject"],
  [
    /^(?:OS|IO|Environment|BlockingIO|BrokenPipe|ChildProcess|Connection\w*|File\w+|Interrupted|\w+ADirectory|Permission|ProcessLookup|Timeout)Error$/,
    "PyOSErrorObject",
  ],
];

function exception(python: PythonVersion, spelling: string): Builtin | undefined {
  const name = spelling.replace(/^(?:PyExc|h)_/, "");
  if (!findRow(python, `PyExc_${name}`, "v")) return undefined;
  const own = EXCEPTION_STRUCTS.find(([pattern]) => pattern.test(name))?.[1];
  return { name, spellings: [], struct: own && structLayout(python, own) ? own : "PyBaseExceptionObject" };
}

/** A built-in base, by any of its names: `list`, `PyList_Type`, `h_ListType`, `ValueError`, `PyExc_ValueError`. */
export function builtinLayout(python: PythonVersion, spelling: string): BuiltinLayout | undefined {
  const builtin =
    BUILTINS.find(({ name, spellings }) => name === spelling || spellings.includes(spelling)) ??
    exception(python, spelling);
  const size = builtin && structLayout(python, builtin.struct)?.size;
  if (!builtin || size === undefined) return undefined;
  const { name, struct, shape, itemsize = 0 } = builtin;
  const basicsize = builtin.basicsize?.(python) ?? size;
  const traits = {
    itemsAtEnd: name === "type",
    customAlloc: minorVersion(python) >= (builtin.customAllocSince ?? Infinity),
  };
  return { name, struct, basicsize, itemsize, ...traits, origin: "builtin", shape, builtinSize: basicsize };
}
