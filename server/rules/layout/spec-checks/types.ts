// What can be wrong with a type's spec, or with the parameters that it is created with.
import { apiConstant, builtinLayout, minorVersion } from "../../../../runtime/api";
import { constantNumber, type Initializer, type InitializerList, type Node } from "../../../../runtime/c";
import {
  hasStorage,
  isObjectPointer,
  leavesOf,
  lineageOf,
  ownFlag,
  ownSlot,
  shapeOf,
  type TypeDefinition,
  type TypeReference,
} from "../../../model";
import { buildFix, refuse } from "../../../rewrite";
import {
  addFlag,
  addLegacyTraverse,
  addRelativeFlag,
  addTraverse,
  dropFlag,
  entryOf,
  handleFields,
  legacyFix,
  measure,
  mergeBases,
  respell,
  setMember,
} from "../../../rewrite/layout";
import type { Report, RuleContext } from "../../rule";
import { code } from "../../wording";
import { mistakeOf, ownStruct } from "../mistake";
import { noteAt, originNotes, placeIn, shapeNotes } from "../places";
import { type Check, fixing } from "./tables";

function* collectedWithoutTraverse(type: TypeDefinition, context: RuleContext): Iterable<Report> {
  const { model, configuration } = context;
  const { api, label, unit } = type;
  const traverses = type.slots.filter(({ name }) => name === "tp_traverse");
  if (!ownFlag(type, "HAVE_GC") || !type.complete || traverses.some((slot) => slot.api === api)) return;
  if (api === "capi" && (!type.creation || unit.snippet)) return;
  const { ancestors, root } = lineageOf(configuration.python, type);
  const struct = ownStruct(type);
  const fields = struct && api === "hpy" ? handleFields(struct) : [];
  const builtin =
    root.kind === "builtin" && api === "capi" ? builtinLayout(configuration.python, root.name) : undefined;
  const inherited = ancestors.map(ownStruct).find((record) => record !== undefined)?.size ?? builtin?.basicsize ?? 0;
  const own = fields.filter(({ offset }) => (offset ?? 0) >= inherited);
  const pointers = (struct ? leavesOf(struct) : []).filter(
    ({ member, offset }) => isObjectPointer(member.type) && (offset ?? 0) >= inherited,
  );
  const [flag, slot] =
    api === "hpy" ? ["HPy_TPFLAGS_HAVE_GC", "HPy_tp_traverse"] : ["Py_TPFLAGS_HAVE_GC", "tp_traverse"];
  const failure =
    api === "hpy"
      ? "creating it raises `ValueError`"
      : minorVersion(configuration.python) >= 11
        ? "creating it raises `SystemError`"
        : "the collector calls a null pointer";
  // Without the flag a C API subtype inherits it, with the traverse; one with no base may call `PyObject_GC_*` itself.
  const needed = own.length > 0 || pointers.length > 0 || (api === "capi" && type.bases.length === 0);
  yield {
    at: placeIn(type, type.flags?.node),
    message: `${code(label)} has ${code(flag)} but no ${code(slot)} of its own, so ${failure}. ${needed ? "Add the slot" : "Drop the flag, or add the slot"}.`,
    notes: noteAt(traverses[0]?.node, "a legacy traverse does not count"),
    fixes: fixing(context, needed ? `Add ${code(slot)}` : `Drop ${code(flag)}`, (editor) => {
      if (traverses.length > 0) refuse("its legacy traverse must be ported, with the fields that it visits");
      if (api === "capi" && needed) {
        addLegacyTraverse(editor, model, type, pointers);
      } else if (struct && own.length > 0) addTraverse(editor, model, type, struct);
      else if (needed) refuse("its `PyObject *` members must become `HPyField`s first");
      else dropFlag(editor, model, type, "HAVE_GC");
    }),
  };
}

function* legacySlotsOnPure(type: TypeDefinition, { model, configuration }: RuleContext): Iterable<Report> {
  const table = type.tables.find(({ role }) => role === "slots");
  if (!table || mistakeOf(model, configuration.python, type)?.rule !== "invalid-spec") return;
  const empty = table.list?.entries.length === 1 && table.terminated;
  yield {
    at: table.node,
    message: `${code(type.label)} has \`.legacy_slots\` but the ${shapeOf(type)} shape, so creating it raises \`TypeError\`. ${empty ? "Remove the empty table" : "Make it a legacy type, or port the slots"}.`,
    notes: shapeNotes(type, "pure"),
    fixes: () => [
      empty && type.helpers?.shape !== "Legacy"
        ? buildFix(
            model.program,
            { title: "Drop the empty `.legacy_slots`", safe: true },
            (editor) => void respell(editor, table.node, "NULL"),
          )
        : legacyFix(model, configuration.python, type),
    ],
  };
}

