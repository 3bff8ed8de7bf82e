// A call of one of the extension's own functions: one path for each of its outcomes that the arguments allow.
import { afterChanges, leaveLoansOpen } from "./attachment";
import type { Site } from "./calls";
import { restrict } from "./conditions";
import { expose, invalidate, isVariable, placeAt, store } from "./memory";
import { acquire, amend, dereference, downcast, forget, give, inspect, referenceOf, use } from "./references";
import type { State } from "./state";
import type { Exported, Outcome, Summary } from "./summary";
import { hull, type Id, intersection, isZero, NOT_NULL, type Range } from "./values";

export function callHelper(site: Site, { outcomes, needs, opens }: Summary): readonly State[] {
  const { context, state, node, name } = site;
  if (needs.thread) site.requireThread(needs.thread);
  for (const position of needs.dereferenced.keys()) {
    if (!dereference(context, state, site.argument(position), node, name, site.written(position))) return [];
  }
  for (const position of needs.downcast.keys())
    downcast(context, state, site.argument(position), node, name, site.written(position));
  site.useAsData();
  for (const holder of needs.writes) context.needs.writes.add(holder);
  context.needs.unknown ||= needs.unknown;
  invalidate(context, state, (holder) => needs.unknown || holder === undefined || needs.writes.has(holder));
  for (const [position, id] of site.arguments.entries()) {
    const { base } = placeAt(context, state, id);
    const releases = outcomes.some(({ parameters }) => (parameters[position]?.change ?? 0) < 0);
    if (!releases) use(context, state, id, node);
    if (id === context.self) state.set({ guarded: true });
    if (opens.has(position) || position >= (outcomes[0]?.parameters.length ?? 0)) expose(context, state, id);
    else if (isVariable(context, base))
      for (const cell of state.placesIn(base)) if (!referenceOf(state, cell.value)) state.drop(cell);
  }

  const possible = outcomes.filter((outcome) => allows(site, outcome));
  // One failure is followed at a time; but an outcome that the arguments force is no new failure.
  const succeeding = possible.filter(({ status }) => typeof status.exception !== "object");
  const chosen = site.mayFail || succeeding.length === 0 ? possible : succeeding;
  const ranges = succeeding.map(({ result }): Range => (result && "facts" in result ? result.facts : NOT_NULL));
  const success = ranges.reduce(hull, ranges[0] ?? NOT_NULL);
  return chosen.map((outcome, index) => apply(index === chosen.length - 1 ? site : site.fork(), outcome, success));
}

function allows({ state, arguments: given }: Site, { parameters, status: { onEntry } }: Outcome): boolean {
  if (onEntry === "set" ? state.status.exception === "none" : onEntry === "clear" && state.pending) return false;
  return parameters.every(
    ({ range }, position) => given[position] === undefined || intersection(state.of(given[position]), range),
  );
}

function apply(site: Site, { parameters, outputs, result, status }: Outcome, success: Range): State {
  const { context, state, node } = site;
  const passesFailure = site.arguments.some((id) => state.pending && state.of(id).failure === state.pending.failure);
  for (const [position, id] of site.arguments.entries()) {
    const effect = parameters[position];
    if (effect && !state.of(id).failure) restrict(state, id, intersection(state.of(id), effect.range));
    else if (effect && !isZero(effect.range) && effect.range.low > 0)
      restrict(state, id, intersection(state.of(id), effect.range));
    if (effect?.inspected) inspect(state, id);
    if (effect?.change === undefined) forget(state, id);
    if (effect?.shared && referenceOf(state, id)) amend(state, id, { shared: true });
    for (let change = effect?.change ?? 0; change > 0; change--) acquire(state, id, node);
    for (let change = effect?.change ?? 0; change < 0; change++)
      give(context, state, id, { how: effect?.shared ? "stolen" : "released", node });
  }

  const { exception } = status;
  const cause =
    typeof exception === "object"
      ? {
          ...exception.failure,
          node,
          name: site.name,
          success,
          inner: exception.failure.inner ?? exception.failure.node,
        }
      : undefined;
  if (cause && typeof exception === "object" && !(state.pending && passesFailure)) {
    const returned = result && "facts" in result ? result.facts : undefined;
    // An error that the helper saw and reports through its result is the caller's to see.
    const signalled = returned !== undefined && returned.low === returned.high && returned.high <= 0;
    site.raise(cause, exception.observed && (!signalled || cause.kind === "raise"));
    if (exception.usedAt) state.set({ exception: { failure: cause, observed: false, usedAt: node } });
  } else if (exception === "none" || exception === "unknown")
    state.set({ exception: exception === "unknown" && state.pending?.observed ? state.pending : exception });
  else if (status.onEntry && state.pending) state.set({ exception: { ...state.pending, observed: true } });
  else if (status.onEntry && state.status.exception === "entry") state.set({ onEntry: status.onEntry });
  else if (status.onEntry === "clear") state.set({ exception: "none" });
  if (passesFailure && state.pending) state.set({ exception: { ...state.pending, usedAt: undefined } });

  const attachment = afterChanges(state.status.attachment, status.attachment);
  if (status.attachment.endsWith("D")) leaveLoansOpen(site);
  state.set({
    attachment,
    sections: state.status.sections + status.sections,
    attachedAt: attachment.length > state.status.attachment.length ? node : state.status.attachedAt,
    doubtful: state.status.doubtful || status.doubtful,
    surplus: state.status.surplus || status.surplus,
    mishap: state.status.mishap ?? status.mishap,
  });

  const made: Id[] = outputs.map(({ value }) =>
    "parameter" in value ? site.argument(value.parameter) : context.fresh(),
  );
  const receive = (value: Exported, id: Id): Id => {
    if ("parameter" in value) return site.argument(value.parameter);
    const { facts, lender } = value;
    const lentBy = typeof lender === "number" ? site.argument(lender) : lender && made[lender.output];
    const reference = facts.reference && { ...facts.reference, origin: node, lender: lentBy };
    const isError = facts.low === facts.high && facts.high <= 0 && state.pending && (cause || passesFailure);
    const inherited =
      facts.failure && !isError && (facts.failure.kind === "absent" || facts.failure.kind === "allocation")
        ? { ...facts.failure, node, name: site.name }
        : undefined;
    state.facts.set(id, { ...facts, reference, failure: isError ? state.pending?.failure : inherited });
    return id;
  };
  for (const [index, { parameter, offset, holder, value }] of outputs.entries()) {
    const pointer = site.argument(parameter);
    const id = receive(value, made[index] ?? context.fresh());
    state.update(id, { failure: undefined });
    if (!isZero(state.of(pointer)))
      store(
        context,
        state,
        placeAt(context, state, pointer, offset, holder && "owner" in holder ? holder : undefined),
        id,
        node,
      );
  }
  return result ? site.returns(receive(result, context.fresh())) : site.returns();
}
