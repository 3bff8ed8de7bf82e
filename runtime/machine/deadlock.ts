import type { Note } from "../report";
import { type Blocker, nameOfAwaited } from "./locks";
import { Fault } from "./stop";
import type { MachineThread } from "./thread";

function blockersOf({ wait }: MachineThread): Blocker[] {
  const all = typeof wait?.waitingFor === "object" ? wait.waitingFor.blockers() : [];
  return all.filter(({ thread }, at) => all.findIndex((other) => other.thread === thread) === at);
}

function describe(waiter: MachineThread): string {
  const holders = blockersOf(waiter).map(({ thread }) => {
    if (thread === waiter) return `thread ${thread.id} itself`;
    return `thread ${thread.id}${thread.finished ? ", which has ended" : ""}`;
  });
  const held = holders.length > 0 ? `, held by ${holders.join(" and ")}` : "";
  return `thread ${waiter.id} waits for ${nameOfAwaited(waiter.wait?.waitingFor ?? "nothing")}${held}`;
}

/** Says where each thread waits, for whom, and where that thread took what is wanted. */
export function deadlockOf(blocked: readonly MachineThread[]): Fault {
  const notes = blocked.flatMap((waiter): Note[] => {
    const entry = waiter.here();
    const name = nameOfAwaited(waiter.wait?.waitingFor ?? "it");
    return [
      ...(entry ? [{ ...entry.at, message: describe(waiter) }] : []),
      ...blockersOf(waiter).flatMap(({ thread, since }) =>
        since ? [{ ...since.at, message: `thread ${thread.id} took ${name} here` }] : [],
      ),
    ];
  });
  return new Fault("deadlock", `No thread can go on: ${blocked.map(describe).join("; ")}.`, notes);
}
