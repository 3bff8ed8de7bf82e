import { commentsIn } from "../../runtime/c";
import {
  isRuleId,
  type Location,
  type RuleId,
  SourceFile,
  type Span,
  spanText,
  type TextEdit,
} from "../../runtime/report";
import { applyEdits } from "./edits";
import { lineEndOf } from "./encoding";
import { type Notice, unknownName } from "./problems";
import { RULE_IDS } from "./settings";

const DIRECTIVE = /\bportwright\s*:\s*ignore\b(?:\s*\[([^\]\r\n]*)\])?/i;

interface Suppression {
  /** The line that it silences. */
  readonly line: number;
  readonly rules: readonly string[];
  /** The offset of the `]`. */
  readonly listEnd: number;
}

/** The `// portwright: ignore[rule] reason` comments of one file. */
export class Suppressions {
  readonly notices: Notice[] = [];
  readonly #suppressions: Suppression[] = [];
  readonly #file: SourceFile;

  constructor(path: string, text: string) {
    this.#file = new SourceFile(path, text);
    if (!DIRECTIVE.test(text)) return;
    const code = new SourceFile(path, withoutComments(text));
    const lastLine = code.position(text.length).line;
    const hasCode = (line: number): boolean => /[^\s\\]/.test(code.lineText(line));
    let line = 0;
    for (const comment of commentsIn(this.#file)) {
      const directive = DIRECTIVE.exec(spanText(comment));
      if (!directive) continue;
      const own = code.position(comment.start + directive.index).line;
      const rules = (directive[1] ?? "").split(/[\s,]+/).filter(Boolean);
      const mistakes = rules.filter((rule) => !isRuleId(rule)).map((rule) => unknownName("rule", rule, RULE_IDS));
      if (rules.length === 0)
        mistakes.push("this comment silences nothing; name the rule, as in `portwright: ignore[leak]`");
      for (const message of mistakes) this.notices.push({ level: "warning", file: path, line: own, message });
      line = Math.max(line, own);
      // The reason may go on for several lines, and several such comments may be stacked.
      while (line < lastLine && !hasCode(line) && this.#file.lineText(line).trim()) line++;
      const listEnd = comment.start + directive.index + directive[0].length - 1;
      if (rules.length > 0) this.#suppressions.push({ line, rules, listEnd });
    }
  }

  silences(finding: Location & { readonly rule: RuleId }): boolean {
    return this.#suppressions.some(({ line, rules }) => line === finding.line && rules.includes(finding.rule));
  }

  /** The edit that silences a finding. */
  editFor({ file, line, column, rule }: Location & { readonly rule: RuleId }): TextEdit {
    const insert = (at: number, text: string): TextEdit => ({ file, start: at, end: at, text });
    const existing = this.#suppressions.find((suppression) => suppression.line === line);
    if (existing) return insert(existing.listEnd, `, ${rule}`);
    const source = this.#file;
    const start = source.offset(line);
    const continuesLine =
      line > 1 &&
      source
        .lineText(line - 1)
        .trimEnd()
        .endsWith("\\");
    const continuesComment = commentsIn(source).some((comment) => comment.start < start && start < comment.end);
    // A line of its own would end the macro, or be lost in the comment.
    if (continuesLine || continuesComment)
      return insert(source.offset(line, column), `/* portwright: ignore[${rule}] */ `);
    const indent = /^[ \t]*/.exec(source.lineText(line))?.[0] ?? "";
    return insert(start, `${indent}// portwright: ignore[${rule}]${lineEndOf(source.text)}`);
  }
}

/** Comments become spaces, so that offsets and lines stay as they are. */
function withoutComments(text: string): string {
  const file = new SourceFile("", text);
  const blank = (comment: Span): TextEdit => ({
    ...comment,
    file: "",
    text: spanText(comment).replace(/[^\r\n]/g, " "),
  });
  return applyEdits(commentsIn(file).map(blank), () => text).get("") ?? text;
}
