import { returnNewFix } from "../../rewrite/ownership";
import { defineRule } from "../rule";
import { capitalised, loanOf, method, originNote, quote, reportsOf, subjectOf } from "./reports";

const example = (result: string): string =>
  method(
    "first",
    "METH_VARARGS",
    `
        PyObject *item = PyTuple_GetItem(args, 0);
        if (item == NULL)
            return NULL;
        return ${result};`,
  );

export const borrowedReturn = defineRule({
  id: "borrowed-return",
  summary: "A borrowed reference, an argument handle or a constant is returned as if it were owned.",
  why: `
    The caller releases what it receives, so the object is freed while its real owner still uses it. A helper may lend
    its result; it is reported only if its other paths return a new reference, or its callers release the result. \`None\`,
    \`True\` and \`False\` are exempt when the project needs Python 3.12 or later.`,
  wrong: example("item"),
  right: example("Py_NewRef(item)"),
  fix: "Return a new reference: `Py_NewRef`, `Py_INCREF` before Python 3.10, or `HPy_Dup`.",

  check: (context) =>
    reportsOf(context, ["borrowed-return"], (defect, analysis) => {
      const { reference, node } = defect;
      const value = node.kind === "return" ? node.value : undefined;
      const subject = value && value.kind !== "call" ? quote(value) : capitalised(subjectOf(reference));
      return {
        message: `${subject} is ${loanOf(reference)}, but the caller will release what is returned.`,
        before: [originNote(reference)],
        fixes: () => returnNewFix(analysis, defect),
      };
    }),
});
