// Slots that HPy lacks, whose special methods must check and rearrange their arguments as CPython's wrappers do.
import type { HelperNames } from "./helpers";

export interface ListedMethod {
  readonly name: string;
  /** `call` gives the call of the slot's function. `$` marks a handle to lend. */
  body(helpers: HelperNames, call: (given: readonly string[]) => string): readonly string[];
}

function raising({ adopt, context }: HelperNames, message: string): string {
  return `\treturn ${adopt}(${context}, PyErr_Format(PyExc_TypeError, "${message}"));`;
}

function assigning(name: string, target: "a name" | "an object", value: "$args[1]" | "NULL"): ListedMethod {
  return {
    name,
    body: (helpers, call) => {
      const { adopt, lend, context } = helpers;
      const isNoName = target === "a name" ? ` || !PyUnicode_Check(${lend}(${context}, args[0]))` : "";
      return [
        `if (nargs != ${value === "NULL" ? 1 : 2}${isNoName})`,
        raising(helpers, `${name} takes ${target}${value === "NULL" ? "" : " and a value"}`),
        `int status = ${call(["$self", "$args[0]", value])};`,
        `return ${adopt}(${context}, status < 0 ? NULL : (Py_INCREF(Py_None), Py_None));`,
      ];
    },
  };
}

const GET: ListedMethod = {
  name: "__get__",
  body: (helpers, call) => {
    const { adopt, lend, context } = helpers;
    const given = (position: number): string =>
      `nargs > ${position} ? ${lend}(${context}, args[${position}]) : Py_None`;
    return [
      `PyObject *instance = ${given(0)};`,
      `PyObject *owner = ${given(1)};`,
      "if (nargs > 2 || (instance == Py_None && owner == Py_None))",
      raising(helpers, "__get__ takes an instance, its class, or both"),
      `return ${adopt}(${context}, ${call(["$self", "instance == Py_None ? NULL : instance", "owner == Py_None ? NULL : owner"])});`,
    ];
  },
};

export const LISTED_SLOTS: ReadonlyMap<string, readonly ListedMethod[]> = new Map([
  ["tp_setattro", [assigning("__setattr__", "a name", "$args[1]"), assigning("__delattr__", "a name", "NULL")]],
  ["tp_descr_set", [assigning("__set__", "an object", "$args[1]"), assigning("__delete__", "an object", "NULL")]],
  ["tp_descr_get", [GET]],
]);
