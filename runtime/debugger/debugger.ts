// Runs a simulation under control. A stop is a call that does not return until the front end resumes, so the run
// stands exactly where it was: inside the shim that made a finding, or with a faulting stack not yet unwound.
import type { TranslationUnit } from "../c";
import { Inspector, objectValue, Refusal } from "../inspect";
import type { HostFrame } from "../machine";
import type { PyException } from "../objects";
import type { Finding, RunResult } from "../report";
import type { ScriptFrame } from "../scenario";
import { prepare, type Run, runTrial, type SimulationRequest } from "../simulation";
import { Breakpoints } from "./breakpoints";
import type { DebugControl, DebugEvent, Halt, Trigger } from "./messages";
import { Places } from "./places";
import { Snapshot } from "./snapshot";
import { LineTracker, Step } from "./stepping";
import { Stories } from "./stories";

export interface DebugHost {
  /** Makes the calls on `control` that are waiting. With `wait`, it first blocks until there is one. */
  serve(control: DebugControl, wait: boolean): void;
  emit(event: DebugEvent): void;
  /** The text of a Python file that the scenario might import. */
  scriptText(path: string): string | undefined;
  /** Whether a comment silences it. */
  isSuppressed(finding: Finding): boolean;
}

const MAIN_THREAD = 0;

/** Serves `host` until it calls `start`, and then runs to the end. */
export function debug(asked: SimulationRequest, host: DebugHost): RunResult {
  const { request, units } = prepare(asked);
  return new Debugger(request, units, host).run();
}

class Debugger {
  readonly #places: Places;
  readonly #stories: Stories;
  readonly #breakpoints = new Breakpoints((text, at) => this.host.emit({ kind: "log", text, at }));
  readonly #lines = new LineTracker();
  #triggers: readonly Trigger[] = ["findings", "uncaught"];
  #inspector: Inspector | undefined;
  #started = false;
  #snapshot: Snapshot | undefined;
  #step: Step | undefined;
  /** Why it will stop at the next statement, wherever that is. */
  #wanted: "entry" | "pause" | undefined;
  #lastRaised: PyException | undefined;
  #ids = 0;

  readonly #control: DebugControl = {
    setBreakpoints: (file, requests) =>
      this.#breakpoints.set(
        `file ${file}`,
        requests.map((request) => ({ ...request, placement: this.#places.forLine(file, request.line) })),
      ),
    setFunctionBreakpoints: (requests) =>
      this.#breakpoints.set(
        "functions",
        requests.map((request) => ({
          ...request,
          placement: this.#places.forFunction(request.name.trim(), this.request.scenario?.path),
        })),
      ),
    setTriggers: (triggers) => {
      this.#triggers = triggers;
    },
    start: (stopOnEntry) => {
      this.#started = true;
      if (stopOnEntry) this.#wanted = "entry";
    },
    resume: (step) => {
      const thread = this.#inspector?.machine.scheduler.threads.find(({ id }) => id === step?.thread);
      if (this.#snapshot) this.#step = step && thread && new Step(step.kind, thread);
      this.#snapshot = undefined;
    },
    pause: () => {
      if (!this.#snapshot) this.#wanted = "pause";
    },
    threads: () =>
      (this.#inspector?.machine.scheduler.threads ?? [{ id: MAIN_THREAD, frames: [] }]).map(({ id, frames }) => {
        const first = frames[0]?.describe().function;
        return { id, name: id === MAIN_THREAD ? "main" : `thread ${id}${first ? `: ${first}` : ""}` };
      }),
    stack: (thread) => this.#halted.stack(thread),
    scopes: (frame) => this.#halted.scopes(frame),
    variables: (reference, page) => this.#halted.variables(reference, page),
    evaluate: (expression, frame) => this.#halted.evaluate(expression, frame),
  };

  constructor(
    private readonly request: SimulationRequest,
    private readonly units: readonly TranslationUnit[],
    private readonly host: DebugHost,
  ) {
    const { scenario } = request;
    this.#stories = new Stories(request);
    this.#places = new Places(units, (path) => (path === scenario?.path ? scenario.text : host.scriptText(path)));
  }

  run(): RunResult {
    while (!this.#started) this.host.serve(this.#control, true);
    return runTrial(this.request, this.units, { watch: (run) => this.#attach(run) }).result;
  }

  get #halted(): Snapshot {
    if (!this.#snapshot) throw new Refusal("the run is not paused");
    return this.#snapshot;
  }

  #attach(run: Run): void {
    const inspector = new Inspector(run, this.units);
    this.#inspector = inspector;
    run.machine.probe = {
      statement: (frame) => this.#reach(inspector, frame),
      stopped: (message) => this.#problem(inspector, "findings", { name: "cannot go on", message }),
    };
    run.machine.onFinding((found, isFatal) => {
      if (!isFatal && this.host.isSuppressed(found)) return;
      const finding = this.#stories.complete(found, run.machine.steps);
      this.host.emit({ kind: "finding", finding });
      const { rule: name, message, severity } = finding;
      if (severity !== "info") this.#problem(inspector, "findings", { name, message, finding });
    });
    run.interpreter.probe = {
      statement: (frame) => frame.code.file.builtin || this.#reach(inspector, frame),
      unwinding: (frame, exception) => frame.code.file.builtin || this.#unwinding(inspector, frame, exception),
    };
  }

  #reach(inspector: Inspector, frame: HostFrame): void {
    this.host.serve(this.#control, false);
    const entry = frame.describe();
    const isNewLine = this.#lines.arrives(frame, entry);
    const breakpoints = isNewLine ? this.#breakpoints.hitBy(inspector, frame, entry) : undefined;
    const hasStepped = isNewLine && this.#step?.endsAt(inspector.machine.scheduler.current, frame);
    if (breakpoints) this.#halt(inspector, { reason: "breakpoint", breakpoints });
    else if (this.#wanted || hasStepped) this.#halt(inspector, { reason: this.#wanted ?? "step" });
  }

  #unwinding(inspector: Inspector, frame: ScriptFrame, exception: PyException): void {
    const isNew = exception !== this.#lastRaised;
    this.#lastRaised = exception;
    // Only in the script's own frame is it certain that no C further out will catch it.
    const isLast =
      frame.code.file.path === this.request.scenario?.path && frame.code.name === "<module>" && !frame.caller;
    const isUncaught = isLast && frame.blocks.length === 0 && !isExit(exception);
    const trigger = isNew && this.#triggers.includes("raised") ? "raised" : isUncaught ? "uncaught" : undefined;
    if (!trigger) return;
    const message = inspector.unobserved(() => inspector.show(objectValue(exception)).text);
    this.#problem(inspector, trigger, { name: exception.typeName, message });
  }

  #problem(inspector: Inspector, trigger: Trigger, problem: Halt["problem"]): void {
    if (this.#triggers.includes(trigger)) this.#halt(inspector, { reason: "problem", problem });
  }

  #halt(inspector: Inspector, why: Omit<Halt, "thread">): void {
    const halt = { ...why, thread: inspector.machine.thread.id };
    this.#step = undefined;
    this.#wanted = undefined;
    this.#snapshot = new Snapshot(inspector, halt, () => ++this.#ids);
    this.host.emit({ kind: "halted", halt });
    inspector.unobserved(() => {
      while (this.#snapshot) this.host.serve(this.#control, true);
    });
  }
}

/** Its own name is enough: to ask for the class `SystemExit` would make it, which the run would notice. */
function isExit({ type }: PyException): boolean {
  return type.mro.some(({ name }) => name === "SystemExit");
}
