import type { StackEntry } from "../../machine";
import { type Borrowed, defineType, PyAny, type PyException } from "../../objects";
import type { Frame } from "../evaluate/frame";
import { frameObject, type PyFrame } from "./frame";

export class PyTraceback extends PyAny {
  declare place: StackEntry;
  /** The C that this frame had called when the exception was set, outermost first. CPython does not keep it. */
  calledC: readonly StackEntry[] = [];
  readonly next = this.field<PyTraceback>();
  readonly frame = this.field<PyFrame>();
}

export const TRACEBACK = defineType<PyTraceback>({
  name: "traceback",
  storage: PyTraceback,
  gc: true,
  getsets: {
    tb_frame: { get: (_py, self) => self.frame.value },
    tb_lineno: { get: (py, self) => py.int(self.place.at.line) },
    tb_next: {
      get: (py, self) => self.next.get() ?? py.None,
      set(py, self, value) {
        if (value !== py.None && !(value instanceof PyTraceback))
          throw py.error("TypeError", "expected traceback object");
        const next = value?.downcast(PyTraceback);
        if (entriesFrom(next).includes(self)) throw py.error("ValueError", "traceback loop detected");
        self.next.set(next);
      },
    },
  },
});

export function extendTraceback(exception: Borrowed<PyException>, frame: Frame): void {
  const entry = frame.py.create(TRACEBACK);
  entry.place = frame.describe();
  entry.calledC = frame.interpreter.takeCFrames(exception);
  entry.next.set(exception.traceback?.downcast(PyTraceback));
  entry.frame.set(frameObject(frame));
  exception.traceback = entry;
}

/** Outermost first. */
export function entriesFrom(traceback: Borrowed | undefined): PyTraceback[] {
  const entries = [];
  for (let entry = traceback?.downcast(PyTraceback); entry; entry = entry.next.get()) entries.push(entry);
  return entries;
}
