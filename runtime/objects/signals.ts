// Python's signal handlers. The C handler only notes the signal, and the main thread calls them later.
import type { Address, Task } from "../machine";
import { SIG_DFL, SIG_IGN, SIGNAL_NAMES, Signals } from "../machine/signals";
import { boundary } from "./boundary";
import { unless } from "./errors";
import { Py, type PyAny } from "./object";
import { call, callMethod } from "./protocols/call";
import type { Python } from "./python";
import { importModule } from "./storage/module";

export const SIGINT: number = SIGNAL_NAMES.indexOf("SIGINT") + 1;
const IGNORED = /PIPE|XFSZ/;

/** That of the running Python function, if there is one. */
export function* currentFrame(py: Python): Task<PyAny | undefined> {
  return yield* unless(py, "ValueError", callMethod(yield* importModule(py, "sys"), "_getframe"));
}

export class SignalHandlers {
  readonly #handlers = new Map<number, Py>();
  readonly #tripped = new Set<number>();
  readonly #process: Signals;

  constructor(private readonly py: Python) {
    this.#process = Signals.of(py.machine);
    this.#process.initial = (signal) => {
      if (signal === SIGINT) return this.#tripper;
      return IGNORED.test(SIGNAL_NAMES[signal - 1] ?? "") ? SIG_IGN : SIG_DFL;
    };
  }

  get #tripper(): Address {
    return this.py.machine.hostFunction("signal_handler", (given) => void this.trip(Number(given.arguments[0])));
  }

  /** `handler` is a callable, `SIG_DFL` or `SIG_IGN`. False for a signal that cannot be caught. */
  set(signal: number, handler: PyAny, disposition: Address | undefined): boolean {
    if (!this.#process.setHandler(signal, disposition ?? this.#tripper)) return false;
    this.#handlers.get(signal)?.drop();
    this.#handlers.set(signal, new Py(handler));
    return true;
  }

  /** Lets go of the handlers, as the interpreter ends. */
  clear(): void {
    for (const handler of this.#handlers.values()) handler.drop();
    this.#handlers.clear();
  }

  /** Does nothing for a signal that Python does not handle. It needs no attached thread. */
  trip(signal: number): void {
    const handler = this.#handlers.get(signal)?.borrow();
    if (handler ? !handler.type.slot("tp_call") : signal !== SIGINT) return;
    this.#tripped.add(signal);
    const { py } = this;
    const target = py.machine.hostFunction("handle_signals", () =>
      boundary(py, -1, function* () {
        yield* py.signals.check();
        return 0;
      }),
    );
    if (this.#tripped.size === 1) py.pendingCalls.add(target, 0);
  }

  /** Whether the signal was waiting to be handled. It no longer is. */
  take(signal: number): boolean {
    return this.py.machine.thread.id === 0 && this.#tripped.delete(signal);
  }

  /** Calls the handlers of the waiting signals, lowest first, and raises what the first to fail raises. */
  *check(): Task<void> {
    const { py } = this;
    for (const signal of [...this.#tripped].sort((a, b) => a - b)) {
      if (!this.take(signal)) continue;
      const handler = this.#handlers.get(signal)?.bind(py);
      if (!handler) throw py.error("KeyboardInterrupt");
      yield* call(handler, [py.int(signal), (yield* currentFrame(py)) ?? py.None]);
    }
  }
}
