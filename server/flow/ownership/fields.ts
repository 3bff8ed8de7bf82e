// Which fields own what they hold, and what Python can do to them behind their methods' backs: leave them empty, or
// fill them with anything.
import {
  calleeOf,
  type Expression,
  type FunctionDefinition,
  type Initializer,
  isNamed,
  isNullConstant,
  type Member,
  type Node,
  withoutCasts,
} from "../../../runtime/c";
import {
  append,
  type CallSite,
  evaluatedNodes,
  functionsOf,
  inheritedSlot,
  isObjectPointer,
  type Model,
  nodesOfKind,
  perDefinition,
  type TypeDefinition,
} from "../../model";
import { isMember, operandOf, RELEASES } from "../bindings";
import { unitsIn } from "./calls/formats";
import type { EntryPoints } from "./entry-points";
import { NOT_NULL } from "./ranges";
import type { Failure, Holder } from "./values";

/** `T_OBJECT` and `T_OBJECT_EX`. */
const OBJECT_KINDS = new Set([6, 16]);
const DISALLOW_INSTANTIATION = 1 << 7;

/** The member that an element is in, or that points to it. */
export function arrayOf(element: Node | undefined): Member | undefined {
  const array =
    element?.kind === "subscript" && isObjectPointer(element.type) ? withoutCasts(element.array) : undefined;
  return array?.kind === "member" ? array.path.at(-1) : undefined;
}

/** The field or global that an argument names, or points to. */
function holderNamedBy(argument: Expression | undefined): Holder | undefined {
  const access = operandOf(argument);
  if (access?.kind === "member") return access.path.at(-1);
  if (access?.kind === "subscript") return arrayOf(access);
  const isGlobal = access?.kind === "name" && access.symbol.kind === "variable" && access.symbol.storage === "static";
  return isGlobal && argument && withoutCasts(argument) === access ? (access.symbol as Holder) : undefined;
}

/** The fields and globals whose own reference it releases, by name or through a local that is a copy of one. */
const releasedBy = perDefinition((fn): readonly Holder[] => {
  const [released, taken] = [new Set<Holder>(), new Set<Holder | undefined>()];
  for (const call of nodesOfKind(fn, "call")) {
    const name = calleeOf(call)?.name ?? "";
    if (!name.startsWith("Py_")) continue;
    const holder = holderNamedBy(call.arguments[0]) ?? copiedInto(fn, call.arguments[0]);
    if (holder && RELEASES.test(name)) released.add(holder);
    else if (/INCREF$|NewRef$/.test(name))
      taken.add(name.endsWith("INCREF") ? holder : copiedInto(fn, call.arguments[0]));
  }
  // A function that takes a reference to a field's object may be releasing only that.
  return [...released].filter((holder) => !taken.has(holder) && !(isMember(holder) && holder.owner.builtin));
});

/** The values that the function gives to each of its locals, null aside. */
const valuesIn = perDefinition((fn) => {
  const values = new Map<unknown, Initializer[]>();
  for (const { target, value } of nodesOfKind(fn, "assignment"))
    if (target.kind === "name" && !isNullConstant(value)) append(values, target.symbol, value);
  for (const { symbol, initializer } of nodesOfKind(fn, "declaration").flatMap(({ declarators }) => declarators))
    if (initializer && (initializer.kind === "list" || !isNullConstant(initializer)))
      append(values, symbol, initializer);
  return values;
});

/** The only value that a local is given. */
function soleValueOf(fn: FunctionDefinition, expression: Expression | undefined): Expression | undefined {
  const local = expression && withoutCasts(expression);
  const isLocal = local?.kind === "name" && local.symbol.kind === "variable" && local.symbol.storage !== "parameter";
  const [value, other] = isLocal ? (valuesIn(fn).get(local.symbol) ?? []) : [];
  return value && !other && value.kind !== "list" ? withoutCasts(value) : undefined;
}

function copiedInto(fn: FunctionDefinition, local: Expression | undefined): Member | undefined {
  const value = soleValueOf(fn, local);
  return value?.kind === "member" && isObjectPointer(value.type) ? value.path.at(-1) : undefined;
}

export class Fields {
  readonly #owning = new Set<Holder>();
  readonly #writable = new Map<Holder, Node>();
  #arbitrary: ReadonlySet<Holder> | undefined;
  readonly #lateStores = new Map<Holder, Node | undefined>();
  readonly #emptied = new Map<TypeDefinition, ReadonlyMap<Member, Node>>();
  readonly #unset = new Map<TypeDefinition, ReadonlyMap<Member, Node>>();

