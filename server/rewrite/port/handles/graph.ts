// A function as a graph of what happens to its variables, with the places where a statement could be added.
import {
  type Assignment,
  type Call,
  calleeOf,
  childrenOf,
  constantValue,
  type Declarator,
  type Expression,
  type FunctionDefinition,
  type Initializer,
  isEvaluated,
  isNamed,
  type Node,
  type Return,
  type Statement,
  type Variable,
  withoutCasts,
} from "../../../../runtime/c";
import { refuse } from "../../refusal";
import { SUPPORT } from "../support";

/** Where handles can be closed. */
export interface Point {
  readonly kind: "point";
  readonly statement: Statement;
  /**
   * `next`: after a statement. `overwrite`: before one that assigns. `repeat`: as a loop goes round. `leave`: before
   * `break`. `jump`: before `goto` or `return`. `exit`: once a result is computed, or at the function's end.
   */
  readonly role: "next" | "overwrite" | "repeat" | "leave" | "jump" | "exit";
  /** The block, loop or `switch` that the role is about. */
  readonly within: Statement;
}

export interface Store {
  readonly kind: "store";
  readonly variable: Variable;
  readonly value: Initializer;
  /** The assignment, or the declaration. */
  readonly node: Node;
}

export type Event =
  | Point
  | Store
  | { readonly kind: "use" | "null" | "consume"; readonly variable: Variable }
  | { readonly kind: "declare"; readonly variable: Variable; readonly declarator: Declarator }
  /** A call may write the variable through its address. */
  | { readonly kind: "output"; readonly variable: Variable; readonly node: Node }
  /** The author's own release, which may stay, go or move. */
  | { readonly kind: "release"; readonly variable: Variable; readonly statement: Statement }
  /** A handle goes to the caller through a pointer. */
  | { readonly kind: "give"; readonly value: Expression }
  | { readonly kind: "result"; readonly statement: Return }
  | { readonly kind: "pass" };

export interface Vertex {
  readonly event: Event;
  readonly next: Vertex[];
}

type Ends = readonly Vertex[];

export function localNamed(node: Node | undefined): Variable | undefined {
  const inner = node?.kind === "cast" ? withoutCasts(node) : node;
  const symbol = inner?.kind === "name" ? inner.symbol : undefined;
  return symbol?.kind === "variable" && symbol.storage !== "static" ? symbol : undefined;
}

/** A parser lends the handles that it writes; one of the author's functions gives them away. */
export function lendsOutputs(call: Call): boolean {
  const callee = calleeOf(call);
  return !callee?.definition || callee.name.startsWith(SUPPORT.parseInstance.name);
}

/** The vertices in the order written; the first is the entry. */
export function graphOf(fn: FunctionDefinition): readonly Vertex[] {
  return new GraphBuilder(fn).vertices;
}

interface Exits {
  readonly statement: Statement;
  readonly breaks: Vertex[];
  readonly continues: Vertex[] | undefined;
  readonly dispatch: Ends;
}

class GraphBuilder {
  readonly vertices: Vertex[] = [];
  readonly #labels = new Map<string, Vertex>();
  readonly #gotos: { readonly from: Ends; readonly label: string }[] = [];
  readonly #open: Exits[] = [];

  constructor({ body }: FunctionDefinition) {
    const ends = this.#statement(body, this.#add([], { kind: "pass" }));
    this.#add(ends, { kind: "point", role: "exit", statement: body.statements.at(-1) ?? body, within: body });
    for (const { from, label } of this.#gotos)
      link(from, this.#labels.get(label) ?? refuse(`\`${label}\` is no label`));
  }

  #add(from: Ends, event: Event): [Vertex] {
    const vertex = { event, next: [] };
    this.vertices.push(vertex);
    link(from, vertex);
    return [vertex];
  }

  #point(from: Ends, role: Point["role"], statement: Statement, within: Statement = statement): Ends {
    return this.#add(from, { kind: "point", role, statement, within });
  }

