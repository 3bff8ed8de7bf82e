// Small extensions, each with one mistake.

/** An HPy type whose destroy calls `PyMem_Free`, which a safe fix mends. */
export function pooledType(name = "Box") {
  return `typedef struct { char *bytes; } ${name};
HPyType_HELPERS(${name})

HPyDef_SLOT(${name}_init, HPy_tp_init)
static int ${name}_init_impl(HPyContext *ctx, HPy self, const HPy *args, HPy_ssize_t nargs, HPy kw)
{
    ${name}_AsStruct(ctx, self)->bytes = PyMem_Malloc(8);
    return 0;
}

HPyDef_SLOT(${name}_destroy, HPy_tp_destroy)
static void ${name}_destroy_impl(void *self)
{
    PyMem_Free(((${name} *)self)->bytes);
}

static HPyDef *${name}_defines[] = {&${name}_init, &${name}_destroy, NULL};
HPyType_Spec ${name}_spec = {.name = "m.${name}", .basicsize = sizeof(${name}), .defines = ${name}_defines};
`;
}

export const HYBRID = "#include <Python.h>\n#include <hpy.h>\n";
export const POOLED = HYBRID + pooledType();

export function hpyModule(name, body) {
  return `HPyDef_SLOT(${name}_exec, HPy_mod_exec)
static int ${name}_exec_impl(HPyContext *ctx, HPy module)
{
    ${body}
    return 0;
}
static HPyDef *${name}_defines[] = {&${name}_exec, NULL};
static HPyModuleDef ${name}_def = {.defines = ${name}_defines};
HPy_MODINIT(${name}, ${name}_def)
`;
}

/** A type whose destroy calls `release`, which the test defines somewhere else. */
export const CALLS_RELEASE = `#include <hpy.h>
void release(void *block);
HPyDef_SLOT(Box_destroy, HPy_tp_destroy)
static void Box_destroy_impl(void *self)
{
    release(*(void **)self);
}
static HPyDef *Box_defines[] = {&Box_destroy, NULL};
static HPyType_Spec Box_spec = {.name = "m.Box", .basicsize = sizeof(void *), .defines = Box_defines};
${hpyModule("m", 'HPyHelpers_AddType(ctx, module, "Box", &Box_spec, NULL);')}`;

export const BAD_RELEASE = "#include <Python.h>\nvoid release(void *block)\n{\n    PyMem_Free(block);\n}\n";
export const GOOD_RELEASE = "#include <stdlib.h>\nvoid release(void *block)\n{\n    free(block);\n}\n";

/** A C API dealloc that releases a field, with no includes. */
export const DEALLOC = `typedef struct { PyObject_HEAD PyObject *item; } Cell;
static void Cell_dealloc(Cell *self)
{
    Py_XDECREF(self->item);
    PyTypeObject *type = Py_TYPE(self);
    type->tp_free(self);
    Py_DECREF(type);
}
static PyType_Slot Cell_slots[] = {{Py_tp_dealloc, Cell_dealloc}, {0, NULL}};
PyType_Spec Cell_spec = {.name = "m.Cell", .basicsize = sizeof(Cell), .slots = Cell_slots};
`;
export const CELL = `#include <Python.h>\n${DEALLOC}`;

/** Unlike `for (;;) {}`, it is not seen to be endless, and takes seconds to reach the limit on steps. */
export const LONG_LOOP = 'for (long i = 0; i >= 0; i++) snprintf(NULL, 0, "%e", 0.1 * i);';
