import { join } from "node:path";
import { Worker } from "node:worker_threads";
import type { Progress } from "../../runtime/report";
import type { DebuggeeData } from "./debuggee-messages";
import { InputError } from "./problems";
import type { Simulation, SimulationJob, Stream, WorkerMessage } from "./simulation-job";

/** The machine limits the simulated program's memory; this stops the simulator itself from taking the server down. */
const DEFAULT_HEAP_MEGABYTES = 2048;
const STACK_MEGABYTES = 64;

export interface RunControls {
  readonly onOutput?: (stream: Stream, text: string) => void;
  readonly onProgress?: (progress: Progress) => void;
  readonly signal?: AbortSignal;
}

export class Cancelled extends Error {}

/** Runs simulations off the main thread. A worker that finishes is kept warm; one that is stopped is replaced. */
export class Simulator {
  #idle: Worker | undefined;

  constructor(
    /** The folder of the built bundles. */
    private readonly dist: string,
    private readonly heapMegabytes: number = DEFAULT_HEAP_MEGABYTES,
  ) {}

  /** Starts loading a worker, for a job that is still being prepared. */
  warmUp(): void {
    this.#idle ??= this.#start();
    this.#idle.unref();
  }

  /** Rejects with `Cancelled` if the signal fires. */
  run(job: SimulationJob, { onOutput, onProgress, signal }: RunControls = {}): Promise<Simulation> {
    if (signal?.aborted) return Promise.reject(new Cancelled());
    const worker = this.#idle ?? this.#start();
    this.#idle = undefined;
    worker.ref();
    return new Promise((resolve, reject) => {
      const printed = { stdout: "", stderr: "" };
      const release = (reusable: boolean): void => {
        worker.off("message", onMessage).off("error", onError).off("exit", onExit).unref();
        signal?.removeEventListener("abort", onAbort);
        if (reusable && !this.#idle) this.#idle = worker;
        else void worker.terminate();
      };
      const fail = (error: Error): void => {
        release(false);
        reject(error);
      };
      const onMessage = (message: WorkerMessage): void => {
        if (message.kind === "output") {
          for (const [stream, text] of message.chunks) {
            printed[stream] += text;
            onOutput?.(stream, text);
          }
        } else if (message.kind === "progress") {
          onProgress?.(message.progress);
        } else if (message.kind === "done") {
          release(true);
          resolve(message.simulation);
        } else {
          fail(message.isInputError ? new InputError(message.message) : new Error(message.message));
        }
      };
      const onError = (error: NodeJS.ErrnoException): void => {
        if (error.code !== "ERR_WORKER_OUT_OF_MEMORY") {
          fail(error);
          return;
        }
        release(false);
        const stop = { message: `the simulation needs more than ${this.heapMegabytes} MB of memory` };
        resolve({
          outcome: "limit",
          ...printed,
          diagnostics: [],
          events: [],
          stop,
          scenario: job.scenario,
          runtime: job.runtime,
          read: new Map(),
        });
      };
      const onExit = (): void => fail(new Error("the simulator stopped unexpectedly"));
      const onAbort = (): void => fail(new Cancelled());
      worker.on("message", onMessage).on("error", onError).on("exit", onExit);
      signal?.addEventListener("abort", onAbort);
      worker.postMessage(job);
    });
  }

  async dispose(): Promise<void> {
    const worker = this.#idle;
    if (!worker) return;
    this.#idle = undefined;
    // It is left to end by itself, as it then saves its compiled code.
    worker.ref();
    worker.postMessage(undefined);
    await new Promise((resolve) => worker.once("exit", resolve));
  }

  #start(): Worker {
    const worker = startWorker(this.dist, { heapMegabytes: this.heapMegabytes });
    const forget = (): void => {
      if (this.#idle === worker) this.#idle = undefined;
    };
    return worker.on("error", forget).on("exit", forget);
  }
}

/** With `workerData`, it debugs one job and serves no others. */
export function startWorker(
  dist: string,
  { heapMegabytes = DEFAULT_HEAP_MEGABYTES, workerData }: { heapMegabytes?: number; workerData?: DebuggeeData },
): Worker {
  const resourceLimits = { maxOldGenerationSizeMb: heapMegabytes, stackSizeMb: STACK_MEGABYTES };
  // The server's standard output carries the protocol, so the worker must never write to it.
  return new Worker(join(dist, "simulator.js"), { resourceLimits, workerData, stdout: true });
}
