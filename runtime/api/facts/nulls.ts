import { ROWS } from "../generated/nulls";
import { lineNamed } from "../table";
import type { ApiFacts } from "./types";

/** One letter for each parameter in the measured table. */
export const NULL_OUTCOMES = { crashes: "c", raises: "r", passes: "-" } as const;

/** What real interpreters did when each object argument was null in turn. */
export function nullFacts(name: string): Pick<ApiFacts, "crashesOnNull" | "raisesOnNull"> {
  const outcomes = [...(lineNamed(ROWS, name) ?? "")];
  const where = (letter: string): number[] => outcomes.flatMap((outcome, index) => (outcome === letter ? [index] : []));
  return { crashesOnNull: where(NULL_OUTCOMES.crashes), raisesOnNull: where(NULL_OUTCOMES.raises) };
}
