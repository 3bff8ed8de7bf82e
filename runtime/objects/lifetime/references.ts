// Finds the references that lie in the heap, without running any of the user's code.
import type { Allocation } from "../../machine/contract";
import type { Address } from "../../machine/value";
import { TypeFlag } from "../classes/flags";
import type { PyAny, Visitor } from "../object";
import type { Python } from "../python";
import { PyCapsule } from "../storage/capsule";
import { PyList } from "../storage/sequence";
import { PyType } from "../storage/type";

const POINTER = 8;
const WORD = 2 ** 32;

/** Those that the runtime put in an object: all but the ones in an extension's own struct. */
export function visitKnownReferences(object: PyAny, visit: Visitor): void {
  if (object instanceof PyType && !object.hasFlag(TypeFlag.READY)) return;
  const { py, type, address } = object;
  object.traverse(visit);
  visit(object.managedDict);
  if (type.hasFlag(TypeFlag.HEAPTYPE)) visit(type);
  if (type.fromExtension) return;
  if (type.dictOffset > 0 && !(object instanceof PyType)) visit(py.load(address + type.dictOffset));
  for (const base of type.mro) for (const { offset } of base.objectMembers) visit(py.load(address + offset));
}

/** Every word of C's own memory, in these allocations, that may be a pointer. `objects` are the live ones. */
export function visitPointersInC(
  py: Python,
  objects: readonly PyAny[],
  allocations: Iterable<Allocation>,
  visit: (pointer: Address, holder: Allocation, offset: number) => void,
): void {
  const { memory, heap, layout } = py;
  const listBlocks = new Set(objects.filter((object) => object instanceof PyList).map((list) => list.itemAddress(0)));
  const start = ({ base, size, kind }: Allocation): number => {
    const object = kind === "static" ? undefined : heap.find(base);
    if (object) return object.header.type?.fromExtension || object instanceof PyCapsule ? layout.size : size;
    return kind === "function" || listBlocks.has(base) ? size : 0;
  };
  const { words } = memory.arena;
  for (const allocation of allocations) {
    for (let offset = start(allocation); offset + POINTER <= allocation.size; offset += POINTER) {
      const word = (allocation.start + offset) >> 2;
      const high = words[word + 1] as number;
      if (high < 0 || (high === 0 && words[word] === 0) || !memory.isInitialised(allocation.base + offset, POINTER))
        continue;
      visit(high * WORD + ((words[word] as number) >>> 0), allocation, offset);
    }
  }
}
