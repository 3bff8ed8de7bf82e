import { expect, test } from "vitest";
import { reparseBody } from "../../runtime/c";
import { parse } from "./harness";

const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");
const doubling = (name) =>
  `#define ${name}0 1 +\n${lines(40, (n) => `#define ${name}${n + 1} ${name}${n} ${name}${n}`)}`;
const nested = (name, depth) => `${`${name}(`.repeat(depth)}a${")".repeat(depth)}`;

const MACROS = `${doubling("M")}#define TWICE(x) x x
#define WIDE(x) ${"x ".repeat(2000)}
#define QUOTE_(x) #x
#define QUOTE(x) QUOTE_(x)
#define SAME(x) x
#define OPEN { M40
#define CALLEE TWICE
`;
const LAST = "static int last(void)\n{\n    return SAME(M3 1);\n}\n";

/** The names of the functions that are sound, and of whatever holds a refused use. */
function fates({ items }) {
  const sound = items.filter(({ errors }) => errors?.length === 0).map(({ name }) => name.text);
  const lost = items.filter(({ errors, refused }) => refused || errors?.[0]?.message.startsWith("a use of"));
  return { sound, lost: lost.map(({ name, definition }) => (name ?? definition).text) };
}

test.each([
  "M40;",
  "return SAME(SAME(M40));",
  "OPEN",
  `CALLEE(${nested("TWICE", 40)});`,
  nested("WIDE", 3),
  nested("QUOTE", 40),
  nested("SAME", 450),
  "int a __attribute__((unheard_of(M40)));",
  "SAME(1, M40);",
  "\n#if M40 1\n{\n#endif",
  "SAME(\n#if 0\n#elif M40 1\n#else\n1\n#endif\n);",
  "\n#include M40",
])("a runaway use costs its function alone (%#)", (use) => {
  const unit = parse(`${MACROS}int first(void) { return 0; }\nint holder(void)\n{\n    ${use}\n}\n${LAST}`);
  expect(fates(unit)).toEqual({ sound: ["first", "last"], lost: ["holder"] });
  expect(unit.incomplete).toBeUndefined();
  expect(unit.tokens.length).toBeLessThan(100);
});

test.each([
  ["int table[] = {1, M40, 2};", ["table"]],
  ["typedef struct { int a; M40 int b; } Box;", ["Box"]],
  ["M40", ["M40"]],
  ["#if M40\n#endif\nM39\nM38", ["M40", "M39", "M38"]],
  ["int holder(M40) { return 0; }", ["holder"]],
])("outside a body, it costs its declaration alone: %j", (use, lost) => {
  expect(fates(parse(`${MACROS}${use}\n${LAST}`))).toEqual({ sound: ["last"], lost });
});

// Were each given the room of the first, twelve would use up the tokens of the whole unit.
test.each([
  ["one macro", "", () => "M40"],
  ["a macro each", lines(50, (n) => doubling(`N${n}_`)), (n) => `N${n}_40`],
])("many runaway uses, of %s, leave room for a large sound one", (_, macros, use) => {
  const large = `${doubling("L")}int large(void) { return L10 1; }\n`;
  const unit = parse(MACROS + macros + lines(50, (n) => `int f${n}(void) { ${use(n)}; }`) + large);
  expect(fates(unit).lost).toHaveLength(50);
  expect(fates(unit).sound).toEqual(["large"]);
});

test("an edit that adds or removes a runaway use is parsed afresh", () => {
  const text = (body) => `${MACROS}int f(void)\n{\n${body}\n}\n${LAST}`;
  expect(reparseBody(parse(text(" ;")), "main.c", text(" M2;"))).toBe(true);
  expect(reparseBody(parse(text(" ;")), "main.c", text("#if M40\n#endif"))).toBe(false);
  expect(reparseBody(parse(text(" M40;")), "main.c", text(" M2;"))).toBe(false);
});
