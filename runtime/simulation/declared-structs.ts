// The structs that the user's C declares for its instances and its module's state. The interpreter sees only their sizes.
import {
  type CType,
  type Initializer,
  isNamed,
  type RecordDefinition,
  sizeOf,
  type TranslationUnit,
  withoutCasts,
} from "../c";
import { headerOf } from "../hpy";
import { type PyAny, PyModule, type PyType } from "../objects";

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

export function builtinBaseOf(type: PyType): PyType {
  return type.mro.find((base) => !base.fromExtension && !base.fromPython) ?? type;
}

export class DeclaredStructs {
  /** By the name in the definition of a type or a module. Undefined where two definitions disagree. */
  readonly #structs = new Map<string, { readonly struct: CType; readonly isHpy: boolean } | undefined>();

  constructor(units: readonly TranslationUnit[]) {
    for (const { initializer, type } of units.flatMap((unit) => unit.globals)) {
      const name = valueIn(initializer, NAME_MEMBERS);
      const size = valueIn(initializer, SIZE_MEMBERS);
      if (name?.kind !== "string" || size?.kind !== "sizeof") continue;
      const declared = { struct: size.measured.type, isHpy: isNamed(type, "HPyType_Spec") };
      this.#structs.set(name.text, this.#structs.has(name.text) ? undefined : declared);
    }
  }

  /** For a type of the C API, if the struct is wholly known and is still the one that it measures. */
  of(type: PyType): RecordDefinition | undefined {
    const { struct, isHpy } = this.#structs.get(type.name) ?? {};
    return struct?.kind === "record" && !isHpy && !struct.record.partial && struct.record.size === type.basicsize
      ? struct.record
      : undefined;
  }

  /** The member at an offset of an instance, or of a module's state. */
  fieldAt(owner: PyAny, offset: number): string | undefined {
    const names = owner instanceof PyModule ? [owner.name ?? ""] : owner.type.mro.map(({ name }) => name);
    const struct = names.map((name) => this.#structs.get(name)).find((declared) => declared !== undefined);
    if (!struct) return undefined;
    const isPure = struct.isHpy && struct.struct.kind === "record" && !headerOf(struct.struct.record);
    // HPy puts a pure type's struct after the built-in part, which is longer than a header only for other shapes.
    const within = offset - (isPure ? owner.py.layout.size : 0);
    if (isPure && builtinBaseOf(owner.type) !== owner.py.types.object) return undefined;
    return within >= 0 && within < (sizeOf(struct.struct) ?? 0) ? pathTo(struct.struct, within)?.slice(1) : undefined;
  }
}
