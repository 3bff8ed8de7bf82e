// A call gives a fresh value each time, so a path may answer the same question in two ways.
import { descendants, type Node } from "../../../runtime/c";
import type { Trail } from "./state";

function shapeOf(node: Node): string {
  if (node.kind === "name") return node.symbol.name;
  if (node.kind === "member") return node.path.map(({ name }) => name).join(".");
  if (node.kind === "string") return node.text;
  return `${node.kind}${"operator" in node ? node.operator : ""}${node.kind === "integer" ? node.value : ""}`;
}

/** Whether the path takes two tests that make the same calls in opposite ways. */
export function contradictsItself(trail: Trail | undefined): boolean {
  const answers = new Map<string, Trail>();
  for (let turn = trail; turn; turn = turn.previous) {
    const parts = turn.step === "true" || turn.step === "false" ? descendants(turn.node) : [];
    if (!parts.some(({ kind }) => kind === "call")) continue;
    const question = parts.map(shapeOf).join(" ");
    const later = answers.get(question);
    // A loop asks again in order to get another answer.
    if (later && later.node !== turn.node && later.step !== turn.step) return true;
    answers.set(question, turn);
  }
  return false;
}
