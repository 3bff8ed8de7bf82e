import { expect, test } from "vitest";
import { descendants, editableSpan, expansionsOf, macroBodySpan, macrosOf } from "../../runtime/c";
import { spanText } from "../../runtime/report";
import { parse, written } from "./harness";

const PRELUDE = `struct s { int a; }; void use(int);
#define ONCE(x) use(x)
#define TWICE(x) use((x) + (x))
#define GET(p) (p->a)
#define BOTH(p) use(p->a); use(0)
#define OUTER(p) ONCE(p->a)
#define NAMED(n) use(p->n); use(n##_count)
int a_count;
`;

function memberIn(statement) {
  const unit = parse(`${PRELUDE}void f(struct s *p) { ${statement}; }`);
  return { unit, node: descendants(unit.functions[0]).find(({ kind }) => kind === "member") };
}

test.each([
  ["use((p)->a)", "(p)->a", "(p)->a"],
  ["ONCE(p->a)", "p->a", "p->a"],
  ["ONCE(GET(p))", "GET(p)", "GET(p)"],
  ["TWICE(p->a)", "p->a", "the macro `TWICE` uses this argument more than once"],
  ["BOTH(p)", "BOTH(p)", "the macro `BOTH` writes more than this"],
  ["OUTER(p)", "OUTER(p)", "the macro `OUTER` writes more than this"],
])("in %s, the access is shown at %s", (statement, shown, edit) => {
  const { unit, node } = memberIn(statement);
  const editable = editableSpan(unit, node);
  expect([written(node), editable.refused ?? spanText(editable)]).toEqual([shown, edit]);
});

test("an argument that is also pasted into a name cannot be edited", () => {
  const { unit, node } = memberIn("NAMED(a)");
  expect(editableSpan(unit, { first: node.last, last: node.last }).refused).toMatch(
    /`NAMED` uses this argument more than once/,
  );
});

test("a token knows the macros that wrote it, and its place in their text", () => {
  const { unit, node } = memberIn("OUTER(p); OUTER(p)");
  expect(macrosOf(node.last).map(({ macro }) => macro.name)).toEqual(["OUTER"]);
  const { span, use } = macroBodySpan(node);
  expect([spanText(span), span.file.position(span.start).line, expansionsOf(unit, use.macro).length]).toEqual([
    "p->a",
    6,
    2,
  ]);
});
