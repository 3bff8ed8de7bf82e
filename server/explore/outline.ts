// Finds the steps of a generated scenario, and leaves some out. Every line keeps its number.
import type { SourceText } from "../../runtime/c";
import type { StackEntry } from "../../runtime/machine";
import type { Note } from "../../runtime/report";

/** A call at the top level, of one of the functions that the scenario defines. */
const PART = /^\w+\(\)$/;
/** A line of such a function on which no later line depends. */
const STEP = /^ +(?:call|assign|read|attempt|quietly|poke|vary|together|contend)\(/;
const CREATION = /^ +return (?:create|obtain)\(/;

function isMisuse(part: string): boolean {
  return part.startsWith("misuse_");
}

export class Outline {
  readonly #lines: string[];
  readonly #path: string;
  /** The line of the first import, after the helpers. */
  readonly #start: number;

  constructor({ path, text }: SourceText) {
    this.#path = path;
    this.#lines = text.split("\n");
    this.#start = this.#lines.findIndex((line) => /^(import \w+ as module|module = )/.test(line)) + 1;
  }

  /** The lines that run the parts which use the module as it is meant to be used, or those which do not. */
  parts(kind: "use" | "misuse"): number[] {
    return this.#lines.flatMap((line, at) =>
      PART.test(line) && isMisuse(line) === (kind === "misuse") ? [at + 1] : [],
    );
  }

  /** A part that is left out loses its definition too, which would only take time to compile. */
  without(omitted: readonly number[]): SourceText {
    const headers = new Set(omitted.map((line) => `def ${this.#lines[line - 1]}:`));
    const others = new Set(
      this.#lines.flatMap((line, at) => (PART.test(line) && !omitted.includes(at + 1) ? [`def ${line}:`] : [])),
    );
    let isUnused = false;
    const lines = this.#lines.map((line, at) => {
      if (/^\S/.test(line)) isUnused = headers.has(line) && !others.has(line);
      return isUnused ? "" : omitted.includes(at + 1) ? line.replace(/\S.*/, "pass") : line;
    });
    return { path: this.#path, text: lines.join("\n") };
  }

  /** The line of the smallest step that holds this stack. None for an import, or for the end of the run. */
  stepAt(stack: readonly StackEntry[]): number | undefined {
    const lines = stack.filter(({ at }) => at.file === this.#path && at.line >= this.#start).map(({ at }) => at.line);
    return lines.find((line) => [STEP, CREATION, PART].some((pattern) => pattern.test(this.#lines[line - 1] ?? "")));
  }

  /** The helpers' own frames and variables say nothing about the user's code. */
  isHelperFrame({ file, line, message }: Note): boolean {
    return file === this.#path && line < this.#start && /^(called from|the variable `)/.test(message);
  }

  textAt(line: number): string {
    return this.#lines[line - 1]?.trim().replace(/^return /, "") ?? "";
  }

  /** For the run's stack at any moment, the line of the top-level statement. */
  topLevelLine(stack: readonly StackEntry[]): number | undefined {
    const outermost = stack.at(-1);
    return outermost?.at.file === this.#path ? outermost.at.line : undefined;
  }

  /** For a scenario of any kind. */
  isImporting(stack: readonly StackEntry[]): boolean {
    const line = this.topLevelLine(stack);
    return line !== undefined && /^(?:import|from)\s|\b__import__\(/.test(this.textAt(line));
  }

  /** What need not run after a call on this stack has failed: the later parts, and the longer steps of its own. */
  needlessAfter(stack: readonly StackEntry[]): number[] {
    const line = this.topLevelLine(stack);
    if (line === undefined) return [];
    const step = stack.at(-2)?.at.line ?? Number.POSITIVE_INFINITY;
    const varying = this.#lines.flatMap((text, at) => (at + 1 > step && /^ +vary\(/.test(text) ? [at + 1] : []));
    return [
      ...[...this.parts("use"), ...this.parts("misuse")].filter((part) => part > line),
      ...(stack.at(-2)?.at.file === this.#path ? varying : []),
    ];
  }
}
