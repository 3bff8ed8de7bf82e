// What all the paths through one function share.
import type { FunctionDefinition, Member, Node, Variable } from "../../../runtime/c";
import type { IrFunction, Operand, Slot } from "../../../runtime/c/ir";
import type { Severity } from "../../../runtime/report";
import type { Model } from "../../model";
import { type Contract, type Contracts, isSetUp } from "./contracts";
import type { Defect, Mistake } from "./defects";
import type { State } from "./state";
import type { Needs, Summary } from "./summary";
import { exactly, type Facts, type Failure, type Id, NOT_NULL, newReference } from "./values";

export interface Surroundings {
  readonly model: Model;
  readonly contracts: Contracts;
  /** `None`, `True` and `False` are immortal in every Python that the project supports. */
  readonly immortals: boolean;
  /** Undefined while the function is itself being analysed, or if it could not be. */
  summaryOf(fn: FunctionDefinition): Summary | undefined;
  /** Why a field of the instance may be empty when Python calls a method. */
  emptiness(contract: Contract, member: Member): Failure | undefined;
  /** Whether Python can put any object there. */
  holdsArbitrary(holder: Member | Variable): boolean;
}

const SINGLETONS = /^_Py_(NoneStruct|TrueStruct|FalseStruct|NotImplementedStruct|EllipsisObject)$/;
const SEVERITIES: readonly Severity[] = ["info", "warning", "error"];

export class Context {
  readonly contract: Contract | undefined;
  readonly roots = new Map<Id, Facts>();
  /** The frame's own memory, and the variables of static storage, by the value that is their address. */
  readonly slots = new Map<Id, Slot>();
  readonly globals = new Map<Id, Variable>();
  /** The values that the parameters start with. */
  readonly parameters: Id[] = [];
  /** The instance, and a number slot's two operands. */
  self: Id | undefined;
  readonly operands: Id[] = [];
  readonly needs: Needs = {
    dereferenced: new Map(),
    downcast: new Map(),
    opened: new Set(),
    writes: new Set(),
    thread: undefined,
    unknown: false,
  };
  /** The statement that is running. */
  statement: Node;
  /** Where references were acquired that some path goes on to give away. */
  readonly spent = new Set<Node>();
  readonly #defects = new Map<string, Defect>();
  readonly #rootIds = new Map<unknown, Id>();
  readonly #numbers = new Map<Node, number>();
  #lastId = 0;

  constructor(
    readonly surroundings: Surroundings,
    readonly ir: IrFunction,
  ) {
    this.contract = surroundings.contracts.of(ir.definition);
    this.statement = ir.definition.body;
  }

  get defects(): readonly Defect[] {
    return [...this.#defects.values()];
  }

  fresh(): Id {
    return ++this.#lastId;
  }

  numberOf(node: Node): number {
    const number = this.#numbers.get(node) ?? this.#numbers.size;
    this.#numbers.set(node, number);
    return number;
  }

  make(state: State, facts: Facts): Id {
    const id = this.fresh();
    state.facts.set(id, facts);
    return id;
  }

  root(key: unknown, facts: (id: Id) => Facts): Id {
    let id = this.#rootIds.get(key);
    if (id === undefined) {
      id = -1 - this.#rootIds.size;
      this.#rootIds.set(key, id);
      this.roots.set(id, facts(id));
    }
    return id;
  }

  number(value: number): Id {
    return this.root(value, () => exactly(value));
  }

  slot(slot: Slot): Id {
    return this.root(slot, (id) => {
      this.slots.set(id, slot);
      return NOT_NULL;
    });
  }

  valueOf(state: State, operand: Operand, node: Node): Id {
    if (operand.kind === "register") return state.registers.get(operand.id) ?? this.fresh();
    if (operand.kind === "constant") {
      const { type, value } = operand;
      // An unsigned error value is all ones, and is known here as -1.
      const signed =
        typeof value === "bigint" && type.kind === "integer" && type.size >= 4
          ? BigInt.asIntN(type.size * 8, value)
          : value;
      return this.number(signed === -1n ? -1 : type.kind === "pointer" && value !== 0n ? 1 : Number(value));
    }
    if (operand.kind !== "global")
      return this.root(operand.kind === "string" ? `"${operand.literal.text}` : operand.label, () => NOT_NULL);
    const { symbol } = operand;
    const variable = symbol.kind === "variable" ? this.surroundings.model.program.variable(symbol) : undefined;
    return this.root(variable ?? symbol, (id) => {
      if (variable) this.globals.set(id, variable);
      const counted = SINGLETONS.test(symbol.name) && !this.surroundings.immortals;
      return counted ? { ...NOT_NULL, reference: newReference("reference", "constant", node) } : NOT_NULL;
    });
  }

  /** One finding for each mistake and place, from the path that reaches it most easily. */
  report(state: State, node: Node, mistake: Mistake, ceiling: Severity = "error"): void {
    const { status, pending } = state;
    if (status.doubtful || (pending?.failure.kind === "doubtful" && !pending.observed)) return;
    const own = isSetUp(this.contract) || status.mishap === "allocation" ? "info" : status.mishap ? "warning" : "error";
    const severity = SEVERITIES[Math.min(SEVERITIES.indexOf(own), SEVERITIES.indexOf(ceiling))] ?? own;
    const key = `${mistake.kind} ${this.numberOf(node)} ${mistake.kind === "leak" ? this.numberOf(mistake.lostAt) : ""}`;
    const earlier = this.#defects.get(key);
    if (earlier && SEVERITIES.indexOf(earlier.severity) >= SEVERITIES.indexOf(severity)) return;
    this.#defects.set(key, { ...mistake, function: this.ir.definition, node, severity, trail: state.trail });
  }
}
