// Writes out the uses of the file's own macros that hide a field or a table's row, so that later steps can edit them.
import {
  descendants,
  type Expansion,
  editableSpan,
  macrosOf,
  type Node,
  producerOf,
  type Token,
} from "../../../runtime/c";
import type { Span } from "../../../runtime/report";
import { indentationAt, lineStart, startsLine, withComments } from "../style";
import { fieldKey, isFieldPlace, needingContext } from "./plan";
import { UnitIndex } from "./references";
import type { Revision } from "./revision";

/** Each round writes out one level of macros. */
const MOST_ROUNDS = 4;
const PIECES = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\/\*[\s\S]*?\*\/|\/\/.*|[\s\S]/g;

export function writeOutMacros(revision: Revision, fields: ReadonlySet<string>): void {
  const hidden = (): readonly Node[] => [...hiddenFields(revision, fields), ...hiddenRows(revision, fields)];
  for (const name of writeOut(revision, () => hidden().flatMap(({ first, last }) => [first, last])))
    revision.advice.add(`\`${name}\` is written out where it reached a field.`);
}

/** Writes out the macros that the tokens went through, and gives their names. */
export function writeOut(revision: Revision, hidden: () => readonly Token[]): ReadonlySet<string> {
  const names = new Set<string>();
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const uses = hidden()
      .flatMap(writtenUses)
      .map((use) => ({ use, span: { ...use.first.spelling, end: use.last.spelling.end } }))
      .sort((left, right) => left.span.start - right.span.start);
    const done: Span[] = [];
    const changed = revision.step((editor) => {
      for (const { use, span } of uses) {
        if (done.some(({ file, end }) => file === span.file && span.start < end)) continue;
        done.push(span);
        const { newline } = editor.style(revision.unit, span.file);
        editor.replaceSpan(span, expansionText(use, newline + indentationAt(span.file, span.start)));
        names.add(use.macro.name);
      }
    });
    if (!changed) break;
  }
  return names;
}

function hiddenFields(revision: Revision, fields: ReadonlySet<string>): readonly Node[] {
  const { unit } = revision;
  const index = UnitIndex.of(revision);
  return unit.functions
    .flatMap(({ body }) => descendants(body, ({ kind }) => kind !== "offsetof"))
    .filter((node) => isFieldPlace(node, fields))
    .flatMap((place) => {
      const parent = index.parentOf(place);
      const edited = parent?.kind === "address" ? index.useOf(parent).user : parent;
      const isWrapped = parent && ["address", "assignment", "unary", "binary"].includes(parent.kind);
      return isWrapped && edited ? [place, edited] : [place];
    })
    .filter((node) => (node.first.expansion || node.last.expansion) && "refused" in editableSpan(unit, node));
}

function hiddenRows({ model, unit }: Revision, fields: ReadonlySet<string>): readonly Node[] {
  const needy = needingContext(model, fields);
  return [...model.types, ...model.modules]
    .filter((owner) => owner.unit === unit)
    .flatMap((owner) => [
      ...owner.methods.filter(({ definition }) => definition && needy.has(definition)),
      ...owner.getsets.filter(({ getter, setter }) =>
        [getter?.definition, setter?.definition].some((fn) => fn && needy.has(fn)),
      ),
      ...("members" in owner ? owner.members : []).filter(({ field }) =>
        field?.path.some((member) => fields.has(fieldKey(member))),
      ),
    ])
    .flatMap(({ list }) => list ?? []);
}

/** The uses of the user's macros, written in ordinary text, that the token went through. */
function writtenUses(token: Token): readonly Expansion[] {
  const uses = [...macrosOf(token)];
  for (let layer: Token | undefined = token; layer?.expansion; layer = layer.argument)
    uses.push(layer.expansion, ...macrosOf(layer.expansion.first));
  return uses.filter(
    ({ macro, first, last }) => !macro.builtin && !macro.variadic && !producerOf(first) && !producerOf(last),
  );
}

