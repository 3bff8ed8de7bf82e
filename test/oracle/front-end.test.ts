import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CONSTANT_CASES, DECLARATIONS } from "../c/constant-cases";
import { PREPROCESSOR_CASES } from "../c/preprocessor-cases";
import { folderWith } from "../workspace/folder";
import { FORCED_CASES, FORCED_FILES } from "../workspace/forced-cases";
import { gccTokens } from "./gcc-front-end";
import { outputOf, withScratch } from "./real";

test.each(Object.entries(PREPROCESSOR_CASES))("gcc -E agrees: %s", (_, [source, expected]) => {
  withScratch((folder) => {
    const path = join(folder, "case.c");
    writeFileSync(path, source);
    expect(gccTokens(path, []).join(" ")).toBe(expected);
  });
});

test.each(FORCED_CASES)("gcc -E agrees: %s", (flags, expected) => {
  const cwd = folderWith(FORCED_FILES).path("build");
  const output = execFileSync("gcc", ["-E", "-P", ...flags.split(" "), "../src/m.c"], { cwd, encoding: "utf8" });
  expect(output.trim().split(/\s+/).join(" ")).toBe(expected);
});

test("the recorded constants are gcc's", () => {
  const prints = CONSTANT_CASES.map(([expression]) => `printf("%ld\\n", (long)(${expression}));`);
  const printed = withScratch((folder) => {
    const program = join(folder, "constants");
    outputOf(
      "gcc",
      ["-w", "-xc", "-", "-o", program],
      `#include <stdio.h>\n${DECLARATIONS}int main(void) { ${prints.join("\n")} }`,
    );
    return outputOf(program, []);
  });
  expect(printed.trim().split("\n").map(Number)).toEqual(CONSTANT_CASES.map(([, value]) => value));
});
