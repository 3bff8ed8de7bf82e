// Truck extends Vehicle, but its struct does not start with Vehicle's, so `wheels`
// and `load` share their bytes. The quick-fix for base-not-embedded mends it.
#include <hpy.h>

typedef struct {
    long wheels;
} Vehicle;

typedef struct {
    long load;
} Truck;

HPyDef_MEMBER(Vehicle_wheels, "wheels", HPyMember_LONG, offsetof(Vehicle, wheels))
static HPyDef *Vehicle_defines[] = {&Vehicle_wheels, NULL};

static HPyType_Spec Vehicle_spec = {
    .name = "vehicles.Vehicle",
    .basicsize = sizeof(Vehicle),
    .flags = HPy_TPFLAGS_DEFAULT | HPy_TPFLAGS_BASETYPE,
    .defines = Vehicle_defines,
};

HPyDef_MEMBER(Truck_load, "load", HPyMember_LONG, offsetof(Truck, load))
static HPyDef *Truck_defines[] = {&Truck_load, NULL};

static HPyType_Spec Truck_spec = {
    .name = "vehicles.Truck",
    .basicsize = sizeof(Truck),
    .flags = HPy_TPFLAGS_DEFAULT,
    .defines = Truck_defines,
};

HPyDef_SLOT(vehicles_exec, HPy_mod_exec)
static int vehicles_exec_impl(HPyContext *ctx, HPy module)
{
    HPy vehicle = HPyType_FromSpec(ctx, &Vehicle_spec, NULL);
    if (HPy_IsNull(vehicle))
        return -1;
    HPyType_SpecParam base[] = {{HPyType_SpecParam_Base, vehicle}, {0}};
    int added = HPy_SetAttr_s(ctx, module, "Vehicle", vehicle) == 0
        && HPyHelpers_AddType(ctx, module, "Truck", &Truck_spec, base);
    HPy_Close(ctx, vehicle);
    return added ? 0 : -1;
}

static HPyDef *vehicles_defines[] = {&vehicles_exec, NULL};
static HPyModuleDef vehicles_module = {.defines = vehicles_defines};

HPy_MODINIT(vehicles, vehicles_module)
