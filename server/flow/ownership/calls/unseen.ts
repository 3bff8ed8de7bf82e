// A call of code that cannot be seen, and the parts of a helper's work that could not be followed.
import { calleeOf } from "../../../../runtime/c";
import { handOff } from "../doubts";
import { expose, invalidateStored } from "../exposure";
import { isVariable, pointerIn } from "../memory";
import { MAYBE_NULL, NOT_NULL, rangeOf } from "../ranges";
import { amend, dereference, forget, inspect, referenceOf } from "../references";
import type { State } from "../state";
import { calleeName, type Usage } from "../usage";
import { type Ending, type Facts, type Id, newReference, ranged, resourceOf } from "../values";
import type { Site } from "./site";

function usageAt({ context, node }: Site): Usage | undefined {
  const callee = node.kind === "call" ? calleeName(node) : undefined;
  return callee === undefined ? undefined : context.surroundings.usageOf(callee);
}

/** It may keep, release or change anything that it is given, and may set or clear the exception. */
export function callUnknown(site: Site, borrowsAll: boolean = false): readonly State[] {
  const { context, state, node, instruction } = site;
  site.useArguments();
  // The address of a member of null is not even null, so nothing can test for it.
  for (const [position, id] of site.arguments.entries()) {
    const operand = pointerIn(site.written(position));
    if (state.of(id).address && operand && !dereference(context, state, id, { node, operand })) return [];
  }
  const agreement = node.kind === "call" && !calleeOf(node) ? context.surroundings.agreementAt(node) : undefined;
  for (const [position, id] of site.arguments.entries()) {
    expose(context, state, id);
    if (borrowsAll || agreement?.borrows.includes(position)) {
      amend(state, id, { shared: true });
      inspect(state, id);
    } else passUnseen(site, id, position);
    if (id === context.self) state.set({ guarded: true });
    if (context.operands.includes(id)) for (const operand of context.operands) inspect(state, operand);
    // It may be what tests for the failure.
    if (state.unnoticed(id)) state.set({ doubtful: true });
  }
  invalidateStored(context, state);
  context.callsUnknown = true;
  site.mayRaise();
  for (const position of agreement?.lends ?? []) {
    const resource = resourceOf(site.targetType(position));
    const reference = resource && newReference(resource, "borrowed", node, { shared: true });
    if (context.slots.has(site.argument(position)))
      site.write(position, ranged(MAYBE_NULL, { unseen: true, reference }));
  }
  if (agreement?.givesNew) context.released.add(node);
  const isFollowed = !answersThroughPointer(site) && resourceOf(instruction.resultType);
  const range = isFollowed ? MAYBE_NULL : rangeOf(instruction.resultType);
  const failure = guessedFailure(site);
  return [
    site.returns(
      ranged(range, { failure, unseen: true, answers: node, reference: isFollowed ? presumedResult(site) : undefined }),
    ),
  ];
}

/** Nothing is known of what the callee does with this argument, but what its calls show. */
export function passUnseen(site: Site, id: Id, position: number, ending: Ending = "unknown"): void {
  const { context, state, node } = site;
  if (state.of(id).failure?.name === "del" && usageAt(site)?.refusesNull.includes(position))
    dereference(context, state, id, site.useOf(position));
  // A call that has no other effect to be seen may be there to change a count.
  const mayCount = !site.isResultRead && site.arguments.length <= 2;
  const isOwned = (referenceOf(state, id)?.count ?? 0) > 0;
  if (usageAt(site)?.borrows.includes(position)) {
    amend(state, id, mayCount || isOwned ? { shared: true, backed: true } : { shared: true });
    inspect(state, id);
  } else if (mayCount && !isOwned) forget(context, state, id);
  else handOff(context, state, id, node, site.isResultRead ? ending : "succeeded");
}

/** Whether the result is owned may be one of those answers. */
export function answersThroughPointer(site: Site): boolean {
  const { context, state } = site;
  return site.arguments.some(
    (id, position) =>
      isVariable(context, state.of(id).address?.base ?? id) && site.targetType(position).kind === "integer",
  );
}

export function presumedResult(site: Site): Facts["reference"] {
  const resource = resourceOf(site.instruction.resultType);
  const evidence = resource && usageAt(site)?.givesNew;
  if (evidence) site.context[evidence === "seen" ? "released" : "named"].add(site.node);
  return resource && newReference(resource, "presumed", site.node);
}

/** Why it fails is not known, so that counts as unlikely as running out of memory. */
export function guessedFailure(site: Site): Facts["failure"] {
  const { node } = site;
  const name = node.kind === "call" && usageAt(site)?.givesNull ? calleeName(node) : undefined;
  return name === undefined ? undefined : { node, name, kind: "allocation", success: NOT_NULL, isGuessed: true };
}
