// Follows one argument through a function and its helpers, to the calls and comparisons that it ends up in.
import {
  type Call,
  calleeOf,
  constantNumber,
  type Expression,
  type FunctionDefinition,
  type Node,
  withoutCasts,
} from "../../runtime/c";
import type { Model } from "../model";

/** Tells the expressions of a function that stand for one value. */
export interface Place {
  readonly fn: FunctionDefinition;
  matches(expression: Expression): boolean;
}

/** The value is an argument of a call to something that is not the user's. */
export interface Use {
  readonly fn: FunctionDefinition;
  readonly call: Call;
  readonly name: string;
  readonly index: number;
}

const HELPER_DEPTH = 3;

function isSame(one: Expression, other: Expression): boolean {
  const [left, right] = [withoutCasts(one), withoutCasts(other)];
  if (left.kind === "name" && right.kind === "name") return left.symbol === right.symbol;
  if (left.kind === "member" && right.kind === "member")
    return left.name === right.name && isSame(left.object, right.object);
  return left.kind === "dereference" && right.kind === "dereference" && isSame(left.operand, right.operand);
}

export function parameterPlace(fn: FunctionDefinition, index: number): Place {
  return { fn, matches: (expression) => expression.kind === "name" && expression.symbol === fn.parameters[index] };
}

/** What a parser writes through `&variable`. */
export function outputPlace(fn: FunctionDefinition, pointer: Expression | undefined): Place {
  const address = pointer && withoutCasts(pointer);
  return { fn, matches: (expression) => address?.kind === "address" && isSame(expression, address.operand) };
}

/** `args[index]`, or that item of the tuple `args`. */
export function itemPlace(fn: FunctionDefinition, index: number): Place {
  const isParameter = (expression: Expression | undefined): boolean => {
    const inner = expression && withoutCasts(expression);
    return inner?.kind === "name" && fn.parameters.some((parameter) => parameter === inner.symbol);
  };
  const isIndex = (expression: Expression | undefined): boolean =>
    expression !== undefined && constantNumber(expression) === index;
  const matches = (expression: Expression): boolean => {
    if (expression.kind === "subscript") return isParameter(expression.array) && isIndex(expression.index);
    const call = expression.kind === "dereference" ? withoutCasts(expression.operand) : expression;
    if (call.kind !== "call" || !/^PyTuple_(GET_ITEM|GetItem)$/.test(calleeOf(call)?.name ?? "")) return false;
    return isParameter(call.arguments[0]) && isIndex(call.arguments[1]);
  };
  return { fn, matches };
}

export function resultPlace({ fn, call }: Use): Place {
  return {
    fn,
    matches: (expression) =>
      expression === call || (expression.kind === "dereference" && withoutCasts(expression.operand) === call),
  };
}

/** The place with the variables that it is copied to, and the parameters of the helpers that it is passed to. */
export function spread(model: Model, start: Place, depth: number = HELPER_DEPTH): Place[] {
  const { fn } = start;
  const copies: ((expression: Expression) => boolean)[] = [start.matches];
  const matches = (expression: Expression): boolean => copies.some((copy) => copy(withoutCasts(expression)));
  for (const node of model.program.nodesOf(fn)) {
    if (node.kind === "assignment" && !node.operator && matches(node.value))
      copies.push((each) => isSame(each, node.target));
    for (const { symbol, initializer } of node.kind === "declaration" ? node.declarators : []) {
      if (initializer && initializer.kind !== "list" && matches(initializer))
        copies.push((each) => each.kind === "name" && each.symbol === symbol);
    }
  }
  const passed = (depth > 0 ? model.calls.callsIn(fn) : []).flatMap((site) => {
    const index = site.call.arguments.findIndex(matches);
    const callee = index < 0 ? undefined : model.calls.calleesAt(site)[0]?.definition;
    return callee ? spread(model, parameterPlace(callee, index), depth - 1) : [];
  });
  return [{ fn, matches }, ...passed];
}

export function usesOf(model: Model, places: readonly Place[]): Use[] {
  return places.flatMap(({ fn, matches }) =>
    model.calls.callsIn(fn).flatMap(({ call }) => {
      const index = call.arguments.findIndex(matches);
      const name = calleeOf(call)?.name;
      return index < 0 || !name ? [] : [{ fn, call, name, index }];
    }),
  );
}

/** The constants that the value is compared with, or switched on, each with its neighbour across the comparison. */
export function boundsOf(model: Model, places: readonly Place[]): number[] {
  const boundsIn = (node: Node, { matches }: Place): (number | undefined)[] => {
    if (node.kind === "switch" && matches(node.subject))
      return node.cases.map(({ value }) => value && constantNumber(value));
    if (node.kind !== "binary" || !/^([=!]=|[<>]=?)$/.test(node.operator)) return [];
    const isLeft = matches(node.left);
    const bound = isLeft ? constantNumber(node.right) : matches(node.right) ? constantNumber(node.left) : undefined;
    if (bound === undefined || /^[=!]=$/.test(node.operator)) return [bound];
    return [bound, /^(>|<=)$/.test(node.operator) === isLeft ? bound + 1 : bound - 1];
  };
  const found = places.flatMap((place) => model.program.nodesOf(place.fn).flatMap((node) => boundsIn(node, place)));
  return [...new Set(found.filter((bound) => bound !== undefined))];
}
