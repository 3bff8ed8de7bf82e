import { Unsupported } from "../../machine/stop";
import type { Task } from "../../machine/task";
import type { Address } from "../../machine/value";
import type { Method } from "../classes/definition";
import { type Borrowed, type Bound, PyAny } from "../object";
import { instanceDict } from "../protocols/attribute";
import type { Python } from "../python";
import { newFunction } from "./callables";
import type { PyDict } from "./dict";
import { PyStr } from "./str";

export class PyModule extends PyAny {
  /** Its `PyModuleDef`, whose `m_traverse`, `m_clear` and `m_free` are called; or 0. */
  definition: Address = 0;
  /** Its state, or 0. */
  state: Address = 0;

  get dict(): Borrowed<PyDict> {
    return instanceDict(this) as PyDict;
  }

  get name(): string | undefined {
    return this.dict.getString("__name__")?.downcast(PyStr)?.text;
  }
}

export function initialiseModule(module: PyModule, name: Borrowed, doc: Borrowed): void {
  const { dict, py } = module;
  dict.setString("__name__", name);
  dict.setString("__doc__", doc);
  for (const key of ["__package__", "__loader__", "__spec__"]) dict.setString(key, py.None);
}

export function newModule(py: Python, name: string | Borrowed): Bound<PyModule> {
  const module = py.heap.create(PyModule, py.types.module);
  initialiseModule(module, typeof name === "string" ? py.str(name) : name, py.None);
  return module;
}

export function addFunctions(module: PyModule, functions: Readonly<Record<string, Method<PyModule>>>): void {
  const { py, dict } = module;
  for (const [name, method] of Object.entries(functions)) {
    dict.setString(name, newFunction(py, name, method, module, dict.getString("__name__")));
  }
}

export function* importModule(py: Python, name: string): Task<Bound> {
  const loaded = py.modules.getString(name);
  if (loaded && loaded !== py.None) return py.hold(loaded);
  const { importModule: load } = py.hooks;
  if (!load) throw new Unsupported(`importing \`${name}\` needs a scenario`);
  return yield* py.scope(() => load.call(py.hooks, name));
}
