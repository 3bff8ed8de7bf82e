// Attaching and detaching the thread, and critical sections.
import { leaveLoansOpen } from "./loans";
import type { Site } from "./site";

/** The letters of `Status.attachment`; `e` undoes `E`. */
const CHANGES: Readonly<Record<string, string>> = {
  PyEval_SaveThread: "D",
  PyEval_ReleaseThread: "D",
  HPy_LeavePythonExecution: "D",
  PyEval_RestoreThread: "R",
  PyEval_AcquireThread: "R",
  HPy_ReenterPythonExecution: "R",
  PyGILState_Ensure: "E",
  PyGILState_Release: "e",
};
const UNFOLLOWED =
  /^(PyThreadState_(Swap|DeleteCurrent|Ensure\w*|Release)|PyGILState_Check|PyEval_(Acquire|Release)Lock|Py_(New|End)Interpreter\w*|Py_(Initialize|Finalize)\w*)$/;
const SECTION = /^Py(?:_(BEGIN|END)_CRITICAL_SECTION|CriticalSection2?_(Begin|End))/;
const UNDOES: Readonly<Record<string, string>> = { D: "R", R: "D", e: "E" };
const DEEPEST = 4;

/** The open changes after some more. */
export function afterChanges(open: string, changes: string): string {
  let result = open;
  for (const change of changes) {
    if (change === "?" || result === "?" || result.length > DEEPEST) return "?";
    if (result.endsWith(UNDOES[change] ?? "?")) result = result.slice(0, -1);
    else result = change === "e" ? "?" : result + change;
  }
  return result;
}

/** The names that have been found to be none of these. */
const UNRELATED = new Set<string>();

/** False if the call is none of these. */
export function changeAttachment(site: Site): boolean {
  const { state, name, node } = site;
  const { status } = state;
  if (UNRELATED.has(name)) return false;
  const section = SECTION.exec(name);
  if (section) {
    const opens = (section[1] ?? section[2])?.toUpperCase() === "BEGIN";
    const sections = Math.max(-DEEPEST, Math.min(DEEPEST, status.sections + (opens ? 1 : -1)));
    state.set({ sections, attachedAt: opens ? node : status.attachedAt });
    return true;
  }
  const change = Object.hasOwn(CHANGES, name) ? CHANGES[name] : UNFOLLOWED.test(name) ? "?" : undefined;
  if (!change) {
    UNRELATED.add(name);
    return false;
  }
  if (change === "D") site.requireThread();
  const attachment = afterChanges(status.attachment, change);
  state.set({ attachment, attachedAt: attachment.length > status.attachment.length ? node : status.attachedAt });
  if (change === "D") leaveLoansOpen(site);
  return true;
}
