// Follows a slot function through everything that it calls, knowing at each step what is the instance, a part of it,
// or its type. Helpers are entered with their arguments, so a flag or a callback means what this caller passed.
import type { FunctionDefinition } from "../../../runtime/c";
import { ANYTHING, SELF } from "../meaning";
import type { Model, SlotFunction } from "../model";
import { append } from "../program";
import type { Step } from "../steps";
import { type Trace, Walker } from "./walker";

/**
 * The calls and member accesses that can happen, in order. `self` is the position of the instance's struct among the
 * parameters. A loop's body is seen more than once, so a node may have several steps.
 */
export function traceFrom(
  model: Model,
  root: Pick<SlotFunction, "definition" | "instances">,
  self: number = 0,
): readonly Step[] {
  // Several rules ask for the same trace.
  const known = model.shared(noTraces);
  const earlier = known
    .get(root.definition)
    ?.find(
      (each) =>
        each.self === self &&
        each.trace.instances.length === root.instances.length &&
        each.trace.instances.every((type, index) => type === root.instances[index]),
    );
  if (earlier) return earlier.trace.steps;
  const trace: Trace = { model, instances: root.instances, steps: [], entered: new Set(), contexts: 0 };
  const values = root.definition.parameters.map((_, index) => (index === self ? [SELF] : ANYTHING));
  new Walker(trace, { function: root.definition, entry: undefined }).run(values);
  append(known, root.definition, { self, trace });
  return trace.steps;
}

function noTraces(): Map<FunctionDefinition, { readonly self: number; readonly trace: Trace }[]> {
  return new Map();
}
