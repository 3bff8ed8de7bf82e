// The built-in functions that reach into the interpreter: frames, classes, imports and source text.
import { type Task, Unsupported } from "../../machine";
import {
  type Arguments,
  asSize,
  calculateMetaclass,
  call,
  callMethod,
  dir,
  isMapping,
  type Keywords,
  type Method,
  noArgs,
  optionalAttr,
  type PyAny,
  PyBytes,
  PyDict,
  PyStr,
  PyTuple,
  PyType,
  positional,
  variadic,
  withKeywords,
} from "../../objects";
import { SourceFile } from "../../report";
import { bindCall } from "../evaluate/binding";
import type { Frame } from "../evaluate/frame";
import { start } from "../evaluate/run";
import { textsOf } from "../importer";
import type { Interpreter } from "../interpreter";
import { newCode, PyCode } from "../types/code";
import { localsOf } from "../types/frame";
import { PyFunction } from "../types/function";
import { given, textOf } from "./define";

function* resolveBases(written: PyTuple): Task<PyAny[]> {
  const bases = [];
  for (const base of written.items()) {
    const resolve = base instanceof PyType ? undefined : yield* optionalAttr(base, "__mro_entries__");
    const entries = resolve && (yield* call(resolve, [written]));
    if (entries && !(entries instanceof PyTuple))
      throw base.py.error("TypeError", "__mro_entries__ must return a tuple");
    bases.push(...(entries?.downcast(PyTuple)?.items() ?? [base]));
  }
  return bases;
}

function* buildClass(
  { py }: Interpreter,
  [body, name, ...listed]: Arguments,
  kwargs: Keywords | undefined,
): Task<PyAny> {
  if (!(body instanceof PyFunction) || !name) throw py.error("TypeError", "__build_class__: func must be a function");
  const written = py.tuple(listed);
  const resolved = yield* resolveBases(written);
  const bases = py.tuple(resolved);
  const options = new Map(kwargs);
  options.delete("metaclass");
  const asked = kwargs?.get("metaclass") ?? resolved[0]?.type ?? py.types.type;
  const meta = asked instanceof PyType ? calculateMetaclass(asked, resolved) : asked;
  const prepare = yield* optionalAttr(meta, "__prepare__");
  const namespace = prepare ? yield* call(prepare, [name, bases], options) : py.dict();
  if (!isMapping(namespace)) {
    const owner = meta instanceof PyType ? meta.name : "<metaclass>";
    throw py.error("TypeError", `${owner}.__prepare__() must return a mapping, not ${namespace.typeName}`);
  }
  yield* start(yield* py.scope(() => bindCall(body, [], undefined, namespace)));
  if (resolved.length !== listed.length || resolved.some((base, at) => base !== listed[at])) {
    yield* callMethod(namespace, "__setitem__", [py.intern("__orig_bases__"), written]);
  }
  return yield* call(meta, [name, bases, namespace], options);
}

function currentFrame({ py, frame }: Interpreter): Frame {
  if (!frame) throw py.error("SystemError", "frame does not exist");
  return frame;
}

function sourceOf(value: PyAny, name: string): string {
  if (value instanceof PyBytes) return new TextDecoder().decode(value.bytes());
  if (value instanceof PyStr) return value.text;
  throw value.py.error("TypeError", `${name}() arg 1 must be a string, bytes or code object`);
}

function evaluator(interpreter: Interpreter, mode: "exec" | "eval"): Method {
  return positional(1, 3, function* (py, _module, [source, ownGlobals, ownLocals]) {
    const globals = given(ownGlobals) ?? currentFrame(interpreter).globals;
    if (!(globals instanceof PyDict))
      throw py.error("TypeError", `${mode}() globals must be a dict, not ${globals.typeName}`);
    const locals = given(ownLocals) ?? given(ownGlobals) ?? localsOf(currentFrame(interpreter));
    const code =
      source instanceof PyCode
        ? source.code
        : interpreter.compile(new SourceFile("<string>", sourceOf(source, mode)), mode);
    const result = yield* interpreter.execute(code, globals, locals);
    return mode === "eval" ? result : py.None;
  });
}

export function reflectionFunctions(interpreter: Interpreter): Record<string, Method> {
  return {
    __build_class__: variadic((_py, _module, args, kwargs) => buildClass(interpreter, args, kwargs)),
    __import__: withKeywords(
      ["name", "globals", "locals", "fromlist", "level"],
      1,
      function* (_py, _module, [name, globals, , fromList, level]) {
        const listed = given(fromList);
        const members = listed ? yield* textsOf(listed) : [];
        const depth = level ? yield* asSize(level) : 0;
        return yield* interpreter.importer.importFor(
          globals?.downcast(PyDict),
          textOf(name, "__import__() argument 1"),
          depth,
          members,
        );
      },
    ),
    exec: evaluator(interpreter, "exec"),
    eval: evaluator(interpreter, "eval"),
    compile: withKeywords(
      ["source", "filename", "mode", "flags", "dont_inherit", "optimize"],
      3,
      function* (py, _module, [source, path, mode, flags, , optimize]) {
        for (const option of [flags, optimize]) {
          if (option && (yield* asSize(option)) > 0)
            throw new Unsupported("`compile` with flags or `optimize` is not modelled");
        }
        const how = textOf(mode, "compile() argument 'mode'");
        if (how !== "exec" && how !== "eval" && how !== "single") {
          throw py.error("ValueError", "compile() mode must be 'exec', 'eval' or 'single'");
        }
        return newCode(
          py,
          interpreter.compile(
            new SourceFile(textOf(path, "compile() argument 'filename'"), sourceOf(source, "compile")),
            how,
          ),
        );
      },
    ),
    globals: noArgs(() => currentFrame(interpreter).globals),
    locals: noArgs(() => localsOf(currentFrame(interpreter))),
    vars: positional(0, 1, function* (py, _module, [object]) {
      const names = object ? yield* optionalAttr(object, "__dict__") : localsOf(currentFrame(interpreter));
      if (!names) throw py.error("TypeError", "vars() argument must have __dict__ attribute");
      return names;
    }),
    dir: positional(0, 1, function* (py, _module, [object]) {
      if (object) return yield* dir(object);
      return py.list((yield* textsOf(localsOf(currentFrame(interpreter)))).sort().map((name) => py.str(name)));
    }),
  };
}
