import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { shell } from "./shell";

export interface SidePanelOptions {
  readonly viewType: string;
  readonly title: string;
  /** Files in client/view. */
  readonly stylesheets: readonly string[];
  /** The only commands that its links may run. */
  readonly commands: readonly string[];
  readonly onClose: () => void;
}

/** A webview beside the editor, which shows the markup that it was last given. */
export class SidePanel implements vscode.Disposable {
  #panel: vscode.WebviewPanel | undefined;
  #markup = "";

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly options: SidePanelOptions,
  ) {}

  get isOpen(): boolean {
    return this.#panel !== undefined;
  }

  /** Where a file can be opened without hiding the view. */
  get otherColumn(): vscode.ViewColumn {
    return this.#panel?.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One;
  }

  /** Brings the view forward, and leaves the keyboard where it is. */
  reveal(): void {
    if (this.#panel) this.#panel.reveal(undefined, true);
    else this.#panel = this.#create();
  }

  draw(markup: string): void {
    this.#markup = markup;
    void this.#panel?.webview.postMessage(markup);
  }

  dispose(): void {
    this.#panel?.dispose();
  }

  #create(): vscode.WebviewPanel {
    const { viewType, title, commands, onClose } = this.options;
    const assets = vscode.Uri.joinPath(this.extensionUri, "client", "view");
    const panel = vscode.window.createWebviewPanel(
      viewType,
      title,
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      {
        enableScripts: true,
        enableForms: false,
        enableCommandUris: commands,
        enableFindWidget: true,
        localResourceRoots: [assets],
      },
    );
    const { webview } = panel;
    const stylesheets = this.options.stylesheets.map((name) =>
      webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString(),
    );
    webview.html = shell({ stylesheets, cspSource: webview.cspSource, nonce: randomUUID() });
    webview.onDidReceiveMessage(() => this.draw(this.#markup));
    panel.onDidDispose(() => {
      this.#panel = undefined;
      onClose();
    });
    return panel;
  }
}
