// Every read and write that a function can make, itself or through helpers, with the locks held at each.
// A helper is analysed once for each set of arguments and locks that it is called with.
import { apiFacts } from "../../runtime/api";
import { type FunctionDefinition, type Node, pointee } from "../../runtime/c";
import {
  type BasicBlock,
  type BinaryInstruction,
  type CallInstruction,
  type Instruction,
  type IrFunction,
  lowerFunction,
  type MemoryPlace,
  type Operand,
} from "../../runtime/c/ir";
import type { Model } from "../model";
import { type Analysis, runBlock, solve } from "./dataflow";
import { isHandle } from "./holders";
import {
  addressValue,
  constant,
  extended,
  joined,
  type Location,
  locationsIn,
  Numbering,
  type Root,
  rootLocation,
  sourceOf,
  UNKNOWN,
  type Value,
} from "./locations";
import { type Held, type LockCall, lockCall, lockCallByName } from "./lock-calls";
import { copyState, emptyState, mergeStates, stateKey, type ThreadState } from "./thread-state";

export interface Link {
  readonly node: Node;
  readonly fn: FunctionDefinition;
}

interface Placed {
  /** The calls that lead to it from the entry point, and last the node itself. */
  readonly chain: readonly Link[];
}

export interface Access extends Placed {
  readonly kind: "access";
  readonly location: Location;
  readonly effect: "read" | "write" | "increment" | "decrement" | "update";
  readonly atomic: boolean;
  readonly stored: Value;
  readonly locks: readonly Held[];
  /** The globals that were found to be zero on every way here. */
  readonly unset: ReadonlySet<string>;
  /** It follows a decrement and a test of a count in the same block of memory: only the last owner gets here. */
  readonly afterLastOwner: boolean;
}

export interface LockEvent extends Placed {
  readonly kind: "take" | "release";
  readonly lock: Held;
}

export type MemoryEvent = Access | LockEvent;

interface Summary {
  /** Undefined if it never returns. */
  readonly exit: ThreadState | undefined;
  readonly result: Value;
  readonly events: readonly MemoryEvent[];
}

/** Past these, a call is taken to do nothing, and later events are dropped. */
const MOST_SUMMARIES = 20_000;
const MOST_EVENTS = 4000;

const WRITES_FIRST = /^(__builtin_)?(mem(cpy|move|set)|strn?(cpy|cat)|v?sn?printf|qsort|bzero)$/;
const READS_ALL = /^(__builtin_)?(mem|str)[a-z]+$/;

export class MemoryEvents {
  readonly numbers = new Numbering();
  readonly #lowered = new Map<FunctionDefinition, IrFunction>();
  readonly #summaries = new Map<string, Summary>();
  readonly #open = new Set<FunctionDefinition>();

  constructor(readonly model: Model) {}

  /** Each pointer or handle that an entry point is given counts as an object of its own. */
  from(entry: FunctionDefinition): readonly MemoryEvent[] {
    const values = entry.parameters.map((parameter) =>
      isHandle(parameter.type) || pointee(parameter.type) ? this.at({ kind: "object" }, parameter) : UNKNOWN,
    );
    return this.summary(entry, values, emptyState())?.events ?? [];
  }

  at(root: Root, identity: unknown): Value {
    return addressValue(rootLocation(root, this.numbers.of(identity)));
  }

  summary(fn: FunctionDefinition, values: readonly Value[], state: ThreadState): Summary | undefined {
    const given = values.map((value) => value.map(({ key }) => key).join("|"));
    const key = `${this.numbers.of(fn)}(${given.join()})${stateKey(state)}`;
    const known = this.#summaries.get(key);
    if (known || this.#open.has(fn) || this.#summaries.size > MOST_SUMMARIES) return known;
    const ir = this.#lowered.get(fn) ?? lowerFunction(fn);
    this.#lowered.set(fn, ir);
    this.#open.add(fn);
    try {
      const summary = new Walk(this, ir).run(values, state);
      this.#summaries.set(key, summary);
      return summary;
    } finally {
      this.#open.delete(fn);
    }
  }
}

class Walk implements Analysis<ThreadState> {
  readonly copy = copyState;
  readonly merge = mergeStates;
  /** Set once the states are final. */
  #events: MemoryEvent[] | undefined;

  constructor(
    readonly shared: MemoryEvents,
    readonly ir: IrFunction,
  ) {}

