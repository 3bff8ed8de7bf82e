// gcc's `__atomic_*` and `__sync_*`. A host call is never interrupted, so each is atomic as it stands.
import { pointee, pointerTo, sizeOf, UNSIGNED_CHAR } from "../../c";
import { scalarOf } from "../../c/ir";
import type { HostCall, MachineServices, Memory } from "../contract";
import { Fault, Unsupported } from "../stop";
import type { Address } from "../value";
import type { Builtin } from "./index";

const RELAXED = 0;
const SEQUENTIAL = 5;

/** The object that the first argument points to. */
class Cell {
  readonly #memory: Memory;
  readonly #size: 1 | 2 | 4 | 8;
  readonly #signed: boolean;
  readonly address: Address;

  constructor(
    machine: MachineServices,
    private readonly call: HostCall,
  ) {
    const target = call.types[0] && pointee(call.types[0]);
    const size = target && sizeOf(target);
    if (!target || (size !== 1 && size !== 2 && size !== 4 && size !== 8)) {
      throw new Unsupported(`\`${call.name}\` is modelled only for objects of 1, 2, 4 or 8 bytes.`);
    }
    const scalar = scalarOf(target);
    this.#memory = machine.memory;
    this.#size = size;
    this.#signed = scalar?.kind === "integer" && scalar.signed;
    this.address = Number(call.arguments[0]);
    if (this.address % size !== 0)
      throw new Fault("invalid-memory-access", `The object of \`${call.name}\` is misaligned.`);
  }

  /** The object, or what the argument at `index` points to. */
  read(index: number = 0): bigint {
    const address = Number(this.call.arguments[index]);
    if (this.#size === 8) return this.#memory.readBigInt(address, this.#signed);
    return BigInt(this.#memory.readInt(address, this.#size, this.#signed));
  }

  write(value: bigint, index: number = 0): undefined {
    this.#memory.writeInt(Number(this.call.arguments[index]), this.#size, value);
  }

  argument(index: number): bigint {
    return this.wrap(BigInt(this.call.arguments[index] as number | bigint));
  }

  wrap(value: bigint): bigint {
    return (this.#signed ? BigInt.asIntN : BigInt.asUintN)(this.#size * 8, value);
  }

  exchange(value: bigint): bigint {
    const old = this.read();
    this.write(value);
    return old;
  }

  /** Gives the value that was there. */
  swapIf(expected: bigint, value: bigint): bigint {
    const old = this.read();
    if (old === expected) this.write(value);
    return old;
  }

  /** The expected value is behind the second argument, which gets the actual one on failure. */
  compareExchange(value: bigint): number {
    const expected = this.read(1);
    const old = this.swapIf(expected, value);
    if (old !== expected) this.write(old, 1);
    return Number(old === expected);
  }
}

/** `orderAt` is the index of the memory order among the arguments. */
function atomic(orderAt: number | undefined, operation: (cell: Cell) => number | bigint | undefined): Builtin {
  return (machine, call) => {
    const cell = new Cell(machine, call);
    const observer = machine.observer;
    const orders = (orderAt === undefined ? SEQUENTIAL : Number(call.arguments[orderAt])) !== RELAXED;
    if (orders) observer?.acquire(cell.address);
    observer?.atomic(true);
    const result = operation(cell);
    observer?.atomic(false);
    if (orders) observer?.release(cell.address);
    return result;
  };
}

const UPDATES: Readonly<Record<string, (old: bigint, operand: bigint) => bigint>> = {
  add: (old, operand) => old + operand,
  sub: (old, operand) => old - operand,
  and: (old, operand) => old & operand,
  or: (old, operand) => old | operand,
  xor: (old, operand) => old ^ operand,
  nand: (old, operand) => ~(old & operand),
};

const updates = Object.entries(UPDATES).flatMap(([name, update]): [string, Builtin][] => {
  const before = (cell: Cell): bigint => cell.exchange(update(cell.read(), cell.argument(1)));
  const after = (cell: Cell): bigint => cell.wrap(update(before(cell), cell.argument(1)));
  return [
    [`__atomic_fetch_${name}`, atomic(2, before)],
    [`__atomic_${name}_fetch`, atomic(2, after)],
    [`__sync_fetch_and_${name}`, atomic(undefined, before)],
    [`__sync_${name}_and_fetch`, atomic(undefined, after)],
  ];
});

const fence: Builtin = (machine) => {
  machine.observer?.fence();
  return undefined;
};

const isLockFree: Builtin = (_, call) => Number([1, 2, 4, 8].includes(Number(call.arguments[0])));

/** A flag is one byte, whatever type it is pointed to as. */
const onByte =
  (builtin: Builtin): Builtin =>
  (machine, call) =>
    builtin(machine, { ...call, types: [pointerTo(UNSIGNED_CHAR)] });

export const ATOMIC_BUILTINS: Readonly<Record<string, Builtin>> = {
  ...Object.fromEntries(updates),
  __atomic_load_n: atomic(1, (cell) => cell.read()),
  __atomic_load: atomic(2, (cell) => cell.write(cell.read(), 1)),
  __atomic_store_n: atomic(2, (cell) => cell.write(cell.argument(1))),
  __atomic_store: atomic(2, (cell) => cell.write(cell.read(1))),
  __atomic_exchange_n: atomic(2, (cell) => cell.exchange(cell.argument(1))),
  __atomic_exchange: atomic(3, (cell) => cell.write(cell.exchange(cell.read(1)), 2)),
  __atomic_compare_exchange_n: atomic(4, (cell) => cell.compareExchange(cell.argument(2))),
  __atomic_compare_exchange: atomic(4, (cell) => cell.compareExchange(cell.read(2))),
  __atomic_test_and_set: onByte(atomic(1, (cell) => Number(cell.exchange(1n) !== 0n))),
  __atomic_clear: onByte(atomic(1, (cell) => cell.write(0n))),
  __atomic_thread_fence: fence,
  __atomic_signal_fence: () => undefined,
  __atomic_always_lock_free: isLockFree,
  __atomic_is_lock_free: isLockFree,
  __sync_val_compare_and_swap: atomic(undefined, (cell) => cell.swapIf(cell.argument(1), cell.argument(2))),
  __sync_bool_compare_and_swap: atomic(undefined, (cell) =>
    Number(cell.swapIf(cell.argument(1), cell.argument(2)) === cell.argument(1)),
  ),
  __sync_lock_test_and_set: atomic(undefined, (cell) => cell.exchange(cell.argument(1))),
  __sync_lock_release: atomic(undefined, (cell) => cell.write(0n)),
  __sync_synchronize: fence,
};
