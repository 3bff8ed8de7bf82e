// What a `tp_dealloc` releases, for the rules about it.
import { apiFacts } from "../../../runtime/api";
import {
  chainTo,
  hasObjectHeader,
  type Meaning,
  type Model,
  type Part,
  partText,
  type SlotFunction,
  type Step,
  type TracedCall,
  traceFrom,
} from "../../model";

export interface Release {
  readonly step: TracedCall;
  /** Undefined for the instance's type. */
  readonly field: Part | undefined;
}

/** The calls that only release: `Py_DECREF`, `Py_XDECREF`, `Py_CLEAR`, `Py_SETREF` and their function forms. */
const RELEASE = /^Py_(X?DECREF|DecRef|CLEAR|X?SETREF)$/;

/** A path through another Python object leads to that object's field. */
function isOwnField({ path }: Part): boolean {
  const throughObject = path.slice(1).some((step) => {
    const holder = step !== "element" && step.arrow ? step.object.type : undefined;
    return holder?.kind === "pointer" && hasObjectHeader(holder.target);
  });
  return path.length > 0 && !throughObject;
}

function calledName(step: TracedCall): string {
  return step.callee?.definition ? "" : (step.callee?.symbol.name ?? "");
}

/** The releases of the instance's fields and type, less those that only balance a reference taken on the way. */
export function releasesIn(dealloc: SlotFunction, steps: readonly Step[]): readonly Release[] {
  const key = (meaning: Meaning): string | undefined => {
    if (meaning.kind === "part") return isOwnField(meaning) ? partText(meaning) : undefined;
    const own =
      meaning.kind === "type" && (meaning.own || meaning.types.some((type) => dealloc.instances.includes(type)));
    return own ? "" : undefined;
  };
  const held: string[] = [];
  const releases: Release[] = [];
  for (const step of steps) {
    if (step.kind !== "call") continue;
    const name = calledName(step);
    const acquires =
      step.callee?.symbol.origin === "builtin" &&
      apiFacts(name)?.acquires.includes(0) &&
      step.node.type.kind === "void";
    if (!acquires && !RELEASE.test(name)) continue;
    for (const given of step.arguments[0] ?? []) {
      const meaning = given.kind === "bundle" && /CLEAR|SETREF/.test(name) ? given.inner : given;
      const released = key(meaning);
      if (released === undefined) continue;
      if (acquires) held.push(released);
      else if (held.includes(released)) held.splice(held.indexOf(released), 1);
      else releases.push({ step, field: meaning.kind === "part" ? meaning : undefined });
    }
  }
  return releases;
}

/** What a dealloc does itself. What it leaves to another type's dealloc is that one's doing. */
export function ownSteps(model: Model, dealloc: SlotFunction, all: readonly SlotFunction[]): readonly Step[] {
  const others = new Set(all.map(({ definition }) => definition));
  return traceFrom(model, dealloc).filter(
    (step) => !chainTo(step).some(({ callee }) => callee?.definition && others.has(callee.definition)),
  );
}
