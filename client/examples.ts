import * as vscode from "vscode";

/** Opens one of the examples that ship with the extension. They are copied out first, so that they can be edited and saved. */
export async function openExample(
  { extensionUri, globalStorageUri }: vscode.ExtensionContext,
  wanted?: unknown,
): Promise<void> {
  const { fs } = vscode.workspace;
  const shipped = vscode.Uri.joinPath(extensionUri, "examples");
  const copies = vscode.Uri.joinPath(vscode.Uri.file(globalStorageUri.fsPath), "examples");
  const namesIn = async (folder: vscode.Uri): Promise<string[]> =>
    (await fs.readDirectory(folder)).map(([name]) => name);
  const names = await namesIn(shipped);
  const choices = names.filter((name) => /\.(c|hpy)$/.test(name));
  const name =
    choices.find((each) => each === wanted) ??
    (await vscode.window.showQuickPick(choices, { placeHolder: "Which example?" }));
  if (!name) return;
  await fs.createDirectory(copies);
  const present = await namesIn(copies);
  for (const missing of names.filter((each) => !present.includes(each)))
    await fs.copy(vscode.Uri.joinPath(shipped, missing), vscode.Uri.joinPath(copies, missing));
  // From the walkthrough, which must stay in sight.
  const viewColumn = wanted === undefined ? undefined : vscode.ViewColumn.Beside;
  await vscode.window.showTextDocument(vscode.Uri.joinPath(copies, name), { viewColumn, preview: false });
}
