import { apiFacts } from "../../../runtime/api";
import { descendants, textOf } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { isContextPointer, type Model, rootNodeOf, type SlotFunction, type Step, traceFrom } from "../../model";
import { cleanDestroy, type Remedy, remedyFor } from "../../rewrite";
import { defineRule, type Report } from "../rule";
import { chainNotes, code, listed, routeTo } from "../wording";
import { destroyUses } from "./interpreter-use";

export const destroyRuntimeCall = defineRule({
  id: "destroy-runtime-call",
  summary: "`HPy_tp_destroy` reaches the context or the interpreter.",
  why: `
    HPy may run destroy long after the object died, on any thread, with no thread attached to the interpreter. That is
    why it gets no context. A saved context, \`Py_DECREF\`, \`PyMem_Free\` and \`PyGILState_Ensure\` all reach the
    interpreter. They seem to work on CPython, which runs destroy at once with the GIL held, and crash or deadlock
    elsewhere. \`free\` and \`PyMem_RawFree\` are safe.`,
  wrong: `
    typedef struct {
        char *pixels; /* from PyMem_Malloc */
    } Image;

    HPyDef_SLOT(Image_destroy, HPy_tp_destroy)
    static void Image_destroy_impl(void *self)
    {
        PyMem_Free(((Image *)self)->pixels);
    }`,
  right: `
    typedef struct {
        char *pixels; /* from PyMem_RawMalloc */
    } Image;

    HPyDef_SLOT(Image_destroy, HPy_tp_destroy)
    static void Image_destroy_impl(void *self)
    {
        PyMem_RawFree(((Image *)self)->pixels);
    }`,
  fix: `
    Drop what HPy does itself: releasing a traversed field or the type, untracking, and freeing the object. Change
    \`PyMem_*\` to \`PyMem_Raw*\` at the allocation and the free together. Move anything else to \`HPy_tp_finalize\`, saving
    the pending exception round it; universal HPy cannot save one, so there it goes in a \`__del__\` method. The quick-fix
    does whichever of these the function needs, in one edit. It passes the finalizer's context to helpers that used a saved
    one, and runs a finalizer that the type already has first.`,

  check({ model, each }) {
    return each(
      model.slotFunctions("tp_destroy"),
      ({ definition }) => definition,
      (destroy) => report(model, destroy),
    );
  },
});

const ADVICE: Record<Remedy, string> = {
  finalizer: "Move that work to a finalizer.",
  "raw-allocator": "Allocate and free the block with `PyMem_Raw*` or `malloc` and `free`.",
  drop: "HPy already does this itself, so drop it.",
  attachment: "Attaching from destroy can deadlock, so leave the interpreter alone here.",
};

/** The rule's fix, if the destroy needs one. */
export function destroyFix(model: Model, destroy: SlotFunction): Fix | undefined {
  const steps = traceFrom(model, destroy);
  const uses = destroyUses(model, destroy, steps);
  return uses.length > 0 ? cleanDestroy(model, destroy, steps, uses) : undefined;
}

/** Attaching, calling and releasing are one mistake with one fix, so a destroy has one finding. */
function* report(model: Model, destroy: SlotFunction): Iterable<Report> {
  const steps = traceFrom(model, destroy);
  const uses = destroyUses(model, destroy, steps);
  const [first] = uses;
  if (!first) return;
  const route = routeTo(first);
  const calls = uses.filter((step) => step.kind === "call");
  const what = calls.length > 0 ? `calls ${listed(calls.map(nameOf))}` : `reads ${nameOf(first)}`;
  const inner = new Set(calls.flatMap(({ node }) => node.arguments.flatMap((argument) => descendants(argument))));
  const main = uses.filter(({ node }) => !inner.has(node));
  const remedies = main.map((step) => remedyFor(model, destroy, step));
  const advice = Object.entries(ADVICE).find(([remedy]) => remedies.some((found) => found === remedy))?.[1];
  const closes = calls.some(({ callee, arguments: values }) =>
    apiFacts(callee?.symbol.name ?? "")?.releases.some((index) => values[index]?.some(({ kind }) => kind === "part")),
  );
  const fields =
    closes && remedies.includes("finalizer")
      ? " An object that the struct owns is better kept in an `HPyField` that traverse visits."
      : "";
  const saved = calls.flatMap(({ node }) => node.arguments).some(({ type }) => isContextPointer(type));
  yield {
    at: rootNodeOf(main[0] ?? first),
    message:
      `${code(destroy.definition.symbol.name)} ${what}${route.length > 0 ? ` (through ${route.join(", then ")})` : ""}, but destroy may run on any thread, ` +
      `with ${saved ? "no valid context" : "no access to the interpreter"}. ${advice}${fields}`,
    notes: [
      ...main.flatMap((step) => [
        ...chainNotes(step),
        { at: step.node, message: `${nameOf(step)} needs the interpreter` },
      ]),
      {
        at: destroy.slot.listedAt ?? destroy.slot.node,
        message: `the \`HPy_tp_destroy\` of ${code(destroy.type.label)}`,
      },
    ],
    fixes: () => [cleanDestroy(model, destroy, steps, uses)],
  };
}

function nameOf(step: Step): string {
  if (step.kind === "access") return code(textOf(step.node));
  return code(step.slot ?? step.callee?.symbol.name ?? textOf(step.node.callee));
}
