import fc from "fast-check";
import { expect, test } from "vitest";
import { editsBetween } from "../../server/lsp/workspace-edit";
import { applyEdits } from "../../server/workspace";
import { example } from "../workspace/folder";
import { HYBRID, POOLED, pooledType } from "../workspace/sources";
import { eventually, startServer } from "./client";

const raw = (text) => text.replaceAll("PyMem_", "PyMem_Raw");
const TWO = HYBRID + pooledType("A") + pooledType("B");

test("a safe fix is preferred, and is made for the text as it was just typed", async () => {
  const client = await startServer({ "m.c": POOLED });
  await client.open("m.c");
  await client.replace("m.c", "    return 0;", "\n\n    return 0;");
  const [fix, ignore] = await client.actionsAt("m.c", "PyMem_Free");
  expect(fix).toMatchObject({
    kind: "quickfix",
    isPreferred: true,
    edit: { documentChanges: [{ textDocument: { version: 2 } }] },
  });
  expect(fix.edit.changeAnnotations).toBeUndefined();
  expect(client.textAfter("m.c", fix)).toBe(raw(POOLED).replace("    return 0;", "\n\n    return 0;"));
  expect(client.textAfter("m.c", ignore)).toContain("    // portwright: ignore[destroy-runtime-call]\n    PyMem_Free");
  expect(await client.actionsAt("m.c", "typedef")).toEqual([]);
});

test("a restructuring fix asks for a preview", async () => {
  const client = await startServer({ "m.c": example("vehicles.c") });
  await client.open("m.c");
  const [{ range }] = client.diagnostics("m.c");
  const [fix] = await client.connection.sendRequest("textDocument/codeAction", {
    textDocument: { uri: client.uri("m.c") },
    range,
    context: { diagnostics: [] },
  });
  expect(fix.isPreferred).toBe(false);
  const asks = fix.edit.documentChanges[0].edits.filter(
    ({ annotationId }) => fix.edit.changeAnnotations[annotationId].needsConfirmation,
  );
  expect(asks).toHaveLength(1);
  expect(client.textAfter("m.c", fix)).toMatch(/struct \{\n {4}Vehicle \w+;\n {4}long load;/);
});

test("a fix that cannot be made is disabled with its reason, which can also be asked for", async () => {
  // The block comes from code that cannot be seen, so its allocator cannot be changed.
  const text = POOLED.replace("PyMem_Malloc(8)", "from_a_library()");
  const client = await startServer({ "m.c": text });
  await client.open("m.c");
  const [disabled, why] = await client.actionsAt("m.c", "PyMem_Free");
  expect(disabled).toMatchObject({ disabled: { reason: expect.stringMatching(/\w/) } });
  expect(disabled.edit).toBeUndefined();
  await client.connection.sendRequest("workspace/executeCommand", why.command);
  await eventually(() => expect(client.all("window/showMessage")[0]?.message).toContain(disabled.disabled.reason));
});

test("fix all in file, from the menu and on save", async () => {
  const client = await startServer({ "m.c": TWO });
  await client.open("m.c");
  const fromMenu = (await client.actionsAt("m.c", "PyMem_Free")).find(({ title }) => title === "Fix all in file");
  const [onSave, ...others] = await client.actionsAt("m.c", "#include", ["source.fixAll"]);
  expect(others).toEqual([]);
  for (const action of [fromMenu, onSave]) {
    expect(client.textAfter("m.c", await client.connection.sendRequest("codeAction/resolve", action))).toBe(raw(TWO));
  }
});

test("a client with no optional capabilities gets plain, finished edits", async () => {
  const client = await startServer({ "m.c": TWO }, { capabilities: {} });
  await client.open("m.c");
  const actions = await client.actionsAt("m.c", "PyMem_Free");
  expect(actions.map(({ edit }) => Object.keys(edit))).toEqual([["changes"], ["changes"], ["changes"]]);
  expect(client.textAfter("m.c", actions[1])).toBe(raw(TWO));
});

test("the edits between two texts turn one into the other", () => {
  const text = fc.array(fc.constantFrom("a", "b", "\n", "\r\n", "\r")).map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, text, (before, after) => {
      expect(applyEdits(editsBetween("f", before, after), () => before).get("f") ?? before).toBe(after);
    }),
    { seed: 1 },
  );
});
