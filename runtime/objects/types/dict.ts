// `dict`, and the read-only view of a mapping.
import { Unsupported } from "../../machine/stop";
import type { Task } from "../../machine/task";
import { bindArguments, checkPositional } from "../classes/arguments";
import { classMethod, defineType, type Method, noArgs, positional, variadic } from "../classes/definition";
import { TypeFlag } from "../classes/flags";
import type { Arguments, Keywords } from "../classes/slots";
import type { PyAny } from "../object";
import { call, callMethod, callSpecial } from "../protocols/call";
import { compare, richCompare } from "../protocols/compare";
import { contains, getItem, isMapping, length, setItem, updateDict } from "../protocols/container";
import { forEach, iter } from "../protocols/iterate";
import { binaryOp } from "../protocols/number";
import { containerRepr, reprText, str } from "../protocols/text";
import type { Python } from "../python";
import { newWrapper, PyWrapper } from "../storage/callables";
import { PyDict } from "../storage/dict";
import { PySequence } from "../storage/sequence";
import { iterateDict, viewOf } from "./dict-views";
import { CLASS_GETITEM } from "./generic-alias";

function* update(py: Python, name: string, self: PyDict, args: Arguments, kwargs: Keywords | undefined): Task<void> {
  const [source] = checkPositional(py, name, args, 0, 1);
  if (source) yield* updateDict(self, source);
  for (const [key, value] of kwargs ?? []) self.setString(key, value);
}

/** Held, because the loop's body may change the dictionary. */
function heldEntries(dict: PyDict): [PyAny, PyAny][] {
  return dict.entries().map(([key, value]) => [dict.py.hold(key), dict.py.hold(value)]);
}

function* equal(left: PyDict, right: PyDict): Task<boolean> {
  if (left.size !== right.size) return false;
  for (const [key, value] of heldEntries(left)) {
    const theirs = yield* right.get(key);
    if (!theirs || !(yield* compare(value, left.py.hold(theirs), "=="))) return false;
  }
  return true;
}

function* subscript(py: Python, self: PyDict, key: PyAny): Task<PyAny> {
  const value = (yield* self.get(key)) ?? (yield* callSpecial(self, "__missing__", [key]));
  if (!value) throw py.error("KeyError", key);
  return value;
}

/** The bytes of CPython's table, which follow from the keys as long as none was ever removed. */
function tableSize(dict: PyDict): number {
  if (dict.py.minor < 11 || dict.hasShrunk) {
    throw new Unsupported("the size of a `dict` before Python 3.11, or of one that has lost a key, is not modelled");
  }
  if (dict.size === 0) return 0;
  const usable = (slots: number): number => Math.floor((2 * slots) / 3);
  let slots = 8;
  while (usable(slots) < dict.size) slots *= 2;
  const indexSize = slots < 2 ** 8 ? 1 : slots < 2 ** 16 ? 2 : 4;
  const entrySize = dict.keys().every((key) => key.type === dict.py.types.str) ? 16 : 24;
  return 32 + slots * indexSize + usable(slots) * entrySize;
}

