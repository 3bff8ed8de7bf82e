// `str.format` and `str.format_map`.
import type { Task } from "../../machine/task";
import { format, getAttr, getItem, type PyAny, type PyStr, type Python, repr, str, strFromCodePoints } from "../core";
import { pointsOf } from "./operands";
import { fail } from "./pure/failure";
import { showCode } from "./pure/format-spec";
import { escapeNonAscii } from "./pure/repr";
import { type Field, parseFieldName, parseTemplate } from "./pure/template";
import { concat, textOf, type Units } from "./pure/units";

export function* ascii(value: PyAny): Task<PyStr> {
  const text = yield* repr(value);
  return text.isAscii ? text : value.py.str(escapeNonAscii(pointsOf(text)));
}

/** What `!r`, `!s` and `!a` do, and the same letters after `%`. */
export const CONVERSIONS: Readonly<Record<string, (value: PyAny) => Task<PyStr>>> = { r: repr, s: str, a: ascii };

const DEEPEST_SPEC = 2;

export class TemplateFiller {
  private numbering: "automatic" | "manual" | undefined;
  private nextIndex = 0;

  /** `format_map` has no positional arguments at all. */
  constructor(
    private readonly py: Python,
    private readonly values: readonly PyAny[] | undefined,
    private readonly mapping: PyAny,
  ) {}

  *fill(template: Units, depth = 1): Task<Units> {
    if (depth > DEEPEST_SPEC) fail("ValueError", "Max string recursion exceeded");
    const parts: Units[] = [];
    for (const piece of parseTemplate(template)) parts.push("name" in piece ? yield* this.render(piece, depth) : piece);
    return concat(parts);
  }

  private *render({ name, conversion, spec }: Field, depth: number): Task<Units> {
    let value = yield* this.resolve(name);
    if (conversion !== undefined) {
      const letter = String.fromCodePoint(conversion);
      const convert = CONVERSIONS[letter] ?? fail("ValueError", `Unknown conversion specifier ${showCode(letter)}`);
      value = yield* convert(value);
    }
    const expanded = spec.includes(0x7b) ? yield* this.fill(spec, depth + 1) : spec;
    return pointsOf(yield* format(value, textOf(expanded)));
  }

  private *resolve(name: Units): Task<PyAny> {
    const { py } = this;
    let value = this.mapping;
    for (const { kind, key } of parseFieldName(name)) {
      if (kind === "argument" && (typeof key === "number" || key.length === 0)) {
        value = this.positional(typeof key === "number" ? key : undefined);
      } else if (typeof key === "number") {
        value = yield* getItem(value, py.int(key));
      } else {
        value = yield* (kind === "attribute" ? getAttr : getItem)(value, strFromCodePoints(py, key));
      }
    }
    return value;
  }

  private positional(explicit: number | undefined): PyAny {
    this.numbering ??= explicit === undefined ? "automatic" : "manual";
    if (this.numbering === "manual" && explicit === undefined) {
      fail("ValueError", "cannot switch from manual field specification to automatic field numbering");
    }
    if (this.numbering === "automatic" && explicit !== undefined) {
      fail("ValueError", "cannot switch from automatic field numbering to manual field specification");
    }
    if (!this.values) fail("ValueError", "Format string contains positional fields");
    const index = explicit ?? this.nextIndex++;
    return (
      this.values[index] ?? fail("IndexError", `Replacement index ${index} out of range for positional args tuple`)
    );
  }
}
