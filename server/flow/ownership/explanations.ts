// Ownership in words, for hovers and inlay hints.
import type { ApiFacts } from "../../../runtime/api";
import {
  type Call,
  calleeOf,
  childrenOf,
  descendants,
  type FunctionDefinition,
  macrosOf,
  type Node,
  spanOf,
  type Token,
  textOf,
  tokenRange,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import type { Span } from "../../../runtime/report";
import type { OwnershipAnalysis } from "./analysis";
import { unitsIn } from "./calls/formats";
import type { Point } from "./context";
import { type Holding, holdingsAt } from "./holdings";
import { isZero } from "./ranges";
import { hasFailed, type Summary } from "./summary";
import { acquisitionOf, type Reference, resourceOf } from "./values";

export interface VariableOwnership {
  /** The variable's name where it was asked about. */
  readonly span: Span;
  readonly name: string;
  /** Markdown: one sentence for each thing that it is on some path. */
  readonly facts: readonly string[];
}

export interface OwnershipHint {
  /** The call whose result is new or borrowed, or the argument that is stolen. */
  readonly span: Span;
  readonly kind: "new" | "borrowed" | "stolen" | "stolen on success";
}

function functionsIn(analysis: OwnershipAnalysis, file: string): readonly FunctionDefinition[] {
  return analysis.functions.filter((fn) => spanOf(fn).file.path === file);
}

interface Mention {
  readonly token: Token;
  readonly variable: Variable;
  readonly point: Point;
}

/** Each place where a local is named, with the point at which it has the value that a reader means there. */
function mentionsIn(fn: FunctionDefinition): readonly Mention[] {
  const first = fn.body.statements[0] ?? fn.body;
  const mentions = fn.parameters.map(
    (variable): Mention => ({ token: variable.token, variable, point: { node: first } }),
  );
  const visit = (node: Node, statement: Node, assigned: Node | undefined): void => {
    if (node.kind === "name" && node.symbol.kind === "variable" && node.symbol.linkage === "none")
      mentions.push({
        token: node.first,
        variable: node.symbol,
        point: assigned ? { node: assigned, after: true } : { node: statement },
      });
    for (const { name, symbol } of node.kind === "declaration" ? node.declarators : [])
      if (symbol.kind === "variable") mentions.push({ token: name, variable: symbol, point: { node, after: true } });
    for (const child of childrenOf(node)) {
      const isStatement = !("type" in child) && child.kind !== "block";
      const isOutput =
        node.kind === "call" &&
        withoutCasts(child as Call).kind === "address" &&
        !/^Py_/.test(calleeOf(node)?.name ?? "");
      const isTarget = (node.kind === "assignment" && child === node.target) || isOutput;
      visit(
        child,
        isStatement ? child : statement,
        isTarget ? node : child.kind === "name" || node.kind === "cast" ? assigned : undefined,
      );
    }
  };
  visit(fn.body, fn.body, undefined);
  return mentions;
}

/** What the local variable at an offset holds there. Undefined if there is none, or nothing is known of it. */
export function ownershipAt(analysis: OwnershipAnalysis, file: string, offset: number): VariableOwnership | undefined {
  const covers = ({ start, end }: Span): boolean => start <= offset && offset <= end;
  const fn = functionsIn(analysis, file).find((each) => covers(spanOf(each)));
  const mention =
    fn && mentionsIn(fn).find(({ token }) => macrosOf(token).length === 0 && covers(spanOf(tokenRange(token))));
  if (!fn || !mention) return undefined;
  const { token, variable, point } = mention;
  const holdings = holdingsAt(analysis, fn, variable, point);
  if (
    holdings.every(({ reference }) => !reference) ||
    (!resourceOf(variable.type) && holdings.some(({ reference }) => reference?.source === "parameter"))
  )
    return undefined;
  const ordered = holdings.toSorted((left, right) => Number(left.status === "null") - Number(right.status === "null"));
  return { span: spanOf(tokenRange(token)), name: variable.name, facts: [...new Set(ordered.map(sentenceFor))] };
}

function placeOf(node: Node): string {
  const { file, start } = spanOf(node);
  const name = node.kind === "call" ? (calleeOf(node)?.name ?? textOf(node.callee)) : undefined;
  return `${name ? `by \`${name}\` ` : ""}on line ${file.position(start).line}`;
}

function lenderOf({ source, origin }: Reference, lender: Variable | undefined): string {
  if (source === "argument" || source === "parameter") return "the caller";
  if (source === "constant") return "the interpreter";
  if (lender) return `\`${lender.name}\``;
  return source === "memory" ? `\`${textOf(origin)}\`` : `its owner, ${placeOf(origin).replace(/^by/, "through")}`;
}

