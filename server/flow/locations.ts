// Abstract memory locations and values, for analyses that follow pointers through the IR.
import type { FunctionDefinition, Member, Variable } from "../../runtime/c";

export type Root =
  | { readonly kind: "global"; readonly variable: Variable }
  /** A Python object's struct. Two roots stand for objects that came by different ways. */
  | { readonly kind: "object" }
  | { readonly kind: "stack" }
  /** Memory that was just allocated, so that no other thread has it. */
  | { readonly kind: "fresh" };

export interface Location {
  readonly root: Root;
  readonly rootKey: string;
  /** The elements of an array are one location. */
  readonly steps: readonly (Member | "pointee")[];
  /** Equal for equal roots and steps. */
  readonly key: string;
  /** It is an element chosen at run time: `own` if the index was read from an object, as a slot's number is. */
  readonly index?: "own" | "any";
}

export type Atom = {
  readonly key: string;
} /** What is read from a location is the address of its pointee, whatever its type. */ & (
  | { readonly kind: "address"; readonly location: Location }
  | { readonly kind: "constant"; readonly value: bigint }
  | { readonly kind: "function"; readonly definition: FunctionDefinition }
  /** Computed from what was in a location. */
  | { readonly kind: "derived"; readonly from: Location; readonly operator: string }
  /** Other than zero exactly when the location held zero (or did not). */
  | { readonly kind: "test"; readonly of: Location; readonly trueIfZero: boolean }
  /** The result of trying to take a lock. */
  | { readonly kind: "attempt"; readonly lock: string; readonly trueIfTaken: boolean }
  | { readonly kind: "unknown" }
);

/** What a register may hold. */
export type Value = readonly Atom[];

export const UNKNOWN: Value = [{ kind: "unknown", key: "?" }];

/** These keep the walk of a linked structure finite. What is dropped is only not judged. */
const LONGEST_PATH = 7;
const MOST_ATOMS = 12;

/** Numbers things, for keys. */
export class Numbering {
  readonly #numbers = new Map<unknown, number>();

  of(thing: unknown): number {
    const number = this.#numbers.get(thing) ?? this.#numbers.size;
    this.#numbers.set(thing, number);
    return number;
  }
}

export function rootLocation(root: Root, number: number): Location {
  const key = `${root.kind}${number};`;
  return { root, rootKey: key, steps: [], key };
}

export function extended(location: Location, steps: Location["steps"], numbers: Numbering): Location {
  if (steps.length === 0) return location;
  return { ...location, steps: [...location.steps, ...steps], key: location.key + stepsKey(steps, numbers) };
}

export function stepsKey(steps: Location["steps"], numbers: Numbering): string {
  return steps.map((step) => (step === "pointee" ? "*" : `${numbers.of(step)};`)).join("");
}

export function addressValue(location: Location): Value {
  if (location.steps.length > LONGEST_PATH) return UNKNOWN;
  return [{ kind: "address", location, key: `&${location.key}${location.index ?? ""}` }];
}

export function constant(value: bigint): Value {
  return [{ kind: "constant", value, key: `${value}` }];
}

export function locationsIn(value: Value): readonly Location[] {
  return value.flatMap((atom) => (atom.kind === "address" ? [atom.location] : []));
}

/** The location that a value was read from. */
export function sourceOf(location: Location): Location | undefined {
  if (location.steps.at(-1) !== "pointee") return undefined;
  return { ...location, steps: location.steps.slice(0, -1), key: location.key.slice(0, -1) };
}

/** `left` itself if it already covers `right`. */
export function joined(left: Value, right: Value): Value {
  if (left === right) return left;
  const added = right.filter((atom) => !left.some(({ key }) => key === atom.key));
  if (added.length === 0) return left;
  if (left.length + added.length <= MOST_ATOMS) return [...left, ...added];
  return left.some(({ kind }) => kind === "unknown") ? left : [...left, ...UNKNOWN];
}

/** `cache.idle`, `pool->count`; for an object, as it would follow `self->`. */
export function locationText({ root, steps }: Location): string {
  const members = steps.map((step, index) =>
    step === "pointee" || !step.name ? "" : `${steps[index - 1] === "pointee" ? "->" : "."}${step.name}`,
  );
  return ((root.kind === "global" ? root.variable.name : "") + members.join("")).replace(/^\./, "");
}
