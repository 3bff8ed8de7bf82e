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
import { isObjectPointer, type Model } from "../../model";

/** A result counts as fallible if at least this many calls, and this share of them, test it straight away. */
const FEWEST_TESTS = 2;
const LEAST_SHARE = 0.6;

export interface Usage {
  readonly borrows: readonly number[];
  readonly givesNull: boolean;
}

interface Sighting {
  readonly callee: string;
  readonly borrows: readonly number[];
  /** Undefined if no variable takes the result. */
  readonly isTested: boolean | undefined;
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

function sightingsIn(statements: readonly Node[]): readonly Sighting[] {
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
        { callee, borrows, isTested: taker && [statement, ...following].some((each) => testsForNull(each, taker)) },
      ];
    });
  });
}

export function usagesIn({ program }: Model): ReadonlyMap<string, Usage> {
  const tallies = new Map<string, { readonly borrows: Set<number>; tested: number; taken: number }>();
  for (const fn of program.functions) {
    const sightings =
      SIGHTINGS.get(fn) ??
      program.nodesOf(fn).flatMap((node) => (node.kind === "block" ? sightingsIn(node.statements) : []));
    SIGHTINGS.set(fn, sightings);
    for (const { callee, borrows, isTested } of sightings) {
      const tally = tallies.get(callee) ?? { borrows: new Set(), tested: 0, taken: 0 };
      tallies.set(callee, tally);
      for (const position of borrows) tally.borrows.add(position);
      tally.tested += Number(isTested === true);
      tally.taken += Number(isTested !== undefined);
    }
  }
  return new Map(
    [...tallies].map(([callee, { borrows, tested, taken }]) => [
      callee,
      { borrows: [...borrows].sort(), givesNull: tested >= FEWEST_TESTS && tested >= LEAST_SHARE * taken },
    ]),
  );
}
