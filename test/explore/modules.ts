// Frames for the small modules that scenarios are made from. Each finds its functions in the C by their names.

const CONVENTIONS = [
  [/\*kw\)/, "METH_VARARGS | METH_KEYWORDS"],
  [/nargs\)/, "METH_FASTCALL"],
  [/\*args\)/, "METH_VARARGS"],
  [/\*arg\)/, "METH_O"],
  [/./, "METH_NOARGS"],
];

function methodRows(code, prefix) {
  return [...code.matchAll(new RegExp(`\\b${prefix}(\\w+)\\((.*?\\))`, "g"))]
    .map(([, name, rest]) => {
      const flags = CONVENTIONS.find(([pattern]) => pattern.test(rest))[1];
      return `{"${name}", (PyCFunction)(void *)${prefix}${name}, ${flags}}, `;
    })
    .join("");
}

/**
 * A C API module `m`. `f_name` is a function. With `members`, there is a heap type `T`, whose methods are `m_name`, whose
 * slots are `s_tp_init` and the like, and whose property is `get_value` with `set_value`.
 */
export function capiModule(code, members, { flags = "0", exec = "" } = {}) {
  const slots = [...new Set(code.match(/\bs_\w+/g))].map((name) => `{Py_${name.slice(2)}, ${name}}, `).join("");
  const property = code.includes("get_value")
    ? `{"value", (getter)get_value, ${code.includes("set_value") ? "(setter)set_value" : "NULL"}}, `
    : "";
  const collected = code.includes("s_tp_traverse") ? " | Py_TPFLAGS_HAVE_GC" : "";
  const type = `static PyMethodDef methods[] = {${methodRows(code, "m_")}{NULL}};
static PyGetSetDef properties[] = {${property}{NULL}};
static PyType_Slot slots[] = {${slots}{Py_tp_methods, methods}, {Py_tp_getset, properties}, {0}};
static PyType_Spec spec = {"m.T", sizeof(T), 0, Py_TPFLAGS_DEFAULT | ${flags}${collected}, slots};`;
  const add = `TType = (PyTypeObject *)PyType_FromSpec(&spec);
    if (!TType || PyModule_AddType(module, TType) < 0) return -1;`;
  return `#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <structmember.h>
${members === undefined ? "" : `typedef struct { PyObject_HEAD ${members} } T;\nstatic PyTypeObject *TType;`}
${code}
${members === undefined ? "" : type}
static int exec(PyObject *module) {
    ${members === undefined ? "" : add}
    ${exec}
    return 0;
}
static PyMethodDef functions[] = {${methodRows(code, "f_")}{NULL}};
static PyModuleDef_Slot module_slots[] = {{Py_mod_exec, exec}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, 0, functions, module_slots};
PyMODINIT_FUNC PyInit_m(void) { return PyModuleDef_Init(&definition); }
`;
}

/** An HPy module `m` with one function, `f(args, nargs)` or `f(arg)`. */
export function hpyFunction(body, top = "") {
  const [kind, parameters] = /\bnargs\b/.test(body) ? ["VARARGS", "const HPy *args, size_t nargs"] : ["O", "HPy arg"];
  return `#include <hpy.h>
#include <string.h>
${top}
HPyDef_METH(f, "f", HPyFunc_${kind})
static HPy f_impl(HPyContext *ctx, HPy module, ${parameters}) {
    ${body}
}
static HPyDef *defines[] = {&f, NULL};
static HPyModuleDef definition = {.defines = defines};
HPy_MODINIT(m, definition)
`;
}
