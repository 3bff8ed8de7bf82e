// How long each handle is needed: as long as it is used, or anything that was lent from it.
import {
  type CType,
  calleeOf,
  childrenOf,
  descendants,
  type FunctionDefinition,
  isNamed,
  type Node,
  textOf,
  type Variable,
  withoutCasts,
} from "../../../../runtime/c";
import { isContextPointer, isObjectPointer } from "../../../model";
import { refuse } from "../../refusal";
import { SUPPORT } from "../support";
import { lendsOutputs, localNamed, type Vertex } from "./graph";

/** What must be given back, by its type, and the call that does it. */
const CLOSERS: Readonly<Record<string, string>> = {
  HPy: "HPy_Close",
  HPyTracker: "HPyTracker_Close",
  HPyListBuilder: "HPyListBuilder_Cancel",
  HPyTupleBuilder: "HPyTupleBuilder_Cancel",
};

/** The function that gives back what the variable holds, if it must be given back. */
export function releaserOf({ type, initializer }: Variable): string | undefined {
  const isBuffer = initializer?.kind === "call" && calleeOf(initializer)?.name.startsWith(SUPPORT.newBuffer.name);
  return isBuffer ? "free" : closerOf(type);
}

function closerOf(type: CType): string | undefined {
  return Object.entries(CLOSERS).find(([name]) => isNamed(type, name))?.[1];
}

export function isHandle(type: CType): boolean {
  return isNamed(type, "HPy");
}

const COPIES =
  /^(\w*(alloc|Alloc|Malloc|Calloc|Realloc)|strn?dup|double_text\d*|fopen|HPyLong_AsVoidPtr|HPyCapsule_Get)$/;
const LENDS_TEXT = /^HPy(Unicode_AsUTF8AndSize|Bytes_AsString|Bytes_AS_STRING|Type_GetName)$/;

/** What the C API gives for a lent object may point into it. */
function lendsObject(node: Node): boolean {
  return node.kind === "call" && isObjectPointer(node.type) && node.arguments.some(({ type }) => isHandle(type));
}

function mayPoint(type: CType): boolean {
  return !isContextPointer(type) && type.kind !== "integer" && type.kind !== "float" && type.kind !== "void";
}

/** The variables whose handle or memory the value may refer to. */
function sourcesOf(node: Node): readonly Variable[] {
  if (node.kind === "address")
    return descendants(node.operand).flatMap((each) => (each.kind === "name" ? sourcesOf(each) : []));
  if (!("type" in node) || !mayPoint(node.type)) return [];
  if (node.kind === "call" && (closerOf(node.type) || COPIES.test(calleeOf(node)?.name ?? ""))) return [];
  const variable = node.kind === "name" ? localNamed(node) : undefined;
  return variable ? [variable] : childrenOf(node).flatMap(sourcesOf);
}

/** The local that is, or holds, the place. */
function homeOf(place: Node): Variable | undefined {
  if (place.kind === "member" && !place.arrow) return homeOf(place.object);
  if (place.kind === "subscript" && place.array.type.kind === "array") return homeOf(place.array);
  return localNamed(place);
}

export class Lifetimes {
  /** What each variable's value may be lent by, at any remove. */
  readonly #lenders = new Map<Variable, Set<Variable>>();
  readonly #defaults = new Set<Node>();
  readonly #liveAfter = new Map<Vertex, Set<Variable>>();

  constructor(fn: FunctionDefinition, vertices: readonly Vertex[]) {
    for (const [position, { event }] of vertices.entries()) {
      const isParsed = ({ event: later }: Vertex): boolean =>
        later.kind === "output" && event.kind === "store" && later.variable === event.variable;
      if (event.kind === "store" && vertices.slice(position).some(isParsed)) this.#defaults.add(event.value);
    }
    const flows = flowsIn(fn).map((flow) =>
      flow.value && this.isDefault(flow.value) ? { ...flow, isCopy: false } : flow,
    );
    for (let changed = true; changed; ) {
      changed = false;
      for (const { to, from, isCopy } of flows) {
        const known = this.#lenders.get(to) ?? new Set();
        const size = known.size;
        for (const source of from)
          for (const each of [...(isCopy ? [] : [source]), ...this.lendersOf(source)]) known.add(each);
        this.#lenders.set(to, known);
        changed ||= known.size > size;
      }
    }
    this.#solve(vertices);
    this.#requireTextStays(fn, flows);
  }

  /** Whether a parser may overwrite the stored value, which the variable must therefore only borrow. */
  isDefault(value: Node): boolean {
    return this.#defaults.has(value);
  }

  lendersOf(variable: Variable): ReadonlySet<Variable> {
    return this.#lenders.get(variable) ?? new Set();
  }

  isNeededAfter(vertex: Vertex, variable: Variable): boolean {
    return this.#liveAfter.get(vertex)?.has(variable) || this.borrowerAfter(vertex, variable) !== undefined;
  }

