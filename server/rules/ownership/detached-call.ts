import { attachFix } from "../../rewrite/ownership";
import { defineRule } from "../rule";
import { lineOf, method, nameOfCall, remark, reportsOf } from "./reports";

const example = (inside: string, after: string): string =>
  method(
    "flush",
    "METH_NOARGS",
    `
        int status;
        Py_BEGIN_ALLOW_THREADS
        status = fflush(NULL);${inside}
        Py_END_ALLOW_THREADS${after}
        return status == 0 ? Py_NewRef(Py_None) : NULL;`,
  );
const RAISE = "\n        if (status != 0)\n            PyErr_SetFromErrno(PyExc_OSError);";

export const detachedCall = defineRule({
  id: "detached-call",
  summary: "The API, or a reference count, is touched by a thread that is detached or was never attached.",
  why: `
    Between \`Py_BEGIN_ALLOW_THREADS\` and its end, and in a thread that C code started, there is no thread state. The call
    crashes, or races with the threads that are running Python. \`PyMem_Malloc\` needs one; \`PyMem_RawMalloc\` does not.`,
  wrong: example(RAISE, ""),
  right: example("", RAISE),
  fix: "Move the call out of the detached region, or attach round it. The quick-fix attaches.",

  check: (context) =>
    reportsOf(context, ["detached-call"], (defect, analysis) => {
      const { use, node, detachedAt } = defect;
      const why = detachedAt
        ? `the thread was detached on line ${lineOf(detachedAt)}`
        : "this thread was never attached";
      const what = use.inner ? `${nameOfCall(node)} calls ${nameOfCall(use.inner)}, which` : nameOfCall(node);
      return {
        message: `${what} needs an attached thread, but ${why}.`,
        before: [remark(detachedAt, "the thread is detached here")],
        after: [remark(use.inner, "the API is called here")],
        fixes: () => attachFix(analysis, defect),
      };
    }),
});
