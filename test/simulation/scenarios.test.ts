import { expect, test } from "vitest";
import { simulate } from "../../runtime/simulation";
import { EXTENSION_SCENARIOS } from "./recorded";

test.for(EXTENSION_SCENARIOS)(
  "$name prints what it does on CPython, and has no fault",
  ({ sources, scenario, python, expected }) => {
    const { outcome, stop, diagnostics, stdout, stderr } = simulate({ sources, scenario, configuration: { python } });
    const defects = diagnostics.filter(({ severity }) => severity !== "info");
    expect.soft({ outcome, stop, defects }, stderr).toEqual({ outcome: "ok", defects: [] });
    expect(stdout).toBe(expected());
  },
);
