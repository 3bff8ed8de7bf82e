// Every `HPyField`: the object that owns it, and whether that object's traverse tells the collector of it.

import { type Address, Fault, type StackEntry, storyNotes } from "../../machine";
import { nameOf, type PyAny, siteOf } from "../../objects";
import type { Note } from "../../report";
import type { HpyRuntime } from "../runtime";
import { an } from "../wording";
import { type Holding, hold, letGo } from "./hold";
import { Table } from "./table";

const SIZE = 8;

interface Field {
  readonly object: PyAny;
  readonly owner: PyAny;
  /** Where it was last seen. C may move it within its owner's memory, as `realloc` and sorting do. */
  address: Address;
  readonly storedAt: StackEntry | undefined;
  /** Set if Python stored it, through a member. */
  readonly member: string | undefined;
  releasedAt?: StackEntry;
  /** The collector's last traversal of its owner did not visit it. */
  skipped?: boolean;
  /** It has a finding already. */
  reported?: boolean;
}

export class Fields {
  readonly #table = new Table<Field>("HPyField");
  readonly #owned = new Map<PyAny, Set<Field>>();

  constructor(private readonly hpy: HpyRuntime) {}

  /** The reference that this displaces goes to the current scope. */
  store(claimedOwner: PyAny, pointer: Address, object: PyAny | undefined, member?: string): void {
    const { memory, machine, trace } = this.hpy.py;
    const address = memory.homeOf(pointer);
    const storedAt = machine.here();
    const name = (): string => this.#name({ storedAt, member });
    if (memory.allocationAt(address)?.live && !this.#isInitialised(address)) {
      const message = `${name()} is stored to while uninitialised, and a store releases the old value: zero it first`;
      throw new Fault("field-misuse", message);
    }
    const old = memory.readPointer(address);
    const { owner, misuse } = this.#placeOf(claimedOwner, address);
    if (misuse) machine.report({ rule: "field-misuse", message: `${name()} ${misuse}` });
    if (old !== 0) this.#release(old, this.#find(old, owner));
    if (!object) {
      memory.writePointer(address, 0);
      if (old !== 0 && owner.traced) trace.record("field-cleared", owner, `${name()} is emptied`);
      return;
    }
    const field: Field = { object: hold(object), owner, address, storedAt, member, reported: misuse !== undefined };
    memory.writePointer(address, this.#table.add(field));
    this.#owned.set(owner, (this.#owned.get(owner) ?? new Set<Field>()).add(field));
    if (owner.traced) trace.record("field-stored", owner, `${name()} is set to ${an(object.typeName)}`);
    if (object.traced) trace.record("retained", object, `${name()} of ${an(owner.typeName)} holds it`);
    if (this.hpy.types.traverseOf(owner.type) === undefined) this.#reportUnvisited(field);
  }

  load(owner: PyAny | undefined, value: number): PyAny {
    if (value !== 0) return this.#find(value, owner).object;
    const name = this.hpy.source.argumentAt(this.hpy.py.machine.here(), 2);
    const what = name ? `\`${name}\`, which is empty` : "an empty field";
    throw new Fault("unchecked-null", `\`HPyField_Load\` is given ${what}: test it with \`HPyField_IsNull\` first`);
  }

  /** What a field holds, if it is one that is in use. It checks and changes nothing. */
  peek(value: number): PyAny | undefined {
    return this.#table.get(value)?.object;
  }

  /** Empties a field that its owner's traverse visits. The reference goes to the current scope. */
  clear(owner: PyAny, address: Address, traverse: string): void {
    const { memory, trace } = this.hpy.py;
    const value = memory.readPointer(address);
    if (value === 0) return;
    const field = this.#find(value, owner);
    memory.writePointer(address, 0);
    const what = (): string => `\`${traverse}\` visits ${this.#name(field)}`;
    if (owner.traced)
      trace.record("field-cleared", owner, `${what()}, and HPy releases its \`${field.object.typeName}\``);
    this.#release(value, field);
  }

  /** Gathers what a traverse visits for the collector, and marks the fields that it leaves out. */
  survey(owner: PyAny): { visit(address: Address): void; finish(): PyAny[] } {
    const seen = new Set<Field>();
    return {
      visit: (address) => {
        const value = this.hpy.py.memory.readPointer(address);
        if (value === 0) throw new Fault("unchecked-null", "`visit` is given an empty field: use `HPy_VISIT`");
        const field = this.#find(value, owner);
        if (seen.has(field)) throw this.#fault(field, "is visited twice, so the collector counts its reference twice");
        field.address = this.hpy.py.memory.homeOf(address);
        seen.add(field);
      },
      finish: () => {
        for (const field of this.#owned.get(owner) ?? []) field.skipped = !seen.has(field);
        return [...seen].map((field) => field.object);
      },
    };
  }

  /** Reports the fields that a dying object's traverse did not release. */
  abandon(owner: PyAny): void {
    for (const field of this.#owned.get(owner) ?? []) this.#reportUnvisited(field);
    this.#owned.delete(owner);
  }

  /** An owner that a skipped field keeps alive never dies, so it is only seen at the end. */
  reportSkipped(): void {
    for (const [, field] of this.#table.entries()) if (field.skipped && field.owner.alive) this.#reportUnvisited(field);
  }

  holdings(isWanted: (object: PyAny) => boolean): Holding[] {
    return this.#table.entries().flatMap(([, field]): Holding[] => {
      const { object, owner, storedAt } = field;
      if (!isWanted(object)) return [];
      const label = `${this.#name(field)} of ${owner.alive ? an(owner.typeName) : "an object that has died"}`;
      return [{ kind: "field", label, object, owner, at: storedAt?.at }];
    });
  }

  #isInitialised(address: Address): boolean {
    const { memory } = this.hpy.py;
    const { base = 0, size = 0 } = memory.allocationAt(address) ?? {};
    return address < base || address + SIZE > base + size || memory.isInitialised(address, SIZE);
  }

  #placeOf(claimed: PyAny, address: Address): { owner: PyAny; misuse?: string } {
    const { memory, heap } = this.hpy.py;
    const allocation = memory.allocationAt(address);
    if (!allocation || allocation.base === claimed.address) return { owner: claimed };
    if (allocation.kind === "stack")
      return { owner: claimed, misuse: "is a local variable, which no traverse can visit" };
    if (allocation.kind === "static") return { owner: claimed, misuse: "belongs to no object: use an `HPyGlobal`" };
    const owner = heap.find(allocation.base);
    if (!owner) return { owner: claimed };
    return { owner, misuse: `is in ${an(owner.typeName)}, but is stored with ${other(claimed, owner)} as its owner` };
  }

