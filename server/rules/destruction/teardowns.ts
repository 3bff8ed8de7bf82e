// What the rules about a type's teardown share.
import { type TokenRange, tokenRange } from "../../../runtime/c";
import { type Point, roleOf, type Teardown, teardownOf } from "../../flow";
import { type Meaning, ownSlot, type TracedCall } from "../../model";
import type { Remark, Report, RuleContext } from "../rule";
import { code, routeTo } from "../wording";

/** Checks the teardown of each type of which all can be seen. */
export function eachTeardown(
  { model, each }: RuleContext,
  check: (teardown: Teardown) => Iterable<Report>,
): Iterable<Report> {
  return each(
    model.types,
    (type) => ownSlot(type, "tp_dealloc")?.definition ?? { label: type.label, at: type.list },
    (type) => {
      const teardown = teardownOf(model, type);
      return teardown.uncertain ? [] : check(teardown);
    },
  );
}

/** Where the type's own dealloc is named, in its definition if it has one. */
export function ownDeallocName({ type, owner, slot }: Teardown): TokenRange | undefined {
  if (owner !== type) return undefined;
  return slot?.definition ? tokenRange(slot.definition.name) : slot?.node;
}

export function deallocName({ slot }: Teardown): string {
  return code(slot?.symbol?.name ?? "tp_dealloc");
}

export function slotNote({ slot, owner }: Teardown): readonly Remark[] {
  return slot && owner && owner.form !== "implied"
    ? [{ at: slot.node, message: `the \`tp_dealloc\` of ${code(owner.label)}` }]
    : [];
}

/** " (through `a`, then `b`)", or nothing. */
export function through(call: TracedCall): string {
  const route = routeTo(call);
  return route.length > 0 ? ` (through ${route.join(", then ")})` : "";
}

/** Where the dealloc frees the object, or leaves that to a base. */
export function freesOf({ paths }: Teardown): readonly Point[] {
  return paths?.points.filter((point) => ["free", "delegate"].includes(roleOf(point))) ?? [];
}

/** Whether instances die at all: the dealloc of a type whose instances last for ever frees nothing. */
export function dies(teardown: Teardown): boolean {
  return !teardown.abstract && (!teardown.paths || freesOf(teardown).length > 0);
}

/** What an argument may be, or may point to. */
export function operands(call: TracedCall, index: number = 0): readonly Meaning[] {
  return (call.arguments[index] ?? []).map((meaning) => (meaning.kind === "bundle" ? meaning.inner : meaning));
}
