import {
  type CancellationToken,
  CodeActionKind,
  CodeActionTriggerKind,
  type Connection,
  DidChangeConfigurationNotification,
  DidChangeWatchedFilesNotification,
  type InitializeParams,
  MessageType,
  RequestType,
  type ServerCapabilities,
  type TextDocumentIdentifier,
  TextDocumentSyncKind,
  TextDocuments,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { version } from "../../package.json";
import type { Finding } from "../../runtime/report";
import {
  FIX_ALL_KIND,
  GENERATE_SCENARIO,
  LAYOUT,
  type LayoutParams,
  PORT,
  SIMULATE,
  type SimulateParams,
  type SimulateResult,
  SUBJECTS,
  VERDICTS,
} from "../protocol";
import { WORKSHEET, type WorksheetParams, type WorksheetResult } from "../protocol/worksheet";
import { type Check, Simulator, Workspace } from "../workspace";
import { CodeActions, SHOW_MESSAGE } from "./actions";
import { LiveChecker } from "./checker";
import { EditorConfiguration } from "./configuration";
import { DiagnosticBoard } from "./diagnostics";
import { findingCommands } from "./finding-commands";
import { hoverAt } from "./hover";
import { inlayHintsIn } from "./inlay-hints";
import { layoutResult } from "./layouts";
import { showMessage } from "./messages";
import { pathOf, Uris } from "./places";
import { Ports } from "./ports";
import { Simulations } from "./simulations";
import { subjectsIn } from "./subjects";
import { verdictsOf } from "./verdicts";
import { noteFileEvents, WATCHERS } from "./watching";
import { Worksheets } from "./worksheets";
import { EditWriter } from "./workspace-edit";

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental },
  codeActionProvider: {
    codeActionKinds: [CodeActionKind.QuickFix, CodeActionKind.RefactorRewrite, FIX_ALL_KIND],
    resolveProvider: true,
  },
  hoverProvider: true,
  inlayHintProvider: true,
  executeCommandProvider: { commands: [SHOW_MESSAGE, PORT] },
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

/** Speaks the Language Server Protocol on a connection. `dist` is the folder of the built bundles. */
export function serve(connection: Connection, dist: string): void {
  connection.onInitialize((params) => {
    startSession(connection, params, dist);
    return { capabilities: CAPABILITIES, serverInfo: { name: "Portwright", version } };
  });
  connection.listen();
}

