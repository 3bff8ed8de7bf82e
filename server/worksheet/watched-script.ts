// Rewrites a snippet's statements so that a probe hears when each begins and ends, and can read what it came to.
import {
  type Case,
  decay,
  type ExpressionStatement,
  type FunctionDefinition,
  INT,
  type Node,
  producerOf,
  type Statement,
  unqualified,
  type Variable,
} from "../../runtime/c";

export interface Watched {
  readonly statement: Statement;
  /** Holds the value of an expression statement that has one. */
  readonly result: Variable | undefined;
}

/** No identifier, so that it hides none. */
const RESULT = "the result";

export class WatchedScript {
  readonly definition: FunctionDefinition;
  /** The empty statements that stand before and after each. */
  readonly marks = new Map<Node, { readonly watched: Watched; readonly isEnd: boolean }>();
  readonly #cases = new Map<Case, Case>();

  constructor(written: FunctionDefinition) {
    const statements = written.body.statements.flatMap((statement) => this.#watch(statement, true));
    this.definition = { ...written, body: { ...written.body, statements } };
  }

  #watch(statement: Statement, isTopLevel: boolean): Statement[] {
    if (statement.kind === "label" || statement.kind === "case") {
      const [first = statement.statement, ...rest] = this.#watch(statement.statement, isTopLevel);
      const copy = { ...statement, statement: first };
      if (statement.kind === "case" && copy.kind === "case") this.#cases.set(statement, copy);
      return [copy, ...rest];
    }
    const { first, last } = statement;
    const isSimple = statement.kind === "expression" || statement.kind === "declaration";
    // What a macro's body does is the macro's own affair, but its use as a whole is the user's statement.
    const isMacroUse = producerOf(first) !== undefined && statement.kind === "do";
    if (!isTopLevel && (!(isSimple || isMacroUse) || producerOf(last))) return [this.#inside(statement)];
    const result = statement.kind === "expression" ? resultOf(statement) : undefined;
    const watched = { statement, result };
    const running = result ? declarationOf(result, statement) : this.#inside(statement);
    return [this.#mark(watched, false), running, this.#mark(watched, true)];
  }

  #mark(watched: Watched, isEnd: boolean): Statement {
    const { first, last } = watched.statement;
    const mark: Statement = {
      kind: "expression",
      expression: { kind: "integer", value: 0n, type: INT, first, last },
      first,
      last,
    };
    this.marks.set(mark, { watched, isEnd });
    return mark;
  }

  #inside(statement: Statement): Statement {
    const body = (inner: Statement): Statement =>
      inner.kind === "block"
        ? this.#inside(inner)
        : { kind: "block", statements: this.#watch(inner, false), first: inner.first, last: inner.last };
    switch (statement.kind) {
      case "block":
        return { ...statement, statements: statement.statements.flatMap((inner) => this.#watch(inner, false)) };
      case "if":
        return {
          ...statement,
          whenTrue: body(statement.whenTrue),
          whenFalse: statement.whenFalse && body(statement.whenFalse),
        };
      case "while":
      case "do":
      case "for":
        return { ...statement, body: body(statement.body) };
      case "switch":
        return {
          ...statement,
          body: body(statement.body),
          cases: statement.cases.map((each) => this.#cases.get(each) ?? each),
        };
      default:
        return statement;
    }
  }
}

/** A local, which is gone before leaks are looked for, so that a result which the user drops is still a leak. */
function resultOf({ expression }: ExpressionStatement): Variable | undefined {
  if (expression.type.kind === "void" || expression.type.kind === "unknown") return undefined;
  return {
    kind: "variable",
    name: RESULT,
    type: unqualified(decay(expression.type)),
    storage: "automatic",
    linkage: "none",
    origin: "user",
    threadLocal: false,
    defined: true,
    initializer: expression,
    token: expression.first,
    cleanup: undefined,
    alignment: undefined,
  };
}

export function isResult({ name }: Variable): boolean {
  return name === RESULT;
}

function declarationOf(symbol: Variable, { first, last }: Statement): Statement {
  const { type, initializer } = symbol;
  const declarators = [{ symbol, name: first, type, initializer, first, last }];
  return { kind: "declaration", specifiers: { type, first, last }, declarators, first, last };
}
