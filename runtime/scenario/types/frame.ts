import { type Borrowed, defineType, noArgs, PyAny, type Visitor } from "../../objects";
import type { Frame } from "../evaluate/frame";
import { newCode } from "./code";

/** A view of a frame while it runs, and the owner of its variables if it is still wanted afterwards. */
export class PyFrame extends PyAny {
  declare frame: Frame;
  ownsFrame = false;
  readonly back = this.field<PyFrame>();

  override traverse(visit: Visitor): void {
    if (this.ownsFrame) this.frame.traverse(visit);
    super.traverse(visit);
  }

  override clear(): void {
    if (this.ownsFrame) this.frame.release();
    super.clear();
  }
}

export const FRAME = defineType<PyFrame>({
  name: "frame",
  storage: PyFrame,
  gc: true,
  methods: {
    clear: noArgs((py, self) => {
      if (!self.ownsFrame) throw py.error("RuntimeError", "cannot clear an executing frame");
      self.frame.release();
    }),
  },
  getsets: {
    f_back: { get: (py, { back, frame }) => back.get() ?? (frame.caller ? frameObject(frame.caller) : py.None) },
    f_code: { get: (py, { frame }) => newCode(py, frame.code) },
    f_lineno: { get: (py, { frame }) => py.int(frame.describe().at.line) },
    f_globals: { get: (_py, { frame }) => frame.globals },
    f_locals: { get: (_py, { frame }) => localsOf(frame) },
  },
});

export function frameObject(frame: Frame): Borrowed<PyFrame> {
  if (!frame.object) {
    frame.object = frame.py.create(FRAME);
    frame.object.frame = frame;
    frame.object.incref();
  }
  return frame.object;
}

/** Ends a frame. If a traceback still refers to it, its variables live on, and so do those of its callers. */
export function retireFrame(frame: Frame, caller: Frame | undefined): void {
  const { object } = frame;
  frame.state = "finished";
  frame.object = undefined;
  if (object && object.refcount > 1) {
    object.ownsFrame = true;
    object.back.set(caller && frameObject(caller));
  } else frame.release();
  if (object) frame.py.adopt(object);
}

export function localsOf(frame: Frame): Borrowed {
  if (frame.hasNamespace) return frame.namespace;
  const locals = frame.py.dict();
  for (const variable of frame.code.variables) {
    const value = frame.read(variable);
    if (value) locals.setString(variable.name, value);
  }
  return locals;
}
