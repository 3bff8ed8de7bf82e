/** A range as people and protocols name it. Lines and columns count from 1; columns are UTF-16 units; the end is exclusive. */
export interface Location {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

/** A range of a file's current text, in UTF-16 offsets. The end is exclusive. */
export interface Span {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
}

/** Decoded text, with its own line ends and no byte order mark. */
export class SourceFile {
  #text: string;
  #lineStarts: number[] | undefined;

  constructor(
    readonly path: string,
    text: string,
    /** Built-in text has no place in the user's project, so no finding or edit may point into it. */
    readonly builtin: boolean = false,
  ) {
    this.#text = text;
  }

  get text(): string {
    return this.#text;
  }

  /** For the incremental parser, which moves the file's tokens to match. */
  replaceText(text: string): void {
    this.#text = text;
    this.#lineStarts = undefined;
  }

  position(offset: number): { line: number; column: number } {
    const starts = this.#starts();
    let low = 0;
    let high = starts.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  }

  offset(line: number, column: number = 1): number {
    return Math.min((this.#starts()[line - 1] ?? this.#text.length) + column - 1, this.#text.length);
  }

  /** The line without its line end. */
  lineText(line: number): string {
    return this.#text.slice(this.offset(line), this.offset(line + 1)).replace(/[\r\n]+$/, "");
  }

  #starts(): number[] {
    if (!this.#lineStarts) {
      this.#lineStarts = [0];
      const lineEnd = /\r\n?|\n/g;
      while (lineEnd.test(this.#text)) this.#lineStarts.push(lineEnd.lastIndex);
    }
    return this.#lineStarts;
  }
}

export function locate(span: Span): Location {
  const start = span.file.position(span.start);
  const end = span.file.position(span.end);
  return { file: span.file.path, ...start, endLine: end.line, endColumn: end.column };
}

export function spanText(span: Span): string {
  return span.file.text.slice(span.start, span.end);
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.file === inner.file && outer.start <= inner.start && inner.end <= outer.end;
}

/** Compared natively a block at a time, which is many times faster than by character. */
const BLOCK = 2048;

/** How many characters two texts share at their start, and how many more at their end. */
export function commonEnds(left: string, right: string): { readonly head: number; readonly tail: number } {
  const shorter = Math.min(left.length, right.length);
  const run = (limit: number, part: (text: string, from: number, size: number) => string): number => {
    let length = 0;
    for (let size = BLOCK; size >= 1; size >>= 1)
      while (length + size <= limit && part(left, length, size) === part(right, length, size)) length += size;
    return length;
  };
  const head = run(shorter, (text, from, size) => text.slice(from, from + size));
  const tail = run(shorter - head, (text, from, size) => text.slice(text.length - from - size, text.length - from));
  return { head, tail };
}
