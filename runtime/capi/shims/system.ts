// `sys`, files as objects, and the `PyOS_` helpers.

import { createLibc, formatPrintf, wallClock, writeToFile, writeTruncated } from "../../libc";
import { type Address, type Task, Unsupported } from "../../machine";
import {
  callMethod,
  decodeBytes,
  type FormatArguments,
  importModule,
  instanceDict,
  type PyAny,
  PyBytes,
  PyDict,
  PyInt,
  PyStr,
  type Python,
  repr,
  setAttr,
  str,
} from "../../objects";
import { utf8 } from "../c-memory";
import { exitFromC } from "../exit";
import { formatText } from "../formats/from-format";
import { A_STR } from "../kinds";
import { callIn, systemValue } from "../library";
import {
  BYTES,
  CALL,
  FLAG,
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
import { family, leaf, named, type Shim, type Shims, shim } from "../shim";
import { writeToStream } from "./errors";

const STREAMS = { Stdout: "stdout", Stderr: "stderr" } as const;
const MAX_WRITE = 1000;
const PY_PRINT_RAW = 1;

const TEXT_OR_NONE: Parameter<PyAny> = (caller, call, index) =>
  FLAG(caller, call, index) ? STRING(caller, call, index) : caller.py.None;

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

function* writeToObject(py: Python, file: PyAny | undefined, text: PyStr): Task<void> {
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
  ...family("Py*_GetInfo", { Float: "float_info", Long: "int_info", Thread: "thread_info" }, (name) =>
    shim([], ({ py }) => systemValue(py, name)),
  ),
  PySys_GetXOptions: shim([], function* ({ py }) {
    const dict = instanceDict(yield* importModule(py, "sys"));
    if (!(dict?.getString("_xoptions") instanceof PyDict)) dict?.setString("_xoptions", py.dict());
    return dict?.getString("_xoptions");
  }),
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

  PyFile_FromFd: shim(
    [VALUE, VALUE, STRING, VALUE, TEXT_OR_NONE, TEXT_OR_NONE, TEXT_OR_NONE, FLAG],
    ({ py }, descriptor, _name, mode, buffering, encoding, errors, newline, closes) =>
      callIn(py, "io", "open", py.int(descriptor), mode, py.int(buffering), encoding, errors, newline, py.bool(closes)),
  ),
  PyFile_WriteString: shim([STRING, OPTIONAL], ({ py }, text, file) => writeToObject(py, file, text)),
  PyFile_WriteObject: shim([OBJECT, OPTIONAL, VALUE], function* ({ py }, object, file, flags) {
    yield* writeToObject(py, file, yield* (flags & PY_PRINT_RAW ? str : repr)(object));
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
    writeToFile(py.machine, stream, utf8(text));
  }),

  PyOS_snprintf: snprintf(REST),
  PyOS_vsnprintf: snprintf(VA_LIST),
  PyOS_mystricmp: sameAsLibc("strcasecmp"),
  PyOS_mystrnicmp: sameAsLibc("strncasecmp"),
  PyOS_strtol: parseLong("strtol"),
  PyOS_strtoul: parseLong("strtoul"),
  ...named("PyTime_Monotonic PyTime_MonotonicRaw PyTime_PerfCounter PyTime_PerfCounterRaw", readClock),
  ...named(
    "PyTime_Time PyTime_TimeRaw",
    leaf([POINTER], ({ py }, target) => py.memory.writeInt(target, 8, wallClock(py.machine))),
  ),
  // Nothing traces allocations.
  ...named(
    "PyTraceMalloc_Track PyTraceMalloc_Untrack",
    leaf([], () => -2),
  ),
  Py_GETENV: sameAsLibc("getenv"),
  PyTime_AsSecondsDouble: leaf([VALUE], (_, nanoseconds) => nanoseconds / 1e9),
};
