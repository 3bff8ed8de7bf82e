// `HPy_tp_call`. Each instance keeps its call function in a hidden field, where CPython's vectorcall finds it.

import { type Address, Fault, type Task } from "../../machine";
import {
  type Arguments,
  boundary,
  type Keywords,
  type PyAny,
  PyStr,
  PyTuple,
  type PyType,
  settle,
  TypeFlag,
  toC,
  vectorcall,
} from "../../objects";
import { withKeywordNames } from "../definitions";
import type { HpyRuntime } from "../runtime";
import { an, notes } from "../wording";

/** The high bit of a vectorcall's count is a flag. */
const COUNT_BITS = 63;

function callDirectly(hpy: HpyRuntime, target: Address, self: PyAny, args: Arguments, kwargs?: Keywords): Task<PyAny> {
  return hpy.calls.forObject(target, [self, ...withKeywordNames(hpy.py, args, kwargs)]);
}

/** A `vectorcallfunc` that calls an HPy function. */
export function trampolineFor(hpy: HpyRuntime, target: Address): Address {
  const { py } = hpy;
  return py.machine.hostFunction(
    `call trampoline ${target}`,
    ({ arguments: [self = 0, vector = 0, flagged = 0, kwnames = 0] }) =>
      boundary(py, 0, function* () {
        const count = Number(BigInt.asUintN(COUNT_BITS, BigInt(flagged as number | bigint)));
        const at = (index: number): PyAny => py.objectAt(py.memory.readPointer(Number(vector) + 8 * index));
        const names = py.optionalAt(Number(kwnames))?.downcast(PyTuple)?.items() ?? [];
        const kwargs = new Map(names.map((name, index) => [name.downcast(PyStr)?.text ?? "", at(count + index)]));
        const args = Array.from({ length: count }, (_, index) => at(index));
        return toC(yield* callDirectly(hpy, target, py.objectAt(Number(self)), args, kwargs));
      }),
  );
}

function callFieldOf(object: PyAny): Address {
  return object.address + object.type.sizeField("tp_vectorcall_offset");
}

export function setCallFunction(object: PyAny, trampoline: Address): void {
  object.py.memory.writePointer(callFieldOf(object), trampoline);
}

export function initialiseCall(hpy: HpyRuntime, object: PyAny): void {
  const { type } = object;
  if (type.hasFlag(TypeFlag.HAVE_VECTORCALL)) setCallFunction(object, hpy.types.of(type)?.defaultCall ?? 0);
}

/** The `tp_call` of such a type. */
export function callInstance(hpy: HpyRuntime, self: PyAny, args: Arguments, kwargs: Keywords | undefined): Task<PyAny> {
  const { py } = hpy;
  const field = callFieldOf(self);
  const trampoline = py.memory.readPointer(field);
  if (trampoline !== 0) return vectorcall(trampoline, self, args, kwargs);
  // The built-in `HPyDef_CALL_FUNCTION` has no trampoline, so one that C copies into the field is known by its `impl`.
  const implAt = field + py.layout.offset("HPyCallFunction", "impl");
  const target = implAt + 8 <= self.address + self.type.basicsize ? py.memory.readPointer(implAt) : 0;
  if (py.machine.functionAt(target)) return callDirectly(hpy, target, self, args, kwargs);
  throw py.error("TypeError", `'${self.typeName}' object does not support vectorcall`);
}

/** The `tp_new` of such a type, if it has none of its own. It asks the base of the class being called, not of its own. */
export function* newCallable(
  hpy: HpyRuntime,
  type: PyType,
  args: Arguments,
  kwargs: Keywords | undefined,
): Task<PyAny> {
  const { base } = type;
  const construct = base?.slot("tp_new");
  if (!base || !construct || base.slotPointer("tp_new") === type.slotPointer("tp_new")) {
    const message = `creating ${an(type.name)} crashes HPy 0.9: its base has \`HPy_tp_call\` and no \`HPy_tp_new\``;
    throw new Fault(
      "hpy-known-bug",
      message,
      notes([hpy.types.chain(type).at(-1)?.createdAt, "give this type an `HPy_tp_new`"]),
    );
  }
  const object = yield* settle(construct(hpy.py, type, args, kwargs));
  initialiseCall(hpy, object);
  return object;
}
