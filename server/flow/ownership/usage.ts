// What an extension's own calls show of a function that cannot be seen. One that is given a reference which is then
// released, or one that the caller only has on loan, borrows it; one whose result is tested for null nearly everywhere
// can give null.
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
import {
  append,
  evaluatedNodes,
  isObjectPointer,
  type Model,
  nodesOfKind,
  parentsIn,
  perDefinition,
} from "../../model";
import { unitsIn } from "./calls/formats";

/** How many calls must treat a result alike; and for a test for null, what share of them. */
const FEWEST_CALLS = 2;
const LEAST_SHARE = 0.6;
/** In statements after the call. */
const FURTHEST_RELEASE = 12;

export interface Usage {
  readonly borrows: readonly number[];
  /** The arguments that its callers, when they pass on their own, test for null first. */
  readonly refusesNull: readonly number[];
  readonly givesNull: boolean;
  /** `named`: nothing but its name says so. */
  readonly givesNew: "seen" | "named" | undefined;
}

/** How the C API names the functions that make an object, and how libraries of extensions follow it. */
const CONSTRUCTOR = /[a-z\d]_(New\d*$|New[A-Z]|From(?!Object|Py)[A-Z])/;

interface Sighting {
  readonly callee: string;
  readonly borrows: readonly number[];
  /** The arguments that are the caller's own parameters. */
  readonly passedOn: readonly { readonly position: number; readonly isTested: boolean }[];
  /** Undefined if no variable takes the result. */
  readonly isTested: boolean | undefined;
  /** What the function does to that variable's count, anywhere. */
  readonly counting: "releases" | "takes" | undefined;
}

/** A call through a table of pointers is known by the macro that writes it, or by its member. */
export function calleeName(call: Call): string | undefined {
  const symbol = calleeOf(call);
  if (symbol) return symbol.origin === "builtin" ? undefined : symbol.name;
  const macro = macrosOf(call.callee.last).find(({ macro }) => !macro.builtin && !macro.parameters)?.macro.name;
  const pointer = withoutCasts(call.callee);
  const member = pointer.kind === "member" ? pointer.path.at(-1) : undefined;
  const owner = member && !member.owner.builtin && (member.owner.typedefName ?? member.owner.tag);
  return macro ?? (owner ? `${owner}.${member.name}` : undefined);
}

function variableIn(expression: Node | undefined): Variable | undefined {
  const inner =
    expression && "type" in expression && expression.kind !== "list" && expression.kind !== "function"
      ? withoutCasts(expression)
      : undefined;
  if (inner?.kind === "assignment") return variableIn(inner.target);
  return inner?.kind === "name" && inner.symbol.kind === "variable" ? inner.symbol : undefined;
}

/** The variable that a call, or a statement that is one, releases. */
export function releasedIn(node: Node): Variable | undefined {
  const call = node.kind === "expression" ? node.expression : node;
  if (call.kind !== "call") return undefined;
  const name = calleeOf(call)?.name ?? "";
  if (name === "Py_CLEAR") return addressedBy(call.arguments[0]);
  return /^Py_X?DECREF$/.test(name) ? variableIn(call.arguments[0]) : undefined;
}

function addressedBy(argument: Expression | undefined): Variable | undefined {
  const address = argument && withoutCasts(argument);
  return address?.kind === "address" ? variableIn(address.operand) : undefined;
}

function mayChange(node: Node, variable: Variable): boolean {
  if (node.kind === "assignment") return variableIn(node.target) === variable;
  if (node.kind === "address") return variableIn(node.operand) === variable;
  return (
    node.kind === "call" &&
    /INCREF|NewRef/.test(calleeOf(node)?.name ?? "") &&
    variableIn(node.arguments[0]) === variable
  );
}

/** Whether the ordinary way on from the statement releases the variable, before anything changes it. */
export function isReleasedAfter(fn: FunctionDefinition, statement: Node, variable: Variable): boolean {
  const parents = parentsIn(fn);
  let left = FURTHEST_RELEASE;
  for (let inner: Node = statement, outer = parents.get(inner); outer; inner = outer, outer = parents.get(inner)) {
    const siblings: readonly Node[] = outer.kind === "block" ? outer.statements : [];
    if (outer.kind !== "block" && outer.kind !== "if") return false;
    for (let index = siblings.indexOf(inner) + 1; index < siblings.length; index++) {
      const next = siblings[index] as Node;
      if (releasedIn(next) === variable) return true;
      const leaves = ["return", "goto", "break", "continue"].includes(next.kind);
      if (leaves || left-- === 0 || descendants(next).some((node) => mayChange(node, variable))) return false;
    }
  }
  return false;
}

