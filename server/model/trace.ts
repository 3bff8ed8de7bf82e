// Follows a slot function through everything that it calls, knowing at each step what is the instance, a part of it,
// or its type. Helpers are entered with their arguments, so a flag or a callback means what this caller passed.
import {
  type Call,
  constantValue,
  type Expression,
  type FunctionDefinition,
  type FunctionSymbol,
  type Initializer,
  type MemberAccess,
  type Node,
  pointerTo,
  type Statement,
  tokenRange,
  type Variable,
  withoutCasts,
} from "../../runtime/c";
import { compute } from "./arithmetic";
import type { Callee } from "./call-graph";
import type { TypeDefinition } from "./definitions";
import { inheritedSlot } from "./hierarchy";
import { ANYTHING, addressOf, bundled, contentsOf, type Meaning, mapMeanings, memberOf, SELF, union } from "./meaning";
import type { Model, SlotFunction } from "./model";
import { mayLeadToFunction, type Referent } from "./pointers";
import { append } from "./program";
import { isTypeSlot, spelledSlot } from "./slot-names";
import { chainTo, type Frame, type Step, type TracedCall } from "./steps";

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

/**
 * The calls and member accesses that can happen, in order. `self` is the position of the instance's struct among the
 * parameters. A loop's body is seen more than once, so a node may have several steps.
 */
export function traceFrom(
  model: Model,
  root: Pick<SlotFunction, "definition" | "instances">,
  self: number = 0,
): readonly Step[] {
  // Several rules ask for the same trace.
  const known = model.shared(noTraces);
  const earlier = known
    .get(root.definition)
    ?.find(
      (each) =>
        each.self === self &&
        each.trace.instances.length === root.instances.length &&
        each.trace.instances.every((type, index) => type === root.instances[index]),
    );
  if (earlier) return earlier.trace.steps;
  const trace: Trace = { model, instances: root.instances, steps: [], entered: new Set(), contexts: 0 };
  const values = root.definition.parameters.map((_, index) => (index === self ? [SELF] : ANYTHING));
  new Walker(trace, { function: root.definition, entry: undefined }).run(values);
  append(known, root.definition, { self, trace });
  return trace.steps;
}

function noTraces(): Map<FunctionDefinition, { readonly self: number; readonly trace: Trace }[]> {
  return new Map();
}

interface Trace {
  readonly model: Model;
  readonly instances: readonly TypeDefinition[];
  readonly steps: Step[];
  readonly entered: Set<FunctionDefinition>;
  contexts: number;
}

/** What each local may be; undefined where no path leads. Branches share it, since most assign nothing. */
type State = ReadonlyMap<Variable, readonly Meaning[]> | undefined;

/** An open loop or switch, and the states that have left it early. */
interface Jump {
  readonly loop: boolean;
  break?: State;
  continue?: State;
  /** For a switch: the state at its head, and the only case that its subject can choose. */
  subject?: State;
  chosen?: Node;
}

function joined(left: State, right: State): State {
  if (!left || !right || left === right) return left ?? right;
  const state = new Map(left);
  right.forEach((meanings, variable) => {
    const own = left.get(variable);
    if (own !== meanings) state.set(variable, union(own ?? [], meanings));
  });
  return state;
}

function constantOf(meanings: readonly Meaning[]): bigint | undefined {
  const only = meanings[0];
  return meanings.length === 1 && only?.kind === "constant" ? only.value : undefined;
}

function truthOf(meanings: readonly Meaning[]): boolean | undefined {
  const value = constantOf(meanings);
  return value === undefined ? undefined : value !== 0n;
}

function constant(value: bigint | undefined): readonly Meaning[] {
  return value === undefined ? ANYTHING : [{ kind: "constant", value }];
}

class Walker {
  #locals: State = new Map();
  /** The same map, while nothing else holds it, so that it can be changed in place. */
  #unshared: Map<Variable, readonly Meaning[]> | undefined;
  #results: readonly Meaning[] = [];
  readonly #labels = new Map<string, State>();
  readonly #jumps: Jump[] = [];
  readonly #meanings = new Map<Expression, readonly Meaning[]>();
  /** Locals whose address is taken, and so may change behind the walk's back. */
  readonly #exposed = new Set<Variable>();

  constructor(
    readonly trace: Trace,
    readonly frame: Frame,
  ) {}

  run(values: readonly (readonly Meaning[])[]): readonly Meaning[] {
    const fn = this.frame.function;
    this.trace.entered.add(fn);
    for (const node of this.trace.model.program.nodesOfKind(fn, "address")) {
      const named = node.operand.kind === "name" ? node.operand.symbol : undefined;
      if (named?.kind === "variable") this.#exposed.add(named);
    }
    for (const [index, parameter] of fn.parameters.entries()) this.#set(parameter, values[index] ?? ANYTHING);
    this.#statement(fn.body);
    return this.#results.length > 0 ? this.#results : ANYTHING;
  }

