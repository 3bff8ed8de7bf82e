import {
  type CType,
  isNamed,
  type Member,
  pointee,
  type RecordDefinition,
  sameRecord,
  sizeOf,
  type TranslationUnit,
} from "../../runtime/c";

/** A member at any depth of a struct. */
export interface Field {
  /** Outermost first, anonymous members included. */
  readonly path: readonly Member[];
  readonly member: Member;
  /** From the start of the outermost struct. */
  readonly offset: number | undefined;
}

export function recordOf(type: CType | undefined): RecordDefinition | undefined {
  return type?.kind === "record" ? type.record : undefined;
}

/** The struct of a typedef name, the user's or built in, if its members are visible. */
export function structNamed(unit: TranslationUnit, name: string): RecordDefinition | undefined {
  const symbol = unit.lookup(name);
  const record = symbol?.kind === "typedef" ? recordOf(symbol.type) : undefined;
  return record?.members ? record : undefined;
}

/** `a.b`, as it would follow `->`. */
export function pathText(path: readonly Member[]): string {
  return path.flatMap((member) => member.name ?? []).join(".");
}

/** With those of nested structs, of which a few lines can declare billions. */
const MAX_FIELDS = 20_000;
const FIELDS = new WeakMap<RecordDefinition, readonly Field[]>();

/** Every member, each before those inside it. The object header and HPy's handles are not opened. */
export function fieldsOf(record: RecordDefinition): readonly Field[] {
  const fields = FIELDS.get(record) ?? fieldsWithin(record, undefined, { left: MAX_FIELDS });
  FIELDS.set(record, fields);
  return fields;
}

function fieldsWithin(record: RecordDefinition, outer: Field | undefined, room: { left: number }): readonly Field[] {
  room.left -= record.members?.length ?? 0;
  if (room.left < 0) throw new Error(`a struct holds more than ${MAX_FIELDS} members`);
  return (record.members ?? []).flatMap((member) => {
    const start = outer ? outer.offset : 0;
    const offset = start === undefined || member.offset === undefined ? undefined : start + member.offset;
    const field = { path: [...(outer?.path ?? []), member], member, offset };
    const inner = isOpened(member.type) ? recordOf(member.type) : undefined;
    const cyclic = field.path.some((step) => step.owner === inner);
    return inner && !cyclic ? [field, ...fieldsWithin(inner, field, room)] : [field];
  });
}

function isOpened(type: CType): boolean {
  return type.kind === "record" && !["PyObject", "HPy", "HPyField", "HPyGlobal"].some((name) => isNamed(type, name));
}

/** The members that hold values of their own, and not just other members. */
export function leavesOf(record: RecordDefinition): readonly Field[] {
  return fieldsOf(record).filter(({ member }) => !isOpened(member.type));
}

/** Where `inner` lies in `outer` by value, alone or as the first element of an array. */
export function embeddingsOf(outer: RecordDefinition, inner: RecordDefinition): readonly Field[] {
  return fieldsOf(outer).filter(({ member: { type } }) => {
    const record = recordOf(type.kind === "array" ? type.element : type);
    return record !== undefined && sameRecord(record, inner);
  });
}

export function startsWith(outer: RecordDefinition, inner: RecordDefinition): boolean {
  return sameRecord(outer, inner) || embeddingsOf(outer, inner).some((field) => field.offset === 0);
}

const HAS_HEADER = new WeakMap<RecordDefinition, boolean>();

/** Whether the struct is `PyObject` or begins with it. */
export function hasObjectHeader(type: CType): boolean {
  if (isNamed(type, "PyObject")) return true;
  const record = recordOf(type);
  // A struct that is only declared may yet be completed.
  if (!record?.members) return false;
  let hasHeader = HAS_HEADER.get(record);
  if (hasHeader === undefined) {
    const first = record.keyword === "union" ? record.members : record.members.slice(0, 1);
    hasHeader = first.some((member) => recordOf(member.type) !== record && hasObjectHeader(member.type));
    HAS_HEADER.set(record, hasHeader);
  }
  return hasHeader;
}

/** `PyObject *`, or a pointer to an instance struct with the header. */
export function isObjectPointer(type: CType): boolean {
  return type.kind === "pointer" && hasObjectHeader(type.target);
}

export function isContextPointer(type: CType): boolean {
  const target = pointee(type);
  return target !== undefined && isNamed(target, "HPyContext");
}

/** Whether a value of one type can be read as the other: the same size, and both numbers of a kind or both pointers. */
export function sameRepresentation(left: CType, right: CType): boolean {
  if (left.kind === "array" && right.kind === "array") {
    return left.length === right.length && sameRepresentation(left.element, right.element);
  }
  return left.kind === right.kind && sizeOf(left) === sizeOf(right);
}
