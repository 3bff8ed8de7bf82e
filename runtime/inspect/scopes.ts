// The variables that a frame can see.
import {
  childrenOf,
  type FunctionDefinition,
  type Node,
  producerOf,
  spanOf,
  type TranslationUnit,
  tokenRange,
  type Variable,
} from "../c";
import { CFrame, type HostFrame } from "../machine";
import { PyDict } from "../objects";
import { ScriptFrame } from "../scenario";
import { variableIn } from "./c-data";
import type { Inspector } from "./inspector";
import { namesIn } from "./objects";
import { note, objectValue, type Part } from "./value";

export interface Scope {
  readonly name: "Locals" | "Globals";
  readonly variables: () => Part[];
}

export function scopesOf(inspector: Inspector, frame: HostFrame): Scope[] {
  if (frame instanceof ScriptFrame) return scriptScopes(frame);
  const c = CFrame.of(frame);
  if (!c) return [];
  const parts = (variables: readonly Variable[]): Part[] =>
    variables.filter(isWritten).map((variable) => ({
      name: variable.name,
      value: variableIn(c, variable) ?? note("not used yet"),
    }));
  const unit = unitOf(inspector, c.definition);
  const globals = unit?.globals.filter((variable) => unit.lookup(variable.name) === variable) ?? [];
  if (c.definition !== unit?.script) {
    return [
      { name: "Locals", variables: () => parts(localsOf(c)) },
      { name: "Globals", variables: () => parts(globals) },
    ];
  }
  // A snippet's own variables are what its reader is after; its specs and tables are not.
  const reached = spanOf(c.node).start;
  const own = globals.filter(
    ({ type, token }) => !isDefinitionTable(type) && spanOf(tokenRange(token)).start < reached,
  );
  return [
    { name: "Locals", variables: () => parts([...new Set([...own, ...localsOf(c)])]) },
    { name: "Globals", variables: () => parts(globals.filter(({ type }) => isDefinitionTable(type))) },
  ];
}

/** A spec, a list of methods or the like: one of the API's structs, or an array of them or of pointers to them. */
export function isDefinitionTable(type: Variable["type"]): boolean {
  const element = type.kind === "array" ? type.element : type;
  const inner = type.kind === "array" && element.kind === "pointer" ? element.target : element;
  return (
    inner.kind === "record" &&
    inner.record.builtin &&
    /Def|Spec|Slot|Methods|Procs|TypeObject/.test(inner.aliases?.[0] ?? "")
  );
}

/** False for those that the API's macros declare for themselves. */
export function isWritten({ token }: Variable): boolean {
  return !token.synthetic && !producerOf(token)?.macro.builtin;
}

export function unitOf({ units }: Inspector, definition: FunctionDefinition): TranslationUnit | undefined {
  return units.find(({ functions, script }) => script === definition || functions.includes(definition));
}

const LOCALS = new WeakMap<Node, readonly Variable[]>();

/** The parameters, and what has been declared on the way to where the frame is. An inner name hides an outer. */
export function localsOf({ definition, node }: CFrame): readonly Variable[] {
  let locals = LOCALS.get(node);
  if (!locals) {
    const declared = [...definition.parameters, ...(declaredOnWay(definition.body, node) ?? [])];
    locals = [...new Map(declared.map((variable) => [variable.name, variable])).values()];
    LOCALS.set(node, locals);
  }
  return locals;
}

/** Undefined if `target` is not inside `node`. A block that is itself the target stands for its own end. */
function declaredOnWay(node: Node, target: Node): Variable[] | undefined {
  if (node === target) return node.kind === "block" ? node.statements.flatMap(declaredBy) : [];
  const children = childrenOf(node);
  for (const [index, child] of children.entries()) {
    const inner = declaredOnWay(child, target);
    if (inner) return [...children.slice(0, index).flatMap(declaredBy), ...inner];
  }
  return undefined;
}

export function declaredBy(node: Node): Variable[] {
  if (node.kind === "label" || node.kind === "case") return declaredBy(node.statement);
  if (node.kind !== "declaration") return [];
  return node.declarators.flatMap(({ symbol }) => (symbol.kind === "variable" ? [symbol] : []));
}

function scriptScopes(frame: ScriptFrame): Scope[] {
  const globals: Scope = { name: "Globals", variables: () => namesIn(frame.globals) };
  if (frame.hasNamespace && frame.namespace === frame.globals) return [globals];
  const variables = (): Part[] => [
    ...frame.code.variables.flatMap((variable) => {
      const object = /^[^.]/.test(variable.name) ? frame.read(variable) : undefined;
      return object ? [{ name: variable.name, value: objectValue(object) }] : [];
    }),
    ...namesIn(frame.hasNamespace ? frame.namespace.downcast(PyDict) : undefined),
  ];
  return [{ name: "Locals", variables }, globals];
}
