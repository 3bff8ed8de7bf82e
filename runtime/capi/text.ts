// Strings as C sees them: UTF-8 that lasts as long as its object, and arrays of code points.
import type { Address } from "../machine";
import { decodeBytes, encodeStr, type PyStr, type Python, strFromCodePoints } from "../objects";
import { bytesAt } from "./parameters";

export const MAX_CODE_POINT = 0x10ffff;

export interface Span {
  readonly data: Address;
  readonly length: number;
}

/** It is made once, and kept where `PyCompactUnicodeObject` keeps it. */
export function utf8Of(string: PyStr): Span {
  const { memory, layout, types } = string.py;
  if (string.isAscii) return string;
  const data = string.address + layout.offset("PyCompactUnicodeObject", "utf8");
  const length = string.address + layout.offset("PyCompactUnicodeObject", "utf8_length");
  if (memory.readPointer(data) === 0) {
    const bytes = encodeStr(string);
    const block = string.ownBlock(
      memory.allocate(bytes.length + 1, "runtime", `the UTF-8 of a \`${types.str.name}\``, true),
    );
    const allocation = memory.allocationAt(block);
    if (allocation) allocation.staleRule = "use-after-release";
    memory.writeBytes(block, bytes);
    memory.writePointer(data, block);
    memory.writeInt(length, 8, bytes.length);
  }
  return { data: memory.readPointer(data), length: memory.readInt(length, 8, true) };
}

/** A negative length stands for a terminator. */
export function stringAt(py: Python, data: Address, length: number): PyStr {
  return decodeBytes(py, length < 0 ? py.memory.readCString(data) : bytesAt(py, data, length));
}

/** A negative length stands for a terminator. */
export function codePointsAt(py: Python, data: Address, length: number, width: 1 | 2 | 4): number[] {
  const points: number[] = [];
  for (let index = 0; index !== length; index++) {
    const point = py.memory.readInt(data + index * width, width, false);
    if (point === 0 && length < 0) break;
    points.push(point);
  }
  return points;
}

export function wideStringAt(py: Python, data: Address, length: number): PyStr {
  const points = codePointsAt(py, data, length, 4);
  const stray = points.find((point) => point > MAX_CODE_POINT);
  if (stray === undefined) return strFromCodePoints(py, points);
  throw py.error("ValueError", `character U+${stray.toString(16)} is not in range [U+0000; U+10ffff]`);
}

export function strFromOrdinal(py: Python, point: number): PyStr {
  if (point < 0 || point > MAX_CODE_POINT) throw py.error("ValueError", "chr() arg not in range(0x110000)");
  return strFromCodePoints(py, [point]);
}

export function wideBytes(string: PyStr): Uint8Array {
  return new Uint8Array(Uint32Array.from(string.units()).buffer);
}
