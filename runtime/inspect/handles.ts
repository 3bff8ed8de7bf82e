// HPy's handles, fields and globals, each shown as the object that it names.
import { isNamed, type RecordType } from "../c";
import type { Inspector } from "./inspector";
import { placeText, type Shown } from "./value";

type Body = Omit<Shown, "type">;

/** Undefined for a struct that is none of them. */
export function showReference(inspector: Inspector, type: RecordType, value: number, depth: number): Body | undefined {
  if (isNamed(type, "HPy")) return showHandle(inspector, value, depth);
  const { fields, globals } = inspector.hpy;
  const table = isNamed(type, "HPyField") ? fields : isNamed(type, "HPyGlobal") ? globals : undefined;
  if (!table) return showContainer(type, value);
  if (value === 0) return { text: "empty" };
  const object = table.peek(value);
  return object ? inspector.showObject(object, depth) : { text: "stale: it holds no reference", isStale: true };
}

function showHandle(inspector: Inspector, value: number, depth: number): Body {
  if (value === 0) return { text: "HPy_NULL" };
  const found = inspector.hpy.handles.peek(value);
  if (!found) return { text: "not a handle", isStale: true };
  const { handle, isOpen } = found;
  // To ask for a constant's object would make it, and the run must not change.
  if (handle?.role === "constant") return { text: `ctx->${handle.name}` };
  if (handle && isOpen) return inspector.showObject(handle.object, depth);
  if (handle?.role === "argument") return { text: `expired when ${handle.call.name} returned`, isStale: true };
  const at = handle?.closedAt?.at;
  return { text: at && depth === 0 ? `closed at ${placeText(at)}` : "closed", isStale: true, at };
}

const CONTAINERS = { HPyTracker: "a tracker", HPyListBuilder: "a list builder", HPyTupleBuilder: "a tuple builder" };

function showContainer(type: RecordType, value: number): Body | undefined {
  const [, text] = Object.entries(CONTAINERS).find(([name]) => isNamed(type, name)) ?? [];
  return text === undefined ? undefined : { text: value === 0 ? "null" : text };
}
