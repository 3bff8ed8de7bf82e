import type { PythonVersion } from "../../runtime/api";
import type { TranslationUnit } from "../../runtime/c";
import type { Location } from "../../runtime/report";
import { picturesOf } from "../layout";
import { Model } from "../model";
import type { LayoutForm, TypePicture } from "../protocol";
import type { Check } from "./check";

/** The types that a file defines, or whose struct it holds, with the metaclasses that they name. */
export function layoutsIn(
  check: Check,
  path: string,
  python: PythonVersion,
  form: LayoutForm,
): readonly TypePicture<Location>[] {
  const units = check.unitsFor(python);
  const own = filesReadBy(units, path);
  const all = picturesOf(new Model(units), python, form);
  const here = all.filter(
    ({ at, lanes }) =>
      own.has(at?.file ?? "") ||
      lanes[0]?.regions.some((region) => region.kind === "member" && region.at?.file === path),
  );
  return all.filter((picture) => here.includes(picture) || here.some(({ metaclass }) => metaclass === picture.name));
}

function filesReadBy(units: readonly TranslationUnit[], path: string): ReadonlySet<string> {
  return new Set([
    path,
    ...units.filter(({ main }) => main.path === path).flatMap(({ files }) => files.map((file) => file.path)),
  ]);
}
