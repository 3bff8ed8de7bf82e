// Spent tickets go on a free list. On CPython that is safe;
// where destroy functions run at once, it is a race.
#include <hpy.h>
#include <stdlib.h>

typedef struct Stub {
    struct Stub *next;
} Stub;

static Stub *spare;

typedef struct {
    Stub *stub;
    HPyField owner;
} Ticket;
HPyType_HELPERS(Ticket)

HPyDef_SLOT(Ticket_new, HPy_tp_new)
static HPy Ticket_new_impl(HPyContext *ctx, HPy type, const HPy *args, HPy_ssize_t nargs, HPy kwargs)
{
    HPy owner;
    if (!HPyArg_Parse(ctx, NULL, args, nargs, "O", &owner))
        return HPy_NULL;
    Ticket *ticket;
    HPy self = HPy_New(ctx, type, &ticket);
    if (HPy_IsNull(self))
        return HPy_NULL;
    HPyField_Store(ctx, self, &ticket->owner, owner);
    if (spare != NULL) {
        ticket->stub = spare;
        spare = spare->next;
    } else if ((ticket->stub = malloc(sizeof(Stub))) == NULL) {
        HPy_Close(ctx, self);
        return HPyErr_NoMemory(ctx);
    }
    return self;
}

HPyDef_SLOT(Ticket_traverse, HPy_tp_traverse)
static int Ticket_traverse_impl(void *self, HPyFunc_visitproc visit, void *arg)
{
    HPy_VISIT(&((Ticket *)self)->owner);
    return 0;
}

HPyDef_SLOT(Ticket_destroy, HPy_tp_destroy)
static void Ticket_destroy_impl(void *self)
{
    Stub *stub = ((Ticket *)self)->stub;
    if (stub == NULL)
        return;
    stub->next = spare;
    spare = stub;
}

static HPyDef *Ticket_defines[] = {&Ticket_new, &Ticket_traverse, &Ticket_destroy, NULL};

static HPyType_Spec Ticket_spec = {
    .name = "tickets.Ticket",
    .basicsize = sizeof(Ticket),
    .flags = HPy_TPFLAGS_DEFAULT | HPy_TPFLAGS_HAVE_GC,
    .defines = Ticket_defines,
};

HPyDef_SLOT(tickets_exec, HPy_mod_exec)
static int tickets_exec_impl(HPyContext *ctx, HPy module)
{
    return HPyHelpers_AddType(ctx, module, "Ticket", &Ticket_spec, NULL) ? 0 : -1;
}

static HPyDef *tickets_defines[] = {&tickets_exec, NULL};
static HPyModuleDef tickets_module = {.defines = tickets_defines};
HPy_MODINIT(tickets, tickets_module)
