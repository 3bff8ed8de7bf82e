import type { TranslationUnit } from "../c";
import type { Address } from "../machine";
import { Py, type PyAny, type Python } from "../objects";

const STATES = new WeakMap<Python, CapiState>();

/** What the C API remembers during one run. */
export class CapiState {
  /** The user's C, whose macros change what some calls do. */
  units: readonly TranslationUnit[] = [];
  /** The full name of the module whose `PyInit_` function is running. */
  loading: string | undefined;
  finalizing = false;
  /** Given to `Py_AtExit`. */
  readonly exitFunctions: Address[] = [];
  readonly #parts = new Map<unknown, unknown>();
  readonly #kept: Py[] = [];

  private constructor(readonly py: Python) {}

  static of(py: Python): CapiState {
    const state = STATES.get(py) ?? new CapiState(py);
    STATES.set(py, state);
    return state;
  }

  /** State that one group of shims keeps to itself. `make` runs once, and is also the key. */
  part<T>(make: (py: Python) => T): T {
    if (!this.#parts.has(make)) this.#parts.set(make, make(this.py));
    return this.#parts.get(make) as T;
  }

  /** Keeps an object alive until the interpreter finishes. */
  keep<T extends PyAny>(object: T): T {
    this.#kept.push(new Py(object));
    return object;
  }

  dropKept(): void {
    for (const reference of this.#kept.splice(0)) reference.drop();
  }

  /** Whether the file that is calling defines a macro. */
  callerDefines(macro: string): boolean {
    const file = this.py.machine.here()?.at.file;
    const callers = this.units.filter((unit) => unit.files.some(({ path }) => path === file));
    return callers.length === 0 || callers.some((unit) => unit.snippet || unit.macro(macro) !== undefined);
  }
}
