// The numbers that a value may be. Pointers and handles have two: null is 0, and anything else is 1.
import type { CType } from "../../../runtime/c";

export interface Range {
  readonly low: number;
  readonly high: number;
  /** Excludes zero from the middle of the range. */
  readonly nonZero?: boolean;
}

/**
 * Once a field of numbers has held an infinity, V8 stores it raw in all objects of that shape, and unoptimised code
 * allocates at each read of it. This keeps the shape's bounds as ordinary values, by holding something else there once.
 */
export function withPlainBounds<Shape extends Range>(range: Shape): Shape {
  const { low, high } = range;
  return Object.assign(range, { low: undefined, high: undefined }, { low, high });
}

export const ANY: Range = withPlainBounds({ low: Number.NEGATIVE_INFINITY, high: Number.POSITIVE_INFINITY });
export const NATURAL: Range = { low: 0, high: Number.POSITIVE_INFINITY };
export const NULL: Range = { low: 0, high: 0 };
export const NOT_NULL: Range = { low: 1, high: 1 };
export const MAYBE_NULL: Range = { low: 0, high: 1 };

const NON_ZERO: Range = withPlainBounds({ low: ANY.low, high: ANY.high, nonZero: true });

export function exactly(value: number): Range {
  return { low: value, high: value };
}

/** Every value of the type. */
export function rangeOf(type: CType): Range {
  if (type.kind === "integer" && type.rank === "bool") return MAYBE_NULL;
  return type.kind === "pointer" || type.kind === "record" ? MAYBE_NULL : ANY;
}

/** The range alone, of something that has one. */
export function boundsOf({ low, high, nonZero }: Range): Range {
  return { low, high, nonZero };
}

export function isExact({ low, high }: Range): boolean {
  return low === high;
}

export function isZero({ low, high }: Range): boolean {
  return low === 0 && high === 0;
}

export function mayBeZero({ low, high, nonZero }: Range): boolean {
  return low <= 0 && high >= 0 && !nonZero;
}

export function sameRange(left: Range, right: Range): boolean {
  return left.low === right.low && left.high === right.high && !left.nonZero === !right.nonZero;
}

export function hull(left: Range, right: Range): Range {
  const low = Math.min(left.low, right.low);
  const high = Math.max(left.high, right.high);
  return { low, high, nonZero: low < 0 && high > 0 && !mayBeZero(left) && !mayBeZero(right) };
}

/** Undefined if no value is in both. */
export function intersection(left: Range, right: Range): Range | undefined {
  let low = Math.max(left.low, right.low);
  let high = Math.min(left.high, right.high);
  const nonZero = left.nonZero === true || right.nonZero === true;
  if (nonZero && low === 0) low = 1;
  if (nonZero && high === 0) high = -1;
  return low > high ? undefined : { low, high, nonZero: nonZero && low < 0 && high > 0 };
}

export type Comparison = "==" | "!=" | "<" | "<=" | ">" | ">=";

export const NEGATION = { "==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<" } as const;
export const MIRROR = { "==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<=" } as const;

/** The part of `range` for which `range operator other` can hold. */
export function narrowed(range: Range, operator: Comparison, other: Range): Range | undefined {
  switch (operator) {
    case "==":
      return intersection(range, other);
    case "<":
    case "<=":
      return intersection(range, { low: ANY.low, high: other.high - Number(operator === "<") });
    case ">":
    case ">=":
      return intersection(range, { low: other.low + Number(operator === ">"), high: ANY.high });
    case "!=":
      if (!isExact(other)) return range;
      if (other.low === 0) return intersection(range, NON_ZERO);
      return intersection(range, {
        low: range.low + Number(range.low === other.low),
        high: range.high - Number(range.high === other.low),
      });
  }
}

/** Of a flag, a status code or two passes, which settle by themselves. */
export function isFlag({ low, high }: Range): boolean {
  return (low >= -1 && high <= 1) || high - low <= 1;
}

/** Gives up the bounds that have moved, so that a loop settles. */
export function widened(old: Range, range: Range): Range {
  return {
    low: range.low < old.low ? ANY.low : range.low,
    high: range.high > old.high ? ANY.high : range.high,
    nonZero: range.nonZero,
  };
}
