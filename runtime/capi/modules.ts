// From a `PyModuleDef` to a module, in one phase or in two.
import { apiConstant } from "../api";
import { type Address, callPointer, type Task, Unsupported } from "../machine";
import {
  type Defined,
  defineType,
  fromC,
  getAttr,
  nameOf,
  newFunction,
  newModule,
  PyAny,
  type PyError,
  PyModule,
  type Python,
  pendingError,
  readMethodTable,
  setAttr,
  siteOf,
  strText,
  updateDict,
} from "../objects";
import { Struct } from "./c-memory";
import { definitionFromSlots, visibleDefinition } from "./module-slots";
import { CapiState } from "./state";

export const MODULE_DEFINITION: Defined<PyAny> = defineType<PyAny>({
  name: "moduledef",
  storage: PyAny,
  struct: "PyModuleDef",
});

/** Single-phase modules, by their definitions: what `PyState_FindModule` searches. */
export const modulesByDefinition = (): Map<Address, PyAny> => new Map();

/** Those with no state, by their `PyInit_` functions, which never run twice. */
const initialisedOnce = (): Map<Address, PyModule> => new Map();

/** Single-phase modules that `PyUnstable_Module_SetGIL` has declared to need no GIL. */
export const modulesWithoutGil = (): WeakSet<PyAny> => new WeakSet();

const SLOT_NAMES = ["Py_mod_create", "Py_mod_exec", "Py_mod_multiple_interpreters", "Py_mod_gil", "Py_mod_abi"];

export function moduleDefinition(py: Python, address: Address): Struct {
  return new Struct(py, "PyModuleDef", address);
}

/** Makes the definition an object, which is how the importer tells it from a module. */
export function initialiseDefinition(py: Python, address: Address): Address {
  py.memory.writePointer(address + py.layout.type, py.typeOf(MODULE_DEFINITION).address);
  return address;
}

function invalid(py: Python, message: string): PyError {
  py.machine.report({ rule: "invalid-spec", message: `the import fails with \`SystemError\`: ${message}` });
  return py.error("SystemError", message);
}

function slotsOf(py: Python, definition: Struct, module: string): (readonly [name: string, value: Address])[] {
  const slots: [string, Address][] = [];
  for (let entry = definition.word("m_slots"); entry !== 0; entry += py.layout.sizeOf("PyModuleDef_Slot")) {
    const slot = new Struct(py, "PyModuleDef_Slot", entry);
    const id = slot.int("slot");
    if (id === 0) break;
    const name = SLOT_NAMES.find((candidate) => apiConstant(py.version, candidate) === id);
    if (!name && py.minor >= 15) throw new Unsupported(`the module slot with the id ${id} is not modelled`);
    if (!name) throw invalid(py, `module ${module} uses unknown slot ID ${id}`);
    slots.push([name, slot.word("value")]);
  }
  return slots;
}

export function* addMethods(module: PyAny, moduleName: PyAny, table: Address): Task<void> {
  const { py } = module;
  for (const { name, method } of readMethodTable(py, table)) {
    if (method.binding) throw py.error("ValueError", "module functions cannot set METH_CLASS or METH_STATIC");
    yield* setAttr(module, name, newFunction(py, name, method, module, moduleName));
  }
}

function* populate(module: PyAny, name: PyAny, definition: Struct): Task<void> {
  yield* addMethods(module, name, definition.word("m_methods"));
  const doc = definition.text("m_doc");
  if (doc !== undefined) yield* setAttr(module, "__doc__", module.py.str(doc));
  if (module instanceof PyModule) module.definition = definition.address;
}

function allocateState(module: PyModule, size: number): void {
  module.state ||= module.py.memory.allocate(size, "runtime", `the state of the module \`${module.name}\``, true);
}

export function* createSinglePhase(state: CapiState, address: Address): Task<PyModule> {
  const { py, loading } = state;
  const definition = moduleDefinition(py, initialiseDefinition(py, address));
  const shortName = py.readText(definition.word("m_name"));
  if (definition.word("m_slots") !== 0)
    throw invalid(py, `module ${shortName}: PyModule_Create is incompatible with m_slots`);
  const name = py.str(loading?.endsWith(`.${shortName}`) ? loading : shortName);
  const module = newModule(py, name);
  if (definition.word("m_size") > 0) allocateState(module, definition.word("m_size"));
  yield* populate(module, name, definition);
  return module;
}

/** How a step of the import ended: a failure must have set an exception, and a success must not. */
function checkStep(
  py: Python,
  step: string,
  target: Address,
  failed: boolean,
  silence = "failed without setting an exception",
): void {
  if (failed) {
    const error = pendingError(py, target);
    if (error.unexplained) error.exception.args = py.tuple([py.str(`${step} ${silence}`)]);
    throw Object.assign(error, { unexplained: false });
  }
  const cause = py.takePending();
  if (!cause) return;
  const message = `\`${nameOf(py, target)}\` reports success while a \`${cause.typeName}\` is set`;
  py.machine.report({ rule: "error-without-exception", message, at: siteOf(py, target) });
  const error = py.error("SystemError", `${step} raised unreported exception`);
  if (py.minor >= 12) error.exception.cause = cause;
  throw error;
}

