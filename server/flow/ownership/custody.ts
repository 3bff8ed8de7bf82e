// A pointer that is read from an array or a plain struct is borrowed, unless the function takes the reference out. C has
// many ways to do that: it may empty the slot, lower a count, unlink a node, or free the lot. This rules them all out.
import {
  type CType,
  calleeOf,
  type Expression,
  type FunctionDefinition,
  type Member,
  type Node,
  withoutCasts,
} from "../../../runtime/c";
import { evaluatedNodes, hasObjectHeader, isObjectPointer, type Model, perDefinition } from "../../model";
import { isMember } from "../bindings";
import { factsOf } from "./calls/dispatch";
import type { Holder } from "./values";

/** Stands for all the variables of static storage, as if they were the members of one struct. */
const STATICS = "statics";
type Part = Member | typeof STATICS;

interface Traits {
  /** The arrays and the pointers to plain memory that it reads, and the objects that it reads from there. */
  readonly followed: readonly Part[];
  readonly written: readonly Part[];
  /** It moves or frees memory, or stores objects in an array. */
  readonly rearranges: boolean;
}

/** Memory that may hold references, and is no object itself. */
function isPlainMemory(type: CType): boolean {
  if (type.kind === "array") return true;
  if (type.kind !== "pointer" || isObjectPointer(type)) return false;
  return ["record", "pointer", "void", "unknown"].includes(type.target.kind);
}

function isInPlainStruct(node: Expression): boolean {
  const record = node.kind === "member" && isObjectPointer(node.type) ? node.path[0]?.owner : undefined;
  return record !== undefined && !hasObjectHeader({ kind: "record", record });
}

function partsOf(expression: Expression): readonly Part[] {
  const node = withoutCasts(expression);
  if (node.kind === "member") return node.path;
  return node.kind === "name" && node.symbol.kind === "variable" && node.symbol.storage === "static" ? [STATICS] : [];
}

function targetsOf(node: Node): readonly Expression[] {
  if (node.kind === "assignment") return [node.target];
  if (node.kind === "increment") return [node.operand];
  const passed = node.kind === "call" ? node.arguments.map(withoutCasts) : [];
  return passed.flatMap((argument) => (argument.kind === "address" ? [argument.operand] : []));
}

function isOutput(fn: FunctionDefinition, target: Expression): boolean {
  const pointer = target.kind === "dereference" ? withoutCasts(target.operand) : undefined;
  return pointer?.kind === "name" && fn.parameters.some((parameter) => parameter === pointer.symbol);
}

function rearranges(fn: FunctionDefinition, node: Node): boolean {
  if (node.kind === "call") {
    const symbol = calleeOf(node);
    const facts = symbol && factsOf(symbol);
    if (
      facts &&
      (/^mem(cpy|move|set)$|SET_SIZE$/.test(facts.name) || (facts.allocator?.role ?? "allocate") !== "allocate")
    )
      return true;
  }
  return targetsOf(node).some(
    (target) =>
      (target.kind === "subscript" || target.kind === "dereference") &&
      (target.type.kind === "pointer" || target.type.kind === "record") &&
      !isOutput(fn, target),
  );
}

const traitsOf = perDefinition((fn): Traits => {
  const nodes = evaluatedNodes(fn);
  return {
    followed: nodes.flatMap((node) =>
      (node.kind === "member" || node.kind === "name") && (isPlainMemory(node.type) || isInPlainStruct(node))
        ? partsOf(node)
        : [],
    ),
    written: nodes.flatMap(targetsOf).flatMap(partsOf),
    rearranges: nodes.some((node) => rearranges(fn, node)),
  };
});

/** Whoever gave it plain memory may be about to free that. An out-parameter is only written. */
function takesPlainMemory(fn: FunctionDefinition): boolean {
  const indexed = evaluatedNodes(fn).flatMap((node) => (node.kind === "subscript" ? [withoutCasts(node.array)] : []));
  return fn.parameters.some((parameter) => {
    const { type } = parameter;
    if (type.kind !== "pointer" || !isPlainMemory(type)) return false;
    return (
      type.target.kind !== "pointer" || indexed.some((array) => array.kind === "name" && array.symbol === parameter)
    );
  });
}

/** Whether plain memory comes from the call, or goes to code that cannot be seen. */
function hidesMemory(node: Node & { kind: "call" }): boolean {
  const symbol = calleeOf(node);
  if (symbol?.origin === "compiler") return false;
  if (isPlainMemory(node.type)) return !symbol?.name.endsWith("_GET_ITEM");
  if (symbol && factsOf(symbol)) return false;
  return node.arguments
    .map(withoutCasts)
    .some((argument) => argument.kind !== "address" && argument.kind !== "string" && isPlainMemory(argument.type));
}

export function leavesInPlace({ program, calls }: Model, fn: FunctionDefinition, holder: Holder | undefined): boolean {
  if (takesPlainMemory(fn)) return false;
  const ownerOf = (part: Part): unknown => (part === STATICS ? part : program.member(part).owner);
  const home: readonly Part[] = !holder ? [] : [isMember(holder) ? holder : STATICS];
  const followed = new Set([...traitsOf(fn).followed, ...home].map(ownerOf));
  // A caller may have taken the reference out already, or be about to.
  const involved = new Set([fn, ...calls.directCallsOf(fn).map(({ caller }) => caller)]);
  for (const caller of involved) {
    const traits = traitsOf(caller);
    if (traits.rearranges || traits.written.some((part) => followed.has(ownerOf(part)))) return false;
    for (const { call } of calls.callsIn(caller)) {
      const symbol = calleeOf(call);
      const callee = symbol && !factsOf(symbol) ? program.definitionOf(symbol, program.unitOf(caller)) : undefined;
      if (!callee && hidesMemory(call)) return false;
      if (callee) involved.add(callee);
    }
  }
  return true;
}
