import type { Location, Note } from "../report";
import type { Address } from "./value";

/** A note that says which object or block its finding is about, so that a second run can follow that one closely. */
export interface StoryNote extends Note {
  readonly about: Address;
  readonly part: "made" | "used" | "died";
}

export function isStoryNote(note: Note): note is StoryNote {
  return "about" in note;
}

/** Notes for those steps whose place is known. */
export function storyNotes(
  about: Address,
  ...steps: readonly (readonly [part: StoryNote["part"], at: Location | undefined, message: string])[]
): StoryNote[] {
  return steps.flatMap(([part, at, message]) => (at ? [{ ...at, message, about, part }] : []));
}
