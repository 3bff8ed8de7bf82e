import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import type { Subject } from "../../server/protocol";
import { C_LANGUAGES } from "../places";
import { onSettingsChange } from "../settings";
import { subjectsOf } from "../subjects";
import { COMMANDS } from "./commands";

const SETTING = "portwright.codeLens";

const LENSES: Record<Subject["kind"], readonly (readonly [title: string, command: string])[]> = {
  module: [
    ["Simulate module", COMMANDS.file],
    ["with failures", COMMANDS.failures],
    ["on all runtimes", COMMANDS.runtimes],
  ],
  type: [
    ["Simulate life cycle", COMMANDS.type],
    ["with failures", COMMANDS.failures],
    ["on all runtimes", COMMANDS.runtimes],
  ],
  function: [
    ["Simulate", COMMANDS.function],
    ["with failures", COMMANDS.failures],
  ],
};

/** Lenses above each module's init, each type, and each function that Python calls. */
export function simulationLenses(client: LanguageClient): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  return vscode.Disposable.from(
    changed,
    onSettingsChange(() => changed.fire()),
    vscode.languages.registerCodeLensProvider(C_LANGUAGES, {
      onDidChangeCodeLenses: changed.event,
      async provideCodeLenses({ uri }, token) {
        if (!vscode.workspace.getConfiguration(undefined, uri).get(SETTING)) return [];
        const subjects = (await subjectsOf(client, uri, token)).filter(({ isEntry }) => isEntry);
        return subjects.flatMap(({ kind, name, at }) => {
          const range = client.protocol2CodeConverter.asRange(at);
          const focus = kind === "module" ? [] : [{ [kind]: name }];
          return LENSES[kind].map(
            ([title, command]) => new vscode.CodeLens(range, { title, command, arguments: [uri, ...focus] }),
          );
        });
      },
    }),
  );
}
