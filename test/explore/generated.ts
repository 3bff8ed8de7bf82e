import { prepare } from "../../runtime/simulation";
import { explore, generateScenario } from "../../server/explore";

export const SCRIPT_PATH = "made.py";

export function requestFor(text, { runtime = "cpython", python = "3.11", focus = undefined, seed = 0 } = {}) {
  const { request, units } = prepare({ sources: [{ path: "m.c", text }], configuration: { python }, runtime, seed });
  return {
    ...request,
    scenario: { path: SCRIPT_PATH, text: generateScenario(units, request.configuration, { focus, runtime }) },
  };
}

/** Explores a module with the scenario that is made from it. */
export function exploreModule(text, options = {}) {
  return explore(requestFor(text, options), { generated: true, ...options });
}
