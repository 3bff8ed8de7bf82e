import { expand, type MacroText, measure, type Probe } from "./compiler";
import type { Declaration, FieldPath } from "./declarations";

const SHOW = `#define SHOW(name, v) __builtin_printf(_Generic(v, int: "%s %d\\n", unsigned: "%s %uU\\n", long: "%s %ldL\\n", \
  unsigned long: "%s %luUL\\n", long long: "%s %lldLL\\n", unsigned long long: "%s %lluULL\\n", \
  float: "%s %.9eF\\n", double: "%s %.17e\\n", long double: "%s %.21LeL\\n"), name, v)`;

/** The least value of a type has no literal. */
const LEAST: Readonly<Record<string, string>> = {
  "-2147483648": "(-2147483647-1)",
  "-9223372036854775808L": "(-9223372036854775807L-1)",
  "-9223372036854775808LL": "(-9223372036854775807LL-1)",
};

/** The value of each object-like macro that is a number or a string, as a literal of its type. */
export function measureConstants(probe: Probe, macros: ReadonlyMap<string, MacroText>): Map<string, string> {
  const values = new Map<string, string>();
  const statements: string[] = [];
  const names = [...macros].filter(([, macro]) => !macro.parameters && macro.body).map(([name]) => name);
  for (const [name, text] of expand(probe, names)) {
    if (/^(?:"[^"\n]*"\s*)+$/.test(text)) values.set(name, text.replace(/"\s+"/g, ""));
    else if (/^[^{};#"]+$/.test(text) && !/__attribute__|return/.test(text)) {
      const value = text.replace(/\s+/g, " ");
      statements.push(`static const __typeof__(+(${value})) v = (${value}); SHOW("${name}", v);`);
    }
  }
  for (const [name = "", value = ""] of measure(probe, SHOW, statements)) {
    if (!/inf|nan/.test(value)) values.set(name, LEAST[value] ?? (value.startsWith("-") ? `(${value})` : value));
  }
  return values;
}

const BITS = `static void show_bits(const char *name, const unsigned char *bytes, int size) {
  int first = -1, width = 0;
  for (int i = 0; i < size * 8; i++) if (bytes[i / 8] >> i % 8 & 1) { if (first < 0) first = i; width++; }
  __builtin_printf(" %s:%d:%d:%d:%d", name, first / 8, (first % 8 + width + 7) / 8, first % 8, width);
}`;

function showField(type: string, { path, shape }: FieldPath): string {
  if (shape === "bits") return `{ static ${type} s; s.${path} = -1; show_bits("${path}", (void *)&s, sizeof s); }`;
  const size = shape === "flexible" ? "0UL" : `sizeof(((${type} *)0)->${path})`;
  return `__builtin_printf(" ${path}:%zu:%zu", __builtin_offsetof(${type}, ${path}), ${size});`;
}

/** For each typedef of a struct: `size alignment field:offset:size[:shift:width] …`. */
export function measureLayouts(probe: Probe, declarations: Iterable<Declaration>): Map<string, string> {
  const statements = [...declarations].flatMap(({ name, fields }) => {
    if (!fields) return [];
    const shown = fields.map((field) => showField(name, field)).join("");
    return `__builtin_printf("${name} %zu %zu", sizeof(${name}), _Alignof(${name})); ${shown} __builtin_puts("");`;
  });
  return new Map(measure(probe, BITS, statements).map(([name = "", ...words]) => [name, words.join(" ")]));
}
