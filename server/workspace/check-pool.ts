// Checks a folder's extensions on several threads. Each thread, this one included, takes the next share of them from a
// common counter. The results are put back in order, so they do not depend on the number of threads.
import { availableParallelism, totalmem } from "node:os";
import { setImmediate } from "node:timers/promises";
import { parentPort, Worker } from "node:worker_threads";
import { groupBy } from "./collections";
import { type Digest, digestOf } from "./digest";
import type { FixListing } from "./fix-listing";
import type { Notice } from "./problems";
import type { Request } from "./selection";
import { type Snapshot, Workspace } from "./workspace";

/** A thread starts with cold code, which takes about as long to warm as this much source takes to check. */
const CHARACTERS_PER_THREAD = 1_000_000;
/** The trees of a large extension take about this much. */
const BYTES_PER_THREAD = 2 ** 30;

export interface PoolOptions {
  readonly listing: FixListing;
  /** The script that calls `serveChecks` in a worker. */
  readonly entry: string;
  /** By default, as many as the cores, the memory and the amount of source justify. */
  readonly threads?: number;
  readonly notify: (notice: Notice) => void;
  /** Called with the files of each check as it ends, in no fixed order. */
  readonly onProgress: (files: readonly string[]) => void;
}

export interface Assignment {
  readonly kind: "checks";
  readonly snapshot: Snapshot;
  readonly wanted: readonly string[];
  readonly extensions: readonly (readonly string[])[];
  readonly listing: FixListing;
  /** The indexes of the extensions that one thread takes together. */
  readonly shares: readonly (readonly number[])[];
  /** The index of the next share that no thread has taken. */
  readonly next: Int32Array;
}

interface Outcome {
  readonly index: number;
  /** Undefined after a failure, which the notices tell. */
  readonly digest: Digest | undefined;
  readonly notices: readonly Notice[];
}

/** A digest of each check that the requests call for. A later one may repeat a finding in a shared header. */
export async function digestAll(
  workspace: Workspace,
  requests: readonly Request[],
  pool: PoolOptions,
): Promise<Digest[]> {
  const { listing, notify, onProgress } = pool;
  const planner = workspace.planner(requests, notify);
  const families = familiesOf(planner.extensions(requests));
  const extensions = families.flat();
  let counted = 0;
  const assignment: Assignment = {
    kind: "checks",
    snapshot: workspace.snapshot,
    wanted: planner.wanted,
    extensions,
    shares: families.map((family) => family.map(() => counted++)),
    listing,
    next: new Int32Array(new SharedArrayBuffer(4)),
  };
  const outcomes = new Map<number, Outcome>();
  let onComplete = (): void => undefined;
  const accept = (outcome: Outcome): void => {
    outcomes.set(outcome.index, outcome);
    onProgress(outcome.digest?.shown ?? []);
    if (outcomes.size === extensions.length) onComplete();
  };

  const threads = pool.threads ?? threadsFor(families.map(([members = []]) => planner.sizeOf(members)));
  const workers = Array.from({ length: Math.min(threads, families.length) - 1 }, () =>
    // A worker that fails ends, and its extension is checked here.
    new Worker(pool.entry, { workerData: assignment }).on("message", accept).on("error", () => undefined),
  );
  const exits = Promise.all(workers.map((worker) => new Promise((resolve) => worker.once("exit", resolve))));
  for (const outcome of work(workspace, assignment, claimed(assignment))) {
    accept(outcome);
    if (workers.length > 0) await setImmediate();
  }
  if (outcomes.size < extensions.length)
    await Promise.race([
      exits,
      new Promise<void>((resolve) => {
        onComplete = resolve;
      }),
    ]);
  for (const worker of workers) void worker.terminate();
  const lost = [...extensions.keys()].filter((index) => !outcomes.has(index));
  for (const outcome of work(workspace, assignment, lost)) accept(outcome);

  const digests: Digest[] = [];
  for (const { digest, notices } of [...outcomes.values()].sort((a, b) => a.index - b.index)) {
    notices.forEach(notify);
    if (digest) digests.push(digest);
    planner.cover(digest?.shown ?? []);
  }
  const seen = new Set<string>();
  for (const check of planner.leftovers()) {
    digests.push(digestOf(check, listing, seen));
    onProgress([...check.shown]);
  }
  return digests;
}

/** A worker's whole life. */
export function serveChecks(assignment: Assignment): void {
  const workspace = Workspace.from(assignment.snapshot);
  for (const outcome of work(workspace, assignment, claimed(assignment))) parentPort?.postMessage(outcome);
}

/** `sizes` are those of the extensions, the largest first. No thread can help with that one. */
function threadsFor(sizes: readonly number[]): number {
  const shareable = sizes.slice(1).reduce((sum, size) => sum + size, 0);
  const useful = 1 + shareable / CHARACTERS_PER_THREAD;
  return Math.max(1, Math.floor(Math.min(useful, availableParallelism(), totalmem() / BYTES_PER_THREAD)));
}

/** An extension that is mostly another's files stays on that one's thread, where they are parsed and analysed already. */
function familiesOf(extensions: readonly string[][]): string[][][] {
  const families: string[][][] = [];
  const homes = new Map<string, string[][]>();
  for (const members of extensions) {
    const shared = groupBy(members, (path) => homes.get(path));
    const [home] = [...shared].find(([family, paths]) => family && paths.length > members.length / 2) ?? [];
    const family = home ?? [];
    if (!home) families.push(family);
    family.push(members);
    for (const path of shared.get(undefined) ?? []) homes.set(path, family);
  }
  return families;
}

function* claimed({ next, shares }: Assignment): Generator<number> {
  for (let index = Atomics.add(next, 0, 1); index < shares.length; index = Atomics.add(next, 0, 1))
    yield* shares[index] ?? [];
}

/** The indexes rise, so a finding that this leaves out as seen is in an earlier outcome. */
function* work(workspace: Workspace, assignment: Assignment, indexes: Iterable<number>): Generator<Outcome> {
  const notices: Notice[] = [];
  const planner = workspace.planner([], (notice) => notices.push(notice));
  planner.want(assignment.wanted);
  const seen = new Set<string>();
  for (const index of indexes) {
    const check = planner.check(assignment.extensions[index] ?? []);
    yield { index, digest: check && digestOf(check, assignment.listing, seen), notices: notices.splice(0) };
  }
}
