import { isFreeThreaded, minorVersion, type PythonVersion } from "../api";
import type { MachineServices, Memory, StackEntry } from "../machine/contract";
import type { Task } from "../machine/task";
import type { Address } from "../machine/value";
import { buildType } from "./classes/builtin-type";
import { SlotRegistry } from "./classes/c-slots";
import type { Defined, TypeDefinition } from "./classes/definition";
import { installRuntimeFunctions } from "./classes/runtime-functions";
import { chainContext, newException } from "./errors";
import { Layout } from "./layout";
import { Collector } from "./lifetime/collector";
import { Heap } from "./lifetime/heap";
import { Ledger } from "./lifetime/ledger";
import { shutDown } from "./lifetime/shutdown";
import { type Borrowed, type Bound, type Maybe, PyAny, PyError, type Storage } from "./object";
import { PendingCalls } from "./pending-calls";
import { Scopes } from "./scopes";
import { SignalHandlers } from "./signals";
import { newBytes, type PyBytes } from "./storage/bytes";
import { PyDict } from "./storage/dict";
import type { PyException } from "./storage/exception";
import { newFloat, newInt, type PyFloat, PyInt, writeInt } from "./storage/numbers";
import { newList, newTuple, type PyList, PyTuple } from "./storage/sequence";
import { newSlice, type PySlice } from "./storage/slice";
import { newStr, type PyStr } from "./storage/str";
import type { PyType } from "./storage/type";
import { Trace } from "./trace";
import { type BuiltinTypes, lazyTypes } from "./types/catalogue";
import type { ExceptionName } from "./types/exception-names";
import { exceptionDefinition } from "./types/exceptions";

const SMALL_INT_MIN = -5;
const SMALL_INT_MAX = 256;
const ENCODER = new TextEncoder();
const DECODER = new TextDecoder("utf-8", { ignoreBOM: true });

/** What only the interpreter of scenarios can supply. */
export interface Hooks {
  importModule?(name: string): Maybe<PyAny>;
  /** Told of each standard module that has just been made. */
  loaded?(name: string, module: PyAny): Maybe<void>;
  /** Waits for the other threads, and calls the functions registered for the exit. */
  shutDown?(): Task<void>;
  /** The types that it defines, by the names of their C variables. */
  typeByCName?(name: string): PyType | undefined;
  /** Those of the running Python function. */
  globals?(): Borrowed<PyDict> | undefined;
  /** The arguments of a bare `super()`. */
  implicitSuper?(): Maybe<readonly PyAny[]>;
  /** The text of a traceback. */
  formatException?(exception: PyException): Maybe<string>;
  /** Puts an entry for a frame object at the head of an exception's traceback. */
  extendTraceback?(exception: PyException, frame: PyAny): void;
  /** Told before a lookup gives up, so that an attribute which is only not modelled can stop the run. */
  missingAttribute?(object: PyAny, name: string): void;
  /** Told whenever the error indicator is set, to note the C frames for a traceback. */
  raisedInC?(exception: PyException): void;
  /** Told of an extension that does not say that it can run without the GIL. */
  importedWithGil?(name: string, at: StackEntry | undefined): Task<void>;
  /** The HPy handles that C has opened and not closed. A handle's value is never used again. */
  openHandles?(): Iterable<readonly [handle: number, object: PyAny]>;
  /** Writes to what the script has put in place of `sys.stderr`; false if there is nothing, or it fails. */
  redirectedError?(text: string): Maybe<boolean>;
  /** Replaces the default filters and display. */
  warn?(category: PyType, message: PyStr, stackLevel: number): Maybe<void>;
  /** Replaces the default display, if it returns true. */
  unraisable?(exception: PyException, object: PyAny | undefined, message: string | undefined): Maybe<boolean>;
}

