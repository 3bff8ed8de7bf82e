// Follows every path through one function, joining, where edges meet, the ones that agree on ownership.
import type { Node } from "../../../runtime/c";
import type { BasicBlock, Instruction, Leave, SwitchJump } from "../../../runtime/c/ir";
import type { Steps } from "../../../runtime/report";
import { collect } from "./collect";
import { assume, relate } from "./conditions";
import type { Context } from "./context";
import { countersOf, hasCountedOn } from "./counters";
import { noteTurn } from "./doubts";
import { entryState } from "./entering";
import { execute } from "./instructions";
import { forgetFork, joined } from "./join";
import { type Exit, leave } from "./leaving";
import { isExplicitJump, type Shape, shapeOf } from "./liveness";
import { isZero, mayBeZero } from "./ranges";
import { reportLosses } from "./references";
import { coarseSignatureOf, signatureOf } from "./signature";
import { revised, type State } from "./state";
import { judgeDefault } from "./switches";
import { isIndependent, pare, readsLocalStruct } from "./untested";
import type { Id } from "./values";

/** Past this many groups at one point, further paths are joined whatever they own; what they differ in is not judged. */
const MOST_GROUPS = 48;
/** Instructions run for one function, over all its states. Past it, the function is listed as not checked. */
const MOST_STEPS = 1_500_000;
const STEPS_BETWEEN_PAUSES = 1000;
/** An edge counts as this many, and more for a state with more entries than is usual, which is slower to copy and join. */
const STEPS_PER_EDGE = 4;
const LARGEST_PLAIN_STATE = 128;
/** How often one group is run again after a join. Two settle nearly every loop. */
const MOST_RERUNS = 2;
/** An inner loop uses those up. The counters of the loops round it must still reach their bounds, or these never end. */
const MOST_COUNTING_RERUNS = 12;
/** A loop that fills an array makes a new group on every lap. After this many, they are joined whatever they own. */
const MOST_LAPS = 6;
/** Along an edge that meets no other, states are left as they are until they get this many, or this large. */
const MOST_UNJOINED = 6;
const MOST_UNCOLLECTED = 24;
/** A `switch` with more cases than this learns nothing in its `default`. */
const MOST_EXCLUDED_CASES = 12;

interface Group {
  state: State;
  runs: number;
  waiting: boolean;
}

/** Undefined if the function has too many paths to follow. */
export function followPaths(context: Context): Steps<readonly Exit[] | undefined> {
  return new Paths(context).follow();
}

class Paths {
  readonly #shape: Shape;
  readonly #groups: Map<number, Group>[];
  /** For each block that one edge leads to, the states that have arrived. */
  readonly #arrived: State[][];
  readonly #exits: Exit[] = [];
  /** For the head of each loop, the sweeps in which a path came round as a new group. */
  readonly #laps = new Map<number, Set<number>>();
  #counters: ReadonlySet<number> | undefined;
  #sweep = 0;
  #current = 0;
  #loops = false;
  #steps = 0;

  constructor(private readonly context: Context) {
    this.#shape = shapeOf(context.ir);
    context.read = this.#shape.read;
    this.#groups = context.ir.blocks.map(() => new Map());
    this.#arrived = context.ir.blocks.map(() => []);
  }

