import { expect, test, vi } from "vitest";
import { commandLineOptions, settle, verifiedFixes, Workspace } from "../../server/workspace";
import { folderWith } from "./folder";
import { HYBRID, POOLED, pooledType } from "./sources";

function checkOf(text) {
  const folder = folderWith({ "m.c": text });
  const file = folder.path("m.c");
  const workspace = new Workspace(commandLineOptions([file], folder.root, {}));
  const [check] = workspace.checks([{ path: file, named: true }], () => {});
  const replace = (old, replacement) => ({
    file,
    start: text.indexOf(old),
    end: text.indexOf(old) + old.length,
    text: replacement,
  });
  /** The real finding, offering these edits as its fix. */
  const offering = (finding, edits) => ({ ...finding, fixes: () => [{ title: "Try", safe: true, edits }] });
  return { check, file, replace, offering };
}

const UNEMBEDDED = `typedef struct { long a; } A; typedef struct { long b; } B;
static HPyType_Spec A_spec = {.name = "m.A", .basicsize = sizeof(A)}, B_spec = {.name = "m.B", .basicsize = sizeof(B)};
void make(HPyContext *ctx) {
    HPy a = HPyType_FromSpec(ctx, &A_spec, NULL);
    HPyType_SpecParam base[] = {{HPyType_SpecParam_Base, a}, {0}};
    HPy_Close(ctx, HPyType_FromSpec(ctx, &B_spec, base));
    HPy_Close(ctx, a);
}
`;

test.each([
  ["the result would not parse", ({ replace }) => [replace("PyMem_Free(", "free((")]],
  ["the finding would still stand", ({ replace }) => [replace("PyMem_Free", "PyObject_Free")]],
  [
    "it would draw a `base-not-embedded` finding",
    ({ replace }) => [replace("PyMem_Free", "(void)"), replace("static HPyDef *", `${UNEMBEDDED}static HPyDef *`)],
  ],
  ["its edits overlap", ({ replace }) => [replace("PyMem_Free", "free"), replace("Free((", "")]],
  ["outside the workspace", ({ replace }) => [{ ...replace("PyMem_Free", "free"), file: "/elsewhere/m.c" }]],
])("a fix is disabled because %s", (reason, editsOf) => {
  const setup = checkOf(POOLED);
  const finding = setup.offering(setup.check.findings[0], editsOf(setup));
  expect(verifiedFixes(setup.check, [finding]).get(finding)).toEqual([
    { title: "Try", disabled: expect.stringContaining(reason) },
  ]);
});

test("one bad fix does not take the good ones with it", () => {
  const { check, replace, offering } = checkOf(HYBRID + ["A", "B", "C"].map(pooledType).join(""));
  const [a, b, c] = check.findings;
  const verdicts = verifiedFixes(check, [a, offering(b, [replace("PyMem_Free(((B", "free(((((B")]), c]);
  expect([...verdicts.values()].map(([fix]) => "edits" in fix)).toEqual([true, false, true]);
});

test("a fix's new lines end as the file's do", () => {
  const { check, replace, offering } = checkOf(POOLED.replaceAll("\n", "\r\n"));
  const finding = offering(check.findings[0], [replace("PyMem_Free", "\n(void)")]);
  expect(verifiedFixes(check, [finding]).get(finding)[0].edits[0].text).toBe("\r\n(void)");
});

test("fixes settle on a copy, and leave the checked text alone", () => {
  const text = HYBRID + ["A", "B", "C"].map(pooledType).join("");
  const { check, file } = checkOf(text);
  const { texts, applied, settled } = settle(check, { unsafe: false });
  expect(texts.get(file)).toBe(text.replaceAll("PyMem_", "PyMem_Raw"));
  expect([applied.length, settled, check.textOf(file)]).toEqual([3, true, text]);
});

test("unsafe fixes wait to be asked for", () => {
  const { check, file } = checkOf(HYBRID + UNEMBEDDED);
  expect(settle(check, { unsafe: false }).texts.size).toBe(0);
  expect(settle(check, { unsafe: true }).texts.get(file)).toMatch(/struct \{ A \w+; long b;/);
});

test("a fix that leaves its finding standing is told from the others by one trial", () => {
  const { check, replace, offering } = checkOf(HYBRID + ["A", "B", "C"].map(pooledType).join(""));
  const [a, b, c] = check.findings;
  const survey = vi.spyOn(check, "survey");
  const verdicts = verifiedFixes(check, [a, offering(b, [replace("PyMem_Free(((B", "PyMem_Free( ((B")]), c]);
  expect([...verdicts.values()].map(([fix]) => "edits" in fix)).toEqual([true, false, true]);
  expect(survey.mock.calls.filter(([edits]) => edits)).toHaveLength(1);
});

test("a fix that draws a defect in its own function is told from many by three trials", () => {
  const leaky = (n) => `PyObject *f${n}(void)\n{\n    PyObject *x${n} = PyList_New(0);\n    return PyDict_New();\n}\n`;
  const numbers = [...Array(12).keys()];
  const { check, replace, offering } = checkOf(`#include <Python.h>\n${numbers.map(leaky).join("")}`);
  const leaks = check.findings.filter(({ rule }) => rule === "leak");
  const release = (n) => `PyList_New(0); Py_XDECREF(x${n});${n === 5 ? " Py_XDECREF(x5);" : ""}`;
  const findings = numbers.map((n) => offering(leaks[n], [replace(`x${n} = PyList_New(0);`, `x${n} = ${release(n)}`)]));
  const survey = vi.spyOn(check, "survey");
  const verdicts = [...verifiedFixes(check, findings).values()];
  expect(verdicts.map(([fix]) => "edits" in fix)).toEqual(numbers.map((n) => n !== 5));
  expect(survey.mock.calls.filter(([edits]) => edits)).toHaveLength(3);
});
