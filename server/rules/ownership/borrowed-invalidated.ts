import { holdFix } from "../../rewrite/ownership";
import { defineRule } from "../rule";
import { capitalised, eventNote, lineOf, method, originNote, reportsOf, subjectOf } from "./reports";

const example = (first: string, second: string): string =>
  method(
    "show_first",
    "METH_O",
    `
        PyObject *items = PySequence_List(arg);
        if (items == NULL)
            return NULL;
        PyObject *item = PyList_GetItem(items, 0);
        ${first}
        ${second}
        return shown;`,
  );
const [RELEASE, USE] = ["Py_DECREF(items);", "PyObject *shown = item ? PyObject_Repr(item) : NULL;"];

const CAUSES = {
  "lender-released": "its lender was released",
  "lender-changed": "its lender was changed",
  detached: "other threads were free to change its lender",
} as const;

export const borrowedInvalidated = defineRule({
  id: "borrowed-invalidated",
  summary: "A borrowed reference is used after its lender was released, changed, or left open to other threads.",
  why: `
    A borrowed reference lasts only while its lender holds the object. Replacing one item of a list that Python can reach
    may run a \`__del__\` that removes any other.`,
  wrong: example(RELEASE, USE),
  right: example(USE, RELEASE),
  fix: "Hold a strong reference for as long as the object is used. The quick-fix takes one, and releases it on every path.",

  check: (context) =>
    reportsOf(context, ["borrowed-invalidated"], (defect, analysis) => {
      const { reference, earlier } = defect;
      const cause = CAUSES[earlier.how as keyof typeof CAUSES] ?? CAUSES["lender-released"];
      return {
        message: `${capitalised(subjectOf(reference))} is borrowed, and ${cause} on line ${lineOf(earlier.node)}, so it may have been freed.`,
        before: [originNote(reference), eventNote(earlier, reference)],
        fixes: () => holdFix(analysis, defect),
      };
    }),
});
