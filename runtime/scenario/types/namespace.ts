import {
  type Bound,
  defineType,
  instanceDict,
  noArgs,
  PyAny,
  type PyDict,
  type Python,
  reprText,
  richCompare,
  strText,
  type TypeDefinition,
  updateDict,
} from "../../objects";

class PyNamespace extends PyAny {}

function attributesOf(namespace: PyAny): PyDict {
  return instanceDict(namespace) ?? namespace.py.dict();
}

export const NAMESPACE: TypeDefinition = defineType<PyNamespace>({
  name: "types.SimpleNamespace",
  storage: PyNamespace,
  gc: true,
  dict: true,
  subclassable: true,
  unhashable: true,
  slots: {
    tp_new: (py, type) => py.heap.create(PyNamespace, type),
    *tp_init(py, self, [initial], kwargs) {
      if (initial && py.minor < 13) throw py.error("TypeError", "no positional arguments expected");
      if (initial) yield* updateDict(attributesOf(self), initial);
      for (const [name, value] of kwargs ?? []) attributesOf(self).setString(name, value);
    },
    *tp_repr(py, self) {
      const name = self.type === py.typeOf(NAMESPACE) ? "namespace" : self.typeName;
      const { printing } = py.thread;
      if (printing.has(self)) return py.str(`${name}(...)`);
      printing.add(self);
      try {
        const shown = [];
        for (const [key, value] of attributesOf(self).copy().entries()) {
          shown.push(`${yield* strText(key)}=${yield* reprText(value)}`);
        }
        return py.str(`${name}(${shown.join(", ")})`);
      } finally {
        printing.delete(self);
      }
    },
    tp_richcompare: (py, self, other, op) =>
      other instanceof PyNamespace && (op === "==" || op === "!=")
        ? richCompare(attributesOf(self), attributesOf(other), op)
        : py.NotImplemented,
  },
  methods: { __reduce__: noArgs((py, self) => py.tuple([self.type, py.emptyTuple, attributesOf(self)])) },
});

export function newNamespace(py: Python, attributes: Readonly<Record<string, PyAny>>): Bound {
  const namespace = py.create(NAMESPACE);
  for (const [name, value] of Object.entries(attributes)) attributesOf(namespace).setString(name, value);
  return namespace;
}
