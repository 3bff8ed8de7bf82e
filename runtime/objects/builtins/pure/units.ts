import { LimitReached } from "../../../machine/stop";
import { fail } from "./failure";

/** The code points of a str, or the bytes of a bytes. Unlike a JavaScript string, it keeps adjacent surrogates apart. */
export type Units = Uint8Array | Uint16Array | Uint32Array;

export const NO_UNITS: Uint8Array = new Uint8Array(0);

const LARGEST_MODELLED = 2 ** 28;
const ADDRESS_SPACE = 2 ** 47;

/** A size that no real machine can give is a `MemoryError`; one that only the simulator cannot is a limit. */
export function checkSize(length: number): number {
  if (length >= ADDRESS_SPACE) fail("MemoryError", "");
  if (length > LARGEST_MODELLED) throw new LimitReached(`a string of ${length} items is too large to simulate`);
  return length;
}

export function unitsOf(text: string): Units {
  const units = new Uint32Array(text.length);
  let length = 0;
  for (let index = 0; index < text.length; index++) {
    const point = text.codePointAt(index) ?? 0;
    units[length++] = point;
    if (point > 0xffff) index++;
  }
  return units.subarray(0, length);
}

export function textOf(units: Units): string {
  let text = "";
  for (let start = 0; start < units.length; start += 4096) {
    text += String.fromCodePoint(...units.subarray(start, start + 4096));
  }
  return text;
}

export function bytesOf(units: Units): Uint8Array {
  return units instanceof Uint8Array ? units : new Uint8Array(units);
}

function allocate(length: number, itemSize: number): Units {
  checkSize(length);
  if (itemSize === 1) return new Uint8Array(length);
  return itemSize === 2 ? new Uint16Array(length) : new Uint32Array(length);
}

export function concat(parts: readonly Units[]): Units {
  let length = 0;
  let itemSize = 1;
  for (const part of parts) {
    length += part.length;
    itemSize = Math.max(itemSize, part.BYTES_PER_ELEMENT);
  }
  const result = allocate(length, itemSize);
  let offset = 0;
  for (const part of parts) {
    result.set(part, offset);
    offset += part.length;
  }
  return result;
}

export function join(separator: Units, parts: readonly Units[]): Units {
  return concat(parts.flatMap((part, index) => (index === 0 ? [part] : [separator, part])));
}

export function repeat(units: Units, count: number): Units {
  if (count <= 0 || units.length === 0) return NO_UNITS;
  const result = allocate(units.length * count, units.BYTES_PER_ELEMENT);
  result.set(units);
  for (let done = units.length; done < result.length; done *= 2) result.copyWithin(done, 0, done);
  return result;
}

export function stride(units: Units, start: number, step: number, length: number): Units {
  if (step === 1) return units.subarray(start, start + length);
  const result = allocate(length, units.BYTES_PER_ELEMENT);
  for (let index = 0; index < length; index++) result[index] = units[start + index * step] ?? 0;
  return result;
}

export function compareUnits(left: Units, right: Units): number {
  const common = Math.min(left.length, right.length);
  for (let index = 0; index < common; index++) {
    const difference = (left[index] ?? 0) - (right[index] ?? 0);
    if (difference !== 0) return difference;
  }
  return left.length - right.length;
}

export function hex(value: number, width: number): string {
  return value.toString(16).padStart(width, "0");
}