/** One interpreter, for one run: its heap, its built-in objects, and the constructors of the common ones. */
export class Python extends Scopes {
  readonly minor: number;
  readonly memory: Memory;
  readonly layout: Layout;
  readonly heap: Heap = new Heap(this);
  readonly collector: Collector = new Collector(this);
  readonly signals: SignalHandlers;
  readonly pendingCalls: PendingCalls = new PendingCalls(this);
  readonly trace: Trace = new Trace(this);
  readonly slots: SlotRegistry = new SlotRegistry();
  readonly types: BuiltinTypes = lazyTypes(this);
  readonly hooks: Hooks = {};
  /** Each warning is shown once for each place. */
  readonly warningsShown = new Set<string>();
  readonly None: PyAny;
  readonly NotImplemented: PyAny;
  readonly Ellipsis: PyAny;
  readonly True: PyInt;
  readonly False: PyInt;
  readonly emptyTuple: PyTuple;
  /** `sys.modules`. */
  readonly modules: PyDict;
  readonly #builtTypes = new Map<TypeDefinition, PyType>();
  readonly #smallInts: (PyInt | undefined)[] = [];
  readonly #interned = new Map<string, PyStr>();
  readonly #shortBytes = new Map<number | undefined, PyBytes>();
  readonly #cStrings = new Map<string, Address>();

  constructor(
    readonly machine: MachineServices,
    readonly version: PythonVersion,
  ) {
    super(machine, !isFreeThreaded(version));
    this.minor = minorVersion(version);
    this.memory = machine.memory;
    this.signals = new SignalHandlers(this);
    this.layout = Layout.of(version);
    installRuntimeFunctions(this);
    this.None = this.#singleton(PyAny, this.types.none, "`None`");
    this.NotImplemented = this.#singleton(PyAny, this.types.notImplemented, "`NotImplemented`");
    this.Ellipsis = this.#singleton(PyAny, this.types.ellipsis, "`Ellipsis`");
    this.True = this.#singleton(PyInt, this.types.bool, "`True`");
    this.False = this.#singleton(PyInt, this.types.bool, "`False`");
    this.emptyTuple = this.#singleton(PyTuple, this.types.tuple, "the empty tuple");
    writeInt(this.True, 1n);
    writeInt(this.False, 0n);
    this.modules = this.steal(this.dict());
    this.modules.pins++;
  }

  /** The type of a definition, made on first use. */
  typeOf(definition: TypeDefinition): PyType {
    return this.#builtTypes.get(definition) ?? buildType(this, definition, this.#builtTypes);
  }

  /** A blank instance of a built-in type, or of a subclass of it. */
  create<T extends PyAny>(definition: Defined<T>, type?: PyType): Bound<T> {
    return this.heap.create<T>(definition.storage, type ?? this.typeOf(definition));
  }

  bool(value: boolean): Bound<PyInt> {
    return this.hold(value ? this.True : this.False);
  }

