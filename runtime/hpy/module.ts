// From an `HPyModuleDef` to a module that has been executed.
import { apiConstant } from "../api";
import { type Address, callPointer, type Task } from "../machine";
import { addFunctions, newModule, type PyAny, type PyError, PyModule, readMethodTable } from "../objects";
import { CStruct } from "./c-struct";
import { type Definitions, methodOf, readDefinitions } from "./definitions";
import type { HpyRuntime } from "./runtime";

const ONLY_CREATE = [
  "This is not allowed because custom HPy_mod_create slot cannot return a builtin module object",
  "and cannot make any use of any other data defined in the HPyModuleDef.",
  "Either do not define HPy_mod_create slot and let the runtime create a builtin module object",
  "from the provided HPyModuleDef, or do not define anything else but the HPy_mod_create slot.",
].join(" ");

interface ModuleSlots {
  readonly create: Address | undefined;
  readonly execs: readonly Address[];
}

function checkedSlots(
  hpy: HpyRuntime,
  definition: CStruct,
  { slots, methods, members, getsets }: Definitions,
): ModuleSlots {
  const refuse = (message: string): PyError => hpy.refuse("invalid-spec", "SystemError", message, definition);
  const size = definition.word("size");
  if (size < 0) throw refuse("HPy does not permit HPyModuleDef.size < 0");
  if (size > 0)
    throw refuse("Module state is not supported yet in HPy, set HPyModuleDef.size = 0 if module state is not needed");
  const [createId, execId] = ["HPy_mod_create", "HPy_mod_exec"].map((name) => apiConstant(hpy.py.version, name));
  const [create, another] = slots.filter(({ id }) => id === createId);
  const execs = slots.filter(({ id }) => id === execId);
  const stranger = slots.find(({ id }) => id !== createId && id !== execId);
  if (another) throw refuse("Multiple definitions of the HPy_mod_create slot in HPyModuleDef.defines.");
  if (stranger) throw refuse(`Unsupported slot in HPyModuleDef.defines (value: ${stranger.id}).`);
  if (create && [execs, methods, members, getsets].some((others) => others.length > 0)) {
    throw refuse(`HPyModuleDef defines a HPy_mod_create slot and some other slots or methods. ${ONLY_CREATE}`);
  }
  if (create && ["legacy_methods", "doc", "globals"].some((field) => definition.word(field) !== 0)) {
    const problem =
      "HPyModuleDef defines a HPy_mod_create slot and some of the other fields are not set to their default value.";
    throw refuse(`${problem} ${ONLY_CREATE}`);
  }
  return { create: create?.target, execs: execs.map(({ target }) => target) };
}

function execute(hpy: HpyRuntime, name: string, target: Address, module: PyModule): Task<void> {
  return hpy.calls.run(target, [module], "import", (status, call) => {
    if (status === 0n) hpy.calls.checkSuccess(call);
    if (status !== 0n) throw hpy.calls.failure(call, `execution of module ${name} failed without setting an exception`);
    if (hpy.py.thread.pending) throw unreported(hpy, `execution of module ${name}`);
  });
}

function* create(hpy: HpyRuntime, name: string, target: Address, spec: PyAny): Task<PyAny> {
  return yield* hpy.calls.run(target, [spec], "import", (result, call) => {
    if (result === 0n) throw hpy.calls.failure(call, `creation of module ${name} failed without setting an exception`);
    const made = hpy.handles.take(Number(result), call.name);
    hpy.calls.checkSuccess(call);
    if (hpy.py.thread.pending) throw unreported(hpy, `creation of module ${name}`);
    if (!(made instanceof PyModule)) return made;
    throw hpy.refuse(
      "invalid-spec",
      "SystemError",
      "HPy_mod_create slot returned a builtin module object. This is currently not supported.",
    );
  });
}

function unreported({ py }: HpyRuntime, step: string): PyError {
  const cause = py.takePending();
  const error = py.error("SystemError", `${step} raised unreported exception`);
  if (py.minor >= 12) error.exception.cause = cause;
  return error;
}

export function* loadModule(hpy: HpyRuntime, name: string, init: Address, spec: PyAny): Task<PyAny> {
  const { py } = hpy;
  const definition = new CStruct(py, "HPyModuleDef", Number(yield* callPointer(init)));
  const definitions = readDefinitions(definition);
  const slots = checkedSlots(hpy, definition, definitions);
  hpy.globals.register(definition.pointers("globals"));
  if (slots.create !== undefined) return yield* create(hpy, name, slots.create, spec);

  const legacy = readMethodTable(py, definition.word("legacy_methods"));
  if (legacy.some(({ method }) => method.binding))
    throw py.error("ValueError", "module functions cannot set METH_CLASS or METH_STATIC");
  const module = newModule(py, name);
  addFunctions(module, Object.fromEntries(definitions.methods.map((method) => methodOf(hpy, method))));
  addFunctions(module, Object.fromEntries(legacy.map((entry) => [entry.name, entry.method])));
  const doc = definition.text("doc");
  if (doc !== undefined) module.dict.setString("__doc__", py.str(doc));
  for (const target of slots.execs) yield* execute(hpy, name, target, module);
  return module;
}
