// Most of a large extension is plain C. Its paths are not followed: an outline of what it may change is enough.
import { calleeOf, type FunctionDefinition, isNullConstant, type Node, withoutCasts } from "../../../runtime/c";
import { hasObjectHeader, type Model } from "../../model";
import { factsOf } from "./calls/dispatch";
import { ANY, rangeOf } from "./ranges";
import type { Summary } from "./summary";
import { type Holder, resourceOf } from "./values";

/** Plain C of up to this many nodes is still followed, for what its result and its arguments may be. */
const SMALL_FUNCTION = 250;

interface Traits {
  readonly usesPython: boolean;
  readonly writes: ReadonlySet<Holder>;
}

const TRAITS = new WeakMap<FunctionDefinition, Traits>();
const OUTLINES = new WeakMap<FunctionDefinition, Summary>();

function usesPython(node: Node): boolean {
  if (node.kind === "assignment")
    return node.target.kind === "member" && !!resourceOf(node.target.type) && !isNullConstant(node.value);
  if (node.kind !== "call") return node.kind === "return" && !!node.value && !!resourceOf(node.value.type);
  const callee = calleeOf(node);
  const family = callee && factsOf(callee)?.family;
  return family === "capi" || family === "hpy" || resourceOf(node.type) !== undefined;
}

function writtenBy(node: Node): Holder | undefined {
  const target = node.kind === "assignment" ? node.target : node.kind === "increment" ? node.operand : undefined;
  const place = target && withoutCasts(target);
  if (place?.kind === "member") return place.path.at(-1);
  return place?.kind === "name" && place.symbol.kind === "variable" && place.symbol.storage === "static"
    ? place.symbol
    : undefined;
}

export class Relevance {
  readonly #concerned = new Set<FunctionDefinition>();

  constructor(private readonly model: Model) {
    for (const fn of model.program.functions) if (this.#traitsOf(fn).usesPython) this.#concerned.add(fn);
    for (const fn of this.#concerned)
      for (const { caller } of model.calls.directCallsOf(fn)) this.#concerned.add(caller);
  }

  /** Whether it, or something that it calls, uses the API. */
  concernsPython(fn: FunctionDefinition): boolean {
    return this.#concerned.has(fn);
  }

  isWorthFollowing(fn: FunctionDefinition): boolean {
    return this.concernsPython(fn) || this.model.program.nodesOf(fn).length <= SMALL_FUNCTION;
  }

  /** It may do anything with what it is given, but leaves the thread as it was. */
  outlineOf(fn: FunctionDefinition): Summary {
    let outline = OUTLINES.get(fn);
    if (outline) return outline;
    const { program } = this.model;
    const parameters = fn.parameters.map(({ type }) => ({
      range: ANY,
      change: type.kind === "pointer" && !hasObjectHeader(type.target) ? undefined : 0,
      slack: 1,
      backed: true,
      shared: true,
      inspected: true,
      type: undefined,
      tests: [],
    }));
    const status = { exception: "unknown", attachment: "", sections: 0 } as const;
    const result = { facts: { ...rangeOf(fn.type.result), unseen: true } };
    outline = {
      definition: fn,
      outcomes: [{ parameters, result, outputs: [], status, exit: fn.body }],
      needs: [],
      pointees: [],
      opens: new Set(fn.parameters.keys()),
      writes: new Set([...this.#traitsOf(fn).writes].map((holder) => program.place(holder))),
      callsUnknown: true,
    };
    OUTLINES.set(fn, outline);
    return outline;
  }

  #traitsOf(fn: FunctionDefinition): Traits {
    let traits = TRAITS.get(fn);
    if (!traits) {
      const nodes = this.model.program.nodesOf(fn);
      traits = {
        usesPython: nodes.some(usesPython),
        writes: new Set(nodes.map(writtenBy).filter((holder) => holder !== undefined)),
      };
      TRAITS.set(fn, traits);
    }
    return traits;
  }
}
