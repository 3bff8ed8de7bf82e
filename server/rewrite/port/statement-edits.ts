// Adds, replaces and removes whole statements of one function, with the braces that this calls for.
import { type FunctionDefinition, type Node, type Statement, spanOf, type Token, tokenRange } from "../../../runtime/c";
import type { Span } from "../../../runtime/report";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { endsLine, indentationAt, lineEnd, type Style, startsLine } from "../style";
import type { UnitIndex } from "./references";

interface Change {
  readonly before: string[];
  readonly after: string[];
  /** Lines in place of the statement; none to remove it. */
  instead?: readonly string[];
}

const DECLARES = /^(?!return\b)\w+[ *]+\w+(?:\[\w*\])?(?: =|;)/;

export class StatementEdits {
  readonly #changes = new Map<Statement, Change>();
  readonly #style: Style;

  constructor(
    private readonly editor: Editor,
    private readonly index: UnitIndex,
    fn: FunctionDefinition,
  ) {
    this.#style = editor.style(index.unit, spanOf(fn).file);
  }

  before(statement: Statement, lines: readonly string[]): void {
    if (lines.length > 0) this.#changeOf(statement).before.push(...lines);
  }

  after(statement: Statement, lines: readonly string[]): void {
    if (lines.length > 0) this.#changeOf(statement).after.push(...lines);
  }

  replace(statement: Statement, lines: readonly string[]): void {
    this.#changeOf(statement).instead = lines;
  }

  /** Inner statements go first, so that what closes them comes before what follows the outer ones. */
  finish(): void {
    const depth = (statement: Statement): number => this.index.ancestorsOf(statement).length;
    const changes = [...this.#changes].sort(([left], [right]) => depth(right) - depth(left));
    for (const [statement, change] of changes) this.#write(statement, change);
  }

  #changeOf(statement: Statement): Change {
    const change = this.#changes.get(statement) ?? { before: [], after: [] };
    this.#changes.set(statement, change);
    return change;
  }

  #write(statement: Statement, { before, after, instead }: Change): void {
    const { editor, index } = this;
    const parent = index.parentOf(statement);
    const span = this.#spanOf(statement, instead !== undefined);
    const { file } = span;
    const count = before.length + after.length + (instead?.length ?? 1);
    const holder = this.#holderOf(statement);
    if (count === 0) {
      if (holder?.kind !== "block") editor.replaceSpan(span, "{}");
      else if (parent !== holder && !this.#isFollowedByStatement(statement)) editor.replaceSpan(span, ";");
      else editor.remove(index.unit, statement);
      return;
    }

    const needsBraces = holder?.kind !== "block" && count > 1;
    const opener = spanOf(tokenRange(this.#tokenBefore(statement)));
    const outer = indentationAt(
      file,
      spanOf(
        holder?.kind === "if" && statement === holder.whenFalse
          ? tokenRange(this.#tokenBefore(statement))
          : (holder ?? statement),
      ).start,
    );
    const breaksOut = needsBraces && !startsLine(span) && endsLine(span);
    const margin = breaksOut ? outer + this.#style.indent : indentationAt(file, span.start);
    const gap = startsLine(span) || breaksOut ? this.#style.newline + margin : " ";
    const joined = (lines: readonly string[]): string =>
      lines
        .map((line) => line.replace(/^\t+/, (tabs) => (gap === " " ? "" : this.#style.indent.repeat(tabs.length))))
        .join(gap);

    const leading = [...before, ...(instead ?? [])];
    // Before C23, a label cannot stand on a declaration.
    const labelled = parent?.kind === "label" || parent?.kind === "case";
    if (labelled && DECLARES.test(leading[0] ?? "")) editor.insert(file, opener.end, ";");
    if (breaksOut) editor.replaceSpan({ file, start: opener.end, end: span.start }, ` {${gap}`);
    else if (needsBraces) editor.insert(file, opener.end, " {");
    if (instead) editor.replaceSpan(span, joined(instead.length > 0 ? leading : [...before, ...after]));
    else if (before.length > 0) editor.insert(file, span.start, joined(before) + gap);

    const trailing = instead?.length === 0 ? [] : after;
    const closing = needsBraces ? (gap === " " ? " }" : `${this.#style.newline}${outer}}`) : "";
    const end = gap !== " " && endsLine(span) ? endOfLine(span) : span.end;
    if (trailing.length > 0 || closing)
      editor.insert(file, end, (trailing.length > 0 ? gap + joined(trailing) : "") + closing);
  }

  /** Text beside a statement needs only its ends to be its own. */
  #spanOf(statement: Statement, whole: boolean): Span {
    if (whole) return this.editor.span(this.index.unit, statement);
    const before = this.#tokenBefore(statement);
    const span = spanOf(statement);
    if (spanOf(tokenRange(before)).end > span.start) refuse("a statement inside a macro would have to change");
    return span;
  }

  #tokenBefore({ first }: Statement): Token {
    const { tokens } = this.index.unit;
    return tokens[tokens.indexOf(first) - 1] ?? first;
  }

  #holderOf(statement: Statement): Node | undefined {
    return this.index.ancestorsOf(statement).find(({ kind }) => kind !== "label" && kind !== "case");
  }

  #isFollowedByStatement(statement: Statement): boolean {
    const holder = this.#holderOf(statement);
    if (holder?.kind !== "block") return false;
    const position = holder.statements.findIndex(({ last }) => last === statement.last);
    const stays = (next: Statement): boolean => this.#changes.get(next)?.instead?.length !== 0;
    const next = holder.statements.slice(position + 1).find(stays);
    const change = next && this.#changes.get(next);
    return (
      next !== undefined &&
      next.kind !== "declaration" &&
      !DECLARES.test(change?.before[0] ?? change?.instead?.[0] ?? "")
    );
  }
}

function endOfLine({ file, end }: Span): number {
  return end + file.text.slice(end, lineEnd(file, end)).replace(/[\r\n]+$/, "").length;
}
