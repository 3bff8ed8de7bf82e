import { plural } from "../../../runtime/report";
import { hpyGaps } from "../../flow/targets";
import { defineRule } from "../rule";
import { code } from "../wording";

/** Other uses past this many are only counted. */
const MOST_NOTES = 8;

export const noHpyEquivalent = defineRule({
  id: "no-hpy-equivalent",
  summary: "The extension uses something that HPy 0.9 has no counterpart for.",
  why: `
    Most of the C API translates to HPy call by call, or through a Python method. Some of it does not: frames, module
    state, weak reference lists, the trashcan, instance dictionaries, saving an exception, another object's buffer,
    thread states, tracing hooks, reference counts. Code that needs one of these stays on the hybrid ABI until it is
    redesigned. Each cause is reported once for the extension, with its other uses as related locations.`,
  wrong: `
    static PyObject *line(PyObject *module, PyObject *unused)
    {
        PyFrameObject *frame = PyEval_GetFrame();
        return PyLong_FromLong(frame ? PyFrame_GetLineNumber(frame) : 0);
    }`,
  right: `
    static PyObject *line(PyObject *module, PyObject *frame)
    {
        return PyObject_GetAttrString(frame, "f_lineno");
    }`,
  fix: "The message gives the way round it. There is no quick-fix, as each way changes the design.",

  check({ model }) {
    return hpyGaps(model).map(({ cause, uses: [first, ...others] }) => {
      const more = others.length > 0 ? ` and ${plural(others.length, "more use")}` : "";
      return {
        at: first.at,
        message: `HPy has no ${cause.title} (${code(first.name)}${more}). ${cause.wayRound}`,
        notes: others.slice(0, MOST_NOTES).map(({ at, name }) => ({ at, message: `${code(name)} needs it too` })),
      };
    });
  },
});