  #find(value: number, owner: PyAny | undefined): Field {
    const field = this.#table.get(value);
    if (!field) {
      if (!this.#table.wasIssued(value)) throw new Fault("field-misuse", this.#table.stranger(value));
      const copied = this.#table.history(value);
      const problem = "was copied, and the copy is used after the original was released";
      throw copied ? this.#fault(copied, problem) : new Fault("field-misuse", `a field ${problem}`);
    }
    if (field.owner !== owner && !field.reported) {
      field.reported = true;
      const given = owner ? other(owner, field.owner) : "`HPy_NULL`";
      const message = `${this.#name(field)} was stored in ${an(field.owner.typeName)}, but is used with ${given} as its owner`;
      const related = storyOf(field);
      this.hpy.py.machine.report({ rule: "field-misuse", message, related });
    }
    return field;
  }

  #release(value: number, field: Field): void {
    const { machine, trace } = this.hpy.py;
    const { object } = field;
    field.releasedAt = machine.here();
    this.#table.close(value);
    this.#owned.get(field.owner)?.delete(field);
    if (object.traced) trace.record("released", object, `${this.#name(field)} lets go of it`, object.refcount - 1);
    letGo(object);
  }

  #reportUnvisited(field: Field): void {
    const { py, types } = this.hpy;
    if (field.reported) return;
    field.reported = true;
    const { owner, address, storedAt } = field;
    const name = this.#name(field);
    const loss = `so its \`${field.object.typeName}\` is never released`;
    const inPlace = py.memory.allocationAt(address)?.live;
    if (inPlace && this.#table.get(py.memory.readPointer(address)) !== field) {
      const message = `${name} is overwritten without \`HPyField_Store\` after this, ${loss}`;
      py.machine.report({ rule: "field-misuse", message, at: storedAt, related: storyOf(field) });
      return;
    }
    const traverse = types.traverseOf(owner.type);
    const culprit = traverse
      ? `\`${nameOf(py, traverse)}\` does not visit`
      : `\`${owner.typeName}\` has no \`HPy_tp_traverse\` to visit`;
    const at = traverse
      ? siteOf(py, traverse)
      : storedAt?.language === "c"
        ? storedAt
        : types.of(owner.type)?.createdAt;
    py.machine.report({
      rule: "field-not-traversed",
      message: `${culprit} ${name}, ${loss}`,
      at,
      related: storyOf(field),
    });
  }

  #fault(field: Field, problem: string): Fault {
    return new Fault("field-misuse", `${this.#name(field)} ${problem}`, storyOf(field));
  }

  #name({ storedAt, member }: Pick<Field, "storedAt" | "member">): string {
    const name = member ?? this.hpy.source.argumentAt(storedAt, 2)?.replace(/^.*->/, "");
    return name ? `the field \`${name}\`` : "a field";
  }
}

function storyOf({ object, storedAt, releasedAt }: Field): Note[] {
  return storyNotes(
    object.address,
    ["used", storedAt?.at, "it was stored here"],
    ["died", releasedAt?.at, "it was released here"],
  );
}

function other(object: PyAny, than: PyAny): string {
  return object.type === than.type ? `another \`${object.typeName}\`` : an(object.typeName);
}
