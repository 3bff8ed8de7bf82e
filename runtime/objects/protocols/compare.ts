// Comparison, hashing, truth, and the tests of class.
import type { Task } from "../../machine/task";
import { readyType } from "../classes/ready";
import type { CompareOp } from "../classes/slots";
import { type Borrowed, type Bound, type PyAny, PyError } from "../object";
import type { Python } from "../python";
import { hashInt } from "../storage/hashing";
import { PyInt } from "../storage/numbers";
import { PyTuple } from "../storage/sequence";
import { PyStr } from "../storage/str";
import { PyType } from "../storage/type";
import { optionalAttr } from "./attribute";
import { callSpecial, descending, guarded } from "./call";
import { strText } from "./text";

const SWAPPED: Readonly<Record<CompareOp, CompareOp>> = {
  "<": ">",
  "<=": ">=",
  "==": "==",
  "!=": "!=",
  ">": "<",
  ">=": "<=",
};

/** Whether `op` holds between two things whose difference has this sign. NaN is unordered. */
export function ordered(op: CompareOp, sign: number): boolean {
  switch (op) {
    case "<":
      return sign < 0;
    case "<=":
      return sign <= 0;
    case "==":
      return sign === 0;
    case "!=":
      return sign !== 0;
    case ">":
      return sign > 0;
    case ">=":
      return sign >= 0;
  }
}

export function richCompare(left: Borrowed, right: Borrowed, op: CompareOp): Task<Bound> {
  return descending(left.py, "in comparison", () => tryBothSides(left, right, op));
}

function* tryBothSides(left: PyAny, right: PyAny, op: CompareOp): Task<PyAny> {
  const { py } = left;
  const rightFirst = left.type !== right.type && right.type.isSubtype(left.type);
  for (const swap of rightFirst ? [true, false] : [false, true]) {
    const self = swap ? right : left;
    const slot = self.type.slot("tp_richcompare");
    const result = slot && (yield* py.scope(() => slot(py, self, swap ? left : right, swap ? SWAPPED[op] : op)));
    if (result && result !== py.NotImplemented) return result;
  }
  if (op === "==" || op === "!=") return py.bool((left === right) === (op === "=="));
  throw py.error("TypeError", `'${op}' not supported between instances of '${left.typeName}' and '${right.typeName}'`);
}

/** As containers compare their items: an object equals itself, whatever it says. */
export function* compare(left: Borrowed, right: Borrowed, op: CompareOp): Task<boolean> {
  const isEquality = op === "==" || op === "!=";
  if (left === right && isEquality) return op === "==";
  if (left.type.isLeaf && right.type.isLeaf) {
    if (left instanceof PyInt && right instanceof PyInt) return ordered(op, Number(left.value - right.value));
    if (isEquality && left instanceof PyStr && right instanceof PyStr) return left.equals(right) === (op === "==");
  }
  return yield* left.py.scope(() => truthOf(richCompare(left, right, op)));
}

function* truthOf(task: Task<PyAny>): Task<boolean> {
  return yield* isTrue(yield* task);
}

export function hashNotImplemented(py: Python, object: PyAny): never {
  throw py.error("TypeError", `unhashable type: '${object.typeName}'`);
}

export function* hash(object: Borrowed): Task<bigint> {
  const { py, type } = object;
  if (type.isLeaf && object instanceof PyInt) return hashInt(object.value);
  if (type.mro.length === 0) yield* readyType(type);
  const slot = type.slot("tp_hash") ?? hashNotImplemented;
  return yield* guarded(py, "while hashing", () => slot(py, object));
}

/** From 3.14, a container's error says what the unhashable object was to be. */
export function* hashAs(role: "dict key" | "set element", object: Borrowed): Task<bigint> {
  const { py } = object;
  try {
    return yield* hash(object);
  } catch (error) {
    if (py.minor < 14 || !(error instanceof PyError) || error.exception.type !== py.exceptionType("TypeError"))
      throw error;
    const name = object.type.fullName.replace(/^__main__\./, "");
    throw py.error("TypeError", `cannot use '${name}' as a ${role} (${yield* strText(py.caught(error))})`);
  }
}

export function* isTrue(object: Borrowed): Task<boolean> {
  const { py } = object;
  if (object === py.True) return true;
  if (object === py.False || object === py.None) return false;
  const { type } = object;
  const truth = type.slot("nb_bool");
  if (truth) return yield* py.scope(() => truth(py, object));
  const length = type.slot("mp_length") ?? type.slot("sq_length");
  return !length || (yield* py.scope(() => length(py, object))) > 0;
}

function notAClass(py: Python, subject: string, kind: "type" | "class"): unknown {
  const plural = kind === "type" ? "types" : "classes";
  const allowed = py.minor >= 10 ? `a ${kind}, a tuple of ${plural}, or a union` : `a ${kind} or tuple of ${plural}`;
  return py.error("TypeError", `${subject}() arg 2 must be ${allowed}`);
}

export function* isInstance(object: Borrowed, cls: Borrowed): Task<boolean> {
  const { py } = object;
  if (object.type === cls) return true;
  if (cls.type === py.types.type) return yield* plainIsInstance(object, cls);
  if (cls instanceof PyTuple) {
    for (const item of cls.items()) if (yield* isInstance(object, item)) return true;
    return false;
  }
  const answer = yield* callSpecial(cls, "__instancecheck__", [object]);
  return yield* answer ? isTrue(answer) : plainIsInstance(object, cls);
}

/** `type.__instancecheck__`, which believes an object's `__class__`. */
export function* plainIsInstance(object: Borrowed, cls: Borrowed): Task<boolean> {
  const { py, type } = object;
  if (!(cls instanceof PyType)) throw notAClass(py, "isinstance", "type");
  if (type.isSubtype(cls)) return true;
  if (type.isLeaf) return false;
  const claimed = yield* optionalAttr(object, "__class__");
  return claimed instanceof PyType && claimed.isSubtype(cls);
}

export function* isSubclass(derived: Borrowed, cls: Borrowed): Task<boolean> {
  if (cls.type === cls.py.types.type) return yield* plainIsSubclass(derived, cls);
  if (cls instanceof PyTuple) {
    for (const item of cls.items()) if (yield* isSubclass(derived, item)) return true;
    return false;
  }
  const answer = yield* callSpecial(cls, "__subclasscheck__", [derived]);
  return yield* answer ? isTrue(answer) : plainIsSubclass(derived, cls);
}

/** Anything with a tuple for `__bases__` passes for a class. */
export function* plainIsSubclass(derived: Borrowed, cls: Borrowed): Task<boolean> {
  const { py } = derived;
  if (derived instanceof PyType && cls instanceof PyType) return derived.isSubtype(cls);
  const bases = (yield* optionalAttr(derived, "__bases__"))?.downcast(PyTuple);
  if (!bases) throw py.error("TypeError", "issubclass() arg 1 must be a class");
  if (!((yield* optionalAttr(cls, "__bases__")) instanceof PyTuple)) throw notAClass(py, "issubclass", "class");
  if (derived === cls) return true;
  for (const base of bases.items())
    if (yield* guarded(py, "in __issubclass__", () => plainIsSubclass(base, cls))) return true;
  return false;
}
