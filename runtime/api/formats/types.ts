import type { ArgumentIndex } from "../facts/types";

/** `text` and `bytes` are the dialects of `printf` that `PyUnicode_FromFormat` and `PyBytes_FromFormat` read. */
export type FormatGrammar = "parse" | "build" | "text" | "bytes";

/** Where a function takes its format, and what goes with it. */
export interface FormatCall {
  readonly grammar: FormatGrammar;
  readonly family: "capi" | "hpy";
  readonly format: ArgumentIndex;
  /** Where the arguments of the first unit start. */
  readonly first: ArgumentIndex;
  readonly keywords?: ArgumentIndex;
  readonly tracker?: ArgumentIndex;
}

/** What the callee does with one C argument. */
export type FormatRole =
  /** Writes a number, a character or a length through it. */
  | "value-output"
  /** Writes a pointer to text that the Python argument owns. */
  | "text-output"
  /** Writes a pointer that the caller frees with `PyMem_Free`. */
  | "allocated-output"
  /** Fills a `Py_buffer` that the caller releases. */
  | "buffer-output"
  | "borrowed-output"
  /** Writes a handle that the call's tracker closes. */
  | "tracked-output"
  /** The type that `O!` checks for. */
  | "type"
  | "converter"
  /** What the converter is given. In a parse it is an address, and the converter decides what is written there. */
  | "converter-data"
  | "value"
  | "text"
  /** An object that stays the caller's. Null makes a build fail, and is shown as `<NULL>` in text. */
  | "object"
  /** An object that stays the caller's; null crashes. */
  | "required-object"
  /** An object that the call takes over, even if it fails. Null makes it fail. */
  | "stolen";

export interface FormatArgument {
  readonly role: FormatRole;
  /** The C type of the value, or for an output of what is written. */
  readonly type: string;
}

export interface FormatUnit {
  /** As written: `O!`, `s#`, `%zd`. */
  readonly text: string;
  /** Where it starts in the format. */
  readonly offset: number;
  /** It follows `|`, so its outputs may be left as they were. */
  readonly optional: boolean;
  readonly arguments: readonly (FormatArgument & { readonly index: ArgumentIndex })[];
}

export interface FormatProblem {
  readonly offset: number;
  readonly text: string;
  readonly kind: "unknown-unit" | "unbalanced" | "odd-dict" | "misplaced" | "separator";
}

export interface Format {
  /** Those before the problem, if there is one. */
  readonly units: readonly FormatUnit[];
  /** How many Python values it takes or gives; a bracketed group is one. */
  readonly items: number;
  readonly problem: FormatProblem | undefined;
}
