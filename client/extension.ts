import * as vscode from "vscode";
import { LanguageClient, TransportKind } from "vscode-languageclient/node";
import { FINDING_COMMANDS, FIX_ALL_KIND } from "../server/protocol";
import { CoverageDisplay } from "./coverage";
import { DebugLauncher } from "./debug/launcher";
import { openExample } from "./examples";
import { LayoutView } from "./layout/view";
import { hoverBesideOthers } from "./other-tools";
import { PathView } from "./path";
import { C_LANGUAGES } from "./places";
import { portCommands } from "./porting/commands";
import { PortingView } from "./porting/view";
import { SimulationCommands } from "./simulation/commands";
import { simulationLenses } from "./simulation/lenses";
import { WorksheetDisplay } from "./worksheet/display";

/** Python is followed so that a scenario runs as it stands in the editor. */
const LANGUAGES = [...C_LANGUAGES, "python"];

let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = { module: context.asAbsolutePath("dist/cli.js"), args: ["lsp"], transport: TransportKind.stdio };
  const documentSelector = ["file", "untitled"].flatMap((scheme) =>
    LANGUAGES.map((language) => ({ scheme, language })),
  );
  const started = new LanguageClient("portwright", "Portwright", server, {
    documentSelector,
    middleware: {
      provideHover: hoverBesideOthers(),
      // VS Code shows every provider's hints unless it is told not to; other editors wait to be asked.
      provideInlayHints: (document, range, token, next) =>
        vscode.workspace.getConfiguration("portwright", document).get("inlayHints") ? next(document, range, token) : [],
    },
    initializationOptions: { commands: Object.values(FINDING_COMMANDS), earlyDiagnostics: true },
  });
  client = started;
  context.subscriptions.push(
    new CoverageDisplay(started),
    new WorksheetDisplay(started),
    new DebugLauncher(server.module),
    new LayoutView(started, context.extensionUri),
    new SimulationCommands(started, context.extensionUri),
    simulationLenses(started),
    new PathView(started),
    new PortingView(started),
    portCommands(started),
    vscode.commands.registerCommand("portwright.fixAll", () =>
      vscode.commands.executeCommand("editor.action.codeAction", { kind: FIX_ALL_KIND, apply: "first" }),
    ),
    vscode.commands.registerCommand("portwright.openExample", (name?: unknown) => openExample(context, name)),
    vscode.commands.registerCommand("portwright.restart", () => started.restart()),
  );
  await started.start();
}

export function deactivate(): Promise<void> | undefined {
  return client?.isRunning() ? client.stop() : undefined;
}
