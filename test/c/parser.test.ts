import { describe, expect, test } from "vitest";
import { constantNumber, descendants, typeText } from "../../runtime/c";
import { CONSTANT_CASES, DECLARATIONS } from "./constant-cases";
import { parse, problems, statementKinds, written } from "./harness";

test.each(CONSTANT_CASES)("%s is %d", (expression, expected) => {
  const unit = parse(`${DECLARATIONS} long value = ${expression};`);
  expect(problems(unit)).toEqual([]);
  expect(constantNumber(unit.lookup("value").initializer)).toBe(expected);
});

test.each([
  "const char *const *x",
  "int (*x)[3]",
  "void (*x[2])(int code, ...)",
  "unsigned long long (*x(void))(double)",
  "struct s *x",
])("the declarator `%s` reads back", (declaration) => {
  expect(typeText(parse(`${declaration};`).lookup("x").type, "x")).toBe(declaration);
});

describe("initialisers", () => {
  const show = (value) =>
    value.kind === "list"
      ? `{${value.entries.map((entry) => `${entry.member?.name ?? entry.index}=${show(entry.value)}`).join(" ")}}`
      : written(value);
  const prelude = "struct p { int x, y; }; struct s { struct p a; union { int i; char c; }; char n[4]; int z; };";

  test.each([
    ['{ 1, 2, 3, "ab", 4 }', '{a={x=1 y=2} 1={i=3} n="ab" z=4}'],
    ["{ .z = 1, .a.y = 2, 3 }", "{z=1 a={y=2} 1={i=3}}"],
    ["{ .a = { 1, 2 }, .a.x = 5, .i = 1, .c = 2 }", "{a={x=5 y=2} 1={c=2}}"],
    ["{ .n[2] = 7, 8, 9 }", "{n={2=7 3=8} z=9}"],
    ["{ z: { 1 } }", "{z=1}"],
  ])("%s", (text, expected) => {
    expect(show(parse(`${prelude} struct s v = ${text};`).lookup("v").initializer)).toBe(expected);
  });
});

test("declarations of one name are one symbol, and an inner name hides a typedef", () => {
  const unit = parse(`typedef int T; static int v[]; int early(void) { return late(1); }
    static int v[] = { 1, 2 }; int late(int T) { T * v[0]; return T; }`);
  expect(problems(unit)).toEqual([]);
  expect(unit.globals.map(({ type }) => typeText(type))).toEqual(["int [2]"]);
  expect(descendants(unit.functions[0]).find(({ kind }) => kind === "name").symbol.definition).toBe(unit.functions[1]);
  expect(statementKinds(unit, "late")).toEqual(["expression", "return"]);
});

test("an old-style definition has its parameters' types", () => {
  const [definition] = parse("long f(a, b) char *a; { return b; }").functions;
  expect(definition.parameters.map(({ name, type }) => typeText(type, name))).toEqual(["char *a", "int b"]);
});

test("GNU and MSVC extensions", () => {
  const unit = parse(`
    __declspec(dllexport) unsigned __int64 __stdcall wide(void) __asm__("other");
    static void done(int *p) {}
    __attribute__((noreturn)) void die(void);
    int f(int n) {
      __label__ out;
      __attribute__((cleanup(done))) int held = n ?: 1;
      __auto_type sum = __extension__ ({ typeof(n) twice = n * 2; twice + 1L; });
      char scratch[n];
      void *next = &&out;
      switch (n) { case 1 ... 5: n++; __attribute__((fallthrough)); default: goto *next; }
      __asm__ volatile ("nop" ::: "memory");
      __try { n++; } __finally { n--; }
      out: return __atomic_add_fetch(&sum, 1, 5);
    }`);
  expect(problems(unit)).toEqual([]);
  const locals = descendants(unit.functions[1]).flatMap((node) =>
    node.kind === "declaration" ? node.declarators : [],
  );
  const local = (name) => locals.find((each) => each.name.text === name).symbol;
  expect([local("held").cleanup.name, typeText(local("sum").type), unit.lookup("die").noReturn]).toEqual([
    "done",
    "long",
    true,
  ]);
  expect(written(local("scratch").type.lengthExpression)).toBe("n");
  expect(typeText(unit.lookup("wide").type.result)).toBe("unsigned long long");
});

test("a switch with thousands of cases is not nested", () => {
  const labels = Array.from({ length: 5000 }, (_, value) => `case ${value}:`).join(" ");
  const unit = parse(`int f(int n) { switch (n) { ${labels} return 1; } return 0; }`);
  expect([problems(unit), unit.functions[0].body.statements[0].cases.length]).toEqual([[], 5000]);
});
