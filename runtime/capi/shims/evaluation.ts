// Compiling and running Python, and the functions and cells that it makes.
import { apiConstant } from "../../api";
import { type Task, Unsupported } from "../../machine";
import {
  badInternalCall,
  call,
  currentFrame,
  getAttr,
  importModule,
  instanceDict,
  newModule,
  type PyAny,
  PyDict,
  PyModule,
  type PyStr,
  PyTuple,
  type Python,
  setAttr,
  strText,
  unless,
} from "../../objects";
import { A_STR } from "../kinds";
import { callIn } from "../library";
import { assumed, OBJECT, OPTIONAL, OPTIONAL_TEXT, objectsAt, type Parameter, STRING, VALUE } from "../parameters";
import { type Caller, family, leaf, named, type Shim, type Shims, shim } from "../shim";
import { printPending } from "./errors";
import { PYTHON_FUNCTION } from "./functions";

function* namespaceOf(py: Python, module: string): Task<PyAny | undefined> {
  return instanceDict(yield* importModule(py, module));
}

function compile({ py, name }: Caller, source: PyStr, file: PyAny, start: number): Task<PyAny> {
  const modes = { Py_single_input: "single", Py_file_input: "exec", Py_eval_input: "eval" };
  const mode = Object.entries(modes).find(([constant]) => apiConstant(py.version, constant) === start)?.[1];
  if (!mode) throw new Unsupported(`\`${name}\` with the start symbol ${start} is not modelled`);
  return callIn(py, "builtins", "compile", source, file, py.str(mode));
}

function evaluate({ py }: Caller, code: PyAny, globals: PyAny, locals?: PyAny): Task<PyAny> {
  return callIn(py, "builtins", "eval", code, globals, locals ?? globals);
}

function* executeModule(caller: Caller, name: PyStr, code: PyAny, path?: PyAny, cached?: PyAny): Task<PyAny> {
  const { py } = caller;
  const module = py.modules.getString(name.text)?.downcast(PyModule) ?? newModule(py, name);
  py.modules.setString(name.text, module);
  module.dict.setString("__file__", path ?? (yield* getAttr(code, "co_filename")));
  if (py.minor < 15) module.dict.setString("__cached__", cached ?? py.None);
  try {
    yield* evaluate(caller, code, py.hold(module).dict);
  } catch (error) {
    py.modules.deleteString(name.text);
    throw error;
  }
  return module;
}

const STR = assumed(A_STR);

const PATH: Parameter<PyAny | undefined> = (caller, given, index) => {
  const text = OPTIONAL_TEXT(caller, given, index);
  return text === undefined ? undefined : caller.py.str(text);
};

/** An array of objects, and the count that follows it. */
function objects(perItem: number): Parameter<PyAny[]> {
  return (caller, given, index) =>
    objectsAt(caller.py, VALUE(caller, given, index), perItem * VALUE(caller, given, index + 1));
}

function* construct(py: Python, variable: string, ...args: readonly PyAny[]): Task<PyAny> {
  const type = py.hooks.typeByCName?.(variable);
  if (!type) throw new Unsupported(`\`${variable}\` needs a scenario`);
  return yield* call(type, args);
}

const CELL: Parameter<PyAny> = (caller, given, index) => {
  const cell = OBJECT(caller, given, index);
  if (cell.type.definition?.name !== "cell") throw badInternalCall(caller.py);
  return cell;
};

function functionSetter([attribute, storage, complaint]: readonly [
  string,
  typeof PyTuple | typeof PyDict,
  string,
]): Shim {
  return shim([PYTHON_FUNCTION, OBJECT], ({ py }, func, value) => {
    if (value !== py.None && !(value instanceof storage)) throw py.error("SystemError", complaint);
    return setAttr(func, attribute, value);
  });
}

