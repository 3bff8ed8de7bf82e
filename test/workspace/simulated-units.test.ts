import { expect, test } from "vitest";
import { hpyAbiOf, parseExtension } from "../../runtime/api";
import { SimulatedUnits } from "../../server/workspace/simulated-units";

const MAIN = `#include <assert.h>
#include "a.h"
int first(void)
{
    /* here */
    return 1;
}
int second(void)
{
    assert(first());
    return __LINE__;
}
int third(void)
{
    return VALUE;
}
`;
const HEADER = { path: "a.h", text: "#define VALUE 1\n" };

function file(text, header = HEADER, defines = []) {
  const includes = { find: ({ name }) => (name === "a.h" && header ? header : undefined) };
  return { source: { path: "m.c", text }, configuration: { python: "3.11", defines }, includes };
}

const words = ({ tokens }) => tokens.map(({ text }) => text);

test("a run sees a forced header come, and change", () => {
  const units = new SimulatedUnits();
  const valueWith = (value, forced) => {
    const plain = file("int a = VALUE;", { path: "a.h", text: `#define VALUE ${value}\n` });
    return words(units.of([{ ...plain, includes: { ...plain.includes, forced } }])[0])[3];
  };
  const forced = [{ name: "a.h", from: "flags", macrosOnly: true }];
  expect([valueWith(1, []), valueWith(1, forced), valueWith(2, forced)]).toEqual(["VALUE", "1", "2"]);
});

test("after an edit in a body the unit is kept, and every later __LINE__ is right", () => {
  const units = new SimulatedUnits();
  const [before] = units.of([file(MAIN)]);
  const third = before.functions[2];
  const edited = file(MAIN.replace("/* here */", "\n\nfirst();"));
  const [after] = units.of([edited]);
  expect(after).not.toBe(before);
  expect(after.functions[2]).toBe(third);
  expect(words(after)).toContain("13");
  expect(words(after)).toEqual(words(parseExtension(edited)));
});

const OUTSIDE = `${MAIN}int line = __LINE__;\n`;

test.each([
  ["a header's macro changes", file(MAIN), file(MAIN, { ...HEADER, text: "#define VALUE 2\n" })],
  ["a missing header appears", file(MAIN, null), file(MAIN)],
  ["another header is found", file(MAIN), file(MAIN, { path: "b/a.h", text: "#define VALUE 3\n" })],
  ["a macro is given", file(MAIN), file(MAIN, HEADER, ["NDEBUG"])],
  ["a __LINE__ outside any body moves", file(OUTSIDE), file(OUTSIDE.replace("/* here */", "\n"))],
])("the unit is as a fresh one when %s", (_, earlier, later) => {
  const units = new SimulatedUnits();
  const before = words(units.of([earlier])[0]);
  const after = words(units.of([later])[0]);
  expect(after).not.toEqual(before);
  expect(after).toEqual(words(parseExtension(later)));
});

test("the first use of the C API in a body of an HPy file changes its ABI", () => {
  const text = "#include <hpy.h>\nvoid f(void)\n{\n    /* here */\n}\n";
  const units = new SimulatedUnits();
  expect(hpyAbiOf(units.of([file(text)])[0])).toBe("universal");
  expect(hpyAbiOf(units.of([file(text.replace("/* here */", "PyErr_Clear();"))])[0])).toBe("hybrid");
});
