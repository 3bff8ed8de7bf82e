// A `Py_buffer` that C holds owns a reference, so one that is never released is a leak at the call that filled it.
import type { Address, Task } from "../machine";
import { type BufferView, getBuffer, type PyAny, releaseBuffer } from "../objects";

export function noteHeldByC({ py, owner }: BufferView): void {
  if (owner) py.ledgerOf(owner).take(py.machine.here());
}

export function* lendBuffer(object: PyAny, flags: number, target: Address): Task<void> {
  noteHeldByC(yield* getBuffer(object, flags, target));
}

export function takeBufferBack(view: BufferView): Task<void> {
  const { py, owner } = view;
  if (owner) py.ledgerOf(owner).giveBack("released", () => py.machine.here());
  return releaseBuffer(view);
}