export const EVALUATION: Shims = {
  ...named(
    "PyEval_GetBuiltins PyEval_GetFrameBuiltins PyFrame_GetBuiltins",
    shim([], ({ py }) => namespaceOf(py, "builtins")),
  ),
  ...named(
    "PyEval_GetGlobals PyEval_GetFrameGlobals",
    leaf([], ({ py }) => py.hooks.globals?.()),
  ),
  PyEval_GetLocals: shim([], function* ({ py, state }) {
    const frame = yield* currentFrame(py);
    if (!frame) throw py.error("SystemError", "frame does not exist");
    const locals = yield* getAttr(frame, "f_locals");
    return locals.refcount > py.timesHeld(locals) ? locals : state.keep(locals);
  }),

  ...named("Py_CompileString Py_CompileStringFlags Py_CompileStringExFlags", shim([STRING, STRING, VALUE], compile)),
  Py_CompileStringObject: shim([STRING, OBJECT, VALUE], compile),
  PyEval_EvalCode: shim([OBJECT, OBJECT, OPTIONAL], evaluate),
  PyEval_EvalCodeEx: shim(
    [OBJECT, OBJECT, OPTIONAL, objects(1), VALUE, objects(2), VALUE, objects(1), VALUE, OPTIONAL, OPTIONAL],
    function* (
      caller,
      code,
      globals,
      locals,
      args,
      _args,
      pairs,
      _pairs,
      defaults,
      _defaults,
      keywordDefaults,
      closure,
    ) {
      const { py } = caller;
      if ((yield* strText(yield* getAttr(code, "co_name"))) === "<module>")
        return yield* evaluate(caller, code, globals, locals);
      const func = yield* construct(
        py,
        "PyFunction_Type",
        code,
        globals,
        py.None,
        py.tuple(defaults),
        closure ?? py.None,
      );
      yield* setAttr(func, "__qualname__", yield* getAttr(code, "co_name"));
      if (keywordDefaults) yield* setAttr(func, "__kwdefaults__", keywordDefaults);
      const keywords = new Map<string, PyAny>();
      for (let at = 0; at < pairs.length; at += 2)
        keywords.set(yield* strText(pairs[at] as PyAny), pairs[at + 1] as PyAny);
      return yield* call(func, args, keywords);
    },
  ),
  ...named(
    "PyRun_String PyRun_StringFlags",
    shim([STRING, VALUE, OBJECT, OPTIONAL], function* (caller, source, start, globals, locals) {
      return yield* evaluate(caller, yield* compile(caller, source, caller.py.str("<string>"), start), globals, locals);
    }),
  ),
  ...named(
    "PyRun_SimpleString PyRun_SimpleStringFlags",
    shim([STRING], function* (caller, source) {
      const { py } = caller;
      try {
        yield* callIn(py, "builtins", "exec", source, (yield* namespaceOf(py, "__main__")) ?? py.None);
        return 0;
      } catch (error) {
        py.restorePending(py.caught(error));
      }
      yield* printPending(caller);
      return -1;
    }),
  ),

  PyImport_ExecCodeModule: shim([STRING, OBJECT], executeModule),
  PyImport_ExecCodeModuleEx: shim([STRING, OBJECT, PATH], executeModule),
  PyImport_ExecCodeModuleWithPathnames: shim([STRING, OBJECT, PATH, PATH], executeModule),
  PyImport_ExecCodeModuleObject: shim([STR, OBJECT, OPTIONAL, OPTIONAL], executeModule),
  PyImport_ReloadModule: shim([OBJECT], ({ py }, module) => callIn(py, "importlib", "reload", module)),

  PyFunction_New: shim([OBJECT, OBJECT], ({ py }, code, globals) => construct(py, "PyFunction_Type", code, globals)),
  PyFunction_NewWithQualName: shim([OBJECT, OBJECT, OPTIONAL], function* ({ py }, code, globals, name) {
    const func = yield* construct(py, "PyFunction_Type", code, globals);
    if (name) yield* setAttr(func, "__qualname__", name);
    return func;
  }),
  ...family(
    "PyFunction_Set*",
    {
      Defaults: ["__defaults__", PyTuple, "non-tuple default args"],
      KwDefaults: ["__kwdefaults__", PyDict, "non-dict keyword only default args"],
      Annotations: ["__annotations__", PyDict, "non-dict annotations"],
    } as const,
    functionSetter,
  ),
  PyCell_New: shim([OPTIONAL], ({ py }, content) => construct(py, "PyCell_Type", ...(content ? [content] : []))),
  ...named(
    "PyCell_Get PyCell_GET",
    shim([CELL], ({ py }, cell) => unless(py, "ValueError", getAttr(cell, "cell_contents"))),
  ),
  PyCell_Set: shim([CELL, OPTIONAL], (_, cell, content) => setAttr(cell, "cell_contents", content)),
  ...family("PyCode_Get*", { Varnames: "co_varnames", Cellvars: "co_cellvars", Freevars: "co_freevars" }, (attribute) =>
    shim([OBJECT], (_, code) => getAttr(code, attribute)),
  ),
};
