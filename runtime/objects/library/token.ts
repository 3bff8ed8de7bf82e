import { Stop, type Task } from "../../machine";
import * as objects from "..";
import { Attachment, type Runtime } from "./attachment";
import type { PyAny, PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyModule, PyStr, PyTuple } from "./kinds";
import { type Bound, convert, convertAll, produce, type Reference, type Value } from "./references";
import type { PyResult } from "./result";

/** Proof that the thread is attached. Only `attach` gives one, and it is dead outside that call. */
export class Python {
  readonly #attachment: Attachment;

  /** @internal */
  constructor(attachment: Attachment) {
    this.#attachment = attachment;
  }

  /** @internal */
  get attachment(): Attachment {
    this.#attachment.check("Python");
    return this.#attachment;
  }

  none(): Bound {
    return this.#make((py) => py.None);
  }

  bool(value: boolean): Bound<PyBool> {
    return this.#make((py) => py.bool(value));
  }

  int(value: number | bigint): Bound<PyInt> {
    return this.#make((py) => py.int(BigInt(value)));
  }

  float(value: number): Bound<PyFloat> {
    return this.#make((py) => py.float(value));
  }

  str(text: string): Bound<PyStr> {
    return this.#make((py) => py.str(text));
  }

  bytes(content: Uint8Array): Bound<PyBytes> {
    return this.#make((py) => py.bytes(content));
  }

  list(items: readonly Value[] = []): Bound<PyList> {
    return this.#make(() => convert(this.attachment, items));
  }

  tuple(items: readonly Value[] = []): Bound<PyTuple> {
    const { attachment } = this;
    return this.#make(function* (py) {
      return py.tuple(yield* convertAll(attachment, items));
    });
  }

  dict(): Bound<PyDict> {
    return this.#make((py) => py.dict());
  }

  /** The object for any JavaScript value that has one. */
  object(value: Value): PyResult<Bound> {
    return produce(this.attachment, () => convert(this.attachment, value));
  }

  import(name: string): PyResult<Bound<PyModule>> {
    return produce(this.attachment, (py) => objects.importModule(py, name));
  }

  /** The value of a Python expression. */
  eval(expression: string, globals?: Reference<PyDict>): PyResult<Bound> {
    return this.#evaluate("eval", expression, globals);
  }

  /** Runs Python statements, and gives the dictionary of their globals. */
  exec(statements: string, globals?: Reference<PyDict>): PyResult<Bound<PyDict>> {
    return this.#evaluate("exec", statements, globals);
  }

  /** Runs the cycle collector, and gives the number of unreachable objects. */
  collect(): number {
    return this.attachment.run((py) => py.collector.collect());
  }

  /** Runs `body` with the thread detached. This token and its references cannot be used inside. */
  detach<R>(body: () => R): R {
    const { machine, py } = this.attachment.runtime;
    py.detach();
    try {
      return body();
    } finally {
      machine.runSync(py.attach());
    }
  }

  #make<T extends PyAny>(body: (py: objects.Python) => objects.Maybe<objects.PyAny>): Bound<T> {
    return produce<T>(this.attachment, body).unwrap();
  }

  #evaluate<T extends PyAny>(mode: "eval" | "exec", text: string, globals: Reference | undefined): PyResult<Bound<T>> {
    const given = globals?.objectIn(this.attachment);
    return produce(this.attachment, function* (py): Task<objects.PyAny> {
      const namespace = given ?? py.dict();
      if (namespace instanceof objects.PyDict && !namespace.getString("__name__"))
        namespace.setString("__name__", py.str("__main__"));
      const result = yield* objects.callMethod(yield* objects.importModule(py, "builtins"), mode, [
        py.str(text),
        namespace,
      ]);
      return mode === "eval" ? result : namespace;
    });
  }
}

/** A thread that is attached already stays so; the inner token and its references still end with the inner call. */
export function attach<R>(runtime: Runtime, body: (py: Python) => R): R {
  const { machine, py } = runtime;
  const wasAttached = py.thread.attached;
  const attachment = new Attachment(runtime);
  if (!wasAttached) machine.runSync(py.attach());
  let stopped = false;
  try {
    return body(new Python(attachment));
  } catch (error) {
    stopped = error instanceof Stop;
    throw error;
  } finally {
    attachment.end(!stopped);
    if (!wasAttached && py.thread.attached) py.detach();
  }
}
