// What all the functions that a pointer may lead to agree on. Which of them a call reaches is not known.
import { isZero } from "./ranges";
import type { Exported, Summary } from "./summary";

export interface Agreement {
  readonly borrows: readonly number[];
  /** The out-parameters through which they give only null, or a reference that they lend. */
  readonly lends: readonly number[];
  readonly givesNew: boolean;
}

function isNullOr(source: "new" | "borrowed", value: Exported | undefined): boolean {
  return value !== undefined && "facts" in value && (isZero(value.facts) || value.facts.reference?.source === source);
}

export function agreementOf(summaries: readonly Summary[]): Agreement {
  const outcomes = summaries.flatMap((summary) => summary.outcomes);
  const count = Math.min(...summaries.map(({ definition }) => definition.parameters.length));
  const outputs = outcomes.flatMap((outcome) => outcome.outputs);
  return {
    borrows: Array.from({ length: count }, (_, position) => position).filter((position) =>
      outcomes.every(({ parameters }) => parameters[position]?.change === 0 && parameters[position].slack === 0),
    ),
    lends: (summaries[0]?.pointees ?? []).filter(
      (position) =>
        outputs.some(({ parameter }) => parameter === position) &&
        outputs.every(
          ({ parameter, value }) => parameter !== position || "parameter" in value || isNullOr("borrowed", value),
        ),
    ),
    givesNew: outcomes.every(({ result }) => isNullOr("new", result)),
  };
}
