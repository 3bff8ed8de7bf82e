import * as vscode from "vscode";
import { LanguageClient, TransportKind } from "vscode-languageclient/node";
import { FIX_ALL_KIND } from "../server/protocol";
import { CoverageDisplay } from "./coverage";
import { LayoutView } from "./layout/view";
import { SimulationCommands } from "./simulate";

/** VS Code opens a `.h` file as C++. Python is followed so that a scenario runs as it stands in the editor. */
const LANGUAGES = ["c", "cpp", "hpy", "python"];

let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = { module: context.asAbsolutePath("dist/cli.js"), args: ["lsp"], transport: TransportKind.stdio };
  const documentSelector = ["file", "untitled"].flatMap((scheme) =>
    LANGUAGES.map((language) => ({ scheme, language })),
  );
  const started = new LanguageClient("portwright", "Portwright", server, { documentSelector });
  client = started;
  context.subscriptions.push(
    new CoverageDisplay(started),
    new LayoutView(started, context.extensionUri),
    new SimulationCommands(started, context.extensionUri),
    vscode.commands.registerCommand("portwright.fixAll", () =>
      vscode.commands.executeCommand("editor.action.codeAction", { kind: FIX_ALL_KIND, apply: "first" }),
    ),
    vscode.commands.registerCommand("portwright.restart", () => started.restart()),
  );
  await started.start();
}

export function deactivate(): Promise<void> | undefined {
  return client?.isRunning() ? client.stop() : undefined;
}
