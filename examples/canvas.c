// HPy may call a destroy function late, on a thread with no interpreter.
// Put the cursor on the squiggle and press Ctrl+. for the quick-fix.
#include <Python.h>
#include <hpy.h>

typedef struct {
    unsigned char *cells;
    long size;
} Canvas;

HPyType_HELPERS(Canvas)

static void release_cells(Canvas *canvas)
{
    PyMem_Free(canvas->cells);
}

HPyDef_SLOT(Canvas_destroy, HPy_tp_destroy)
static void Canvas_destroy_impl(void *data)
{
    release_cells(data);
}

HPyDef_SLOT(Canvas_new, HPy_tp_new)
static HPy Canvas_new_impl(HPyContext *ctx, HPy cls, const HPy *args,
                           HPy_ssize_t nargs, HPy kw)
{
    unsigned char width, height;
    if (!HPyArg_Parse(ctx, NULL, args, nargs, "bb", &width, &height))
        return HPy_NULL;
    Canvas *canvas;
    HPy self = HPy_New(ctx, cls, &canvas);
    if (HPy_IsNull(self))
        return HPy_NULL;
    canvas->size = width * height;
    canvas->cells = PyMem_Calloc(canvas->size + 1, 1);
    if (canvas->cells == NULL) {
        HPy_Close(ctx, self);
        return HPyErr_NoMemory(ctx);
    }
    return self;
}

HPyDef_MEMBER(Canvas_size, "size", HPyMember_LONG, offsetof(Canvas, size), .readonly = 1)

static HPyDef *Canvas_defines[] = {&Canvas_new, &Canvas_destroy, &Canvas_size, NULL};

static HPyType_Spec Canvas_spec = {
    .name = "canvas.Canvas",
    .basicsize = sizeof(Canvas),
    .builtin_shape = SHAPE(Canvas),
    .flags = HPy_TPFLAGS_DEFAULT,
    .defines = Canvas_defines,
};

HPyDef_SLOT(canvas_exec, HPy_mod_exec)
static int canvas_exec_impl(HPyContext *ctx, HPy module)
{
    return HPyHelpers_AddType(ctx, module, "Canvas", &Canvas_spec, NULL) ? 0 : -1;
}

static HPyDef *canvas_defines[] = {&canvas_exec, NULL};
static HPyModuleDef canvas_module = {.defines = canvas_defines};

HPy_MODINIT(canvas, canvas_module)
