// Modules and capsules: the two built-in types that call back into C as they die.
import { callPointer, type Task } from "../../machine/task";
import type { Address } from "../../machine/value";
import { bindArguments } from "../classes/arguments";
import { slotAt } from "../classes/c-slots";
import { defineType, noArgs } from "../classes/definition";
import { builtinDealloc, builtinReferents } from "../lifetime/dealloc";
import { type PyAny, settle } from "../object";
import { genericGetSlot, noAttribute, setInstanceDict } from "../protocols/attribute";
import { call } from "../protocols/call";
import { addressText, reprText } from "../protocols/text";
import type { Python } from "../python";
import { PyCapsule } from "../storage/capsule";
import { initialiseModule, PyModule } from "../storage/module";
import { PyStr } from "../storage/str";
import { clearWeakRefs } from "../storage/weakref";

/** A hook of the module's definition. None is called before the state that it would use exists. */
function hookOf({ py, definition, state }: PyModule, name: "m_traverse" | "m_clear" | "m_free"): Address {
  if (definition === 0) return 0;
  const read = (field: string): number =>
    py.memory.readInt(definition + py.layout.offset("PyModuleDef", field), 8, true);
  return read("m_size") <= 0 || state !== 0 ? read(name) : 0;
}

function* getModuleAttribute(py: Python, self: PyModule, name: PyStr): Task<PyAny> {
  const isKnown = self.dict.getString(name.text) ?? self.type.lookup(name.text);
  if (isKnown) return yield* settle(genericGetSlot(py, self, name));
  const fallback = self.dict.getString("__getattr__");
  if (fallback) return yield* call(py.hold(fallback), [name]);
  throw noAttribute(
    self,
    name.text,
    `module ${self.name === undefined ? "" : `'${self.name}' `}has no attribute '${name.text}'`,
  );
}

export const MODULE = defineType<PyModule>({
  name: "module",
  storage: PyModule,
  basicsize: (py) => py.layout.size + 40,
  gc: true,
  dict: true,
  weakrefs: true,
  subclassable: true,
  slots: {
    tp_new: (py, type) => py.heap.allocate(type),
    tp_getattro: getModuleAttribute,
    tp_init(py, self, args, kwargs) {
      const [name, doc] = bindArguments(py, "module", ["name", "doc"], 1, args, kwargs);
      if (!(name instanceof PyStr))
        throw py.error("TypeError", `module() argument 'name' must be str, not ${name.typeName}`);
      initialiseModule(self, name, doc ?? py.None);
    },
    *tp_repr(py, { dict }) {
      const file = dict.getString("__file__");
      const name = yield* reprText(dict.getString("__name__") ?? py.str("?"));
      return py.str(`<module ${name}${file ? ` from ${yield* reprText(file)}` : ""}>`);
    },
    *tp_traverse(py, self) {
      const hook = hookOf(self, "m_traverse");
      const fromState = hook === 0 ? [] : yield* settle(slotAt(py, "tp_traverse", hook)(py, self));
      return [...fromState, ...builtinReferents(self, true)];
    },
    *tp_clear(_py, self) {
      const hook = self.refcount > 0 ? hookOf(self, "m_clear") : 0;
      if (hook !== 0) yield* callPointer(hook, self.address);
      setInstanceDict(self, undefined);
      self.clear();
    },
    *tp_dealloc(py, self) {
      py.collector.untrack(self);
      yield* clearWeakRefs(self);
      const hook = hookOf(self, "m_free");
      if (hook !== 0) yield* callPointer(hook, self.address);
      // State that has no code to clean it up is meant to last as long as the process, so what it holds is no leak.
      const isCleanedUp = hook !== 0 || hookOf(self, "m_clear") !== 0;
      const { state } = self;
      yield* builtinDealloc(py, self);
      if (isCleanedUp && state !== 0) py.memory.free(state);
    },
  },
  methods: {
    __dir__: noArgs((py, { dict }) => {
      const custom = dict.getString("__dir__");
      return custom ? call(custom) : py.list(dict.keys());
    }),
  },
});

export const CAPSULE = defineType<PyCapsule>({
  name: "PyCapsule",
  storage: PyCapsule,
  basicsize: (py) => py.layout.size + 32,
  slots: {
    tp_repr: (py, self) =>
      py.str(`<capsule object ${self.name === 0 ? "NULL" : `"${py.readText(self.name)}"`} at ${addressText(self)}>`),
    *tp_dealloc(py, self) {
      if (self.destructor !== 0) yield* callPointer(self.destructor, self.address);
      py.heap.free(self.address, "PyObject_Free");
    },
  },
});
