// How instances die: finalizers, resurrection, and the slots that built-in types and Python subclasses share.
import type { Task } from "../../machine/task";
import type { Address } from "../../machine/value";
import { TypeFlag } from "../classes/flags";
import type { Referents, SlotName } from "../classes/slots";
import { withoutRaising } from "../errors";
import { type Borrowed, type Maybe, type PyAny, settle } from "../object";
import { existingDict, setInstanceDict } from "../protocols/attribute";
import type { Python } from "../python";
import type { PyType } from "../storage/type";
import { clearWeakRefs, detachWeakRefs, supportsWeakRefs } from "../storage/weakref";

/** CPython puts off the deallocation of containers nested deeper than this, which changes the order of deaths. */
const TRASHCAN_DEPTH = 50;

/** An object of a GC type is finalized once ever; any other, at each death. */
export function* callFinalizer(object: Borrowed): Task<void> {
  const { py, type } = object;
  const finalize = type.slot("tp_finalize");
  const once = type.hasFlag(TypeFlag.HAVE_GC);
  if (!finalize || (once && object.finalized)) return;
  py.trace.record("finalized", object, "its finalizer runs");
  // One written in C must set a pending exception aside for itself.
  if (type.fromExtension) yield* py.scope(() => finalize(py, object));
  else yield* withoutRaising(py, object, () => finalize(py, object));
  object.finalized = once;
}

/** Finalizes an object whose count is zero, and says whether that brought it back to life. */
export function* finalizeFromDealloc(object: Borrowed): Task<boolean> {
  object.refcount = 1;
  yield* callFinalizer(object);
  object.refcount -= 1;
  if (object.refcount === 0) return false;
  object.py.trace.record("resurrected", object, "its finalizer stored a reference to it, so it lives on");
  return true;
}

/** Hands an object's memory to the `tp_free` of its type. */
export function freeInstance(py: Python, self: PyAny): Maybe<void> {
  return self.type.slot("tp_free")?.(py, self.address);
}

export function* inTrashcan(self: PyAny, body: Task<void>): Task<void> {
  const { py } = self;
  const { thread } = py;
  if (thread.trashDepth >= TRASHCAN_DEPTH && py.minor < 14) {
    py.collector.untrack(self);
    return void thread.trash.push(self);
  }
  thread.trashDepth++;
  yield* body;
  yield* leaveTrashcan(py);
}

/**
 * `Py_TRASHCAN_BEGIN`. From its first use on, the runtime puts the trashcan around the type's whole `tp_dealloc`.
 * Like the macro, it does nothing for a base's `tp_dealloc` that a subclass chains to.
 */
export function noteTrashcan(self: PyAny, dealloc: Address | undefined): void {
  const { py, type } = self;
  if (type.firstInTrashcan || !type.fromExtension || type.slot("tp_dealloc") === subtypeDealloc) return;
  if (dealloc !== undefined && dealloc !== type.slotPointer("tp_dealloc")) return;
  type.firstInTrashcan = self;
  py.thread.trashDepth++;
}

export function* leaveTrashcan(py: Python): Task<void> {
  const { thread } = py;
  if (thread.trashDepth === 1) {
    for (let next = thread.trash.pop(); next; next = thread.trash.pop()) yield* py.heap.deallocate(next);
  }
  thread.trashDepth--;
}

/** The `tp_dealloc` of every built-in type that does not have its own. */
export function builtinDealloc(py: Python, self: PyAny): Task<void> {
  py.collector.untrack(self);
  const { type } = self;
  const isExact = !type.fromPython && !type.fromExtension;
  const body = destroyBuiltin(py, self, isExact);
  return isExact && type.hasFlag(TypeFlag.HAVE_GC) ? inTrashcan(self, body) : body;
}

function* destroyBuiltin(py: Python, self: PyAny, isExact: boolean): Task<void> {
  const { type } = self;
  const builtin = isExact ? type : (type.mro.find((base) => !base.fromPython && !base.fromExtension) ?? type);
  if (self.weakReferences && supportsWeakRefs(builtin)) yield* clearWeakRefs(self);
  if (isExact && type.slotPointer("tp_finalize") !== 0 && (yield* finalizeTracked(self))) return;
  const mark = py.mark();
  if (builtin.definition?.slots?.tp_clear) yield* settle(builtin.slot("tp_clear")?.(py, self));
  if (builtin.dictOffset !== 0) setInstanceDict(self, undefined);
  self.clear();
  yield* py.leave(mark);
  yield* settle(freeInstance(py, self));
}

