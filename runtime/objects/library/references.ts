// `Bound`, `Borrowed` and `Py` for callers outside the runtime: synchronous, and checked on every use.
import type { Machine, Task } from "../../machine";
import * as objects from "..";
import type { Attachment, Claim } from "./attachment";
import { type Extracted, toObject, toValue } from "./conversion";
import type {
  Kind,
  PyAny,
  PyBytes,
  PyDict,
  PyException,
  PyFloat,
  PyInt,
  PyList,
  PyStr,
  PyTuple,
  PyType,
} from "./kinds";
import { Misuse } from "./misuse";
import { type PyResult, PythonError } from "./result";
import type { Python } from "./token";

/** A reference, or a JavaScript value to make an object of. A whole number becomes an `int`, and an array a `list`. */
export type Value =
  Reference | null | boolean | bigint | number | string | Uint8Array | readonly Value[] | ReadonlyMap<Value, Value>;

export type Keywords = Readonly<Record<string, Value>>;

/** @internal */
export function convert(attachment: Attachment, value: Value): Task<objects.PyAny> {
  return toObject(attachment.runtime.py, value, (part) =>
    part instanceof Reference ? part.objectIn(attachment) : undefined,
  );
}

/** @internal */
export function* convertAll(attachment: Attachment, values: readonly Value[]): Task<objects.PyAny[]> {
  const converted: objects.PyAny[] = [];
  for (const value of values) converted.push(yield* convert(attachment, value));
  return converted;
}

/** Turns an exception in flight into a result. @internal */
export function attempt<T>(attachment: Attachment, body: (py: objects.Python) => objects.Maybe<T>): PyResult<T> {
  return attachment.run(function* (py): Task<PyResult<T>> {
    try {
      const value = yield* objects.settle(body(py));
      return { ok: true, value, unwrap: () => value };
    } catch (thrown) {
      const exception = py.caught(thrown);
      const failure = new PythonError(exception.type.shortName, yield* objects.describeException(exception));
      const unwrap = (): never => {
        throw failure;
      };
      return { ok: false, error: new Bound<PyException>(attachment, exception), unwrap };
    }
  });
}

/** @internal */
export function produce<T extends PyAny>(
  attachment: Attachment,
  body: (py: objects.Python) => objects.Maybe<objects.PyAny>,
): PyResult<Bound<T>> {
  return attempt(attachment, function* (py) {
    return new Bound<T>(attachment, yield* objects.settle(body(py)));
  });
}

/** The operations on an object. It is shared and mutable behind any reference to it. */
export abstract class Reference<T extends PyAny = PyAny> {
  declare readonly kind?: T;

  /** @internal */
  constructor(/** @internal */ protected readonly attachment: Attachment) {}

  /** @internal The object, if this reference may still be used. */
  protected abstract get object(): objects.PyAny;

  /** @internal */
  objectIn(attachment: Attachment): objects.PyAny {
    if (attachment.runtime !== this.attachment.runtime)
      throw new Misuse("handle-escape", "a reference is used in another interpreter");
    return this.object;
  }

  get refcount(): number {
    return this.object.refcount;
  }

  get typeName(): string {
    return this.object.typeName;
  }

  get isNone(): boolean {
    return this.object === this.attachment.runtime.py.None;
  }

  /** Python's `is`. Two references to one object are different JavaScript values. */
  is(other: Reference): boolean {
    return this.object === other.objectIn(this.attachment);
  }

  /** A new owned reference to the same object. */
  clone(): Bound<T> {
    return new Bound(this.attachment, this.object);
  }

  /** This same reference, with a narrower type. It fails with a `TypeError` if the object is not of that kind. */
  downcast<U extends PyAny>(kind: Kind<U>): PyResult<Reference<U>> {
    const { object } = this;
    return attempt(this.attachment, (py) => {
      if (kind.accepts(object)) return this as never;
      throw py.error("TypeError", `'${object.typeName}' object is not an instance of '${kind.name}'`);
    });
  }

  type(): Bound<PyType> {
    return new Bound(this.attachment, this.object.type);
  }

  /** The JavaScript value of a `str`, `int`, `float` or `bytes`. */
  value(this: Reference<PyStr>): string;
  value(this: Reference<PyInt>): bigint;
  value(this: Reference<PyFloat>): number;
  value(this: Reference<PyBytes>): Uint8Array;
  value(): Extracted {
    const value = this.extract().unwrap();
    return typeof value === "boolean" ? BigInt(value) : value;
  }

