// The threads on which `moving-gc` runs `HPy_tp_destroy`. They are never attached.
import { type Machine, type RaceDetector, type Task, waitAtMost, waitUntil } from "../../machine";
import type { PyAny } from "../../objects";

/** Objects are dealt out in turn, so that those which die near each other are destroyed on different threads. */
const LANES = 7;
/** How long a collection gives them. It cannot wait for ever: its thread may hold a lock that they need. */
const PATIENCE_NANOSECONDS = 10_000_000;
/** Each destroy gets this far ahead of the next. In the other order, a lock that they share would hide races. */
const HEAD_START_NANOSECONDS = 1000;

export interface Corpse {
  readonly object: PyAny;
  readonly destroy: Task<void>;
  /** Frees it, on an attached thread. */
  readonly bury: Task<void>;
}

interface Job extends Corpse {
  /** Its place in the order of deaths. */
  readonly turn: number;
}

class Lane {
  readonly queue: Job[] = [];
  running = false;
}

export class Destroyers {
  readonly #lanes = Array.from({ length: LANES }, () => new Lane());
  readonly #destroyed: Corpse[] = [];
  #dealt = 0;
  #started = 0;
  #finished = 0;

  constructor(
    private readonly machine: Machine,
    private readonly races: RaceDetector,
  ) {}

  /** Its destroy comes after what was released under the object's name, and is ordered with nothing else. */
  add(corpse: Corpse): void {
    const turn = this.#dealt++;
    this.#lanes[turn % LANES]?.queue.push({ ...corpse, turn });
  }

  /** Runs what was added. The wait makes a script's output steady; it does not count as ordering. */
  *run(patient: boolean): Task<void> {
    const isIdle = (): boolean => this.#lanes.every(({ running }) => !running);
    do {
      for (const lane of this.#lanes) if (!lane.running && lane.queue.length > 0) this.#start(lane);
      if (patient) yield* waitUntil(isIdle, "destroy functions to finish");
      else yield* waitAtMost(isIdle, "destroy functions to finish", PATIENCE_NANOSECONDS);
      for (const { object, bury } of this.#destroyed.splice(0)) {
        const allocation = this.machine.memory.allocationAt(object.address);
        if (allocation) this.races.forget(allocation);
        yield* bury;
      }
    } while (this.#lanes.some(({ running, queue }) => !running && queue.length > 0));
  }

  #start(lane: Lane): void {
    lane.running = true;
    this.races.assignRole(this.machine.spawn(this.#work(lane)), lane);
  }

  *#work(lane: Lane): Task<void> {
    while (lane.queue.length > 0) {
      for (const corpse of lane.queue.splice(0)) {
        yield* waitUntil(() => this.#started === corpse.turn, "its turn to destroy an object");
        yield* waitAtMost(() => this.#finished === corpse.turn, "its turn", HEAD_START_NANOSECONDS);
        this.#started++;
        this.races.acquire(corpse.object);
        yield* corpse.destroy;
        this.#finished++;
        this.#destroyed.push(corpse);
      }
    }
    lane.running = false;
  }
}
