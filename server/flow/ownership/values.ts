// What the analysis knows of one value on one path. Facts are immutable; a state swaps them whole.
import type { ConcreteType } from "../../../runtime/api";
import {
  type CType,
  type FunctionDefinition,
  isNamed,
  type Member,
  type Node,
  type Variable,
} from "../../../runtime/c";
import { isObjectPointer } from "../../model";
import { type Comparison, isZero, type Range, withPlainBounds } from "./ranges";

/** Names a value within one function's analysis. A negative one, a root, means the same on every path. */
export type Id = number;

/** A field or a global. */
export type Holder = Member | Variable;

/**
 * - `raise`: the code sets the exception itself.
 * - `call`: a call fails for a reason that Python code can bring about.
 * - `allocation`: it fails only when memory runs out.
 * - `unlikely`: it fails only for an argument that the code has most likely ruled out.
 * - `absent`: null is an answer, and no exception is set.
 */
export type FailureKind = "raise" | "call" | "allocation" | "unlikely" | "absent";

/** Why an error value or an exception is there. */
export interface Failure {
  readonly node: Node;
  /** The function that failed or raised. For an absent value, what leaves it out: `del`, `__init__`, `optional`. */
  readonly name: string;
  readonly kind: FailureKind;
  /** What the call gives when it succeeds, to tell a test for failure from a test of the result. */
  readonly success: Range;
  /** For a helper, the failure inside it. */
  readonly inner?: Failure;
  /** Its result is a number that code goes on to use. */
  readonly isData?: boolean;
  /** The function cannot be seen, but its other calls are tested for null. */
  readonly isGuessed?: boolean;
  /** An unlikely failure becomes a likely one if Python code chose this parameter of the function. */
  readonly dependsOn?: number;
}

/** `data` is memory that an object lends, such as its UTF-8 text. */
export type Resource = "reference" | "handle" | "tracker" | "builder" | "buffer" | "data";

/**
 * - `argument`: an entry point's, and so borrowed. `parameter`: a helper's, which its callers judge.
 * - `memory`: read from a field or a global, which may give its reference up.
 * - `unknown`: only the references that the function takes itself are counted.
 * - `presumed`: from code that cannot be seen. It is taken to be new if some path releases it.
 */
export type Source = "new" | "borrowed" | "argument" | "constant" | "parameter" | "memory" | "unknown" | "presumed";

export interface Event {
  readonly how: "released" | "stolen" | "stored" | "lender-released" | "lender-changed" | "detached";
  readonly node: Node;
  /** For a helper that takes its argument over by storing it, or by a call that steals: where it does. */
  readonly handover?: Handover;
}

/** The `return` of a helper that a value or a failure came through. */
export interface Handover {
  readonly helper: FunctionDefinition;
  readonly exit: Node;
  readonly call: Node;
  /** Of the argument that the helper did not take over. */
  readonly position?: number;
  /** The helper passed the argument on to another, which took it over. */
  readonly inner?: Handover;
  /** The helper gave back its argument, without a reference, where it gives a new one otherwise. */
  readonly isEcho?: boolean;
}

/** A call of code that cannot be seen, which may have taken a reference over, and what has been learnt since of how it went. */
export interface Doubt {
  readonly call: Node;
  /** The branches that may have been on its result. Undefined if it is known to have succeeded. */
  readonly turns: string | undefined;
}

/** How a call went, as far as the path knows when it returns. */
export type Ending = "succeeded" | "failed" | "unknown";

export interface Reference {
  readonly resource: Resource;
  readonly source: Source;
  /** Where the function got it. */
  readonly origin: Node;
  /** The first variable that held it. */
  readonly variable?: Variable;
  /** How many references the function owns. It may be negative for a while: `SET_ITEM(…, x); Py_INCREF(x);`. */
  readonly count: number;
  /** How many stores may have taken a reference over, where nothing shows whether they did. */
  readonly slack: number;
  /** The calls that took the references which the function still has, beyond the one that it was given. */
  readonly acquired?: readonly Node[];
  /** A helper has taken a reference for something to hold, which the function may be releasing in its place. */
  readonly backed?: boolean;
  /** It is `None`, `True` or `False`, whose leak does little harm. */
  readonly isSingleton?: boolean;
  /** The static object that a helper has lent, such as `NotImplemented` for "no answer". */
  readonly sentinel?: string;
  /** What last took a reference from the function. */
  readonly given?: Event;
  /** What took the one before that, if `given` took one that the function did not have. */
  readonly earlier?: Event;
  /** Something else is known to own the object too. */
  readonly shared?: boolean;
  readonly lender?: Id;
  /** Under which key or index it was borrowed. */
  readonly key?: Id;
  /** The borrowed tuple that holds it, if its `lender` is that tuple's. */
  readonly through?: Id;
  /** Why it may no longer be used. */
  readonly dead?: Event;
  /** What last wrote over a variable that held it. */
  readonly overwritten?: Node;
  readonly handover?: Handover;
  /** A helper that takes it over on its other paths has left it with the function on this one. */
  readonly declined?: Handover;
  readonly doubts?: readonly Doubt[];
  /** It is on loan, and has gone to code that cannot be seen. A reference that is taken to it now may be for there. */
  readonly exposed?: boolean;
}

