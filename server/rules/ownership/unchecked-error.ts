import { errorCheckFix } from "../../rewrite/ownership";
import { defineRule } from "../rule";
import { failureNotes, method, nameOfCall, remark, reportsOf } from "./reports";

const example = (check: string): string =>
  method(
    "negate",
    "METH_O",
    `
        int truth = PyObject_IsTrue(arg);${check}
        return PyBool_FromLong(!truth);`,
  );

export const uncheckedError = defineRule({
  id: "unchecked-error",
  summary: "An error value is used as data, or as true.",
  why: `
    \`PyObject_IsTrue\`, \`PyLong_AsLong\` and their kin give -1 when they fail. The function goes on with a wrong number, and
    returns a result with an exception set, which Python turns into a \`SystemError\`. It is reported only when Python code
    chooses the argument, so that the call really can fail.`,
  wrong: example(""),
  right: example("\n        if (truth < 0)\n            return NULL;"),
  fix: "Test for -1, and for `PyErr_Occurred()` where -1 is also a valid result.",

  check: (context) =>
    reportsOf(context, ["unchecked-error"], (defect, analysis) => ({
      message: `${nameOfCall(defect.node)} gives ${defect.failure.inner ? "a negative number" : "-1"} when it fails, and that is used as an ordinary value, with the exception still set.`,
      before: failureNotes(defect.failure),
      after: [remark(defect.usedAt, "it is used here")],
      fixes: () => errorCheckFix(analysis, defect),
    })),
});
