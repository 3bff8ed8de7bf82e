// When each function can run: during import, while one thread has the object to itself, or at any time.
import type { FunctionDefinition } from "../../../runtime/c";
import type { Model } from "../../model";
import { entryPoints } from "../races";

/** Some entry points, and all that they may call. */
export interface Reach {
  readonly entries: ReadonlySet<FunctionDefinition>;
  readonly functions: ReadonlySet<FunctionDefinition>;
}

export interface Phases {
  readonly atImport: Reach;
  readonly afterImport: Reach;
  /** After import, and not just to make or end an instance. */
  readonly inUse: Reach;
}

/** `__init__` can be called again on a shared object, but CPython's own types do not guard against that. */
const EXCLUSIVE_SLOTS = /^tp_(?:new|alloc|init|traverse|clear|finalize|del|dealloc|destroy|free)$/;

function reachOf({ calls }: Model, entries: readonly FunctionDefinition[]): Reach {
  const functions = new Set(entries);
  for (const fn of functions)
    for (const site of calls.callsIn(fn))
      for (const { definition } of calls.calleesAt(site)) if (definition) functions.add(definition);
  return { entries: new Set(entries), functions };
}

function gather(model: Model): Phases {
  const roles = [...entryPoints(model, [])];
  // A module is only cleared when nothing uses it any more.
  const ending = new Set(model.modules.flatMap(({ slots }) => slots.map((slot) => slot.definition)));
  const later = roles.filter(([fn, role]) => role !== "import" && !ending.has(fn)).map(([fn]) => fn);
  const exclusive = new Set(
    model.types.flatMap(({ slots }) =>
      slots.filter(({ name }) => EXCLUSIVE_SLOTS.test(name)).map((slot) => slot.definition),
    ),
  );
  return {
    atImport: reachOf(
      model,
      roles.filter(([, role]) => role === "import").map(([fn]) => fn),
    ),
    afterImport: reachOf(model, later),
    inUse: reachOf(
      model,
      later.filter((fn) => !exclusive.has(fn)),
    ),
  };
}

export function phasesOf(model: Model): Phases {
  return model.shared(gather);
}