/** A field, a global, a local in memory, or an item of a tuple or list. */
export interface Place {
  readonly base: Id;
  readonly offset: number;
  readonly holder?: Holder;
}

export interface Test {
  readonly operator: Comparison;
  readonly left: Id;
  readonly right: Id;
  /** The operands are signed integers, whose ranges can be compared by size. */
  readonly ordered: boolean;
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
  readonly test?: Test;
  /** It is true if that value is of this type. */
  readonly checks?: { readonly subject: Id; readonly type: ConcreteType | undefined };
  /** It is this failure's error value; or, if it may also be non-null, null is. */
  readonly failure?: Failure;
  /** Python code chose the object. For a pointer to objects, it chose those. */
  readonly foreign?: boolean;
  /** It is foreign, and nothing has looked at its type. */
  readonly untyped?: boolean;
  readonly type?: ConcreteType;
  /** Some path here has tested it for null. */
  readonly tested?: boolean;
  /** It has gone where it cannot be followed, so a reference that is taken to it may be for there. */
  readonly escaped?: boolean;
  /** Where it came from is not fully known, so a null or negative value may stand for a failure there. */
  readonly unseen?: boolean;
  /** It is the result of this call, which some doubt may be about. */
  readonly answers?: Node;
  /** It may be a number, such as `(PyObject *)1`, in place of an object. */
  readonly mayBeMarker?: boolean;
}

export function resourceOf(type: CType): Resource | undefined {
  if (type.kind === "pointer") return isObjectPointer(type) ? "reference" : undefined;
  if (type.kind !== "record") return undefined;
  if (isNamed(type, "HPy")) return "handle";
  if (isNamed(type, "HPyTracker")) return "tracker";
  return isNamed(type, "HPyListBuilder") || isNamed(type, "HPyTupleBuilder") ? "builder" : undefined;
}

export function newReference(
  resource: Resource,
  source: Source,
  origin: Node,
  details?: Partial<Reference>,
): Reference {
  const count = source === "new" || source === "presumed" ? 1 : 0;
  return amended({ resource, source, origin, count, slack: 0 }, details);
}

/** Optional fields must be named too, so that a copy cannot miss a new one. */
export type Whole<T> = { [Key in keyof Required<T>]: T[Key] };

/** With every field present, for the reason that `completed` gives. */
export function amended(reference: Reference, changes?: Partial<Reference>): Reference {
  const copy: Whole<Reference> = {
    resource: reference.resource,
    source: reference.source,
    origin: reference.origin,
    variable: reference.variable,
    count: reference.count,
    slack: reference.slack,
    acquired: reference.acquired,
    backed: reference.backed,
    isSingleton: reference.isSingleton,
    sentinel: reference.sentinel,
    given: reference.given,
    earlier: reference.earlier,
    shared: reference.shared,
    lender: reference.lender,
    key: reference.key,
    through: reference.through,
    dead: reference.dead,
    overwritten: reference.overwritten,
    handover: reference.handover,
    doubts: reference.doubts,
    exposed: reference.exposed,
    declined: reference.declined,
  };
  return changes ? Object.assign(copy, changes) : copy;
}

/** Whether the function has it on loan, and so may neither release it nor return it as its own. */
export function isLent({ source }: Reference): boolean {
  return source === "borrowed" || source === "argument" || source === "constant";
}

/** The function may know the same object as another value, having read it twice. */
export function mayHaveTwin({ source }: Reference): boolean {
  return source === "memory" || source === "unknown" || source === "borrowed" || source === "constant";
}

/** Where the function got the reference that it would give up next. */
export function acquisitionOf({ acquired, origin }: Reference): Node {
  return acquired?.at(-1) ?? origin;
}

/** Whether paths that differ in this reference must be kept apart. */
export function matters(facts: Facts): boolean {
  const { reference } = facts;
  if (reference === undefined) return false;
  const isCounted =
    reference.count !== 0 || reference.dead !== undefined || (reference.source === "new" && !!reference.given);
  return isCounted && !isZero(facts);
}

/** It stands for `{ ...range, more }`, which takes Node 20 several microseconds. */
export function ranged({ low, high, nonZero }: Range, details: Omit<Facts, keyof Range>): Facts {
  return { low, high, nonZero, ...details };
}

/** Facts that are stored have every field present: with one shape for all, the analysis runs several times faster. */
export function completed(facts: Facts): Facts {
  return Object.assign(copyOf(BLANK), facts);
}

const BLANK: Facts = withPlainBounds(copyOf({ low: 0, high: 0 }));

/** Of facts that are complete. */
export function copyOf(facts: Facts): Whole<Facts> {
  return {
    low: facts.low,
    high: facts.high,
    nonZero: facts.nonZero,
    reference: facts.reference,
    address: facts.address,
    within: facts.within,
    itemOf: facts.itemOf,
    home: facts.home,
    test: facts.test,
    checks: facts.checks,
    failure: facts.failure,
    foreign: facts.foreign,
    untyped: facts.untyped,
    type: facts.type,
    tested: facts.tested,
    escaped: facts.escaped,
    unseen: facts.unseen,
    mayBeMarker: facts.mayBeMarker,
    answers: facts.answers,
  };
}
