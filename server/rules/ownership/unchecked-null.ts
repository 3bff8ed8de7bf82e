import type { Failure } from "../../flow/ownership";
import { nullCheckFix } from "../../rewrite/ownership";
import { defineRule } from "../rule";
import { code } from "../wording";
import { capitalised, failureNotes, method, nameOfCall, operandOf, remark, reportsOf } from "./reports";

const example = (check: string): string =>
  method(
    "has_name",
    "METH_O",
    `
        PyObject *name = PyObject_GetAttrString(arg, "name");${check}
        int isText = PyUnicode_Check(name);
        Py_DECREF(name);
        return PyBool_FromLong(isText);`,
  );

export const uncheckedNull = defineRule({
  id: "unchecked-null",
  summary: "A value that may be null reaches a use that crashes on it, or takes it for a deletion.",
  why: `
    A failed call gives null; so does a setter's value on \`del\`, an optional argument that was left out, and an
    attribute that was deleted. Some functions raise when given null, and those are not reported. Which ones crash was
    measured on real interpreters.`,
  wrong: example(""),
  right: example("\n        if (name == NULL)\n            return NULL;"),
  fix: "Test it, and leave as the function's other error paths do. The quick-fix also releases what the function owns there.",

  check: (context) =>
    reportsOf(context, ["unchecked-null"], (defect, analysis) => {
      const { failure, use, node } = defect;
      const consequence = use.user ? `${nameOfCall(node)} cannot take null` : "it is used here with no test";
      const isCall = failure.kind !== "absent" || (failure.node.kind === "call" && failure.name !== "emptied");
      const emptying = failure.name === "emptied" ? remark(failure.node, "it is emptied here") : undefined;
      const isDirect = use.operand?.kind === "call" && failure.kind !== "absent" && !failure.isGuessed;
      const cause = isDirect
        ? `${code(failure.name)} gives null when it ${failure.kind === "allocation" ? "runs out of memory" : "fails"}`
        : `${capitalised(operandOf(use, "this"))} is null ${conditionOf(failure)}`;
      return {
        message: `${cause}, and ${consequence}.`,
        before: [isCall ? remark(failure.node, "it comes from here") : emptying, ...failureNotes(failure)],
        after: [remark(use.inner, "it crashes here")],
        fixes: () => nullCheckFix(analysis, defect),
      };
    }),
});

function conditionOf({ name, kind, isGuessed }: Failure): string {
  if (isGuessed) return `when ${code(name)} fails, as its other calls expect`;
  if (name === "del") return "when the attribute or item is being deleted";
  if (name === "del member") return "once Python code has deleted that attribute";
  if (name === "optional") return "when that optional argument is left out";
  if (name === "exhausted") return "when the iterator has no more items";
  if (name === "goto") return "on an error path that jumps here before it is set";
  if (name === "emptied") return "once a method has emptied it";
  if (name === "empty") return "until something is stored in it";
  if (kind === "absent") return `when ${code(name)} finds nothing`;
  return kind === "allocation" ? `when ${code(name)} runs out of memory` : `when ${code(name)} fails`;
}
