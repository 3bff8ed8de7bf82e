// What in the heap refers to the addresses that are asked about. Each allocation is read once, and again when it changes.
import type { Address, Allocation, Machine } from "../../machine";
import {
  existingDict,
  type PyAny,
  PyBuiltinFunction,
  PyDescriptor,
  PyDict,
  PyList,
  PyModule,
  PyType,
  type Python,
  reportsChanges,
  visitKnownReferences,
  visitPointersInC,
} from "../../objects";
import { type Link, Links } from "./links";

/** This much of C's memory is read in the time of one reference of an object. */
const BYTES_PER_EFFORT = 128;

/** One allocation, as it was last read. */
export class Referrer {
  object: PyAny | undefined = undefined;
  /** What its object's name in a holder depends on. */
  traced = false;
  typeAddress: Address = 0;
  /** Its object's attributes. */
  dict: PyDict | undefined = undefined;
  /** The two halves of a list. */
  items: Referrer | undefined = undefined;
  list: Referrer | undefined = undefined;
  #keys: Map<Address, PyAny> | undefined = undefined;

  constructor(readonly block: Allocation) {}

  /** For a dictionary, the first key with this value. */
  keyOf(value: Address): PyAny | undefined {
    const entries = (): [Address, PyAny][] =>
      (this.object as PyDict).entries().map(([key, { address }]) => [address, key]);
    this.#keys ??= new Map(entries().reverse());
    return this.#keys.get(value);
  }

  forgetKeys(): void {
    this.#keys = undefined;
  }
}

export class Referrers {
  /** About how many references have been read so far. */
  effort = 0;
  readonly modules = new Set<PyModule>();
  /** The live allocations that can hold anything of interest, of those up to `#examined`. */
  readonly #all = new Map<Allocation, Referrer>();
  #examined = 0;
  readonly #references: Links<Referrer>;
  readonly #pointers: Links<Referrer>;
  readonly #typeNames = new WeakMap<PyType, Address>();
  readonly #dictOwners = new Map<PyAny, Referrer[]>();

  /** `onChange` is told of each target that gains or loses a referrer, or whose referrer may have another name. */
  constructor(
    private readonly machine: Machine,
    private readonly py: Python,
    onChange: (target: Address) => void,
  ) {
    this.#references = new Links(onChange);
    this.#pointers = new Links(onChange);
  }

  get size(): number {
    return this.#all.size;
  }

  /** Catches up with what was made, changed and freed. Most of the heap is furniture, which is sorted out once. */
  update(): void {
    const { blocks, changed } = this.machine.memory;
    for (let block = changed.pop(); block; block = changed.pop()) {
      const referrer = this.#all.get(block);
      if (referrer?.list) this.#references.stale.add(referrer.list);
      if (referrer && block.live) this.#markStale(referrer);
      else if (referrer) this.#remove(referrer);
    }
    for (; this.#examined < blocks.length; this.#examined++) {
      const block = blocks[this.#examined];
      if (!block?.live || block.home || block.readOnly || block.kind === "function") continue;
      const object = this.py.heap.find(block.base);
      if (object ? isFurniture(object) : block.kind === "runtime") continue;
      const referrer = new Referrer(block);
      this.#all.set(block, referrer);
      this.#markStale(referrer);
    }
  }

  /** Once for each target. */
  askAbout(target: Address): void {
    this.#references.askAbout(target);
    this.#pointers.askAbout(target);
  }

  /** Makes `referencesTo` and `ownerOf` current. */
  readObjects(): void {
    for (const referrer of [...this.#references.stale]) this.#readObject(referrer);
  }

  /** Makes `pointersTo` current. It follows `readObjects`, which finds the lists. */
  readPointers(): void {
    for (const referrer of this.#pointers.stale) {
      const { block, list } = referrer;
      if (list) this.#pointers.forget(referrer);
      else {
        this.#pointers.reread(referrer, (add) => visitPointersInC(this.py, block, add));
        this.effort += block.size / BYTES_PER_EFFORT;
      }
    }
  }

  referencesTo(target: Address): readonly Link<Referrer>[] {
    return this.#references.to(target);
  }

  pointersTo(target: Address): readonly Link<Referrer>[] {
    return this.#pointers.to(target);
  }

  /** The object whose attributes a dictionary keeps; the newest, if they share it. */
  ownerOf(dict: PyAny): PyAny | undefined {
    return this.#dictOwners.get(dict)?.reduce((one, other) => (one.block.base > other.block.base ? one : other)).object;
  }

  #markStale(referrer: Referrer): void {
    referrer.block.watched = true;
    const object = this.py.heap.find(referrer.block.base);
    if (object !== referrer.object) this.#setObject(referrer, object);
    this.#pointers.stale.add(referrer);
    if (!object) return;
    this.#references.stale.add(referrer);
    const typeAddress = object.header.int64(this.py.layout.type);
    if (object instanceof PyDict || object.traced !== referrer.traced || typeAddress !== referrer.typeAddress)
      this.#doubt(referrer);
    referrer.traced = object.traced;
    referrer.typeAddress = typeAddress;
    if (object instanceof PyType) this.#noteName(object);
  }

  #doubt(referrer: Referrer): void {
    this.#references.doubt(referrer);
    this.#pointers.doubt(referrer);
    this.#doubtKeys(referrer.dict);
  }

  #doubtKeys(dict: PyDict | undefined): void {
    const block = dict && this.machine.memory.allocationAt(dict.address);
    const referrer = block && this.#all.get(block);
    if (referrer) this.#references.doubt(referrer);
  }

