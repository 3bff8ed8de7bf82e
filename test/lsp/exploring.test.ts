import { expect, test } from "vitest";
import { aliveAt } from "../../client/results/alive";
import { findingCommands } from "../../server/lsp/finding-commands";
import { Uris } from "../../server/lsp/places";
import { presentTimeline } from "../../server/lsp/timeline";
import { FINDING_COMMANDS, SIMULATION_RUNTIMES } from "../../server/protocol";
import { example, lineOf } from "../workspace/folder";
import { startServer } from "./client";
import { PAIRS } from "./sources";

const TICKETS = { "tickets.c": example("tickets.c"), "tickets.py": example("tickets.py") };
const WITH_COMMANDS = { initializationOptions: { commands: Object.values(FINDING_COMMANDS) } };

test("three runtimes run side by side, and a race points at its moment on another thread's lane", async () => {
  const client = await startServer(TICKETS);
  await client.open("tickets.c");
  const result = await client.simulate("tickets.c", { runtimes: SIMULATION_RUNTIMES });
  const [moving, free] = result.others;
  expect([result.findings, moving.runtime, free.python]).toEqual([[], "moving-gc", "3.14t"]);
  const [{ rule, moment, place }] = moving.findings;
  const { events, threads } = moving.timelines[moment.timeline];
  expect([rule, events[moment.event].kind, events[moment.event].place.label]).toEqual([
    "destroy-not-thread-safe",
    "finding",
    place.label,
  ]);
  expect(threads.slice(1).map(({ id }) => id)).toContain(events[moment.event].thread);

  // The third ticket is being filled in, and the first two are in the script's list.
  const [timeline] = result.timelines;
  const lastStore = timeline.events.findLastIndex(({ kind }) => kind === "field-stored");
  const tickets = aliveAt(timeline, lastStore).filter(({ object }) => /Ticket/.test(timeline.names[object]));
  expect(tickets.map(({ count, holders }) => [count, /`self`|`list`/.exec(holders[0].message)[0]]).sort()).toEqual([
    [1, "`list`"],
    [1, "`list`"],
    [1, "`self`"],
  ]);
  expect(
    aliveAt(timeline, timeline.events.length).filter(({ object }) => /Ticket/.test(timeline.names[object])),
  ).toEqual([]);

  client.settings.python = "3.14t";
  await client.connection.sendNotification("workspace/didChangeConfiguration", { settings: null });
  const { others } = await client.simulate("tickets.c", { runtimes: SIMULATION_RUNTIMES.slice(0, 2) });
  expect(others).toEqual([{ runtime: "moving-gc", refused: expect.stringContaining("has a GIL") }]);
});

test("one function is run with its failures, and the run that exposes a leak has its own timeline", async () => {
  const client = await startServer({ "pairs.c": PAIRS });
  await client.open("pairs.c");
  const subjects = await client.connection.sendRequest("portwright/subjects", { uri: client.uri("pairs.c") });
  expect(subjects.map(({ kind, name, isEntry }) => [kind, name, isEntry])).toEqual([
    ["module", "pairs", true],
    ["function", "label_of", false],
    ["function", "labelled", true],
    ["function", "first", true],
  ]);
  // This client has not said that it has the command.
  expect(JSON.stringify(await client.actionsAt("pairs.c", "PyTuple_New"))).not.toContain(FINDING_COMMANDS.simulate);
  const focus = { function: "labelled" };
  const { findings, timelines, failures, scenario } = await client.simulate("pairs.c", { focus, failEach: true });
  const leak = findings.find(({ rule }) => rule === "leak");
  expect(failures).toBeGreaterThan(0);
  expect(timelines[leak.moment.timeline].events[leak.moment.event].kind).toBe("finding");
  expect([timelines[0].cause, timelines[leak.moment.timeline].cause]).toEqual([undefined, expect.any(String)]);
  expect(scenario.text).not.toContain('call(module, "first"');
  expect(client.all("portwright/simulationProgress")).not.toEqual([]);

  // With no failures, no run takes the way out that only lack of memory leads to.
  const { reach } = await client.simulate("pairs.c", { focus });
  expect(reach.unreached.map(({ place }) => place.label)).toContain(`pairs.c:${lineOf(PAIRS, "pair == NULL") + 1}`);
  const whole = await client.connection.sendRequest("portwright/generateScenario", { uri: client.uri("pairs.c") });
  expect(whole).toMatch(/labelled.*first/s);
});

test("Simulate this says whether a finding happened, before and after it is mended", async () => {
  const client = await startServer(TICKETS, WITH_COMMANDS);
  await client.open("tickets.c");
  const commands = (await client.actionsAt("tickets.c", "spare = stub")).flatMap(({ command }) => command ?? []);
  const [, finding] = commands.find(({ command }) => command === FINDING_COMMANDS.simulate).arguments;
  const before = await client.simulate("tickets.c", { finding });
  expect(before).toMatchObject({ runtime: "moving-gc", reproduction: { happened: true } });
  expect(before.findings[before.reproduction.finding].rule).toBe("destroy-not-thread-safe");

  const [{ steps }] = commands.find(({ command }) => command === FINDING_COMMANDS.showPath).arguments;
  expect(steps.map(({ place }) => place.label)).toContain(`tickets.c:${lineOf(TICKETS["tickets.c"], "spare = stub")}`);

  await client.replace("tickets.c", "stub->next = spare;\n    spare = stub;", "free(stub);");
  expect((await client.simulate("tickets.c", { finding })).reproduction).toMatchObject({ happened: false });
});

test("no run is offered for code that is right today, and no path for a finding of one step", () => {
  const at = (line) => ({ file: "m.c", line, column: 1, endLine: line, endColumn: 2, message: "" });
  const offered = (rule, related) =>
    findingCommands({ ...at(1), rule, function: "f", related }, new Uris()).map(({ command }) => command);
  expect(offered("dealloc-decref", [at(2)])).toEqual([FINDING_COMMANDS.showPath]);
  expect(offered("leak", [at(1)])).toEqual([FINDING_COMMANDS.simulate]);
});

test("a long run keeps its ends and its findings, and what is alive stays right across the gaps", () => {
  const events = Array.from({ length: 5000 }, (_, step) => ({ step, thread: 0, kind: "collection", message: "" }));
  const about = (step, kind, object, count) => Object.assign(events[step], { kind, object, type: "m.T", count });
  about(0, "created", 1, 1);
  about(1000, "created", 2, 1);
  about(1001, "retained", 2, 2);
  about(1002, "freed", 1, 0);
  about(2500, "finding");
  const timeline = presentTimeline({ events }, new Uris());
  const gaps = timeline.events
    .filter(({ kind }) => kind === "gap")
    .map(({ message }) => Number(/\d+/.exec(message)[0]));
  expect(gaps).toHaveLength(2);
  expect(timeline.events.length - 2 + gaps[0] + gaps[1]).toBe(5000);
  const finding = timeline.events.findIndex(({ kind }) => kind === "finding");
  expect(aliveAt(timeline, finding)).toMatchObject([{ object: 2, count: 2 }]);
});
