import { type Task, Unsupported } from "../../machine";
import {
  type Borrowed,
  bindArguments,
  bufferBytes,
  callMethod,
  collect,
  defineType,
  encodeStr,
  isTrue,
  type Method,
  noArgs,
  oneArg,
  PyAny,
  PyStr,
  type Python,
  str,
  variadic,
  withKeywords,
} from "../../objects";
import type { Interpreter } from "../interpreter";
import { given } from "./define";

type StreamName = "stdout" | "stderr";

class PyStream extends PyAny {
  name: StreamName = "stdout";
}

export function writeText(py: Python, stream: StreamName, text: string): void {
  py.machine.write(stream, new TextEncoder().encode(text));
}

function write(stream: StreamName, text: PyStr): void {
  const { py } = text;
  if (text.isAscii) writeText(py, stream, text.text);
  else py.machine.write(stream, encodeStr(text, "utf-8", stream === "stdout" ? "strict" : "backslashreplace"));
}

const COMMON_METHODS: Readonly<Record<string, Method<PyStream>>> = {
  flush: noArgs(() => {}),
  isatty: noArgs((py) => py.False),
  writable: noArgs((py) => py.True),
  fileno: noArgs((py, self) => py.int(self.name === "stdout" ? 1 : 2)),
};

const BYTE_STREAM = defineType<PyStream>({
  name: "BufferedWriter",
  storage: PyStream,
  methods: {
    write: oneArg(function* (py, self, data) {
      const bytes = yield* bufferBytes(data);
      py.machine.write(self.name, bytes);
      return py.int(bytes.length);
    }),
    ...COMMON_METHODS,
  },
});

const STREAM = defineType<PyStream>({
  name: "TextIOWrapper",
  storage: PyStream,
  methods: {
    write: oneArg((py, self, text) => {
      if (!(text instanceof PyStr)) throw py.error("TypeError", `write() argument must be str, not ${text.typeName}`);
      write(self.name, text);
      return py.int(text.length);
    }),
    writelines: oneArg(function* (_py, self, lines) {
      for (const line of yield* collect(lines)) yield* callMethod(self, "write", [line]);
    }),
    reconfigure: withKeywords(
      ["*", "encoding", "errors", "newline", "line_buffering", "write_through"],
      0,
      (_py, _self, [encoding, errors, newline]) => {
        const isUtf8 = !given(encoding) || /^utf-?8$/i.test(encoding?.downcast(PyStr)?.text ?? "");
        if (!isUtf8 || given(errors) || given(newline))
          throw new Unsupported("changing how a standard stream encodes is not modelled");
      },
    ),
    ...COMMON_METHODS,
  },
  getsets: {
    encoding: { get: (py) => py.str("utf-8") },
    closed: { get: (py) => py.False },
    name: { get: (py, self) => py.str(`<${self.name}>`) },
    buffer: {
      get(py, self) {
        const buffer = py.create(BYTE_STREAM);
        buffer.name = self.name;
        return buffer;
      },
    },
  },
});

export function newStream(py: Python, name: StreamName): PyAny {
  const stream = py.create(STREAM);
  stream.name = name;
  return stream;
}

function separator(py: Python, value: PyAny | undefined, name: string, fallback: string): Borrowed<PyStr> {
  const text = given(value) ?? py.intern(fallback);
  if (text instanceof PyStr) return text;
  throw py.error("TypeError", `${name} must be None or a string, not ${text.typeName}`);
}

function* put(target: PyAny | undefined, text: PyStr): Task<void> {
  if (!target || target instanceof PyStream) write(target?.name ?? "stdout", text);
  else yield* callMethod(target, "write", [text]);
}

export function* writeToRedirectedError(interpreter: Interpreter, text: string): Task<boolean> {
  const { py } = interpreter;
  const target = interpreter.system("stderr");
  if (!target || target instanceof PyStream) return false;
  try {
    yield* put(py.hold(target), py.str(text));
    return true;
  } catch (error) {
    py.caught(error);
    return false;
  }
}

export function printFunction(interpreter: Interpreter): Method {
  return variadic(function* (py, _module, args, kwargs) {
    const [sep, end, file, flush] = bindArguments(py, "print", ["*", "sep", "end", "file", "flush"], 0, [], kwargs);
    const [between, last] = [separator(py, sep, "sep", " "), separator(py, end, "end", "\n")];
    const target = given(file) ?? interpreter.system("stdout");
    if (target === py.None) return;
    if (target) py.hold(target);
    for (const [position, value] of args.entries()) {
      if (position > 0) yield* put(target, between);
      yield* put(target, yield* str(value));
    }
    yield* put(target, last);
    if (target && flush && (yield* isTrue(flush))) yield* callMethod(target, "flush", []);
  });
}
