import { DebugSession, Event, InitializedEvent, TerminatedEvent } from "@vscode/debugadapter";
import type { DebugProtocol as Dap } from "@vscode/debugprotocol";
import type { Halt, StepKind, Trigger } from "../../runtime/debugger/messages";
import type { Location } from "../../runtime/report";
import { messageOf } from "../../runtime/report";
import type { LaunchArguments } from "../protocol/debug";
import { FileError, InputError } from "../workspace";
import { Debuggee } from "../workspace/debuggee";
import type { DebuggeeEvent } from "../workspace/debuggee-messages";
import { DebugConsole } from "./console";
import { jobFor } from "./launch";
import { fileOf, GENERATED_REFERENCE, nameOf, Presentation, threadId, threadOf } from "./presentation";

const TRIGGERS: readonly (Dap.ExceptionBreakpointsFilter & { filter: Trigger })[] = [
  {
    filter: "findings",
    label: "Findings",
    description: "Faults, races, leaks, and what is not modelled",
    default: true,
  },
  { filter: "uncaught", label: "Uncaught Exceptions", default: true },
  { filter: "raised", label: "Raised Exceptions", default: false },
];

const CAPABILITIES: Dap.Capabilities = {
  supportsConfigurationDoneRequest: true,
  supportsConditionalBreakpoints: true,
  supportsHitConditionalBreakpoints: true,
  supportsLogPoints: true,
  supportsFunctionBreakpoints: true,
  supportsEvaluateForHovers: true,
  supportsExceptionInfoRequest: true,
  supportsDelayedStackTraceLoading: true,
  exceptionBreakpointFilters: [...TRIGGERS],
};

