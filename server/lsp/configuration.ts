import { basename } from "node:path";
import type { Connection, InitializeParams } from "vscode-languageserver/node";
import { cppToolsLayer, isOnDisk, type SettingsLayer, type WorkspaceOptions } from "../workspace";
import { readEditorSettings } from "../workspace/editor-settings";
import { pathOf } from "./places";

const SECTION = "portwright";
const CPP_SECTION = "C_Cpp.default";

/** The workspace's folders and the editor's settings for each. */
export class EditorConfiguration {
  #folders: string[];
  /** For a client that sends its settings, and cannot be asked for them. */
  #pushed: unknown;
  readonly #canAsk: boolean;

  constructor(
    private readonly connection: Connection,
    { workspaceFolders, rootUri, capabilities, initializationOptions }: InitializeParams,
  ) {
    this.#folders = workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : []);
    this.#pushed = initializationOptions?.settings;
    this.#canAsk = capabilities.workspace?.configuration === true;
  }

  changeFolders(added: readonly string[], removed: readonly string[]): void {
    this.#folders = [...this.#folders.filter((uri) => !removed.includes(uri)), ...added];
  }

  push(settings: Readonly<Record<string, unknown>> | null | undefined): void {
    this.#pushed = settings?.[SECTION] ?? this.#pushed;
  }

  async read(): Promise<{ options: WorkspaceOptions; problems: string[] }> {
    const uris = this.#folders.filter((uri) => isOnDisk(pathOf(uri)));
    const items = [
      ...[undefined, ...uris].map((scopeUri) => ({ scopeUri, section: SECTION })),
      ...uris.map((scopeUri) => ({ scopeUri, section: CPP_SECTION })),
    ];
    const answers: unknown[] = this.#canAsk
      ? await this.connection.workspace.getConfiguration(items).catch(() => [])
      : [];
    const problems = new Map<string, string[]>();
    const layerOf = (answer: unknown, folder: string): SettingsLayer => {
      const read = readEditorSettings(answer ?? this.#pushed, folder);
      for (const problem of read.problems) problems.set(problem, [...(problems.get(problem) ?? []), basename(folder)]);
      return read.layer;
    };
    const folders = uris.map(pathOf).map((path, index) => ({
      path,
      overrides: layerOf(answers[index + 1], path),
      cppTools: cppToolsLayer(answers[uris.length + index + 1], path),
    }));
    const home = folders[0]?.path ?? process.cwd();
    const inFolders = new Map(problems);
    const overrides = layerOf(answers[0], home);
    const worded = [...problems.keys()].map((problem) => {
      const names = inFolders.get(problem) ?? [];
      const where = names.length > 0 && names.length < folders.length ? `In ${names.join(" and ")}, ` : "";
      return `${where}${SECTION}.${problem}`;
    });
    return { options: { folders, overrides, home }, problems: worded };
  }
}
