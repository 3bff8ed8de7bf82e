import type { SourceFile, Span } from "../report";
import type { RecordDefinition } from "./ctype";
import type { Macro, Token } from "./token";
import type { CSymbol, FunctionDefinition, Item, SyntaxProblem, Variable } from "./tree";

/**
 * The built-in headers, as one unit sees them. The front end asks for a name only when the user's code, or other
 * built-in text, mentions it. Built-in text is expanded with built-in macros alone, and may hold no directives.
 */
export interface BuiltinHeaders {
  /** Makes a header's names visible; false if it is not built in. `macroValue` gives the user's macros at that point. */
  include(header: string, macroValue: (name: string) => string | undefined): boolean;
  /** What would follow `#define`: `Py_XNewRef(o) Py_XNewRef((PyObject *)(o))`. Also the compiler's predefined macros. */
  macro(name: string): string | undefined;
  /** C text that declares a typedef, function, variable or enumerator, and may declare more. */
  declaration(name: string): string | undefined;
  /** C text that defines `struct tag`, `union tag` or `enum tag`. */
  tagDefinition(tag: string): string | undefined;
  /** The headers as they are now, which later inclusions leave alone. */
  copy(): BuiltinHeaders;
}

export interface SourceText {
  readonly path: string;
  readonly text: string;
}

export interface IncludeRequest {
  readonly name: string;
  readonly angled: boolean;
  /** The path of the file that holds the directive. */
  readonly from: string;
  /** `#include_next`. */
  readonly next: boolean;
}

/** A header that the build reads before the first line, as if by `#include "name"` in a file at `from`. */
export interface ForcedInclude extends Pick<IncludeRequest, "name" | "from"> {
  /** As `-imacros`: its directives are run, and its code is dropped. */
  readonly macrosOnly: boolean;
}

/** Finds the project's own headers. */
export interface IncludeResolver {
  readonly forced?: readonly ForcedInclude[];
  /** Beside the includer or on the include path. Tried before the built-in headers. */
  find(request: IncludeRequest): SourceText | undefined;
  /** A best guess, such as a search of the workspace. Tried after the built-in headers. */
  guess?(request: IncludeRequest): SourceText | undefined;
}

export interface ParseOptions {
  readonly source: SourceText;
  /** Used by this unit alone. */
  readonly builtins: BuiltinHeaders;
  readonly includes?: IncludeResolver;
  /** As after `-D`: `NAME` or `NAME=VALUE`. */
  readonly defines?: readonly string[];
  /** Built-in headers that count as included before the first line: for a snippet, or a header checked alone. */
  readonly implied?: readonly string[];
  /** Allow a snippet's liberties. */
  readonly snippet?: boolean;
}

export interface Inclusion {
  readonly name: string;
  /** The whole directive. That of a forced include is in a built-in file. */
  readonly first: Token;
  readonly last: Token;
  readonly resolved: SourceFile | "builtin" | "missing";
  /** The file had been read before, and no include guard kept it from being read again. */
  readonly repeated: boolean;
}

/** A branch of `#if` that was not taken. */
export interface InactiveRegion {
  readonly span: Span;
  readonly tokens: readonly Token[];
}

/** One C file with everything that it includes. `reparseBody` updates it in place. */
export interface TranslationUnit {
  readonly main: SourceFile;
  readonly snippet: boolean;
  /** `main` first, then the project's headers that it reached. */
  readonly files: readonly SourceFile[];
  readonly inclusions: readonly Inclusion[];
  /** Those that the resolver asked for. */
  readonly forced: readonly ForcedInclude[];
  readonly inactive: readonly InactiveRegion[];
  /** Every `#define` in active code, in order. */
  readonly macros: readonly Macro[];
  /** What the parser read: the preprocessor's output. */
  readonly tokens: readonly Token[];
  readonly items: readonly Item[];
  /** The definitions among `items`, those that built-in macros wrote included. */
  readonly functions: readonly FunctionDefinition[];
  /** The user's file-scope variables and static locals, in order. */
  readonly globals: readonly Variable[];
  /** The structs and unions that the user's code defines. */
  readonly records: readonly RecordDefinition[];
  /** A snippet's top-level statements, as a function `void (HPyContext *ctx)`. It is not among `functions`. */
  readonly script: FunctionDefinition | undefined;
  /** Problems outside functions: `#error`, malformed directives and declarations. */
  readonly errors: readonly SyntaxProblem[];
  /** Set if a limit stopped preprocessing, so that the rest of the file is missing from the unit: the reason. */
  readonly incomplete: string | undefined;
  /** A file-scope name, the user's or built in. */
  lookup(name: string): CSymbol | undefined;
  /** A macro as it stands at the end of the unit, the user's or built in. */
  macro(name: string): Macro | undefined;
}
