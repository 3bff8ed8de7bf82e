import type { TraceEvent } from "../../runtime/report";
import { groupBy } from "./collections";

/** All that happened to one object. */
export interface LifeStory {
  readonly object: number;
  readonly type: string;
  readonly freed: boolean;
  readonly events: readonly TraceEvent[];
}

export function lifeStories(events: readonly TraceEvent[]): LifeStory[] {
  return [...groupBy(events, ({ object }) => object)].flatMap(([object, own]) => {
    if (object === undefined) return [];
    const type = own.findLast((event) => event.type)?.type ?? "object";
    return [{ object, type, freed: own.some(({ kind }) => kind === "freed"), events: own }];
  });
}
