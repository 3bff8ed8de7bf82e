import * as vscode from "vscode";

/** The C/C++ extension's section, which the server reads too. */
export const CPP_SECTION = "C_Cpp.default";

/** Tells of a change to the settings or to the workspace's folders, once the server has been told of it. */
export function onSettingsChange(listener: () => void): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  // The language client hears the same event later, and a request made before that would get the old answer.
  const later = (): void => {
    clearTimeout(timer);
    timer = setTimeout(listener, 0);
  };
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (["portwright", CPP_SECTION].some((section) => change.affectsConfiguration(section))) later();
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(later),
    { dispose: () => clearTimeout(timer) },
  );
}
