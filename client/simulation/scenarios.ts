import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { messageOf } from "../../runtime/report";
import { GENERATE_SCENARIO, GENERATED_SCENARIO_URI, type SimulateResult } from "../../server/protocol";
import { inert } from "../text";

/** The generated scenario: read-only as it last ran, or as a copy for the user to edit and keep. */
export class Scenarios implements vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<vscode.Uri>();
  readonly #provider = vscode.workspace.registerTextDocumentContentProvider(
    vscode.Uri.parse(GENERATED_SCENARIO_URI).scheme,
    {
      onDidChange: this.#changed.event,
      provideTextDocumentContent: () => this.#last?.text ?? "",
    },
  );
  /** An unsaved copy is in no folder yet, so only this says which C file it is for. */
  readonly #sources = new WeakMap<vscode.TextDocument, vscode.Uri>();
  #last: { readonly source: vscode.Uri; readonly text: string } | undefined;

  constructor(private readonly client: LanguageClient) {}

  dispose(): void {
    this.#provider.dispose();
    this.#changed.dispose();
  }

  note({ source, scenario }: SimulateResult): void {
    if (scenario?.text === undefined) return;
    this.#last = { source: this.client.protocol2CodeConverter.asUri(source), text: scenario.text };
    this.#changed.fire(vscode.Uri.parse(GENERATED_SCENARIO_URI));
  }

  sourceOf(document: vscode.TextDocument): vscode.Uri | undefined {
    return this.#sources.get(document);
  }

  async editLast(column: vscode.ViewColumn): Promise<void> {
    if (this.#last) await this.#edit(this.#last.source, this.#last.text, column);
  }

  async editFor(source: vscode.Uri): Promise<void> {
    try {
      const uri = this.client.code2ProtocolConverter.asUri(source);
      await this.#edit(source, await this.client.sendRequest<string>(GENERATE_SCENARIO, { uri }));
    } catch (error) {
      void vscode.window.showErrorMessage(`No scenario could be made: ${inert(messageOf(error))}`);
    }
  }

  /** Nothing is written until the user saves. A scenario that is already there is never replaced. */
  async #edit(source: vscode.Uri, text: string, column?: vscode.ViewColumn): Promise<void> {
    const home = source.with({ path: source.path.replace(/(\.\w+)?$/, ".scenario.py") });
    const draft = home.with({ scheme: "untitled" });
    const isTaken =
      source.scheme === "untitled" ||
      vscode.workspace.textDocuments.some(({ uri }) => uri.scheme === "untitled" && uri.path === draft.path) ||
      (await vscode.workspace.fs.stat(home).then(
        () => true,
        () => false,
      ));
    const document = await (isTaken
      ? vscode.workspace.openTextDocument({ language: "python" })
      : vscode.workspace.openTextDocument(draft));
    this.#sources.set(document, source);
    const editor = await vscode.window.showTextDocument(document, column);
    await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), text));
    // The helpers come first, and the module's own steps are what there is to edit.
    const start = document.positionAt(Math.max(text.search(/^(import \w+ as module|module = )/m), 0));
    editor.selection = new vscode.Selection(start, start);
    editor.revealRange(editor.selection, vscode.TextEditorRevealType.AtTop);
  }
}
