import {
  type CodeAction,
  CodeActionKind,
  type Connection,
  MessageType,
  type Position,
} from "vscode-languageserver/node";
import { SourceFile } from "../../runtime/report";
import { PORT, type PortScope } from "../protocol";
import { Cancelled, type Check, InputError, type Simulator, type Workspace } from "../workspace";
import { portScopesAt } from "../workspace/port";
import { type CheckedPort, portChecked } from "../workspace/port-check";
import { comparisonLines } from "../workspace/port-words";
import { inert, showMessage } from "./messages";
import { nameOf, offsetOf, type Uris } from "./places";
import { type EditWriter, editsBetween } from "./workspace-edit";

const PREVIEW_ANYWAY = "Preview anyway";

/** The port to HPy as refactorings: each is compared in the simulator, then previewed, then made as one edit. */
export class Ports {
  constructor(
    private readonly connection: Connection,
    private readonly workspace: Workspace,
    private readonly simulator: Simulator,
    private readonly edits: EditWriter,
    private readonly uris: Uris,
  ) {}

  offers(check: Check, path: string, position: Position): CodeAction[] {
    const offset = offsetOf(new SourceFile(path, check.textOf(path)), position);
    return portScopesAt(check, path, offset).map((scope) => {
      const title =
        scope.kind === "module" ? "Port the module to HPy" : `Port this ${scope.kind} to HPy (${scope.name})`;
      return {
        title,
        kind: CodeActionKind.RefactorRewrite,
        command: { title, command: PORT, arguments: [this.uris.of(path), scope] },
      };
    });
  }

  async apply(check: Check, path: string, scope: PortScope): Promise<void> {
    const { connection } = this;
    const { documents } = this.workspace;
    const original = [...check.files].map(([file, { text }]) => [file, text] as const);
    const port = await this.#make(check, path, scope);
    if (!port) return;
    const compared = port.comparisons
      .flatMap((each) => comparisonLines({ ...each, scenario: nameOf(each.scenario) }))
      .join(" ");
    if (port.comparisons.some(({ result }) => result === "different")) {
      const question = inert(`The port changes what the module does. ${compared}`);
      const choice = await connection.window.showWarningMessage(question, { title: PREVIEW_ANYWAY });
      if (!choice) return;
    }
    if (original.some(([file, text]) => documents.tryRead(file) !== text)) {
      showMessage(
        connection,
        MessageType.Warning,
        "The code was edited while its port was being checked. Port it again.",
      );
      return;
    }
    const textOf = (file: string): string => documents.read(file);
    const edits = [...port.texts].flatMap(([file, text]) => editsBetween(file, textOf(file), text));
    const title = port.title.replaceAll("`", "");
    const edit = this.edits.write({ textOf }, edits, { title, advice: compared });
    const { applied } = await connection.workspace.applyEdit({ label: title, edit });
    if (applied) showMessage(connection, MessageType.Info, [compared, ...port.advice].join(" "));
  }

  /** Undefined if it was cancelled, or cannot be made; the user is told why not. */
  async #make(check: Check, path: string, scope: PortScope): Promise<CheckedPort | undefined> {
    const progress = await this.connection.window.createWorkDoneProgress();
    progress.begin("Porting to HPy", undefined, "comparing the module before and after", true);
    const cancellation = new AbortController();
    progress.token.onCancellationRequested(() => cancellation.abort());
    const refuse = (reason: string): undefined =>
      void showMessage(this.connection, MessageType.Warning, `This cannot be ported: ${reason}`);
    try {
      const port = await portChecked(this.workspace, check, path, scope, this.simulator, cancellation);
      return "disabled" in port ? refuse(port.disabled) : port;
    } catch (error) {
      if (error instanceof InputError) return refuse(error.message);
      if (error instanceof Cancelled) return undefined;
      throw error;
    } finally {
      progress.done();
    }
  }
}
