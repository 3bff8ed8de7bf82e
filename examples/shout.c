// The text of a string lives only as long as the handle that it came from.
// Run "Portwright: Simulate File" to see the read that comes too late.
#include <hpy.h>
#include <stdio.h>

HPyDef_METH(shout_shout, "shout", HPyFunc_O)
static HPy shout_shout_impl(HPyContext *ctx, HPy module, HPy value)
{
    HPy text = HPy_Str(ctx, value);
    if (HPy_IsNull(text))
        return HPy_NULL;
    const char *letters = HPyUnicode_AsUTF8AndSize(ctx, text, NULL);
    HPy_Close(ctx, text);
    if (letters == NULL)
        return HPy_NULL;

    char loud[64];
    snprintf(loud, sizeof loud, "%s!", letters);
    return HPyUnicode_FromString(ctx, loud);
}

static HPyDef *shout_defines[] = {&shout_shout, NULL};
static HPyModuleDef shout_module = {.defines = shout_defines};

HPy_MODINIT(shout, shout_module)
