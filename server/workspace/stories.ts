import type { TraceEvent } from "../../runtime/report";
import { groupBy } from "./collections";

/** All that happened to one object. */
export interface LifeStory {
  /** Counts the followed objects of its type from 1, which reads better than the trace's numbering of all objects. */
  readonly number: number;
  readonly type: string;
  readonly freed: boolean;
  readonly events: readonly TraceEvent[];
}

export function lifeStories(events: readonly TraceEvent[]): LifeStory[] {
  const counts = new Map<string, number>();
  return [...groupBy(events, ({ object }) => object)].flatMap(([object, own]) => {
    if (object === undefined) return [];
    const type = own.findLast((event) => event.type)?.type ?? "object";
    const number = (counts.get(type) ?? 0) + 1;
    counts.set(type, number);
    return [{ number, type, freed: own.some(({ kind }) => kind === "freed"), events: own }];
  });
}
