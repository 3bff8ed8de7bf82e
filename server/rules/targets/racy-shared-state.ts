import { recordName } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { type StateUse, type UnguardedState, unguardedState } from "../../flow/targets";
import type { Model } from "../../model";
import { buildFix } from "../../rewrite";
import { lockGlobals, lockObjects } from "../../rewrite/targets";
import { defineRule, type Report } from "../rule";
import { code, listed } from "../wording";

const MOST_NOTES = 8;

export const racySharedState = defineRule({
  id: "racy-shared-state",
  summary: "State that changes after import is guarded by the GIL alone.",
  why: `
    Without the GIL, two threads can be in one function at once, even on one object. A counter loses updates, a cache is
    filled twice, and a replaced field is released twice. Globals, module state and instances' members need a lock, a
    critical section or an atomic type, for their reads as well as their writes. What is only set during import, or
    while an instance is made or ended, needs none. Each global, and each struct, is reported once.`,
  wrong: `
    static long issued;

    static PyObject *ticket(PyObject *module, PyObject *unused)
    {
        long number = ++issued;
        return PyLong_FromLong(number);
    }`,
  right: `
    static PyMutex issued_lock;
    static long issued;

    static PyObject *ticket(PyObject *module, PyObject *unused)
    {
        PyMutex_Lock(&issued_lock);
        long number = ++issued;
        PyMutex_Unlock(&issued_lock);
        return PyLong_FromLong(number);
    }`,
  fix: `
    For an instance or a module's state, the quick-fix runs each method that uses it inside a critical section on the
    object. For globals it adds a \`PyMutex\`, which is locked round the statements if they neither jump nor run Python
    code, and otherwise backs a critical section. A critical section is let go while its thread blocks, so read the result.`,

  check({ model, each }) {
    return each(
      unguardedState(model),
      ({ uses }) => uses[0].fn,
      (state) => [reportOf(model, state)],
    );
  },
});

function nameOf({ place }: StateUse): string {
  return code((place.kind === "global" ? place.variable.name : place.member.name) ?? "");
}

function reportOf(model: Model, state: UnguardedState): Report {
  const { uses, guarded } = state;
  const [first, ...others] = uses;
  const { place } = first;
  const names = [...new Set(uses.map(nameOf))];
  const subject =
    place.kind === "global" ? nameOf(first) : `${listed(names)} of ${code(recordName(place.member.owner))}`;
  const remedy = place.kind === "global" ? "a `PyMutex` or an atomic type" : "a critical section";
  const message = guarded
    ? `${subject} ${names.length > 1 ? "are" : "is"} ${first.writes ? "changed" : "read"} here without the lock that ${code(guarded.fn.symbol.name)} takes.`
    : `${subject} ${names.length > 1 ? "change" : "changes"} after import, with only the GIL to keep threads apart. Use ${remedy}.`;
  const notes = others
    .slice(0, MOST_NOTES)
    .map((use) => ({ at: use.node, message: `${nameOf(use)} is also ${use.writes ? "changed" : "read"} here` }));
  return {
    at: first.node,
    message,
    notes: guarded ? [{ at: guarded.node, message: "this change is guarded" }, ...notes] : notes,
    // A second lock would not keep out the holders of the first.
    fixes: () => (guarded && place.kind === "global" ? [] : [lockingFix(model, state)]),
  };
}

/** The racy globals that one function or another uses together with these. One mutex serves them all. */
function companionsOf(model: Model, state: UnguardedState): readonly StateUse[] {
  const globals = unguardedState(model).filter(({ uses, guarded }) => uses[0].place.kind === "global" && !guarded);
  const group = new Set([state]);
  for (const { uses } of group)
    for (const other of globals) if (other.uses.some(({ fn }) => uses.some((use) => use.fn === fn))) group.add(other);
  return globals.filter((each) => group.has(each)).flatMap(({ uses }) => uses);
}

function lockingFix(model: Model, state: UnguardedState): Fix {
  const isGlobal = state.uses[0].place.kind === "global";
  const title = isGlobal ? "Guard it with a `PyMutex`" : "Run its methods in a critical section";
  return buildFix(model.program, { title, safe: false }, (editor) => {
    if (isGlobal) lockGlobals(editor, model, companionsOf(model, state));
    else lockObjects(editor, model, state.uses);
    return "This needs Python 3.13 or later.";
  });
}
