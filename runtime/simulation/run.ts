import { sizeOf, type TranslationUnit } from "../c";
import { capiHost, finishWithCapi, loadCModule } from "../capi";
import { HpyRuntime } from "../hpy";
import { createLibc, descriptorsOf, errorText, removeFile, runConstructors } from "../libc";
import {
  type Address,
  callPointer,
  Machine,
  type MachineOptions,
  type StackEntry,
  type Task,
  Unsupported,
} from "../machine";
import { Python, siteOf } from "../objects";
import { type ExtensionLoader, type Failure, Interpreter, reportUncaught, runScript, shutDown } from "../scenario";
import { handleComparisons } from "./checks/handle-comparisons";
import { reportingRefusals } from "./checks/refusals";
import { removedNames } from "./checks/removed-names";
import { reportSkippedFields } from "./checks/skipped-fields";
import { checkDeclaredStruct } from "./checks/structs";
import { DeclaredStructs } from "./declared-structs";
import type { SimulationRequest } from "./request";
import { Runtime } from "./runtimes";
import { Census } from "./story/census";

const INIT_FUNCTION = /^(?:(H?)PyInit|PyModExport)_(\w+)$/;
const HANDLE_SIZE = 8;

/** The layers of one simulation, joined. */
export class Run {
  readonly machine: Machine;
  readonly py: Python;
  /** Set when an exception ends the script; the teardown runs all the same. */
  failure: Failure | undefined;
  readonly #hpy: HpyRuntime;
  readonly interpreter: Interpreter;
  readonly census: Census;
  readonly #runtime: Runtime;
  readonly #structs: DeclaredStructs;

  constructor(
    private readonly request: SimulationRequest,
    private readonly units: readonly TranslationUnit[],
    hooks: Pick<MachineOptions, "onLine" | "interceptCall"> = {},
  ) {
    const { seed, limits, onOutput, pythonSource } = request;
    const compares = handleComparisons(units);
    const onLine = (entry: StackEntry): boolean => {
      compares?.(this.machine, entry);
      return hooks.onLine?.(entry) ?? false;
    };
    this.machine = new Machine({ seed, limits, onOutput, ...hooks, ...(compares && { onLine }) });
    this.py = new Python(this.machine, request.configuration.python);
    this.#hpy = new HpyRuntime(this.py, units);
    this.#structs = new DeclaredStructs(units);
    this.py.heap.onTypeReady = (type) => checkDeclaredStruct(this.#structs, type);
    this.census = new Census(this.machine, this.#hpy, this.#structs);
    this.#runtime = new Runtime(request.runtime ?? "cpython", this.machine, this.#hpy);
    const hosts = this.#runtime.interpreterHosts(this.#hpy.watch(capiHost(this.py, units)), this.#hpy.host);
    this.machine.setHost(removedNames(this.py.version, units), ...hosts, createLibc(this.machine));
    this.machine.link(units);
    const files = new Map(units.flatMap((unit) => unit.files).map((file) => [file.path, file]));
    this.interpreter = new Interpreter(this.py, {
      extensions: this.#extensions(),
      pythonSource,
      errorText,
      removeFile: (path) => removeFile(this.machine, path),
      descriptors: descriptorsOf(this.machine),
      seed: seed ?? 0,
      readLine: (at) => files.get(at.file)?.lineText(at.line),
    });
  }

  get hpy(): HpyRuntime {
    return this.#hpy;
  }

  *start(): Task<void> {
    yield* this.py.attach();
    yield* this.py.scope(() => this.interpreter.start());
    yield* runConstructors(this.machine, this.units);
  }

  *main(): Task<void> {
    const { py, request } = this;
    yield* this.start();
    for (const unit of this.units) this.failure ??= yield* py.scope(() => this.#runStatements(unit));
    if (request.scenario) this.failure ??= yield* runScript(this.interpreter, request.scenario);
    else this.failure ??= yield* py.scope(() => this.#importAll());
    yield* this.tearDown();
  }

  #extensions(): Map<string, ExtensionLoader> {
    const loaders = new Map<string, ExtensionLoader>();
    for (const symbol of this.machine.definedNames()) {
      const [, hpy, module] = INIT_FUNCTION.exec(symbol) ?? [];
      if (module === undefined) continue;
      // From 3.15 an export hook takes the place of a `PyInit_` function; before, nothing looks for it.
      if (symbol.startsWith("PyModExport") ? this.py.minor < 15 : loaders.has(module)) continue;
      loaders.set(module, (name, spec) => {
        const init = this.machine.addressOf(symbol) ?? 0;
        const load = hpy ? this.#hpy.loadModule(name, init, spec) : loadCModule(this.py, name, init, spec);
        return reportingRefusals(this.machine, this.py, load, siteOf(this.py, init));
      });
    }
    return loaders;
  }

  *#runStatements(unit: TranslationUnit): Task<Failure | undefined> {
    const script = this.machine.scriptAddress(unit);
    if (script === undefined) return undefined;
    yield* callPointer(script, this.#hpy.context);
    const exception = this.py.takePending();
    return exception && (yield* reportUncaught(this.interpreter, exception));
  }

  *#importAll(): Task<Failure | undefined> {
    const { importer, options } = this.interpreter;
    if (options.extensions.size === 0 && !this.request.snippet) {
      throw new Unsupported("there is no `PyInit_` function and no `HPy_MODINIT`, so there is no module to import");
    }
    try {
      for (const name of options.extensions.keys()) yield* importer.importModule(name);
      return undefined;
    } catch (error) {
      return yield* reportUncaught(this.interpreter, this.py.caught(error));
    }
  }

  /** In the order of a real process that runs the script, collects, and exits. */
  *tearDown(): Task<void> {
    const { py, machine } = this;
    py.collector.onTraversed = (graph) => reportSkippedFields(py, this.#structs, graph);
    yield* py.collector.collect();
    py.collector.onTraversed = undefined;
    yield* shutDown(this.interpreter);
    const kept = this.#wordsInSnippetVariables();
    this.#hpy.excuseHandles((handle) => kept.has(handle));
    this.#hpy.reportLeaks();
    yield* finishWithCapi(py);
    yield* this.#runtime.finish();
    machine.reportNativeLeaks();
  }

  /** A handle may lie anywhere in a variable: alone, in an array or in a struct. */
  #wordsInSnippetVariables(): Set<number> {
    const { machine } = this;
    const words = new Set<number>();
    const read = (address: Address): void => {
      if (machine.memory.isInitialised(address, HANDLE_SIZE))
        words.add(machine.memory.readInt(address, HANDLE_SIZE, true));
    };
    for (const unit of this.units.filter(({ snippet }) => snippet)) {
      for (const { variable, address } of machine.scriptVariables(unit)) {
        const size = sizeOf(variable.type) ?? 0;
        for (let offset = 0; offset + HANDLE_SIZE <= size; offset += HANDLE_SIZE) read(address + offset);
      }
    }
    return words;
  }
}
