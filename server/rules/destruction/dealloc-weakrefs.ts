import { spanOf } from "../../../runtime/c";
import { hasFlag, isCollected, type Point, roleOf, type Teardown, teardownOf } from "../../flow";
import { ancestorsOf, type Model, type TypeDefinition } from "../../model";
import { clearWeakRefsFix } from "../../rewrite";
import { defineRule, type Report } from "../rule";
import { code } from "../wording";
import { deallocName, dies, eachTeardown, freesOf, ownDeallocName, slotNote } from "./teardowns";

const example = (clear: string): string => `
    typedef struct {
        PyObject_HEAD
        PyObject *weakrefs;
    } Beacon;

    static void Beacon_dealloc(Beacon *self)
    {
        PyTypeObject *type = Py_TYPE(self);${clear}
        type->tp_free(self);
        Py_DECREF(type);
    }

    static PyMemberDef Beacon_members[] = {
        {"__weaklistoffset__", T_PYSSIZET, offsetof(Beacon, weakrefs), READONLY},
        {NULL},
    };
    static PyType_Slot Beacon_slots[] = {{Py_tp_members, Beacon_members}, {Py_tp_dealloc, Beacon_dealloc}, {0, NULL}};
    static PyType_Spec Beacon_spec = {"m.Beacon", sizeof(Beacon), 0, Py_TPFLAGS_DEFAULT, Beacon_slots};`;

export const deallocWeakrefs = defineRule({
  id: "dealloc-weakrefs",
  summary: "An object with a weak list dies without clearing it.",
  why: `
    Weak references point straight at their object. Unless its dealloc clears them, their callbacks never run and they
    go on returning freed memory, or whichever object is put there next. A heap type with no dealloc has them cleared
    for it only if it is a GC type. HPy's own dealloc never clears them.`,
  wrong: example(""),
  right: example("\n        PyObject_ClearWeakRefs((PyObject *)self);"),
  fix: `
    Call \`PyObject_ClearWeakRefs\` after untracking and before releasing any field. Do not release the list itself,
    which owns nothing. The quick-fix writes a dealloc for a type that has none. An HPy type has to drop its list, and
    export \`type(name, (T,), {"__slots__": ("__weakref__",)})\` in its place.`,

  check: (context) => eachTeardown(context, (teardown) => report(context.model, teardown)),
});

/** These have a list of their own, and clear it. */
const WEAK_BUILTINS = ["set", "frozenset", "type", "module", "OrderedDict"];

function listOf(type: TypeDefinition): TypeDefinition["weaklistOffset"] {
  if (hasFlag(type, "MANAGED_WEAKREF")) return type.flags;
  return type.weaklistOffset?.value === 0 ? undefined : type.weaklistOffset;
}

function clears(point: Point): boolean {
  return roleOf(point) === "clear-weakrefs";
}

/** The points at which an object goes with its list uncleared; undefined if all is well. */
function lapses(teardown: Teardown): readonly Point[] | undefined {
  const { type, paths, calls, defaulted, outerBase, reachesOuterBase } = teardown;
  const holders = [type, ...ancestorsOf(type)].filter(listOf);
  if (holders.length === 0 || teardown.uncertain || !dies(teardown)) return undefined;
  if (isCollected(type) && holders.every((holder) => defaulted.includes(holder))) return undefined;
  if (reachesOuterBase && outerBase.kind === "builtin" && WEAK_BUILTINS.includes(outerBase.name)) return undefined;
  if (calls.some((call) => clears(call) && !paths?.calls.includes(call))) return undefined;
  const ends = [...freesOf(teardown), ...(paths?.points.filter(({ kind }) => kind === "stash") ?? [])];
  const list = holders.map((holder) => listOf(holder)?.value);
  // A way out that was chosen by looking at the list knows that it is empty.
  const looks = paths?.steps.filter((step) => step.kind === "access" && list.includes(step.node.path[0]?.offset)) ?? [];
  const looked = (end: Point): boolean =>
    paths?.calls.some(clears) === true &&
    looks.some(({ node, frame }) => frame === end.frame && spanOf(node).start < spanOf(end.node).start);
  const uncleared = ends.filter((end) => paths?.isNeverAfter(end, clears) && !looked(end));
  return paths && uncleared.length === 0 ? undefined : uncleared;
}

function* report(model: Model, teardown: Teardown): Iterable<Report> {
  const { type, owner, slot, paths, chained, defaulted } = teardown;
  const ends = lapses(teardown);
  const list = [type, ...ancestorsOf(type)].map(listOf).find(Boolean);
  const relied = owner === type ? chained : [...ancestorsOf(type).slice(0, 1), ...defaulted.slice(1)];
  if (!ends || !list || relied.some((base) => lapses(teardownOf(model, base)))) return;
  const name = ownDeallocName(teardown);
  const elsewhere = paths?.calls.find(clears);
  const label = code(type.label);
  const who = name
    ? `${deallocName(teardown)} ${elsewhere ? "can free it before it clears them" : "never clears them"}`
    : slot
      ? `${deallocName(teardown)}, which it inherits, does not clear them`
      : owner
        ? "HPy's dealloc never clears them"
        : "it has no `tp_dealloc` to clear them";
  const advice =
    owner && !slot
      ? "Drop the list, and export a Python subclass with a `__weakref__` slot."
      : `Call \`PyObject_ClearWeakRefs\` ${name ? "first" : "in a dealloc of its own"}.`;
  yield {
    at: name ?? list.node,
    message: `A ${label} can have weak references, and ${who}, so they would point to freed memory. ${advice}`,
    notes: [
      ...(name ? [{ at: list.node, message: `this gives ${label} a weak list` }] : []),
      ...ends.map(({ node, kind }) => ({
        at: node,
        message: kind === "stash" ? "the object is kept for reuse here" : "the object is freed here",
      })),
      ...(elsewhere ? [{ at: elsewhere.node, message: "this has not run by then" }] : []),
      ...slotNote(teardown),
    ],
    fixes: () => [clearWeakRefsFix(model, teardown)],
  };
}
