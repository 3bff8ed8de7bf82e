// Follows every path through one function, joining at each block the ones that agree on ownership.
import type { Node } from "../../../runtime/c";
import { type BasicBlock, type IrFunction, type SwitchJump, successorsOf } from "../../../runtime/c/ir";
import { entryState, leave, variableHolding } from "./boundaries";
import { assume, relate } from "./conditions";
import { Context, type Surroundings } from "./context";
import type { Defect } from "./defects";
import { execute } from "./instructions";
import { join, signatureOf } from "./join";
import { liveRegisters } from "./liveness";
import { referenceOf, settle } from "./references";
import type { State } from "./state";
import { type Outcome, outcomeOf, type Summary, summarise } from "./summary";
import type { Id } from "./values";

/** More groups of paths than this at one point are dropped: that loses findings, and invents none. */
const MOST_STATES = 160;
/** Instructions run for one function, over all its states. */
const MOST_STEPS = 600_000;
/** Joins into one state, after which moving bounds are given up. */
const JOINS_BEFORE_WIDENING = 3;

export interface FunctionResult {
  readonly defects: readonly Defect[];
  readonly summary: Summary | undefined;
  /** False if some paths were not followed. */
  readonly complete: boolean;
}

interface Group {
  readonly state: State;
  joins: number;
  waiting: boolean;
}

export function followPaths(surroundings: Surroundings, ir: IrFunction): FunctionResult {
  return new Paths(new Context(surroundings, ir)).follow();
}

class Paths {
  readonly #groups: Map<string, Group>[];
  readonly #live: ReadonlyMap<BasicBlock, ReadonlySet<number>>;
  readonly #outcomes: Outcome[] = [];
  readonly #exits: { readonly state: State; readonly node: Node }[] = [];
  #complete = true;
  #steps = 0;

  constructor(private readonly context: Context) {
    this.#groups = context.ir.blocks.map(() => new Map());
    this.#live = liveRegisters(context.ir);
  }

  follow(): FunctionResult {
    const { context } = this;
    const { blocks } = context.ir;
    if (blocks[0]) this.#arrive(blocks[0], entryState(context));
    // Always taking the earliest block settles a join, and a loop, before what follows it.
    for (let position = 0; position < blocks.length && this.#steps < MOST_STEPS; ) {
      const block = blocks[position] as BasicBlock;
      const waiting = [...(this.#groups[position]?.values() ?? [])].filter((group) => group.waiting);
      for (const group of waiting) {
        group.waiting = false;
        this.#run(block, group.state.copy());
      }
      position = Math.min(position + 1, ...(waiting.length > 0 ? successorsOf(block).map(({ id }) => id) : []));
    }
    const complete = this.#complete && this.#steps < MOST_STEPS;
    this.#checkBalance();
    // A reference to what a field holds may be taken for a copy that was made out of sight, unless some path spends it.
    const defects = context.defects.filter(
      (defect) =>
        defect.kind !== "leak" ||
        defect.reference.source === "new" ||
        defect.reference.source === "argument" ||
        context.spent.has(defect.node),
    );
    return { defects, complete, summary: complete ? summarise(context, this.#outcomes) : undefined };
  }

  #run(block: BasicBlock, start: State): void {
    let states: readonly State[] = [start];
    for (const instruction of block.instructions) {
      this.#steps += states.length;
      states = states.flatMap((state) => execute(this.context, state, instruction));
      if (states.length > MOST_STATES) states = this.#thinned(states);
    }
    for (const state of states) this.#terminate(block, state);
  }

  /** A long run of calls whose failures nobody tests for. Those paths differ only in which call it was. */
  #thinned(states: readonly State[]): readonly State[] {
    const kept = states.filter(({ pending }, position) => !pending || pending.observed || position < MOST_STATES / 2);
    if (kept.length > MOST_STATES) this.#complete = false;
    return kept.slice(0, MOST_STATES);
  }

  #terminate({ terminator }: BasicBlock, state: State): void {
    const { context } = this;
    const { node } = terminator;
    switch (terminator.kind) {
      case "jump":
        if (node.kind === "goto" || node.kind === "break" || node.kind === "continue") state.note(node, "jump");
        this.#arrive(terminator.to, state);
        return;
      case "branch": {
        const condition = context.valueOf(state, terminator.condition, node);
        const other = state.copy();
        const [isTrue, isFalse] = [
          assume(context, state, condition, true, node),
          assume(context, other, condition, false, node),
        ];
        if (isTrue && isFalse) {
          state.note(node, "true");
          other.note(node, "false");
        }
        if (isTrue) this.#arrive(terminator.whenTrue, state);
        if (isFalse) this.#arrive(terminator.whenFalse, other);
        return;
      }
      case "switch":
        this.#switch(terminator, state);
        return;
      case "computed-jump":
        for (const target of terminator.labels.values()) this.#arrive(target, state.copy());
        return;
      case "return": {
        const result = terminator.value && context.valueOf(state, terminator.value, node);
        if (result === undefined || !state.of(result).test) this.#return(state, result, node);
        else {
          // A comparison that is returned tells the caller which way it went.
          for (const [path, truth] of [
            [state.copy(), true],
            [state, false],
          ] as const) {
            if (assume(context, path, result, truth, node)) this.#return(path, result, node);
          }
        }
        return;
      }
      case "unreachable":
        return;
    }
  }

  #return(state: State, result: Id | undefined, node: Node): void {
    leave(this.context, state, result, node);
    this.#outcomes.push(outcomeOf(this.context, state, result));
    this.#exits.push({ state, node });
  }

