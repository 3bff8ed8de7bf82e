import { ROWS } from "../generated/nulls";
import { lineNamed } from "../table";
import type { ApiFacts } from "./types";

/** The measured table has one of these for each parameter. Where versions differ, nothing is claimed. */
export const NULL_OUTCOMES = { crashes: "c", raises: "r", passes: "-", varies: "?" } as const;

export function recordedNulls(name: string): string[] {
  return [...(lineNamed(ROWS, name) ?? "")];
}

/** What real interpreters did when each argument was null in turn. */
export function nullFacts(name: string): Pick<ApiFacts, "crashesOnNull" | "raisesOnNull"> {
  const outcomes = recordedNulls(name);
  const where = (letter: string): number[] => outcomes.flatMap((outcome, index) => (outcome === letter ? [index] : []));
  return { crashesOnNull: where(NULL_OUTCOMES.crashes), raisesOnNull: where(NULL_OUTCOMES.raises) };
}
