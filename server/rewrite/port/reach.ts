// Whether one piece of a function can run after another, judged from the nesting of its statements.
import { descendants, type Node } from "../../../runtime/c";
import { positionIn, type UnitIndex } from "./references";

const JUMPS = ["goto", "break", "continue"];

/** False only where `later`, which is written below `earlier`, cannot follow it in the same pass. */
export function mayReach(index: UnitIndex, earlier: Node, later: Node): boolean {
  const above = new Set([later, ...index.ancestorsOf(later)]);
  let inner = earlier;
  for (const outer of index.ancestorsOf(earlier)) {
    if (outer.kind === "block") {
      const own = positionIn(outer.statements, inner);
      const isCases = index.parentOf(outer)?.kind === "switch";
      for (const statement of outer.statements.slice(own)) {
        if (above.has(statement)) return true;
        if (statement.kind === "return") return false;
        if (statement.kind === "break" && isCases && above.has(outer)) return false;
        if (statement.kind === "goto" && isAboveLabel(index, statement.target, later)) return false;
        if (descendants(statement).some(({ kind }) => JUMPS.includes(kind))) return true;
      }
    }
    if (above.has(outer)) {
      const isChoice = outer.kind === "if" || outer.kind === "conditional";
      return !(isChoice && inner === outer.whenTrue);
    }
    if (outer.kind === "for" || outer.kind === "while") return true;
    inner = outer;
  }
  return true;
}

/** Whether a jump to the label passes over the node for good. */
function isAboveLabel(index: UnitIndex, label: string | Node, node: Node): boolean {
  const fn = index.ancestorsOf(node).at(-1);
  const nodes = fn ? descendants(fn) : [];
  const target = nodes.findIndex((each) => each.kind === "label" && each.label === label);
  return target > nodes.indexOf(node) && !nodes.slice(target).some(({ kind }) => kind === "goto");
}
