// Gives a type a dealloc of its own, which does its part and then leaves the rest to the one that ran before.
import { isNamed, pointee, spanOf, type TranslationUnit, typeText } from "../../../runtime/c";
import { hasFlag, isCollected, isHeapType, type OwnedField, ownedFields, roleOf, type Teardown } from "../../flow";
import { inheritedSlot, type Model, type TypeDefinition } from "../../model";
import type { Editor } from "../editor";
import { appendEntries, insertRow } from "../port/rows";
import { refuse } from "../refusal";
import { functionLines } from "../style";
import { comesBefore, itemAt } from "../syntax";
import { baseNeedsTracking, finalizes, releaseLines } from "./lines";

export interface Additions {
  readonly fields?: readonly OwnedField[];
  readonly weakrefs?: boolean;
  readonly releasesType?: boolean;
}

const TYPE_VARIABLES: ReadonlyMap<string, string> = new Map([
  ["int", "PyLong_Type"],
  ["str", "PyUnicode_Type"],
  ["bytearray", "PyByteArray_Type"],
  ["frozenset", "PyFrozenSet_Type"],
  ["OrderedDict", "PyODict_Type"],
]);

function isLimited(unit: TranslationUnit): boolean {
  return unit.macro("Py_LIMITED_API") !== undefined;
}

/** The statement that runs a built-in type's dealloc. */
export function builtinDeallocCall(unit: TranslationUnit, name: string, object: string): string {
  const variable = TYPE_VARIABLES.get(name) ?? `Py${name.charAt(0).toUpperCase()}${name.slice(1)}_Type`;
  const exception = unit.lookup(`PyExc_${name}`) && `(PyTypeObject *)PyExc_${name}`;
  if (!exception && !unit.lookup(variable)) refuse(`this build's API has no name for \`${name}\``);
  if (isLimited(unit)) return `((destructor)PyType_GetSlot(${exception ?? `&${variable}`}, Py_tp_dealloc))(${object});`;
  return `${exception ? `(${exception})->` : `${variable}.`}tp_dealloc(${object});`;
}

/** A name for a new slot function, like those that the type has. */
export function slotFunctionName(editor: Editor, type: TypeDefinition, suffix: string): string {
  const sample = type.slots.find(({ name, definition }) => definition && /^tp_(dealloc|new|init|traverse)$/.test(name));
  const prefix = /^(\w+?)_(tp_)?(dealloc|new|init|traverse)(_impl)?$/.exec(sample?.symbol?.name ?? "")?.[1];
  const wanted = `${prefix}_${suffix}`;
  const usable = prefix && !type.unit.lookup(wanted);
  return editor.freshName(type.unit, usable ? wanted : `${type.label.replace(/\W/g, "_")}_${suffix}`);
}

/** Sets a C API slot of the type, and returns the initialiser that now names the function. */
export function registerSlot(
  editor: Editor,
  model: Model,
  type: TypeDefinition,
  slot: string,
  name: string,
): NonNullable<TypeDefinition["list"]> {
  const { unit } = type;
  const table = type.form === "static" ? type : type.tables.find(({ role }) => role === "slots");
  const list = table?.list ?? refuse(`\`${type.label}\` has no initialised table of slots to add \`${slot}\` to`);
  const sharer = model.types.find(
    (other) => other.list !== type.list && other.tables.some((each) => each.list === list),
  );
  if (sharer) refuse(`\`${sharer.label}\` has the same table of slots`);
  const written =
    type.slots.findLast((each) => each.name === slot)?.node ??
    list.entries.find(({ member }) => member?.name === slot)?.value;
  if (written) editor.replace(unit, written, name);
  else if (type.form === "static") appendEntries(editor, unit, list, [`.${slot} = ${name}`]);
  else insertRow(editor, unit, list, `{Py_${slot}, ${name}}`);
  return list;
}

