import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse, problems, statementKinds } from "./harness";
import { MODULE, mutation } from "./sample";

describe("names from a missing header", () => {
  test.each([
    ["lib_t a; lib_t *b = 0, c; const lib_t *const d;", "declaration declaration declaration"],
    ["lib_t (*callback)(int); UNUSED int e; int f UNUSED;", "declaration declaration declaration"],
    ["n = (lib_t)n + (lib_t *)p - sizeof(lib_t) * (LIB_MAX) - 1;", "expression"],
    ["p = LIB_NEW(struct s *, n); LIB_TRY(n = 1; return);", "expression expression"],
    ["LIB_EACH(p, n) { n++; }", "unknown-loop"],
    ["LIB_LOCK\nn++;\nLIB_UNLOCK(p)\nreturn;", "expression expression expression return"],
    ['p = "%" LIB_FORMAT "\\n";', "expression"],
  ])("%s", (body, kinds) => {
    const unit = parse(`void f(int n, char *p) {\n${body}\n}`);
    expect([problems(unit), statementKinds(unit, "f").join(" ")]).toEqual([[], kinds]);
  });

  test.each([
    "LIB_API lib_int f(lib_t *a, lib_t) { }",
    "static DWORD WINAPI f(void (LIB_CALL *hook)(void)) { }",
    "static LIB_INLINE int *LIB_CALL f(void) { }",
    "LibExport(int)\nf(void) { }",
    'LIB_REGISTER(a, "b")\nLIB_BEGIN\nstatic int f(void) { }',
  ])("%s", (source) => {
    const unit = parse(source);
    expect([problems(unit), unit.functions.map(({ name }) => name.text)]).toEqual([[], ["f"]]);
  });

  test("offsets are unknown past an unknown member, never guessed", () => {
    const [typed, macro] = parse("struct a { int x; lib_t y; int z; };\nstruct b {\n LIB_HEAD\n int x;\n};").records;
    expect([typed.members.map(({ offset }) => offset), typed.size]).toEqual([[0, undefined, undefined], undefined]);
    expect([macro.members.map(({ offset }) => offset), macro.partial]).toEqual([[undefined], true]);
  });
});

describe("half-typed code costs only its own function", () => {
  test.each([
    "    n = ;",
    "    n++",
    "    if (n > 0) {",
    "    }",
    "    call(n,",
    "    TWICE(n",
    '    call("unclosed',
    "    int list[] = { 1, 2",
    "    for (int i = 0; i <",
    "    self->",
  ])("%s", (line) => {
    const unit = parse(
      `#define TWICE(x) ((x) + (x))\nint before(void) { return 1; }\nint broken(int n)\n{\n${line}\n    return n;\n}\n` +
        "static int kept = 2;\nint after(void)\n{\n    return kept;\n}\n",
    );
    expect(unit.functions.map(({ name, errors }) => `${name.text} ${errors.length > 0}`)).toEqual([
      "before false",
      "broken true",
      "after false",
    ]);
    expect(unit.lookup("kept").storage).toBe("static");
  });

  test("a function whose head is broken is still named", () => {
    const [item, next] = parse("static int f(int a,, int b)\n{\n    return a;\n}\nint g;").items;
    expect([item.kind, item.definition.text, next.kind]).toEqual(["broken", "f", "declaration"]);
  });

  test("the statements round a broken one are kept", () => {
    expect(statementKinds(parse("int f(int n) { n++; n = * ; return n; }"), "f")).toEqual([
      "expression",
      "broken",
      "return",
    ]);
  });

  test.each(["static int table[] = { 1, 2,", "typedef struct {\n int a;", "int half("])("after %j", (line) => {
    expect(parse(`${line}\nstatic int after(void) { return 0; }`).functions.map(({ name }) => name.text)).toEqual([
      "after",
    ]);
  });
});

test.each([
  ["COUNT_REF COMMA p->count = 1;", "assignment"],
  ["(COUNT_REF COMMA --(p)->count);", "increment"],
  ["(COUNT_REF COMMA (p)->count++);", "increment"],
])("macros that were not found stand for nothing before an operand: %s", (statement, kind) => {
  const unit = parse(`struct s { int count; }; void f(struct s *p) { ${statement} }`);
  expect(problems(unit)).toEqual([]);
  expect(unit.functions[0].body.statements.at(-1).expression.kind).toBe(kind);
});

test.each(["(", "{", "-", "*", "if (1) ", "a = ", "a ? b : ", "(int)", "sizeof ", "a + ", "struct { ", "l: "])(
  "%j nested without end is refused, not a crash",
  (piece) => {
    const unit = parse(`int f(int a, int b) { ${piece.repeat(20_000)} a; }`);
    expect(problems(unit).some((message) => message.includes("nests more than"))).toBe(true);
  },
);

test("every prefix and mutation of a file parses, with each function inside the text", () => {
  const check = (text, snippet) => {
    for (const { last } of parse(text, { snippet }).functions)
      expect(last.spelling.end).toBeLessThanOrEqual(text.length);
  };
  for (let length = 0; length <= MODULE.length; length++) check(MODULE.slice(0, length), length % 2 === 0);
  const property = fc.property(fc.array(mutation, { maxLength: 6 }), fc.boolean(), (edits, snippet) => {
    check(
      edits.reduce((text, edit) => edit(text), MODULE),
      snippet,
    );
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
});
