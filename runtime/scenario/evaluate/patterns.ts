// Instructions of the `match` statement.

import { type Task, Unsupported } from "../../machine";
import {
  call,
  contains,
  getAttr,
  isInstance,
  isSubclass,
  length,
  newSet,
  optionalAttr,
  type PyAny,
  PyStr,
  PyTuple,
  PyType,
  reprText,
  setItem,
  TypeFlag,
  updateDict,
} from "../../objects";
import { plural } from "../../report";
import type { Operands } from "../compile/code";
import { known } from "./data";
import type { Frame } from "./frame";
import type { Handlers } from "./handler";

/** Sequences whose models lack the flag. */
const SEQUENCES = ["builtins.range", "builtins.memoryview", "array.array", "collections.deque"];
/** In `int(n)`, the one positional pattern is matched against the subject itself. */
const SELF_MATCHING = [
  "bytearray",
  "bytes",
  "dict",
  "float",
  "frozenset",
  "int",
  "list",
  "set",
  "str",
  "tuple",
] as const;

function* isOfKind(type: PyType, kind: Operands["matchKind"]): Task<boolean> {
  const { py } = type;
  if (type.hasFlag(kind === "Sequence" ? TypeFlag.SEQUENCE : TypeFlag.MAPPING)) return true;
  const labels = type.mro.map((base) => `${base.moduleName ?? "builtins"}.${base.shortName}`);
  if (labels.some((label) => SEQUENCES.includes(label))) return kind === "Sequence";
  // Registering with the abstract class sets the flag, unless the type is immutable.
  const abstract = py.modules.getString("collections.abc");
  const isText = [py.types.str, py.types.bytes, py.types.bytearray].some((text) => type.mro.includes(text));
  if (!abstract || isText || type.hasFlag(TypeFlag.IMMUTABLETYPE)) return false;
  return yield* isSubclass(type, yield* getAttr(abstract, kind));
}

function* valuesForKeys(subject: PyAny, keys: readonly PyAny[]): Task<PyAny> {
  const { py } = subject;
  if (keys.length === 0) return py.tuple([]);
  const get = yield* getAttr(subject, "get");
  const [seen, absent] = [yield* newSet(py), yield* call(py.types.object, [])];
  const values = [];
  for (const key of keys) {
    if (yield* contains(seen, key)) {
      throw py.error("ValueError", `mapping pattern checks duplicate key (${yield* reprText(key)})`);
    }
    yield* seen.add(key);
    const value = yield* call(get, [key, absent]);
    if (value === absent) return py.None;
    values.push(value);
  }
  return py.tuple(values);
}

/** The attributes that positional patterns stand for; `undefined` stands for the subject. */
function* positionalNames(cls: PyType, count: number): Task<(string | undefined)[]> {
  const { py } = cls;
  if (count === 0) return [];
  const listed = yield* optionalAttr(cls, "__match_args__");
  if (listed && listed.type !== py.types.tuple) {
    throw py.error("TypeError", `${cls.name}.__match_args__ must be a tuple (got ${listed.typeName})`);
  }
  const matchesSelf = SELF_MATCHING.some((name) => cls.mro.includes(py.types[name]));
  const names = listed ? known(listed, PyTuple).items() : matchesSelf ? [undefined] : [];
  if (names.length < count) {
    const allowed = plural(names.length, "positional sub-pattern");
    throw py.error("TypeError", `${cls.name}() accepts ${allowed} (${count} given)`);
  }
  return names.slice(0, count).map((name) => {
    if (!name || name instanceof PyStr) return name?.text;
    throw py.error("TypeError", `__match_args__ elements must be strings (got ${name.typeName})`);
  });
}

function* attributesOf(frame: Frame, { positional, keywords }: Operands["matchClass"]): Task<PyAny> {
  const { py } = frame;
  const [subject, cls] = frame.takePair();
  if (!(cls instanceof PyType)) {
    throw py.error("TypeError", `called match pattern must be a ${py.minor >= 12 ? "class" : "type"}`);
  }
  if (!(yield* isInstance(subject, cls))) return py.None;
  const names = [...(yield* positionalNames(cls, positional)), ...keywords];
  const values = [];
  for (const [at, name] of names.entries()) {
    if (names.indexOf(name) !== at) {
      throw py.error("TypeError", `${cls.name}() got multiple sub-patterns for attribute '${name}'`);
    }
    const value = name === undefined ? subject : yield* optionalAttr(subject, name);
    if (!value) return py.None;
    values.push(value);
  }
  return py.tuple(values);
}

export const PATTERNS = {
  beginMatch({ py }) {
    if (py.minor < 10) throw new Unsupported("the `match` statement needs Python 3.10 or later");
  },
  *length(frame) {
    frame.push(frame.py.int(yield* length(frame.peek())));
  },
  *matchKind(frame, kind) {
    frame.push(frame.py.bool(yield* isOfKind(frame.peek().type, kind)));
  },
  *matchKeys(frame) {
    frame.push(yield* valuesForKeys(frame.peek(2), known(frame.peek(), PyTuple).items()));
  },
  *matchClass(frame, shape) {
    frame.push(yield* attributesOf(frame, shape));
  },
  *withoutKeys(frame) {
    const [subject, keys] = frame.takePair();
    const rest = frame.py.dict();
    yield* updateDict(rest, subject);
    for (const key of known(keys, PyTuple).items()) yield* setItem(rest, key, undefined);
    frame.push(rest);
  },
} satisfies Partial<Handlers>;
