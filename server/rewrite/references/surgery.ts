// Edits round statements. They only insert, or replace a keyword, so that edits inside the statements still apply.
import {
  descendants,
  editableSpan,
  type FunctionDefinition,
  type Node,
  type Statement,
  spanOf,
  type TokenRange,
  type TranslationUnit,
  tokenRange,
  tokensIn,
  typeText,
  unqualified,
} from "../../../runtime/c";
import { type Fix, type Span, spanText } from "../../../runtime/report";
import { Bindings, type Site } from "../../flow";
import type { Model } from "../../model";
import { buildFix, type Editor, type FixPlan } from "../editor";
import { refuse } from "../refusal";
import { endsLine, indentationAt, layOut, lineEnd, lineStart, startOfCommentsAbove, startsLine } from "../style";
import { requireParsed } from "../syntax";
import { Parameters } from "./parameters";

const STATEMENTS: ReadonlySet<Node["kind"]> = new Set([
  ...(["declaration", "block", "expression", "if", "while", "do", "for", "switch", "return"] as const),
]);
const LOOPS: ReadonlySet<Node["kind"]> = new Set(["while", "do", "for", "unknown-loop"]);

interface Additions {
  readonly fn: FunctionDefinition;
  readonly before: string[];
  readonly after: string[];
  /** For a `return`: the local that keeps its value while `after` runs. */
  result?: string;
}

/** Neighbouring statements of one block, or one statement. */
export interface Region {
  readonly fn: FunctionDefinition;
  readonly statements: readonly Statement[];
  /** Branches inside that do not count as part of it. */
  readonly gaps?: readonly Statement[];
}

/** Like `buildFix`, for a fix that adds statements or parameters. */
export function operate(model: Model, plan: FixPlan, build: (surgery: Surgery) => string | undefined): Fix {
  return buildFix(model.program, plan, (editor) => {
    const surgery = new Surgery(model, editor);
    const advice = build(surgery);
    surgery.finish();
    return advice;
  });
}

export class Surgery {
  readonly bindings: Bindings;
  readonly parameters: Parameters;
  readonly #additions = new Map<Statement, Additions>();
  readonly #names = new Map<FunctionDefinition, Set<string>>();

  constructor(
    readonly model: Model,
    readonly editor: Editor,
  ) {
    this.bindings = Bindings.of(model);
    this.parameters = new Parameters(this);
  }

  unitOf(fn: FunctionDefinition): TranslationUnit {
    return this.model.program.unitOf(fn);
  }

  /** Code as the user wrote it. */
  code(fn: FunctionDefinition, range: TokenRange): string {
    return spanText(this.editor.span(this.unitOf(fn), range));
  }

  replace(fn: FunctionDefinition, range: TokenRange, text: string): void {
    this.editor.replace(this.unitOf(fn), range, text);
  }

  /** Replaces what `outer` has before and after `inner`, which stays open to other edits. */
  rewrap(fn: FunctionDefinition, outer: TokenRange, inner: TokenRange, opening: string, closing: string): void {
    const [whole, kept] = [this.editor.span(this.unitOf(fn), outer), this.editor.span(this.unitOf(fn), inner)];
    this.editor.replaceSpan({ ...whole, end: kept.start }, opening);
    this.editor.replaceSpan({ ...whole, start: kept.end }, closing);
  }

  /** A name for a new local. */
  local(fn: FunctionDefinition, ...wanted: readonly [string, ...string[]]): string {
    const unit = this.unitOf(fn);
    const tokens = tokensIn(unit, fn);
    const written = tokens.filter((_, index) => ![".", "->"].includes(tokens[index - 1]?.text ?? ""));
    const taken = this.#names.get(fn) ?? new Set(written.map(({ text }) => text));
    const isFree = (name: string): boolean => !taken.has(name) && !unit.lookup(name) && !unit.macro(name);
    let name = wanted.find(isFree) ?? wanted[0];
    for (let count = 2; !isFree(name); count++) name = `${wanted[0]}${count}`;
    this.#names.set(fn, taken.add(name));
    return name;
  }

  /** The innermost statement round a node that is written out, or is one whole use of a macro. */
  statementAround(site: Site<Node>): Statement {
    const { fn } = site;
    requireParsed([fn]);
    const found = [site.node, ...this.bindings.ancestorsOf(site)].find((node): node is Statement => {
      const parent = this.bindings.parentOf({ node, fn });
      if (!parent || !STATEMENTS.has(node.kind) || (parent.kind === "for" && parent.setup === node)) return false;
      return !("refused" in editableSpan(this.unitOf(fn), node));
    });
    return found ?? refuse(`the code of \`${fn.symbol.name}\` is written by a macro`);
  }

  /** The shortest run of statements that holds all of these. */
  regionOf(fn: FunctionDefinition, statements: readonly Statement[]): Region {
    const lines = statements.map((node) => [node, ...this.bindings.ancestorsOf({ node, fn })]);
    const common = lines[0]?.find((node) => lines.every((line) => line.includes(node))) ?? fn.body;
    if (common.kind !== "block" || statements.includes(common))
      return { fn, statements: [this.statementAround({ node: common, fn })] };
    const held = common.statements.map((inner) => lines.some((line) => line.includes(inner)));
    return { fn, statements: common.statements.slice(held.indexOf(true), held.lastIndexOf(true) + 1) };
  }

  before(fn: FunctionDefinition, statement: Statement, lines: readonly string[]): void {
    this.#at(fn, statement).before.push(...lines);
  }

  after(fn: FunctionDefinition, statement: Statement, lines: readonly string[]): void {
    this.#at(fn, statement).after.push(...lines);
  }

