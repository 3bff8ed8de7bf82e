// Contracts that users state in a comment above a function: `// portwright: returns[new] steals[item]`.
import { type ApiFacts, apiFacts, type Ownership } from "../../../runtime/api";
import { commentsIn, type FunctionSymbol, pointee, type TranslationUnit } from "../../../runtime/c";
import { type SourceFile, spanText } from "../../../runtime/report";
import { resourceOf } from "./values";

const CLAUSES = ["returns", "steals", "steals-on-success", "outputs", "borrows"] as const;
type Clause = (typeof CLAUSES)[number];

/** The words in each clause's brackets. */
type Statement = Partial<Record<Clause, readonly string[]>>;

/** A comment that was meant for a contract, and what is wrong with it. */
export interface ContractProblem {
  readonly line: number;
  readonly message: string;
}

interface Contracts {
  readonly text: string;
  readonly statements: ReadonlyMap<string, Statement>;
  readonly problems: readonly ContractProblem[];
}

const CLAUSE = /([\w-]+)\[([^\]]*)\]/g;
/** The first name that a `(` follows, past other comments and attributes; and what is between it and the body or `;`. */
const DECLARED = /(?:\/\*[\s\S]*?\*\/|\/\/.*|__attribute__\s*\(\(.*?\)\)|[^;{}()/])*?\b(\w+)\s*\((?!\()([^;{]*)/y;
const CONTRACTS = new WeakMap<SourceFile, Contracts>();

function problemWith(clause: string, words: readonly string[], name: string, parameters: string): string | undefined {
  if (!CLAUSES.some((known) => known === clause))
    return `a contract has no \`${clause}\`; it has ${CLAUSES.join(", ")}`;
  if (clause === "returns")
    return /^(new|borrowed)$/.test(words.join()) ? undefined : "`returns` takes `new` or `borrowed`";
  const names: readonly string[] = parameters.match(/\w+/g) ?? [];
  const stranger = words.find(
    (word) => !names.includes(word) && !(Number(word) >= 1 && Number(word) <= parameters.split(",").length),
  );
  return stranger && `\`${stranger}\` is not a parameter of \`${name}\``;
}

function contractsIn(file: SourceFile): Contracts {
  const known = CONTRACTS.get(file);
  if (known?.text === file.text) return known;
  const statements = new Map<string, Statement>();
  const problems: ContractProblem[] = [];
  for (const comment of file.text.includes("portwright") ? commentsIn(file) : []) {
    const stated = /\bportwright\s*:(?!\s*ignore)(.*)/i.exec(spanText(comment))?.[1] ?? "";
    const clauses = [...stated.matchAll(CLAUSE)].map(
      ([, clause = "", words = ""]) => [clause, words.split(/[\s,]+/).filter(Boolean)] as const,
    );
    if (clauses.length === 0) continue;
    DECLARED.lastIndex = comment.end;
    const [, name, parameters = ""] = DECLARED.exec(file.text) ?? [];
    const problem = name
      ? clauses.map(([clause, words]) => problemWith(clause, words, name, parameters)).find(Boolean)
      : "no function is declared below it";
    if (problem)
      problems.push({ line: file.position(comment.start).line, message: `this contract is not used: ${problem}` });
    else if (name) statements.set(name, { ...statements.get(name), ...Object.fromEntries(clauses) });
  }
  const found = { text: file.text, statements, problems };
  CONTRACTS.set(file, found);
  return found;
}

export function contractProblemsIn(file: SourceFile): readonly ContractProblem[] {
  return contractsIn(file).problems;
}

export class StatedContracts {
  readonly #statements: ReadonlyMap<string, Statement>;

  constructor(units: readonly TranslationUnit[]) {
    const files = new Set(units.flatMap((unit) => unit.files));
    this.#statements = new Map([...files].flatMap((file) => [...contractsIn(file).statements]));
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
