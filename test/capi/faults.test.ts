import { expect, test } from "vitest";
import type { PythonVersion } from "../../runtime/api";
import { simulate } from "../../runtime/simulation";
import { CALL_F, MISUSES, moduleWith } from "./faults";

function run(source: { path: string; text: string }, python: PythonVersion = "3.11", script = CALL_F) {
  return simulate({ sources: [source], scenario: { path: "s.py", text: script }, configuration: { python } });
}

test.for(MISUSES)("$body is $rule", ({ rule, body, before, python }) => {
  const source = moduleWith(body, before);
  const line = source.text.split("\n").findIndex((text) => text.includes(body)) + 1;
  const [first] = run(source, python).diagnostics.filter((finding) => finding.rule !== "gil-not-declared");
  expect(first).toMatchObject({ rule, file: "m.c", line });
});

test("a function that is not modelled ends the run by its name", () => {
  const { outcome, stop } = run(moduleWith("Py_NewInterpreter();"));
  expect([outcome, stop?.message]).toEqual(["unsupported", expect.stringContaining("`Py_NewInterpreter`")]);
});

test("`Py_Exit` ends the run with its status", () => {
  expect(run(moduleWith("Py_Exit(3);")).stop?.message).toContain("status 3");
});

const IMPORT = "try:\n    import m\nexcept Exception as error:\n    print(repr(error))\n";
const withSlots = (execute: string, size = 0) => `static int execute(PyObject *m) { ${execute} }
static PyModuleDef_Slot slots[] = {{Py_mod_exec, execute}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, ${size}, NULL, slots};`;

test.for([
  ["return NULL;", "", "error-without-exception", "initialization of m failed without raising an exception"],
  [
    "return PyModuleDef_Init(&definition);",
    withSlots("return -1;"),
    "error-without-exception",
    "execution of module m failed without setting an exception",
  ],
  [
    "return PyModuleDef_Init(&definition);",
    withSlots("PyErr_NoMemory(); return 0;"),
    "error-without-exception",
    "execution of module m raised unreported exception",
  ],
  [
    "return PyModuleDef_Init(&definition);",
    withSlots("return 0;", -1),
    "invalid-spec",
    "module m: m_size may not be negative for multi-phase initialization",
  ],
  [
    "return PyModule_Create(&definition);",
    withSlots("return 0;"),
    "invalid-spec",
    "module m: PyModule_Create is incompatible with m_slots",
  ],
])("an import that fails: %s", ([init, before, rule, message]) => {
  const text = `#include <Python.h>\n${before}\nPyMODINIT_FUNC PyInit_m(void) { ${init} }\n`;
  const { stdout, diagnostics } = run({ path: "m.c", text }, "3.11", IMPORT);
  expect([stdout, diagnostics.map((finding) => finding.rule)]).toEqual([`SystemError('${message}')\n`, [rule]]);
});