function* impossibleCallSlot(type: TypeDefinition, context: RuleContext): Iterable<Report> {
  const { model, configuration } = context;
  const call = ownSlot(type, "tp_call");
  if (call?.api !== "hpy") return;
  const notes = noteAt(call.listedAt, "`HPy_tp_call` is listed here");
  const opening = `${code(type.label)} has \`HPy_tp_call\`, for which HPy adds a pointer after its struct`;
  const offset = type.members.find(({ name }) => name === "__vectorcalloffset__");
  if (type.itemsize?.value) {
    yield {
      at: type.itemsize.node,
      message: `${opening}, and an \`.itemsize\`, so creating it raises \`TypeError\`. Keep the items in a block of their own.`,
      notes,
      fixes: fixing(context, "Set `.itemsize` to 0", (editor) => {
        const last = ownStruct(type)?.members?.at(-1);
        if (last?.type.kind === "array" && (last.type.length ?? 0) <= 1)
          refuse(`${code(last.name ?? "")} holds the items`);
        setMember(editor, model, type, "itemsize", "0");
      }),
    };
  } else if (shapeOf(type) === "Legacy" && !hasStorage(type)) {
    yield {
      at: placeIn(type, type.basicsize?.node),
      message: `${opening}, but it is a legacy type of size 0, so creating it raises \`TypeError\`. Give it its base's \`basicsize\`.`,
      notes,
      fixes: fixing(context, "Set `basicsize` to the base's", (editor) => {
        const { ancestors, root } = lineageOf(configuration.python, type);
        const struct = ancestors.find(hasStorage)?.struct?.record;
        if (struct) measure(editor, model, type, struct);
        else if (root.kind === "builtin" && root.name === "object")
          setMember(editor, model, type, "basicsize", "sizeof(PyObject)");
        else refuse("the base's struct is not known");
      }),
    };
  } else if (offset) {
    yield {
      at: placeIn(type, offset.listedAt, offset.list),
      message: `${opening}, and a \`__vectorcalloffset__\` member, so creating it raises \`TypeError\`. Keep one of them.`,
      notes,
    };
  }
}

const PARAMETER_KINDS = { base: 1, tuple: 2 } as const;

function kindOf(row: Initializer): number | undefined {
  const kind = row.kind === "list" ? entryOf(row, "kind") : undefined;
  return kind && kind.kind !== "list" ? constantNumber(kind) : undefined;
}

function* conflictingBases(type: TypeDefinition, context: RuleContext): Iterable<Report> {
  const table = type.tables.find(({ role }) => role === "parameters");
  const written = (table?.list?.entries ?? []).flatMap(({ value }): InitializerList[] =>
    value.kind === "list" ? [value] : [],
  );
  const end = written.findIndex((row) => !entryOf(row, "kind"));
  const rows = end < 0 ? written : written.slice(0, end);
  const [tuple, second] = rows.filter((row) => kindOf(row) === PARAMETER_KINDS.tuple);
  const [singles, inTuple] = (["parameter", "parameter-tuple"] as const).map((wanted) =>
    type.bases.filter(({ route }) => route === wanted),
  );
  const [single, packed] = [singles?.[0], inTuple?.[0]];
  if (!table || !packed || (!single && !second)) return;
  const same = (left: TypeReference, right: TypeReference): boolean =>
    left.kind === "defined"
      ? right.kind === "defined" && left.type === right.type
      : left.kind === "builtin" && right.kind === "builtin" && left.name === right.name;
  yield {
    at: second ?? tuple ?? table.node,
    message: `${code(type.label)} is given ${second ? "`HPyType_SpecParam_BasesTuple` twice" : "both `HPyType_SpecParam_Base` and `HPyType_SpecParam_BasesTuple`"}, so creating it raises \`TypeError\`. Put all the bases in one tuple, or give each as a \`Base\`.`,
    notes: originNotes(type),
    fixes: fixing(context, "Put all the bases in the tuple", (editor) => {
      const baseRows = rows.filter((row) => kindOf(row) === PARAMETER_KINDS.base);
      if (second || !tuple || baseRows.length !== singles?.length)
        refuse("the parameters are not one plain list with one tuple");
      const moves = baseRows.map((row, index) => ({
        row,
        listed: (inTuple ?? []).some((base) => singles[index] && same(base, singles[index])),
        first: rows.indexOf(row) < rows.indexOf(tuple),
      }));
      mergeBases(editor, type, moves, packed.node);
    }),
  };
}

