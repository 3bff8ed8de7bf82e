// An HPy function as a type slot: one entry for each signature.
import type { Address, Task } from "../../machine";
import {
  type BufferView,
  COMPARE_OPS,
  type Keywords,
  keywordsToDict,
  nameOf,
  type PyAny,
  type Python,
  type Signature,
  type Signatures,
  SLOTS,
  type SlotFunction,
  type SlotName,
  sizeToC,
  slotAddress,
} from "../../objects";
import type { Passed } from "../calls";
import type { HpyRuntime } from "../runtime";
import { referents } from "./teardown";

type Adapters = { readonly [S in Signature]?: (hpy: HpyRuntime, target: Address) => Signatures[S] };

const forObject =
  (hpy: HpyRuntime, target: Address) =>
  (_: Python, ...passed: Passed[]): Task<PyAny> =>
    hpy.calls.forObject(target, passed);

const forTruth = (hpy: HpyRuntime, target: Address) =>
  function* (_: Python, ...passed: Passed[]): Task<boolean> {
    return (yield* hpy.calls.forInteger(target, passed)) > 0n;
  };

export function* forStatus(hpy: HpyRuntime, target: Address, passed: readonly Passed[]): Task<void> {
  yield* hpy.calls.forInteger(target, passed);
}

function withKeywordDict(py: Python, args: readonly PyAny[], kwargs: Keywords | undefined): Passed[] {
  return [args, args.length, kwargs?.size ? keywordsToDict(py, kwargs) : undefined];
}

/** An `HPy_buffer` is laid out as a `Py_buffer` is, with a handle for its `obj`. It lasts for one call. */
function* withBuffer(py: Python, body: (buffer: Address, size: number, owner: Address) => Task<void>): Task<void> {
  const size = py.layout.sizeOf("HPy_buffer");
  const buffer = py.memory.allocate(size, "runtime", "the `HPy_buffer`", false);
  try {
    yield* body(buffer, size, buffer + py.layout.offset("HPy_buffer", "obj"));
  } finally {
    py.memory.free(buffer);
  }
}

function getBuffer(hpy: HpyRuntime, target: Address, self: PyAny, view: BufferView, flags: number): Task<void> {
  const { py, calls, handles } = hpy;
  view.set("obj", 0);
  return withBuffer(py, (buffer, size, ownerAt) =>
    calls.run(target, [self, buffer, flags], "function", (status, call) => {
      if (status < 0n) throw calls.failure(call);
      const handle = py.memory.readPointer(ownerAt);
      const owner = handle === 0 ? undefined : py.steal(handles.take(handle, call.name));
      py.memory.copy(view.address, buffer, size);
      view.set("obj", owner?.address ?? 0);
    }),
  );
}

function releaseBuffer(hpy: HpyRuntime, target: Address, self: PyAny, view: BufferView): Task<void> {
  const { py, calls, handles } = hpy;
  return withBuffer(py, function* (buffer, size, ownerAt) {
    const { owner } = view;
    py.memory.copy(buffer, view.address, size);
    py.memory.writePointer(ownerAt, owner ? handles.open(owner, "HPy_bf_releasebuffer") : 0);
    yield* calls.run(target, [self, buffer], "function", (_, call) =>
      handles.close(py.memory.readPointer(ownerAt), call.name),
    );
  });
}

const ADAPTERS: Adapters = {
  unary: forObject,
  binary: forObject,
  operator: forObject,
  power: forObject,
  inquiry: forTruth,
  contains: forTruth,
  item: (hpy, target) => (_, self, index) => hpy.calls.forObject(target, [self, sizeToC(index)]),
  setItem: (hpy, target) => (_, self, index, value) => forStatus(hpy, target, [self, sizeToC(index), value]),
  assign: (hpy, target) => (_, self, key, value) => forStatus(hpy, target, [self, key, value]),
  compare: (hpy, target) => (_, self, other, op) => hpy.calls.forObject(target, [self, other, COMPARE_OPS.indexOf(op)]),
  hash: (hpy, target) => (_, self) => hpy.calls.forInteger(target, [self], "minus-one"),
  length: (hpy, target) =>
    function* (_, self) {
      return Number(yield* hpy.calls.forInteger(target, [self]));
    },
  construct: (hpy, target) => (py, type, args, kwargs) =>
    hpy.calls.forObject(target, [type, ...withKeywordDict(py, args, kwargs)]),
  init: (hpy, target) => (py, self, args, kwargs) =>
    forStatus(hpy, target, [self, ...withKeywordDict(py, args, kwargs)]),
  destructor: (hpy, target) => (_, self) => hpy.calls.run(target, [self], "finalize", () => undefined),
  traverse: (hpy, target) => (_, self) => referents(hpy, target, self),
  getBuffer: (hpy, target) => (_, self, view, flags) => getBuffer(hpy, target, self, view, flags),
  releaseBuffer: (hpy, target) => (_, self, view) => releaseBuffer(hpy, target, self, view),
};

/** What goes in the slot `name` for an HPy function. Undefined if HPy has no such slot. */
export function adaptSlot(hpy: HpyRuntime, name: SlotName, target: Address): Address | undefined {
  const [signature] = SLOTS[name];
  const adapt = ADAPTERS[signature];
  if (!adapt) return undefined;
  const label = `${nameOf(hpy.py, target)} trampoline`;
  return hpy.types.slotFor(`${signature} ${target}`, () =>
    slotAddress(hpy.py, name, label, adapt(hpy, target) as SlotFunction<SlotName>),
  );
}
