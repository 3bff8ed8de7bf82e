import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hpySource, runReal } from "./real";

const HPY_MODULE = `#include <hpy.h>
HPyDef_METH(twice, "twice", HPyFunc_O)
static HPy twice_impl(HPyContext *ctx, HPy self, HPy x) { LEAK; return HPy_Add(ctx, x, x); }
static HPyDef *defines[] = {&twice, NULL};
static HPyModuleDef def = {.defines = defines};
HPy_MODINIT(m, def)
`;
const sources = [{ path: "m.c", text: HPY_MODULE }];
const script = "import m\nprint(m.twice(21))";

test.each(["universal", "hybrid", "cpython"] as const)("an extension runs in the %s ABI", (abi) => {
  expect(runReal({ sources, script, abi, flags: ["-DLEAK="] })).toMatchObject({ status: 0, stdout: "42\n" });
});

test("debug mode reports a leaked handle, and can be turned off", () => {
  const run = { sources, script, abi: "universal", flags: ["-DLEAK=HPy_Dup(ctx, x)"] } as const;
  expect(runReal(run).stderr).toContain("unclosed handle");
  expect(runReal({ ...run, debug: false }).status).toBe(0);
});

test("a compiler's error is told from a script's", () => {
  expect(runReal({ sources, script, abi: "universal" })).toMatchObject({ stage: "compile", status: 1 });
});

test("HPy's source is fetched", () => {
  expect(existsSync(join(hpySource(), "docs/porting-example/steps"))).toBe(true);
});
