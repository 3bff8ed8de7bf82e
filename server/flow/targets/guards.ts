// The locks and critical sections that are held where a statement runs, read off the way that its function is written.
import {
  type Call,
  calleeOf,
  descendants,
  type Expression,
  type FunctionDefinition,
  type Node,
} from "../../../runtime/c";
import type { Model } from "../../model";
import { Bindings, type Site } from "../bindings";
import { lockCall, lockCallByName } from "../lock-calls";
import type { Reach } from "./phases";

export interface Guard {
  readonly kind: "section" | "lock";
  /** The objects of a critical section, or the lock. Empty if a helper takes it. */
  readonly on: readonly Expression[];
  readonly fn: FunctionDefinition;
}

type Held = readonly Guard[];

const BEGINS = /^Py_BEGIN_CRITICAL_SECTION|^PyCriticalSection2?_Begin/;
const ENDS = /^Py_END_CRITICAL_SECTION|^PyCriticalSection2?_End/;

/** What a function does about guards: those held at each statement, and whether it returns holding or having released one. */
interface Survey {
  readonly held: ReadonlyMap<Node, Held>;
  readonly net: "takes" | "releases" | undefined;
}

const NOTHING: Survey = { held: new Map(), net: undefined };

export class Guards {
  readonly #surveys = new Map<FunctionDefinition, Survey>();
  readonly #bindings: Bindings;
  /** Most extensions have no lock at all, and then nothing need be walked. */
  readonly #anyLocks: boolean;

  private constructor(readonly model: Model) {
    this.#bindings = Bindings.of(model);
    this.#anyLocks =
      this.#bindings.callsTo(/CRITICAL|Critical|lock|acquire|enter|sem_wait|test_and_set|compare/i).length > 0;
  }

  static of(model: Model): Guards {
    return model.shared(Guards.build);
  }

  private static build(model: Model): Guards {
    return new Guards(model);
  }

  /** Those that the node's own function holds there. */
  at(site: Site<Node>): Held {
    const { held } = this.#survey(site.fn);
    if (held.size === 0) return [];
    const statement = [site.node, ...this.#bindings.ancestorsOf(site)].find((node) => held.has(node));
    return (statement && held.get(statement)) ?? [];
  }

  /** Whether a guard that counts is held, by the node's function or by each of its callers among `live`. */
  covers(
    site: Site<Node>,
    counts: (guard: Guard) => boolean,
    live: Reach,
    seen: Set<FunctionDefinition> = new Set(),
  ): boolean {
    if (!this.#anyLocks) return false;
    if (this.at(site).some(counts) || seen.has(site.fn)) return true;
    seen.add(site.fn);
    const callers = this.model.calls.callsOf(site.fn).filter(({ caller }) => live.functions.has(caller));
    return (
      !live.entries.has(site.fn) &&
      callers.length > 0 &&
      callers.every(({ call, caller }) => this.covers({ node: call, fn: caller }, counts, live, seen))
    );
  }

  #survey(fn: FunctionDefinition): Survey {
    if (!this.#anyLocks) return NOTHING;
    let survey = this.#surveys.get(fn);
    if (!survey) {
      this.#surveys.set(fn, NOTHING);
      const matters = this.model.program.nodesOfKind(fn, "call").some((node) => this.#effect({ node, fn }));
      survey = matters ? this.#walk(fn) : NOTHING;
      this.#surveys.set(fn, survey);
    }
    return survey;
  }

  #effect(site: Site<Call>): Guard | "releases" | undefined {
    const { node, fn } = site;
    const helper = this.#bindings.definitionCalled(site);
    const { name = "", origin } = calleeOf(node) ?? {};
    if (helper) {
      const { net } = this.#survey(helper);
      return net === "takes" ? { kind: "lock", on: [], fn } : net;
    }
    if (BEGINS.test(name)) return { kind: /MUTEX|Mutex/.test(name) ? "lock" : "section", on: node.arguments, fn };
    const call = origin === "builtin" || origin === "compiler" ? lockCall(name) : lockCallByName(name);
    if (ENDS.test(name) || call?.releases) return "releases";
    return call?.takes && (!call.atomic || call.success)
      ? { kind: "lock", on: node.arguments.slice(0, 1), fn }
      : undefined;
  }

  #walk(fn: FunctionDefinition): Survey {
    const held = new Map<Node, Held>();
    const atLabels = new Map<string, Held>();
    let atExit: Held = [];
    let releasesCallers = false;
    // A guard that is held on some path is meant to be held on all that matter. Undefined is a path that has left.
    const either = (left: Held | undefined, right: Held | undefined): Held | undefined =>
      (left?.length ?? -1) >= (right?.length ?? -1) ? left : right;
    const evaluate = (root: Node, before: Held): Held => {
      const guards = [...before];
      for (const node of descendants(root)) {
        const effect = node.kind === "call" ? this.#effect({ node, fn }) : undefined;
        if (effect === "releases") releasesCallers = guards.pop() === undefined || releasesCallers;
        else if (effect) guards.push(effect);
      }
      return guards;
    };
    const run = (node: Node | undefined, entering: Held | undefined): Held | undefined => {
      if (!node) return entering;
      const before = (node.kind === "label" ? either(entering, atLabels.get(node.label)) : entering) ?? [];
      held.set(node, before);
      switch (node.kind) {
        case "block":
          return node.statements.reduce<Held | undefined>((guards, statement) => run(statement, guards), before);
        case "if": {
          const tested = evaluate(node.condition, before);
          const [whenTrue, whenFalse] = [run(node.whenTrue, tested), run(node.whenFalse, tested)];
          // `if (try_lock()) { …; unlock(); }` ends with nothing held.
          const isAttempt = tested.length > before.length && whenTrue?.length === before.length;
          return isAttempt ? whenTrue : either(whenTrue, whenFalse);
        }
        case "while":
        case "do":
          return run(node.body, evaluate(node.condition, before)) ?? before;
        case "for":
        case "unknown-loop":
          return run(node.body, before) ?? before;
        case "switch":
          for (const { statement } of node.cases) held.set(statement, before);
          return run(node.body, before) ?? before;
        case "case":
          return run(node.statement, entering ?? held.get(node.statement));
        case "label":
          return run(node.statement, before);
        case "goto":
          if (typeof node.target === "string")
            atLabels.set(node.target, either(before, atLabels.get(node.target)) ?? []);
          return undefined;
        case "return":
          atExit = either(evaluate(node, before), atExit) ?? [];
          return undefined;
        case "break":
        case "continue":
          return undefined;
        default:
          return evaluate(node, before);
      }
    };
    const last = either(run(fn.body, []), atExit) ?? [];
    return { held, net: last.length > 0 ? "takes" : releasesCallers ? "releases" : undefined };
  }
}
