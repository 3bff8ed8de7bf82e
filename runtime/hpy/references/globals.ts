import { type Address, Fault } from "../../machine";
import type { PyAny } from "../../objects";
import type { HpyRuntime } from "../runtime";
import { type Holding, hold, letGo } from "./hold";
import { Table } from "./table";

/** Every `HPyGlobal`. What one holds at the end of the run is no leak. */
export class Globals {
  readonly #table = new Table<Holding>("HPyGlobal");
  /** Undefined until a module is loaded: a snippet has nowhere to register them. */
  #registered: Set<Address> | undefined;

  constructor(private readonly hpy: HpyRuntime) {}

  register(addresses: readonly Address[]): void {
    this.#registered = new Set([...(this.#registered ?? []), ...addresses]);
  }

  /** The reference that this displaces goes to the current scope. */
  store(address: Address, object: PyAny | undefined): void {
    const { memory, machine, trace } = this.hpy.py;
    if (this.#registered?.has(address) === false) {
      this.#registered.add(address);
      const message = `${this.#name()} is not listed in \`HPyModuleDef.globals\`, so the runtime does not know of it`;
      machine.report({ rule: "global-not-registered", message });
    }
    const old = memory.readPointer(address);
    if (old !== 0) letGo(this.load(old));
    this.#table.close(old);
    const at = machine.here()?.at;
    memory.writePointer(
      address,
      object ? this.#table.add({ kind: "global", label: this.#name(), object: hold(object), at }) : 0,
    );
    if (object?.traced) trace.record("retained", object, `${this.#name()} holds it`);
  }

  load(value: number): PyAny {
    const object = this.#table.get(value)?.object;
    if (object) return object;
    if (value === 0) throw new Fault("unchecked-null", `${this.#name()} is loaded before anything is stored in it`);
    if (!this.#table.wasIssued(value)) throw new Fault("invalid-memory-access", this.#table.stranger(value));
    throw new Fault(
      "use-after-release",
      `${this.#name()} is a copy of a global that has since been given another value`,
    );
  }

  /** What a global holds, if it is one that is in use. It checks and changes nothing. */
  peek(value: number): PyAny | undefined {
    return this.#table.get(value)?.object;
  }

  holdings(isWanted: (object: PyAny) => boolean): Holding[] {
    return this.#table.entries().flatMap(([, holding]) => (isWanted(holding.object) ? [holding] : []));
  }

  #name(): string {
    const name = this.hpy.source.argumentAt(this.hpy.py.machine.here(), 1);
    return name ? `the global \`${name}\`` : "a global";
  }
}
