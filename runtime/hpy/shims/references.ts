// Handles, fields, globals and trackers, and the bridge to `PyObject *`.
import type { Task } from "../../machine";
import { toC } from "../../objects";
import { OBJECT, OPTIONAL, VALUE } from "./parameters";
import { type Caller, leaf, named, type Shims, shim } from "./shim";

/** Each handle is closed before the next, since closing one may run code. */
export function* closeTracker({ hpy, py, name }: Caller, tracker: number): Task<void> {
  for (const handle of hpy.trackers.close(tracker)) yield* py.scope(() => hpy.handles.close(handle, name));
}

export const REFERENCES: Shims = {
  ...named("HPy_IsNull HPyField_IsNull", { ...leaf([VALUE], (_, value) => value === 0), takesContext: false }),
  ...named("HPy_AsVoidP HPy_FromVoidP", { ...leaf([VALUE], (_, value) => value), takesContext: false }),
  HPy_Dup: leaf([OPTIONAL], (_, object) => object),
  HPy_Close: shim([VALUE], ({ hpy, name }, handle) => hpy.handles.close(handle, name)),
  HPy_Is: leaf([OPTIONAL, OPTIONAL], (_, one, other) => one === other),

  HPyField_Store: shim([OBJECT, VALUE, OPTIONAL], ({ hpy }, owner, field, object) =>
    hpy.fields.store(owner, field, object),
  ),
  HPyField_Load: leaf([OPTIONAL, VALUE], ({ hpy }, owner, field) => hpy.fields.load(owner, field)),
  HPyGlobal_Store: shim([VALUE, OPTIONAL], ({ hpy }, global, object) => hpy.globals.store(global, object)),
  HPyGlobal_Load: leaf([VALUE], ({ hpy }, global) => hpy.globals.load(global)),

  HPyTracker_New: leaf([VALUE], ({ hpy, name }) => hpy.trackers.open([], name)),
  HPyTracker_Add: leaf([VALUE, VALUE], ({ hpy }, tracker, handle) => void hpy.trackers.get(tracker).push(handle)),
  HPyTracker_ForgetAll: leaf([VALUE], ({ hpy }, tracker) => void hpy.trackers.get(tracker).splice(0)),
  HPyTracker_Close: shim([VALUE], closeTracker),

  HPy_FromPyObject: leaf([VALUE], ({ py }, address) => py.optionalAt(address)),
  HPy_AsPyObject: leaf([OPTIONAL], (_, object) => object && toC(object)),
};
