// Decides which of a module's entry points a narrowed scenario uses.
import type { FunctionDefinition } from "../../runtime/c";
import type { Focus } from "../../runtime/report";
import { ancestorsOf, functionsOf, type Model, type TypeDefinition } from "../model";

/** The focus names something that the module lacks, or that Python cannot reach. */
export class UnknownFocus extends Error {}

/** Any use of an instance may bear on what these do. */
const LIFE_CYCLE = /^tp_(new|alloc|init|traverse|clear|finalize|del|dealloc|destroy|free)$/;

export interface Scope {
  /** Whether its instances are made for their own sake, and in full. */
  hasLifeCycle(type: TypeDefinition): boolean;
  /** Whether an entry point leads to the function in focus. */
  leadsThere(entry: FunctionDefinition | undefined): boolean;
}

const EVERYTHING: Scope = { hasLifeCycle: () => true, leadsThere: () => true };

export function scopeOf(model: Model, focus: Focus | undefined): Scope {
  if (!focus) return EVERYTHING;
  return "type" in focus ? typeScope(model, focus.type) : functionScope(model, focus.function);
}

function typeScope(model: Model, name: string): Scope {
  const types = model.types.filter((type) => type.label === name || type.name?.value === name);
  if (types.length === 0) throw new UnknownFocus(`the module defines no type \`${name}\``);
  return { hasLifeCycle: (type) => types.includes(type), leadsThere: () => false };
}

function functionScope(model: Model, name: string): Scope {
  const named = (wanted: string): FunctionDefinition[] =>
    model.program.functions.filter(({ symbol }) => symbol.name === wanted);
  // `HPyDef_METH(add, …)` defines `add_impl`.
  const targets = [...named(name), ...named(`${name}_impl`)];
  if (targets.length === 0) throw new UnknownFocus(`the module defines no function \`${name}\``);
  const leadsThere = (entry: FunctionDefinition | undefined): boolean => {
    const reached = entry && model.calls.reachableFrom(entry);
    return targets.some((target) => reached?.has(target));
  };
  const entries = [...model.types, ...model.modules].flatMap(functionsOf);
  // It may be a callback, or a thread's function, which any step could set off.
  if (![...entries, ...model.modules.map(({ init }) => init)].some(leadsThere)) return EVERYTHING;
  const hasLifeCycle = (type: TypeDefinition): boolean =>
    [type, ...ancestorsOf(type)].some(({ slots }) =>
      slots.some((slot) => LIFE_CYCLE.test(slot.name) && leadsThere(slot.definition)),
    );
  return { hasLifeCycle, leadsThere };
}
