// In `for (i = 0; i < PyList_Size(list); i++)` the read of item `i` cannot fail, and authors do not test it.
import { type Call, descendants, type Expression, type Node, textOf, type Variable } from "../../../../runtime/c";
import { asWritten, isCallOf, nameCalled, variableIn } from "./objects";
import type { Translation } from "./translation";

/** For `PyList_GetItem` or `PyTuple_GetItem`. */
export function isInRange(t: Translation, read: Call): boolean {
  const [sequence, position] = read.arguments.map(asWritten);
  const counter = variableIn(position);
  const isTuple = nameCalled(read) === "PyTuple_GetItem";
  if (!sequence || !counter) return false;
  const isSize = (bound: Expression): boolean =>
    isCallOf(bound, isTuple ? /^PyTuple_(Size|GET_SIZE)$/ : /^PyList_(Size|GET_SIZE)$/) &&
    bound.arguments.map(asWritten).map(textOf).join() === textOf(sequence);
  return t.index.ancestorsOf(read).some((loop) => {
    if (loop.kind !== "for" || !loop.setup || !loop.step) return false;
    const { setup, condition, step, body } = loop;
    const test = condition?.kind === "logical" && condition.operator === "&&" ? condition.right : condition;
    const countsUp =
      new RegExp(`\\b${counter.name} ?= ?0;?$`).test(textOf(setup)) && textOf(step).replace("++", "") === counter.name;
    if (
      !countsUp ||
      test?.kind !== "binary" ||
      test.operator !== "<" ||
      variableIn(test.left) !== counter ||
      !isSize(test.right)
    )
      return false;
    const nodes = descendants(body);
    // Any call before the read, or round it in an inner loop, might shorten a list.
    const earlier = nodes.slice(0, nodes.indexOf(read));
    const mayRunCode = (node: Node): boolean =>
      node.kind === "call" ? !descendants(node).includes(read) : ["for", "while", "do", "label"].includes(node.kind);
    const isFixed = isTuple && variableIn(sequence)?.storage !== "static" && variableIn(sequence) !== undefined;
    return (
      !nodes.some((node) => changes(node, [counter, variableIn(sequence)])) && (isFixed || !earlier.some(mayRunCode))
    );
  });
}

function changes(node: Node, variables: readonly (Variable | undefined)[]): boolean {
  const place =
    node.kind === "assignment"
      ? node.target
      : node.kind === "increment" || node.kind === "address"
        ? node.operand
        : undefined;
  const variable = variableIn(place);
  return variable !== undefined && variables.includes(variable);
}
