import { simulate } from "../../runtime/simulation";

const HEADERS = ["pthread", "semaphore", "stdatomic", "stdio", "stdlib", "string"].map(
  (name) => `#include <${name}.h>`,
);

/** A C API module `m` whose function `f(arg)` has this body. */
export function capi(definitions, body, gil = "Py_MOD_GIL_NOT_USED") {
  return `#include <Python.h>
${HEADERS.join("\n")}
${definitions}
static PyObject *f(PyObject *mod, PyObject *arg) {
${body}
Py_RETURN_NONE; }
static PyMethodDef methods[] = {{"f", f, METH_O}, {NULL}};
static PyModuleDef_Slot slots[] = {
#ifdef Py_GIL_DISABLED
  {Py_mod_gil, ${gil}},
#endif
  {0}};
static PyModuleDef def = {PyModuleDef_HEAD_INIT, "m", .m_methods = methods, .m_slots = slots};
PyMODINIT_FUNC PyInit_m(void) { return PyModuleDef_Init(&def); }`;
}

/** An HPy module `m` with a type `T`, whose struct is `s` in its constructor, its method `f(arg)` and its destroy. */
export function hpy({ members = "long n;", definitions = "", create = "", method = "", destroy = "" }) {
  return `#include <hpy.h>
${HEADERS.join("\n")}
typedef struct { ${members} } T;
HPyType_HELPERS(T)
${definitions}
HPyDef_SLOT(T_new, HPy_tp_new)
static HPy T_new_impl(HPyContext *ctx, HPy cls, const HPy *args, HPy_ssize_t n, HPy kw) {
T *s; HPy h = HPy_New(ctx, cls, &s);
${create}
return h; }
HPyDef_METH(T_f, "f", HPyFunc_O)
static HPy T_f_impl(HPyContext *ctx, HPy self, HPy arg) { T *s = T_AsStruct(ctx, self);
${method}
return HPy_Dup(ctx, ctx->h_None); }
HPyDef_SLOT(T_destroy, HPy_tp_destroy)
static void T_destroy_impl(void *p) { T *s = p;
${destroy}
}
static HPyDef *defines[] = {&T_new, &T_f, &T_destroy, NULL};
static HPyType_Spec spec = {.name = "m.T", .basicsize = sizeof(T), .builtin_shape = SHAPE(T), .defines = defines};
HPyDef_SLOT(exec, HPy_mod_exec)
static int exec_impl(HPyContext *ctx, HPy mod) { return HPyHelpers_AddType(ctx, mod, "T", &spec, NULL) ? 0 : -1; }
static HPyDef *module_defines[] = {&exec, NULL};
static HPyModuleDef def = {.defines = module_defines};
HPy_MODINIT(m, def)`;
}

/** A script that runs each statement on a thread of its own. */
export function together(...statements) {
  const functions = statements.map((statement, index) => `def work${index}():\n    ${statement}\n`);
  return `import threading
${functions.join("")}threads = [threading.Thread(target=work) for work in [${statements.map((_, index) => `work${index}`)}]]
for thread in threads: thread.start()
for thread in threads: thread.join()
`;
}

export function run(c, script, runtime = "cpython", python = "3.11", seed = 0) {
  const scenario = { path: "s.py", text: `import gc, m\n${script}\n` };
  const result = simulate({ sources: [{ path: "m.c", text: c }], scenario, configuration: { python }, runtime, seed });
  const rules = [...new Set(result.diagnostics.map(({ rule }) => rule))];
  // A run that ended early must not pass for a clean one.
  return { ...result, rules: result.outcome === "ok" || result.outcome === "fault" ? rules : [result.stop?.message] };
}