  constructor(
    private readonly model: Model,
    private readonly entries: EntryPoints,
  ) {
    const { program } = model;
    for (const { kind, readonly, field, offset } of model.types.flatMap(({ members }) => members)) {
      const member = field?.path.at(-1);
      if (member && offset && !readonly && OBJECT_KINDS.has(kind?.value ?? -1))
        this.#writable.set(program.member(member), offset.node);
    }
    for (const fn of program.functions) for (const holder of releasedBy(fn)) this.#owning.add(program.place(holder));
  }

  owns(holder: Holder): boolean {
    return this.#owning.has(holder);
  }

  holdsArbitrary(holder: Holder): boolean {
    const { program } = this.model;
    this.#arbitrary ??= new Set(
      program.functions
        .filter((fn) => this.entries.of(fn))
        .flatMap(filledByCaller)
        .map((filled) => program.place(filled)),
    );
    return this.#writable.has(holder) || this.#arbitrary.has(holder);
  }

  emptiness(fn: FunctionDefinition, holder: Holder): Failure | undefined {
    const [entry, type] = [this.entries.of(fn), this.entries.typeOf(fn)];
    if (!entry || /^(tp_new|tp_init|mod_exec)$/.test(entry.role)) return undefined;
    if (entry.isTeardown && entry.role !== "tp_dealloc") return undefined;
    const unset = type && isMember(holder) ? this.#unsetIn(type).get(holder) : undefined;
    const deleted = type && this.#writable.get(holder);
    const closed = type && isMember(holder) ? this.#emptiedIn(type).get(holder) : undefined;
    const node = unset ?? deleted ?? closed ?? this.#filledLate(holder);
    const name = unset ? "__init__" : deleted ? "del member" : closed ? "emptied" : "empty";
    return node && { node, name, kind: "absent", success: NOT_NULL };
  }

  /** The object fields that a method, such as `close`, empties and does not fill again. */
  #emptiedIn(type: TypeDefinition): ReadonlyMap<Member, Node> {
    let emptied = this.#emptied.get(type);
    if (!emptied) {
      const { program, calls } = this.model;
      const methods = functionsOf(type).filter((fn) => /^(method|tp_iternext)$/.test(this.entries.of(fn)?.role ?? ""));
      const found = methods.flatMap((method) => {
        const helpers = calls.callsIn(method).flatMap((site) => (calleeOf(site.call) ? calls.calleesAt(site) : []));
        const stores = [method, ...helpers.flatMap(({ definition }) => definition ?? [])].flatMap(emptyingsIn);
        const filled = stores.length > 0 ? this.#storesFrom(method) : undefined;
        return stores
          .map(([member, node]) => [program.member(member), node] as const)
          .filter(([member]) => !filled?.has(member));
      });
      emptied = new Map(found.reverse());
      this.#emptied.set(type, emptied);
    }
    return emptied;
  }

  /** A store into an HPy field or global, if all of them are in methods: so that Python may read it first. */
  #filledLate(holder: Holder): Node | undefined {
    if (!isNamed(holder.type, "HPyField") && !isNamed(holder.type, "HPyGlobal")) return undefined;
    if (!this.#lateStores.has(holder)) this.#lateStores.set(holder, this.#findLateStore(holder));
    return this.#lateStores.get(holder);
  }

  #findLateStore(holder: Holder): Node | undefined {
    const { program, calls } = this.model;
    const stores = program.functions.flatMap((fn) =>
      calls.callsIn(fn).filter(({ call }) =>
        call.arguments.some((argument) => {
          const pointer = withoutCasts(argument);
          const named = pointer.kind === "address" ? holderNamedBy(pointer.operand) : undefined;
          return named !== undefined && program.place(named) === holder;
        }),
      ),
    );
    const isLate = ({ caller }: CallSite): boolean =>
      /^(method|setter|tp_call)$/.test(this.entries.of(caller)?.role ?? "") &&
      calls.directCallsOf(caller).length === 0 &&
      !calls.callsIn(caller).some(({ call }) => calleeOf(call)?.name.endsWith("HPy_New"));
    const filling = stores.filter(({ caller }) => !this.entries.of(caller)?.isTeardown);
    return filling.every(isLate) ? filling[0]?.call : undefined;
  }

  /** The object fields that only `__init__` fills, in a type that Python can create without it. */
  #unsetIn(type: TypeDefinition): ReadonlyMap<Member, Node> {
    let unset = this.#unset.get(type);
    if (!unset) {
      const [create, init] = [inheritedSlot(type, "tp_new"), inheritedSlot(type, "tp_init")?.definition];
      const isCallable =
        (create !== undefined || type.form !== "static") && ((type.flags?.value ?? 0) & DISALLOW_INSTANTIATION) === 0;
      const isKnown = !create || create.definition !== undefined || create.symbol?.origin === "builtin";
      const created = create?.definition ? this.#storesFrom(create.definition) : new Map<Member, Node>();
      const stores = init && isCallable && isKnown && type.complete ? [...this.#storesFrom(init)] : [];
      unset = new Map(stores.filter(([member]) => !created.has(member)));
      this.#unset.set(type, unset);
    }
    return unset;
  }

  #storesFrom(root: FunctionDefinition): ReadonlyMap<Member, Node> {
    const { program, calls } = this.model;
    const stores = new Map<Member, Node>();
    for (const fn of calls.reachableFrom(root))
      for (const [member, node] of fillingsIn(fn)) stores.set(program.member(member), node);
    return stores;
  }
}

