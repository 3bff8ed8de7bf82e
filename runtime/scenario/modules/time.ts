import { START_SECONDS, sleep } from "../../machine";
import { addFunctions, asDouble, noArgs, oneArg } from "../../objects";
import type { Instruction } from "../compile/code";
import type { Interpreter } from "../interpreter";
import type { NativeModule } from "./define";

const BILLION = 1_000_000_000;
/** A place in the script that reads the clock more often than this is taken to wait for it. */
const PATIENT_READINGS = 8;
/** From then on, a step counts as this many nanoseconds more. */
const HASTE = 1000;
const LONGEST_LEAP = BILLION / 4;

/** The machine's clock, which runs ahead for a script that polls it, so that a loop of some seconds ends within the limit. */
class ScriptClock {
  readonly #readings = new WeakMap<Instruction, number>();
  #lead = 0;
  /** Undefined after a sleep, whose time passes as it is. */
  #lastPoll: number | undefined;

  constructor(private readonly interpreter: Interpreter) {}

  /** In nanoseconds. */
  read(): number {
    const { frame, py } = this.interpreter;
    const { now } = py.machine;
    // The library's timeouts must agree with the scheduler's.
    if (frame?.code.file.builtin) return now;
    const place = frame?.code.instructions[frame.position - 1];
    const readings = (place && this.#readings.get(place)) ?? 0;
    if (place) this.#readings.set(place, readings + 1);
    if (readings >= PATIENT_READINGS) {
      this.#lead += Math.min((now - (this.#lastPoll ?? now)) * HASTE, LONGEST_LEAP);
      this.#lastPoll = now;
    }
    return now + this.#lead;
  }

  noteSleep(): void {
    this.#lastPoll = undefined;
  }
}

export const timeModule: NativeModule = (module, interpreter) => {
  const { py } = interpreter;
  const clock = new ScriptClock(interpreter);
  const origins = { time: BigInt(START_SECONDS), monotonic: 0n, perf_counter: 0n, process_time: 0n, thread_time: 0n };
  for (const [name, origin] of Object.entries(origins)) {
    addFunctions(module, {
      [name]: noArgs(() => py.float(Number(origin) + clock.read() / BILLION)),
      [`${name}_ns`]: noArgs(() => py.int(origin * BigInt(BILLION) + BigInt(clock.read()))),
    });
  }
  addFunctions(module, {
    sleep: oneArg(function* (_py, _module, duration) {
      const seconds = yield* asDouble(duration);
      if (!(seconds >= 0)) throw py.error("ValueError", "sleep length must be non-negative");
      py.detach();
      yield* sleep(seconds * BILLION);
      yield* py.attach();
      if (seconds > 0) clock.noteSleep();
    }),
  });
};