/** The variables that a parse of the arguments fills, and that nothing else changes. */
function loansIn(fn: FunctionDefinition): ReadonlySet<Variable> {
  const outputs = nodesOfKind(fn, "call").flatMap((call) => {
    const name = calleeOf(call)?.name ?? "";
    const taken = name.startsWith("PyArg_") ? unitsIn(call, name)?.flatMap((unit) => unit.arguments) : undefined;
    return (taken ?? []).flatMap(
      ({ role, index }) => (role === "borrowed-output" && addressedBy(call.arguments[index])) || [],
    );
  });
  return new Set(
    outputs.filter((variable) => evaluatedNodes(fn).filter((node) => mayChange(node, variable)).length === 1),
  );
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
export function takerOf(parts: readonly Node[], call: Call): Variable | undefined {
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

const sightingsOf = perDefinition((fn): readonly Sighting[] => {
  const [counting, loans] = [countingIn(nodesOfKind(fn, "call")), loansIn(fn)];
  const sightingsAt = (statement: Node, index: number, statements: readonly Node[]): readonly Sighting[] => {
    const head = statement.kind === "if" ? statement.condition : statement;
    if (head === statement && statement.kind !== "expression" && statement.kind !== "declaration") return [];
    const parts = descendants(head);
    const following = statements.slice(index + 1, index + 4);
    const calls = parts.filter((part) => part.kind === "call");
    return calls.flatMap((call): Sighting[] => {
      const callee = calleeName(call);
      if (!callee) return [];
      const borrows = call.arguments.flatMap((argument, position) => {
        const variable = variableIn(argument);
        const isObject = variable !== undefined && isObjectPointer(variable.type);
        // After a `Py_INCREF` there may be one reference for the callee and one to release.
        if (!isObject || counting.get(variable) === "takes") return [];
        return loans.has(variable) || isReleasedAfter(fn, statement, variable) ? [position] : [];
      });
      const passedOn = call.arguments.flatMap((argument, position) => {
        const variable = variableIn(argument);
        if (!variable || !fn.parameters.includes(variable) || !isObjectPointer(variable.type)) return [];
        return [{ position, isTested: fn.body.statements.some((each) => testsForNull(each, variable)) }];
      });
      const taker = isObjectPointer(call.type) ? takerOf(parts, call) : undefined;
      return [
        {
          callee,
          borrows,
          passedOn,
          counting: counting.get(taker),
          isTested: taker && [statement, ...following].some((each) => testsForNull(each, taker)),
        },
      ];
    });
  };
  return nodesOfKind(fn, "block").flatMap(({ statements }) => statements.flatMap(sightingsAt));
});

function isHabit(all: readonly { readonly isTested: boolean | undefined }[]): boolean {
  const tested = all.filter(({ isTested }) => isTested).length;
  return tested >= FEWEST_CALLS && tested >= LEAST_SHARE * all.filter(({ isTested }) => isTested !== undefined).length;
}

function usageFrom(callee: string, sightings: readonly Sighting[]): Usage {
  const count = (wanted: Sighting["counting"]): number =>
    sightings.filter(({ counting }) => counting === wanted).length;
  const passedOn = sightings.flatMap((sighting) => sighting.passedOn);
  const positions = [...new Set(passedOn.map(({ position }) => position))].sort();
  const isConstructor = CONSTRUCTOR.test(callee) && count("takes") === 0;
  const isReleased = count("takes") === 0 && count("releases") >= (isConstructor ? 1 : FEWEST_CALLS);
  return {
    borrows: [...new Set(sightings.flatMap(({ borrows }) => borrows))].sort(),
    refusesNull: positions.filter((wanted) => isHabit(passedOn.filter(({ position }) => position === wanted))),
    givesNull: isHabit(sightings) || (isConstructor && count("releases") > 0),
    givesNew: isReleased ? "seen" : isConstructor && callee.includes("_New") ? "named" : undefined,
  };
}

/** Few callees are ever asked about. */
export function usagesIn({ program }: Model): (callee: string) => Usage | undefined {
  const byCallee = new Map<string, Sighting[]>();
  for (const fn of program.functions)
    for (const sighting of sightingsOf(fn)) append(byCallee, sighting.callee, sighting);
  const usages = new Map<string, Usage>();
  return (callee) => {
    const sightings = byCallee.get(callee);
    if (sightings && !usages.has(callee)) usages.set(callee, usageFrom(callee, sightings));
    return usages.get(callee);
  };
}