  *follow(): Steps<readonly Exit[] | undefined> {
    const { blocks } = this.context.ir;
    this.#arrived[0]?.push(entryState(this.context));
    // A sweep in source order has every forward edge of a block in before it runs.
    do {
      this.#loops = false;
      this.#sweep++;
      for (let next = this.#runFrom(0); ; next = this.#runFrom(next)) {
        if (this.#steps > MOST_STEPS) return undefined;
        if (next === blocks.length) break;
        yield;
      }
    } while (this.#loops);
    return this.#exits;
  }

  /** Runs blocks until it is time for a pause, and gives the next. */
  #runFrom(first: number): number {
    const { blocks } = this.context.ir;
    const pause = this.#steps + STEPS_BETWEEN_PAUSES;
    let id = first;
    for (; id < blocks.length && this.#steps < pause; id++) {
      if (this.#arrived[id]?.length === 0 && this.#groups[id]?.size === 0) continue;
      const block = blocks[id] as BasicBlock;
      this.#current = id;
      for (const state of this.#take(block)) this.#run(block, state);
    }
    return id;
  }

  #take({ id }: BasicBlock): readonly State[] {
    const states = this.#arrived[id] ?? [];
    this.#arrived[id] = [];
    const runsOnce = id < this.#shape.firstLoop;
    for (const group of this.#groups[id]?.values() ?? []) {
      if (!group.waiting) continue;
      group.waiting = false;
      group.runs++;
      states.push(runsOnce ? group.state : group.state.copy());
    }
    if (runsOnce) this.#groups[id]?.clear();
    return states;
  }

  #run(block: BasicBlock, start: State): void {
    const { context } = this;
    const { instructions } = block;
    let states: readonly State[] = [start];
    for (let position = 0; position < instructions.length && states.length > 0; position++) {
      const instruction = instructions[position] as Instruction;
      this.#steps += states.length;
      // A third of all instructions are these.
      if (instruction.kind === "statement" && !context.probe) {
        context.statement = instruction.node;
        continue;
      }
      states = execute(context, states, instruction);
      if (states.length > MOST_GROUPS) states = thinned(states);
    }
    for (let position = 0; position < states.length; position++) this.#terminate(block, states[position] as State);
  }

  #terminate({ terminator }: BasicBlock, state: State): void {
    const { context } = this;
    const { node } = terminator;
    switch (terminator.kind) {
      case "jump":
        if (isExplicitJump(node)) state.note(node, "jump");
        this.#arrive(terminator.to, state, node);
        return;
      case "branch": {
        const { whenTrue, whenFalse } = this.#split(state, context.valueOf(state, terminator.condition, node), node);
        if (whenTrue) this.#arrive(terminator.whenTrue, whenTrue, node);
        if (whenFalse) this.#arrive(terminator.whenFalse, whenFalse, node);
        return;
      }
      case "switch":
        this.#switch(terminator, state);
        return;
      case "computed-jump":
        for (const target of terminator.labels.values()) this.#arrive(target, state.copy(), node);
        return;
      case "return":
        this.#return(terminator, state);
        return;
      case "unreachable":
        return;
    }
  }

