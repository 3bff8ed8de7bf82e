// Decoding UTF-7 (RFC 2152): ASCII, with runs of UTF-16 in base 64 after a `+`.
import { replacementFor } from "./codecs";

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const PLUS = 0x2b;
const MINUS = 0x2d;

const digitOf = (byte: number | undefined): number =>
  byte === undefined ? -1 : DIGITS.indexOf(String.fromCharCode(byte));

interface Run {
  readonly points: number[];
  /** The first half of a pair, if that is what it ends with. */
  readonly high: number | undefined;
  readonly end: number;
  /** What is wrong with the bits that are left over. */
  readonly flaw: string | undefined;
}

function readRun(bytes: Uint8Array, start: number): Run {
  const points: number[] = [];
  let [end, bits, count] = [start, 0, 0];
  let high: number | undefined;
  for (; digitOf(bytes[end]) >= 0; end++) {
    bits = (bits << 6) | digitOf(bytes[end]);
    count += 6;
    if (count < 16) continue;
    count -= 16;
    const unit = bits >> count;
    bits &= (1 << count) - 1;
    const completes = high !== undefined && unit >> 10 === 0x37;
    if (high !== undefined) points.push(completes ? ((high - 0xd7c0) << 10) | (unit & 0x3ff) : high);
    high = unit >> 10 === 0x36 ? unit : undefined;
    if (!completes && high === undefined) points.push(unit);
  }
  const flaw = count >= 6 ? "partial character" : bits !== 0 ? "non-zero padding bits" : undefined;
  return { points, high, end, flaw };
}

/** With `partial`, a run that is still open at the end is left for the next call. */
export function decodeUtf7(
  bytes: Uint8Array,
  errors: string | undefined,
  partial: boolean,
): { points: number[]; consumed: number } {
  const points: number[] = [];
  let at = 0;
  const reject = (end: number, reason: string): void => {
    const recovery = replacementFor("utf7", bytes, at, end, reason, errors);
    points.push(...recovery.points);
    at += recovery.size;
  };
  for (let byte = bytes[at]; byte !== undefined; byte = bytes[at]) {
    if (byte > 0x7f) reject(at + 1, "unexpected special character");
    else if (byte !== PLUS || bytes[at + 1] === MINUS) {
      points.push(byte);
      at += byte === PLUS ? 2 : 1;
    } else {
      const { points: decoded, high, end, flaw } = readRun(bytes, at + 1);
      const closer = bytes[end];
      if (closer === undefined && partial) break;
      for (const point of decoded) points.push(point);
      if (closer === undefined && (flaw || high)) reject(end, "unterminated shift sequence");
      else if (closer !== undefined && end === at + 1) reject(end + 1, "ill-formed sequence");
      else if (flaw) reject(end + 1, `${flaw} in shift sequence`);
      else {
        if (high && closer !== undefined && closer <= 0x7f) points.push(high);
        at = closer === MINUS ? end + 1 : end;
      }
    }
  }
  return { points, consumed: at };
}
