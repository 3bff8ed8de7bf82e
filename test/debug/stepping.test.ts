import { expect, test } from "vitest";
import { simulate } from "../../runtime/simulation";
import { example, lineOf } from "../workspace/folder";
import { connect } from "./client";
import { SHOP, TALLY, TWO_THREADS, VISIT } from "./modules";

const FILES = { "shop.c": SHOP, "visit.py": VISIT };
const inC = (needle) => `shop.c:${lineOf(SHOP, needle)}`;
const inScript = (needle) => `visit.py:${lineOf(VISIT, needle)}`;

test("steps go from the script into C, from there into a callback, and back out", async () => {
  const client = await connect(FILES, { asCommand: true });
  const first = await client.run({ program: "visit.py" }, () => client.breakAt("visit.py", "box.price"));
  expect(first).toBe(`breakpoint <module> ${inScript("box.price")}`);
  expect(await client.go("stepIn")).toBe(`step Box_price ${inC("int prices")}`);

  await client.breakAt("shop.c", "total += area");
  expect(await client.go("continue")).toBe(`breakpoint Box_price ${inC("total += area")}`);
  expect(await client.go("stepIn")).toBe(`step area ${inC("int product")}`);
  expect(await client.go("stepOut")).toBe(`step Box_price ${inC("CallFunction")}`);
  expect(await client.go("stepIn")).toBe(`step rate ${inScript("doubled =")}`);
  expect((await client.stack()).map(({ name, source, line }) => `${name} ${source.name}:${line}`)).toEqual([
    `rate ${inScript("doubled =")}`,
    `Box_price ${inC("CallFunction")}`,
    `<module> ${inScript("box.price")}`,
  ]);
  expect((await client.scope("Locals", 1)).total).toBe("72");
  expect(await client.go("next")).toBe(`step rate ${inScript("return doubled")}`);
  expect(await client.go("next")).toBe(`step Box_price ${inC("return result")}`);

  for (const line of ['print("price"', "for turn", 'print("turn"', "for turn"])
    expect(await client.go("next")).toBe(`step <module> ${inScript(line)}`);
  expect(client.printed("stdout")).toBe("price 144\nturn 1\n");
  expect(await client.go("continue")).toBe("terminated");
  expect(client.printed("console")).toBe(
    "Simulating shop.c with visit.py on cpython, seed 0.\nThe run finished: no findings.\n",
  );
  await client.request("disconnect");
  expect(await client.exited).toBe(0);
});

test("a macro of many statements is one step, and a loop stops at each turn", async () => {
  const client = await connect(FILES);
  await client.run({ program: "visit.py" }, () => client.breakAt("shop.c", "Py_XSETREF", "for (int i"));
  expect(await client.go("next")).toBe(`step Box_init ${inC("(Size){3, 4}")}`);
  expect(await client.go("continue")).toBe(`breakpoint Box_price ${inC("for (int i")}`);
  await client.breakAt("shop.c");
  for (const line of ["+= prices", "for (int i", "+= prices"])
    expect(await client.go("next")).toBe(`step Box_price ${inC(line)}`);
  expect(await client.value("i")).toBe("1");
});

test("a breakpoint moves to the next statement, or says why it cannot stand", async () => {
  const client = await connect({ ...FILES, "other.c": "int f(void) { return 1; }\n" });
  await client.request("launch", { program: "visit.py" });
  const placed = await client.breakAt("shop.c", "static int area", "static double tax", "    total = 0;", {
    at: "return product",
    hitCondition: "often",
  });
  expect(placed.map(({ verified, line, message }) => (verified ? line : message))).toEqual([
    lineOf(SHOP, "int product"),
    "No statement starts on this line, or after it in the same function.",
    "This branch of `#if` is not compiled.",
    "A hit count is a number, as in `3`, `>= 3` or `% 3`.",
  ]);
  expect(await client.breakAt("other.c", "return")).toMatchObject([{ message: "This file is no part of the run." }]);
});

test("conditions, hit counts, log points and functions' names choose where it stops", async () => {
  const client = await connect(FILES);
  const first = await client.run({ program: "visit.py" }, async () => {
    await client.breakAt(
      "shop.c",
      { at: "+= prices", condition: "prices[i] == TWICE(10) && self->weight > 5" },
      { at: "int product", logMessage: "{size} has {size.width * size.height}, {nothing}" },
      { at: "return result", condition: "total = 0" },
    );
    await client.breakAt(
      "visit.py",
      { at: 'print("turn"', hitCondition: "2" },
      { at: "doubled =", condition: "amount < 9" },
    );
    await client.request("setFunctionBreakpoints", { breakpoints: [{ name: "Box_dealloc" }] });
  });
  expect([first, await client.value("total")]).toEqual([`breakpoint Box_price ${inC("+= prices")}`, "10"]);
  expect(await client.go("continue")).toBe(`breakpoint Box_price ${inC("return result")}`);
  expect(client.printed("console")).toContain("{width = 3, height = 4} has 12, <`nothing` is not declared here>\n");
  expect(client.printed("console")).toContain("The condition `total = 0` cannot be worked out");
  expect([await client.go("continue"), await client.value("turn")]).toEqual([
    `breakpoint <module> ${inScript('print("turn"')}`,
    "2",
  ]);
  expect(await client.go("continue")).toBe(`breakpoint Box_dealloc ${inC("Py_CLEAR(self")}`);
});

