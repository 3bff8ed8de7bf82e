// The boilerplate round a fixture, so that a test shows only what it is about.

export const HYBRID = "#include <Python.h>\n#include <hpy.h>\n#include <stdlib.h>\n#include <string.h>\n";
export const UNIVERSAL = "#include <hpy.h>\n#include <stdlib.h>\n#include <string.h>\n";
export const CAPI = "#include <Python.h>\n#include <structmember.h>\n";

export function hpyModule(exec: string) {
  return `
HPyDef_SLOT(m_exec, HPy_mod_exec)
static int m_exec_impl(HPyContext *ctx, HPy mod)
{
    ${exec}
}
static HPyDef *m_defines[] = { &m_exec, NULL };
static HPyModuleDef m_def = { .defines = m_defines };
HPy_MODINIT(m, m_def)
`;
}

/** A module with the HPy type `Box`. Each `HPyDef` in `code` whose name starts with `Box_` is one of its defines. */
export function boxModule(members: string, code: string, includes = HYBRID) {
  const defines = [...code.matchAll(/HPyDef_\w+\((Box_\w+)/g)].map(([, name]) => `&${name}, `).join("");
  const shape = members.includes("PyObject_HEAD") ? "LEGACY_" : "";
  return `${includes}
typedef struct { ${members} } Box;
HPyType_${shape}HELPERS(Box)
${code}
static HPyDef *Box_defines[] = { ${defines}NULL };
static HPyType_Spec Box_spec = {
    .name = "m.Box", .basicsize = sizeof(Box), .builtin_shape = SHAPE(Box), .flags = HPy_TPFLAGS_DEFAULT, .defines = Box_defines,
};
${hpyModule('return HPyHelpers_AddType(ctx, mod, "Box", &Box_spec, NULL) ? 0 : -1;')}`;
}

export function destroy(body: string) {
  return `
HPyDef_SLOT(Box_destroy, HPy_tp_destroy)
static void Box_destroy_impl(void *data)
{
    Box *self = data;
${body.replace(/^\n/, "")}
}`;
}

/** `Box(x)` runs `body` with `self`, its handle `h` and `args`. */
export function construct(body: string) {
  return `
HPyDef_SLOT(Box_new, HPy_tp_new)
static HPy Box_new_impl(HPyContext *ctx, HPy cls, const HPy *args, HPy_ssize_t nargs, HPy kw)
{
    Box *self;
    HPy h = HPy_New(ctx, cls, &self);
    ${body}
    return h;
}`;
}

/** A module with the HPy types `Base` and `Kid`. `code` declares their structs, and `HPyDef`s named after them. */
export function familyModule(code: string, includes = UNIVERSAL) {
  const spec = (name: string) => {
    const defines = [...code.matchAll(new RegExp(`HPyDef_\\w+\\((${name}_\\w+)`, "g"))].map(
      (match) => `&${match[1]}, `,
    );
    const collected = code.includes(`${name}_traverse`) ? " | HPy_TPFLAGS_HAVE_GC" : "";
    return `static HPyDef *${name}_defines[] = { ${defines.join("")}NULL };
static HPyType_Spec ${name}_spec = {
    .name = "m.${name}", .basicsize = sizeof(${name}), .defines = ${name}_defines,
    .flags = HPy_TPFLAGS_DEFAULT | HPy_TPFLAGS_BASETYPE${collected},
};`;
  };
  return `${includes}${code}\n${spec("Base")}\n${spec("Kid")}
${hpyModule(`HPy base = HPyType_FromSpec(ctx, &Base_spec, NULL);
    if (HPy_IsNull(base))
        return -1;
    HPyType_SpecParam params[] = { { HPyType_SpecParam_Base, base }, { 0 } };
    int ok = HPyHelpers_AddType(ctx, mod, "Kid", &Kid_spec, params);
    HPy_Close(ctx, base);
    return ok ? 0 : -1;`)}`;
}

/** A module with the static type `Kid`, whose base is `base`, and `Base` if `code` declares that struct. */
export function staticModule(code: string, { base = "&Base_Type", slots = "" } = {}) {
  const baseType = `static PyTypeObject Base_Type = {
    PyVarObject_HEAD_INIT(NULL, 0) "m.Base", sizeof(Base), .tp_flags = Py_TPFLAGS_BASETYPE, .tp_new = PyType_GenericNew,
};`;
  return `${CAPI}${code}
${/\bBase;/.test(code) ? baseType : ""}
static PyTypeObject Kid_Type = { PyVarObject_HEAD_INIT(NULL, 0) "m.Kid", sizeof(Kid), ${slots} };
static PyModuleDef m_def = { PyModuleDef_HEAD_INIT, "m", NULL, -1 };
PyMODINIT_FUNC PyInit_m(void)
{
    PyObject *m = PyModule_Create(&m_def);
    Kid_Type.tp_base = ${base};
    return m == NULL || PyModule_AddType(m, &Kid_Type) < 0 ? NULL : m;
}
`;
}
