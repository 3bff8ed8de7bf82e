import type { PyAny } from "../../objects";
import type { Holder } from "../../report";

/** A reference that a handle, a field or a global owns. */
export interface Holding extends Pick<Holder, "kind" | "label" | "at"> {
  readonly object: PyAny;
  readonly owner?: PyAny;
}

/** Takes a reference that a table entry owns. It is pinned, so that the audit of counts knows who holds it. */
export function hold<T extends PyAny>(object: T): T {
  object.incref();
  object.pins++;
  return object;
}

/** Hands such a reference to the current scope. */
export function letGo<T extends PyAny>(object: T): T {
  object.pins--;
  return object.py.adopt(object);
}