export function* createFromSpec(py: Python, address: Address, spec: PyAny): Task<PyAny> {
  const definition = moduleDefinition(py, initialiseDefinition(py, address));
  const nameObject = yield* getAttr(spec, "name");
  const name = yield* strText(nameObject);
  if (definition.word("m_size") < 0)
    throw invalid(py, `module ${name}: m_size may not be negative for multi-phase initialization`);
  const slots = slotsOf(py, definition, name);
  const [create, another] = slots.filter(([slot]) => slot === "Py_mod_create").map(([, target]) => target);
  if (another) throw invalid(py, `module ${name} has multiple create slots`);

  let module: PyAny;
  if (create) {
    const made = Number(yield* callPointer(create, spec.address, visibleDefinition(py, address)));
    checkStep(py, `creation of module ${name}`, create, made === 0);
    module = fromC(py, made, create);
  } else {
    module = newModule(py, nameObject);
  }
  if (!(module instanceof PyModule)) {
    if (["m_size", "m_traverse", "m_clear", "m_free"].some((field) => definition.word(field) !== 0))
      throw invalid(py, `module ${name} is not a module object, but requests module state`);
    if (slots.some(([slot]) => slot === "Py_mod_exec"))
      throw invalid(py, `module ${name} specifies execution slots, but did not create a ModuleType instance`);
  }
  yield* populate(module, nameObject, definition);
  return module;
}

export function* execute(module: PyModule, address: Address): Task<void> {
  const { py, name = "?" } = module;
  const definition = moduleDefinition(py, address);
  if (definition.word("m_size") >= 0) allocateState(module, definition.word("m_size"));
  for (const [slot, target] of slotsOf(py, definition, name)) {
    if (slot !== "Py_mod_exec") continue;
    checkStep(py, `execution of module ${name}`, target, Number(yield* callPointer(target, module.address)) !== 0);
  }
}

function* loadMultiPhase(py: Python, name: string, definition: Address, spec: PyAny): Task<PyAny> {
  const module = yield* createFromSpec(py, definition, spec);
  if (!(module instanceof PyModule)) return module;
  // Its exec slots may import it, or read its spec.
  module.dict.setString("__spec__", spec);
  py.modules.setString(name, module);
  try {
    yield* execute(module, definition);
  } catch (error) {
    py.modules.deleteString(name);
    throw error;
  }
  return module;
}

function* importWithGil(py: Python, name: string, init: Address): Task<void> {
  if (py.hooks.importedWithGil) yield* py.hooks.importedWithGil(name, siteOf(py, init));
}

/** Calls a `PyInit_` or `PyModExport_` function, and then the exec slots if it returns a definition or slots. */
export function* loadCModule(py: Python, name: string, init: Address, spec: PyAny): Task<PyAny> {
  const state = CapiState.of(py);
  const earlier = state.part(initialisedOnce).get(init);
  if (earlier) {
    const copy = newModule(py, name);
    yield* updateDict(copy.dict, earlier.dict);
    return copy;
  }
  const outer = state.loading;
  state.loading = name;
  const returned = Number(yield* callPointer(init));
  state.loading = outer;
  const step = `initialization of ${name.slice(name.lastIndexOf(".") + 1)}`;
  checkStep(py, step, init, returned === 0, "failed without raising an exception");

  const isExport = nameOf(py, init).startsWith("PyModExport_");
  const result = isExport ? initialiseDefinition(py, definitionFromSlots(py, returned, name, returned)) : returned;
  const type = py.memory.readPointer(result + py.layout.type);
  if (type === 0) throw invalid(py, `init function of ${name} returned uninitialized object`);
  if (type === py.typeOf(MODULE_DEFINITION).address) {
    const slots = slotsOf(py, moduleDefinition(py, result), name);
    if (!slots.some(([slot, value]) => slot === "Py_mod_gil" && value !== 0)) yield* importWithGil(py, name, init);
    return yield* loadMultiPhase(py, name, result, spec);
  }
  const module = fromC(py, result, init);
  if (!(module instanceof PyModule) || module.definition === 0)
    throw invalid(py, `${step} did not return an extension module`);
  if (!state.part(modulesWithoutGil).has(module)) yield* importWithGil(py, name, init);
  state.part(modulesByDefinition).set(module.definition, state.keep(module));
  if (moduleDefinition(py, module.definition).word("m_size") === -1) state.part(initialisedOnce).set(init, module);
  return module;
}
