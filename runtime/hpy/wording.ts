import type { Fault, StackEntry } from "../machine";
import type { Python } from "../objects";
import type { Note } from "../report";

/** Notes for those steps of a story whose place is known. */
export function notes(...steps: readonly (readonly [StackEntry | undefined, string])[]): Note[] {
  return steps.flatMap(([entry, message]) => (entry ? [{ ...entry.at, message }] : []));
}

/** A name in code style, with its article: "an `int`". */
export function an(name: string | undefined = "object"): string {
  return `${/^[aeio]/i.test(name) ? "an" : "a"} \`${name}\``;
}

/** A fault is placed at the innermost frame. This puts one on a line of the user's C that is not running. */
export function faultAt(py: Python, site: StackEntry | undefined, fault: Fault): Fault {
  if (site) py.machine.pushFrame({ describe: () => site });
  return fault;
}
