import { expect, test } from "vitest";
import { content } from "../../client/results/page";
import { shell } from "../../client/view/shell";

const HOSTILE = '<img src=x onerror="alert(1)"> & `</code><script>` \'"';
const range = { start: { line: 2, character: 0 }, end: { line: 2, character: 1 } };
const place = { uri: `file:///a%20b/100%25/${HOSTILE}`, label: HOSTILE, range };
const step = { message: HOSTILE, place };
const timeline = {
  cause: HOSTILE,
  threads: [0, 1].map((id) => ({ id, name: HOSTILE })),
  names: { 7: HOSTILE },
  events: [0, 1].map((thread) => ({
    ...step,
    kind: "created",
    thread,
    object: 7,
    changes: [{ object: 7, count: 1, holders: [step], freed: false }],
  })),
};
const run = {
  outcome: "exception",
  runtime: "cpython",
  python: "3.11",
  seed: 0,
  scenario: { place },
  stdout: HOSTILE,
  stderr: HOSTILE,
  stop: step,
  skipped: [step],
  findings: [{ ...step, rule: "leak", severity: "error", chain: [step], moment: { timeline: 0, event: 1 } }],
  timelines: [timeline],
  reach: { lines: 2, reached: 1, unreached: [{ function: HOSTILE, place }] },
  stories: [{ number: 1, type: HOSTILE, freed: true, events: [{ ...step, count: 0 }] }],
  objects: 1,
};
const result = { ...run, subject: HOSTILE, stale: true };
const draw = (state) => content({ title: HOSTILE, ...state });

test.each([
  { kind: "finished", result },
  { kind: "finished", result: { ...result, others: [run, { runtime: "moving-gc", refused: HOSTILE }] } },
  {
    kind: "finished",
    result: { ...result, reproduction: { rule: HOSTILE, place, happened: false, message: HOSTILE } },
  },
  { kind: "running", output: HOSTILE, progress: { message: HOSTILE, fraction: 0.5 } },
  { kind: "cancelled", output: HOSTILE },
  { kind: "failed", message: HOSTILE },
])("the user's text stays text in the $kind view", (state) => {
  const source = draw(state);
  expect(source).not.toMatch(/<img|<script|onerror="/);
  expect(source).toContain("&#60;img src=x onerror=&#34;alert(1)&#34;&#62; &#38; ");
});

test("a run with steps that could not be run does not look clean", () => {
  const finished = (skipped) => draw({ kind: "finished", result: { ...result, outcome: "ok", findings: [], skipped } });
  expect(finished(undefined)).toContain("verdict good");
  expect(finished([step])).toMatch(/verdict warning.*1 step could not be run.*Not run/s);
});

test("a link carries its place whole, however often it is decoded", () => {
  const [, query] = /command:portwright\.reveal\?([^"]*)/.exec(draw({ kind: "finished", result }));
  const once = decodeURIComponent(query.replaceAll("&#39;", "'"));
  expect([JSON.parse(once), JSON.parse(decodeURIComponent(once))]).toEqual([[place], [place]]);
});

test("the page loads nothing but its stylesheet, and runs no script but its own", () => {
  const policy = "default-src 'none'; style-src here; script-src 'nonce-once'";
  expect(shell({ stylesheets: ["page.css"], cspSource: "here", nonce: "once" })).toContain(`content="${policy}"`);
});
