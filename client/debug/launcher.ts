import { isAbsolute } from "node:path";
import * as vscode from "vscode";
import { DEBUG_TYPE, LAUNCH_SETTINGS } from "../../server/protocol/debug";
import { CPP_SECTION } from "../settings";

const DEBUG_FILE = "portwright.debugFile";
const CPP_SETTINGS = ["includePath", "defines", "forcedInclude"];
const LANGUAGES = ["c", "cpp", "hpy", "python"];

/** Starts the debug adapter, and makes F5 work with no launch.json. */
export class DebugLauncher implements vscode.DebugConfigurationProvider, vscode.Disposable {
  readonly #disposable: vscode.Disposable;

  /** `cli` is the path of the built command. */
  constructor(cli: string) {
    const { debug } = vscode;
    // On the desktop, the extension host is Electron, which runs a script only if it is told to act as Node.
    const adapter = new vscode.DebugAdapterExecutable(process.execPath, [cli, "dap", "--stdio"], {
      env: { ELECTRON_RUN_AS_NODE: "1" },
    });
    this.#disposable = vscode.Disposable.from(
      debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, { createDebugAdapterDescriptor: () => adapter }),
      debug.registerDebugConfigurationProvider(DEBUG_TYPE, this),
      vscode.commands.registerCommand(DEBUG_FILE, (chosen?: unknown) => this.#debugFile(chosen)),
    );
  }

  dispose(): void {
    this.#disposable.dispose();
  }

  /** With no launch.json, the configuration is empty. */
  resolveDebugConfiguration(
    _folder: vscode.WorkspaceFolder | undefined,
    given: vscode.DebugConfiguration,
  ): vscode.DebugConfiguration | undefined {
    if (given.program !== undefined) return given;
    const document = vscode.window.activeTextEditor?.document;
    if (document && LANGUAGES.includes(document.languageId) && ["file", "untitled"].includes(document.uri.scheme))
      return { ...configurationFor(document.uri), ...given };
    void vscode.window.showInformationMessage("Open a C file, an .hpy worksheet or a Python scenario to debug.");
    return undefined;
  }

  /** Adds what the adapter cannot know, as it runs outside the editor: settings, and text that is not saved. */
  resolveDebugConfigurationWithSubstitutedVariables(
    launching: vscode.WorkspaceFolder | undefined,
    given: vscode.DebugConfiguration,
  ): vscode.DebugConfiguration {
    const folder = folderOf(given, launching);
    const settings = vscode.workspace.getConfiguration("portwright", folder);
    const cppTools = vscode.workspace.getConfiguration(CPP_SECTION, folder);
    const unsaved = vscode.workspace.textDocuments.filter(
      ({ isDirty, isUntitled, languageId }) => (isDirty || isUntitled) && LANGUAGES.includes(languageId),
    );
    return {
      cwd: folder?.uri.fsPath,
      ...Object.fromEntries(LAUNCH_SETTINGS.map((key) => [key, settings.get(key)])),
      ...given,
      cppTools: Object.fromEntries(CPP_SETTINGS.map((key) => [key, cppTools.get(key)])),
      folders: vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath),
      buffers: Object.fromEntries(unsaved.map((document) => [pathOf(document.uri), document.getText()])),
    };
  }

  async #debugFile(chosen: unknown): Promise<boolean> {
    const uri = chosen instanceof vscode.Uri ? chosen : undefined;
    const subject = uri ?? vscode.window.activeTextEditor?.document.uri;
    const folder = subject && vscode.workspace.getWorkspaceFolder(subject);
    const { program, ...rest } = configurationFor(subject);
    return vscode.debug.startDebugging(folder, {
      ...rest,
      program: uri && program,
      stopOnEntry: vscode.debug.breakpoints.length === 0,
    });
  }
}

function configurationFor(uri: vscode.Uri | undefined): vscode.DebugConfiguration {
  const name = uri?.path.split("/").at(-1) ?? "file";
  const cwd = uri && vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath;
  return {
    type: DEBUG_TYPE,
    request: "launch",
    name: `Simulate ${name}`,
    program: uri && pathOf(uri),
    ...(cwd && { cwd }),
  };
}

/** Whose settings apply: a launch.json's own folder's, and otherwise the program's. Among several folders, F5 names none. */
function folderOf(
  { program, cwd }: vscode.DebugConfiguration,
  launching: vscode.WorkspaceFolder | undefined,
): vscode.WorkspaceFolder | undefined {
  const isPath = typeof program === "string" && isAbsolute(program);
  const own = isPath ? vscode.workspace.getWorkspaceFolder(vscode.Uri.file(program)) : undefined;
  return own && (!launching || cwd === own.uri.fsPath) ? own : launching;
}

/** The debugger names a document that is no file by its URI. */
function pathOf(uri: vscode.Uri): string {
  return uri.scheme === "file" ? uri.fsPath : uri.toString();
}