  get #state(): State {
    this.#unshared = undefined;
    return this.#locals;
  }

  set #state(state: State) {
    this.#unshared = undefined;
    this.#locals = state;
  }

  #set(variable: Variable, meanings: readonly Meaning[]): void {
    const value = this.#exposed.has(variable) ? union(meanings, ANYTHING) : meanings;
    if (!this.#locals || this.#locals.get(variable) === value) return;
    this.#unshared ??= new Map(this.#locals);
    this.#locals = this.#unshared.set(variable, value);
  }

  /** Runs the branches that a condition allows, each from the present state. */
  #branch(truth: boolean | undefined, whenTrue: () => void, whenFalse: () => void): void {
    const before = this.#state;
    this.#state = truth === false ? undefined : before;
    whenTrue();
    const after = this.#state;
    this.#state = truth === true ? undefined : before;
    whenFalse();
    this.#state = joined(after, this.#state);
  }

  #statement(node: Statement | undefined): void {
    switch (node?.kind) {
      case "block":
        for (const inner of node.statements) this.#statement(inner);
        break;
      case "declaration":
        for (const { symbol, initializer } of node.declarators) {
          if (symbol.kind !== "variable" || symbol.storage !== "automatic") continue;
          this.#set(symbol, initializer ? this.#passed(initializer) : []);
          if (symbol.cleanup) this.#call(cleanupCall(symbol, symbol.cleanup));
        }
        break;
      case "expression":
        this.#value(node.expression);
        break;
      case "if":
        this.#branch(
          truthOf(this.#value(node.condition)),
          () => this.#statement(node.whenTrue),
          () => this.#statement(node.whenFalse),
        );
        break;
      case "for":
        this.#statement(node.setup);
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
        const subject = constantOf(this.#value(node.subject));
        const fallback = node.cases.find((label) => !label.value);
        const simple = subject !== undefined && node.cases.every((label) => !label.through);
        const match = node.cases.find((label) => label.value && constantValue(label.value) === subject);
        const jump: Jump = { loop: false, subject: this.#state };
        if (simple) jump.chosen = match ?? fallback ?? node;
        this.#jumps.push(jump);
        this.#state = undefined;
        this.#statement(node.body);
        this.#jumps.pop();
        this.#state = joined(joined(this.#state, jump.break), fallback ? undefined : jump.subject);
        break;
      }
      case "case": {
        const jump = this.#jumps.findLast(({ loop }) => !loop);
        if (!jump?.chosen || jump.chosen === node) this.#state = joined(this.#state, jump?.subject);
        this.#statement(node.statement);
        break;
      }
      case "label":
        this.#state = joined(this.#state, this.#labels.get(node.label));
        this.#forgetConstants(node.label);
        this.#statement(node.statement);
        break;
      case "goto":
        if (typeof node.target !== "string") break;
        this.#labels.set(node.target, joined(this.#labels.get(node.target), this.#state));
        this.#state = undefined;
        break;
      case "break":
      case "continue": {
        const jump = this.#jumps.findLast(({ loop }) => loop || node.kind === "break");
        if (jump) jump[node.kind] = joined(jump[node.kind], this.#state);
        this.#state = undefined;
        break;
      }
      case "return":
        if (node.value && this.#state) this.#results = union(this.#results, this.#passed(node.value));
        this.#state = undefined;
        break;
    }
  }

  /** A label that nothing has jumped to yet is the head of a loop, whose counters will change. */
  #forgetConstants(label: string): void {
    if (this.#labels.has(label)) return;
    for (const [variable, meanings] of this.#state ?? []) this.#set(variable, union(meanings, ANYTHING));
  }

  /** Two rounds: the second sees what the first assigned. */
  #loop(condition: Expression | undefined, body: Statement, step: Expression | undefined, testsFirst: boolean): void {
    const jump: Jump = { loop: true };
    const test = (): void => {
      const truth = condition ? truthOf(this.#value(condition)) : true;
      if (truth !== true) jump.break = joined(jump.break, this.#state);
      if (truth === false) this.#state = undefined;
    };
    const rounds = this.#jumps.length < 3 ? 2 : 1;
    const entry = this.#state;
    this.#jumps.push(jump);
    for (let round = 0; round < rounds && (round === 0 || this.#state); round++) {
      if (round > 0) this.#state = joined(this.#state, entry);
      if (testsFirst) test();
      this.#statement(body);
      this.#state = joined(this.#state, jump.continue);
      if (step) this.#value(step);
      if (!testsFirst) test();
    }
    this.#jumps.pop();
    this.#state = joined(jump.break, condition && this.#state);
  }

  /** A value that goes into a variable or a call, with the functions that it may lead to. */
  #passed(node: Initializer): readonly Meaning[] {
    const meanings = this.#value(node);
    if (node.kind !== "list" && !mayLeadToFunction(withoutCasts(node).type)) return meanings;
    const { pointers, program } = this.trace.model.calls;
    const scope = { unit: program.unitOf(this.frame.function), known: (inner: Expression) => this.#known(inner) };
    return union(meanings, this.#locals ? pointers.referents(node, scope) : []);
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

  #value(node: Initializer): readonly Meaning[] {
    if (!this.#locals) return [];
    if (node.kind === "list") {
      // A local array or struct stands for everything in it.
      return bundled(node.entries.reduce<readonly Meaning[]>((all, entry) => union(all, this.#value(entry.value)), []));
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
        if (this.#isLocal(symbol)) return this.#locals?.get(symbol) ?? ANYTHING;
        return typeMeanings(this.trace.model.typesIn(symbol));
      }
      case "cast":
        return this.#value(node.operand);
      case "member":
        return this.#member(node);
      case "subscript": {
        const array = this.#value(node.array);
        this.#value(node.index);
        return mapMeanings(array, contentsOf);
      }
      case "dereference":
        return mapMeanings(this.#value(node.operand), contentsOf);
      case "address":
        return mapMeanings(this.#value(node.operand), (meaning) =>
          addressOf(meaning, withoutCasts(node.operand).kind === "name"),
        );
      case "unary": {
        const truth = truthOf(this.#value(node.operand));
        return node.operator === "!" && truth !== undefined ? constant(truth ? 0n : 1n) : constant(constantValue(node));
      }
      case "binary": {
        const left = this.#value(node.left);
        const right = this.#value(node.right);
        const first = constantOf(left);
        const second = constantOf(right);
        if (first !== undefined && second !== undefined)
          return constant(compute(node.operator, node.operandType, first, second));
        const parts = [...left, ...right].filter((meaning) => meaning.kind === "part" || meaning.kind === "bundle");
        return node.type.kind === "pointer" && parts.length > 0 ? parts : ANYTHING;
      }
      case "logical": {
        const decisive = node.operator === "||";
        const left = truthOf(this.#value(node.left));
        let right: boolean | undefined;
        const evaluateRight = (): void => {
          right = truthOf(this.#value(node.right));
        };
        this.#branch(left === undefined ? undefined : left !== decisive, evaluateRight, () => {});
        if (left === decisive || right === decisive) return constant(decisive ? 1n : 0n);
        return left === undefined || right === undefined ? ANYTHING : constant(decisive ? 0n : 1n);
      }
      case "conditional": {
        const condition = this.#value(node.condition);
        let result: readonly Meaning[] = [];
        const take = (arm: Expression | undefined) => (): void => {
          result = union(result, arm ? this.#value(arm) : condition);
        };
        this.#branch(truthOf(condition), take(node.whenTrue), take(node.whenFalse));
        return result;
      }
      case "comma":
        this.#value(node.left);
        return this.#value(node.right);
      case "assignment":
        return this.#assign(node.target, this.#passed(node.value), node.operator !== undefined);
      case "increment":
        return this.#assign(node.operand, [], true);
      case "compound-literal":
        return this.#value(node.initializer);
      case "statement-expression": {
        this.#statement(node.block);
        const last = node.block.statements.at(-1);
        return (last?.kind === "expression" && this.#meanings.get(last.expression)) || ANYTHING;
      }
      case "call":
        return this.#call(node);
      default:
        return ANYTHING;
    }
  }

  #assign(target: Expression, given: readonly Meaning[], updates: boolean): readonly Meaning[] {
    const before = this.#value(target);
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
      const others = this.#locals?.get(whole.symbol) ?? [];
      this.#set(whole.symbol, whole === target ? meanings : union(others, bundled(meanings)));
    }
    return meanings;
  }

  #member(node: MemberAccess): readonly Meaning[] {
    const objects = this.#value(node.object);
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

  #call(node: Call): readonly Meaning[] {
    const { calls, program } = this.trace.model;
    const resolve = (pointer: Expression): readonly Callee[] =>
      calls.pointers.functions(pointer, program.unitOf(this.frame.function), (inner) => this.#known(inner));
    const slot = this.#value(node.callee).find((meaning) => meaning.kind === "slot")?.name ?? calledSlot(node);
    const callees = resolve(node.callee);
    const values = node.arguments.map((argument) => this.#passed(argument));
    if (!this.#locals) return [];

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
