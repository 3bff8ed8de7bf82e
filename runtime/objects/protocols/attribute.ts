import type { Task } from "../../machine/task";
import { TypeFlag } from "../classes/flags";
import { readyType } from "../classes/ready";
import { unless } from "../errors";
import type { Borrowed, Bound, Maybe, PyAny, PyError } from "../object";
import type { Python } from "../python";
import { PyDict } from "../storage/dict";
import type { PyList } from "../storage/sequence";
import { PyStr } from "../storage/str";
import { callSpecial } from "./call";
import { collect } from "./iterate";
import { sortItems } from "./sort";

export type Name = string | Borrowed<PyStr>;

function nameObject(py: Python, name: Name): PyStr {
  return typeof name === "string" ? py.intern(name) : name;
}

function nameText(name: Name): string {
  return typeof name === "string" ? name : name.text;
}

export function attributeName(py: Python, name: Borrowed): PyStr {
  if (name instanceof PyStr) return name;
  throw py.error("TypeError", `attribute name must be string, not '${name.typeName}'`);
}

/** The error for a lookup that has found nothing. */
export function noAttribute(object: Borrowed, name: string, message?: string): PyError {
  const { py } = object;
  py.hooks.missingAttribute?.(object, name);
  const error = py.error("AttributeError", message ?? `'${object.typeName}' object has no attribute '${name}'`);
  if (py.minor >= 10) {
    error.exception.setAttribute("name", py.str(name));
    error.exception.setAttribute("obj", object);
  }
  return error;
}

export function getAttr(object: Borrowed, name: Name): Task<Bound> {
  const { py, type } = object;
  return py.scope(() => {
    const slot = type.slot("tp_getattro") ?? type.slot("tp_getattr");
    if (!slot) throw noAttribute(object, nameText(name));
    return slot(py, object, nameObject(py, name));
  });
}

export function optionalAttr(object: Borrowed, name: Name): Task<Bound | undefined> {
  return unless(object.py, "AttributeError", getAttr(object, name));
}

export function setAttr(object: Borrowed, name: Name, value: Borrowed | undefined): Task<void> {
  const { py, type } = object;
  return py.scope(() => {
    const slot = type.slot("tp_setattro") ?? type.slot("tp_setattr");
    if (slot) return slot(py, object, nameObject(py, name), value);
    const has = type.slot("tp_getattro") || type.slot("tp_getattr") ? "only read-only" : "no";
    throw py.error(
      "TypeError",
      `'${type.name}' object has ${has} attributes (${value ? "assign to" : "del"} .${nameText(name)})`,
    );
  });
}

/** Applies `__get__`, if `found` has one. */
export function bindDescriptor(found: Borrowed, instance: Borrowed | undefined, owner: Borrowed): Task<Bound> {
  const { py } = found;
  return py.scope(() => found.type.slot("tp_descr_get")?.(py, py.hold(found), instance, owner) ?? found);
}

/** A special method, looked for in the class alone, and bound. */
export function* lookupSpecial(object: Borrowed, name: string): Task<Bound | undefined> {
  const found = object.type.lookup(name);
  return found && (yield* bindDescriptor(found, object, object.type));
}

export function hasInstanceDict(object: Borrowed): boolean {
  return object.type.dictOffset !== 0 || object.type.hasFlag(TypeFlag.MANAGED_DICT);
}

/** The `__dict__` as it is now, which may be not yet made. */
export function existingDict(object: Borrowed): Borrowed<PyDict> | undefined {
  const offset = object.type.dictOffset;
  return offset > 0 ? object.py.load(object.address + offset)?.downcast(PyDict) : object.managedDict;
}

export function setInstanceDict(object: Borrowed, dict: Borrowed<PyDict> | undefined): void {
  const offset = object.type.dictOffset;
  if (offset > 0) {
    object.py.store(object.address + offset, dict);
    return;
  }
  dict?.incref();
  if (object.managedDict) object.py.adopt(object.managedDict);
  object.managedDict = dict;
  object.header.noteChange();
}

function ensureDict(object: PyAny): PyDict | undefined {
  const existing = existingDict(object);
  if (existing || !hasInstanceDict(object)) return existing;
  const { py, type } = object;
  const dict = py.dict();
  dict.inline =
    py.minor >= 11 && type.fromPython && type.mro.every((base) => base.fromPython || base === py.types.object);
  setInstanceDict(object, dict);
  py.steal(dict).dropCount();
  return dict;
}

/** The `__dict__`, made if need be; undefined if the type has none. */
export function instanceDict(object: Borrowed): Borrowed<PyDict> | undefined {
  const dict = ensureDict(object);
  if (dict) dict.inline = false;
  return dict;
}

export function genericGetAttr(object: Borrowed, name: Name): Task<Bound> {
  return object.py.scope(() => genericGetSlot(object.py, object, name));
}

export function genericGetSlot(py: Python, object: PyAny, name: Name): Maybe<PyAny> {
  const text = nameText(name);
  const { type } = object;
  if (type.mro.length === 0) return readyThenGet(object, name);
  const found = type.lookup(text);
  const get = found?.type.slot("tp_descr_get");
  if (!found || !get || found.type.slotPointer("tp_descr_set") === 0) {
    const own = existingDict(object)?.getString(text);
    if (own) return own;
  }
  if (!found) throw noAttribute(object, text);
  return get ? get(py, py.hold(found), object, type) : found;
}

/** Old extensions leave `PyType_Ready` to the first lookup. */
function* readyThenGet(object: PyAny, name: Name): Task<PyAny> {
  yield* readyType(object.type);
  return yield* genericGetAttr(object, name);
}

export function genericSetSlot(py: Python, object: PyAny, name: Name, value: PyAny | undefined): Maybe<void> {
  const text = nameText(name);
  const found = object.type.lookup(text);
  const set = found?.type.slot("tp_descr_set");
  if (found && set) return set(py, py.hold(found), object, value);
  const dict = ensureDict(object);
  if (!dict) {
    if (found) throw py.error("AttributeError", `'${object.typeName}' object attribute '${text}' is read-only`);
    const plain =
      py.minor < 13 || object.type.slotPointer("tp_setattro") !== py.types.object.slotPointer("tp_setattro");
    const reason = plain ? "" : " and no __dict__ for setting new attributes";
    throw noAttribute(object, text, `'${object.typeName}' object has no attribute '${text}'${reason}`);
  }
  if (value) dict.setString(text, value);
  else if (!dict.deleteString(text)) throw noAttribute(object, text, py.minor < 11 ? text : undefined);
}

export function dir(object: Borrowed): Task<Bound<PyList>> {
  const { py } = object;
  return py.scope(function* () {
    const names = yield* callSpecial(object, "__dir__");
    if (!names) throw py.error("TypeError", "object does not provide __dir__");
    return py.list(yield* sortItems(py, yield* collect(names)));
  });
}
