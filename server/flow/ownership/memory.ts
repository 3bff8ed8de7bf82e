// Loads and stores. The frame's own memory holds references as variables do; a field may take one over.
import { type CType, calleeOf, isNamed, type Member, type Node, type Variable, withoutCasts } from "../../../runtime/c";
import { hasObjectHeader, isObjectPointer, nodesOfKind, perDefinition } from "../../model";
import { isMember } from "../bindings";
import type { Context } from "./context";
import { arrayOf } from "./fields";
import { isZero, MAYBE_NULL, mayBeZero, NOT_NULL, rangeOf } from "./ranges";
import { amend, dereference, downcast, forget, give, inspect, referenceOf, use } from "./references";
import { type Cell, revised, type State, type Status } from "./state";
import {
  acquisitionOf,
  type Facts,
  type Holder,
  type Id,
  newReference,
  type Place,
  ranged,
  resourceOf,
} from "./values";

const MOST_SLACK = 3;

export function placeAt(context: Context, state: State, pointer: Id, offset: number = 0, member?: Member): Place {
  const { address } = state.of(pointer);
  const base = address?.base ?? pointer;
  const holder = (member && context.surroundings.canonical(member)) ?? address?.holder ?? context.globals.get(base);
  return { base, offset: (address?.offset ?? 0) + offset, holder };
}

/** Follows a pointer to the members in `path`. False if that crashes. */
export function reach(context: Context, state: State, pointer: Id, path: readonly Member[], node: Node): boolean {
  if (context.slots.has(pointer)) return true;
  const by = { node, operand: pointerIn(node) };
  use(context, state, pointer, node);
  if (!dereference(context, state, pointer, by)) return false;
  const [first] = path;
  if (!first || !state.of(pointer).untyped) return true;
  if (first.name === "ob_type" || first.name === "ob_base") inspect(state, pointer);
  else if (first.name !== "ob_refcnt" && hasObjectHeader({ kind: "record", record: first.owner }))
    downcast(context, state, pointer, by);
  return true;
}

/** The expression whose value an access follows. */
export function pointerIn(node: Node | undefined): Node | undefined {
  if (!node) return undefined;
  if (node.kind === "cast" || node.kind === "address") return pointerIn(node.operand);
  if (node.kind === "assignment") return pointerIn(node.target);
  if (node.kind === "member") return node.arrow ? node.object : pointerIn(node.object);
  return node.kind === "dereference" ? node.operand : node.kind === "subscript" ? node.array : undefined;
}

/** A local, or what a helper's caller passed the address of: its contents are the function's or the caller's to judge. */
export function isVariable(context: Context, base: Id): boolean {
  if (base >= 0) return false;
  if (context.slots.has(base)) return !context.escaped.has(base);
  const type = context.ir.parameters[context.parameters.indexOf(base)]?.type;
  const isOutput = type?.kind === "pointer" && !hasObjectHeader(type.target);
  return isOutput && (!context.entry || context.entry.role === "converter");
}

/** Gives a reference the name of the first variable that holds it, and notes what that variable held before. */
export function assign(state: State, variable: Variable, old: Id | undefined, value: Id, node: Node): void {
  const before = old === undefined || old === value ? undefined : referenceOf(state, old);
  const after = state.of(value);
  if (old !== undefined && before?.variable === variable && before.count > 0 && node.kind === "assignment")
    amend(state, old, { overwritten: node });
  if (after.reference && !after.reference.variable && value > 0) amend(state, value, { variable });
  if (variable.type.kind !== "integer") noteKeptNull(state, value);
}

/** The null of a failure goes into a variable or a field, where a test of it would be expected. */
function noteKeptNull(state: State, value: Id): void {
  const pending = isZero(state.of(value)) ? state.unnoticed(value) : undefined;
  if (pending && !pending.failure.isData && !mayBeZero(pending.failure.success))
    state.set({ exception: revised(pending, { kept: true }) });
}

