import { hasFlag } from "../../flow";
import type { Slot, TypeDefinition } from "../../model";
import { dropLegacyFix } from "../../rewrite";
import { defineRule } from "../rule";
import { code, listed } from "../wording";
import { destroyFix } from "./destroy-runtime-call";

const example = (teardown: string, slots: string, define: string, legacy: string): string => `
    typedef struct {
        PyObject_HEAD
        HPyField title;
        long *bins;
    } Histogram;
    HPyType_LEGACY_HELPERS(Histogram)

    HPyDef_SLOT(Histogram_traverse, HPy_tp_traverse)
    static int Histogram_traverse_impl(void *self, HPyFunc_visitproc visit, void *arg)
    {
        HPy_VISIT(&((Histogram *)self)->title);
        return 0;
    }
${teardown}
${slots}
    static HPyDef *Histogram_defines[] = {&Histogram_traverse, ${define}NULL};
    static HPyType_Spec Histogram_spec = {
        .name = "m.Histogram",
        .basicsize = sizeof(Histogram),
        .builtin_shape = SHAPE(Histogram),
        .defines = Histogram_defines,${legacy}
    };`;

export const legacyDeallocConflict = defineRule({
  id: "legacy-dealloc-conflict",
  summary: "A legacy `Py_tp_dealloc` or `Py_tp_clear` stands beside `HPy_tp_traverse` or `HPy_tp_destroy`.",
  why: `
    For a type that has a traverse or a destroy, HPy supplies the dealloc. It refuses a legacy one with a \`TypeError\`
    when the type is made. It also supplies the clear, which it builds from traverse, and ignores a legacy one without a
    word, so whatever else that function did is never done.`,
  wrong: example(
    `
    static void Histogram_dealloc(Histogram *self)
    {
        free(self->bins);
        Py_TYPE(self)->tp_free(self);
    }`,
    "\n    static PyType_Slot Histogram_slots[] = {{Py_tp_dealloc, Histogram_dealloc}, {0, NULL}};",
    "",
    "\n        .legacy_slots = Histogram_slots,",
  ),
  right: example(
    `
    HPyDef_SLOT(Histogram_destroy, HPy_tp_destroy)
    static void Histogram_destroy_impl(void *self)
    {
        free(((Histogram *)self)->bins);
    }`,
    "",
    "&Histogram_destroy, ",
    "",
  ),
  fix: `
    Remove the legacy slot. HPy untracks the object, releases the fields that traverse visits, frees the memory and
    releases the type. The quick-fix moves the native frees to \`HPy_tp_destroy\`, unless that has them already, and any
    work on Python objects to a finalizer.`,

  check({ model, configuration, each }) {
    return each(
      model.types.filter(({ form }) => form === "hpy-spec"),
      ({ label, list }) => ({ label, at: list }),
      function* (type) {
        const own = type.slots.filter(
          ({ api, name }) => api === "hpy" && (name === "tp_traverse" || name === "tp_destroy"),
        );
        const legacy = own.length > 0 ? conflicting(type, own) : [];
        const [first] = legacy;
        if (!first) return;
        const refused = first.name === "tp_dealloc";
        yield {
          at: first.node,
          message:
            `${code(type.label)} has ${listed(own.map(({ name }) => code(`HPy_${name}`)))}, so HPy ${refused ? "refuses" : "never runs"} its legacy ${code(`Py_${first.name}`)}` +
            `${refused ? ", and making the type raises `TypeError`" : ""}. Remove ${code(first.symbol?.name ?? "the slot")}, and keep its native frees in \`HPy_tp_destroy\`.`,
          notes: [
            ...own.map(({ name, listedAt, node }) => ({
              at: listedAt ?? node,
              message: `the type's ${code(`HPy_${name}`)}`,
            })),
            ...legacy.slice(1).map(({ node }) => ({ at: node, message: "HPy would ignore this `Py_tp_clear`" })),
          ],
          fixes: () => [dropLegacyFix(model, configuration, type, legacy, destroyFix)],
        };
      },
    );
  },
});

/** HPy replaces the clear only if there is a traverse. Without one, a subclass's clear can still reach the legacy one. */
function conflicting(type: TypeDefinition, own: readonly Slot[]): readonly Slot[] {
  const clearRuns =
    !own.some(({ name }) => name === "tp_traverse") && (hasFlag(type, "BASETYPE") || type.bases.length > 0);
  const names = clearRuns ? ["tp_dealloc"] : ["tp_dealloc", "tp_clear"];
  return names.flatMap((wanted) => type.slots.findLast(({ api, name }) => api === "capi" && name === wanted) ?? []);
}
