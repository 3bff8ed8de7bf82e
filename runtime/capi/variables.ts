// The API's global variables: types, exceptions, singletons and settings.
import { apiConstant } from "../api";
import { type Address, Unsupported } from "../machine";
import {
  builtinTypeByCName,
  GENERIC_ALIAS,
  isExceptionName,
  newByteArray,
  newRange,
  PyAny,
  PySet,
  type Python,
} from "../objects";
import { iterateDict } from "../objects/types/dict-views";
import { MODULE_DEFINITION } from "./modules";
import { dateTimeVariable } from "./shims/datetime";
import { INSTANCE_METHOD } from "./shims/functions";
import { CapiState } from "./state";

type Variable = (py: Python, name: string) => Address;

function holding(value: (py: Python) => number | bigint): Variable {
  return (py, name) => {
    const address = py.memory.allocate(8, "runtime", `\`${name}\``, true);
    py.memory.writeInt(address, 8, value(py));
    return address;
  };
}

/** The type of a sample's iterator. */
function iteratorOf(sample: (py: Python) => PyAny): Variable {
  return (py, name) => {
    const iterable = sample(py);
    const iterator = iterable.type.slot("tp_iter")?.(py, iterable);
    if (iterator instanceof PyAny) return iterator.type.address;
    throw new Unsupported(`\`${name}\` is not modelled`);
  };
}

function dictIterator(part: "keys" | "values" | "items", step: 1 | -1): Variable {
  return (py) => iterateDict(py.dict(), part, step).type.address;
}

export const UNNAMED_FIELD = "unnamed field";

const VARIABLES: Readonly<Record<string, Variable>> = {
  _Py_NoneStruct: (py) => py.None.address,
  _Py_TrueStruct: (py) => py.True.address,
  _Py_FalseStruct: (py) => py.False.address,
  _Py_NotImplementedStruct: (py) => py.NotImplemented.address,
  _Py_EllipsisObject: (py) => py.Ellipsis.address,
  PyDateTimeAPI: (py) => CapiState.of(py).part(dateTimeVariable),
  PyDictIterKey_Type: dictIterator("keys", 1),
  PyDictIterValue_Type: dictIterator("values", 1),
  PyDictIterItem_Type: dictIterator("items", 1),
  PyDictRevIterKey_Type: dictIterator("keys", -1),
  PyDictRevIterValue_Type: dictIterator("values", -1),
  PyDictRevIterItem_Type: dictIterator("items", -1),
  PySetIter_Type: iteratorOf((py) => py.heap.create(PySet, py.types.set)),
  PyInstanceMethod_Type: (py) => py.typeOf(INSTANCE_METHOD).address,
  PY_TIMEOUT_MAX: holding(() => 9_223_372_036_854_775n),
  Py_UTF8Mode: holding(() => 0),
  Py_HasFileSystemDefaultEncoding: holding(() => 0),
  PyBytesIter_Type: iteratorOf((py) => py.bytes(new Uint8Array())),
  PyByteArrayIter_Type: iteratorOf((py) => newByteArray(py, new Uint8Array())),
  PyRangeIter_Type: iteratorOf((py) => newRange(py, 0n, 1n, 1n)),
  PyUnicodeIter_Type: iteratorOf((py) => py.str("é")),
  Py_GenericAliasType: (py) => py.typeOf(GENERIC_ALIAS).address,
  PyModuleDef_Type: (py) => py.typeOf(MODULE_DEFINITION).address,
  PyStructSequence_UnnamedField: holding((py) => py.cString(UNNAMED_FIELD)),
  Py_Version: holding((py) => apiConstant(py.version, "PY_VERSION_HEX") ?? 0),
  Py_FileSystemDefaultEncoding: holding((py) => py.cString("utf-8")),
  Py_FileSystemDefaultEncodeErrors: holding((py) => py.cString("surrogateescape")),
  Py_hexdigits: holding((py) => py.cString("0123456789abcdef")),
  Py_OptimizeFlag: holding(() => 0),
  Py_VerboseFlag: holding(() => 0),
  Py_DebugFlag: holding(() => 0),
  Py_BytesWarningFlag: holding(() => 0),
};

const EXCEPTION_ALIASES: Readonly<Record<string, string>> = { IOError: "OSError", EnvironmentError: "OSError" };

export function variableAddress(py: Python, name: string): Address | undefined {
  if (Object.hasOwn(VARIABLES, name)) return VARIABLES[name]?.(py, name);
  if (!name.startsWith("PyExc_")) return (builtinTypeByCName(py, name) ?? py.hooks.typeByCName?.(name))?.address;
  const spelled = name.slice("PyExc_".length);
  const exception = EXCEPTION_ALIASES[spelled] ?? spelled;
  return isExceptionName(exception) ? holding(() => py.exceptionType(exception).address)(py, name) : undefined;
}
