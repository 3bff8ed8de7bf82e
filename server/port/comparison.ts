// Compares two runs of one scenario: on a module as it was, and as it is after a port.
import type { RunResult } from "../../runtime/report";
import type { Comparison } from "../protocol/port";

/** A generated scenario prints each exception in full, and HPy words some differently. */
const EXCEPTION_TEXT = /(?<= raised \w+): .*/;
const ADDRESS = / at 0x[\da-f]+/g;
const RELEASE = "released thing ";

/**
 * The part of a generated scenario that a port must not change, with each object that it hands over saying when it
 * dies. Its misuses look for faults, and depend on what the verdict lists as changed.
 */
export function comparable(generated: string): string {
  const noisy = `class Thing(Thing):
    made = 0

    def __init__(self, **attributes):
        super().__init__(**attributes)
        Thing.made += 1
        self.number = Thing.made

    def __del__(self):
        print("${RELEASE}%d" % self.number)


`;
  return generated
    .replace(/^(import \w+ as module|module = )/m, (load) => noisy + load)
    .replace(/^misuse_\w+\(\)$/gm, "");
}

interface Seen {
  readonly lines: readonly string[];
  /** The objects that the scenario handed over, in the order of their release. */
  readonly things: readonly string[];
  readonly instances: readonly string[];
}

function seenIn(run: RunResult): Seen {
  const lines = run.stdout
    .split("\n")
    .slice(0, -1)
    .map((line) => line.replace(ADDRESS, ""));
  const things = lines.filter((line) => line.startsWith(RELEASE)).map((line) => line.replace("released ", ""));
  return {
    lines: lines.filter((line) => !line.startsWith(RELEASE)),
    things,
    instances: run.omittedEvents ? [] : instancesFreedIn(run),
  };
}

/** Why a run says nothing from some point on. */
function obstacleIn({ outcome, stop, skipped }: RunResult): string | undefined {
  return outcome === "unsupported" || outcome === "limit"
    ? (stop?.message ?? "the run did not end")
    : skipped?.[0]?.reason;
}

export function compareRuns(scenario: string, before: RunResult, after: RunResult): Comparison {
  const [was, is] = [seenIn(before), seenIn(after)];
  const answer = (result: Comparison["result"], lines: number, releases: number, detail?: string): Comparison => ({
    scenario,
    result,
    lines,
    releases,
    ...(detail ? { detail } : {}),
  });
  const describe = (at: number): string =>
    `line ${at + 1} was ${quoted(was.lines[at])}, and is ${quoted(is.lines[at])}`;
  const changed = firstDifference(
    ...([was, is].map(({ lines }) => lines.map((line) => line.replace(EXCEPTION_TEXT, ""))) as [string[], string[]]),
  );
  const agreed = changed ?? was.lines.length;

  const fault =
    before.outcome === "fault" ? `the module has a fault already: ${before.diagnostics.at(-1)?.message}` : undefined;
  const known = new Set(before.diagnostics.map(({ rule }) => rule));
  const finding = after.diagnostics.find(({ rule, severity }) => !known.has(rule) && severity !== "info");
  const obstacle = fault ?? obstacleIn(before) ?? obstacleIn(after);
  if (finding && !fault && !obstacleIn(before))
    return answer("different", agreed, 0, `afterwards the run reports \`${finding.rule}\`: ${finding.message}`);
  if (obstacle) return answer("unknown", agreed, 0, obstacle);
  if (changed !== undefined) return answer("different", agreed, 0, describe(changed));
  if (before.outcome !== after.outcome)
    return answer("different", agreed, 0, `the run ended as \`${before.outcome}\`, and now as \`${after.outcome}\``);

  // What the module leaked, the port releases.
  const orders = known.has("leak") ? [] : [[was.things, is.things] as const];
  // The trace does not follow every instance, so theirs is compared only if both runs followed as many.
  if (orders.length > 0 && was.instances.length === is.instances.length) orders.push([was.instances, is.instances]);
  for (const [old, now] of orders) {
    const at = firstDifference(old, now);
    if (at !== undefined)
      return answer(
        "different",
        agreed,
        at,
        `release ${at + 1} was of ${old[at] ?? "nothing"}, and is of ${now[at] ?? "nothing"}`,
      );
  }
  const releases = orders.reduce((sum, [order]) => sum + order.length, 0);
  const reworded = firstDifference(was.lines, is.lines);
  return reworded === undefined
    ? answer("same", agreed, releases)
    : answer("reworded", agreed, releases, describe(reworded));
}

function firstDifference(left: readonly string[], right: readonly string[]): number | undefined {
  return Array.from({ length: Math.max(left.length, right.length) }, (_, at) => at).find(
    (at) => left[at] !== right[at],
  );
}

function quoted(line: string | undefined): string {
  return line === undefined ? "missing" : JSON.stringify(line.length > 160 ? `${line.slice(0, 159)}…` : line);
}

/** Each instance of an extension's type, as that type and its number among them. */
function instancesFreedIn({ events }: RunResult): readonly string[] {
  const names = new Map<number | undefined, string>();
  const counts = new Map<string, number>();
  for (const { kind, object, type } of events) {
    if (kind !== "created" || !type?.includes(".")) continue;
    counts.set(type, (counts.get(type) ?? 0) + 1);
    names.set(object, `\`${type}\` number ${counts.get(type)}`);
  }
  return events.flatMap(({ kind, object }) => (kind === "freed" ? (names.get(object) ?? []) : []));
}