export function load(context: Context, state: State, place: Place, type: CType, node: Node): Id {
  const { base, offset, holder } = place;
  const resource = resourceOf(type);
  if (base === context.self && !resource && isMember(holder) && !holder.owner.builtin && !isNamed(type, "HPyField"))
    state.set({ guarded: true });
  if (context.globals.has(base) && type.kind === "integer") state.set({ guarded: true });
  const cell = state.cell(base, offset);
  if (cell) return cell.value;
  const { within } = state.of(base);
  // Some element of a local array: whichever it is, the code may now release it.
  if (within !== undefined && context.slots.has(within))
    for (const { value } of state.placesIn(within)) forget(context, state, value);
  if (resource || type.kind === "pointer") context.opened.add(within ?? base);
  if (resource === "handle" && isMember(holder) && holder.owner.tag === "_HPyContext_s")
    return context.root(holder, () => ranged(NOT_NULL, { reference: newReference("handle", "constant", node) }));
  const value = context.make(state, loadedFacts(context, state, place, type, node));
  if (!type.isVolatile && !type.isAtomic) state.put({ base, key: offset, value, holder });
  return value;
}

function loadedFacts(context: Context, state: State, place: Place, type: CType, node: Node): Facts {
  const { base, holder } = place;
  const resource = resourceOf(type);
  const { itemOf, within } = state.of(base);
  const isOwn = base === context.self || (context.globals.has(base) && isNamed(type, "HPyGlobal"));
  const failure = isOwn && holder && !state.status.guarded ? context.surroundings.emptiness(holder) : undefined;
  // Which elements of an array are filled is for its count to say.
  const unseen = within !== undefined;
  if (!resource) {
    const isHolder = isNamed(type, "HPyField") || isNamed(type, "HPyGlobal");
    return isHolder ? ranged(MAYBE_NULL, { failure, unseen, home: place }) : rangeOf(type);
  }
  if (itemOf) return borrowedItem(state, itemOf.container, itemOf.index, node);
  const array = state.of(within ?? base);
  if (array.reference?.resource === "data" && array.reference.lender !== undefined && !holder)
    return borrowedItem(state, array.reference.lender, within && base, node);
  if (array.foreign && !array.reference && !holder)
    return {
      ...NOT_NULL,
      foreign: true,
      untyped: true,
      reference: newReference(resource, "argument", node, { lender: within, key: within && base }),
    };
  if (resource !== "reference" || context.slots.has(within ?? base)) return MAYBE_NULL;
  return ranged(MAYBE_NULL, { failure, unseen, home: place, reference: newReference(resource, "memory", node) });
}

export function borrowedItem(state: State, container: Id, key: Id | undefined, node: Node): Facts {
  const { foreign, type, reference: lender } = state.of(container);
  const isChosen = foreign && lender?.source !== "parameter";
  // An item of an item lasts as long as the outer container does.
  const outer = lender?.source === "borrowed" && lender.count === 0 && type === "tuple" ? lender : undefined;
  const loan =
    outer?.lender === undefined
      ? { lender: container, key }
      : { lender: outer.lender, key: outer.key, through: container };
  const reference = newReference("reference", "borrowed", node, loan);
  return ranged(NOT_NULL, { foreign: isChosen, untyped: isChosen, reference });
}

export function store(context: Context, state: State, place: Place, value: Id, node: Node): void {
  const { base, offset, holder } = place;
  const { within, itemOf } = state.of(base);
  const old = state.cell(base, offset);
  const slot = context.slots.get(base);
  if (holder && !slot) context.writes.add(holder);
  context.changesMemory ||= !slot;
  noteWrite(context, state, base);
  // An index that varies stays within its array, so the members round that are as they were.
  if (within !== undefined)
    forgetContents(
      context,
      state,
      within,
      (cell) =>
        isMember(cell.holder) &&
        cell.holder !== holder &&
        cell.holder.type.kind !== "array" &&
        !context.slots.has(within),
    );
  const isExporter = !slot && isMember(holder) && holder.name === "obj" && holder.owner.builtin;
  if (isVariable(context, base) && !isExporter) {
    if (slot?.variable && slot.type.kind !== "array" && !holder) assign(state, slot.variable, old?.value, value, node);
    // The address of a local is followed no further than the local that holds it.
    if (holder) publish(context, state, value);
  } else if (old?.value !== value) {
    use(context, state, value, node);
    publish(context, state, value);
    // Another pointer may lead to the same field.
    for (const cell of holder ? state.cells : [])
      if (cell.holder === holder && cell.base !== base && cell.value !== value && !context.slots.has(cell.base))
        discard(context, state, cell);
    const isNamedPlace =
      holder !== undefined && (within === undefined || (isMember(holder) && !context.slots.has(within)));
    const owning = isNamedPlace && !!resourceOf(holder.type) && !itemOf && !slot && context.surroundings.owns(holder);
    if (holder && isObjectPointer(holder.type)) noteKeptNull(state, value);
    // A global that some code releases may be doing so only to give up on an import.
    replace(context, state, place, { old, value, owning: owning && (isMember(holder) || !old), node });
    park(context, state, value, isExporter || (owning && isMember(holder)) || isOwningElement(context, node), node);
    if (isExporter) context.exports.add(node);
    if (isExporter && referenceOf(state, value)?.count === 0) amend(state, value, { backed: true });
  }
  // A later call may fill it again, but that is no reason to think that the next store loses something.
  if (old && holder && isReachable(context, base) && isObjectPointer(holder.type) && isZero(state.of(value)))
    state.put({ base, key: emptiedKey(offset), value, stored: true });
  state.put({ base, key: offset, value, holder, stored: true, storedAt: node });
}

