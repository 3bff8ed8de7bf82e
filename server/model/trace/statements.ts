import {
  type Call,
  constantValue,
  type Expression,
  type FunctionSymbol,
  type Initializer,
  type Node,
  pointerTo,
  type Statement,
  tokenRange,
  type Variable,
} from "../../../runtime/c";
import { ANYTHING, type Meaning, union } from "../meaning";
import { constantOf, truthOf } from "./constants";
import { joined, type Locals, type State } from "./locals";

export interface Expressions {
  value(node: Initializer): readonly Meaning[];
  /** A value that goes into a variable or a call, with the functions that it may lead to. */
  passed(node: Initializer): readonly Meaning[];
  call(node: Call): readonly Meaning[];
}

/** An open loop or switch, and the states that have left it early. */
interface Jump {
  readonly loop: boolean;
  break?: State;
  continue?: State;
  /** For a switch: the state at its head, and the only case that its subject can choose. */
  subject?: State;
  chosen?: Node;
}

/** The control flow of one call: which statements are reached, and with which locals. */
export class Statements {
  /** What the `return` statements so far may give. */
  results: readonly Meaning[] = [];
  readonly #labels = new Map<string, State>();
  readonly #jumps: Jump[] = [];
  readonly #locals: Locals;
  readonly #expressions: Expressions;

  constructor(locals: Locals, expressions: Expressions) {
    this.#locals = locals;
    this.#expressions = expressions;
  }

  walk(node: Statement | undefined): void {
    switch (node?.kind) {
      case "block":
        for (const inner of node.statements) this.walk(inner);
        break;
      case "declaration":
        for (const { symbol, initializer } of node.declarators) {
          if (symbol.kind !== "variable" || symbol.storage !== "automatic") continue;
          this.#locals.set(symbol, initializer ? this.#expressions.passed(initializer) : []);
          if (symbol.cleanup) this.#expressions.call(cleanupCall(symbol, symbol.cleanup));
        }
        break;
      case "expression":
        this.#expressions.value(node.expression);
        break;
      case "if":
        this.#locals.branch(
          truthOf(this.#expressions.value(node.condition)),
          () => this.walk(node.whenTrue),
          () => this.walk(node.whenFalse),
        );
        break;
      case "for":
        this.walk(node.setup);
        this.#loop(node.condition, node.body, node.step, true);
        break;
      case "while":
      case "do":
        this.#loop(node.condition, node.body, undefined, node.kind === "while");
        break;
      case "unknown-loop":
        this.#loop(node.head, node.body, undefined, true);
        break;
      case "switch": {
        const subject = constantOf(this.#expressions.value(node.subject));
        const fallback = node.cases.find((label) => !label.value);
        const simple = subject !== undefined && node.cases.every((label) => !label.through);
        const match = node.cases.find((label) => label.value && constantValue(label.value) === subject);
        const jump: Jump = { loop: false, subject: this.#locals.state };
        if (simple) jump.chosen = match ?? fallback ?? node;
        this.#jumps.push(jump);
        this.#locals.state = undefined;
        this.walk(node.body);
        this.#jumps.pop();
        this.#locals.state = joined(joined(this.#locals.state, jump.break), fallback ? undefined : jump.subject);
        break;
      }
      case "case": {
        const jump = this.#jumps.findLast(({ loop }) => !loop);
        if (!jump?.chosen || jump.chosen === node) this.#locals.state = joined(this.#locals.state, jump?.subject);
        this.walk(node.statement);
        break;
      }
      case "label":
        this.#locals.state = joined(this.#locals.state, this.#labels.get(node.label));
        this.#forgetConstants(node.label);
        this.walk(node.statement);
        break;
      case "goto":
        if (typeof node.target !== "string") break;
        this.#labels.set(node.target, joined(this.#labels.get(node.target), this.#locals.state));
        this.#locals.state = undefined;
        break;
      case "break":
      case "continue": {
        const jump = this.#jumps.findLast(({ loop }) => loop || node.kind === "break");
        if (jump) jump[node.kind] = joined(jump[node.kind], this.#locals.state);
        this.#locals.state = undefined;
        break;
      }
      case "return":
        if (node.value && this.#locals.state) this.results = union(this.results, this.#expressions.passed(node.value));
        this.#locals.state = undefined;
        break;
    }
  }

  /** A label that nothing has jumped to yet is the head of a loop, whose counters will change. */
  #forgetConstants(label: string): void {
    if (this.#labels.has(label)) return;
    for (const [variable, meanings] of this.#locals.state ?? []) this.#locals.set(variable, union(meanings, ANYTHING));
  }

  /** Two rounds: the second sees what the first assigned. */
  #loop(condition: Expression | undefined, body: Statement, step: Expression | undefined, testsFirst: boolean): void {
    const jump: Jump = { loop: true };
    const test = (): void => {
      const truth = condition ? truthOf(this.#expressions.value(condition)) : true;
      if (truth !== true) jump.break = joined(jump.break, this.#locals.state);
      if (truth === false) this.#locals.state = undefined;
    };
    const rounds = this.#jumps.length < 3 ? 2 : 1;
    const entry = this.#locals.state;
    this.#jumps.push(jump);
    for (let round = 0; round < rounds && (round === 0 || this.#locals.state); round++) {
      if (round > 0) this.#locals.state = joined(this.#locals.state, entry);
      if (testsFirst) test();
      this.walk(body);
      this.#locals.state = joined(this.#locals.state, jump.continue);
      if (step) this.#expressions.value(step);
      if (!testsFirst) test();
    }
    this.#jumps.pop();
    this.#locals.state = joined(jump.break, condition && this.#locals.state);
  }
}

/** The call that a `cleanup` attribute stands for. It is traced at the declaration, where the user can see it. */
function cleanupCall(variable: Variable, cleanup: FunctionSymbol): Call {
  const range = tokenRange(variable.token);
  const operand: Expression = { kind: "name", symbol: variable, type: variable.type, ...range };
  return {
    kind: "call",
    callee: { kind: "name", symbol: cleanup, type: cleanup.type, ...range },
    arguments: [{ kind: "address", operand, type: pointerTo(variable.type), ...range }],
    type: cleanup.type.result,
    ...range,
  };
}
