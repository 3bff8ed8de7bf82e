import { Fault, type StackEntry } from "../../machine";
import type { Call } from "../calls";
import type { HpyRuntime } from "../runtime";
import { notes } from "../wording";
import { type ReferenceKind, Table } from "./table";

interface Container<T> {
  readonly content: T;
  readonly by: string;
  readonly openedAt: StackEntry | undefined;
  readonly call: Call | undefined;
  closedAt?: StackEntry;
}

/** Trackers, or builders of one kind: each must be finished exactly once. */
export class Containers<T> {
  readonly #table: Table<Container<T>>;

  constructor(
    private readonly hpy: HpyRuntime,
    kind: ReferenceKind,
    /** How one is finished: "closed". */
    private readonly finished: string,
  ) {
    this.#table = new Table(kind);
  }

  open(content: T, by: string): number {
    return this.#table.add({ content, by, openedAt: this.hpy.py.machine.here(), call: this.hpy.calls.current });
  }

  get(value: number): T {
    return this.#find(value, false).content;
  }

  close(value: number): T {
    const container = this.#find(value, true);
    container.closedAt = this.hpy.py.machine.here();
    this.#table.close(value);
    return container.content;
  }

  contents(): T[] {
    return [...this.#table.entries()].map(([, container]) => container.content);
  }

  reportLeaks(isHeld: (value: number) => boolean): void {
    for (const [value, container] of this.#table.entries()) {
      if (container.call?.ended === false || isHeld(value)) continue;
      const message = `${this.#describe(container)} is opened here and never ${this.finished}`;
      this.hpy.reportLeak(message, container.openedAt, [container]);
    }
  }

  #find(value: number, closing: boolean): Container<T> {
    const container = this.#table.get(value);
    if (container) return container;
    if (value === 0) throw new Fault("unchecked-null", `a null \`${this.#table.kind}\` is used`);
    if (!this.#table.wasIssued(value)) throw new Fault("invalid-memory-access", this.#table.stranger(value));
    const closed = this.#table.history(value);
    const story = notes([closed?.openedAt, "it was opened here"], [closed?.closedAt, `it was ${this.finished} here`]);
    const what = closed ? this.#describe(closed) : `an \`${this.#table.kind}\``;
    if (closing) throw new Fault("double-release", `${what} is ${this.finished} twice`, story);
    throw new Fault("use-after-release", `${what} is used after it was ${this.finished}`, story);
  }

  #describe({ openedAt, by }: Container<T>): string {
    const { source } = this.hpy;
    const variable = by.startsWith("HPyArg_") ? source.argumentAt(openedAt, 1) : source.receiverAt(openedAt);
    return `the \`${this.#table.kind}\` ${variable ? `\`${variable}\`` : `from \`${by}\``}`;
  }
}
