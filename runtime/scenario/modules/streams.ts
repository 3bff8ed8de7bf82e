import type { Task } from "../../machine";
import {
  type Borrowed,
  bindArguments,
  callMethod,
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

const STREAM = defineType<PyStream>({
  name: "TextIOWrapper",
  storage: PyStream,
  methods: {
    write: oneArg((py, self, text) => {
      if (!(text instanceof PyStr)) throw py.error("TypeError", `write() argument must be str, not ${text.typeName}`);
      write(self.name, text);
      return py.int(text.length);
    }),
    flush: noArgs(() => {}),
    isatty: noArgs((py) => py.False),
  },
  getsets: { encoding: { get: (py) => py.str("utf-8") } },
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
