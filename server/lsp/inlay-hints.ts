import type { InlayHint, Range } from "vscode-languageserver/node";
import { locate } from "../../runtime/report";
import { OwnershipAnalysis, type OwnershipHint, ownershipHints } from "../flow/ownership";
import type { Check } from "../workspace";
import { rangeOf } from "./places";

/** In the order in which they read when a call is both: "stolen new". */
const MEANINGS: Record<OwnershipHint["kind"], string> = {
  stolen: "The call takes over this reference, even if it fails.",
  "stolen on success": "The call takes over this reference only if it succeeds.",
  new: "The caller owns the result, and must release it.",
  borrowed: "The result is valid only while its owner keeps it.",
};
const ORDER = Object.keys(MEANINGS);

/** A word before each call whose result is new or borrowed, and before each argument that is stolen. */
export function inlayHintsIn({ model, context }: Check, path: string, { start, end }: Range): InlayHint[] {
  return (model ? ownershipHints(OwnershipAnalysis.of(model, context.configuration), path) : [])
    .toSorted((one, other) => one.span.start - other.span.start || ORDER.indexOf(one.kind) - ORDER.indexOf(other.kind))
    .map(({ span, kind }) => ({
      position: rangeOf(locate(span)).start,
      label: kind,
      tooltip: MEANINGS[kind],
      paddingRight: true,
    }))
    .filter(({ position }) => start.line <= position.line && position.line <= end.line);
}
