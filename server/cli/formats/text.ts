import { structuredPatch } from "diff";
import {
  type AvailableFix,
  type Fix,
  isAvailable,
  type Location,
  plural,
  type Severity,
} from "../../../runtime/report";
import { applyEdits, bulkFix } from "../../workspace";
import type { Diagnosis, Report } from "../report";
import { type Colours, printable } from "../terminal";
import { displayed, excerptOf } from "./excerpt";

/** A larger fix is described, and left for `--diff` to show. */
const MAX_PREVIEW_LINES = 14;

type Paint = (text: string) => string;

/** Each finding with its source line, the chain that leads to it, and its fixes. */
export function findingsText(report: Report, colours: Colours): string {
  const writer = new FindingWriter(report, colours);
  return report.diagnoses.map((diagnosis) => `${writer.write(diagnosis).join("\n")}\n\n`).join("");
}

/** "2 errors and 1 warning", or undefined if there is nothing to count. */
export function tally(diagnoses: readonly Diagnosis[]): string | undefined {
  const nouns: Record<Severity, [string, string]> = {
    error: ["error", "errors"],
    warning: ["warning", "warnings"],
    info: ["point of information", "points of information"],
  };
  const parts = Object.entries(nouns).flatMap(([severity, [one, many]]) => {
    const count = diagnoses.filter(({ finding }) => finding.severity === severity).length;
    return count > 0 ? [plural(count, one, many)] : [];
  });
  return parts.length > 1 ? `${parts.slice(0, -1).join(", ")} and ${parts.at(-1)}` : parts[0];
}

export function checkSummary({ diagnoses, files }: Report, { bold }: Colours): string {
  const functions = files.reduce((sum, file) => sum + file.functions, 0);
  const skipped = files.reduce((sum, file) => sum + file.skipped.length, 0);
  // What is skipped may also be a type, or the rest of a file.
  const scope = `${plural(Math.max(0, functions - skipped), "function")} in ${plural(files.length, "file")}`;
  const lines = [
    `Checked ${scope}${skipped > 0 ? `, and skipped ${skipped}` : ""}: ${bold(tally(diagnoses) ?? "no findings")}.`,
  ];

  const fixable = diagnoses.flatMap(({ finding, fixes }) => bulkFix(finding, fixes, { unsafe: true }) ?? []);
  const safe = fixable.filter((fix) => fix.safe).length;
  const ways = [
    ...(safe > 0 ? [`${safe} with \`--fix\``] : []),
    ...(fixable.length > safe
      ? [`${fixable.length - safe}${safe > 0 ? " more" : ""} with \`--fix --unsafe-fixes\``]
      : []),
  ];
  if (ways.length > 0) lines.push(`You can fix ${ways.join(", and ")}.`);
  const deferred = diagnoses.filter(({ fixesDeferred }) => fixesDeferred).length;
  if (deferred > 0)
    lines.push(
      `To save time, fixes were not worked out for ${plural(deferred, "finding")}; \`--list-fixes all\` shows them.`,
    );
  const rule = diagnoses[0]?.finding.rule;
  if (rule) lines.push(`To learn about a rule, run \`portwright explain ${rule}\`.`);
  return `${lines.join("\n")}\n`;
}

class FindingWriter {
  readonly #previewed = new Set<string>();
  #gutter = 0;

  constructor(
    private readonly report: Report,
    private readonly colours: Colours,
  ) {}

