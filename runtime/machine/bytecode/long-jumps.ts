// `setjmp` and `longjmp`. A `jmp_buf` holds the address of a marker that dies with the frame that filled it.
import type { Block } from "../block";
import { Fault, Unsupported } from "../stop";
import type { Step } from "./code";
import { Frame } from "./frame";
import { INT32, writeScalar } from "./registers";

const JMP_BUF_BYTES = 200;

interface Landing {
  readonly frame: Frame;
  readonly next: number;
  /** The register for the result of `setjmp`. */
  readonly result: number;
}

const landings = new WeakMap<Block, Landing>();
/** One for each `setjmp` that a frame has reached, so that a loop makes no more. */
const markers = new WeakMap<Frame, Map<number, Block>>();

export function setJump(buffer: number, result: number): Step {
  return (frame) => {
    const known = markers.get(frame) ?? new Map<number, Block>();
    const marker = known.get(frame.next) ?? frame.allocate(0, "the place that `setjmp` saved");
    markers.set(frame, known.set(frame.next, marker));
    landings.set(marker, { frame, next: frame.next, result });
    const { memory } = frame.processor;
    memory.fill(frame.address(buffer), 0, JMP_BUF_BYTES);
    memory.writePointer(frame.address(buffer), marker.base);
    writeScalar(frame.thread, frame.base + result, INT32, 0);
  };
}

/** Variables keep the values that they last had, as when gcc does not optimise. No cleanup function runs. */
export function longJump(buffer: number, value: number): Step {
  return (frame) => {
    const { thread, processor } = frame;
    const marker = processor.memory.allocationAt(processor.memory.readPointer(frame.address(buffer)));
    const landing = marker?.live ? landings.get(marker) : undefined;
    if (!landing || landing.frame.thread !== thread) {
      const problem = landing
        ? "another thread filled"
        : marker
          ? "a function filled that has returned"
          : "no `setjmp` filled";
      throw new Fault("undefined-behaviour", `\`longjmp\` is given a buffer that ${problem}.`);
    }
    frame.require(value, INT32);
    const status = thread.registers[frame.base + value] || 1;
    const skipped = thread.activations.slice(thread.activations.lastIndexOf(landing.frame) + 1);
    if (!skipped.every((each) => each instanceof Frame))
      throw new Unsupported("A `longjmp` out of a callback, past the interpreter or the C library, is not modelled.");
    for (const each of skipped.reverse()) each.leave();
    landing.frame.next = landing.next;
    writeScalar(thread, landing.frame.base + landing.result, INT32, status);
  };
}
