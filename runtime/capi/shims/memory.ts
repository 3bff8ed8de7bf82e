// The allocators, the allocation of objects, and the collector.
import { type AllocatorFamily, allocator } from "../../libc";
import { type Address, type CValue, callPointer, Fault } from "../../machine";
import {
  callFinalizer,
  existingDict,
  finalizeFromDealloc,
  noteTrashcan,
  type PyAny,
  type PyType,
  setInstanceDict,
  TypeFlag,
  toC,
} from "../../objects";
import { CALL, OBJECT, POINTER, TYPE, VALUE } from "../parameters";
import { type Caller, leaf, named, type Shim, type Shims, shim } from "../shim";

type Role = "malloc" | "calloc" | "realloc" | "free";

function allocatorShim(family: AllocatorFamily, role: Role): Shim {
  return leaf([CALL], ({ py }, call) => allocator(py.machine, family)[role](call));
}

function allocatorShims(prefix: string, family: AllocatorFamily): Shims {
  return {
    [`${prefix}Malloc`]: allocatorShim(family, "malloc"),
    [`${prefix}Calloc`]: allocatorShim(family, "calloc"),
    [`${prefix}Realloc`]: allocatorShim(family, "realloc"),
  };
}

function callPyMem({ py, name }: Caller, role: Role, ...values: CValue[]): Address {
  return Number(allocator(py.machine, "pymem")[role]({ name, arguments: values, types: [] }));
}

/** The collector's header lies before an object, so the wrong one of these two corrupts the heap. */
function newObject({ py, name }: Caller, type: PyType, items: number = 0): PyAny {
  const isGc = type.hasFlag(TypeFlag.HAVE_GC);
  if (isGc !== name.includes("_GC_")) {
    const has = isGc ? "needs the collector's header" : "does not have `Py_TPFLAGS_HAVE_GC`";
    throw new Fault("allocator-mismatch", `\`${name}\` allocates an instance of \`${type.name}\`, which ${has}`);
  }
  const size = Math.ceil((type.basicsize + items * type.itemsize) / 8) * 8;
  const object = py.heap.allocate(type, items, { zeroed: false, track: false, size });
  if (name.endsWith("Var")) py.memory.writeInt(object.address + py.layout.size, 8, items);
  return object;
}

function initialise({ py }: Caller, address: Address, type: PyType, items?: number): Address {
  if (address === 0) throw py.error("MemoryError");
  const object = py.heap.initialise(address, type);
  if (items !== undefined) py.memory.writeInt(address + py.layout.size, 8, items);
  return toC(object);
}

function enable(enabled: boolean): Shim {
  return leaf([], ({ py: { collector } }) => {
    const was = collector.enabled;
    collector.enabled = enabled;
    return was;
  });
}

