import { type CType, type FunctionDefinition, sizeOf, type TranslationUnit, type Variable } from "../c";
import type { Finding, Location, Note, Outcome } from "../report";
import { byteCount, historyOf } from "./block";
import { compilerBuiltins } from "./builtins";
import type {
  Allocation,
  ConcurrencyObserver,
  FunctionInfo,
  Host,
  HostFrame,
  HostFunction,
  HostSections,
  MachineServices,
  StackEntry,
  Thread,
} from "./contract";
import { type FindingListener, Journal, type Stream } from "./journal";
import { findNativeLeaks, type LeakScan } from "./leaks";
import { DEFAULT_LIMITS, type Limits } from "./limits";
import { LockBook } from "./locks";
import type { CheckedMemory } from "./memory";
import type { Probe } from "./probe";
import { Processor } from "./processor";
import type { Scheduler } from "./scheduler";
import { Exit, Fault, Stop, Unresolved, Unsupported } from "./stop";
import type { Task } from "./task";
import type { MachineThread } from "./thread";
import type { Address, CValue } from "./value";

export interface MachineOptions {
  readonly seed?: number;
  readonly limits?: Partial<Limits>;
  readonly onOutput?: (stream: Stream, text: string) => void;
  /** Called before each C statement and at each checkpoint. True ends the current slice there. */
  readonly onLine?: (entry: StackEntry) => boolean;
  /** Wraps each built-in function, for the calls that C makes to it. */
  readonly interceptCall?: (name: string, implementation: HostFunction) => HostFunction;
}

export interface Completion<T> {
  /** `exception` only if C called `exit` with a status other than 0. */
  readonly outcome: Outcome;
  /** What the task returned, if it got that far. */
  readonly value: T | undefined;
  /** All so far, the fault that stopped the run included. */
  readonly findings: readonly Finding[];
  readonly stop?: { readonly message: string; readonly at?: Location; readonly stack: readonly StackEntry[] };
  /** It is `unsupported` for something that the C lacks, not the simulator. */
  readonly isUnresolved?: boolean;
}

export interface Execution<T> {
  /** Runs for about `steps`, or until `onLine` asks for a pause. Undefined if there is more to run. */
  advance(steps?: number): Completion<T> | undefined;
}

/** How many callers a fault's notes name. */
const NOTED_CALLERS = 8;

export class Machine implements MachineServices {
  readonly memory: CheckedMemory;
  readonly scheduler: Scheduler;
  readonly locks: LockBook = new LockBook(() => ({ thread: this.thread, since: this.here() }));
  readonly #processor: Processor;
  readonly #journal: Journal;
  #threadObserver: ConcurrencyObserver | undefined;

