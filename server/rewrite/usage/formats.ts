// Edits of format strings, and of the variables and values that go with them.
import {
  descendants,
  type Expression,
  type FunctionDefinition,
  type Inclusion,
  type StringLiteral,
  spanOf,
  type TranslationUnit,
  textOf,
  tokensIn,
  withoutCasts,
} from "../../../runtime/c";
import { spanText } from "../../../runtime/report";
import { variableOf } from "../../flow";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { indentationAt, lineStart, startsLine } from "../style";

export interface Respelling {
  /** Where `from` starts in the string's value. */
  readonly offset: number;
  readonly from: string;
  readonly to: string;
}

/** One character of a literal's value, as it is written. */
const CHARACTER = /\\(?:[0-7]{1,3}|x[\da-fA-F]+|u\w{4}|U\w{8}|.)|./gs;

/** Changes parts of a string literal, which may be written in several pieces. */
export function respell(
  editor: Editor,
  unit: TranslationUnit,
  literal: StringLiteral,
  changes: readonly Respelling[],
): void {
  let start = 0;
  let made = 0;
  for (const token of tokensIn(unit, literal)) {
    const opening = token.text.indexOf('"') + 1;
    const characters: string[] = token.text.slice(opening, -1).match(CHARACTER) ?? [];
    const { length } = characters;
    const inside = changes.filter(({ offset, from }) => offset >= start && offset + from.length <= start + length);
    for (const { offset, from, to } of inside.toSorted((left, right) => right.offset - left.offset)) {
      if (characters.splice(offset - start, from.length, to).join("") === from) made++;
    }
    if (inside.length > 0) editor.rename(token, `${token.text.slice(0, opening)}${characters.join("")}"`);
    start += length;
  }
  if (made < changes.length) refuse("the unit is not written in one piece");
}

/** Gives the local whose address is `argument` another type. */
export function retypeLocal(editor: Editor, fn: FunctionDefinition, argument: Expression, type: string): void {
  const unit = editor.program.unitOf(fn);
  const address = withoutCasts(argument);
  const variable = address.kind === "address" ? variableOf(address.operand) : undefined;
  const declaration = editor.program
    .nodesOfKind(fn, "declaration")
    .find(({ declarators }) => declarators.some(({ symbol }) => symbol === variable));
  if (!declaration || variable?.storage !== "automatic" || address !== argument)
    refuse(`\`${textOf(argument)}\` is not the plain address of a local`);
  const addresses = editor.program.nodesOfKind(fn, "address").filter(({ operand }) => variableOf(operand) === variable);
  if (addresses.length > 1) refuse(`the address of \`${variable.name}\` is also used elsewhere`);
  const { declarators, specifiers } = declaration;
  const own = declarators.findIndex(({ symbol }) => symbol === variable);
  if (declarators.length === 1) {
    editor.replace(unit, specifiers, type);
    return;
  }

  // Its neighbours keep their type, and each declarator its place in the order.
  const span = editor.span(unit, declaration);
  const written = declarators.map(({ first, last, initializer }) => {
    const end = spanOf(initializer ?? { first, last }).end;
    return spanText({ ...span, start: spanOf({ first, last }).start, end });
  });
  if (declarators.some(({ initializer }) => initializer && descendants(initializer).length > 3))
    refuse(`\`${variable.name}\` is declared together with others`);
  const groups = [written.slice(0, own), written.slice(own, own + 1), written.slice(own + 1)];
  const lines = groups.flatMap((group, index) =>
    group.length > 0 ? [`${index === 1 ? type : textOf(specifiers)} ${group.join(", ")};`] : [],
  );
  const gap = startsLine(span) ? editor.style(unit, span.file).newline + indentationAt(span.file, span.start) : " ";
  editor.replaceSpan(span, lines.join(gap));
}

/** `(type)value`, with parentheses where a cast would bind too tightly. */
function castText(type: string, value: Expression, text: string): string {
  const isLoose = ["binary", "logical", "conditional", "assignment", "comma"].includes(value.kind);
  return `(${type})${isLoose ? `(${text})` : text}`;
}

export function castValue(editor: Editor, unit: TranslationUnit, value: Expression, type: string): void {
  if (value.kind === "cast") editor.replace(unit, value.typeName, type);
  else editor.replace(unit, value, castText(type, value, spanText(editor.span(unit, value))));
}

/** Puts a directive on a line of its own above an `#include`. */
export function insertAboveInclude(
  editor: Editor,
  unit: TranslationUnit,
  { first }: Inclusion,
  directive: string,
): void {
  const { file, start } = first.spelling;
  editor.insert(file, lineStart(file, start), directive + editor.style(unit, file).newline);
}