export const MEMORY: Shims = {
  ...allocatorShims("PyMem_Raw", "raw"),
  ...allocatorShims("PyMem_", "pymem"),
  ...allocatorShims("PyObject_", "pyobject"),
  PyMem_RawFree: allocatorShim("raw", "free"),
  PyMem_Free: allocatorShim("pymem", "free"),
  PyMem_New: leaf([VALUE, VALUE], (caller, count, size) => callPyMem(caller, "malloc", count * size)),
  PyMem_Resize: leaf([POINTER, VALUE, VALUE], (caller, location, count, size) => {
    const { memory } = caller.py;
    const block = callPyMem(caller, "realloc", memory.readPointer(location), count * size);
    memory.writePointer(location, block);
    return block;
  }),

  ...named("PyObject_New _PyObject_New PyObject_GC_New _PyObject_GC_New", shim([TYPE], newObject)),
  ...named("PyObject_NewVar _PyObject_NewVar PyObject_GC_NewVar _PyObject_GC_NewVar", shim([TYPE, VALUE], newObject)),
  PyObject_Init: shim([VALUE, TYPE], initialise),
  PyObject_InitVar: shim([VALUE, TYPE, VALUE], initialise),
  ...named("PyObject_GC_Resize _PyObject_GC_Resize", {
    ...shim([OBJECT, VALUE], (caller, old, items) => {
      const { py } = caller;
      const { type } = old;
      const moved = newObject(caller, type, items);
      const [oldSize = 0, newSize = 0] = [old, moved].map(({ address }) => py.memory.allocationAt(address)?.size);
      py.memory.copy(
        moved.address + py.layout.size,
        old.address + py.layout.size,
        Math.min(oldSize, newSize) - py.layout.size,
      );
      py.memory.writeInt(moved.address + py.layout.size, 8, items);
      if (type.hasFlag(TypeFlag.HEAPTYPE)) py.adopt(type);
      py.heap.free(old.address, "PyObject_GC_Del");
      return moved;
    }),
    keepsStolen: true,
  }),

  PyObject_GC_Track: leaf([OBJECT], ({ py }, object) => {
    if (!object.type.hasFlag(TypeFlag.HAVE_GC)) throw notCollected("PyObject_GC_Track", object);
    if (py.collector.isTracked(object))
      throw new Fault(
        "undefined-behaviour",
        `\`PyObject_GC_Track\` aborts the process: the \`${object.typeName}\` object is tracked already`,
      );
    py.collector.track(object);
  }),
  PyObject_GC_UnTrack: leaf([OBJECT], ({ py }, object) => {
    if (!object.type.hasFlag(TypeFlag.HAVE_GC)) throw notCollected("PyObject_GC_UnTrack", object);
    py.collector.untrack(object);
  }),
  PyObject_GC_IsTracked: leaf([OBJECT], ({ py }, object) => py.collector.isTracked(object)),
  PyObject_GC_IsFinalized: leaf([OBJECT], (_, object) => object.finalized),
  PyObject_IS_GC: leaf(
    [OBJECT],
    ({ py }, object) =>
      object.type.hasFlag(TypeFlag.HAVE_GC) &&
      !(object.type.isSubtype(py.types.type) && !py.typeAt(object.address).hasFlag(TypeFlag.HEAPTYPE)),
  ),
  PyGC_Collect: shim([], function* ({ py }) {
    const pending = py.takePending();
    const found = py.collector.enabled ? yield* py.collector.collect() : 0;
    py.restorePending(pending);
    return found;
  }),
  PyGC_Enable: enable(true),
  PyGC_Disable: enable(false),
  PyGC_IsEnabled: leaf([], ({ py }) => py.collector.enabled),

  PyObject_CallFinalizer: shim([OBJECT], (_, object) => callFinalizer(object)),
  PyObject_CallFinalizerFromDealloc: shim([OBJECT], function* (_, object) {
    if (object.refcount !== 0)
      throw new Fault(
        "undefined-behaviour",
        "`PyObject_CallFinalizerFromDealloc` aborts the process: the object still has references",
      );
    return (yield* finalizeFromDealloc(object)) ? -1 : 0;
  }),
  ...named(
    "PyObject_ClearManagedDict _PyObject_ClearManagedDict",
    shim([OBJECT], (_, object) => {
      if (object.type.hasFlag(TypeFlag.MANAGED_DICT)) setInstanceDict(object, undefined);
    }),
  ),
  ...named(
    "PyObject_VisitManagedDict _PyObject_VisitManagedDict",
    leaf([OBJECT, POINTER, VALUE], (_, object, visit, argument) => {
      const dict = object.type.hasFlag(TypeFlag.MANAGED_DICT) && existingDict(object);
      return dict && callPointer(visit, dict.address, argument);
    }),
  ),
  Py_TRASHCAN_BEGIN: leaf([OBJECT, VALUE], (_, object, dealloc) => noteTrashcan(object, dealloc)),
  Py_TRASHCAN_BEGIN_CONDITION: leaf([OBJECT, VALUE], (_, object, wanted) => {
    if (wanted) noteTrashcan(object, undefined);
  }),
  Py_TRASHCAN_SAFE_BEGIN: leaf([OBJECT], (_, object) => noteTrashcan(object, undefined)),
};

function notCollected(name: string, object: PyAny): Fault {
  const message = `\`${name}\` touches the collector's header, which a \`${object.typeName}\` object does not have`;
  return new Fault("invalid-memory-access", message);
}
