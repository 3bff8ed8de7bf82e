import { expect, test } from "vitest";
import { descendants, typeText } from "../../runtime/c";
import { parse, problems, written } from "./harness";

const SNIPPET = `
typedef struct context HPyContext;
struct { int legs; ... } Animal;
struct Spec { int size; }
int create(HPyContext *ctx, struct Spec *spec, struct Spec *list);

static Spec spec = { .size = sizeof(Animal), ... }
int made = create(ctx, spec, { { 0 } })
...
if (made) count = made + 1L;
`;

test("a snippet may leave things out", () => {
  const unit = parse(SNIPPET, { snippet: true });
  expect(problems(unit)).toEqual([]);
  expect(unit.lookup("Animal").kind).toBe("typedef");
  expect(unit.script.body.statements.map(written)).toEqual([
    "int made = create(ctx, spec, { { 0 } })",
    "if (made) count = made + 1L;",
  ]);
  const call = descendants(unit.script).find(({ kind }) => kind === "call");
  expect(call.arguments.map(({ kind }) => kind)).toEqual(["name", "address", "compound-literal"]);
  expect(call.arguments[0].symbol).toBe(unit.script.parameters[0]);
  expect(unit.globals.map(({ name, storage, type }) => `${storage} ${typeText(type, name)}`)).toEqual([
    "static struct Spec spec",
    "script int made",
    "static long count",
  ]);
});

test("a C file gets none of these liberties", () => {
  const unit = parse(SNIPPET);
  expect([unit.script, unit.lookup("Animal").kind]).toEqual([undefined, "variable"]);
  expect(problems(unit)).not.toEqual([]);
});

test("a snippet's functions have no context but their own", () => {
  const unit = parse("Tree_dealloc(Tree *self) { release(ctx); }", { snippet: true });
  const call = descendants(unit.functions[0]).find(({ kind }) => kind === "call");
  expect([unit.script, call.arguments[0].kind]).toEqual([undefined, "unknown"]);
});
