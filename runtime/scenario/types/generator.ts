import { nested, type Task } from "../../machine";
import {
  type Borrowed,
  type Bound,
  call,
  callMethod,
  type Defined,
  defineType,
  exceptionMatches,
  type GetSet,
  getAttr,
  isExceptionClass,
  type Method,
  makeException,
  noArgs,
  oneArg,
  optionalAttr,
  type Parameters,
  PyAny,
  PyError,
  PyException,
  type Python,
  positional,
  settle,
  type Visitor,
  writeUnraisable,
} from "../../objects";
import type { Frame } from "../evaluate/frame";
import { run } from "../evaluate/run";
import { newCode } from "./code";
import { frameObject, retireFrame } from "./frame";
import { hexAddress, textAttribute } from "./function";

/** What a generator yielded or, if it is done, returned. */
interface Resumption {
  readonly value: Borrowed;
  readonly done: boolean;
}

export class PyGenerator extends PyAny {
  declare frame: Frame;
  name = "";
  qualifiedName = "";

  get isPaused(): boolean {
    return this.frame.state === "fresh" || this.frame.state === "suspended";
  }

  /** What it is suspended in a `yield from` or an `await` of. */
  get delegate(): Borrowed | undefined {
    const { state, code, position, stack } = this.frame;
    return state === "suspended" && code.instructions[position]?.opcode === "delegate" ? stack.at(-1) : undefined;
  }

  override traverse(visit: Visitor): void {
    if (!this.isPaused) return;
    this.frame.traverse(visit);
    visit(this.frame.object);
  }

  override clear(): void {
    if (this.isPaused) retireFrame(this.frame, undefined);
  }
}

function isInstanceOf(error: unknown, name: "StopIteration" | "GeneratorExit"): error is PyError {
  return error instanceof PyError && exceptionMatches(error.exception, error.exception.py.exceptionType(name));
}

export function* resume(generator: PyGenerator, input: Borrowed | PyError): Task<Resumption> {
  const { py, frame } = generator;
  const thrown = input instanceof PyError;
  if (frame.state === "running") {
    if (thrown) py.caught(input);
    throw py.error("ValueError", `${generator.typeName} already executing`);
  }
  if (!generator.isPaused) {
    if (frame.code.isCoroutine) {
      if (thrown) py.caught(input);
      throw py.error("RuntimeError", "cannot reuse already awaited coroutine");
    }
    if (thrown) throw input;
    return { value: py.None, done: true };
  }
  if (frame.state === "fresh" && !thrown && input !== py.None) {
    throw py.error("TypeError", `can't send non-None value to a just-started ${generator.typeName}`);
  }
  if (thrown) frame.incoming = input;
  frame.push(thrown ? py.None : input);
  try {
    const value = yield* nested(run(frame));
    return { value, done: !generator.isPaused };
  } catch (error) {
    if (!isInstanceOf(error, "StopIteration")) throw error;
    const stop = py.caught(error);
    const replacement = py.error("RuntimeError", `${generator.typeName} raised StopIteration`);
    replacement.exception.cause = stop;
    replacement.exception.context = stop;
    throw replacement;
  }
}

/** The value that a generator yields, for the methods that report its end as `StopIteration`. */
function* yielded(generator: PyGenerator, input: Borrowed | PyError): Task<Borrowed> {
  const { value, done } = yield* resume(generator, input);
  if (done) throw yield* stopIteration(value);
  return value;
}

export function* stopIteration(value: Borrowed): Task<PyError> {
  const { py } = value;
  const args = value === py.None ? undefined : py.tuple([value]);
  return py.raise(yield* makeException(py.exceptionType("StopIteration"), args));
}

function* close(generator: PyGenerator): Task<void> {
  const { py } = generator;
  if (generator.frame.state === "finished") return;
  try {
    if ((yield* resume(generator, py.error("GeneratorExit"))).done) return;
  } catch (error) {
    py.caught(error, "GeneratorExit");
    return;
  }
  throw py.error("RuntimeError", `${generator.typeName} ignored GeneratorExit`);
}

