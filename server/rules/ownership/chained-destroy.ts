import { ancestorsOf, ownSlot } from "../../model";
import { dropCallFix } from "../../rewrite/ownership";
import type { Report, RuleContext } from "../rule";
import { code } from "../wording";

/** HPy runs every class's destroy, so one that calls its base's makes it run twice. */
export function chainedDestroys({ model, each }: RuleContext): Iterable<Report> {
  return each(
    model.slotFunctions("tp_destroy"),
    ({ definition }) => definition,
    function* ({ definition, type }) {
      for (const base of ancestorsOf(type)) {
        const inherited = ownSlot(base, "tp_destroy");
        if (!inherited?.definition || inherited.definition === definition) continue;
        for (const { call, caller } of model.calls.directCallsOf(inherited.definition)) {
          if (caller !== definition) continue;
          yield {
            at: call,
            message: `HPy runs the destroy of ${code(base.label)} after this one, so calling it here releases what it owns twice.`,
            notes: [{ at: inherited.node, message: `it is registered for ${code(base.label)} here` }],
            fixes: () => dropCallFix(model, caller, call),
          };
        }
      }
    },
  );
}
