// Makes each type's spec an `HPyType_Spec` with a traverse, a destroy and object members, and without the legacy ones.
import { type FunctionDefinition, type Item, isNamed, spanOf, textOf, tokenRange, tokensIn } from "../../../runtime/c";
import { spanText } from "../../../runtime/report";
import { ancestorsOf, hasStorage, type MemberDefinition, ownSlot, type TypeDefinition } from "../../model";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { functionLines, type Style, unindented } from "../style";
import { comesBefore, itemAt } from "../syntax";
import { convertCreations } from "./creation";
import type { HelperNames } from "./helpers";
import { identifier, nameOf, prefixOf } from "./naming";
import { fieldKey, type Plan, type Visit } from "./plan";
import { removeItem, UnitIndex } from "./references";
import type { Revision } from "./revision";
import { appendEntries, codeOf, entryOf, initialisedLines, removeRow } from "./rows";
import { doesNativeWork } from "./teardown";

const HAVE_GC = 1 << 14;
const OBJECT_MEMBERS = new Map([
  [6, "HPyMember_OBJECT"],
  [16, "HPyMember_OBJECT_EX"],
]);

export function convertSpecs(revision: Revision, plan: Plan, helpers: HelperNames): void {
  const { unit } = revision;
  const types = revision.types([...plan.types.keys()]);
  revision.step((editor) => {
    convertCreations(revision, editor, types, helpers);
    const destroys = new Map<FunctionDefinition, string>();
    for (const type of types) {
      const { variable, list } = type;
      if (variable?.linkage === "none" || !variable || !list || variable.initializer !== list) {
        refuse(`the spec of \`${type.label}\` is not a plain variable at the top level`);
      }
      requireOwnTables(revision, type);
      const spec = itemAt(unit, variable.token);
      const style = editor.style(unit, spanOf(spec).file);
      const lines: string[] = [];
      const symbols = [
        ...writeTraverse(revision, editor, style, type, plan.types.get(nameOf(type)) ?? [], lines),
        ...writeDestroy(revision, editor, type, destroys),
        ...type.members.flatMap((member) => writeMember(revision, editor, type, member, plan, lines)),
      ];
      if (lines.at(-1)) lines.push("");
      for (const slot of type.slots) {
        const replaced = slot.api === "capi" && ["tp_dealloc", "tp_clear", "tp_traverse"].includes(slot.name);
        if (replaced) removeRow(editor, unit, slot.list, `\`${textOf(slot.node)}\``);
      }
      const table = definesLines(revision, editor, type, spec, symbols);
      editor.insertAbove(unit, spec, [...lines, ...table.lines]);
      if (type.form === "spec") respell(revision, editor, type, table.name);
      else if (table.isNew) appendEntries(editor, unit, list, [`.defines = ${table.name}`]);
    }
  });
}

function requireOwnTables(revision: Revision, type: TypeDefinition): void {
  const shared = type.tables.find(
    ({ variable }) => variable && UnitIndex.of(revision).referencesTo(variable).length > 1,
  );
  if (shared) refuse(`\`${shared.variable?.name}\` is used by more than \`${type.label}\``);
  const mixed = type.slots.find(({ api, name }) => api === "hpy" && (name === "tp_traverse" || name === "tp_destroy"));
  if (mixed && (type.slots.some(({ name }) => name === "tp_dealloc") || mixed.name === "tp_traverse")) {
    refuse(`\`${type.label}\` already has an \`HPy_${mixed.name}\``);
  }
}

