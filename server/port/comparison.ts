// Compares two runs of one scenario: on a module as it was, and as it is after a port.
import type { RunResult, TraceEvent } from "../../runtime/report";
import type { Comparison } from "../protocol/port";

/** A generated scenario prints each exception in full, and the parsers of HPy and CPython word theirs differently. */
const EXCEPTION_TEXT = /(?<= raised \w+): .*/;
/** The number of objects that a collection frees depends on how the module's own types are made. */
const INCIDENTAL = /(?<=^collected )\d+| at 0x[\da-f]+/g;

export function compareRuns(scenario: string, before: RunResult, after: RunResult): Comparison {
  const [was, is] = [before, after].map(({ stdout }) =>
    stdout
      .split("\n")
      .slice(0, -1)
      .map((line) => line.replace(INCIDENTAL, "")),
  ) as [string[], string[]];
  const [released, nowReleased] = [releasesIn(before), releasesIn(after)];
  const answer = (
    result: Comparison["result"],
    detail?: string,
    lines: number = was.length,
    releases: number = 0,
  ): Comparison => ({
    scenario,
    result,
    lines,
    releases,
    ...(detail ? { detail } : {}),
  });
  const stopped = [before, after].find(
    ({ outcome }) =>
      outcome === "unsupported" || outcome === "limit" || (outcome === "fault" && before.outcome === "fault"),
  );
  const skips = (run: RunResult): string => (run.skipped ?? []).map(({ step }) => step).join();
  const isPartial = stopped !== undefined || skips(before) !== skips(after);
  const length = isPartial ? Math.min(was.length, is.length) : Math.max(was.length, is.length);
  const firstDifference = (view: (line: string | undefined) => string | undefined): number =>
    Array.from({ length }, (_, at) => at).find((at) => view(was[at]) !== view(is[at])) ?? -1;
  const describe = (at: number): string => `line ${at + 1} was ${quoted(was[at])}, and is ${quoted(is[at])}`;

  const known = new Set(before.diagnostics.map(({ rule }) => rule));
  const finding = after.diagnostics.find(({ rule, severity }) => !known.has(rule) && severity !== "info");
  if (finding && before.outcome !== "fault")
    return answer("different", `afterwards the run reports \`${finding.rule}\`: ${finding.message}`);
  const changed = firstDifference((line) => line?.replace(EXCEPTION_TEXT, ""));
  if (isPartial && (changed < 0 || skips(before) !== skips(after) || before.outcome === "fault")) {
    const skipped = [...(after.skipped ?? []), ...(before.skipped ?? [])][0]?.reason;
    const reason =
      stopped?.stop?.message ??
      (stopped ? `the module has a fault already: ${before.diagnostics.at(-1)?.message}` : skipped);
    return answer("unknown", reason, changed < 0 ? length : changed);
  }
  if (changed >= 0) return answer("different", describe(changed), changed);
  if (before.outcome !== after.outcome)
    return answer("different", `the run ended as \`${before.outcome}\`, and now as \`${after.outcome}\``);

  const reordered = released.findIndex((name, at) => name !== nowReleased[at]);
  const isComparable = released.length === nowReleased.length && !before.omittedEvents && !after.omittedEvents;
  if (isComparable && reordered >= 0)
    return answer(
      "different",
      `release ${reordered + 1} was of ${released[reordered]}, and is of ${nowReleased[reordered]}`,
    );
  const releases = isComparable ? released.length : 0;
  const reworded = firstDifference((line) => line);
  return reworded < 0
    ? answer("same", undefined, was.length, releases)
    : answer("reworded", describe(reworded), was.length, releases);
}

function quoted(line: string | undefined): string {
  return line === undefined ? "missing" : JSON.stringify(line.length > 160 ? `${line.slice(0, 159)}…` : line);
}

/** Tuples of arguments and the like come and go with the API that is used, so they are not counted. */
const BUILT_IN =
  /^(tuple|list|dict|str|bytes|int|float|type|module|function|method|cell|builtin_function_or_method|\w*iterator|\w*(Error|Exception|Iteration))$/;

/** Each instance that died, as its type and its number among the instances of that type. */
function releasesIn({ events }: RunResult): readonly string[] {
  const names = new Map<number | undefined, string>();
  const counts = new Map<string, number>();
  const nameOf = ({ object, type = "" }: TraceEvent): string => {
    if (!names.has(object)) counts.set(type, (counts.get(type) ?? 0) + 1);
    names.set(object, names.get(object) ?? `\`${type}\` number ${counts.get(type)}`);
    return names.get(object) ?? "";
  };
  return events
    .filter(({ object, type }) => object !== undefined && type !== undefined && !BUILT_IN.test(type))
    .map((event) => ({ kind: event.kind, name: nameOf(event) }))
    .flatMap(({ kind, name }) => (kind === "freed" ? [name] : []));
}
