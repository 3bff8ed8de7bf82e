import { CHECKPOINT, type StackEntry, type Task, type Thread } from "../machine";
import {
  type Borrowed,
  type Bound,
  call,
  getAttr,
  Py,
  type PyAny,
  type PyDict,
  type PyError,
  type PyException,
  type PyModule,
  PyType,
  type Python,
} from "../objects";
import type { SourceFile } from "../report";
import { definitionByCName } from "./c-types";
import type { Code, Mode } from "./compile/code";
import { compile } from "./compile/functions";
import { bindCall } from "./evaluate/binding";
import { Constants } from "./evaluate/constants";
import type { Frame } from "./evaluate/frame";
import { start } from "./evaluate/run";
import { Importer, type ImportSources } from "./importer";
import type { Descriptors } from "./modules/files";
import { refuseIfReal, refuseIfRealBuiltin } from "./modules/real-names";
import { writeToRedirectedError } from "./modules/streams";
import { callUnraisableHook } from "./modules/sys";
import { shutDown } from "./script";
import { PythonSyntaxError } from "./syntax/error";
import { formatException, type LineReader } from "./tracebacks";
import { PyFrame } from "./types/frame";
import { newPyFunction } from "./types/function";
import { extendTraceback } from "./types/traceback";

export interface InterpreterOptions extends ImportSources {
  /** As `strerror`. */
  readonly errorText: (errno: number) => string;
  /** Removes a file that the C wrote; false if it is already gone. */
  readonly removeFile?: (path: string) => boolean;
  readonly descriptors?: Descriptors;
  /** 0 switches threads as seldom as CPython does; any other seed makes their turns short. */
  readonly seed: number;
  readonly readLine: LineReader;
}

/** How a debugger watches Python code. It is told of the built-in library's frames too. */
export interface ScriptProbe {
  /** Before each statement, and each further turn of a loop. */
  statement(frame: Frame): void;
  /** An exception has reached the frame, whether or not the frame will handle it. */
  unwinding(frame: Frame, exception: PyException): void;
}

/** Turns the switch interval into how many statements a thread runs before it offers the GIL to the others. */
const STATEMENTS_PER_SECOND = 1_000_000;
const LONGEST_SEEDED_TURN = 97;

interface CallStack {
  top: Frame | undefined;
  depth: number;
}

const INTERPRETERS = new WeakMap<Python, Interpreter>();

/** What one run's Python code shares: its modules, its constants and each thread's frames. */
export class Interpreter {
  readonly constants: Constants;
  readonly importer: Importer;
  /** Called from last to first when the script is over. */
  readonly shutdownCallbacks: Py[] = [];
  /** In seconds. */
  switchInterval = 0.005;
  probe: ScriptProbe | undefined = undefined;
  readonly #stacks = new Map<Thread, CallStack>();
  readonly #cFrames = new WeakMap<PyException, readonly StackEntry[]>();
  #builtins: Py<PyDict> | undefined;
  #system: Py<PyModule> | undefined;
  #turn: Thread | undefined;
  #statementsLeft = 0;
  #finalizing = false;

  constructor(
    readonly py: Python,
    readonly options: InterpreterOptions,
  ) {
    INTERPRETERS.set(py, this);
    this.constants = new Constants(py);
    this.importer = new Importer(this, options);
    py.hooks.importModule = (name) => this.importer.importModule(name);
    py.hooks.typeByCName = (name) => {
      const definition = definitionByCName(name);
      return definition && py.typeOf(definition);
    };
    py.hooks.shutDown = () => shutDown(this);
    py.hooks.globals = () => this.frame?.globals;
    py.hooks.implicitSuper = () => this.#implicitSuper();
    py.hooks.formatException = (exception) => formatException(exception, options.readLine);
    py.hooks.extendTraceback = (exception, frame) => {
      if (frame instanceof PyFrame) extendTraceback(exception, frame.frame);
    };
    py.hooks.missingAttribute = refuseIfReal;
    py.hooks.raisedInC = (exception) => this.#noteCFrames(exception);
    py.hooks.unraisable = (...report) => py.scope(() => callUnraisableHook(this, ...report));
    py.hooks.redirectedError = (text) => py.scope(() => writeToRedirectedError(this, text));
    py.hooks.warn = (category, message, level) => this.#warn(message, category, level);
  }

  static of(py: Python): Interpreter {
    const interpreter = INTERPRETERS.get(py);
    if (!interpreter) throw new Error("no Python has run");
    return interpreter;
  }

  /** Loads `builtins` and `sys`, which C may ask for before any Python has run. */
  start(): void {
    this.#builtins = new Py(this.importer.native("builtins").dict);
    // Loaded before any other module, so that it is emptied after them, and finalizers can print until then.
    this.#system = new Py(this.importer.native("sys"));
  }

  /** Stops offering the GIL to other threads, and counts what their frames hold as the runtime's own. */
  finalize(): void {
    this.#finalizing = true;
    // A copy, so that finalizers still find the built-ins while the modules are being emptied.
    this.#builtins &&= new Py(this.#builtins.borrow().copy());
    for (const { top } of this.#stacks.values()) {
      for (let frame = top; frame; frame = frame.caller) frame.traverse((held) => held && held.pins++);
    }
  }

  get isFinalizing(): boolean {
    return this.#finalizing;
  }

  /** The innermost Python frame of this thread. */
  get frame(): Frame | undefined {
    return this.#stack.top;
  }

