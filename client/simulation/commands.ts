import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import {
  FINDING_COMMANDS,
  type FindingKey,
  type Focus,
  GENERATED_SCENARIO_URI,
  SIMULATION_RUNTIMES,
  type SimulateOptions,
  type SimulateResult,
} from "../../server/protocol";
import { runFindingAction } from "../findings";
import { isC, refuse } from "../places";
import { VIEW_COMMANDS } from "../results/parts";
import { chooseSubject } from "../subjects";
import { Scenarios } from "./scenarios";
import { SimulationSession } from "./session";

/** Each takes a URI and a `Focus`, as from a code lens, or works on the active editor. */
export const COMMANDS = {
  file: "portwright.simulateFile",
  function: "portwright.simulateFunction",
  type: "portwright.simulateType",
  failures: "portwright.simulateWithFailures",
  runtimes: "portwright.simulateOnAllRuntimes",
} as const;

type Answer = Promise<SimulateResult | undefined>;

/** The commands that start and stop a simulation: they work out what the user means to run. */
export class SimulationCommands implements vscode.Disposable {
  readonly #session: SimulationSession;
  readonly #scenarios: Scenarios;
  readonly #disposable: vscode.Disposable;
  #lastSource: vscode.Uri | undefined;

  constructor(
    private readonly client: LanguageClient,
    extensionUri: vscode.Uri,
  ) {
    const session = new SimulationSession(client, extensionUri);
    const scenarios = new Scenarios(client);
    this.#session = session;
    this.#scenarios = scenarios;
    const noteSource = (editor: vscode.TextEditor | undefined): void => {
      if (isC(editor?.document)) this.#lastSource = editor.document.uri;
    };
    noteSource(vscode.window.activeTextEditor);
    const { registerCommand } = vscode.commands;
    const simulating = (command: string, options: SimulateOptions): vscode.Disposable =>
      registerCommand(command, (uri?: unknown, focus?: unknown) => this.#simulate(uri, asFocus(focus), options));
    this.#disposable = vscode.Disposable.from(
      session,
      scenarios,
      session.onDidFinish((result) => scenarios.note(result)),
      vscode.window.onDidChangeActiveTextEditor(noteSource),
      simulating(COMMANDS.file, {}),
      simulating(COMMANDS.failures, { failEach: true }),
      simulating(COMMANDS.runtimes, { runtimes: SIMULATION_RUNTIMES }),
      ...(["function", "type"] as const).map((kind) =>
        registerCommand(COMMANDS[kind], (uri?: unknown, focus?: unknown) =>
          asFocus(focus) ? this.#simulate(uri, asFocus(focus), {}) : this.#simulateAtCursor(kind),
        ),
      ),
      registerCommand("portwright.simulateSelection", () => this.#simulateSelection()),
      registerCommand(FINDING_COMMANDS.simulate, (uri?: string, finding?: FindingKey) =>
        uri && finding
          ? session.start({ uri, finding })
          : runFindingAction(
              FINDING_COMMANDS.simulate,
              "Put the cursor on a finding that a run can show. Most porting findings are correct code today.",
            ),
      ),
      registerCommand("portwright.openScenario", () => {
        const document = vscode.window.activeTextEditor?.document;
        return isC(document)
          ? scenarios.editFor(document.uri)
          : refuse("Open a module's C file to make a scenario from it.");
      }),
      registerCommand(VIEW_COMMANDS.editScenario, () => scenarios.editLast(session.panel.otherColumn)),
      registerCommand(VIEW_COMMANDS.again, (options?: SimulateOptions) => session.again(options)),
      registerCommand(VIEW_COMMANDS.cancel, () => session.cancel()),
    );
  }

  dispose(): void {
    this.#disposable.dispose();
  }

  async #simulate(chosen: unknown, focus: Focus | undefined, options: SimulateOptions): Answer {
    const { asUri } = this.client.code2ProtocolConverter;
    const document =
      chosen instanceof vscode.Uri
        ? await vscode.workspace.openTextDocument(chosen)
        : vscode.window.activeTextEditor?.document;
    // With the results view or its scenario in front, the user means "again".
    if (this.#session.last && (!document || asUri(document.uri) === GENERATED_SCENARIO_URI))
      return this.#session.again(options);
    if (!document || (document.languageId !== "python" && !isC(document))) {
      return refuse(
        "Open a C file, an .hpy snippet or a Python scenario to simulate. In an untitled file, set the language first.",
      );
    }
    const source = this.#scenarios.sourceOf(document) ?? this.#lastSource;
    return this.#session.start({ uri: asUri(document.uri), lastSource: source && asUri(source), focus, ...options });
  }

  async #simulateAtCursor(kind: "function" | "type"): Answer {
    const editor = vscode.window.activeTextEditor;
    if (!isC(editor?.document)) return refuse(`Open a C file, and put the cursor in the ${kind} to simulate.`);
    const name = await chooseSubject(this.client, editor, kind);
    if (name === undefined) return undefined;
    return this.#simulate(editor.document.uri, kind === "type" ? { type: name } : { function: name }, {});
  }

  async #simulateSelection(): Answer {
    const editor = vscode.window.activeTextEditor;
    if (!isC(editor?.document) || editor.selection.isEmpty) return refuse("Select the C code to simulate.");
    const { asUri, asRange } = this.client.code2ProtocolConverter;
    return this.#session.start({ uri: asUri(editor.document.uri), selection: asRange(editor.selection) });
  }
}

/** A menu passes arguments of its own after the URI. */
function asFocus(argument: unknown): Focus | undefined {
  const isFocus = typeof argument === "object" && argument !== null && ("function" in argument || "type" in argument);
  return isFocus ? (argument as Focus) : undefined;
}
