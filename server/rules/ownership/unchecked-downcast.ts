import { typeCheckFix } from "../../rewrite/ownership";
import { defineRule } from "../rule";
import { capitalised, method, nameOfCall, operandOf, remark, reportsOf, subjectOf } from "./reports";

const example = (check: string): string =>
  method(
    "size",
    "METH_O",
    `${check}
        return PyLong_FromSsize_t(PyBytes_GET_SIZE(arg));`,
  );

export const uncheckedDowncast = defineRule({
  id: "unchecked-downcast",
  summary: "An object that the caller chose is read as a concrete type, with no test of its type.",
  why: `
    A cast and the upper-case macros check nothing, so an object of another type is read out of bounds. In a binary
    number slot, either operand may be the other type.`,
  wrong: example(""),
  right: example(`
        if (!PyBytes_Check(arg)) {
            PyErr_SetString(PyExc_TypeError, "expected bytes");
            return NULL;
        }`),
  fix: "Test the type and raise `TypeError`; in a number slot or a comparison, return `NotImplemented`.",

  check: (context) =>
    reportsOf(context, ["unchecked-downcast"], (defect, analysis) => {
      const { reference, use, node } = defect;
      const reading = use.user ? `${nameOfCall(node)} reads it` : "it is read here";
      return {
        message: `${capitalised(operandOf(use, subjectOf(reference)))} can be any object, but ${reading} as one of a particular type, with no test.`,
        before: [
          reference.origin.kind === "function" ? undefined : remark(reference.origin, "it comes from the caller here"),
        ],
        after: [remark(use.inner, "it is read here")],
        fixes: () => typeCheckFix(analysis, defect),
      };
    }),
});