/** A subtype's traverse visits its base's fields too: the collector calls only the most derived one. */
function writeTraverse(
  revision: Revision,
  editor: Editor,
  style: Style,
  type: TypeDefinition,
  visits: readonly Visit[],
  lines: string[],
): readonly string[] {
  const needed = visits.length > 0 || ((type.flags?.value ?? 0) & HAVE_GC) !== 0;
  const inherits = !hasStorage(type) && !ownSlot(type, "tp_dealloc") && ((type.flags?.value ?? 0) & HAVE_GC) === 0;
  if (!needed || inherits) return [];
  const symbol = editor.freshName(revision.unit, `${prefixOf(type)}_visit_fields`);
  const struct = [type, ...ancestorsOf(type)].find(hasStorage)?.struct?.name;
  const body = visits.flatMap(({ path, length }) =>
    length === undefined
      ? [`HPy_VISIT(&self->${path});`]
      : [
          `for (size_t i = 0; i < sizeof self->${path} / sizeof *self->${path}; i++)`,
          `\tHPy_VISIT(&self->${path}[i]);`,
        ],
  );
  const head = `${symbol}_impl(void *object, HPyFunc_visitproc visit, void *arg)`;
  const statements = [...(visits.length > 0 ? [`${struct} *self = object;`] : []), ...body, "return 0;"];
  lines.push(`HPyDef_SLOT(${symbol}, HPy_tp_traverse)`, ...functionLines(style, "static int", head, statements), "");
  return [symbol];
}

/** What is left of the dealloc becomes the destroy, where it stands. */
function writeDestroy(
  revision: Revision,
  editor: Editor,
  type: TypeDefinition,
  written: Map<FunctionDefinition, string>,
): readonly string[] {
  const { unit } = revision;
  const slot = ownSlot(type, "tp_dealloc");
  if (slot && !slot.definition) refuse(`the dealloc of \`${type.label}\` is not defined in this file`);
  const fn = slot?.definition;
  // HPy runs a base's destroy for its subtypes.
  if (!fn || ancestorsOf(type).some((base) => ownSlot(base, "tp_dealloc")?.definition === fn)) return [];
  const earlier = written.get(fn);
  if (earlier) return [earlier];
  if (!doesNativeWork(revision, fn, type)) return [];

  const symbol = editor.freshName(unit, `${prefixOf(type)}_destroy`);
  written.set(fn, symbol);
  const [parameter] = fn.type.parameters;
  const words = new Set(tokensIn(unit, fn).map(({ text }) => text));
  const isUsed = parameter?.name && tokensIn(unit, fn.body).some(({ text }) => text === parameter.name?.text);
  const isOpaque =
    parameter?.type.kind === "pointer" &&
    (isNamed(parameter.type.target, "PyObject") || parameter.type.target.kind === "void");
  const dereferenced = tokensIn(unit, fn.body).some(
    ({ text }, at, all) => text === parameter?.name?.text && all[at + 1]?.text === "->",
  );
  const keepsName = parameter?.name && isOpaque && !dereferenced;
  const name = keepsName
    ? parameter.name.text
    : (["object", "data"].find((each) => !words.has(each)) ?? editor.freshName(unit, "object"));
  const head = editor.span(unit, { first: fn.first, last: fn.type.parameterList?.last ?? fn.name });
  const { newline } = editor.style(unit, head.file);
  const gap = /[\r\n]/.test(spanText(head)) ? newline : " ";
  editor.replaceSpan(
    head,
    `HPyDef_SLOT(${symbol}, HPy_tp_destroy)${newline}static void${gap}${symbol}_impl(void *${name})`,
  );
  if (!keepsName && isUsed && parameter?.range)
    editor.prepend(unit, fn.body, fn.body.statements[0], [`${textOf(parameter.range)} = ${name};`]);
  for (const { item } of UnitIndex.of(revision).declarationsOf(fn.symbol)) removeItem(editor, unit, item);
  if (type.variable && comesBefore(unit, type.variable.token, fn.first)) {
    editor.insertAbove(unit, itemAt(unit, type.variable.token), [`extern HPyDef ${symbol};`]);
  }
  return [symbol];
}

