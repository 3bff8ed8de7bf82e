import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Connection, type Diagnostic, DiagnosticSeverity } from "vscode-languageserver/node";
import type { Finding, Severity } from "../../runtime/report";
import { groupBy, type Notice, rulePage, rulePageFile, uniqueBy } from "../workspace";
import { END_OF_LINE, rangeOf, type Uris } from "./places";

export const SOURCE = "portwright";

const SEVERITIES: Record<Severity, DiagnosticSeverity> = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
};

export interface FileDiagnostic {
  readonly file: string;
  readonly diagnostic: Diagnostic;
}

/** Gathers what each owner (an open document's check, a simulation) has to say, and publishes it file by file. */
export class DiagnosticBoard {
  readonly #posted = new Map<string, ReadonlyMap<string, readonly FileDiagnostic[]>>();
  readonly #published = new Map<string, string>();

  constructor(
    private readonly connection: Connection,
    private readonly uris: Uris,
    private readonly dist: string,
    private readonly versionOf: (path: string) => number | undefined,
  ) {}

  /** Replaces all that `owner` had said. If the owner is a document, it is published even when nothing changed. */
  post(owner: string, diagnostics: readonly FileDiagnostic[]): void {
    const byFile = groupBy(diagnostics, ({ file }) => file);
    const touched = new Set([...(this.#posted.get(owner)?.keys() ?? []), ...byFile.keys()]);
    if (this.versionOf(owner) !== undefined) {
      touched.add(owner);
      this.#published.delete(owner);
    }
    this.#posted.set(owner, byFile);
    for (const file of touched) this.#publish(file);
  }

  withdraw(owner: string): void {
    const files = [...(this.#posted.get(owner)?.keys() ?? [])];
    this.#posted.delete(owner);
    for (const file of files) this.#publish(file);
  }

  fromFinding(finding: Finding, source: string = SOURCE): FileDiagnostic {
    const href = pathToFileURL(join(this.dist, rulePageFile(finding.rule))).href;
    const diagnostic: Diagnostic = {
      range: rangeOf(finding),
      severity: SEVERITIES[finding.severity],
      code: finding.rule,
      codeDescription: rulePage(finding.rule) && { href },
      source,
      // The editor's peek view does not wrap, and would hide what to do behind a scroll bar.
      message: finding.message.replace(/(?<=[\w`)]\.) (?=[A-Z`])/g, "\n"),
      relatedInformation: finding.related.map((note) => ({
        location: { uri: this.uris.of(note.file), range: rangeOf(note) },
        message: note.message,
      })),
    };
    return { file: finding.file, diagnostic };
  }

  fromNotice({ level, file, line = 1, message }: Notice): FileDiagnostic {
    const range = { start: { line: line - 1, character: 0 }, end: { line: line - 1, character: END_OF_LINE } };
    const severity = SEVERITIES[level === "failure" ? "error" : "warning"];
    return { file, diagnostic: { range, severity, source: SOURCE, message } };
  }

  #publish(file: string): void {
    // An open document's own check is the freshest word on it; other documents' checks may predate the last edit.
    const speaks = (owner: string): boolean =>
      owner === file || !this.#posted.has(file) || this.versionOf(owner) === undefined;
    const posted = [...this.#posted].flatMap(([owner, byFile]) => (speaks(owner) ? (byFile.get(file) ?? []) : []));
    const diagnostics = uniqueBy(
      posted.map(({ diagnostic }) => diagnostic),
      ({ range, source, message }) => JSON.stringify([range, source, message]),
    );
    const text = JSON.stringify(diagnostics);
    if (this.#published.get(file) === text) return;
    if (diagnostics.length > 0) this.#published.set(file, text);
    else this.#published.delete(file);
    void this.connection.sendDiagnostics({ uri: this.uris.of(file), version: this.versionOf(file), diagnostics });
  }
}
