import { expect, test, vi } from "vitest";
import { apiDeclaration, apiNames } from "../../runtime/api";
import { HPY_SHIMS } from "../../runtime/hpy";
import { simulate } from "../../runtime/simulation";
import { EXTENSION_SCENARIOS } from "../simulation/recorded";

const declared = (name) => apiDeclaration("3.11", name);

test("every function of HPy has a shim", () => {
  const functions = apiNames("3.11", "hpy").filter((name) => declared(name)?.kind === "function");
  // Only a trampoline calls this, and the built-in macros write none.
  expect(functions.filter((name) => !HPY_SHIMS.has(name))).toEqual(["_HPy_CallRealFunctionFromTrampoline"]);
});

test("every shim reads as many arguments as its declaration has", () => {
  const wrong = [...HPY_SHIMS].filter(([name, { parameters, takesContext }]) => {
    const list = declared(name)
      .text.match(/\((.*)\);$/)[1]
      .split(",");
    return (
      list.length !== parameters.length + Number(takesContext) || (takesContext && !list[0].includes("HPyContext"))
    );
  });
  expect(wrong.map(([name]) => name)).toEqual([]);
});

test("the scenarios recorded from real HPy reach every shim", () => {
  const spies = [...new Set(HPY_SHIMS.values())].map((shim) => vi.spyOn(shim, "body"));
  for (const { sources, scenario, python } of EXTENSION_SCENARIOS.filter(({ name }) => name.startsWith("hpy_"))) {
    simulate({ sources, scenario, configuration: { python } });
  }
  const reached = new Set(spies.flatMap((spy) => spy.mock.calls.map(([caller]) => caller.name)));
  vi.restoreAllMocks();
  // It ends the process, so it is among the mistakes.
  expect([...HPY_SHIMS.keys()].filter((name) => !reached.has(name))).toEqual(["HPy_FatalError"]);
});
