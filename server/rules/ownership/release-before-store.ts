import { storeFirstFix } from "../../rewrite/ownership";
import { defineRule } from "../rule";
import { code } from "../wording";
import { holderType, SAFE_INIT, SAFE_SETTER } from "./holder-example";
import { remark, reportsOf } from "./reports";

export const releaseBeforeStore = defineRule({
  id: "release-before-store",
  summary: "A field or global that Python can reach is released before it is overwritten.",
  why: `
    The release can run a \`__del__\` or a weak reference's callback, which can read the field while it still points to
    the dying object. It is reported only where Python code chooses what the field holds.`,
  wrong: holderType(SAFE_INIT, "Py_XDECREF(self->value);\n        self->value = value;"),
  right: holderType(SAFE_INIT, SAFE_SETTER),
  fix: "Store first and release afterwards, as `Py_SETREF`, `Py_XSETREF` and `Py_CLEAR` do.",

  check: (context) =>
    reportsOf(context, ["release-before-store"], (defect, analysis) => ({
      message:
        `${code(defect.holder.name ?? "")} is released while it still points to its object, so a \`__del__\` that reads it ` +
        "would use freed memory. Store the new value first.",
      after: [remark(defect.store, "it is overwritten only here")],
      fixes: () => storeFirstFix(analysis, defect),
    })),
});
