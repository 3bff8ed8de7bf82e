// The sequence and mapping protocols.

import type { Task } from "../../machine/task";
import { unless } from "../errors";
import type { Borrowed, Bound, PyAny, PyError } from "../object";
import { PyDict } from "../storage/dict";
import { importModule } from "../storage/module";
import { PyInt } from "../storage/numbers";
import { PyType } from "../storage/type";
import { getAttr, optionalAttr } from "./attribute";
import { call, callMethod, callSpecial } from "./call";
import { compare } from "./compare";
import { collect, forEach, isIterable } from "./iterate";
import { asSize, binaryOp, hasIndex, inPlaceOp } from "./number";

function refusal(object: PyAny, what: string): PyError {
  return object.py.error("TypeError", `'${object.typeName}' object ${what}`);
}

export function isSequence(object: Borrowed): boolean {
  return !(object instanceof PyDict) && object.type.slotPointer("sq_item") !== 0;
}

export function isMapping(object: Borrowed): boolean {
  return object.type.slotPointer("mp_subscript") !== 0;
}

export function* length(object: Borrowed): Task<number> {
  const { py, type } = object;
  const slot = type.slot("sq_length") ?? type.slot("mp_length");
  if (!slot) throw py.error("TypeError", `object of type '${type.name}' has no len()`);
  return yield* py.scope(() => slot(py, object));
}

export function* lengthHint(object: Borrowed, fallback: number): Task<number> {
  const { py, type } = object;
  const known =
    type.slot("sq_length") || type.slot("mp_length") ? yield* unless(py, "TypeError", length(object)) : undefined;
  if (known !== undefined) return known;
  const hint = yield* unless(py, "TypeError", callSpecial(object, "__length_hint__"));
  if (!hint || hint === py.NotImplemented) return fallback;
  if (!(hint instanceof PyInt)) throw py.error("TypeError", `__length_hint__ must be an integer, not ${hint.typeName}`);
  if (hint.value < 0n) throw py.error("ValueError", "__length_hint__() should return >= 0");
  return yield* asSize(hint);
}

function sequenceIndex(key: PyAny): Task<number> {
  if (!hasIndex(key)) throw key.py.error("TypeError", `sequence index must be integer, not '${key.typeName}'`);
  return asSize(key, "IndexError");
}

/** The length is added once: the slot may still get a negative index. */
export function* fromEnd(object: Borrowed, index: number): Task<number> {
  const { py } = object;
  const slot = index < 0 ? object.type.slot("sq_length") : undefined;
  return slot ? index + (yield* py.scope(() => slot(py, object))) : index;
}

export function* getItem(object: Borrowed, key: Borrowed): Task<Bound> {
  const { py, type } = object;
  const slot = type.slot("mp_subscript");
  if (slot) return yield* py.scope(() => slot(py, object, key));
  if (type.slot("sq_item")) return yield* sequenceItem(object, yield* sequenceIndex(key));
  if (!(object instanceof PyType)) throw refusal(object, "is not subscriptable");
  // `type` has no `__class_getitem__`, or every class would inherit it.
  if (object === py.types.type)
    return yield* call(yield* getAttr(yield* importModule(py, "types"), "GenericAlias"), [object, key]);
  const classItem = yield* optionalAttr(object, "__class_getitem__");
  if (classItem && classItem !== py.None) return yield* call(classItem, [key]);
  if (py.minor < 11) throw refusal(object, "is not subscriptable");
  throw py.error("TypeError", `type '${object.name}' is not subscriptable`);
}

export function* setItem(object: Borrowed, key: Borrowed, value: Borrowed | undefined): Task<void> {
  const { py, type } = object;
  const slot = type.slot("mp_ass_subscript");
  if (slot) return yield* py.scope(() => slot(py, object, key, value));
  if (type.slot("sq_ass_item") || (type.slotLocation("sq_item") !== 0 && hasIndex(key))) {
    return yield* setSequenceItem(object, yield* sequenceIndex(key), value);
  }
  throw refusal(object, `does not support item ${value ? "assignment" : "deletion"}`);
}

