import { readFileSync, rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { folderWith, lineOf } from "../workspace/folder";
import { BAD_RELEASE, CALLS_RELEASE, CELL, DEALLOC, GOOD_RELEASE, POOLED } from "../workspace/sources";
import { eventually, startServer } from "./client";

const [CREATED, CHANGED, DELETED] = [1, 2, 3];

test("a finding comes with its chain and a page on disk, follows the typing, and goes on close", async () => {
  const client = await startServer({ "a é/m.c": POOLED });
  const name = "a é/m.c";
  await client.open(name);
  const [diagnostic] = client.diagnostics(name);
  const line = lineOf(POOLED, "PyMem_Free") - 1;
  expect(diagnostic).toMatchObject({
    code: "destroy-runtime-call",
    severity: 1,
    source: "portwright",
    range: { start: { line, character: 4 } },
  });
  expect(diagnostic.relatedInformation[0].location.uri).toBe(client.uri(name));
  expect(readFileSync(new URL(diagnostic.codeDescription.href), "utf8")).toMatch(/^# destroy-runtime-call/);

  await client.replace(name, "PyMem_Free", "/* 😀 */ PyMem_Free");
  await client.checked(name);
  expect(client.diagnostics(name)[0].range.start).toEqual({ line, character: 13 });
  await client.replace(name, "PyMem_Free", "free");
  await client.checked(name);
  expect(client.codes(name)).toEqual(["allocator-mismatch"]);
  await client.replace(name, "free", "PyMem_Free");
  await client.checked(name);
  await client.close(name);
  await eventually(() => expect(client.codes(name)).toEqual([]));
  expect(client.folder.read(name)).toBe(POOLED);
});

test("an untitled buffer and an .hpy file are snippets", async () => {
  const lone = "static void Tree_dealloc(Tree *self) { Py_XDECREF(self->left); }";
  const client = await startServer({ "a.hpy": lone });
  await client.open("untitled:Untitled-1", lone);
  await client.open("a.hpy", lone, "hpy");
  expect([client.codes("untitled:Untitled-1"), client.codes("a.hpy")]).toEqual([
    ["dealloc-decref"],
    ["dealloc-decref"],
  ]);
});

test("a header follows the unsaved text of its includer", async () => {
  const client = await startServer({
    "m.c": '#include <Python.h>\n#define ON 1\n#include "cell.h"\n',
    "cell.h": `#if ON\n${DEALLOC}#endif\n`,
  });
  await client.open("m.c");
  expect(client.codes("cell.h")).toEqual(["dealloc-decref"]);
  await client.open("cell.h", undefined, "cpp");
  expect(client.codes("cell.h")).toEqual(["dealloc-decref"]);
  await client.replace("m.c", "ON 1", "ON 0");
  await eventually(() => expect(client.codes("cell.h")).toEqual([]));
});

test("a helper in another file is seen: when it appears, changes on disk, and is edited unsaved", async () => {
  const client = await startServer({ "m.c": CALLS_RELEASE });
  await client.open("m.c");
  expect(client.codes("m.c")).toEqual([]);
  client.folder.write("memory.c", BAD_RELEASE);
  await client.changedOnDisk("memory.c", CREATED);
  await eventually(() => expect(client.codes("m.c")).toEqual(["destroy-runtime-call"]));
  client.folder.write("memory.c", GOOD_RELEASE);
  await client.changedOnDisk("memory.c", CHANGED);
  await eventually(() => expect(client.codes("m.c")).toEqual([]));
  await client.open("memory.c", BAD_RELEASE);
  await eventually(() => expect(client.codes("m.c")).toEqual(["destroy-runtime-call"]));
});

test("a folder that comes or goes, and an included file of any name, take effect at once", async () => {
  const client = await startServer({
    "m.c": `#include <Python.h>\n#include "options.h"\n#ifdef ON\n${DEALLOC}#endif\n`,
  });
  const { folder } = client;
  const becomes = (codes) => eventually(() => expect(client.codes("m.c")).toEqual(codes));
  await client.open("m.c");
  folder.write("inc/options.h", '#include "options.def"\n');
  folder.write("inc/options.def", "#define ON\n");
  await client.changedOnDisk("inc", CREATED);
  await becomes(["dealloc-decref"]);
  for (const [text, codes] of [
    ["", []],
    ["#define ON\n", ["dealloc-decref"]],
  ] as const) {
    folder.write("inc/options.def", text);
    await client.changedOnDisk("inc/options.def", CHANGED);
    await becomes(codes);
  }
  rmSync(folder.path("inc"), { recursive: true });
  await client.changedOnDisk("inc", DELETED);
  await becomes([]);
});

test("each folder of a workspace has its own settings, also one that is added later", async () => {
  const client = await startServer(
    { "m.c": CELL },
    { settings: (scope) => ({ target: scope?.endsWith("second") ? ["none"] : [] }) },
  );
  const second = folderWith({ "second/m.c": CELL });
  const [uri, file] = ["second", "second/m.c"].map((name) => pathToFileURL(second.path(name)).href);
  await client.open("m.c");
  await client.open(file, CELL);
  expect(client.codes(file)).toEqual(["dealloc-decref"]);
  const event = { added: [{ name: "second", uri }], removed: [] };
  await client.connection.sendNotification("workspace/didChangeWorkspaceFolders", { event });
  await eventually(() => expect(client.codes(file)).toEqual([]));
  expect(client.codes("m.c")).toEqual(["dealloc-decref"]);
});

test("what was not checked is told apart from the diagnostics", async () => {
  const text =
    "#include <Python.h>\n#include <gone.h>\n#ifdef _WIN32\nint a;\n#endif\nvoid f(void) { int x = ; }\nvoid g(void) {}\n";
  const client = await startServer({ "m.c": text, "plain.c": "#if 0\nx\n#endif\n", "m.cpp": "#include <Python.h>\n" });
  expect(await client.open("m.c")).toMatchObject({
    state: "checked",
    functions: 2,
    skipped: [{ name: "f", line: 5 }],
    inactive: [{ start: { line: 3 } }],
    remarks: [{ line: 1, message: expect.stringContaining("gone.h was not found") }],
  });
  expect(client.codes("m.c")).toEqual([]);
  expect(await client.open("plain.c")).toMatchObject({ state: "unrelated", inactive: [] });
  expect(await client.open("m.cpp")).toMatchObject({
    state: "unchecked",
    remarks: [{ message: expect.stringContaining("C++") }],
  });
});

test("settings take effect at once, the editor's over the file's, and mistakes are shown where they are", async () => {
  const client = await startServer({ "m.c": CELL, "portwright.toml": "" }, { settings: { target: [], python: "" } });
  const severities = () =>
    client
      .diagnostics("m.c")
      .filter(({ code }) => code === "dealloc-decref")
      .map(({ severity }) => severity);
  await client.open("m.c");
  expect(severities()).toEqual([3]);

  client.folder.write("portwright.toml", 'target = "hpy"\npyton = "3.12"\n');
  await client.changedOnDisk("portwright.toml", CHANGED);
  await eventually(() => expect(severities()).toEqual([2]));
  await eventually(() => expect(client.diagnostics("portwright.toml")).toBeDefined());
  expect(client.diagnostics("portwright.toml")).toMatchObject([
    { range: { start: { line: 1 } }, message: expect.stringContaining("`python`") },
  ]);

  Object.assign(client.settings, { target: ["none"], ignore: ["leek"] });
  await client.connection.sendNotification("workspace/didChangeConfiguration", { settings: null });
  await eventually(() => expect(severities()).toEqual([]));
  expect(client.all("window/showMessage")).toMatchObject([
    { message: "portwright.ignore: unknown rule `leek`; did you mean `leak`?" },
  ]);
});

test("the server exits cleanly when it is told to", async () => {
  const client = await startServer({});
  await client.connection.sendRequest("shutdown");
  await client.connection.sendNotification("exit");
  expect(await client.exited).toBe(0);
});