const countedArrays = perDefinition((fn) =>
  nodesOfKind(fn, "call").flatMap((call) =>
    /INCREF$/.test(calleeOf(call)?.name ?? "") && call.arguments[0]
      ? (arrayOf(withoutCasts(call.arguments[0])) ?? [])
      : [],
  ),
);

/** A function that counts the elements itself may do so in a later pass. */
function isOwningElement({ surroundings, ir }: Context, store: Node): boolean {
  const array = store.kind === "assignment" ? arrayOf(store.target) : undefined;
  return !!array && !countedArrays(ir.definition).includes(array) && surroundings.owns(surroundings.canonical(array));
}

function emptiedKey(offset: number): string {
  return `emptied ${offset}`;
}

function park(context: Context, state: State, value: Id, owning: boolean, node: Node): void {
  const reference = referenceOf(state, value);
  if (!reference) {
    if (value > 0 && state.of(value).high === 1) state.update(value, { escaped: true });
    return;
  }
  if (owning && reference.resource === "reference") give(context, state, value, { how: "stored", node });
  else {
    context.spent.add(acquisitionOf(reference));
    amend(state, value, { slack: Math.min(reference.slack + 1, MOST_SLACK), shared: true });
  }
}

interface Replacement {
  readonly old: Cell | undefined;
  readonly value: Id;
  readonly owning: boolean;
  readonly node: Node;
}

/** Writing over a field hands its reference to whoever has a copy of the pointer. */
function replace(context: Context, state: State, place: Place, change: Replacement): void {
  const { old, owning, node } = change;
  const reference = old && referenceOf(state, old.value);
  if (!old || !reference) {
    if (!old && owning) checkBlindStore(context, state, place, change);
    return;
  }
  const { count, given, source, variable } = reference;
  if (count < 0 && given?.how === "released" && source === "memory")
    checkOrder(context, state, place, change, given.node);
  const isKnownFull = old.stored || count !== 0 || variable !== undefined || !mayBeZero(state.of(old.value));
  if (owning && !isKnownFull) checkBlindStore(context, state, place, change);
  if (!owning || !isKnownFull || reference.slack > 0 || (reference.backed && count === 0)) {
    forget(context, state, old.value);
    return;
  }
  // What was stored and then taken out again is as it was. What the field held from before now belongs to the function.
  const taken = source === "memory" && count === 0 ? ({ source: "new", origin: node, shared: true } as const) : {};
  amend(state, old.value, { count: count + 1, given: undefined, earlier: undefined, ...taken });
}

function isReachable(context: Context, base: Id): boolean {
  return (base === context.self && context.entry?.role !== "tp_new") || context.globals.has(base);
}

/** Releasing an object can run code that reads the field, which still points to it. */
function checkOrder(context: Context, state: State, { base, holder }: Place, change: Replacement, release: Node): void {
  if (!holder || !context.entry || context.entry.isFinal || !isReachable(context, base)) return;
  const { foreign, type } = state.of(change.value);
  if ((foreign && !type) || context.surroundings.holdsArbitrary(holder))
    context.report(
      state,
      release,
      { kind: "release-before-store", holder, store: change.node },
      { ceiling: "warning" },
    );
}