export function* sequenceItem(object: Borrowed, index: number): Task<Bound> {
  const { py, type } = object;
  const slot = type.slot("sq_item");
  if (!slot)
    throw isMapping(object)
      ? py.error("TypeError", `${type.name} is not a sequence`)
      : refusal(object, "does not support indexing");
  const position = yield* fromEnd(object, index);
  return yield* py.scope(() => slot(py, object, position));
}

export function* setSequenceItem(object: Borrowed, index: number, value: Borrowed | undefined): Task<void> {
  const { py, type } = object;
  const slot = type.slot("sq_ass_item");
  if (!slot) {
    if (type.slot("mp_ass_subscript")) throw py.error("TypeError", `${type.name} is not a sequence`);
    throw refusal(object, value ? "does not support item assignment" : "doesn't support item deletion");
  }
  const position = yield* fromEnd(object, index);
  yield* py.scope(() => slot(py, object, position, value));
}

export function* concat(left: Borrowed, right: Borrowed, inPlace: boolean = false): Task<Bound> {
  const { py, type } = left;
  const slot = (inPlace ? type.slot("sq_inplace_concat") : undefined) ?? type.slot("sq_concat");
  if (slot) return yield* py.scope(() => slot(py, left, right));
  const adds = type.slot("nb_add") || (inPlace && type.slot("nb_inplace_add"));
  if (adds && isSequence(left) && isSequence(right)) return yield* (inPlace ? inPlaceOp : binaryOp)("+", left, right);
  throw refusal(left, "can't be concatenated");
}

export function* repeat(object: Borrowed, count: number, inPlace: boolean = false): Task<Bound> {
  const { py, type } = object;
  const slot = (inPlace ? type.slot("sq_inplace_repeat") : undefined) ?? type.slot("sq_repeat");
  if (slot) return yield* py.scope(() => slot(py, object, count));
  const multiplies = type.slot("nb_multiply") || (inPlace && type.slot("nb_inplace_multiply"));
  if (multiplies && isSequence(object)) return yield* (inPlace ? inPlaceOp : binaryOp)("*", object, py.int(count));
  throw refusal(object, "can't be repeated");
}

export function* contains(container: Borrowed, item: Borrowed): Task<boolean> {
  const { py } = container;
  const slot = container.type.slot("sq_contains");
  return yield* slot ? py.scope(() => slot(py, container, item)) : searchFor(container, item);
}

/** `in`, by iteration. */
function* searchFor(container: Borrowed, item: Borrowed): Task<boolean> {
  const { py } = container;
  if (!isIterable(container)) {
    const what = py.minor >= 14 ? "a container or iterable" : "iterable";
    throw py.error("TypeError", `argument of type '${container.typeName}' is not ${what}`);
  }
  let found = false;
  function* differs(candidate: PyAny): Task<boolean> {
    found = yield* compare(candidate, item, "==");
    return !found;
  }
  yield* forEach(container, differs);
  return found;
}

/** As `dict.update`: from anything with `keys`, or else from pairs. */
export function* updateDict(dict: Borrowed<PyDict>, source: Borrowed, override: boolean = true): Task<void> {
  const { py } = dict;
  const store = (key: PyAny, value: PyAny): Task<unknown> =>
    override ? dict.set(key, value) : dict.setDefault(key, value);
  if (source instanceof PyDict && source.type.slotPointer("tp_iter") === py.types.dict.slotPointer("tp_iter")) {
    for (const [key, value] of source.entries().map((pair) => pair.map((part) => py.hold(part)))) {
      if (key && value) yield* store(key, value);
    }
  } else if (yield* optionalAttr(source, "keys")) {
    for (const key of yield* collect(yield* callMethod(source, "keys"))) yield* store(key, yield* getItem(source, key));
  } else {
    let position = 0;
    yield* forEach(source, function* (pair) {
      const element = `dictionary update sequence element #${position++}`;
      if (!isIterable(pair))
        throw py.error(
          "TypeError",
          py.minor >= 14 ? "object is not iterable" : `cannot convert ${element} to a sequence`,
        );
      const parts = yield* collect(pair);
      const [key, value] = parts;
      if (!key || !value || parts.length > 2)
        throw py.error("ValueError", `${element} has length ${parts.length}; 2 is required`);
      yield* store(key, value);
    });
  }
}
