import type { Thread } from "../machine/contract";
import type { Address } from "../machine/value";
import type { EventKind, Location, TraceEvent } from "../report";
import type { PyAny } from "./object";
import type { Python } from "./python";

/** A long run keeps its beginning: enough to read, and small enough to send to an editor. */
const MAX_EVENTS = 5000;
/** Room beyond that, for the objects that findings are about. */
const MAX_WATCHED_EVENTS = 1000;
/** Changes of count kept for one object, so that a busy one cannot crowd out the rest. */
const MAX_COUNT_EVENTS = 40;
/** The same for each kind of event of one thread, and for those of all threads. */
const MAX_THREAD_EVENTS = { each: 40, all: 1500 } as const;
/** Built-in objects followed because C touched them. Instances of the extension's types have the rest of the room. */
const MAX_BUILTIN_OBJECTS = 300;

const COUNT_EVENTS: ReadonlySet<EventKind> = new Set(["retained", "released"]);

/** The life stories of the extension's objects, and of those that its C makes or holds, among what threads do. */
export class Trace {
  readonly events: TraceEvent[] = [];
  /** Events left out because a limit was reached. */
  omitted = 0;
  /** The addresses of objects to follow from birth, however full the trace is. */
  watched: ReadonlySet<Address> | undefined;
  /** Told of each event that is kept, before it is added. */
  onEvent: ((kind: EventKind, object: PyAny | undefined) => void) | undefined;
  readonly #repeats = new Map<number | string, number>();
  readonly #lastSeen = new WeakMap<PyAny, Location>();
  #builtinObjects = 0;
  #threadEvents = 0;

  constructor(private readonly py: Python) {}

  /** Starts an object's story, if there is room. */
  follow(object: PyAny): void {
    if (object.traced || !(this.watched?.has(object.address) || this.#hasRoomFor(object))) return;
    object.traced = true;
    object.header.noteChange();
  }

  #hasRoomFor(object: PyAny): boolean {
    if (this.events.length >= MAX_EVENTS || this.py.heap.isPermanent(object)) return false;
    return object.type.fromExtension || this.#builtinObjects++ < MAX_BUILTIN_OBJECTS;
  }

  /**
   * Does nothing for an object that is not followed. With none of the user's code on the stack, the event is placed
   * at the C function that it `runs`, or else where its object was last seen.
   */
  record(kind: EventKind, object: PyAny | undefined, message: string, count?: number, runs?: Address): void {
    if (object && !object.traced) return;
    const room = MAX_EVENTS + (object && this.watched?.has(object.address) ? MAX_WATCHED_EVENTS : 0);
    if (
      this.events.length >= room ||
      (object && COUNT_EVENTS.has(kind) && this.#repeat(object.serial) > MAX_COUNT_EVENTS)
    ) {
      this.omitted++;
      return;
    }
    this.onEvent?.(kind, object);
    const about = object && { object: object.serial, type: object.typeName, count: count ?? object.refcount };
    const { machine } = this.py;
    const at = machine.here()?.at ?? machine.functionAt(runs ?? 0)?.definedAt ?? (object && this.#lastSeen.get(object));
    if (object && at) this.#lastSeen.set(object, at);
    this.#add({ kind, ...about, message }, machine.thread, at);
  }

  recordOfThread(kind: EventKind, message: string, thread: Thread = this.py.machine.thread): void {
    const { each, all } = MAX_THREAD_EVENTS;
    if (this.#repeat(`${kind} ${thread.id}`) > each || this.#threadEvents++ >= all) {
      this.omitted++;
      return;
    }
    this.onEvent?.(kind, undefined);
    const { machine } = this.py;
    this.#add({ kind, message }, thread, (machine.here() ?? machine.lastReturn)?.at);
  }

  /** There is always room for it. Gives its step. */
  recordFinding(
    message: string,
    at: Location | undefined,
    object: { object: number; type: string } | undefined,
  ): number {
    this.onEvent?.("finding", undefined);
    this.#add({ kind: "finding", ...object, message }, undefined, at);
    return this.events.length;
  }

  #add(
    event: Omit<TraceEvent, "step" | "thread">,
    thread: Thread = this.py.machine.thread,
    at: Location | undefined = this.py.machine.here()?.at,
  ): void {
    this.events.push({ step: this.events.length + 1, thread: thread.id, ...event, ...(at && { at }) });
  }

  #repeat(key: number | string): number {
    const seen = (this.#repeats.get(key) ?? 0) + 1;
    this.#repeats.set(key, seen);
    return seen;
  }
}