  run(values: readonly Value[], caller: ThreadState): Summary {
    const registers = new Map(this.ir.parameters.map(({ id }, index) => [id, values[index] ?? UNKNOWN]));
    const states = solve(this.ir, this, { ...copyState(caller), registers });
    const events: MemoryEvent[] = [];
    this.#events = events;
    let exit: ThreadState | undefined;
    let result: Value = [];
    for (const block of this.ir.blocks) {
      const start = states.get(block);
      const end = start && runBlock(this, block, start);
      if (!end || block.terminator.kind !== "return") continue;
      result = joined(result, block.terminator.value ? this.#value(end, block.terminator.value) : UNKNOWN);
      if (exit) mergeStates(exit, end);
      else exit = end;
    }
    const own = this.ir.slots.flatMap((slot) => locationsIn(this.shared.at({ kind: "stack" }, slot)));
    for (const key of exit?.cells.keys() ?? [])
      if (own.some((slot) => key.startsWith(slot.key))) exit?.cells.delete(key);
    return { exit, result, events };
  }

  step(state: ThreadState, instruction: Instruction): boolean {
    const { node } = instruction;
    switch (instruction.kind) {
      case "call":
        return this.#call(state, instruction);
      case "store":
        this.#store(state, instruction.place, this.#value(state, instruction.source), node);
        break;
      case "copy-bytes":
        for (const location of locationsIn(this.#value(state, instruction.source)))
          this.#access(state, node, location, "read");
        this.#store(state, instruction.place, UNKNOWN, node);
        break;
      case "zero-bytes":
        this.#store(state, instruction.place, constant(0n), node);
        break;
      default:
        if ("target" in instruction && instruction.target)
          state.registers.set(instruction.target.id, this.#evaluate(state, instruction));
    }
    return true;
  }

  follow(state: ThreadState, { terminator }: BasicBlock, to: BasicBlock): boolean {
    if (terminator.kind !== "branch" || terminator.whenTrue === terminator.whenFalse) return true;
    const taken = to === terminator.whenTrue;
    const condition = this.#value(state, terminator.condition);
    if (condition.length > 0 && condition.every((atom) => atom.kind === "constant" && (atom.value !== 0n) !== taken))
      return false;
    for (const block of state.decremented) state.lastOwner.add(block);
    const [atom, another] = condition;
    if (another) return true;
    if (atom?.kind === "attempt" && atom.trueIfTaken !== taken) state.locks.delete(atom.lock);
    const read = atom?.kind === "address" && !taken ? sourceOf(atom.location) : undefined;
    const zero = atom?.kind === "test" && atom.trueIfZero === taken ? atom.of : read;
    if (zero?.root.kind === "global") state.unset.add(zero.key);
    return true;
  }

  #value(state: ThreadState, operand: Operand): Value {
    const { program } = this.shared.model;
    if (operand.kind === "register") return state.registers.get(operand.id) ?? UNKNOWN;
    if (operand.kind === "constant") return typeof operand.value === "bigint" ? constant(operand.value) : UNKNOWN;
    if (operand.kind !== "global") return UNKNOWN;
    if (operand.symbol.kind === "function") {
      const definition = program.definitionOf(operand.symbol, program.unitOf(this.ir.definition));
      return definition ? [{ kind: "function", definition, key: `f${this.shared.numbers.of(definition)}` }] : UNKNOWN;
    }
    const variable = program.variable(operand.symbol);
    return this.shared.at({ kind: "global", variable }, variable);
  }

  #places(state: ThreadState, { address, path }: MemoryPlace): readonly Location[] {
    const members = path.map((member) => this.shared.model.program.member(member));
    return locationsIn(this.#value(state, address)).map((base) => extended(base, members, this.shared.numbers));
  }

  #evaluate(state: ThreadState, instruction: Instruction): Value {
    const all = (values: readonly Value[]): Value => (values.length > 0 ? values.reduce(joined) : UNKNOWN);
    switch (instruction.kind) {
      case "declare":
        return [];
      case "copy":
      case "convert":
        return this.#value(state, instruction.source);
      case "slot":
        return this.shared.at({ kind: "stack" }, instruction.slot);
      case "member":
        return all(this.#places(state, instruction.place).map(addressValue));
      case "binary":
        return this.#binary(state, instruction);
      case "element": {
        const position = this.#value(state, instruction.index);
        const own = position.every((atom) => atom.kind === "address" && atom.location.root.kind === "object");
        const bases = locationsIn(this.#value(state, instruction.base));
        if (instruction.index.kind === "constant") return all(bases.map(addressValue));
        return all(bases.map((base) => addressValue({ ...base, index: own ? "own" : (base.index ?? "any") })));
      }
      case "load": {
        const { place, node } = instruction;
        const values = this.#places(state, place).map((location) => {
          this.#access(state, node, location, "read", place.type.isAtomic);
          const cell = state.cells.get(location.key);
          if (cell) return cell;
          if (isHandle(place.type)) return this.shared.at({ kind: "object" }, location.key);
          return addressValue(extended(location, ["pointee"], this.shared.numbers));
        });
        return all(values);
      }
      default:
        return UNKNOWN;
    }
  }

  #binary(state: ThreadState, { operator, left, right }: BinaryInstruction): Value {
    const [first, second] = [this.#value(state, left), this.#value(state, right)];
    const [atom, other] = left.kind === "constant" ? [second[0], first[0]] : [first[0], second[0]];
    const read = atom?.kind === "address" ? sourceOf(atom.location) : undefined;
    if (operator !== "==" && operator !== "!=") {
      const from = locationsIn(first).flatMap((location) => sourceOf(location) ?? []);
      const derived = from.map(
        (each) => ({ kind: "derived", from: each, operator, key: operator + each.key }) as const,
      );
      return derived.length > 0 ? derived : UNKNOWN;
    }
    if (first.length !== 1 || second.length !== 1 || other?.kind !== "constant") return UNKNOWN;
    const equal = operator === "==";
    if (atom?.kind === "constant") return constant(BigInt((atom.value === other.value) === equal));
    const flips = (other.value === 0n) === equal;
    if (atom?.kind === "attempt")
      return flips ? [{ ...atom, trueIfTaken: !atom.trueIfTaken, key: `${!atom.trueIfTaken}${atom.lock}` }] : [atom];
    const tested = atom?.kind === "test" ? atom.of : read;
    if (!tested || other.value !== 0n) return UNKNOWN;
    const trueIfZero = (atom?.kind === "test" && atom.trueIfZero) !== flips;
    return [{ kind: "test", of: tested, trueIfZero, key: `${trueIfZero}=${tested.key}` }];
  }

  #store(state: ThreadState, place: MemoryPlace, stored: Value, node: Node): void {
    const places = this.#places(state, place);
    for (const location of places) {
      if (location.root.kind === "stack" && !location.steps.includes("pointee")) {
        const weak = places.length > 1 || location.index;
        state.cells.set(location.key, weak ? joined(state.cells.get(location.key) ?? [], stored) : stored);
      } else if (state.locks.has(location.key)) this.#lock(state, node, { releases: true }, addressValue(location));
      else {
        const change = stored.find((atom) => atom.kind === "derived" && atom.from.key === location.key);
        const operator = change?.kind === "derived" ? change.operator : undefined;
        const stepped = node.kind === "increment" ? (node.step > 0 ? "+" : "-") : operator;
        const effect = stepped === "+" ? "increment" : stepped === "-" ? "decrement" : stepped ? "update" : "write";
        this.#access(state, node, location, effect, place.type.isAtomic, stored);
      }
    }
  }

  #access(
    state: ThreadState,
    node: Node,
    location: Location,
    effect: Access["effect"],
    atomic: boolean = false,
    stored: Value = UNKNOWN,
  ): void {
    if (location.root.kind !== "global" && location.root.kind !== "object") return;
    const afterLastOwner = [...state.lastOwner].some(
      (count) => count !== location.key && location.key.startsWith(count.slice(0, count.lastIndexOf("*") + 1)),
    );
    if (effect === "decrement" && location.steps.includes("pointee")) state.decremented.add(location.key);
    this.#events?.push({
      kind: "access",
      chain: [{ node, fn: this.ir.definition }],
      ...{ location, effect, atomic, stored, afterLastOwner },
      locks: [...state.locks.values()],
      unset: new Set(state.unset),
    });
  }

  #call(state: ThreadState, call: CallInstruction): boolean {
    const { node, callee, target } = call;
    const values = call.arguments.map((argument) => this.#value(state, argument));
    const name = callee.kind === "global" ? callee.symbol.name : "";
    const definitions = this.#callees(state, call);
    let result: Value | undefined;
    if (definitions.length === 0) result = this.#external(state, call, name, values);
    else {
      const before = copyState(state);
      const exits: ThreadState[] = [];
      for (const definition of definitions) {
        const summary = this.shared.summary(definition, values, before) ?? {
          exit: before,
          result: UNKNOWN,
          events: [],
        };
        const link = { node, fn: this.ir.definition };
        const room = Math.max(0, MOST_EVENTS - (this.#events?.length ?? 0));
        this.#events?.push(...summary.events.slice(0, room).map((each) => ({ ...each, chain: [link, ...each.chain] })));
        result = joined(result ?? [], summary.result);
        if (!summary.exit) continue;
        const exit = copyState({ ...summary.exit, registers: new Map() });
        const handMade = summary.events.some((each) => each.kind === "access" && each.atomic);
        const named = /lock/i.test(name) && exit.locks.size === before.locks.size ? lockCallByName(name) : undefined;
        if (named && (handMade || named.releases)) this.#lock(exit, node, named, UNKNOWN);
        exits.push(exit);
      }
      const [exit, ...others] = exits;
      if (!exit) return false;
      for (const other of others) mergeStates(exit, other);
      Object.assign(state, exit, { registers: state.registers });
    }
    if (target) state.registers.set(target.id, result ?? UNKNOWN);
    return true;
  }

  #callees(state: ThreadState, { callee, node }: CallInstruction): readonly FunctionDefinition[] {
    const known = this.#value(state, callee).flatMap((atom) => (atom.kind === "function" ? [atom.definition] : []));
    if (known.length > 0 || callee.kind === "global" || node.kind !== "call") return known;
    const callees = this.shared.model.calls.calleesAt({ call: node, caller: this.ir.definition });
    return callees.flatMap(({ definition }) => definition ?? []);
  }

  #external(state: ThreadState, call: CallInstruction, name: string, values: readonly Value[]): Value | undefined {
    const { node, callee, resultType } = call;
    const [first = UNKNOWN, second = UNKNOWN, third = UNKNOWN] = values;
    const foreign = callee.kind === "global" && ["user", "undeclared"].includes(callee.symbol.origin);
    const locking = lockCall(name) ?? (foreign ? lockCallByName(name) : undefined);
    if (locking) {
      for (const location of locking.atomic ? locationsIn(first) : [])
        this.#access(state, node, location, locking.atomic ?? "read", true);
      const clears = /exchange(_n)?$/.test(name) && !/compare/.test(name) && second[0]?.key === "0";
      return this.#lock(state, node, clears ? { releases: true } : locking, first);
    }
    if (WRITES_FIRST.test(name) || READS_ALL.test(name)) {
      for (const [index, value] of values.entries()) {
        const effect = index === 0 && WRITES_FIRST.test(name) ? "write" : "read";
        if (pointee(call.argumentTypes[index] ?? resultType))
          for (const location of locationsIn(value)) this.#access(state, node, location, effect);
      }
    }
    if (name === "HPy_Dup" || name.startsWith("_HPy_AsStruct_"))
      return locationsIn(second).some(({ root }) => root.kind === "object") ? second : this.#object(node);
    // Whatever else is handed the address of a local may fill it in.
    for (const location of values.flatMap(locationsIn))
      if (location.root.kind === "stack") state.cells.delete(location.key);
    if (/^_?HPy_New$/.test(name)) for (const { key } of locationsIn(third)) state.cells.set(key, this.#object(node));
    const allocates = name === "PyThread_allocate_lock" || (name && apiFacts(name)?.allocator?.role === "allocate");
    if (allocates && !name.includes("_New")) return this.shared.at({ kind: "fresh" }, node);
    return isHandle(resultType) || allocates ? this.#object(node) : undefined;
  }

  #object(node: Node): Value {
    return this.shared.at({ kind: "object" }, node);
  }

  #lock(state: ThreadState, node: Node, { takes, releases, success }: LockCall, value: Value): Value | undefined {
    const [only, another] = locationsIn(value);
    const location = another ? undefined : only;
    const key = location?.key ?? "?";
    const chain = [{ node, fn: this.ir.definition }];
    const held = state.locks.get(key);
    if (releases && held) {
      state.locks.delete(key);
      this.#events?.push({ kind: "release", lock: held, chain });
    }
    if (!takes) return undefined;
    const lock = { location, shared: takes === "shared" };
    state.locks.set(key, lock);
    this.#events?.push({ kind: "take", lock, chain });
    const trueIfTaken = success === "nonzero";
    return success && [{ kind: "attempt", lock: key, trueIfTaken, key: `${trueIfTaken}${key}` }];
  }
}
