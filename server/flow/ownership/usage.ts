// What an extension's own calls show of a function that cannot be seen. One that is given a reference which the next
// statement releases only borrows it; one whose result is tested for null nearly everywhere can give null.
import {
  type Call,
  calleeOf,
  descendants,
  type Expression,
  type FunctionDefinition,
  isNullConstant,
  macrosOf,
  type Node,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import { append, isObjectPointer, type Model } from "../../model";

/** How many calls must treat a result alike; and for a test for null, what share of them. */
const FEWEST_CALLS = 2;
const LEAST_SHARE = 0.6;

export interface Usage {
  readonly borrows: readonly number[];
  readonly givesNull: boolean;
  readonly givesNew: boolean;
}

interface Sighting {
  readonly callee: string;
  readonly borrows: readonly number[];
  /** Undefined if no variable takes the result. */
  readonly isTested: boolean | undefined;
  /** What the function does to that variable's count, anywhere. */
  readonly counting: "releases" | "takes" | undefined;
}

const SIGHTINGS = new WeakMap<FunctionDefinition, readonly Sighting[]>();

/** A call through a table of pointers is known by the macro that writes it. */
export function calleeName(call: Call): string | undefined {
  const symbol = calleeOf(call);
  if (symbol) return symbol.origin === "builtin" ? undefined : symbol.name;
  return macrosOf(call.callee.last).find(({ macro }) => !macro.builtin && !macro.parameters)?.macro.name;
}

function variableIn(expression: Node | undefined): Variable | undefined {
  const inner =
    expression && "type" in expression && expression.kind !== "list" && expression.kind !== "function"
      ? withoutCasts(expression)
      : undefined;
  if (inner?.kind === "assignment") return variableIn(inner.target);
  return inner?.kind === "name" && inner.symbol.kind === "variable" ? inner.symbol : undefined;
}

function releasedBy(statement: Node | undefined): Variable | undefined {
  const call =
    statement?.kind === "expression" && statement.expression.kind === "call" ? statement.expression : undefined;
  return call && /^Py_X?DECREF$/.test(calleeOf(call)?.name ?? "") ? variableIn(call.arguments[0]) : undefined;
}

function testsForNull(statement: Node | undefined, variable: Variable): boolean {
  if (statement?.kind !== "if") return false;
  const isOperand = (operand: Expression): boolean => variableIn(operand) === variable;
  return (
    isOperand(statement.condition) ||
    descendants(statement.condition).some((node) =>
      node.kind === "unary"
        ? node.operator === "!" && isOperand(node.operand)
        : node.kind === "binary" &&
          [node.left, node.right].some(isOperand) &&
          [node.left, node.right].some(isNullConstant),
    )
  );
}

/** The variable that a part of a statement puts the call's result in. */
function takerOf(parts: readonly Node[], call: Call): Variable | undefined {
  for (const node of parts) {
    if (node.kind === "assignment" && withoutCasts(node.value) === call) return variableIn(node.target);
    for (const { symbol, initializer } of node.kind === "declaration" ? node.declarators : [])
      if (
        symbol.kind === "variable" &&
        initializer &&
        initializer.kind !== "list" &&
        withoutCasts(initializer) === call
      )
        return symbol;
  }
  return undefined;
}

function countingIn(nodes: readonly Node[]): ReadonlyMap<Variable | undefined, Sighting["counting"]> {
  const counting = new Map<Variable | undefined, Sighting["counting"]>();
  for (const node of nodes) {
    const name = node.kind === "call" ? (calleeOf(node)?.name ?? "") : "";
    const variable = node.kind === "call" && name.startsWith("Py_") ? variableIn(node.arguments[0]) : undefined;
    if (variable && /INCREF|NewRef/.test(name)) counting.set(variable, "takes");
    else if (variable && name.endsWith("DECREF") && !counting.has(variable)) counting.set(variable, "releases");
  }
  return counting;
}

function sightingsIn(statements: readonly Node[], counting: ReturnType<typeof countingIn>): readonly Sighting[] {
  return statements.flatMap((statement, index) => {
    const head = statement.kind === "if" ? statement.condition : statement;
    if (head === statement && statement.kind !== "expression" && statement.kind !== "declaration") return [];
    const parts = descendants(head);
    const following = statements.slice(index + 1, index + 4);
    return parts.flatMap((call): Sighting[] => {
      const callee = call.kind === "call" ? calleeName(call) : undefined;
      if (call.kind !== "call" || !callee) return [];
      const released = following.map(releasedBy);
      const borrows = call.arguments.flatMap((argument, position) =>
        variableIn(argument) && released.includes(variableIn(argument)) ? [position] : [],
      );
      const taker = isObjectPointer(call.type) ? takerOf(parts, call) : undefined;
      return [
        {
          callee,
          borrows,
          counting: counting.get(taker),
          isTested: taker && [statement, ...following].some((each) => testsForNull(each, taker)),
        },
      ];
    });
  });
}

function sightingsOf(fn: FunctionDefinition, nodes: readonly Node[]): readonly Sighting[] {
  let sightings = SIGHTINGS.get(fn);
  if (!sightings) {
    const counting = countingIn(nodes);
    sightings = nodes.flatMap((node) => (node.kind === "block" ? sightingsIn(node.statements, counting) : []));
    SIGHTINGS.set(fn, sightings);
  }
  return sightings;
}

function usageFrom(sightings: readonly Sighting[]): Usage {
  const count = (test: (sighting: Sighting) => boolean): number => sightings.filter(test).length;
  const tested = count(({ isTested }) => isTested === true);
  return {
    borrows: [...new Set(sightings.flatMap(({ borrows }) => borrows))].sort(),
    givesNull: tested >= FEWEST_CALLS && tested >= LEAST_SHARE * count(({ isTested }) => isTested !== undefined),
    givesNew:
      count(({ counting }) => counting === "releases") >= FEWEST_CALLS &&
      count(({ counting }) => counting === "takes") === 0,
  };
}

export function usagesIn({ program }: Model): ReadonlyMap<string, Usage> {
  const byCallee = new Map<string, Sighting[]>();
  for (const fn of program.functions)
    for (const sighting of sightingsOf(fn, program.nodesOf(fn))) append(byCallee, sighting.callee, sighting);
  return new Map([...byCallee].map(([callee, sightings]) => [callee, usageFrom(sightings)]));
}
