// A call gives a fresh value each time, so a path may answer the same question in two ways.
import { type Call, calleeOf, descendants, type Node } from "../../../runtime/c";
import type { Mistake } from "./defects";
import type { Trail } from "./state";
import type { Summary } from "./summary";

interface Question {
  readonly shape: string;
  readonly calls: readonly Call[];
}

const QUESTIONS = new WeakMap<Node, Question>();

function shapeOf(node: Node): string {
  if (node.kind === "name") return node.symbol.name;
  if (node.kind === "member") return node.path.map(({ name }) => name).join(".");
  if (node.kind === "string") return node.text;
  return `${node.kind}${"operator" in node ? node.operator : ""}${node.kind === "integer" ? node.value : ""}`;
}

function questionIn(test: Node): Question {
  const known = QUESTIONS.get(test);
  if (known) return known;
  const parts = descendants(test);
  const question = { shape: parts.map(shapeOf).join(" "), calls: parts.filter((part) => part.kind === "call") };
  QUESTIONS.set(test, question);
  return question;
}

function onlyReads({ writes, callsUnknown, outcomes }: Summary): boolean {
  return writes.size === 0 && !callsUnknown && outcomes.every(({ status }) => status.exception === "entry");
}

/** Whether the path to a mistake takes two like tests in opposite ways, though their calls would answer alike. */
export function contradictsItself(trail: Trail | undefined, { kind }: Mistake, callees: Iterable<Summary>): boolean {
  // Macros that release the GIL only for some data ask again before they take it back, whatever they call.
  const trustsAll = kind === "detached-call" || kind === "attach-imbalance";
  const getters = new Set<string | undefined>(
    [...callees].filter(onlyReads).map(({ definition }) => definition.symbol.name),
  );
  if (!trustsAll && getters.size === 0) return false;
  const answers = new Map<string, Trail>();
  for (let turn = trail; turn; turn = turn.previous) {
    if (turn.step !== "true" && turn.step !== "false") continue;
    const { shape, calls } = questionIn(turn.node);
    if (calls.length === 0 || !(trustsAll || calls.every((call) => getters.has(calleeOf(call)?.name)))) continue;
    const later = answers.get(shape);
    // A loop asks again in order to get another answer.
    if (later && later.node !== turn.node && later.step !== turn.step) return true;
    answers.set(shape, turn);
  }
  return false;
}
