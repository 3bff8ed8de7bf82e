import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { LAYOUT, type LayoutParams, type LayoutResult, type Place } from "../../server/protocol";
import { C_LANGUAGES, fileName, isC, reveal } from "../places";
import { onSettingsChange } from "../settings";
import { inert } from "../text";
import { SidePanel } from "../view/side-panel";
import { LAYOUT_COMMANDS, type LayoutChoice, layoutPage } from "./page";

const SHOW_LAYOUT = "portwright.showLayout";
/** Each drawing models the whole file, so it waits for a pause in the typing. */
const REDRAW_DELAY_MS = 150;

/** *Show Layout*, its view beside the editor, and a code lens on each type. */
export class LayoutView implements vscode.Disposable, vscode.CodeLensProvider {
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.#changed.event;
  readonly #panel: SidePanel;
  readonly #subscriptions: readonly vscode.Disposable[];
  #uri: vscode.Uri | undefined;
  #choice: LayoutChoice = { form: "written" };
  #timer: NodeJS.Timeout | undefined;
  #drawings = 0;

  constructor(
    private readonly client: LanguageClient,
    extensionUri: vscode.Uri,
  ) {
    this.#panel = new SidePanel(extensionUri, {
      viewType: "portwright.layout",
      title: "Layout",
      icon: "symbol-structure",
      stylesheets: ["page.css", "layout.css"],
      commands: Object.values(LAYOUT_COMMANDS),
      onClose: () => {
        this.#choice = { form: "written" };
      },
    });
    const { commands, languages, workspace } = vscode;
    this.#subscriptions = [
      commands.registerCommand(SHOW_LAYOUT, (uri?: vscode.Uri, type?: unknown) =>
        this.#show(uri, typeof type === "string" ? type : undefined),
      ),
      commands.registerCommand(LAYOUT_COMMANDS.choose, (choice: LayoutChoice) => {
        this.#choice = choice;
        return this.#draw();
      }),
      commands.registerCommand(LAYOUT_COMMANDS.reveal, (place: Place) =>
        reveal(client, place, { viewColumn: this.#panel.otherColumn }),
      ),
      languages.registerCodeLensProvider(C_LANGUAGES, this),
      this.#changed,
      onSettingsChange(() => {
        this.#changed.fire();
        if (this.#panel.isOpen) void this.#draw();
      }),
      // A struct may be in any header, so every edit of C counts.
      workspace.onDidChangeTextDocument(({ document }) => {
        if (!this.#panel.isOpen || !isC(document)) return;
        clearTimeout(this.#timer);
        this.#timer = setTimeout(() => void this.#draw(), REDRAW_DELAY_MS);
      }),
    ];
  }

  async provideCodeLenses({ uri }: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    if (!vscode.workspace.getConfiguration("portwright", uri).get("codeLens")) return [];
    const own = this.client.code2ProtocolConverter.asUri(uri);
    const result = await this.#request({ uri: own });
    return (result?.types ?? []).flatMap(({ name, basicsize, at }) => {
      if (at?.uri !== own) return [];
      const title = inert(`Layout of ${name}${basicsize === null ? "" : `: ${basicsize} bytes`}`);
      const range = this.client.protocol2CodeConverter.asRange(at.range);
      return [new vscode.CodeLens(range, { title, command: SHOW_LAYOUT, arguments: [uri, name] })];
    });
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.#panel.dispose();
    for (const subscription of this.#subscriptions) subscription.dispose();
  }

  #request(params: LayoutParams): Promise<LayoutResult<Place> | null> {
    return this.client.sendRequest(LAYOUT, params);
  }

  async #show(uri: vscode.Uri | undefined, type: string | undefined): Promise<void> {
    const document = vscode.window.activeTextEditor?.document;
    const target = uri ?? (isC(document) ? document.uri : undefined);
    if (!target) {
      void vscode.window.showInformationMessage("Open a C file or a snippet to see the layout of its types.");
      return;
    }
    this.#uri = target;
    this.#choice = { ...this.#choice, type };
    this.#panel.reveal();
    await this.#draw();
  }

  async #draw(): Promise<void> {
    const [uri, choice, drawing] = [this.#uri, this.#choice, ++this.#drawings];
    if (!uri) return;
    const result = await this.#request({
      uri: this.client.code2ProtocolConverter.asUri(uri),
      python: choice.python,
      form: choice.form,
    });
    if (drawing === this.#drawings) this.#panel.draw(layoutPage(fileName(uri), result, choice));
  }
}
