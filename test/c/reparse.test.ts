import fc from "fast-check";
import { expect, test } from "vitest";
import { parseExtension } from "../../runtime/api";
import { spanOf, tokenRange } from "../../runtime/c";
import { reparseBody, tryBody } from "../../runtime/c/reparse";
import { outline, parse, problems } from "./harness";
import { MODULE, mutation } from "./sample";

function everything(unit) {
  return {
    text: unit.main.text,
    items: unit.items.map(outline),
    tokens: unit.tokens.map((token) => `${token.text}@${spanOf(tokenRange(token)).start}`),
    globals: unit.globals.map(({ name }) => name),
    records: unit.records.map(({ tag, size }) => `${tag} ${size}`),
    inactive: unit.inactive.map(({ span }) => `${span.start}-${span.end}`).sort(),
    macros: unit.macros.map(({ token }) => token.spelling.start),
    problems: problems(unit).sort(),
  };
}

test("an edit in a body leaves the other items as they were, and uses the macros of its own time", () => {
  const unit = parse(MODULE);
  const [, untouched] = unit.functions;
  const text = MODULE.replace("calls++;", "calls += STEP;\n    Wide * 2;");
  expect(reparseBody(unit, "main.c", text)).toBe(true);
  expect(unit.functions[1]).toBe(untouched);
  expect(unit.lookup("sum").definition).toBe(unit.functions[0]);
  expect(everything(unit)).toEqual(everything(parse(text)));
});

test("a name that is declared again below, as something else, keeps its meaning in the body", () => {
  const source = (body) => `typedef int Cell;\nint f(void *p)\n{\n${body}\n}\nstatic int Cell;\n`;
  const unit = parse(source(""));
  const text = source("  return *(Cell *)p;");
  expect(reparseBody(unit, "main.c", text)).toBe(true);
  expect(unit.functions[0].errors).toEqual([]);
  expect(everything(unit)).toEqual(everything(parse(text)));
});

test("a body in a header is parsed alone too", () => {
  const unit = parse('#include "a.h"\nint g(void) { return f(); }', {
    headers: { "a.h": "int f(void)\n{\n  return 1;\n}\n" },
  });
  expect(reparseBody(unit, "a.h", "int f(void)\n{\n  return 1 +;\n}\n")).toBe(true);
  expect(unit.functions.map(({ errors }) => errors.length)).toEqual([1, 0]);
});

test("a header's body at the same offsets is not mistaken for the edited one", () => {
  const body = (name) => `int ${name}(void)\n{\n  return 1;\n}\n`;
  const headers = { "a.h": `${" ".repeat(15)}\n${body("f")}` };
  const text = `#include "a.h"\n${body("g")}`;
  const unit = parse(text, { headers });
  expect(reparseBody(unit, "main.c", text.replace("return 1", "return 2"))).toBe(true);
});

test("a body above an #include or an assert is parsed alone, with the headers of its own place", () => {
  const source = (body) =>
    `#include <assert.h>\nint f(void)\n{\n${body}\n}\n#include <limits.h>\n#include <png.h>\nvoid g(void) { assert(f()); }`;
  const unit = parseExtension({ source: { path: "main.c", text: source("") }, configuration: { python: "3.11" } });
  const body = "#if defined(INT_MAX)\nreturn 1;\n#endif\n#ifdef PNG_H\nreturn 2;\n#endif\n  f();";
  expect(reparseBody(unit, "main.c", source(body))).toBe(true);
  expect(unit.functions[0].body.statements.map(({ kind }) => kind)).toEqual(["expression"]);
});

test.each([
  ["outside a body", "static int total;", "static long total;"],
  ["a new macro", "    calls++;", "#define total 0"],
  ["an unmatched brace", "calls++;", "{ calls++;"],
  ["an unclosed comment", "calls++;", "/* calls++;"],
  ["an unclosed conditional", "#endif\n    calls", "    calls"],
])("%s is refused, and changes nothing", (_, before, after) => {
  const unit = parse(MODULE);
  expect(reparseBody(unit, "main.c", MODULE.replace(before, after))).toBe(false);
  expect(everything(unit)).toEqual(everything(parse(MODULE)));
});

const UNREAD = `/* top */
#define TWICE(x) ((x) /* in a macro */ * 2)
#ifdef ABSENT
int old(void)
{
#if 1
  return 1;
#endif
}
#endif
int a = TWICE(1); // line
int f(void)
{
  return a;
}
/* end */`;

test.each([
  [true, "top", "top\n * and more"],
  [true, "in a macro", "still in\nit"],
  [true, "// line", "/* two\nlines */ // line"],
  [true, "/* end */", "/* never closed"],
  [true, "return 1;", "return {{ 2"],
  [true, "int old(void)", "static int newer"],
  [false, "/* top */", "/* top"],
  [false, "top", "*/ int b; /*"],
  [false, "/* in a macro */", "\n"],
  [false, "TWICE(x)", "TWICE (x)"],
  [false, "int a", "inta"],
  [false, "// line", "// line \\"],
  [false, "return 1;", "return 1;\n#endif"],
  [false, "#if 1", "#define B"],
  [false, "ABSENT\nint", "ABSENT int"],
  [false, "}\n#endif\nint a", "} #endif\nint a"],
])("outside a body, an edit needs no parse (%s) if it changes %j to %j", (isKept, before, after) => {
  const unit = parse(UNREAD);
  const text = UNREAD.replace(before, after);
  expect(reparseBody(unit, "main.c", text)).toBe(isKept);
  expect(everything(unit)).toEqual(everything(parse(isKept ? text : UNREAD)));
});

test.each([
  ["a module", MODULE],
  ["comments and inactive code", UNREAD],
])("after any edits to %s, the unit equals a fresh one", (_, original) => {
  let incremental = 0;
  const property = fc.property(fc.array(mutation, { minLength: 1, maxLength: 6 }), (edits) => {
    let text = original;
    let unit = parse(text);
    for (const edit of edits) {
      text = edit(text);
      const fresh = parse(text);
      const [before, functions] = [everything(unit), unit.functions];
      const undo = tryBody(unit, "main.c", text);
      if (undo) {
        incremental++;
        undo();
        expect(everything(unit)).toEqual(before);
        expect(unit.functions.every((fn, index) => fn === functions[index])).toBe(true);
        expect(reparseBody(unit, "main.c", text)).toBe(true);
        expect(everything(unit)).toEqual(everything(fresh));
      } else unit = fresh;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 700 });
  expect(incremental).toBeGreaterThan(200);
});
