// Instructions that make functions, call things and import modules.
import type { Task } from "../../machine";
import {
  type Arguments,
  call,
  collect,
  type Keywords,
  keywordsOf,
  type Maybe,
  optionalAttr,
  type PyAny,
  PyDict,
  PyMethod,
  PyTuple,
  repr,
  reprText,
  settle,
  strText,
  updateDict,
} from "../../objects";
import { newPyFunction, PyFunction } from "../types/function";
import { bindCall } from "./binding";
import { isIterable, known } from "./data";
import type { Frame } from "./frame";
import type { Handlers } from "./handler";

/** How CPython names a callable in a message about its arguments. */
function* describeCallee(callee: PyAny): Task<string> {
  const name = yield* optionalAttr(callee, "__qualname__");
  if (!name) return yield* strText(callee);
  const module = yield* optionalAttr(callee, "__module__");
  const prefix = module && module !== callee.py.None ? `${yield* strText(module)}.` : "";
  return `${prefix === "builtins." ? "" : prefix}${yield* strText(name)}()`;
}

/** With `handOver`, a Python function gets the caller's references, so an argument may die before the call returns. */
function invoke(
  frame: Frame,
  callee: PyAny,
  args: Arguments,
  kwargs: Keywords | undefined,
  handOver: boolean,
): Maybe<void> {
  const method = callee.downcast(PyMethod);
  const target = method ? method.func.value : callee;
  if (!handOver || !(target instanceof PyFunction)) return frame.giveResult(call(callee, args, kwargs));
  frame.callee = bindCall(target, method ? [method.self.value, ...args] : args, kwargs);
}

function callFromStack(frame: Frame, count: number, names: readonly string[]): Maybe<void> {
  const callee = frame.peek(count + 1);
  const args: PyAny[] = frame.takeMany(count + 1).slice(1);
  const named = args.splice(count - names.length);
  const kwargs = named.length > 0 ? new Map(named.map((value, at) => [names[at] ?? "", value])) : undefined;
  return invoke(frame, callee, args, kwargs, frame.py.minor >= 11);
}

export const CALLS = {
  call: (frame, { count, keywords }) => callFromStack(frame, count, keywords),
  *display(frame) {
    const { py, interpreter } = frame;
    const value = frame.take();
    if (value !== py.None) yield* call(interpreter.builtin("print") ?? py.None, [yield* repr(value)]);
  },
  *callUnpacked(frame, { keywords }) {
    const { py } = frame;
    const named = keywords ? known(frame.peek(), PyDict) : undefined;
    const [callee, items] = [frame.peek(named ? 3 : 2), frame.peek(named ? 2 : 1)];
    const [, source] = frame.takeMany(named ? 3 : 2);
    if (!isIterable(items)) {
      const message = `${yield* describeCallee(callee)} argument after * must be an iterable, not ${items.typeName}`;
      throw py.error("TypeError", message);
    }
    const args = items.type === py.types.tuple ? known(items, PyTuple).items() : yield* collect(items);
    if (source && items.type !== py.types.tuple) yield* py.release(source);
    yield* settle(
      invoke(frame, callee, args, named && keywordsOf(named), py.minor >= 12 && callee instanceof PyFunction),
    );
  },
  *mergeKeywords(frame) {
    const { py } = frame;
    const mapping = frame.take();
    const [callee, gathered] = [frame.peek(3), known(frame.peek(), PyDict)];
    if (!(yield* optionalAttr(mapping, "keys"))) {
      const message = `${yield* describeCallee(callee)} argument after ** must be a mapping, not ${mapping.typeName}`;
      throw py.error("TypeError", message);
    }
    const added = py.dict();
    yield* updateDict(added, mapping);
    for (const [key, value] of added.entries()) {
      if (yield* gathered.get(key)) {
        const problem = `got multiple values for keyword argument ${yield* reprText(key)}`;
        throw py.error("TypeError", `${yield* describeCallee(callee)} ${problem}`);
      }
      yield* gathered.set(key, value);
    }
  },
  makeFunction(frame, template) {
    const { py } = frame;
    const made = newPyFunction(frame.interpreter, template.code, frame.globals);
    if (template.annotations) made.annotations.set(known(frame.take(), PyDict));
    if (template.keywordDefaults) made.keywordDefaults.set(known(frame.take(), PyDict));
    if (template.defaults) made.defaults.set(known(frame.take(), PyTuple));
    if (template.closure.length > 0)
      made.closure.set(py.tuple(template.closure.map((each) => frame.cell(each) ?? py.None)));
    frame.push(made);
  },

  *import(frame, { name, level, names }) {
    frame.push(yield* frame.interpreter.importer.importFor(frame.globals, name, level, names));
  },
  *importFrom(frame, name) {
    frame.push(yield* frame.interpreter.importer.member(frame.peek(), name));
  },
  *importAll(frame) {
    yield* frame.interpreter.importer.copyPublicNames(frame.take(), frame.namespace);
  },
} satisfies Partial<Handlers>;
