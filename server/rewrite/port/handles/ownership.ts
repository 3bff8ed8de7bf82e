// Decides where handles are duplicated and closed. Every call's result is owned and every argument is borrowed, so
// the author's counting is not needed: a release only suggests where to close.
import {
  calleeOf,
  descendants,
  type Expression,
  type FunctionDefinition,
  type Initializer,
  type Node,
  type Return,
  type Statement,
  type Variable,
} from "../../../../runtime/c";
import { refuse } from "../../refusal";
import type { UnitIndex } from "../references";
import { type Event, graphOf, localNamed, type Point, type Store, type Vertex } from "./graph";
import { isHandle, Lifetimes, releaserOf } from "./lifetimes";

/** Where a variable got a handle that is not its own: a store, a call's output, or (itself) as a parameter. */
type Loan = Event | Variable;
/** `spent`: never set, closed or moved. */
type Holding = "spent" | "null" | "owned" | Loan;
type State = ReadonlyMap<Variable, ReadonlySet<Holding>>;

export interface Decisions {
  readonly closes: Map<Point, Variable[]>;
  readonly duplicated: Set<Expression>;
  readonly droppedReleases: Set<Statement>;
  readonly keptReleases: Map<Statement, Variable>;
  /** Stores whose value needs the handle that they overwrite. */
  readonly replacing: Set<Store>;
  /** Variables that take a handle of their own: after a statement, or at the start. */
  readonly adoptions: Map<Statement | undefined, Variable[]>;
  /** Variables that are null whenever they own nothing, because paths that differ in that meet. */
  readonly nulled: ReadonlySet<Variable>;
}

export function decideOwnership(fn: FunctionDefinition, index: UnitIndex): Decisions {
  const vertices = graphOf(fn);
  const analysis = new Ownership(fn, index, vertices, new Lifetimes(fn, vertices));
  for (;;) {
    const decisions = analysis.run();
    if (decisions) return decisions;
  }
}

const ALWAYS_NULL = /^HPyErr_(SetString|SetObject|SetFromErrno\w*|NoMemory|Format)$/;

/** The expressions that a value may be, through `?:` and `,`. */
function armsOf(value: Initializer): readonly Initializer[] {
  if (value.kind === "comma") return armsOf(value.right);
  return value.kind === "conditional" && value.whenTrue
    ? [...armsOf(value.whenTrue), ...armsOf(value.whenFalse)]
    : [value];
}

function variableOf(value: Initializer): Variable | undefined {
  return localNamed(value.kind === "assignment" ? value.target : value);
}

function isLoan(holding: Holding): holding is Loan {
  return typeof holding !== "string";
}

class Ownership {
  readonly #nulled = new Set<Variable>();
  /** Loans that are duplicated, since they meet an owned handle in one variable. */
  readonly #bought = new Set<Loan>();
  /** The stores of owned or lent handles that may reach each vertex. */
  readonly #reaching: ReadonlyMap<Vertex, ReadonlySet<Store>>;
  #decisions: Decisions | undefined;
  #isSettled = true;

  constructor(
    private readonly fn: FunctionDefinition,
    private readonly index: UnitIndex,
    private readonly vertices: readonly Vertex[],
    private readonly lifetimes: Lifetimes,
  ) {
    this.#reaching = reachingStores(vertices);
  }

