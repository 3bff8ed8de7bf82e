// A `Py_buffer` in the frame is followed through its `obj`, which lends its `buf`.
import type { ApiFacts } from "../../../../runtime/api";
import { expose } from "../exposure";
import { exactly, NOT_NULL } from "../ranges";
import { amend, give, inspect } from "../references";
import type { State } from "../state";
import { newReference } from "../values";
import { errorValue, failingPath } from "./failures";
import type { Site } from "./site";

const OBJ_OFFSET = 8;

export function openBuffer(site: Site, position: number): void {
  const { context, node } = site;
  if (!context.slots.has(site.target(position).base)) return;
  const buffer = site.write(position, { ...NOT_NULL, reference: newReference("buffer", "new", node) }, OBJ_OFFSET);
  const variable = context.slots.get(site.target(position).base)?.variable;
  if (variable && site.target(position).offset === 0 && variable.type.kind === "record")
    amend(site.state, buffer, { variable });
  // Code tests `buf` to learn whether it has a buffer, though a few empty ones leave it null.
  site.write(position, { ...NOT_NULL, reference: newReference("data", "borrowed", node, { lender: buffer }) });
}

export function getBuffer(site: Site, facts: ApiFacts): readonly State[] {
  const { context, state } = site;
  site.useArguments();
  const failed = failingPath(site, facts);
  inspect(state, site.argument(0));
  expose(context, state, site.argument(1));
  amend(state, site.argument(0), { shared: true });
  openBuffer(site, 1);
  return [site.returns(exactly(0)), ...(failed ? [failed.returns(errorValue(failed, facts))] : [])];
}

/** It empties `obj`, so a second release does nothing. */
export function releaseBuffer(site: Site): readonly State[] {
  const { context, state, node } = site;
  const place = site.target(0, OBJ_OFFSET);
  const cell = state.cell(place.base, place.offset);
  context.opened.add(place.base);
  if (state.of(place.base).within !== undefined) expose(context, state, site.argument(0));
  if (cell && state.of(cell.value).reference?.resource === "buffer")
    give(context, state, cell.value, { how: "released", node });
  if (cell) state.put(cell, context.number(0));
  return [state];
}
