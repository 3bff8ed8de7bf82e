import { addressText, BLOCK_SPAN } from "./block";
import type { FunctionInfo, HostFunction } from "./contract";
import type { CheckedMemory } from "./memory";
import { Fault } from "./stop";
import type { MachineThread } from "./thread";
import type { Address, CValue } from "./value";

/** What a function pointer points to. */
export abstract class Callable implements FunctionInfo {
  abstract readonly name: string;
  abstract readonly type: FunctionInfo["type"];
  abstract readonly definedAt: FunctionInfo["definedAt"];
  /** Pushes an activation, or leaves the result in `thread.pending`. */
  abstract callFromHost(thread: MachineThread, values: readonly CValue[]): void;
}

export class HostCallable extends Callable {
  readonly type = undefined;
  readonly definedAt = undefined;

  constructor(
    readonly name: string,
    /** What the user's C calls. */
    readonly implementation: HostFunction,
    private readonly direct: HostFunction = implementation,
  ) {
    super();
  }

  callFromHost(thread: MachineThread, values: readonly CValue[]): void {
    const result = this.direct({ name: this.name, arguments: values, types: [] });
    if (typeof result === "object" && !(result instanceof Uint8Array)) thread.activations.push(result);
    else thread.pending = result;
  }
}

/** Gives each function an address: that of an empty allocation of its own. */
export class FunctionTable {
  intercept: ((name: string, implementation: HostFunction) => HostFunction) | undefined;
  readonly #byId = new Map<number, Callable>();
  readonly #hostAddresses = new Map<string, Address>();

  constructor(private readonly memory: CheckedMemory) {}

  add(callable: Callable): Address {
    const block = this.memory.allocateBlock(0, "function", `the function \`${callable.name}\``, true, undefined);
    this.#byId.set(block.id, callable);
    return block.base;
  }

  hostFunction(name: string, implementation: HostFunction): Address {
    let address = this.#hostAddresses.get(name);
    if (address === undefined) {
      address = this.add(
        new HostCallable(name, this.intercept?.(name, implementation) ?? implementation, implementation),
      );
      this.#hostAddresses.set(name, address);
    }
    return address;
  }

  at(address: Address): Callable | undefined {
    return this.#byId.get(address / BLOCK_SPAN);
  }

  callee(address: Address): Callable {
    const callable = this.at(address);
    if (callable) return callable;
    if (address === 0) throw new Fault("invalid-memory-access", "Call through a null function pointer.");
    const target = this.memory.allocationAt(address)?.label ?? addressText(address);
    throw new Fault("invalid-memory-access", `Call through a pointer to ${target}, which is not a function.`);
  }
}
