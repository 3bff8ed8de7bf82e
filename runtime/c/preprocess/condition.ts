// The expression of an `#if`.
import { integerOperation } from "../constant";
import { MAX_NESTING } from "../limits";
import { characterLiteral, integerLiteral } from "../literals";
import { BINARY_PRECEDENCE } from "../operators";
import { isCompilerFunction } from "../parse/compiler-functions";
import type { Token } from "../token";
import { Expander, type ExpansionState, isDynamicMacro, listSource } from "./expander";

interface Value {
  readonly value: bigint;
  readonly unsigned: boolean;
}

/** Whether the header that these tokens name could be included. */
export type HeaderTest = (tokens: readonly Token[], next: boolean) => boolean;

const KNOWN_ATTRIBUTES = new Set(
  `alias aligned alloc_size always_inline artificial cleanup cold const constructor deprecated destructor fallthrough
  flatten format hot malloc may_alias no_sanitize no_sanitize_address no_sanitize_thread noinline nonnull nonstring
  noreturn nothrow optimize packed pure returns_nonnull section sentinel target unused used vector_size visibility
  warn_unused_result weak`.split(/\s+/),
);

const FEATURE_TESTS = new Map<string, (operand: readonly Token[], hasHeader: HeaderTest) => boolean>([
  ["__has_include", (operand, hasHeader) => hasHeader(operand, false)],
  ["__has_include_next", (operand, hasHeader) => hasHeader(operand, true)],
  ["__has_attribute", ([name]) => KNOWN_ATTRIBUTES.has(name?.text.replace(/^__|__$/g, "") ?? "")],
  ["__has_builtin", ([name]) => isCompilerFunction(name?.text ?? "")],
  ["__has_c_attribute", () => false],
  ["__has_cpp_attribute", () => false],
]);

export function isDefined(name: string, state: ExpansionState): boolean {
  return state.macros.get(name) !== undefined || isDynamicMacro(name) || FEATURE_TESTS.has(name);
}

/** A condition that cannot be read is recorded as an error, and is false. */
export function evaluateCondition(
  directive: Token,
  tokens: readonly Token[],
  state: ExpansionState,
  hasHeader: HeaderTest,
): boolean {
  const reader = new ConditionReader(new Expander(listSource(tokens), state), state, hasHeader);
  const result = reader.read();
  if (reader.problem) state.errors.push({ token: directive, message: `cannot read this condition: ${reader.problem}` });
  return result && !reader.problem;
}

function truth(condition: boolean): Value {
  return { value: condition ? 1n : 0n, unsigned: false };
}

function wrapped(value: bigint, unsigned: boolean): Value {
  return { value: unsigned ? BigInt.asUintN(64, value) : BigInt.asIntN(64, value), unsigned };
}

const TESTS = new Map<string, (left: bigint, right: bigint) => boolean>([
  ["==", (left, right) => left === right],
  ["!=", (left, right) => left !== right],
  ["<", (left, right) => left < right],
  ["<=", (left, right) => left <= right],
  [">", (left, right) => left > right],
  [">=", (left, right) => left >= right],
  ["&&", (left, right) => left !== 0n && right !== 0n],
  ["||", (left, right) => left !== 0n || right !== 0n],
]);

function combine(operator: string, first: Value, second: Value): Value {
  const unsigned = first.unsigned || (second.unsigned && operator !== "<<" && operator !== ">>");
  const [left, right] = [wrapped(first.value, unsigned).value, wrapped(second.value, unsigned).value];
  const test = TESTS.get(operator);
  return test ? truth(test(left, right)) : wrapped(integerOperation(operator, left, right, 64) ?? 0n, unsigned);
}

class ConditionReader {
  problem: string | undefined;
  #token: Token | undefined;
  #depth = 0;

  constructor(
    private readonly expander: Expander,
    private readonly state: ExpansionState,
    private readonly hasHeader: HeaderTest,
  ) {}

  read(): boolean {
    this.#advance();
    const { value } = this.#conditional();
    if (this.#token) this.#fail();
    // Reading to the end puts every macro back in service.
    while (this.#token) this.#advance();
    return value !== 0n;
  }

  #advance(): void {
    this.#token = this.expander.next();
  }

  #accept(text: string): boolean {
    const found = this.#token?.text === text;
    if (found) this.#advance();
    return found;
  }

  #fail(): Value {
    this.problem ??= this.#token ? `unexpected \`${this.#token.text}\`` : "it ends too soon";
    return truth(false);
  }

  #conditional(): Value {
    const condition = this.#binary(1);
    if (this.#depth >= MAX_NESTING || !this.#accept("?")) return condition;
    this.#depth++;
    const whenTrue = this.#conditional();
    const whenFalse = this.#accept(":") ? this.#conditional() : this.#fail();
    this.#depth--;
    return wrapped((condition.value !== 0n ? whenTrue : whenFalse).value, whenTrue.unsigned || whenFalse.unsigned);
  }

  #binary(lowest: number): Value {
    let left = this.#unary();
    for (;;) {
      const operator = this.#token?.text ?? "";
      const precedence = BINARY_PRECEDENCE.get(operator) ?? 0;
      if (precedence < lowest) return left;
      this.#advance();
      left = combine(operator, left, this.#binary(precedence + 1));
    }
  }

  #unary(): Value {
    if (this.#depth >= MAX_NESTING) return this.#fail();
    this.#depth++;
    const value = this.#operand();
    this.#depth--;
    return value;
  }

  #operand(): Value {
    if (this.#accept("(")) {
      const inner = this.#conditional();
      return this.#accept(")") ? inner : this.#fail();
    }
    if (this.#accept("!")) return truth(this.#unary().value === 0n);
    if (this.#accept("+")) return this.#unary();
    if (this.#accept("-")) return combine("-", truth(false), this.#unary());
    if (this.#accept("~")) return combine("^", wrapped(-1n, false), this.#unary());
    const value = this.#token && this.#atom(this.#token);
    if (!value) return this.#fail();
    const name = this.#token?.kind === "identifier" ? this.#token.text : undefined;
    this.#advance();
    return name !== undefined && this.#token?.text === "(" ? this.#unknownCall(name) : value;
  }

  /** A macro from a header that was not found. A test for a library's version is taken to pass, and any other to fail. */
  #unknownCall(name: string): Value {
    for (let depth = 0; this.#token; ) {
      const { text } = this.#token;
      this.#advance();
      if (text === "(") depth++;
      else if (text === ")" && --depth === 0) return truth(/AT_?LEAST|PREREQ|CHECK_VERSION/.test(name));
    }
    return this.#fail();
  }

  #atom({ kind, text }: Token): Value | undefined {
    if (kind === "character") return wrapped(characterLiteral(text).value, false);
    if (kind === "number") {
      const literal = integerLiteral(text);
      return literal && { value: literal.value, unsigned: /u/i.test(text) || literal.value >= 2n ** 63n };
    }
    if (kind !== "identifier") return undefined;
    const feature = FEATURE_TESTS.get(text);
    if (!feature && text !== "defined") return truth(false);
    const operand = this.#unexpandedOperand();
    return truth(feature ? feature(operand, this.hasHeader) : isDefined(operand[0]?.text ?? "", this.state));
  }

  #unexpandedOperand(): readonly Token[] {
    const first = this.expander.nextUnexpanded();
    if (first?.text !== "(") return first ? [first] : [];
    const operand: Token[] = [];
    for (
      let token = this.expander.nextUnexpanded();
      token && token.text !== ")";
      token = this.expander.nextUnexpanded()
    ) {
      operand.push(token);
    }
    return operand;
  }
}
