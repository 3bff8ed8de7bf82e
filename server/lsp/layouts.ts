import { PYTHON_VERSIONS } from "../../runtime/api";
import type { Location } from "../../runtime/report";
import { LAYOUT_FORMS, type LayoutParams, type LayoutResult, type Place } from "../protocol";
import { type Check, layoutsIn } from "../workspace";
import { pathOf, type Uris } from "./places";

/** Null for a document that is not open, or is not checked. */
export function layoutResult(check: Check | undefined, params: LayoutParams, uris: Uris): LayoutResult<Place> | null {
  if (!check) return null;
  const python = PYTHON_VERSIONS.find((version) => version === params.python) ?? check.context.configuration.python;
  const form = LAYOUT_FORMS.find((each) => each === params.form) ?? "written";
  const placed = <T extends { readonly at?: Location }>(item: T): Omit<T, "at"> & { readonly at?: Place } => ({
    ...item,
    at: item.at && uris.place(item.at),
  });
  const types = layoutsIn(check, pathOf(params.uri), python, form).map((picture) => ({
    ...placed(picture),
    lanes: picture.lanes.map(({ viewer, regions }) => ({ viewer, regions: regions.map(placed) })),
  }));
  return { python, pythons: PYTHON_VERSIONS, types };
}
