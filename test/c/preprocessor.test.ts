import { expect, test } from "vitest";
import { spanText } from "../../runtime/report";
import { parse, problems } from "./harness";
import { PREPROCESSOR_CASES } from "./preprocessor-cases";

const output = (unit) => unit.tokens.map(({ text }) => text).join(" ");

test.each(Object.entries(PREPROCESSOR_CASES))("%s", (_, [source, expected]) => {
  expect(output(parse(source))).toBe(expected);
});

test("-D defines a name as 1, or as its value", () => {
  expect(output(parse("A B F(2)", { defines: ["A", "B=x=y", "F(n)=-n"] }))).toBe("1 x = y - 2");
});

test("a guarded header is read once, and an unguarded one every time", () => {
  const headers = { "g.h": "#ifndef G\n#define G\ng\n#endif", "o.h": "#pragma once\no", "x.h": "x" };
  const unit = parse(["g.h", "o.h", "x.h"].map((name) => `#include "${name}"\n`.repeat(2)).join(""), { headers });
  expect(output(unit)).toBe("g o x x");
  expect(unit.inclusions.map(({ repeated }) => repeated)).toEqual([false, false, false, false, false, true]);
});

test("a missing header is recorded, and is no error", () => {
  const unit = parse(
    "#include <lib/a.h>\n#include LIB_B_H\n#if LIB_VERSION_ATLEAST(2, 0) && !LIB_HAS(x)\nint a;\n#endif",
  );
  expect(unit.inclusions.map(({ name, resolved }) => `${name} ${resolved}`)).toEqual([
    "lib/a.h missing",
    "LIB_B_H missing",
  ]);
  expect([output(unit), problems(unit)]).toEqual(["int a ;", []]);
});

test("code that tests for a missing header's guard is checked, as the real build has the header", () => {
  const unit = parse('#include <png.h>\n#ifdef PNG_H\nyes\n#endif\n#include "own/png.h"', {
    headers: { "own/png.h": "#ifndef PNG_H\n#define PNG_H\nown\n#endif" },
  });
  expect(output(unit)).toBe("yes own");
});

test("inactive branches keep their text", () => {
  const unit = parse("#ifdef _WIN32\nint a;\n#else\nint b;\n#endif");
  expect(unit.inactive.map(({ span }) => spanText(span))).toEqual(["int a;"]);
});

test.each([
  ["#if 1\nint a;", "this conditional has no `#endif`"],
  ["#endif", "`#endif` has no `#if`"],
  ["#if 1 +\n#endif", "cannot read this condition: it ends too soon"],
  ["#error too old", "#error too old"],
  ["#defne A", "unknown directive `#defne`"],
  ["#define F(a, b) a\nint x = F(1);", "`F` takes 2 arguments, not 1"],
])("%j is reported", (source, message) => {
  expect(problems(parse(source))).toEqual([message]);
});

test("runaway inclusion stops with a reason, keeping what came before", () => {
  const unit = parse('int kept(void) { return 0; }\n#include "a.h"', { headers: { "a.h": '#include "a.h"' } });
  expect(unit.incomplete).toBe("includes nest more than 200 deep");
  expect(unit.functions.map(({ name }) => name.text)).toEqual(["kept"]);
});
