import { builtinLayout, type PythonVersion } from "../../../runtime/api";
import { isNamed, type RecordDefinition, recordName, sameRecord, textOf, type Variable } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import {
  hasStorage,
  lineageOf,
  type Model,
  recordOf,
  type Shape,
  shapeOf,
  startsWith,
  structNamed,
  type TypeDefinition,
} from "../../model";
import { buildFix, refuse } from "../../rewrite";
import { convertClass, respell, setHelpersShape, useHelpers } from "../../rewrite/layout";
import { defineRule, type Report } from "../rule";
import { code } from "../wording";
import { type Conversion, objectUses } from "./known-objects";
import { mistakeOf } from "./mistake";
import { noteAt } from "./places";
import { clashBetween } from "./prefix";

export const asStructMismatch = defineRule({
  id: "as-struct-mismatch",
  summary: "An `_AsStruct` helper is applied to an object of another type or shape.",
  why: `
    \`T_AsStruct\` checks nothing: it adds the fixed offset of its shape and casts. On an object of another type it gives
    a pointer to unrelated bytes, or past the object's end. A metaclass's struct belongs to the class, not to the
    class's instances. HPy's debug mode notices a wrong shape, but not a wrong type.`,
  wrong: `
    typedef struct { long count; } Tally;
    HPyType_HELPERS(Tally)
    typedef struct { double weight; } Scale;
    HPyType_HELPERS(Scale)

    HPyDef_GET(Tally_count, "count")
    static HPy Tally_count_get(HPyContext *ctx, HPy self, void *closure)
    {
        return HPyFloat_FromDouble(ctx, Scale_AsStruct(ctx, self)->weight);
    }

    static HPyDef *Tally_defines[] = { &Tally_count, NULL };
    static HPyType_Spec Tally_spec = { .name = "m.Tally", .basicsize = sizeof(Tally), .defines = Tally_defines };
    static HPyType_Spec Scale_spec = { .name = "m.Scale", .basicsize = sizeof(Scale) };`,
  right: `
    typedef struct { long count; } Tally;
    HPyType_HELPERS(Tally)

    HPyDef_GET(Tally_count, "count")
    static HPy Tally_count_get(HPyContext *ctx, HPy self, void *closure)
    {
        return HPyLong_FromLong(ctx, Tally_AsStruct(ctx, self)->count);
    }

    static HPyDef *Tally_defines[] = { &Tally_count, NULL };
    static HPyType_Spec Tally_spec = { .name = "m.Tally", .basicsize = sizeof(Tally), .defines = Tally_defines };`,
  fix: `
    Use the helper of the object's own type or of one of its bases, and reach a metaclass's struct through
    \`HPy_Type\`. The quick-fix changes the helper if the right struct has the members that are used, goes through the
    class, or corrects the helpers' shape.`,

  check({ model, configuration, each }) {
    const blamed = new Set<unknown>();
    return each(
      model.shared(objectUses).conversions,
      (conversion) => conversion.function,
      (conversion) => {
        const found = report(model, configuration.python, conversion);
        // Helpers of the wrong shape are one mistake, however often they are used.
        return found && blamed.size !== blamed.add(found.cause).size ? [found] : [];
      },
    );
  },
});

function metaclassOf(python: PythonVersion, type: TypeDefinition): TypeDefinition | "type" | undefined {
  const { ancestors, root } = lineageOf(python, type);
  const line = [type, ...ancestors];
  const given = line.flatMap(({ metaclasses }) => metaclasses)[0];
  if (given) return given.kind === "defined" ? given.type : undefined;
  return root.kind === "builtin" && line.every(({ bases }) => bases.length < 2) ? "type" : undefined;
}

/** `struct`: the object has no such struct. `shape`: it has, at another offset. */
function faultOn(
  model: Model,
  python: PythonVersion,
  type: TypeDefinition,
  exact: boolean,
  { helpers, shape, conditional }: Conversion,
): "struct" | "shape" | undefined {
  const { ancestors, root } = lineageOf(python, type);
  const line = [type, ...ancestors];
  const owner = line.find(hasStorage);
  const mistake = mistakeOf(model, python, type);
  if (mistake && mistake.rule !== "hpy-known-bug") return undefined;
  const [wanted, own] = [recordOf(helpers?.struct), owner?.struct?.record];
  const measures = (one: TypeDefinition, record: RecordDefinition): boolean =>
    !!one.struct?.record && (startsWith(one.struct.record, record) || sameRecord(record, one.struct.record));
  if (!owner && (root.kind !== "builtin" || type.unit.snippet)) return undefined;
  if (wanted && (!owner || own) && !line.some((one) => measures(one, wanted))) {
    const isView = own && (wanted.size ?? 0) <= (own.size ?? 0) && !clashBetween(own, wanted, () => false);
    const isMeasured = model.types.some((one) => one.struct?.record && sameRecord(one.struct.record, wanted));
    const downcast = !exact && (conditional || !owner) && model.subtypesOf(type).some((one) => measures(one, wanted));
    const shared =
      conditional &&
      [...model.shared(objectUses).structs].some(
        ([user, uses]) => measures(user, wanted) && uses.some(({ record }) => record === wanted),
      );
    if (isMeasured && !downcast && !(shared && isShared(model, type)) && !(isView && shapeOf(type) === shape))
      return "struct";
  }
  const real = owner && shapeOf(owner);
  return real && real !== shape ? "shape" : undefined;
}

/** Whether another type registers one of this one's functions, which may then tell the two apart by their data. */
function isShared(model: Model, type: TypeDefinition): boolean {
  const functions = new Set([...type.methods, ...type.slots].map(({ definition }) => definition));
  return model.types.some(
    (other) =>
      other !== type &&
      [...other.methods, ...other.slots].some(({ definition }) => definition && functions.has(definition)),
  );
}

