import { historyOf } from "../block";
import type { Allocation, MachineServices } from "../contract";
import type { Access } from "./history";

function deed({ thread, write, atomic, destroy }: Access, object: string): string {
  const verb = `${atomic ? "atomically " : ""}${write ? "writes" : "reads"}`;
  return `${destroy ? `\`${destroy}\`, on thread ${thread},` : `thread ${thread}`} ${verb} ${object}`;
}

/** The finding lies at `here`, which is in the user's C. */
export function raceFinding(
  allocation: Allocation,
  here: Access,
  other: Access,
): Parameters<MachineServices["report"]>[0] {
  if (here.counting && other.counting) return countRace(allocation, here, other);
  const offset = Math.max(here.start, other.start);
  const place = offset === 0 ? allocation.label : `${allocation.label} at offset ${offset}`;
  const race = `${deed(here, place)} while ${deed(other, "it")}, and nothing orders the two`;
  const inDestroy = here.destroy !== undefined || other.destroy !== undefined;
  const advice = inDestroy
    ? "a destroy function may run on any thread at any time, so hold one lock round every use, or use an atomic"
    : "hold one lock round every use, or use an atomic";
  return {
    rule: inDestroy ? "destroy-not-thread-safe" : "data-race",
    message: `${race}: ${advice}`,
    at: here.at,
    related: [{ ...other.at.at, message: deed(other, "it here") }, ...historyOf(allocation)],
  };
}

function countRace(allocation: Allocation, here: Access, collector: Access): Parameters<MachineServices["report"]>[0] {
  const race = `thread ${here.thread} changes the count of ${allocation.label} while the collector, on thread ${collector.thread}, reads it`;
  return {
    rule: "data-race",
    message: `${race}: the collector stops only attached threads, so attach before touching a count`,
    at: here.at,
    related: [{ ...collector.at.at, message: "the collector runs here" }, ...historyOf(allocation)],
  };
}
