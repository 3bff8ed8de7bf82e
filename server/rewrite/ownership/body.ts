// Edits inside one function's body.
import { minorVersion } from "../../../runtime/api";
import {
  childrenOf,
  descendants,
  type FunctionDefinition,
  type Node,
  type Statement,
  type TranslationUnit,
  type Variable,
} from "../../../runtime/c";
import { type Fix, spanText } from "../../../runtime/report";
import type { OwnershipAnalysis } from "../../flow/ownership";
import { isContextPointer } from "../../model";
import { buildFix, type Editor, type FixPlan } from "../editor";
import { refuse } from "../refusal";
import { endsLine, indentationAt, layOut, lineEnd, startsLine } from "../style";
import { isPure, parentsIn } from "../syntax";

export function bodyFix(
  analysis: OwnershipAnalysis,
  fn: FunctionDefinition,
  plan: FixPlan,
  build: (body: Body) => void,
): Fix[] {
  const fix = buildFix(analysis.model.program, plan, (editor) => {
    build(new Body(analysis, editor, fn));
    return undefined;
  });
  return [fix];
}

export function mentions(root: Node, variable: Variable): boolean {
  return descendants(root).some((node) => node.kind === "name" && node.symbol === variable);
}

export class Body {
  readonly unit: TranslationUnit;
  readonly parents: ReadonlyMap<Node, Node>;
  readonly #names = new Set<string>();

  constructor(
    readonly analysis: OwnershipAnalysis,
    readonly editor: Editor,
    readonly fn: FunctionDefinition,
  ) {
    this.unit = editor.program.unitOf(fn);
    this.parents = parentsIn(fn);
    for (const node of descendants(fn.body)) {
      if (node.kind === "name") this.#names.add(node.symbol.name);
      if (node.kind === "declaration") for (const { name } of node.declarators) this.#names.add(name.text);
    }
    for (const { name } of fn.parameters) this.#names.add(name);
  }

  get hasNewRef(): boolean {
    return minorVersion(this.analysis.configuration.python) >= 10;
  }

  get context(): string {
    return (
      this.fn.parameters.find(({ type }) => isContextPointer(type))?.name ?? refuse("the function has no HPy context")
    );
  }

  text(node: Node): string {
    return spanText(this.editor.span(this.unit, node));
  }

  replace(node: Node, text: string): void {
    this.editor.replace(this.unit, node, text);
  }

  localName(wanted: string): string {
    let name = wanted;
    for (let count = 2; this.#names.has(name) || this.unit.macro(name); count++) name = `${wanted}${count}`;
    this.#names.add(name);
    return name;
  }

  /** The node's parent, past any casts. */
  userOf(node: Node): Node | undefined {
    const parent = this.parents.get(node);
    return parent?.kind === "cast" ? this.userOf(parent) : parent;
  }

  /** The innermost statement that holds the node. */
  statementOf(node: Node): Statement {
    const parent = this.parents.get(node);
    if (!("type" in node) && parent?.kind !== "for") return node as Statement;
    return parent ? this.statementOf(parent) : this.fn.body;
  }

  /** Whether the node runs once each time that its statement does, before anything else in it that has an effect. */
  runsFirst(node: Node): boolean {
    const parent = this.parents.get(node);
    if (!("type" in node) || !parent) return node.kind !== "while" && node.kind !== "do" && node.kind !== "for";
    const [first, ...rest] = childrenOf(parent);
    if (
      parent.kind === "logical" ||
      parent.kind === "conditional" ||
      parent.kind === "comma" ||
      parent.kind === "declaration"
    ) {
      if (first !== node || (parent.kind === "declaration" && parent.declarators.length > 1)) return false;
    } else if ("type" in parent && [first, ...rest].some((other) => other && other !== node && !isPure(other)))
      return false;
    return this.runsFirst(parent) && this.parents.get(parent)?.kind !== "for";
  }

  /** The variable that takes the expression's value, and the statement that does nothing else. */
  assignmentOf(value: Node): { readonly variable: Variable; readonly statement: Statement } | undefined {
    const user = this.userOf(value);
    const statement = this.statementOf(value);
    if (user?.kind === "declaration") {
      const declarator = user.declarators.at(-1);
      const isLast = declarator?.initializer !== undefined && descendants(declarator.initializer).includes(value);
      return isLast && declarator.symbol.kind === "variable" && user === statement
        ? { variable: declarator.symbol, statement }
        : undefined;
    }
    const target =
      user?.kind === "assignment" && !user.operator && this.parents.get(user) === statement ? user.target : undefined;
    const isPlain = target?.kind === "name" && target.symbol.kind === "variable" && statement.kind === "expression";
    return isPlain ? { variable: target.symbol as Variable, statement } : undefined;
  }

  isInScope(variable: Variable, statement: Node): boolean {
    if (this.fn.parameters.includes(variable)) return true;
    for (
      let [node, parent] = [statement, this.parents.get(statement)];
      parent;
      [node, parent] = [parent, this.parents.get(parent)]
    ) {
      const earlier = childrenOf(parent).slice(0, childrenOf(parent).indexOf(node) + 1);
      const declared = earlier.flatMap((each) => (each.kind === "declaration" ? each.declarators : []));
      const found = declared.findLast(({ name }) => name.text === variable.name);
      if (found) return found.symbol === variable;
    }
    return (
      statement === this.fn.body &&
      this.fn.body.statements.some(
        (each) => each.kind === "declaration" && each.declarators.some(({ symbol }) => symbol === variable),
      )
    );
  }

  /** Puts lines round a statement, with braces if it is a branch or a loop's body on its own. */
  surround(statement: Node, before: readonly string[], after: readonly string[] = []): void {
    const { editor, unit } = this;
    const span = editor.span(unit, statement);
    const { file } = span;
    const style = editor.style(unit, file);
    const margin = indentationAt(file, span.start);
    const parent = this.parents.get(statement);
    const isLabelled = parent?.kind === "label" || parent?.kind === "case";
    // A label cannot come before a declaration.
    const declares = before.some((line) => /^\w+[ *]+\w+ =/.test(line));
    const needsBraces = parent?.kind !== "block" && (!isLabelled || declares);
    const inline = (lines: readonly string[]): string => lines.map((line) => line.trim()).join(" ");
    if (!startsLine(span) || !endsLine(span)) {
      editor.insert(file, span.start, `${needsBraces ? "{ " : ""}${inline(before)}${before.length > 0 ? " " : ""}`);
      editor.insert(file, span.end, `${after.length > 0 ? " " : ""}${inline(after)}${needsBraces ? " }" : ""}`);
      return;
    }
    const head = file.text.slice(0, span.start).trimEnd();
    if (needsBraces && /[):e]$/.test(head) && !/\/\/.*$|^\s*#.*$/.test(head.slice(head.lastIndexOf("\n") + 1)))
      editor.insert(file, head.length, " {");
    else if (needsBraces) refuse("braces would have to go round a comment");
    if (before.length > 0) editor.insertBefore(unit, statement, before);
    const outer = parent && needsBraces ? indentationAt(file, head.length) : margin;
    const closing = needsBraces ? layOut(style, ["}"], this.#marginOf(parent) ?? outer) : "";
    editor.insert(file, lineEnd(file, span.end), layOut(style, after, margin) + closing);
  }

  #marginOf(node: Node | undefined): string | undefined {
    const { file, start } = node?.first.spelling ?? {};
    return file && start !== undefined && !node?.first.expansion ? indentationAt(file, start) : undefined;
  }
}
