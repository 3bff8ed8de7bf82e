import type { Finding, Location } from "../report";
import type { MachineServices, StackEntry } from "./contract";
import { LimitReached } from "./stop";

export type Stream = "stdout" | "stderr";

export type FindingListener = (finding: Finding, isFatal: boolean) => void;

const NOWHERE: Location = { file: "", line: 1, column: 1, endLine: 1, endColumn: 1 };

/** What a run printed and found. */
export class Journal {
  readonly findings: Finding[] = [];
  readonly text: Record<Stream, string> = { stdout: "", stderr: "" };
  readonly listeners: FindingListener[] = [];
  readonly #places = new Set<string>();
  readonly #decoders = {
    stdout: new TextDecoder("utf-8", { ignoreBOM: true }),
    stderr: new TextDecoder("utf-8", { ignoreBOM: true }),
  };
  #written = 0;

  constructor(
    private readonly maxBytes: number,
    private readonly onOutput: ((stream: Stream, text: string) => void) | undefined,
  ) {}

  record(finding: Parameters<MachineServices["report"]>[0], entry: StackEntry | undefined, isFatal = false): void {
    const { file, line, column, endLine, endColumn } = entry?.at ?? NOWHERE;
    const place = `${finding.rule} ${line}:${column} ${entry ? file : finding.message}`;
    if (this.#places.has(place)) return;
    this.#places.add(place);
    const { rule, message, severity = "error", related = [] } = finding;
    const holder = entry?.function ?? null;
    const made = { file, line, column, endLine, endColumn, rule, severity, message, function: holder, related };
    this.findings.push(made);
    for (const listener of this.listeners) listener(made, isFatal);
  }

  write(stream: Stream, bytes: Uint8Array): void {
    this.#written += bytes.length;
    if (this.#written > this.maxBytes) throw new LimitReached(`The run printed more than ${this.maxBytes} bytes.`);
    const text = this.#decoders[stream].decode(bytes, { stream: true });
    this.text[stream] += text;
    if (text) this.onOutput?.(stream, text);
  }
}
