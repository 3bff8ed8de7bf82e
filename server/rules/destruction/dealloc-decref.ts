import type { Configuration } from "../../../runtime/api";
import { apiFacts } from "../../../runtime/api";
import { textOf } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { type Model, partText, rootNodeOf, type SlotFunction, type Step, type TracedCall } from "../../model";
import { portTypeFix } from "../../rewrite";
import { destroyNotThreadSafe } from "../references/destroy-not-thread-safe";
import { defineRule, type Report, type RuleContext } from "../rule";
import { chainNotes, code, listed, routeTo } from "../wording";
import { ownSteps, type Release, releasesIn } from "./releases";

export const deallocDecref = defineRule({
  id: "dealloc-decref",
  summary: "A `tp_dealloc` releases an object field or the type, which HPy does itself.",
  why: `
    HPy has no \`tp_dealloc\`. When an object dies, HPy runs its finalizer, releases each field that \`HPy_tp_traverse\`
    visits, runs \`HPy_tp_destroy\`, frees the memory and releases the type. Destroy gets no context, so it cannot
    release anything. The code is correct on the C API; it has no place to go in HPy.`,
  wrong: `
    typedef struct {
        PyObject_HEAD
        PyObject *label;
        char *buffer;
    } Note;

    static void Note_dealloc(Note *self)
    {
        Py_XDECREF(self->label);
        free(self->buffer);
        Py_TYPE(self)->tp_free(self);
    }`,
  right: `
    typedef struct {
        HPyField label;
        char *buffer;
    } Note;

    HPyDef_SLOT(Note_traverse, HPy_tp_traverse)
    static int Note_traverse_impl(void *self, HPyFunc_visitproc visit, void *arg)
    {
        HPy_VISIT(&((Note *)self)->label);
        return 0;
    }

    HPyDef_SLOT(Note_destroy, HPy_tp_destroy)
    static void Note_destroy_impl(void *self)
    {
        free(((Note *)self)->buffer);
    }`,
  fix: `
    Make each object field an \`HPyField\` and visit it in \`HPy_tp_traverse\`, in the order in which dealloc released
    them. Keep the native frees in \`HPy_tp_destroy\`, and delete the rest: untracking, \`tp_free\` and the release of the
    type. The fields' objects now die before destroy runs, so a native free that needs one belongs in a finalizer.

    The quick-fix does this for the whole type in one edit, and leaves a hybrid module that behaves as before: the
    old functions keep their C API bodies, and are given a context through \`HPyDef\` shims. A static type becomes a
    spec on the way, and the type's bases and subtypes go with it. The module must then be built with HPy.`,

  check({ model, configuration, each }) {
    const deallocs = model.slotFunctions("tp_dealloc");
    return each(
      deallocs,
      ({ definition }) => definition,
      (dealloc) =>
        report(dealloc, ownSteps(model, dealloc, deallocs), () => [
          portTypeFix(model, configuration, dealloc.type, raceFixes(configuration)),
        ]),
    );
  },
});

/** What a port must mend in the destroy functions that it makes. */
export function raceFixes(configuration: Configuration): (ported: Model) => readonly Fix[] {
  return (model) => {
    const eachFunction: RuleContext["eachFunction"] = (check) =>
      model.program.functions.flatMap((fn) => [...check(fn)]);
    const reports = destroyNotThreadSafe.check({ model, configuration, each: eachUnguarded, eachFunction });
    return [...reports].flatMap(({ fixes }) => fixes?.().slice(0, 1) ?? []);
  };
}

/** A failure here belongs to the fix that asked, which is then disabled. */
const eachUnguarded: RuleContext["each"] = (subjects, _owner, check) =>
  [...subjects].flatMap((subject) => [...check(subject)]);

/** The port is one edit of the whole type, so all of a dealloc's releases are one finding. */
function* report(dealloc: SlotFunction, steps: readonly Step[], fixes: Report["fixes"]): Iterable<Report> {
  const releases = releasesIn(dealloc, steps);
  const [first] = releases;
  if (!first) return;
  const fields = [...new Set(releases.flatMap(({ field }) => (field ? [fieldText(field)] : [])))];
  const releasesType = releases.some(({ field }) => !field);
  const route = routeTo(first.step);
  const what = [fields.length > 0 && listed(fields), releasesType && "its type"]
    .filter(Boolean)
    .join(fields.length > 1 ? ", and " : " and ");
  const [them, anField] = fields.length > 1 ? ["them", "`HPyField`s"] : ["it", "an `HPyField`"];
  const advice = [
    fields.length > 0 &&
      `In HPy, make ${releasesType ? listed(fields) : them} ${anField} and visit ${them} in \`HPy_tp_traverse\`, which releases ${them}.`,
    releasesType && "HPy releases the type itself, so that release goes.",
  ];
  const dependent = nativeUse(steps, releases);
  const warning =
    dependent &&
    `${code(textOf(dependent.node))} uses a field's object, which in HPy dies before destroy runs: do that in a finalizer.`;
  yield {
    at: rootNodeOf(first.step),
    fixes,
    message: [
      `${code(dealloc.definition.symbol.name)} releases ${what}${route.length > 0 ? ` (through ${route.join(", then ")})` : ""}, which HPy's destroy cannot do.`,
      ...advice,
      warning,
    ]
      .filter(Boolean)
      .join(" "),
    notes: [
      ...releases.flatMap(({ step, field }) => [
        ...chainNotes(step),
        { at: step.node, message: `${field ? fieldText(field) : "the type"} is released here` },
      ]),
      ...(dependent ? [{ at: dependent.node, message: "this needs a field's object to be alive" }] : []),
      ...(dealloc.type.form === "implied"
        ? []
        : [{ at: dealloc.slot.node, message: `the \`tp_dealloc\` of ${code(dealloc.type.label)}` }]),
    ],
  };
}

function fieldText(field: NonNullable<Release["field"]>): string {
  return field.path.every((step) => step === "element") ? "its items" : code(partText(field));
}

/** A call that is not Python's, and is given something from inside an object that a field holds. */
function nativeUse(steps: readonly Step[], releases: readonly Release[]): TracedCall | undefined {
  const fields = releases.flatMap(({ field }) => (field ? [`${partText(field)}->`] : []));
  return steps.find((step): step is TracedCall => {
    if (step.kind !== "call" || step.slot || step.callee?.definition) return false;
    if (step.callee?.symbol.origin === "builtin" && apiFacts(step.callee.symbol.name)?.family !== "libc") return false;
    return step.arguments
      .flat()
      .some((meaning) => meaning.kind === "part" && fields.some((field) => partText(meaning).startsWith(field)));
  });
}
