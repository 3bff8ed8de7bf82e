// Retypes the fields, and rewrites each use of them through the file's helpers.
import {
  calleeOf,
  childrenOf,
  descendants,
  type Expression,
  type FunctionDefinition,
  type Item,
  isNamed,
  isNullConstant,
  type Member,
  macrosOf,
  type Node,
  pointee,
  spanOf,
  textOf,
  tokensIn,
  typeText,
  withoutCasts,
} from "../../../runtime/c";
import { type Span, spanText, type TextEdit } from "../../../runtime/report";
import { isGenerated, recordOf } from "../../model";
import { applyEdits, type Editor } from "../editor";
import { refuse } from "../refusal";
import { endsLine, indentationAt, layOut, lineEnd, startsLine } from "../style";
import { isPure, removeStatements } from "../syntax";
import { type FieldUse, fieldUsesIn } from "./field-uses";
import type { HelperNames } from "./helpers";
import { fieldAt, fieldKey, holdsFields, ownerOf } from "./plan";
import { UnitIndex } from "./references";
import type { Revision } from "./revision";

export function convertFields(revision: Revision, fields: ReadonlySet<string>, helpers: HelperNames): void {
  const { unit } = revision;
  const members = unit.records
    .flatMap((record) => record.members ?? [])
    .filter((member) => fields.has(fieldKey(member)));
  revision.step((editor) => {
    editor.requireActive(
      [unit],
      members.flatMap(({ name }) => name ?? []),
    );
    for (const declaration of new Set(members.map((member) => member.declaration))) {
      const siblings = unit.records
        .flatMap((record) => record.members ?? [])
        .filter((member) => member.declaration === declaration);
      retype(revision, editor, siblings, fields);
    }
    for (const item of unit.items) requireNoOffset(item, fields);
    const traverses = revision.model.slotFunctions("tp_traverse").filter(({ slot }) => slot.api === "hpy");
    const isLegacy = (fn: FunctionDefinition): boolean => !traverses.some(({ definition }) => definition === fn);
    for (const fn of unit.functions.filter((each) => !isGenerated(each) && isLegacy(each))) {
      requireNoRawCopy(fn, fields);
      new UseWriter(revision, editor, fn, fields, helpers).write();
    }
  });
}

/** `PyObject *a, *b;` becomes one declaration for each run of fields and of other members, so the order stays. */
function retype({ unit }: Revision, editor: Editor, members: readonly Member[], fields: ReadonlySet<string>): void {
  const isField = (member: Member | undefined): boolean => member !== undefined && fields.has(fieldKey(member));
  for (const [position, member] of members.entries()) {
    const previous = members[position - 1];
    const declarator = editor.span(unit, member.declarator);
    const name = editor.span(unit, { first: member.token, last: member.token });
    const start = previous ? editor.span(unit, previous.declarator).end : editor.span(unit, member.specifiers).start;
    const { file } = declarator;
    const gap = file.text.slice(start, declarator.start).replace(",", "");
    if (!previous) {
      // Names that stood in a column stay in it.
      const column = / {2,}/.test(file.text.slice(start, name.start)) ? name.start - start : 0;
      if (isField(member)) editor.replaceSpan({ file, start, end: name.start }, "HPyField ".padEnd(column));
    } else if (isField(member) !== isField(previous)) {
      const head = isField(member) ? "HPyField" : textOf(member.specifiers);
      editor.replaceSpan(
        { file, start, end: isField(member) ? name.start : declarator.start },
        `;${gap || " "}${head} `,
      );
    } else if (isField(member)) editor.replaceSpan({ file, start: declarator.start, end: name.start }, "");
  }
}

/** Code that has a field's offset reads it as a pointer, out of sight. */
function requireNoOffset(item: Item, fields: ReadonlySet<string>): void {
  if (macrosOf(item.first).some(({ macro }) => macro.name === "HPyDef_MEMBER")) return;
  const offset = descendants(item).find(
    (node) => node.kind === "offsetof" && descendants(node.designator).some((part) => fieldAt(part, fields)),
  );
  if (offset) refuse(`\`${textOf(offset)}\` lets other code reach the field as a pointer`);
}

