import { relative } from "node:path";
import { createColors } from "picocolors";
import { isInside, isOnDisk, type Notice, slashed } from "../workspace";

export const Exit = { clean: 0, findings: 1, badInput: 2, unsupported: 3 } as const;
export type ExitCode = (typeof Exit)[keyof typeof Exit];

export type Colours = ReturnType<typeof createColors>;

interface Sink {
  write(data: string | Uint8Array): unknown;
  readonly isTTY?: boolean;
}

/** The process, as far as a command sees it. */
export interface Host {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly stdin: () => AsyncIterable<Buffer>;
  readonly stdout: Sink;
  readonly stderr: Sink;
  /** The folder of the built bundles. */
  readonly dist: string;
}

/** One output stream, coloured if it is a terminal. */
export class Channel {
  readonly colours: Colours;
  readonly isTerminal: boolean;

  constructor(
    private readonly sink: Sink,
    env: Host["env"],
  ) {
    this.isTerminal = sink.isTTY === true && env.TERM !== "dumb";
    this.colours = createColors(this.isTerminal && !env.NO_COLOR);
  }

  write(data: string | Uint8Array): void {
    if (data.length > 0) this.sink.write(data);
  }

  line(text: string = ""): void {
    this.sink.write(`${text}\n`);
  }
}

export class Terminal {
  readonly out: Channel;
  readonly err: Channel;
  #showsProgress = false;

  constructor(readonly host: Host) {
    this.out = new Channel(host.stdout, host.env);
    this.err = new Channel(host.stderr, host.env);
  }

  /** Relative to the current folder, for what is inside it. */
  readonly show = (path: string): string => shownFrom(this.host.cwd, path);

  /** GitHub places a finding by its path from the top of the checkout, in whichever folder the step runs. */
  readonly showInRepository = (path: string): string => {
    const top = this.host.env.GITHUB_WORKSPACE;
    return top && isInside(top, path) ? shownFrom(top, path) : this.show(path);
  };

  say(level: Notice["level"], message: string): void {
    const { bold, red, yellow, cyan } = this.err.colours;
    const label = { failure: red("error"), warning: yellow("warning"), note: cyan("note") }[level];
    this.progress(undefined);
    this.err.line(`${bold(label)}: ${printable(message)}`);
  }

  notice({ level, file, line, message, trace }: Notice): void {
    this.say(level, `${this.show(file)}${line ? `:${line}` : ""}: ${message}`);
    if (trace && this.host.env.PORTWRIGHT_TRACE) this.err.line(trace);
  }

  /** One line on a terminal that the next overwrites; undefined clears it. */
  progress(text: string | undefined): void {
    if (!this.err.isTerminal || (text === undefined && !this.#showsProgress)) return;
    this.#showsProgress = text !== undefined;
    this.err.write(`\r\x1b[K${text ?? ""}`);
  }
}

function shownFrom(folder: string, path: string): string {
  return isOnDisk(path) && isInside(folder, path) ? slashed(relative(folder, path)) || "." : path;
}

/** Control characters in the user's text are shown, so that they cannot drive the terminal or reorder a line. */
export function printable(text: string): string {
  return text.replace(/(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : "\ufffd";
  });
}
