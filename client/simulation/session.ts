import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { messageOf } from "../../runtime/report";
import {
  SIMULATE,
  SIMULATION_OUTPUT,
  SIMULATION_PROGRESS,
  SIMULATION_STALE,
  type SimulateOptions,
  type SimulateParams,
  type SimulateResult,
  type SimulationOutput,
  type SimulationProgress,
  type SimulationStale,
} from "../../server/protocol";
import { fileName } from "../places";
import type { ViewState } from "../results/state";
import { inert, plain } from "../text";
import { SimulationPanel } from "./panel";

/** A run that ends sooner than this goes straight to its result, with no flash of "running". */
const PATIENCE_MS = 300;

export type Request = Omit<SimulateParams, "run">;

interface Run {
  readonly request: Request;
  readonly cancellation: vscode.CancellationTokenSource;
  state: ViewState;
  report?: (progress: SimulationProgress) => void;
}

/** Runs one simulation at a time, and keeps the view in step with it. */
export class SimulationSession implements vscode.Disposable {
  readonly panel: SimulationPanel;
  readonly #finished = new vscode.EventEmitter<SimulateResult>();
  readonly onDidFinish = this.#finished.event;
  readonly #disposable: vscode.Disposable;
  #run: Run | undefined;

  constructor(
    private readonly client: LanguageClient,
    extensionUri: vscode.Uri,
  ) {
    this.panel = new SimulationPanel(client, extensionUri, () => this.cancel());
    this.#disposable = vscode.Disposable.from(
      this.panel,
      this.#finished,
      client.onNotification(SIMULATION_OUTPUT, ({ run, text }: SimulationOutput) =>
        this.#update(run, (state) => (state.kind === "running" ? { ...state, output: state.output + text } : state)),
      ),
      client.onNotification(SIMULATION_PROGRESS, (progress: SimulationProgress) => {
        this.#update(progress.run, (state) => (state.kind === "running" ? { ...state, progress } : state));
        if (progress.run === this.#run?.state.id) this.#run.report?.(progress);
      }),
      client.onNotification(SIMULATION_STALE, ({ run }: SimulationStale) =>
        this.#update(run, (state) =>
          state.kind === "finished" ? { ...state, result: { ...state.result, stale: true } } : state,
        ),
      ),
    );
  }

  get last(): Request | undefined {
    return this.#run?.request;
  }

  dispose(): void {
    this.cancel();
    this.#disposable.dispose();
  }

  cancel(): void {
    this.#run?.cancellation.cancel();
  }

  async again(options: SimulateOptions = {}): Promise<SimulateResult | undefined> {
    if (!this.#run) return undefined;
    // A search for a finding picks its own runtimes and failures, so asking for those is asking for a plain run.
    const { finding, ...plain } = this.#run.request;
    const isPlain = options.runtimes !== undefined || options.failEach !== undefined;
    return this.start({ ...plain, ...options, finding: isPlain ? undefined : finding });
  }

  /** Resolves to nothing if the run was cancelled or could not be made; the view says which. */
  async start(request: Request): Promise<SimulateResult | undefined> {
    this.cancel();
    const id = (this.#run?.state.id ?? 0) + 1;
    const title = titleOf(request, fileName(vscode.Uri.parse(request.uri)));
    const cancellation = new vscode.CancellationTokenSource();
    const run: Run = { request, cancellation, state: { id, kind: "running", title, output: "" } };
    this.#run = run;

    const answer = this.client.sendRequest<SimulateResult>(SIMULATE, { ...request, run: id }, cancellation.token);
    const timer = setTimeout(() => this.#showProgress(run, answer), PATIENCE_MS);
    try {
      const result = await answer;
      this.#finish(run, { id, kind: "finished", title: titleOf(request, result.subject), result });
      return result;
    } catch (error) {
      const output = run.state.kind === "running" ? run.state.output : "";
      this.#finish(
        run,
        cancellation.token.isCancellationRequested
          ? { id, kind: "cancelled", title, output }
          : { id, kind: "failed", title, message: messageOf(error) },
      );
      return undefined;
    } finally {
      clearTimeout(timer);
    }
  }

  #showProgress(run: Run, answer: Promise<unknown>): void {
    if (run !== this.#run) return;
    this.panel.show(run.state);
    const options = {
      location: vscode.ProgressLocation.Notification,
      title: `Simulating ${inert(run.state.title)}`,
      cancellable: true,
    };
    void vscode.window.withProgress(options, async (bar, token) => {
      token.onCancellationRequested(() => run.cancellation.cancel());
      let shown = 0;
      run.report = ({ message, fraction = shown }) => {
        // The total grows as a sweep finds more to try, and the bar cannot go back.
        bar.report({ message: inert(plain(message)), increment: Math.max(fraction - shown, 0) * 100 });
        shown = Math.max(shown, fraction);
      };
      await Promise.allSettled([answer]);
    });
  }

  #finish(run: Run, state: ViewState): void {
    if (run !== this.#run) return;
    run.state = state;
    if (state.kind === "finished") this.#finished.fire(state.result);
    // Closing the view cancels the run, and must not bring the view back.
    if (state.kind === "cancelled") this.panel.update(state);
    else this.panel.show(state);
  }

  #update(id: number, change: (state: ViewState) => ViewState): void {
    const run = this.#run;
    if (run?.state.id !== id) return;
    run.state = change(run.state);
    this.panel.update(run.state);
  }
}

function titleOf({ selection, focus, finding }: Request, file: string): string {
  if (selection) return `the selection in ${file}`;
  if (finding) return `${finding.rule} in ${file}`;
  if (!focus) return file;
  return "function" in focus ? `${focus.function} in ${file}` : `the life cycle of ${focus.type}`;
}
