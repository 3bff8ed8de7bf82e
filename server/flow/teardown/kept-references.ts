// Whether a function leaves a reference of its own in the place where it stores a pointer. It counts what the function
// takes and gives up round the store, and answers no when in doubt.
import { apiFacts } from "../../../runtime/api";
import {
  type Call,
  calleeOf,
  type Expression,
  type FunctionDefinition,
  isNullConstant,
  type Node,
  withoutCasts,
} from "../../../runtime/c";
import { type CallSite, type Model, parentsIn } from "../../model";

/** Helpers followed for one question. */
const DEEPEST = 4;

/** The same for two expressions that spell one variable or field; "" for anything else. */
export function placeKey(expression: Expression | undefined): string {
  const node = expression && withoutCasts(expression);
  switch (node?.kind) {
    case "name":
      return node.symbol.name;
    case "member":
      return joined(node.object, `.${node.name}`);
    case "subscript":
      return joined(node.array, "[]");
    case "dereference":
      return joined(node.operand, "*");
    case "address":
      return joined(node.operand, "&");
    default:
      return "";
  }
}

function joined(holder: Expression, suffix: string): string {
  const key = placeKey(holder);
  return key && key + suffix;
}

function factsOf(call: Call): ReturnType<typeof apiFacts> {
  const symbol = calleeOf(call);
  return symbol?.origin === "builtin" ? apiFacts(symbol.name) : undefined;
}

/** Something that an answer took from the rest of the program: whether it is still so. */
export type Premise = (model: Model) => boolean;

function helperAt(model: Model, site: CallSite): FunctionDefinition | undefined {
  return model.calls.calleesAt(site)[0]?.definition;
}

function callsHelper(site: CallSite, helper: FunctionDefinition | undefined): Premise {
  return (model) => helperAt(model, site) === helper;
}

function isCalledAt(fn: FunctionDefinition, sites: readonly CallSite[]): Premise {
  return ({ calls }) => {
    const now = calls.directCallsOf(fn);
    return now.length === sites.length && now.every((site, index) => site === sites[index]);
  };
}

export class KeptReferences {
  /** In the order of asking, so each is about a function that the earlier ones still lead to. */
  readonly premises: Premise[] = [];

  constructor(private readonly model: Model) {}

