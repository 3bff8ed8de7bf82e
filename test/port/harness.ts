import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type Configuration, parseExtension } from "../../runtime/api";
import { Model } from "../../server/model";
import { planModulePort, portableModules, refactor } from "../../server/port";
import { applyEdits } from "../../server/rewrite";

const DEFAULT: Configuration = { python: "3.11" };

function modelOf(text: string, configuration = DEFAULT) {
  return new Model([parseExtension({ source: { path: "m.c", text }, configuration })]);
}

/** The verdict on a file of one module, and its text after the port. */
export function ported(source: string, mayLose = true, configuration = DEFAULT) {
  const model = modelOf(source, configuration);
  const { verdict, edits } = planModulePort(model, portableModules(model)[0], configuration, mayLose);
  return { verdict, text: applyEdits(source, edits) };
}

/** The text after the port of one type or function, or why there is none. */
export function refactored(source: string, scope) {
  const model = modelOf(source);
  const made = refactor(model, model.program.units[0], DEFAULT, scope);
  return "disabled" in made ? { disabled: made.disabled } : { text: applyEdits(source, made.edits) };
}

/** The C API modules of a folder of `test` that have a script beside them. */
export function modulesIn(folder: string, suffix = ".c") {
  const root = join(import.meta.dirname, "..", folder);
  return readdirSync(root, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(suffix) && existsSync(join(root, path.replace(suffix, ".py"))))
    .sort()
    .map((path) => ({
      name: basename(path, suffix),
      source: readFileSync(join(root, path), "utf8"),
      script: readFileSync(join(root, path.replace(suffix, ".py")), "utf8"),
    }))
    .filter(({ source }) => source.includes("Python.h") && !source.includes("hpy.h"));
}

/** A module of one `METH_VARARGS` function `f`, with that body. */
export function moduleWith(body: string, above = "") {
  return `#include <Python.h>
${above}
static PyObject *f(PyObject *self, PyObject *args)
{
    ${body}
}

static PyMethodDef methods[] = {{"f", f, METH_VARARGS, NULL}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, -1, methods};
PyMODINIT_FUNC PyInit_m(void) { return PyModule_Create(&definition); }
`;
}
