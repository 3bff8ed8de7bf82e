// glibc's `printf`, in the "C" locale. Text here has one character for each byte.

import { absolute, decodeFloat, exact, hasSignBit } from "../c/exact";
import { type Address, Fault, LimitReached, type MachineServices, type Memory, Unsupported } from "../machine";
import { errorText } from "./errno";
import { decimalDigits, hexadecimalDigits } from "./float-text";
import { isFiniteValue, isNaNValue } from "./floats";
import { fromBytes, Libc, toBytes } from "./library";
import { takeArgument, type VariadicArguments } from "./variadic";
import { multibyte, wideString } from "./wide";

const UNIT = /%(?:(\d+)\$)?([-+ #0'I]*)(\*|\d*)(?:\.(\*|\d*))?(hh|ll|[hlLqjzZt]?)(.?)/gs;
const MAX_WIDTH = 1 << 24;

/** The size of the integer that a length modifier names. */
export function integerSize(length: string): 1 | 2 | 4 | 8 {
  return length === "" ? 4 : length === "hh" ? 1 : length === "h" ? 2 : 8;
}

interface Unit {
  readonly flags: string;
  readonly precision: number | undefined;
  readonly length: string;
  readonly conversion: string;
  readonly libc: Libc;
  /** How many bytes come before it in the output. */
  readonly position: number;
  /** With a size, a floating argument. */
  take(floatSize?: 8 | 16): number | bigint;
}

/** Zero padding, where it is allowed, goes between the prefix and the body. */
interface Field {
  readonly prefix?: string;
  readonly body: string;
  readonly zeroPadded?: boolean;
}

function signOf({ flags }: Unit, negative: boolean): string {
  return negative ? "-" : flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";
}

function integer(radix: number, signed: boolean, alternatePrefix: string): (unit: Unit) => Field {
  return (unit) => {
    const { precision, flags } = unit;
    const value = (signed ? BigInt.asIntN : BigInt.asUintN)(integerSize(unit.length) * 8, BigInt(unit.take()));
    const digits = value === 0n && precision === 0 ? "" : (value < 0n ? -value : value).toString(radix);
    let body = (unit.conversion === "X" ? digits.toUpperCase() : digits).padStart(precision ?? 0, "0");
    if (flags.includes("#") && radix === 8 && !body.startsWith("0")) body = `0${body}`;
    const prefix = signed ? signOf(unit, value < 0n) : flags.includes("#") && value !== 0n ? alternatePrefix : "";
    return { prefix, body, zeroPadded: precision === undefined };
  };
}

function real(unit: Unit): Field {
  const { conversion, precision } = unit;
  const size = unit.length === "L" ? 16 : 8;
  const given = unit.take(size);
  const value = size === 16 ? decodeFloat(BigInt(given), size) : exact(Number(given));
  const [letter, alternate] = [conversion.toLowerCase(), unit.flags.includes("#")];
  const finite = isFiniteValue(value);
  const cased = (text: string): string => (conversion === letter ? text : text.toUpperCase());
  let body = isNaNValue(value) ? "nan" : "inf";
  if (finite && letter === "a") body = hexadecimalDigits(absolute(value), size, precision, alternate);
  else if (finite) body = decimalDigits(absolute(value), letter, precision ?? 6, alternate);
  const prefix = signOf(unit, hasSignBit(value)) + (finite && letter === "a" ? "0x" : "");
  return { prefix: cased(prefix), body: cased(body), zeroPadded: finite };
}

function wideCharacter(code: number): string {
  const bytes = multibyte(code);
  if (!bytes) throw new Unsupported("Printing a wide character that is not in Unicode is not modelled.");
  return fromBytes(bytes);
}

function string({ take, libc, precision, length }: Unit): Field {
  const address = Number(take());
  if (address === 0) return { body: (precision ?? 6) >= 6 ? "(null)" : "" };
  if (length !== "l") return { body: libc.text(address, precision) };
  let body = "";
  for (const character of wideString(libc, address, precision).map(wideCharacter)) {
    if (body.length + character.length > (precision ?? Number.POSITIVE_INFINITY)) break;
    body += character;
  }
  return { body };
}

const CONVERSIONS: Readonly<Record<string, (unit: Unit) => Field>> = {
  d: integer(10, true, ""),
  i: integer(10, true, ""),
  u: integer(10, false, ""),
  o: integer(8, false, ""),
  x: integer(16, false, "0x"),
  X: integer(16, false, "0X"),
  b: integer(2, false, "0b"),
  ...Object.fromEntries([..."aAeEfFgG"].map((conversion) => [conversion, real])),
  s: string,
  c: ({ take, length }) => {
    const code = Number(BigInt.asUintN(length === "l" ? 32 : 8, BigInt(take())));
    return { body: length === "l" ? wideCharacter(code) : String.fromCharCode(code) };
  },
  p: (unit) => {
    const value = BigInt.asUintN(64, BigInt(unit.take()));
    if (value === 0n) return { body: "(nil)" };
    const body = value.toString(16).padStart(unit.precision ?? 0, "0");
    return { prefix: `${signOf(unit, false)}0x`, body, zeroPadded: unit.precision === undefined };
  },
  m: ({ libc }) => ({ body: errorText(libc.memory.readInt(libc.errnoAddress, 4, true)) }),
  n: ({ libc, take, length, position }) => {
    libc.memory.writeInt(Number(take()), integerSize(length), position);
    return { body: "" };
  },
};

function pad({ prefix = "", body, zeroPadded }: Field, flags: string, width: number): string {
  if (flags.includes("-") || width < 0) return (prefix + body).padEnd(Math.abs(width));
  if (zeroPadded && flags.includes("0")) return prefix + body.padStart(width - prefix.length, "0");
  return (prefix + body).padStart(width);
}

export function formatPrintf(machine: MachineServices, format: Uint8Array, source: VariadicArguments): Uint8Array {
  const libc = Libc.of(machine);
  const template = fromBytes(format);
  const numbered: ReturnType<VariadicArguments["next"]>[] = [];
  let output = "";
  let consumed = 0;
  for (const match of template.matchAll(UNIT)) {
    const [text, number, flags = "", givenWidth = "", givenPrecision, length = "", conversion = ""] = match;
    output += template.slice(consumed, match.index);
    consumed = match.index + text.length;
    const convert = CONVERSIONS[conversion];
    if (conversion === "%") output += "%";
    else if (!convert) throw new Fault("format-mismatch", `\`${text}\` is not a unit that \`printf\` knows.`);
    else {
      const count = (given: string): number => (given === "*" ? Number(takeArgument(source, text)) | 0 : Number(given));
      const width = count(givenWidth);
      const places = givenPrecision === undefined ? -1 : count(givenPrecision);
      if (Math.max(Math.abs(width), conversion === "s" ? 0 : places) > MAX_WIDTH) {
        throw new LimitReached(`\`${text}\` asks for more text than the simulator allows.`);
      }
      while (number && numbered.length < Math.min(Number(number), 4096)) numbered.push(source.next());
      const from = number ? { next: () => numbered[Number(number) - 1] } : source;
      const take = (floatSize?: 8 | 16): number | bigint => takeArgument(from, text, floatSize);
      const precision = places < 0 ? undefined : places;
      output += pad(
        convert({ flags, precision, length, conversion, libc, position: output.length, take }),
        flags,
        width,
      );
    }
    machine.charge(200);
  }
  machine.charge(output.length);
  return toBytes(output + template.slice(consumed));
}

/** As `snprintf` stores its result: what fits, and always a terminator. */
export function writeTruncated(memory: Memory, buffer: Address, size: number, bytes: Uint8Array): void {
  if (size <= 0) return;
  const stored = new Uint8Array(Math.min(bytes.length + 1, size));
  stored.set(bytes.subarray(0, stored.length - 1));
  memory.writeBytes(buffer, stored);
}
