import type { HostFrame, StackEntry } from "../machine";
import type { StepKind } from "./messages";

/** Tells when a frame comes to a new line, so that a macro of many statements is one step. */
export class LineTracker {
  /** The statements that each frame has started since it came to its present line. */
  readonly #started = new WeakMap<HostFrame, StackEntry[]>();

  /** A statement that comes round again counts too: a loop on one line stops at each turn. */
  arrives(frame: HostFrame, entry: StackEntry): boolean {
    const started = this.#started.get(frame);
    if (!started) {
      this.#started.set(frame, [entry]);
      return true;
    }
    const line = started[0]?.at;
    const isNew = line?.line !== entry.at.line || line.file !== entry.at.file || started.includes(entry);
    if (isNew) started.length = 0;
    started.push(entry);
    return isNew;
  }
}

interface SteppedThread {
  readonly finished: boolean;
  /** Outermost first. */
  readonly frames: readonly HostFrame[];
}

/** One step of one thread. The others run meanwhile, as the seed dictates. */
export class Step {
  readonly #outermost: HostFrame | undefined;
  /** The frames in which it may end. Depth would not do: a call that follows this one is just as deep. */
  readonly #ends: ReadonlySet<HostFrame> | undefined;

  constructor(
    kind: StepKind,
    private readonly thread: SteppedThread,
  ) {
    const { frames } = thread;
    this.#outermost = frames[0];
    this.#ends = kind === "in" ? undefined : new Set(kind === "out" ? frames.slice(0, -1) : frames);
  }

  /** Asked when the innermost frame of `running` has come to a new line. */
  endsAt(running: SteppedThread, frame: HostFrame): boolean {
    if (running !== this.thread) return this.thread.finished;
    return !this.#ends || this.#ends.has(frame) || running.frames[0] !== this.#outermost;
  }
}
