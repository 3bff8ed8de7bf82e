// Proves that a loop which makes no call will never end, long before the step limit says that it may not.
// It watches two rounds. If all that leads to a branch, an address or a divisor is the same in both, so is every later one.
import type { Frame } from "./frame";
import { execute } from "./interpreter";
import { INSTRUCTION_WORDS, Op } from "./opcodes";
import { readAddress } from "./registers";

/** How many instructions it watches before it gives up. */
const LONGEST_WATCH = 2048;

interface Executed {
  readonly pc: number;
  readonly op: Op;
  readonly d: number;
  readonly reads: readonly [a: number, b: number];
  /** The 8-byte cells of memory that it touched. */
  readonly cells: readonly number[];
  /** What it read, from registers and from memory. */
  readonly inputs: string;
}

const isBranch = (op: Op): boolean => Op[op].startsWith("Branch");
const isLoad = (op: Op): boolean => op >= Op.LoadSigned8 && op <= Op.LoadFloat;
const isStore = (op: Op): boolean => op >= Op.Store8 && op <= Op.StoreFloat;
const mayFault = (op: Op): boolean => op >= Op.Divide32 && op <= Op.ShiftRight64;
/** For the others, the high word of a register is left over from an earlier value, or is only passed on. */
const readsHighWord = (op: Op): boolean => /64|Float/.test(Op[op]);

/** Runs the frame's next instruction, unless it is a `Step`, which may do anything. */
function executeOne(frame: Frame): Executed | undefined {
  const { thread, base, next: pc } = frame;
  const [op = Op.Step, d = 0, a = 0, b = 0, offset = 0, shape = 0] = frame.code.words.subarray(
    pc,
    pc + INSTRUCTION_WORDS,
  );
  if (op === Op.Step) return undefined;
  const value = (register: number): string =>
    thread.registers.subarray(base + register, base + register + (readsHighWord(op) ? 2 : 1)).join();
  const address = isLoad(op) || isStore(op) ? readAddress(thread, base + a) + offset : undefined;
  const before = `${value(a)} ${value(b)} ${address}`;
  const { scheduler } = frame.processor;
  const { fuel } = scheduler;
  scheduler.fuel = 1;
  try {
    execute(frame);
  } finally {
    scheduler.fuel = fuel - 1;
  }
  const cells = address === undefined ? [] : [address, address + (shape & 0xff) - 1].map((at) => Math.floor(at / 8));
  return { pc, op, d, reads: [a, b], cells, inputs: isLoad(op) ? `${before} ${value(d)}` : before };
}

/** The positions in a round of the instructions that decide where it goes and what it touches. */
function deciding(round: readonly Executed[]): Set<number> {
  const [positions, registers, cells] = [new Set<number>(), new Set<number>(), new Set<number>()];
  // A round feeds the next, so this goes backwards through it until nothing is added.
  for (let known = -1; known < positions.size + cells.size; ) {
    known = positions.size + cells.size;
    for (const [position, step] of [...round.entries(), ...round.entries()].reverse()) {
      const { op, d, reads } = step;
      const isNeeded = isStore(op) ? step.cells.some((cell) => cells.has(cell)) : d !== 0 && registers.delete(d);
      if (isNeeded || isBranch(op) || mayFault(op)) {
        positions.add(position);
        for (const register of reads) registers.add(register);
        if (isLoad(op)) for (const cell of step.cells) cells.add(cell);
      } else if (step.cells.length > 0) registers.add(reads[0]);
    }
  }
  return positions;
}

function repeats(first: readonly Executed[], second: readonly Executed[]): boolean {
  const samePath = first.every(
    ({ pc, cells }, at) => second[at]?.pc === pc && second[at].cells.join() === cells.join(),
  );
  return samePath && [...deciding(first)].every((at) => first[at]?.inputs === second[at]?.inputs);
}

/** The instructions that it watches are run as any others. Only a thread with no rival may ask. */
export function loopsForEver(frame: Frame): boolean {
  const start = frame.next;
  const trace: Executed[] = [];
  while (trace.length < LONGEST_WATCH) {
    const step = executeOne(frame);
    if (!step) return false;
    const half = trace.push(step) / 2;
    if (frame.next === start && trace[half]?.pc === start && repeats(trace.slice(0, half), trace.slice(half)))
      return true;
  }
  return false;
}
