import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import type { Place } from "../server/protocol";

/** VS Code opens a `.h` file as C++. */
export const C_LANGUAGES = ["c", "cpp", "hpy"];

export function isC(document: vscode.TextDocument | undefined): document is vscode.TextDocument {
  return document !== undefined && C_LANGUAGES.includes(document.languageId);
}

export function fileName(uri: vscode.Uri): string {
  return uri.path.slice(uri.path.lastIndexOf("/") + 1);
}

/** Selects a place: in the editor that already shows its file, else in `viewColumn`. */
export async function reveal(
  client: LanguageClient,
  { uri, range }: Place,
  options: vscode.TextDocumentShowOptions = {},
): Promise<void> {
  const { asUri, asRange } = client.protocol2CodeConverter;
  const target = asUri(uri);
  const visible = vscode.window.visibleTextEditors.find(
    ({ document }) => document.uri.toString() === target.toString(),
  );
  const viewColumn = visible?.viewColumn ?? options.viewColumn;
  await vscode.window.showTextDocument(target, { ...options, selection: asRange(range), viewColumn });
}

/** Says why a command has nothing to work on. */
export function refuse(message: string): undefined {
  void vscode.window.showInformationMessage(message);
  return undefined;
}
