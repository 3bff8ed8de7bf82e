import { nullCheckFix, setRefFix } from "../../rewrite/ownership";
import { defineRule } from "../rule";
import { code } from "../wording";
import { holderType, SAFE_INIT, SAFE_SETTER } from "./holder-example";
import { capitalised, operandOf, remark, reportsOf } from "./reports";

export const initAssumed = defineRule({
  id: "init-assumed",
  summary: "`__init__` is assumed to run exactly once.",
  why: `
    Python code can call \`__init__\` again, which leaks what the first call stored. It can also skip it, through
    \`__new__\` or a subclass that does not call \`super().__init__\`, which leaves the fields null.`,
  wrong: holderType("self->value = Py_NewRef(value);", SAFE_SETTER),
  right: holderType(SAFE_INIT, SAFE_SETTER),
  fix: "Store with `Py_XSETREF`, or refuse a second call. In a method, test the field and raise, or fill it in `tp_new`.",

  check: (context) =>
    reportsOf(context, ["init-twice", "init-skipped"], (defect, analysis) => {
      if (defect.kind === "init-twice") {
        return {
          message: `A second call of \`__init__\` would leak what ${code(defect.holder.name ?? "")} holds. Use \`Py_XSETREF\`.`,
          fixes: () => setRefFix(analysis, defect),
        };
      }
      return {
        message: `${capitalised(operandOf(defect.use, "this field"))} is null until \`__init__\` runs, and Python code can skip it, so this can crash.`,
        before: [remark(defect.failure.node, "only `__init__` fills it")],
        after: [remark(defect.use.inner, "it crashes here")],
        fixes: () => nullCheckFix(analysis, defect),
      };
    }),
});
