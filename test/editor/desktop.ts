import { execFileSync } from "node:child_process";
import { resolveCliPathFromVSCodeExecutablePath, runTests } from "@vscode/test-electron";
import { _electron } from "playwright-core";
import { onTestFinished } from "vitest";
import { ROOT } from "../workspace/folder";
import { START_MS } from "./deadline";
import type { Editor } from "./editor";

export function desktop(executable: string): Editor {
  return {
    async runSuite({ workspace, flags }, suite) {
      await runTests({
        vscodeExecutablePath: executable,
        extensionDevelopmentPath: ROOT,
        extensionTestsPath: suite,
        launchArgs: [workspace, ...flags],
      });
    },

    async open({ workspace, flags }, vsix) {
      const cli = resolveCliPathFromVSCodeExecutablePath(executable);
      execFileSync(cli, [...flags, "--install-extension", vsix], {
        shell: process.platform === "win32",
        timeout: START_MS,
      });
      const args = [workspace, ...flags, "--no-sandbox", "--skip-welcome", "--skip-release-notes"];
      const application = await _electron.launch({ executablePath: executable, args });
      // Asking it to quit would raise a dialog about the unsaved files.
      onTestFinished(() => void application.process().kill());
      return application.firstWindow();
    },
  };
}