function requireNoRawCopy(fn: FunctionDefinition, fields: ReadonlySet<string>): void {
  const holds = (type: Expression["type"] | undefined): boolean => {
    const record = recordOf(type);
    return record !== undefined && holdsFields(record, fields);
  };
  for (const node of descendants(fn.body)) {
    const copiesBytes = node.kind === "call" && /^mem(cpy|move)$/.test(calleeOf(node)?.name ?? "");
    const copies = copiesBytes
      ? node.arguments.some((argument) => holds(pointee(withoutCasts(argument).type)))
      : node.kind === "assignment" && holds(node.type);
    const local =
      node.kind === "declaration" &&
      node.declarators.some(({ type, symbol }) => symbol.kind === "variable" && holds(type));
    if (copies || local) refuse(`\`${textOf(node)}\` copies or holds the struct outside its object`);
  }
}

type Edit = Omit<TextEdit, "file">;

class UseWriter {
  readonly #uses: readonly FieldUse[];
  /** Each use, by the outermost node that its edit wraps. */
  readonly #byNode = new Map<Node, FieldUse>();
  readonly #standIns = new Map<Node, string>();

  constructor(
    private readonly revision: Revision,
    private readonly editor: Editor,
    private readonly fn: FunctionDefinition,
    private readonly fields: ReadonlySet<string>,
    private readonly helpers: HelperNames,
  ) {
    this.#uses = fieldUsesIn(revision, fn, fields);
  }

