// `sys`, running source text, files as objects, and the `PyOS_` helpers.

import { apiConstant } from "../../api";
import { createLibc, formatPrintf, writeTruncated } from "../../libc";
import { type Address, type Task, Unsupported } from "../../machine";
import {
  callMethod,
  decodeBytes,
  type FormatArguments,
  getAttr,
  importModule,
  instanceDict,
  newModule,
  type PyAny,
  PyBytes,
  PyInt,
  PyModule,
  PyStr,
  type Python,
  repr,
  setAttr,
  settle,
  str,
} from "../../objects";
import { exitFromC } from "../exit";
import { formatText } from "../formats/from-format";
import { A_STR } from "../kinds";
import { callIn, systemValue } from "../library";
import {
  BYTES,
  CALL,
  OBJECT,
  OPTIONAL,
  type Parameter,
  POINTER,
  REQUIRED,
  REST,
  RESULT,
  STRING,
  TEXT,
  tested,
  VA_LIST,
  VALUE,
} from "../parameters";
import { type Caller, family, leaf, named, type Shim, type Shims, shim } from "../shim";
import { writeToStream } from "./errors";

const STREAMS = { Stdout: "stdout", Stderr: "stderr" } as const;
const MAX_WRITE = 1000;
const PY_PRINT_RAW = 1;

function systemLookups(suffix: string, name: Parameter<PyStr>): Shims {
  return {
    [`PySys_GetAttr${suffix}`]: shim([name], function* ({ py }, { text }) {
      const value = yield* systemValue(py, text);
      if (!value) throw py.error("RuntimeError", `lost sys.${text}`);
      return value;
    }),
    [`PySys_GetOptionalAttr${suffix}`]: shim([name, RESULT], function* ({ py }, { text }, result) {
      return result(yield* systemValue(py, text));
    }),
  };
}

function* namespaceOf(py: Python, module: string): Task<PyAny | undefined> {
  return instanceDict(yield* importModule(py, module));
}

function compile({ py, name }: Caller, source: PyStr, file: PyAny, start: number): Task<PyAny> {
  const modes = { Py_single_input: "single", Py_file_input: "exec", Py_eval_input: "eval" };
  const mode = Object.entries(modes).find(([constant]) => apiConstant(py.version, constant) === start)?.[1];
  if (!mode) throw new Unsupported(`\`${name}\` with the start symbol ${start} is not modelled`);
  return callIn(py, "builtins", "compile", source, file, py.str(mode));
}

function evaluate({ py }: Caller, code: PyAny, globals: PyAny, locals: PyAny | undefined): Task<PyAny> {
  return callIn(py, "builtins", "eval", code, globals, locals ?? globals);
}

function snprintf(rest: Parameter<FormatArguments>): Shim {
  return leaf([POINTER, VALUE, BYTES, rest], ({ py }, buffer, size, format, values) => {
    const bytes = formatPrintf(py.machine, format, values);
    writeTruncated(py.memory, buffer, size, bytes);
    return bytes.length;
  });
}

/** It does what a function of the C library does in the "C" locale. */
export function sameAsLibc(name: string): Shim {
  return leaf([CALL], ({ py }, call) => createLibc(py.machine).function(name)?.(call));
}

/** These also take the prefixes `0b` and `0o`, which the C library does not. */
function parseLong(name: string): Shim {
  return leaf([POINTER, VALUE, VALUE, CALL], ({ py, name: called }, text, _end, base, call) => {
    if (/^\s*[+-]?0[bo\d]/i.test(py.readText(text)) && [0, 2, 8].includes(base))
      throw new Unsupported(`\`${called}\` of a number with a prefix is not modelled`);
    return createLibc(py.machine).function(name)?.(call);
  });
}

function* writeToFile(py: Python, file: PyAny | undefined, text: PyStr): Task<void> {
  if (!file) throw py.error("TypeError", "writeobject with NULL file");
  yield* callMethod(file, "write", [text]);
}

const readClock = leaf([POINTER], ({ py }, target: Address) =>
  py.memory.writeInt(target, 8, Math.floor(py.machine.now)),
);