  /** Undefined if it met a conflict, which it has resolved for the next run. */
  run(): Decisions | undefined {
    const parameters = this.fn.parameters.filter(({ type }) => isHandle(type));
    const entry: State = new Map(parameters.map((each) => [each, new Set([this.#bought.has(each) ? "owned" : each])]));
    this.#decisions = undefined;
    const states = propagate(this.vertices, entry, (vertex, state) => this.#step(vertex, state), joinStates);
    const decisions: Decisions = {
      closes: new Map(),
      duplicated: new Set(),
      droppedReleases: new Set(),
      keptReleases: new Map(),
      replacing: new Set(),
      adoptions: new Map([[undefined, parameters.filter((each) => this.#bought.has(each))]]),
      nulled: this.#nulled,
    };
    [this.#decisions, this.#isSettled] = [decisions, true];
    for (const vertex of this.vertices) {
      const state = states.get(vertex);
      if (state) this.#step(vertex, state);
      else if (vertex.event.kind === "release") decisions.droppedReleases.add(vertex.event.statement);
      if (!this.#isSettled) return undefined;
    }
    return decisions;
  }

  #step(vertex: Vertex, before: State): State {
    const { event } = vertex;
    const state = new Map(before);
    if (event.kind === "point") this.#atPoint(vertex, event, state);
    else if (event.kind === "result") this.#atResult(event.statement, state);
    else if (event.kind === "give") {
      const source = variableOf(event.value);
      this.#take(event.value, state, undefined, source !== undefined && !this.lifetimes.isNeededAfter(vertex, source));
    }
    if (!("variable" in event) || !releaserOf(event.variable)) return state;

    const { variable } = event;
    const held = holdings(state, variable);
    if (event.kind === "null") state.set(variable, new Set(["null"]));
    else if (event.kind === "consume") state.set(variable, new Set(["spent"]));
    else if (event.kind === "store") this.#atStore(vertex, event, state);
    else if (event.kind === "declare") {
      if (held.has("owned")) this.#refuse(`\`${variable.name}\` would outlive its scope`);
      state.set(variable, new Set([this.#nulled.has(variable) ? "null" : "spent"]));
    } else if (event.kind === "output") {
      if (held.has("owned")) this.#refuse(`\`${variable.name}\` is parsed into while it holds a reference`);
      state.set(variable, new Set([...[...held].filter((each) => each !== "spent"), event]));
    } else if (event.kind === "release") {
      const stays = !this.lifetimes.isNeededAfter(vertex, variable) && this.#close(variable, state);
      if (stays) this.#decisions?.keptReleases.set(event.statement, variable);
      else this.#decisions?.droppedReleases.add(event.statement);
    }
    return state;
  }

  #atPoint(vertex: Vertex, point: Point, state: Map<Variable, ReadonlySet<Holding>>): void {
    for (const [variable, held] of [...state].reverse()) {
      const parsed = (each: Holding): boolean =>
        isLoan(each) && each.kind === "output" && this.#bought.has(each) && this.#isInside(each.node, point.statement);
      if (point.role === "next" && [...held].some(parsed)) {
        if (held.has("owned")) this.#refuse(`\`${variable.name}\` is sometimes borrowed and sometimes owned`);
        state.set(variable, new Set(["owned"]));
        const adoptions = this.#decisions?.adoptions;
        adoptions?.set(point.statement, [...(adoptions.get(point.statement) ?? []), variable]);
      }
      if (!holdings(state, variable).has("owned") || this.lifetimes.isNeededAfter(vertex, variable)) continue;
      if (!this.#mayClose(vertex, point, variable) || !this.#close(variable, state)) continue;
      const closes = this.#decisions?.closes;
      closes?.set(point, [...(closes.get(point) ?? []), variable]);
    }
  }

  /** A handle is closed at the depth where it was made, so that the paths that meet later agree on it. */
  #mayClose(vertex: Vertex, { role, statement, within }: Point, variable: Variable): boolean {
    if (role === "jump" || role === "exit" || (role === "next" && within === this.fn.body)) return true;
    const assigns = (root: Node): boolean =>
      descendants(root).some(
        (node) =>
          localNamed(node.kind === "assignment" ? node.target : node.kind === "address" ? node.operand : undefined) ===
          variable,
      );
    if (role === "overwrite") return assigns(statement.kind === "if" ? statement.condition : statement);
    const stores = [...(this.#reaching.get(vertex) ?? [])].filter((store) => store.variable === variable);
    if (role === "repeat") return stores.some(({ node }) => this.#isInside(node, within));
    const declares = (node: Node): boolean =>
      node.kind === "declaration" && node.declarators.some(({ symbol }) => symbol === variable);
    if (descendants(within).some(declares)) return true;
    const scope = role === "leave" && "body" in within ? within.body : within;
    return stores.length > 0 && stores.every(({ node }) => this.#isInside(node, scope));
  }

  #isInside(node: Node, outer: Node): boolean {
    return node === outer || this.index.ancestorsOf(node).includes(outer);
  }

  /** False if there is nothing to close. */
  #close(variable: Variable, state: Map<Variable, ReadonlySet<Holding>>): boolean {
    const held = holdings(state, variable);
    if (!held.has("owned")) return false;
    this.#requireAgreement(variable, held);
    const closed = this.#nulled.has(variable) ? "null" : "spent";
    state.set(variable, new Set([...held].map((each) => (each === "owned" ? closed : each))));
    return true;
  }

  /** On every path, the variable must own its handle or be null. */
  #requireAgreement(variable: Variable, held: ReadonlySet<Holding>): void {
    if (!this.#decisions || !this.#isSettled) return;
    const loans = [...held].filter(isLoan);
    const outputs = loans.filter(({ kind }) => kind === "output");
    const size = this.#bought.size + this.#nulled.size;
    for (const loan of outputs.length > 0 ? outputs : loans) this.#bought.add(loan);
    if (held.has("spent") && isHandle(variable.type)) this.#nulled.add(variable);
    if (this.#bought.size + this.#nulled.size > size) this.#isSettled = false;
    else if (loans.length > 0 || held.has("spent"))
      refuse(`the paths that meet do not agree on who owns \`${variable.name}\``);
  }

  #refuse(reason: string): void {
    if (this.#decisions && this.#isSettled) refuse(reason);
  }

  #atStore(vertex: Vertex, store: Store, state: Map<Variable, ReadonlySet<Holding>>): void {
    const { variable, value, node } = store;
    const old = holdings(state, variable);
    const source = variableOf(value);
    if (source === variable) return;
    if (old.has("owned")) {
      const borrower = this.lifetimes.borrowerAfter(vertex, variable);
      if (borrower) this.#refuse(`\`${borrower.name}\` would outlive the handle in \`${variable.name}\``);
      if (node.kind !== "assignment" || !isHandle(variable.type))
        this.#refuse(`\`${variable.name}\` is overwritten while it holds something that must be released`);
      this.#requireAgreement(variable, old);
      this.#decisions?.replacing.add(store);
    }
    if (this.lifetimes.isDefault(value) && armsOf(value).every((arm) => arm.kind !== "call")) {
      state.set(variable, new Set([value.kind === "compound-literal" ? "null" : store]));
      return;
    }
    const isMove = source && !this.#nulled.has(source) && !this.lifetimes.isNeededAfter(vertex, source);
    state.set(variable, this.#take(value, state, this.#bought.has(store) ? undefined : store, isMove ?? false));
  }

  #atResult({ value }: Return, state: Map<Variable, ReadonlySet<Holding>>): void {
    if (value && isHandle(this.fn.type.result)) this.#take(value, state, undefined, true);
  }

  /** What the receiver of a value holds. Without `loan`, it must own the handle. */
  #take(
    value: Initializer,
    state: Map<Variable, ReadonlySet<Holding>>,
    loan: Loan | undefined,
    mayMove: boolean,
  ): ReadonlySet<Holding> {
    const arms = armsOf(value);
    const heldBy = (arm: Initializer): ReadonlySet<Holding> => {
      const variable = variableOf(arm);
      if (variable) return holdings(state, variable);
      if (arm.kind === "call") return new Set([ALWAYS_NULL.test(calleeOf(arm)?.name ?? "") ? "null" : "owned"]);
      return new Set([arm.kind === "compound-literal" ? "null" : (loan ?? { kind: "pass" })]);
    };
    const owns = !loan || arms.some((arm) => heldBy(arm).has("owned"));
    const result = new Set<Holding>();
    for (const arm of arms) {
      const [variable, held] = [variableOf(arm), heldBy(arm)];
      const isLent = [...held].some(isLoan);
      const moves = variable && mayMove && arms.length === 1 && held.has("owned");
      if (variable && held.has("owned") && (isLent || moves))
        this.#requireAgreement(variable, new Set([...held].filter((each) => each !== "spent")));
      if (moves) state.set(variable, new Set(["spent"]));
      else if (owns && (isLent || (variable && held.has("owned"))) && arm.kind !== "list")
        this.#decisions?.duplicated.add(arm);
      for (const each of held) result.add(isLoan(each) ? (owns || !loan ? "owned" : loan) : each);
    }
    return result;
  }
}

function holdings(state: State, variable: Variable): ReadonlySet<Holding> {
  return state.get(variable) ?? new Set(["spent"]);
}

/** Undefined if `incoming` adds nothing. */
function joinStates(known: State, incoming: State): State | undefined {
  const joined = new Map(known);
  let grew = false;
  for (const variable of new Set([...known.keys(), ...incoming.keys()])) {
    const all = new Set([...holdings(known, variable), ...holdings(incoming, variable)]);
    grew ||= all.size > holdings(known, variable).size;
    joined.set(variable, all);
  }
  return grew ? joined : undefined;
}

function reachingStores(vertices: readonly Vertex[]): ReadonlyMap<Vertex, ReadonlySet<Store>> {
  return propagate<ReadonlySet<Store>>(
    vertices,
    new Set(),
    ({ event }, stores) => {
      if (event.kind !== "store" || !releaserOf(event.variable)) return stores;
      const others = [...stores].filter(({ variable }) => variable !== event.variable);
      return new Set(event.value.kind === "compound-literal" ? others : [...others, event]);
    },
    (known, incoming) =>
      [...incoming].every((store) => known.has(store)) ? undefined : new Set([...known, ...incoming]),
  );
}

/** The state before each vertex that can be reached. */
function propagate<T>(
  vertices: readonly Vertex[],
  entry: T,
  step: (vertex: Vertex, state: T) => T,
  join: (known: T, incoming: T) => T | undefined,
): ReadonlyMap<Vertex, T> {
  const states = new Map(vertices.slice(0, 1).map((vertex) => [vertex, entry]));
  const pending = new Set(states.keys());
  while (pending.size > 0) {
    for (const vertex of vertices) {
      const state = states.get(vertex);
      if (!pending.delete(vertex) || !state) continue;
      const after = step(vertex, state);
      for (const next of vertex.next) {
        const known = states.get(next);
        const joined = known ? join(known, after) : after;
        if (!joined) continue;
        states.set(next, joined);
        pending.add(next);
      }
    }
  }
  return states;
}
