// What the simulated process does with each signal. Only the process itself can send one.
import type { MachineServices } from "./contract";
import { Fault, Unsupported } from "./stop";
import { callPointer, type Task } from "./task";
import type { Address } from "./value";

export const SIG_DFL = 0;
export const SIG_IGN = 1;

/** By number on Linux, from 1. The real-time signals that follow have no names. */
export const SIGNAL_NAMES: readonly string[] = `HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM
  STKFLT CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS`
  .split(/\s+/)
  .map((name) => `SIG${name}`);
const SIGNAL_COUNT = 65;

const instances = new WeakMap<MachineServices, Signals>();

export class Signals {
  /** What an interpreter has set up before any of the user's code runs. */
  initial: (signal: number) => Address = () => SIG_DFL;
  readonly #handlers = new Map<number, Address>();

  static of(machine: MachineServices): Signals {
    const signals = instances.get(machine) ?? new Signals();
    instances.set(machine, signals);
    return signals;
  }

  static exists(signal: number): boolean {
    return signal >= 1 && signal < SIGNAL_COUNT;
  }

  handler(signal: number): Address {
    return this.#handlers.get(signal) ?? this.initial(signal);
  }

  /** False for a signal that cannot be caught. */
  setHandler(signal: number, handler: Address): boolean {
    if (!Signals.exists(signal) || /KILL|STOP/.test(SIGNAL_NAMES[signal - 1] ?? "")) return false;
    this.#handlers.set(signal, handler);
    return true;
  }

  /** Runs the handler on this thread, before it returns. */
  *raise(signal: number): Task<void> {
    const handler = this.handler(signal);
    const name = SIGNAL_NAMES[signal - 1] ?? `signal ${signal}`;
    if (handler !== SIG_DFL) {
      if (handler !== SIG_IGN) yield* callPointer(handler, signal);
    } else if (/STOP|TSTP|TTIN|TTOU/.test(name)) {
      throw new Unsupported(`Suspending the process with \`${name}\` is not modelled.`);
    } else if (!/CHLD|CONT|URG|WINCH/.test(name)) {
      throw new Fault("undefined-behaviour", `\`${name}\` has no handler, and kills the process.`);
    }
  }
}