  constructor(options: MachineOptions = {}) {
    const limits = { ...DEFAULT_LIMITS, ...options.limits };
    this.#journal = new Journal(limits.outputBytes, options.onOutput);
    this.#processor = new Processor(options.seed ?? 0, limits, compilerBuiltins(this), options.onLine, (finding) =>
      this.report(finding),
    );
    this.#processor.functions.intercept = options.interceptCall;
    this.memory = this.#processor.memory;
    this.scheduler = this.#processor.scheduler;
  }

  /** The first host that has a name supplies it. */
  setHost(...hosts: readonly Host[]): void {
    this.#processor.linker.hosts = hosts;
  }

  /** Set it before any C runs. */
  set probe(probe: Probe | undefined) {
    this.#processor.probe = probe;
  }

  /** The listener hears of each new finding while the stack that made it still stands. */
  onFinding(listener: FindingListener): void {
    this.#journal.listeners.push(listener);
  }

  /** Makes the units' definitions known to each other. Nothing is compiled or allocated until it is used. */
  link(units: readonly TranslationUnit[]): void {
    for (const unit of units) this.#processor.linker.add(unit);
  }

  /** The functions and globals that the linked units define, the external ones first. */
  definedNames(): readonly string[] {
    return this.#processor.linker.definedNames();
  }

  /** Initialises a global on first use, which may throw a `Stop`. */
  addressOf(name: string): Address | undefined {
    return this.#processor.linker.addressOfName(name);
  }

  /** A snippet's top-level statements, as a function that takes `ctx`. */
  scriptAddress(unit: TranslationUnit): Address | undefined {
    const { linker, probe } = this.#processor;
    return unit.script && linker.addressOfDefinition(probe?.script?.(unit.script) ?? unit.script);
  }

  addressOfDefinition(definition: FunctionDefinition): Address {
    return this.#processor.linker.addressOfDefinition(definition);
  }

  /** The variables that a snippet declares at its top level, but for those whose size is not known. */
  scriptVariables(unit: TranslationUnit): readonly { readonly variable: Variable; readonly address: Address }[] {
    return unit.globals
      .filter(({ storage, type }) => storage === "script" && sizeOf(type) !== undefined)
      .map((variable) => ({ variable, address: this.#processor.linker.addressOfSymbol(variable) }));
  }

  /** Runs `main` on the main thread to its end. Other threads stay where they are, and go on in a later run. */
  run<T>(main: Task<T>): Completion<T> {
    const execution = this.start(main);
    for (;;) {
      const completion = execution.advance();
      if (completion) return completion;
    }
  }

  /** As `run`, in slices. */
  start<T>(main: Task<T>): Execution<T> {
    const scheduler = this.scheduler;
    const thread = scheduler.main;
    if (thread.activations.length > 0) throw new Error("The machine is already running a task.");
    thread.activations.push(main);
    scheduler.current = thread;
    let completion: Completion<T> | undefined;
    const advance = (steps: number): Completion<T> | undefined => {
      try {
        if (!scheduler.drive(thread, steps)) return undefined;
        return { outcome: "ok", value: thread.pending as T, findings: this.findings };
      } catch (error) {
        const stopped = error instanceof Stop ? this.#complete<T>(error) : undefined;
        this.#unwind(thread, 0);
        if (!stopped) throw error;
        return stopped;
      }
    };
    return { advance: (steps = Number.POSITIVE_INFINITY) => (completion ??= advance(steps)) };
  }

  /** Runs a task on the current thread and returns its value. A `Stop` is thrown. Host code may call it in a run. */
  runSync<T>(task: Task<T>): T {
    const thread = this.scheduler.current;
    const { floor, pinned } = thread;
    const frames = thread.frames.length;
    thread.floor = thread.activations.length;
    thread.pinned = true;
    thread.activations.push(task);
    try {
      while (!this.scheduler.drive(thread, Number.POSITIVE_INFINITY));
      return thread.pending as T;
    } catch (error) {
      if (error instanceof Stop) error.frames ??= this.stack();
      this.#unwind(thread, frames);
      throw error;
    } finally {
      thread.floor = floor;
      thread.pinned = pinned;
    }
  }

  /** Reports `native-leak` for each place that made a native allocation which nothing points to any more. */
  reportNativeLeaks(scan: LeakScan = {}): readonly Allocation[] {
    const roots = [...(scan.roots ?? []), ...this.scheduler.threads.flatMap((thread) => thread.heldWords())];
    const lost = findNativeLeaks(this.memory, { ...scan, roots });
    for (const block of lost) {
      if (!block.maker) continue;
      const message = `Nothing frees or points to ${block.label} (${byteCount(block.size)}), allocated here.`;
      this.report({ rule: "native-leak", message, at: block.maker, related: historyOf(block) });
    }
    return lost;
  }

  get findings(): readonly Finding[] {
    return this.#journal.findings;
  }

  get stdout(): string {
    return this.#journal.text.stdout;
  }

  get stderr(): string {
    return this.#journal.text.stderr;
  }

  get steps(): number {
    return this.scheduler.steps;
  }

  get now(): number {
    return this.scheduler.now;
  }

  get thread(): Thread {
    return this.scheduler.current;
  }

  get observer(): ConcurrencyObserver | undefined {
    return this.memory.observer;
  }

  set observer(observer: ConcurrencyObserver | undefined) {
    this.memory.observer = observer;
    this.scheduler.observer = observer;
  }

  /** Sets the observer when a second thread starts, so that a run with one pays nothing for it. */
  observeThreads(observer: ConcurrencyObserver): void {
    this.#threadObserver = observer;
  }

  set hostSections(sections: HostSections | undefined) {
    this.scheduler.hostSections = sections;
  }

  /** Under `hostSections`, marks a return to C as a good moment to let another thread run. */
  giveWay(): void {
    this.scheduler.giveWay();
  }

  allow(steps: number): void {
    this.scheduler.allow(steps);
  }

  charge(steps: number): void {
    this.scheduler.fuel -= Math.min(Math.ceil(steps), 1 << 28);
  }

  spawn(task: Task<void>): Thread {
    this.observer ??= this.#threadObserver;
    return this.scheduler.spawn(task);
  }

  hostFunction(name: string, implementation: HostFunction): Address {
    return this.#processor.functions.hostFunction(name, implementation);
  }

  functionAt(address: Address): FunctionInfo | undefined {
    return this.#processor.functions.at(address);
  }

  nextVariadic(list: Address): { readonly value: CValue; readonly type: CType } | undefined {
    return this.#processor.variadicLists.nextForHost(list);
  }

  pushFrame(frame: HostFrame): void {
    this.scheduler.current.frames.push(frame);
  }

  popFrame(): void {
    this.scheduler.current.frames.pop();
  }

  stack(): readonly StackEntry[] {
    return this.scheduler.current.stack();
  }

  here(): StackEntry | undefined {
    return this.scheduler.current.here();
  }

  get lastReturn(): StackEntry | undefined {
    return this.scheduler.current.lastReturn;
  }

  report(finding: Parameters<MachineServices["report"]>[0]): void {
    this.#journal.record(finding, finding.at ?? this.here());
  }

  write(stream: Stream, bytes: Uint8Array): void {
    this.#journal.write(stream, bytes);
  }

  #complete<T>(stop: Stop): Completion<T> {
    const stack = stop.frames ?? this.stack();
    if (stop instanceof Fault) {
      const callers = stack
        .slice(1, 1 + NOTED_CALLERS)
        .map((entry): Note => ({ ...entry.at, message: `called from \`${entry.function}\`` }));
      this.#journal.record(
        { rule: stop.rule, message: stop.message, related: [...stop.related, ...callers] },
        stack[0],
        true,
      );
    }
    const reason = { message: stop.message, at: stack[0]?.at, stack };
    if (!(stop instanceof Fault || stop instanceof Exit)) this.#processor.probe?.stopped?.(stop.message);
    return {
      outcome: outcomeOf(stop),
      value: undefined,
      findings: this.findings,
      stop: reason,
      isUnresolved: stop instanceof Unresolved,
    };
  }

  #unwind(thread: MachineThread, frames: number): void {
    this.scheduler.current = thread;
    thread.unwind(thread.floor, frames);
  }
}

function outcomeOf(stop: Stop): Outcome {
  if (stop instanceof Exit) return stop.status === 0 ? "ok" : "exception";
  if (stop instanceof Fault) return "fault";
  return stop instanceof Unsupported ? "unsupported" : "limit";
}
