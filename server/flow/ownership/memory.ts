// Places and loads. The frame's own memory holds references as variables do.
import { type CType, isNamed, type Member, type Node } from "../../../runtime/c";
import { hasObjectHeader } from "../../model";
import { isMember } from "../bindings";
import type { Context } from "./context";
import { MAYBE_NULL, NOT_NULL, rangeOf } from "./ranges";
import { dereference, downcast, forget, inspect, use } from "./references";
import type { State } from "./state";
import { type Facts, type Id, newReference, type Place, ranged, resourceOf } from "./values";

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
  if (resource !== "reference") return MAYBE_NULL;
  // Other code filled the local, as `memcpy` does, so the same pointer is also somewhere out of sight.
  if (context.slots.has(within ?? base)) return ranged(MAYBE_NULL, { escaped: true });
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
