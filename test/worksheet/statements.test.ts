import { expect, test } from "vitest";
import { simulate } from "../../runtime/simulation";
import { evaluateWorksheet } from "../../server/worksheet";

function evaluate(text, limits = {}) {
  const request = {
    sources: [{ path: "sheet.hpy", text }],
    snippet: true,
    configuration: { python: "3.11" as const },
    limits,
  };
  return evaluateWorksheet(request, simulate(request).outcome);
}

/** Each line must be given what follows its `// ⇒`, and a line with no such comment nothing. */
function check(text, limits = {}) {
  const statements = evaluate(text, limits);
  const shown = text.split("\n").map((line, index) => {
    const here = statements.filter(({ endLine }) => endLine === index + 1).map(({ summary }) => summary);
    return [line.split(" // ⇒ ")[0], ...here].join(" // ⇒ ");
  });
  expect(shown.join("\n")).toBe(text);
}

test("C values show with their types", () =>
  check(`
int n = 6 * 7; // ⇒ n = 42 : int
n++; // ⇒ 42 : int · n = 43
n / 2.0; // ⇒ 21.5 : double
short sizes[3] = {1, 2}; // ⇒ sizes = {1, 2, 0} : short[3]
struct { int x; char tag[4]; } point = {n, "a\\n"}; // ⇒ point = {x = 43, tag = "a\\n"} : struct {…}
char *buffer = malloc(8); // ⇒ buffer → uninitialised : char *
strcpy(buffer, "é"); // ⇒ "é" : char * · buffer = "é"
free(buffer); // ⇒ buffer is dangling
`));

test("a worksheet of declarations alone has values too", () =>
  check("long big = 1L << 40; // ⇒ big = 1099511627776 : long"));

test("a statement shows the counts that it changes, and what it frees, raises and prints", () =>
  check(`
PyObject *item = PyLong_FromLong(1000); // ⇒ item = 1000 : PyObject *, count 1
PyObject *list = Py_BuildValue("[O]", item); // ⇒ list = [1000] : PyObject *, count 1 · item: count 2
PyObject *sum = PyNumber_Multiply(list, list); // ⇒ sum = NULL : PyObject * · raises TypeError("can't multiply sequence by non-int of type 'list'")
PyErr_Clear();
PyList_Append(list, list); // ⇒ 0 : int · list = [1000, [1000, […]]], count 2
PySequence_DelItem(list, 1); // ⇒ 0 : int · list = [1000], count 1
none = Py_NewRef(Py_None); // ⇒ None : PyObject *, shared
Py_CLEAR(list); // ⇒ item: count 1 · list = NULL · frees the list
puts("done"); // ⇒ 5 : int · prints "done"
`));

test("a handle shows as its object, with the struct of an instance", () =>
  check(`
typedef struct { long clicks; } Counter;
static HPyType_Spec spec = {.name = "m.Counter", .basicsize = sizeof(Counter)};
HPy type;
type = HPyType_FromSpec(ctx, &spec, NULL); // ⇒ <class 'm.Counter'> : HPy, count 2
Counter *data;
HPy first = HPy_New(ctx, type, &data); // ⇒ first = <m.Counter {clicks = 0}> : HPy, count 1 · type: count 3 · data → {clicks = 0}
HPy second = HPy_Dup(ctx, first); // ⇒ second = <m.Counter {clicks = 0}> : HPy, count 2
HPy_Close(ctx, first); // ⇒ first is closed · second: count 1
`));

test("a statement in a loop shows its last turn, and the loop what it changed in all", () =>
  check(`
int total = 0; // ⇒ total = 0 : int
for (int i = 1; i <= 4; i++) {
    int square = i * i; // ⇒ square = 16 : int · last of 4 turns
    switch (i) {
    case 2:
        total += square; // ⇒ 4 : int
        break;
    case 9:
        total = -1;
    }
} // ⇒ total = 4
for (int i = 0; i < 1000; i++) total++; // ⇒ total = 1004
again:
total -= 4; // ⇒ 996 : int · last of 2 turns
if (total == 1000) goto again;
`));

test("an endless loop shows an early turn", () =>
  check("int n = 0; // ⇒ n = 0 : int\nfor (;;) {\n    n += 1; // ⇒ 200 : int · turn 200 of very many\n}\nn;", {
    steps: 200_000,
  }));

test("a half-typed declaration is marked, and the rest goes on; nothing runs after a fault", () =>
  check(`
HPy one = HPyLong_FromLong(ctx, 1000); // ⇒ one = 1000 : HPy, count 1
HPy two = HPy_Add(ctx, one, ; // ⇒ not understood: expected an expression, found ';'
HPy_Close(ctx, one); // ⇒ one is closed · frees the int
HPy_Close(ctx, one);
1 + 1;
`));

test("a value lists who holds its object", () => {
  const [, , append] = evaluate(`HPy text = HPyUnicode_FromString(ctx, "ada");
HPy list = HPyList_New(ctx, 0);
HPyList_Append(ctx, list, text);`);
  expect(append.changes[0]).toMatchObject({ name: "text", value: "'ada'", type: "HPy", objectType: "str", count: 2 });
  expect(append.changes[0].owners).toEqual([expect.stringContaining("`text`"), expect.stringContaining("`list`")]);
});

test("a worksheet that is cut off in mid-statement shows nothing wrong", () => {
  const text =
    'struct P { HPy h; } p;\np.h = HPy_BuildValue(ctx, "[i]", 1);\nif (!HPy_IsNull(p.h)) { HPy_Close(ctx, p.h); }';
  const summaries = (end) => evaluate(text.slice(0, text.indexOf(end) + end.length)).map(({ summary }) => summary);
  for (const end of ["struct P {", "p.h =", '"[i']) expect(summaries(end).join()).toMatch(/^(not understood.*)?$/);
  for (const end of ["if (!", ") { HPy_Close(c"]) expect(summaries(end)[0]).toBe("[1] : HPy, count 1 · p = {h = [1]}");
  expect(summaries("p.h); }").at(-1)).toBe("p = {h = closed}");
});
