import { isFreeThreaded } from "../../../runtime/api";
import { tokenRange } from "../../../runtime/c";
import { Bindings } from "../../flow";
import { type Model, type ModuleDefinition, ownSlot } from "../../model";
import { buildFix } from "../../rewrite";
import { declareGil } from "../../rewrite/targets";
import { defineRule } from "../rule";
import { code } from "../wording";

export const gilNotDeclared = defineRule({
  id: "gil-not-declared",
  summary: "A module does not say whether it needs the GIL.",
  why: `
    A free-threaded Python that imports such a module warns, and turns the GIL back on for the whole process. A
    multi-phase module declares itself with a \`Py_mod_gil\` slot, and a single-phase one by calling
    \`PyUnstable_Module_SetGIL\`. \`Py_MOD_GIL_USED\` is a declaration too. HPy 0.9 has no way to make one.`,
  wrong: `
    static PyModuleDef_Slot slots[] = {{0, NULL}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "m", .m_slots = slots};

    PyMODINIT_FUNC PyInit_m(void) { return PyModuleDef_Init(&definition); }`,
  right: `
    static PyModuleDef_Slot slots[] = {
    #ifdef Py_mod_gil
        {Py_mod_gil, Py_MOD_GIL_NOT_USED},
    #endif
        {0, NULL},
    };
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "m", .m_slots = slots};

    PyMODINIT_FUNC PyInit_m(void) { return PyModuleDef_Init(&definition); }`,
  fix: `
    The quick-fix adds the declaration under a guard, so that older versions still build. It is a promise that the
    module is thread-safe, so it is never a safe fix: deal with \`racy-borrow\` and \`racy-shared-state\` first.`,

  check({ model, configuration, each }) {
    // With a GIL, the branches that declare it are inactive.
    const modules = isFreeThreaded(configuration.python) ? model.modules : [];
    return each(
      modules.filter((module) => module.api === "capi" && !isDeclared(model, module)),
      ({ name, list }) => ({ label: name ?? "(module)", at: list }),
      function* (module) {
        const { init, creation, variable, name, form } = module;
        const at = creation?.call ?? (variable && tokenRange(variable.token));
        if (!init || !at) return;
        const means = form === "single-phase" ? "Call `PyUnstable_Module_SetGIL`" : "Add a `Py_mod_gil` slot";
        const plan = { title: "Declare that the module runs without the GIL", safe: false };
        yield {
          at,
          message: `${code(name ?? "The module")} does not say that it can run without the GIL, so importing it turns the GIL on. ${means} once it is thread-safe.`,
          fixes: () => [
            buildFix(model.program, plan, (editor) => {
              declareGil(editor, model, module);
              return "This promises that the module is thread-safe.";
            }),
          ],
        };
      },
    );
  },
});

function isDeclared(model: Model, module: ModuleDefinition): boolean {
  if (module.form !== "single-phase") return !module.complete || ownSlot(module, "mod_gil") !== undefined;
  const setUp = module.init ? model.calls.reachableFrom(module.init) : new Set();
  return Bindings.of(model)
    .callsTo(/^PyUnstable_Module_SetGIL$/)
    .some(({ fn }) => setUp.has(fn));
}