function* finalBase(type: TypeDefinition, context: RuleContext): Iterable<Report> {
  if (type.form === "static" || type.unit.snippet || !type.creation) return;
  for (const base of type.bases) {
    if (base.kind !== "defined" || ownFlag(base.type, "BASETYPE") !== false) continue;
    const flag = code(`${base.type.api === "hpy" ? "HPy" : "Py"}_TPFLAGS_BASETYPE`);
    yield {
      at: placeIn(base.type, base.type.flags?.node),
      message: `${code(base.type.label)} is the base of ${code(type.label)} but lacks ${flag}, so creating the subtype raises \`TypeError\`. Add the flag.`,
      notes: originNotes(type),
      fixes: fixing(context, `Add ${flag}`, (editor) => addFlag(editor, context.model, base.type, "BASETYPE")),
    };
  }
}

function* nameless(type: TypeDefinition, { model: { program } }: RuleContext): Iterable<Report> {
  if (type.name || type.form === "static" || type.unit.snippet || !type.creation || !type.list) return;
  const setsName = (node: Node): boolean =>
    node.kind === "member" && node.name === "name" && node.path[0]?.owner.builtin === true;
  if (program.functions.some((fn) => program.nodesOf(fn).some(setsName))) return;
  yield {
    at: placeIn(type),
    message: `The spec of ${code(type.label)} has no \`.name\`, so creating it fails. Name it "module.Type".`,
    notes: originNotes(type),
  };
}

function* misusedRelativeSize(type: TypeDefinition, context: RuleContext): Iterable<Report> {
  const { basicsize, label } = type;
  if (basicsize?.value === undefined) return;
  if (basicsize.value < 0 && type.api === "hpy") {
    yield {
      at: basicsize.node,
      message: `${code(label)} has a negative \`basicsize\`, which HPy takes as it is, so its struct lies outside the object. Make it positive: the shape already puts the struct after the base's.`,
    };
  }
  const relative = apiConstant(context.configuration.python, "Py_RELATIVE_OFFSET");
  if (relative === undefined || type.form !== "spec") return;
  for (const member of type.members) {
    const written = entryOf(member.list, "flags");
    const flags = written ? (written.kind === "list" ? undefined : constantNumber(written)) : 0;
    // An offset that is set by code, or names no member of the type's struct, may be absolute on purpose.
    const own = member.field?.struct.kind === "record" && member.field.struct.record === type.struct?.record;
    if (!member.list || flags === undefined || !own || !!(flags & relative) === basicsize.value < 0) continue;
    const name = code(member.name ?? "This member");
    yield basicsize.value < 0
      ? {
          at: member.list,
          message: `${code(label)} has a negative \`basicsize\`, but ${name} lacks \`Py_RELATIVE_OFFSET\`, so its offset counts from the object header. Add the flag.`,
          fixes: fixing(context, "Add `Py_RELATIVE_OFFSET`", (editor) => addRelativeFlag(editor, type, member), true),
        }
      : {
          at: member.list,
          message: `${name} has \`Py_RELATIVE_OFFSET\`, but the \`basicsize\` of ${code(label)} is not negative, so creating it raises \`SystemError\`. Remove the flag.`,
        };
  }
}

function* moduleSlots({ slots, label }: TypeDefinition): Iterable<Report> {
  for (const { name, listedAt } of slots) {
    if (!listedAt || !name.startsWith("mod_")) continue;
    yield {
      at: listedAt,
      message: `${code(`HPy_${name}`)} is a module's slot, so creating ${code(label)} with it fails. List it in the module's \`.defines\`.`,
    };
  }
}

export const TYPE_CHECKS: readonly Check<TypeDefinition>[] = [
  collectedWithoutTraverse,
  legacySlotsOnPure,
  impossibleCallSlot,
  conflictingBases,
  finalBase,
  nameless,
  misusedRelativeSize,
  moduleSlots,
];
