import { type Configuration, type PythonVersion, parseExtension } from "../api";
import type { SourceText } from "../c";
import { Unsupported } from "../machine";
import { attach, Misuse, type Python } from "../objects/library";
import type { Finding, TraceEvent } from "../report";
import { refusalOf } from "./refusal";
import { Run } from "./run";
import { Recorder } from "./story/recorder";

export interface InterpreterOptions extends Partial<Configuration> {
  /** The C files of a module, which `import` then finds under the name in its `PyInit_` or `HPy_MODINIT`. */
  readonly sources?: readonly SourceText[];
}

const DEFAULT_PYTHON: PythonVersion = "3.11";

/** A simulated interpreter that JavaScript drives, one synchronous call at a time. */
export class Interpreter {
  readonly #run: Run;
  readonly #recorder: Recorder;
  #closed = false;

  constructor({ sources = [], python = DEFAULT_PYTHON, ...rest }: InterpreterOptions = {}) {
    const configuration = { ...rest, python };
    const units = sources.map((source) => parseExtension({ source, configuration }));
    const refusal = refusalOf(units);
    if (refusal) throw new Unsupported(refusal.stop?.message);
    this.#run = new Run({ sources, configuration }, units);
    this.#recorder = new Recorder(this.#run, {});
    this.#run.machine.runSync(this.#run.start());
    this.#run.py.detach();
  }

  /** Attaches the thread for the length of `body`. Every `Bound` made in it is released when it returns. */
  attach<R>(body: (py: Python) => R): R {
    if (this.#closed) throw new Misuse("detached-call", "the interpreter is used after it was closed");
    return attach(this.#run, body);
  }

  get stdout(): string {
    return this.#run.machine.stdout;
  }

  get stderr(): string {
    return this.#run.machine.stderr;
  }

  /** What has been found so far that did not stop the run. */
  get findings(): readonly Finding[] {
    return this.#recorder.findings;
  }

  get events(): readonly TraceEvent[] {
    return this.#run.py.trace.events;
  }

  /** How many references were dropped while detached, and wait for the next attach. */
  get deferredReleases(): number {
    return this.#run.py.threads.deferredReleases;
  }

  /** Shuts down as a real interpreter does, and gives all the findings, leaks included. */
  close(): readonly Finding[] {
    const { machine, py } = this.#run;
    if (py.thread.attached) throw new Misuse("attach-imbalance", "the interpreter is closed from inside `attach`");
    if (!this.#closed) this.attach(() => machine.runSync(this.#run.tearDown()));
    this.#closed = true;
    return this.findings;
  }
}
