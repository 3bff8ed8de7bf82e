import { spawn } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { onTestFinished, vi } from "vitest";
import { createProtocolConnection } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { DIST, folderWith } from "../workspace/folder";

const RICH = {
  workspace: {
    configuration: true,
    workspaceFolders: true,
    workspaceEdit: { documentChanges: true, changeAnnotationSupport: {} },
  },
  textDocument: { codeAction: { disabledSupport: true, resolveSupport: { properties: ["edit"] } } },
};

export function eventually(assertion) {
  return vi.waitFor(assertion, { timeout: 120_000, interval: 10 });
}

/** The built server, on standard input and output, with a client that records what it is told. */
export async function startServer(files, { capabilities = RICH, settings = {}, initializationOptions = {} } = {}) {
  const folder = folderWith(files);
  const child = spawn(process.execPath, [join(DIST, "cli.js"), "lsp", "--stdio"], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = new Promise((resolve) => child.on("exit", resolve));
  const connection = createProtocolConnection(child.stdout, child.stdin);
  onTestFinished(() => {
    connection.dispose();
    child.kill();
  });
  const received = [];
  connection.onNotification((method, params) => received.push({ method, ...params }));
  connection.onRequest("workspace/configuration", ({ items }) =>
    items.map(({ scopeUri }) => (typeof settings === "function" ? settings(scopeUri) : settings)),
  );
  connection.onRequest("workspace/applyEdit", (params) => {
    received.push({ method: "workspace/applyEdit", ...params });
    return { applied: true };
  });
  connection.onRequest("client/registerCapability", () => null);
  connection.listen();
  const workspaceFolders = [{ name: "project", uri: pathToFileURL(folder.root).href }];
  await connection.sendRequest("initialize", {
    processId: process.pid,
    rootUri: null,
    workspaceFolders,
    capabilities,
    initializationOptions,
  });
  await connection.sendNotification("initialized", {});

  const uri = (name) => (name.includes(":") ? name : pathToFileURL(folder.path(name)).href);
  const documents = new Map();
  const all = (method) => received.filter((message) => message.method === method);
  const last = (method, name) => all(method).findLast((message) => message.uri === uri(name));
  /** Resolves when the server has checked the document's current version. */
  const checked = (name) =>
    eventually(() => {
      const coverage = last("portwright/coverage", name);
      if (coverage?.version !== documents.get(name).version) throw new Error(`${name} is not checked yet`);
      return coverage;
    });

  const client = {
    folder,
    connection,
    exited,
    settings,
    uri,
    all,
    checked,
    diagnostics: (name) => last("textDocument/publishDiagnostics", name)?.diagnostics,
    codes: (name) => client.diagnostics(name)?.map(({ code }) => code),
    async open(name, text = folder.read(name), languageId = name.endsWith(".py") ? "python" : "c") {
      documents.set(name, TextDocument.create(uri(name), languageId, 1, text));
      await connection.sendNotification("textDocument/didOpen", {
        textDocument: { uri: uri(name), languageId, version: 1, text },
      });
      return languageId === "python" ? undefined : checked(name);
    },
    /** Sends the change as a range, as an editor does. */
    async replace(name, old, text) {
      const document = documents.get(name);
      const start = document.getText().indexOf(old);
      if (start < 0) throw new Error(`${name} has no ${old}`);
      const contentChanges = [
        { range: { start: document.positionAt(start), end: document.positionAt(start + old.length) }, text },
      ];
      TextDocument.update(document, contentChanges, document.version + 1);
      await connection.sendNotification("textDocument/didChange", {
        textDocument: { uri: uri(name), version: document.version },
        contentChanges,
      });
    },
    close: (name) => connection.sendNotification("textDocument/didClose", { textDocument: { uri: uri(name) } }),
    changedOnDisk: (name, type) =>
      connection.sendNotification("workspace/didChangeWatchedFiles", { changes: [{ uri: uri(name), type }] }),
    actionsAt(name, needle, only) {
      const document = documents.get(name);
      const start = document.positionAt(document.getText().indexOf(needle));
      const params = {
        textDocument: { uri: uri(name) },
        range: { start, end: start },
        context: { diagnostics: [], only },
      };
      return connection.sendRequest("textDocument/codeAction", params);
    },
    /** The Markdown for the first character of `needle`. */
    async hover(name, needle) {
      const document = documents.get(name);
      const position = document.positionAt(document.getText().indexOf(needle));
      const hover = await connection.sendRequest("textDocument/hover", { textDocument: { uri: uri(name) }, position });
      return hover?.contents.value;
    },
    /** The document's text with an action's edit made. */
    textAfter(name, { edit }) {
      const edits =
        edit.changes?.[uri(name)] ??
        edit.documentChanges.find(({ textDocument }) => textDocument.uri === uri(name)).edits;
      return TextDocument.applyEdits(documents.get(name), edits);
    },
    simulate: (name, more = {}, ...token) =>
      connection.sendRequest("portwright/simulate", { run: 1, uri: uri(name), ...more }, ...token),
  };
  return client;
}
