// Finds the user's struct behind an instance of an extension's type.
import { type InitializerList, type RecordDefinition, type TranslationUnit, withoutCasts } from "../c";
import type { HpyRuntime } from "../hpy";
import type { PyAny, PyType } from "../objects";
import { datumAt, membersOf } from "./c-data";
import type { Part } from "./value";

export class Structs {
  /** By the name of the type, from each spec or static type that says `sizeof` of one. */
  readonly #declared = new Map<string, RecordDefinition>();

  constructor(
    private readonly hpy: HpyRuntime,
    units: readonly TranslationUnit[],
  ) {
    for (const { initializer } of units.flatMap(({ globals }) => globals)) {
      if (initializer?.kind !== "list") continue;
      const name = entryOf(initializer, "name");
      const size = entryOf(initializer, "basicsize");
      if (name?.kind === "string" && size?.kind === "sizeof" && size.measured.type.kind === "record")
        this.#declared.set(name.text, size.measured.type.record);
    }
  }

  /** The members of its struct, without the object's header. `seenAs` is a struct that starts where the object does. */
  membersOf(object: PyAny, seenAs?: RecordDefinition): Part[] {
    const [record, offset] = seenAs ? [seenAs, 0] : (this.#find(object.type) ?? []);
    if (!record) return [];
    const members = membersOf(datumAt({ kind: "record", record }, object.address + (offset ?? 0)), record);
    const first = members[0]?.value.type;
    return offset === 0 && first?.kind === "record" && first.record.builtin ? members.slice(1) : members;
  }

  #find(derived: PyType): readonly [RecordDefinition, offset: number] | undefined {
    for (let type: PyType | undefined = derived; type?.fromExtension; type = type.base) {
      const made = this.hpy.types.of(type);
      const record = made?.struct ?? (type.fromPython ? undefined : this.#declared.get(type.name));
      const offset = made?.layout.payloadOffset ?? 0;
      if (record && !record.builtin && offset + (record.size ?? 0) <= type.basicsize) return [record, offset];
    }
    return undefined;
  }
}

function entryOf({ entries }: InitializerList, name: string): ReturnType<typeof withoutCasts> | undefined {
  const value = entries.find(({ member }) => member?.name === name || member?.name === `tp_${name}`)?.value;
  return value && value.kind !== "list" ? withoutCasts(value) : undefined;
}
