import { tokenRange } from "../../../runtime/c";
import { Bindings, type Place } from "../../flow";
import { isContextPointer, type Model } from "../../model";
import { passContextFix } from "../../rewrite/references";
import { defineRule, type Report } from "../rule";
import { code } from "../wording";
import { runsOnlyInDestroy } from "./destroy-only";
import { type Escape, escapesOf, placeText } from "./escapes";

export const contextEscape = defineRule({
  id: "context-escape",
  summary: "An `HPyContext *` is stored where it outlives the call.",
  why: `
    A context is valid only during the call that it was passed to. An interpreter may pass another one to each call or
    thread, and HPy's debug mode does: it aborts with "Wrong HPy Context!" at the first use of a saved one. A struct on
    the stack, which dies with the call, may hold one.`,
  wrong: `
    static HPyContext *saved;

    static HPy answer(void)
    {
        return HPyLong_FromLong(saved, 42);
    }

    HPyDef_SLOT(module_exec, HPy_mod_exec)
    static int module_exec_impl(HPyContext *ctx, HPy module)
    {
        saved = ctx;
        return 0;
    }`,
  right: `
    static HPy answer(HPyContext *ctx)
    {
        return HPyLong_FromLong(ctx, 42);
    }`,
  fix: `
    Pass the context as a parameter, from the function that Python called down to each helper that needs it; give a
    callback one through its user data. The quick-fix adds the parameters and removes the saved context.`,

  check({ model, each }) {
    return each(
      escapesOf(model, isContextPointer),
      ([holder]) => ({ label: holder.name ?? "", at: tokenRange(holder.token) }),
      ([holder, escapes]) => report(model, holder, escapes),
    );
  },
});

function* report(model: Model, holder: Place, escapes: readonly Escape[]): Iterable<Report> {
  const bindings = Bindings.of(model);
  const [first, ...others] = escapes;
  const reads = bindings.usesOf(holder).filter((use) => {
    const user = bindings.parentOf(use);
    return user?.kind !== "assignment" || user.target !== use.node;
  });
  // A context that is saved for destroy alone is `destroy-runtime-call`.
  if (!first || (reads.length > 0 && reads.every((read) => runsOnlyInDestroy(model, read)))) return;
  yield {
    at: first.store.node,
    message: `The context is saved in ${placeText(holder, first)}, but is valid only until ${code(first.store.fn.symbol.name)} returns to Python. Pass it as a parameter to the code that needs it.`,
    notes: [
      { at: tokenRange(holder.token), message: `${code(holder.name ?? "")} outlives the call` },
      ...others.map(({ store }) => ({ at: store.node, message: "it is saved here too" })),
      ...reads.map(({ node, fn }) => ({ at: node, message: `${code(fn.symbol.name)} uses the saved context` })),
    ],
    fixes: () => [passContextFix(model, holder)],
  };
}
