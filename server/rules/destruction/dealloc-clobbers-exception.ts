import { textOf } from "../../../runtime/c";
import { apiName, Paths, type Point, roleOf, teardownOf } from "../../flow";
import { chainTo, type Model, rootNodeOf, type SlotFunction, type TracedCall, traceFrom } from "../../model";
import { keepExceptionFix, restoreExceptionFix } from "../../rewrite";
import { defineRule, type Report } from "../rule";
import { chainNotes, code } from "../wording";
import { through } from "./teardowns";

const example = (save: string, restore: string): string => `
    typedef struct {
        PyObject_HEAD
        int open;
    } Spool;

    static void Spool_finalize(PyObject *self)
    {
        if (!((Spool *)self)->open)
            return;${save}
        if (PyErr_WarnEx(PyExc_ResourceWarning, "spool was not closed", 1) < 0)
            PyErr_WriteUnraisable(self);${restore}
    }

    static PyType_Slot Spool_slots[] = {{Py_tp_finalize, Spool_finalize}, {0, NULL}};
    static PyType_Spec Spool_spec = {"m.Spool", sizeof(Spool), 0, Py_TPFLAGS_DEFAULT, Spool_slots};`;

export const deallocClobbersException = defineRule({
  id: "dealloc-clobbers-exception",
  summary: "A dealloc or finalizer runs Python code without saving a pending exception.",
  why: `
    Objects often die while an exception unwinds the stack, and the exception is then still pending. A call made in that
    state fails with a \`SystemError\`, and handling the failure discards the user's exception or crashes the interpreter.
    CPython saves the exception round a \`__del__\` method, but not round a \`tp_dealloc\` or \`tp_finalize\`.`,
  wrong: example("", ""),
  right: example(
    "\n        PyObject *type, *value, *traceback;\n        PyErr_Fetch(&type, &value, &traceback);",
    "\n        PyErr_Restore(type, value, traceback);",
  ),
  fix: `
    Put the work between \`PyErr_Fetch\` and \`PyErr_Restore\`, on every path, or skip it if \`PyErr_Occurred()\`. Universal
    HPy cannot save an exception, so there the quick-fix turns the finalizer into a \`__del__\` method, and assigns that to
    the type at import, which is what makes CPython call it.`,

  check({ model, each }) {
    const slots = ["tp_finalize", "tp_del", "tp_dealloc"].flatMap((name) => model.slotFunctions(name));
    return each(
      slots,
      ({ definition }) => definition,
      (slot) => report(model, slot, slots),
    );
  },
});

const RUNS_PYTHON =
  /^(_?PyObject_(Call(?!Finalizer)|Vectorcall|FastCall)\w*|PyEval_(Call|Eval)\w*|PyVectorcall_Call|PyRun_\w+|PyImport_Import\w*|PyFile_Write\w+|H?PyErr_(Resource)?Warn\w*|HPy_(Call\w*|EvalCode)|HPyImport_ImportModule)$/;
const SAVES = /^PyErr_(Fetch|GetRaisedException)$/;
const RESTORES = /^_?PyErr_(Restore|SetRaisedException|ChainExceptions1?)$/;
const TESTS = /^H?PyErr_Occurred$/;
/** The state of a path that has looked for an exception, or run code that may have saved one. */
const EXCUSED = -1;

/** Counts the saves that are open. */
function afterward(open: number, point: Point): number {
  if (point.kind !== "call" || open === EXCUSED) return open;
  const name = apiName(point);
  const unseen = !name && !point.slot && !point.callee?.definition && /err|exc|save/i.test(textOf(point.node.callee));
  if (unseen || (open === 0 && TESTS.test(name))) return EXCUSED;
  if (SAVES.test(name)) return open + 1;
  return RESTORES.test(name) ? Math.max(open - 1, 0) : open;
}