function argumentsOf({ first, last }: Expansion): readonly string[] {
  const texts = [""];
  let depth = 0;
  for (const [piece] of first.spelling.file.text.slice(first.spelling.end, last.spelling.start).matchAll(PIECES)) {
    if (piece === ")") depth--;
    if (piece === "," && depth === 1) texts.push("");
    else if (depth > 0) texts.push(`${texts.pop()}${/^\/[*/]/.test(piece) ? " " : piece}`);
    if (piece === "(") depth++;
  }
  return texts.map((text) => text.trim());
}

/** The macro's body with the use's arguments in it, keeping its line breaks. */
function expansionText(use: Expansion, lineBreak: string): string {
  const { parameters = [] } = use.macro;
  const given = argumentsOf(use);
  const body = withoutNeedlessParentheses(use.macro.body, (text) => given[parameters.indexOf(text)]);
  // A block that opens on the line of the `#define` has its margin where it closes.
  const head = body.findLast(({ text, spelling }) => text === "}" && startsLine(spelling)) ?? body[0];
  const margin = Math.min(
    ...body.flatMap((token) =>
      token === head || startsLine(token.spelling)
        ? indentationAt(token.spelling.file, token.spelling.start).length
        : [],
    ),
  );
  return body
    .map(({ text, spelling, spaceBefore }, position) => {
      const previous = body[position - 1];
      const value = given[parameters.indexOf(text)] ?? text;
      if (text === "##" || previous?.text === "##") return text === "##" ? "" : value;
      if (previous?.text === "#") return `"${value.replace(/["\\]/g, "\\$&")}"`;
      const breaks = previous && /[\r\n]/.test(spelling.file.text.slice(previous.spelling.end, spelling.start));
      const indentation = indentationAt(spelling.file, spelling.start).slice(margin);
      const gap = breaks ? lineBreak + indentation : previous && spaceBefore ? " " : "";
      return gap + (text === "#" ? "" : value);
    })
    .join("")
    .replace(/(?<![\w)\]])\(&(\w+)\)->/g, "$1.");
}

/** A macro guards each parameter with parentheses, which a name needs nowhere, and an argument of a call does not. */
function withoutNeedlessParentheses(
  body: readonly Token[],
  argumentFor: (text: string) => string | undefined,
): readonly Token[] {
  const kept = [...body];
  for (let at = kept.length - 3; at >= 1; at--) {
    const [before, opening, parameter, closing, after] = kept.slice(at - 1, at + 4);
    const argument = parameter && argumentFor(parameter.text);
    if (
      !before ||
      !parameter ||
      !argument ||
      opening?.text !== "(" ||
      closing?.text !== ")" ||
      before.kind !== "punctuator"
    )
      continue;
    const isListed = /^[(,]$/.test(before.text) && /^[),]$/.test(after?.text ?? "");
    // Before an operand, the parentheses may be a cast's.
    const isName =
      /^\w+$/.test(argument) && /^(->|[.,;)[\]]|[=!]=)$/.test(after?.text ?? "") && !/^[)\]]$/.test(before.text);
    if (isListed || isName)
      kept.splice(at, 3, { ...parameter, spaceBefore: opening.spaceBefore, spelling: opening.spelling });
  }
  return kept;
}

/** Deletes the definitions of those of the macros that nothing mentions any more. */
export function removeMacros(revision: Revision, names: ReadonlySet<string>): void {
  for (let changed = true; changed; ) {
    const { unit } = revision;
    changed = revision.step((editor) => {
      for (const { name, token, body } of unit.macros.filter((macro) => names.has(macro.name))) {
        const { file, start } = token.spelling;
        const mentions = unit.files.flatMap(({ text }) => text.match(new RegExp(`\\b${name}\\b`, "g")) ?? []);
        if (mentions.length > 1 || file !== unit.main) continue;
        const whole = withComments({ file, start: lineStart(file, start), end: (body.at(-1) ?? token).spelling.end });
        editor.replaceSpan(whole, "");
      }
    });
  }
}