function sentenceFor({ status, reference, lender, mayBeNull }: Holding): string {
  if (status === "null") return "**Null.**";
  if (status === "unknown" || !reference)
    return "**Not followed:** it came from, or went to, code that cannot be seen.";
  const orNull = mayBeNull ? ", or null" : "";
  const ending = reference.dead ?? reference.given;
  const where = ending ? ` ${placeOf(ending.node)}` : "";
  switch (status) {
    case "owned":
      return `**Owned**${orNull}: got ${placeOf(acquisitionOf(reference))}.`;
    case "borrowed":
      return `**Borrowed** from ${lenderOf(reference, lender)}${orNull}.`;
    case "given":
      return `**Given away**${where || ": it was stored"}.`;
    case "released":
      return `**Released**${where}.`;
    case "invalid":
      return `**No longer safe:** it was borrowed, and the loan was ended${where}.`;
  }
}

type Contract = Pick<ApiFacts, "steals" | "stealsOnSuccess"> & { readonly result: string | undefined };

/** What all of a helper's outcomes agree on. */
function contractOf({ outcomes, definition }: Summary): Contract {
  const results = outcomes.flatMap(({ result }) =>
    result && "facts" in result && isZero(result.facts)
      ? []
      : [result && "facts" in result ? result.facts.reference?.source : undefined],
  );
  const takenBy = (some: typeof outcomes): number[] =>
    [...definition.parameters.keys()].filter((position) => {
      const effects = some
        .flatMap(({ parameters }) => parameters[position] ?? [])
        .filter(({ range }) => !isZero(range));
      return effects.length > 0 && effects.every(({ change }) => change === -1);
    });
  const steals = takenBy(outcomes);
  const stealsOnSuccess = takenBy(outcomes.filter((outcome) => !hasFailed(outcome))).filter(
    (position) => !steals.includes(position),
  );
  return { result: new Set(results).size === 1 ? results[0] : undefined, steals, stealsOnSuccess };
}

function hintsFor(analysis: OwnershipAnalysis, fn: FunctionDefinition, call: Call): readonly OwnershipHint[] {
  const symbol = calleeOf(call);
  const facts = symbol && analysis.factsOf(symbol);
  const helper =
    symbol && !facts ? analysis.model.program.definitionOf(symbol, analysis.model.program.unitOf(fn)) : undefined;
  const summary = helper && analysis.summaryOf(helper);
  const contract = facts ? { ...facts, result: facts.result.kind } : summary && contractOf(summary);
  if (!contract || !symbol || /^Py_(X?NewRef|TYPE|X?SETREF)$/.test(symbol.name)) return [];
  const formatted = unitsIn(call, symbol.name)?.flatMap((unit) => unit.arguments) ?? [];
  const stolen = [...contract.steals, ...formatted.filter(({ role }) => role === "stolen").map(({ index }) => index)];
  const at = (positions: readonly number[], kind: OwnershipHint["kind"]): OwnershipHint[] =>
    positions
      .flatMap((position) => call.arguments[position] ?? [])
      .map((argument) => ({ span: spanOf(withoutCasts(argument)), kind }));
  const { result } = contract;
  const own = result === "new" || result === "borrowed" ? [{ span: spanOf(call), kind: result } as const] : [];
  return [...own, ...at(stolen, "stolen"), ...at(contract.stealsOnSuccess, "stolen on success")];
}

/** For the calls that are written in the file, and not in the bodies of its macros. */
export function ownershipHints(analysis: OwnershipAnalysis, file: string): readonly OwnershipHint[] {
  return functionsIn(analysis, file).flatMap((fn) =>
    descendants(fn.body).flatMap((node) =>
      node.kind === "call" && macrosOf(node.first).every(({ macro }) => macro.builtin && !macro.name.includes("RETURN"))
        ? hintsFor(analysis, fn, node)
        : [],
    ),
  );
}
