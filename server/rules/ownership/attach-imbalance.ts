import { restoreAttachmentFix } from "../../rewrite/ownership";
import { defineRule } from "../rule";
import { lineOf, method, remark, reportsOf } from "./reports";

const example = (restore: string): string =>
  method(
    "flush",
    "METH_NOARGS",
    `
        PyObject *done = Py_NewRef(Py_None);
        Py_BEGIN_ALLOW_THREADS
        if (fflush(stdout) != 0) {${restore}
            return done;
        }
        fflush(stderr);
        Py_END_ALLOW_THREADS
        return done;`,
  );

const STATES = {
  detached: ["with the thread still detached", "the thread is detached here"],
  attached: ["without letting go of the thread that it attached", "the thread is attached here"],
  section: ["inside the critical section", "the section begins here"],
} as const;

export const attachImbalance = defineRule({
  id: "attach-imbalance",
  summary: "A path leaves a function with another attachment, or other critical sections, than its other paths.",
  why: `
    Returning to Python while detached crashes. A \`PyGILState_Ensure\` that is never released keeps every other thread
    out, and a critical section that is never ended leaves its object locked.`,
  wrong: example(""),
  right: example("\n            Py_BLOCK_THREADS"),
  fix: "Restore it on that path: `Py_BLOCK_THREADS`, `PyGILState_Release`, or a jump to the section's end.",

  check: (context) =>
    reportsOf(context, ["attach-imbalance"], (defect, analysis) => {
      const { open, openedAt } = defect;
      const [state, note] = STATES[open];
      return {
        message: `This path leaves the function ${state}${openedAt ? ` (line ${lineOf(openedAt)})` : ""}.`,
        before: [remark(openedAt, note)],
        fixes: () => restoreAttachmentFix(analysis, defect),
      };
    }),
});
