// The worker's side of a debugging run.
import { type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import { type DebugControl, type DebugHost, debug } from "../../runtime/debugger";
import { Refusal } from "../../runtime/inspect";
import { Stop } from "../../runtime/machine";
import type { Finding } from "../../runtime/report";
import { messageOf } from "../../runtime/report";
import { ordinaryScenario } from "../explore";
import { remember } from "./collections";
import type { DebugCall, DebuggeeData, DebuggeeMessage } from "./debuggee-messages";
import { Documents } from "./documents";
import { InputError } from "./problems";
import type { Stream } from "./simulation-job";
import { requestFor } from "./simulation-request";
import { Suppressions } from "./suppression";

/** Output is gathered for this long, so that a run which prints a great deal does not flood the editor. */
const OUTPUT_DELAY_MS = 40;

export function runDebuggee(port: MessagePort, { job, callsSent }: DebuggeeData): void {
  const channel = new Channel(port, callsSent);
  try {
    const { request: asked, generated, read } = requestFor(job);
    const request = generated ? { ...asked, scenario: ordinaryScenario(asked) } : asked;
    const documents = new Documents(job.buffers);
    const suppressions = new Map<string, Suppressions>();
    const host: DebugHost = {
      serve: (control, wait) => channel.serve(control, wait),
      emit: (event) => channel.send(event),
      scriptText: (path) => (path.endsWith(".py") ? documents.tryRead(path) : undefined),
      isSuppressed: (finding: Finding) =>
        remember(
          suppressions,
          finding.file,
          () => new Suppressions(finding.file, read.get(finding.file) ?? ""),
        ).silences(finding),
    };
    channel.send({ kind: "ready", scenario: request.scenario });
    const { outcome, stop } = debug({ ...request, onOutput: (stream, text) => channel.print(stream, text) }, host);
    channel.send({ kind: "ended", result: { outcome, stop } });
  } catch (error) {
    channel.send({
      kind: "failed",
      message: error instanceof InputError ? error.message : `internal error: ${messageOf(error)}`,
    });
  }
}

class Channel {
  #served = 0;
  #output: { readonly stream: Stream; text: string; readonly since: number } | undefined;

  constructor(
    private readonly port: MessagePort,
    private readonly callsSent: Int32Array,
  ) {}

  send(message: DebuggeeMessage): void {
    this.#flush();
    this.port.postMessage(message);
  }

  print(stream: Stream, text: string): void {
    if (this.#output?.stream !== stream) this.#flush();
    this.#output ??= { stream, text: "", since: Date.now() };
    this.#output.text += text;
  }

  /** It serves one call at most, as a call that resumes the run must take effect before the next is read. */
  serve(control: DebugControl, wait: boolean): void {
    if (this.#output && Date.now() - this.#output.since >= OUTPUT_DELAY_MS) this.#flush();
    if (wait) Atomics.wait(this.callsSent, 0, this.#served);
    if (Atomics.load(this.callsSent, 0) === this.#served) return;
    const call: DebugCall | undefined = receiveMessageOnPort(this.port)?.message;
    if (!call) return;
    this.#served++;
    const { id, method, values } = call;
    try {
      this.send({ kind: "answer", id, value: Reflect.apply(control[method], control, values) });
    } catch (error) {
      // Even a defect in showing one value must not end the user's session.
      const isExpected = error instanceof Refusal || error instanceof Stop;
      this.send({ kind: "refusal", id, message: `${isExpected ? "" : "internal error: "}${messageOf(error)}` });
    }
  }

  #flush(): void {
    const output = this.#output;
    this.#output = undefined;
    if (output)
      this.port.postMessage({ kind: "output", stream: output.stream, text: output.text } satisfies DebuggeeMessage);
  }
}
