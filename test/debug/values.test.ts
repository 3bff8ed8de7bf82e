import { expect, test } from "vitest";
import { example, lineOf } from "../workspace/folder";
import { connect } from "./client";
import { SHOP, VISIT } from "./modules";

async function inPrice() {
  const client = await connect({ "shop.c": SHOP, "visit.py": VISIT });
  await client.run({ program: "visit.py" }, () => client.breakAt("shop.c", "total += area"));
  return client;
}

async function valuesOf(client, expected, depth = 0) {
  const found = {};
  for (const expression of Object.keys(expected)) found[expression] = await client.value(expression, depth);
  expect(found).toEqual(expected);
}

test("C's variables show numbers, text, arrays and structs, and an object with its count and owners", async () => {
  const client = await inPrice();
  expect(await client.scope("Locals")).toEqual({
    self: expect.stringMatching(/^count 3 · <shop.Box \{label = \['glass', 1.5\], weight = 7, .*\}>$/),
    rate: "count 2 · <function rate>",
    prices: "{10, 20, 30}",
    name: '"crate"',
    share: "0.1",
    total: "60",
    unset: "uninitialised",
  });
  expect(await client.scope("Globals")).toMatchObject({ boxes_made: "1", tax: "0.25" });
  expect(await client.parts("self")).toMatchObject({
    "[count]": "3",
    "[type]": expect.stringContaining("<class 'shop.Box'>"),
    label: "count 2 · ['glass', 1.5]",
    size: "{width = 3, height = 4}",
    fragile: "1",
    tilt: "-2",
  });
  const { "[owners]": owners } = await client.parts("self->label");
  expect(owners.split("; ").sort()).toEqual([
    expect.stringMatching(/field label .*shop.Box/),
    expect.stringMatching(/label/),
  ]);

  const { variablesReference, indexedVariables } = await client.evaluate("stock['sizes']", 1);
  const page = await client.children(variablesReference, { filter: "indexed", start: 298, count: 100 });
  expect([indexedVariables, ...page.map(({ name, value }) => `${name} ${value}`)]).toEqual([
    300,
    "[298] 298 · count 1",
    "[299] 299 · count 1",
  ]);
  await client.go("next");
  await expect(client.children(variablesReference)).rejects.toThrow("the run has moved on");
});

test("an expression is read in its frame's language, and one that could change the run is refused", async () => {
  const client = await inPrice();
  await valuesOf(client, {
    "TWICE(total) + self->size.width": "123",
    "*(1 + prices) / 8.0": "2.5",
    "(unsigned char)-total": "196",
    "name[1]": "114 'r'",
    "&prices[1]": "→ {20, 30}",
    "sizeof(Box)": "48",
    "Py_REFCNT(self->label) == 2 && rate != Py_None": "1",
    "PyList_GET_ITEM(self->label, 0)": expect.stringMatching(/^'glass'/),
    'strcmp(name, "crate")': "0",
    area: "refused: `area` is a function",
    "BoxType.tp_init": "Box_init",
    "total++": "refused: `total++` would change the run",
    "area(self->size)": "refused: to call `area` could change the run",
    "unset + 1": "refused: `unset` is uninitialised",
    "((Box *)0)->weight": "refused: `(Box *)0` is NULL",
    "prices[3]": expect.stringMatching(/^cannot be read: .*outside `prices`/),
    "total / 0": "refused: `total / 0` has no defined value",
    i: "refused: `i` is not declared here",
    "total +": expect.stringMatching(/^refused: .*expression/),
    total: "60",
  });
  await valuesOf(
    client,
    {
      "stock['first'].weight * 2 - len(label)": "12",
      "label[-1] > 1 and 'first' in stock and box is stock['first']": "True",
      "-7 // 2": "-4",
      "label[0] + '!'": "'glass!'",
      "box.price(rate)": expect.stringMatching(/^refused: .*without running code/),
      "label[2]": "refused: `label[2]`: there is no such item",
      price: "refused: `price` is not defined",
    },
    1,
  );
});

