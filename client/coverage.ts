import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { plural } from "../runtime/report";
import { COVERAGE, type Coverage } from "../server/protocol";
import { reasonBesideOthers } from "./other-tools";
import { inert } from "./text";

const SHOW_COVERAGE = "portwright.showCoverage";
/** A click lists them all. */
const MAX_IN_TOOLTIP = 8;

interface Gap extends vscode.QuickPickItem {
  readonly line?: number;
}

/** Says what was not checked, in the status bar and beside the code, with no squiggles. */
export class CoverageDisplay implements vscode.Disposable {
  readonly #coverage = new Map<string, Coverage>();
  readonly #status = vscode.window.createStatusBarItem("portwright.coverage", vscode.StatusBarAlignment.Right);
  readonly #inactive = vscode.window.createTextEditorDecorationType({ opacity: "0.55" });
  readonly #skipped = vscode.window.createTextEditorDecorationType({
    after: { color: new vscode.ThemeColor("editorCodeLens.foreground"), fontStyle: "italic", margin: "0 0 0 2em" },
  });
  readonly #disposable: vscode.Disposable;

  constructor(private readonly client: LanguageClient) {
    this.#status.name = "Portwright";
    this.#status.command = SHOW_COVERAGE;
    this.#disposable = vscode.Disposable.from(
      this.#status,
      this.#inactive,
      this.#skipped,
      client.onNotification(COVERAGE, (coverage: Coverage) => {
        this.#coverage.set(coverage.uri, coverage);
        this.#refresh();
      }),
      vscode.window.onDidChangeActiveTextEditor(() => this.#refresh()),
      vscode.window.onDidChangeVisibleTextEditors(() => this.#refresh()),
      vscode.workspace.onDidChangeConfiguration(() => this.#refresh()),
      vscode.languages.onDidChangeDiagnostics(() => this.#refresh()),
      vscode.workspace.onDidCloseTextDocument((document) => this.#coverage.delete(this.#keyOf(document))),
      vscode.commands.registerCommand(SHOW_COVERAGE, () => this.#list()),
    );
  }

  dispose(): void {
    this.#disposable.dispose();
  }

  #keyOf(document: vscode.TextDocument): string {
    return this.client.code2ProtocolConverter.asUri(document.uri);
  }

  #refresh(): void {
    for (const editor of vscode.window.visibleTextEditors) this.#decorate(editor);
    const document = vscode.window.activeTextEditor?.document;
    const coverage = document && this.#coverage.get(this.#keyOf(document));
    if (!coverage || coverage.state === "unrelated") {
      this.#status.hide();
      return;
    }
    const skipped = coverage.skipped.length;
    const inactive = coverage.inactive.length;
    const checked = `${plural(coverage.functions - skipped, "function")} checked${skipped > 0 ? `, ${skipped} skipped` : ""}`;
    this.#status.text = `Portwright: ${coverage.state === "checked" ? checked : "not checked"}`;
    this.#status.tooltip = [
      `Python ${coverage.python}, Linux x86-64`,
      ...coverage.remarks.map(({ message }) => message),
      ...coverage.skipped.slice(0, MAX_IN_TOOLTIP).map(({ name, reason }) => `${name} was skipped: ${reason}`),
      ...(inactive > 0 ? [`${plural(inactive, "#if block")} not compiled in this configuration`] : []),
    ].join("\n");
    this.#status.show();
  }

  #decorate(editor: vscode.TextEditor): void {
    const { document } = editor;
    const wanted = vscode.workspace.getConfiguration("portwright", document).get("markUnchecked");
    const coverage = wanted ? this.#coverage.get(this.#keyOf(document)) : undefined;
    // Until the server catches up with an edit, the editor moves the old marks along with the text.
    if (coverage && coverage.version !== document.version) return;
    const hoverMessage = `Portwright did not check this branch: it is not compiled for Python ${coverage?.python} on Linux x86-64.`;
    const inactive = coverage?.inactive.map((range) => ({
      range: this.client.protocol2CodeConverter.asRange(range),
      hoverMessage,
    }));
    editor.setDecorations(this.#inactive, inactive ?? []);
    const skipped = coverage?.skipped.map(({ line, reason }) => {
      const { end } = document.lineAt(Math.min(line, document.lineCount - 1)).range;
      return {
        range: new vscode.Range(end, end),
        renderOptions: { after: { contentText: `not checked: ${reasonBesideOthers(document, reason)}` } },
      };
    });
    editor.setDecorations(this.#skipped, skipped ?? []);
  }

  async #list(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const coverage = editor && this.#coverage.get(this.#keyOf(editor.document));
    if (!editor || !coverage || coverage.state === "unrelated") {
      void vscode.window.showInformationMessage(
        "Portwright checks the C of Python extensions, and the active file is none.",
      );
      return;
    }
    const gaps: Gap[] = [
      ...coverage.remarks.map(({ message, line }) => ({ label: inert(message), line })),
      ...coverage.skipped.map(({ name, line, reason }) => ({ label: inert(name), description: inert(reason), line })),
      ...coverage.inactive.map(({ start, end }) => ({
        label: linesLabel(start.line + 1, end.line + (end.character > 0 ? 1 : 0)),
        description: `not compiled for Python ${coverage.python} on Linux x86-64`,
        line: start.line,
      })),
    ];
    if (gaps.length === 0) {
      void vscode.window.showInformationMessage(`Portwright checked all of this file, for Python ${coverage.python}.`);
      return;
    }
    const { line } = (await vscode.window.showQuickPick(gaps, { title: "What Portwright did not check" })) ?? {};
    if (line === undefined) return;
    editor.selection = new vscode.Selection(line, 0, line, 0);
    editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }
}

function linesLabel(first: number, last: number): string {
  return last > first ? `Lines ${first} to ${last}` : `Line ${first}`;
}