/** Speaks the Debug Adapter Protocol for one run. */
export class Session extends DebugSession {
  readonly #show = new Presentation({
    line: (line) => this.convertDebuggerLineToClient(line),
    column: (column) => this.convertDebuggerColumnToClient(column),
  });
  readonly #console = new DebugConsole((category, output, at?: Location) =>
    this.sendEvent(new Event("output", { category, output, ...(at && this.#show.place(at)) })),
  );
  #launched: Debuggee | undefined;
  #launch: LaunchArguments = {};
  #scenarioText = "";
  #halt: Halt | undefined;

  /** `dist` is the folder of the built bundles, and `home` is where a relative `cwd` starts. */
  constructor(
    private readonly dist: string,
    private readonly home: string,
    private readonly onEnd: () => void,
  ) {
    super();
    this.setDebuggerLinesStartAt1(true);
    this.setDebuggerColumnsStartAt1(true);
  }

  override shutdown(): void {
    void Promise.resolve(this.#launched?.end()).then(this.onEnd);
  }

  /** The library insists on `pathFormat`, though the protocol makes `path` its default. */
  protected override dispatchRequest(request: Dap.Request): void {
    const defaults = request.command === "initialize" ? { pathFormat: "path" } : {};
    super.dispatchRequest({ ...request, arguments: { ...defaults, ...request.arguments } });
  }

  protected override initializeRequest(response: Dap.InitializeResponse): void {
    this.#answer(response, () => CAPABILITIES);
  }

  /** Breakpoints are asked for only once the C is known, so that each can be placed at once. */
  protected override launchRequest(response: Dap.LaunchResponse, launch: LaunchArguments | undefined): void {
    this.#answer(response, async () => {
      if (this.#launched) throw new InputError("this session has launched its run already");
      this.#launch = launch ?? {};
      const job = jobFor(this.#launch, this.home);
      this.#launched = new Debuggee(this.dist, job, (event) => this.#hear(event));
      const scenario = await this.#launched.ready;
      this.#scenarioText = scenario?.text ?? "";
      this.#console.begin(job, scenario);
      if (this.#launch.noDebug) await this.#debuggee.call("setTriggers", []);
      this.sendEvent(new InitializedEvent());
    });
  }

  protected override attachRequest(response: Dap.AttachResponse): void {
    this.#answer(response, () => Promise.reject(new InputError("a simulation can only be launched, not attached to")));
  }

  protected override setBreakPointsRequest(
    response: Dap.SetBreakpointsResponse,
    asked: Dap.SetBreakpointsArguments,
  ): void {
    this.#answer(response, async () => {
      const wanted = this.#launch.noDebug ? [] : (asked.breakpoints ?? []);
      const requests = wanted.map((each) => ({ ...each, line: this.convertClientLineToDebugger(each.line) }));
      const placed = await this.#debuggee.call("setBreakpoints", fileOf(asked.source), requests);
      return { breakpoints: placed.map((each) => this.#show.breakpoint(each)) };
    });
  }

  protected override setFunctionBreakPointsRequest(
    response: Dap.SetFunctionBreakpointsResponse,
    asked: Dap.SetFunctionBreakpointsArguments,
  ): void {
    this.#answer(response, async () => {
      const placed = await this.#debuggee.call("setFunctionBreakpoints", this.#launch.noDebug ? [] : asked.breakpoints);
      return { breakpoints: placed.map((each) => this.#show.breakpoint(each)) };
    });
  }

  protected override setExceptionBreakPointsRequest(
    response: Dap.SetExceptionBreakpointsResponse,
    asked: Dap.SetExceptionBreakpointsArguments,
  ): void {
    this.#answer(response, async () => {
      const chosen = TRIGGERS.map(({ filter }) => filter).filter((filter) => asked.filters.includes(filter));
      await this.#debuggee.call("setTriggers", this.#launch.noDebug ? [] : chosen);
      return {};
    });
  }

  protected override configurationDoneRequest(response: Dap.ConfigurationDoneResponse): void {
    this.#answer(response, () =>
      this.#debuggee.call("start", this.#launch.stopOnEntry === true && !this.#launch.noDebug),
    );
  }

  protected override continueRequest(response: Dap.ContinueResponse): void {
    this.#answer(response, () => this.#debuggee.call("resume").then(() => ({ allThreadsContinued: true })));
  }

  protected override nextRequest(response: Dap.NextResponse, asked: Dap.NextArguments): void {
    this.#step(response, "over", asked);
  }

  protected override stepInRequest(response: Dap.StepInResponse, asked: Dap.StepInArguments): void {
    this.#step(response, "in", asked);
  }

  protected override stepOutRequest(response: Dap.StepOutResponse, asked: Dap.StepOutArguments): void {
    this.#step(response, "out", asked);
  }

  protected override pauseRequest(response: Dap.PauseResponse): void {
    this.#answer(response, () => this.#debuggee.call("pause"));
  }

  protected override threadsRequest(response: Dap.ThreadsResponse): void {
    this.#answer(response, async () => {
      // A client asks as soon as the run starts, and a short run may end before it can answer.
      const threads = (await this.#launched?.call("threads").catch(() => [])) ?? [];
      return { threads: threads.map(({ id, name }) => ({ id: threadId(id), name })) };
    });
  }

  protected override stackTraceRequest(response: Dap.StackTraceResponse, asked: Dap.StackTraceArguments): void {
    this.#answer(response, async () => {
      const { startFrame = 0, levels } = asked;
      const frames = await this.#debuggee.call("stack", threadOf(asked.threadId));
      const page = frames.slice(startFrame, levels ? startFrame + levels : undefined);
      return { stackFrames: page.map((frame) => this.#show.frame(frame)), totalFrames: frames.length };
    });
  }

  protected override scopesRequest(response: Dap.ScopesResponse, asked: Dap.ScopesArguments): void {
    this.#answer(response, async () => {
      const scopes = await this.#debuggee.call("scopes", asked.frameId);
      return {
        scopes: scopes.map(({ name, reference }) => ({ name, variablesReference: reference, expensive: false })),
      };
    });
  }

  protected override variablesRequest(response: Dap.VariablesResponse, asked: Dap.VariablesArguments): void {
    this.#answer(response, async () => {
      const variables = await this.#debuggee.call("variables", asked.variablesReference, asked);
      return { variables: variables.map((variable) => this.#show.variable(variable)) };
    });
  }

  protected override evaluateRequest(response: Dap.EvaluateResponse, asked: Dap.EvaluateArguments): void {
    this.#answer(response, async () => {
      const view = await this.#debuggee.call("evaluate", asked.expression, asked.frameId);
      const { name: _name, value, ...rest } = this.#show.variable(view);
      return { result: value, ...rest };
    });
  }

  protected override exceptionInfoRequest(response: Dap.ExceptionInfoResponse): void {
    this.#answer(response, () => {
      if (!this.#halt?.problem) throw new InputError("the run did not stop on a finding or an exception");
      return this.#show.problem(this.#halt.problem);
    });
  }

  protected override sourceRequest(response: Dap.SourceResponse, asked: Dap.SourceArguments): void {
    this.#answer(response, () => {
      if (asked.sourceReference !== GENERATED_REFERENCE)
        throw new InputError("only a generated scenario is not a file");
      return { content: this.#scenarioText, mimeType: "text/x-python" };
    });
  }

  /** The library has no method for `locations`. */
  protected override customRequest(
    command: string,
    response: Dap.LocationsResponse,
    asked: Dap.LocationsArguments,
  ): void {
    this.#answer(response, () => {
      const at = command === "locations" ? this.#show.location(asked.locationReference) : undefined;
      if (!at) throw new InputError(`\`${command}\` cannot be answered`);
      return this.#show.place(at);
    });
  }

  get #debuggee(): Debuggee {
    if (!this.#launched) throw new InputError("no run has been launched");
    return this.#launched;
  }

  #step(response: Dap.Response, kind: StepKind, asked: { readonly threadId: number }): void {
    this.#answer(response, () => this.#debuggee.call("resume", { kind, thread: threadOf(asked.threadId) }));
  }

  #hear(event: DebuggeeEvent): void {
    if (event.kind === "halted") {
      this.#halt = event.halt;
      this.sendEvent(new Event("stopped", this.#show.stop(event.halt)));
      return;
    }
    this.#console.write(event);
    if (event.kind === "ended" || event.kind === "failed") this.sendEvent(new TerminatedEvent());
  }

  /** The library's own error response is a template, in which the user's `{x}` would be taken for a variable. */
  #answer<R extends Dap.Response>(response: R, work: () => R["body"] | Promise<R["body"]>): void {
    const respond = async (): Promise<void> => {
      try {
        response.body = (await work()) ?? undefined;
      } catch (error) {
        const subject =
          error instanceof FileError ? `${nameOf(error.file)}${error.line ? `:${error.line}` : ""}: ` : "";
        response.success = false;
        response.message =
          error instanceof InputError ? subject + error.message : `internal error: ${messageOf(error)}`;
      }
      this.sendResponse(response);
    };
    void respond();
  }
}
