import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { messageOf } from "../../runtime/report";
import { VERDICTS, type Verdicts } from "../../server/protocol";
import { fileName, isC } from "../places";
import { VIEW_COMMANDS } from "../results/parts";
import { onSettingsChange } from "../settings";
import { plain } from "../text";
import { port } from "./commands";
import { type Tone, type VerdictNode, verdictNodes } from "./nodes";

const VIEW = "portwright.porting";
/** Without it the view opens on its welcome text, which takes the keyboard and then drops it. */
const HAS_VERDICTS = "portwright.hasVerdicts";

const COLOURS: Record<Tone, string> = {
  good: "testing.iconPassed",
  partly: "editorWarning.foreground",
  bad: "editorError.foreground",
};

/** The verdicts for the C file last active. One costs a whole port in memory, so it is made on save, and only while it can be seen. */
export class PortingView implements vscode.Disposable, vscode.TreeDataProvider<VerdictNode> {
  readonly #changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.#changed.event;
  readonly #view = vscode.window.createTreeView<VerdictNode>(VIEW, { treeDataProvider: this });
  readonly #disposable: vscode.Disposable;
  #document: vscode.TextDocument | undefined;
  #roots: VerdictNode[] = [];
  #request: vscode.CancellationTokenSource | undefined;

  constructor(private readonly client: LanguageClient) {
    const refresh = (): void => void this.#refresh();
    const follow = (editor: vscode.TextEditor | undefined): void => {
      const document = editor?.document;
      if (!isC(document) || document.uri.scheme !== "file" || document === this.#document) return;
      this.#document = document;
      refresh();
    };
    follow(vscode.window.activeTextEditor);
    const { workspace, commands } = vscode;
    this.#disposable = vscode.Disposable.from(
      this.#view,
      this.#changed,
      this.#view.onDidChangeVisibility(refresh),
      vscode.window.onDidChangeActiveTextEditor(follow),
      workspace.onDidSaveTextDocument((document) => isC(document) && refresh()),
      onSettingsChange(refresh),
      workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document === this.#document && contentChanges.length > 0)
          this.#view.message = "Edited since this verdict. Save or refresh for a new one.";
      }),
      commands.registerCommand("portwright.showVerdicts", () => {
        refresh();
        return commands.executeCommand(`${VIEW}.focus`);
      }),
      commands.registerCommand(
        "portwright.portRow",
        ({ scope }: VerdictNode) => scope && this.#document && port(client, this.#document.uri, scope),
      ),
    );
  }

  dispose(): void {
    this.#disposable.dispose();
  }

  getChildren(parent?: VerdictNode): VerdictNode[] {
    return parent ? [...(parent.children ?? [])] : this.#roots;
  }

  getTreeItem({
    label,
    description,
    icon,
    tone,
    place,
    scope,
    children = [],
    collapsed,
  }: VerdictNode): vscode.TreeItem {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    return {
      label: plain(label),
      description: description && plain(description),
      tooltip: plain(description ? `${label}\n${description}` : label),
      iconPath: new vscode.ThemeIcon(icon, tone && new vscode.ThemeColor(COLOURS[tone])),
      collapsibleState: children.length === 0 ? None : collapsed ? Collapsed : Expanded,
      contextValue: scope && "portable",
      command: place && { title: "Go to its line", command: VIEW_COMMANDS.reveal, arguments: [place] },
    };
  }

  async #refresh(): Promise<void> {
    this.#request?.cancel();
    this.#request = new vscode.CancellationTokenSource();
    const [document, { token }] = [this.#document, this.#request];
    if (!document) return;
    const show = (roots: VerdictNode[], message?: string): void => {
      if (token.isCancellationRequested) return;
      this.#roots = roots;
      this.#view.message = message;
      this.#changed.fire(undefined);
      void vscode.commands.executeCommand("setContext", HAS_VERDICTS, roots.length > 0);
    };
    // The old rows go at once, since their buttons would port by another file's names. An empty list would drop the keyboard.
    show([{ label: `Working out the verdicts for ${fileName(document.uri)}…`, icon: "loading~spin" }]);
    this.#view.description = fileName(document.uri);
    if (!this.#view.visible) return;
    try {
      const uri = this.client.code2ProtocolConverter.asUri(document.uri);
      const verdicts = await this.client.sendRequest<Verdicts | null>(VERDICTS, { uri }, token);
      show(verdicts ? verdictNodes(verdicts) : []);
    } catch (error) {
      show([], `There is no verdict: ${messageOf(error)}`);
    }
  }
}
