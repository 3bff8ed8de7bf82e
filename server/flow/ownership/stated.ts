// Contracts that users state in a comment above a function: `// portwright: returns[new] steals[item]`.
import { type ApiFacts, apiFacts, type Ownership } from "../../../runtime/api";
import { commentsIn, type FunctionSymbol, pointee, type TranslationUnit } from "../../../runtime/c";
import { type SourceFile, spanText } from "../../../runtime/report";
import { resourceOf } from "./values";

export const CONTRACT_CLAUSES = ["returns", "steals", "steals-on-success", "outputs", "borrows"] as const;
type Clause = (typeof CONTRACT_CLAUSES)[number];

/** The words in each clause's brackets. */
type Statement = Partial<Record<Clause, readonly string[]>>;

const CLAUSE = /\b(returns|steals-on-success|steals|outputs|borrows)\[([^\]]*)\]/g;
/** The first name that a `(` follows, past other comments and attributes. */
const DECLARED = /(?:\/\*[\s\S]*?\*\/|\/\/.*|__attribute__\s*\(\(.*?\)\)|[^;{}()])*?\b(\w+)\s*\((?!\()/y;
const STATEMENTS = new WeakMap<SourceFile, { readonly text: string; readonly found: ReadonlyMap<string, Statement> }>();

function statementsIn(file: SourceFile): ReadonlyMap<string, Statement> {
  const known = STATEMENTS.get(file);
  if (known?.text === file.text) return known.found;
  const found = new Map<string, Statement>();
  for (const comment of file.text.includes("portwright:") ? commentsIn(file) : []) {
    const clauses = [...(/portwright:(.*)/s.exec(spanText(comment))?.[1] ?? "").matchAll(CLAUSE)];
    DECLARED.lastIndex = comment.end;
    const name = clauses.length > 0 ? DECLARED.exec(file.text)?.[1] : undefined;
    const entries = clauses.map(([, clause, words]) => [clause, words?.split(/[\s,]+/).filter(Boolean)]);
    if (name) found.set(name, { ...found.get(name), ...Object.fromEntries(entries) });
  }
  STATEMENTS.set(file, { text: file.text, found });
  return found;
}

export class StatedContracts {
  readonly #statements: ReadonlyMap<string, Statement>;

  constructor(units: readonly TranslationUnit[]) {
    const files = new Set(units.flatMap((unit) => unit.files));
    this.#statements = new Map([...files].flatMap((file) => [...statementsIn(file)]));
  }

  /** The contract as the API table would hold it. What it does not mention, the function borrows. */
  factsOf({ name, type }: FunctionSymbol): ApiFacts | undefined {
    const statement = this.#statements.get(name);
    const plain = statement && apiFacts("PyErr_CheckSignals");
    if (!statement || !plain) return undefined;
    const positions = (clause: Clause): number[] =>
      (statement[clause] ?? []).flatMap((word) => {
        const position = /^\d+$/.test(word)
          ? Number(word) - 1
          : type.parameters.findIndex((each) => each.name?.text === word);
        return position >= 0 ? [position] : [];
      });
    const [returned] = statement.returns ?? [];
    const result: Ownership =
      returned === "new"
        ? { kind: "new" }
        : returned === "borrowed"
          ? { kind: "borrowed", from: undefined }
          : { kind: resourceOf(type.result) ? "unknown" : "none" };
    const outputs = positions("outputs").filter((position) => pointee(type.parameters[position]?.type ?? type.result));
    const hasStatus = type.result.kind === "integer" && (outputs.length > 0 || statement["steals-on-success"]);
    return {
      ...plain,
      name,
      result,
      resultKept: true,
      steals: positions("steals"),
      stealsOnSuccess: positions("steals-on-success"),
      retains: type.parameters.map((_, position) => position),
      outputs: outputs.map((argument) => ({ argument, ownership: { kind: "new" } })),
      error: returned === "new" ? "null" : hasStatus ? "minus-one" : "unknown",
      success: hasStatus ? "natural" : "any",
      failsOn: "anything",
      needsThread: false,
    };
  }
}
