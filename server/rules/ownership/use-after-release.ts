import { defineRule } from "../rule";
import { capitalised, eventNote, lineOf, method, originNote, released, reportsOf, subjectOf } from "./reports";

const example = (first: string, second: string): string =>
  method(
    "width",
    "METH_O",
    `
        PyObject *text = PyObject_Str(arg);
        if (text == NULL)
            return NULL;
        ${first}
        ${second}
        return PyLong_FromSsize_t(length);`,
  );
const [RELEASE, USE] = ["Py_DECREF(text);", "Py_ssize_t length = PyUnicode_GET_LENGTH(text);"];

export const useAfterRelease = defineRule({
  id: "use-after-release",
  summary: "A reference, a handle, or memory that it owned is used after its release.",
  why: `
    The release may free the object, and with it the text or bytes that it lent. A closed HPy handle is invalid even if
    its object lives on. In the C API, nothing is reported while another owner is known, such as a list that the object
    was added to.`,
  wrong: example(RELEASE, USE),
  right: example(USE, RELEASE),
  fix: "Release it after its last use.",

  check: (context) =>
    reportsOf(context, ["use-after-release"], ({ reference, earlier }) => {
      const subject = capitalised(subjectOf(reference));
      const line = lineOf(earlier.node);
      const message =
        reference.resource === "data"
          ? `${subject} points into an object that was released on line ${line}, which may have freed it.`
          : reference.source === "new" && reference.lender === undefined
            ? `${subject} is used after it was ${released(reference)} on line ${line}.`
            : `${subject} is used after its tracker was closed on line ${line}.`;
      return { message, before: [originNote(reference), eventNote(earlier, reference)] };
    }),
});
