import { spawnSync } from "node:child_process";
import { resolve } from "node:path";

/** This runs bundled, from out/scripts. */
export const ROOT = resolve(import.meta.dirname, "../..");
export const CLI = resolve(ROOT, "dist/cli.js");

/** Options for Node in the caller's environment, such as extra certificates to load, are no cost of the product's. */
export const ENVIRONMENT = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith("NODE_")),
);

const PRINT_USAGE = `import { writeSync } from "node:fs"; import { isMainThread } from "node:worker_threads";
  if (isMainThread) process.on("exit", () => writeSync(3, JSON.stringify(process.resourceUsage())));`;

export interface Row {
  readonly work: string;
  readonly peer: string;
  readonly ours: number;
  readonly theirs: number;
  readonly unit: "ms" | "MB";
  /** The most that ours may be, as a multiple of theirs. */
  readonly limit?: number;
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? Number.NaN;
}

export function medianOf(runs: number, measure: () => number): number {
  return percentile(Array.from({ length: runs }, measure), 0.5);
}

/** The milliseconds that a command takes by the clock. `check` exits with 1 when it finds something. */
export function timed(command: string, args: readonly string[], cwd?: string, env?: NodeJS.ProcessEnv): number {
  return execute(command, args, cwd, env).time;
}

/** The milliseconds by the clock and on the processors, and the peak resident megabytes of one `check`. */
export function measureCheck(args: readonly string[], cwd: string): { time: number; cpu: number; memory: number } {
  const preload = `data:text/javascript,${encodeURIComponent(PRINT_USAGE)}`;
  const { time, report } = execute(process.execPath, ["--import", preload, CLI, "check", ...args], cwd);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(report) as NodeJS.ResourceUsage;
  return { time, cpu: (userCPUTime + systemCPUTime) / 1000, memory: maxRSS / 1024 };
}

function execute(
  command: string,
  args: readonly string[],
  cwd?: string,
  env?: NodeJS.ProcessEnv,
): { time: number; report: string } {
  const start = performance.now();
  const { status, error, output } = spawnSync(command, args, {
    cwd,
    env: { ...ENVIRONMENT, ...env },
    stdio: ["ignore", "ignore", "pipe", "pipe"],
    encoding: "utf8",
    maxBuffer: 2 ** 26,
  });
  const time = performance.now() - start;
  if (status !== 0 && !(status === 1 && args.includes(CLI)))
    throw new Error(`${command} ${args.join(" ")} failed: ${error?.message ?? output[2]}`);
  return { time, report: output[3] ?? "" };
}