  /** The paths on which the value is true and false, of those that there can be. */
  #split(state: State, condition: Id, node: Node): { whenTrue: State | undefined; whenFalse: State | undefined } {
    const known = state.of(condition);
    if (isZero(known) || !mayBeZero(known)) {
      const truth = !isZero(known);
      const path = assume(this.context, state, condition, truth, node) ? state : undefined;
      return { whenTrue: truth ? path : undefined, whenFalse: truth ? undefined : path };
    }
    const other = state.copy();
    const isTrue = assume(this.context, state, condition, true, node);
    const isFalse = assume(this.context, other, condition, false, node);
    if (!isTrue || !isFalse) return { whenTrue: isTrue ? state : undefined, whenFalse: isFalse ? other : undefined };
    const { pending } = state;
    if (
      pending &&
      !pending.hearsay &&
      (!isIndependent(state, condition, pending) || (pending.observed && readsLocalStruct(node)))
    ) {
      for (const path of [state, other])
        if (path.pending) path.set({ exception: revised(path.pending, { hearsay: true }) });
    }
    noteTurn(this.context, state, condition, node, 1);
    noteTurn(this.context, other, condition, node, 0);
    state.note(node, "true");
    other.note(node, "false");
    return { whenTrue: state, whenFalse: other };
  }

  #return({ value, node }: Leave, state: State): void {
    const { context } = this;
    const result = value && context.valueOf(state, value, node);
    // A comparison that is returned tells the caller which way it went.
    const isTest = result !== undefined && (state.of(result).test ?? state.of(result).checks) !== undefined;
    const paths = isTest ? Object.values(this.#split(state, result, node)) : [state];
    for (const path of paths) if (path) this.#exits.push(leave(context, path, result, node));
  }

  #switch(jump: SwitchJump, state: State): void {
    const { subject, cases, otherwise, node } = jump;
    const { context } = this;
    const left = context.valueOf(state, subject, node);
    const holds = (path: State, operator: "==" | "!=" | ">=" | "<=", bound: bigint): boolean =>
      relate(context, path, { operator, left, right: context.number(Number(bound)), ordered: true }, node);
    let remains = true;
    for (const { low, high, to } of cases) {
      const taken = state.copy();
      noteTurn(context, taken, left, node, to.id);
      if (low === high ? holds(taken, "==", low) : holds(taken, ">=", low) && holds(taken, "<=", high))
        this.#arrive(to, taken, node);
    }
    if (cases.length <= MOST_EXCLUDED_CASES) {
      // Twice, since a range can lose only its ends.
      for (const { low, high } of [...cases, ...cases]) remains &&= low !== high || holds(state, "!=", low);
    }
    const { foreign, failure } = state.of(left);
    if (!foreign && !failure) judgeDefault(context, state, jump);
    noteTurn(context, state, left, node, otherwise.id);
    if (remains) this.#arrive(otherwise, state, node);
  }

  #arrive(target: BasicBlock, state: State, by: Node): void {
    const { context } = this;
    const block = this.#shape.onward[target.id] as BasicBlock;
    const goesBack = block.id <= this.#current;
    const leaves = goesBack || by.kind === "goto" || by.kind === "continue";
    const arrived = this.#arrived[block.id] ?? [];
    const merges = this.#shape.merges[block.id] || arrived.length >= MOST_UNJOINED;
    if (merges || leaves || state.registers.size > MOST_UNCOLLECTED)
      collect(context, state, this.#shape.live[block.id] ?? new Set());
    if (merges && !pare(context, state)) return;
    if (leaves) reportLosses(context, state, by);
    const size = state.registers.size + state.facts.size + state.cells.length;
    this.#steps += STEPS_PER_EDGE + (Math.max(size - LARGEST_PLAIN_STATE, 0) >> 3);
    if (!merges) {
      arrived.push(state);
      this.#loops ||= goesBack;
      return;
    }
    const groups = this.#groups[block.id] ?? new Map();
    const known = groups.size;
    const laps = goesBack ? (this.#laps.get(block.id) ?? new Set<number>()) : undefined;
    const group = this.#join(groups, state, known >= MOST_GROUPS || (laps?.size ?? 0) > MOST_LAPS);
    if (laps && groups.size > known) this.#laps.set(block.id, laps.add(this.#sweep));
    this.#loops ||= goesBack && group.waiting;
  }

  #join(groups: Map<number, Group>, state: State, isFull: boolean): Group {
    let signature = signatureOf(this.context, state);
    if (isFull && !groups.has(signature)) signature = coarseSignatureOf(this.context, state);
    const group = groups.get(signature);
    if (!group) {
      const first = { state, runs: 0, waiting: true };
      groups.set(signature, first);
      return first;
    }
    if (
      group.runs > MOST_RERUNS &&
      (group.runs > MOST_COUNTING_RERUNS || !hasCountedOn(this.context, group.state, state))
    )
      return group;
    forgetFork(group.state, state);
    if (group.runs > 0) this.#counters ??= countersOf(this.context.ir);
    const wider = joined(this.context, group.state, state, group.runs > 0 ? this.#counters : undefined);
    if (wider) {
      group.state = wider;
      group.waiting = true;
    }
    return group;
  }
}

/** In a long run of calls whose failures nobody tests for, the paths differ only in which call it was. */
function thinned(states: readonly State[]): State[] {
  const isUntested = ({ pending }: State): boolean => pending !== undefined && !pending.observed;
  return [...states.filter((state) => !isUntested(state)), ...states.filter(isUntested)].slice(0, MOST_GROUPS);
}
