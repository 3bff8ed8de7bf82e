// The rows that are measured through a language server.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseExtension } from "../../runtime/api";
import { SIMULATE, type SimulateResult } from "../../server/protocol";
import { defaultPython } from "../../test/oracle/real";
import { medianOf, percentile, type Row, timed } from "./measure";
import { type SERVERS, Session } from "./session";
import { SIZES, type Subject, subjectOf } from "./subjects";

const EDITS = 40;
const STARTS = 3;

const SCENARIO = `from _lru import LRU
cache = LRU(5)
for key in range(20):
    cache[key] = str(key)
print(cache.keys(), cache.get(19))
`;

/** The first line of one body after another, spread over the file. */
function editedLines({ path, text }: Subject, count: number): number[] {
  const unit = parseExtension({ source: { path, text }, configuration: { python: "3.11" } });
  const lines = unit.functions
    .map(({ body }) => body.first.spelling)
    .filter(({ file, end }) => file === unit.main && /[\r\n]/.test(text.charAt(end)))
    .map(({ start }) => unit.main.position(start).line);
  return Array.from({ length: count }, (_, index) => lines[(index * 37) % lines.length] ?? 0);
}

async function typeIn(
  server: keyof typeof SERVERS,
  subject: Subject,
  starts: number,
): Promise<{ start: number; edit: number; memory: number }> {
  const opened: number[] = [];
  while (opened.length < starts - 1) {
    const earlier = new Session(server, subject);
    opened.push(await earlier.open());
    await earlier.close();
  }
  const lines = editedLines(subject, EDITS);
  const session = new Session(server, subject);
  opened.push(await session.open());
  const edits: number[] = [];
  for (const line of lines) edits.push(await session.edit(line));
  const memory = session.residentMegabytes;
  await session.close();
  return { start: percentile(opened, 0.5), edit: percentile(edits, 0.95), memory };
}

export async function* editing(scratch: string): AsyncGenerator<Row> {
  for (const size of SIZES) {
    const subject = subjectOf(size, scratch);
    const starts = size === "huge" ? 1 : STARTS;
    const [ours, theirs] = [await typeIn("portwright", subject, starts), await typeIn("clangd", subject, starts)];
    const row = (work: string, figure: keyof typeof ours, limit: number | undefined): Row => ({
      work: `${work}, ${subject.label}`,
      peer: "clangd",
      ours: ours[figure],
      theirs: theirs[figure],
      unit: figure === "memory" ? "MB" : "ms",
      limit,
    });
    yield row("edit to diagnostics, p95", "edit", size === "large" || size === "huge" ? 0.5 : undefined);
    yield row("start to first diagnostics", "start", size === "large" ? 2 : undefined);
    yield row("server's memory", "memory", size === "large" ? 1.5 : undefined);
  }
}

export async function* simulating(scratch: string): AsyncGenerator<Row> {
  const subject = subjectOf("medium", scratch);
  const { folder, path, flags, label } = subject;
  const scenario = join(folder, "scenario.py");
  writeFileSync(scenario, SCENARIO);
  const session = new Session("portwright", subject);
  await session.open();
  const times: number[] = [];
  for (const [run, line] of editedLines(subject, EDITS).entries()) {
    const start = performance.now();
    const edited = session.edit(line);
    const request = { run, uri: pathToFileURL(scenario).href, lastSource: session.uri };
    const { outcome, stdout } = await session.connection.sendRequest<SimulateResult>(SIMULATE, request);
    times.push(performance.now() - start);
    await edited;
    if (outcome !== "ok" || stdout !== "[19, 18, 17, 16, 15] 19\n")
      throw new Error(`the simulation gave ${outcome}: ${stdout}`);
  }
  await session.close();
  const theirs = medianOf(
    5,
    () =>
      timed("gcc", ["-O0", "-shared", "-fPIC", ...flags, path, "-o", "_lru.so"], folder) +
      timed(defaultPython().executable, [scenario], folder),
  );
  const ours = percentile(times.slice(EDITS / 2), 0.5);
  yield {
    work: `edit to simulation result, ${label}`,
    peer: "gcc -O0 and import",
    ours,
    theirs,
    unit: "ms",
    limit: 1 / 3,
  };
}

export async function* longSession(scratch: string): AsyncGenerator<Row> {
  const subject = subjectOf("medium", scratch);
  const session = new Session("portwright", subject);
  await session.open();
  const peaks: number[] = [];
  for (const [index, line] of editedLines(subject, 1000).entries()) {
    await session.edit(line);
    if (index % 25 === 24) peaks.push(session.residentMegabytes);
  }
  await session.close();
  const [theirs, ours] = [Math.max(...peaks.slice(0, 10)), Math.max(...peaks.slice(-10))];
  yield {
    work: `server's memory in the last 250 of 1,000 edits, ${subject.label}`,
    peer: "the first 250",
    ours,
    theirs,
    unit: "MB",
    limit: 1.2,
  };
}
