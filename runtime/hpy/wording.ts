import type { StackEntry } from "../machine";
import type { Note } from "../report";

/** Notes for those steps of a story whose place is known. */
export function notes(...steps: readonly (readonly [StackEntry | undefined, string])[]): Note[] {
  return steps.flatMap(([entry, message]) => (entry ? [{ ...entry.at, message }] : []));
}

/** A name in code style, with its article: "an `int`". */
export function an(name: string | undefined = "object"): string {
  return `${/^[aeio]/i.test(name) ? "an" : "a"} \`${name}\``;
}
