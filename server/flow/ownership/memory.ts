// Loads and stores. The frame's own memory holds references as variables do; a field may take one over.
import { type CType, isNamed, type Member, type Node, type Variable } from "../../../runtime/c";
import type { MemoryPlace } from "../../../runtime/c/ir";
import { hasObjectHeader, isContextPointer } from "../../model";
import type { Context } from "./context";
import { isTeardown } from "./contracts";
import { amend, dereference, downcast, forget, give, inspect, referenceOf, use } from "./references";
import type { Cell, State } from "./state";
import {
  type Facts,
  type Id,
  isZero,
  MAYBE_NULL,
  NOT_NULL,
  newReference,
  type Place,
  rangeOf,
  resourceOf,
} from "./values";

export function placeAt(context: Context, state: State, pointer: Id, offset: number = 0, holder?: Member): Place {
  const { address } = state.of(pointer);
  const base = address?.base ?? pointer;
  const known = holder && context.surroundings.model.program.member(holder);
  return {
    base,
    offset: (address?.offset ?? 0) + offset,
    holder: known ?? address?.holder ?? context.globals.get(base),
  };
}

/** The place that an instruction touches; undefined if that crashes. */
export function reach(context: Context, state: State, place: MemoryPlace, node: Node): Place | undefined {
  const pointer = context.valueOf(state, place.address, node);
  const operand = node.kind === "member" ? node.object : undefined;
  use(context, state, pointer, node);
  if (!dereference(context, state, pointer, node, undefined, operand)) return undefined;
  const [first] = place.path;
  if (first?.name === "ob_type" || first?.name === "ob_base") inspect(state, pointer);
  else if (first && hasObjectHeader({ kind: "record", record: first.owner }))
    downcast(context, state, pointer, node, undefined, operand);
  const holder = place.path.findLast(({ name }) => name !== "_i");
  return placeAt(context, state, pointer, place.offset, holder);
}

/** A local, or what a helper's caller passed the address of: its contents are the function's or the caller's to judge. */
export function isVariable(context: Context, base: Id): boolean {
  if (context.slots.has(base)) return true;
  const type = context.ir.parameters[context.parameters.indexOf(base)]?.type;
  const isOutput = type?.kind === "pointer" && !hasObjectHeader(type.target);
  return isOutput && (!context.contract || context.contract.role === "converter");
}

export function load(context: Context, state: State, place: Place, type: CType, node: Node): Id {
  const { base, offset, holder } = place;
  const cell = state.cell(base, offset);
  if (base === context.self && !resourceOf(type) && holder && !("owner" in holder && holder.owner.builtin))
    state.set({ guarded: true });
  if (cell) return cell.value;
  const { within } = state.of(base);
  // Some element of a local array: whichever it is, the code may now release it.
  if (within !== undefined && context.slots.has(within))
    for (const { value } of state.placesIn(within)) forget(state, value);
  if (resourceOf(type) || type.kind === "pointer") context.needs.opened.add(within ?? base);
  if (holder && "owner" in holder && holder.name?.startsWith("h_") && isContextType(holder)) {
    return context.root(holder, () => ({ ...NOT_NULL, reference: newReference("handle", "constant", node) }));
  }
  const value = context.make(state, loadedFacts(context, state, place, type, node));
  if (!type.isVolatile && !type.isAtomic) state.put({ base, key: offset, value, holder });
  return value;
}

function isContextType({ owner }: Member): boolean {
  return (
    isContextPointer({ kind: "pointer", target: { kind: "record", record: owner } }) || owner.tag === "_HPyContext_s"
  );
}

function loadedFacts(context: Context, state: State, place: Place, type: CType, node: Node): Facts {
  const resource = resourceOf(type);
  const { itemOf, within } = state.of(place.base);
  const { contract, surroundings } = context;
  const member = place.holder && "owner" in place.holder ? place.holder : undefined;
  const mayBeEmpty = contract && member && place.base === context.self && !state.status.guarded;
  const failure = mayBeEmpty ? surroundings.emptiness(contract, member) : undefined;
  if (!resource) return { ...rangeOf(type), vague: true, failure, home: isNamed(type, "HPyField") ? place : undefined };
  if (itemOf) return borrowedItem(state, itemOf.container, itemOf.index, node);
  if (state.of(within ?? place.base).holdsArguments)
    return { ...NOT_NULL, untyped: true, reference: newReference(resource, "argument", node) };
  if (resource !== "reference" || context.slots.has(within ?? place.base)) return MAYBE_NULL;
  return { ...MAYBE_NULL, failure, home: place, reference: newReference(resource, "memory", node) };
}

