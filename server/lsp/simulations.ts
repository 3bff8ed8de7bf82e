import {
  type CancellationToken,
  type Connection,
  DiagnosticSeverity,
  LSPErrorCodes,
  ResponseError,
} from "vscode-languageserver/node";
import { SourceFile } from "../../runtime/report";
import { SIMULATION_OUTPUT, SIMULATION_STALE, type SimulateParams, type SimulateResult } from "../protocol";
import {
  Cancelled,
  FileError,
  GENERATED_SCENARIO,
  InputError,
  messageOf,
  moduleFor,
  prepareSimulation,
  type Simulation,
  type SimulationChoice,
  type Simulator,
  scenarioBeside,
  unsuppressed,
  type Workspace,
} from "../workspace";
import { type DiagnosticBoard, type FileDiagnostic, SOURCE } from "./diagnostics";
import { nameOf, pathOf, rangeOf, type Uris } from "./places";
import { MAX_OUTPUT_CHARACTERS, presentSimulation } from "./simulation-result";

const OWNER = "simulation";
const SIMULATION_SOURCE = `${SOURCE} simulation`;

/** Runs simulations for the client. The last run's faults stand as diagnostics until something that it read changes. */
export class Simulations {
  #last: { readonly run: number; readonly texts: ReadonlyMap<string, string> } | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly workspace: Workspace,
    private readonly simulator: Simulator,
    private readonly board: DiagnosticBoard,
    private readonly uris: Uris,
    private readonly isScript: (path: string) => boolean,
  ) {}

  async run(params: SimulateParams, token: CancellationToken): Promise<SimulateResult> {
    const cancellation = new AbortController();
    const subscription = token.onCancellationRequested(() => cancellation.abort());
    if (token.isCancellationRequested) cancellation.abort();
    try {
      return await this.#run(params, cancellation.signal);
    } catch (error) {
      if (error instanceof Cancelled)
        throw new ResponseError(LSPErrorCodes.RequestCancelled, "The simulation was cancelled.");
      const subject = error instanceof FileError ? `${nameOf(error.file)}${error.line ? `:${error.line}` : ""}: ` : "";
      const message = error instanceof InputError ? subject + error.message : `internal error: ${messageOf(error)}`;
      throw new ResponseError(LSPErrorCodes.RequestFailed, message);
    } finally {
      subscription.dispose();
    }
  }

  /** A file's text may have changed. */
  edited(path: string): void {
    const last = this.#last;
    if (!last?.texts.has(path) || last.texts.get(path) === this.workspace.documents.tryRead(path)) return;
    this.#last = undefined;
    this.board.withdraw(OWNER);
    void this.connection.sendNotification(SIMULATION_STALE, { run: last.run });
  }

  async #run(params: SimulateParams, signal: AbortSignal): Promise<SimulateResult> {
    const { workspace, connection } = this;
    const { run } = params;
    const choice = this.#choose(params);
    const job = prepareSimulation(workspace, choice);
    const subject = choice.files[0] ?? "";
    const subjectText = workspace.documents.read(subject);
    this.#last = undefined;
    this.board.withdraw(OWNER);

    let room = MAX_OUTPUT_CHARACTERS;
    const onOutput = (_stream: string, text: string): void => {
      if (room > 0) void connection.sendNotification(SIMULATION_OUTPUT, { run, text: text.slice(0, room) });
      room -= text.length;
    };
    const simulation = await this.simulator.run(job, { onOutput, signal });

    // The worker saw only the selection, where the file has its whole text.
    const texts = new Map([...simulation.read, [subject, subjectText]]);
    const stale = [...texts].some(([path, text]) => workspace.documents.tryRead(path) !== text);
    const findings = unsuppressed(workspace, simulation);
    if (!stale) {
      this.#last = { run, texts };
      this.board.post(OWNER, this.#diagnostics({ ...simulation, diagnostics: findings }));
    }
    const { python } = workspace.contextOf(subject).settings;
    return { ...presentSimulation(simulation, findings, this.uris), subject: nameOf(subject), python, stale };
  }

  #choose({ uri, selection, lastSource }: SimulateParams): SimulationChoice {
    const { workspace } = this;
    const path = pathOf(uri);
    if (this.isScript(path)) {
      const source = moduleFor(workspace, path) ?? (lastSource && pathOf(lastSource));
      if (!source)
        throw new FileError(path, "imports no C module of this workspace; open the module's C file, then try again");
      return { files: [source], scenario: path };
    }
    if (!selection) return { files: [path], scenario: scenarioBeside(workspace, path) };
    const file = new SourceFile(path, workspace.documents.tryRead(path) ?? "");
    const [start = 0, end = 0] = [selection.start, selection.end].map(({ line, character }) =>
      file.offset(line + 1, character + 1),
    );
    if (!file.text.slice(start, end).trim()) throw new InputError("the selection is empty; select the C code to run");
    return { files: [path], selection: { start, end } };
  }

  #diagnostics({ outcome, stop, diagnostics }: Simulation): FileDiagnostic[] {
    const posted = diagnostics.flatMap((finding) => {
      // A generated scenario has no line to stand on, so the finding moves to the user's nearest.
      const at = [finding, ...finding.related].find(({ file }) => file !== GENERATED_SCENARIO);
      return at ? [this.board.fromFinding({ ...finding, ...at, message: finding.message }, SIMULATION_SOURCE)] : [];
    });
    if (outcome === "fault" || !stop?.at || stop.at.file === GENERATED_SCENARIO) return posted;
    const severity = outcome === "exception" ? DiagnosticSeverity.Error : DiagnosticSeverity.Information;
    const message = `The simulation stopped here: ${stop.message}`;
    return [
      ...posted,
      { file: stop.at.file, diagnostic: { range: rangeOf(stop.at), severity, source: SIMULATION_SOURCE, message } },
    ];
  }
}
