// A register is four words: a value's low and high halves, then their shadows, whose set bits are uninitialised.
// A narrower integer is kept extended to 32 bits, and leaves the high half and its shadow meaningless.
// A `float` is kept as a double, and a value wider than 64 bits takes several registers, lowest bits first.
import { type CType, sameType, sizeOf, typeText, unqualified } from "../../c";
import { isAggregate, scalarOf } from "../../c/ir";
import type { SoftwareType } from "../../c/software-floats";
import { Unresolved, Unsupported } from "../stop";
import type { Address } from "../value";

export const REGISTER_WORDS = 4;
const WORD = 2 ** 32;

export interface RegisterFile {
  readonly registers: Int32Array;
  /** The same bytes. */
  readonly floats: Float64Array;
}

export function registerFile(words: number): RegisterFile {
  const registers = new Int32Array(words);
  return { registers, floats: new Float64Array(registers.buffer) };
}

/** How a value is held. There is one object for each, so they compare with `===`. */
export interface Representation {
  /** An `aggregate` is held as the address of its bytes, and a `software` float as the bits that it has in memory. */
  readonly kind: "integer" | "bool" | "pointer" | "float" | "software" | "aggregate";
  readonly format?: SoftwareType;
  readonly bits: number;
  readonly signed: boolean;
  readonly words: number;
}

function representation(kind: Representation["kind"], bits: number, signed: boolean): Representation {
  return { kind, bits, signed, words: Math.ceil(bits / 64) * REGISTER_WORDS };
}

const integers = (signed: boolean): Record<number, Representation> =>
  Object.fromEntries([1, 2, 4, 8, 16].map((size) => [size, representation("integer", size * 8, signed)]));
const SIGNED = integers(true);
const UNSIGNED = integers(false);
const BOOLEAN = representation("bool", 8, false);
const FLOAT32 = representation("float", 32, true);
export const FLOAT64 = representation("float", 64, true);
export const POINTER = representation("pointer", 64, false);
export const AGGREGATE = representation("aggregate", 64, false);
export const INT32 = SIGNED[4] as Representation;
export const INT64 = SIGNED[8] as Representation;

const SOFTWARE: readonly Representation[] = (
  [
    { kind: "float", size: 16 },
    { kind: "float", size: 4, complex: true },
    { kind: "float", size: 8, complex: true },
    { kind: "float", size: 16, complex: true },
  ] as const
).map((format) => ({ ...representation("software", 8 * (sizeOf(format) ?? 0), false), format }));

export function representationOf(type: CType): Representation {
  if (isAggregate(type)) return AGGREGATE;
  const scalar = scalarOf(type);
  if (scalar?.kind === "pointer") return POINTER;
  if (scalar?.kind === "integer") {
    return scalar.rank === "bool" ? BOOLEAN : ((scalar.signed ? SIGNED : UNSIGNED)[scalar.size] as Representation);
  }
  if (scalar?.kind === "float") {
    if (!scalar.complex && (scalar.size === 4 || scalar.size === 8)) return scalar.size === 4 ? FLOAT32 : FLOAT64;
    const software = SOFTWARE.find(({ format }) => format && sameType(format, unqualified(scalar)));
    if (software) return software;
    throw new Unsupported(`Values of type \`${typeText(scalar)}\` are not modelled.`);
  }
  const name = type.kind === "unknown" ? type.aliases?.at(-1) : typeText(type);
  throw new Unresolved(name ? `The type \`${name}\` is not known.` : "The type of this value is not known.");
}

export function isUninitialised({ registers }: RegisterFile, at: number, { bits, words }: Representation): boolean {
  if (registers[at + 2] !== 0) return true;
  if (bits <= 32) return false;
  for (let part = at; part < at + words; part += REGISTER_WORDS) {
    if (registers[part + 2] !== 0 || registers[part + 3] !== 0) return true;
  }
  return false;
}

export function markUninitialised({ registers }: RegisterFile, at: number, { words }: Representation): void {
  for (let half = at; half < at + words; half += REGISTER_WORDS) {
    registers[half + 2] = -1;
    registers[half + 3] = -1;
  }
}

export function readAddress({ registers }: RegisterFile, at: number): Address {
  return (registers[at + 1] as number) * WORD + ((registers[at] as number) >>> 0);
}

export function writeAddress({ registers }: Pick<RegisterFile, "registers">, at: number, address: Address): void {
  registers[at] = address;
  registers[at + 1] = Math.floor(address / WORD);
  registers[at + 2] = 0;
  registers[at + 3] = 0;
}

