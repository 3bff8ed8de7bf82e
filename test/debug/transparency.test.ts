import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type DebugControl, type DebugHost, debug, type Halt } from "../../runtime/debugger";
import { prepare, runTrial, type SimulationRequest } from "../../runtime/simulation";
import { ROOT } from "../workspace/folder";

/** Steps through the first `most` lines of a run, and at each stop opens every variable of every frame, two deep. */
function debugInquisitively(request: SimulationRequest, most: number) {
  const seen = { stops: 0, texts: new Set<string>() };
  let halt: Halt | undefined;
  const open = (control: DebugControl, reference: number, depth: number) => {
    for (const variable of control.variables(reference, { count: 3 })) {
      seen.texts.add(variable.text);
      if (variable.reference && depth > 0) open(control, variable.reference, depth - 1);
    }
  };
  const host: DebugHost = {
    serve(control, wait) {
      if (!wait) return;
      if (!halt) return control.start(true);
      for (const frame of control.threads().flatMap(({ id }) => control.stack(id).slice(0, 2)))
        for (const { reference } of control.scopes(frame.id)) open(control, reference, 1);
      control.resume(++seen.stops < most ? { kind: "in", thread: halt.thread } : undefined);
    },
    emit(event) {
      if (event.kind === "halted") halt = event.halt;
    },
    scriptText: () => undefined,
    isSuppressed: () => false,
  };
  return { result: debug(request, host), ...seen };
}

test.each([
  ["faults/label_rename", "moving-gc"],
  ["faults/store_under_lock", "free-threaded"],
] as const)("%s on %s ends the same, event for event, however much the debugger looks", (name, runtime) => {
  const read = (suffix) => ({
    path: name + suffix,
    text: readFileSync(join(ROOT, "test/fixtures", name + suffix), "utf8"),
  });
  const asked = {
    sources: [read(".c")],
    scenario: read(".py"),
    configuration: { python: "3.11" as const },
    runtime,
    seed: 2,
  };
  const { request, units } = prepare(asked);
  const { result, stops, texts } = debugInquisitively(asked, 20);
  expect(result).toEqual(runTrial(request, units).result);
  expect(stops).toBeGreaterThan(10);
  expect([...texts].filter((text) => text.startsWith("cannot be read"))).toEqual([]);
});
