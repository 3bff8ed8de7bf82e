import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import type { Place } from "../../server/protocol";
import { reveal } from "../places";
import { VIEW_COMMANDS } from "../results/parts";
import type { PageMessage, ViewState } from "../results/state";
import { SidePanel } from "../view/side-panel";
import { SimulationMarks } from "./marks";

/** A run that keeps printing is redrawn only this often. */
const REDRAW_MS = 200;

/** The one view of simulation results, beside the editor, and its marks in the code. */
export class SimulationPanel implements vscode.Disposable {
  readonly #panel: SidePanel<ViewState>;
  readonly #marks: SimulationMarks;
  readonly #disposable: vscode.Disposable;
  #state: ViewState | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly client: LanguageClient,
    extensionUri: vscode.Uri,
    onClose: () => void,
  ) {
    this.#marks = new SimulationMarks(client);
    this.#panel = new SidePanel(extensionUri, {
      viewType: "portwright.simulation",
      title: "Simulation",
      icon: "beaker",
      stylesheets: ["page.css", "results.css"],
      script: "results.js",
      commands: Object.values(VIEW_COMMANDS),
      onMessage: (message) => void this.#follow((message as Exclude<PageMessage, "ready">).follow),
      onClose: () => {
        this.#marks.show(undefined);
        onClose();
      },
    });
    this.#disposable = vscode.Disposable.from(
      this.#panel,
      this.#marks,
      vscode.commands.registerCommand(VIEW_COMMANDS.reveal, (place: Place) =>
        reveal(client, place, { viewColumn: this.otherColumn }),
      ),
    );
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
    this.#disposable.dispose();
  }

  #draw(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const state = this.#state;
    if (!state) return;
    this.#panel.draw(state);
    this.#marks.show(this.#panel.isOpen && state.kind === "finished" && !state.result.stale ? state.result : undefined);
  }

  /** Stepping marks the event's line in a file that is on screen. It opens none, or a held key would flicker through tabs. */
  #follow(place: Place): void {
    const { asUri, asRange } = this.client.protocol2CodeConverter;
    this.#marks.step(new vscode.Location(asUri(place.uri), asRange(place.range)));
  }
}
