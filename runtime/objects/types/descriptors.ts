// `property`, `classmethod`, `staticmethod` and `super`.
import type { Task } from "../../machine/task";
import { bindArguments, checkPositional } from "../classes/arguments";
import { defineType, type GetSet, type Method, oneArg, positional, type TypeDefinition } from "../classes/definition";
import { genericNew } from "../classes/runtime-functions";
import type { Slots } from "../classes/slots";
import { type Field, PyAny, settle } from "../object";
import { bindDescriptor, genericGetSlot, instanceDict, optionalAttr, setAttr } from "../protocols/attribute";
import { call } from "../protocols/call";
import { isTrue } from "../protocols/compare";
import { reprText } from "../protocols/text";
import type { Python } from "../python";
import { newMethod, PyWrapper } from "../storage/callables";
import { PyType } from "../storage/type";

const ACCESSORS = ["fget", "fset", "fdel"] as const;
type Accessor = (typeof ACCESSORS)[number];

class PyProperty extends PyAny {
  readonly fget: Field = this.field();
  readonly fset: Field = this.field();
  readonly fdel: Field = this.field();
  readonly doc: Field = this.field();
  readonly name: Field = this.field();
  docIsGetters = false;
}

function* accessorOf(property: PyProperty, accessor: Accessor, instance: PyAny): Task<PyAny> {
  const { py } = property;
  const func = property[accessor].get();
  if (func) return py.hold(func);
  const given = py.minor >= 10 ? property.name.get() : undefined;
  const name = given ? ` ${yield* reprText(given)}` : "";
  const lacks = { fget: "getter", fset: "setter", fdel: "deleter" }[accessor];
  const older = { fget: "unreadable attribute", fset: "can't set attribute", fdel: "can't delete attribute" }[accessor];
  throw py.error(
    "AttributeError",
    py.minor >= 11 ? `property${name} of '${instance.type.qualifiedName}' object has no ${lacks}` : older + name,
  );
}

function replacing(accessor: Accessor): Method<PyProperty> {
  return oneArg(function* (py, self, func) {
    const accessors = ACCESSORS.map((name) => (name === accessor ? func : (self[name].get() ?? py.None)));
    const copy = yield* call(self.type, [...accessors, (self.docIsGetters ? undefined : self.doc.get()) ?? py.None]);
    copy.downcast(PyProperty)?.name.set(self.name.get());
    return copy;
  });
}

function abstractness<S>(parts: (self: S) => (PyAny | undefined)[]): GetSet<S> {
  return {
    *get(py, self) {
      for (const part of parts(self)) {
        const flag = part && (yield* optionalAttr(part, "__isabstractmethod__"));
        if (flag && (yield* isTrue(flag))) return py.True;
      }
      return py.False;
    },
  };
}

export const PROPERTY = defineType<PyProperty>({
  name: "property",
  storage: PyProperty,
  gc: true,
  subclassable: true,
  slots: {
    tp_new: genericNew,
    tp_clear: (_py, self) => self.doc.set(undefined),
    *tp_init(py, self, args, kwargs) {
      const given = bindArguments(py, "property", [...ACCESSORS, "doc"], 0, args, kwargs).map((value) =>
        value === py.None ? undefined : value,
      );
      for (const [i, name] of ACCESSORS.entries()) self[name].set(given[i]);
      const doc = given[3] ?? (given[0] && (yield* optionalAttr(given[0], "__doc__")));
      self.docIsGetters = !given[3];
      self.doc.set(doc);
      // The `__doc__` of a subclass would hide it.
      if (doc && self.type !== py.types.property) instanceDict(self)?.setString("__doc__", doc);
    },
    *tp_descr_get(py, self, instance) {
      return !instance || instance === py.None
        ? self
        : yield* call(yield* accessorOf(self, "fget", instance), [instance]);
    },
    *tp_descr_set(_py, self, instance, value) {
      yield* call(yield* accessorOf(self, value ? "fset" : "fdel", instance), value ? [instance, value] : [instance]);
    },
  },
  methods: {
    getter: replacing("fget"),
    setter: replacing("fset"),
    deleter: replacing("fdel"),
    __set_name__: { ...positional<PyProperty, 2>(2, 2, (_py, self, [, name]) => self.name.set(name)), since: 10 },
  },
  getsets: {
    fget: { get: (py, self) => self.fget.get() ?? py.None },
    fset: { get: (py, self) => self.fset.get() ?? py.None },
    fdel: { get: (py, self) => self.fdel.get() ?? py.None },
    __doc__: { get: (py, self) => self.doc.get() ?? py.None, set: (_py, self, value) => self.doc.set(value) },
    __isabstractmethod__: abstractness((self) => ACCESSORS.map((name) => self[name].get())),
  },
});

