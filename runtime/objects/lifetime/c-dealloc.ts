// Runs the `tp_dealloc` of an extension's type, and checks the duties that no crash would show.
import type { Task } from "../../machine/task";
import type { Address } from "../../machine/value";
import type { RuleId, Severity } from "../../report";
import { nameOf, siteOf } from "../boundary";
import { TypeFlag } from "../classes/flags";
import type { SlotFunction } from "../classes/slots";
import { type PyAny, settle } from "../object";
import type { PyType } from "../storage/type";
import { inTrashcan, leaveTrashcan } from "./dealloc";

/** The nearest `tp_dealloc` that is the user's own C. */
export function usersDealloc({ mro, py }: PyType): Address | undefined {
  return mro.map((base) => base.slotPointer("tp_dealloc")).find((at) => py.machine.functionAt(at)?.definedAt);
}

export function deathMessage(type: PyType): string {
  const dealloc = usersDealloc(type);
  return `its count is zero${dealloc === undefined ? "" : `: \`${nameOf(type.py, dealloc)}\` runs`}`;
}

export function* deallocateInC(object: PyAny, dealloc: SlotFunction<"tp_dealloc">): Task<void> {
  const { py, type } = object;
  if (type.firstInTrashcan) return yield* inTrashcan(object, checkedDealloc(object, dealloc));
  yield* checkedDealloc(object, dealloc);
  if (type.firstInTrashcan === object) yield* leaveTrashcan(py);
}

function* checkedDealloc(object: PyAny, dealloc: SlotFunction<"tp_dealloc">): Task<void> {
  const { py, type } = object;
  const { thread } = py;
  const { unwinding } = thread;
  const { name, releases } = type;
  const ownsType = type.hasFlag(TypeFlag.HEAPTYPE);
  const culprit = usersDealloc(type);
  const report = (rule: RuleId, severity: Severity, what: string): void => {
    if (culprit === undefined) return;
    const message = `\`${nameOf(py, culprit)}\` ${what}`;
    py.machine.report({ rule, severity, message, at: siteOf(py, culprit), related: py.heap.story(object.address) });
  };
  const lent = thread.pending ? undefined : unwinding;
  if (lent) py.restorePending(lent);
  const raised = thread.pending && py.hold(thread.pending);
  thread.unwinding = undefined;
  yield* settle(dealloc(py, object));
  thread.unwinding = unwinding;

  if (raised && thread.pending !== raised) {
    report("dealloc-clobbers-exception", "error", `runs while a \`${raised.typeName}\` is being raised, and loses it`);
  }
  if (lent) py.takePending();
  if (ownsType && !object.alive && type.releases === releases) {
    report(
      "heap-type-not-released",
      "warning",
      `frees a \`${name}\` without releasing the reference that it holds to its heap type`,
    );
    // That reference has its finding, so the audit must not blame the call that made the type.
    type.pins++;
  }
}
