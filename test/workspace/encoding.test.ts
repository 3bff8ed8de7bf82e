import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { replaceFiles } from "../../server/workspace";
import { decode, encode } from "../../server/workspace/encoding";
import { check, portwright } from "../cli/command";
import { folderWith, lineOf } from "./folder";
import { POOLED } from "./sources";

const utf16 = (text) => Buffer.from(text, "utf16le");
const SAVED = {
  "UTF-8": (text) => Buffer.from(text),
  "UTF-8 with a mark": (text) => Buffer.from(`\ufeff${text}`),
  "UTF-16 LE": (text) => utf16(`\ufeff${text}`),
  "UTF-16 BE": (text) => utf16(`\ufeff${text}`).swap16(),
  "UTF-16 with no mark": utf16,
  "Latin-1": (text) => Buffer.from(text, "latin1"),
  CRLF: (text) => Buffer.from(text.replaceAll("\n", "\r\n")),
  CR: (text) => Buffer.from(text.replaceAll("\n", "\r")),
  "no final newline": (text) => Buffer.from(text.trimEnd()),
};

const SOURCE = POOLED.replace("    PyMem_Free", "    /* é */ PyMem_Free");

describe.each(Object.entries(SAVED))("a file saved as %s", (_name, save) => {
  test("has its finding at the same place, and a fix changes no other byte", async () => {
    const folder = folderWith({ "m.c": save(SOURCE) });
    const { diagnostics } = await check(folder);
    expect(diagnostics).toMatchObject([{ line: lineOf(SOURCE, "PyMem_Free"), column: 13 }]);
    expect((await portwright(folder.root, "check --fix")).exit).toBe(0);
    expect(folder.bytes("m.c")).toEqual(save(SOURCE.replaceAll("PyMem_", "PyMem_Raw")));
  });
});

test("whatever is accepted as text is encoded back to the same bytes", () => {
  const marks = fc.constantFrom([], [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff]);
  const pairs = fc.array(fc.tuple(fc.integer({ min: 1, max: 255 }), fc.integer({ min: 1, max: 255 })));
  fc.assert(
    fc.property(marks, pairs, (mark, body) => {
      const bytes = Buffer.from([...mark, ...body.flat()]);
      const { text, encoding } = decode(bytes);
      expect(encode(text, encoding)).toEqual(bytes);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  [Buffer.from([0x7f, 0x45, 0x4c, 0x46, 2, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0]), "it is a binary file"],
  [Buffer.from([0xff, 0xfe, 0, 0, 0x41, 0, 0, 0]), "UTF-32"],
  [Buffer.from([0xff, 0xfe, 0x41]), "its last byte is missing"],
  [Buffer.alloc(17 * 2 ** 20, " "), "larger than the limit of 16 MB"],
])("unreadable input %# is refused with its cause, and the other files are still checked", async (bytes, cause) => {
  const { exit, stderr, checked } = await check(folderWith({ "bad.c": bytes, "m.c": POOLED }));
  expect(stderr).toMatch(new RegExp(`error: bad.c: .*${cause}`));
  expect([exit, checked]).toEqual([2, ["m.c"]]);
});

describe("replacing files", () => {
  const change = (folder, name, after = "new") => ({ path: folder.path(name), before: "old", after });

  test.skipIf(process.platform === "win32")("keeps the mode, and writes through a link", () => {
    const folder = folderWith({ "real.c": "old" });
    chmodSync(folder.path("real.c"), 0o754);
    symlinkSync("real.c", folder.path("link.c"));
    replaceFiles([change(folder, "link.c")]);
    expect(folder.read("real.c")).toBe("new");
    expect(lstatSync(folder.path("link.c")).isSymbolicLink()).toBe(true);
    expect(statSync(folder.path("real.c")).mode & 0o777).toBe(0o754);
  });

  test.each([
    ["is read-only", (folder) => chmodSync(folder.path("b.c"), 0o444)],
    ["changed while", (folder) => folder.write("b.c", "edited")],
  ])("changes none if one %s", (cause, spoil) => {
    const folder = folderWith({ "a.c": "old", "b.c": "old" });
    spoil(folder);
    expect(() => replaceFiles([change(folder, "a.c"), change(folder, "b.c")])).toThrow(cause);
    expect(folder.read("a.c")).toBe("old");
    expect(readdirSync(folder.root)).toEqual(["a.c", "b.c"]);
  });

  test("refuses a character that the file's encoding lacks", () => {
    const folder = folderWith({ "a.c": Buffer.from("é", "latin1") });
    expect(() => replaceFiles([{ path: folder.path("a.c"), before: "é", after: "é→" }])).toThrow("has no `→`");
  });
});
