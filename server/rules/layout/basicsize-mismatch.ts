import { pointee, recordName, textOf } from "../../../runtime/c";
import { recordOf, type TypeDefinition } from "../../model";
import { buildFix, refuse } from "../../rewrite";
import { measure } from "../../rewrite/layout";
import { defineRule } from "../rule";
import { code } from "../wording";
import type { SizeMistake } from "./instance-size";
import { eachMistake } from "./mistake";
import { headOf, noteAt, placeIn } from "./places";

export const basicsizeMismatch = defineRule({
  id: "basicsize-mismatch",
  summary: "A type's `basicsize` is not the size of the struct that its code uses.",
  why: `
    Each instance gets \`basicsize\` bytes, whatever struct the type's functions lay over them. If the size is that of
    another struct or of a pointer, or is left at 0 so that the base's is inherited, they write past the end of the
    object. HPy refuses a type of size 0 that has members, even members of its base's struct.`,
  wrong: `
    typedef struct { double x, y, z; } Point;

    HPyDef_MEMBER(Point_z, "z", HPyMember_DOUBLE, offsetof(Point, z))
    static HPyDef *Point_defines[] = { &Point_z, NULL };
    static HPyType_Spec Point_spec = { .name = "m.Point", .basicsize = sizeof(Point *), .defines = Point_defines };`,
  right: `
    typedef struct { double x, y, z; } Point;

    HPyDef_MEMBER(Point_z, "z", HPyMember_DOUBLE, offsetof(Point, z))
    static HPyDef *Point_defines[] = { &Point_z, NULL };
    static HPyType_Spec Point_spec = { .name = "m.Point", .basicsize = sizeof(Point), .defines = Point_defines };`,
  fix: "Write `sizeof` the struct that the type's functions and members use, as the quick-fix does.",

  check(context) {
    const { model } = context;
    return eachMistake(context, "basicsize-mismatch", (type, mistake) => {
      const node = type.basicsize?.node;
      const used = mistake.used ?? (node?.kind === "sizeof" ? recordOf(pointee(node.measured.type)) : undefined);
      const size = used ? code(`sizeof(${recordName(used)})`) : "the size of its struct";
      return {
        at: placeIn(type, type.struct?.node, node),
        severity: mistake.problem === "large" ? "warning" : "error",
        message: `${problemOf(type, mistake)}. Make it ${size}.`,
        notes: [
          ...noteAt(
            mistake.at,
            mistake.problem === "members" ? "this member needs storage" : "the struct is used here",
          ),
          ...noteAt(used && headOf(used), `this struct takes ${used?.size} bytes`),
        ],
        fixes: () => [
          buildFix(model.program, { title: `Set \`basicsize\` to ${size}`, safe: false }, (editor) => {
            measure(editor, model, type, used ?? refuse("no code shows which struct is meant"));
            return undefined;
          }),
        ],
      };
    });
  },
});

function problemOf({ label, basicsize, struct }: TypeDefinition, { problem, used, room }: SizeMistake): string {
  const written =
    struct && basicsize?.value === struct.record?.size ? `sizeof(${struct.name})` : basicsize && textOf(basicsize.node);
  const opening = `The \`basicsize\` of ${code(label)} is ${written ? code(written) : "left at 0"}`;
  if (problem === "members") return `${opening}, and HPy refuses members on a type of size 0`;
  if (problem === "header" || !used) return `${opening}, which is less than the object header`;
  return `${opening}, which gives ${room} bytes, but its code uses ${code(recordName(used))}${used.size ? `, of ${used.size}` : ""}`;
}
