// What all the paths through one function share.

import type { ApiFacts } from "../../../runtime/api";
import { type Call, type FunctionSymbol, isNamed, type Node, type Variable } from "../../../runtime/c";
import type { IrFunction, Operand, Slot } from "../../../runtime/c/ir";
import type { Severity } from "../../../runtime/report";
import type { Agreement } from "./agreement";
import { contradictsItself } from "./contradictions";
import { type Defect, isGraver, type Mistake, milder } from "./defects";
import type { EntryPoint } from "./entry-points";
import { boundsOf, exactly, hull, NOT_NULL } from "./ranges";
import type { State, Status } from "./state";
import type { Need, Summary } from "./summary";
import type { Usage } from "./usage";
import {
  completed,
  type Doubt,
  type Ending,
  type Facts,
  type Failure,
  type Holder,
  type Id,
  newReference,
  type Reference,
} from "./values";

/** All that the analysis of one function asks about the rest of the extension. */
export interface Surroundings {
  /** `None`, `True` and `False` are immortal in every Python that the project supports. */
  readonly immortals: boolean;
  readonly entry: EntryPoint | undefined;
  /** What a comment says of this function, and of another. */
  readonly contract: ApiFacts | undefined;
  statedFacts(symbol: FunctionSymbol): ApiFacts | undefined;
  /** Undefined for code that cannot be seen. */
  summaryOf(symbol: FunctionSymbol): Summary | undefined;
  usageOf(callee: string): Usage | undefined;
  /** For a call through a pointer, if the functions that it may reach can be seen. */
  agreementAt(call: Call): Agreement | undefined;
  /** The one object that stands for it in every unit. */
  canonical<T extends Holder>(holder: T): T;
  /** Whether it holds a reference of its own. */
  owns(holder: Holder): boolean;
  /** Whether Python code can put any object there. */
  holdsArbitrary(holder: Holder): boolean;
  /** Why a field of the instance, or an HPy global, may be empty when Python calls this function. */
  emptiness(holder: Holder): Failure | undefined;
  /** Whether what this function reads from the field, or from an array, is still there and owned when it returns. */
  leavesInPlace(holder: Holder | undefined): boolean;
}

/** Before a statement, after a simple one, or at the closing brace of the function's body. */
export interface Point {
  readonly node: Node;
  readonly after?: boolean;
}

/** Looks at the paths that pass some points, or changes them: for a hover, or to try out a fix. */
export interface Probe {
  /** It is followed to the end, even if no code reads it any more. */
  readonly variable?: Variable;
  readonly points: readonly Point[];
  visit(context: Context, state: State, point: Point): void;
}

const SINGLETONS = /^_Py_(NoneStruct|TrueStruct|FalseStruct|NotImplementedStruct|EllipsisObject)$/;

export class Context {
  readonly entry: EntryPoint | undefined;
  readonly roots = new Map<Id, Facts>();
  /** The frame's own memory, and the variables of static storage, by the value that is their address. */
  readonly slots = new Map<Id, Slot>();
  readonly globals = new Map<Id, Variable>();
  /** The values that the parameters start with, and then those that the `pointees` point to. */
  readonly parameters: Id[] = [];
  /** The positions of the parameters that point to a reference. */
  readonly pointees: number[] = [];
  /** The instance, and a number slot's two operands. */
  self: Id | undefined;
  readonly operands: Id[] = [];
  /** The values through which it reads pointers, or which it hands on. */
  readonly opened = new Set<Id>();
  /** The locals whose address other code may have kept. */
  readonly escaped = new Set<Id>();
  /** The stores into the `obj` of a `Py_buffer`, which always owns it. */
  readonly exports = new Set<Node>();
  /** The containers whose items a loop has tested the types of. */
  readonly vetted = new Set<Id>();
  readonly writes = new Set<Holder>();
  readonly callees = new Set<Summary>();
  callsUnknown = false;
  /** It writes to memory that is not its own, or frees some. */
  changesMemory = false;
  /** A failure that it does not test for may be left for its caller to find. */
  mayLeaveException = false;
  readonly needs = new Map<string, Need>();
  /** The registers that some instruction reads. */
  read: ReadonlySet<number> = new Set();
  /** The instructions that stand for the probe's points. */
  readonly points = new Map<object, Point>();
  /** The statement that is running. */
  statement: Node;
  /** Where references were got that some path goes on to give away; and those of them that one releases. */
  readonly spent = new Set<Node>();
  readonly released = new Set<Node>();
  /** Where some path takes a reference for a store that it has already made. */
  readonly belated = new Set<Node>();
  /** The calls that are taken to give a new reference for their names alone. */
  readonly named = new Set<Node>();
  /** Where references were taken to objects, or read from memory, that then went to a call. */
  readonly used = new Set<Node>();
  /** Where references were taken that some path leaves over, or loses from sight. */
  readonly unspent = new Set<Node>();
  /** One of those is to an object that it already had, on a path where nothing fails. */
  hasSpare = false;
  /** The places at which it gives away a reference of its own. */
  readonly paid = new Set<Node>();
  /** The returns that guard against a value which the code does not expect to make. */
  readonly defensive = new Set<Node>();
  hasDoubts = false;
  readonly #dispelled = new Map<Node, Set<string>>();
  /** What can be decided only once every path has been followed. */
  readonly atEnd: (() => void)[] = [];
  readonly #defects = new Map<string, Defect>();
  readonly #rootIds = new Map<unknown, Id>();
  readonly #operands = new Map<Operand, Id>();
  readonly #numbers = new Map<unknown, number>();
  #lastId = 0;

  constructor(
    readonly surroundings: Surroundings,
    readonly ir: IrFunction,
    readonly probe?: Probe,
  ) {
    this.entry = surroundings.entry;
    this.statement = ir.definition.body;
  }

