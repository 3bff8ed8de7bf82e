import { expect, test } from "vitest";
import { CancellationTokenSource, LSPErrorCodes } from "vscode-languageserver/node";
import { example, lineOf } from "../workspace/folder";
import { LONG_LOOP, POOLED } from "../workspace/sources";
import { eventually, startServer } from "./client";

const examples = (...names) => Object.fromEntries(names.map((name) => [name, example(name)]));
const simulated = (client, name) =>
  client.diagnostics(name)?.filter(({ source }) => source === "portwright simulation");

test("a file runs the scenario beside it, and each object gets its story", async () => {
  const client = await startServer(examples("ring.c", "ring.py"));
  await client.open("ring.c");
  const result = await client.simulate("ring.c");
  expect(result).toMatchObject({
    outcome: "ok",
    subject: "ring.c",
    scenario: { place: { label: "ring.py" } },
    findings: [],
    stale: false,
  });
  expect(
    client
      .all("portwright/simulationOutput")
      .map(({ text }) => text)
      .join(""),
  ).toBe(result.stdout);
  const links = result.stories.filter(({ type }) => type.endsWith("Link"));
  expect(links.map(({ freed }) => freed)).toEqual([true, true]);
  expect(links[0].events.map(({ place }) => place?.label)).toContain(
    `ring.c:${lineOf(example("ring.c"), "HPyField_Store")}`,
  );
});

test("with no scenario, one is made from the module", async () => {
  const client = await startServer(examples("ring.c"));
  const { outcome, scenario, stories } = await client.simulate("ring.c");
  expect([outcome, scenario.place.uri]).toEqual(["ok", "portwright-scenario:/generated-scenario.py"]);
  expect(scenario.text).toContain("import ring");
  expect(stories.some(({ type }) => type.endsWith("Link"))).toBe(true);
});

test("an unsaved scenario finds the module that it imports", async () => {
  const client = await startServer({ "src/a.c": example("ring.c"), "src/b.c": example("shout.c"), "try.py": "" });
  await client.open("try.py", "import ring\nprint(ring.Link().next)\n");
  expect(await client.simulate("try.py")).toMatchObject({ outcome: "ok", subject: "a.c", stdout: "None\n" });
  await client.open("untitled:Untitled-1", "print(1)", "python");
  await expect(client.simulate("untitled:Untitled-1")).rejects.toThrow("imports no C module");
  expect(await client.simulate("untitled:Untitled-1", { lastSource: client.uri("src/b.c") })).toMatchObject({
    stdout: "1\n",
  });
});

test("a fault stands on its line until the file is edited", async () => {
  const client = await startServer(examples("shout.c", "shout.py"));
  await client.open("shout.c");
  expect((await client.simulate("shout.c")).outcome).toBe("fault");
  const line = lineOf(example("shout.c"), "snprintf(") - 1;
  expect(simulated(client, "shout.c")).toMatchObject([{ code: "use-after-release", range: { start: { line } } }]);
  await client.replace("shout.c", "loud[64]", "loud[65]");
  await client.checked("shout.c");
  expect(simulated(client, "shout.c")).toEqual([]);
  expect(client.all("portwright/simulationStale")).toMatchObject([{ run: 1 }]);
});

test("a selection is a snippet, and keeps the file's lines and columns", async () => {
  const text = 'this is not C\nnor this printf("in\\n");\nint zero = 0; int n = 1 / zero;\nprintf("out\\n");\n';
  const client = await startServer({ "m.c": text });
  await client.open("m.c");
  const selection = { start: { line: 1, character: 9 }, end: { line: 3, character: 0 } };
  const { outcome, stdout, findings } = await client.simulate("m.c", { selection });
  expect([outcome, stdout]).toEqual(["fault", "in\n"]);
  expect(findings).toMatchObject([{ rule: "undefined-behaviour", place: { label: "m.c:3" } }]);
  expect(simulated(client, "m.c")).toHaveLength(1);
});

test("checking goes on during a run, which can be cancelled, and the next run works", async () => {
  const client = await startServer({
    "loop.hpy": `printf("started\\n"); fflush(stdout);\n${LONG_LOOP}\n`,
    "m.c": POOLED,
    ...examples("counter.hpy"),
  });
  const cancellation = new CancellationTokenSource();
  const running = client.simulate("loop.hpy", {}, cancellation.token).catch((error) => error);
  await eventually(() => expect(client.all("portwright/simulationOutput")).toHaveLength(1));
  await client.open("m.c");
  cancellation.cancel();
  expect((await running).code).toBe(LSPErrorCodes.RequestCancelled);
  expect((await client.simulate("counter.hpy")).outcome).toBe("ok");
});
