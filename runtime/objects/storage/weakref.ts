import type { Task } from "../../machine/task";
import { TypeFlag } from "../classes/flags";
import { withoutRaising } from "../errors";
import { type Borrowed, type Bound, type Field, PyAny } from "../object";
import { call, isCallable } from "../protocols/call";
import type { PyType } from "./type";

/** A weak reference or a weak proxy. */
export class PyWeakRef extends PyAny {
  /** Still set while the object is being deallocated, until its weak references are cleared. */
  referent: PyAny | undefined = undefined;
  hash: bigint | undefined = undefined;
  readonly callback: Field = this.field();

  get target(): Borrowed | undefined {
    return this.referent && this.referent.refcount > 0 ? this.referent : undefined;
  }

  /** Lets go of the object, and keeps the callback. */
  unlink(): void {
    const { referent } = this;
    this.referent = undefined;
    if (referent) setWeakList(referent, referent.weakReferences?.filter((other) => other !== this) ?? []);
  }

  override clear(): void {
    this.unlink();
    super.clear();
  }
}

export function supportsWeakRefs(type: PyType): boolean {
  return type.weakListOffset !== 0 || type.hasFlag(TypeFlag.MANAGED_WEAKREF);
}

/** C tests the list's head in memory to learn whether there is anything to clear. */
function setWeakList(object: PyAny, references: PyWeakRef[]): void {
  object.weakReferences = references;
  const offset = object.type.weakListOffset;
  if (offset > 0) object.py.memory.writePointer(object.address + offset, references[0]?.address ?? 0);
}

/** A plain reference or proxy with no callback is shared, and such ones lead the list. The rest follow, newest first. */
function link(object: PyAny, given: PyAny | undefined, type: PyType): Bound<PyWeakRef> {
  const { py } = object;
  if (!supportsWeakRefs(object.type))
    throw py.error("TypeError", `cannot create weak reference to '${object.typeName}' object`);
  // Reading the head faults if C left it uninitialised, where the real interpreter would follow a wild pointer.
  if (object.type.weakListOffset > 0) py.memory.readPointer(object.address + object.type.weakListOffset);
  const callback = given === py.None ? undefined : given;
  const isShared = (other: PyWeakRef): boolean => !other.callback.get() && !other.type.hasFlag(TypeFlag.HEAPTYPE);
  const list = object.weakReferences ?? [];
  const shared = callback ? undefined : list.find((other) => other.type === type && isShared(other));
  if (shared) return py.hold(shared);
  const reference = py.heap.create(PyWeakRef, type);
  reference.referent = object;
  reference.callback.set(callback);
  const position = type === py.types.weakref && !callback ? 0 : list.filter(isShared).length;
  setWeakList(object, list.toSpliced(position, 0, reference));
  return reference;
}

export function newWeakRef(
  object: Borrowed,
  callback?: Borrowed,
  type: PyType = object.py.types.weakref,
): Bound<PyWeakRef> {
  return link(object, callback, type);
}

export function newWeakProxy(object: Borrowed, callback?: Borrowed): Bound<PyWeakRef> {
  const { types } = object.py;
  return link(object, callback, isCallable(object) ? types.callableWeakProxy : types.weakProxy);
}

/** Kills every weak reference to an object, and gives those that have a callback. */
export function detachWeakRefs(object: Borrowed): PyWeakRef[] {
  const references = object.weakReferences ?? [];
  for (const reference of references) reference.referent = undefined;
  if (references.length > 0) setWeakList(object, []);
  return references.filter((reference) => reference.callback.get() && reference.refcount > 0);
}

export function* runWeakCallbacks(references: readonly PyWeakRef[]): Task<void> {
  for (const reference of references) reference.incref();
  for (const reference of references) {
    const { py } = reference;
    const callback = reference.callback.get();
    const mark = py.mark();
    reference.callback.set(undefined);
    if (callback) yield* withoutRaising(py, callback, () => call(callback, [reference]));
    py.adopt(reference);
    yield* py.leave(mark);
  }
}

export function clearWeakRefs(object: Borrowed): Task<void> {
  return runWeakCallbacks(detachWeakRefs(object));
}
