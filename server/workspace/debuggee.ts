import type { Worker } from "node:worker_threads";
import type { SourceText } from "../../runtime/c";
import type { DebugControl } from "../../runtime/debugger/messages";
import { messageOf } from "../../runtime/report";
import type { DebugCall, DebuggeeData, DebuggeeEvent, DebuggeeMessage } from "./debuggee-messages";
import { InputError } from "./problems";
import type { SimulationJob } from "./simulation-job";
import { startWorker } from "./simulator";

interface Pending {
  resolve(value: unknown): void;
  reject(error: Error): void;
}

/** The id under which the launch waits for the worker to be ready. */
const LAUNCH = 0;

/** One simulation under a debugger, in a worker of its own. It waits for a call of `start`. */
export class Debuggee {
  /** Gives the script that will run. Rejects with an `InputError` if nothing can. */
  readonly ready: Promise<SourceText | undefined>;
  readonly #worker: Worker;
  readonly #callsSent = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  readonly #pending = new Map<number, Pending>();
  #calls = LAUNCH;
  #isOver = false;

  /** `dist` is the folder of the built bundles. */
  constructor(
    dist: string,
    job: SimulationJob,
    private readonly onEvent: (event: DebuggeeEvent) => void,
  ) {
    const data: DebuggeeData = { job, callsSent: this.#callsSent };
    this.ready = this.#answerTo(LAUNCH);
    this.#worker = startWorker(dist, { workerData: data })
      .on("message", (message: DebuggeeMessage) => this.#receive(message))
      .on("error", (error) => this.#receive({ kind: "failed", message: `the simulator stopped: ${messageOf(error)}` }));
  }

  /** Rejects with an `InputError` that says why it cannot be answered. */
  call<Method extends keyof DebugControl>(
    method: Method,
    ...values: Parameters<DebugControl[Method]>
  ): Promise<ReturnType<DebugControl[Method]>> {
    if (this.#isOver) return Promise.reject(new InputError("the run is over"));
    const call: DebugCall = { id: ++this.#calls, method, values };
    this.#worker.postMessage(call);
    Atomics.add(this.#callsSent, 0, 1);
    Atomics.notify(this.#callsSent, 0);
    return this.#answerTo(call.id);
  }

  async end(reason: string = "the run is over"): Promise<void> {
    this.#isOver = true;
    for (const { reject } of this.#pending.values()) reject(new InputError(reason));
    this.#pending.clear();
    await this.#worker.terminate();
  }

  #answerTo<T>(id: number): Promise<T> {
    return new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }));
  }

  #take(id: number): Pending | undefined {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    return pending;
  }

  #receive(message: DebuggeeMessage): void {
    if (this.#isOver) return;
    if (message.kind === "ready") this.#take(LAUNCH)?.resolve(message.scenario);
    else if (message.kind === "answer") this.#take(message.id)?.resolve(message.value);
    else if (message.kind === "refusal") this.#take(message.id)?.reject(new InputError(message.message));
    else if (message.kind === "failed" && this.#pending.has(LAUNCH)) void this.end(message.message);
    else {
      if (message.kind === "failed" || message.kind === "ended") void this.end();
      this.onEvent(message);
    }
  }
}
