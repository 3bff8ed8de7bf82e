// `types.GenericAlias`, without type variables, unions or unpacking.
import { type Task, Unsupported } from "../../machine";
import {
  call,
  compare,
  defineType,
  type Field,
  genericGetAttr,
  getAttr,
  hash,
  noArgs,
  oneArg,
  optionalAttr,
  PyAny,
  PyList,
  PyTuple,
  reprText,
  setAttr,
  strText,
} from "../core";

class PyGenericAlias extends PyAny {
  readonly origin: Field = this.field();
  readonly args: Field<PyTuple> = this.field();
}

/** Every other attribute is the origin's. */
const OWN_ATTRIBUTES = ["__origin__", "__args__", "__mro_entries__", "__reduce__", "__reduce_ex__"];
const UNMODELLED_ATTRIBUTES = /^__(parameters|unpacked|typing_unpacked_tuple_args|bases|copy|deepcopy)__$/;

function refuse(what: string): never {
  throw new Unsupported(`${what} a \`types.GenericAlias\` is not modelled`);
}

function* describe(item: PyAny): Task<string> {
  const { py } = item;
  if (item === py.Ellipsis) return "...";
  if (item instanceof PyList) refuse("showing a list inside");
  if ((yield* optionalAttr(item, "__origin__")) && (yield* optionalAttr(item, "__args__")))
    return yield* reprText(item);
  const name = yield* optionalAttr(item, "__qualname__");
  const module = name && (yield* optionalAttr(item, "__module__"));
  if (!name || !module || module === py.None) return yield* reprText(item);
  const prefix = yield* strText(module);
  return `${prefix === "builtins" ? "" : `${prefix}.`}${yield* strText(name)}`;
}

export const GENERIC_ALIAS = defineType<PyGenericAlias>({
  name: "types.GenericAlias",
  storage: PyGenericAlias,
  gc: true,
  weakrefs: true,
  slots: {
    tp_new: () => refuse("calling the type of"),
    *tp_repr(py, self) {
      const origin = yield* describe(self.origin.value);
      const parts: string[] = [];
      for (const item of self.args.value.items()) parts.push(yield* describe(item));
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
      const isOwn = OWN_ATTRIBUTES.includes(name.text) || (name.text === "__class__" && py.minor >= 11);
      return isOwn ? genericGetAttr(self, name) : getAttr(self.origin.value, name);
    },
    tp_iter: () => refuse("unpacking"),
    mp_subscript: () => refuse("subscripting"),
    nb_or: () => refuse("a union with"),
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
