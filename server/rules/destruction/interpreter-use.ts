import { apiFacts } from "../../../runtime/api";
import type { Expression, Node } from "../../../runtime/c";
import {
  chainTo,
  isContextPointer,
  isObjectPointer,
  isSelf,
  type Model,
  rootNodeOf,
  type SlotFunction,
  type Step,
} from "../../model";

/** These need no attached thread, but work on the interpreter's own state. */
const INTERPRETER_STATE = /^Py(Thread|Interpreter)State_(New|Swap|Delete|Head|Main)$/;

/** Whether the step needs the context, or a thread that is attached to the interpreter. */
function usesInterpreter(step: Step): boolean {
  if (step.kind === "access") return isContextPointer(step.node.object.type);
  if (step.callee?.definition) return false;
  if (step.slot) return true;
  const symbol = step.callee?.symbol;
  const facts = symbol?.origin === "builtin" ? apiFacts(symbol.name) : undefined;
  if (!symbol || !facts) {
    // Code that cannot be seen is not judged, but nothing takes a context except to use it.
    const isNull = (index: number): boolean => step.arguments[index]?.every(({ kind }) => kind === "constant") ?? true;
    return (
      symbol?.origin !== "compiler" &&
      step.node.arguments.some(({ type }, index) => isContextPointer(type) && !isNull(index))
    );
  }
  if (facts.needsThread || facts.attachment !== undefined || INTERPRETER_STATE.test(symbol.name)) return true;
  // Even reading another object is a race with the interpreter. The instance's own header is there until after destroy.
  const isOtherObject = ({ type }: Expression, index: number): boolean =>
    isObjectPointer(type) && !step.arguments[index]?.some(isSelf);
  return facts.family === "capi" && step.node.arguments.some(isOtherObject);
}

/** A destroy's uses of the interpreter, each once. Those in another type's destroy that it calls are that one's. */
export function destroyUses(model: Model, destroy: SlotFunction, steps: readonly Step[]): readonly Step[] {
  const others = new Set(model.slotFunctions("tp_destroy").map(({ definition }) => definition));
  others.delete(destroy.definition);
  const seen = new Map<Node, Set<Node>>();
  return steps.filter((step) => {
    if (
      !usesInterpreter(step) ||
      chainTo(step).some(({ callee }) => callee?.definition && others.has(callee.definition))
    )
      return false;
    const roots = seen.get(step.node) ?? new Set();
    const fresh = !roots.has(rootNodeOf(step));
    seen.set(step.node, roots.add(rootNodeOf(step)));
    return fresh;
  });
}
