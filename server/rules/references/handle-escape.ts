import { tokenRange } from "../../../runtime/c";
import { isHandle, isMember, type Place } from "../../flow";
import type { Model } from "../../model";
import { keepReferenceFix } from "../../rewrite/references";
import { defineRule, type Report } from "../rule";
import { code } from "../wording";
import { type Escape, escapesOf, placeText } from "./escapes";

export const handleEscape = defineRule({
  id: "handle-escape",
  summary: "An `HPy` handle is stored in an instance, on the heap or in a global.",
  why: `
    A handle belongs to one call. An argument's dies when the call returns; one from \`HPy_Dup\` that is kept is a leak,
    which debug mode reports, and the collector cannot see what it refers to, so a cycle through it is never freed. An
    array that is freed before the call returns may hold handles, as may a struct on the stack.`,
  wrong: `
    typedef struct {
        HPy callback;
    } Timer;
    HPyType_HELPERS(Timer)

    static void set_callback(HPyContext *ctx, HPy self, HPy callback)
    {
        Timer_AsStruct(ctx, self)->callback = HPy_Dup(ctx, callback);
    }`,
  right: `
    typedef struct {
        HPyField callback; /* visited by HPy_tp_traverse */
    } Timer;
    HPyType_HELPERS(Timer)

    static void set_callback(HPyContext *ctx, HPy self, HPy callback)
    {
        HPyField_Store(ctx, self, &Timer_AsStruct(ctx, self)->callback, callback);
    }`,
  fix: `
    Keep the reference in an \`HPyField\` that traverse visits, or in an \`HPyGlobal\` that the module lists. Loading an
    empty one crashes, so test first. The quick-fix changes the declaration, turns each use into a store or a guarded
    load, and adds the visit or the registration.`,

  *check({ model, each }) {
    const escapes = escapesOf(model, isHandle);
    yield* exposedHandles(model, escapes);
    yield* each(
      escapes,
      ([holder]) => ({ label: holder.name ?? "", at: tokenRange(holder.token) }),
      ([holder]) => report(model, holder, escapes),
    );
  },
});

/** A member definition lets Python store to a handle that no C code does. */
function* exposedHandles(model: Model, stored: ReadonlyMap<Place, unknown>): Iterable<Report> {
  for (const { field, name, offset } of model.types.flatMap(({ members }) => members)) {
    const written = field?.path.at(-1);
    const member = written && model.program.member(written);
    if (!member || !isHandle(member.type) || stored.has(member)) continue;
    yield {
      at: tokenRange(member.token),
      message: `The instance keeps the attribute ${code(name ?? "")} in the handle ${code(member.name ?? "")}, but a handle is valid only during one call. Make it an \`HPyField\` that traverse visits.`,
      notes: offset ? [{ at: offset.node, message: "the attribute is defined here" }] : [],
      fixes: () => [keepReferenceFix(model, [member], "instance")],
    };
  }
}

function homeOf(holder: Place, escapes: readonly Escape[] = []): "global" | "instance" {
  return !isMember(holder) || escapes.every(({ storage }) => storage.kind === "global") ? "global" : "instance";
}

function* report(model: Model, holder: Place, all: ReadonlyMap<Place, readonly Escape[]>): Iterable<Report> {
  const [first, ...others] = all.get(holder) ?? [];
  if (!first) return;
  const home = homeOf(holder, all.get(holder));
  // Holders that share a declaration, a traverse or a table are converted in one edit.
  const companions = [...all.keys()].filter(
    (other) =>
      homeOf(other, all.get(other)) === home &&
      (home === "global" || (isMember(other) && isMember(holder) && other.owner === holder.owner)),
  );
  const remedy = home === "global" ? "an `HPyGlobal` that the module lists" : "an `HPyField` that traverse visits";
  yield {
    at: first.store.node,
    message: `A handle is stored in ${placeText(holder, first)}, but is valid only until the call returns to Python. Keep the reference in ${remedy}.`,
    notes: [
      { at: tokenRange(holder.token), message: `${code(holder.name ?? "")} outlives the call` },
      ...others.map(({ store }) => ({ at: store.node, message: "a handle is stored here too" })),
    ],
    fixes: () => [keepReferenceFix(model, companions, home)],
  };
}
