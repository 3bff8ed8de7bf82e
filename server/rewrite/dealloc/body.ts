// One function on a teardown's way, as a list of statements that new ones can go between.
import {
  type CType,
  calleeOf,
  descendants,
  editableSpan,
  type FunctionDefinition,
  isNamed,
  type Node,
  pointee,
  type Statement,
  sameType,
  type TranslationUnit,
  textOf,
  typeText,
  type Variable,
} from "../../../runtime/c";
import type { Span } from "../../../runtime/report";
import { aliasesOfSelf, nodeIn, type Paths, type Point, type Role, roleOf } from "../../flow";
import type { Frame } from "../../model";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { endsLine, indentationAt, layOut, lineEnd, lineStart, startOfCommentsAbove, startsLine } from "../style";
import { parentsIn, requireParsed } from "../syntax";

/** A body's statements, with a trashcan's contents in its place. */
export function mainStatements(statements: readonly Statement[]): readonly Statement[] {
  return statements.flatMap((statement) => {
    const [first, ...rest] =
      statement.kind === "do" && statement.body.kind === "block" ? statement.body.statements : [];
    const call = first?.kind === "expression" && first.expression.kind === "call" ? first.expression : undefined;
    if (call && calleeOf(call)?.name.startsWith("Py_TRASHCAN_")) return mainStatements(rest);
    return statement.kind === "empty" ? [] : [statement];
  });
}

export class Body {
  readonly function: FunctionDefinition;
  readonly unit: TranslationUnit;
  readonly statements: readonly Statement[];
  readonly parents: ReadonlyMap<Node, Node>;

  constructor(
    readonly editor: Editor,
    readonly paths: Paths,
    readonly frame: Frame = paths.root,
  ) {
    this.function = frame.function;
    requireParsed([this.function]);
    this.unit = editor.program.unitOf(this.function);
    this.statements = mainStatements(this.function.body.statements);
    this.parents = parentsIn(this.function);
  }

  get name(): string {
    return `\`${this.function.symbol.name}\``;
  }

  /** What happens while the node runs, in helpers too. */
  pointsIn(root: Node): readonly Point[] {
    const nodes = new Set<Node | undefined>(descendants(root));
    return this.paths.points.filter((point) => nodes.has(nodeIn(this.frame, point)));
  }

  does(root: Node, ...roles: readonly Role[]): boolean {
    return this.pointsIn(root).some((point) => roles.includes(roleOf(point)));
  }

  /** The smallest statement round a point that is written out in this function, and not by a macro. */
  statementAround(point: Point): Statement {
    for (let node = nodeIn(this.frame, point); node; node = this.parents.get(node)) {
      const isStatement = !("type" in node) && node !== this.function.body;
      if (isStatement && !("refused" in editableSpan(this.unit, node))) return node as Statement;
    }
    return refuse(`the body of ${this.name} is written by a macro`);
  }

  /** The instance as a pointer to the struct, in a statement put before `anchor`. */
  instanceAs(struct: CType | "PyObject", anchor: Statement): string {
    const fits = ({ type }: Variable): boolean => {
      const target = pointee(type);
      return target !== undefined && (struct === "PyObject" ? isNamed(target, struct) : sameType(target, struct));
    };
    const aliases = aliasesOfSelf(this.frame);
    const initialised = this.statements
      .slice(0, Math.max(0, this.statements.indexOf(anchor)))
      .flatMap((statement) => (statement.kind === "declaration" ? statement.declarators : []))
      .flatMap(({ symbol, initializer }) => (initializer ? [symbol] : []));
    const usable = aliases.filter((alias) => alias.storage === "parameter" || initialised.includes(alias));
    const first = usable[0]?.name || refuse(`${this.name} has no name for the object`);
    return usable.find(fits)?.name ?? `(${struct === "PyObject" ? struct : typeText(struct)} *)${first}`;
  }

  /** A name for a new local. */
  freshLocal(...choices: readonly string[]): string {
    const taken = new Set([
      ...this.function.parameters.map(({ name }) => name),
      ...descendants(this.function.body).flatMap((node) =>
        node.kind === "declaration"
          ? node.declarators.map(({ name }) => name.text)
          : node.kind === "name"
            ? [node.symbol.name]
            : [],
      ),
    ]);
    const free = choices.find((name) => !taken.has(name) && !this.unit.macro(name));
    return free ?? this.editor.freshName(this.unit, `${choices[0]}_`);
  }

  declare(lines: readonly string[]): void {
    const { body } = this.function;
    this.editor.prepend(this.unit, body, body.statements[0], lines);
  }

  /** Puts lines before and after a statement, in braces if it is the whole of a branch. */
  surround(statement: Statement, before: readonly string[], after: readonly string[] = []): void {
    if (statement.kind === "label" || statement.kind === "case") {
      this.surround(statement.statement, before, after);
      return;
    }
    const { editor } = this;
    const span = this.#spanOf(statement);
    const { file, start, end } = span;
    const style = editor.style(this.unit, file);
    const margin = indentationAt(file, start);
    let parent = this.parents.get(statement);
    while (parent?.kind === "label" || parent?.kind === "case") parent = this.parents.get(parent);
    const bare = parent?.kind !== "block";
    const inline = (lines: readonly string[]): string => lines.map((line) => line.trim()).join(" ");
    if (!startsLine(span) || !endsLine(span)) {
      if (bare || before.length > 0) editor.insert(file, start, `${inline([...(bare ? ["{"] : []), ...before])} `);
      if (bare || after.length > 0) editor.insert(file, end, ` ${inline([...after, ...(bare ? ["}"] : [])])}`);
      return;
    }
    const above = this.unit.tokens[this.unit.tokens.indexOf(statement.first) - 1]?.spelling;
    if (bare && above?.file === file) editor.insert(file, above.end, " {");
    else if (bare) refuse(`\`${textOf(statement)}\` is a branch of a macro`);
    if (before.length > 0)
      editor.insert(file, startOfCommentsAbove(file, lineStart(file, start)), layOut(style, before, margin));
    const closing = bare && above ? layOut(style, ["}"], indentationAt(file, above.start)) : "";
    if (bare || after.length > 0) editor.insert(file, lineEnd(file, end), layOut(style, after, margin) + closing);
  }

  #spanOf(statement: Statement): Span {
    const span = editableSpan(this.unit, statement);
    if ("refused" in span) refuse(`nothing can be added beside \`${textOf(statement)}\`: ${span.refused}`);
    // The `;` after a macro that writes a whole statement belongs to it.
    const semicolon = /^[ \t]*;/.exec(span.file.text.slice(span.end, span.end + 8))?.[0].length ?? 0;
    return { ...span, end: span.end + semicolon };
  }
}

/** `self->a.b`, where `instance` may be a cast. */
export function fieldOf(instance: string, path: string): string {
  return `${instance.startsWith("(") ? `(${instance})` : instance}->${path}`;
}
