import type { SourceText } from "../c";
import { type Task, Unsupported, waitUntil } from "../machine";
import {
  type Borrowed,
  collect,
  getAttr,
  newModule,
  optionalAttr,
  type PyAny,
  type PyDict,
  PyError,
  type PyException,
  PyModule,
  PyStr,
  PyType,
  type Python,
  setAttr,
  setItem,
  settle,
  strText,
  unless,
} from "../objects";
import { SourceFile } from "../report";
import type { Interpreter } from "./interpreter";
import { C_TYPE_NAMES, LIBRARY } from "./library";
import { NATIVE_MODULES } from "./modules";
import { mapValues } from "./modules/define";
import { isRealModule } from "./modules/real-names";
import { newNamespace } from "./types/namespace";

/** Makes and executes an extension module, under its full name. */
export type ExtensionLoader = (name: string, spec: PyAny) => Task<PyAny>;

export interface ImportSources {
  /** By the last part of the module's name. */
  readonly extensions: ReadonlyMap<string, ExtensionLoader>;
  readonly pythonSource?: (relativePath: string) => SourceText | undefined;
}

function isLibraryPackage(name: string): boolean {
  return [...LIBRARY.keys()].some((other) => other.startsWith(`${name}.`));
}

function splitName(name: string): [parent: string, last: string] {
  const dot = name.lastIndexOf(".");
  return [name.slice(0, Math.max(dot, 0)), name.slice(dot + 1)];
}

export class Importer {
  readonly #py: Python;
  /** The thread that is loading each module. */
  readonly #loading = new Map<string, number>();
  readonly #notInstalled = new WeakMap<PyException, string>();

  constructor(
    private readonly interpreter: Interpreter,
    private readonly sources: ImportSources,
  ) {
    this.#py = interpreter.py;
  }

  /** The top-level module whose absence raised this exception. A real environment may well have it. */
  missingModule(exception: PyException): string | undefined {
    return this.#notInstalled.get(exception);
  }

