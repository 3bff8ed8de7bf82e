import { expect, test } from "vitest";
import { apiNames } from "../../runtime/api";
import { contractOf } from "../../server/lsp/contract";
import { startServer } from "./client";
import { PAIRS } from "./sources";

test("hover on an API name gives its contract in the call's own words, and its HPy counterpart", async () => {
  const client = await startServer({
    "pairs.c": `${PAIRS}/* PyList_New */ int f(PyObject *l) { return PyList_SetItem(l, 0, g("\`[a](b)", 1)); }`,
  });
  await client.open("pairs.c");
  expect(await client.hover("pairs.c", "PyList_GetItem")).toMatch(
    /borrowed reference\*\*, valid while `items` holds it.*`HPy_GetItem_i`, which returns a handle/s,
  );
  expect(await client.hover("pairs.c", "PyTuple_SET_ITEM")).toMatch(
    /\*\*Steals\*\* `label`\..*Not in the limited API/s,
  );
  expect(await client.hover("pairs.c", "PyList_SetItem")).toContain("**Steals** argument 3, even if it fails.");
  expect(await client.hover("pairs.c", "PyList_New")).toBeUndefined();
});

test("a client that has signatures from another server can ask for none", async () => {
  for (const [initializationOptions, start] of [
    [{}, /^```c\nPyObject \* ?PyList_GetItem\(/],
    [{ signatures: false }, /^- Returns/],
  ] as const) {
    const client = await startServer({ "pairs.c": PAIRS }, { initializationOptions });
    await client.open("pairs.c");
    expect(await client.hover("pairs.c", "PyList_GetItem")).toMatch(start);
  }
});

test("hover on a variable says what it holds there, and hints mark what is new, borrowed and stolen", async () => {
  const client = await startServer({
    "pairs.c": `${PAIRS}static void drop(PyObject *o) { PyObject *s = PyObject_Str(o); if (!s) return; Py_DECREF(s); use(s); }`,
  });
  await client.open("pairs.c");
  expect(await client.hover("pairs.c", "pair, 0")).toMatch(/`pair`: \*\*Owned\*\*.*`PyTuple_New`/);
  expect(await client.hover("pairs.c", "head);")).toContain("**Borrowed** from `items`");
  expect(await client.hover("pairs.c", "s); }")).toContain("**Released** by `Py_DECREF`");

  const lines = PAIRS.split("\n");
  const range = { start: { line: 7, character: 0 }, end: { line: 27, character: 0 } };
  const hints = await client.connection.sendRequest("textDocument/inlayHint", {
    textDocument: { uri: client.uri("pairs.c") },
    range,
  });
  expect(
    hints.map(({ label, position }) => `${label} ${/\w+/.exec(lines[position.line].slice(position.character))}`),
  ).toEqual([
    "new PyTuple_New",
    "new label_of",
    "stolen label",
    "stolen Py_NewRef",
    "borrowed PyList_GetItem",
    "new PyObject_Str",
  ]);
});

test.each([
  ["PyModule_AddObject", "3.11", "but only if it succeeds"],
  ["PyDict_GetItemRef", "3.11", "**Not in Python 3.11.** New in 3.13."],
  ["PyUnicode_AsUnicode", "3.11", "Removed in 3.12."],
  ["PyLong_AsLong", "3.11", "which is also a valid result"],
  ["HPy_GetItem", "3.11", "a **new handle**, which the caller must close"],
])("the contract of %s", (name, python, words) => {
  expect(contractOf(name, python, [])).toContain(words);
});

test("every contract can be put into words, and the C library is left to the C tooling", () => {
  const all = ["capi", "hpy"]
    .flatMap((family) => apiNames("3.14", family))
    .flatMap((name) => contractOf(name, "3.14", []) ?? []);
  expect(all.length).toBeGreaterThan(1000);
  expect(all.filter((text) => /undefined|NaN|Infinity/.test(text))).toEqual([]);
  expect(contractOf("malloc", "3.14", [])).toBeUndefined();
});
