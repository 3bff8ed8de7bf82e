// What a trace finds on its way through a slot function.
import type { Call, FunctionDefinition, MemberAccess } from "../../runtime/c";
import type { Callee } from "./call-graph";
import type { Meaning } from "./meaning";

/** One call of a function on the way from the slot. */
export interface Frame {
  readonly function: FunctionDefinition;
  /** Undefined for the slot function itself. */
  readonly entry: TracedCall | undefined;
}

export interface TracedCall {
  readonly kind: "call";
  readonly node: Call;
  readonly frame: Frame;
  /** Undefined if the pointer that is called leads nowhere known. One that may hold several gives a step for each. */
  readonly callee: Callee | undefined;
  /** The slot that was called through a type object, such as `tp_free`. */
  readonly slot: string | undefined;
  /** What each argument may be. */
  readonly arguments: readonly (readonly Meaning[])[];
}

export interface TracedAccess {
  readonly kind: "access";
  readonly node: MemberAccess;
  readonly frame: Frame;
  readonly meanings: readonly Meaning[];
}

export type Step = TracedCall | TracedAccess;

/** The calls that lead from the slot function to a step, outermost first. */
export function chainTo(step: Step): readonly TracedCall[] {
  const chain: TracedCall[] = [];
  for (let { entry } = step.frame; entry; entry = entry.frame.entry) chain.push(entry);
  return chain.reverse();
}

/** The node of the slot function's own body in which a step happens. */
export function rootNodeOf(step: Step): Call | MemberAccess {
  return (chainTo(step)[0] ?? step).node;
}
