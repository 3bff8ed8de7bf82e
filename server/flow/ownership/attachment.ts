// Attaching and detaching the thread, and critical sections.
import type { Site } from "./calls";
import { amend } from "./references";

const CHANGES: readonly (readonly [RegExp, string])[] = [
  [/^(PyEval_(SaveThread|ReleaseThread)|HPy_LeavePythonExecution)$/, "D"],
  [/^(PyEval_(RestoreThread|AcquireThread)|HPy_ReenterPythonExecution)$/, "R"],
  [/^PyGILState_Ensure$/, "E"],
  [/^PyGILState_Release$/, "e"],
  [
    /^(PyThreadState_(Swap|DeleteCurrent|Ensure\w*|Release)|PyEval_(Acquire|Release)Lock|Py_(New|End)Interpreter\w*|Py_Initialize\w*)$/,
    "?",
  ],
];
const UNDOES: Readonly<Record<string, string>> = { D: "R", R: "D", e: "E" };

/** The open changes after some more. */
export function afterChanges(open: string, changes: string): string {
  let result = open;
  for (const change of changes) {
    if (change === "?" || result.includes("?") || result.length > 4) return "?";
    if (result.endsWith(UNDOES[change] ?? "?")) result = result.slice(0, -1);
    else result = change === "e" ? "?" : result + change;
  }
  return result;
}

/** False if the call is none of these. */
export function changeAttachment(site: Site): boolean {
  const { state, name, node } = site;
  const section = /^Py(?:_(BEGIN|END)_CRITICAL_SECTION|CriticalSection2?_(Begin|End))/.exec(name);
  if (section) {
    const opens = (section[1] ?? section[2])?.toUpperCase() === "BEGIN";
    state.set({
      sections: Math.max(-2, Math.min(3, state.status.sections + (opens ? 1 : -1))),
      ...(opens ? { attachedAt: node } : {}),
    });
    return true;
  }
  const change = CHANGES.find(([pattern]) => pattern.test(name))?.[1];
  if (!change) return false;
  if (change === "D") site.requireThread(name);
  const attachment = afterChanges(state.status.attachment, change);
  state.set({ attachment, ...(attachment.length > state.status.attachment.length ? { attachedAt: node } : {}) });
  if (change === "D") leaveLoansOpen(site);
  return true;
}

/** Another thread may now change any list or dict that it can reach. */
export function leaveLoansOpen({ state, node }: Site): void {
  for (const [id, { reference }] of state.facts) {
    const exposed = reference?.lender !== undefined && state.of(reference.lender).mutable;
    if (exposed && reference.count === 0 && !reference.shared && !reference.dead)
      amend(state, id, { dead: { how: "detached", node } });
  }
}
