import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { FINDING_COMMANDS, type FindingPath } from "../server/protocol";
import { runFindingAction } from "./findings";
import { reveal } from "./places";
import { plain } from "./text";

const VIEW = "portwright.path";
const GO_TO_STEP = "portwright.goToStep";
/** The view, and the keys that step through it, exist only while this is set. */
const HAS_PATH = "portwright.hasPath";

type PathStep = FindingPath["steps"][number];

/** A finding's path as a numbered list in the side bar, with the same numbers in the code. It closes when the code is edited. */
export class PathView implements vscode.Disposable, vscode.TreeDataProvider<PathStep> {
  readonly #changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.#changed.event;
  readonly #view = vscode.window.createTreeView<PathStep>(VIEW, { treeDataProvider: this });
  readonly #labels = vscode.window.createTextEditorDecorationType({
    after: { color: new vscode.ThemeColor("editorInfo.foreground"), fontStyle: "italic", margin: "0 0 0 2em" },
  });
  readonly #disposable: vscode.Disposable;
  #steps: readonly PathStep[] = [];
  #current = 0;

  constructor(private readonly client: LanguageClient) {
    const { registerCommand } = vscode.commands;
    this.#disposable = vscode.Disposable.from(
      this.#view,
      this.#changed,
      this.#labels,
      registerCommand(FINDING_COMMANDS.showPath, (path?: FindingPath) =>
        path?.steps
          ? this.#open(path)
          : runFindingAction(FINDING_COMMANDS.showPath, "Put the cursor on a finding that has a path."),
      ),
      registerCommand(GO_TO_STEP, (index: number) => this.#goTo(index, true)),
      registerCommand("portwright.nextStep", () => this.#move(1)),
      registerCommand("portwright.previousStep", () => this.#move(-1)),
      registerCommand("portwright.closePath", () => this.#set([])),
      vscode.window.onDidChangeVisibleTextEditors(() => this.#decorate()),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length > 0 && this.#steps.some((step) => this.#isIn(step, document))) void this.#set([]);
      }),
    );
  }

  dispose(): void {
    this.#disposable.dispose();
  }

  getChildren(parent?: PathStep): PathStep[] {
    return parent ? [] : [...this.#steps];
  }

  getParent(): undefined {
    return undefined;
  }

  getTreeItem(step: PathStep): vscode.TreeItem {
    const index = this.#steps.indexOf(step);
    const isLast = index === this.#steps.length - 1;
    return {
      label: this.#label(step),
      description: step.place.label,
      tooltip: `${step.place.label}: ${step.message}`,
      iconPath: isLast
        ? new vscode.ThemeIcon("warning", new vscode.ThemeColor("editorWarning.foreground"))
        : new vscode.ThemeIcon("arrow-small-down"),
      command: { title: "Go to this step", command: GO_TO_STEP, arguments: [index] },
    };
  }

  async #open({ rule, message, steps }: FindingPath): Promise<void> {
    await this.#set(steps);
    this.#view.description = rule;
    this.#view.message = plain(message);
    await this.#goTo(0, false);
  }

  async #set(steps: readonly PathStep[]): Promise<void> {
    this.#steps = steps;
    this.#changed.fire(undefined);
    this.#decorate();
    await vscode.commands.executeCommand("setContext", HAS_PATH, steps.length > 0);
  }

  #move(stride: number): Promise<void> {
    return this.#goTo((this.#current + stride + this.#steps.length) % this.#steps.length, false);
  }

  async #goTo(index: number, preserveFocus: boolean): Promise<void> {
    const step = this.#steps[index];
    if (!step) return;
    this.#current = index;
    await this.#view.reveal(step);
    await reveal(this.client, step.place, { preserveFocus });
  }

  #label(step: PathStep): string {
    return `${this.#steps.indexOf(step) + 1}. ${plain(step.message)}`;
  }

  #isIn({ place }: PathStep, { uri }: vscode.TextDocument): boolean {
    return this.client.protocol2CodeConverter.asUri(place.uri).toString() === uri.toString();
  }

  #decorate(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const { document } = editor;
      const labels = this.#steps
        .filter((step) => this.#isIn(step, document))
        .map((step) => {
          const { end } = document.lineAt(Math.min(step.place.range.start.line, document.lineCount - 1)).range;
          return { range: new vscode.Range(end, end), renderOptions: { after: { contentText: this.#label(step) } } };
        });
      editor.setDecorations(this.#labels, labels);
    }
  }
}
