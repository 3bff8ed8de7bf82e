import { CHECKPOINT, nested, type Task } from "../../machine";
import { type Bound, PyError, type PyException } from "../../objects";
import type { Code, Instruction, Opcode } from "../compile/code";
import { ASYNC_GENERATOR } from "../types/async-generator";
import { COROUTINE } from "../types/coroutine";
import { retireFrame } from "../types/frame";
import { GENERATOR, newGenerator } from "../types/generator";
import { extendTraceback } from "../types/traceback";
import { CALLS } from "./calls";
import { CONTROL } from "./control";
import { DATA } from "./data";
import type { Frame } from "./frame";
import { type Handlers, type Step, TICK } from "./handler";
import { NAMES } from "./names";
import { PATTERNS } from "./patterns";

/** In the machine's steps, so that an endless loop of Python ends in about the time that one of C does. */
const INSTRUCTION_COST = 20;
const OPERATION_COST = 150;
const FRAME_COST = 200;

type Action = (frame: Frame) => Step;

const ACTIONS = new WeakMap<Code, readonly Action[]>();

/** Joined on first use, since their modules import this one. */
let allHandlers: Handlers | undefined;

/** A body's instructions, each bound to its handler once. */
function actionsOf(code: Code): readonly Action[] {
  let actions = ACTIONS.get(code);
  if (!actions) {
    allHandlers ??= { ...NAMES, ...DATA, ...CONTROL, ...CALLS, ...PATTERNS };
    const handlers = allHandlers;
    actions = code.instructions.map(<K extends Opcode>({ opcode, operand }: Instruction<K>): Action => {
      const handler = handlers[opcode];
      return (frame) => handler(frame, operand);
    });
    ACTIONS.set(code, actions);
  }
  return actions;
}

export function hasRun(code: Code): boolean {
  return ACTIONS.has(code);
}

/** Starts a call: gives its result, or the generator that will run it. */
export function* start(frame: Frame): Task<Bound> {
  const { isGenerator, isCoroutine, isAsyncGenerator } = frame.code;
  if (!isGenerator) return yield* nested(run(frame));
  return newGenerator(frame, isCoroutine ? COROUTINE : isAsyncGenerator ? ASYNC_GENERATOR : GENERATOR);
}

/** Runs a frame until it returns, yields or raises. Unless it yields, it is finished and released. */
export function* run(frame: Frame): Task<Bound> {
  const { py, code, interpreter } = frame;
  const actions = actionsOf(code);
  const { temporaries } = py.thread;
  let failure: PyError | undefined;
  if (!interpreter.enter(frame)) failure = py.error("RecursionError", "maximum recursion depth exceeded");
  py.machine.charge(FRAME_COST);
  const mark = temporaries.length;
  while (frame.state === "running" && !failure) {
    const action = actions[frame.position++];
    if (!action) throw new Error("a body ran past its end");
    py.machine.charge(INSTRUCTION_COST);
    try {
      const step = action(frame);
      if (step === TICK) yield CHECKPOINT;
      else if (step) {
        py.machine.charge(OPERATION_COST);
        yield* step;
      }
      const { callee } = frame;
      if (callee) {
        frame.callee = undefined;
        yield* py.leave(mark);
        frame.give(yield* start(callee));
      }
    } catch (error) {
      if (!(error instanceof PyError)) throw error;
      failure = yield* whileRaising(error, py.leave(mark));
    }
    // `py.leave`, without the cost of a generator for each instruction.
    for (let at = mark; at < temporaries.length; at++) {
      const operand = temporaries[at];
      if (operand?.dropCount()) yield* nested(py.heap.deallocate(operand));
    }
    while (temporaries.length > mark) temporaries.pop();
    if (failure) failure = yield* unwind(frame, failure);
  }
  const caller = code.isGenerator ? undefined : frame.caller;
  const retirement = py.scope(() => retireFrame(frame, caller));
  interpreter.leave(frame);
  if (failure) throw yield* whileRaising(failure, retirement);
  const result = frame.take();
  if (frame.state !== "suspended") yield* retirement;
  return result;
}

/** CPython releases with the error indicator set, so a careless `tp_dealloc` can replace the exception, or lose it. */
function* whileRaising(error: PyError, release: Task<void>): Task<PyError> {
  const { py } = error.exception;
  const { thread } = py;
  const outer = thread.pending;
  thread.pending = error.exception;
  yield* release;
  const left: PyException | undefined = thread.pending;
  thread.pending = outer;
  // The indicator's reference passes back to the error that it came from.
  if (left === error.exception) return error;
  return yield* py.scope(() =>
    left ? new PyError(py.adopt(left)) : py.error("SystemError", "error return without exception set"),
  );
}

/** Cuts the stack back to the innermost handler and goes there. If there is none, the error is returned. */
function* unwind(frame: Frame, raised: PyError): Task<PyError | undefined> {
  const { py, stack } = frame;
  if (!frame.reraising) yield* py.scope(() => extendTraceback(raised.exception, frame));
  frame.reraising = false;
  frame.interpreter.probe?.unwinding(frame, raised.exception);
  const block = frame.blocks.pop();
  frame.endHandling(block?.handling ?? 0);
  const mark = py.mark();
  while (stack.length > (block?.depth ?? 0)) frame.take();
  const error = yield* whileRaising(raised, py.leave(mark));
  if (!block) return error;
  yield* py.scope(() => frame.beginHandling(py.caught(error)));
  frame.jump(block.handler);
  return undefined;
}