/** A finalizer runs with the object tracked, since it may bring it back. */
function* finalizeTracked(self: PyAny): Task<boolean> {
  const { collector } = self.py;
  if (self.type.hasFlag(TypeFlag.HAVE_GC)) collector.track(self);
  if (yield* finalizeFromDealloc(self)) return true;
  collector.untrack(self);
  return false;
}

export function builtinReferents(self: PyAny, withDict: boolean): Referents {
  const referents: PyAny[] = [];
  const visit = (referent: PyAny | undefined): void => void (referent && referents.push(referent));
  if (withDict) visit(existingDict(self));
  self.traverse(visit);
  return referents;
}

/** The classes from `type` up that share one of the generic slots, and the first base that has its own. */
function splitAt(type: PyType, slot: SlotName, generic: unknown): { shared: PyType[]; base: PyType } {
  const shared: PyType[] = [];
  let base = type;
  while (base.slot(slot) !== generic && base.base) base = base.base;
  for (; base.slot(slot) === generic && base.base; base = base.base) shared.push(base);
  return { shared, base };
}

function clearMembers(self: PyAny, types: readonly PyType[]): void {
  for (const type of types)
    for (const { offset } of type.objectMembers) self.py.store(self.address + offset, undefined);
}

function addsDict(type: PyType, base: PyType): boolean {
  const has = (candidate: PyType): boolean => candidate.dictOffset !== 0 || candidate.hasFlag(TypeFlag.MANAGED_DICT);
  return has(type) && !has(base);
}

/** The `tp_dealloc` of Python classes, and of heap types that give none. */
export function subtypeDealloc(py: Python, self: PyAny): Task<void> {
  py.collector.untrack(self);
  const { type } = self;
  const body = destroySubtype(py, self);
  return type.hasFlag(TypeFlag.HAVE_GC) && type.slot("tp_dealloc") === subtypeDealloc ? inTrashcan(self, body) : body;
}

function* destroySubtype(py: Python, self: PyAny): Task<void> {
  const isGc = self.type.hasFlag(TypeFlag.HAVE_GC);
  const { shared, base } = splitAt(self.type, "tp_dealloc", subtypeDealloc);
  if (self.type.slotPointer("tp_finalize") !== 0 && (yield* finalizeTracked(self))) return;
  const addsWeakList = isGc && supportsWeakRefs(self.type) && !supportsWeakRefs(base);
  if (addsWeakList) yield* clearWeakRefs(self);
  const legacyFinalize = self.type.slot("tp_del");
  if (legacyFinalize) {
    yield* withoutRaising(py, undefined, () => legacyFinalize(py, self));
    if (self.refcount > 0) return;
  }
  if (addsWeakList) detachWeakRefs(self);
  const mark = py.mark();
  if (isGc) clearMembers(self, shared);
  if (isGc && addsDict(self.type, base)) setInstanceDict(self, undefined);
  yield* py.leave(mark);

  // The finalizer may have changed the class, and a heap base's own `tp_dealloc` releases it.
  const { type } = self;
  const releasesType = type.hasFlag(TypeFlag.HEAPTYPE) && !base.hasFlag(TypeFlag.HEAPTYPE);
  if (isGc && base.hasFlag(TypeFlag.HAVE_GC)) py.collector.track(self);
  yield* py.scope(() => base.slot("tp_dealloc")?.(py, self));
  if (releasesType) yield* type.decref();
}

export function* subtypeTraverse(py: Python, self: PyAny): Task<Referents> {
  const { type } = self;
  const { shared, base } = splitAt(type, "tp_traverse", subtypeTraverse);
  const traverse = base.slot("tp_traverse");
  const own = [
    ...shared.flatMap(({ objectMembers }) => objectMembers.map(({ offset }) => py.load(self.address + offset))),
    addsDict(type, base) ? existingDict(self) : undefined,
    traverse && base.hasFlag(TypeFlag.HEAPTYPE) ? undefined : type,
  ].filter((referent) => referent !== undefined);
  return traverse ? [...own, ...(yield* settle(traverse(py, self)))] : own;
}

export function* subtypeClear(py: Python, self: PyAny): Task<void> {
  const { shared, base } = splitAt(self.type, "tp_clear", subtypeClear);
  const mark = py.mark();
  clearMembers(self, shared);
  if (addsDict(self.type, base)) setInstanceDict(self, undefined);
  yield* py.leave(mark);
  yield* settle(base.slot("tp_clear")?.(py, self));
}
