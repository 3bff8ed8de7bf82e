import { isMainThread, workerData } from "node:worker_threads";
import { type Assignment, serveChecks } from "../workspace";
import type { VerdictJob } from "../workspace/verdict-worker";
import { main } from "./program";

async function runCommandLine(): Promise<void> {
  const { env, stdout, stderr } = process;
  // A reader such as `head` may leave early, which is no error of ours.
  stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
    process.exit();
  });
  const host = { cwd: process.cwd(), env, stdin: () => process.stdin, stdout, stderr, dist: __dirname };
  process.exitCode = await main(process.argv.slice(2), host);
  if (process.argv[2] !== "check") return;
  // Left to end by itself, Node would first collect the garbage and wait for its compiler.
  const unflushed = [stdout, stderr].filter(({ writableLength }) => writableLength > 0);
  await Promise.all(unflushed.map((stream) => new Promise((resolve) => stream.write("", resolve))));
  process.exit();
}

async function runWorker(job: Assignment | VerdictJob): Promise<void> {
  if (job.kind === "checks") serveChecks(job);
  else (await import("../workspace/verdict-worker")).serveVerdicts(job);
}

void (isMainThread ? runCommandLine() : runWorker(workerData));
