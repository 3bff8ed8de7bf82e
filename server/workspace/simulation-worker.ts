// The entry point of dist/simulation.js. Only this bundle holds the simulator, so checking never pays to load it.
import { parentPort, workerData } from "node:worker_threads";
import type { Progress } from "../../runtime/report";
import { advisingOnce } from "../../runtime/simulation";
import { explore, reproduce } from "../explore";
import { evaluateWorksheet } from "../worksheet";
import { runDebuggee } from "./debuggee-worker";
import { InputError } from "./problems";
import { SimulatedUnits } from "./simulated-units";
import {
  GENERATED_SCENARIO,
  type Simulation,
  type SimulationJob,
  type Stream,
  type WorkerMessage,
} from "./simulation-job";
import { requestFor } from "./simulation-request";

/** Output is passed on as it is printed, until a script turns out to print a great deal; then it goes in batches. */
const UNBATCHED_MESSAGES = 500;
const BATCH_CHUNKS = 2000;

const units = new SimulatedUnits();

function send(message: WorkerMessage): void {
  parentPort?.postMessage(message);
}

function runJob(job: SimulationJob): Simulation {
  const { request, generated, read } = requestFor(job, units);
  const { runtime, failEach, holders, aim } = job;
  const ran = { scenario: request.scenario, runtime, read };
  if (job.scriptOnly) return { outcome: "ok", stdout: "", stderr: "", diagnostics: [], events: [], ...ran };

  let chunks: [Stream, string][] = [];
  let sent = 0;
  const flush = (): void => {
    send({ kind: "output", chunks });
    chunks = [];
    sent++;
  };
  const onOutput = (stream: Stream, text: string): void => {
    chunks.push([stream, text]);
    if (sent < UNBATCHED_MESSAGES || chunks.length >= BATCH_CHUNKS) flush();
  };
  const onProgress = (progress: Progress): void => send({ kind: "progress", progress });
  const options = { generated, failEach, holders, onProgress };
  const result = aim
    ? reproduce({ ...request, onOutput }, aim, options, GENERATED_SCENARIO)
    : explore({ ...request, onOutput }, options);
  flush();
  return {
    ...ran,
    ...result,
    ...(result.skipped && { skipped: advisingOnce(result.skipped) }),
    ...(job.snippet && !aim && { statements: evaluateWorksheet(request, result.outcome) }),
  };
}

function serve(job: SimulationJob): void {
  try {
    send({ kind: "done", simulation: runJob(job) });
  } catch (error) {
    const isInputError = error instanceof InputError;
    const message =
      error instanceof Error ? (isInputError ? error.message : (error.stack ?? error.message)) : String(error);
    send({ kind: "failed", message, isInputError });
  }
}

if (parentPort && workerData) runDebuggee(parentPort, workerData);
else parentPort?.on("message", (job?: SimulationJob) => (job ? serve(job) : parentPort?.close()));
