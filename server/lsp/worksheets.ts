import { type CancellationToken, LSPErrorCodes, ResponseError } from "vscode-languageserver/node";
import { messageOf } from "../../runtime/report";
import type { WorksheetParams, WorksheetResult } from "../protocol/worksheet";
import { Cancelled, InputError, prepareSimulation, Simulator, unsuppressed, type Workspace } from "../workspace";
import { type DiagnosticBoard, SOURCE } from "./diagnostics";
import { pathOf } from "./places";
import { worksheetLines } from "./worksheet-lines";

const WORKSHEET_SOURCE = `${SOURCE} worksheet`;

/** A tenth of an ordinary run's, as a loop that is half typed often has no end. */
const STEP_LIMIT = 25_000_000;

/** To stop a run costs its warm worker, so one that is no longer wanted gets this long to end by itself. */
const GRACE_MS = 1000;

/** Evaluates worksheets one at a time, in a worker of their own, so that they never wait for a long simulation. */
export class Worksheets {
  readonly #simulator: Simulator;
  #last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly workspace: Workspace,
    private readonly board: DiagnosticBoard,
    private readonly versionOf: (path: string) => number | undefined,
    dist: string,
  ) {
    this.#simulator = new Simulator(dist);
  }

  evaluate({ uri }: WorksheetParams, token: CancellationToken): Promise<WorksheetResult> {
    const result = this.#last.then(() => this.#evaluate(pathOf(uri), token));
    this.#last = result.catch(() => undefined);
    return result;
  }

  /** A document was edited or closed, so what its last run found no longer stands. */
  edited(path: string): void {
    this.board.withdraw(ownerOf(path));
  }

  dispose(): Promise<void> {
    return this.#simulator.dispose();
  }

  async #evaluate(path: string, token: CancellationToken): Promise<WorksheetResult> {
    const { workspace, board } = this;
    const abort = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const subscription = token.onCancellationRequested(() => {
      timer = setTimeout(() => abort.abort(), GRACE_MS);
    });
    const version = this.versionOf(path);
    try {
      if (token.isCancellationRequested) throw new Cancelled();
      if (version === undefined) throw new InputError("the worksheet is not open");
      const selection = { start: 0, end: workspace.documents.read(path).length };
      const job = prepareSimulation(workspace, { files: [path], selection, steps: STEP_LIMIT });
      const simulation = await this.#simulator.run(job, { signal: abort.signal });
      if (token.isCancellationRequested) throw new Cancelled();
      const findings = unsuppressed(workspace, simulation).filter(({ file }) => file !== "");
      if (this.versionOf(path) === version)
        board.post(
          ownerOf(path),
          findings.map((finding) => board.fromFinding(finding, WORKSHEET_SOURCE)),
        );
      return { version, ...worksheetLines(path, { ...simulation, diagnostics: findings }) };
    } catch (error) {
      if (error instanceof Cancelled)
        throw new ResponseError(LSPErrorCodes.RequestCancelled, "The evaluation was cancelled.");
      const message = error instanceof InputError ? error.message : `internal error: ${messageOf(error)}`;
      throw new ResponseError(LSPErrorCodes.RequestFailed, message);
    } finally {
      clearTimeout(timer);
      subscription.dispose();
    }
  }
}

function ownerOf(path: string): string {
  return `worksheet ${path}`;
}
