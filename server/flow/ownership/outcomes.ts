import { isMember } from "../bindings";
import type { Context } from "./context";
import { hasSurplus, isLeftInPlace } from "./debts";
import { type Exit, isStillHeld } from "./leaving";
import { isVariable } from "./memory";
import { ANY, boundsOf, isExact, isZero, sameRange } from "./ranges";
import { restated, type State } from "./state";
import type { Exported, Outcome, ParameterEffect } from "./summary";
import { testsOf } from "./type-tests";
import { type Id, newReference, type Reference, ranged, resourceOf } from "./values";

export function outcomeOf(context: Context, { state, result, node }: Exit): Outcome {
  const cells = context.parameters.flatMap((id, parameter) =>
    isVariable(context, id) ? state.placesIn(id).flatMap((cell) => (cell.stored ? [{ cell, parameter }] : [])) : [],
  );
  const exported = (id: Id): Exported => {
    const parameter = context.parameters.indexOf(id);
    if (parameter >= 0) return { parameter, handover: state.of(id).reference?.handover };
    const known = state.of(id);
    const { failure, unseen, type, reference, mayBeMarker } = known;
    const isRepeated = cells.filter(({ cell }) => cell.value === id).length + Number(result === id) > 1;
    const lender = context.parameters.indexOf(reference?.lender ?? 0);
    const output = cells.findIndex(({ cell }) => cell.value === reference?.lender);
    const isHanded = id === result && context.entry?.returnsReference && !isZero(known);
    const given = isRepeated ? undefined : exportedReference(context, state, id);
    // An entry point's mistake has been reported in it, so its callers get what it should have given.
    const facts = ranged(known, {
      failure,
      unseen: unseen || (!isExact(known) && !failure),
      type,
      mayBeMarker,
      reference: isHanded && given?.count !== 1 ? undefined : given,
    });
    return { facts, lender: lender >= 0 ? lender : output >= 0 ? { output } : undefined };
  };
  return {
    parameters: context.parameters.map((id) => effectOn(context, state, id)),
    result: result === undefined ? undefined : exported(result),
    outputs: cells.map(({ cell: { key, holder, value }, parameter }) => ({
      parameter,
      offset: Number(key),
      holder,
      value: exported(value),
    })),
    status:
      context.entry && state.status.exception === "none"
        ? restated(state.status, { exception: "entry", onEntry: "assumed" })
        : state.status,
    exit: node,
    isSilent: undefined,
  };
}

function effectOn(context: Context, state: State, id: Id): ParameterEffect {
  const facts = state.of(id);
  const { reference, untyped, type } = facts;
  const wasFollowed = state.roots.get(id)?.reference !== undefined;
  // What it gives away may have been paid for under another name.
  const isUnsure =
    state.status.surplus === true && reference?.given !== undefined && reference.given.how !== "released";
  const isFollowed =
    reference !== undefined &&
    reference.source !== "unknown" &&
    !isUnsure &&
    (reference.count === 0 || context.isBeyondDoubt(reference));
  // A reference that was taken and then stored is the store's.
  const paid = isFollowed ? Math.max(0, Math.min(reference.count, reference.slack)) : 0;
  return {
    // What the interpreter promises of an argument is no condition on other callers.
    range: sameRange(facts, state.roots.get(id) ?? ANY) ? ANY : boundsOf(facts),
    change: isZero(facts) ? 0 : isFollowed ? reference.count - paid : wasFollowed ? undefined : 0,
    slack: isFollowed ? reference.slack - paid : 0,
    given: reference?.given,
    backed: paid > 0 || reference?.backed === true,
    shared: reference?.shared === true,
    inspected: !untyped,
    type: state.roots.get(id)?.type ? undefined : type,
    tests: testsOf(state, id),
  };
}

function exportedReference(context: Context, state: State, id: Id): Reference | undefined {
  const { reference, home } = state.of(id);
  if (!reference || reference.dead || reference.count < 0 || reference.source === "presumed") return undefined;
  if (!context.isBeyondDoubt(reference)) return undefined;
  const { resource, source, origin, count, slack, shared } = reference;
  if (count - slack === 1 && (source !== "unknown" || slack === 0))
    return newReference(resource, "new", origin, {
      shared: shared || source !== "new",
      isSingleton: reference.isSingleton || source === "constant",
    });
  if (count > 0 || slack > 0 || source === "unknown" || hasSurplus(state, reference)) return undefined;
  // What an out-parameter held before, on the paths that left it alone, is the caller's own.
  if (source === "parameter" && reference.variable && !resourceOf(reference.variable.type)) return undefined;
  if (source !== "memory")
    return newReference(resource, "borrowed", origin, {
      shared: shared || source === "constant",
      sentinel: context.globals.get(id)?.name ?? reference.sentinel,
    });
  // What a field still holds is lent by it. An element of an array may have been taken out.
  const isLoan =
    home?.holder &&
    isStillHeld(context, state, id) &&
    (context.globals.has(home.base) ? !isMember(home.holder) : context.surroundings.owns(home.holder));
  return isLoan || isLeftInPlace(context, state.of(id))
    ? newReference(resource, "borrowed", origin, { shared: true })
    : undefined;
}
