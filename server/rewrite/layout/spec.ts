// Edits of a spec's members, its shape and its tables.
import {
  type Initializer,
  macrosOf,
  type RecordDefinition,
  recordName,
  spanOf,
  type Token,
  type TokenRange,
  type TranslationUnit,
  textOf,
  tokenRange,
  tokensIn,
  withoutCasts,
} from "../../../runtime/c";
import { type Model, type Shape, type StructHelpers, shapeOf, type Table, type TypeDefinition } from "../../model";
import type { Editor } from "../editor";
import { appendEntries } from "../port/rows";
import { refuse } from "../refusal";
import { comesBefore } from "../syntax";

/** The unit that holds a token. */
export function unitWith({ program }: Pick<Model, "program">, token: Token): TranslationUnit {
  return (
    program.units.find(({ tokens }) => tokens.includes(token)) ??
    refuse(`\`${token.text}\` is not in the extension's files`)
  );
}

export function replace(editor: Editor, range: TokenRange, text: string): void {
  editor.replace(unitWith(editor, range.first), range, text);
}

/** Replaces an expression. One name is replaced where it is spelled, even as the argument of a macro that repeats it. */
export function respell(editor: Editor, range: TokenRange, text: string): void {
  const { first, last } = range;
  if (first === last && !first.synthetic && !first.spelling.file.builtin) editor.rename(first, text);
  else replace(editor, range, text);
}

type SpecMember = "basicsize" | "itemsize" | "flags" | "shape";

/** Gives a member of the type's spec a value, provided that this changes no other type. */
export function setMember(editor: Editor, model: Model, type: TypeDefinition, member: SpecMember, text: string): void {
  const node = type[member]?.node;
  const sharer = model.types.find(
    (other) => other.label !== type.label && (node ? other[member]?.node === node : other.list === type.list),
  );
  if (sharer) refuse(`the same code defines both \`${type.label}\` and \`${sharer.label}\``);
  if (node) {
    respell(editor, node, text);
    return;
  }
  const list = type.list ?? refuse(`the spec of \`${type.label}\` has no initialiser to add to`);
  const name = member === "shape" ? "builtin_shape" : type.form === "static" ? `tp_${member}` : member;
  appendEntries(editor, unitWith(editor, list.first), list, [`.${name} = ${text}`]);
}

/** Makes `basicsize` measure a struct. */
export function measure(editor: Editor, model: Model, type: TypeDefinition, struct: RecordDefinition): void {
  const at = type.struct?.node ?? type.basicsize?.node ?? type.list;
  const unit = at && unitWith(editor, at.first);
  const name = recordName(struct);
  if (
    !at ||
    !unit ||
    !struct.body ||
    !unit.tokens.includes(struct.body.last) ||
    !comesBefore(unit, struct.body.last, at.first)
  ) {
    refuse(`\`${name}\` is not defined before the spec of \`${type.label}\``);
  }
  const node = type.struct?.node;
  if (node?.kind === "sizeof" && !node.operand && node.measured.first === node.measured.last) {
    const shared = model.types.some((other) => other.label !== type.label && other.struct?.node === node);
    if (!shared && textOf(node.measured) !== name) {
      editor.rename(node.measured.first, name);
      return;
    }
  }
  setMember(editor, model, type, "basicsize", `sizeof(${name})`);
}

function shapeConstant(shape: Shape): string {
  return `HPyType_BuiltinShape_${shape}`;
}

/** Whether the spec takes its shape from these helpers, as `SHAPE(T)`. */
export function followsHelpers({ shape, helpers }: TypeDefinition): boolean {
  const node = shape && shape.node.kind !== "list" ? withoutCasts(shape.node) : undefined;
  return node?.kind === "name" && node.symbol === helpers?.shapeConstant;
}

export function setHelpersShape(editor: Editor, helpers: StructHelpers, shape: Shape): void {
  const use = macrosOf(helpers.asStruct.body.first).at(-1);
  if (!use?.macro.builtin) refuse(`its \`HPyType_HELPERS\` is written by the macro \`${use?.macro.name}\``);
  const name = helpers.asStruct.symbol.name.replace(/_AsStruct$/, "");
  const text =
    shape === "Legacy"
      ? `HPyType_LEGACY_HELPERS(${name})`
      : `HPyType_HELPERS(${name}${shape === "Object" ? "" : `, ${shapeConstant(shape)}`})`;
  editor.replaceSpan(spanOf(helpers.asStruct), text);
}

