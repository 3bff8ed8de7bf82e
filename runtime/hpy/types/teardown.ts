// How an instance of an HPy type is traversed, and how it dies.

import type { Address, Task } from "../../machine";
import {
  basesOf,
  finalizeFromDealloc,
  freeInstance,
  nameOf,
  type PyAny,
  PySequence,
  PyType,
  settle,
} from "../../objects";
import type { Call } from "../calls";
import type { HpyRuntime } from "../runtime";
import { an } from "../wording";
import type { HpyType } from "./registry";

function traverse(hpy: HpyRuntime, target: Address, self: PyAny, visit: Call["visit"]): Task<void> {
  const visitor = hpy.py.machine.hostFunction("HPy visit", function* ({ arguments: [field] }) {
    yield* settle(hpy.calls.current?.visit?.(Number(field)));
    return 0;
  });
  return hpy.calls.withoutContext(target, [hpy.types.structOf(self), visitor, 0], "traverse", visit);
}

/** What the collector sees: the fields that the most derived traverse visits, and never the type. */
export function* referents(hpy: HpyRuntime, target: Address, self: PyAny): Task<PyAny[]> {
  const found = hpy.fields.survey(self);
  yield* traverse(hpy, target, self, (field) => void found.visit(field));
  return found.finish();
}

/** Every class's traverse runs, derived first, and each field is released as it is visited. */
export function* clearFields(hpy: HpyRuntime, self: PyAny): Task<void> {
  const { py, fields, types } = hpy;
  for (const { traverse: target } of types.chain(self.type)) {
    if (target === undefined) continue;
    yield* traverse(hpy, target, self, (field) => py.scope(() => fields.clear(self, field, nameOf(py, target))));
  }
}

/** The finalizer; the fields; every destroy, derived first; the memory; the type. The built-in base's dealloc never runs. */
export function* deallocate(hpy: HpyRuntime, self: PyAny): Task<void> {
  const { py, fields, types } = hpy;
  const { type } = self;
  if (type.slotPointer("tp_finalize") !== 0 && (yield* finalizeFromDealloc(self))) return;
  py.collector.untrack(self);
  yield* clearFields(hpy, self);
  fields.abandon(self);
  const chain = types.chain(type);
  if (types.policy && chain.some(({ destroy }) => destroy !== undefined)) {
    types.policy.destroyLater(self, runDestroys(hpy, self, chain), bury(self, type, chain[0]));
    return;
  }
  yield* runDestroys(hpy, self, chain);
  yield* bury(self, type, chain[0]);
}

function* runDestroys({ py, calls, types }: HpyRuntime, self: PyAny, chain: readonly HpyType[]): Task<void> {
  for (const { destroy } of chain) {
    if (destroy === undefined) continue;
    py.trace.record("destroyed", self, `\`${nameOf(py, destroy)}\` runs`, undefined, destroy);
    yield* calls.withoutContext(destroy, [types.structOf(self)], "destroy");
  }
}

function* bury(self: PyAny, type: PyType, made: HpyType | undefined): Task<void> {
  abandonBuiltinPart(self, made);
  yield* settle(freeInstance(self.py, self));
  yield* type.decref();
}

/** What the built-in base holds is lost. Pinning it keeps the audit of counts from blaming the user's C. */
function abandonBuiltinPart(self: PyAny, made: HpyType | undefined): void {
  const { py } = self;
  if (self instanceof PyType) for (const base of basesOf(self)) base.subclasses.delete(self);
  if (self instanceof PySequence && self.length > 0) {
    const message = `${an(self.typeName)} dies with items in it, and HPy 0.9 never releases those of a type that has a traverse or a destroy`;
    py.machine.report({ rule: "hpy-known-bug", severity: "warning", message, at: made?.createdAt });
  }
  self.traverse((referent) => {
    if (referent) referent.pins++;
  });
}
