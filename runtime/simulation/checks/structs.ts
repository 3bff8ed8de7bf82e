// CPython sees only a struct's size. Where the text names the struct, what CPython will assume of it can be checked.
import { type RecordDefinition, typeText } from "../../c";
import { headerOf, MEMBER_STORAGE, scalarsOf } from "../../hpy";
import { PyMemberDescriptor, type PyType } from "../../objects";
import type { DeclaredStructs } from "../declared-structs";

/** The member, past the first, that brings an object header of its own. */
function laterHeader({ members = [] }: RecordDefinition, before: number): string | undefined {
  return members.find(({ type, offset = 0 }) => {
    if (offset === 0 || offset >= before || type.kind !== "record") return false;
    return type.record.builtin ? /^Py\w*Object$/.test(typeText(type)) : headerOf(type.record) !== undefined;
  })?.name;
}

/** For a type of the C API, as it becomes ready. */
export function checkDeclaredStruct(structs: DeclaredStructs, type: PyType): void {
  const struct = structs.of(type);
  if (!struct || struct.builtin) return;
  const { machine, layout } = type.py;
  const scalars = scalarsOf(struct);
  const overType = scalars.get(layout.type);
  if (!headerOf(struct) && (laterHeader(struct, type.basicsize) || (overType && overType.type.kind !== "pointer"))) {
    const message = `the struct of \`${type.name}\` does not start with \`PyObject_HEAD\`, so its members lie on the object's count and type`;
    machine.report({ rule: "legacy-head-missing", message });
    return;
  }
  const overlap = overlapWithBase(structs, type, struct);
  if (overlap) {
    const message = `the struct of \`${type.name}\` does not start with its base's: ${overlap}`;
    machine.report({ rule: "base-not-embedded", message });
  }
  for (const descriptor of type.dict.values()) {
    if (!(descriptor instanceof PyMemberDescriptor) || descriptor.member.name.startsWith("__")) continue;
    const { name, type: kind, offset } = descriptor.member;
    const scalar = scalars.get(offset);
    const wanted = MEMBER_STORAGE[kind]?.replace("HPyField", "pointer 8");
    if (!scalar || !wanted || scalar.storage === wanted) continue;
    const message = `the kind of the member \`${name}\` does not fit \`${typeText(scalar.type)} ${scalar.name}\``;
    machine.report({ rule: "member-type-mismatch", severity: "warning", message });
  }
}

function overlapWithBase(structs: DeclaredStructs, type: PyType, struct: RecordDefinition): string | undefined {
  const base = type.base && structs.of(type.base);
  if (!base || base === struct || struct.members?.[0]?.type.kind === "unknown") return undefined;
  const first = struct.members?.[0]?.type;
  if (first?.kind === "record" && first.record === base) return undefined;
  const second = laterHeader(struct, base.size ?? 0);
  if (second && !laterHeader(base, base.size ?? 0))
    return `\`${second}\` starts a second object header, on the base's members`;
  const ours = scalarsOf(struct);
  for (const [offset, theirs] of scalarsOf(base)) {
    const own = ours.get(offset);
    if (own && own.storage !== theirs.storage) return `\`${own.name}\` lies on \`${theirs.name}\``;
  }
  return undefined;
}