/** The fields and globals in which an entry point puts an argument whose type it does not test. */
const filledByCaller = perDefinition((fn): readonly Holder[] => {
  const chosen = new Set<unknown>(fn.parameters.slice(1));
  const named = (value: Expression | undefined): unknown => {
    const inner = value && withoutCasts(value);
    if (inner?.kind === "call") return calleeOf(inner)?.name.endsWith("NewRef") ? named(inner.arguments[0]) : undefined;
    return inner?.kind === "address" ? named(inner.operand) : inner?.kind === "name" ? inner.symbol : undefined;
  };
  for (const call of nodesOfKind(fn, "call")) {
    const name = calleeOf(call)?.name ?? "";
    for (const unit of name.startsWith("PyArg_") ? (unitsIn(call, name) ?? []) : [])
      if (unit.text === "O") chosen.add(named(call.arguments[unit.arguments[0]?.index ?? 0]));
    if (/Check|TYPE/.test(name) && name !== "PyCallable_Check") chosen.delete(named(call.arguments[0]));
  }
  return evaluatedNodes(fn).flatMap((node) => {
    const isSetRef = node.kind === "call" && calleeOf(node)?.name.endsWith("SETREF");
    const [target, value] = node.kind === "assignment" ? [node.target, node.value] : isSetRef ? node.arguments : [];
    const holder = named(value) && chosen.has(named(value)) ? holderNamedBy(target) : undefined;
    return holder ?? [];
  });
});

type FieldStore = readonly [Member, Node];

const fillingsIn = perDefinition((fn) =>
  evaluatedNodes(fn).flatMap((node) =>
    storedBy(node).flatMap((target): FieldStore[] => {
      const member = target.kind === "member" ? target.path.at(-1) : undefined;
      return member && (isObjectPointer(member.type) || isNamed(member.type, "HPyField")) ? [[member, node]] : [];
    }),
  ),
);

/** The stores of null into the object fields of its first parameter. */
const emptyingsIn = perDefinition((fn) =>
  evaluatedNodes(fn).flatMap((node): FieldStore[] => {
    const cleared = node.kind === "call" && calleeOf(node)?.name === "Py_CLEAR" ? node.arguments[0] : undefined;
    const address = cleared && withoutCasts(cleared);
    const nulled = node.kind === "assignment" && isNullConstant(node.value) ? node.target : undefined;
    const target = address?.kind === "address" ? address.operand : nulled;
    if (target?.kind !== "member" || !isObjectPointer(target.type) || !isFirstParameter(fn, target.object)) return [];
    return target.path.slice(-1).map((member) => [member, node]);
  }),
);

/** Also under the name of a local that starts as it. */
function isFirstParameter(fn: FunctionDefinition, expression: Expression): boolean {
  const source = soleValueOf(fn, expression) ?? withoutCasts(expression);
  return source.kind === "name" && source.symbol === fn.parameters[0];
}

/** The places that a node may put something other than null in. */
function storedBy(node: Node): readonly Expression[] {
  if (node.kind === "assignment") return withoutCasts(node.value).kind === "integer" ? [] : [node.target];
  if (node.kind !== "call" || calleeOf(node)?.name === "Py_CLEAR") return [];
  return node.arguments
    .map(withoutCasts)
    .flatMap((argument) => (argument.kind === "address" ? [argument.operand] : []));
}
