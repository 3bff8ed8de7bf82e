import { type Configuration, parseExtension } from "../../runtime/api";
import { HEADERS as PYTHON_HEADERS } from "../../runtime/api/generated/cpython";
import { descendants, type TranslationUnit } from "../../runtime/c";

export { HEADERS as LIBC_HEADERS } from "../../runtime/api/generated/libc";

export const C_API_HEADERS = Object.keys(PYTHON_HEADERS["3.11"]?.libc ?? {});

export function including(headers: readonly string[]): string {
  return headers.map((header) => `#include <${header}>\n`).join("");
}

export function parse(text: string, configuration: Partial<Configuration> = {}): TranslationUnit {
  return parseExtension({ source: { path: "m.c", text }, configuration: { python: "3.11", ...configuration } });
}

/** Syntax errors, missing headers, and names or types that were not understood. */
export function faultsOf(unit: TranslationUnit): string[] {
  const nodes = unit.functions.flatMap((definition) => [...descendants(definition.body)]);
  return [
    ...[...unit.errors, ...unit.functions.flatMap((definition) => definition.errors)].map((error) => error.message),
    ...unit.inclusions.filter(({ resolved }) => resolved === "missing").map(({ name }) => `missing ${name}`),
    ...nodes.flatMap((node) => {
      if (node.kind === "name" && node.symbol.origin === "undeclared") return `undeclared ${node.symbol.name}`;
      return "type" in node && node.type?.kind === "unknown" ? `unknown type at ${node.first.text}` : [];
    }),
  ];
}
