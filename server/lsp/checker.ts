import type { Connection } from "vscode-languageserver/node";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { type Finding, finish, messageOf, type Steps } from "../../runtime/report";
import { COVERAGE, type Coverage } from "../protocol";
import type { Check, Notice, Workspace } from "../workspace";
import { coverageOf } from "./coverage";
import type { DiagnosticBoard } from "./diagnostics";

/** Just enough to read the keystrokes that came during the last check, so that they are checked as one. */
const TYPING_DELAY_MS = 1;
/** Other documents that an edit affects wait for a pause, so that they never delay the one being typed in. */
const BACKGROUND_DELAY_MS = 300;
/** A check is made in slices of about this length, between which messages are read. */
const SLICE_MS = 10;

interface Result {
  readonly check: Check | undefined;
  /** What it read. Units are updated in place, so the check cannot itself say what its text was. */
  readonly texts: ReadonlyMap<string, string>;
}

function isDoneAfterSlice(steps: Steps<void>): boolean {
  for (const end = performance.now() + SLICE_MS; performance.now() < end; ) if (steps.next().done) return true;
  return false;
}

/** Keeps the diagnostics of the open C documents up to date. */
export class LiveChecker {
  readonly #open = new Map<string, TextDocument>();
  readonly #results = new Map<string, Result>();
  readonly #urgent = new Set<string>();
  readonly #background = new Set<string>();
  /** Requests that wait for the next check to end. */
  readonly #waiting: (() => void)[] = [];
  #timer: NodeJS.Timeout | undefined;
  #nextSlice: NodeJS.Immediate | undefined;
  #paused = true;
  /** The document that was last opened or edited. */
  #latest: string | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly workspace: Workspace,
    private readonly board: DiagnosticBoard,
    /** The client takes a large file's first diagnostics in two parts. */
    private readonly publishesEarly: boolean,
  ) {}

  /** Nothing is checked before the settings are known. */
  resume(): void {
    this.#paused = false;
    this.#schedule();
  }

  pause(): void {
    this.#paused = true;
    this.#schedule();
    this.#wake();
  }

  /** The document was opened or edited. */
  update(path: string, document: TextDocument): void {
    this.#open.set(path, document);
    this.#urgent.add(path);
    this.#latest = path;
    this.#schedule();
  }

  close(path: string): void {
    for (const collection of [this.#open, this.#results, this.#urgent, this.#background]) collection.delete(path);
    this.board.withdraw(path);
    this.#schedule();
    this.#wake();
  }

  /** Checks again the documents whose last check read other text than `path` now has, or all of them. */
  invalidate(path?: string): void {
    const text = path === undefined ? undefined : this.workspace.documents.tryRead(path);
    for (const [open, { texts }] of this.#results) {
      if (path === undefined || (texts.has(path) && texts.get(path) !== text)) this.#background.add(open);
    }
    this.#schedule();
  }

  /** As `current`, but other messages are read while the document's check is made. */
  async latest(path: string): Promise<Check | undefined> {
    while (this.#urgent.has(path) && !this.#paused) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    return this.current(path);
  }

  /** The check of a document as it stands now. */
  current(path: string): Check | undefined {
    const result = this.#results.get(path);
    const isCurrent =
      result &&
      !this.#urgent.has(path) &&
      !this.#background.has(path) &&
      [...result.texts].every(([file, text]) => this.workspace.documents.tryRead(file) === text);
    if (!isCurrent && !this.#paused && this.#open.has(path)) {
      finish(this.#check(path));
      this.#schedule();
    }
    return this.#results.get(path)?.check;
  }

  /** Drops the check that is under way, whose finished parts are kept, and starts the one that is most wanted. */
  #schedule(backgroundDelay: number = BACKGROUND_DELAY_MS): void {
    clearTimeout(this.#timer);
    clearImmediate(this.#nextSlice);
    const isTypedIn = this.#latest !== undefined && this.#urgent.has(this.#latest);
    const path = isTypedIn ? this.#latest : ([...this.#urgent].at(-1) ?? [...this.#background][0]);
    if (this.#paused || path === undefined) return;
    const isUrgent = this.#urgent.has(path);
    const steps = this.#check(path);
    const work = (): void => {
      if (isDoneAfterSlice(steps)) this.#schedule(isUrgent ? BACKGROUND_DELAY_MS : 0);
      else this.#nextSlice = setImmediate(work);
    };
    this.#timer = setTimeout(work, isUrgent ? TYPING_DELAY_MS : backgroundDelay);
  }

  #wake(): void {
    for (const resolve of this.#waiting.splice(0)) resolve();
  }

  *#check(path: string): Steps<void> {
    const document = this.#open.get(path);
    try {
      if (document) yield* this.#publish(path, document);
    } catch (error) {
      this.#results.set(path, { check: undefined, texts: new Map() });
      this.board.post(path, []);
      this.connection.console.error(`${path}: ${error instanceof Error ? error.stack : messageOf(error)}`);
    }
    this.#urgent.delete(path);
    this.#background.delete(path);
    this.#wake();
  }

  *#publish(path: string, document: TextDocument): Steps<void> {
    const { workspace, board, connection } = this;
    const notices: Notice[] = [];
    const request = { path, named: true };
    const planner = workspace.planner([request], (notice) => notices.push(notice));
    const postEarly = (findings: readonly Finding[]): void => {
      if (findings.length > 0)
        board.post(
          path,
          findings.map((finding) => board.fromFinding(finding)),
        );
    };
    // Later on, the findings that are not yet in would go and come back.
    const isFirst = !this.#results.has(path);
    const check = yield* planner.checkInSteps(request, this.publishesEarly && isFirst ? postEarly : undefined);
    this.#results.set(path, {
      check,
      texts: new Map([...(check?.files ?? [])].map(([file, { text }]) => [file, text])),
    });
    for (const { file, trace } of notices) if (trace) connection.console.error(`${file}: ${trace}`);

    const context = workspace.contextOf(path);
    const mistakes = [...context.notices, ...(check?.notices ?? [])];
    board.post(path, [
      ...(check?.findings ?? []).map((finding) => board.fromFinding(finding)),
      ...mistakes.map((notice) => board.fromNotice(notice)),
    ]);
    const coverage: Coverage = {
      uri: document.uri,
      version: document.version,
      python: context.settings.python,
      ...coverageOf(path, document.getText(), check, notices),
    };
    void connection.sendNotification(COVERAGE, coverage);
  }
}
