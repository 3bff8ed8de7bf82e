import { shapeOffset } from "../../../runtime/api";
import { tokenRange } from "../../../runtime/c";
import { leavesOf, pathText, shapeOf } from "../../model";
import { legacyFix } from "../../rewrite/layout";
import { defineRule } from "../rule";
import { code } from "../wording";
import { eachMistake, ownStruct } from "./mistake";
import { noteAt, originNotes, placeIn, shapeNotes } from "./places";

export const pureInheritsLegacy = defineRule({
  id: "pure-inherits-legacy",
  summary: "A pure HPy type with storage derives from a legacy type with storage.",
  why: `
    HPy puts a pure type's struct right after the built-in's part of the object, without regard to the bases between.
    That is where a legacy base keeps its own members. HPy accepts the type, and the two overwrite each other.`,
  wrong: `
    typedef struct { PyObject_HEAD long wheels; } Vehicle;
    typedef struct { long cargo; } Truck;

    static HPyType_Spec Vehicle_spec = {
        .name = "m.Vehicle", .basicsize = sizeof(Vehicle), .flags = HPy_TPFLAGS_BASETYPE,
        .builtin_shape = HPyType_BuiltinShape_Legacy,
    };
    static HPyType_Spec Truck_spec = { .name = "m.Truck", .basicsize = sizeof(Truck) };

    HPy vehicle = HPyType_FromSpec(ctx, &Vehicle_spec, NULL);
    HPyType_SpecParam params[] = { { HPyType_SpecParam_Base, vehicle }, { 0 } };
    HPy truck = HPyType_FromSpec(ctx, &Truck_spec, params);`,
  right: `
    typedef struct { PyObject_HEAD long wheels; } Vehicle;
    typedef struct { Vehicle base; long cargo; } Truck;

    static HPyType_Spec Vehicle_spec = {
        .name = "m.Vehicle", .basicsize = sizeof(Vehicle), .flags = HPy_TPFLAGS_BASETYPE,
        .builtin_shape = HPyType_BuiltinShape_Legacy,
    };
    static HPyType_Spec Truck_spec = {
        .name = "m.Truck", .basicsize = sizeof(Truck), .builtin_shape = HPyType_BuiltinShape_Legacy,
    };

    HPy vehicle = HPyType_FromSpec(ctx, &Vehicle_spec, NULL);
    HPyType_SpecParam params[] = { { HPyType_SpecParam_Base, vehicle }, { 0 } };
    HPy truck = HPyType_FromSpec(ctx, &Truck_spec, params);`,
  fix: `
    Keep a whole hierarchy legacy until each of its types can be pure. The quick-fix gives the subtype the legacy shape,
    and starts its struct with the base's. A pure subtype that adds no storage needs no change.`,

  check(context) {
    const { model, configuration } = context;
    return eachMistake(context, "pure-inherits-legacy", (type, { base }) => {
      const start = shapeOffset(configuration.python, shapeOf(type) ?? "Object");
      const [mine, theirs] = [type, base].map(ownStruct);
      const under = theirs && leavesOf(theirs).find(({ offset }) => offset !== undefined && offset >= start);
      const over = mine && leavesOf(mine).find(({ offset }) => offset === (under?.offset ?? 0) - start);
      const effect =
        under && over && over.member.name !== "ob_base"
          ? `${code(pathText(over.path))} and the base's ${code(pathText(under.path))} are the same bytes`
          : "their members overlap";
      return {
        at: placeIn(type, type.shape?.node),
        message: `${code(type.label)} is a pure type and its base ${code(base.label)} is not, so ${effect}. Make it legacy and embed the base's struct, or make both pure.`,
        notes: [
          ...shapeNotes(base, base.api === "hpy" ? "legacy" : "a C API type"),
          ...noteAt(
            under && tokenRange(under.member.token),
            `this is at offset ${under?.offset}; the pure struct starts at ${start}`,
          ),
          ...originNotes(type),
        ],
        fixes: () => [legacyFix(model, configuration.python, type)],
      };
    });
  },
});
