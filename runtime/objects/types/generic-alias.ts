// `types.GenericAlias` and `types.UnionType`, without the substitution of type variables or unpacking.
import { type Task, Unsupported } from "../../machine";
import {
  call,
  checkPositional,
  classMethod,
  compare,
  type Defined,
  defineType,
  type Field,
  genericGetAttr,
  getAttr,
  hash,
  isInstance,
  isSubclass,
  type Method,
  noArgs,
  oneArg,
  optionalAttr,
  PyAny,
  PyList,
  PyTuple,
  PyType,
  type Python,
  reprText,
  setAttr,
  strText,
} from "../core";

class PyGenericAlias extends PyAny {
  readonly origin: Field = this.field();
  readonly args: Field<PyTuple> = this.field();
}

/** Every other attribute is the origin's. */
const OWN_ATTRIBUTES = /^__(origin|args|mro_entries|reduce|reduce_ex|bases|copy|deepcopy)__$/;
const UNMODELLED_ATTRIBUTES = /^__(parameters|unpacked|typing_unpacked_tuple_args)__$/;

function refuse(what: string): never {
  throw new Unsupported(`${what} a \`types.GenericAlias\` is not modelled`);
}

function* describe(item: PyAny): Task<string> {
  const { py } = item;
  if (item === py.Ellipsis) return "...";
  if (item instanceof PyList && py.minor >= 12) return `[${(yield* describeAll(item.items())).join(", ")}]`;
  if ((yield* optionalAttr(item, "__origin__")) && (yield* optionalAttr(item, "__args__")))
    return yield* reprText(item);
  const name = yield* optionalAttr(item, "__qualname__");
  const module = name && (yield* optionalAttr(item, "__module__"));
  if (!name || !module || module === py.None) return yield* reprText(item);
  const prefix = yield* strText(module);
  return `${prefix === "builtins" ? "" : `${prefix}.`}${yield* strText(name)}`;
}

function* describeAll(items: readonly PyAny[]): Task<string[]> {
  const parts: string[] = [];
  for (const item of items) parts.push(yield* describe(item));
  return parts;
}

export const GENERIC_ALIAS: Defined<PyGenericAlias> = defineType<PyGenericAlias>({
  name: "types.GenericAlias",
  storage: PyGenericAlias,
  gc: true,
  weakrefs: true,
  slots: {
    tp_new(py, _type, args, kwargs) {
      const [origin, parameters] = checkPositional(py, "GenericAlias", args, 2, 2, kwargs);
      return newGenericAlias(origin, parameters);
    },
    *tp_repr(py, self) {
      const origin = yield* describe(self.origin.value);
      const parts = yield* describeAll(self.args.value.items());
      return py.str(`${origin}[${parts.length === 0 ? "()" : parts.join(", ")}]`);
    },
    *tp_hash(_, self) {
      return (yield* hash(self.origin.value)) ^ (yield* hash(self.args.value));
    },
    *tp_richcompare(py, self, other, op) {
      if (!(other instanceof PyGenericAlias) || (op !== "==" && op !== "!=")) return py.NotImplemented;
      const same =
        (yield* compare(self.origin.value, other.origin.value, "==")) &&
        (yield* compare(self.args.value, other.args.value, "=="));
      return py.bool(same === (op === "=="));
    },
    *tp_call(py, self, args, kwargs) {
      const made = yield* call(self.origin.value, args, kwargs);
      try {
        yield* setAttr(made, "__orig_class__", self);
      } catch (error) {
        py.caught(error, "AttributeError", "TypeError");
      }
      return made;
    },
    tp_getattro(py, self, name) {
      if (UNMODELLED_ATTRIBUTES.test(name.text)) refuse(`\`${name.text}\` of`);
      const isOwn = OWN_ATTRIBUTES.test(name.text) || (name.text === "__class__" && py.minor >= 11);
      return isOwn ? genericGetAttr(self, name) : getAttr(self.origin.value, name);
    },
    tp_iter: () => refuse("unpacking"),
    mp_subscript: () => refuse("subscripting"),
    nb_or: unite,
  },
  getsets: {
    __origin__: { get: (_, self) => self.origin.value },
    __args__: { get: (_, self) => self.args.value },
  },
  methods: {
    __mro_entries__: oneArg((py, self) => py.tuple([self.origin.value])),
    __reduce__: noArgs((py, self) => py.tuple([self.type, py.tuple([self.origin.value, self.args.value])])),
    __instancecheck__: oneArg((py) => {
      throw py.error("TypeError", "isinstance() argument 2 cannot be a parameterized generic");
    }),
    __subclasscheck__: oneArg((py) => {
      throw py.error("TypeError", "issubclass() argument 2 cannot be a parameterized generic");
    }),
    __dir__: noArgs(() => refuse("`dir` of")),
  },
});

export function newGenericAlias(origin: PyAny, args: PyAny): PyAny {
  const { py } = origin;
  const alias = py.create(GENERIC_ALIAS);
  alias.origin.set(origin);
  alias.args.set(args instanceof PyTuple ? args : py.tuple([args]));
  return alias;
}

/** The `__class_getitem__` of a built-in container. */
export const CLASS_GETITEM: Method = classMethod(oneArg((_py, type, args) => newGenericAlias(type, args)));

class PyUnion extends PyAny {
  readonly args: Field<PyTuple> = this.field();
}

function* isAmong(item: PyAny, items: readonly PyAny[]): Task<boolean> {
  for (const other of items) {
    if (other === item || (other instanceof PyGenericAlias && (yield* compare(other, item, "==")))) return true;
  }
  return false;
}

/** `left | right`, between types. */
export function* unite(py: Python, left: PyAny, right: PyAny): Task<PyAny> {
  const parts = [left, right].flatMap((part) =>
    part instanceof PyUnion ? part.args.value.items() : [part === py.None ? part.type : part],
  );
  const areTypes = parts.every((part) => part instanceof PyType || part instanceof PyGenericAlias);
  if (py.minor < 10 || !areTypes) return py.NotImplemented;
  const distinct: PyAny[] = [];
  for (const part of parts) if (!(yield* isAmong(part, distinct))) distinct.push(part);
  if (distinct.length === 1) return distinct[0] ?? left;
  const union = py.create(UNION);
  union.args.set(py.tuple(distinct));
  return union;
}

export const UNION: Defined<PyUnion> = defineType<PyUnion>({
  name: "types.UnionType",
  storage: PyUnion,
  gc: true,
  slots: {
    *tp_repr(py, self) {
      const parts = self.args.value.items().map((part) => (part === py.None.type ? py.None : part));
      return py.str((yield* describeAll(parts)).join(" | "));
    },
    *tp_hash(py, self) {
      return yield* hash(yield* call(py.types.frozenset, [self.args.value]));
    },
    *tp_richcompare(py, self, other, op) {
      if (!(other instanceof PyUnion) || (op !== "==" && op !== "!=")) return py.NotImplemented;
      const theirs = other.args.value.items();
      let same = theirs.length === self.args.value.length;
      for (const part of self.args.value.items()) same &&= yield* isAmong(part, theirs);
      return py.bool(same === (op === "=="));
    },
    nb_or: unite,
  },
  getsets: { __args__: { get: (_, self) => self.args.value } },
  methods: {
    __instancecheck__: oneArg(function* (py, self, instance) {
      return py.bool(yield* isInstance(instance, self.args.value));
    }),
    __subclasscheck__: oneArg(function* (py, self, derived) {
      return py.bool(yield* isSubclass(derived, self.args.value));
    }),
  },
});
