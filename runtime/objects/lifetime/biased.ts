// Biased reference counts, as a free-threaded build keeps them. The thread that made an object counts its references in
// `ob_ref_local` and all others in `ob_ref_shared`. Only the owner may add the two up, so a release that would take the
// shared count below zero is queued for it.
import type { Task } from "../../machine/task";
import { Header } from "../header";
import type { PyAny } from "../object";
import type { PyType } from "../storage/type";
import type { ThreadState } from "../threads";

/** Where `ob_tid`, `ob_ref_local` and `ob_ref_shared` lie, in every free-threaded version. */
export const BIASED_FIELDS = { owner: 0, local: 12, shared: 16, end: 24 } as const;
const { owner: OWNER, local: LOCAL, shared: SHARED } = BIASED_FIELDS;

/** The low bits of `ob_ref_shared` are its state. */
const STATE_BITS = 2;
const ONE = 1 << STATE_BITS;
const QUEUED = 2;
const MERGED = 3;
const NOBODY = 0;

export class BiasedHeader extends Header {
  override get count(): number {
    const local = this.int32(LOCAL);
    return local < 0 ? local : local + (this.int32(SHARED) >> STATE_BITS);
  }

  override set count(count: number) {
    const isImmortal = (count | 0) < 0;
    if (isImmortal) this.#set(NOBODY, count, 0);
    else if (this.isOwned) this.#set(this.#self, count, this.int32(SHARED) % ONE === 0 ? 0 : QUEUED);
    else this.#set(NOBODY, 0, count * ONE + MERGED);
  }

  /** By the current thread. */
  get isOwned(): boolean {
    return this.int32(OWNER) === this.#self;
  }

  override begin(type: PyType): void {
    super.begin(type);
    this.setInt32(OWNER, this.#self);
  }

  override retain(): void {
    const local = this.int32(LOCAL);
    if (local < 0) return;
    if (this.isOwned) this.setInt32(LOCAL, local + 1);
    else this.#setShared(this.int32(SHARED) + ONE);
  }

  override release(object: PyAny, count: number): boolean {
    const [local, shared] = [this.int32(LOCAL), this.int32(SHARED)];
    if (this.isOwned) {
      this.setInt32(LOCAL, local - 1);
      if (local === 1 && shared !== 0) this.merge();
      return count === 1;
    }
    if (shared === 0) {
      if (this.#queue(object)) return false;
      this.merge();
    }
    this.#setShared(this.int32(SHARED) - ONE);
    return count === 1;
  }

  /** From here on it has no owner, and one count. */
  merge(): void {
    if (this.count >= 0) this.#set(NOBODY, 0, this.count * ONE + MERGED);
  }

  /** The queue takes over the reference. False if the owner has ended. */
  #queue(object: PyAny): boolean {
    const id = this.int32(OWNER) - 1;
    const owner = [...this.py.threads.all()].find(
      ({ thread, hasLeft }) => thread.id === id && !thread.finished && !hasLeft,
    );
    if (!owner) return false;
    this.#setShared(QUEUED);
    object.pins++;
    owner.queuedReleases.push(object);
    this.py.trace.record("released", object, `the release is queued for thread ${id}, which owns the count`);
    return true;
  }

  /** As `threading.get_ident` numbers it. */
  get #self(): number {
    return this.py.machine.thread.id + 1;
  }

  #set(owner: number, local: number, shared: number): void {
    this.setInt32(OWNER, owner);
    this.setInt32(LOCAL, local);
    this.#setShared(shared);
  }

  #setShared(shared: number): void {
    this.setInt32(SHARED, shared);
    this.setInt32(SHARED + 4, shared >> 31);
  }
}

/** The owner does this between two statements and as it ends, and the collector does it for every thread. */
export function* mergeQueued({ queuedReleases }: ThreadState): Task<void> {
  for (let object = queuedReleases.pop(); object; object = queuedReleases.pop()) {
    if (object.header instanceof BiasedHeader) object.header.merge();
    object.pins--;
    object.py.trace.record(
      "released",
      object,
      "its counts are merged, and the queued release is made",
      object.refcount - 1,
    );
    yield* object.decref();
  }
}
