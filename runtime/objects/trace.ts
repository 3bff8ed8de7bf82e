import type { EventKind, TraceEvent } from "../report";
import type { PyAny } from "./object";
import type { Python } from "./python";

/** A long run keeps its beginning: enough to read, and small enough to send to an editor. */
const MAX_EVENTS = 5000;
/** Changes of count kept for one object, so that a busy one cannot crowd out the rest. */
const MAX_COUNT_EVENTS = 40;
/** Built-in objects followed because C touched them. Instances of the extension's types have the rest of the room. */
const MAX_BUILTIN_OBJECTS = 300;

const COUNT_EVENTS: ReadonlySet<EventKind> = new Set(["retained", "released"]);

/** The life stories of the extension's objects, and of those that its C makes or holds. */
export class Trace {
  readonly events: TraceEvent[] = [];
  /** Events left out because a limit was reached. */
  omitted = 0;
  readonly #countEvents = new Map<number, number>();
  #builtinObjects = 0;

  constructor(private readonly py: Python) {}

  /** Starts an object's story, if there is room. */
  follow(object: PyAny): void {
    if (object.traced || this.events.length >= MAX_EVENTS || this.py.heap.isPermanent(object)) return;
    if (object.type.fromExtension || this.#builtinObjects++ < MAX_BUILTIN_OBJECTS) object.traced = true;
  }

  /** Does nothing for an object that is not followed. */
  record(kind: EventKind, object: PyAny | undefined, message: string, count?: number): void {
    if (object && !object.traced) return;
    if (this.events.length >= MAX_EVENTS || (object && COUNT_EVENTS.has(kind) && this.#isCrowded(object))) {
      this.omitted++;
      return;
    }
    const { machine } = this.py;
    const at = machine.here()?.at;
    this.events.push({
      step: this.events.length + 1,
      thread: machine.thread.id,
      kind,
      ...(object && { object: object.serial, type: object.typeName, count: count ?? object.refcount }),
      message,
      ...(at && { at }),
    });
  }

  #isCrowded(object: PyAny): boolean {
    const seen = this.#countEvents.get(object.serial) ?? 0;
    this.#countEvents.set(object.serial, seen + 1);
    return seen >= MAX_COUNT_EVENTS;
  }
}
