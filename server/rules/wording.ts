import { macrosOf, type TokenRange, textOf } from "../../runtime/c";
import { chainTo, type Step } from "../model";
import type { Remark } from "./rule";

/** A list longer than this ends in a count. */
const MOST_LISTED = 4;

export function code(text: string): string {
  return `\`${text}\``;
}

/** "a, b and c", without repeats. */
export function listed(items: readonly string[]): string {
  const all = [...new Set(items)];
  const shown =
    all.length > MOST_LISTED ? [...all.slice(0, MOST_LISTED - 1), `${all.length - MOST_LISTED + 1} more`] : all;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}` : (shown[0] ?? "");
}

/** The outermost of the user's macros whose body wrote the range. */
export function userMacroOf(range: TokenRange): string | undefined {
  return macrosOf(range.first).findLast((use) => !use.macro.builtin)?.macro.name;
}

/** The helpers and macros that lie between a slot function and a step, outermost first. */
export function routeTo(step: Step): readonly string[] {
  const links = chainTo(step).flatMap((call) => [userMacroOf(call.node), call.callee?.symbol.name]);
  return [...links, userMacroOf(step.node)].flatMap((name) => (name ? [code(name)] : []));
}

/** A note for each call on the way to a step, and for each place where a function's address was taken. */
export function chainNotes(step: Step): readonly Remark[] {
  return [...chainTo(step), step].flatMap((link) => {
    if (link.kind !== "call" || !link.callee) return [];
    const { named, symbol } = link.callee;
    const indirect = named && !(named.first === link.node.first) && textOf(link.node.callee) !== textOf(named);
    return [
      ...(link === step
        ? []
        : [{ at: link.node, message: `${code(link.frame.function.symbol.name)} calls ${code(symbol.name)}` }]),
      ...(indirect
        ? [{ at: named, message: `${code(textOf(link.node.callee))} is set to ${code(symbol.name)} here` }]
        : []),
    ];
  });
}