/** The exact value of an integer or pointer. At `at + 2`, it reads the shadow. */
export function readInteger(file: RegisterFile, at: number, { bits, signed }: Representation): bigint {
  const low = file.registers[at] as number;
  if (bits <= 32) return BigInt(signed ? low : low >>> 0);
  if (bits > 64) {
    let whole = 0n;
    for (let part = at + (bits / 64 - 1) * REGISTER_WORDS; part >= at; part -= REGISTER_WORDS)
      whole = (whole << 64n) | readInteger(file, part, POINTER);
    return signed ? BigInt.asIntN(bits, whole) : whole;
  }
  const word = file.registers[at + 1] as number;
  const high = signed ? word : word >>> 0;
  return Math.abs(high) < 2 ** 20 ? BigInt(high * WORD + (low >>> 0)) : (BigInt(high) << 32n) | BigInt(low >>> 0);
}

/** A scalar as host code sees it. */
export function readScalar(file: RegisterFile, at: number, held: Representation): number | bigint {
  if (held.kind === "float") return file.floats[at >> 1] as number;
  if (held.bits <= 32) return held.signed ? (file.registers[at] as number) : (file.registers[at] as number) >>> 0;
  return held.kind === "integer" || held.format ? readInteger(file, at, held) : readAddress(file, at);
}

/** Wraps an integer to fit, and marks the register initialised. */
export function writeScalar(file: RegisterFile, at: number, held: Representation, value: number | bigint): void {
  const registers = file.registers;
  if (held.kind === "float") {
    file.floats[at >> 1] = held.bits === 32 ? Math.fround(Number(value)) : Number(value);
  } else if (held.bits <= 32) {
    const low = typeof value === "bigint" ? Number(BigInt.asIntN(32, value)) : value;
    const unused = 32 - held.bits;
    if (held.kind === "bool") registers[at] = Number(value) === 0 ? 0 : 1;
    else registers[at] = held.signed ? (low << unused) >> unused : (low << unused) >>> unused;
  } else if (typeof value === "number" && held.bits === 64) {
    writeAddress(file, at, value);
  } else {
    const whole = BigInt(value);
    registers[at] = Number(BigInt.asIntN(32, whole));
    registers[at + 1] = Number(BigInt.asIntN(32, whole >> 32n));
    for (let part = 1; part * 64 < held.bits; part++)
      writeScalar(file, at + part * REGISTER_WORDS, INT64, whole >> BigInt(64 * part));
  }
  registers[at + 2] = 0;
  registers[at + 3] = 0;
}

/** Hands a value over as the processor would, even if the two sides disagree about its type. */
export function transfer(
  source: RegisterFile,
  from: number,
  sent: Representation,
  target: RegisterFile,
  to: number,
  received: Representation,
): void {
  if (sent === received || (sent.bits === 64 && received.bits === 64 && isFloat(sent) === isFloat(received))) {
    for (let word = 0; word < sent.words; word++) target.registers[to + word] = source.registers[from + word] as number;
  } else if (isFloat(sent) || isFloat(received) || isUninitialised(source, from, sent)) {
    markUninitialised(target, to, received);
  } else {
    // Writing a 32-bit register clears its upper half.
    writeScalar(target, to, received, BigInt.asUintN(Math.max(sent.bits, 32), readInteger(source, from, sent)));
  }
}

export function isFloat(held: Representation): boolean {
  return held.kind === "float" || held.kind === "software";
}

/** C's conversion of an arithmetic value, before `writeScalar` wraps it. What does not fit goes as on x86-64. */
export function convertScalar(value: number | bigint, to: Representation): number | bigint {
  if (to.kind === "bool") return Number(value) === 0 ? 0 : 1;
  if (typeof value === "bigint") return to === FLOAT32 ? Number(roundToOdd(value)) : value;
  if (to.kind === "float") return value;
  const bits = to.bits < 32 || to === INT32 ? 32 : Math.max(to.bits, 64);
  const whole = Math.trunc(value);
  const top = !to.signed && to.bits >= 64 ? 2 ** bits : 2 ** (bits - 1);
  if (!(whole >= -(2 ** (bits - 1)) && whole < top)) return whole >= top && top === 2 ** bits ? 0 : -(2 ** (bits - 1));
  return whole;
}

/** Keeps 53 bits and a sticky last one, so that rounding to double and then to float rounds only once. */
function roundToOdd(value: bigint): bigint {
  if (value < 0n) return -roundToOdd(-value);
  const excess = BigInt(Math.max(value.toString(2).length - 53, 0));
  const kept = value >> excess;
  return (kept << excess === value ? kept : kept | 1n) << excess;
}
