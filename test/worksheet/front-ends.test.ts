import { expect, test } from "vitest";
import { CancellationTokenSource } from "vscode-languageserver/node";
import { WORKSHEET, type WorksheetResult } from "../../server/protocol/worksheet";
import { portwright } from "../cli/command";
import { eventually, startServer } from "../lsp/client";
import { folderWith } from "../workspace/folder";
import { LONG_LOOP } from "../workspace/sources";

const SHEET = `HPy text = HPyUnicode_FromString(ctx, "ada");
HPy_Close(ctx,
          text);
`;

test("`run` shows each statement beside its source, in text and in JSON", async () => {
  const { root } = folderWith({ "sheet.hpy": SHEET });
  const [text, json] = await Promise.all(
    ["text", "json"].map((format) => portwright(root, `run sheet.hpy --format ${format}`)),
  );
  expect(text.stdout.split("\n").slice(0, 3)).toEqual([
    `1 | HPy text = HPyUnicode_FromString(ctx, "ada");  ⇒ text = 'ada' : HPy, count 1`,
    "2 | HPy_Close(ctx,",
    "3 |           text);                               ⇒ text is closed · frees the str",
  ]);
  expect(JSON.parse(json.stdout).statements).toMatchObject([
    {
      file: "sheet.hpy",
      line: 1,
      values: [{ name: "text", value: "'ada'", type: "HPy", objectType: "str", count: 1 }],
    },
    { line: 2, endLine: 3, values: [], freed: ["str"], times: 1 },
  ]);
});

test("the server evaluates the buffer, puts findings in place until the next edit, and can be cancelled", async () => {
  const client = await startServer({ "sheet.hpy": "" });
  const evaluate = (token = new CancellationTokenSource().token) =>
    client.connection.sendRequest<WorksheetResult>(WORKSHEET, { uri: client.uri("sheet.hpy") }, token);
  const fromRun = () => client.diagnostics("sheet.hpy").filter(({ source }) => source === "portwright worksheet");
  await client.open("sheet.hpy", `${SHEET}HPy_Length(ctx, text);\n`, "hpy");
  expect(await evaluate()).toMatchObject({
    version: 1,
    stoppedAt: 3,
    lines: [
      { line: 0, kind: "value", detail: expect.stringContaining("held by the handle text") },
      { line: 2, kind: "value" },
      { line: 3, kind: "error", text: "use-after-release: the handle text is used after it was closed" },
    ],
  });
  expect(fromRun()).toMatchObject([{ code: "use-after-release", range: { start: { line: 3 } } }]);

  await client.replace("sheet.hpy", "HPy_Length(ctx, text);", LONG_LOOP);
  await eventually(() => expect(fromRun()).toEqual([]));
  await client.checked("sheet.hpy");
  const cancellation = new CancellationTokenSource();
  const endless = evaluate(cancellation.token);
  // Once a later request is answered, the evaluation has begun.
  await client.hover("sheet.hpy", "for");
  cancellation.cancel();
  await expect(endless).rejects.toThrow("cancelled");

  await client.replace("sheet.hpy", LONG_LOOP, "HPy_Len(ctx");
  expect((await evaluate()).lines.at(-1)).toMatchObject({ line: 3, kind: "note" });
  expect(fromRun()).toEqual([]);
});
