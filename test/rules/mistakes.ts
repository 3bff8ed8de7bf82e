// Small modules with one mistake each, and correct twins. The unit tests check the findings, and the oracle suite runs the fixes.
import type { PythonVersion } from "../../runtime/api";
import { isAvailable, RULE_TARGETS, type RuleId } from "../../runtime/report";
import { applyEdits } from "../../server/rewrite";
import { type FixtureOptions, findingsIn } from "./harness";

export interface Mistake {
  readonly rule: RuleId;
  readonly name: string;
  /** Defines `f`, a `METH_VARARGS | METH_KEYWORDS` function, unless it is a whole module. `// !` marks each finding's line. */
  readonly code: string;
  readonly python?: PythonVersion;
  /** Passes on the fixed module, where `f` is `m.f`. Absent if no fix is offered. */
  readonly script?: string;
}

export const F = "static PyObject *f(PyObject *module, PyObject *args, PyObject *kwargs)";
export const HPY_F = `HPyDef_METH(f, "f", HPyFunc_KEYWORDS)
static HPy f_impl(HPyContext *ctx, HPy self, const HPy *args, size_t nargs, HPy kwnames)`;

const C_API = (code: string): string => `#define PY_SSIZE_T_CLEAN
#include <Python.h>
${code}
static PyMethodDef methods[] = {{"f", (PyCFunction)(void (*)(void))f, METH_VARARGS | METH_KEYWORDS}, {NULL}};
static int set_up(PyObject *module)
{
${
  code.includes("spec = ")
    ? `    PyObject *type = PyType_FromSpec(&spec);
    if (type == NULL)
        return -1;
    int status = PyModule_AddObjectRef(module, "T", type);
    Py_DECREF(type);
    return status;`
    : `    return ${code.includes("prepare(") ? "prepare(module)" : "0"};`
}
}
static PyModuleDef_Slot module_slots[] = {
    {Py_mod_exec, set_up},
#ifdef Py_mod_gil
    {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
    {0, NULL},
};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, ${code.includes("} State;") ? "sizeof(State)" : "0"}, methods, module_slots};
PyMODINIT_FUNC PyInit_m(void) { return PyModuleDef_Init(&definition); }
`;

const HPY = (code: string): string => `#include <hpy.h>
#include <string.h>
${code}
static HPyDef *defines[] = {&f, NULL};
static HPyModuleDef definition = {.defines = defines};
HPy_MODINIT(m, definition)
`;

export function sourceOf({ rule, code }: Mistake): string {
  const marked = code.replaceAll("// !", `// expect: ${rule}`);
  if (code.includes("PyInit_m")) return marked;
  const whole = code.includes("HPyDef_METH") ? HPY(marked) : C_API(marked);
  return code.includes("/* not clean */") ? whole.replace("#define PY_SSIZE_T_CLEAN\n", "") : whole;
}

export function optionsOf({ rule, python }: Mistake): FixtureOptions {
  const targets = RULE_TARGETS[rule];
  return {
    targets,
    python: python ?? (targets.includes("free-threaded") ? "3.14t" : "3.11"),
    enabled: (id) => id === rule,
  };
}

type Row = readonly [name: string, code: string, script?: string, python?: PythonVersion];

export function mistakes(rule: RuleId, rows: readonly Row[]): readonly Mistake[] {
  return rows.map(([name, code, script, python]) => ({ rule, name, code, script, python }));
}

/** A function `f` with these statements. */
export function body(statements: string, head: string = F): string {
  return `${head}\n{\n${statements.replace(/^\n/, "")}\n}`;
}

/** A heap type `T` with these functions and slots, beside an `f` that does nothing. */
export function type(members: string, functions: string, slots: string, flags: string = "0"): string {
  return `typedef struct {
    PyObject_HEAD
    ${members}
} T;
${functions}
static PyType_Slot slots[] = {${slots}, {0, NULL}};
static PyType_Spec spec = {"m.T", sizeof(T), 0, ${flags}, slots};
${body("    Py_RETURN_NONE;")}`;
}

/** The text after every fix that can be made; unchanged if there is none. */
export function fixed(mistake: Mistake): string {
  let text = sourceOf(mistake);
  for (let round = 0; round < 10; round++) {
    const fix = findingsIn(text, optionsOf(mistake))
      .flatMap((finding) => finding.fixes())
      .find(isAvailable);
    if (!fix) break;
    text = applyEdits(text, fix.edits);
  }
  return text;
}
