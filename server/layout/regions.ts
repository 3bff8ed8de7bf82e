// The bytes of an object, as a type's struct divides them, and where two such divisions disagree.
import type { BuiltinLayout, TypeLayout } from "../../runtime/api";
import { isNamed, type Member, type RecordDefinition, sizeOf, spanOf, tokenRange, typeText } from "../../runtime/c";
import { type Location, locate } from "../../runtime/report";
import { type Field, fieldsOf, hasObjectHeader, leavesOf, pathText } from "../model";
import type { Region } from "../protocol";

export type Piece = Region<Location>;

function isBuiltinPart({ type }: Member): boolean {
  return type.kind === "record" && type.record.builtin && hasObjectHeader(type);
}

function sizeIn({ type, bitField }: Member): number {
  return bitField ? Math.ceil((bitField.shift + bitField.width) / 8) : (sizeOf(type) ?? 0);
}

/** The struct's members, less a built-in struct at the object's start, which is the interpreter's. */
export function memberRegions(
  record: RecordDefinition,
  start: number,
  bases: readonly RecordDefinition[],
): readonly Piece[] {
  if (record.builtin) return [];
  const outermostBuiltin = ({ path }: Field): boolean => path.findIndex(isBuiltinPart) === path.length - 1;
  const misplaced = fieldsOf(record).filter((field) => outermostBuiltin(field) && start + (field.offset ?? 0) > 0);
  const own = leavesOf(record).filter(({ path, member }) => !path.some(isBuiltinPart) && member.name !== undefined);
  return [...own, ...misplaced].flatMap(({ path, member, offset }): readonly Piece[] => {
    if (offset === undefined) return [];
    const span = spanOf(tokenRange(member.token));
    const inherited = path.slice(1).some(({ owner }) => bases.some((base) => base.token === owner.token));
    return [
      {
        kind: inherited ? "inherited" : "member",
        name: pathText(path),
        type: typeText(member.type) + (member.bitField ? ` : ${member.bitField.width}` : ""),
        offset: start + offset,
        size: sizeIn(member),
        ...(span.file.builtin ? {} : { at: locate(span) }),
        ...(isNamed(member.type, "PyObject") ? { conflict: "is a second object header" } : {}),
      },
    ];
  });
}

export function builtinRegions(builtin: BuiltinLayout, headerSize: number): readonly Piece[] {
  const header: Piece = { kind: "header", name: "object header", type: "PyObject", offset: 0, size: headerSize };
  const size = builtin.basicsize - headerSize;
  return size > 0
    ? [header, { kind: "builtin", name: builtin.name, type: builtin.struct, offset: headerSize, size }]
    : [header];
}

function intersects(left: Piece, right: Piece): boolean {
  return left.offset < right.offset + right.size && right.offset < left.offset + left.size;
}

/** The same member, seen from a base and from a subtype that embeds or repeats it. */
function agree(left: Piece, right: Piece): boolean {
  const lastName = ({ name }: Piece): string => name.replace(/.*\./, "");
  return left.offset === right.offset && left.size === right.size && lastName(left) === lastName(right);
}

export function markConflicts(pieces: readonly Piece[], others: readonly Piece[], viewer: string): readonly Piece[] {
  return pieces.map((piece) => {
    if (piece.conflict || others.some((other) => agree(piece, other))) return piece;
    const rival = others.find((other) => intersects(piece, other) && !pieces.some((own) => agree(own, other)));
    if (!rival) return piece;
    const name =
      rival.kind === "header"
        ? "the object header"
        : rival.kind === "builtin"
          ? `the \`${rival.name}\`'s own data`
          : `\`${viewer}.${rival.name}\``;
    return { ...piece, conflict: `overlaps ${name}` };
  });
}

/** In order, with the runtime's own additions and the gaps, and with what sticks out of the object marked. */
export function completed(
  pieces: readonly Piece[],
  { basicsize, itemsize, vectorcallOffset }: TypeLayout,
): readonly Piece[] {
  const call: readonly Piece[] =
    vectorcallOffset === undefined
      ? []
      : [{ kind: "runtime", name: "call function", offset: vectorcallOffset, size: 8 }];
  const result: Piece[] = [];
  let end = 0;
  const padTo = (offset: number): void => {
    if (offset > end) result.push({ kind: "padding", name: "padding", offset: end, size: offset - end });
  };
  for (const piece of [...pieces, ...call].toSorted((left, right) => left.offset - right.offset)) {
    padTo(piece.offset);
    const outside = piece.offset + piece.size > basicsize && (itemsize === 0 || piece.kind === "builtin");
    result.push(outside && !piece.conflict ? { ...piece, conflict: "ends past the object's end" } : piece);
    end = Math.max(end, piece.offset + piece.size);
  }
  padTo(basicsize);
  return result;
}
