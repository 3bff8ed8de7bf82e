// What one outcome of a helper does to its caller's exception.
import { calleeOf, withoutCasts } from "../../../../runtime/c";
import { nodesOfKind, perDefinition } from "../../../model";
import { intersection, isExact, type Range } from "../ranges";
import { revised, type State } from "../state";
import { hasFailed, type Outcome, type Summary } from "../summary";
import type { Failure, Id, Whole } from "../values";
import type { Site } from "./site";

export interface HelperCall {
  readonly summary: Summary;
  readonly given: readonly Id[];
  readonly success: Range;
}

const clearsErrors = perDefinition((fn) =>
  nodesOfKind(fn, "call").some((call) => /PyErr_(Clear|Fetch|GetRaised|Print|Write)/.test(calleeOf(call)?.name ?? "")),
);

/** Gives the failure, if the outcome is one. */
export function applyException(
  site: Site,
  call: HelperCall,
  outcome: Outcome,
  passesFailure: boolean,
): Failure | undefined {
  const { state, node, name } = site;
  const { exception, onEntry } = outcome.status;
  const { pending } = state;
  if (typeof exception !== "object") {
    if (exception === "none")
      state.set({ exception: onEntry === "assumed" && state.status.exception === "entry" ? "entry" : exception });
    else if (exception === "unknown" && pending && clearsErrors(call.summary.definition))
      state.set({ exception: revised(pending, { hearsay: true }) });
    else if (exception === "unknown") site.mayRaise();
    else if (onEntry === "assumed") site.assumeNoException();
    else if (onEntry && pending) state.set({ exception: revised(pending, { observed: true }) });
    else if (onEntry && state.status.exception === "entry") state.set({ onEntry });
    else if (onEntry === "clear") state.set({ isSettled: true });
    if (passesFailure && state.pending) state.set({ exception: revised(state.pending, { usedAt: undefined }) });
    return undefined;
  }
  const { failure: inner, observed, usedAt } = exception;
  if (usedAt && !observed) {
    const [first, ...others] = [exception, ...(exception.others ?? [])].map((each) => ({
      ...each,
      failure: asSeenFrom(site, call, each.failure),
      others: undefined,
    }));
    if (first) state.set({ exception: { ...first, others } });
    return undefined;
  }
  const returned = outcome.result && "facts" in outcome.result ? outcome.result.facts : undefined;
  const isData = inner.isData && returned !== undefined && returned.high < 0;
  const { kind, isGuessed, dependsOn } = asSeenFrom(site, call, inner);
  const cause: Whole<Failure> = { node, name, kind, success: call.success, inner, isData, isGuessed, dependsOn };
  if (pending && passesFailure) return cause;
  // An error that the helper saw and reports through its result is the caller's to see.
  const isSignalled = returned !== undefined && isExact(returned) && returned.high <= 0;
  const mishap = state.status.mishap ?? (cause.kind === inner.kind ? outcome.status.mishap : cause.kind);
  site.raise(cause, observed && !isSignalled);
  // That a helper succeeds with an exception set is believed at first hand only.
  const isFirstHand =
    !exception.hearsay &&
    !inner.inner &&
    (inner.kind === "raise" || !returned ? call.summary.outcomes.every(hasFailed) : isExact(returned));
  const isAmbiguous = returned !== undefined && intersection(returned, call.success) !== undefined;
  const hearsay = (!isSignalled || (isAmbiguous && !isData)) && !isFirstHand;
  const isTold = isSignalled && isAmbiguous && observed && !isData;
  state.set({ mishap, exception: { failure: cause, observed: observed && (!isSignalled || isTold), hearsay } });
  return cause;
}

function isIndexError({ inner, node }: Failure): boolean {
  if (inner) return isIndexError(inner);
  const given = node.kind === "call" ? node.arguments.map(withoutCasts) : [];
  return given.some((each) =>
    each.kind === "name"
      ? each.symbol.name === "PyExc_IndexError"
      : each.kind === "member" && each.name === "h_IndexError",
  );
}

/** Whether the path has compared the number with a bound. */
function isCompared(state: State, id: Id): boolean {
  for (const { base, other, key } of state.cells)
    if ((key === "<" || key === "<=") && (base === id || other === id)) return true;
  return false;
}

/** A failure that takes a bad argument is as likely as the caller's argument is to be bad. */
function asSeenFrom({ state, context }: Site, { given }: HelperCall, failure: Failure): Failure {
  if (
    isIndexError(failure) &&
    given.some((id) => isCompared(state, id) || (isExact(state.of(id)) && id === context.number(state.of(id).low)))
  )
    return { ...failure, kind: "unlikely" };
  if (failure.dependsOn === undefined) return failure;
  const id = given[failure.dependsOn] ?? 0;
  const { foreign, untyped, type, reference } = state.of(id);
  const isSuspect = foreign && (untyped || (failure.isData && type === "int"));
  if (isSuspect && reference?.source === "parameter") return { ...failure, dependsOn: context.parameters.indexOf(id) };
  return { ...failure, kind: isSuspect ? "call" : failure.kind, dependsOn: undefined };
}
