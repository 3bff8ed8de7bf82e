import { type Address, type Allocation, Fault, type HostFunction, historyOf, type MachineServices } from "../machine";
import { EINVAL, ENOMEM } from "./errno";
import { type FunctionTable, Libc, type LibcFunction, plain } from "./library";

export type AllocatorFamily = "malloc" | "raw" | "pymem" | "pyobject";

const FREE_FUNCTIONS: Readonly<Record<AllocatorFamily, string>> = {
  malloc: "free",
  raw: "PyMem_RawFree",
  pymem: "PyMem_Free",
  pyobject: "PyObject_Free",
};

/** No real machine grants this much. Less than this, but more than the simulator has, ends the run as a limit. */
const IMPOSSIBLE_BYTES = 2 ** 40;

/** Python's allocators pass larger requests on to `malloc`. */
const POOLED_BYTES = 512;

export function allocate(libc: Libc, family: AllocatorFamily, caller: string, size: number, zeroed: boolean): Address {
  if (!(size >= 0 && size < IMPOSSIBLE_BYTES)) return libc.fail(ENOMEM, 0);
  libc.machine.charge(size / 64);
  return libc.memory.allocate(size, family, `the block from \`${caller}\``, zeroed);
}

function isPooled(family: AllocatorFamily): boolean {
  return family === "pymem" || family === "pyobject";
}

/** A mismatch that corrupts the real heap stops the run; one that happens to work today is reported and goes on. */
function checkFamily(libc: Libc, family: AllocatorFamily, caller: string, block: Allocation | undefined): void {
  if (!block?.live || block.kind === family) return;
  const related = historyOf(block);
  if (!Object.hasOwn(FREE_FUNCTIONS, block.kind)) {
    const rule = block.staleRule ? "allocator-mismatch" : "invalid-memory-access";
    throw new Fault(rule, `\`${caller}\` is given ${block.label}, which it did not allocate.`, related);
  }
  const actual = block.kind as AllocatorFamily;
  const message = `\`${caller}\` is given ${block.label}, which must be freed with \`${FREE_FUNCTIONS[actual]}\`.`;
  if (block.staleRule || (isPooled(actual) && !isPooled(family) && block.size <= POOLED_BYTES)) {
    throw new Fault("allocator-mismatch", message, related);
  }
  libc.machine.report({ rule: "allocator-mismatch", message, related });
}

function free(libc: Libc, family: AllocatorFamily, caller: string, address: Address): undefined {
  if (address === 0) return;
  checkFamily(libc, family, caller, libc.memory.allocationAt(address));
  libc.memory.free(address);
}

/** It always moves the block, so that a pointer kept from before is caught. */
function reallocate(libc: Libc, family: AllocatorFamily, caller: string, address: Address, size: number): Address {
  if (address === 0) return allocate(libc, family, caller, size, false);
  const old = libc.memory.allocationAt(address);
  if (!old?.live || old.base !== address || (size === 0 && family === "malloc")) {
    free(libc, family, caller, address);
    return 0;
  }
  checkFamily(libc, family, caller, old);
  const moved = allocate(libc, family, caller, size, false);
  if (moved === 0) return 0;
  libc.memory.copy(moved, address, Math.min(old.size, size));
  libc.memory.free(address);
  return moved;
}

function familyFunctions(family: AllocatorFamily): Record<"malloc" | "calloc" | "realloc" | "free", LibcFunction> {
  return {
    malloc: (libc, { name, arguments: [size] }) => allocate(libc, family, name, Number(size), false),
    calloc: (libc, { name, arguments: [count, size] }) =>
      allocate(libc, family, name, Number(count) * Number(size), true),
    realloc: (libc, { name, arguments: [address, size] }) =>
      reallocate(libc, family, name, Number(address), Number(size)),
    free: (libc, { name, arguments: [address] }) => free(libc, family, name, Number(address)),
  };
}

/** The four functions of a family, for binding to its names. */
export function allocator(
  machine: MachineServices,
  family: AllocatorFamily,
): Readonly<Record<"malloc" | "calloc" | "realloc" | "free", HostFunction>> {
  const libc = Libc.of(machine);
  const functions = familyFunctions(family);
  return {
    malloc: (call) => functions.malloc(libc, call),
    calloc: (call) => functions.calloc(libc, call),
    realloc: (call) => functions.realloc(libc, call),
    free: (call) => functions.free(libc, call),
  };
}

/** Every allocation starts at a multiple of any alignment. */
const aligned: LibcFunction = (libc, { name, arguments: [, size] }) =>
  allocate(libc, "malloc", name, Number(size), false);

export const ALLOCATOR_FUNCTIONS: FunctionTable = {
  ...familyFunctions("malloc"),
  reallocarray: plain((libc, address, count, size) =>
    reallocate(libc, "malloc", "reallocarray", address, count * size),
  ),
  aligned_alloc: aligned,
  memalign: aligned,
  posix_memalign: plain((libc, result, alignment, size) => {
    if (alignment < 8 || !Number.isInteger(Math.log2(alignment))) return EINVAL;
    const address = allocate(libc, "malloc", "posix_memalign", size, false);
    if (address === 0) return ENOMEM;
    libc.memory.writePointer(result, address);
    return 0;
  }),
  malloc_usable_size: plain((libc, address) => libc.memory.allocationAt(address)?.size ?? 0),
};
