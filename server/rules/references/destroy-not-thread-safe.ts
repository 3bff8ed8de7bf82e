import { type Conflict, type Held, locationText, type Race, racesIn, type Use } from "../../flow";
import type { Model } from "../../model";
import { synchroniseFix } from "../../rewrite/references";
import { defineRule, type Remark, type Report } from "../rule";
import { code, listed } from "../wording";

export const destroyNotThreadSafe = defineRule({
  id: "destroy-not-thread-safe",
  summary: "`HPy_tp_destroy` touches state that objects share, and no one lock or atomic guards every use of it.",
  why: `
    HPy may run destroy on any thread, without the GIL, and for several objects at once. A free list, a counter, a cache
    or a native reference count that it touches is then raced on, by other destroys and by the type's methods. A lock
    helps only if every user of the state takes the same one. State that is written only at import, is thread-local or
    belongs to one object is safe.`,
  wrong: `
    static long open_streams;

    HPyDef_SLOT(Stream_destroy, HPy_tp_destroy)
    static void Stream_destroy_impl(void *self)
    {
        open_streams--;
    }`,
  right: `
    static _Atomic long open_streams;

    HPyDef_SLOT(Stream_destroy, HPy_tp_destroy)
    static void Stream_destroy_impl(void *self)
    {
        open_streams--;
    }`,
  fix: `
    Make a lone counter \`_Atomic\`. Put one lock round every use of anything larger, and never hold it over an API call:
    the call may release an object, whose destroy then waits for the lock for ever. The quick-fix does the one or the
    other, and uses the lock that the code already has if there is one.`,

  check({ model, each }) {
    return each(
      racesIn(model),
      ({ destroy }) => destroy.definition,
      (race) => report(model, race),
    );
  },
});

function nameOf({ state }: Use): string {
  return code(locationText(state.location) || "the object");
}

function lockName({ location }: Held): string {
  return location ? code(locationText(location) || "a local lock") : "a lock";
}

function isBare({ access }: Use): boolean {
  return !access.atomic && access.locks.length === 0;
}

function functionOf({ access, run }: Use): string {
  return code((access.chain.at(-1)?.fn ?? run.entry).symbol.name);
}

function notesOn(use: Use): readonly Remark[] {
  const { chain, effect, locks, atomic } = use.access;
  const guard = atomic ? "atomically" : locks.length > 0 ? `holding ${listed(locks.map(lockName))}` : "with no lock";
  return chain.map(({ node, fn }, index) => {
    const callee = chain[index + 1]?.fn.symbol.name;
    const action = callee
      ? `calls ${code(callee)}`
      : `${effect === "read" ? "reads" : "changes"} ${nameOf(use)} ${guard}`;
    return { at: node, message: `${code(fn.symbol.name)} ${action}` };
  });
}

/** The use that is at fault, and what is wrong with it. */
function blame({ destroy, conflicts, uses }: Race, { inDestroy, other }: Conflict): readonly [Use, string] {
  const slot = code(destroy.definition.symbol.name);
  const names = listed(conflicts.map((conflict) => nameOf(conflict.inDestroy)));
  const verb = (use: Use): string => (use.access.effect === "read" ? "reads" : "changes");
  const held = (use: Use): string => listed(use.access.locks.map(lockName));
  const anywhere = "Destroy may run on any thread, at the same time as other code";
  if (isBare(inDestroy)) {
    const guarded = uses.find(({ access }) => access.locks.length > 0 && !access.atomic);
    const through = inDestroy.access.chain.length > 1 ? ` (in ${functionOf(inDestroy)})` : "";
    const sharers = inDestroy.access.effect === "read" ? `which ${functionOf(other)} changes` : "which objects share";
    const advice = guarded
      ? `take ${held(guarded)} here too`
      : "put one lock round every use, or make a lone counter `_Atomic`";
    return [
      inDestroy,
      `${slot} ${verb(inDestroy)} ${names}${through}, ${sharers}, with no lock. ${anywhere}: ${advice}.`,
    ];
  }
  if (inDestroy.access.atomic && !other.access.atomic)
    return [
      other,
      `${functionOf(other)} changes ${nameOf(other)} with a plain write, but ${slot} uses it atomically. ${anywhere}: make every change atomic.`,
    ];
  if (isBare(other))
    return [
      other,
      `${functionOf(other)} ${verb(other)} ${nameOf(other)} without ${held(inDestroy)}, which ${slot} holds for it. ${anywhere}: take the lock here too.`,
    ];
  const writer = [inDestroy, other].find(
    ({ access }) => access.effect !== "read" && access.locks.length > 0 && access.locks.every(({ shared }) => shared),
  );
  if (writer)
    return [
      writer,
      `${functionOf(writer)} changes ${nameOf(writer)} holding ${held(writer)} only for reading. ${anywhere}: take the write lock.`,
    ];
  const rival =
    held(other) === held(inDestroy)
      ? "of which each object has its own"
      : `but ${functionOf(other)} ${other.access.atomic ? "does not" : `holds ${held(other)}`}`;
  return [
    inDestroy,
    `${slot} ${verb(inDestroy)} ${names} holding ${held(inDestroy)}, ${rival}. ${anywhere}: use one lock for every use.`,
  ];
}

function* report(model: Model, race: Race): Iterable<Report> {
  const rank = ({ inDestroy, other }: Conflict): number =>
    (isBare(inDestroy) ? 0 : 2) + ((isBare(inDestroy) ? inDestroy : other).access.effect === "read" ? 1 : 0);
  const [conflict] = race.conflicts.toSorted((left, right) => rank(left) - rank(right));
  if (!conflict) return;
  const [culprit, message] = blame(race, conflict);
  const at = culprit.access.chain.at(-1)?.node;
  if (!at) return;
  yield {
    at,
    message,
    notes: [conflict.inDestroy, conflict.other].flatMap(notesOn),
    fixes: () => [synchroniseFix(model, race)],
  };
}
