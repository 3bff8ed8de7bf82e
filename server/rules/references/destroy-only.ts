import type { Site } from "../../flow";
import type { Model } from "../../model";

/** What such code does with the interpreter is `destroy-runtime-call`, and not reported again. */
export function runsOnlyInDestroy(model: Model, { fn }: Site): boolean {
  const destroys = new Set(model.slotFunctions("tp_destroy").map(({ definition }) => definition));
  const callers = new Set([fn]);
  for (const callee of callers) {
    if (destroys.has(callee)) continue;
    const calls = model.calls.callsOf(callee);
    if (calls.length === 0) return false;
    for (const { caller } of calls) callers.add(caller);
  }
  return true;
}
