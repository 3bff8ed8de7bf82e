// The API's global variables: types, exceptions, singletons and settings.
import { apiConstant } from "../api";
import type { Address } from "../machine";
import { builtinTypeByCName, isExceptionName, type Python } from "../objects";
import { MODULE_DEFINITION } from "./modules";

type Variable = (py: Python, name: string) => Address;

function holding(value: (py: Python) => number): Variable {
  return (py, name) => {
    const address = py.memory.allocate(8, "runtime", `\`${name}\``, true);
    py.memory.writeInt(address, 8, value(py));
    return address;
  };
}

export const UNNAMED_FIELD = "unnamed field";

const VARIABLES: Readonly<Record<string, Variable>> = {
  _Py_NoneStruct: (py) => py.None.address,
  _Py_TrueStruct: (py) => py.True.address,
  _Py_FalseStruct: (py) => py.False.address,
  _Py_NotImplementedStruct: (py) => py.NotImplemented.address,
  _Py_EllipsisObject: (py) => py.Ellipsis.address,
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
