import { nested, type Task } from "../../machine";
import { type Bound, PyError } from "../../objects";
import type { Instruction, Opcode } from "../compile/code";
import { retireFrame } from "../types/frame";
import { newGenerator } from "../types/generator";
import { extendTraceback } from "../types/traceback";
import { CALLS } from "./calls";
import { CONTROL } from "./control";
import { DATA } from "./data";
import type { Frame } from "./frame";
import type { Handlers, Step } from "./handler";
import { NAMES } from "./names";

let handlers: Handlers | undefined;

function dispatch<K extends Opcode>(frame: Frame, instruction: Instruction<K>): Step {
  // The tables import this file in turn, so they are joined on first use.
  handlers ??= { ...NAMES, ...DATA, ...CONTROL, ...CALLS };
  return handlers[instruction.opcode](frame, instruction.operand);
}

/** Starts a call: gives its result, or the generator that will run it. */
export function* start(frame: Frame): Task<Bound> {
  return frame.code.isGenerator ? newGenerator(frame) : yield* nested(run(frame));
}

/** Runs a frame until it returns, yields or raises. Unless it yields, it is finished and released. */
export function* run(frame: Frame): Task<Bound> {
  const { py, code, interpreter } = frame;
  let failure: PyError | undefined;
  const withinLimit = interpreter.enter(frame);
  if (!withinLimit) failure = py.error("RecursionError", "maximum recursion depth exceeded");
  while (frame.state === "running" && !failure) {
    const instruction = code.instructions[frame.position++];
    if (!instruction) throw new Error("a body ran past its end");
    let mark = py.mark();
    try {
      const step = dispatch(frame, instruction);
      if (step) yield* step;
      const { callee } = frame;
      if (callee) {
        frame.callee = undefined;
        yield* py.leave(mark);
        mark = py.mark();
        frame.push(yield* start(callee));
      }
    } catch (error) {
      if (!(error instanceof PyError)) throw error;
      failure = error;
    }
    yield* py.leave(mark);
    if (failure && (yield* unwind(frame, failure))) failure = undefined;
  }
  const result = failure ?? frame.take();
  const { caller } = frame;
  interpreter.leave(frame);
  if (frame.state !== "suspended") yield* py.scope(() => retireFrame(frame, code.isGenerator ? undefined : caller));
  if (result instanceof PyError) throw result;
  return result;
}

/** Cuts the stack back to the innermost handler and goes there; false if there is none. */
function* unwind(frame: Frame, error: PyError): Task<boolean> {
  const { py, stack } = frame;
  if (!frame.reraising) yield* py.scope(() => extendTraceback(error.exception, frame));
  frame.reraising = false;
  const block = frame.blocks.pop();
  frame.endHandling(block?.handling ?? 0);
  while (stack.length > (block?.depth ?? 0)) yield* py.scope(() => void frame.take());
  if (!block) return false;
  yield* py.scope(() => frame.beginHandling(py.caught(error)));
  frame.jump(block.handler);
  return true;
}
