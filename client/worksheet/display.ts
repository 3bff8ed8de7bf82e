import * as vscode from "vscode";
import { type LanguageClient, State } from "vscode-languageclient/node";
import { WORKSHEET, type WorksheetParams, type WorksheetResult } from "../../server/protocol/worksheet";
import { onSettingsChange } from "../settings";
import { afterEdit, afterRun, type Mark } from "./marks";

/** Long enough to pass over the keys of one word, and short enough to feel like part of typing. */
const PAUSE_MS = 250;
/** A longer line has its value right after it, and does not push all the others' away. */
const WIDEST_ALIGNED = 56;
const LONGEST_TEXT = 160;

const COLOURS: Readonly<Record<Mark["kind"], string>> = {
  value: "textLink.foreground",
  error: "editorError.foreground",
  warning: "editorWarning.foreground",
  note: "editorCodeLens.foreground",
};

interface Sheet {
  marks: readonly Mark[];
  /** Stops the evaluation that is waiting or running. */
  cancel?: () => void;
}

/** Evaluates each visible worksheet as it is typed, and shows the results beside its statements. */
export class WorksheetDisplay implements vscode.Disposable {
  readonly #sheets = new Map<vscode.TextDocument, Sheet>();
  readonly #decoration = vscode.window.createTextEditorDecorationType({
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedOpen,
  });
  readonly #disposable: vscode.Disposable;

  constructor(private readonly client: LanguageClient) {
    const { window, workspace } = vscode;
    this.#disposable = vscode.Disposable.from(
      this.#decoration,
      client.onDidChangeState(({ newState }) => newState === State.Running && this.#evaluateVisible()),
      window.onDidChangeVisibleTextEditors(() => this.#evaluateVisible()),
      // A change of language closes the document and opens it again.
      workspace.onDidOpenTextDocument(({ languageId }) => languageId === "hpy" && this.#evaluateVisible()),
      workspace.onDidSaveTextDocument(({ languageId }) => languageId !== "hpy" && this.#evaluateVisible()),
      onSettingsChange(() => this.#evaluateVisible()),
      workspace.onDidChangeTextDocument((change) => this.#edited(change)),
      workspace.onDidCloseTextDocument((document) => this.#forget(document)),
    );
  }

  dispose(): void {
    for (const { cancel } of this.#sheets.values()) cancel?.();
    this.#disposable.dispose();
  }

  #evaluateVisible(): void {
    for (const document of new Set(vscode.window.visibleTextEditors.map((editor) => editor.document))) {
      if (isLive(document)) {
        this.#draw(document);
        this.#schedule(document);
      } else this.#forget(document);
    }
  }

  #forget(document: vscode.TextDocument): void {
    this.#sheets.get(document)?.cancel?.();
    if (this.#sheets.delete(document)) this.#draw(document);
  }

  #edited({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const sheet = this.#sheets.get(document);
    if (!sheet || contentChanges.length === 0) return;
    sheet.marks = contentChanges.reduce<readonly Mark[]>(afterEdit, sheet.marks);
    this.#draw(document);
    this.#schedule(document);
  }

  #schedule(document: vscode.TextDocument): void {
    const sheet = this.#sheets.get(document) ?? { marks: [] };
    this.#sheets.set(document, sheet);
    sheet.cancel?.();
    const cancellation = new vscode.CancellationTokenSource();
    const timer = setTimeout(() => void this.#evaluate(document, sheet, cancellation.token), PAUSE_MS);
    sheet.cancel = () => {
      clearTimeout(timer);
      cancellation.cancel();
    };
  }

  async #evaluate(document: vscode.TextDocument, sheet: Sheet, token: vscode.CancellationToken): Promise<void> {
    if (!this.client.isRunning()) return;
    const params: WorksheetParams = { uri: this.client.code2ProtocolConverter.asUri(document.uri) };
    const result = await this.client
      .sendRequest<WorksheetResult>(WORKSHEET, params, token)
      .catch((error): WorksheetResult => {
        const text = `cannot be evaluated: ${error instanceof Error ? error.message : error}`;
        return { version: document.version, lines: [{ line: 0, kind: "note", text, detail: text }] };
      });
    if (token.isCancellationRequested || result.version !== document.version) return;
    sheet.marks = afterRun(sheet.marks, result);
    this.#draw(document);
  }

  #draw(document: vscode.TextDocument): void {
    const marks = this.#sheets.get(document)?.marks.filter(({ line }) => line < document.lineCount) ?? [];
    for (const editor of vscode.window.visibleTextEditors.filter((each) => each.document === document)) {
      const tab = " ".repeat(Number(editor.options.tabSize) || 4);
      const widthOf = ({ line }: Mark): number => document.lineAt(line).text.replaceAll("\t", tab).length;
      const column = Math.max(0, ...marks.map(widthOf).filter((width) => width <= WIDEST_ALIGNED));
      const decorations = marks.map((mark) => decorationFor(mark, document, Math.max(column - widthOf(mark), 0)));
      editor.setDecorations(this.#decoration, decorations);
    }
  }
}

function isLive(document: vscode.TextDocument): boolean {
  const isServed = ["file", "untitled"].includes(document.uri.scheme) && document.languageId === "hpy";
  return isServed && vscode.workspace.getConfiguration("portwright", document).get("evaluateWorksheets") !== false;
}

function decorationFor(
  { line, kind, text, detail, isStale }: Mark,
  document: vscode.TextDocument,
  gap: number,
): vscode.DecorationOptions {
  const { end } = document.lineAt(line).range;
  const shown = text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
  return {
    range: new vscode.Range(end, end),
    // In a code block, the user's text is neither Markdown nor a link.
    hoverMessage: detail && !isStale ? new vscode.MarkdownString().appendCodeblock(detail, "plaintext") : undefined,
    renderOptions: {
      after: {
        contentText: `${kind === "value" ? "⇒ " : ""}${shown}`,
        color: new vscode.ThemeColor(isStale ? "disabledForeground" : COLOURS[kind]),
        fontStyle: kind === "value" ? "normal" : "italic",
        margin: `0 0 0 ${gap + 2}ch`,
      },
    },
  };
}