  /** The `origin` that a module would have, without importing it. */
  locate(name: string): string | undefined {
    const [parent, last] = splitName(name);
    const found = this.sources.extensions.has(last) ? `${name.replaceAll(".", "/")}.so` : this.sourceOf(name)?.path;
    return found ?? (LIBRARY.has(name) || isRealModule(this.#py, name, parent) ? `<${name}>` : undefined);
  }

  sourceOf(name: string): SourceText | undefined {
    const path = name.replaceAll(".", "/");
    return this.sources.pythonSource?.(`${path}/__init__.py`) ?? this.sources.pythonSource?.(`${path}.py`);
  }

  /** A module that is written in TypeScript. */
  native(name: string): Borrowed<PyModule> {
    const known = this.#py.modules.getString(name)?.downcast(PyModule);
    if (known) return known;
    const module = newModule(this.#py, name);
    this.#py.modules.setString(name, module);
    NATIVE_MODULES.get(name)?.(module, this.interpreter);
    return module;
  }

  *importModule(name: string): Task<PyAny> {
    const py = this.#py;
    if (name === "") throw py.error("ValueError", "Empty module name");
    const module = yield* this.#find(name);
    if (module) return module;
    const [parent] = splitName(name);
    const isPackage = parent === "" || (yield* optionalAttr(yield* this.importModule(parent), "__path__"));
    const detail = isPackage ? "" : `; '${parent}' is not a package`;
    const error = py.error("ModuleNotFoundError", `No module named '${name}'${detail}`);
    error.exception.setAttribute("name", py.str(name));
    error.exception.setAttribute("msg", error.exception.args.at(0));
    if (parent === "") this.#notInstalled.set(error.exception, name);
    throw error;
  }

  /** What `__import__` returns. */
  *importFor(globals: PyDict | undefined, name: string, level: number, members: readonly string[]): Task<PyAny> {
    const full = level === 0 ? name : [this.#packageOf(globals, level), name].filter((part) => part).join(".");
    const module = yield* this.importModule(full);
    if (members.length === 0) return yield* this.importModule(full.replace(/\..*/, ""));
    if (!(yield* optionalAttr(module, "__path__"))) return module;
    const listed = members.includes("*") ? yield* this.#exportedNames(module) : members;
    for (const member of listed ?? []) {
      const bound = module.downcast(PyModule)?.dict.getString(member);
      if (!bound) yield* this.#find(`${full}.${member}`);
    }
    return module;
  }

  *member(module: Borrowed, name: string): Task<PyAny> {
    const py = this.#py;
    const value = yield* optionalAttr(module, name);
    if (value) return value;
    const owner = yield* strText(yield* getAttr(module, "__name__"));
    const submodule = py.modules.getString(`${owner}.${name}`);
    if (submodule) return submodule;
    const file = module.downcast(PyModule)?.dict.getString("__file__")?.downcast(PyStr)?.text ?? "unknown location";
    throw py.error("ImportError", `cannot import name '${name}' from '${owner}' (${file})`);
  }

  *copyPublicNames(module: Borrowed, namespace: Borrowed): Task<void> {
    const names =
      (yield* this.#exportedNames(module)) ??
      (yield* textsOf(yield* getAttr(module, "__dict__"))).filter((name) => !name.startsWith("_"));
    for (const name of names) yield* setItem(namespace, this.#py.intern(name), yield* getAttr(module, name));
  }

  *#exportedNames(module: Borrowed): Task<string[] | undefined> {
    const listed = yield* optionalAttr(module, "__all__");
    return listed && (yield* textsOf(listed));
  }

  #packageOf(globals: PyDict | undefined, level: number): string {
    const parts = (globals?.getString("__package__")?.downcast(PyStr)?.text ?? "").split(".");
    if (parts[0] === "") throw this.#py.error("ImportError", "attempted relative import with no known parent package");
    if (level > parts.length) throw this.#py.error("ImportError", "attempted relative import beyond top-level package");
    return parts.slice(0, parts.length - level + 1).join(".");
  }

  *#find(name: string): Task<PyAny | undefined> {
    const py = this.#py;
    const [parentName, last] = splitName(name);
    const parent = parentName === "" || py.modules.getString(name) ? undefined : yield* this.importModule(parentName);
    const { id } = py.machine.thread;
    if ((this.#loading.get(name) ?? id) !== id) {
      py.detach();
      yield* waitUntil(() => !this.#loading.has(name), `the import of \`${name}\``);
      yield* py.attach();
    }
    const known = py.modules.getString(name);
    if (known === py.None) throw py.error("ModuleNotFoundError", `import of ${name} halted; None in sys.modules`);
    if (known) return py.hold(known);
    this.#loading.set(name, id);
    try {
      const module = yield* this.#load(name, parent);
      if (module && parent) yield* setAttr(parent, last, module);
      return module;
    } finally {
      this.#loading.delete(name);
    }
  }

  *#load(name: string, parent: PyAny | undefined): Task<PyAny | undefined> {
    const [parentName, last] = splitName(name);
    const path = name.replaceAll(".", "/");
    const extension = this.sources.extensions.get(last);
    if (NATIVE_MODULES.has(name) && !extension) return this.native(name);
    if (!parent || (yield* optionalAttr(parent, "__path__"))) {
      const folder = this.sources.pythonSource?.(`${path}/__init__.py`);
      if (folder) return yield* this.#loadSource(name, new SourceFile(folder.path, folder.text), true);
      if (extension) return yield* this.#loadExtension(name, extension);
      const file = this.sources.pythonSource?.(`${path}.py`);
      if (file) return yield* this.#loadSource(name, new SourceFile(file.path, file.text), false);
    }
    const text = LIBRARY.get(name);
    if (text) {
      const module = yield* this.#loadSource(name, new SourceFile(`<${name}>`, text, true), isLibraryPackage(name));
      for (const cName of C_TYPE_NAMES[name]?.split(" ") ?? []) {
        const type = module.downcast(PyModule)?.dict.getString(splitName(cName)[1])?.downcast(PyType);
        if (type) type.name = cName;
      }
      yield* settle(this.#py.hooks.loaded?.(name, module));
      return module;
    }
    if (isRealModule(this.#py, name, parentName) || name.startsWith("hpy."))
      throw new Unsupported(`the module \`${name}\` is not modelled`);
    return undefined;
  }

  #spec(name: string, origin: string, parent: string): PyAny {
    const py = this.#py;
    const texts = mapValues({ name, origin, parent }, (text) => py.str(text));
    return newNamespace(py, { ...texts, loader: py.None, submodule_search_locations: py.None });
  }

  *#loadExtension(name: string, load: ExtensionLoader): Task<PyAny> {
    const py = this.#py;
    const [parent] = splitName(name);
    const origin = `${name.replaceAll(".", "/")}.so`;
    const spec = this.#spec(name, origin, parent);
    py.trace.record("import", undefined, `\`${name}\` is imported`);
    const module = yield* load(name, spec);
    py.modules.setString(name, module);
    const attributes = {
      __name__: py.str(name),
      __package__: py.str(parent),
      __spec__: spec,
      __file__: py.str(origin),
    };
    for (const [key, value] of Object.entries(attributes)) {
      const isSet = key !== "__spec__" && ((yield* optionalAttr(module, key)) ?? py.None) !== py.None;
      // What a module's `create` slot returns need not take attributes.
      if (!isSet) yield* unless(py, "AttributeError", setAttr(module, key, value));
    }
    return module;
  }

  *#loadSource(name: string, file: SourceFile, isPackage: boolean): Task<PyAny> {
    const py = this.#py;
    const code = this.interpreter.compile(file, "exec");
    const module = newModule(py, name);
    const parent = isPackage ? name : splitName(name)[0];
    module.dict.setString("__package__", py.str(parent));
    module.dict.setString("__spec__", this.#spec(name, file.path, parent));
    module.dict.setString("__file__", py.str(file.path));
    if (isPackage) module.dict.setString("__path__", py.list([py.str(file.path.replace(/[\\/][^\\/]*$/, ""))]));
    py.modules.setString(name, module);
    try {
      yield* this.interpreter.execute(code, module.dict);
    } catch (error) {
      if (error instanceof PyError) py.modules.deleteString(name);
      throw error;
    }
    return py.hold(py.modules.getString(name) ?? module);
  }
}

export function* textsOf(iterable: Borrowed): Task<string[]> {
  const texts = [];
  for (const item of yield* collect(iterable)) texts.push(yield* strText(item));
  return texts;
}
