// Where objects are born, found by address, and freed.
import type { Allocation } from "../../machine/contract";
import { Fault } from "../../machine/stop";
import { storyNotes } from "../../machine/story";
import type { Task } from "../../machine/task";
import { type Address, OFFSET_BITS } from "../../machine/value";
import type { Note } from "../../report";
import { TypeFlag } from "../classes/flags";
import { type Bound, PyAny, type Storage } from "../object";
import type { Python } from "../python";
import { PyType } from "../storage/type";
import { deallocateInC, deathMessage, usersDealloc } from "./c-dealloc";
import type { Ledger } from "./ledger";

/** Before immortality, `None` and its kind start with enough references to hide a few stray releases, as they really do. */
const PERMANENT_COUNT = 4000;
const SPAN = 2 ** OFFSET_BITS;
const MAX_SUSPECTS = 10_000;
const MAX_OBJECT_SIZE = 2 ** 47;

export interface AllocationOptions {
  /** False leaves all but the header uninitialised, as `PyObject_New` does. */
  readonly zeroed?: boolean;
  readonly track?: boolean;
  /** Replaces the size that follows from the type. */
  readonly size?: number;
}

/** How a runtime other than CPython changes when objects die. */
export interface LifetimePolicy {
  /** What to do in place of deallocating an object whose count has reached zero, if anything. */
  postponeDeath(object: PyAny): Task<void> | undefined;
  /** Runs a collection, of which `findCycles` is CPython's part. */
  aroundCollection<T>(findCycles: Task<T> | undefined): Task<T | undefined>;
  /** It wants a collection, though not one that looks for cycles. */
  readonly due: boolean;
}

export class Heap {
  policy: LifetimePolicy | undefined;
  /** Told of each of the extension's types, before it can have instances. */
  onTypeReady: ((type: PyType) => void) | undefined;
  /** By the id of the allocation that each starts. */
  readonly #byAllocation: (PyAny | undefined)[] = [];
  /** Those that C has put in the middle of something else. */
  readonly #embedded = new Map<Address, PyAny>();
  /** For dead objects, what C did that may have killed them early. */
  readonly #suspect = new Map<Address, Ledger>();
  #serial = 0;

  constructor(private readonly py: Python) {}

  get objectsMade(): number {
    return this.#serial;
  }

  nextSerial(): number {
    return ++this.#serial;
  }

  offset(struct: string, field: string): number {
    return this.py.layout.offset(struct, field);
  }

