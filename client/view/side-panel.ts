import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { shell } from "./shell";

export interface SidePanelOptions {
  readonly viewType: string;
  readonly title: string;
  /** A codicon, for its tab. */
  readonly icon: string;
  /** Files in client/view. */
  readonly stylesheets: readonly string[];
  /** A bundle in dist. */
  readonly script?: string;
  /** The only commands that its links may run. */
  readonly commands: readonly string[];
  readonly onClose: () => void;
  readonly onMessage?: (message: unknown) => void;
}

/** A webview beside the editor, which shows what it was last given: markup, or data for its script. */
export class SidePanel<Shown = string> implements vscode.Disposable {
  #panel: vscode.WebviewPanel | undefined;
  #shown: Shown | undefined;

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

  draw(shown: Shown): void {
    this.#shown = shown;
    void this.#panel?.webview.postMessage(shown);
  }

  dispose(): void {
    this.#panel?.dispose();
  }

  #create(): vscode.WebviewPanel {
    const { viewType, title, script, commands, onClose, onMessage } = this.options;
    const assets = vscode.Uri.joinPath(this.extensionUri, "client", "view");
    const bundles = vscode.Uri.joinPath(this.extensionUri, "dist");
    const panel = vscode.window.createWebviewPanel(
      viewType,
      title,
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      {
        enableScripts: true,
        enableForms: false,
        enableCommandUris: commands,
        enableFindWidget: true,
        localResourceRoots: [assets, bundles],
      },
    );
    panel.iconPath = new vscode.ThemeIcon(this.options.icon);
    const { webview } = panel;
    const address = (folder: vscode.Uri, name: string): string =>
      webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString();
    webview.html = shell({
      stylesheets: this.options.stylesheets.map((name) => address(assets, name)),
      script: script && address(bundles, script),
      cspSource: webview.cspSource,
      nonce: randomUUID(),
    });
    webview.onDidReceiveMessage((message) => {
      if (message !== "ready") onMessage?.(message);
      else if (this.#shown !== undefined) this.draw(this.#shown);
    });
    // VS Code does not hand the keyboard back to a page that has had it before, so the page takes it.
    panel.onDidChangeViewState(() => script && void webview.postMessage(panel.active ? "active" : "inactive"));
    panel.onDidDispose(() => {
      this.#panel = undefined;
      onClose();
    });
    return panel;
  }
}