/** One turn of `yield from`. */
export function* delegate(iterator: Borrowed, input: Borrowed | PyError): Task<Resumption> {
  const { py } = iterator;
  if (isInstanceOf(input, "GeneratorExit")) {
    const exit = py.caught(input);
    const closer = yield* optionalAttr(iterator, "close");
    if (closer) yield* call(closer, []);
    throw new PyError(exit);
  }
  if (iterator instanceof PyGenerator) return yield* resume(iterator, input);
  try {
    const value = yield* advance(iterator, input);
    return { value: value ?? py.None, done: !value };
  } catch (error) {
    return { value: yield* getAttr(py.caught(error, "StopIteration"), "value"), done: true };
  }
}

function* advance(iterator: Borrowed, input: Borrowed | PyError): Task<Borrowed | undefined> {
  const { py } = iterator;
  if (input instanceof PyError) {
    const exception = py.caught(input);
    const thrower = yield* optionalAttr(iterator, "throw");
    if (!thrower) throw new PyError(exception);
    return yield* call(thrower, [exception]);
  }
  // The slot itself, since `next` would drop the value that `StopIteration` carries.
  const step = input === py.None ? iterator.type.slot("tp_iternext") : undefined;
  return step ? yield* settle(step(py, iterator)) : yield* callMethod(iterator, "send", [input]);
}

export function* finalize(py: Python, self: PyGenerator): Task<void> {
  try {
    if (self.isPaused) yield* close(self);
  } catch (error) {
    yield* writeUnraisable(py.caught(error), self);
  }
}

export function resumingMethods(): Record<string, Method<PyGenerator>> {
  return {
    send: oneArg((_py, self, value) => yielded(self, value)),
    close: noArgs((_py, self) => close(self)),
    throw: positional(1, 3, function* (_py, self, args) {
      return yield* yielded(self, new PyError(yield* thrownException(args)));
    }),
  };
}

/** What the arguments of `throw` stand for. */
export function* thrownException([kind, value, traceback]: Parameters<1>): Task<PyException> {
  const { py } = kind;
  const exception = isExceptionClass(kind) ? yield* makeException(kind, value) : kind;
  if (!(exception instanceof PyException)) {
    const message = `exceptions must be classes or instances deriving from BaseException, not ${kind.typeName}`;
    throw py.error("TypeError", message);
  }
  if (traceback && traceback !== py.None) exception.traceback = traceback;
  return exception;
}

/** The attributes that generators of every kind have, such as `gi_frame`. */
export function stateAttributes(prefix: string, delegate: string): Record<string, GetSet<PyGenerator>> {
  return {
    __name__: textAttribute("name", "__name__"),
    __qualname__: textAttribute("qualifiedName", "__qualname__"),
    [`${prefix}_running`]: { get: (py, { frame }) => py.bool(frame.state === "running") },
    [`${prefix}_suspended`]: { get: (py, { frame }) => py.bool(frame.state === "suspended") },
    [`${prefix}_frame`]: { get: (py, { frame }) => (frame.state === "finished" ? py.None : frameObject(frame)) },
    [`${prefix}_code`]: { get: (py, { frame }) => newCode(py, frame.code) },
    [`${prefix}_${delegate}`]: { get: (py, self) => self.delegate ?? py.None },
  };
}

export const GENERATOR = defineType<PyGenerator>({
  name: "generator",
  storage: PyGenerator,
  gc: true,
  weakrefs: true,
  slots: {
    tp_iter: (_py, self) => self,
    tp_repr: (py, self) => py.str(`<generator object ${self.qualifiedName} at ${hexAddress(self)}>`),
    *tp_iternext(py, self) {
      const { value, done } = yield* resume(self, py.None);
      if (done && value !== py.None) throw yield* stopIteration(value);
      return done ? undefined : value;
    },
    tp_finalize: finalize,
  },
  methods: resumingMethods(),
  getsets: stateAttributes("gi", "yieldfrom"),
});

export function newGenerator(frame: Frame, type: Defined<PyGenerator>): Bound<PyGenerator> {
  const generator = frame.py.create(type);
  generator.frame = frame;
  generator.name = frame.code.name;
  generator.qualifiedName = frame.code.qualifiedName;
  return generator;
}