  /** A deep copy as JavaScript values. */
  extract(): PyResult<Extracted> {
    return this.#query(toValue);
  }

  repr(): PyResult<string> {
    return this.#query(objects.reprText);
  }

  str(): PyResult<string> {
    return this.#query(objects.strText);
  }

  hash(): PyResult<bigint> {
    return this.#query(objects.hash);
  }

  isTruthy(): PyResult<boolean> {
    return this.#query(objects.isTrue);
  }

  len(): PyResult<number> {
    return this.#query(objects.length);
  }

  isInstance(cls: Reference): PyResult<boolean> {
    return this.#query(objects.isInstance, cls);
  }

  contains(item: Value): PyResult<boolean> {
    return this.#query(objects.contains, item);
  }

  compare(op: objects.CompareOp, other: Value): PyResult<boolean> {
    return this.#query(function* (self, right) {
      return yield* objects.isTrue(yield* objects.richCompare(self, right, op));
    }, other);
  }

  arithmetic(operator: objects.BinaryOperator, other: Value): PyResult<Bound> {
    return this.#derive((self, right) => objects.binaryOp(operator, self, right), other);
  }

  getAttr(name: string): PyResult<Bound> {
    return this.#derive((self) => objects.getAttr(self, name));
  }

  setAttr(name: string, value: Value): PyResult<void> {
    return this.#query((self, given) => objects.setAttr(self, name, given), value);
  }

  delAttr(name: string): PyResult<void> {
    return this.#query((self) => objects.setAttr(self, name, undefined));
  }

  getItem(key: Value): PyResult<Bound> {
    return this.#derive(objects.getItem, key);
  }

  setItem(key: Value, value: Value): PyResult<void> {
    return this.#query(objects.setItem, key, value);
  }

  delItem(key: Value): PyResult<void> {
    return this.#query((self, given) => objects.setItem(self, given, undefined), key);
  }

  call(args: readonly Value[] = [], keywords: Keywords = {}): PyResult<Bound> {
    return this.#derive((self) => this.#call(self, args, keywords));
  }

  callMethod(name: string, args: readonly Value[] = [], keywords: Keywords = {}): PyResult<Bound> {
    return this.#derive((self) => this.#call(self, args, keywords, name));
  }

  /** Runs an iterable to its end. */
  collect(): PyResult<Bound[]> {
    const { attachment } = this;
    return this.#query(function* (self) {
      return (yield* objects.collect(self)).map((item) => new Bound(attachment, item));
    });
  }

  append(this: Reference<PyList>, item: Value): PyResult<void> {
    return this.#query((self, given) => (self as objects.PyList).append(given), item);
  }

  /** Lends an item, with no change of count. */
  borrowItem(this: Reference<PyTuple> | Reference<PyList>, index: number): PyResult<Borrowed> {
    return this.#query((self) => {
      const sequence = self as objects.PySequence;
      if (!Number.isInteger(index) || index < 0 || index >= sequence.length)
        throw self.py.error("IndexError", "index out of range");
      const item = sequence.at(index);
      return this.#lend(
        item,
        () => (index < sequence.length && sequence.peek(index) === item) || sequence.items().includes(item),
      );
    });
  }

  /** Lends the value of a key, with no change of count. */
  borrowValue(this: Reference<PyDict>, key: Value): PyResult<Borrowed> {
    return this.#query((self, given) => this.#lendValue(self as objects.PyDict, given), key);
  }

  *#lendValue(dict: objects.PyDict, key: objects.PyAny): Task<Borrowed> {
    const value = yield* dict.get(key);
    if (!value) throw dict.py.error("KeyError", key);
    return this.#lend(value, () => dict.values().includes(value));
  }

  #lend(item: objects.PyAny, isStillHeld: () => boolean): Borrowed {
    return new Borrowed(this.attachment, item, () => this.isUsable && isStillHeld());
  }

  /** @internal */
  protected abstract get isUsable(): boolean;

  *#call(self: objects.PyAny, args: readonly Value[], keywords: Keywords, method?: string): Task<objects.PyAny> {
    const callable = method === undefined ? self : yield* objects.getAttr(self, method);
    const kwargs = new Map<string, objects.PyAny>();
    for (const [name, value] of Object.entries(keywords)) kwargs.set(name, yield* convert(this.attachment, value));
    return yield* objects.call(
      callable,
      yield* convertAll(this.attachment, args),
      kwargs.size > 0 ? kwargs : undefined,
    );
  }

  #query<R>(operation: Operation<R>, ...operands: readonly Value[]): PyResult<R> {
    const { object, attachment } = this;
    return attempt(attachment, function* (py) {
      const [first = py.None, second = py.None] = yield* convertAll(attachment, operands);
      return yield* objects.settle(operation(py.hold(object), first, second));
    });
  }

  #derive(operation: Operation<objects.PyAny>, ...operands: readonly Value[]): PyResult<Bound> {
    const { attachment } = this;
    return this.#query(
      function* (self, first, second) {
        return new Bound(attachment, yield* objects.settle(operation(self, first, second)));
      },
      ...operands,
    );
  }
}