export const DICT = defineType<PyDict>({
  name: "dict",
  storage: PyDict,
  struct: "PyDictObject",
  flags: TypeFlag.DICT_SUBCLASS | TypeFlag.MAPPING,
  gc: true,
  subclassable: true,
  unhashable: true,
  slots: {
    tp_new: (py, type) => (type === py.types.dict ? py.dict() : py.heap.allocate(type)),
    tp_init: (py, self, args, kwargs) => update(py, "dict", self, args, kwargs),
    tp_iter: (_py, self) => iterateDict(self, "keys", 1),
    mp_length: (_py, self) => self.size,
    mp_subscript: subscript,
    *mp_ass_subscript(py, self, key, value) {
      if (value) yield* self.set(key, value);
      else if (!(yield* self.delete(key))) throw py.error("KeyError", key);
    },
    *sq_contains(_py, self, key) {
      return (yield* self.get(key)) !== undefined;
    },
    tp_repr: (_py, self) =>
      containerRepr(self, "{...}", function* () {
        const parts: string[] = [];
        for (const [key, value] of heldEntries(self)) parts.push(`${yield* reprText(key)}: ${yield* reprText(value)}`);
        return `{${parts.join(", ")}}`;
      }),
    *tp_richcompare(py, self, other, op) {
      if (!(other instanceof PyDict) || (op !== "==" && op !== "!=")) return py.NotImplemented;
      return py.bool((yield* equal(self, other)) === (op === "=="));
    },
    *nb_or(py, left, right) {
      if (!(left instanceof PyDict && right instanceof PyDict)) return py.NotImplemented;
      const merged = left.copy();
      yield* updateDict(merged, right);
      return merged;
    },
    *nb_inplace_or(_py, self, other) {
      yield* updateDict(self, other);
      return self;
    },
  },
  methods: {
    __class_getitem__: CLASS_GETITEM,
    __sizeof__: noArgs((py, self) => py.int(self.type.basicsize + tableSize(self))),
    keys: noArgs((_py, self) => viewOf(self, "keys")),
    values: noArgs((_py, self) => viewOf(self, "values")),
    items: noArgs((_py, self) => viewOf(self, "items")),
    clear: noArgs((_py, self) => self.clear()),
    copy: noArgs((_py, self) => self.copy()),
    update: variadic((py, self, args, kwargs) => update(py, "update", self, args, kwargs)),
    setdefault: positional(1, 2, (py, self, [key, fallback]) => self.setDefault(key, fallback ?? py.None)),
    __reversed__: noArgs((_py, self) => iterateDict(self, "keys", -1)),
    get: positional(1, 2, function* (_py, self, [key, fallback]) {
      return (yield* self.get(key)) ?? fallback;
    }),
    pop: positional(1, 2, function* (py, self, [key, fallback]) {
      const value = (self.size > 0 ? yield* self.delete(key) : undefined) ?? fallback;
      if (!value) throw py.error("KeyError", key);
      return value;
    }),
    popitem: noArgs((py, self) => {
      const entry = self.popLast();
      if (!entry) throw py.error("KeyError", "popitem(): dictionary is empty");
      return py.tuple([entry.key, entry.value]);
    }),
    fromkeys: classMethod(
      positional(1, 2, function* (py, type, [keys, value]) {
        const dict = yield* call(type);
        yield* forEach(keys, (key) => setItem(dict, key, value ?? py.None));
        return dict;
      }),
    ),
  },
});

function forwarded(name: string): Method<PyWrapper> {
  return noArgs((_py, self) => callMethod(self.wrapped.value, name));
}

function unwrapped(object: PyAny): PyAny {
  return object instanceof PyWrapper && object.type === object.py.types.mappingproxy ? object.wrapped.value : object;
}

export function newMappingProxy(mapping: PyAny): PyAny {
  const { py } = mapping;
  if (isMapping(mapping) && !(mapping instanceof PySequence)) return newWrapper(py.types.mappingproxy, mapping);
  throw py.error("TypeError", `mappingproxy() argument must be a mapping, not ${mapping.typeName}`);
}

export const MAPPING_PROXY = defineType<PyWrapper>({
  name: "mappingproxy",
  storage: PyWrapper,
  flags: TypeFlag.MAPPING,
  gc: true,
  slots: {
    tp_new: (py, _type, args, kwargs) =>
      newMappingProxy(bindArguments(py, "mappingproxy", ["mapping"], 1, args, kwargs)[0]),
    tp_iter: (_py, self) => iter(self.wrapped.value),
    tp_str: (_py, self) => str(self.wrapped.value),
    tp_richcompare: (_py, self, other, op) => richCompare(self.wrapped.value, other, op),
    mp_length: (_py, self) => length(self.wrapped.value),
    mp_subscript: (_py, self, key) => getItem(self.wrapped.value, key),
    sq_contains: (_py, self, key) => contains(self.wrapped.value, key),
    nb_or: (_py, left, right) => binaryOp("|", unwrapped(left), unwrapped(right)),
    *tp_repr(py, self) {
      return py.str(`mappingproxy(${yield* reprText(self.wrapped.value)})`);
    },
  },
  methods: {
    ...Object.fromEntries(["keys", "values", "items", "copy", "__reversed__"].map((name) => [name, forwarded(name)])),
    get: positional(1, 2, (py, self, [key, fallback]) =>
      callMethod(self.wrapped.value, "get", [key, fallback ?? py.None]),
    ),
  },
});
