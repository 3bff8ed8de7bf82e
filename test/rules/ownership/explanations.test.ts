import { expect, test } from "vitest";
import { SourceFile, spanText } from "../../../runtime/report";
import { contractProblemsIn, OwnershipAnalysis, ownershipAt, ownershipHints } from "../../../server/flow/ownership";
import { Model } from "../../../server/model";
import { OPTIONS, parse } from "../harness";
import { capi } from "./modules";

const TEXT = capi(
  `PyObject *items = PySequence_List(arg);
    if (items == NULL)
        return NULL;
    PyObject *first = PyList_GetItem(items, 0);
    PyObject *pair = first ? wrap(Py_NewRef(first)) : NULL;
    Py_DECREF(items);
    (void)items;
    return pair;`,
  'static PyObject *wrap(PyObject *item) { return Py_BuildValue("(N)", item); }',
);
const analysis = OwnershipAnalysis.of(new Model(parse(TEXT)), OPTIONS.configuration);
const hover = (before: string) => ownershipAt(analysis, "m.c", TEXT.indexOf(before) + before.length)?.facts;

test("a variable is owned, borrowed from its lender, or released, by where it is asked about", () => {
  expect(hover("PySequence_List(")).toEqual(["**Borrowed** from the caller."]);
  expect(hover("PyList_GetItem(")).toEqual([
    expect.stringMatching(/^\*\*Owned\*\*: got by `PySequence_List` on line \d+/),
  ]);
  expect(hover("Py_NewRef(")).toEqual(["**Borrowed** from `items`.", "**Null.**"]);
  expect(hover("(void)i")).toEqual([expect.stringMatching(/^\*\*Released\*\* by `Py_DECREF`/)]);
  expect(hover("if (items == N")).toBeUndefined();
});

test("a declaration shows what the variable gets", () => {
  expect(hover("PyObject *ite")).toBeDefined();
  expect(hover("PyObject *firs")?.[0]).toBe("**Borrowed** from `items`.");
});

test("hints mark new, borrowed and stolen, for the API and for helpers", () => {
  const hints = ownershipHints(analysis, "m.c").map(({ span, kind }) => `${spanText(span)}: ${kind}`);
  expect(hints).toEqual(
    expect.arrayContaining([
      "item: stolen",
      "PySequence_List(arg): new",
      "PyList_GetItem(items, 0): borrowed",
      "wrap(Py_NewRef(first)): new",
      "Py_NewRef(first): stolen",
    ]),
  );
});

test.each([
  ["// portwright: steal[item]\nvoid take(PyObject *item);", "a contract has no `steal`"],
  ["// portwright: steals[itme]\nvoid take(PyObject *item);", "`itme` is not a parameter of `take`"],
  ["// portwright: steals[2]\nvoid take(PyObject *item);", "`2` is not a parameter of `take`"],
  ["// portwright: returns[owned]\nPyObject *make(void);", "`returns` takes `new` or `borrowed`"],
  ["// portwright: returns[new]\nint count;", "no function is declared below it"],
])("a contract with a mistake is named: %j", (text, words) => {
  expect(contractProblemsIn(new SourceFile("m.c", text))).toEqual([
    { line: 1, message: expect.stringContaining(words) },
  ]);
});
