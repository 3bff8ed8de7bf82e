// Names come from the user's C, so each is written in a form that can only be a name.
import { isKeyword } from "../../runtime/scenario";

export function isPlainName(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name) && !isKeyword(name);
}

/** JSON's escapes are all Python's too. */
export function quote(text: string): string {
  return JSON.stringify(text);
}

export function attribute(owner: string, name: string): string {
  return isPlainName(name) ? `${owner}.${name}` : `getattr(${owner}, ${quote(name)})`;
}

export function callTo(callee: string, ...values: readonly string[]): string {
  return `${callee}(${values.join(", ")})`;
}

export function indented(lines: readonly string[]): string[] {
  return lines.map((line) => (line ? `    ${line}` : line));
}

export function unique(lines: readonly string[]): string[] {
  return [...new Set(lines)];
}

/** The source with its string literals emptied, so that what is left is code. */
export function withoutText(source: string): string {
  return source.replace(/"(?:\\.|[^"\\\n])*"/g, '""');
}

export function tupleOf(items: readonly string[]): string {
  return `(${items.join(", ")}${items.length === 1 ? "," : ""})`;
}
