// What HPy knows of the types that it made.
import type { HpyShape, TypeLayout } from "../../api";
import type { RecordDefinition } from "../../c";
import { type Address, Fault, type StackEntry, type Task } from "../../machine";
import type { PyAny, PyType } from "../../objects";
import { notes } from "../wording";

export interface HpyType {
  readonly shape: HpyShape;
  readonly layout: TypeLayout;
  /** The user's struct, if the spec's text names it. */
  readonly struct: RecordDefinition | undefined;
  readonly traverse: Address | undefined;
  readonly destroy: Address | undefined;
  /** The `vectorcallfunc` that a new instance starts with, or 0. */
  readonly defaultCall: Address;
  readonly createdAt: StackEntry | undefined;
}

/** How a runtime other than CPython treats instances. */
export interface InstancePolicy {
  /** The address of the object, from which C's pointer to its struct is worked out. */
  structBase(object: PyAny): Address;
  /** Takes over the end of its life: `destroy` needs no attached thread, and `bury`, which follows, does. */
  destroyLater(object: PyAny, destroy: Task<void>, bury: Task<void>): void;
}

export class Types {
  policy: InstancePolicy | undefined;
  readonly #made = new WeakMap<PyType, HpyType>();
  readonly #slots = new Map<string, Address>();
  /** How many types each object member's definition has been put in. */
  readonly memberUses = new Map<Address, number>();

  add(type: PyType, made: HpyType): void {
    this.#made.set(type, made);
  }

  of(type: PyType): HpyType | undefined {
    return this.#made.get(type);
  }

  /** Any type that HPy did not make counts as legacy, a Python subclass of one that it did included. */
  shapeOf(type: PyType): HpyShape {
    return this.of(type)?.shape ?? "Legacy";
  }

  /** The HPy types along `tp_base`, most derived first. */
  chain(type: PyType): HpyType[] {
    const chain: HpyType[] = [];
    for (let base: PyType | undefined = type; base?.fromExtension; base = base.base) {
      const made = this.of(base);
      if (made) chain.push(made);
    }
    return chain;
  }

  traverseOf(type: PyType): Address | undefined {
    return this.chain(type).find(({ traverse }) => traverse !== undefined)?.traverse;
  }

  /** The pointer that `HPy_New`, traverse and destroy give to C. */
  structOf(object: PyAny): Address {
    const { type } = object;
    const made = this.of(type);
    if (made) return (this.policy?.structBase(object) ?? object.address) + made.layout.payloadOffset;
    if (this.chain(type).some(({ shape, layout }) => shape !== "Legacy" && layout.payloadSize > 0))
      throw this.subclassFault(type);
    return object.address;
  }

  subclassFault(type: PyType): Fault {
    const message = `\`${type.name}\` derives from a pure HPy type without being one, so HPy 0.9 takes it for a legacy type and misplaces its struct`;
    const advice = "give this type the legacy shape, or drop `HPy_TPFLAGS_BASETYPE`";
    return new Fault("hpy-known-bug", message, notes([this.chain(type)[0]?.createdAt, advice]));
  }

  /** One C function has one slot address, as one `HPyDef` has one trampoline: operators compare them. */
  slotFor(key: string, make: () => Address): Address {
    const address = this.#slots.get(key) ?? make();
    this.#slots.set(key, address);
    return address;
  }
}
