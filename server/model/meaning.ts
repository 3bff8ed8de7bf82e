// What an expression may stand for while a slot function is traced.
import type { MemberAccess } from "../../runtime/c";
import type { TypeDefinition } from "./definitions";
import type { Referent } from "./pointers";

/** A member, or an element of an array or of what a pointer points to. */
export type PathStep = MemberAccess | "element";

/** The instance (an empty path), or something reached from it. */
export interface Part {
  readonly kind: "part";
  readonly path: readonly PathStep[];
  /** The address of that place, not the value in it. */
  readonly address: boolean;
}

export type Meaning =
  | Part
  | Referent
  /** A type object. `own`: it was read from the instance. */
  | { readonly kind: "type"; readonly types: readonly TypeDefinition[]; readonly own: boolean }
  /** The function in this slot of some type. */
  | { readonly kind: "slot"; readonly name: string }
  /** A local array or struct, or the address of a local, that holds this. */
  | { readonly kind: "bundle"; readonly inner: Meaning }
  | { readonly kind: "constant"; readonly value: bigint }
  | { readonly kind: "anything" };

export const SELF: Part = { kind: "part", path: [], address: true };
export const ANYTHING: readonly Meaning[] = [{ kind: "anything" }];

/** These keep the walk of a linked structure finite. What is dropped is only not judged. */
const LONGEST_PATH = 8;
const MOST_MEANINGS = 32;

/** `rows[].cells`, as it would follow `self->`. */
export function partText({ path }: Part): string {
  return path
    .map((step, index) => {
      if (step === "element") return "[]";
      const throughPointer = step.arrow && path[index - 1] !== "element";
      return index === 0 ? step.name : `${throughPointer ? "->" : "."}${step.name}`;
    })
    .join("");
}

export function isSelf(meaning: Meaning): boolean {
  return meaning.kind === "part" && meaning.path.length === 0;
}

function same(left: Meaning, right: Meaning): boolean {
  if (left === right) return true;
  if (left.kind === "part" && right.kind === "part")
    return left.address === right.address && partText(left) === partText(right);
  if (left.kind === "constant" && right.kind === "constant") return left.value === right.value;
  if (left.kind === "function" && right.kind === "function")
    return left.symbol === right.symbol && left.named === right.named;
  if (left.kind === "bundle" && right.kind === "bundle") return same(left.inner, right.inner);
  return false;
}

/** `flatMap`, which is slow, and most values have one meaning. */
export function mapMeanings(
  meanings: readonly Meaning[],
  map: (meaning: Meaning) => readonly Meaning[],
): readonly Meaning[] {
  return meanings.length === 1 ? map(meanings[0] as Meaning) : meanings.flatMap(map);
}

export function union(left: readonly Meaning[], right: readonly Meaning[]): readonly Meaning[] {
  if (left === right || right.length === 0) return left;
  if (left.length === 0 && right.length === 1) return right;
  const all = [...left];
  for (const meaning of right)
    if (all.length < MOST_MEANINGS && !all.some((other) => same(other, meaning))) all.push(meaning);
  return all;
}

function extended(part: Part, step: PathStep): readonly Meaning[] {
  return part.path.length < LONGEST_PATH ? [{ kind: "part", path: [...part.path, step], address: false }] : ANYTHING;
}

export function bundled(meanings: readonly Meaning[]): readonly Meaning[] {
  const kept = meanings.filter(
    (meaning) => meaning.kind === "part" || meaning.kind === "type" || meaning.kind === "bundle",
  );
  return [...ANYTHING, ...kept.map((inner): Meaning => (inner.kind === "bundle" ? inner : { kind: "bundle", inner }))];
}

export function addressOf(meaning: Meaning, ofVariable: boolean): readonly Meaning[] {
  if (meaning.kind === "part") return ofVariable ? bundled([meaning]) : [{ ...meaning, address: true }];
  return meaning.kind === "constant" ? ANYTHING : [meaning];
}

/** What `*` or `[]` gives. */
export function contentsOf(meaning: Meaning): readonly Meaning[] {
  if (meaning.kind === "bundle") return [meaning.inner];
  if (meaning.kind !== "part") return meaning.kind === "constant" ? ANYTHING : [meaning];
  return meaning.address && meaning.path.length > 0 ? [{ ...meaning, address: false }] : extended(meaning, "element");
}

export function memberOf(meaning: Meaning, access: MemberAccess): readonly Meaning[] {
  if (meaning.kind === "bundle") return [meaning.inner];
  if (meaning.kind !== "part") return ANYTHING;
  // `(*self).a` is `self->a`, and the header is the instance itself.
  const path = meaning.path.length === 1 && meaning.path[0] === "element" && !access.arrow ? [] : meaning.path;
  if (path.length === 0 && access.name === "ob_base") return [SELF];
  const step = meaning.address && path.length > 0 ? { ...access, arrow: false } : access;
  return extended({ ...meaning, path }, step);
}
