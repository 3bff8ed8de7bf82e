import { type CancellationToken, type Connection, DiagnosticSeverity } from "vscode-languageserver/node";
import { freeThreadedVersion } from "../../runtime/api";
import { type Aim, type Finding, isRuleId, SourceFile } from "../../runtime/report";
import {
  type FindingKey,
  type RefusedRun,
  type Run,
  type Runtime,
  SIMULATION_STALE,
  type SimulateParams,
  type SimulateResult,
} from "../protocol";
import {
  FileError,
  GENERATED_SCENARIO,
  InputError,
  moduleFor,
  prepareSimulation,
  type Simulation,
  type SimulationChoice,
  type SimulationJob,
  type Simulator,
  scenarioBeside,
  unsuppressed,
  type Workspace,
} from "../workspace";
import { answer } from "./answer";
import { type DiagnosticBoard, type FileDiagnostic, SOURCE } from "./diagnostics";
import { nameOf, offsetOf, pathOf, rangeOf, type Uris } from "./places";
import { reporter } from "./simulation-progress";
import { presentReproduction, presentSimulation } from "./simulation-result";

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
    private readonly findingsOf: (path: string) => readonly Finding[],
  ) {}

  run(params: SimulateParams, token: CancellationToken): Promise<SimulateResult> {
    return answer(token, (signal) => this.#run(params, signal));
  }

  /** The scenario that would be made from a file's module. */
  generate(uri: string, token: CancellationToken): Promise<string> {
    return answer(token, async (signal) => {
      const job = prepareSimulation(this.workspace, { files: [pathOf(uri)], scriptOnly: true });
      return (await this.simulator.run(job, { signal })).scenario?.text ?? "";
    });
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
    const { workspace, uris } = this;
    const { run, seed = 0, failEach } = params;
    const choice = { ...this.#choose(params), seed, failEach, holders: true };
    const [first = "cpython", ...rest] = params.runtimes ?? [];
    // All are prepared at once, so that every runtime is given the same text.
    const job = prepareSimulation(workspace, { ...choice, runtime: first });
    const laterJobs = rest.map((runtime) => this.#prepareOrRefuse(choice, runtime));
    const subject = choice.files[0] ?? "";
    const subjectText = workspace.documents.read(subject);
    const { python } = workspace.contextOf(subject).configuration;
    this.#last = undefined;
    this.board.withdraw(OWNER);

    const simulations: Simulation[] = [];
    const simulate = async (each: SimulationJob): Promise<Simulation> => {
      const stage = { runtime: each.runtime, index: simulations.length, count: rest.length + 1 };
      const whole = await this.simulator.run(each, { ...reporter(this.connection, run, stage), signal });
      const simulation = { ...whole, diagnostics: unsuppressed(workspace, whole) };
      simulations.push(simulation);
      return simulation;
    };
    const present = (simulation: Simulation): Run => ({
      ...presentSimulation(simulation, uris),
      python: simulation.runtime === "free-threaded" ? freeThreadedVersion(python) : python,
      seed,
      failures: failEach ? (simulation.exploration?.failures ?? 0) : undefined,
    });
    const main = await simulate(job);
    const others: (Run | RefusedRun)[] = [];
    for (const later of laterJobs) others.push("refused" in later ? later : present(await simulate(later)));

    // The worker saw only the selection, where the file has its whole text.
    const texts = new Map([...simulations.flatMap(({ read }) => [...read]), [subject, subjectText]]);
    const stale = [...texts].some(([path, text]) => workspace.documents.tryRead(path) !== text);
    if (!stale) {
      this.#last = { run, texts };
      this.board.post(
        OWNER,
        simulations.flatMap((simulation) => this.#diagnostics(simulation)),
      );
    }
    return {
      ...present(main),
      subject: nameOf(subject),
      source: uris.of(subject),
      others: others.length > 0 ? others : undefined,
      reproduction: choice.aim && presentReproduction(main, choice.aim, uris),
      stale,
    };
  }

  #prepareOrRefuse(choice: SimulationChoice, runtime: Runtime): SimulationJob | RefusedRun {
    try {
      return prepareSimulation(this.workspace, { ...choice, runtime });
    } catch (error) {
      if (error instanceof InputError) return { runtime, refused: error.message };
      throw error;
    }
  }

  #choose({ uri, selection, focus, finding, lastSource }: SimulateParams): SimulationChoice {
    const { workspace } = this;
    const path = pathOf(uri);
    if (this.isScript(path)) {
      const source = moduleFor(workspace, path) ?? (lastSource && pathOf(lastSource));
      if (!source)
        throw new FileError(path, "imports no C module of this workspace; open the module's C file, then try again");
      return { files: [source], scenario: path };
    }
    if (focus) return { files: [path], focus };
    if (finding) return { files: [path], scenario: scenarioBeside(workspace, path), aim: this.#aimAt(path, finding) };
    if (!selection) return { files: [path], scenario: scenarioBeside(workspace, path) };
    const file = new SourceFile(path, workspace.documents.tryRead(path) ?? "");
    const [start, end] = [offsetOf(file, selection.start), offsetOf(file, selection.end)];
    if (!file.text.slice(start, end).trim()) throw new InputError("the selection is empty; select the C code to run");
    return { files: [path], selection: { start, end } };
  }

  /** After an edit the finding may have moved, or gone; it is then still worth seeing that it does not happen. */
  #aimAt(file: string, { rule, range, function: name }: FindingKey): Aim {
    if (!isRuleId(rule)) throw new InputError(`\`${rule}\` is not a rule`);
    const line = range.start.line + 1;
    const [nearest] = this.findingsOf(file)
      .filter((each) => each.file === file && each.rule === rule && each.function === name)
      .sort((one, other) => Math.abs(one.line - line) - Math.abs(other.line - line));
    return { rule, file, line: nearest?.line ?? line, function: name, related: nearest?.related };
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
