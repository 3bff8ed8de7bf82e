// The state in which a function starts.
import { type CType, isNamed, pointee } from "../../../runtime/c";
import { isContextPointer } from "../../model";
import { factsOf } from "./calls/dispatch";
import type { Context } from "./context";
import type { EntryPoint } from "./entry-points";
import { MAYBE_NULL, NATURAL, NOT_NULL, rangeOf } from "./ranges";
import { restated, State } from "./state";
import { type Facts, matters, newReference, ranged, resourceOf } from "./values";

export function entryState(context: Context): State {
  const { entry, ir } = context;
  const isThread = entry?.role === "thread";
  const exception = !entry ? "entry" : entry.isTeardown ? "unknown" : "none";
  const state = new State(restated({ exception, attachment: isThread ? "D" : "", sections: 0 }), context.roots);
  const skipped = ir.parameters[0] && isContextPointer(ir.parameters[0].type) ? 1 : 0;
  for (const [index, register] of ir.parameters.entries()) {
    const position = index - skipped;
    const id = context.root(register, () =>
      entry && !isThread
        ? argumentFacts(context, entry, index, position)
        : parameterFacts(context, index, ir.definition.parameters[index]?.type ?? register.type),
    );
    if (entry && position === entry.self) context.self = id;
    if (entry?.isReflected && (position === 0 || position === 1)) context.operands.push(id);
    // What it owns from the start must be in the state, to be found at its exits.
    if (matters(state.of(id))) state.facts.set(id, state.of(id));
    context.parameters.push(id);
    state.registers.set(register.id, id);
  }
  for (const [index, { type }] of entry ? [] : ir.parameters.entries()) {
    const target = pointee(type);
    if (!target || target.isConst || !resourceOf(target)) continue;
    const value = context.root(`pointee ${index}`, () => parameterFacts(context, index, target));
    state.put({ base: context.parameters[index] as number, key: 0, value });
    context.pointees.push(index);
    context.parameters.push(value);
  }
  return state;
}

function isGeneric(type: CType): boolean {
  return isNamed(type, "HPy") || isNamed(pointee(type) ?? type, "PyObject");
}

/** Any pointer may be an object's, so what the function does to its count is followed. */
function parameterFacts(
  { ir: { definition }, surroundings: { contract } }: Context,
  index: number,
  type: CType,
): Facts {
  const resource = resourceOf(type) ?? (type.kind === "pointer" ? "reference" : undefined);
  const variable = definition.parameters[index];
  // The callers go by a stated contract, so the body is held to it.
  const isStated =
    contract &&
    (!factsOf(definition.symbol) || contract.steals.includes(index)) &&
    type === variable?.type &&
    resourceOf(type) &&
    !contract.stealsOnSuccess.includes(index);
  const source = !isStated ? "parameter" : contract.steals.includes(index) ? "new" : "argument";
  const reference = resource && newReference(resource, source, definition, { variable, shared: source === "new" });
  const isOpen = isGeneric(type) && !isStated;
  return ranged(rangeOf(type), { foreign: isOpen, untyped: isOpen, reference });
}

function argumentFacts({ ir }: Context, entry: EntryPoint, index: number, position: number): Facts {
  const type = ir.parameters[index]?.type ?? { kind: "unknown" };
  const resource = resourceOf(type);
  if (!resource) {
    const target = pointee(type);
    const isArray = target !== undefined && resourceOf(target) !== undefined && entry.role !== "converter";
    return isArray
      ? ranged(MAYBE_NULL, { foreign: true })
      : type.kind === "integer" && !type.signed
        ? NATURAL
        : rangeOf(type);
  }
  if (entry.isFinal) return NOT_NULL;
  const node = ir.definition;
  const reference = newReference(resource, "argument", node, { variable: node.parameters[index] });
  if (position === entry.self) return ranged(NOT_NULL, { reference });
  if (position === entry.tuple) return ranged(NOT_NULL, { reference, foreign: true, type: "tuple" });
  if (position === entry.keywords) return ranged(MAYBE_NULL, { reference, foreign: true, type: "dict" });
  if (position === entry.deletable) {
    const failure = { node, name: "del", kind: "absent", success: NOT_NULL } as const;
    return ranged(MAYBE_NULL, { reference, foreign: true, untyped: true, failure });
  }
  return entry.chosen.includes(position)
    ? ranged(NOT_NULL, { reference, foreign: true, untyped: true })
    : ranged(MAYBE_NULL, { reference });
}