  /** Runs `closing` on every way out of the region. A returned value that `isGuarded` is worked out first. */
  bracket(region: Region, opening: readonly string[], closing: string, isGuarded: (value: Node) => boolean): void {
    const { fn, statements } = region;
    const [first, last] = [statements[0], statements.at(-1)];
    if (!first || !last) return;
    this.before(fn, first, opening);
    for (const gap of region.gaps ?? []) {
      const inner = gap.kind === "block" ? gap.statements : [gap];
      this.before(fn, inner[0] ?? gap, [closing]);
      if (fallsThrough(gap)) this.after(fn, inner.at(-1) ?? gap, opening);
    }
    for (const exit of this.#exitsOf(region)) {
      const additions = this.#at(fn, exit);
      if (exit.kind === "return" && exit.value && isGuarded(exit.value)) {
        additions.result ??= this.local(fn, "result", "outcome");
        additions.after.push(closing);
      } else additions.before.push(closing);
    }
    if (fallsThrough(last)) this.after(fn, last, [closing]);
  }

  finish(): void {
    this.parameters.finish();
    const planned = [...this.#additions]
      .filter(([, { before, after }]) => before.length + after.length > 0)
      .map(([node, additions]) => ({ node, additions, above: this.bindings.ancestorsOf({ node, fn: additions.fn }) }))
      .sort((left, right) => left.above.length - right.above.length);
    // Insertions at one place keep their order: inner statements close first, and open last.
    for (const { node, additions, above } of planned.toReversed()) this.#write(node, additions, above[0], "after");
    for (const { node, additions, above } of planned) this.#write(node, additions, above[0], "before");
  }

  #at(fn: FunctionDefinition, statement: Statement): Additions {
    const additions = this.#additions.get(statement) ?? { fn, before: [], after: [] };
    this.#additions.set(statement, additions);
    return additions;
  }

  #exitsOf({ fn, statements, gaps = [] }: Region): readonly Statement[] {
    const inside = new Set(statements.flatMap((statement) => descendants(statement)));
    for (const node of gaps.flatMap((gap) => descendants(gap))) inside.delete(node);
    const labels = [...inside].flatMap((node) => (node.kind === "label" ? [node.label] : []));
    const entered = this.model.program.nodesOf(fn).some((node) => {
      if (node.kind === "switch") return !inside.has(node) && node.cases.some((label) => inside.has(label));
      return node.kind === "goto" && !inside.has(node) && labels.some((label) => label === node.target);
    });
    if (entered) refuse(`\`${fn.symbol.name}\` jumps into the code that has to be enclosed`);
    return [...inside].filter((node): node is Statement => {
      if (node.kind === "goto") return !labels.some((label) => label === node.target);
      if (node.kind !== "break" && node.kind !== "continue") return node.kind === "return";
      const target = this.bindings
        .ancestorsOf({ node, fn })
        .find(({ kind }) => LOOPS.has(kind) || (kind === "switch" && node.kind === "break"));
      return !target || !inside.has(target);
    });
  }

  #write(node: Statement, additions: Additions, parent: Node | undefined, side: "before" | "after"): void {
    const { fn, before, result } = additions;
    const { editor } = this;
    const unit = this.unitOf(fn);
    const span = this.#edges(unit, node);
    const { file, start, end } = span;
    const style = editor.style(unit, file);
    const after = result ? [...additions.after, `return ${result};`] : additions.after;
    const labelled = parent?.kind === "label" || parent?.kind === "case";
    const braces = parent?.kind !== "block";
    if (result && side === "before")
      editor.replace(unit, tokenRange(node.first), `${typeText(unqualified(fn.type.result), result)} =`);

    if (!startsLine(span) || !endsLine(span) || (braces && labelled && node.kind === "declaration")) {
      const words = (side === "before" ? [braces ? "{" : "", ...before] : [...after, braces ? "}" : ""])
        .map((line) => line.trim())
        .filter((line) => line !== "");
      if (words.length > 0 && side === "before") editor.insert(file, start, `${words.join(" ")} `);
      else if (words.length > 0) editor.insert(file, end, ` ${words.join(" ")}`);
      return;
    }
    const margin = indentationAt(file, start);
    const head = spanOf(tokenRange(unit.tokens[unit.tokens.indexOf(node.first) - 1] ?? node.first));
    const outer = indentationAt(file, labelled || !parent ? head.start : spanOf(parent).start);
    if (side === "after") {
      const ended = /[\r\n]/.test(file.text[lineEnd(file, end) - 1] ?? "") ? "" : style.newline;
      editor.insert(
        file,
        lineEnd(file, end),
        ended + layOut(style, after, margin) + layOut(style, braces ? ["}"] : [], outer),
      );
      return;
    }
    const ownLine = braces && opensBlocksOnOwnLine(file.text);
    if (braces && !ownLine) editor.insert(file, head.end, " {");
    const text = layOut(style, ownLine ? ["{"] : [], outer) + layOut(style, before, margin);
    if (text) editor.insert(file, startOfCommentsAbove(file, lineStart(file, start)), text);
  }

  /** Directives inside a statement do not matter to what goes round it. */
  #edges(unit: TranslationUnit, node: Statement): Span {
    const span = editableSpan(unit, node);
    return "refused" in span ? this.editor.span(unit, node) : span;
  }
}

function opensBlocksOnOwnLine(text: string): boolean {
  return (text.match(/^[ \t]+\{\s*$/gm)?.length ?? 0) > (text.match(/^[ \t].*\) \{\s*$/gm)?.length ?? 0);
}

export function fallsThrough(node: Statement | undefined): boolean {
  if (node?.kind === "block") return fallsThrough(node.statements.at(-1));
  if (node?.kind === "if") return fallsThrough(node.whenTrue) || fallsThrough(node.whenFalse);
  return !node || !["return", "goto", "break", "continue"].includes(node.kind);
}
