import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { pathToFileURL } from "node:url";
import { createProtocolConnection, type ProtocolConnection } from "vscode-languageserver/node";
import { COVERAGE } from "../../server/protocol";
import { outputOf } from "../../test/oracle/real";
import { CLI, ENVIRONMENT } from "./measure";
import type { Subject } from "./subjects";

export const SERVERS = {
  portwright: [process.execPath, CLI, "lsp", "--stdio"],
  clangd: ["clangd", "--background-index=false", "--log=error"],
} as const;

/** A language server with one file open, driven as an editor drives it. */
export class Session {
  readonly uri: string;
  readonly connection: ProtocolConnection;
  readonly #process: ChildProcessWithoutNullStreams;
  readonly #started = performance.now();
  /** The lines at which statements have been inserted. */
  readonly #insertions: number[] = [];
  #version = 1;
  #onDiagnostics = (): void => undefined;

  constructor(
    private readonly server: keyof typeof SERVERS,
    private readonly subject: Subject,
  ) {
    const [command, ...args] = SERVERS[server];
    this.#process = spawn(command, args, { cwd: subject.folder, env: ENVIRONMENT });
    this.#process.stderr.resume();
    this.uri = pathToFileURL(subject.path).href;
    this.connection = createProtocolConnection(this.#process.stdout, this.#process.stdin);
    this.connection.onNotification("textDocument/publishDiagnostics", ({ uri, version }) => {
      if (uri === this.uri && version === this.#version) this.#onDiagnostics();
    });
    this.connection.listen();
  }

  /** The milliseconds from the start of the process to the file's first diagnostics, and to the last of its check. */
  async open(): Promise<{ first: number; all: number }> {
    const { folder, text } = this.subject;
    const workspaceFolders = [{ name: "bench", uri: pathToFileURL(folder).href }];
    const capabilities = { textDocument: { publishDiagnostics: { versionSupport: true } } };
    await this.connection.sendRequest("initialize", {
      processId: process.pid,
      rootUri: null,
      workspaceFolders,
      capabilities,
      // As the VS Code extension asks.
      initializationOptions: { earlyDiagnostics: true },
    });
    await this.connection.sendNotification("initialized", {});
    const textDocument = { uri: this.uri, languageId: "c", version: this.#version, text };
    const ended = new Promise((resolve) => this.connection.onNotification(COVERAGE, resolve));
    await this.#diagnosed("textDocument/didOpen", { textDocument });
    const first = performance.now() - this.#started;
    if (this.server === "portwright") await ended;
    return { first, all: performance.now() - this.#started };
  }

  /** Inserts a statement above a line of the original text, and gives the milliseconds until its diagnostics come. */
  async edit(line: number): Promise<number> {
    const start = performance.now();
    const position = { line: line + this.#insertions.filter((earlier) => earlier < line).length, character: 0 };
    this.#insertions.push(line);
    await this.#diagnosed("textDocument/didChange", {
      textDocument: { uri: this.uri, version: ++this.#version },
      contentChanges: [{ range: { start: position, end: position }, text: `    (void)${this.#version};\n` }],
      // This turns clangd's debounce off.
      wantDiagnostics: true,
    });
    return performance.now() - start;
  }

  /** The milliseconds that a hover over a line takes. */
  async hover(line: number): Promise<number> {
    const start = performance.now();
    const position = { line, character: 8 };
    await this.connection.sendRequest("textDocument/hover", { textDocument: { uri: this.uri }, position });
    return performance.now() - start;
  }

  get residentMegabytes(): number {
    return Number(outputOf("ps", ["-o", "rss=", "-p", String(this.#process.pid)])) / 1024;
  }

  async close(): Promise<void> {
    const exited = new Promise((resolve) => this.#process.once("exit", resolve));
    await this.connection.sendRequest("shutdown");
    await this.connection.sendNotification("exit");
    await exited;
    this.connection.dispose();
  }

  async #diagnosed(method: string, params: object): Promise<void> {
    const published = new Promise<void>((resolve) => {
      this.#onDiagnostics = resolve;
    });
    await this.connection.sendNotification(method, params);
    await published;
  }
}