test("an endless loop can be paused, and given a breakpoint while it runs", async () => {
  const client = await connect({ "spin.hpy": "long turns = 0;\nfor (;;) {\n    turns++;\n}\n" });
  await client.request("launch", { program: "spin.hpy" });
  await client.request("configurationDone");
  await expect(client.request("stackTrace", { threadId: 1 })).rejects.toThrow("the run is not paused");
  expect(await client.go("pause")).toMatch(/^pause <snippet> spin.hpy:[23]$/);
  await client.request("continue");
  await client.breakAt("spin.hpy", { at: "turns++", condition: "turns % 1000 == 999" });
  expect(await client.halt()).toBe("breakpoint <snippet> spin.hpy:3");
  expect((await client.scope("Locals")).turns).toMatch(/999$/);
});

test("a C file with no script beside it gets a generated scenario, which can be read and stepped", async () => {
  const client = await connect({ "ring.c": example("ring.c") });
  expect(await client.run({ program: "ring.c" }, () => client.breakAt("ring.c", "HPyField_Store"))).toMatch(
    /^breakpoint Link_join_impl ring.c/,
  );
  const { source, line } = (await client.stack()).at(-1);
  const { content } = await client.request("source", source);
  expect(content).toContain("import ring");
  await client.breakAt("ring.c");
  const [placed] = (await client.request("setBreakpoints", { source, breakpoints: [{ line: line + 1 }] })).breakpoints;
  expect(await client.go("continue")).toMatch(new RegExp(`^breakpoint .* generated scenario.py:${placed.line}$`));
});

test("each thread has its stack, and stopping and looking change nothing in a seed's schedule", async () => {
  const client = await connect({ "tally.c": TALLY, "two.py": TWO_THREADS });
  const plainly = (seed) =>
    simulate({
      sources: [{ path: "tally.c", text: TALLY }],
      scenario: { path: "two.py", text: TWO_THREADS },
      configuration: { python: "3.11" },
      runtime: "moving-gc",
      seed,
    }).stdout;
  const usual = plainly(0);
  const seed = [1, 2, 3, 4, 5].find((each) => plainly(each) !== usual);
  expect(seed).toBeDefined();

  const launch = { program: "two.py", runtime: "moving-gc", seed };
  let halt = await client.run(launch, () => client.breakAt("tally.c", { at: "total = (seen", hitCondition: "% 700" }));
  const [names, rules] = [new Set(), []];
  for (; halt !== "terminated"; halt = await client.go("continue")) {
    for (const { id, name } of (await client.request("threads")).threads)
      names.add(`${name} in ${(await client.stack(id))[0]?.name}`);
    await client.scope("Globals");
    if (halt.startsWith("exception")) rules.push((await client.problem()).exceptionId);
  }
  expect([...names]).toEqual(
    expect.arrayContaining(["main in <module>", "thread 1: work in add", "thread 2: work in add"]),
  );
  expect(client.printed("stdout")).toBe(plainly(seed));
  expect(client.printed("console")).toContain(`on moving-gc, seed ${seed}.`);
  expect(rules).toContain("data-race");
});

test.each([
  [{}, "`program` must name a C file, a worksheet or a scenario"],
  [{ program: "absent.c" }, "absent.c: cannot be read"],
  [{ program: "lone.py" }, "lone.py: imports no C module of this workspace"],
  [{ program: "helper.c" }, "there is no module to import"],
  [{ program: "shop.c", runtime: "{pypy}" }, "`{pypy}` is not a runtime"],
  [{ program: "shop.c", seed: -1 }, "`seed` must be a whole number"],
  [{ program: "shop.c", python: "2.7" }, "python: "],
  [{ program: "shop.c", scenario: 7 }, "`scenario` must be a string"],
])("the launch %j is refused with its reason", async (launch, reason) => {
  const client = await connect({ "shop.c": SHOP, "lone.py": "print(1)\n", "helper.c": "int f(void) { return 1; }\n" });
  await expect(client.request("launch", launch)).rejects.toThrow(reason);
});

test("a launch can name the module, take unsaved text, stop on entry, or not stop at all", async () => {
  const client = await connect({ "shop.c": SHOP }, { capabilities: { linesStartAt1: false } });
  const buffers = { "untitled:1": "\n__import__('sh' + 'op')\n" };
  expect(await client.run({ program: "untitled:1", module: "shop.c", buffers, stopOnEntry: true })).toBe(
    "entry <module> untitled:1:1",
  );

  const plain = await connect({ "shout.c": example("shout.c"), "shout.py": example("shout.py") });
  expect(await plain.run({ program: "shout.c", noDebug: true }, () => plain.breakAt("shout.c", "HPy_Str"))).toBe(
    "terminated",
  );
  expect(plain.printed("stderr")).toContain("error[use-after-release]");
});

test("macros come from the launch's settings, and from the C/C++ extension's", async () => {
  const client = await connect({ "sum.hpy": "int sum = 0;\nsum = OURS + THEIRS;\n" });
  await client.run({ program: "sum.hpy", define: ["OURS=40"], cppTools: { defines: ["THEIRS=2"] }, stopOnEntry: true });
  expect(await client.value("OURS + THEIRS")).toBe("42");
});
