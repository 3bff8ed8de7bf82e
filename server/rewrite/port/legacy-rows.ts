// The rows of an HPy type's legacy tables that name no function of the author's: its doc, its plain members, and slots
// that hold one of CPython's own functions.

import { apiConstants } from "../../../runtime/api";
import { type InitializerList, spanOf, textOf, tokensIn } from "../../../runtime/c";
import type { MemberDefinition, Slot, TypeDefinition } from "../../model";
import type { Editor } from "../editor";
import { functionLines } from "../style";
import { itemAt } from "../syntax";
import { chooseHelperNames } from "./helpers";
import { writeOut } from "./macro-uses";
import { identifier, nameOf, prefixOf } from "./naming";
import { removeEmptyTables } from "./port-type";
import type { Revision } from "./revision";
import { appendEntries, codeOf, entryOf, insertRow, removeRow } from "./rows";

/** What a type has anyway. */
const DEFAULTS = /^(PyObject_(Generic[GS]etAttr|Del|Free|GC_Del)|PyType_GenericAlloc)$/;
const OBJECT_MEMBER_KINDS = [6, 16];

/** The bodies of functions that do what one of CPython's does in a slot. */
const STAND_INS: Readonly<
  Record<string, { readonly suffix: string; readonly result: string; body(type: string): readonly string[] }>
> = {
  PyObject_SelfIter: { suffix: "iter", result: "PyObject *", body: () => ["Py_INCREF(self);", "return self;"] },
  PyObject_HashNotImplemented: {
    suffix: "hash",
    result: "Py_hash_t",
    body: (type) => [`PyErr_SetString(PyExc_TypeError, "unhashable type: '${type}'");`, "return -1;"],
  },
};

export function hpyTypesOf({ model, unit }: Revision): readonly TypeDefinition[] {
  return model.types.filter((type) => type.unit === unit && type.form === "hpy-spec");
}

/** Gives such slots a function of the file's own, which is then ported like any other. */
export function writeStandIns(revision: Revision): void {
  const { unit } = revision;
  revision.step((editor) => {
    for (const type of hpyTypesOf(revision)) {
      for (const { api, symbol, node, variable } of type.slots) {
        const standIn = api === "capi" ? STAND_INS[symbol?.name ?? ""] : undefined;
        if (!standIn || !variable) continue;
        const name = editor.freshName(unit, `${prefixOf(type)}_${standIn.suffix}`);
        const table = itemAt(unit, variable.token);
        const style = editor.style(unit, spanOf(table).file);
        editor.insertAbove(
          unit,
          table,
          functionLines(style, `static ${standIn.result}`, `${name}(PyObject *self)`, standIn.body(nameOf(type))),
        );
        editor.replace(unit, node, name);
      }
    }
  });
}

export function convertLegacyRows(revision: Revision, names: readonly string[]): void {
  const rows = (): readonly MemberDefinition[] =>
    revision.types(names).flatMap(({ members }) => members.filter(({ api }) => api === "capi"));
  writeOut(revision, () => rows().flatMap(({ list }) => (list ? [list.first, list.last] : [])));
  const { unit } = revision;
  revision.step((editor) => {
    for (const type of revision.types(names)) {
      const table = type.tables.find(({ role }) => role === "defines");
      if (!table?.variable || !type.list) continue;
      moveDoc(revision, editor, type, type.list);
      const definitions = [
        ...type.slots.flatMap((slot) => (slot.api === "capi" ? slotDefinition(revision, editor, type, slot) : [])),
        ...type.members.flatMap((member) =>
          member.api === "capi" ? memberDefinition(revision, editor, type, member) : [],
        ),
      ];
      for (const { symbol } of definitions) insertRow(editor, unit, table.list, `&${symbol}`);
      if (definitions.length > 0)
        editor.insertAbove(
          unit,
          itemAt(unit, table.variable.token),
          definitions.flatMap(({ lines }) => lines).filter((line, at, all) => line || at < all.length - 1),
        );
    }
  });
  removeEmptyTables(revision);
}

function moveDoc({ unit }: Revision, editor: Editor, { tables }: TypeDefinition, spec: InitializerList): void {
  for (const { value: row } of tables.find(({ role }) => role === "slots")?.list?.entries ?? []) {
    const [slot, doc] = row.kind === "list" ? [entryOf(row, "slot"), entryOf(row, "pfunc")] : [];
    if (row.kind !== "list" || !slot || textOf(slot) !== "Py_tp_doc") continue;
    removeRow(editor, unit, row, "the doc");
    if (doc)
      appendEntries(editor, unit, spec, [`.doc = ${codeOf(editor, unit, doc).replace(/^\((void|char) ?\*\) ?/, "")}`]);
  }
}

interface Definition {
  readonly symbol: string;
  readonly lines: readonly string[];
}

function slotDefinition(
  revision: Revision,
  editor: Editor,
  type: TypeDefinition,
  { symbol, node, list }: Slot,
): readonly Definition[] {
  const { unit } = revision;
  const isNew = symbol?.name === "PyType_GenericNew";
  if (!isNew && !DEFAULTS.test(symbol?.name ?? "")) return [];
  removeRow(editor, unit, list, `\`${textOf(node)}\``);
  if (!isNew) return [];
  const defined = editor.freshName(unit, `${prefixOf(type)}_generic_new`);
  const { context } = chooseHelperNames(revision);
  const head = `${defined}_impl(HPyContext *${context}, HPy type, const HPy *args, HPy_ssize_t nargs, HPy kw)`;
  const body = [`return HPyType_GenericNew(${context}, type, args, nargs, kw);`];
  return [
    {
      symbol: defined,
      lines: [
        `HPyDef_SLOT(${defined}, HPy_tp_new)`,
        ...functionLines(editor.style(unit, spanOf(node).file), "static HPy", head, body),
        "",
      ],
    },
  ];
}

function memberDefinition(
  { unit, configuration }: Revision,
  editor: Editor,
  type: TypeDefinition,
  member: MemberDefinition,
): readonly Definition[] {
  const [name, offset, doc, flags] = ["name", "offset", "doc", "flags"].map((key) => entryOf(member.list, key));
  const kind = [...apiConstants(configuration.python, "HPyMember_")].find(
    ([, value]) => value === member.kind?.value,
  )?.[0];
  const isPlain = !flags || (member.readonly && tokensIn(unit, flags).length === 1);
  if (
    !kind ||
    !name ||
    !offset ||
    !member.field ||
    !isPlain ||
    member.name?.startsWith("__") ||
    OBJECT_MEMBER_KINDS.includes(member.kind?.value ?? 0)
  )
    return [];
  const symbol = editor.freshName(unit, `${prefixOf(type)}_${identifier(member.name ?? "")}_member`);
  const parts = [symbol, codeOf(editor, unit, name), kind, codeOf(editor, unit, offset)];
  if (member.readonly) parts.push(".readonly = 1");
  if (doc) parts.push(`.doc = ${codeOf(editor, unit, doc)}`);
  removeRow(editor, unit, member.list, `the member \`${member.name}\``);
  return [{ symbol, lines: [`HPyDef_MEMBER(${parts.join(", ")})`] }];
}
