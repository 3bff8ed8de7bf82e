import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { VERDICTS, type Verdicts } from "../../server/protocol";
import { fileName, isC } from "../places";
import { VIEW_COMMANDS } from "../results/parts";
import { messageOf } from "../text";
import { port } from "./commands";
import { type Tone, type VerdictNode, verdictNodes } from "./nodes";

const VIEW = "portwright.porting";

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

  constructor(private readonly client: LanguageClient) {
    const refresh = (): void => this.#changed.fire(undefined);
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
      vscode.window.onDidChangeActiveTextEditor(follow),
      workspace.onDidSaveTextDocument((document) => isC(document) && refresh()),
      workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("portwright") && refresh()),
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

  /** VS Code asks for the roots only while the view is open. */
  async getChildren(parent?: VerdictNode): Promise<VerdictNode[]> {
    if (parent) return [...(parent.children ?? [])];
    const document = this.#document;
    if (!document) return [];
    this.#view.description = fileName(document.uri);
    this.#view.message = undefined;
    try {
      const uri = this.client.code2ProtocolConverter.asUri(document.uri);
      const verdicts = await this.client.sendRequest<Verdicts | null>(VERDICTS, { uri });
      return verdicts ? verdictNodes(verdicts) : [];
    } catch (error) {
      this.#view.message = `There is no verdict: ${messageOf(error)}`;
      return [];
    }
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
    const plain = (text: string): string => text.replaceAll("`", "");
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
}