export const SYSTEM: Shims = {
  PySys_GetObject: shim([TEXT], ({ py }, name) => systemValue(py, name)),
  ...systemLookups(
    "",
    tested(A_STR, (py, { typeName }) => py.error("TypeError", `attribute name must be string, not '${typeName}'`)),
  ),
  ...systemLookups("String", STRING),
  PySys_SetObject: shim([TEXT, OPTIONAL], function* ({ py }, name, value) {
    if (value || (yield* systemValue(py, name))) yield* setAttr(yield* importModule(py, "sys"), name, value);
  }),
  ...family("PySys_Write*", STREAMS, (stream) =>
    shim([BYTES, REST], ({ py }, format, values) => {
      const bytes = formatPrintf(py.machine, format, values);
      const { text } = decodeBytes(py, bytes.subarray(0, MAX_WRITE), "utf-8", "replace");
      return writeToStream(py, stream, py.str(bytes.length > MAX_WRITE ? `${text}... truncated` : text));
    }),
  ),
  ...family("PySys_Format*", STREAMS, (stream) =>
    shim([BYTES, REST], function* (caller, format, values) {
      yield* writeToStream(caller.py, stream, yield* formatText(caller, format, values));
    }),
  ),
  // No audit hook can be added.
  ...named(
    "PySys_Audit PySys_AuditTuple",
    leaf([], () => 0),
  ),
  Py_GetRecursionLimit: shim([], function* ({ py }) {
    return (yield* callIn(py, "sys", "getrecursionlimit")).downcast(PyInt)?.value;
  }),
  Py_SetRecursionLimit: shim([VALUE], function* ({ py }, limit) {
    yield* callIn(py, "sys", "setrecursionlimit", py.int(limit));
  }),
  PyFloat_GetInfo: shim([], ({ py }) => systemValue(py, "float_info")),
  Py_IsInitialized: leaf([], ({ state }) => !state.finalizing),
  ...named(
    "Py_IsFinalizing _Py_IsFinalizing",
    leaf([], ({ state }) => state.finalizing),
  ),
  Py_GetVersion: shim([], function* ({ py }) {
    return py.cString((yield* systemValue(py, "version"))?.downcast(PyStr)?.text ?? "");
  }),
  Py_GetPlatform: leaf([], ({ py }) => py.cString("linux")),
  Py_AtExit: leaf([POINTER], ({ state }, target) => void state.exitFunctions.push(target)),
  Py_Exit: shim([VALUE], ({ py }, status) => exitFromC(py, status)),

  PyEval_GetBuiltins: shim([], ({ py }) => namespaceOf(py, "builtins")),
  ...named(
    "PyEval_GetGlobals PyEval_GetFrameGlobals",
    leaf([], ({ py }) => py.hooks.globals?.()),
  ),
  PyEval_GetFrameBuiltins: shim([], ({ py }) => namespaceOf(py, "builtins")),
  ...named("Py_CompileString Py_CompileStringExFlags", shim([STRING, STRING, VALUE], compile)),
  PyImport_ExecCodeModule: shim([TEXT, OBJECT], function* (caller, name, code) {
    const { py } = caller;
    const module = py.modules.getString(name)?.downcast(PyModule) ?? newModule(py, name);
    py.modules.setString(name, module);
    module.dict.setString("__file__", yield* getAttr(code, "co_filename"));
    try {
      yield* evaluate(caller, code, py.hold(module).dict, undefined);
    } catch (error) {
      py.modules.deleteString(name);
      throw error;
    }
    return module;
  }),
  PyEval_EvalCode: shim([OBJECT, OBJECT, OPTIONAL], evaluate),
  ...named(
    "PyRun_String PyRun_StringFlags",
    shim([STRING, VALUE, OBJECT, OPTIONAL], function* (caller, source, start, globals, locals) {
      return yield* evaluate(caller, yield* compile(caller, source, caller.py.str("<string>"), start), globals, locals);
    }),
  ),

  PyFile_WriteString: shim([STRING, OPTIONAL], ({ py }, text, file) => writeToFile(py, file, text)),
  PyFile_WriteObject: shim([OBJECT, OPTIONAL, VALUE], function* ({ py }, object, file, flags) {
    yield* writeToFile(py, file, yield* (flags & PY_PRINT_RAW ? str : repr)(object));
  }),
  PyFile_GetLine: shim([REQUIRED, VALUE], function* ({ py }, file, most) {
    const line = yield* callMethod(file, "readline", most > 0 ? [py.int(most)] : []);
    if (!(line instanceof PyStr || line instanceof PyBytes))
      throw py.error("TypeError", "object.readline() returned non-string");
    if (most >= 0) return line;
    if (line.length === 0) throw py.error("EOFError", "EOF when reading a line");
    return yield* callMethod(line, "removesuffix", [
      line instanceof PyStr ? py.str("\n") : py.bytes(Uint8Array.of(10)),
    ]);
  }),
  PyObject_Print: shim([OPTIONAL, POINTER, VALUE], function* ({ py }, object, stream, flags) {
    const text = object ? (yield* (flags & PY_PRINT_RAW ? str : repr)(object)).text : "<nil>";
    yield* settle(
      createLibc(py.machine).function("fputs")?.({
        name: "PyObject_Print",
        arguments: [py.cString(text), stream],
        types: [],
      }),
    );
  }),

  PyOS_snprintf: snprintf(REST),
  PyOS_vsnprintf: snprintf(VA_LIST),
  PyOS_mystricmp: sameAsLibc("strcasecmp"),
  PyOS_mystrnicmp: sameAsLibc("strncasecmp"),
  PyOS_strtol: parseLong("strtol"),
  PyOS_strtoul: parseLong("strtoul"),
  ...named("PyTime_Monotonic PyTime_MonotonicRaw PyTime_PerfCounter PyTime_PerfCounterRaw", readClock),
  PyTime_AsSecondsDouble: leaf([VALUE], (_, nanoseconds) => nanoseconds / 1e9),
};