function startSession(connection: Connection, params: InitializeParams, dist: string): void {
  const { capabilities } = params;
  const documents = new TextDocuments(TextDocument);
  const uris = new Uris();
  const versionOf = (path: string): number | undefined => documents.get(uris.of(path))?.version;
  // Python documents are followed only so that a scenario runs as it stands in the editor.
  const isScript = (path: string): boolean =>
    path.endsWith(".py") || documents.get(uris.of(path))?.languageId === "python";

  const workspace = new Workspace({ folders: [], overrides: {}, home: process.cwd() });
  const configuration = new EditorConfiguration(connection, params);
  const board = new DiagnosticBoard(connection, uris, dist, versionOf);
  const checker = new LiveChecker(
    connection,
    workspace,
    board,
    params.initializationOptions?.earlyDiagnostics === true,
  );
  const edits = new EditWriter(capabilities, uris, versionOf);
  const clientCommands: unknown[] = [params.initializationOptions?.commands].flat();
  const actions = new CodeActions(capabilities, checker, board, edits, (finding) =>
    findingCommands(finding, uris).filter(({ command }) => clientCommands.includes(command)),
  );
  const simulator = new Simulator(dist);
  const findingsOf = (path: string): readonly Finding[] => checker.current(path)?.findings ?? [];
  const simulations = new Simulations(connection, workspace, simulator, board, uris, isScript, findingsOf);
  const worksheets = new Worksheets(workspace, board, versionOf, dist);
  const ports = new Ports(connection, workspace, simulator, edits, uris);

  let configured = Promise.resolve();
  const configure = (): void => {
    configured = configured.then(async () => {
      const { options, problems } = await configuration.read();
      for (const problem of problems) showMessage(connection, MessageType.Warning, problem);
      workspace.reset(options);
      checker.invalidate();
      checker.resume();
      if (capabilities.workspace?.inlayHint?.refreshSupport)
        connection.languages.inlayHint.refresh().catch(() => undefined);
    });
  };
  const changed = (path: string, reachesAll: boolean): void => {
    checker.invalidate(reachesAll ? undefined : path);
    simulations.edited(path);
    worksheets.edited(path);
  };

  connection.onInitialized(() => {
    const { didChangeConfiguration, didChangeWatchedFiles, workspaceFolders } = capabilities.workspace ?? {};
    const register = (registration: Promise<unknown>): void => {
      registration.catch((error) => connection.console.warn(`The client refused a registration: ${error}`));
    };
    if (didChangeConfiguration?.dynamicRegistration) {
      register(
        connection.client.register(DidChangeConfigurationNotification.type, {
          section: ["portwright", "C_Cpp.default"],
        }),
      );
    }
    if (didChangeWatchedFiles?.dynamicRegistration) {
      register(connection.client.register(DidChangeWatchedFilesNotification.type, { watchers: WATCHERS }));
    }
    if (workspaceFolders) {
      connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
        configuration.changeFolders(
          added.map(({ uri }) => uri),
          removed.map(({ uri }) => uri),
        );
        configure();
      });
    }
    configure();
  });
  connection.onDidChangeConfiguration(({ settings }) => {
    configuration.push(settings);
    configure();
  });
  connection.onDidChangeWatchedFiles(({ changes }) => noteFileEvents(workspace, changes, changed));

  documents.onDidChangeContent(({ document }) => {
    const path = uris.learn(document.uri);
    const reachesAll = workspace.setBuffer(path, document.getText());
    if (!isScript(path)) checker.update(path, document);
    changed(path, reachesAll);
  });
  documents.onDidClose(({ document }) => {
    const path = pathOf(document.uri);
    checker.close(path);
    changed(path, workspace.closeBuffer(path));
  });
  documents.listen(connection);

  /** Answers from the document's check as it stands; null if it has none. */
  const withCheck = async <T>(uri: string, read: (check: Check, path: string) => T): Promise<T | null> => {
    await configured;
    const check = await checker.latest(pathOf(uri));
    return check ? read(check, pathOf(uri)) : null;
  };
  connection.onCodeAction(async (request) => {
    const { textDocument, range, context } = request;
    // Only on request: they apply nearly everywhere, and a light bulb on every line would hide those that matter.
    const wantsPorts = context.only
      ? context.only.some((kind) => `${CodeActionKind.RefactorRewrite}.`.startsWith(`${kind}.`))
      : context.triggerKind === CodeActionTriggerKind.Invoked;
    const offers = await withCheck(textDocument.uri, (check, path) =>
      wantsPorts ? ports.offers(check, path, range.start) : [],
    );
    return [...actions.list(request), ...(offers ?? [])];
  });
  connection.onHover(({ textDocument: { uri }, position }) =>
    withCheck(uri, (check, path) => hoverAt(check, path, position, params.initializationOptions?.signatures !== false)),
  );
  connection.languages.inlayHint.on(({ textDocument: { uri }, range }) =>
    withCheck(uri, (check, path) => inlayHintsIn(check, path, range)),
  );
  connection.onCodeActionResolve((action) => actions.resolve(action));
  connection.onExecuteCommand(async ({ command, arguments: [first, scope] = [] }) => {
    if (command === SHOW_MESSAGE) showMessage(connection, MessageType.Info, String(first));
    if (command === PORT) await withCheck(first, (check, path) => ports.apply(check, path, scope));
  });
  connection.onRequest(VERDICTS, ({ uri }: TextDocumentIdentifier, token: CancellationToken) =>
    configured.then(() => verdictsOf(workspace, uri, uris, dist, token)),
  );
  connection.onRequest(new RequestType<SimulateParams, SimulateResult, void>(SIMULATE), (request, token) =>
    configured.then(() => simulations.run(request, token)),
  );
  connection.onRequest(GENERATE_SCENARIO, ({ uri }: TextDocumentIdentifier, token: CancellationToken) =>
    configured.then(() => simulations.generate(uri, token)),
  );
  connection.onRequest(
    SUBJECTS,
    async ({ uri }: TextDocumentIdentifier) =>
      (await withCheck(uri, ({ model }, path) => model && subjectsIn(model, path))) ?? [],
  );
  connection.onRequest(LAYOUT, (request: LayoutParams) =>
    configured.then(async () => layoutResult(await checker.latest(pathOf(request.uri)), request, uris)),
  );
  connection.onRequest(new RequestType<WorksheetParams, WorksheetResult, void>(WORKSHEET), (request, token) =>
    configured.then(() => worksheets.evaluate(request, token)),
  );
  connection.onShutdown(() => {
    checker.pause();
    void worksheets.dispose();
    return simulator.dispose();
  });
}