/** Gives each type the shape, in its spec and in its helpers. */
export function setShape(editor: Editor, model: Model, types: readonly TypeDefinition[], shape: Shape): void {
  const done = new Set<unknown>();
  const isNew = (key: unknown): boolean => done.size !== done.add(key).size;
  for (const type of types) {
    const { helpers, list } = type;
    if (helpers && helpers.shape !== shape && isNew(helpers.asStruct)) {
      const other = model.types.find((one) => one.helpers?.asStruct === helpers.asStruct && !types.includes(one));
      if (other) refuse(`\`${other.label}\` uses \`${type.struct?.name}\` too, with another base`);
      setHelpersShape(editor, helpers, shape);
    }
    if (followsHelpers(type) || shapeOf(type) === shape || !isNew(list ?? type)) continue;
    const visible = helpers && list && !type.shape && comesBefore(type.unit, helpers.asStruct.last, list.first);
    const name = helpers?.asStruct.symbol.name.replace(/_AsStruct$/, "");
    setMember(editor, model, type, "shape", visible ? `SHAPE(${name})` : shapeConstant(shape));
  }
}

/** The operands of `a | b | c`. */
function termsOf(node: Initializer): readonly Initializer[] {
  return node.kind === "binary" && node.operator === "|" ? [...termsOf(node.left), ...termsOf(node.right)] : [node];
}

/** Takes one named flag out of a type's flags. */
export function dropFlag(editor: Editor, model: Model, type: TypeDefinition, flag: string): void {
  const terms = type.flags ? termsOf(type.flags.node) : [];
  const kept = terms.map((term) => textOf(term)).filter((text) => !text.endsWith(`_TPFLAGS_${flag}`));
  if (kept.length === terms.length) refuse(`the flags of \`${type.label}\` get \`${flag}\` from a macro or a variable`);
  setMember(editor, model, type, "flags", kept.join(" | ") || `${prefixOf(type)}_TPFLAGS_DEFAULT`);
}

export function addFlag(editor: Editor, model: Model, type: TypeDefinition, flag: string): void {
  const node = type.flags?.node;
  if (node?.kind === "conditional") refuse(`the flags of \`${type.label}\` depend on a condition`);
  const others = node ? textOf(node) : `${prefixOf(type)}_TPFLAGS_DEFAULT`;
  setMember(editor, model, type, "flags", `${others} | ${prefixOf(type)}_TPFLAGS_${flag}`);
}

function prefixOf({ api }: TypeDefinition): string {
  return api === "hpy" ? "HPy" : "Py";
}

const TERMINATORS: Readonly<Record<Table["role"], string>> = {
  slots: "{0, NULL}",
  methods: "{NULL, NULL, 0, NULL}",
  members: "{NULL}",
  getsets: "{NULL}",
  defines: "NULL",
  globals: "NULL",
  parameters: "{0}",
};

export function terminate(editor: Editor, { role, list, variable }: Table): void {
  if (list?.type.kind !== "array") refuse("it is not an array with an initialiser");
  const unit = unitWith(editor, list.first);
  const head = variable?.initializer === list ? tokensIn(unit, { first: variable.token, last: list.first }) : [];
  const [opening, closing] = [head.findIndex(({ text }) => text === "["), head.findIndex(({ text }) => text === "]")];
  const [first, last] = [head[opening + 1], head[closing - 1]];
  if (first && last && closing > opening + 1) {
    const length = textOf({ first, last });
    editor.replace(unit, { first, last }, /^\d+$/.test(length) ? String(Number(length) + 1) : `${length} + 1`);
  }
  if (variable && head.length > 0) requireUnmeasured(editor, variable.name);
  editor.span(unit, tokenRange(list.last));
  if (list.entries.length >= (list.type.length ?? 0)) appendEntries(editor, unit, list, [TERMINATORS[role]]);
}

/** A loop over `sizeof table / sizeof *table` would take the new row for one of its own. */
function requireUnmeasured({ program }: Editor, name: string): void {
  const counts = program.functions.find((fn) =>
    program
      .nodesOf(fn)
      .some((node) => node.kind === "sizeof" && node.operand?.kind === "name" && node.operand.symbol.name === name),
  );
  if (counts) refuse(`\`${counts.symbol.name}\` counts the rows of \`${name}\``);
}
