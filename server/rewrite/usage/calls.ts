// Edits of a call as the user wrote it, whatever built-in macro it goes through.
import {
  type Call,
  descendants,
  type Expression,
  type Item,
  macrosOf,
  type Token,
  type TokenRange,
  type TranslationUnit,
  tokenize,
} from "../../../runtime/c";
import { SourceFile, type Span, spanText } from "../../../runtime/report";
import type { Editor } from "../editor";
import { refuse } from "../refusal";

/** The token that the user wrote for what starts a range: the name of a built-in macro, if one produced it. */
export function writtenName({ first }: TokenRange): Token {
  return macrosOf(first).findLast((use) => use.macro.builtin)?.first ?? first;
}

/** The call that a written name makes. */
export function callNamedBy(item: Item, name: Token): Call | undefined {
  return descendants(item).find((node): node is Call => node.kind === "call" && writtenName(node.callee) === name);
}

export interface WrittenCall {
  /** From the name to the closing parenthesis, in a macro's body if that is where it stands. */
  readonly span: Span;
  readonly arguments: readonly string[];
}

/** Characters that are searched for a call's closing parenthesis. */
const LONGEST_CALL = 2000;

function spellingOf({ synthetic, spelling, text }: Token): Span {
  return synthetic || spelling.file.builtin ? refuse(`\`${text}\` is written by a macro`) : spelling;
}

/** The text of the call that starts at a name. */
export function writtenCall(name: Token): WrittenCall {
  const { file, start, end } = spellingOf(name);
  const rest = new SourceFile("", file.text.slice(end, end + LONGEST_CALL));
  const found: string[] = [];
  let [depth, from] = [0, 0];
  for (const { text, spelling } of tokenize(rest)) {
    if (text === "#" || (depth === 0 && text !== "(")) break;
    if ("([{".includes(text) && depth++ === 0) from = spelling.end;
    else if ((")]}".includes(text) && --depth === 0) || (text === "," && depth === 1)) {
      found.push(spanText({ file: rest, start: from, end: spelling.start }).trim());
      from = spelling.end;
      if (depth === 0) return { span: { file, start, end: end + spelling.end }, arguments: found.filter(Boolean) };
    }
  }
  return refuse(`\`${name.text}\` is not plainly called`);
}

/** Changes a name where it is written, and so for every use of a macro that holds it. */
export function respellName(editor: Editor, name: Token, text: string): void {
  editor.replaceSpan(spellingOf(name), text);
}

/** Replaces a call with a template in which `$0`, `$1`… stand for its arguments as written. */
export function rewriteCall(editor: Editor, name: Token, template: string): void {
  const { span, arguments: written } = writtenCall(name);
  const text = template.replace(
    /\$(\d)/g,
    (_, index) => written[index] ?? refuse(`\`${name.text}\` lacks an argument`),
  );
  editor.replaceSpan(span, text);
}

/** The text of an expression, line breaks and comments included. */
export function sourceOf(editor: Editor, unit: TranslationUnit, expression: Expression): string {
  return spanText(editor.span(unit, expression));
}
