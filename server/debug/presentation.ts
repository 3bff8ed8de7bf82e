// The debugger's plain data, in the words of the Debug Adapter Protocol.
import { basename } from "node:path";
import type { DebugProtocol } from "@vscode/debugprotocol";
import type { FrameView, Halt, PlacedBreakpoint, VariableView } from "../../runtime/debugger/messages";
import type { Location } from "../../runtime/report";
import { GENERATED_SCENARIO } from "../workspace";

/** The one source that is no file. */
export const GENERATED_REFERENCE = 1;
const GENERATED_NAME = "generated scenario.py";

/** Not `subtle` for a step, as VS Code folds such frames away. */
const FRAME_HINTS = { call: "normal", step: "normal", heading: "label" } as const;

export interface Numbering {
  line(line: number): number;
  column(column: number): number;
}

/** The protocol keeps 0 for "no thread", which is the machine's main one. */
export function threadId(thread: number): number {
  return thread + 1;
}

export function threadOf(id: number): number {
  return id - 1;
}

export function fileOf({ path, sourceReference }: DebugProtocol.Source): string {
  return sourceReference === GENERATED_REFERENCE ? GENERATED_SCENARIO : (path ?? "");
}

export function nameOf(file: string): string {
  return file === GENERATED_SCENARIO ? GENERATED_NAME : basename(file);
}

function placeName({ file, line }: Location): string {
  return `${nameOf(file)}:${line}`;
}

export class Presentation {
  readonly #locations: Location[] = [];

  constructor(private readonly numbering: Numbering) {}

  place({ file, line, column }: Location): { source: DebugProtocol.Source; line: number; column: number } {
    const name = nameOf(file);
    const source =
      file === GENERATED_SCENARIO ? { name, path: name, sourceReference: GENERATED_REFERENCE } : { name, path: file };
    return { source, line: this.numbering.line(line), column: this.numbering.column(column) };
  }

  breakpoint(placed: PlacedBreakpoint): DebugProtocol.Breakpoint {
    const { id } = placed;
    if ("refused" in placed) return { id, verified: false, reason: "failed", message: placed.refused };
    const { source, line } = this.place(placed.at);
    return { id, verified: true, source, line };
  }

  frame({ id, name, kind, at }: FrameView): DebugProtocol.StackFrame {
    return { id, name, presentationHint: FRAME_HINTS[kind], ...(at ? this.place(at) : { line: 0, column: 0 }) };
  }

  variable({ name, text, type, reference, items, isRemark, at }: VariableView): DebugProtocol.Variable {
    return {
      name,
      value: text,
      type,
      variablesReference: reference,
      ...(items && { indexedVariables: items }),
      ...(at && { valueLocationReference: this.#locations.push(at) }),
      presentationHint: { kind: isRemark ? "virtual" : "data", attributes: ["readOnly"] },
    };
  }

  /** The place behind a variable's `valueLocationReference`. */
  location(reference: number): Location | undefined {
    return this.#locations[reference - 1];
  }

  stop({ reason, thread, breakpoints, problem }: Halt): DebugProtocol.StoppedEvent["body"] {
    const body = { threadId: threadId(thread), allThreadsStopped: true };
    if (!problem) return { ...body, reason, ...(breakpoints && { hitBreakpointIds: [...breakpoints] }) };
    return { ...body, reason: "exception", description: `Paused on ${problem.name}`, text: problem.message };
  }

  /** The editor shows `description` on the line, and `stackTrace` under it. */
  problem({ name, message, finding }: NonNullable<Halt["problem"]>): DebugProtocol.ExceptionInfoResponse["body"] {
    const story = finding?.related.map((note) => `${placeName(note)}: ${note.message}`) ?? [];
    const details = story.length > 0 ? { stackTrace: story.join("\n") } : undefined;
    return { exceptionId: name, description: message, breakMode: "always", details };
  }
}
