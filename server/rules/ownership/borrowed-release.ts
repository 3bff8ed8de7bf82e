import { dropReleaseFix, takeBeforeGivingFix } from "../../rewrite/ownership";
import { defineRule } from "../rule";
import {
  capitalised,
  isHandle,
  loanOf,
  method,
  nameOfCall,
  originNote,
  released,
  reportsOf,
  subjectOf,
} from "./reports";

const example = (take: string): string =>
  method(
    "single",
    "METH_O",
    `
        PyObject *tuple = PyTuple_New(1);
        if (tuple == NULL)
            return NULL;${take}
        PyTuple_SET_ITEM(tuple, 0, arg);
        return tuple;`,
  );

export const borrowedRelease = defineRule({
  id: "borrowed-release",
  summary: "A borrowed reference, an argument handle or a constant is released, or given to something that steals it.",
  why: `
    The reference belongs to someone else, who will release it too, so the object is freed while in use. \`None\`, \`True\`
    and \`False\` are exempt when the project needs Python 3.12 or later, where they are immortal.`,
  wrong: example(""),
  right: example("\n        Py_INCREF(arg);"),
  fix: "Drop the release, or take a reference before giving one away.",

  check: (context) =>
    reportsOf(context, ["borrowed-release"], (defect, analysis) => {
      const { reference, how, node } = defect;
      const take = isHandle(reference) ? "`HPy_Dup`" : "`Py_INCREF`";
      const mistake =
        how === "released"
          ? `but it is ${released(reference)} here.`
          : how === "stolen"
            ? `but ${nameOfCall(node)} takes it over. Take a reference first, with ${take}.`
            : `but it is stored in a field that will release it. Take a reference, with ${take}.`;
      return {
        message: `${capitalised(subjectOf(reference))} is ${loanOf({ ...reference, given: undefined })}, ${mistake}`,
        before: [originNote(reference)],
        fixes: () => (how === "released" ? dropReleaseFix(analysis, defect) : takeBeforeGivingFix(analysis, defect)),
      };
    }),
});
