import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { PORT, type PortScope } from "../../server/protocol";
import { isC, refuse } from "../places";
import { chooseSubject } from "../subjects";

/** The server does the rest: it shows its progress, the preview, and what it compared. */
export async function port(client: LanguageClient, uri: vscode.Uri, scope: PortScope): Promise<void> {
  await vscode.commands.executeCommand(PORT, client.code2ProtocolConverter.asUri(uri), scope);
}

export function portCommands(client: LanguageClient): vscode.Disposable {
  const register = (command: string, kind: PortScope["kind"]): vscode.Disposable =>
    vscode.commands.registerCommand(command, async () => {
      const editor = vscode.window.activeTextEditor;
      if (!isC(editor?.document)) return refuse("Open the C file of the module to port.");
      if (kind === "module") return port(client, editor.document.uri, { kind });
      const name = await chooseSubject(client, editor, kind);
      if (name !== undefined) await port(client, editor.document.uri, { kind, name });
    });
  return vscode.Disposable.from(
    register("portwright.portToHpy", "module"),
    register("portwright.portFunction", "function"),
    register("portwright.portType", "type"),
  );
}
