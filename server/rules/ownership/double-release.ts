import { dropReleaseFix } from "../../rewrite/ownership";
import { defineRule } from "../rule";
import { chainedDestroys } from "./chained-destroy";
import {
  capitalised,
  eventNote,
  lineOf,
  method,
  nameOfCall,
  originNote,
  released,
  reportsOf,
  subjectOf,
} from "./reports";

const example = (release: string): string =>
  method(
    "wrap",
    "METH_O",
    `
        PyObject *text = PyObject_Str(arg);
        if (text == NULL)
            return NULL;
        PyObject *wrapped = Py_BuildValue("(N)", text);${release}
        return wrapped;`,
  );

export const doubleRelease = defineRule({
  id: "double-release",
  summary: "A reference or handle is released twice, or after a call stole it.",
  why: `
    The second release takes a reference that belongs to someone else, so the object is freed while in use. Most calls
    that steal do so even when they fail. An \`HPy_tp_destroy\` that calls its base's does the same to native memory, since
    HPy runs the base's too.`,
  wrong: example("\n        Py_DECREF(text);"),
  right: example(""),
  fix: `
    Drop the second release. Where other paths need it, as in a shared clean-up, the quick-fix empties the variable after
    the first one instead.`,

  *check(context) {
    yield* reportsOf(context, ["double-release"], (defect, analysis) => {
      const { reference, earlier, node } = defect;
      const line = lineOf(earlier.node);
      const again =
        node.kind === "assignment" ? "stored in a field that will release it" : `given up again by ${nameOfCall(node)}`;
      const first =
        earlier.how === "stolen"
          ? `was taken over by ${nameOfCall(earlier.node)} on line ${line}`
          : earlier.how === "stored"
            ? `belongs to the field that it was stored in on line ${line}`
            : `was ${released(reference)} on line ${line}`;
      return {
        message: `${capitalised(subjectOf(reference))} ${first}, and is ${again}.`,
        before: [originNote(reference), eventNote(earlier, reference)],
        fixes: () => dropReleaseFix(analysis, defect),
      };
    });
    yield* chainedDestroys(context);
  },
});