  objects(): Iterable<PyAny> {
    return [...this.#byAllocation.filter((object) => object !== undefined), ...this.#embedded.values()];
  }

  /** The live object at an address, if there is one. Never faults. */
  find(address: Address): PyAny | undefined {
    const id = address / SPAN;
    return id === (id | 0) ? this.#byAllocation[id | 0] : this.#embedded.get(address);
  }

  objectAt(address: Address): PyAny {
    return this.find(address) ?? this.#discover(address, false);
  }

  typeAt(address: Address): PyType {
    const known = this.find(address);
    if (known instanceof PyType) return known;
    // A static type that was first met before its metaclass was set up passed for a plain object.
    const isStatic = this.py.memory.allocationAt(address)?.kind === "static";
    const object = known && !isStatic ? known : this.#discover(address, true);
    if (object instanceof PyType) return object;
    throw new Fault("unchecked-downcast", `a \`${object.typeName}\` object is used as a type`);
  }

  allocate(type: PyType, items: number = 0, options: AllocationOptions = {}): Bound {
    const { py } = this;
    const { itemsize, flags } = type;
    const size = options.size ?? type.basicsize + (itemsize === 0 ? 0 : (items + 1) * itemsize);
    if (items < 0 || size > MAX_OBJECT_SIZE) throw py.error("MemoryError");
    const address = py.memory.allocate(size, "pyobject", type.instanceLabel, options.zeroed ?? true);
    if (options.zeroed === false || size < py.layout.size) py.memory.fill(address, 0, py.layout.size);
    const object = this.#register(type.storage, address, type);
    if (itemsize !== 0) py.memory.writeInt(address + py.layout.size, 8, items);
    if (flags & TypeFlag.HEAPTYPE) type.incref();
    if (flags & TypeFlag.HAVE_GC) {
      object.header.hasGcHeader = true;
      if (options.track ?? true) py.collector.track(object);
    }
    if (type.fromExtension) this.#announce(object);
    return py.adopt(object);
  }

  /** `allocate`, for a caller that knows the type's storage. */
  create<T extends PyAny>(storage: Storage<T>, type: PyType, items?: number, options?: AllocationOptions): Bound<T> {
    const object = this.allocate(type, items, options).downcast(storage);
    if (!object)
      throw this.py.error("TypeError", `'${type.name}' does not have the layout of the object being created`);
    return object;
  }

  /** The quick way to make an exact `int`, `float`, `str` or `bytes`. */
  createLeaf<T extends PyAny>(storage: Storage<T>, type: PyType, size: number): Bound<T> {
    const address = this.py.memory.allocate(size, "pyobject", type.instanceLabel, true);
    return this.py.adopt(this.#register(storage, address, type));
  }

  /** An object that the runtime keeps for the whole run, outside any allocator. */
  createStatic<T extends PyAny>(storage: Storage<T>, size: number, label: string): T {
    const object = new storage(this.py, this.py.memory.allocate(size, "runtime", label, true));
    this.#enter(object.address, object);
    return this.makePermanent(object);
  }

  /** Makes an object of memory that C supplies, as `PyObject_Init` does. */
  initialise(address: Address, type: PyType): Bound {
    const previous = this.find(address);
    const hadHeader = previous?.header.hasGcHeader;
    if (previous) this.#forget(previous);
    this.py.memory.fill(address, 0, this.py.layout.size);
    const object = this.#register(type.storage, address, type);
    if (type.hasFlag(TypeFlag.HEAPTYPE)) type.incref();
    if (hadHeader) object.header.hasGcHeader = true;
    if (type.fromExtension) this.#announce(object);
    return this.py.adopt(object);
  }

  makePermanent<T extends PyAny>(object: T): T {
    if (object.header.permanent) return object;
    object.header.permanent = true;
    if (this.py.minor >= 12) {
      object.refcount = this.py.layout.immortalCount;
    } else {
      object.refcount += PERMANENT_COUNT;
      object.pins += PERMANENT_COUNT;
    }
    return object;
  }

  isPermanent(object: PyAny): boolean {
    return object.header.permanent;
  }

  /** Frees an object that holds no references and has no finalizer, and says whether it was one. */
  freeIfLeaf(object: PyAny): boolean {
    if (!object.type.isLeaf || object.header.permanent) return false;
    this.#free(object);
    return true;
  }

  /** Runs `tp_dealloc` on an object whose count has reached zero. */
  *deallocate(object: PyAny): Task<void> {
    const { py } = this;
    if (object.header.permanent || (object instanceof PyType && !object.hasFlag(TypeFlag.HEAPTYPE))) {
      const what =
        object instanceof PyType ? `the static type \`${object.name}\`` : `a shared \`${object.typeName}\` object`;
      throw new Fault(
        "double-release",
        `${what} is released more often than it was retained`,
        this.story(object.address),
      );
    }
    const postponed = this.policy?.postponeDeath(object);
    if (postponed) return yield* postponed;
    const { type } = object;
    const dealloc = type.slot("tp_dealloc");
    if (!dealloc)
      throw new Fault("invalid-spec", `\`${type.name}\` has no \`tp_dealloc\`: was \`PyType_Ready\` called?`);
    if (object.traced) py.trace.record("deallocated", object, deathMessage(type), undefined, usersDealloc(type));
    if (type.fromExtension) yield* py.scope(() => deallocateInC(object, dealloc));
    else yield* py.scope(() => dealloc(py, object));
  }

  /** Frees an object's memory, or a plain block of the object allocator. */
  free(address: Address, by: "PyObject_Free" | "PyObject_GC_Del"): void {
    if (address === 0) return;
    const object = this.find(address);
    const allocation = this.py.memory.allocationAt(address);
    if (allocation && !allocation.live && allocation.staleRule) throw this.overReleased(address);
    if (allocation?.live && allocation.kind !== "pyobject") {
      const message = `\`${by}\` frees ${allocation.label}, which the object allocator did not make`;
      throw new Fault("allocator-mismatch", message, this.story(address));
    }
    if (!object) return void this.py.memory.free(address);
    if (object.header.hasGcHeader !== (by === "PyObject_GC_Del")) {
      const has = by === "PyObject_Free" ? "has" : "does not have";
      const message = `\`${by}\` frees a \`${object.typeName}\` object, which ${has} the collector's header`;
      throw new Fault("allocator-mismatch", message, this.story(address));
    }
    this.#free(object);
  }

  overReleased(address: Address): Fault {
    const allocation = this.py.memory.allocationAt(address);
    const label = allocation?.label ?? "an object";
    return new Fault("double-release", `${label} is released after its last reference is gone`, this.story(address));
  }

  missingType(object: PyAny): never {
    if (!(object instanceof PyType)) throw new Fault("unchecked-null", "an object is used while its `ob_type` is null");
    throw new Fault(
      "invalid-spec",
      `the type \`${object.name}\` is used before \`PyType_Ready\` has set its \`ob_type\``,
    );
  }

  /** The header's bytes are zero. */
  #register<T extends PyAny>(storage: Storage<T>, address: Address, type: PyType): T {
    const object = new storage(this.py, address);
    object.header.begin(type);
    const allocation = this.py.memory.allocationAt(address);
    if (allocation?.base === address) allocation.staleRule = "use-after-release";
    this.#enter(address, object);
    if (this.py.trace.watched?.has(address) && !type.fromExtension) this.#announce(object);
    return object;
  }

  #enter(address: Address, object: PyAny | undefined): void {
    const id = address / SPAN;
    if (id === (id | 0)) {
      // Filled in order, or V8 would turn the array into a hash table.
      while (this.#byAllocation.length < id) this.#byAllocation.push(undefined);
      this.#byAllocation[id | 0] = object;
    } else if (object) this.#embedded.set(address, object);
    else this.#embedded.delete(address);
  }

  #announce(object: PyAny): void {
    this.py.trace.follow(object);
    this.py.trace.record("created", object, `a \`${object.typeName}\` is created`);
  }

