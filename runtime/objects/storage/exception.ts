import type { Address } from "../../machine/value";
import { type Borrowed, PyAny, type Visitor } from "../object";
import { PyTuple } from "./sequence";

const REFERENCES = ["args", "traceback", "cause", "context"] as const;

/** The subclasses whose added fields C reads from their structs. */
const STRUCTS = ["StopIteration", "OSError", "SystemExit", "ImportError", "SyntaxError"];

/** The fields of `PyBaseExceptionObject` are in memory. Those that a subclass adds, such as `errno`, are kept by name, and copied there. */
export class PyException extends PyAny {
  #attributes: Map<string, PyAny> | undefined = undefined;

  get args(): Borrowed<PyTuple> {
    return this.py.load(this.#at("args"))?.downcast(PyTuple) ?? this.py.emptyTuple;
  }

  set args(args: Borrowed<PyTuple>) {
    this.py.store(this.#at("args"), args);
  }

  get traceback(): Borrowed | undefined {
    return this.py.load(this.#at("traceback"));
  }

  set traceback(traceback: Borrowed | undefined) {
    this.py.store(this.#at("traceback"), traceback);
  }

  get context(): Borrowed<PyException> | undefined {
    return this.py.load(this.#at("context"))?.downcast(PyException);
  }

  set context(context: Borrowed | undefined) {
    this.py.store(this.#at("context"), context);
  }

  get cause(): Borrowed<PyException> | undefined {
    return this.py.load(this.#at("cause"))?.downcast(PyException);
  }

  /** Also suppresses the context, as `raise … from` does. */
  set cause(cause: Borrowed | undefined) {
    this.py.store(this.#at("cause"), cause);
    this.suppressContext = true;
  }

  get suppressContext(): boolean {
    return this.py.memory.readInt(this.#at("suppress_context"), 1, false) !== 0;
  }

  set suppressContext(suppress: boolean) {
    this.py.memory.writeInt(this.#at("suppress_context"), 1, Number(suppress));
  }

  attribute(name: string): Borrowed | undefined {
    return this.#attributes?.get(name);
  }

  setAttribute(name: string, value: Borrowed | undefined): void {
    const old = this.attribute(name);
    this.#attributes ??= new Map();
    value?.incref();
    if (value) this.#attributes.set(name, value);
    else this.#attributes.delete(name);
    this.#mirror(name === "errno" ? "myerrno" : name, value);
    if (old) this.py.adopt(old);
  }

  #mirror(field: string, value: Borrowed | undefined): void {
    const { layout, memory } = this.py;
    const base = this.type.mro.find(({ definition }) => definition && STRUCTS.includes(definition.name));
    const struct = base && `Py${base.name}Object`;
    if (struct && layout.has(struct, field))
      memory.writePointer(this.address + layout.offset(struct, field), value?.address ?? 0);
  }

  override traverse(visit: Visitor): void {
    for (const value of this.#attributes?.values() ?? []) visit(value);
    for (const name of REFERENCES) visit(this.py.load(this.#at(name)));
  }

  override clear(): void {
    for (const name of [...(this.#attributes?.keys() ?? [])]) this.setAttribute(name, undefined);
    for (const name of REFERENCES) this.py.store(this.#at(name), undefined);
  }

  #at(field: string): Address {
    return this.address + this.py.layout.offset("PyBaseExceptionObject", field);
  }
}
