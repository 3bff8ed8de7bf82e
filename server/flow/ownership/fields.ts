// What Python can do to an instance's fields behind its methods' backs: leave them empty, or fill them with anything.
import {
  calleeOf,
  type FunctionDefinition,
  isNamed,
  type Member,
  type Node,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import { inheritedSlot, isObjectPointer, type Model, type TypeDefinition } from "../../model";
import { type Contract, isTeardown } from "./contracts";
import { type Failure, NOT_NULL } from "./values";

const OBJECT_KINDS = new Set([6, 16]);
const DISALLOW_INSTANTIATION = 1 << 7;

export class FieldKnowledge {
  readonly #writable = new Map<Member | Variable, Node>();
  readonly #unset = new Map<TypeDefinition, ReadonlyMap<Member, Node>>();

  constructor(private readonly model: Model) {
    for (const { kind, readonly, field, offset } of model.types.flatMap(({ members }) => members)) {
      const member = field?.path.at(-1);
      if (member && offset && !readonly && OBJECT_KINDS.has(kind?.value ?? -1))
        this.#writable.set(model.program.member(member), offset.node);
    }
  }

  holdsArbitrary(holder: Member | Variable): boolean {
    return this.#writable.has(holder);
  }

  emptiness(contract: Contract, member: Member): Failure | undefined {
    if (!contract.type || isTeardown(contract) || contract.role === "tp_new") return undefined;
    const [deleted, unset] = [this.#writable.get(member), this.#unsetIn(contract.type).get(member)];
    const node = contract.role === "tp_init" ? undefined : (unset ?? deleted);
    return node && { node, name: unset ? "__init__" : "del", kind: "absent", success: NOT_NULL };
  }

  /** The object fields that only `__init__` fills, in a type that Python can create without it. */
  #unsetIn(type: TypeDefinition): ReadonlyMap<Member, Node> {
    let unset = this.#unset.get(type);
    if (!unset) {
      const [create, init] = [inheritedSlot(type, "tp_new"), inheritedSlot(type, "tp_init")?.definition];
      const callable =
        (create !== undefined || type.form !== "static") && ((type.flags?.value ?? 0) & DISALLOW_INSTANTIATION) === 0;
      const known = !create || create.definition !== undefined || create.symbol?.origin === "builtin";
      const created = create?.definition ? this.#storesFrom(create.definition) : new Map<Member, Node>();
      const stores = init && callable && known && type.complete ? [...this.#storesFrom(init)] : [];
      unset = new Map(stores.filter(([member]) => !created.has(member)));
      this.#unset.set(type, unset);
    }
    return unset;
  }

  #storesFrom(root: FunctionDefinition): ReadonlyMap<Member, Node> {
    const { program, calls } = this.model;
    const stores = new Map<Member, Node>();
    for (const node of [...calls.reachableFrom(root)].flatMap((fn) => program.nodesOf(fn))) {
      const targets =
        node.kind === "assignment"
          ? [node.target]
          : node.kind === "call" && calleeOf(node)?.name !== "Py_CLEAR"
            ? node.arguments.map(withoutCasts)
            : [];
      for (const target of targets) {
        const access = node.kind === "call" ? (target.kind === "address" ? target.operand : undefined) : target;
        const member = access?.kind === "member" ? access.path.at(-1) : undefined;
        const isEmptied = node.kind === "assignment" && withoutCasts(node.value).kind === "integer";
        if (member && !isEmptied && (isObjectPointer(member.type) || isNamed(member.type, "HPyField")))
          stores.set(program.member(member), node);
      }
    }
    return stores;
  }
}