  #statement(statement: Statement, from: Ends, isElseIf: boolean = false): Ends {
    switch (statement.kind) {
      case "block":
        return statement.statements.reduce(
          (ends, each) => this.#point(this.#statement(each, ends), "next", each, statement),
          from,
        );
      case "declaration":
        return statement.declarators.reduce((ends, each) => this.#declare(each, statement, ends), from);
      case "expression": {
        const { expression } = statement;
        const closes = expression.kind === "call" && calleeOf(expression)?.name === "HPy_Close";
        const variable = closes ? localNamed(expression.arguments[1]) : undefined;
        if (variable) return this.#add(from, { kind: "release", variable, statement });
        return this.#value(expression, this.#point(from, "overwrite", statement));
      }
      case "if": {
        const [yes, no] = this.#branch(
          statement.condition,
          isElseIf ? from : this.#point(from, "overwrite", statement),
        );
        const { whenTrue, whenFalse } = statement;
        return [
          ...this.#statement(whenTrue, yes),
          ...(whenFalse ? this.#statement(whenFalse, no, whenFalse.kind === "if") : no),
        ];
      }
      case "while":
      case "do":
      case "for":
        return this.#loop(statement, from);
      case "switch": {
        const exits: Exits = {
          statement,
          breaks: [],
          continues: undefined,
          dispatch: this.#value(statement.subject, from),
        };
        const ends = this.#inside(exits, statement.body, []);
        return [...ends, ...exits.breaks, ...(statement.cases.some(({ value }) => !value) ? [] : exits.dispatch)];
      }
      case "case":
        return this.#statement(statement.statement, [
          ...from,
          ...(this.#open.findLast(({ continues }) => !continues)?.dispatch ?? []),
        ]);
      case "label": {
        const [vertex] = this.#add(from, { kind: "pass" });
        this.#labels.set(statement.label, vertex);
        return this.#statement(statement.statement, [vertex]);
      }
      case "goto":
        if (typeof statement.target !== "string") refuse("it has a computed `goto`");
        this.#gotos.push({ from: this.#point(from, "jump", statement), label: statement.target });
        return [];
      case "break":
      case "continue": {
        const exits = this.#open.findLast(({ continues }) => statement.kind === "break" || continues);
        const ends = this.#point(from, statement.kind === "break" ? "leave" : "repeat", statement, exits?.statement);
        (statement.kind === "break" ? exits?.breaks : exits?.continues)?.push(...ends);
        return [];
      }
      case "return": {
        const ready = this.#point(from, "jump", statement);
        const computed = statement.value ? this.#value(statement.value, ready) : ready;
        this.#point(this.#add(computed, { kind: "result", statement }), "exit", statement);
        return [];
      }
      case "empty":
      case "asm":
        return from;
      default:
        return refuse("it has code that was not understood");
    }
  }

  #inside(exits: Exits, body: Statement, from: Ends): Ends {
    this.#open.push(exits);
    const ends = this.#statement(body, from);
    this.#open.pop();
    return ends;
  }

  #loop(loop: Extract<Statement, { kind: "while" | "do" | "for" }>, from: Ends): Ends {
    const setup = loop.kind === "for" ? loop.setup : undefined;
    let ready = this.#point(from, "overwrite", loop);
    if (setup)
      ready = setup.kind === "expression" ? this.#value(setup.expression, ready) : this.#statement(setup, ready);
    const head = this.#add(ready, { kind: "pass" });
    const test = (ends: Ends): readonly [Ends, Ends] =>
      loop.condition ? this.#branch(loop.condition, ends) : [ends, []];
    const [enter, skip] = loop.kind === "do" ? [head, []] : test(head);
    const exits = { statement: loop, breaks: [], continues: [], dispatch: [] };
    const ends = this.#inside(exits, loop.body, enter);
    const last = loop.body.kind === "block" ? loop.body.statements.at(-1) : loop.body;
    let again: Ends = [...(last ? this.#point(ends, "repeat", last, loop) : ends), ...exits.continues];
    if (loop.kind === "for" && loop.step) again = this.#value(loop.step, again);
    const [back, done] = loop.kind === "do" ? test(again) : [again, skip];
    link(back, head[0]);
    return [...done, ...exits.breaks];
  }

  #declare(declarator: Declarator, node: Node, from: Ends): Ends {
    const { symbol: variable, initializer: value } = declarator;
    if (variable.kind !== "variable" || variable.storage === "static") return from;
    const declared = this.#add(from, { kind: "declare", variable, declarator });
    return value ? this.#add(this.#value(value, declared), { kind: "store", variable, value, node }) : declared;
  }

  /** Where control goes if the condition holds, and if it does not. */
  #branch(condition: Expression, from: Ends): readonly [Ends, Ends] {
    if (condition.kind === "unary" && condition.operator === "!") {
      const [yes, no] = this.#branch(condition.operand, from);
      return [no, yes];
    }
    if (condition.kind === "logical") {
      const [yes, no] = this.#branch(condition.left, from);
      const [thenYes, thenNo] = this.#branch(condition.right, condition.operator === "&&" ? yes : no);
      return condition.operator === "&&" ? [thenYes, [...no, ...thenNo]] : [[...yes, ...thenYes], thenNo];
    }
    const constant = constantValue(condition);
    if (constant !== undefined) return constant === 0n ? [[], from] : [from, []];
    const ends = this.#value(condition, from);
    const pointer = localNamed(condition);
    if (pointer) return [ends, this.#add(ends, { kind: "null", variable: pointer })];
    const tested =
      condition.kind === "call" && calleeOf(condition)?.name === "HPy_IsNull" ? condition.arguments[0] : undefined;
    const variable = localNamed(tested?.kind === "assignment" ? tested.target : tested);
    return [variable ? this.#add(ends, { kind: "null", variable }) : ends, ends];
  }

  #value(node: Node, from: Ends): Ends {
    if (node.kind === "logical") return this.#branch(node, from).flat();
    if (node.kind === "conditional") {
      const [yes, no] = this.#branch(node.condition, from);
      return [...(node.whenTrue ? this.#value(node.whenTrue, yes) : yes), ...this.#value(node.whenFalse, no)];
    }
    if (node.kind === "statement-expression") return this.#statement(node.block, from);
    if (node.kind === "assignment" && !node.operator) return this.#assign(node, from);
    if (node.kind === "call") return this.#call(node, from);
    const variable = node.kind === "name" ? localNamed(node) : undefined;
    if (variable) return this.#add(from, { kind: "use", variable });
    return isEvaluated(node) ? childrenOf(node).reduce((ends, child) => this.#value(child, ends), from) : from;
  }

  #assign(node: Assignment, from: Ends): Ends {
    const variable = localNamed(node.target);
    const ends = this.#value(node.value, from);
    if (node.target.kind === "dereference" && isNamed(node.type, "HPy"))
      return this.#add(ends, { kind: "give", value: node.value });
    return variable
      ? this.#add(ends, { kind: "store", variable, value: node.value, node })
      : this.#value(node.target, ends);
  }

  #call(call: Call, from: Ends): Ends {
    const outputOf = (argument: Expression): Variable | undefined => {
      const inner = withoutCasts(argument);
      return inner.kind === "address" && !isNamed(inner.operand.type, "HPyTracker")
        ? localNamed(inner.operand)
        : undefined;
    };
    let ends = [call.callee, ...call.arguments].reduce(
      (each, argument) => (outputOf(argument) ? each : this.#value(argument, each)),
      from,
    );
    for (const variable of call.arguments.flatMap((argument) => outputOf(argument) ?? []))
      ends = this.#add(
        ends,
        isNamed(variable.type, "HPy") && !lendsOutputs(call)
          ? { kind: "store", variable, value: call, node: call }
          : { kind: "output", variable, node: call },
      );
    const callee = calleeOf(call);
    const built = /Builder_Build$/.test(callee?.name ?? "") ? localNamed(call.arguments[1]) : undefined;
    if (built) return this.#add(ends, { kind: "consume", variable: built });
    return callee?.noReturn ? [] : ends;
  }
}

function link(from: Ends, to: Vertex): void {
  for (const vertex of from) if (!vertex.next.includes(to)) vertex.next.push(to);
}