export function writeDealloc(editor: Editor, model: Model, teardown: Teardown, additions: Additions): void {
  const { type, defaulted, owner, slot, paths } = teardown;
  const { unit } = type;
  if (owner && !slot) refuse(`HPy supplies the dealloc of \`${owner.label}\`, and allows no other`);
  if (hasFlag(type, "MANAGED_DICT") && defaulted.length > 0)
    refuse("a new dealloc would have to clear the managed dict too");
  if (paths?.points.some((point) => point.kind === "stash" || roleOf(point) === "trashcan") && owner === type) {
    refuse(`\`${slot?.symbol?.name}\` also serves other types, and may put off the object's death`);
  }
  const collected = isCollected(type);
  const runsFinalizer = inheritedSlot(type, "tp_finalize") && (defaulted.length > 0 || finalizes(teardown));
  if (runsFinalizer && finalizes(teardown) && !collected) refuse("the finalizer would run twice");
  if (runsFinalizer && !unit.lookup("PyObject_CallFinalizerFromDealloc"))
    refuse("this build's API cannot run the finalizer from a dealloc");

  // What CPython's default dealloc did has to be done here now.
  const byDefault = collected ? defaulted : [];
  const declared = ownedFields(model, type).filter((field) => field.declared && byDefault.includes(field.holder));
  const fields = [
    ...new Map([...(additions.fields ?? []), ...declared].map((field) => [field.member, field])).values(),
  ];
  const weakrefs =
    additions.weakrefs || byDefault.some((each) => each.weaklistOffset || hasFlag(each, "MANAGED_WEAKREF"));
  const releasesType = additions.releasesType || (defaulted.length > 0 && !(owner && isHeapType(owner)));
  const untracks = collected && (fields.length > 0 || weakrefs);

  const name = slotFunctionName(editor, type, "dealloc");
  const table = itemAt(unit, registerSlot(editor, model, type, "tp_dealloc", name).first);
  const struct = fields[0]?.struct;
  const object = struct ? "op" : "self";
  const needed = [slot?.symbol, ...fields.map(({ member }) => member)].find(
    (each) => each && each.token.spelling.file.builtin === false && !isDeclaredBefore(unit, each.name, table),
  );
  if (needed) refuse(`\`${needed.name}\` is not declared above the definition of \`${type.label}\``);
  const body = [
    ...(struct ? [`${typeText(struct)} *self = (${typeText(struct)} *)op;`] : []),
    ...(releasesType ? [`PyTypeObject *type = Py_TYPE(${object});`] : []),
    ...(runsFinalizer ? [`if (PyObject_CallFinalizerFromDealloc(${object}) < 0)`, "\treturn;"] : []),
    ...(untracks ? [`PyObject_GC_UnTrack(${object});`] : []),
    ...(weakrefs ? [`PyObject_ClearWeakRefs(${object});`] : []),
    ...fields.flatMap((field) =>
      releaseLines(model, field, field.struct === struct ? "self" : `(${typeText(field.struct)} *)op`, "i"),
    ),
    ...(untracks && baseNeedsTracking(teardown) ? [`PyObject_GC_Track(${object});`] : []),
    lastCall(teardown, object, releasesType ? "type" : `Py_TYPE(${object})`),
    ...(releasesType ? ["Py_DECREF(type);"] : []),
  ];
  const style = editor.style(unit, spanOf(table).file);
  editor.insertAbove(unit, table, functionLines(style, "static void", `${name}(PyObject *${object})`, body));
}

function isDeclaredBefore(unit: TranslationUnit, name: string | undefined, item: ReturnType<typeof itemAt>): boolean {
  const first = unit.tokens.find(({ text }) => text === name);
  return first !== undefined && comesBefore(unit, first, item.first);
}

function lastCall({ type: { unit }, slot, outerBase }: Teardown, object: string, type: string): string {
  if (slot?.symbol) {
    const parameter = slot.symbol.type.parameters[0]?.type;
    const target = parameter && pointee(parameter);
    const cast = !target || target.kind === "void" || isNamed(target, "PyObject") ? "" : `(${typeText(target)} *)`;
    return `${slot.symbol.name}(${cast}${object});`;
  }
  if (slot || outerBase.kind !== "builtin") refuse("the dealloc that runs now cannot be seen");
  if (outerBase.name !== "object") return builtinDeallocCall(unit, outerBase.name, object);
  return isLimited(unit)
    ? `((freefunc)PyType_GetSlot(${type}, Py_tp_free))(${object});`
    : `${type}->tp_free(${object});`;
}