export function borrowedItem(state: State, container: Id, key: Id | undefined, node: Node): Facts {
  const reference = newReference("reference", "borrowed", node, { lender: container, key });
  return { ...NOT_NULL, untyped: state.of(container).holdsArguments, reference };
}

export function store(context: Context, state: State, place: Place, value: Id, node: Node): void {
  const { base, offset, holder } = place;
  const { within, itemOf } = state.of(base);
  const old = state.cell(base, offset);
  if (holder && !context.slots.has(base)) context.needs.writes.add(holder);
  if (within !== undefined) forgetContents(state, within);
  const local = isVariable(context, base);
  if (!local) {
    use(context, state, value, node);
    expose(context, state, value);
    // Another pointer may lead to the same field.
    for (const cell of state.cells.values())
      if (holder && cell.holder === holder && cell.base !== base && !context.slots.has(cell.base)) discard(state, cell);
    const owning =
      context.surroundings.contracts.owns(holder) && state.of(base).reference !== undefined && within === undefined;
    if (old && old.value !== value) takeOld(context, state, old, owning, node, value);
    else if (!old && owning && holder && "owner" in holder) noteOverwrite(context, state, base, holder, value, node);
    if (old?.value !== value) storeReference(context, state, value, owning && !itemOf, node);
  }
  state.put({ base, key: offset, value, holder, stored: true });
}

function storeReference(context: Context, state: State, value: Id, owning: boolean, node: Node): void {
  const reference = referenceOf(state, value);
  if (!reference) return;
  if (owning && reference.resource === "reference") give(context, state, value, { how: "stored", node });
  else {
    if (reference.acquired) context.spent.add(reference.acquired);
    amend(state, value, { slack: Math.min(reference.slack + 1, 3), shared: true });
  }
}

/** Overwriting a field hands its reference to whoever has a copy of the pointer. */
function takeOld(context: Context, state: State, old: Cell, owning: boolean, node: Node, replacement: Id): void {
  const reference = referenceOf(state, old.value);
  if (!reference) return;
  const { count, given, source } = reference;
  if (count < 0 && given?.how === "released" && source === "memory" && old.holder) {
    const reachable = old.base === context.self || context.globals.has(old.base);
    const arbitrary = state.of(replacement).untyped || context.surroundings.holdsArbitrary(old.holder);
    if (reachable && arbitrary && !isTeardown(context.contract) && context.contract?.role !== "tp_new") {
      context.report(state, given.node, { kind: "release-before-store", holder: old.holder, store: node }, "warning");
    }
  }
  const named = [...state.registers].some(
    ([register, id]) => id === old.value && context.ir.registers[register]?.variable,
  );
  const follows =
    owning && (old.stored || count !== 0 || (named && old.base === context.self && !isTeardown(context.contract)));
  if (!follows || (old.stored && count >= 0 && !named)) forget(state, old.value);
  else
    amend(state, old.value, {
      count: count + 1,
      given: undefined,
      earlier: undefined,
      ...(source === "memory" && count === 0 ? { source: "new", shared: true } : {}),
    });
}

/** `__init__` may run again, and then the field is not empty. */
function noteOverwrite(context: Context, state: State, base: Id, holder: Member, value: Id, node: Node): void {
  const lookedAtInstance = state.status.guarded || state.placesIn(base).some(({ stored }) => !stored);
  if (context.contract?.role !== "tp_init" || base !== context.self || lookedAtInstance || isZero(state.of(value)))
    return;
  context.report(state, node, { kind: "init-twice", holder }, "warning");
}

/** The address of a local has gone where anyone may use it. */
export function expose(context: Context, state: State, id: Id): void {
  const { address, within } = state.of(id);
  const base = address?.base ?? within ?? id;
  context.needs.opened.add(base);
  if (isVariable(context, base)) forgetContents(state, base);
}

export function forgetContents(state: State, base: Id): void {
  for (const cell of state.placesIn(base)) {
    forget(state, cell.value);
    state.drop(cell);
  }
}

/** A field may have changed. One whose value has just been counted is kept, since the code expects to read it again. */
export function discard(state: State, cell: Cell): void {
  const reference = referenceOf(state, cell.value);
  if (reference && reference.count > 0 && reference.source === "memory") return;
  if (reference && (reference.source === "memory" || reference.given?.how === "stored")) forget(state, cell.value);
  state.drop(cell);
}

/** After a call: drops what is known of the fields and globals that `changes` picks. */
export function invalidate(
  context: Context,
  state: State,
  changes: (holder: Member | Variable | undefined, cell: Cell) => boolean,
): void {
  for (const cell of state.cells.values()) {
    if (typeof cell.key === "number" && !isVariable(context, cell.base) && changes(cell.holder, cell))
      discard(state, cell);
  }
}