/** A legacy member would read the field as a pointer. */
function writeMember(
  revision: Revision,
  editor: Editor,
  type: TypeDefinition,
  member: MemberDefinition,
  plan: Plan,
  lines: string[],
): readonly string[] {
  const { unit } = revision;
  const target = member.field?.path.at(-1);
  const kind = OBJECT_MEMBERS.get(member.kind?.value ?? -1);
  if (kind && !target) refuse(`the offset of the member \`${member.name}\` is not an \`offsetof\``);
  if (!target || !plan.fields.has(fieldKey(target))) return [];
  const [name, offset, doc] = ["name", "offset", "doc"].map((key) => entryOf(member.list, key));
  if (!kind || !name || !offset || member.api === "hpy")
    refuse(`\`${target.name}\` is exposed as something other than a legacy object member`);
  const symbol = editor.freshName(unit, `${prefixOf(type)}_${identifier(member.name ?? "member")}_member`);
  const parts = [symbol, codeOf(editor, unit, name), kind, codeOf(editor, unit, offset)];
  if (member.readonly) parts.push(".readonly = 1");
  if (doc) parts.push(`.doc = ${codeOf(editor, unit, doc)}`);
  if (!member.readonly && kind.endsWith("_EX")) {
    revision.advice.add(`In the hybrid ABI, deleting \`${member.name}\` while it is unset no longer raises.`);
  }
  lines.push(`HPyDef_MEMBER(${parts.join(", ")})`);
  removeRow(editor, unit, member.list, `the member \`${member.name}\``);
  return [symbol];
}

/** The table goes directly above the spec, where every function and text that a later step lists in it is declared. */
function definesLines(
  revision: Revision,
  editor: Editor,
  type: TypeDefinition,
  spec: Item,
  symbols: readonly string[],
): { readonly name: string; readonly lines: readonly string[]; readonly isNew: boolean } {
  const { unit } = revision;
  const rows = symbols.map((symbol) => `&${symbol}`);
  const existing = type.tables.find(({ role }) => role === "defines");
  if (!existing) {
    const name = editor.freshName(unit, `${prefixOf(type)}_defines`);
    return { name, isNew: true, lines: initialisedLines(`static HPyDef *${name}[]`, [...rows, "NULL"]) };
  }
  const { variable, list } = existing;
  const terminator = list?.entries.at(-1)?.value;
  if (!variable || !terminator || !existing.terminated)
    refuse(`the \`defines\` of \`${type.label}\` are not a plain table`);
  const item = itemAt(unit, variable.token);
  if (item === spec || /\[\s*[^\]\s]/.test(textOf({ first: variable.token, last: list.first })))
    refuse(`\`${variable.name}\` has a fixed length`);
  const span = editor.span(unit, item);
  const at = editor.span(unit, terminator).start - span.start;
  const text = spanText(span);
  const separator = /(\r\n?|\n)[ \t]*$/.exec(text.slice(0, at))?.[0] ?? " ";
  editor.replaceSpan(
    { ...span, end: span.end + (/^\s*(\r\n?|\n)/.exec(span.file.text.slice(span.end))?.[0].length ?? 0) },
    "",
  );
  return {
    name: variable.name,
    isNew: false,
    lines: unindented(text.slice(0, at) + rows.map((row) => `${row},${separator}`).join("") + text.slice(at), ""),
  };
}

function respell(revision: Revision, editor: Editor, { variable, list }: TypeDefinition, defines: string): void {
  const { unit } = revision;
  const index = UnitIndex.of(revision);
  if (!variable || !list) return;
  for (const { item } of index.declarationsOf(variable)) {
    const word = tokensIn(unit, item.specifiers).find(({ text }) => text === "PyType_Spec");
    if (!word || item.declarators.length > 1)
      refuse(`\`${variable.name}\` is not declared alone, as a \`PyType_Spec\``);
    editor.replace(unit, tokenRange(word), "HPyType_Spec");
  }
  for (const { member, designator, value } of list.entries) {
    const name = member?.name === "slots" ? "legacy_slots" : member?.name;
    const written = designator && tokensIn(unit, { first: designator, last: value.first })[1];
    const { file, start } = editor.span(unit, value);
    if (!written) editor.insert(file, start, `.${name} = `);
    else if (name === "legacy_slots") editor.replace(unit, tokenRange(written), name);
  }
  appendEntries(editor, unit, list, [".builtin_shape = HPyType_BuiltinShape_Legacy", `.defines = ${defines}`]);
}
