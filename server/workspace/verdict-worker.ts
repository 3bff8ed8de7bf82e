// A verdict costs a whole port in memory, which takes seconds for a large file. So it is made in a thread of its own,
// from a copy of the unsaved texts, and that thread's memory goes with it.
import { join } from "node:path";
import { parentPort, Worker } from "node:worker_threads";
import type { Finding, Location } from "../../runtime/report";
import type { ModuleVerdict, TargetVerdict } from "../protocol";
import { portsIn } from "./port";
import { Cancelled } from "./simulator";
import { targetVerdicts } from "./target-findings";
import { type Snapshot, Workspace } from "./workspace";

export interface FileVerdicts {
  readonly modules: readonly ModuleVerdict<Location>[];
  readonly targets: readonly TargetVerdict<Finding>[];
}

export interface VerdictJob {
  readonly kind: "verdicts";
  readonly snapshot: Snapshot;
  readonly path: string;
}

/** Null for C that has nothing to do with Python. `dist` is the folder of the built bundles. */
export function verdictsFor(
  workspace: Workspace,
  path: string,
  dist: string,
  signal: AbortSignal,
): Promise<FileVerdicts | null> {
  const job: VerdictJob = { kind: "verdicts", snapshot: workspace.snapshot, path };
  const worker = new Worker(join(dist, "cli.js"), { workerData: job });
  signal.addEventListener("abort", () => void worker.terminate());
  return new Promise((resolve, reject) => {
    worker.once("message", resolve).once("error", reject);
    worker.once("exit", () => reject(new Cancelled()));
  });
}

/** A worker's whole life. */
export function serveVerdicts({ snapshot, path }: VerdictJob): void {
  const [check] = Workspace.from(snapshot).checks([{ path, named: true }], () => undefined);
  const verdicts: FileVerdicts | null = check?.usesApi
    ? { modules: portsIn(check).map(({ verdict }) => verdict), targets: targetVerdicts(check) }
    : null;
  parentPort?.postMessage(verdicts);
}