  #free(object: PyAny): void {
    const { py } = this;
    if (object.traced) py.trace.record("freed", object, "its memory is freed");
    if (object.weakReferences?.length) {
      const message = `a \`${object.typeName}\` object is freed while weak references still point to it`;
      throw new Fault("dealloc-weakrefs", message, this.story(object.address));
    }
    const { ledger } = object;
    if (ledger && (ledger.overdrawn || (ledger.handedOver && this.#suspect.size < MAX_SUSPECTS)))
      this.#suspect.set(object.address, ledger);
    this.#forget(object);
    py.memory.free(object.address);
  }

  #forget(object: PyAny): void {
    this.py.collector.untrack(object);
    this.#enter(object.address, undefined);
    object.alive = false;
    object.dispose();
  }

  /** C may define objects of its own, most often static types. Anything else that is not in the table is a fault. */
  #discover(address: Address, asType: boolean): PyAny {
    const { memory, layout } = this.py;
    if (address === 0)
      throw new Fault("unchecked-null", `a null pointer is used as ${asType ? "a type" : "an object"}`);
    const allocation = memory.allocationAt(address);
    if (allocation && !allocation.live) throw this.#dead(allocation, address);
    const typePointer = memory.readPointer(address + layout.type);
    const room = allocation ? allocation.base + allocation.size - address : 0;
    const fitsType = room >= layout.sizeOf("PyTypeObject") && memory.readPointer(address + layout.size + 8) !== 0;
    let storage: Storage | undefined;
    if (fitsType && (asType || typePointer === 0)) storage = PyType;
    else if (typePointer === 0) storage = allocation?.kind === "static" ? PyAny : undefined;
    else if (typePointer !== address && this.#mayBeType(typePointer)) storage = this.typeAt(typePointer).storage;
    if (!storage) {
      const message = `a pointer into ${allocation?.label ?? "nowhere"} is used as an object, but it is not one`;
      throw new Fault("invalid-memory-access", message, this.story(address));
    }
    const object = new storage(this.py, address);
    this.#enter(address, object);
    object.header.noteChange();
    if (allocation?.kind === "static") object.pins = 1;
    if (object instanceof PyType) object.fromExtension = true;
    return object;
  }

  #mayBeType(address: Address): boolean {
    return this.find(address) instanceof PyType || this.py.memory.allocationAt(address)?.kind === "static";
  }

  #dead(allocation: Allocation, address: Address): Fault {
    const message = `${allocation.label} is used after ${allocation.staleRule ? "its last reference was released" : "it was freed"}`;
    return new Fault(allocation.staleRule ?? "invalid-memory-access", message, this.story(address));
  }

  /** Where the object at an address was made and where it died, for a finding about it. */
  story(address: Address): Note[] {
    const allocation = this.py.memory.allocationAt(address);
    const { overdrawn, handedOver } = this.find(address)?.ledger ?? this.#suspect.get(address) ?? {};
    const returned = allocation?.freedAt && handedOver;
    return storyNotes(
      address,
      ["made", allocation?.madeAt, "it was made here"],
      [
        "used",
        overdrawn?.at.at,
        `\`${overdrawn?.at.function}\` ${overdrawn?.how} a reference that it was not seen to own`,
      ],
      ["used", returned?.at.at, `\`${returned?.at.function}\` returned the reference that \`${returned?.taker}\` took`],
      ["died", allocation?.freedAt, "it died here"],
    );
  }
}
