import { calleeOf, withoutCasts } from "../../../runtime/c";
import { apiName, isCollected, type Point, roleOf, type Teardown } from "../../flow";
import {
  chainTo,
  inheritedSlot,
  isSelf,
  type Model,
  nodesOfKind,
  ownSlot,
  partText,
  perDefinition,
  rootNodeOf,
  type TypeDefinition,
} from "../../model";
import { untrackFix } from "../../rewrite";
import { defineRule, type Report } from "../rule";
import { chainNotes, code } from "../wording";
import { releasesIn } from "./releases";
import { deallocName, eachTeardown, through } from "./teardowns";

const example = (untrack: string): string => `
    typedef struct {
        PyObject_HEAD
        PyObject *item;
    } Cell;

    static int Cell_traverse(Cell *self, visitproc visit, void *arg)
    {
        Py_VISIT(Py_TYPE(self));
        Py_VISIT(self->item);
        return 0;
    }

    static void Cell_dealloc(Cell *self)
    {
        PyTypeObject *type = Py_TYPE(self);${untrack}
        Py_CLEAR(self->item);
        type->tp_free(self);
        Py_DECREF(type);
    }

    static PyType_Slot Cell_slots[] = {{Py_tp_traverse, Cell_traverse}, {Py_tp_dealloc, Cell_dealloc}, {0, NULL}};
    static PyType_Spec Cell_spec = {"m.Cell", sizeof(Cell), 0, Py_TPFLAGS_HAVE_GC, Cell_slots};`;

export const deallocMissingUntrack = defineRule({
  id: "dealloc-missing-untrack",
  summary: "A GC type's `tp_dealloc` releases a field while the collector still tracks the object.",
  why: `
    Releasing a field can run any code, and so a collection. The collector then finds a tracked object with no
    references, takes it for garbage, and deallocates it a second time.`,
  wrong: example(""),
  right: example("\n        PyObject_GC_UnTrack(self);"),
  fix: `
    Call \`PyObject_GC_UnTrack\` before the first release, and before \`Py_TRASHCAN_BEGIN\`. Only the finalizer comes
    earlier, since it may revive the object. The deallocs of some built-in bases, such as \`type\`, need the object
    tracked, so the quick-fix tracks it again just before calling one.`,

  check: (context) => eachTeardown(context, (teardown) => report(context.model, teardown)),
});

function* report(model: Model, teardown: Teardown): Iterable<Report> {
  const { type, owner, slot, paths, defaulted, chained } = teardown;
  if (!paths || !owner || !slot?.definition || !isCollected(type) || !isEverTracked(model, type)) return;
  // An inherited dealloc is its owner's to answer for. The default dealloc untracks for a base that is not collected.
  if (owner !== type && (isCollected(owner) || defaulted.length > 0)) return;
  const tracked = paths.statesBefore(true, (state, point) => roleOf(point) === "track" || (state && !makesSafe(point)));
  const dealloc = { definition: slot.definition, type, slot, instances: [type] };
  const early = releasesIn(dealloc, paths.steps).find(
    ({ step, field }) => field && tracked(step).length > 0 && !tracked(step).includes(false),
  );
  if (!early?.field || paths.steps.some((step) => step.kind === "access" && step.node.name === "ob_refcnt")) return;
  const { step } = early;
  const bases = chained.filter(isCollected).map((base) => ownSlot(base, "tp_dealloc")?.definition);
  if (chainTo(step).some(({ callee }) => bases.includes(callee?.definition))) return;
  const late = paths.following(step).find((point) => roleOf(point) === "untrack");
  yield {
    at: rootNodeOf(step),
    message:
      `${deallocName(teardown)} releases ${code(partText(early.field))}${through(step)} while the ${code(type.label)} is still tracked, ` +
      `so a collection during the release would free it twice. Call \`PyObject_GC_UnTrack\` first.`,
    notes: [
      ...chainNotes(step),
      ...(step.frame.entry ? [{ at: step.node, message: "this can start a collection" }] : []),
      ...(late ? [{ at: late.node, message: "the object is untracked here, too late" }] : []),
      ...(type.flags ? [{ at: type.flags.node, message: `the flags of ${code(type.label)}, which is a GC type` }] : []),
    ],
    fixes: () => [untrackFix(model, teardown, step)],
  };
}

/** After this, the collector cannot see the object, or sees that it has a reference. */
function makesSafe(point: Point): boolean {
  if (["untrack", "free", "delegate"].includes(roleOf(point))) return true;
  return (
    point.kind === "call" &&
    /^Py_(INCREF|SET_REFCNT)$/.test(apiName(point)) &&
    (point.arguments[0]?.some(isSelf) ?? false)
  );
}

const TRACKS = /^(_?PyObject_GC_(Track|TRACK)|tp_alloc|tp_new|PyType_(Generic(Alloc|New)|GetSlot))$/;

const creationsIn = perDefinition((fn) => {
  const called = nodesOfKind(fn, "call").map((call) => {
    const callee = withoutCasts(call.callee);
    return calleeOf(call)?.name ?? (callee.kind === "member" ? callee.name : "");
  });
  return {
    tracked: called.some((name) => TRACKS.test(name)),
    untracked: called.some((name) => name.includes("PyObject_GC_New")),
  };
});

/** `PyObject_GC_New` leaves tracking to its caller, while `tp_alloc` does it. */
function isEverTracked(model: Model, type: TypeDefinition): boolean {
  const made = inheritedSlot(type, "tp_new");
  if (made ? !made.definition : type.form !== "static") return true;
  const creations = model.program.functions.map(creationsIn);
  return creations.some(({ tracked }) => tracked) || !creations.some(({ untracked }) => untracked);
}
