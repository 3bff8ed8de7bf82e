import * as vscode from "vscode";
import { refuse } from "./places";

/** From the palette, does what the light bulb offers for the finding on the cursor's line. */
export async function runFindingAction(command: string, otherwise: string): Promise<unknown> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return refuse(otherwise);
  const { document, selection } = editor;
  for (const range of [selection, document.lineAt(selection.active).range]) {
    const actions = await vscode.commands.executeCommand<vscode.CodeAction[]>(
      "vscode.executeCodeActionProvider",
      document.uri,
      range,
    );
    const offered = actions.find((action) => action.command?.command === command)?.command;
    if (offered) return vscode.commands.executeCommand(command, ...(offered.arguments ?? []));
  }
  return refuse(otherwise);
}
