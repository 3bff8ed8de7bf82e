import { expect, test } from "vitest";
import { ordinaryScenario, reproduce, UnknownFocus } from "../../server/explore";
import { capi, hpy } from "../faults/modules";
import { exploreModule, requestFor, SCRIPT_PATH } from "./generated";
import { capiModule } from "./modules";

const SHOP = capiModule(
  `static PyObject *pair(PyObject *item) {
    PyObject *list = PyList_New(0);
    if (!list) return NULL;
    PyObject *result = PyTuple_Pack(2, list, item);
    if (!result) return NULL; // lost
    Py_DECREF(list);
    return result;
}
static PyObject *m_put(T *self, PyObject *arg) { self->count++; Py_RETURN_NONE; }
static PyObject *m_pair(T *self, PyObject *unused) { return self->count ? pair(Py_None) : PyList_New(0); }
static PyObject *f_first(PyObject *module, PyObject *unused) { return Py_NewRef((PyObject *)NULL); }
static PyObject *f_second(PyObject *module, PyObject *unused) { abort(); }
static PyObject *f_never(PyObject *module, PyObject *arg) {
    if (PyObject_Hash(arg) == 123456)
        Py_INCREF(arg); // unreached
    PyErr_Clear();
    Py_RETURN_NONE;
}`,
  "int count;",
);

const lineOf = (text, part) => text.split("\n").findIndex((line) => line.includes(part)) + 1;

function aim(text, rule, part, name) {
  const target = { rule, file: "m.c", line: lineOf(text, part), function: name };
  return reproduce(requestFor(text), target, { generated: true }, SCRIPT_PATH);
}

test("a scenario for a helper calls what leads to it, on an instance that has been filled", () => {
  const { stdout, diagnostics } = exploreModule(SHOP, { focus: { function: "pair" } });
  expect(stdout).toBe("T() -> <T>\n  pair() -> ([], None)\n");
  expect(diagnostics).toEqual([]);
});

test("a scenario for a type leaves the module's functions alone", () => {
  const { text } = requestFor(SHOP, { focus: { type: "m.T" } }).scenario;
  expect(text).toContain('call(obj, "put"');
  expect(text).not.toContain('"never"');
});

test("a focus that names nothing is refused", () => {
  expect(() => requestFor(SHOP, { focus: { function: "absent" } })).toThrow(UnknownFocus);
});

test("one fault does not hide the next, and progress counts every run", () => {
  const progress = [];
  const { diagnostics } = exploreModule(SHOP, { onProgress: (each) => progress.push(each) });
  expect(diagnostics.map((finding) => finding.function)).toEqual(["f_first", "f_second"]);
  expect(progress.map(({ done }) => done)).toEqual([...progress.keys()]);
  expect(progress.at(-1).total).toBe(progress.length);
});

test("the script for one plain run has no misuse", () => {
  expect(ordinaryScenario(requestFor(SHOP)).text).not.toContain("misuse_");
});

test("an aim at an error path makes the call fail", () => {
  expect(aim(SHOP, "leak", "// lost", "pair").reproduction).toMatchObject({
    happened: true,
    message: expect.stringContaining(`when the call on line ${lineOf(SHOP, "PyTuple_Pack")} fails`),
  });
});

test("an aim that misses says so, whatever else was found", () => {
  expect(aim(SHOP, "leak", "// unreached", "f_never").reproduction).toEqual({
    happened: false,
    message: expect.stringContaining(`no run reached line ${lineOf(SHOP, "// unreached")}`),
  });
});

test.for([
  ["destroy-not-thread-safe", "moving-gc", hpy({ definitions: "static long n;", destroy: "n++;" }), "T_destroy_impl"],
  ["racy-shared-state", "free-threaded", capi("static long n;", "n++;"), "f"],
  [
    "racy-borrow",
    "free-threaded",
    capi("long n;", "if (PyList_Check(arg) && PyList_Size(arg) > 0) return Py_NewRef(PyList_GetItem(arg, 0)); // n++;"),
    "f",
  ],
])("an aim at %s chooses %s", ([rule, runtime, text, name]) => {
  expect(aim(text, rule, "n++;", name)).toMatchObject({ runtime, reproduction: { happened: true } });
});
