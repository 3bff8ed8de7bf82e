// Instructions that decide what runs next: jumps, loops, exceptions and generators.
import { type Task, Unsupported } from "../../machine";
import {
  call,
  combineRaised,
  exceptionMatches,
  isExceptionClass,
  isTrue,
  iter,
  lookupSpecial,
  next,
  type PyAny,
  PyError,
  PyException,
  PyList,
  PyTuple,
  reprText,
  splitForHandler,
} from "../../objects";
import type { Label, Operands } from "../compile/code";
import { asyncIterator, awaitedIterator, nextAwaitable } from "../types/coroutine";
import { delegate } from "../types/generator";
import { known } from "./data";
import type { Frame } from "./frame";
import { type Handlers, TICK } from "./handler";

/** What `raise` makes of a class or an instance; undefined if the value is neither. */
function* instantiate(value: PyAny): Task<PyException | undefined> {
  if (!isExceptionClass(value)) return value.downcast(PyException);
  const made = yield* call(value, []);
  if (made instanceof PyException) return made;
  const got = yield* reprText(made.type);
  const message = `calling ${yield* reprText(value)} should have returned an instance of BaseException, not ${got}`;
  throw value.py.error("TypeError", message);
}

function* raise(frame: Frame, operands: 0 | 1 | 2): Task<void> {
  const { py } = frame;
  const [value, cause] = frame.takeMany(operands);
  if (!value) {
    const handled = py.thread.handling.at(-1);
    if (!handled) throw py.error("RuntimeError", "No active exception to reraise");
    frame.reraising = true;
    throw new PyError(handled);
  }
  const exception = yield* instantiate(value);
  if (!exception) throw py.error("TypeError", "exceptions must derive from BaseException");
  if (cause) {
    const instance = yield* instantiate(cause);
    if (!instance && cause !== py.None) throw py.error("TypeError", "exception causes must derive from BaseException");
    exception.cause = instance;
  }
  throw py.raise(exception);
}

function takeHandled(frame: Frame): PyException {
  frame.endHandling(frame.handling.length - 1);
  return known(frame.take(), PyException);
}

function classesIn(wanted: PyAny): PyAny[] {
  return wanted instanceof PyTuple ? wanted.items() : [wanted];
}

/** What an `except` clause names. */
function takeClasses(frame: Frame): PyAny {
  const wanted = frame.take();
  if (classesIn(wanted).every((each) => isExceptionClass(each))) return wanted;
  throw frame.py.error("TypeError", "catching classes that do not inherit from BaseException is not allowed");
}

function takeIncoming(frame: Frame): PyError | undefined {
  const { incoming } = frame;
  frame.incoming = undefined;
  return incoming;
}

function* enterWith(frame: Frame, { async }: Operands["enterWith"]): Task<void> {
  const { py } = frame;
  const manager = frame.take();
  const [entering, exiting] = async ? ["__aenter__", "__aexit__"] : ["__enter__", "__exit__"];
  const enter = yield* lookupSpecial(manager, entering);
  const exit = enter && (yield* lookupSpecial(manager, exiting));
  if (!enter || !exit) {
    if (py.minor < 11) throw py.error("AttributeError", enter ? exiting : entering);
    const detail = enter ? ` (missed ${exiting} method)` : "";
    const protocol = `${async ? "asynchronous " : ""}context manager protocol`;
    throw py.error("TypeError", `'${manager.typeName}' object does not support the ${protocol}${detail}`);
  }
  frame.push(exit);
  frame.push(yield* call(enter, []));
}

function* branchOnObject(frame: Frame, test: PyAny, when: boolean, to: Label): Task<void> {
  if ((yield* isTrue(test)) === when) frame.jump(to);
}

