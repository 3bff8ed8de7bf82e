import type { Finding } from "../report";
import { type SimulationRequest, simulate } from "../simulation";

/** A longer run is not made again, as the user is waiting for the stop. */
const MOST_STEPS = 20_000_000;
/** Findings come in groups, as leaks do at the end, so a replay goes a little further than it must. */
const STEPS_AHEAD = 1_000_000;

/** Who owned an object is learnt only by following it from birth. The run is deterministic, so a replay can do that. */
export class Stories {
  #told: readonly Finding[] = [];
  #stepsReplayed = 0;

  constructor(private readonly request: SimulationRequest) {}

  /** The finding as an ordinary simulation reports it. `steps` is how far the run has come. */
  complete(finding: Finding, steps: number): Finding {
    if (steps > this.#stepsReplayed && steps <= MOST_STEPS && finding.severity !== "info") {
      this.#stepsReplayed = steps + STEPS_AHEAD;
      const limits = { ...this.request.limits, steps: this.#stepsReplayed };
      this.#told = simulate({ ...this.request, limits, onOutput: undefined }).diagnostics;
    }
    const keys = ["rule", "file", "line", "column"] as const;
    return this.#told.find((told) => keys.every((key) => told[key] === finding[key])) ?? finding;
  }
}
