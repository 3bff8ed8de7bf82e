// Ending the process, and the signals that it sends to itself.
import type { FunctionDefinition, TranslationUnit } from "../c";
import { type Address, callPointer, Exit, Fault, type MachineServices, type Task, Unsupported } from "../machine";
import { Signals } from "../machine/signals";
import { EINVAL } from "./errno";
import { type FunctionTable, Libc, plain } from "./library";

const PROCESS_ID = 1000;
const SIG_ERR = -1;
const SA_SIGINFO = 4;
const SA_RESETHAND = 1 << 31;
/** The layout of `struct sigaction`, which starts with its handler, and of its `sigset_t`. */
const ACTION = { size: 152, flags: 136 };
const SET_BYTES = 128;

export class ExitFunctions {
  /** Each is called from last to first. The `destructor` functions are the oldest entries of `normal`. */
  readonly normal: Address[] = [];
  readonly quick: Address[] = [];

  *run(list: "normal" | "quick"): Task<void> {
    // One may register another.
    for (let target = this[list].pop(); target !== undefined; target = this[list].pop()) yield* callPointer(target);
  }
}

type Loader = MachineServices & { addressOfDefinition(definition: FunctionDefinition): Address };

/** As the loader does: calls the `constructor` functions by priority, and notes the `destructor` ones for the exit. */
export function* runConstructors(machine: Loader, units: readonly TranslationUnit[]): Task<void> {
  const marked = (when: "runsAtLoad" | "runsAtExit"): Address[] =>
    units
      .flatMap(({ functions }) => functions.filter(({ symbol }) => symbol[when] !== undefined))
      .sort((a, b) => (a.symbol[when] ?? 0) - (b.symbol[when] ?? 0))
      .map((definition) => machine.addressOfDefinition(definition));
  Libc.of(machine)
    .part(ExitFunctions)
    .normal.push(...marked("runsAtExit"));
  for (const address of marked("runsAtLoad")) yield* callPointer(address);
}

function ending(list: "normal" | "quick"): FunctionTable[string] {
  return plain(function* (libc, status) {
    yield* libc.part(ExitFunctions).run(list);
    throw new Exit(status & 255);
  });
}

function registering(list: "normal" | "quick"): FunctionTable[string] {
  return plain((libc, target) => void libc.part(ExitFunctions)[list].push(target));
}

const exitAtOnce = plain((_, status) => {
  throw new Exit(status & 255);
});

function* raise(libc: Libc, signal: number): Task<number> {
  if (Signals.exists(signal)) yield* Signals.of(libc.machine).raise(signal);
  else if (signal !== 0) return libc.fail(EINVAL, -1);
  return 0;
}

export const PROCESS_FUNCTIONS: FunctionTable = {
  getpid: () => PROCESS_ID,
  atexit: registering("normal"),
  at_quick_exit: registering("quick"),
  exit: ending("normal"),
  quick_exit: ending("quick"),
  _exit: exitAtOnce,
  _Exit: exitAtOnce,
  abort: () => {
    throw new Fault("undefined-behaviour", "`abort` kills the process.");
  },
  __assert_fail: plain((libc, text) => {
    const condition = new TextDecoder().decode(libc.string(text));
    throw new Fault("undefined-behaviour", `The assertion \`${condition}\` fails.`);
  }),

  signal: plain((libc, signal, handler) => {
    const signals = Signals.of(libc.machine);
    const old = signals.handler(signal);
    return signals.setHandler(signal, handler) ? old : libc.fail(EINVAL, SIG_ERR);
  }),
  sigemptyset: plain((libc, set) => void libc.memory.fill(set, 0, SET_BYTES)),
  sigaction: plain((libc, signal, action, previous) => {
    const { memory, machine } = libc;
    const signals = Signals.of(machine);
    const old = signals.handler(signal);
    if (action !== 0 && memory.readInt(action + ACTION.flags, 4, true) & (SA_SIGINFO | SA_RESETHAND))
      throw new Unsupported("`sigaction` with `SA_SIGINFO` or `SA_RESETHAND` is not modelled.");
    if (!(action === 0 ? Signals.exists(signal) : signals.setHandler(signal, memory.readPointer(action))))
      return libc.fail(EINVAL, -1);
    if (previous !== 0) {
      memory.fill(previous, 0, ACTION.size);
      memory.writePointer(previous, old);
    }
    return 0;
  }),
  raise: plain(raise),
  kill: plain((libc, process, signal) => {
    if (process !== PROCESS_ID) throw new Unsupported("A signal to another process is not modelled.");
    return raise(libc, signal);
  }),
};