  /** `site` stores `value` in `place`, or returns it. With no `value`, a call wrote a borrowed reference there. */
  keeps(fn: FunctionDefinition, site: Node, place: string, value: Expression | undefined, depth: number = 0): boolean {
    const given = value && withoutCasts(value);
    if (depth > DEEPEST || (given && isNullConstant(given))) return false;
    if (given?.kind === "comma") return this.keeps(fn, site, place, given.right, depth);
    if (given?.kind === "assignment") {
      return given.target.kind === "name" && this.keeps(fn, given, place, given.value, depth);
    }
    if (given?.kind === "conditional") {
      return [given.whenTrue, given.whenFalse].some((arm) => arm && this.keeps(fn, site, place, arm, depth));
    }
    const nodes = this.model.program.nodesOf(fn);
    const at = nodes.indexOf(site);
    const source = placeKey(given);
    const sets = (node: Node): Node | undefined => (source ? valueGivenTo(node, source) : undefined);
    const start = nodes.findLastIndex((node, index) => index < at && sets(node) && !this.#isOffPath(fn, node, site));
    const next = nodes.findIndex((node, index) => index > at && sets(node));
    const isLocal = given?.kind === "name" && given.symbol.kind === "variable" && given.symbol.linkage === "none";
    const origin = given?.kind === "call" ? given : isLocal && start >= 0 ? sets(nodes[start] ?? site) : undefined;

    let taken = (origin ? this.#isNew(fn, origin, source, depth) : this.#isHandedOver(fn, given, depth)) ? 1 : 0;
    let [givenUp, storedElsewhere] = [0, 0];
    for (let index = Math.min(start, at) + 1; index < nodes.length; index++) {
      const node = nodes[index] as Node;
      if (node === site || (node.kind !== "call" && node.kind !== "assignment" && node.kind !== "return")) continue;
      const keys = [index > start && (next < 0 || index < next) ? source : "", index > at ? place : ""].filter(Boolean);
      const effect = this.#effect(fn, node, keys, source, index > at ? place : "");
      if (!effect || this.#isOffPath(fn, node, site)) continue;
      if (effect === "takes") taken++;
      else if (effect === "stores") storedElsewhere++;
      else givenUp++;
    }
    // Two ways to take it are alternatives, as in `if (v) Py_INCREF(v); else v = make();`.
    return Math.min(taken - storedElsewhere, 1) > givenUp;
  }

  #effect(
    fn: FunctionDefinition,
    node: Node,
    keys: readonly string[],
    source: string,
    place: string,
  ): "takes" | "stores" | "gives" | undefined {
    const isIt = (expression: Expression | undefined): boolean => keys.includes(placeKey(expression));
    if (node.kind === "return")
      return isIt(node.value?.kind === "comma" ? node.value.right : node.value) ? "gives" : undefined;
    if (node.kind === "assignment") {
      if (place && placeKey(node.target) === place && isNullConstant(node.value)) return "gives";
      const isLocal =
        node.target.kind === "name" &&
        node.target.symbol.kind === "variable" &&
        node.target.symbol.storage !== "static";
      return !isLocal && placeKey(node.value) === source && isIt(node.value) ? "stores" : undefined;
    }
    if (node.kind !== "call" || keys.length === 0) return undefined;
    const index = node.arguments.findIndex((each) => isIt(each) || keys.some((key) => placeKey(each) === `${key}&`));
    if (index < 0) return undefined;
    const facts = factsOf(node);
    if (!facts) return this.#mayConsume(fn, node, index) ? "gives" : undefined;
    if (facts.acquires.includes(index)) return node.type.kind === "void" ? "takes" : undefined;
    const stealsByFormat = node.arguments.some(
      (each) => each.kind === "string" && /^[^a-z]*N|^[\w(]{1,8}N/.test(each.text),
    );
    const gives = [facts.releases, facts.steals, facts.stealsOnSuccess].some((list) => list.includes(index));
    return gives || (stealsByFormat && !facts.name.startsWith("PyArg_")) ? "gives" : undefined;
  }

  /** Whether a helper releases or stores its argument without taking a reference first. */
  #mayConsume(caller: FunctionDefinition, call: Call, index: number): boolean {
    const helper = this.#helperAt({ call, caller });
    const name = helper?.parameters[index]?.name;
    if (!helper || !name) return false;
    const effects = this.model.program
      .nodesOf(helper)
      .filter((node) => node.kind === "assignment" || (node.kind === "call" && factsOf(node)))
      .map((node) => this.#effect(helper, node, [name], name, ""));
    return !effects.includes("takes") && effects.some(Boolean);
  }

  #isNew(fn: FunctionDefinition, origin: Node, key: string, depth: number): boolean {
    const node = origin.kind === "cast" ? withoutCasts(origin) : origin;
    if (node.kind === "conditional") {
      return [node.whenTrue, node.whenFalse].some((arm) => arm && this.#isNew(fn, arm, key, depth));
    }
    if (node.kind !== "call") return false;
    const facts = factsOf(node);
    const output = facts?.outputs.find(({ argument }) => placeKey(node.arguments[argument]) === `${key}&`);
    if (facts) return (output?.ownership ?? facts.result).kind === "new";
    if (placeKey(node.callee).endsWith(".tp_alloc")) return true;
    const helper = this.#helperAt({ call: node, caller: fn });
    if (!helper || node.arguments.some((each) => placeKey(each) === `${key}&`)) return false;
    const returns = this.model.program
      .nodesOfKind(helper, "return")
      .filter(({ value }) => value && !isNullConstant(value) && !alwaysFails(value));
    return returns.length > 0 && returns.every((each) => this.keeps(helper, each, "", each.value, depth + 1));
  }

  /** A parameter for which every caller passes a reference that it then leaves alone. */
  #isHandedOver(fn: FunctionDefinition, value: Expression | undefined, depth: number): boolean {
    const index = fn.parameters.findIndex((parameter) => value?.kind === "name" && value.symbol === parameter);
    const sites = index < 0 ? [] : this.model.calls.directCallsOf(fn);
    if (index >= 0) this.premises.push(isCalledAt(fn, sites));
    return (
      sites.length > 0 &&
      sites.every(({ call, caller }) => this.keeps(caller, call, "", call.arguments[index], depth + 1))
    );
  }

  #helperAt(site: CallSite): FunctionDefinition | undefined {
    const helper = helperAt(this.model, site);
    this.premises.push(callsHelper(site, helper));
    return helper;
  }

  #ancestors(fn: FunctionDefinition, node: Node): readonly Node[] {
    const parents = parentsIn(fn);
    const chain: Node[] = [];
    for (let inner: Node | undefined = node; inner; inner = parents.get(inner)) chain.push(inner);
    return chain;
  }

  /** Whether the usual way through `site` misses the node: it is in the other branch, an early exit or an error label. */
  #isOffPath(fn: FunctionDefinition, node: Node, site: Node): boolean {
    const [chain, around] = [this.#ancestors(fn, node), this.#ancestors(fn, site)];
    const meeting = chain.findIndex((outer) => around.includes(outer));
    const [common, mine] = [chain[meeting], chain[meeting - 1]];
    const theirs = common && around[around.indexOf(common) - 1];
    if (common?.kind === "if") return mine !== common.condition && theirs !== common.condition;
    const leaves = (inner: Node | undefined): boolean =>
      inner?.kind === "block" ? leaves(inner.statements.at(-1)) : inner?.kind === "return" || inner?.kind === "goto";
    const below = chain.slice(0, meeting);
    if (below.some((inner, index) => leaves(inner) && below[index + 1]?.kind === "if")) return true;
    const statements: readonly Node[] = common?.kind === "block" ? common.statements : [];
    if (!mine || !theirs) return false;
    const between = statements.slice(statements.indexOf(theirs), statements.indexOf(mine));
    return between.some(({ kind }) => kind === "return");
  }
}

function alwaysFails(value: Expression): boolean {
  const inner = withoutCasts(value);
  return inner.kind === "call" && factsOf(inner)?.error === "always";
}

/** The value that the node gives the variable, or the call that writes it through a pointer. */
function valueGivenTo(node: Node, key: string): Node | undefined {
  if (node.kind === "assignment") return placeKey(node.target) === key ? node.value : undefined;
  if (node.kind === "declaration") return node.declarators.find(({ name }) => name.text === key)?.initializer;
  const writes =
    node.kind === "call" &&
    factsOf(node)?.outputs.some(({ argument }) => placeKey(node.arguments[argument]) === `${key}&`);
  return writes ? node : undefined;
}
