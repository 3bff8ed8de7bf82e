import type { Machine, Task } from "../../machine";
import * as objects from "..";
import { Misuse } from "./misuse";

/** What the library needs of a run. */
export interface Runtime {
  readonly machine: Machine;
  readonly py: objects.Python;
}

/** A reference that an attachment owns, until it is released or the attachment ends. */
export interface Claim {
  readonly object: objects.PyAny;
}

/** The lifetime of one call of `attach`, which every `Python`, `Bound` and `Borrowed` made in it is checked against. */
export class Attachment {
  #ended = false;
  readonly #claims = new Set<Claim>();

  constructor(readonly runtime: Runtime) {}

  check(what: string): void {
    if (this.#ended) throw new Misuse("handle-escape", `a \`${what}\` is used after its attachment ended`);
    if (!this.runtime.py.thread.attached)
      throw new Misuse("detached-call", `a \`${what}\` is used while the thread is detached`);
  }

  /** Runs an operation to its end. Whatever it leaves in its scope is released before this returns. */
  run<T>(body: (py: objects.Python) => objects.Maybe<T>): T {
    const { machine, py } = this.runtime;
    let result: T | undefined;
    function* complete(): Task<void> {
      result = yield* objects.settle(body(py));
    }
    machine.runSync(py.scope(complete));
    return result as T;
  }

  claim(object: objects.PyAny): Claim {
    const claim = { object };
    object.incref();
    object.pins++;
    this.#claims.add(claim);
    return claim;
  }

  owns(claim: Claim): boolean {
    return this.#claims.has(claim);
  }

  release(claim: Claim): void {
    this.#claims.delete(claim);
    claim.object.pins--;
    this.run(() => claim.object.decref());
  }

  /** Newest first, as the locals of a block are dropped. After a fault no more code may run, so nothing is released. */
  end(release: boolean): void {
    this.#ended = true;
    if (release) for (const claim of [...this.#claims].reverse()) this.release(claim);
  }
}