  #switch({ subject, cases, otherwise, node }: SwitchJump, state: State): void {
    const { context } = this;
    const id = context.valueOf(state, subject, node);
    let remains = true;
    for (const { low, high, to } of cases) {
      const taken = state.copy();
      const bound = (value: bigint): Id => context.number(Number(value));
      const possible =
        low === high
          ? relate(context, taken, "==", id, bound(low), true, node)
          : relate(context, taken, ">=", id, bound(low), true, node) &&
            relate(context, taken, "<=", id, bound(high), true, node);
      if (possible && remains) this.#arrive(to, taken);
      if (low === high && cases.length <= 12) remains &&= relate(context, state, "!=", id, bound(low), true, node);
    }
    // With no `default`, the cases are most likely all that there can be.
    const hasDefault = node.kind !== "switch" || node.cases.some(({ value }) => !value);
    if (!hasDefault && !state.of(id).failure) state.set({ doubtful: true });
    if (remains) this.#arrive(otherwise, state);
  }

  #arrive(block: BasicBlock, state: State): void {
    this.#collect(state, this.#live.get(block) ?? new Set());
    const groups = this.#groups[block.id] ?? new Map<string, Group>();
    const signature = signatureOf(state, this.context);
    const group = groups.get(signature);
    this.#steps += 4;
    if (group)
      group.waiting = join(group.state, state, this.context, ++group.joins > JOINS_BEFORE_WIDENING) || group.waiting;
    else if (groups.size < MOST_STATES) groups.set(signature, { state, joins: 0, waiting: true });
    else if (!state.status.doubtful && (!state.pending || state.pending.observed)) this.#complete = false;
  }

  /** Drops what no later code can reach, and reports the references that go with it. */
  #collect(state: State, live: ReadonlySet<number>): void {
    const { context } = this;
    // A variable that owns something is kept, so that the leak is seen where the function gives up on it.
    for (const [register, id] of state.registers) {
      const reference = referenceOf(state, id);
      const owns =
        reference !== undefined && reference.count > reference.slack && context.ir.registers[register]?.variable;
      if (!live.has(register) && !(owns && id > 0)) state.registers.delete(register);
    }
    const held = new Set<Id>(state.registers.values());
    const isHeld = (id: Id | undefined): boolean => id === undefined || id < 0 || held.has(id);
    for (let size = -1; size !== held.size; ) {
      size = held.size;
      for (const { base, other, value } of state.cells.values()) if (isHeld(base) && isHeld(other)) held.add(value);
      for (const id of held) {
        const { address, test, within, itemOf } = state.of(id);
        for (const linked of [address?.base, within, test?.left, test?.right, itemOf?.container, itemOf?.index])
          if (linked !== undefined) held.add(linked);
      }
    }
    for (const cell of state.cells.values()) if (!isHeld(cell.base) || !isHeld(cell.other)) state.drop(cell);
    for (const id of state.facts.keys()) {
      if (isHeld(id)) continue;
      settle(context, state, id, context.statement, variableHolding(context, state, id));
      state.facts.delete(id);
    }
  }

  /** A helper may attach or detach for its caller, but not on one path only if it undoes that on its others. */
  #checkBalance(): void {
    const { context } = this;
    if (context.contract) return;
    const balanced = this.#exits.some(
      ({ state: { status } }) => status.attachment === "" && status.sections === 0 && status.attachedAt,
    );
    for (const { state, node } of balanced ? this.#exits : []) {
      const { attachment, sections, attachedAt } = state.status;
      if (attachment === "?" || (attachment === "" && sections <= 0)) continue;
      const undone = this.#exits.some(
        ({ state: { status } }) =>
          status.attachment === "" && status.sections === 0 && status.attachedAt === attachedAt,
      );
      const open = attachment === "" ? "section" : attachment.endsWith("D") ? "detached" : "attached";
      // A helper that keeps the thread when it succeeds, and lets go when it fails, is a guard.
      if (!undone || (open === "attached" && !state.pending)) continue;
      context.report(state, node, { kind: "attach-imbalance", openedAt: attachedAt, open });
      this.#outcomes.forEach((outcome, index) => {
        if (outcome.status.attachment === attachment)
          this.#outcomes[index] = { ...outcome, status: { ...outcome.status, attachment: "", sections: 0 } };
      });
    }
  }
}
