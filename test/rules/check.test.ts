import { expect, test } from "vitest";
import { checkUnits, defineRule, RULES, type Rule } from "../../server/rules";
import { caseFile } from "./cases";
import { OPTIONS as DEFAULTS, parse } from "./harness";
import { boxModule, destroy } from "./modules";

// The fixtures have static types, and one finding each is enough here.
const OPTIONS = { ...DEFAULTS, enabled: (rule) => rule !== "static-type" };
const capi = caseFile("dealloc-decref/bookmark_direct.bad.c");
const severities = (text: string, options = {}) =>
  checkUnits(parse(text), { ...OPTIONS, ...options }).findings.map(({ severity }) => severity);
const withCheck = (check: Rule["check"]) =>
  defineRule({ ...RULES.find(({ id }) => id === "destroy-runtime-call"), check });

test("a porting finding is information, unless the file includes hpy.h or the target was named", () => {
  expect(severities(capi)).toEqual(["info"]);
  expect(severities(capi, { targetsNamed: true })).toEqual(["warning"]);
  expect(severities(caseFile("dealloc-decref/playlist_legacy_slots.bad.c"))).toEqual(["warning"]);
});

test("a rule is off without its target, or when it is not selected; a defect needs no target", () => {
  expect(severities(capi, { targets: ["limited-api"], enabled: (rule) => rule === "dealloc-decref" })).toEqual([]);
  expect(severities(capi, { enabled: () => false })).toEqual([]);
  expect(severities(caseFile("destroy-runtime-call/scanline_pymem.bad.c"), { targets: [] })).toEqual(["error"]);
});

test("a finding names its function, and one in a struct has none", () => {
  const holder = (text: string) => checkUnits(parse(text), OPTIONS).findings[0].function;
  expect(holder(capi)).toBe("Bookmark_dealloc");
  expect(holder(caseFile("base-not-embedded/sensor_specparam.bad.c"))).toBeNull();
});

test("coverage counts the user's definitions, and lists a broken one while the rest is checked", () => {
  const text = boxModule("char *p;", `static int half(int x) { return x +; }${destroy("PyMem_Free(self->p);")}`);
  const { files, findings } = checkUnits(parse(text), OPTIONS);
  expect(files).toMatchObject([{ file: "m.c", functions: 3, skipped: [{ function: "half", line: 8 }] }]);
  expect(findings).toHaveLength(1);
});

test("a header that two units include is counted and reported once", () => {
  const files = {
    "a.c": '#include "t.h"\n',
    "b.c": '#include "t.h"\n',
    "t.h": capi.replace(/PyMODINIT_FUNC[\s\S]*/, ""),
  };
  const result = checkUnits(parse(files), OPTIONS);
  expect(result.findings.map(({ file }) => file)).toEqual(["t.h"]);
  expect(result.files.map(({ functions }) => functions)).toEqual([0, 0, 2]);
});

test("a file that has nothing to do with Python gets nothing", () => {
  const result = checkUnits(parse("void tree_dealloc(int *p) { *p = ; }"), OPTIONS);
  expect(result).toEqual({ findings: [], files: [{ file: "m.c", functions: 1, skipped: [] }] });
});

test("a failure on one function is listed, and costs only that function", () => {
  const fussy = withCheck(({ model, each }) =>
    each(
      model.program.functions,
      (fn) => fn,
      (fn) => {
        if (fn.symbol.name === "Bookmark_new") throw new Error("lost");
        return [{ at: fn.body, message: "seen" }];
      },
    ),
  );
  const { findings, files } = checkUnits(parse(capi), OPTIONS, [fussy]);
  expect(findings.map((finding) => finding.function)).toEqual(["Bookmark_dealloc", "PyInit_m"]);
  expect(files[0].skipped).toMatchObject([{ function: "Bookmark_new", reason: expect.stringContaining("lost") }]);
});

test("a rule that fails outright is listed, and the others still run", () => {
  const broken = withCheck(() => {
    throw new Error("lost");
  });
  const { findings, files } = checkUnits(parse(capi), OPTIONS, [broken, RULES[0]]);
  expect(findings).toHaveLength(1);
  expect(files[0].skipped).toMatchObject([{ reason: "the rule `destroy-runtime-call` failed: lost" }]);
});

test("no prefix of a module, as it is typed, makes a rule or a fix fail", () => {
  for (const name of ["destroy-runtime-call/subscription_saved_ctx", "base-not-embedded/stream_by_pointer"]) {
    const lines = caseFile(`${name}.bad.c`).split("\n");
    for (const index of lines.keys()) {
      for (const kept of [lines.slice(0, index), lines.toSpliced(index, 1)]) {
        const { findings, files } = checkUnits(parse(kept.join("\n")), OPTIONS);
        expect(JSON.stringify([files, findings.map((finding) => finding.fixes())])).not.toMatch(
          /failed:|could not be read/,
        );
      }
    }
  }
});
