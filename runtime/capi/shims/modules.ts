// Modules and importing.
import type { Task } from "../../machine";
import {
  attributeName,
  badArgument,
  callMethod,
  getAttr,
  importModule,
  newModule,
  type PyAny,
  PyModule,
  PyStr,
  type Python,
  readyType,
  setAttr,
  strText,
} from "../../objects";
import { A_MODULE } from "../kinds";
import { definitionFromSlots, tokenOfModule, visibleDefinition } from "../module-slots";
import {
  addMethods,
  createFromSpec,
  createSinglePhase,
  execute,
  initialiseDefinition,
  moduleDefinition,
  modulesByDefinition,
  modulesWithoutGil,
} from "../modules";
import {
  CHECKED,
  nullError,
  OBJECT,
  OPTIONAL,
  OPTIONAL_TEXT,
  POINTER,
  SIZE_OUTPUT,
  STRING,
  TEXT,
  TYPE,
  tested,
  VALUE,
  WIDE,
} from "../parameters";
import { type Caller, leaf, named, type Shims, shim } from "../shim";
import { checkAbi } from "../slot-arrays";
import { utf8Of } from "../text";

const MODULE = tested(A_MODULE, badArgument);

function add({ py }: Caller, module: PyAny, name: string, value: PyAny | undefined): void {
  const [callee, first] =
    py.minor >= 10
      ? ["PyModule_AddObjectRef()", "first argument must be a module"]
      : ["PyModule_AddObject()", "needs module as first arg"];
  if (!(module instanceof PyModule)) throw py.error("TypeError", `${callee} ${first}`);
  if (!value) throw nullError(py, `${callee} must be called with an exception raised if value is NULL`);
  module.dict.setString(name, value);
}

function textEntry(module: PyModule, key: string, missing: string): PyStr {
  const value = module.dict.getString(key);
  if (value instanceof PyStr) return value;
  throw module.py.error("SystemError", missing);
}

const nameOfModule = (module: PyModule): PyStr => textEntry(module, "__name__", "nameless module");
const fileOfModule = (module: PyModule): PyStr => textEntry(module, "__file__", "module filename missing");

function* addModule({ py }: Caller, name: PyAny): Task<PyAny> {
  const known = yield* py.modules.get(name);
  if (known instanceof PyModule) return known;
  const module = newModule(py, name);
  yield* py.modules.set(name, module);
  return module;
}

function importNamed(py: Python, name: PyAny): Task<PyAny> {
  if (!(name instanceof PyStr)) throw py.error("TypeError", "module name must be a string");
  if (name.length === 0) throw py.error("ValueError", "Empty module name");
  return importModule(py, name.text);
}

function* importLevel(
  { py }: Caller,
  name: PyAny,
  globals: PyAny | undefined,
  locals: PyAny | undefined,
  from: PyAny | undefined,
  level: number,
): Task<PyAny> {
  if (!(name instanceof PyStr)) throw py.error("TypeError", "module name must be a string");
  const values = [name, globals ?? py.None, locals ?? py.None, from ?? py.emptyTuple, py.int(level)];
  return yield* callMethod(yield* importModule(py, "builtins"), "__import__", values);
}

function* importAttribute({ py }: Caller, module: PyAny, name: PyAny): Task<PyAny> {
  return yield* getAttr(yield* importNamed(py, module), attributeName(py, name));
}