type Operation<R> = (self: objects.PyAny, first: objects.PyAny, second: objects.PyAny) => objects.Maybe<R>;

/** An owned reference. It is released when its attachment ends, unless that is done sooner. */
export class Bound<T extends PyAny = PyAny> extends Reference<T> {
  readonly #claim: Claim;

  /** @internal */
  constructor(attachment: Attachment, object: objects.PyAny) {
    super(attachment);
    this.#claim = attachment.claim(object);
  }

  /** @internal */
  protected get isUsable(): boolean {
    return this.attachment.owns(this.#claim);
  }

  /** @internal */
  protected get object(): objects.PyAny {
    this.attachment.check("Bound");
    if (!this.isUsable) throw new Misuse("use-after-release", "a `Bound` is used after it was released");
    return this.#claim.object;
  }

  override downcast<U extends PyAny>(kind: Kind<U>): PyResult<Bound<U>> {
    return super.downcast(kind) as PyResult<Bound<U>>;
  }

  /** A finalizer may run. */
  release(): void {
    this.attachment.check("Bound");
    if (!this.isUsable) throw new Misuse("double-release", "a `Bound` is released twice");
    this.attachment.release(this.#claim);
  }

  /** Turns it into a reference that can outlive the attachment. This one is used up. */
  unbind(): Py<T> {
    const stored = new Py<T>(this.object);
    this.release();
    return stored;
  }

  borrow(): Borrowed<T> {
    return new Borrowed(this.attachment, this.object, () => this.isUsable);
  }
}

/** It has no count of its own, and is valid while its lender is, and still holds the object. */
export class Borrowed<T extends PyAny = PyAny> extends Reference<T> {
  readonly #object: objects.PyAny;
  readonly #isLent: () => boolean;

  /** @internal */
  constructor(attachment: Attachment, object: objects.PyAny, isLent: () => boolean) {
    super(attachment);
    this.#object = object;
    this.#isLent = isLent;
  }

  override downcast<U extends PyAny>(kind: Kind<U>): PyResult<Borrowed<U>> {
    return super.downcast(kind) as PyResult<Borrowed<U>>;
  }

  /** @internal */
  protected get isUsable(): boolean {
    return this.#isLent();
  }

  /** @internal */
  protected get object(): objects.PyAny {
    this.attachment.check("Borrowed");
    if (!this.isUsable)
      throw new Misuse(
        "borrowed-invalidated",
        "a `Borrowed` is used after its lender was released, or let go of the object",
      );
    return this.#object;
  }
}

/** An owned reference that may be stored. It has no operations until it is bound. */
export class Py<T extends PyAny = PyAny> {
  declare readonly kind?: T;
  #stored: objects.Py | undefined;

  /** @internal */
  constructor(object: objects.PyAny) {
    this.#stored = new objects.Py(object);
  }

  bind(py: Python): Bound<T> {
    const attachment = py.attachment;
    const object = this.#stored?.borrow();
    if (!object) throw new Misuse("use-after-release", "a `Py` is used after it was dropped");
    if (object.py !== attachment.runtime.py)
      throw new Misuse("handle-escape", "a reference is used in another interpreter");
    return new Bound(attachment, object);
  }

  /** While the thread is detached, the release is queued, and settled at the next attach. */
  drop(): void {
    const stored = this.#stored;
    if (!stored) throw new Misuse("double-release", "a `Py` is dropped twice");
    this.#stored = undefined;
    const { py } = stored.borrow();
    (py.machine as Machine).runSync(py.scope(() => stored.drop()));
  }
}
