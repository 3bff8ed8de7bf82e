// The user's names for the members of an instance's struct or of a module's state.
import { type CType, type Initializer, sizeOf, type TranslationUnit, withoutCasts } from "../../c";

const NAME_MEMBERS = ["tp_name", "name", "m_name"];
const SIZE_MEMBERS = ["tp_basicsize", "basicsize", "m_size"];

function valueIn(initializer: Initializer | undefined, members: readonly string[]): Initializer | undefined {
  const entries = initializer?.kind === "list" ? initializer.entries : [];
  const value = entries.find(({ member }) => members.includes(member?.name ?? ""))?.value;
  return value && value.kind !== "list" ? withoutCasts(value) : undefined;
}

/** `.head`, `.slots[2]`, or nothing for the value itself. */
function pathTo(type: CType, offset: number): string | undefined {
  if (type.kind === "array") {
    const size = sizeOf(type.element) || 1;
    const rest = pathTo(type.element, offset % size);
    return rest === undefined ? undefined : `[${Math.floor(offset / size)}]${rest}`;
  }
  if (type.kind !== "record") return offset === 0 ? "" : undefined;
  const member = type.record.members?.findLast((each) => each.offset !== undefined && each.offset <= offset);
  const rest = member && pathTo(member.type, offset - (member.offset ?? 0));
  return rest === undefined ? undefined : `${member?.name ? `.${member.name}` : ""}${rest}`;
}

export class FieldNames {
  readonly #structs = new Map<string, CType>();

  constructor(units: readonly TranslationUnit[]) {
    for (const { initializer } of units.flatMap((unit) => unit.globals)) {
      const name = valueIn(initializer, NAME_MEMBERS);
      const size = valueIn(initializer, SIZE_MEMBERS);
      if (name?.kind === "string" && size?.kind === "sizeof") this.#structs.set(name.text, size.measured.type);
    }
  }

  /** `owner` is the name in the definition of a type or a module. */
  at(owner: string, offset: number): string | undefined {
    const struct = this.#structs.get(owner);
    return struct && offset >= 0 && offset < (sizeOf(struct) ?? 0) ? pathTo(struct, offset)?.slice(1) : undefined;
  }
}
