import { spanOf, type TranslationUnit } from "../../runtime/c";
import { tryBody, type Undo } from "../../runtime/c/reparse";
import type { SourceFile, TextEdit } from "../../runtime/report";
import { groupBy } from "./collections";
import { applyEdits } from "./edits";

/** Each body costs a pass over its unit's tokens, so past this many a fresh parse is quicker. */
const MAX_BODIES = 200;

/**
 * Makes edits in the units themselves, calls `look`, and takes them back. All that is known of the other functions
 * still holds meanwhile. Undefined, with nothing changed, unless each edit is inside a body that can be parsed alone.
 */
export function tryInBodies<T>(
  units: readonly TranslationUnit[],
  edits: readonly TextEdit[],
  look: () => T,
): T | undefined {
  const undos: Undo[] = [];
  try {
    for (const unit of units) {
      for (const file of unit.files) {
        const bodies = editsByBody(unit, file, edits);
        if (!bodies || bodies.length > MAX_BODIES) return undefined;
        for (const inBody of bodies) {
          const undo = tryBody(unit, file.path, applyEdits(inBody, () => file.text).get(file.path) ?? file.text);
          if (!undo) return undefined;
          undos.push(undo);
        }
      }
    }
    return look();
  } finally {
    for (const undo of undos.reverse()) undo();
  }
}

/** The last body first, so that the offsets of the rest stay true. */
function editsByBody(unit: TranslationUnit, file: SourceFile, edits: readonly TextEdit[]): TextEdit[][] | undefined {
  const own = edits.filter((edit) => edit.file === file.path);
  if (own.length === 0) return [];
  const bodies = unit.functions.map(({ body }) => spanOf(body)).filter((span) => span.file === file);
  const groups = groupBy(own, ({ start, end }) => bodies.find((body) => body.start < start && end < body.end)?.start);
  if (groups.has(undefined)) return undefined;
  return [...groups].sort(([left = 0], [right = 0]) => right - left).map(([, group]) => group);
}
