// The root of the object layer: an object, and the ways to refer to one.
import { nested, type Task } from "../machine/task";
import type { Address } from "../machine/value";
import { Header } from "./header";
import { BiasedHeader } from "./lifetime/biased";
import type { Ledger } from "./lifetime/ledger";
import type { Python } from "./python";
import type { PyDict } from "./storage/dict";
import type { PyException } from "./storage/exception";
import type { PyType } from "./storage/type";
import type { PyWeakRef } from "./storage/weakref";

declare const OWNED: unique symbol;

/** A reference that the current scope of an attached thread owns, and releases when it ends. */
export type Bound<T extends PyAny = PyAny> = T & { readonly [OWNED]: true };

/** No count of its own: valid while its lender is. */
export type Borrowed<T extends PyAny = PyAny> = T;

export type Storage<T extends PyAny = PyAny> = new (py: Python, address: Address) => T;

export type Visitor = (referent: PyAny | undefined) => void;

/** The result of code that need not be a generator unless it runs user code. */
export type Maybe<T> = T | Task<T>;

export function isTask<T>(value: Maybe<T>): value is Task<T> {
  return typeof value === "object" && value !== null && (value as Task<T> & Tagged)[Symbol.toStringTag] === "Generator";
}

interface Tagged {
  readonly [Symbol.toStringTag]?: string;
}

export function* settle<T>(value: Maybe<T>): Task<T> {
  return isTask(value) ? yield* value : value;
}

/** A Python exception in flight. It owns a reference. It is no `Error`, because a JavaScript stack is costly and of no use. */
export class PyError {
  /** It stands in for one that C failed to set. */
  unexplained = false;

  constructor(readonly exception: PyException) {
    exception.incref();
  }
}

/**
 * The one JavaScript value for an object in machine memory. Subclasses add what C cannot see.
 * Its fields are declared and then assigned: V8 defines the class fields of a base with many subclasses very slowly.
 */
export class PyAny {
  declare readonly py: Python;
  declare readonly address: Address;
  declare readonly header: Header;
  /** Numbered in order of creation. */
  declare readonly serial: number;
  /** False once its memory is freed. */
  declare alive: boolean;
  /** Whether the collector has run its finalizer, which happens once. */
  declare finalized: boolean;
  /** Whether its life story goes in the trace. */
  declare traced: boolean;
  /** References that the runtime holds outside any object. */
  declare pins: number;
  declare ledger: Ledger | undefined;
  /** The `__dict__` of a type that keeps none at a fixed offset. Owned. */
  declare managedDict: PyDict | undefined;
  declare weakReferences: PyWeakRef[] | undefined;
  declare private ownFields: Field<PyAny>[] | undefined;
  declare private ownBlocks: Address[] | undefined;

  constructor(py: Python, address: Address) {
    this.py = py;
    this.address = address;
    this.header = py.layout.isBiased ? new BiasedHeader(py, address) : new Header(py, address);
    this.serial = py.heap.nextSerial();
    this.alive = true;
    this.finalized = false;
    this.traced = false;
    this.pins = 0;
    this.ledger = undefined;
    this.managedDict = undefined;
    this.weakReferences = undefined;
    this.ownFields = undefined;
    this.ownBlocks = undefined;
  }

  get type(): PyType {
    return this.header.type ?? this.py.heap.missingType(this);
  }

  /** As CPython's messages name the type. */
  get typeName(): string {
    return this.type.name;
  }

  get refcount(): number {
    return this.header.count >>> 0;
  }

  set refcount(count: number) {
    this.header.count = count;
  }

  get immortal(): boolean {
    return this.refcount > 0x7fffffff;
  }

  downcast<T extends PyAny>(storage: Storage<T>): (this & T) | undefined {
    return this instanceof storage ? this : undefined;
  }

  incref(): void {
    this.header.retain();
  }

  *decref(): Task<void> {
    if (this.dropCount()) yield* nested(this.py.heap.deallocate(this));
  }

  /** The part of a release that runs no user code. If it returns true, the caller must deallocate. */
  dropCount(): boolean {
    const { header } = this;
    const count = header.live ? header.count : 0;
    if (count < 0) return false;
    if (count === 0) throw this.py.heap.overReleased(this.address);
    return header.release(this, count) && !this.py.heap.freeIfLeaf(this);
  }

  /** A counted reference that is traversed and cleared with this object. C sees it too, if it names a struct's member. */
  protected field<T extends PyAny>(struct?: string, member?: string): Field<T> {
    const field = new Field<T>(
      this.header,
      struct && member ? this.address + this.py.layout.offset(struct, member) : 0,
    );
    this.ownFields ??= [];
    this.ownFields.push(field);
    return field;
  }

  /** Visits the references that the built-in part of this object owns. */
  traverse(visit: Visitor): void {
    if (this.ownFields) for (const field of this.ownFields) visit(field.get());
  }

  /** Hands those references to the current scope, in the order in which they are to be released. */
  clear(): void {
    if (this.ownFields) for (const field of this.ownFields) field.set(undefined);
  }

  /** Makes a block of memory live as long as this object. */
  ownBlock(block: Address): Address {
    this.ownBlocks ??= [];
    this.ownBlocks.push(block);
    return block;
  }

  /** Runs as the object's memory is freed. */
  dispose(): void {
    if (this.ownBlocks) for (const block of this.ownBlocks) this.py.memory.free(block);
  }
}

/** A reference that one object holds to another. */
export class Field<T extends PyAny = PyAny> {
  #object: T | undefined = undefined;

  constructor(
    private readonly owner: Header,
    private readonly mirror: Address,
  ) {}

  get(): Borrowed<T> | undefined {
    return this.#object;
  }

  /** For a field that is set for as long as its owner can be used. */
  get value(): Borrowed<T> {
    if (!this.#object) throw new Error("a field was read before it was set, or after it was cleared");
    return this.#object;
  }

  /** The reference that this displaces goes to the current scope. */
  set(object: Borrowed<T> | undefined): void {
    const old = this.#object;
    object?.incref();
    this.#object = object;
    this.owner.noteChange();
    if (this.mirror !== 0) (object ?? old)?.py.memory.writePointer(this.mirror, object?.address ?? 0);
    old?.py.adopt(old);
  }
}

/** An owned reference that may be stored and may cross threads. */
export class Py<T extends PyAny = PyAny> {
  #object: T | undefined;

  constructor(object: Borrowed<T>) {
    object.incref();
    object.pins++;
    this.#object = object;
  }

  borrow(): Borrowed<T> {
    if (!this.#object) throw new Error("a stored reference was used after it was dropped");
    return this.#object;
  }

  bind(py: Python): Bound<T> {
    return py.hold(this.borrow());
  }

  /** The release happens when the current scope ends or, if this thread is detached, at the next attach. */
  drop(): void {
    const object = this.borrow();
    this.#object = undefined;
    object.pins--;
    if (object.py.thread.attached) object.py.adopt(object);
    else object.py.threads.deferRelease(object);
  }
}