  get #stack(): CallStack {
    const { thread } = this.py.machine;
    let stack = this.#stacks.get(thread);
    if (!stack) {
      stack = { top: undefined, depth: 0 };
      this.#stacks.set(thread, stack);
    }
    return stack;
  }

  /** False if that is one frame too many; it must `leave` all the same. */
  enter(frame: Frame): boolean {
    const stack = this.#stack;
    frame.state = "running";
    frame.caller = stack.top;
    stack.top = frame;
    if (frame.handling.length > 0) this.py.thread.handling.push(...frame.handling);
    // No finding may point into the built-in library, so the machine does not learn of its frames.
    if (!frame.code.file.builtin) this.py.machine.pushFrame(frame);
    return ++stack.depth <= this.py.threads.recursionLimit;
  }

  leave(frame: Frame): void {
    const stack = this.#stack;
    stack.top = frame.caller;
    stack.depth--;
    frame.caller = undefined;
    if (frame.handling.length > 0) this.py.thread.handling.length -= frame.handling.length;
    if (!frame.code.file.builtin) this.py.machine.popFrame();
  }

  /** Counts a statement. Now and then other threads or the collector are due, and the result lets them run. */
  tick(): Task<void> | undefined {
    const { thread, now } = this.py.machine;
    if (thread !== this.#turn) {
      const { seed } = this.options;
      const usual = this.switchInterval * STATEMENTS_PER_SECOND;
      this.#statementsLeft = seed === 0 ? usual : Math.min(usual, Math.abs(now + seed) % LONGEST_SEEDED_TURN);
      this.#turn = thread;
    }
    const mayYield = --this.#statementsLeft < 0 && !this.#finalizing;
    if (mayYield) this.#turn = undefined;
    return mayYield || this.py.collector.due || this.py.pendingCalls.due ? this.#pause(mayYield) : undefined;
  }

  *#pause(offerGil: boolean): Task<void> {
    const { py } = this;
    yield CHECKPOINT;
    if (offerGil) yield* py.offerGil();
    if (py.collector.due) yield* py.collector.collectDue();
    yield* py.pendingCalls.run();
  }

  builtin(name: string): Borrowed | undefined {
    const value = this.#builtins?.borrow().getString(name);
    if (!value) refuseIfRealBuiltin(this.py, name);
    return value;
  }

  /** Raises `SyntaxError` for text that is not Python. */
  compile(file: SourceFile, mode: Mode): Code {
    try {
      return compile(file, mode);
    } catch (error) {
      throw error instanceof PythonSyntaxError ? this.#syntaxError(file, error) : error;
    }
  }

  *execute(code: Code, globals: Borrowed<PyDict>, namespace: Borrowed = globals): Task<Bound> {
    const builtins = this.#builtins?.borrow();
    if (builtins && !globals.getString("__builtins__")) globals.setString("__builtins__", builtins);
    const body = (): Frame => bindCall(newPyFunction(this, code, globals), [], undefined, namespace);
    return yield* start(yield* this.py.scope(body));
  }

  /** The C frames that were running when C last set this exception, outermost first. Each is given once. */
  takeCFrames(exception: PyException): readonly StackEntry[] {
    const frames = this.#cFrames.get(exception) ?? [];
    this.#cFrames.delete(exception);
    return frames;
  }

  #noteCFrames(exception: PyException): void {
    const { machine } = this.py;
    if (this.#cFrames.has(exception) || machine.here()?.language !== "c") return;
    const stack = machine.stack();
    const script = stack.findIndex((entry) => entry.language === "python");
    this.#cFrames.set(exception, stack.slice(0, script < 0 ? undefined : script).reverse());
  }

  #syntaxError(file: SourceFile, { className, message, range }: PythonSyntaxError): PyError {
    const { py } = this;
    const { line, column } = file.position(Math.min(range.start, file.text.trimEnd().length));
    const details = {
      filename: py.str(file.path),
      lineno: py.int(line),
      offset: py.int(column),
      text: py.str(`${file.lineText(line)}\n`),
    };
    const error = py.error(className, message);
    error.exception.args = py.tuple([py.str(message), py.tuple(Object.values(details))]);
    for (const [name, value] of Object.entries({ msg: py.str(message), ...details }))
      error.exception.setAttribute(name, value);
    return error;
  }

  #implicitSuper(): [PyType, PyAny] {
    const { py, frame } = this;
    const [first] = frame?.code.variables ?? [];
    if (!frame || !first || frame.code.signature.positional === 0)
      throw py.error("RuntimeError", "super(): no arguments");
    const self = frame.read(first);
    if (!self) throw py.error("RuntimeError", "super(): arg[0] deleted");
    const cell = frame.code.variables.find(({ name, storage }) => name === "__class__" && storage === "free");
    if (!cell) throw py.error("RuntimeError", "super(): __class__ cell not found");
    const owner = frame.read(cell);
    if (!(owner instanceof PyType)) throw py.error("RuntimeError", "super(): empty __class__ cell");
    return [owner, self];
  }

  *#warn(message: PyAny, category: PyType, level: number): Task<void> {
    const warn = yield* getAttr(yield* this.importer.importModule("warnings"), "warn");
    yield* call(warn, [message, category, this.py.int(level)]);
  }

  /** An attribute of `sys`, which the script may have replaced. */
  system(name: string): Borrowed | undefined {
    return this.#system?.borrow().dict.getString(name);
  }
}
