// What ported code must know to call a function that stays legacy.
import type { FunctionDefinition } from "../../../../runtime/c";
import { OwnershipAnalysis } from "../../../flow/ownership";
import { isObjectPointer } from "../../../model";
import type { Revision } from "../revision";
import { involvesObjects } from "./objects";

/** It only borrows its arguments. This is what it gives, on every path that gives an object. */
export type Contract = "new" | "borrowed" | "nothing";

/** Undefined if the function takes over a reference, or if its paths disagree or cannot be followed. */
export function contractOf({ model, configuration }: Revision, fn: FunctionDefinition): Contract | undefined {
  const types = [fn.type.result, ...fn.parameters.map(({ type }) => type)];
  if (fn.type.variadic || types.some((type) => involvesObjects(type) && !isObjectPointer(type))) return undefined;
  const outcomes = OwnershipAnalysis.of(model, configuration).summaryOf(fn)?.outcomes ?? [];
  const results = new Set<string | undefined>();
  for (const { parameters, result } of outcomes) {
    const returned = result && "parameter" in result ? result.parameter : undefined;
    const isBorrowed = parameters.every(
      ({ change, slack }, at) =>
        !isObjectPointer(fn.parameters[at]?.type ?? fn.type) ||
        (slack === 0 && (change === 0 || (change === 1 && at === returned))),
    );
    if (!isBorrowed) return undefined;
    if (returned !== undefined) results.add(parameters[returned]?.change === 1 ? "new" : "borrowed");
    else if (result && "facts" in result && (Number(result.facts.low) !== 0 || Number(result.facts.high) !== 0))
      results.add(result.facts.reference?.source);
  }
  if (outcomes.length === 0) return undefined;
  if (!isObjectPointer(fn.type.result)) return "nothing";
  return (["new", "borrowed"] as const).find((kind) => [...results].every((each) => each === kind));
}
