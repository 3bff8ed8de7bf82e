// A correct HPy type. Run "Portwright: Simulate File" to watch two links
// hold each other alive until the collector breaks the ring.
#include <hpy.h>

typedef struct {
    HPyField next;
} Link;

HPyType_HELPERS(Link)

HPyDef_SLOT(Link_traverse, HPy_tp_traverse)
static int Link_traverse_impl(void *data, HPyFunc_visitproc visit, void *arg)
{
    Link *link = data;
    HPy_VISIT(&link->next);
    return 0;
}

HPyDef_METH(Link_join, "join", HPyFunc_O)
static HPy Link_join_impl(HPyContext *ctx, HPy self, HPy other)
{
    HPyField_Store(ctx, self, &Link_AsStruct(ctx, self)->next, other);
    return HPy_Dup(ctx, ctx->h_None);
}

HPyDef_GET(Link_next, "next")
static HPy Link_next_get(HPyContext *ctx, HPy self, void *closure)
{
    Link *link = Link_AsStruct(ctx, self);
    if (HPyField_IsNull(link->next))
        return HPy_Dup(ctx, ctx->h_None);
    return HPyField_Load(ctx, self, link->next);
}

static HPyDef *Link_defines[] = {&Link_traverse, &Link_join, &Link_next, NULL};

static HPyType_Spec Link_spec = {
    .name = "ring.Link",
    .basicsize = sizeof(Link),
    .builtin_shape = SHAPE(Link),
    .flags = HPy_TPFLAGS_DEFAULT | HPy_TPFLAGS_HAVE_GC,
    .defines = Link_defines,
};

HPyDef_SLOT(ring_exec, HPy_mod_exec)
static int ring_exec_impl(HPyContext *ctx, HPy module)
{
    return HPyHelpers_AddType(ctx, module, "Link", &Link_spec, NULL) ? 0 : -1;
}

static HPyDef *ring_defines[] = {&ring_exec, NULL};
static HPyModuleDef ring_module = {.defines = ring_defines};

HPy_MODINIT(ring, ring_module)
