// Finds the references that lie in the heap, without running any of the user's code.
import type { Allocation } from "../../machine/contract";
import { type Address, OFFSET_BITS } from "../../machine/value";
import { TypeFlag } from "../classes/flags";
import { PyAny, type Visitor } from "../object";
import type { Python } from "../python";
import { PyCapsule } from "../storage/capsule";
import { PyDict } from "../storage/dict";
import { PySequence } from "../storage/sequence";
import { PyType } from "../storage/type";

const POINTER = 8;
const WORD = 2 ** 32;
/** An address has 53 bits. */
const HIGH_BITS = 21;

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

const REPORTING_TRAVERSALS = new Set([PyAny, PyDict, PySequence, PyType].map(({ prototype }) => prototype.traverse));

/** Whether its known references can change only along with its allocation or, for a list, the block of its items. */
export function reportsChanges(object: PyAny): boolean {
  return REPORTING_TRAVERSALS.has(object.traverse);
}

/** Every word of C's own memory in an allocation that may be a pointer. The items of a list are not C's: leave them out. */
export function visitPointersInC(
  { memory, heap, layout }: Python,
  { base, start, size, kind }: Allocation,
  visit: (pointer: Address, offset: number) => void,
): void {
  const object = kind === "static" ? undefined : heap.find(base);
  if (object && !object.header.type?.fromExtension && !(object instanceof PyCapsule)) return;
  const { words, shadowWords } = memory.arena;
  for (let offset = object ? layout.size : 0; offset + POINTER <= size; offset += POINTER) {
    const word = (start + offset) >> 2;
    const high = words[word + 1] as number;
    const low = words[word] as number;
    if (high >>> HIGH_BITS !== 0 || (high === 0 && low >>> OFFSET_BITS === 0)) continue;
    if (shadowWords[word] === 0 && shadowWords[word + 1] === 0) visit(high * WORD + (low >>> 0), offset);
  }
}