function wrapperType(name: string, slots: Slots<PyWrapper>): TypeDefinition {
  const wrapped: GetSet<PyWrapper> = { get: (py, self) => self.wrapped.get() ?? py.None };
  return defineType<PyWrapper>({
    name,
    storage: PyWrapper,
    gc: true,
    dict: true,
    subclassable: true,
    getsets: {
      __func__: wrapped,
      __wrapped__: wrapped,
      __isabstractmethod__: abstractness((self) => [self.wrapped.get()]),
    },
    slots: {
      ...slots,
      tp_new: genericNew,
      *tp_init(py, self, args, kwargs) {
        const [func] = checkPositional(py, name, args, 1, 1, kwargs);
        self.wrapped.set(func);
        for (const attribute of py.minor >= 10 ? ["__module__", "__name__", "__qualname__", "__doc__"] : []) {
          const value = yield* optionalAttr(func, attribute);
          if (value) yield* setAttr(self, attribute, value);
        }
      },
      *tp_repr(py, self) {
        return py.str(`<${name}(${yield* reprText(self.wrapped.get() ?? py.None)})>`);
      },
    },
  });
}

function unwrap({ wrapped, py }: PyWrapper, kind: string): PyAny {
  const func = wrapped.get();
  if (!func) throw py.error("RuntimeError", `uninitialized ${kind} object`);
  return func;
}

export const CLASSMETHOD = wrapperType("classmethod", {
  tp_descr_get(py, self, instance, given) {
    const func = unwrap(self, "classmethod");
    const owner = given ?? instance?.type ?? py.None;
    // Until 3.13 a class method may wrap another descriptor.
    return py.minor < 13 && func.type.slot("tp_descr_get")
      ? bindDescriptor(func, owner, owner)
      : newMethod(func, owner);
  },
});

export const STATICMETHOD = wrapperType("staticmethod", {
  tp_descr_get: (_py, self) => unwrap(self, "staticmethod"),
  tp_call(py, self, args, kwargs) {
    if (py.minor < 10) throw py.error("TypeError", "'staticmethod' object is not callable");
    return call(unwrap(self, "staticmethod"), args, kwargs);
  },
});

class PySuper extends PyAny {
  readonly thisClass: Field<PyType> = this.field();
  readonly self: Field = this.field();
  /** The class whose MRO is searched. */
  readonly selfClass: Field<PyType> = this.field();
}

function* startingClass(py: Python, type: PyType, self: PyAny): Task<PyType> {
  if (self instanceof PyType && self.isSubtype(type)) return self;
  if (self.type.isSubtype(type)) return self.type;
  const claimed = yield* optionalAttr(self, "__class__");
  if (claimed instanceof PyType && claimed.isSubtype(type)) return claimed;
  const given = self instanceof PyType ? `type ${self.name}` : `instance of ${self.typeName}`;
  const complaint =
    py.minor >= 13
      ? `(${given}) is not an instance or subtype of type (${type.name}).`
      : "must be an instance or subtype of type";
  throw py.error("TypeError", `super(type, obj): obj ${complaint}`);
}

export const SUPER = defineType<PySuper>({
  name: "super",
  storage: PySuper,
  gc: true,
  subclassable: true,
  slots: {
    tp_new: genericNew,
    *tp_init(py, proxy, args, kwargs) {
      checkPositional(py, "super()", args, 0, 2, kwargs);
      const [type, self] = args.length > 0 ? args : yield* settle(py.hooks.implicitSuper?.() ?? []);
      if (!type) throw py.error("RuntimeError", "super(): no arguments");
      if (!(type instanceof PyType))
        throw py.error(
          "TypeError",
          `super() argument 1 must be ${py.minor >= 11 ? "a " : ""}type, not ${type.typeName}`,
        );
      proxy.thisClass.set(type);
      if (!self || self === py.None) return;
      proxy.selfClass.set(yield* startingClass(py, type, self));
      proxy.self.set(self);
    },
    tp_getattro(py, proxy, name) {
      const start = name.text === "__class__" ? undefined : proxy.selfClass.get();
      for (const type of start?.mro.slice(start.mro.indexOf(proxy.thisClass.value) + 1) ?? []) {
        const found = type.dict.getString(name.text);
        if (found && start)
          return bindDescriptor(found, proxy.self.get() === start ? undefined : proxy.self.get(), start);
      }
      return genericGetSlot(py, proxy, name);
    },
    tp_descr_get: (py, proxy, instance) =>
      !instance || instance === py.None || proxy.self.get()
        ? proxy
        : call(proxy.type, [proxy.thisClass.value, instance]),
    tp_repr(py, { thisClass, selfClass }) {
      const self = selfClass.get() ? `<${selfClass.value.name} object>` : "NULL";
      return py.str(`<super: <class '${thisClass.get()?.name ?? "NULL"}'>, ${self}>`);
    },
  },
  getsets: {
    __thisclass__: { get: (py, proxy) => proxy.thisClass.get() ?? py.None },
    __self__: { get: (py, proxy) => proxy.self.get() ?? py.None },
    __self_class__: { get: (py, proxy) => proxy.selfClass.get() ?? py.None },
  },
});
