// Exception classes and instances, and warnings.
import { type Task, Unsupported } from "../../machine";
import {
  call,
  callMethod,
  getAttr,
  importModule,
  isExceptionClass,
  type PyAny,
  PyDict,
  PyStr,
  PyTuple,
  type Python,
  setAttr,
  unicodeErrorBound,
  warn,
} from "../../objects";
import { formatText } from "../formats/from-format";
import { A_STR, A_TUPLE, AN_EXCEPTION } from "../kinds";
import {
  assumed,
  BYTES,
  bytesAt,
  OBJECT,
  OPTIONAL,
  OPTIONAL_TEXT,
  POINTER,
  REST,
  STRING,
  TEXT,
  TYPE,
  VALUE,
  WIDE,
} from "../parameters";
import { type Caller, family, leaf, type Shims, shim } from "../shim";

const EXCEPTION = assumed(AN_EXCEPTION);

function newExceptionClass(
  py: Python,
  name: string,
  doc: string | undefined,
  base: PyAny | undefined,
  given: PyAny | undefined,
): Task<PyAny> {
  const dot = name.lastIndexOf(".");
  if (dot < 0) throw py.error("SystemError", "PyErr_NewException: name must be module.class");
  const dict = given?.downcast(PyDict) ?? py.dict();
  if (doc !== undefined) dict.setString("__doc__", py.str(doc));
  if (!dict.getString("__module__")) dict.setString("__module__", py.str(name.slice(0, dot)));
  const bases = base instanceof PyTuple ? base : py.tuple([base ?? py.exceptionType("Exception")]);
  return call(py.types.type, [py.str(name.slice(dot + 1)), bases, dict]);
}

function* issue({ py }: Caller, category: PyAny | undefined, message: PyStr, level: number): Task<void> {
  const kind = category ?? py.exceptionType("RuntimeWarning");
  if (!isExceptionClass(kind))
    throw new Unsupported(`a \`${kind.typeName}\` as the category of a warning is not modelled`);
  yield* warn(py, kind, message.text, level);
}

function* issueAt(
  { py }: Caller,
  category: PyAny | undefined,
  message: PyStr,
  file: string,
  line: number,
  module: string | undefined,
  registry: PyAny | undefined,
): Task<void> {
  const kind = category ?? py.exceptionType("RuntimeWarning");
  if (!isExceptionClass(kind) || !kind.isSubtype(py.exceptionType("Warning")))
    throw new Unsupported("a category that is not a class of warnings is not modelled");
  if (registry && registry !== py.None) throw new Unsupported("a registry of warnings is not modelled");
  const globals = py.dict();
  globals.setString("__name__", py.str(module ?? (file === "" ? "<unknown>" : file.replace(/\.py$/, ""))));
  const place = new Map([["_place", py.tuple([py.str(file), py.int(line), globals])]]);
  yield* callMethod(yield* importModule(py, "warnings"), "warn", [message, kind], place);
}

function unicodeErrorShims(prefix: string, texts: Readonly<Record<string, string>>): Shims {
  const bounds = { Start: "start", End: "end" } as const;
  return {
    ...family(`${prefix}_Get*`, { ...texts, Object: "object", Reason: "reason" }, (name) =>
      shim([EXCEPTION], (_, error) => getAttr(error, name)),
    ),
    ...family(`${prefix}_Get*`, bounds, (which) =>
      shim([EXCEPTION, POINTER], function* ({ py }, error, target) {
        py.memory.writeInt(target, 8, yield* unicodeErrorBound(error, which));
      }),
    ),
    ...family(`${prefix}_Set*`, bounds, (which) =>
      shim([EXCEPTION, WIDE], ({ py }, error, value) => setAttr(error, which, py.int(value))),
    ),
    [`${prefix}_SetReason`]: shim([EXCEPTION, STRING], (_, error, reason) => setAttr(error, "reason", reason)),
  };
}

export const EXCEPTIONS: Shims = {
  PyErr_NewException: shim([TEXT, OPTIONAL, OPTIONAL], ({ py }, name, base, dict) =>
    newExceptionClass(py, name, undefined, base, dict),
  ),
  PyErr_NewExceptionWithDoc: shim([TEXT, OPTIONAL_TEXT, OPTIONAL, OPTIONAL], ({ py }, ...values) =>
    newExceptionClass(py, ...values),
  ),
  PyExceptionClass_Name: leaf([TYPE], (_, type) => type.pointerField("tp_name")),
  PyExceptionInstance_Class: leaf([OBJECT], (_, exception) => exception.type),

  ...family(
    "PyException_Get*",
    { Args: "args", Cause: "cause", Context: "context", Traceback: "traceback" } as const,
    (part) => leaf([EXCEPTION], (_, exception) => exception[part]),
  ),
  ...family("PyException_Set*", { Cause: "cause", Context: "context" } as const, (part) =>
    shim([EXCEPTION, OPTIONAL], (_, exception, value) => {
      exception[part] = value;
    }),
  ),
  PyException_SetArgs: shim([EXCEPTION, assumed(A_TUPLE)], (_, exception, args) => {
    exception.args = args;
  }),
  PyException_SetTraceback: shim([EXCEPTION, OPTIONAL], (_, exception, traceback) =>
    setAttr(exception, "__traceback__", traceback),
  ),

  ...unicodeErrorShims("PyUnicodeDecodeError", { Encoding: "encoding" }),
  ...unicodeErrorShims("PyUnicodeEncodeError", { Encoding: "encoding" }),
  ...unicodeErrorShims("PyUnicodeTranslateError", {}),
  PyUnicodeDecodeError_Create: shim(
    [STRING, VALUE, VALUE, WIDE, WIDE, STRING],
    ({ py }, encoding, data, size, start, end, reason) =>
      call(py.exceptionType("UnicodeDecodeError"), [
        encoding,
        py.bytes(bytesAt(py, data, size)),
        py.int(start),
        py.int(end),
        reason,
      ]),
  ),

  PyErr_WarnEx: shim([OPTIONAL, STRING, VALUE], issue),
  PyErr_WarnExplicit: shim([OPTIONAL, STRING, TEXT, VALUE, OPTIONAL_TEXT, OPTIONAL], issueAt),
  PyErr_WarnExplicitObject: shim(
    [OPTIONAL, assumed(A_STR), assumed(A_STR), VALUE, OPTIONAL, OPTIONAL],
    (caller, category, message, file, line, module, registry) =>
      issueAt(caller, category, message, file.text, line, module?.downcast(PyStr)?.text, registry),
  ),
  PyErr_WarnExplicitFormat: shim(
    [OPTIONAL, TEXT, VALUE, OPTIONAL_TEXT, OPTIONAL, BYTES, REST],
    function* (caller, category, file, line, module, registry, format, values) {
      yield* issueAt(caller, category, yield* formatText(caller, format, values), file, line, module, registry);
    },
  ),
  PyErr_WarnFormat: shim([OPTIONAL, VALUE, BYTES, REST], function* (caller, category, level, format, values) {
    yield* issue(caller, category, yield* formatText(caller, format, values), level);
  }),
  PyErr_ResourceWarning: shim([OPTIONAL, VALUE, BYTES, REST], function* (caller, _source, level, format, values) {
    yield* issue(caller, caller.py.exceptionType("ResourceWarning"), yield* formatText(caller, format, values), level);
  }),
};
