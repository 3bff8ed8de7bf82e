import {
  type Call,
  constantValue,
  type Expression,
  type FunctionDefinition,
  type Initializer,
  type MemberAccess,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import { compute } from "../arithmetic";
import type { Callee } from "../call-graph";
import type { TypeDefinition } from "../definitions";
import { inheritedSlot } from "../hierarchy";
import { ANYTHING, addressOf, bundled, contentsOf, type Meaning, mapMeanings, memberOf, union } from "../meaning";
import type { Model } from "../model";
import { mayLeadToFunction, type Referent } from "../pointers";
import { isTypeSlot, spelledSlot } from "../slot-names";
import { chainTo, type Frame, type Step, type TracedCall } from "../steps";
import { constant, constantOf, truthOf } from "./constants";
import { Locals } from "./locals";
import { type Expressions, Statements } from "./statements";

/** Calls entered for one slot. Past it, a helper that has been seen once is not entered again with other arguments. */
const CONTEXT_LIMIT = 400;
/** Helpers within helpers. Many more would exhaust the stack. */
const DEPTH_LIMIT = 100;

/** The libc functions that call a callback before they return, and its position. */
const CALLBACK_POSITIONS: ReadonlyMap<string, number> = new Map([
  ["qsort", 3],
  ["qsort_r", 3],
  ["bsearch", 4],
  ["tdestroy", 1],
  ["twalk", 1],
  ["pthread_once", 1],
  ["call_once", 1],
]);

export interface Trace {
  readonly model: Model;
  readonly instances: readonly TypeDefinition[];
  readonly steps: Step[];
  readonly entered: Set<FunctionDefinition>;
  contexts: number;
}

/** Works out what the expressions of one call stand for, records their steps, and enters the helpers that they call. */
export class Walker implements Expressions {
  readonly #locals = new Locals();
  readonly #statements: Statements = new Statements(this.#locals, this);
  readonly #meanings = new Map<Expression, readonly Meaning[]>();

  constructor(
    readonly trace: Trace,
    readonly frame: Frame,
  ) {}

  run(values: readonly (readonly Meaning[])[]): readonly Meaning[] {
    const fn = this.frame.function;
    this.trace.entered.add(fn);
    for (const node of this.trace.model.program.nodesOfKind(fn, "address")) {
      const named = node.operand.kind === "name" ? node.operand.symbol : undefined;
      if (named?.kind === "variable") this.#locals.expose(named);
    }
    for (const [index, parameter] of fn.parameters.entries()) this.#locals.set(parameter, values[index] ?? ANYTHING);
    this.#statements.walk(fn.body);
    const { results } = this.#statements;
    return results.length > 0 ? results : ANYTHING;
  }

  passed(node: Initializer): readonly Meaning[] {
    const meanings = this.value(node);
    if (node.kind !== "list" && !mayLeadToFunction(withoutCasts(node).type)) return meanings;
    const { pointers, program } = this.trace.model.calls;
    const scope = { unit: program.unitOf(this.frame.function), known: (inner: Expression) => this.#known(inner) };
    return union(meanings, this.#locals.reachable ? pointers.referents(node, scope) : []);
  }

  #known(node: Expression): readonly Referent[] | undefined {
    const local = node.kind === "name" && node.symbol.kind === "variable" && this.#isLocal(node.symbol);
    const meanings = this.#meanings.get(node) ?? [];
    const referents = meanings.filter((meaning) => meaning.kind === "function" || meaning.kind === "holder");
    return (local && node.type.kind === "pointer") || (!local && referents.length > 0) ? referents : undefined;
  }

  #isLocal({ storage }: Variable): boolean {
    return storage === "automatic" || storage === "parameter";
  }

  value(node: Initializer): readonly Meaning[] {
    if (!this.#locals.reachable) return [];
    if (node.kind === "list") {
      // A local array or struct stands for everything in it.
      return bundled(node.entries.reduce<readonly Meaning[]>((all, entry) => union(all, this.value(entry.value)), []));
    }
    const meanings = this.#evaluate(node);
    this.#meanings.set(node, meanings);
    return meanings;
  }

  #evaluate(node: Expression): readonly Meaning[] {
    switch (node.kind) {
      case "integer":
        return constant(node.value);
      case "name": {
        const { symbol } = node;
        if (symbol.kind !== "variable") return symbol.kind === "enumerator" ? constant(symbol.value) : ANYTHING;
        if (this.#isLocal(symbol)) return this.#locals.get(symbol) ?? ANYTHING;
        return typeMeanings(this.trace.model.typesIn(symbol));
      }
      case "cast":
        return this.value(node.operand);
      case "member":
        return this.#member(node);
      case "subscript": {
        const array = this.value(node.array);
        this.value(node.index);
        return mapMeanings(array, contentsOf);
      }
      case "dereference":
        return mapMeanings(this.value(node.operand), contentsOf);
      case "address":
        return mapMeanings(this.value(node.operand), (meaning) =>
          addressOf(meaning, withoutCasts(node.operand).kind === "name"),
        );
      case "unary": {
        const truth = truthOf(this.value(node.operand));
        return node.operator === "!" && truth !== undefined ? constant(truth ? 0n : 1n) : constant(constantValue(node));
      }
      case "binary": {
        const left = this.value(node.left);
        const right = this.value(node.right);
        const first = constantOf(left);
        const second = constantOf(right);
        if (first !== undefined && second !== undefined)
          return constant(compute(node.operator, node.operandType, first, second));
        const parts = [...left, ...right].filter((meaning) => meaning.kind === "part" || meaning.kind === "bundle");
        return node.type.kind === "pointer" && parts.length > 0 ? parts : ANYTHING;
      }
      case "logical": {
        const decisive = node.operator === "||";
        const left = truthOf(this.value(node.left));
        let right: boolean | undefined;
        const evaluateRight = (): void => {
          right = truthOf(this.value(node.right));
        };
        this.#locals.branch(left === undefined ? undefined : left !== decisive, evaluateRight, () => {});
        if (left === decisive || right === decisive) return constant(decisive ? 1n : 0n);
        return left === undefined || right === undefined ? ANYTHING : constant(decisive ? 0n : 1n);
      }
      case "conditional": {
        const condition = this.value(node.condition);
        let result: readonly Meaning[] = [];
        const take = (arm: Expression | undefined) => (): void => {
          result = union(result, arm ? this.value(arm) : condition);
        };
        this.#locals.branch(truthOf(condition), take(node.whenTrue), take(node.whenFalse));
        return result;
      }
      case "comma":
        this.value(node.left);
        return this.value(node.right);
      case "assignment":
        return this.#assign(node.target, this.passed(node.value), node.operator !== undefined);
      case "increment":
        return this.#assign(node.operand, [], true);
      case "compound-literal":
        return this.value(node.initializer);
      case "statement-expression": {
        this.#statements.walk(node.block);
        const last = node.block.statements.at(-1);
        return (last?.kind === "expression" && this.#meanings.get(last.expression)) || ANYTHING;
      }
      case "call":
        return this.call(node);
      default:
        return ANYTHING;
    }
  }

  #assign(target: Expression, given: readonly Meaning[], updates: boolean): readonly Meaning[] {
    const before = this.value(target);
    const meanings = updates
      ? union(
          before.filter((meaning) => meaning.kind !== "constant"),
          ANYTHING,
        )
      : given;
    let whole = target;
    while (
      (whole.kind === "member" && !whole.arrow) ||
      (whole.kind === "subscript" && whole.array.type.kind === "array")
    ) {
      whole = whole.kind === "member" ? whole.object : whole.array;
    }
    if (whole.kind === "name" && whole.symbol.kind === "variable" && this.#isLocal(whole.symbol)) {
      const others = this.#locals.get(whole.symbol) ?? [];
      this.#locals.set(whole.symbol, whole === target ? meanings : union(others, bundled(meanings)));
    }
    return meanings;
  }

  #member(node: MemberAccess): readonly Meaning[] {
    const objects = this.value(node.object);
    const member = node.path.at(-1);
    const held = member && !member.owner.builtin ? this.trace.model.typesIn(member) : [];
    const meanings = mapMeanings(objects, (object): readonly Meaning[] => {
      if (object.kind === "type") return this.#slot(object.types, node.name);
      if (object.kind === "part" && object.path.length === 0 && node.name === "ob_type") return [this.#ownType()];
      return memberOf(object, node);
    });
    this.trace.steps.push({ kind: "access", node, frame: this.frame, meanings });
    return held.length > 0 && !meanings.some((meaning) => meaning.kind === "part") ? typeMeanings(held) : meanings;
  }

  #ownType(): Meaning {
    return { kind: "type", types: this.trace.instances, own: true };
  }

  #slot(types: readonly TypeDefinition[], name: string): readonly Meaning[] {
    if (name === "tp_base") {
      const bases = types.flatMap((type) => type.bases.flatMap((base) => (base.kind === "defined" ? [base.type] : [])));
      return [{ kind: "type", types: bases, own: false }];
    }
    if (!isTypeSlot(name)) return ANYTHING;
    const functions = types.flatMap((type): Meaning[] => {
      const { symbol, definition } = inheritedSlot(type, name) ?? {};
      return symbol ? [{ kind: "function", symbol, definition, named: undefined }] : [];
    });
    return union([{ kind: "slot", name }], functions);
  }

  call(node: Call): readonly Meaning[] {
    const { calls, program } = this.trace.model;
    const resolve = (pointer: Expression): readonly Callee[] =>
      calls.pointers.functions(pointer, program.unitOf(this.frame.function), (inner) => this.#known(inner));
    const slot = this.value(node.callee).find((meaning) => meaning.kind === "slot")?.name ?? calledSlot(node);
    const callees = resolve(node.callee);
    const values = node.arguments.map((argument) => this.passed(argument));
    if (!this.#locals.reachable) return [];

    let result: readonly Meaning[] = [];
    for (const callee of callees.length > 0 ? callees : [undefined]) {
      const step: TracedCall = { kind: "call", node, frame: this.frame, callee, slot, arguments: values };
      result = union(result, this.#enter(step) ?? this.#apiResult(step));
      const position = callee && CALLBACK_POSITIONS.get(callee.symbol.name);
      const callback = position === undefined ? undefined : node.arguments[position];
      for (const inner of callback ? resolve(callback) : []) this.#enter({ ...step, callee: inner, arguments: [] });
    }
    return result;
  }

  /** Records the call, and follows it if it can. */
  #enter(step: TracedCall): readonly Meaning[] | undefined {
    const { trace } = this;
    trace.steps.push(step);
    const fn = step.callee?.definition;
    if (!fn || (trace.entered.has(fn) && trace.contexts > CONTEXT_LIMIT)) return undefined;
    const chain = [step, ...chainTo(step)];
    if (chain.some((call) => call.frame.function === fn)) return undefined;
    if (chain.length > DEPTH_LIMIT) throw new Error(`its calls nest more than ${DEPTH_LIMIT} deep`);
    trace.contexts++;
    return new Walker(trace, { function: fn, entry: step }).run(step.arguments);
  }

  #apiResult({ callee, node, arguments: given }: TracedCall): readonly Meaning[] {
    const first = given[0] ?? [];
    const name = callee?.symbol.name;
    if (name === "__builtin_expect") return first;
    if (name === "Py_TYPE" && first.some((meaning) => meaning.kind === "part" && meaning.path.length === 0)) {
      return [this.#ownType()];
    }
    if (name === "PyObject_GetTypeData") return first;
    if (name?.startsWith("_HPy_AsStruct_")) return given[1] ?? [];
    const slot = name === "PyType_GetSlot" && node.arguments[1] ? spelledSlot(node.arguments[1]) : undefined;
    return slot
      ? this.#slot(
          first.flatMap((meaning) => (meaning.kind === "type" ? meaning.types : [])),
          slot,
        )
      : ANYTHING;
  }
}

function typeMeanings(types: readonly TypeDefinition[]): readonly Meaning[] {
  return types.length > 0 ? [{ kind: "type", types, own: false }] : ANYTHING;
}

function calledSlot({ callee }: Call): string | undefined {
  let inner = withoutCasts(callee);
  while (inner.kind === "dereference") inner = withoutCasts(inner.operand);
  return inner.kind === "member" && isTypeSlot(inner.name) && (inner.path[0]?.owner.builtin ?? true)
    ? inner.name
    : undefined;
}