  get defects(): readonly Defect[] {
    return [...this.#defects.values()];
  }

  /** No id is further from zero. */
  get idCount(): number {
    return Math.max(this.#lastId, this.#rootIds.size);
  }

  fresh(): Id {
    return ++this.#lastId;
  }

  numberOf(thing: unknown): number {
    const known = this.#numbers.get(thing);
    if (known === undefined) this.#numbers.set(thing, this.#numbers.size);
    return known ?? this.#numbers.size - 1;
  }

  make(state: State, facts: Facts): Id {
    const id = this.fresh();
    state.facts.add(id, completed(facts));
    return id;
  }

  root(key: unknown, facts: (id: Id) => Facts): Id {
    let id = this.#rootIds.get(key);
    if (id === undefined) {
      id = -1 - this.#rootIds.size;
      this.#rootIds.set(key, id);
      this.roots.set(id, completed(facts(id)));
    }
    return id;
  }

  number(value: number): Id {
    return this.#rootIds.get(value) ?? this.root(value, () => exactly(value));
  }

  slot(slot: Slot): Id {
    return this.root(slot, (id) => {
      this.slots.set(id, slot);
      return NOT_NULL;
    });
  }

  valueOf(state: State, operand: Operand, node: Node): Id {
    const known = operand.kind === "register" ? state.registers.get(operand.id) : this.#operands.get(operand);
    if (known !== undefined) return known;
    const id = operand.kind === "register" ? this.fresh() : this.#rootOf(operand, node);
    if (operand.kind === "register") state.registers.add(operand.id, id);
    else this.#operands.set(operand, id);
    return id;
  }

  #rootOf(operand: Exclude<Operand, { kind: "register" }>, node: Node): Id {
    switch (operand.kind) {
      case "constant": {
        const { type, value } = operand;
        // An unsigned error value is all ones, and is known here as -1.
        const wraps = typeof value === "bigint" && type.kind === "integer" && type.size >= 4;
        if (wraps && BigInt.asIntN(type.size * 8, value) === -1n) return this.number(-1);
        return type.kind === "pointer" && value !== 0n
          ? this.root(`*${value}`, () => ({ ...NOT_NULL, mayBeMarker: true }))
          : this.number(Number(value));
      }
      case "string":
        return this.root(`"${operand.literal.text}`, () => NOT_NULL);
      case "label":
        return this.root(operand.label, () => NOT_NULL);
      case "global":
        return this.#global(operand.symbol, node);
    }
  }

  #global(symbol: Variable | FunctionSymbol, node: Node): Id {
    return this.root(symbol, (id) => {
      if (symbol.kind === "function") return NOT_NULL;
      this.globals.set(id, this.surroundings.canonical(symbol));
      const counted =
        (SINGLETONS.test(symbol.name) || isNamed(symbol.type, "PyTypeObject")) && !this.surroundings.immortals;
      return counted
        ? { ...NOT_NULL, reference: newReference("reference", "constant", node, { variable: symbol }) }
        : NOT_NULL;
    });
  }

  doubtAt(call: Node, ending: Ending): Doubt {
    this.hasDoubts = true;
    return { call, turns: ending === "succeeded" ? undefined : ending === "failed" ? "failed;" : "" };
  }

  /** The function gives its last reference up itself. No callee takes one over only when it fails. */
  dispel({ doubts = [] }: Reference): void {
    for (const { call, turns = "" } of doubts)
      this.#dispelled.set(call, (this.#dispelled.get(call) ?? new Set()).add(turns));
  }

  /** Whether other paths show that the unseen code which was given the reference only borrowed it. */
  isBeyondDoubt({ doubts = [] }: Reference): boolean {
    return doubts.every(({ call, turns = "" }) =>
      [...(this.#dispelled.get(call) ?? [])].some((known) => turns.startsWith(known)),
    );
  }

  /** Notes what a helper asks of its caller, with the arguments for which it does. */
  need(state: State, need: Omit<Need, "when">): void {
    if (state.status.doubtful) return;
    const key = `${need.kind} ${need.position}`;
    const when = this.parameters.map((id) => boundsOf(state.of(id)));
    const earlier = this.needs.get(key);
    const { kind, position, use } = earlier ?? need;
    const widest = earlier ? when.map((own, index) => hull(own, earlier.when[index] ?? own)) : when;
    this.needs.set(key, { kind, position, use, when: widest });
  }

  /** One finding for each mistake and `subject`, from the path that reaches it most easily. */
  report(
    path: Pick<State, "status" | "trail">,
    node: Node,
    mistake: Mistake,
    { ceiling = "error", subject = node }: { readonly ceiling?: Severity; readonly subject?: object } = {},
  ): void {
    const { status, trail } = path;
    const { exception } = status;
    if (status.doubtful) return;
    if (typeof exception === "object" && exception.failure.kind === "unlikely" && !exception.observed) return;
    if (contradictsItself(trail, mistake, this.callees)) return;
    const found: Defect = {
      ...mistake,
      function: this.ir.definition,
      node,
      severity: milder(severityOf(status), ceiling),
      trail,
    };
    const key = `${mistake.kind} ${this.numberOf(subject)}`;
    const earlier = this.#defects.get(key);
    const [kept, other] = earlier && !isGraver(found.severity, earlier.severity) ? [earlier, found] : [found, earlier];
    const hasPlaces = "places" in kept && other !== undefined && "places" in other;
    this.#defects.set(key, hasPlaces ? { ...kept, places: [...new Set([...kept.places, ...other.places])] } : kept);
  }
}

function severityOf({ mishap }: Status): Severity {
  if (mishap === undefined) return "error";
  return mishap === "allocation" || mishap === "unlikely" ? "info" : "warning";
}
