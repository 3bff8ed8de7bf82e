// The calls that read, clear, save and restore the exception.
import { isZero, MAYBE_NULL, NOT_NULL, NULL } from "../ranges";
import { give } from "../references";
import { revised, type State } from "../state";
import { type Facts, newReference, ranged } from "../values";
import type { Site } from "./site";

export function occurred(site: Site): readonly State[] {
  const { state } = site;
  const { pending, status } = state;
  if (pending) state.set({ exception: revised(pending, { observed: true }) });
  if (pending || status.exception === "none") return [site.returns(pending ? NOT_NULL : NULL)];
  if (status.exception === "unknown" && status.isSettled) return [site.returns(NULL)];
  if (status.exception === "entry" && status.onEntry) return [site.returns(status.onEntry === "set" ? NOT_NULL : NULL)];
  const set = site.fork();
  if (status.exception === "entry") {
    set.state.set({ onEntry: "set" });
    state.set({ onEntry: "clear" });
  } else {
    // What raised it cannot be seen, so neither can whether anything does.
    set.raise({ node: site.node, name: site.name, kind: "unlikely", success: NULL }, true);
    set.state.set({ mishap: "unlikely" });
    state.set({ isSettled: true });
  }
  return [site.returns(NULL), set.returns(NOT_NULL)];
}

export function matches(site: Site): readonly State[] {
  const { state } = site;
  const { pending } = state;
  if (pending) state.set({ exception: revised(pending, { observed: true }) });
  return [site.returns(state.status.exception === "none" ? NULL : MAYBE_NULL)];
}

export function clear(site: Site): readonly State[] {
  const { state } = site;
  site.useArguments();
  const isGuess = state.pending?.failure.kind === "unlikely" && !state.pending.observed;
  state.set({ exception: "none", doubtful: state.status.doubtful || isGuess });
  return [site.returns()];
}

/** The exception becomes references, which are null if there was none. */
export function fetch(site: Site, { name }: { readonly name: string }): readonly State[] {
  const { state, node } = site;
  const reference = newReference("reference", "new", node, { shared: true });
  const saved: Facts =
    state.status.exception === "none" ? NULL : { ...(state.pending ? NOT_NULL : MAYBE_NULL), reference };
  state.set({ exception: "none" });
  if (name !== "PyErr_Fetch") return [site.returns(saved)];
  site.write(0, saved);
  // Whether the value and the traceback are there goes with the type, in a way that is followed only if it is known.
  for (const position of [1, 2]) site.write(position, saved.low > 0 ? ranged(MAYBE_NULL, { reference }) : MAYBE_NULL);
  return [state];
}

export function restore(site: Site, { name }: { readonly name: string }): readonly State[] {
  const { context, state, node } = site;
  const isEmpty = isZero(site.factsAt(0));
  for (const id of site.arguments) give(context, state, id, { how: "stolen", node });
  if (!isEmpty) state.set({ exception: "unknown", isSettled: false });
  else if (!name.includes("Chain")) state.set({ exception: "none" });
  return [state];
}

/** It replaces each of the three with another that the caller owns just as much. */
export function normalize(site: Site): readonly State[] {
  const { state } = site;
  const { base, offset } = site.target(1);
  const value = state.cell(base, offset)?.value;
  if (value !== undefined && state.of(value).reference && !isZero(state.of(value))) state.update(value, NOT_NULL);
  else if (value !== undefined) site.write(1, MAYBE_NULL);
  return [state];
}
