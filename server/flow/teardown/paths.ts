// The order in which the calls of a trace can happen. Every branch is taken to be possible, so what holds on all of
// these paths holds on all real ones. A loop runs at most once.
import {
  type Assignment,
  type CSymbol,
  childrenOf,
  descendants,
  type FunctionDefinition,
  isEvaluated,
  type Node,
  type Return,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import { append, chainTo, type Frame, isSelf, perDefinition, type Step, type TracedCall } from "../../model";

export type Point =
  | TracedCall
  | { readonly kind: "return"; readonly node: Return; readonly frame: Frame }
  /** The instance is stored outside the function: a free list takes it. */
  | { readonly kind: "stash"; readonly node: Assignment; readonly frame: Frame };

/** The points that can have been the last to run. Undefined is the entry. */
type Frontier = readonly (Point | undefined)[];

/** The node of the frame's own body in which something happens, if it happens under that frame. */
export function nodeIn(frame: Frame, point: Pick<Point | Step, "node" | "frame">): Node | undefined {
  if (point.frame === frame) return point.node;
  return point.frame.entry && nodeIn(frame, point.frame.entry);
}

/** Where a local is set to a plain name, in order. */
const copiesIn = perDefinition((fn) => {
  const copies: { readonly target: Variable; readonly source: CSymbol }[] = [];
  const note = (target: CSymbol, value: Node | undefined): void => {
    const inner = value?.kind === "cast" ? withoutCasts(value) : value;
    if (target.kind === "variable" && inner?.kind === "name") copies.push({ target, source: inner.symbol });
  };
  for (const node of descendants(fn.body)) {
    if (node.kind === "declaration") for (const { symbol, initializer } of node.declarators) note(symbol, initializer);
    if (node.kind !== "assignment" || node.target.kind !== "name") continue;
    const { symbol } = node.target;
    if (symbol.kind === "variable" && symbol.storage === "automatic") note(symbol, node.value);
  }
  return copies;
});

/** The parameter that is the instance, and the locals that are set to it. */
export function aliasesOfSelf({ function: fn, entry }: Frame): readonly Variable[] {
  const found = fn.parameters.filter((_, index) => (entry ? entry.arguments[index]?.some(isSelf) : index === 0));
  for (const { target, source } of copiesIn(fn)) if (found.some((variable) => variable === source)) found.push(target);
  return found;
}

export class Paths {
  readonly root: Frame;
  readonly calls: readonly TracedCall[];
  /** Each point comes after all of those that lead to it. */
  readonly #before = new Map<Point, Frontier>();
  readonly #callsAt = new Map<Frame, Map<Node, TracedCall[]>>();
  readonly #frames = new Map<TracedCall, Frame>();

  constructor(
    definition: FunctionDefinition,
    readonly steps: readonly Step[],
  ) {
    const [first] = steps;
    this.root = first ? (chainTo(first)[0] ?? first).frame : { function: definition, entry: undefined };
    this.calls = steps.filter((step) => step.kind === "call");
    for (const { frame } of steps) if (frame.entry) this.#frames.set(frame.entry, frame);
    for (const call of this.calls) {
      const inFrame = this.#callsAt.get(call.frame) ?? new Map<Node, TracedCall[]>();
      this.#callsAt.set(call.frame, inFrame);
      append(inFrame, call.node, call);
    }
    this.#walk(this.root, [undefined]);
  }

  get points(): readonly Point[] {
    return [...this.#before.keys()];
  }

  /** The states in which each point can be reached. A point that no path reaches has none. */
  statesBefore<S>(initial: S, after: (state: S, point: Point) => S): (point: Point) => readonly S[] {
    const states = new Map<Point, readonly S[]>();
    const leaving = new Map<Point, readonly S[]>();
    for (const [point, frontier] of this.#before) {
      const arriving: S[] = [];
      for (const last of frontier) {
        for (const state of last ? (leaving.get(last) ?? []) : [initial])
          if (!arriving.includes(state)) arriving.push(state);
      }
      states.set(point, arriving);
      leaving.set(
        point,
        arriving.map((state) => after(state, point)),
      );
    }
    return (point) => states.get(point) ?? [];
  }

  /** Whether the point is reached, and never after one that matches. */
  isNeverAfter(point: Point, matches: (earlier: Point) => boolean): boolean {
    const states = this.statesBefore(false, (seen, earlier) => seen || matches(earlier))(point);
    return states.length > 0 && !states.includes(true);
  }

  /** The points that can run after this one. */
  following(point: Point): readonly Point[] {
    const states = this.statesBefore(false, (seen, earlier) => seen || earlier === point);
    return this.points.filter((later) => states(later).includes(true));
  }

  #pass(point: Point, frontier: Frontier): Frontier {
    if (frontier.length === 0) return frontier;
    this.#before.set(point, frontier);
    return [point];
  }

  #walk(frame: Frame, entry: Frontier): Frontier {
    const aliases = aliasesOfSelf(frame);
    const labels = new Map<string, Frontier>();
    const jumps: { readonly head: Frontier | undefined; left: Frontier }[] = [];
    let exits: Frontier = [];
    const visit = (node: Node | undefined, from: Frontier): Frontier => {
      if (!node || !isEvaluated(node)) return from;
      const inOrder = (start: Frontier): Frontier => childrenOf(node).reduce((at, child) => visit(child, at), start);
      switch (node.kind) {
        case "if":
        case "conditional": {
          const tested = visit(node.condition, from);
          return merged(visit(node.whenTrue, tested), visit(node.whenFalse, tested));
        }
        case "logical": {
          const tested = visit(node.left, from);
          return merged(tested, visit(node.right, tested));
        }
        case "do":
        case "while":
        case "for":
        case "unknown-loop":
        case "switch": {
          const heads = node.kind === "do" ? [] : childrenOf(node).slice(0, -1);
          const head = heads.reduce((at, child) => visit(child, at), from);
          const jump = { head: node.kind === "switch" ? head : undefined, left: node.kind === "do" ? [] : head };
          jumps.push(jump);
          const end = merged(visit(node.body, head), jump.left);
          jumps.pop();
          return node.kind === "do" ? visit(node.condition, end) : end;
        }
        case "case":
          return visit(node.statement, merged(from, jumps.findLast(({ head }) => head)?.head ?? []));
        case "label":
          return visit(node.statement, merged(from, labels.get(node.label) ?? []));
        case "goto":
          if (typeof node.target === "string") labels.set(node.target, merged(from, labels.get(node.target) ?? []));
          return [];
        case "break":
        case "continue": {
          const jump = jumps.findLast(({ head }) => node.kind === "break" || !head);
          if (jump) jump.left = merged(jump.left, from);
          return [];
        }
        case "return":
          exits = merged(exits, this.#pass({ kind: "return", node, frame }, inOrder(from)));
          return [];
        case "assignment":
          return storesOutside(node, aliases)
            ? this.#pass({ kind: "stash", node, frame }, inOrder(from))
            : inOrder(from);
        case "call":
          return this.#call(frame, node, inOrder(from));
        default:
          return inOrder(from);
      }
    };
    const end = visit(frame.function.body, entry);
    return merged(end, exits);
  }

  #call(frame: Frame, node: Node, from: Frontier): Frontier {
    const calls = this.#callsAt.get(frame)?.get(node);
    if (!calls) return from;
    return merged(
      ...calls.map((call) => {
        const entered = this.#pass(call, from);
        const definition = call.callee?.definition;
        // A helper with no steps of its own can still put the instance on a free list.
        const recursive = [call, ...chainTo(call)].some((link) => link.frame.function === definition);
        const inner = this.#frames.get(call) ?? (definition && !recursive && { function: definition, entry: call });
        if (inner) return this.#walk(inner, entered);
        return call.callee?.symbol.noReturn ? [] : entered;
      }),
    );
  }
}

function merged(...frontiers: readonly Frontier[]): Frontier {
  let union: Frontier = [];
  for (const next of frontiers) {
    if (union.length === 0) union = next;
    else if (next !== union && next.length > 0) union = [...new Set([...union, ...next])];
  }
  return union;
}

function storesOutside({ target, value }: Assignment, aliases: readonly Variable[]): boolean {
  const stored = withoutCasts(value);
  if (stored.kind !== "name" || !aliases.some((alias) => alias === stored.symbol)) return false;
  return target.kind !== "name" || (target.symbol.kind === "variable" && target.symbol.storage === "static");
}
