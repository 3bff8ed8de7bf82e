import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { basename, join } from "node:path";
import { PassThrough } from "node:stream";
import { onTestFinished } from "vitest";
import { StreamMessageReader, StreamMessageWriter } from "vscode-languageserver/node";
import { serveDebugger } from "../../server/debug";
import { DIST, folderWith, lineOf } from "../workspace/folder";

/** The built command, or the same adapter in this process, which starts sooner. Either way it is spoken to in bytes. */
function startAdapter(cwd, asCommand) {
  if (asCommand) {
    const child = spawn(process.execPath, [join(DIST, "cli.js"), "dap", "--stdio"], { cwd });
    onTestFinished(() => void child.kill());
    return { input: child.stdin, output: child.stdout, exited: once(child, "exit").then(([code]) => code) };
  }
  const [input, output] = [new PassThrough(), new PassThrough()];
  const exited = serveDebugger(input, output, DIST, cwd);
  onTestFinished(async () => {
    input.destroy();
    await exited;
  });
  return { input, output, exited };
}

/** A client of the Debug Adapter Protocol, whose messages are framed as the Language Server Protocol's are. */
export async function connect(files, { asCommand = false, capabilities = {} } = {}) {
  const folder = folderWith(files);
  const { input, output, exited } = startAdapter(folder.root, asCommand);
  const writer = new StreamMessageWriter(input);
  const responses = new EventEmitter();
  const events = [];
  const halts = [];
  let [sequence, threadId] = [0, 0];
  new StreamMessageReader(output).listen((message: Record<string, never>) => {
    if (message.type === "response") return void responses.emit(message.request_seq, message);
    events.push(message);
    if (["stopped", "terminated"].includes(message.event)) halts.push(message);
    responses.emit("event");
  });

  async function request(command, values = {}) {
    const answered = once(responses, String(++sequence));
    await writer.write({ seq: sequence, type: "request", command, arguments: values } as never);
    const [{ success, message, body }] = await answered;
    if (!success) throw new Error(message);
    return body;
  }
  const stack = async (thread = threadId) => (await request("stackTrace", { threadId: thread })).stackFrames;
  const frameId = async (depth) => (await stack())[depth].id;
  const children = async (variablesReference, page = {}) =>
    (await request("variables", { variablesReference, ...page })).variables;
  const byName = (variables) => Object.fromEntries(variables.map(({ name, value }) => [name, value]));

  const client = {
    folder,
    exited,
    request,
    stack,
    children,
    /** The next stop, as `reason function file:line`; or `terminated`. */
    async halt() {
      while (halts.length === 0) await once(responses, "event");
      const { event, body } = halts.shift();
      if (event === "terminated") return event;
      threadId = body.threadId;
      const [{ name, source, line }] = await stack();
      return `${body.reason} ${name} ${basename(source.name)}:${line}`;
    },
    async go(command) {
      await request(command, { threadId });
      return client.halt();
    },
    /** Each is a piece of the line's text, or that as `at` with the breakpoint's other fields. */
    async breakAt(file, ...wanted) {
      const breakpoints = wanted
        .map((each) => (typeof each === "string" ? { at: each } : each))
        .map(({ at, ...rest }) => ({ line: lineOf(folder.read(file), at), ...rest }));
      return (await request("setBreakpoints", { source: { path: folder.path(file) }, breakpoints })).breakpoints;
    },
    /** Launches, lets `configure` set breakpoints, and waits for the first stop. */
    async run(launch, configure = async (): Promise<unknown> => undefined) {
      await request("launch", launch);
      await configure();
      await request("configurationDone");
      return client.halt();
    },
    async scope(name, depth = 0) {
      const { scopes } = await request("scopes", { frameId: await frameId(depth) });
      return byName(await children(scopes.find((scope) => scope.name === name).variablesReference));
    },
    evaluate: async (expression, depth = 0) =>
      request("evaluate", { expression, frameId: await frameId(depth), context: "watch" }),
    /** Its value, or the reason that it has none. */
    value: (expression, depth = 0) =>
      client.evaluate(expression, depth).then(
        ({ result }) => result,
        ({ message }) => `refused: ${message}`,
      ),
    parts: async (expression) => byName(await children((await client.evaluate(expression)).variablesReference)),
    problem: () => request("exceptionInfo", { threadId }),
    printed: (...categories) =>
      events
        .filter(({ event, body }) => event === "output" && categories.includes(body.category))
        .map(({ body }) => body.output)
        .join(""),
  };
  await request("initialize", { adapterID: "portwright", ...capabilities });
  return client;
}