  write({ finding, fixes }: Diagnosis): string[] {
    const { bold, blue, red, yellow, cyan } = this.colours;
    const paint = { error: red, warning: yellow, info: cyan }[finding.severity];
    this.#gutter = Math.max(2, ...[finding, ...finding.related].map(({ line }) => String(line).length));
    // A first step at the finding's own place needs no mark of its own.
    const label = finding.related.slice(0, 1).find((note) => this.#place(note) === this.#place(finding));
    const holder = finding.function ? `, in ${printable(finding.function)}` : "";
    const lines = [
      bold(`${paint(`${finding.severity}[${finding.rule}]`)}: ${printable(finding.message)}`),
      `${this.#margin("-->", "")} ${this.#place(finding)}${holder}`,
      this.#margin("|"),
      ...this.#marked(finding, "^", paint, label && printable(label.message)),
    ];
    let previous: Location = finding;
    for (const note of finding.related.slice(label ? 1 : 0)) {
      const sameFile = note.file === previous.file;
      if (!sameFile) lines.push(this.#margin("|"), `${this.#margin(":::", "")} ${this.#place(note)}`);
      else if (note.line !== previous.line && note.line !== previous.line + 1) lines.push(blue("..."));
      const marked = this.#marked(note, "-", blue, printable(note.message));
      lines.push(...(sameFile && note.line === previous.line ? marked.slice(-1) : marked));
      previous = note;
    }
    lines.push(this.#margin("|"), ...fixes.flatMap((fix) => this.#fix(fix)));
    return lines;
  }

  #fix(fix: Fix): string[] {
    const { bold, green } = this.colours;
    const remark = (label: string, text: string): string => `${this.#margin("=")} ${bold(label)}: ${printable(text)}`;
    if (!isAvailable(fix)) return [remark("no fix", `${fix.title}: ${fix.disabled}`)];
    const label = green(fix.safe ? "fix" : "unsafe fix");
    const key = JSON.stringify(fix.edits);
    if (this.#previewed.has(key)) return [remark(label, `${fix.title} (the same edit as above)`)];
    this.#previewed.add(key);
    return [remark(label, fix.title), ...this.#preview(fix), ...(fix.advice ? [remark("note", fix.advice)] : [])];
  }

  #preview(fix: AvailableFix): string[] {
    const { red, green, blue } = this.colours;
    const textOf = (path: string): string => this.report.source(path)?.text ?? "";
    const unified = (text: string): string => text.replace(/\r\n?/g, "\n");
    const edited = applyEdits(fix.edits, textOf);
    const lines: string[] = [];
    let changed = 0;
    for (const [path, after] of edited) {
      if (edited.size > 1) lines.push(`${this.#margin(":::", "")} ${printable(this.report.show(path))}`);
      for (const hunk of structuredPatch("", "", unified(textOf(path)), unified(after), "", "", { context: 0 }).hunks) {
        const next = { "-": hunk.oldStart, "+": hunk.newStart };
        for (const line of hunk.lines) {
          const sign = line[0];
          if (sign !== "-" && sign !== "+") continue;
          const number = blue(String(next[sign]++).padStart(this.#gutter));
          lines.push(`${number} ${(sign === "-" ? red : green)(`${sign} ${displayed(line.slice(1))}`.trimEnd())}`);
          changed++;
        }
      }
    }
    if (changed <= MAX_PREVIEW_LINES) return lines;
    return [`${this.#margin(" ")} ${changed} lines change; \`--diff${fix.safe ? "" : " --unsafe-fixes"}\` shows them`];
  }

  #marked(at: Location, mark: string, paint: Paint, label?: string): string[] {
    const source = this.report.source(at.file);
    if (!source) return label ? [`${this.#margin("|")} ${paint(label)}`] : [];
    const { text, indent, width } = excerptOf(source, at);
    const { blue, bold } = this.colours;
    return [
      `${blue(`${String(at.line).padStart(this.#gutter)} |`)} ${text}`.trimEnd(),
      `${this.#margin("|")} ${" ".repeat(indent)}${paint(bold(mark.repeat(width)) + (label ? ` ${label}` : ""))}`,
    ];
  }

  #place({ file, line, column }: Location): string {
    return `${printable(this.report.show(file))}:${line}:${column}`;
  }

  #margin(symbol: string, gap: string = " "): string {
    return " ".repeat(this.#gutter) + gap + this.colours.blue(symbol);
  }
}
