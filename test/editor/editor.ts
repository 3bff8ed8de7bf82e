// Which real editor the suite uses:
//   VSCODE_PATH                        a desktop VS Code's executable
//   CODE_SERVER, or one on the PATH    code-server, shown in CHROMIUM or a Chromium on the PATH
//   neither                            desktop VS Code, downloaded by @vscode/test-electron
import { cpSync, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { downloadAndUnzipVSCode } from "@vscode/test-electron";
import type { Page } from "playwright-core";
import { folderWith, ROOT } from "../workspace/folder";
import { codeServer } from "./code-server";
import { desktop } from "./desktop";

/** A user's own folders, and a workspace with the examples. */
export interface Profile {
  readonly root: string;
  /** A folder, or a `.code-workspace` file. */
  readonly workspace: string;
  /** The flags that make an editor use them. */
  readonly flags: readonly string[];
}

export interface Editor {
  /** Runs a bundled mocha suite inside the extension host, with the checkout as the extension. Rejects if it fails. */
  runSuite(profile: Profile, suite: string): Promise<void>;
  /** Installs the package, and opens the workspace without trusting it. It closes when the test ends. */
  open(profile: Profile, vsix: string): Promise<Page>;
}

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.tips.enabled": false,
  "chat.disableAIFeatures": true,
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoUpdate": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
  "git.enabled": false,
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "portwright.inlayHints": true,
};

export function newProfile(settings = {}): Profile {
  const folder = folderWith({ "data/User/settings.json": JSON.stringify({ ...SETTINGS, ...settings }) });
  cpSync(join(ROOT, "examples"), folder.path("examples"), { recursive: true });
  const flags = ["--user-data-dir", folder.path("data"), "--extensions-dir", folder.path("extensions")];
  return { root: folder.root, workspace: folder.path("examples"), flags };
}

function onPath(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export async function findEditor(): Promise<Editor> {
  const { VSCODE_PATH, CODE_SERVER, CHROMIUM } = process.env;
  if (VSCODE_PATH) return desktop(VSCODE_PATH);
  const server = CODE_SERVER ?? onPath("code-server");
  if (server) {
    const browser = CHROMIUM ?? onPath("chromium", "chromium-browser", "google-chrome");
    if (!browser) throw new Error("code-server needs a browser: put chromium on the PATH, or set CHROMIUM");
    return codeServer(server, browser);
  }
  try {
    return desktop(await downloadAndUnzipVSCode());
  } catch (cause) {
    throw new Error("VS Code could not be downloaded: set VSCODE_PATH, or install code-server and Chromium", { cause });
  }
}
