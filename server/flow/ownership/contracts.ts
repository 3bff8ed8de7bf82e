// What the interpreter promises to, and expects of, the functions that it calls; and which fields own what they hold.
import { apiFacts } from "../../../runtime/api";
import {
  calleeOf,
  type Expression,
  type FunctionDefinition,
  functionNamedBy,
  type Member,
  type Node,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import { type FunctionReference, initialisedModule, type Model, type TypeDefinition } from "../../model";
import { parseUnitsOf } from "./formats";

export interface Contract {
  /** `tp_init`, `method`, `setter`, `init`, `converter`, `thread` … */
  readonly role: string;
  /** What it returns when it fails; undefined if it cannot, or need not set an exception. */
  readonly error: "null" | "negative" | "zero" | undefined;
  /** The parameter that is the instance or the module, not counting a context. Number slots have none. */
  readonly self: number | undefined;
  /** The parameter that is null on `del`. */
  readonly deletable: number | undefined;
  /** The parameter that is a tuple of arguments. */
  readonly tuple: number | undefined;
  /** Parameters from here on are not objects that the caller chose. */
  readonly chosenUpTo: number;
  readonly type: TypeDefinition | undefined;
}

const TEARDOWN = /^(tp_(dealloc|finalize|del|clear|traverse|destroy|free|is_gc)|m_\w+|bf_releasebuffer)$/;
const THREAD_STARTS = new Map([
  ["pthread_create", 2],
  ["thrd_create", 1],
  ["PyThread_start_new_thread", 0],
]);
const VARARGS = 1;

export function isTeardown(contract: Contract | undefined): boolean {
  return contract !== undefined && TEARDOWN.test(contract.role);
}

/** It runs once, at import. */
export function isSetUp(contract: Contract | undefined): boolean {
  return contract?.role === "init" || contract?.role === "mod_exec";
}

function slotContract(role: string, fn: FunctionDefinition, type: TypeDefinition | undefined): Contract {
  const { result } = fn.type;
  const silent = TEARDOWN.test(role) || role === "tp_iternext" || result.kind === "void";
  const reflected = /^nb_(?!inplace|absolute|negative|positive|invert|int|float|index|bool)/.test(role);
  return {
    role,
    error: silent ? undefined : result.kind === "integer" ? "negative" : "null",
    self: reflected ? undefined : 0,
    deletable: role === "setter" ? 1 : /_ass_(item|subscript)$|^tp_(setattro?|descr_set)$/.test(role) ? 2 : undefined,
    tuple: /^tp_(new|init|call)$/.test(role) ? 1 : undefined,
    chosenUpTo: /^(tp_(new|init|call|[gs]etattro?|descr_get)|mod_\w+|getter)$/.test(role)
      ? 0
      : role.endsWith("power")
        ? 2
        : 3,
    type,
  };
}

export class Contracts {
  readonly #contracts = new Map<FunctionDefinition, Contract>();
  readonly #released = new Set<Member | Variable>();

  constructor(private readonly model: Model) {
    for (const owner of [...model.types, ...model.modules]) {
      const type = "bases" in owner ? owner : undefined;
      const add = (reference: FunctionReference | undefined, role: string, changes: Partial<Contract> = {}): void => {
        const fn = reference?.definition;
        if (fn && !this.#contracts.has(fn)) this.#contracts.set(fn, { ...slotContract(role, fn, type), ...changes });
      };
      for (const slot of owner.slots) if (!/^tp_(alloc|vectorcall)$|^am_send$/.test(slot.name)) add(slot, slot.name);
      for (const method of owner.methods) {
        const flags = method.api === "capi" ? (method.convention?.value ?? 0) : undefined;
        const takesOne = flags === undefined || (flags & 8) !== 0;
        add(method, "method", { tuple: flags && flags & VARARGS ? 1 : undefined, chosenUpTo: takesOne ? 2 : 0 });
      }
      for (const { getter, setter } of owner.getsets) {
        add(getter, "getter");
        add(setter, "setter");
      }
    }
    for (const fn of model.program.functions) {
      if (initialisedModule(fn) && fn.symbol.name.startsWith("PyInit"))
        this.#contracts.set(fn, slotContract("init", fn, undefined));
      for (const node of model.program.nodesOf(fn)) this.#learnFrom(node, fn);
    }
  }

  of(fn: FunctionDefinition): Contract | undefined {
    return this.#contracts.get(fn);
  }

  /** Whether some code releases what the member holds, which shows that it holds a reference of its own. */
  owns(holder: Member | Variable | undefined): boolean {
    return holder !== undefined && "owner" in holder && this.#released.has(this.model.program.member(holder));
  }

  #learnFrom(node: Node, fn: FunctionDefinition): void {
    const name = node.kind === "call" ? calleeOf(node)?.name : undefined;
    if (node.kind !== "call" || name === undefined) return;
    const register = (
      argument: Expression | undefined,
      changes: Pick<Contract, "role" | "error" | "chosenUpTo">,
    ): void => {
      const symbol = argument && functionNamedBy(argument);
      const target = symbol && this.model.program.definitionOf(symbol, this.model.program.unitOf(fn));
      if (target && !this.#contracts.has(target))
        this.#contracts.set(target, { ...slotContract("", target, undefined), self: undefined, ...changes });
    };
    const start = THREAD_STARTS.get(name);
    if (start !== undefined) register(node.arguments[start], { role: "thread", error: undefined, chosenUpTo: 0 });
    for (const { unit, argument } of parseUnitsOf(node) ?? []) {
      if (unit === "O&") register(node.arguments[argument], { role: "converter", error: "zero", chosenUpTo: 1 });
    }
    const [released] =
      /^Py_/.test(name) && apiFacts(name)?.releases.length && isTeardown(this.of(fn)) ? node.arguments : [];
    const operand = released && withoutCasts(released);
    const access = operand?.kind === "address" ? operand.operand : operand;
    const member = access?.kind === "member" ? access.path.at(-1) : undefined;
    if (member) this.#released.add(this.model.program.member(member));
  }
}
