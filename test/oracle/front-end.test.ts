import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CONSTANT_CASES, DECLARATIONS } from "../c/constant-cases";
import { PREPROCESSOR_CASES } from "../c/preprocessor-cases";
import { gccTokens } from "./gcc-front-end";
import { outputOf, withScratch } from "./real";

test.each(Object.entries(PREPROCESSOR_CASES))("gcc -E agrees: %s", (_, [source, expected]) => {
  withScratch((folder) => {
    const path = join(folder, "case.c");
    writeFileSync(path, source);
    expect(gccTokens(path, []).join(" ")).toBe(expected);
  });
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
