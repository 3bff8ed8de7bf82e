// Stores. A field may take a reference over, and hands on the one that it held.
import { calleeOf, type Node, type Variable, withoutCasts } from "../../../runtime/c";
import { isObjectPointer, nodesOfKind, perDefinition } from "../../model";
import { isMember } from "../bindings";
import type { Context } from "./context";
import { discard, forgetContents, noteWrite, publish } from "./exposure";
import { arrayOf } from "./fields";
import { isVariable } from "./memory";
import { isZero, mayBeZero } from "./ranges";
import { amend, forget, give, referenceOf, use } from "./references";
import { type Cell, revised, type State } from "./state";
import { acquisitionOf, type Id, type Place, resourceOf } from "./values";

const MOST_SLACK = 3;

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
