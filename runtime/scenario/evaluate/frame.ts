import type { HostFrame, StackEntry, Task } from "../../machine";
import type { Borrowed, Bound, PyAny, PyDict, PyError, PyException, Python, Visitor } from "../../objects";
import { locate } from "../../report";
import type { Code, Instruction, Label, Variable } from "../compile/code";
import type { Interpreter } from "../interpreter";
import { PyCell } from "../types/cell";
import type { PyFrame } from "../types/frame";
import type { PyFunction } from "../types/function";

interface TryBlock {
  readonly handler: Label;
  readonly depth: number;
  /** How many exceptions the frame was handling. */
  readonly handling: number;
}

const PLACES = new WeakMap<Instruction | Code, StackEntry>();

/** One activation of a body. It owns its function, its namespace, its variables and what is on its stack. */
export class Frame implements HostFrame {
  readonly py: Python;
  readonly code: Code;
  readonly globals: Borrowed<PyDict>;
  readonly variables: (PyAny | undefined)[];
  readonly stack: PyAny[] = [];
  readonly blocks: TryBlock[] = [];
  /** The exceptions that it is handling, innermost last. Its stack owns them. */
  readonly handling: PyException[] = [];
  /** Of the next instruction. */
  position = 0;
  state: "fresh" | "running" | "suspended" | "finished" = "fresh";
  caller: Frame | undefined = undefined;
  /** A call that the last instruction prepared, which starts once that instruction's operands are released. */
  callee: Frame | undefined = undefined;
  /** What `throw` or `close` sends to a suspended generator. */
  incoming: PyError | undefined = undefined;
  /** The last instruction raised an exception again, so its traceback is complete. */
  reraising = false;
  /** Made on demand. The frame owns it while it runs; afterwards it may own the frame. */
  object: PyFrame | undefined = undefined;
  #function: PyFunction | undefined;
  #namespace: PyAny | undefined;

  constructor(
    readonly interpreter: Interpreter,
    callable: Borrowed<PyFunction>,
    variables: readonly (Borrowed | undefined)[],
    namespace?: Borrowed,
  ) {
    this.py = interpreter.py;
    this.code = callable.code;
    this.globals = callable.globals.value;
    this.#function = callable;
    this.#namespace = namespace;
    this.variables = [...variables];
    this.traverse((owned) => owned?.incref());
  }

  /** Where a module or class body keeps its names. */
  get namespace(): Borrowed {
    return this.#namespace ?? this.globals;
  }

  get hasNamespace(): boolean {
    return this.#namespace !== undefined;
  }

  describe(): StackEntry {
    const { code } = this;
    const place = code.instructions[this.position - 1] ?? code;
    let entry = PLACES.get(place);
    if (!entry) {
      const { start, end } = place.range;
      entry = { function: code.name, language: "python", at: locate({ file: code.file, start, end }) };
      PLACES.set(place, entry);
    }
    return entry;
  }

  push(value: Borrowed): void {
    value.incref();
    this.stack.push(value);
  }

  /** `push` for a result, which the current scope owns and need not keep. */
  give(value: Bound): void {
    const { temporaries } = this.py.thread;
    if (temporaries[temporaries.length - 1] === value) temporaries.pop();
    else value.incref();
    this.stack.push(value);
  }

  /** `push` for a result that is still to be worked out. */
  *giveResult(task: Task<Bound>): Task<void> {
    this.give(yield* task);
  }

  peek(depth: number = 1): Borrowed {
    const value = this.stack[this.stack.length - depth];
    if (!value) throw new Error("an instruction reached below its frame's stack");
    return value;
  }

  /** Moves the top value to the instruction's scope, which releases what it is given from first to last. */
  take(): Bound {
    const value = this.peek();
    this.stack.pop();
    return this.py.adopt(value);
  }

  /** The deepest first. */
  takeMany(count: number): Bound[] {
    return this.stack.splice(this.stack.length - count).map((value) => this.py.adopt(value));
  }

  takePair(): [deeper: Bound, top: Bound] {
    const [deeper, top] = [this.peek(2), this.peek()];
    this.stack.pop();
    this.stack.pop();
    return [this.py.adopt(deeper), this.py.adopt(top)];
  }

  cell(variable: Variable): Borrowed<PyCell> | undefined {
    return this.variables[variable.index]?.downcast(PyCell);
  }

  read(variable: Variable): Borrowed | undefined {
    return variable.storage === "local" ? this.variables[variable.index] : this.cell(variable)?.content.get();
  }

  /** What it displaces goes to the current scope. */
  write(variable: Variable, value: Borrowed | undefined): void {
    if (variable.storage !== "local") {
      this.cell(variable)?.content.set(value);
      return;
    }
    const old = this.variables[variable.index];
    value?.incref();
    this.variables[variable.index] = value;
    if (old) this.py.adopt(old);
  }

  /** Moves the top of the stack into a variable. */
  store(variable: Variable): void {
    if (variable.storage !== "local") {
      this.write(variable, this.take());
      return;
    }
    const old = this.variables[variable.index];
    this.variables[variable.index] = this.stack.pop();
    if (old) this.py.adopt(old);
  }

  jump(label: Label): void {
    this.position = label.position;
  }

  beginHandling(exception: Borrowed<PyException>): void {
    this.push(exception);
    this.handling.push(exception);
    this.py.thread.handling.push(exception);
  }

  /** Stops handling all but the first `count` exceptions, which stay on the stack. */
  endHandling(count: number): void {
    this.py.thread.handling.length -= this.handling.length - count;
    this.handling.length = count;
  }

  traverse(visit: Visitor): void {
    for (const value of this.variables) visit(value);
    for (const value of this.stack) visit(value);
    visit(this.#namespace);
    visit(this.#function);
  }

  /** Hands all that it owns to the current scope. */
  release(): void {
    if (this.py.minor >= 14) this.variables.reverse();
    this.traverse((owned) => owned && this.py.adopt(owned));
    this.variables.length = 0;
    this.stack.length = 0;
    this.#namespace = undefined;
    this.#function = undefined;
  }
}
