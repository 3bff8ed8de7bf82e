// What the ownership analysis knows of one value on one path. Facts are immutable; a state swaps them whole.
import { type CType, isNamed, type Member, type Node, type Variable } from "../../../runtime/c";
import { isObjectPointer } from "../../model";

/** Names a value within one function's analysis. A negative one means the same on every path. */
export type Id = number;

/** Why an error value or an exception is there. */
export interface Failure {
  readonly node: Node;
  /** The function that failed or raised. */
  readonly name: string;
  /**
   * `raise`: the code sets the exception itself. `doubtful`: it fails only for an argument that the code has most
   * likely ruled out. `absent`: null is an answer, and no exception is set.
   */
  readonly kind: "raise" | "call" | "allocation" | "doubtful" | "absent";
  /** What the call gives when it succeeds, to tell a test for failure from a test of the result. */
  readonly success: Range;
  /** For a helper, the call inside it that failed. */
  readonly inner?: Node;
  /** Its result is a number that code goes on to use. */
  readonly isData?: boolean;
}

export interface Range {
  readonly low: number;
  readonly high: number;
  /** Excludes zero from the middle of the range. */
  readonly nonZero?: boolean;
}

export const ANY: Range = { low: Number.NEGATIVE_INFINITY, high: Number.POSITIVE_INFINITY };
/** Pointers and handles have two values. */
export const NULL: Range = { low: 0, high: 0 };
export const NOT_NULL: Range = { low: 1, high: 1 };
export const MAYBE_NULL: Range = { low: 0, high: 1 };
export const NATURAL: Range = { low: 0, high: Number.POSITIVE_INFINITY };

export function exactly(value: number): Range {
  return { low: value, high: value };
}

export function mayBeZero({ low, high, nonZero }: Range): boolean {
  return low <= 0 && high >= 0 && !nonZero;
}

export function isZero({ low, high }: Range): boolean {
  return low === 0 && high === 0;
}

export function hull(left: Range, right: Range): Range {
  const [low, high] = [Math.min(left.low, right.low), Math.max(left.high, right.high)];
  return { low, high, nonZero: low < 0 && high > 0 && !mayBeZero(left) && !mayBeZero(right) };
}

/** Undefined if no value is in both. */
export function intersection(left: Range, right: Range): Range | undefined {
  let [low, high] = [Math.max(left.low, right.low), Math.min(left.high, right.high)];
  const nonZero = left.nonZero === true || right.nonZero === true;
  if (nonZero && low === 0) low = 1;
  if (nonZero && high === 0) high = -1;
  return low > high ? undefined : { low, high, nonZero: nonZero && low < 0 && high > 0 };
}

/** `data` is memory that an object lends, such as its UTF-8 text. */
export type Resource = "reference" | "handle" | "tracker" | "builder" | "buffer" | "data";

/**
 * `argument` is an entry point's, and so borrowed. `parameter` is a helper's, and its callers judge it. `memory` was
 * read from a field or a global, which may give its reference up.
 */
export type Source = "new" | "borrowed" | "argument" | "constant" | "parameter" | "memory";

export interface Event {
  readonly how: "released" | "stolen" | "stored" | "lender-released" | "lender-changed" | "detached";
  readonly node: Node;
}

export interface Reference {
  readonly resource: Resource;
  readonly source: Source;
  /** Where the function got it. */
  readonly origin: Node;
  /** Of an entry point's parameter. */
  readonly name?: string;
  /** How many references the function owns. It may be negative for a while: `SET_ITEM(…, x); Py_INCREF(x);`. */
  readonly count: number;
  /** How many stores may have taken a reference over, where nothing shows whether they did. */
  readonly slack: number;
  /** The last `Py_INCREF`. */
  readonly acquired?: Node;
  /** What last took a reference from the function. */
  readonly given?: Event;
  /** What took the one before that, if `given` took one that the function did not have. */
  readonly earlier?: Event;
  /** Something else is known to own the object too. */
  readonly shared?: boolean;
  readonly lender?: Id;
  /** Under which key or index it was borrowed. */
  readonly key?: Id;
  /** Why it may no longer be used. */
  readonly dead?: Event;
}

/** A field, a global, a local in memory, or an item of a tuple or list. */
export interface Place {
  readonly base: Id;
  readonly offset: number;
  readonly holder?: Member | Variable;
}

export interface Facts extends Range {
  readonly reference?: Reference;
  /** It is the address of this place. */
  readonly address?: Place;
  /** It points somewhere into this value's memory. */
  readonly within?: Id;
  /** It is the address of an item that this container lends. */
  readonly itemOf?: { readonly container: Id; readonly index: Id };
  /** Where it was read from. */
  readonly home?: Place;
  /** It is the truth of this comparison. */
  readonly test?: { readonly operator: string; readonly left: Id; readonly right: Id; readonly ordered: boolean };
  /** It is this failure's error value; or, if it may also be non-null, null is. */
  readonly failure?: Failure;
  /** The caller chose the object, and nothing has looked at its type. */
  readonly untyped?: boolean;
  /** A number from an object that the code itself made, so whether it can be negative is not known here. */
  readonly vague?: boolean;
  /** Python code gave it, so it may be of any type. */
  readonly arbitrary?: boolean;
  /** As `untyped`, for what it points to: an entry point's array or tuple of arguments. */
  readonly holdsArguments?: boolean;
  /** A list or dict that other threads can reach. */
  readonly mutable?: boolean;
  /** It is true if this operand of a number slot has the expected type. */
  readonly checks?: Id;
}

export function resourceOf(type: CType): Resource | undefined {
  if (isObjectPointer(type)) return "reference";
  if (type.kind !== "record") return undefined;
  if (isNamed(type, "HPy")) return "handle";
  if (isNamed(type, "HPyTracker")) return "tracker";
  return isNamed(type, "HPyListBuilder") || isNamed(type, "HPyTupleBuilder") ? "builder" : undefined;
}

/** Every value of the type. */
export function rangeOf(type: CType): Range {
  if (type.kind === "integer" && type.rank === "bool") return MAYBE_NULL;
  return type.kind === "pointer" || type.kind === "record" ? MAYBE_NULL : ANY;
}

export function newReference(
  resource: Resource,
  source: Source,
  origin: Node,
  details: Partial<Reference> = {},
): Reference {
  return { resource, source, origin, count: source === "new" ? 1 : 0, slack: 0, ...details };
}

/** Whether paths that differ in this reference must be kept apart. */
export function matters({ reference, high }: Facts): boolean {
  return (
    reference !== undefined &&
    high > 0 &&
    (reference.count !== 0 || reference.dead !== undefined || reference.given !== undefined)
  );
}
