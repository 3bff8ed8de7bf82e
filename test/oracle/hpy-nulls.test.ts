// Gives HPy_NULL to each handle parameter in turn. Where real HPy crashes the simulator must fault, and nowhere else.
import { expect, test } from "vitest";
import { apiDeclaration } from "../../runtime/api";
import { HPY_SHIMS } from "../../runtime/hpy";
import { simulate } from "../../runtime/simulation";
import { runReal } from "./real";

/** What the other parameters are given. */
const VALUES = { "const char *": '"x"', HPy_ssize_t: "0", size_t: "0", int: "0", "const HPy *": "NULL" };

/** The object for a function's other handles; `args[0]` is a list, unless a pattern says otherwise. */
const OBJECTS = [
  [/^HPy_Call(TupleDict)?$/, ["ctx->h_ListType", "HPy_NULL", "HPy_NULL"]],
  [/^HPy_CallMethodTupleDict$/, ["args[1]", "args[0]", "HPy_NULL", "HPy_NULL"]],
  [/^HPy_CallMethodTupleDict_s$/, ["args[0]", "HPy_NULL", "HPy_NULL"]],
  [/Attr/, ["self", "args[1]", "args[1]"]],
  [/^HPyErr_Set/, ["ctx->h_OSError", "args[1]", "args[1]"]],
  [/^HPy_TypeCheck|^HPyType_/, ["ctx->h_LongType", "ctx->h_LongType"]],
];

/** These need more than a list and a string to be called at all. */
const LEFT_OUT = /^HPy_(EvalCode|CallMethod)$|^HPyContextVar_Set|^HPyErr_NewException|^_HPy_Dump/;

function callsOf(name) {
  const [, result, list] = apiDeclaration("3.11", name)?.text.match(/^(.*?)\w+\(HPyContext \*ctx, (.*)\);$/) ?? [];
  const types = list?.split(", ").map((parameter) => parameter.replace(/ ?\w+$/, "")) ?? [];
  if (LEFT_OUT.test(name) || !types.every((type) => type === "HPy" || type in VALUES)) return [];
  const objects = OBJECTS.find(([pattern]) => pattern.test(name))?.[1] ?? [];
  const handles = [...types.keys()].filter((index) => types[index] === "HPy");
  return handles.map((absent) => {
    const values = types.map((type, index) =>
      index === absent ? "HPy_NULL" : (VALUES[type] ?? objects[handles.indexOf(index)] ?? "args[0]"),
    );
    const call = `${name}(ctx, ${values.join(", ")})`;
    return result === "HPy " ? `HPy_Close(ctx, ${call})` : call;
  });
}

const CALLS = [...new Set([...HPY_SHIMS.keys()].flatMap(callsOf))];

const moduleOf = (calls) => ({
  path: "m.c",
  text: `#include <hpy.h>
HPyDef_METH(run, "run", HPyFunc_VARARGS)
static HPy run_impl(HPyContext *ctx, HPy self, const HPy *args, size_t nargs) {
  switch (HPyLong_AsLong(ctx, args[2])) {
${calls.map((call, index) => `  case ${index}: ${call}; break;`).join("\n")}
  }
  return HPyErr_Occurred(ctx) ? HPy_NULL : HPy_Dup(ctx, ctx->h_None);
}
static HPyDef *defines[] = {&run, NULL};
static HPyModuleDef definition = {.defines = defines};
HPy_MODINIT(m, definition)`,
});

const ATTEMPT = `
import m
def attempt(index):
    try:
        m.run([1], "copy", index)
        print("returns", flush=True)
    except Exception as error:
        print(type(error).__name__, flush=True)
`;

const EACH_IN_A_PROCESS = `${ATTEMPT}
import os
for index in range(${CALLS.length}):
    if os.fork() == 0:
        attempt(index)
        os._exit(0)
    if os.wait()[1]:
        print("crashes", flush=True)
`;

function simulated(call) {
  const scenario = { path: "s.py", text: `${ATTEMPT}attempt(0)` };
  const { outcome, stdout, diagnostics } = simulate({
    sources: [moduleOf([call])],
    scenario,
    configuration: { python: "3.11" },
  });
  return outcome === "fault" && diagnostics[0].rule === "unchecked-null" ? "crashes" : stdout.trim();
}

test("a null handle crashes, raises or is accepted, as in real HPy", () => {
  const real = runReal({ sources: [moduleOf(CALLS)], script: EACH_IN_A_PROCESS, abi: "hybrid" });
  const expected = real.stdout.trim().split("\n");
  expect(expected, real.stderr).toHaveLength(CALLS.length);
  expect(CALLS.length).toBeGreaterThan(180);
  const differences = CALLS.map((call, index) => ({ call, real: expected[index], simulated: simulated(call) }));
  expect(
    differences.filter((each) => each.real !== each.simulated).map((each) => Object.values(each).join(" ")),
  ).toEqual([]);
});
