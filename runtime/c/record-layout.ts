// Places a struct's or union's members as gcc does under the System V ABI.
import type { CType, Member } from "./ctype";
import { alignOf, sizeOf } from "./types";

export interface MemberShape {
  readonly type: CType;
  readonly named: boolean;
  /** "unknown" for a bit-field whose width is not a known constant. */
  readonly width: number | "unknown" | undefined;
  /** From `_Alignas` or an `aligned` attribute. */
  readonly alignment: number | undefined;
  readonly packed: boolean;
}

export interface RecordShape {
  readonly union: boolean;
  readonly alignment: number | undefined;
  /** From `#pragma pack`. */
  readonly maxAlignment: number | undefined;
}

export interface RecordLayout {
  readonly places: readonly Pick<Member, "offset" | "bitField">[];
  readonly size: number | undefined;
  readonly alignment: number;
}

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

export function layOutRecord(record: RecordShape, members: readonly MemberShape[]): RecordLayout {
  const limit = record.maxAlignment ?? Number.POSITIVE_INFINITY;
  let alignment = record.alignment ?? 1;
  let nextBit = 0;
  let bits = 0;
  let known = true;

  const places = members.map((member, index) => {
    const flexible = member.type.kind === "array" && member.type.length === undefined && !member.type.lengthExpression;
    const size = flexible ? 0 : sizeOf(member.type);
    const natural = alignOf(member.type);
    const own = Math.min(Math.max(member.packed ? 1 : natural, member.alignment ?? 1), limit);
    if (size === undefined || member.width === "unknown" || !alignmentIsKnown(member.type)) known = false;
    if (record.union) nextBit = 0;

    const width = member.width === "unknown" ? 0 : member.width;
    let start: number;
    if (width === undefined) start = roundUp(nextBit, own * 8);
    else if (width === 0) start = roundUp(nextBit, natural * 8);
    else {
      start = member.alignment ? roundUp(nextBit, own * 8) : nextBit;
      const straddles = (start % (natural * 8)) + width > (size ?? 0) * 8;
      if (straddles && !member.packed && record.maxAlignment === undefined) start = roundUp(start, natural * 8);
    }
    if (width === undefined || member.named) alignment = Math.max(alignment, own);
    // Under `#pragma pack`, a bit-field aligns its record even if it is packed.
    if (width && member.named && record.maxAlignment) alignment = Math.max(alignment, Math.min(natural, limit));
    nextBit = start + (width ?? (size ?? 0) * 8);
    bits = Math.max(bits, nextBit);

    const offset = known || record.union || index === 0 ? Math.floor(start / 8) : undefined;
    return { offset, bitField: width === undefined ? undefined : { shift: start % 8, width } };
  });
  return { places, size: known ? roundUp(Math.ceil(bits / 8), alignment) : undefined, alignment };
}

function alignmentIsKnown(type: CType): boolean {
  return type.kind === "array" ? sizeOf(type.element) !== undefined : true;
}
