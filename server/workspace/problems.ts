import { distance } from "fastest-levenshtein";

/** Input that cannot be used. The message names the cause and is all that the user needs to see. */
export class InputError extends Error {}

/** An `InputError` about one file. The message reads on from the file's name, which each front end spells its own way. */
export class FileError extends InputError {
  constructor(
    readonly file: string,
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }
}

/** Something to know about a check that is not a finding. */
export interface Notice {
  /** `failure`: a file or setting was unusable. `warning`: the user should correct something. */
  readonly level: "failure" | "warning" | "note";
  readonly file: string;
  readonly line?: number;
  /** The stack of an internal error, for a bug report. */
  readonly trace?: string;
  readonly message: string;
}

const LONGEST_LIST = 12;

/** "unknown rule `leek`; did you mean `leak`?" */
export function unknownName(what: string, name: string, known: readonly string[]): string {
  const start = `unknown ${what} \`${name}\``;
  const close = closest(name, known);
  if (close) return `${start}; did you mean \`${close}\`?`;
  return known.length <= LONGEST_LIST ? `${start}; choose from ${known.join(", ")}` : start;
}

function closest(name: string, known: readonly string[]): string | undefined {
  // Neighbouring versions differ by one character, and none is a misspelling of another.
  if (/^\d/.test(name)) return undefined;
  const wanted = name.toLowerCase().replaceAll("_", "-");
  const [best] = known
    .map((candidate) => ({ candidate, edits: distance(wanted, candidate.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits);
  if (best && best.edits <= Math.max(2, wanted.length / 4) && best.edits < wanted.length) return best.candidate;
  if (wanted.length < 4) return undefined;
  return known.find((candidate) => candidate.includes(wanted) || wanted.startsWith(candidate));
}
