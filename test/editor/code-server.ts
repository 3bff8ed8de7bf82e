import { execFileSync, spawn } from "node:child_process";
import { delimiter, dirname } from "node:path";
import { chromium } from "playwright-core";
import { onTestFinished } from "vitest";
import { ROOT } from "../workspace/folder";
import { START_MS, within } from "./deadline";
import type { Editor, Profile } from "./editor";

const PRIVATE = [
  "--bind-addr",
  "127.0.0.1:0",
  "--auth",
  "none",
  "--disable-telemetry",
  "--disable-update-check",
  "--disable-proxy",
];

export function codeServer(executable: string, browserPath: string): Editor {
  const environment = ({ root }: Profile) => ({
    ...process.env,
    // Its launcher runs the first `node` on the PATH, and needs the one that it was installed with.
    PATH: dirname(executable) + delimiter + process.env.PATH,
    EXTENSIONS_GALLERY: "{}",
    XDG_CONFIG_HOME: root,
    XDG_DATA_HOME: root,
  });

  async function start(profile: Profile, flags: string[]) {
    const server = spawn(executable, [...profile.flags, ...PRIVATE, ...flags], {
      env: environment(profile),
      detached: true,
    });
    const exited = new Promise((resolve) => server.on("exit", resolve));
    onTestFinished(async () => {
      if (server.exitCode === null) process.kill(-server.pid, "SIGKILL");
      await exited;
    });
    const listening = new Promise<string>((resolve, reject) => {
      let log = "";
      const read = (chunk) => {
        log += chunk;
        const [, address] = /listening on (http:\/\/\S+)/.exec(log) ?? [];
        if (address) resolve(address);
      };
      server.stdout.on("data", read);
      server.stderr.on("data", read);
      server.on("error", reject).on("exit", () => reject(new Error(`code-server stopped:\n${log}`)));
    });
    const url = await within(START_MS, "Starting code-server", listening);
    // No name resolves, so whatever passes here works offline.
    const args = ["--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"];
    const browser = await chromium.launch({ executablePath: browserPath, args });
    onTestFinished(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 1680, height: 900 } });
    const kind = profile.workspace.endsWith(".code-workspace") ? "workspace" : "folder";
    return { page, host: new URL(url).host, url: `${url}?${kind}=${encodeURIComponent(profile.workspace)}` };
  }

  return {
    async runSuite(profile, suite) {
      const { page, host, url } = await start(profile, ["--disable-workspace-trust"]);
      let exit: (code: number) => void;
      const exited = new Promise((resolve) => {
        exit = resolve;
      });
      await page.exposeFunction("codeAutomationLog", () => {});
      await page.exposeFunction("codeAutomationExit", (code) => exit(code));
      const payload = [
        ["extensionDevelopmentPath", `vscode-remote://${host}${ROOT}`],
        ["extensionTestsPath", `vscode-remote://${host}${suite}`],
      ];
      await page.goto(`${url}&payload=${encodeURIComponent(JSON.stringify(payload))}`, { timeout: START_MS });
      const code = await within(2 * START_MS, "The suite in the extension host", exited);
      if (code !== 0) throw new Error(`the extension host exited with ${code}`);
    },

    async open(profile, vsix) {
      execFileSync(executable, [...profile.flags, "--install-extension", vsix], {
        env: environment(profile),
        timeout: START_MS,
      });
      const { page, url } = await start(profile, []);
      await page.goto(url, { timeout: START_MS });
      return page;
    },
  };
}
