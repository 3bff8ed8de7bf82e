import { Unsupported } from "../../machine";
import {
  type Borrowed,
  type Bound,
  bindArguments,
  type Defined,
  defineType,
  type Field,
  type GetSet,
  newMethod,
  PyAny,
  PyDict,
  PyStr,
  PyTuple,
  type Storage,
} from "../../objects";
import type { Code } from "../compile/code";
import { bindCall } from "../evaluate/binding";
import { start } from "../evaluate/run";
import { Interpreter } from "../interpreter";
import { newCode, PyCode } from "./code";

/** Its fields are in the order in which CPython releases them. */
export class PyFunction extends PyAny {
  declare interpreter: Interpreter;
  declare code: Code;
  name = "";
  qualifiedName = "";
  readonly globals = this.field<PyDict>();
  readonly module = this.field<PyAny>();
  readonly defaults = this.field<PyTuple>();
  readonly keywordDefaults = this.field<PyDict>();
  readonly doc = this.field<PyAny>();
  readonly closure = this.field<PyTuple>();
  readonly annotations = this.field<PyDict>();
  readonly codeObject = this.field<PyCode>();
}

export function hexAddress(object: PyAny): string {
  return `0x${object.address.toString(16)}`;
}

export function textAttribute<S extends Record<K, string>, K extends string>(key: K, label: string): GetSet<S> {
  return {
    get: (py, self) => py.str(self[key]),
    set(py, self: Record<K, string>, value) {
      if (!(value instanceof PyStr)) throw py.error("TypeError", `${label} must be set to a string object`);
      self[key] = value.text;
    },
  };
}

/** `None` stands for an empty field. */
function optional<T extends PyAny>(
  select: (self: PyFunction) => Field<T>,
  storage: Storage<T>,
  complaint: string = "",
): GetSet<PyFunction> {
  return {
    get: (py, self) => select(self).get() ?? py.None,
    set(py, self, value) {
      const given = value === py.None ? undefined : value;
      if (given && !(given instanceof storage)) throw py.error("TypeError", complaint);
      select(self).set(given?.downcast(storage));
    },
  };
}

function madeOnDemand<T extends PyAny>(field: Field<T>, make: () => T): T {
  if (!field.get()) field.set(make());
  return field.value;
}

export const FUNCTION: Defined<PyFunction> = defineType<PyFunction>({
  name: "function",
  storage: PyFunction,
  gc: true,
  dict: true,
  weakrefs: true,
  slots: {
    tp_new(py, _type, args, kwargs) {
      const [code, globals, name, defaults, closure] = bindArguments(
        py,
        "function",
        ["code", "globals", "name", "argdefs", "closure"],
        2,
        args,
        kwargs,
      );
      if (!(code instanceof PyCode))
        throw py.error("TypeError", `function() argument 'code' must be code, not ${code.typeName}`);
      if (!(globals instanceof PyDict))
        throw py.error("TypeError", `function() argument 'globals' must be dict, not ${globals.typeName}`);
      const [wanted, cells] = [
        code.code.variables.filter(({ storage }) => storage === "free").length,
        closure?.downcast(PyTuple),
      ];
      if (wanted !== (cells?.length ?? 0))
        throw py.error(
          "ValueError",
          `${code.code.name} requires closure of length ${wanted}, not ${cells?.length ?? 0}`,
        );
      const made = newPyFunction(Interpreter.of(py), code.code, globals);
      made.name = name?.downcast(PyStr)?.text ?? made.name;
      made.defaults.set(defaults?.downcast(PyTuple));
      made.closure.set(cells);
      return made;
    },
    *tp_call(py, self, args, kwargs) {
      // Only the frame may hold the cells and the `*args` tuple, so they are made in a scope that ends first.
      return yield* start(yield* py.scope(() => bindCall(self, args, kwargs)));
    },
    tp_descr_get: (py, self, instance) => (instance && instance !== py.None ? newMethod(self, instance) : self),
    tp_repr: (py, self) => py.str(`<function ${self.qualifiedName} at ${hexAddress(self)}>`),
  },
  getsets: {
    __name__: textAttribute("name", "__name__"),
    __qualname__: textAttribute("qualifiedName", "__qualname__"),
    __doc__: optional((self) => self.doc, PyAny),
    __module__: optional((self) => self.module, PyAny),
    __defaults__: optional((self) => self.defaults, PyTuple, "__defaults__ must be set to a tuple object"),
    __kwdefaults__: optional((self) => self.keywordDefaults, PyDict, "__kwdefaults__ must be set to a dict object"),
    __annotations__: {
      ...optional((self) => self.annotations, PyDict, "__annotations__ must be set to a dict object"),
      get: (py, self) => madeOnDemand(self.annotations, () => py.dict()),
    },
    __globals__: { get: (_py, self) => self.globals.value },
    __closure__: { get: (py, self) => self.closure.get() ?? py.None },
    __code__: {
      get: (py, self) => madeOnDemand(self.codeObject, () => newCode(py, self.code)),
      set() {
        throw new Unsupported("assigning to `__code__` is not modelled");
      },
    },
  },
});

export function newPyFunction(interpreter: Interpreter, code: Code, globals: Borrowed<PyDict>): Bound<PyFunction> {
  const made = interpreter.py.create(FUNCTION);
  made.interpreter = interpreter;
  made.code = code;
  made.name = code.name;
  made.qualifiedName = code.qualifiedName;
  made.globals.set(globals);
  made.module.set(globals.getString("__name__"));
  made.doc.set(code.doc && interpreter.constants.get(code.doc));
  return made;
}