  /** A class that is renamed renames all its instances. */
  #noteName(type: PyType): void {
    const name = type.pointerField("tp_name");
    if ((this.#typeNames.get(type) ?? name) !== name) for (const referrer of this.#all.values()) this.#doubt(referrer);
    this.#typeNames.set(type, name);
  }

  #remove(referrer: Referrer): void {
    this.#setObject(referrer, undefined);
    this.#pointers.forget(referrer);
    this.#all.delete(referrer.block);
  }

  #setObject(referrer: Referrer, object: PyAny | undefined): void {
    if (referrer.object instanceof PyModule) this.modules.delete(referrer.object);
    if (object instanceof PyModule) this.modules.add(object);
    referrer.object = object;
    this.#pointers.doubt(referrer);
    this.#references.forget(referrer);
    this.#setDict(referrer, undefined);
    this.#setItems(referrer, undefined);
  }

  #readObject(referrer: Referrer): void {
    const object = referrer.object as PyAny;
    let isSettled = reportsChanges(object);
    let dict: PyDict | undefined;
    referrer.forgetKeys();
    if (object instanceof PyList) {
      const address = object.itemAddress(0);
      const block = this.machine.memory.allocationAt(address);
      this.#setItems(referrer, block?.base === address ? this.#all.get(block) : undefined);
      isSettled &&= address === 0 || referrer.items !== undefined;
    }
    this.#references.reread(referrer, (add) => {
      try {
        dict = existingDict(object);
        visitKnownReferences(object, (held) => {
          this.effort++;
          if (held) add(held.address, 0);
        });
      } catch {
        // It is half made, half destroyed or corrupt. Judging that is the run's business, and it may never look.
        isSettled = false;
      }
    });
    this.#setDict(referrer, dict);
    if (!isSettled) this.#references.stale.add(referrer);
  }

  #setDict(referrer: Referrer, dict: PyDict | undefined): void {
    const old = referrer.dict;
    if (dict === old) return;
    referrer.dict = dict;
    this.#doubtKeys(old);
    this.#doubtKeys(dict);
    if (dict) this.#dictOwners.set(dict, [...(this.#dictOwners.get(dict) ?? []), referrer]);
    if (!old) return;
    const others = this.#dictOwners.get(old)?.filter((owner) => owner !== referrer);
    if (others?.length) this.#dictOwners.set(old, others);
    else this.#dictOwners.delete(old);
  }

  #setItems(list: Referrer, items: Referrer | undefined): void {
    const old = list.items;
    if (items === old) return;
    list.items = items;
    if (old?.list === list) old.list = undefined;
    if (items) items.list = list;
    for (const each of [old, items]) if (each?.block.live) this.#pointers.stale.add(each);
  }
}

function isFurniture(object: PyAny): boolean {
  if (object instanceof PyType) return !object.fromExtension && !object.fromPython && object.header.permanent;
  if (object instanceof PyDict)
    return object.values().some((value) => value instanceof PyDescriptor && isFurniture(value.owner.get() ?? value));
  if (object instanceof PyBuiltinFunction)
    return !object.self.get() || object.self.get() instanceof PyModule || object.self.get() instanceof PyType;
  return object instanceof PyDescriptor || object.header.type?.isLeaf === true;
}
