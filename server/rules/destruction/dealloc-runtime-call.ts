import { apiFacts } from "../../../runtime/api";
import { apiName, roleOf, teardownOf } from "../../flow";
import { chainTo, type Model, rootNodeOf, type SlotFunction, type TracedCall } from "../../model";
import { deallocFinalizerFix } from "../../rewrite";
import { defineRule, type Report } from "../rule";
import { chainNotes, code, listed } from "../wording";
import { operands, slotNote, through } from "./teardowns";

export const deallocRuntimeCall = defineRule({
  id: "dealloc-runtime-call",
  summary: "A `tp_dealloc` does interpreter work, which in HPy only a finalizer may do.",
  why: `
    HPy splits a dealloc in two. The finalizer gets a context and a live object; destroy gets only the struct, and may
    run later on another thread. So calling Python, warning and editing a dict have to be in the finalizer. Untracking,
    freeing and \`PyObject_CallFinalizerFromDealloc\` are not reported, as HPy does them itself.`,
  wrong: `
    typedef struct {
        PyObject_HEAD
        int open;
    } Spool;

    static void Spool_dealloc(Spool *self)
    {
        if (self->open && !PyErr_Occurred() && PyErr_WarnEx(PyExc_ResourceWarning, "spool was not closed", 1) < 0)
            PyErr_WriteUnraisable(NULL);
        Py_TYPE(self)->tp_free(self);
    }`,
  right: `
    typedef struct {
        int open;
    } Spool;
    HPyType_HELPERS(Spool)

    HPyDef_SLOT(Spool_finalize, HPy_tp_finalize)
    static void Spool_finalize_impl(HPyContext *ctx, HPy self)
    {
        if (!Spool_AsStruct(ctx, self)->open || HPyErr_Occurred(ctx))
            return;
        if (HPyErr_WarnEx(ctx, ctx->h_ResourceWarning, "spool was not closed", 1) < 0)
            HPyErr_WriteUnraisable(ctx, self);
    }`,
  fix: `
    Move the work to a finalizer that keeps the pending exception. The quick-fix stays on the C API: it writes a
    \`tp_finalize\`, and makes the dealloc start with \`PyObject_CallFinalizerFromDealloc\`. The \`dealloc-decref\` fix can
    then port the type. Python sees a finalizer as \`__del__\`, so it can be called twice or replaced by a subclass:
    native frees stay behind.`,

  check({ model, each }) {
    const deallocs = model.slotFunctions("tp_dealloc");
    return each(
      deallocs,
      ({ definition }) => definition,
      (dealloc) => report(model, dealloc, deallocs),
    );
  },
});

/** These only serve other work: they keep or report an exception, or take a reference. */
const AUXILIARY =
  /^(H?PyErr_(Fetch|Restore|[GS]etRaisedException|Occurred|Clear|WriteUnraisable|ExceptionMatches|Print)|Py_X?(INCREF|NewRef))$/;
/** The error path of a helper that live code shares, unless the dealloc goes on to report the error. */
const RAISES = /^PyErr_(Set\w+|Format|NoMemory|BadInternalCall)$/;
/** Reading a field's object for a native free is what `dealloc-decref` warns of. */
const READS = /^Py(Capsule_(Get\w+|IsValid)|\w+_(As\w+|AS_\w+|GET_\w+|Size))$/;

function needsInterpreter(call: TracedCall): boolean {
  const name = apiName(call);
  const facts = apiFacts(name);
  if (call.slot === "tp_call") return true;
  if (roleOf(call) !== "other" || !facts?.needsThread) return false;
  return !facts.allocator && !facts.attachment && !/CRITICAL_SECTION|^PyGILState_|^PyMutex_/.test(name);
}

/** The release of a global, as when the last instance drops a cache. */
function releasesGlobal(call: TracedCall): boolean {
  if (roleOf(call) !== "release" || operands(call).some(({ kind }) => kind === "part" || kind === "type")) return false;
  let place = call.node.arguments[0];
  while (place?.kind === "cast" || place?.kind === "address") place = place.operand;
  return (
    place?.kind === "name" &&
    place.symbol.kind === "variable" &&
    place.symbol.storage === "static" &&
    place.symbol.origin === "user"
  );
}

function* report(model: Model, dealloc: SlotFunction, all: readonly SlotFunction[]): Iterable<Report> {
  const teardown = teardownOf(model, dealloc.type);
  const { paths } = teardown;
  if (!paths) return;
  const others = [...all, ...model.slotFunctions("tp_finalize")].map(({ definition }) => definition);
  const work = paths.calls.filter(
    (call) =>
      (needsInterpreter(call) || releasesGlobal(call)) &&
      !chainTo(call).some(({ callee }) => callee?.definition && others.includes(callee.definition)),
  );
  const reports = work.some((call) => /Unraisable|PyErr_Print/.test(apiName(call)));
  const main = work.filter(
    (call) => ![AUXILIARY, READS, ...(reports ? [] : [RAISES])].some((names) => names.test(apiName(call))),
  );
  const first = main.find((call) => apiFacts(apiName(call))?.runsCode) ?? main[0];
  if (!first) return;
  const nameOf = (call: TracedCall): string => code(apiName(call) || "tp_call");
  const moving = work.filter((call) => main.includes(call) || /^H?PyErr_/.test(apiName(call)));
  yield {
    at: rootNodeOf(first),
    message: `${code(dealloc.definition.symbol.name)} calls ${listed([first, ...main].map(nameOf))}${through(first)}, which HPy's destroy cannot do. Move that work to a finalizer that keeps the pending exception.`,
    notes: [
      ...main.flatMap((call) => [
        ...chainNotes(call),
        { at: call.node, message: `${nameOf(call)} needs the interpreter` },
      ]),
      ...slotNote(teardown),
    ],
    fixes: () => [deallocFinalizerFix(model, teardown, paths, moving)],
  };
}
