import type { Defect } from "../../flow/ownership";
import { defineRule } from "../rule";
import { code } from "../wording";
import { failureNotes, lineOf, method, nameOfCall, remark, reportsOf, type Wording } from "./reports";

const example = (raise: string): string =>
  method(
    "same_text",
    "METH_O",
    `
        if (!PyUnicode_Check(arg)) {${raise}
            return NULL;
        }
        return Py_NewRef(arg);`,
  );

export const errorWithoutException = defineRule({
  id: "error-without-exception",
  summary: "A function that Python calls fails with no exception set, or succeeds with one set.",
  why: `
    Python turns either into a \`SystemError\`, or lets the exception surface later in unrelated code. \`tp_iternext\` may
    give null with no exception.`,
  wrong: example(""),
  right: example('\n            PyErr_SetString(PyExc_TypeError, "expected a str");'),
  fix: "Set an exception before failing. Before succeeding, clear one that has been dealt with, or fail with it.",

  check: (context) =>
    reportsOf(context, ["error-without-exception", "success-with-exception"], (defect) => {
      if (defect.kind === "success-with-exception") return wordSuccess(defect);
      const { silent, function: fn } = defect;
      return {
        message: `${code(fn.symbol.name)} reports a failure here with no exception set, which Python turns into a \`SystemError\`.`,
        before: [silent && remark(silent.exit, `${code(silent.helper.symbol.name)} fails here without setting one`)],
      };
    }),
});

function wordSuccess({ failure, observed, exit, function: fn }: Defect<"success-with-exception">): Wording {
  const name = code(fn.symbol.name);
  if (!observed) {
    return {
      message: `Nothing tests whether ${nameOfCall(failure.node)} failed, so ${name} can succeed with an exception set.`,
      before: failureNotes(failure),
      after: [remark(exit, "it succeeds here")],
    };
  }
  return {
    message: `${name} succeeds here with the exception from line ${lineOf(failure.node)} still set. Clear it, or return the error.`,
    before: [remark(failure.node, "the exception is set here"), ...failureNotes(failure)],
  };
}