function* report(model: Model, slot: SlotFunction, all: readonly SlotFunction[]): Iterable<Report> {
  const paths = new Paths(slot.definition, traceFrom(model, slot, slot.slot.api === "hpy" ? 1 : 0));
  const byHand = paths.steps.some(
    (step) => step.kind === "access" && /^(curexc_|current_exception)/.test(step.node.name),
  );
  if (byHand || paths.calls.some(({ frame }) => frame.function.errors.length > 0) || isGuardedByDealloc(model, slot))
    return;
  const open = paths.statesBefore(0, afterward);
  const others = all.map(({ definition }) => definition);
  const runs = paths.calls.filter(
    (call) =>
      (RUNS_PYTHON.test(apiName(call)) || call.slot === "tp_call") &&
      !chainTo(call).some(({ callee }) => callee?.definition && others.includes(callee.definition)),
  );
  const exposed = runs.filter((call) => open(call).length > 0 && open(call).every((count) => count === 0));
  const name = code(slot.definition.symbol.name);
  const registered =
    slot.type.form === "implied"
      ? []
      : [
          {
            at: slot.slot.listedAt ?? slot.slot.node,
            message: `the \`${slot.slot.name}\` of ${code(slot.type.label)}`,
          },
        ];
  const [first] = exposed;
  if (first) {
    const canSave = model.program.unitOf(slot.definition).lookup("PyErr_Fetch");
    yield {
      at: rootNodeOf(first),
      severity: "warning",
      message:
        `${name} calls ${code(apiName(first) || "tp_call")}${through(first)} while an exception may be pending, which would be lost or crash the interpreter. ` +
        (canSave
          ? "Save it with `PyErr_Fetch` first, and restore it afterwards."
          : "Universal HPy cannot save it: make this a `__del__` method, or skip the call if `HPyErr_Occurred`."),
      notes: [
        ...exposed.flatMap((call) => [...chainNotes(call), { at: call.node, message: "this runs Python code" }]),
        ...registered,
      ],
      fixes: () => [keepExceptionFix(model, slot, paths, exposed)],
    };
    return;
  }
  const save = runs.length > 0 ? paths.calls.find((call) => SAVES.test(apiName(call))) : undefined;
  const returns = save && unrestored(paths, save);
  if (!save || !returns) return;
  yield {
    at: returns[0]?.frame === paths.root ? returns[0].node : rootNodeOf(save),
    severity: "warning",
    message: `${name} takes the pending exception with ${code(apiName(save))} and ${returns.length > 0 ? "can return without putting" : "never puts"} it back, so the exception is lost. Restore it on every path.`,
    notes: [
      { at: save.node, message: "the exception is taken here" },
      ...returns.map(({ node }) => ({ at: node, message: "this leaves it unrestored" })),
      ...registered,
    ],
    fixes: () => [restoreExceptionFix(model, paths, save, returns)],
  };
}

/** The returns that skip the restore, which is none if there is no restore at all; undefined if all is well. */
function unrestored(paths: Paths, save: TracedCall): readonly Point[] | undefined {
  const following = paths.following(save);
  const mayRestore = (point: Point): boolean =>
    afterward(1, point) < 1 || /^PyErr_Set(Object|ExcInfo)$/.test(apiName(point));
  const restores = following.filter(mayRestore);
  if (restores.length === 0) return [];
  const open = paths.statesBefore(false, (state, point) => point === save || (state && !mayRestore(point)));
  const returns = following.filter(
    (point) =>
      point.kind === "return" &&
      point.frame === save.frame &&
      !open(point).includes(false) &&
      !paths.following(point).some(mayRestore),
  );
  return returns.length > 0 ? returns : undefined;
}

/** A finalizer may leave the saving to the dealloc that runs it. */
function isGuardedByDealloc(model: Model, { slot, type, definition }: SlotFunction): boolean {
  const paths = slot.name === "tp_dealloc" ? undefined : teardownOf(model, type).paths;
  const open = paths?.statesBefore(0, afterward);
  const runs =
    paths?.calls.filter((call) => roleOf(call) === "finalize" || call.callee?.definition === definition) ?? [];
  return runs.some((call) => open?.(call).some((count) => count !== 0));
}
