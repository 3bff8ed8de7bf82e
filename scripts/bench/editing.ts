// The rows that are measured through a language server.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { CancellationTokenSource } from "vscode-languageserver/node";
import { parseExtension } from "../../runtime/api";
import { COVERAGE, type Coverage, SIMULATE, type SimulateResult } from "../../server/protocol";
import { defaultPython } from "../../test/oracle/real";
import { medianOf, percentile, type Row, timed } from "./measure";
import { type SERVERS, Session } from "./session";
import { SIZES, type Subject, subjectOf } from "./subjects";

const EDITS = 40;
const STARTS = 5;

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
): Promise<{ first: number; all: number; edit: number; memory: number }> {
  const opened: { first: number; all: number }[] = [];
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
  const median = (figure: "first" | "all"): number =>
    percentile(
      opened.map((each) => each[figure]),
      0.5,
    );
  return { first: median("first"), all: median("all"), edit: percentile(edits, 0.95), memory };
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
    yield row("start to first diagnostics", "first", size === "large" ? 2 : undefined);
    if (size === "large" || size === "huge") yield row("start to all diagnostics", "all", undefined);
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

export async function* waiting(scratch: string): AsyncGenerator<Row> {
  const subject = subjectOf("medium", scratch);
  const lines = editedLines(subject, EDITS);
  const session = new Session("portwright", subject);
  const { connection } = session;
  await session.open();
  const typing = async (): Promise<number> => {
    const times: number[] = [];
    for (const line of lines) times.push((await session.edit(line)) + (await session.hover(line)));
    return percentile(times, 0.95);
  };
  await typing();
  const idle = await typing();

  const scenario = join(subject.folder, "endless.py");
  writeFileSync(scenario, "import _lru\nwhile True:\n    pass\n");
  const cancellation = new CancellationTokenSource();
  const request = { run: 0, uri: pathToFileURL(scenario).href, lastSource: session.uri };
  const { token } = cancellation;
  // Each run ends at the step limit, which may come before the typing is done.
  const runs = (async (): Promise<void> => {
    while (!token.isCancellationRequested) {
      await connection.sendRequest(SIMULATE, request, token).catch((error: unknown) => {
        if (!token.isCancellationRequested) throw error;
      });
    }
  })();
  const beside = await typing();
  cancellation.cancel();
  await runs;
  const work = `edit and hover during a simulation, p95, ${subject.label}`;
  yield { work, peer: "with none", ours: beside, theirs: idle, unit: "ms" };

  const other = subjectOf("huge", scratch);
  const uri = pathToFileURL(other.path).href;
  let isChecked = false;
  connection.onNotification(COVERAGE, (coverage: Coverage) => {
    isChecked ||= coverage.uri === uri;
  });
  const start = performance.now();
  void connection.sendNotification("textDocument/didOpen", {
    textDocument: { uri, languageId: "c", version: 1, text: other.text },
  });
  const waits = [await session.edit(lines[0] ?? 0)];
  while (!isChecked) {
    waits.push(await session.hover(lines[0] ?? 0));
    await setTimeout(20);
  }
  const whole = performance.now() - start;
  await session.close();
  yield {
    work: `longest wait for a hover while another file, of ${other.label}, is first checked`,
    peer: "that check",
    ours: Math.max(...waits),
    theirs: whole,
    unit: "ms",
  };
}

export async function* longSession(scratch: string): AsyncGenerator<Row> {
  for (const size of ["medium", "huge"] as const) yield await thousandEdits(subjectOf(size, scratch));
}

async function thousandEdits(subject: Subject): Promise<Row> {
  const session = new Session("portwright", subject);
  await session.open();
  const peaks: number[] = [];
  for (const [index, line] of editedLines(subject, 1000).entries()) {
    await session.edit(line);
    if (index % 25 === 24) peaks.push(session.residentMegabytes);
  }
  await session.close();
  const [theirs, ours] = [Math.max(...peaks.slice(0, 10)), Math.max(...peaks.slice(-10))];
  return {
    work: `server's memory in the last 250 of 1,000 edits, ${subject.label}`,
    peer: "the first 250",
    ours,
    theirs,
    unit: "MB",
    limit: 1.2,
  };
}