  write(): void {
    if (this.#uses.length === 0) return;
    const redundant = this.#uses.flatMap((use) => (use.kind === "redundant" ? [use.statement] : []));
    for (const use of this.#uses) {
      if (use.kind === "parsed") this.#writeParsed(use);
      else if (use.kind === "store") this.#byNode.set(use.assignment, use);
      else if (use.kind === "replace") this.#byNode.set(use.call, use);
      else if (use.kind === "test") this.#byNode.set(use.test, use);
      else if (use.kind === "read") this.#byNode.set(use.place, use);
    }
    const index = UnitIndex.of(this.revision);
    // A guard that held only the release goes with it.
    const gone = new Set<Node>(redundant);
    for (const statement of redundant) {
      for (const outer of index.ancestorsOf(statement)) {
        const emptied =
          outer.kind === "block"
            ? outer !== this.fn.body && outer.statements.every((each) => gone.has(each))
            : outer.kind === "if" && !outer.whenFalse && gone.has(outer.whenTrue) && isPure(outer.condition);
        if (emptied) gone.add(outer);
      }
    }
    if (redundant.length > 0) removeStatements(this.editor, this.fn, redundant);
    const { file } = spanOf(this.fn.body);
    for (const { start, end, text } of this.#editsIn(this.fn.body, gone))
      this.editor.replaceSpan({ file, start, end }, text);
  }

  #span(node: Node): Span {
    return this.editor.span(this.revision.unit, node);
  }

  /** Outer openings come before inner ones, and inner closings before outer ones. */
  #editsIn(node: Node, skipped: ReadonlySet<Node> = new Set()): readonly Edit[] {
    if (skipped.has(node)) return [];
    const inside = (...roots: readonly Node[]): readonly Edit[] =>
      roots.flatMap(childrenOf).flatMap((child) => this.#editsIn(child, skipped));
    const standIn = this.#standIns.get(node);
    if (standIn) return [{ ...this.#span(node), text: standIn }];
    const use = this.#byNode.get(node);
    if (!use) return inside(node);

    const { start, end } = this.#span(node);
    const place = this.#span(use.place);
    const around = (opening: string, closing: string): readonly Edit[] => [
      { start, end: place.start, text: opening },
      ...inside(use.place),
      { start: place.end, end, text: closing },
    ];
    const { type } = use.place;
    const isPlain = type.kind === "pointer" && isNamed(type.target, "PyObject");
    if (use.kind === "test") return around(`${use.whenEmpty ? "" : "!"}HPyField_IsNull(`, ")");
    if (use.kind === "read")
      return around(
        `${isPlain ? "" : `((${typeText(type)})`}${this.#opening("peek", use.place)}`,
        isPlain ? ")" : "))",
      );
    if (use.kind !== "store" && use.kind !== "replace") return [];

    const opening = this.#opening(use.kind === "store" && use.keepsOld ? "exchange" : "give", use.place);
    const given = use.kind === "store" ? use.assignment.value : use.value && writtenArgument(use.value);
    if (!given) return around(opening, ", NULL)");
    const value = this.#span(given);
    const between = spanText({ file: place.file, start: place.end, end: value.start });
    const after = spanText({ file: place.file, start: value.end, end });
    const needsCast =
      !isNullConstant(given) &&
      given.type.kind === "pointer" &&
      !isNamed(given.type.target, "PyObject") &&
      given.type.target.kind !== "void";
    const cast = needsCast ? "(PyObject *)" : "";
    const [open, close] =
      needsCast && ["conditional", "assignment", "binary"].includes(given.kind) ? ["(", ")"] : ["", ""];
    const resultUsed =
      use.kind === "store" && !isPlain && UnitIndex.of(this.revision).parentOf(node)?.kind !== "expression";
    return [
      { start, end: place.start, text: `${resultUsed ? `((${typeText(type)})` : ""}${opening}` },
      ...inside(use.place),
      { start: place.end, end: value.start, text: `${between.replace(/^[\s)]*[=,]/, ",")}${cast}${open}` },
      ...this.#editsIn(given, skipped),
      { start: value.end, end, text: `${close}${use.kind === "store" ? `${after})` : after}${resultUsed ? ")" : ""}` },
    ];
  }

  /** Up to the place's own text. The owner is written twice, so it may have no effect. */
  #opening(helper: "peek" | "give" | "exchange", place: Expression): string {
    const access = fieldAt(place, this.fields);
    const owner = access && ownerOf(access);
    if (!owner) refuse(`\`${textOf(place)}\` is reached without its object, which HPy needs`);
    const effects =
      descendants(owner).some(
        (node) => node.kind === "call" && !/_AsStruct$|^Py(Tuple|List)_GET_ITEM$/.test(calleeOf(node)?.name ?? ""),
      ) || descendants(owner).some(({ kind }) => kind === "assignment" || kind === "increment");
    if (effects) refuse(`\`${textOf(owner)}\` would have to be evaluated twice`);
    return `${this.helpers[helper]}(${this.helpers.context}, ${this.#textOf(withoutCasts(owner).type.kind === "pointer" ? withoutCasts(owner) : owner)}, &`;
  }

  #textOf(node: Node): string {
    const span = this.#span(node);
    const edits = this.#editsIn(node).map(({ start, end, text }) => ({
      start: start - span.start,
      end: end - span.start,
      text,
    }));
    return applyEdits(spanText(span), edits);
  }

  #writeParsed({ place, from, through, standIns }: Extract<FieldUse, { kind: "parsed" }>): void {
    const { unit } = this.revision;
    const field = fieldAt(place, this.fields)?.name ?? "value";
    const words = new Set([
      ...tokensIn(unit, this.fn)
        .filter((_, at, all) => !["->", "."].includes(all[at - 1]?.text ?? ""))
        .map(({ text }) => text),
      ...this.#standIns.values(),
    ]);
    const name = !words.has(field) && !unit.macro(field) ? field : this.editor.freshName(unit, `new_${field}`);
    for (const node of standIns) this.#standIns.set(node, name);
    const isPlain = place.type.kind === "pointer" && isNamed(place.type.target, "PyObject");
    const written = spanText(this.#span(place));
    const declaration = `${typeText(place.type, name)} = ${isPlain ? "" : `(${typeText(place.type)})`}${this.#opening("peek", place)}${written});`;
    const store = `${this.#opening("give", place)}${written}, ${isPlain ? "" : "(PyObject *)"}${name});`;
    this.editor.insertBefore(unit, from, [declaration]);
    const last = this.#span(through);
    if (!startsLine(last) || !endsLine(last)) this.editor.insert(last.file, last.end, ` ${store}`);
    else
      this.editor.insert(
        last.file,
        lineEnd(last.file, last.end),
        layOut(this.editor.style(unit, last.file), [store], indentationAt(last.file, last.start)),
      );
  }
}

/** `Py_SETREF` casts its second argument; the edit is of what the user wrote inside that. */
function writtenArgument(argument: Expression): Expression {
  return argument.kind === "cast" && argument.first.expansion?.macro.builtin && !argument.first.argument
    ? argument.operand
    : argument;
}