/** A store that has not looked at what the field holds, in a function that Python can call twice. */
function checkBlindStore(context: Context, state: State, { base, offset, holder }: Place, change: Replacement): void {
  const role = context.entry?.role;
  if (!holder || !isReachable(context, base) || state.status.guarded || state.cell(base, emptiedKey(offset))) return;
  if (role === "tp_init" && base === context.self && isMember(holder) && !isZero(state.of(change.value)))
    context.report(
      state,
      change.node,
      { kind: "init-twice", holder, places: [change.node] },
      { ceiling: "warning", subject: context.ir },
    );
  else if (role === "setter" || role === "tp_clear" || (role === "method" && !isZero(state.of(change.value))))
    context.report(state, change.node, { kind: "overwritten-field", holder }, { ceiling: "warning" });
}

function targetOf(state: State, pointer: Id): Id {
  const { address, within } = state.of(pointer);
  return address?.base ?? within ?? pointer;
}

/** The path may write through the pointer. */
export function noteWrite(context: Context, state: State, pointer: Id): void {
  const base = targetOf(state, pointer);
  const position = base < 0 && !context.entry ? context.parameters.indexOf(base) : -1;
  const written = state.status.written ?? 0;
  if (position >= 0 && !mayHaveWritten(state.status, position)) state.set({ written: written | (1 << position) });
}

export function mayHaveWritten({ written = 0 }: Status, position: number): boolean {
  return (written & (1 << position)) !== 0;
}

/** The address goes to code that may read or write through it. */
export function expose(context: Context, state: State, pointer: Id): void {
  const base = targetOf(state, pointer);
  if (base >= 0) return;
  context.opened.add(base);
  if (context.slots.has(base)) forgetContents(context, state, base);
  // The caller's flags, which this function only reads, are taken to stay as they are, or tests of them would not agree.
  else if (isVariable(context, base)) forgetContents(context, state, base, (cell) => isFlag(context, state, cell));
}

/** The address is kept somewhere, so from now on anything may read or write through it. */
function publish(context: Context, state: State, pointer: Id): void {
  expose(context, state, pointer);
  const base = targetOf(state, pointer);
  if (context.slots.has(base)) context.escaped.add(base);
}

/** The memory is freed, so a new reference that the function has put in it is the function's again. */
export function reclaim(context: Context, state: State, base: Id): void {
  for (const cell of context.slots.has(base) ? [] : state.placesIn(base)) {
    const reference = cell.stored ? referenceOf(state, cell.value) : undefined;
    if (reference?.source !== "new" || reference.dead) continue;
    const { count, slack, given, origin } = reference;
    if (slack > 0) amend(state, cell.value, { slack: slack - 1 });
    else if (given?.how === "stored" && given.node === cell.storedAt && count === 0)
      amend(state, cell.value, { count: 1, given: undefined, acquired: [origin] });
    else continue;
    state.drop(cell);
  }
}

function isFlag(context: Context, state: State, { stored, value, holder }: Cell): boolean {
  return !stored && !state.of(value).reference && holder !== undefined && !context.writes.has(holder);
}

export function forgetContents(context: Context, state: State, base: Id, spares?: (cell: Cell) => boolean): void {
  noteWrite(context, state, base);
  for (const cell of state.placesIn(base)) {
    if (spares?.(cell)) continue;
    state.drop(cell);
    forget(context, state, cell.value);
    expose(context, state, cell.value);
  }
}

/** A field may have changed. One whose value has just been counted is kept, since the code expects to read it again. */
function discard(context: Context, state: State, cell: Cell): void {
  const reference = referenceOf(state, cell.value);
  if (reference && reference.count > 0 && reference.source === "memory") return;
  if (reference && (reference.source === "memory" || reference.given?.how === "stored"))
    forget(context, state, cell.value);
  state.drop(cell);
}

/** After a call: drops what is known of the fields and globals that `changes` picks. */
export function invalidate(
  context: Context,
  state: State,
  changes: (holder: Holder | undefined, cell: Cell) => boolean,
): void {
  const { cells } = state;
  for (let position = 0; position < cells.length; position++) {
    const cell = cells[position] as Cell;
    if (typeof cell.key === "number" && changes(cell.holder, cell) && !isVariable(context, cell.base))
      discard(context, state, cell);
  }
}

/**
 * After code that cannot be seen. A flag or a null that this function stored may have been changed, which is what it
 * would read it again for. What it has only read is taken to be the same, or tests of it would not agree.
 */
export function invalidateStored(context: Context, state: State): void {
  invalidate(context, state, (_, { stored, value }) => stored === true && !referenceOf(state, value));
}
