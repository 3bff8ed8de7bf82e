// Whether one struct can be read as another.
import { type CType, isNamed, type Member, type RecordDefinition, recordName, sizeOf } from "../../../runtime/c";
import { embeddingsOf, type Field, fieldsOf, leavesOf, sameRepresentation, startsWith } from "../../model";

/** The first member of the base that the other struct does not have in its place. */
export interface Clash {
  readonly expected: Field;
  /** What lies there instead; undefined if the struct ends sooner. */
  readonly found: Field | undefined;
}

/** A name that says that the member only holds a place. */
const PLACEHOLDER = /^_*(pad(ding)?|reserved|unused|dummy|opaque)(_|\d|$)/i;
/** A word that says that the member is the base, or part of it. */
const BASE_WORD = /^(base|parent|super|inherited|head|header|[a-z])$/;

function wordsOf(name: string): readonly string[] {
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .split("_")
    .filter(Boolean);
}

function namesBase(word: string, base: RecordDefinition): boolean {
  return BASE_WORD.test(word) || wordsOf(recordName(base)).includes(word);
}

/** `id`, `_id` and `base_id` are one member; `legs` and `tricks` are two, whatever their types. */
function sameMeaning(expected: string, found: string, base: RecordDefinition): boolean {
  const core = (name: string): string => {
    const words = wordsOf(name);
    return words.filter((word, index) => index === words.length - 1 || !namesBase(word, base)).join("_");
  };
  return PLACEHOLDER.test(found) || core(expected) === core(found);
}

function end({ offset, member }: Field): number | undefined {
  const size = member.type.kind === "array" && member.type.length === undefined ? 0 : sizeOf(member.type);
  return offset === undefined || size === undefined ? undefined : offset + size;
}

function isNumbers(type: CType): boolean {
  return type.kind === "array" && type.element.kind === "integer";
}

function standsFor(found: Field, expected: Field, base: RecordDefinition): boolean {
  const [mine, theirs] = [found.member, expected.member];
  const covers = (found.offset ?? 0) <= (expected.offset ?? 0) && (end(found) ?? 0) >= (end(expected) ?? 0);
  // Bytes set aside for the whole base, as `char head[sizeof(Base)]`.
  const whole =
    found.offset === 0 && end(found) === base.size && wordsOf(mine.name ?? "").some((word) => namesBase(word, base));
  if (isNumbers(mine.type) && covers && (whole || PLACEHOLDER.test(mine.name ?? ""))) return true;
  if (found.offset !== expected.offset || !sameRepresentation(mine.type, theirs.type)) return false;
  if (isNamed(theirs.type, "PyObject")) return isNamed(mine.type, "PyObject");
  if (mine.bitField?.shift !== theirs.bitField?.shift || mine.bitField?.width !== theirs.bitField?.width) return false;
  return theirs.name === "ob_size" || sameMeaning(theirs.name ?? "", mine.name ?? "", base);
}

/**
 * Undefined if `struct` starts with `base`, repeats its members at the same offsets, or has too much that is unknown.
 * `isUnused` tells the members that no code names: in a struct that goes on past the base, those repeat it under any name.
 */
export function clashBetween(
  struct: RecordDefinition,
  base: RecordDefinition,
  isUnused: (member: Member) => boolean,
): Clash | undefined {
  if (!struct.members || !base.members || startsWith(struct, base)) return undefined;
  const own = leavesOf(struct);
  const misplaced = embeddingsOf(struct, base).length > 0;
  if (struct.partial && !misplaced) return undefined;
  const inUnion = ({ path }: Field): boolean => path.some(({ owner }) => owner.keyword === "union");

  for (const expected of leavesOf(base)) {
    const [start, stop] = [expected.offset, end(expected)];
    if (start === undefined || stop === undefined) break;
    if (start === stop || expected.member.name === undefined) continue;
    const there = own.filter(
      (field) => field.offset !== undefined && field.offset < stop && (end(field) ?? stop) > start,
    );
    if (there.some((field) => standsFor(field, expected, base))) continue;
    const goesOn = !misplaced && (struct.size ?? 0) > (base.size ?? 0);
    if (
      goesOn &&
      there.some(
        (field) =>
          field.offset === start &&
          sameRepresentation(field.member.type, expected.member.type) &&
          field.member.type.kind !== "record" &&
          isUnused(field.member),
      )
    )
      continue;
    // A member of unknown type, here or earlier, may be the base under another name.
    if (own.some((field) => end(field) === undefined && (field.offset ?? stop) < stop)) return undefined;
    // One arm of a union is enough, if it is all there.
    if (
      inUnion(expected) &&
      leavesOf(base).some((arm) => arm.offset === start && there.some((field) => standsFor(field, arm, base)))
    )
      continue;
    if (there.length > 0 && there.every((field) => isSpelledOutHeader(field, expected))) continue;
    const [found] = there;
    return {
      expected,
      found: found && (fieldsOf(struct).find(({ member }) => member === found.path.find(({ name }) => name)) ?? found),
    };
  }
  return undefined;
}

/** `Py_ssize_t ob_refcnt; PyTypeObject *ob_type;` in place of `PyObject_HEAD`, on either side. */
function isSpelledOutHeader(found: Field, expected: Field): boolean {
  const isHeader = ({ member }: Field): boolean =>
    isNamed(member.type, "PyObject") || /^ob_(refcnt|type)$/.test(member.name ?? "");
  return isHeader(found) && isHeader(expected);
}
