// How far a module is from HPy's universal ABI. `At` is how a place in the source is given.

/** `blocked`: it cannot become an HPy module, or an HPy type, at all. */
export type Reach = "universal" | "hybrid" | "blocked";
export type Standing = "c-api" | "hybrid" | "universal";

/** One cause that keeps something from the universal ABI. */
export interface Obstacle<At> {
  /** A sentence, with names in backquotes. */
  readonly message: string;
  readonly wayRound?: string;
  readonly at?: At;
  /** The functions that stay legacy because of it. */
  readonly functions: readonly string[];
}

export interface Verdict<At> {
  readonly name: string;
  readonly at?: At;
  readonly now: Standing;
  /** Where the port takes it. */
  readonly reach: Reach;
  readonly obstacles: readonly Obstacle<At>[];
  /** What behaves differently afterwards, a sentence each. */
  readonly losses: readonly string[];
  /** What to do next, as a sentence. */
  readonly next: string;
}

export interface FunctionVerdict<At> {
  readonly name: string;
  readonly at: At;
  /** Why it stays legacy; left out if it can be ported. */
  readonly reason?: string;
}

export interface ModuleVerdict<At> extends Verdict<At> {
  readonly file: string;
  /** Their names are dotted, as a `PortScope` takes them. */
  readonly types: readonly Verdict<At>[];
  /** Those that are still written in the C API. */
  readonly functions: readonly FunctionVerdict<At>[];
  /** What the port does, in order. Empty if there is nothing that it can do. */
  readonly steps: readonly string[];
}

/** What to port. A type or a function brings along whatever it cannot be ported without. */
export type PortScope =
  | { readonly kind: "module" }
  | { readonly kind: "type"; readonly name: string }
  | { readonly kind: "function"; readonly name: string };

/** One scenario, run in the simulator before and after a port. */
export interface Comparison {
  /** A file's path, or `generated`. */
  readonly scenario: string;
  /** `reworded`: only the words of exceptions differ. `unknown`: a run met something that is not modelled. */
  readonly result: "same" | "reworded" | "different" | "unknown";
  /** How many lines of output, and how many releases of objects, were compared. */
  readonly lines: number;
  readonly releases: number;
  /** The first difference, or why the runs could not be compared to their end. */
  readonly detail?: string;
}
