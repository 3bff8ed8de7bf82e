import {
  commentsIn,
  editableSpan,
  type Item,
  macrosOf,
  spanOf,
  type Token,
  type TokenRange,
  type TranslationUnit,
  textOf,
} from "../../runtime/c";
import {
  compareNames,
  contains,
  type Fix,
  type SourceFile,
  type Span,
  spanText,
  type TextEdit,
} from "../../runtime/report";
import type { Program } from "../model";
import { Refusal, refuse } from "./refusal";
import {
  endsLine,
  indentationAt,
  layOut,
  lineEnd,
  lineStart,
  type Style,
  startOfCommentsAbove,
  startsLine,
  styleOf,
} from "./style";

export interface FixPlan {
  readonly title: string;
  readonly safe: boolean;
}

/** Runs `build`, which returns any advice for the user. If it refuses, the fix is disabled with its reason. */
export function buildFix(
  program: Program,
  { title, safe }: FixPlan,
  build: (editor: Editor) => string | undefined,
): Fix {
  try {
    const editor = new Editor(program);
    const advice = build(editor);
    return { title, safe, edits: editor.finish(), ...(advice ? { advice } : {}) };
  } catch (error) {
    if (error instanceof Refusal) return { title, disabled: error.message };
    throw error;
  }
}

function spellingKey({ spelling }: Token): string {
  return `${spelling.start}:${spelling.file.path}`;
}

/** Gathers the edits of one fix. Each method refuses what would change more than it was asked to. */
export class Editor {
  readonly #edits: TextEdit[] = [];
  readonly #renamed = new Map<Token, string>();
  readonly #styles = new Map<SourceFile, Style>();
  readonly #taken = new Set<string>();

  constructor(readonly program: Program) {}

  style(unit: TranslationUnit, file: SourceFile): Style {
    const style = this.#styles.get(file) ?? styleOf(unit, file);
    this.#styles.set(file, style);
    return style;
  }

