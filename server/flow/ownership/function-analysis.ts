// The analysis of one function.
import { descendants, type FunctionDefinition, type Node } from "../../../runtime/c";
import { lowerFunction } from "../../../runtime/c/ir";
import type { Steps } from "../../../runtime/report";
import { Context, type Point, type Probe, type Surroundings } from "./context";
import { outcomesOf } from "./conventions";
import type { Defect } from "./defects";
import { followPaths } from "./paths";
import { summarise } from "./summarise";
import type { Summary } from "./summary";

export interface FunctionResult {
  readonly defects: readonly Defect[];
  readonly summary: Summary | undefined;
  /** The places at which it gives away a reference of its own. */
  readonly paid: ReadonlySet<Node>;
  /** False if it has too many paths to follow. */
  readonly complete: boolean;
}

export function* analyseFunction(
  fn: FunctionDefinition,
  surroundings: Surroundings,
  probe?: Probe,
): Steps<FunctionResult> {
  const context = new Context(surroundings, lowerFunction(fn), probe);
  for (const point of probe?.points ?? []) markPoint(context, point);
  const exits = yield* followPaths(context);
  if (!exits) return { defects: [], summary: undefined, paid: new Set(), complete: false };
  const summary = summarise(context, outcomesOf(context, exits));
  for (const decide of context.atEnd) decide();
  return {
    defects: context.defects.flatMap((defect) => confirmed(context, defect)),
    summary,
    paid: context.paid,
    complete: true,
  };
}

function markPoint({ ir: { blocks }, points }: Context, point: Point): void {
  const { node, after } = point;
  const mark = { kind: "statement", node } as const;
  points.set(mark, point);
  if (after) {
    const inside = new Set(descendants(node));
    const block = blocks.findLast(({ instructions }) => instructions.some((each) => inside.has(each.node)));
    block?.instructions.splice(block.instructions.findLastIndex((each) => inside.has(each.node)) + 1, 0, mark);
    return;
  }
  for (const { instructions, terminator } of blocks) {
    const start = instructions.findIndex((each) => each.kind === "statement" && each.node === node);
    if (start >= 0) instructions.splice(start, 0, mark);
    else if (terminator.kind === "return" && terminator.node === node && node.kind === "block") instructions.push(mark);
  }
}

/** Where the function cannot be sure that a reference is its own, a leak needs another path that treats it so. */
function confirmed({ spent, released, named, used, belated }: Context, defect: Defect): readonly Defect[] {
  if (defect.kind !== "leak") return [defect];
  const { source, variable } = defect.reference;
  if (source === "presumed")
    return released.has(defect.node) ? [defect] : named.has(defect.node) ? [{ ...defect, severity: "info" }] : [];
  // This path has only lost sight of the store, and read the field again.
  if (source === "memory" && belated.has(defect.node)) return [];
  const everywhere = !spent.has(defect.node) && source !== "parameter";
  // A reference to what a field holds may be taken for a copy that was made out of sight.
  const mayBeCopied = (source === "unknown" || source === "memory") && !(variable && used.has(defect.node));
  return everywhere && mayBeCopied ? [] : [{ ...defect, everywhere }];
}