  /** A variable that is still to be used, and that this one has lent to. */
  borrowerAfter(vertex: Vertex, variable: Variable): Variable | undefined {
    return [...(this.#liveAfter.get(vertex) ?? [])].find(
      (live) => live !== variable && this.lendersOf(live).has(variable),
    );
  }

  #solve(vertices: readonly Vertex[]): void {
    const liveBefore = new Map<Vertex, ReadonlySet<Variable>>();
    for (let changed = true; changed; ) {
      changed = false;
      for (const vertex of vertices.toReversed()) {
        const after = new Set(vertex.next.flatMap((next) => [...(liveBefore.get(next) ?? [])]));
        const before = new Set(after);
        const { event } = vertex;
        if (event.kind === "use" || event.kind === "release") before.add(event.variable);
        else if (event.kind === "store" || event.kind === "declare") before.delete(event.variable);
        else if (event.kind === "output" && event.node.kind === "call" && calleeOf(event.node)?.name === "HPy_New")
          before.delete(event.variable);
        changed ||= before.size !== (liveBefore.get(vertex)?.size ?? 0);
        liveBefore.set(vertex, before);
        this.#liveAfter.set(vertex, after);
      }
    }
  }

  /** In the C API an object's text lives as long as the object; in HPy, only as long as the handle that gave it. */
  #requireTextStays(fn: FunctionDefinition, flows: readonly Flow[]): void {
    const texts = new Set(flows.filter(({ to, isOutput }) => isOutput && isText(to.type)).map(({ to }) => to));
    const isLent = (node: Node): boolean => {
      if (!("type" in node) || node.type.kind !== "pointer") return false;
      if (node.kind === "name") return texts.has(localNamed(node) as Variable);
      const name = node.kind === "call" ? (calleeOf(node)?.name ?? "") : "";
      return (
        LENDS_TEXT.test(name) ||
        lendsObject(node) ||
        (!COPIES.test(name) && node.kind !== "member" && childrenOf(node).some(isLent))
      );
    };
    for (let size = -1; size !== texts.size; ) {
      size = texts.size;
      for (const { to, value } of flows) if (value && isLent(value)) texts.add(to);
    }
    const isCallers = (value: Node): boolean =>
      sourcesOf(value)
        .flatMap((source) => [source, ...this.lendersOf(source)])
        .every((source) => !closerOf(source.type) || source.storage === "parameter");
    for (const node of descendants(fn.body)) {
      const value = node.kind === "return" || node.kind === "assignment" ? node.value : undefined;
      if (
        !value ||
        isObjectPointer(value.type) ||
        !isLent(value) ||
        (node.kind === "assignment" && homeOf(node.target))
      )
        continue;
      const goesToCaller = node.kind !== "assignment" || node.target.kind === "dereference";
      if (goesToCaller && isCallers(value)) continue;
      if (descendants(value).some(lendsObject))
        refuse("it keeps a pointer into an object, which no handle keeps alive");
      refuse(`it keeps \`${textOf(value)}\`, and in HPy an object's text dies with the handle that gave it`);
    }
  }
}

function isText(type: CType): boolean {
  return type.kind === "pointer" && type.target.kind === "integer";
}

interface Flow {
  readonly to: Variable;
  readonly from: readonly Variable[];
  readonly value?: Node;
  /** One handle variable set from another, which does not have to outlive it. */
  readonly isCopy?: boolean;
  readonly isOutput?: boolean;
}

function flowsIn(fn: FunctionDefinition): readonly Flow[] {
  const stored = (to: Variable | undefined, value: Node | undefined): readonly Flow[] => {
    if (!to || !value) return [];
    const instance = value.kind === "call" && calleeOf(value)?.name === "HPy_New" ? value.arguments[2] : undefined;
    if (instance) return sourcesOf(withoutCasts(instance)).map((pointer) => ({ to: pointer, from: [to] }));
    return [{ to, from: sourcesOf(value), value, isCopy: isHandle(to.type) }];
  };
  return descendants(fn.body).flatMap((node): readonly Flow[] => {
    if (node.kind === "assignment") return stored(homeOf(node.target), node.value);
    if (node.kind === "declaration")
      return node.declarators.flatMap(({ symbol, initializer }) =>
        stored(symbol.kind === "variable" ? symbol : undefined, initializer),
      );
    if (node.kind !== "call" || calleeOf(node)?.name === "HPy_New") return [];
    const outputs = node.arguments.map(withoutCasts).map((argument) => {
      if (argument.kind === "address") return homeOf(argument.operand);
      return argument.type.kind === "array" && isHandle(argument.type.element) ? localNamed(argument) : undefined;
    });
    const isHandles = (type: CType): boolean =>
      closerOf("element" in type ? type.element : "target" in type ? type.target : type) !== undefined;
    const from = node.arguments
      .flatMap(sourcesOf)
      .filter((source) => isHandles(source.type) && !(isHandle(source.type) && outputs.includes(source)));
    return outputs.flatMap((to) =>
      to && mayPoint(to.type) && from.length > 0 && (!isHandle(to.type) || lendsOutputs(node))
        ? [{ to, from, isOutput: true }]
        : [],
    );
  });
}
