import { type Address, Unsupported } from "../machine";
import { type Libc, toBytes } from "./library";
import { writeFloat } from "./math";
import { parseInteger, parseReal } from "./numbers";
import { integerSize } from "./printf";
import { takeArgument, type VariadicArguments } from "./variadic";

const DIRECTIVE = /[\t-\r ]+|%(\*?)(\d*)(hh|ll|[hlLqjzt]?)(\[\^?\]?[^\]]*\]|.?)|./gs;
const BASES: Readonly<Record<string, number>> = { d: 10, u: 10, i: 0, o: 8, x: 16, X: 16, p: 16 };
const EOF = -1;

/** What a conversion matched; a length of 0 is a failure. */
interface Match {
  readonly length: number;
  store(libc: Libc, target: Address): void;
}

function inSet(set: string, character: string): boolean {
  const negated = set.startsWith("^");
  const ranges = [...set.slice(Number(negated)).matchAll(/(.)(?:-(.))?/gs)];
  return ranges.some(([, low = "", high = low]) => low <= character && character <= high) !== negated;
}

function textMatch(text: string, terminator: string): Match {
  return { length: text.length, store: ({ memory }, target) => memory.writeBytes(target, toBytes(text + terminator)) };
}

function matchConversion(field: string, conversion: string, modifier: string): Match {
  const base = BASES[conversion];
  if (base !== undefined) {
    const { value, length } = parseInteger(field, base, conversion === "d" || conversion === "i");
    const size = conversion === "p" ? 8 : integerSize(modifier);
    return { length, store: ({ memory }, target) => memory.writeInt(target, size, value) };
  }
  if (/^[aefg]$/i.test(conversion)) {
    const size = modifier === "L" ? 16 : modifier === "l" ? 8 : 4;
    const { value, length } = parseReal(field, size);
    return { length, store: (libc, target) => writeFloat(libc, target, value, size) };
  }
  if (modifier === "" && conversion === "c") return textMatch(field, "");
  if (modifier === "" && conversion === "s") return textMatch(/^[^\t-\r ]*/.exec(field)?.[0] ?? "", "\0");
  if (modifier === "" && conversion.length > 2) {
    let length = 0;
    while (length < field.length && inSet(conversion.slice(1, -1), field.charAt(length))) length++;
    return textMatch(field.slice(0, length), "\0");
  }
  throw new Unsupported(`\`sscanf\`'s \`%${modifier}${conversion}\` is not modelled.`);
}

export interface Scanned {
  /** The number of items stored, or `EOF` if the input ended before the first. */
  readonly count: number;
  readonly consumed: number;
}

export function scanText(libc: Libc, input: string, format: string, targets: VariadicArguments): Scanned {
  let position = 0;
  let stored = 0;
  const skipSpace = (): void => {
    while (/[\t-\r ]/.test(input.charAt(position))) position++;
  };
  for (const [text, suppressed, width, modifier = "", conversion] of format.matchAll(DIRECTIVE)) {
    const target = (): Address => Number(takeArgument(targets, text));
    if (/^[\t-\r ]/.test(text)) skipSpace();
    else if (conversion === "n") {
      if (!suppressed) libc.memory.writeInt(target(), integerSize(modifier), position);
    } else {
      if (conversion !== undefined && !/^[c[]/.test(conversion)) skipSpace();
      if (position >= input.length) return { count: stored || EOF, consumed: position };
      if (conversion === undefined || conversion === "%") {
        if (input[position] !== (conversion ?? text)) break;
        position++;
        continue;
      }
      const field = input.slice(position, position + (Number(width) || (conversion === "c" ? 1 : input.length)));
      const match = matchConversion(field, conversion, modifier);
      if (match.length === 0) break;
      position += match.length;
      if (suppressed) continue;
      match.store(libc, target());
      stored++;
    }
  }
  return { count: stored, consumed: position };
}
