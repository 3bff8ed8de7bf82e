import type * as vscode from "vscode";
import { content, VIEW_COMMANDS, type ViewState } from "./page";
import { SidePanel } from "./side-panel";

/** A run that keeps printing is redrawn only this often. */
const REDRAW_MS = 200;

/** The one view of simulation results, beside the editor. */
export class SimulationPanel implements vscode.Disposable {
  readonly #panel: SidePanel;
  #state: ViewState | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(extensionUri: vscode.Uri, onClose: () => void) {
    const commands = Object.values(VIEW_COMMANDS);
    const options = { viewType: "portwright.simulation", title: "Simulation", stylesheets: ["page.css"] };
    this.#panel = new SidePanel(extensionUri, { ...options, commands, onClose });
  }

  get otherColumn(): vscode.ViewColumn {
    return this.#panel.otherColumn;
  }

  show(state: ViewState): void {
    this.#panel.reveal();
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
    this.#panel.dispose();
  }

  #draw(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#state) this.#panel.draw(content(this.#state));
  }
}
