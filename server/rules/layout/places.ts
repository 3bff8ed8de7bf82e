// The places in a type's definition that reports point at.
import { type RecordDefinition, type TokenRange, tokenRange } from "../../../runtime/c";
import type { TypeDefinition, Written } from "../../model";
import type { Remark } from "../rule";
import { code } from "../wording";

/** From `struct` to `{`. */
export function headOf(struct: RecordDefinition): TokenRange {
  return { first: struct.token, last: struct.body?.first ?? struct.token };
}

/** The name of a table or spec, or its opening brace if it has none of its own. */
export function nameOf({ variable, list }: Written): TokenRange | undefined {
  if (variable && (!list || variable.initializer === list)) return tokenRange(variable.token);
  return list && tokenRange(list.first);
}

/** The first of the places that exists, else the type's spec. */
export function placeIn(type: TypeDefinition, ...places: readonly (TokenRange | undefined)[]): TokenRange {
  const place = [...places, nameOf(type), type.creation?.call].find((candidate) => candidate !== undefined);
  if (!place) throw new Error(`\`${type.label}\` is written nowhere`);
  return place;
}

export function noteAt(at: TokenRange | undefined, message: string): readonly Remark[] {
  return at ? [{ at, message }] : [];
}

/** Where the type gets its bases, and where it is created. */
export function originNotes({ bases, creation, form, label }: TypeDefinition): readonly Remark[] {
  const call = form === "static" ? undefined : (creation?.through.at(-1) ?? creation?.call);
  return [
    ...noteAt(bases[0]?.node, `${code(label)} gets its base here`),
    ...noteAt(call, `${code(label)} is created here`),
  ];
}

/** Where the type gets its shape, or fails to. */
export function shapeNotes(type: TypeDefinition, kind: string): readonly Remark[] {
  const { shape, label, api } = type;
  const reason = shape || api === "capi" ? "" : ", as its spec has no `.builtin_shape`";
  return noteAt(shape?.node ?? nameOf(type), `${code(label)} is ${kind}${reason}`);
}