  /** The text that is this range and nothing else. */
  span(unit: TranslationUnit, range: TokenRange): Span {
    const span = editableSpan(unit, range);
    if ("refused" in span) refuse(`\`${shortened(textOf(range))}\` cannot be edited: ${span.refused}`);
    if (/^[ \t]*#/m.test(spanText(span))) refuse(`\`${shortened(textOf(range))}\` has a preprocessor directive in it`);
    return span;
  }

  replaceSpan({ file, start, end }: Span, text: string): void {
    if (file.builtin) refuse("the compiler's flags, or a built-in header, would have to change");
    this.#edits.push({ file: file.path, start, end, text });
  }

  /** Insertions at one place keep the order in which they were made. */
  insert(file: SourceFile, offset: number, text: string): void {
    this.replaceSpan({ file, start: offset, end: offset }, text);
  }

  replace(unit: TranslationUnit, range: TokenRange, text: string): void {
    this.replaceSpan(this.span(unit, range), text);
  }

  /** Replaces a token where it is spelled, even in a macro, provided that every copy of it gets the same text. */
  rename(token: Token, text: string): void {
    if (token.synthetic || token.spelling.file.builtin) {
      refuse(
        `\`${token.text}\` is written by the macro \`${macrosOf(token).at(-1)?.macro.name ?? token.expansion?.macro.name}\``,
      );
    }
    for (let layer: Token = token; layer.argument && layer.expansion; layer = layer.argument) {
      const { body, builtin, name } = layer.expansion.macro;
      const parameter = layer.parameter && spanText(layer.parameter);
      const glued = body.some(
        ({ text }, index) =>
          text === parameter && (/^##?$/.test(body[index - 1]?.text ?? "") || body[index + 1]?.text === "##"),
      );
      if (glued && !builtin) refuse(`the macro \`${name}\` also makes a name or a string from \`${token.text}\``);
    }
    this.#renamed.set(token, text);
  }

  /** Deletes text that goes elsewhere, and the gap after it if it shared its line. */
  cut({ file, start, end }: Span): void {
    const gap =
      end === lineStart(file, end) ? 0 : (/^[ \t]*/.exec(file.text.slice(end, lineEnd(file, end)))?.[0].length ?? 0);
    this.replaceSpan({ file, start, end: end + gap }, "");
  }

  /** Deletes code but not its comments, and its lines if nothing else is on them. */
  remove(unit: TranslationUnit, range: TokenRange): void {
    const span = this.span(unit, range);
    const { file, start, end } = span;
    const comments = commentsIn(file)
      .filter((comment) => contains(span, comment))
      .map(spanText);
    const { newline } = this.style(unit, file);
    const rest = file.text.slice(end, lineEnd(file, end));
    const gap = /^[ \t]*/.exec(rest)?.[0].length ?? 0;
    const margin = indentationAt(file, start);
    if (comments.length > 0) {
      const closing = rest.trim() !== "" && comments.at(-1)?.startsWith("//") ? newline + margin : "";
      this.replaceSpan(span, comments.join(newline + margin) + closing);
    } else if (rest.trim() !== "") this.replaceSpan({ file, start, end: end + gap }, "");
    else if (startsLine(span)) this.replaceSpan({ file, start: lineStart(file, start), end: lineEnd(file, end) }, "");
    else this.replaceSpan({ file, start: file.text.slice(0, start).trimEnd().length, end }, "");
  }

  /** Puts statements or members first inside the braces, on lines of their own unless the braces' contents share one. */
  prepend(unit: TranslationUnit, braces: TokenRange, first: TokenRange | undefined, lines: readonly string[]): void {
    const opening = this.span(unit, { first: braces.first, last: braces.first });
    const { file } = opening;
    if (!endsLine(opening)) {
      this.insert(file, opening.end, ` ${lines.map((line) => line.trim()).join(" ")}`);
      return;
    }
    const style = this.style(unit, file);
    const next = first && spanOf(first);
    const margin =
      next?.file === file ? indentationAt(file, next.start) : indentationAt(file, opening.start) + style.indent;
    this.insert(file, lineEnd(file, opening.end), layOut(style, lines, margin));
  }

  /** Puts statements before one that stands in a block. */
  insertBefore(unit: TranslationUnit, statement: TokenRange, lines: readonly string[]): void {
    const span = this.span(unit, statement);
    const { file, start } = span;
    if (!startsLine(span)) {
      this.insert(file, start, `${lines.map((line) => line.trim()).join(" ")} `);
      return;
    }
    const text = layOut(this.style(unit, file), lines, indentationAt(file, start));
    this.insert(file, startOfCommentsAbove(file, lineStart(file, start)), text);
  }

  /** Puts definitions above a top-level item and its comment, with a blank line between. */
  insertAbove(unit: TranslationUnit, item: Item, lines: readonly string[]): void {
    const span = spanOf(item);
    const { file } = span;
    const offset = startsLine(span) ? startOfCommentsAbove(file, lineStart(file, span.start)) : span.start;
    this.insert(file, offset, layOut(this.style(unit, file), [...(startsLine(span) ? [] : [""]), ...lines, ""]));
  }

  insertBelow(unit: TranslationUnit, item: Item, lines: readonly string[]): void {
    const span = spanOf(item);
    const { file } = span;
    const offset = endsLine(span) ? lineEnd(file, span.end) : span.end;
    const ended = /[\r\n]/.test(file.text[offset - 1] ?? "");
    this.insert(file, offset, layOut(this.style(unit, file), [...(ended ? [] : [""]), "", ...lines]));
  }

  /** A name that neither the unit, its inactive branches nor this fix uses. */
  freshName(unit: TranslationUnit, wanted: string): string {
    const used = (name: string): boolean =>
      this.#taken.has(name) ||
      unit.lookup(name) !== undefined ||
      unit.files.some(({ text }) => new RegExp(`\\b${name}(_impl)?\\b`).test(text));
    let name = wanted;
    for (let count = 2; used(name); count++) name = `${wanted}${count}`;
    this.#taken.add(name);
    return name;
  }

  /** Refuses if code that was not compiled uses one of the names, as the edit cannot be carried into it. */
  requireActive(units: readonly TranslationUnit[], names: readonly string[]): void {
    for (const { tokens } of units.flatMap((unit) => unit.inactive)) {
      const token = tokens.find(({ kind, text }) => kind === "identifier" && names.includes(text));
      if (!token) continue;
      const { file, start } = token.spelling;
      refuse(`\`${token.text}\` is also used in an inactive \`#if\` branch, on line ${file.position(start).line}`);
    }
  }

  finish(): readonly TextEdit[] {
    this.#applyRenames();
    const ordered = this.#edits.toSorted(
      (left, right) => compareNames(left.file, right.file) || left.start - right.start || left.end - right.end,
    );
    const edits: TextEdit[] = [];
    for (const edit of ordered) {
      const last = edits.at(-1);
      if (last?.file !== edit.file || last.end < edit.start) edits.push(edit);
      else if (last.end === edit.start)
        edits[edits.length - 1] = { ...last, end: edit.end, text: last.text + edit.text };
      else if (last.text === "" && edit.text === "")
        edits[edits.length - 1] = { ...last, end: Math.max(last.end, edit.end) };
      else refuse("two of its edits would overlap");
    }
    return edits;
  }

  #applyRenames(): void {
    const removals = [...this.#edits];
    const wanted = new Map<string, { readonly token: Token; readonly text: string }>();
    for (const [token, text] of this.#renamed) wanted.set(spellingKey(token), { token, text });
    const starts = new Set([...wanted.values()].map(({ token }) => token.spelling.start));
    const paths = new Set([...wanted.values()].map(({ token }) => token.spelling.file.path));
    const readers = this.program.units.filter(({ files }) => files.some(({ path }) => paths.has(path)));
    for (const token of readers.flatMap(({ tokens }) => tokens.filter(({ spelling }) => starts.has(spelling.start)))) {
      const edit = wanted.get(spellingKey(token));
      if (!edit || this.#renamed.get(token) === edit.text || (token.synthetic && token.expansion?.macro.builtin))
        continue;
      const macro = macrosOf(token)[0]?.macro.name ?? token.expansion?.macro.name;
      refuse(
        `\`${edit.token.text}\` is written once${macro ? `, in \`${macro}\`,` : ""} for uses that need different edits`,
      );
    }
    for (const { token, text } of wanted.values()) {
      const { file, start, end } = token.spelling;
      const removed = removals.some((edit) => edit.file === file.path && edit.start <= start && end <= edit.end);
      if (!removed) this.replaceSpan(token.spelling, text);
    }
  }
}

function shortened(text: string): string {
  return text.length > 48 ? `${text.slice(0, 47)}…` : text;
}

/** The text of one file after its edits, which must not overlap. */
export function applyEdits(text: string, edits: readonly Omit<TextEdit, "file">[]): string {
  return edits
    .toSorted((left, right) => left.start - right.start)
    .reduceRight((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text);
}