export const MODULES: Shims = {
  ...named(
    "PyModule_Create PyModule_Create2",
    shim([POINTER], ({ state }, definition) => createSinglePhase(state, definition)),
  ),
  PyModuleDef_Init: shim([POINTER], ({ py }, definition) => initialiseDefinition(py, definition)),
  ...named(
    "PyModule_FromDefAndSpec PyModule_FromDefAndSpec2",
    shim([POINTER, OBJECT], ({ py }, definition, spec) => createFromSpec(py, definition, spec)),
  ),
  PyModule_FromSlotsAndSpec: shim([VALUE, OBJECT], function* ({ py, name }, slots, spec) {
    if (slots === 0) throw py.error("SystemError", `${name} called with NULL slots`);
    const module = yield* strText(yield* getAttr(spec, "name"));
    return yield* createFromSpec(py, definitionFromSlots(py, slots, module, 0), spec);
  }),
  PyABIInfo_Check: shim([VALUE, OPTIONAL_TEXT], ({ py }, info, module) => checkAbi(py, info, module)),
  PyModule_ExecDef: shim([MODULE, POINTER], (_, module, definition) => execute(module, definition)),
  PyModule_New: shim([STRING], ({ py }, name) => newModule(py, name)),
  PyModule_NewObject: shim([OBJECT], ({ py }, name) => newModule(py, name)),

  ...named("PyModule_AddObject PyModule_AddObjectRef PyModule_Add", shim([OBJECT, TEXT, OPTIONAL], add)),
  PyModule_AddIntConstant: shim([OBJECT, TEXT, WIDE], (caller, module, name, value) =>
    add(caller, module, name, caller.py.int(value)),
  ),
  PyModule_AddStringConstant: shim([OBJECT, TEXT, STRING], add),
  PyModule_AddType: shim([OBJECT, TYPE], function* (caller, module, type) {
    yield* readyType(type);
    add(caller, module, type.name.slice(type.name.lastIndexOf(".") + 1), type);
  }),
  PyModule_AddFunctions: shim([MODULE, POINTER], (_, module, table) => addMethods(module, nameOfModule(module), table)),
  PyModule_SetDocString: shim([OBJECT, STRING], (_, module, doc) => setAttr(module, "__doc__", doc)),
  PyUnstable_Module_SetGIL: shim([MODULE, VALUE], ({ state }, module, unused) => {
    state.part(modulesWithoutGil)[unused === 0 ? "delete" : "add"](module);
  }),

  PyModule_GetDict: shim([tested(A_MODULE)], (_, module) => module.dict),
  PyModule_GetState: shim([MODULE], (_, module) => module.state),
  PyModule_GetState_DuringGC: leaf([OBJECT], (_, module) => module.downcast(PyModule)?.state),
  PyModule_GetDef: shim([MODULE], ({ py }, module) => visibleDefinition(py, module.definition)),
  PyModule_GetToken: shim([MODULE, SIZE_OUTPUT], (_, module, write) => write(tokenOfModule(module))),
  PyModule_GetToken_DuringGC: leaf([OBJECT, SIZE_OUTPUT], (_, module, write) => {
    write(module instanceof PyModule ? tokenOfModule(module) : 0);
    return module instanceof PyModule ? 0 : -1;
  }),
  PyModule_GetStateSize: shim([MODULE, SIZE_OUTPUT], ({ py }, { definition }, write) =>
    write(definition && moduleDefinition(py, definition).word("m_size")),
  ),
  PyModule_Exec: shim([MODULE], (_, module) => (module.definition ? execute(module, module.definition) : undefined)),
  PyModule_GetNameObject: shim([MODULE], (_, module) => nameOfModule(module)),
  PyModule_GetName: shim([MODULE], (_, module) => utf8Of(nameOfModule(module)).data),
  PyModule_GetFilenameObject: shim([MODULE], (_, module) => fileOfModule(module)),
  PyModule_GetFilename: shim([MODULE], (_, module) => utf8Of(fileOfModule(module)).data),

  PyState_FindModule: leaf([POINTER], ({ state }, definition) => state.part(modulesByDefinition).get(definition)),
  PyState_AddModule: shim([OBJECT, POINTER], ({ py, state }, module, definition) => {
    if (moduleDefinition(py, definition).word("m_slots") !== 0)
      throw py.error("SystemError", "PyState_AddModule called on module with slots");
    state.part(modulesByDefinition).set(definition, state.keep(module));
  }),
  PyState_RemoveModule: shim(
    [POINTER],
    ({ state }, definition) => void state.part(modulesByDefinition).delete(definition),
  ),

  ...named(
    "PyImport_ImportModule PyImport_ImportModuleNoBlock",
    shim([STRING], ({ py }, name) => importNamed(py, name)),
  ),
  PyImport_Import: shim([CHECKED], ({ py }, name) => importNamed(py, name)),
  PyImport_ImportModuleLevel: shim([STRING, OPTIONAL, OPTIONAL, OPTIONAL, VALUE], importLevel),
  PyImport_ImportModuleLevelObject: shim([OBJECT, OPTIONAL, OPTIONAL, OPTIONAL, VALUE], importLevel),
  PyImport_ImportModuleAttr: shim([OBJECT, OBJECT], importAttribute),
  PyImport_ImportModuleAttrString: shim([STRING, STRING], importAttribute),
  ...named("PyImport_AddModule PyImport_AddModuleRef", shim([STRING], addModule)),
  PyImport_AddModuleObject: shim([OBJECT], addModule),
  PyImport_GetModule: shim([OBJECT], ({ py }, name) => py.modules.get(name)),
  PyImport_GetModuleDict: leaf([], ({ py }) => py.modules),
};
