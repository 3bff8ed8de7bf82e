import { type Call, calleeOf, type FunctionDefinition, type FunctionSymbol, type Name } from "../../runtime/c";
import { Pointers } from "./pointers";
import { append, nodesOfKind, type Program, perDefinition } from "./program";

export interface CallSite {
  readonly call: Call;
  readonly caller: FunctionDefinition;
}

/** A function that a call may reach. */
export interface Callee {
  readonly symbol: FunctionSymbol;
  readonly definition: FunctionDefinition | undefined;
  /** Where it is named: at the call, or where its address was taken. Undefined if it came from a type's slot. */
  readonly named: Name | undefined;
}

const sitesIn = perDefinition((caller): readonly CallSite[] =>
  nodesOfKind(caller, "call").map((call) => ({ call, caller })),
);

/** The API is built in, so its calls lead to no definition. */
const ownSitesIn = perDefinition((caller) =>
  sitesIn(caller).filter(({ call }) => calleeOf(call)?.origin !== "builtin"),
);

const namedCallsIn = perDefinition((caller) =>
  ownSitesIn(caller).flatMap((site) => {
    const symbol = calleeOf(site.call);
    return symbol ? [{ symbol, site }] : [];
  }),
);

/** Who calls whom, whatever the path. Macros are already expanded. For one path's calls, see `traceFrom`. */
export class CallGraph {
  readonly pointers: Pointers;
  readonly #called = new Map<FunctionDefinition, Set<FunctionDefinition>>();
  readonly #callees = new Map<Call, readonly Callee[]>();
  #direct: Map<FunctionDefinition, CallSite[]> | undefined;
  #all: Map<FunctionDefinition, CallSite[]> | undefined;

  constructor(readonly program: Program) {
    this.pointers = new Pointers(program, (fn) => this.directCallsOf(fn));
  }

  callsIn(caller: FunctionDefinition): readonly CallSite[] {
    return sitesIn(caller);
  }

  /** Empty for a call through a pointer that nothing here sets. */
  calleesAt({ call, caller }: CallSite): readonly Callee[] {
    let callees = this.#callees.get(call);
    if (!callees) {
      callees = this.pointers.functions(call.callee, this.program.unitOf(caller));
      this.#callees.set(call, callees);
    }
    return callees;
  }

  /** The calls that name the function. */
  directCallsOf(fn: FunctionDefinition): readonly CallSite[] {
    if (!this.#direct) {
      this.#direct = new Map();
      for (const caller of this.program.functions) {
        const unit = this.program.unitOf(caller);
        for (const { symbol, site } of namedCallsIn(caller)) {
          const callee = this.program.definitionOf(symbol, unit);
          if (callee) append(this.#direct, callee, site);
        }
      }
    }
    return this.#direct.get(fn) ?? [];
  }

  /** The calls that may reach the function, those through pointers included. */
  callsOf(fn: FunctionDefinition): readonly CallSite[] {
    this.#all ??= this.#invert();
    return this.#all.get(fn) ?? [];
  }

  /** The functions and all that they may call, nearest first. */
  reachableFrom(...roots: readonly FunctionDefinition[]): ReadonlySet<FunctionDefinition> {
    const found = new Set(roots);
    for (const fn of found) for (const callee of this.#calledBy(fn)) found.add(callee);
    return found;
  }

  #calledBy(fn: FunctionDefinition): ReadonlySet<FunctionDefinition> {
    let called = this.#called.get(fn);
    if (!called) {
      called = new Set();
      for (const site of ownSitesIn(fn))
        for (const { definition } of this.calleesAt(site)) if (definition) called.add(definition);
      this.#called.set(fn, called);
    }
    return called;
  }

  #invert(): Map<FunctionDefinition, CallSite[]> {
    const callers = new Map<FunctionDefinition, CallSite[]>();
    for (const fn of this.program.functions) {
      for (const site of ownSitesIn(fn)) {
        for (const { definition: target } of this.calleesAt(site))
          if (target && callers.get(target)?.at(-1) !== site) append(callers, target, site);
      }
    }
    return callers;
  }
}
