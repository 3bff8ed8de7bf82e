import type { FunctionDefinition, Node } from "../../../runtime/c";
import { type Access, apiCalled, type Link, type Race } from "../../flow";
import { append } from "../../model";
import { refuse } from "../refusal";
import { commonestLock, existingLock, newLock, sameLock } from "./lock-choice";
import { Plan } from "./lock-plan";
import type { Surgery } from "./surgery";

export function lockEveryUse(surgery: Surgery, race: Race): string | undefined {
  const accesses = race.uses.map(({ access }) => access);
  const chosen = commonestLock(race);
  const holds = ({ locks }: Access): boolean => chosen !== undefined && locks.some((lock) => sameLock(lock, chosen));
  const upgraded = upgradeReadLocks(surgery, race, accesses.filter(holds));
  const open = accesses.filter((access) => !holds(access));
  if (open.length === 0 && !upgraded) refuse("every use already holds a lock, but not one that all objects share");

  // A helper that is ever called with the lock held must not take it: its other callers take it for it.
  const lifted = new Set<FunctionDefinition>();
  for (const { chain } of accesses.filter(holds)) {
    const taker = chain.findLastIndex(({ fn }) => locksIn(race, fn));
    for (const { fn } of chain.slice(taker + 1)) lifted.add(fn);
  }
  for (;;) {
    const sites = new Map<FunctionDefinition, Node[]>();
    for (const access of open) {
      const { node, fn } = siteOf(access, lifted);
      append(sites, fn, node);
    }
    const plans = [...sites].map(([fn, nodes]) => new Plan(surgery, race, fn, nodes));
    const nested = plans.flatMap((plan) => plan.callees()).filter((fn) => sites.has(fn) && !lifted.has(fn));
    if (nested.length > 0) {
      for (const fn of nested) lifted.add(fn);
      continue;
    }
    if (plans.length === 0) return undefined;
    const lock = chosen ? existingLock(surgery, race, chosen) : newLock(surgery, race, [...sites.keys()]);
    for (const plan of plans) plan.write(lock);
    return chosen ? undefined : "The lock is a POSIX mutex: link with `-pthread` where that is needed.";
  }
}

function siteOf({ chain }: Access, lifted: ReadonlySet<FunctionDefinition>): Link {
  const outermost = chain.findIndex(({ fn }) => lifted.has(fn));
  return (
    chain[outermost < 0 ? chain.length - 1 : outermost - 1] ??
    refuse("a function that Python calls is also called with the lock held")
  );
}

/** Whether the function takes a lock itself, or through a wrapper that touches none of the state. */
function locksIn({ lockEvents, uses }: Race, fn: FunctionDefinition): boolean {
  const users = new Set(uses.flatMap(({ access }) => access.chain.map((link) => link.fn)));
  return lockEvents.some(
    ({ kind, chain }) => kind === "take" && chain.findLast((link) => users.has(link.fn))?.fn === fn,
  );
}

/** A write under a read lock needs the write lock. */
function upgradeReadLocks(surgery: Surgery, { lockEvents }: Race, accesses: readonly Access[]): boolean {
  const writes = accesses.filter(({ effect, locks }) => effect !== "read" && locks.every(({ shared }) => shared));
  const takes = lockEvents.filter(({ lock }) => writes.some(({ locks }) => locks.includes(lock)));
  const calls = new Map(
    takes.flatMap(({ kind, chain }) => (kind === "take" ? chain.slice(-1) : [])).map((link) => [link.node, link.fn]),
  );
  for (const [node, fn] of calls)
    if (node.kind === "call") surgery.replace(fn, node.callee, apiCalled(node).replace("rdlock", "wrlock"));
  return calls.size > 0;
}
