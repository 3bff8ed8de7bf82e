import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import {
  GENERATED_SCENARIO_URI,
  type Place,
  SIMULATE,
  SIMULATION_OUTPUT,
  SIMULATION_STALE,
  type SimulateParams,
  type SimulateResult,
  type SimulationOutput,
  type SimulationStale,
} from "../server/protocol";
import { inert } from "./text";
import { VIEW_COMMANDS, type ViewState } from "./view/page";
import { SimulationPanel } from "./view/panel";

const C_LANGUAGES = ["c", "cpp", "hpy"];

/** A run that ends sooner than this goes straight to its result, with no flash of "running". */
const PATIENCE_MS = 300;

type Subject = Omit<SimulateParams, "run">;

interface Run {
  readonly id: number;
  readonly subject: Subject;
  readonly cancellation: vscode.CancellationTokenSource;
  state: ViewState;
}

/** The commands that start, stop and browse a simulation. One runs at a time. */
export class SimulationCommands implements vscode.Disposable {
  readonly #panel: SimulationPanel;
  readonly #scenarioChanged = new vscode.EventEmitter<vscode.Uri>();
  readonly #disposable: vscode.Disposable;
  #run: Run | undefined;
  #generatedScenario = "";
  #lastSource: vscode.Uri | undefined;

  constructor(
    private readonly client: LanguageClient,
    extensionUri: vscode.Uri,
  ) {
    this.#panel = new SimulationPanel(extensionUri, () => this.#run?.cancellation.cancel());
    const noteSource = (editor: vscode.TextEditor | undefined): void => {
      if (editor && C_LANGUAGES.includes(editor.document.languageId)) this.#lastSource = editor.document.uri;
    };
    noteSource(vscode.window.activeTextEditor);
    const { registerCommand } = vscode.commands;
    this.#disposable = vscode.Disposable.from(
      this.#panel,
      this.#scenarioChanged,
      vscode.window.onDidChangeActiveTextEditor(noteSource),
      registerCommand("portwright.simulateFile", (uri?: unknown) => this.#simulateFile(uri)),
      registerCommand("portwright.simulateSelection", () => this.#simulateSelection()),
      registerCommand(VIEW_COMMANDS.again, () => this.#run && this.#start(this.#run.subject)),
      registerCommand(VIEW_COMMANDS.cancel, () => this.#run?.cancellation.cancel()),
      registerCommand(VIEW_COMMANDS.reveal, (place: Place) => this.#reveal(place)),
      vscode.workspace.registerTextDocumentContentProvider(vscode.Uri.parse(GENERATED_SCENARIO_URI).scheme, {
        onDidChange: this.#scenarioChanged.event,
        provideTextDocumentContent: () => this.#generatedScenario,
      }),
      client.onNotification(SIMULATION_OUTPUT, ({ run, text }: SimulationOutput) =>
        this.#update(run, (state) => (state.kind === "running" ? { ...state, output: state.output + text } : state)),
      ),
      client.onNotification(SIMULATION_STALE, ({ run }: SimulationStale) =>
        this.#update(run, (state) =>
          state.kind === "finished" ? { ...state, result: { ...state.result, stale: true } } : state,
        ),
      ),
    );
  }

  dispose(): void {
    this.#run?.cancellation.cancel();
    this.#disposable.dispose();
  }

  async #simulateFile(chosen: unknown): Promise<SimulateResult | undefined> {
    const document =
      chosen instanceof vscode.Uri
        ? await vscode.workspace.openTextDocument(chosen)
        : vscode.window.activeTextEditor?.document;
    // With the results view in front there is no active editor, and the user means "again".
    if (!document && this.#run) return this.#start(this.#run.subject);
    if (!document || ![...C_LANGUAGES, "python"].includes(document.languageId)) {
      return refuse(
        "Open a C file, an .hpy snippet or a Python scenario to simulate. In an untitled file, set the language first.",
      );
    }
    const { asUri } = this.client.code2ProtocolConverter;
    const lastSource = this.#lastSource && asUri(this.#lastSource);
    if (asUri(document.uri) === GENERATED_SCENARIO_URI && this.#run) return this.#start(this.#run.subject);
    return this.#start({ uri: asUri(document.uri), lastSource });
  }

  async #simulateSelection(): Promise<SimulateResult | undefined> {
    const editor = vscode.window.activeTextEditor;
    if (!editor || editor.selection.isEmpty || !C_LANGUAGES.includes(editor.document.languageId)) {
      return refuse("Select the C code to simulate.");
    }
    const { asUri, asRange } = this.client.code2ProtocolConverter;
    return this.#start({ uri: asUri(editor.document.uri), selection: asRange(editor.selection) });
  }

  async #start(subject: Subject): Promise<SimulateResult | undefined> {
    this.#run?.cancellation.cancel();
    const name = vscode.Uri.parse(subject.uri).path.split("/").at(-1) ?? "";
    const title = subject.selection ? `the selection in ${name}` : name;
    const cancellation = new vscode.CancellationTokenSource();
    const run: Run = {
      id: (this.#run?.id ?? 0) + 1,
      subject,
      cancellation,
      state: { kind: "running", title, output: "" },
    };
    this.#run = run;

    const request = this.client.sendRequest<SimulateResult>(SIMULATE, { ...subject, run: run.id }, cancellation.token);
    const timer = setTimeout(() => this.#showProgress(run, request), PATIENCE_MS);
    try {
      const result = await request;
      this.#finish(run, { kind: "finished", title: subject.selection ? title : result.subject, result });
      return result;
    } catch (error) {
      const output = run.state.kind === "running" ? run.state.output : "";
      const message = error instanceof Error ? error.message : String(error);
      this.#finish(
        run,
        cancellation.token.isCancellationRequested
          ? { kind: "cancelled", title, output }
          : { kind: "failed", title, message },
      );
      return undefined;
    } finally {
      clearTimeout(timer);
    }
  }

  #showProgress(run: Run, request: Promise<unknown>): void {
    if (run !== this.#run) return;
    this.#panel.show(run.state);
    const options = {
      location: vscode.ProgressLocation.Notification,
      title: `Simulating ${inert(run.state.title)}`,
      cancellable: true,
    };
    void vscode.window.withProgress(options, async (_progress, token) => {
      token.onCancellationRequested(() => run.cancellation.cancel());
      await Promise.allSettled([request]);
    });
  }

  #finish(run: Run, state: ViewState): void {
    if (run !== this.#run) return;
    run.state = state;
    if (state.kind === "finished" && state.result.scenario?.text !== undefined) {
      this.#generatedScenario = state.result.scenario.text;
      this.#scenarioChanged.fire(vscode.Uri.parse(GENERATED_SCENARIO_URI));
    }
    // Closing the view cancels the run, and must not bring the view back.
    if (state.kind === "cancelled") this.#panel.update(state);
    else this.#panel.show(state);
  }

  #update(id: number, change: (state: ViewState) => ViewState): void {
    const run = this.#run;
    if (run?.id !== id) return;
    run.state = change(run.state);
    this.#panel.update(run.state);
  }

  async #reveal({ uri, range }: Place): Promise<void> {
    const { asUri, asRange } = this.client.protocol2CodeConverter;
    const target = asUri(uri);
    const visible = vscode.window.visibleTextEditors.find(
      ({ document }) => document.uri.toString() === target.toString(),
    );
    const viewColumn = visible?.viewColumn ?? this.#panel.otherColumn;
    await vscode.window.showTextDocument(target, { selection: asRange(range), viewColumn });
  }
}

function refuse(message: string): undefined {
  void vscode.window.showInformationMessage(message);
  return undefined;
}
