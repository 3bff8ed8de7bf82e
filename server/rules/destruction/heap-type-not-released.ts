import { calleeOf, isNamed, pointee, withoutCasts } from "../../../runtime/c";
import { isHeapType, type Point, roleOf, type Teardown } from "../../flow";
import type { Model } from "../../model";
import { releaseTypeFix } from "../../rewrite";
import { defineRule, type Report } from "../rule";
import { code } from "../wording";
import { deallocName, eachTeardown, freesOf, operands, ownDeallocName, slotNote } from "./teardowns";

const example = (body: string): string => `
    typedef struct {
        PyObject_HEAD
        char *bits;
    } Bitset;

    static void Bitset_dealloc(Bitset *self)
    {${body}
    }

    static PyType_Slot Bitset_slots[] = {{Py_tp_dealloc, Bitset_dealloc}, {0, NULL}};
    static PyType_Spec Bitset_spec = {"m.Bitset", sizeof(Bitset), 0, Py_TPFLAGS_DEFAULT, Bitset_slots};`;

export const heapTypeNotReleased = defineRule({
  id: "heap-type-not-released",
  summary: "A heap type's `tp_dealloc` does not release the instance's type.",
  why: `
    Each instance of a type made from a spec owns a reference to its type. If the dealloc does not give it up, the type
    and its module can never be freed, and neither can any Python subclass. The dealloc of a heap base releases the type
    for its subtypes too; that of a static or built-in base never does.`,
  wrong: example(`
        free(self->bits);
        Py_TYPE(self)->tp_free(self);`),
  right: example(`
        PyTypeObject *type = Py_TYPE(self);
        free(self->bits);
        type->tp_free(self);
        Py_DECREF(type);`),
  fix: `
    Read \`Py_TYPE(self)\` first, and release it after \`tp_free\`, once in a chain of deallocs. If a static type shares the
    function, the quick-fix gives the heap type a dealloc of its own that calls it.`,

  check: (context) => eachTeardown(context, (teardown) => report(context.model, teardown)),
});

function* report(model: Model, teardown: Teardown): Iterable<Report> {
  const { type, paths, chained } = teardown;
  const name = ownDeallocName(teardown);
  if (!name || !isHeapType(type) || chained.some(isHeapType)) return;
  const releases = paths?.calls.filter(releasesType) ?? [];
  // An object on a free list may keep its reference, unless reusing it takes a new one.
  const stashes = paths && reinitialises(model) ? paths.points.filter(({ kind }) => kind === "stash") : [];
  const ends = [...freesOf(teardown), ...stashes].filter(
    (end) => paths?.isNeverAfter(end, releasesType) && !paths.following(end).some(releasesType),
  );
  const [first] = ends;
  if (paths && !first) return;
  const partly = first && releases.length > 0;
  const base =
    chained.at(0)?.label ??
    (teardown.reachesOuterBase && teardown.outerBase.kind === "builtin" ? teardown.outerBase.name : undefined);
  yield {
    at: name,
    message:
      `Each ${code(type.label)} owns a reference to its heap type, and ${deallocName(teardown)} ${partly ? "does not release it on one path" : "never releases it"}` +
      `${base ? `, nor does the dealloc of its static base ${code(base)}` : ""}. Keep \`Py_TYPE(self)\` in a local, and \`Py_DECREF\` it after the object is freed.`,
    notes: [
      ...ends.map(({ node, kind }) => ({
        at: node,
        message:
          kind === "stash"
            ? "the object goes on a free list here, and `PyObject_Init` will take a new reference"
            : "the object is freed here",
      })),
      ...slotNote(teardown),
    ],
    fixes: () => [releaseTypeFix(model, teardown, ends)],
  };
}

/** Any type that is not known to be another counts, as it may have come from the module's state. */
function releasesType(point: Point): boolean {
  if (point.kind !== "call" || roleOf(point) !== "release") return false;
  const meanings = operands(point);
  const argument = point.node.arguments[0];
  const target = argument && pointee(withoutCasts(argument).type);
  if (meanings.some(({ kind }) => kind === "type")) return true;
  return target !== undefined && isNamed(target, "PyTypeObject") && !meanings.some(({ kind }) => kind === "part");
}

function reinitialises(model: Model): boolean {
  const calls = model.program.functions.flatMap((fn) => model.calls.callsIn(fn));
  return calls.some(({ call }) => /^PyObject_(Init|INIT)/.test(calleeOf(call)?.name ?? ""));
}
