// Forward dataflow over a function's control-flow graph. An analysis brings its own state and says what changes it.
import { type BasicBlock, type Instruction, type IrFunction, successorsOf } from "../../runtime/c/ir";

export interface Analysis<State> {
  copy(state: State): State;
  /** Changes the state in place. False if execution cannot go on. */
  step(state: State, instruction: Instruction): boolean;
  /** Narrows the state, in place, to what holds on one edge. False if the edge cannot be taken. */
  follow(state: State, from: BasicBlock, to: BasicBlock): boolean;
  /** Widens `into` to cover `other`, and says whether it changed. It must change only finitely often. */
  merge(into: State, other: State): boolean;
}

/** The state at the start of each block that can be reached, at the fixed point. */
export function solve<State>(ir: IrFunction, analysis: Analysis<State>, entry: State): ReadonlyMap<BasicBlock, State> {
  const states = new Map(ir.blocks.slice(0, 1).map((block) => [block, entry]));
  const pending = new Set(states.keys());
  // Sweeping in source order settles a join before what follows it.
  while (pending.size > 0) {
    for (const block of ir.blocks) {
      const start = pending.delete(block) ? states.get(block) : undefined;
      const end = start && runBlock(analysis, block, start);
      if (!end) continue;
      for (const next of new Set(successorsOf(block))) {
        const state = analysis.copy(end);
        if (!analysis.follow(state, block, next)) continue;
        const known = states.get(next);
        if (!known) states.set(next, state);
        if (!known || analysis.merge(known, state)) pending.add(next);
      }
    }
  }
  return states;
}

/** The state at a block's terminator; undefined if it is not reached. */
export function runBlock<State>(analysis: Analysis<State>, block: BasicBlock, start: State): State | undefined {
  const state = analysis.copy(start);
  return block.instructions.every((instruction) => analysis.step(state, instruction)) ? state : undefined;
}