  int(value: number | bigint): Bound<PyInt> {
    if (value < SMALL_INT_MIN || value > SMALL_INT_MAX) return newInt(this, BigInt(value));
    const index = Number(value) - SMALL_INT_MIN;
    this.#smallInts[index] ??= this.#keep(newInt(this, BigInt(value)));
    return this.hold(this.#smallInts[index]);
  }

  float(value: number): Bound<PyFloat> {
    return newFloat(this, value);
  }

  str(text: string): Bound<PyStr> {
    const shared = text.length === 0 || (text.length === 1 && text.charCodeAt(0) < 0x100);
    return shared ? this.hold(this.intern(text)) : newStr(this, text);
  }

  intern(text: string): Borrowed<PyStr> {
    let string = this.#interned.get(text);
    if (!string) {
      string = this.#keep(newStr(this, text));
      this.#interned.set(text, string);
    }
    return string;
  }

  isInterned(string: PyStr): boolean {
    return this.#interned.get(string.text) === string;
  }

  bytes(content: Uint8Array): Bound<PyBytes> {
    if (content.length > 1) return newBytes(this, content);
    const shared = this.#shortBytes.get(content[0]) ?? this.#keep(newBytes(this, content));
    this.#shortBytes.set(content[0], shared);
    return this.hold(shared);
  }

  tuple(items: readonly Borrowed[]): Bound<PyTuple> {
    return newTuple(this, items);
  }

  list(items: readonly Borrowed[] = []): Bound<PyList> {
    return newList(this, items);
  }

  /** Before 3.14, a dictionary is tracked only once it holds something that could be part of a cycle. */
  dict(): Bound<PyDict> {
    return this.heap.create(PyDict, this.types.dict, 0, { track: this.minor >= 14 });
  }

  slice(start?: Borrowed, stop?: Borrowed, step?: Borrowed): Bound<PySlice> {
    return newSlice(this, [start, stop, step]);
  }

  exceptionType(name: ExceptionName): PyType {
    return this.typeOf(exceptionDefinition(name));
  }

  /** A built-in exception, to be thrown. */
  error(name: ExceptionName, argument?: string | Borrowed): PyError {
    const args = argument === undefined ? [] : [typeof argument === "string" ? this.str(argument) : argument];
    return this.raise(newException(this, name, args));
  }

  /** An exception to be thrown, chained to the one being handled. */
  raise(exception: Borrowed<PyException>): PyError {
    chainContext(exception, this.thread.handling.at(-1));
    return new PyError(exception);
  }

  /** For a `catch` block: rethrows anything but a Python exception of one of these classes, or of any if none is named. */
  caught(error: unknown, ...names: readonly ExceptionName[]): Bound<PyException> {
    if (!(error instanceof PyError)) throw error;
    const { exception } = error;
    if (names.length > 0 && !names.some((name) => exception.type.isSubtype(this.exceptionType(name)))) throw error;
    return this.adopt(exception);
  }

  setPending(exception: Borrowed<PyException> | undefined): void {
    this.restorePending(exception);
    if (exception) this.hooks.raisedInC?.(exception);
  }

  /** Sets the indicator to an exception that was only put aside, and is not raised anew. */
  restorePending(exception: Borrowed<PyException> | undefined): void {
    exception?.incref();
    this.takePending();
    this.thread.pending = exception;
  }

  takePending(): Bound<PyException> | undefined {
    const { pending } = this.thread;
    this.thread.pending = undefined;
    return pending && this.adopt(pending);
  }

  objectAt(address: Address): Borrowed {
    return this.heap.objectAt(address);
  }

  optionalAt(address: Address): Borrowed | undefined {
    return address === 0 ? undefined : this.heap.objectAt(address);
  }

  typeAt(address: Address): Borrowed<PyType> {
    return this.heap.typeAt(address);
  }

  /** Reads a `PyObject *` from memory. */
  load(location: Address): Borrowed | undefined {
    return this.optionalAt(this.memory.readPointer(location));
  }

  /** Writes a counted `PyObject *` to memory. The one that it displaces goes to the current scope. */
  store(location: Address, object: Borrowed | undefined): void {
    const old = this.memory.readPointer(location);
    object?.incref();
    this.memory.writePointer(location, object?.address ?? 0);
    if (old !== 0) this.adopt(this.heap.objectAt(old));
  }

  ledgerOf(object: PyAny): Ledger {
    object.ledger ??= new Ledger();
    return object.ledger;
  }

  /** A C string that lasts for the run. */
  cString(text: string): Address {
    const address = this.#cStrings.get(text) ?? this.newCString(text);
    this.#cStrings.set(text, address);
    return address;
  }

  /** A C string for the caller to free. */
  newCString(text: string): Address {
    const bytes = ENCODER.encode(text);
    const address = this.memory.allocate(bytes.length + 1, "runtime", "a string of the interpreter's", true);
    this.memory.writeBytes(address, bytes);
    return address;
  }

  /** A C string as UTF-8, with bad bytes replaced. */
  readText(address: Address): string {
    return DECODER.decode(this.memory.readCString(address));
  }

  /** Ends the run as the interpreter's exit does; then, with `audit`, reports the references that C leaked. */
  finish(audit: boolean = true): Task<void> {
    return shutDown(this, audit);
  }

  #keep<T extends PyAny>(object: Bound<T>): T {
    object.pins++;
    return this.heap.makePermanent(this.steal(object));
  }

  #singleton<T extends PyAny>(storage: Storage<T>, type: PyType, label: string): T {
    const object = this.heap.createStatic(storage, type.basicsize + type.itemsize, label);
    this.memory.writePointer(object.address + this.layout.type, type.address);
    return object;
  }
}
