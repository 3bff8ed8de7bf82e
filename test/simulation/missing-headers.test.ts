import { expect, test } from "vitest";
import { advisingOnce, simulate } from "../../runtime/simulation";
import { capi } from "../faults/modules";

const ADVICE = "The header `vec.h` was not found: add its folder with `-I`, or to the setting `portwright.include`.";

function stopOf(...texts) {
  const sources = texts.map((text, index) => ({ path: `m${index}.c`, text }));
  const scenario = { path: "s.py", text: "import m\nm.f(0)\n" };
  return simulate({ sources, scenario, configuration: { python: "3.11" } }).stop?.message;
}

const lacking = (body, before = "") => `#include "vec.h"\n${capi(before, body)}`;

test.each([
  ["a function", lacking("vec_length(1);")],
  ["a macro", lacking('printf("%d", VEC_MAX);')],
  ["a type", lacking("vec v; v.x = 1;")],
  ["a constant in an initial value", lacking('printf("%d", limits[0]);', "static int limits[] = {VEC_MAX};")],
  ["a macro that an #error asks for", lacking("", "#ifndef VEC\n#error no vectors\n#endif")],
  ["the macro that defines the module", '#include "vec.h"\nMODULE_INIT(m) { return 0; }\n'],
])("a run that stops for lack of %s names the missing header", (_, text) => {
  expect(stopOf(text)).toContain(`. ${ADVICE}`);
});

test("a header that does not bear on the stop is not named", () => {
  expect(stopOf(lacking(""))).toBeUndefined();
  expect(stopOf(lacking("fork();"))).toBe("`fork` is not modelled.");
  expect(stopOf(lacking('__asm__("rdtsc");'))).toBe("Inline assembly is not modelled.");
  expect(stopOf(capi("", "helper();"), '#include "vec.h"\n')).toBe("`helper` is defined in none of the files.");
});

test("of many headers, the first few are named", () => {
  const includes = [..."abcd"].map((name) => `#include <${name}.h>\n`).join("");
  expect(stopOf(includes + lacking("helper();"))).toContain(
    "The headers `a.h`, `b.h`, `c.h` and 2 more were not found",
  );
});

test("of the steps that one header stops, the first gives the advice", () => {
  const step = { step: "f()", reason: stopOf(lacking("helper();")) };
  expect(advisingOnce([step, step]).map(({ reason }) => reason)).toEqual([
    `\`helper\` is defined in none of the files. ${ADVICE}`,
    "`helper` is defined in none of the files.",
  ]);
});