test("a handle shows as the object that it names, and a field leads on to the next", async () => {
  const client = await connect({ "ring.c": example("ring.c"), "ring.py": example("ring.py") });
  await client.run({ program: "ring.c" }, () => client.breakAt("ring.c", { at: "return HPy_Dup", hitCondition: "2" }));
  await valuesOf(client, {
    ctx: "the context",
    other: expect.stringMatching(/^count 2 · \(<ring.Link \{.*\}>, <Cargo>\)$/),
    "ctx->h_None": "ctx->h_None",
    "HPy_IsNull(self)": "0",
  });
  const self = await client.parts("self");
  expect(self.next).toBe(await client.value("other"));
  expect(self["[owners]"]).toMatch(/field .*next.* ring.Link/);
  expect((await client.evaluate("self")).type).toBe("HPy");
});

test("it stops on a fault, with its story, while the variables can still be read", async () => {
  const source = example("shout.c");
  const client = await connect({ "shout.c": source, "shout.py": example("shout.py") });
  expect(await client.run({ program: "shout.py" })).toBe(
    `exception shout_shout_impl shout.c:${lineOf(source, "snprintf")}`,
  );
  const closed = `shout.c:${lineOf(source, "HPy_Close")}`;
  expect(await client.problem()).toMatchObject({
    exceptionId: "use-after-release",
    details: { stackTrace: expect.stringContaining(closed) },
  });
  expect(await client.scope("Locals")).toMatchObject({
    text: `closed at ${closed}`,
    letters: expect.stringMatching(new RegExp(`^dangling: .*freed at ${closed}$`)),
  });
  const frames = await client.stack();
  const story = frames.slice(frames.findIndex(({ name }) => name === "How it came about"));
  expect(story.map(({ line }) => `shout.c:${line}`)).toContain(closed);
  const { valueLocationReference: locationReference } = await client.evaluate("text");
  expect(await client.request("locations", { locationReference })).toMatchObject({ line: lineOf(source, "HPy_Close") });
  expect(await client.go("continue")).toBe("terminated");
  expect(client.printed("console")).toMatch(/A fault stopped the run: 1 finding.\n$/);
});

test("a finding's story says who held the object", async () => {
  const text = `PyObject *list = Py_BuildValue("[d]", 0.5);
PyObject *item = PyList_GetItem(list, 0);
Py_DECREF(list);
PyFloat_AsDouble(item);
`;
  const client = await connect({ "late.hpy": text });
  expect(await client.run({ program: "late.hpy" })).toBe("exception <snippet> late.hpy:4");
  expect((await client.problem()).details.stackTrace).toMatch(/late.hpy:1: .*`list` held it[\s\S]*late.hpy:3: it died/);
});

test("it stops on a leak at the line that leaked, unless a comment silences it", async () => {
  const text =
    "{\n    HPyLong_FromLong(ctx, 1000); // portwright: ignore[leak] on purpose\n    HPyList_New(ctx, 0);\n}\n";
  const client = await connect({ "lost.hpy": text });
  expect(await client.run({ program: "lost.hpy" })).toBe("exception <snippet> lost.hpy:3");
  expect((await client.problem()).exceptionId).toBe("leak");
  expect(await client.go("continue")).toBe("terminated");
});

test("it stops on an uncaught exception and on what is not modelled, and on a caught one only if asked", async () => {
  const script = "import shop\ntry:\n    shop.Box()\nexcept TypeError:\n    pass\nraise KeyError('gone')\n";
  const client = await connect({ "shop.c": SHOP, "fail.py": script });
  expect(await client.run({ program: "fail.py" })).toBe("exception <module> fail.py:6");
  expect(await client.problem()).toMatchObject({ exceptionId: "KeyError", description: "KeyError('gone')" });

  const eager = await connect({ "shop.c": SHOP, "fail.py": script });
  const raised = () => eager.request("setExceptionBreakpoints", { filters: ["raised"] });
  expect(await eager.run({ program: "fail.py" }, raised)).toBe("exception <module> fail.py:3");

  const unknown = await connect({ "call.hpy": "int n = 1;\nn++;\nmissing(n);\n" });
  expect(await unknown.run({ program: "call.hpy" })).toBe("exception <snippet> call.hpy:3");
  expect((await unknown.problem()).description).toContain("`missing`");
  expect(await unknown.scope("Locals")).toMatchObject({ n: "2" });
});
