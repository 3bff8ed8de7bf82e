// The beginning and the end of a scenario.

import type { SourceText } from "../c";
import type { Task } from "../machine";
import {
  call,
  callMethod,
  exceptionMatches,
  getAttr,
  newModule,
  Py,
  type PyException,
  PyInt,
  PyList,
  PyModule,
  strText,
  withoutRaising,
  writeUnraisable,
} from "../objects";
import { type Location, SourceFile } from "../report";
import type { Code, FunctionTemplate } from "./compile/code";
import { hasRun } from "./evaluate/run";
import type { Interpreter } from "./interpreter";
import { writeText } from "./modules/streams";
import { formatException, placeOf, summarise } from "./tracebacks";

export interface Failure {
  readonly outcome: "exception" | "unsupported";
  readonly message: string;
  readonly at?: Location;
}

/** Such a file does nothing under `python`, and would pass unexamined. */
function onlyDefinesTests(script: Code): boolean {
  const bodiesIn = (code: Code): Code[] =>
    code.instructions.flatMap((each) =>
      each.opcode === "makeFunction" ? [(each.operand as FunctionTemplate).code] : [],
    );
  if (!/(^|[\\/])(test_?[^\\/]*|[^\\/]*_tests?)\.py$/.test(script.file.path)) return false;
  const tests = bodiesIn(script)
    .flatMap((body) => [body, ...bodiesIn(body)])
    .filter(({ name }) => name.startsWith("test"));
  return tests.length > 0 && !tests.some(hasRun);
}

/** Runs the script as `__main__`, and lets go of its globals afterwards, as `runpy.run_path` does. */
export function* runScript(interpreter: Interpreter, { path, text }: SourceText): Task<Failure | undefined> {
  const { py } = interpreter;
  return yield* py.scope(function* () {
    const module = newModule(py, "__main__");
    module.dict.setString("__file__", py.str(path));
    module.dict.setString("__cached__", py.None);
    module.dict.setString("__package__", py.str(""));
    py.modules.setString("__main__", module);
    interpreter.system("argv")?.downcast(PyList)?.set(0, py.str(path));
    interpreter
      .system("path")
      ?.downcast(PyList)
      ?.append(py.str(path.replace(/[\\/]?[^\\/]*$/, "")));
    let failure: Failure | undefined;
    try {
      const code = interpreter.compile(new SourceFile(path, text), "exec");
      yield* interpreter.execute(code, module.dict);
      if (onlyDefinesTests(code))
        yield* callMethod(yield* interpreter.importer.importModule("pytest"), "_run_script", [module]);
    } catch (error) {
      failure = yield* reportUncaught(interpreter, py.caught(error));
    }
    py.modules.deleteString("__main__");
    return failure;
  });
}

/** Prints an exception that nothing caught. A `SystemExit` with the status 0 is no failure. */
export function* reportUncaught(interpreter: Interpreter, exception: PyException): Task<Failure | undefined> {
  const { py, importer, options } = interpreter;
  const callers = interpreter.takeCFrames(exception);
  const at = placeOf(exception) ?? callers.at(-1)?.at;
  if (exceptionMatches(exception, py.exceptionType("SystemExit"))) {
    const code = yield* getAttr(exception, "code");
    const status = code === py.None ? 0n : code.downcast(PyInt)?.value;
    if (status === undefined) writeText(py, "stderr", `${yield* strText(code)}\n`);
    return status === 0n ? undefined : { outcome: "exception", message: yield* summarise(exception), at };
  }
  const hook = interpreter.system("excepthook");
  if (hook && hook !== interpreter.system("__excepthook__")) {
    yield* withoutRaising(py, hook, () =>
      call(py.hold(hook), [exception.type, exception, exception.traceback ?? py.None]),
    );
  } else writeText(py, "stderr", yield* formatException(exception, options.readLine, callers));
  const missing = importer.missingModule(exception);
  if (missing === undefined) return { outcome: "exception", message: yield* summarise(exception), at };
  const defined = [...options.extensions.keys()].map((name) => `\`${name}\``).join(", ") || "no module";
  const message = `the module \`${missing}\` is not modelled, and no \`--path\` folder has it; the C defines ${defined}`;
  return { outcome: "unsupported", message, at };
}

/** What Python does before it finalises: it waits for threads, and calls the functions registered for its exit. */
export function* shutDown(interpreter: Interpreter): Task<void> {
  const { py, shutdownCallbacks } = interpreter;
  yield* py.scope(() => py.pendingCalls.finish());
  const threading = py.modules.getString("threading")?.downcast(PyModule);
  const joinAll = threading?.dict.getString("_shut_down");
  if (joinAll) shutdownCallbacks.push(new Py(joinAll));
  for (let callback = shutdownCallbacks.pop(); callback; callback = shutdownCallbacks.pop()) {
    const last = callback;
    yield* py.scope(() => callOnce(interpreter, last));
  }
  yield* py.scope(() => interpreter.finalize());
}

function* callOnce({ py }: Interpreter, callback: Py): Task<void> {
  const target = callback.bind(py);
  callback.drop();
  try {
    yield* call(target, []);
  } catch (error) {
    yield* writeUnraisable(py.caught(error), target);
  }
}
