import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { content, shell, VIEW_COMMANDS, type ViewState } from "./page";

/** A run that keeps printing is redrawn only this often. */
const REDRAW_MS = 200;

/** The one view of simulation results, beside the editor. */
export class SimulationPanel implements vscode.Disposable {
  readonly #assets: vscode.Uri;
  #panel: vscode.WebviewPanel | undefined;
  #state: ViewState | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    extensionUri: vscode.Uri,
    private readonly onClose: () => void,
  ) {
    this.#assets = vscode.Uri.joinPath(extensionUri, "client", "view");
  }

  /** Where a file can be opened without hiding the view. */
  get otherColumn(): vscode.ViewColumn {
    return this.#panel?.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One;
  }

  /** Brings the view forward, and leaves the keyboard where it is. */
  show(state: ViewState): void {
    if (this.#panel) this.#panel.reveal(undefined, true);
    else this.#panel = this.#create();
    this.#state = state;
    this.#draw();
  }

  /** Changes the view if it is open. */
  update(state: ViewState): void {
    this.#state = state;
    if (state.kind === "running") this.#timer ??= setTimeout(() => this.#draw(), REDRAW_MS);
    else this.#draw();
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.#panel?.dispose();
  }

  #create(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "portwright.simulation",
      "Simulation",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      {
        enableScripts: true,
        enableForms: false,
        enableCommandUris: Object.values(VIEW_COMMANDS),
        enableFindWidget: true,
        localResourceRoots: [this.#assets],
      },
    );
    const { webview } = panel;
    const stylesheet = webview.asWebviewUri(vscode.Uri.joinPath(this.#assets, "page.css")).toString();
    webview.html = shell({ stylesheet, cspSource: webview.cspSource, nonce: randomUUID() });
    webview.onDidReceiveMessage(() => this.#draw());
    panel.onDidDispose(() => {
      this.#panel = undefined;
      this.onClose();
    });
    return panel;
  }

  #draw(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#state) void this.#panel?.webview.postMessage(content(this.#state));
  }
}