export const CONTROL = {
  tick(frame) {
    frame.interpreter.probe?.statement(frame);
    return frame.interpreter.tick() ?? TICK;
  },
  unsupported(_frame, feature) {
    throw new Unsupported(`${feature} is not modelled`);
  },
  jump(frame, label) {
    if (label.position < frame.position) frame.interpreter.probe?.statement(frame);
    frame.jump(label);
  },
  branch(frame, { when, to }) {
    const { True, False } = frame.py;
    const test: PyAny = frame.take();
    if (test !== True && test !== False) return branchOnObject(frame, test, when, to);
    if ((test === True) === when) frame.jump(to);
  },
  *shortCircuit(frame, { when, to }) {
    if ((yield* isTrue(frame.peek())) === when) frame.jump(to);
    else frame.take();
  },
  *iterate(frame) {
    frame.push(yield* iter(frame.take()));
  },
  *advance(frame, exhausted) {
    const item = yield* next(frame.peek());
    if (item) return frame.give(item);
    frame.take();
    frame.jump(exhausted);
  },

  return(frame) {
    frame.state = "finished";
  },
  yield(frame) {
    frame.state = "suspended";
  },
  resume(frame) {
    const incoming = takeIncoming(frame);
    if (incoming) throw incoming;
  },
  *delegate(frame) {
    const sent = frame.take();
    const { value, done } = yield* delegate(frame.peek(), takeIncoming(frame) ?? sent);
    if (done) frame.take();
    else {
      frame.position--;
      frame.state = "suspended";
    }
    frame.push(value);
  },
  *awaitable(frame, { source }) {
    frame.push(yield* awaitedIterator(frame.take(), source));
  },
  *iterateAsync(frame) {
    frame.push(yield* asyncIterator(frame.take()));
  },
  *advanceAsync(frame) {
    frame.push(yield* nextAwaitable(frame.peek()));
  },

  beginTry(frame, { handler, drop }) {
    frame.blocks.push({ handler, depth: frame.stack.length - drop, handling: frame.handling.length });
  },
  endTry: (frame) => void frame.blocks.pop(),
  endHandler: (frame) => void takeHandled(frame),
  matchException(frame, mismatch) {
    const wanted = takeClasses(frame);
    if (!exceptionMatches(frame.peek(), wanted)) frame.jump(mismatch);
  },
  *matchGroup(frame, mismatch) {
    const { py } = frame;
    if (py.minor < 11) throw new Unsupported("`except*` needs Python 3.11");
    const wanted = takeClasses(frame);
    if (classesIn(wanted).some((each) => exceptionMatches(each, py.exceptionType("BaseExceptionGroup")))) {
      throw py.error("TypeError", "catching ExceptionGroups with except* is not allowed. Use except instead.");
    }
    const left = frame.peek().downcast(PyException);
    const [match, rest] = left ? yield* splitForHandler(left, wanted) : [];
    if (!match) return frame.jump(mismatch);
    frame.take();
    frame.push(rest ?? py.None);
    frame.beginHandling(match);
  },
  setAside(frame) {
    const [raised, caught] = [takeHandled(frame), takeHandled(frame)];
    known(frame.peek(raised === caught ? 3 : 2), PyList).append(raised);
  },
  *endGroup(frame) {
    const exceptions = (list: readonly PyAny[]): PyException[] => list.filter((each) => each instanceof PyException);
    const [rest, raised, kept] = [frame.take(), known(frame.take(), PyList), known(frame.take(), PyList)];
    const left = yield* combineRaised(
      takeHandled(frame),
      exceptions([...kept.items(), rest]),
      exceptions(raised.items()),
    );
    if (!left) return;
    frame.reraising = true;
    throw new PyError(left);
  },
  postponeAnnotation(frame, text) {
    const exception = takeHandled(frame);
    if (frame.py.minor >= 14) return frame.push(frame.py.str(text));
    frame.reraising = true;
    throw new PyError(exception);
  },
  raise,
  reraise(frame) {
    frame.reraising = true;
    throw new PyError(takeHandled(frame));
  },
  enterWith,
  *exitWith(frame) {
    const { py } = frame;
    const exception = known(frame.peek(), PyException);
    const details = [exception.type, exception, py.hold(exception.traceback ?? py.None)];
    frame.push(yield* call(frame.peek(2), details));
  },
} satisfies Partial<Handlers>;
