// Takes `PyObject_HEAD` out of a type's struct, once nothing reaches its instances as `PyObject`s.
import {
  descendants,
  type FunctionDefinition,
  isNamed,
  macrosOf,
  pointee,
  type RecordDefinition,
  spanOf,
} from "../../../runtime/c";
import { spanText } from "../../../runtime/report";
import { hasStorage, isObjectPointer, ownFlag, recordOf, shapeOf, type TypeDefinition } from "../../model";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { functionLines } from "../style";
import { itemAt } from "../syntax";
import { isPlainObject } from "./body/objects";
import { hpyTypesOf } from "./legacy-rows";
import { nameOf, prefixOf } from "./naming";
import type { Revision } from "./revision";
import { insertRow, removeEntry } from "./rows";

/** Why the type keeps its `PyObject_HEAD`, as a clause about "it". */
function whyLegacy(revision: Revision, type: TypeDefinition): string | undefined {
  const { model, unit } = revision;
  if (ownFlag(type, "BASETYPE") !== false && hasStorage(type))
    return "Python can subclass it, and in HPy 0.9 an instance of such a subclass crashes unless the type is legacy";
  if (type.bases.some(({ kind }) => kind !== "builtin")) return "its base stays legacy";
  const rows = [...type.slots, ...type.methods, ...type.members, ...type.getsets];
  const row = rows.find(({ api }) => api === "capi");
  if (row || type.tables.some(({ role }) => role === "slots"))
    return `${row?.name ? `its \`${row.name}\`` : "one of its slots"} stays legacy`;
  const record = type.struct?.record;
  if (!record || record.builtin) return undefined;
  const pointer = record.members?.find((member) => isObjectPointer(member.type));
  if (pointer) return `its member \`${pointer.name}\` is a pointer to an object, and not a field that it releases`;
  const mentions = (fn: FunctionDefinition): boolean =>
    descendants(fn.body).some((node) => "type" in node && recordOf(pointee(node.type)) === record);
  const usesObjects = (fn: FunctionDefinition): boolean =>
    descendants(fn.body).some((node) => "type" in node && isPlainObject(node.type));
  const user = unit.functions.find((fn) => mentions(fn) && usesObjects(fn));
  if (user) return `\`${user.symbol.name}\` uses its struct beside the C API`;
  const sharer = model.types.find(
    (other) =>
      other !== type && other.struct?.record === record && (other.api === "capi" || ownFlag(other, "BASETYPE")),
  );
  if (sharer) return `it shares its struct with \`${sharer.label}\`, which stays legacy`;
  return macrosOf(record.members?.[0]?.token ?? record.token).at(-1)?.macro.name === "PyObject_HEAD" ||
    record.members?.[0]?.name === "ob_base"
    ? undefined
    : "its struct does not begin with `PyObject_HEAD`";
}

/** The types that measure one struct go together. */
export function makePure(revision: Revision, name: string): void {
  const [start] = revision.types([name]);
  if (!start || shapeOf(start) !== "Legacy") return;
  const record = start.struct?.record;
  const types = hpyTypesOf(revision).filter(
    (type) => type === start || (record && !record.builtin && type.struct?.record === record),
  );
  for (const type of types) {
    const reason = whyLegacy(revision, type);
    if (reason) refuse(type === start ? reason : `it shares its struct with \`${type.label}\`, which stays legacy`);
  }
  const { unit } = revision;
  revision.step((editor) => {
    for (const { list, shape, basicsize } of types) {
      if (list && shape) removeEntry(editor, unit, list, shape.node);
      if (list && basicsize && record?.builtin) removeEntry(editor, unit, list, basicsize.node);
    }
    if (record && !record.builtin) dropHeader(revision, editor, record);
  });
}

function dropHeader({ unit, model }: Revision, editor: Editor, record: RecordDefinition): void {
  const [header, other] = record.members ?? [];
  if (!header || !isNamed(header.type, "PyObject")) refuse("its struct does not begin with `PyObject_HEAD`");
  const semicolon = unit.tokens[unit.tokens.indexOf(header.declaration.last) + 1];
  const range = {
    first: header.declaration.first,
    last: semicolon?.text === ";" ? semicolon : header.declaration.last,
  };
  // C has no empty struct.
  if (other) editor.remove(unit, range);
  else editor.replace(unit, range, "char unused;");
  for (const { asStruct } of model.helpers.filter(({ struct }) => recordOf(struct) === record)) {
    const span = spanOf(asStruct);
    editor.replaceSpan(span, spanText(span).replace("_LEGACY", ""));
  }
}

/** Takes a flag out of the types' specs. Gives those that had it. */
export function dropFlag(editor: Editor, types: readonly TypeDefinition[], flag: string): readonly TypeDefinition[] {
  return types.filter(({ flags }) => {
    const span = flags && spanOf(flags.node);
    const text = span && spanText(span).replace(new RegExp(`\\s*\\|\\s*${flag}\\b|\\b${flag}\\s*\\|\\s*`), "");
    if (!span || text === undefined || text === spanText(span)) return false;
    editor.replaceSpan(span, text);
    return true;
  });
}

/** HPy has no flag that forbids instances, so a `tp_new` refuses them. */
export function refuseInstances(revision: Revision, context: string): void {
  const { unit } = revision;
  revision.step((editor) => {
    for (const type of dropFlag(editor, hpyTypesOf(revision), "Py_TPFLAGS_DISALLOW_INSTANTIATION")) {
      const table = type.tables.find(({ role }) => role === "defines");
      if (!table?.variable) refuse(`\`${type.label}\` has no table of HPy definitions`);
      const symbol = editor.freshName(unit, `${prefixOf(type)}_refuse_new`);
      const item = itemAt(unit, table.variable.token);
      const head = `${symbol}_impl(HPyContext *${context}, HPy type, const HPy *args, HPy_ssize_t nargs, HPy kw)`;
      const body = [
        `HPyErr_SetString(${context}, ${context}->h_TypeError, "cannot create '${nameOf(type)}' instances");`,
        "return HPy_NULL;",
      ];
      editor.insertAbove(unit, item, [
        `HPyDef_SLOT(${symbol}, HPy_tp_new)`,
        ...functionLines(editor.style(unit, spanOf(item).file), "static HPy", head, body),
      ]);
      insertRow(editor, unit, table.list, `&${symbol}`);
    }
  });
}