/** Whether a struct of this shape cannot follow the built-in. */
function missesBuiltin(
  python: PythonVersion,
  name: string,
  exact: boolean,
  { helpers, shape, function: fn }: Conversion,
  model: Model,
): boolean {
  const layout = builtinLayout(python, name);
  if (shape !== "Legacy") return exact || layout?.shape !== shape;
  const [wanted, builtin] = [recordOf(helpers?.struct), layout && structNamed(model.program.unitOf(fn), layout.struct)];
  if (!wanted || wanted.builtin) return false;
  return builtin ? !startsWith(wanted, builtin) || (exact && (wanted.members?.length ?? 0) > 1) : name === "module";
}

function report(
  model: Model,
  python: PythonVersion,
  conversion: Conversion,
): (Report & { readonly cause: unknown }) | undefined {
  const { object, call, helpers, shape, through } = conversion;
  const holder = object.kind === "builtin" || object.kind === "struct" ? undefined : object.type;
  const type = holder && object.kind === "class" ? metaclassOf(python, holder) : holder;
  const exact = object.kind !== "struct" && object.exact;
  const builtin = object.kind === "builtin" ? object.name : type === "type" ? type : undefined;
  const defined = type === "type" ? undefined : type;
  const fault = builtin
    ? missesBuiltin(python, builtin, exact, conversion, model) && "struct"
    : defined && faultOn(model, python, defined, exact, conversion);
  const struct = recordOf(helpers?.struct);
  const helped = model.types.filter((one) => struct && one.struct?.record && sameRecord(one.struct.record, struct));
  if (!fault || helped.some((one) => (mistakeOf(model, python, one)?.rule ?? "hpy-known-bug") !== "hpy-known-bug"))
    return undefined;

  const [helper, subject] = [code(textOf(call.callee)), code(call.arguments[1] ? textOf(call.arguments[1]) : "")];
  const owner = defined && [defined, ...lineageOf(python, defined).ancestors].find(hasStorage);
  const what = !holder
    ? `is a Python ${code(builtin ?? "")}`
    : `is ${object.kind === "class" ? "the class" : "an instance of"} ${code(holder.label)}`;
  const meta = holder && object.kind === "instance" ? metaclassOf(python, holder) : undefined;
  const onClass = fault === "struct" && typeof meta === "object" && !faultOn(model, python, meta, true, conversion);
  const real = owner && shapeOf(owner);
  const right = owner?.helpers && owner.helpers.asStruct !== helpers?.asStruct ? owner.helpers : undefined;
  const meant =
    fault === "struct" && !onClass && object.kind !== "instance" ? otherObject(conversion, helped) : undefined;
  const advice = meant
    ? `Apply it to ${code(meant.name)}.`
    : onClass
      ? `Apply it to the class, from ${code("HPy_Type")}.`
      : right
        ? `Use ${code(right.asStruct.symbol.name)}.`
        : fault === "shape"
          ? `Give the helpers the ${real} shape.`
          : `Apply it to ${helped[0] ? `an instance of ${code(helped[0].label)}` : "an object that has the struct"}.`;
  const problem =
    fault === "shape"
      ? `of the ${real} shape, but ${helper} adds the offset of the ${shape} shape`
      : `which has no ${struct ? code(recordName(struct)) : "struct"}, so ${helper} points at unrelated bytes`;
  const reshapes = fault === "shape" && !right;
  return {
    cause: reshapes && helpers ? helpers.asStruct : call,
    at: call,
    message: `${subject} ${what}, ${problem}. ${advice}`,
    notes: [
      ...through.map((at) => ({ at, message: "the object is passed on here" })),
      ...noteAt(helpers?.asStruct, `${helper} is defined here, with the ${shape} shape`),
      ...noteAt(owner?.basicsize?.node, `this is the struct of ${code(owner?.label ?? "")}`),
    ],
    fixes: () => [remedy(model, conversion, { meant, onClass, right, shape: reshapes ? real : undefined })],
  };
}

/** The one variable in reach that is known to have the struct. */
function otherObject({ nearby }: Conversion, owners: readonly TypeDefinition[]): Variable | undefined {
  const [only, another] = [...nearby].filter(
    ([{ type }, known]) => isNamed(type, "HPy") && known.kind === "instance" && owners.includes(known.type),
  );
  return another ? undefined : only?.[0];
}

interface Remedy {
  readonly meant: Variable | undefined;
  readonly onClass: boolean;
  readonly right: Conversion["helpers"];
  readonly shape: Shape | undefined;
}

function remedy(
  model: Model,
  { call, function: fn, helpers }: Conversion,
  { meant, onClass, right, shape }: Remedy,
): Fix {
  const [, object] = call.arguments;
  if (meant && object) {
    return buildFix(model.program, { title: `Apply the helper to ${code(meant.name)}`, safe: false }, (editor) => {
      respell(editor, object, meant.name);
      return undefined;
    });
  }
  const title = onClass
    ? "Apply the helper to the object's class"
    : shape
      ? `Give the helpers the ${shape} shape`
      : `Use ${right ? code(right.asStruct.symbol.name) : "the right helper"}`;
  return buildFix(model.program, { title, safe: false }, (editor) => {
    if (onClass) return convertClass(editor, fn, call);
    if (right) return useHelpers(editor, fn, call, right);
    if (!shape) refuse("no helper fits this object, and no object in reach is known to fit this helper");
    if (helpers) setHelpersShape(editor, helpers, shape);
    else editor.rename(call.callee.first, `_HPy_AsStruct_${shape}`);
    return undefined;
  });
}
