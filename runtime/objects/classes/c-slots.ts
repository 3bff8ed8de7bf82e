// Slots across the C boundary, both ways: a TypeScript slot gets an address, and a function pointer becomes a slot.
import type { HostFunction } from "../../machine/contract";
import { callPointer, type Task } from "../../machine/task";
import type { Address, CValue } from "../../machine/value";
import { boundary, fromC, pendingError, reattach, resultFromC, statusFromC, toC } from "../boundary";
import { type Maybe, type PyAny, settle } from "../object";
import { attributeName } from "../protocols/attribute";
import { BufferView } from "../protocols/buffer";
import { keywordsOf, keywordsToDict } from "../protocols/call";
import { sizeToC } from "../protocols/number";
import type { Python } from "../python";
import { PyDict } from "../storage/dict";
import { PyTuple } from "../storage/sequence";
import type { PyStr } from "../storage/str";
import {
  type Arguments,
  COMPARE_OPS,
  type CompareOp,
  type Keywords,
  type Referents,
  type Signature,
  type Signatures,
  SLOTS,
  type SlotFunction,
  type SlotName,
} from "./slots";

/** How one argument is written for C, and read from it. */
interface ArgumentCodec<T = never> {
  encode(py: Python, value: T): CValue;
  decode(py: Python, value: number): unknown;
}

interface ResultCodec<T = never> {
  readonly error: number | undefined;
  encode(value: T): CValue | undefined;
  decode(py: Python, value: number | bigint, from: Address): unknown;
}

const OBJECT: ArgumentCodec<PyAny> = { encode: (_py, object) => object.address, decode: (py, at) => py.objectAt(at) };
const TYPE: ArgumentCodec<PyAny> = { ...OBJECT, decode: (py, at) => py.typeAt(at) };
const NAME: ArgumentCodec<PyAny> = { ...OBJECT, decode: (py, at) => attributeName(py, py.objectAt(at)) };
const OPTIONAL: ArgumentCodec<PyAny | undefined> = {
  encode: (_py, object) => object?.address ?? 0,
  decode: (py, at) => py.optionalAt(at),
};
const C_NAME: ArgumentCodec<PyStr> = {
  encode: (py, name) => py.cString(name.text),
  decode: (py, at) => py.str(py.readText(at)),
};
const NUMBER: ArgumentCodec<number> = { encode: (_py, value) => value, decode: (_py, value) => value };
const SIZE: ArgumentCodec<number> = { ...NUMBER, encode: (_py, value) => sizeToC(value) };
const OP: ArgumentCodec<CompareOp> = {
  encode: (_py, op) => COMPARE_OPS.indexOf(op),
  decode: (_py, op) => COMPARE_OPS[op],
};
const VIEW: ArgumentCodec<BufferView> = {
  encode: (_py, view) => view.address,
  decode: (py, at) => new BufferView(py, at),
};
const ARGS: ArgumentCodec<Arguments> = {
  encode: (py, args) => py.tuple(args).address,
  decode: (py, at) => py.optionalAt(at)?.downcast(PyTuple)?.items() ?? [],
};
const KWARGS: ArgumentCodec<Keywords | undefined> = {
  encode: (py, kwargs) => (kwargs?.size ? keywordsToDict(py, kwargs).address : 0),
  decode: (py, at) => keywordsOf(py.optionalAt(at)?.downcast(PyDict)),
};

const NEW: ResultCodec<PyAny> = { error: 0, encode: toC, decode: (py, at, from) => resultFromC(py, Number(at), from) };
const NEXT: ResultCodec<PyAny | undefined> = {
  error: 0,
  encode: (item) => (item ? toC(item) : 0),
  decode(py, at, from) {
    if (Number(at) !== 0) return fromC(py, Number(at), from);
    if (py.thread.pending) throw pendingError(py, from);
    return undefined;
  },
};
const STATUS: ResultCodec = {
  error: -1,
  encode: () => 0,
  decode: (py, n, from) => void statusFromC(py, Number(n), from),
};
const TRUTH: ResultCodec<boolean> = {
  error: -1,
  encode: Number,
  decode: (py, n, from) => statusFromC(py, Number(n), from) > 0,
};
const LENGTH: ResultCodec<number> = {
  error: -1,
  encode: sizeToC,
  decode: (py, n, from) => statusFromC(py, Number(n), from),
};
const HASH: ResultCodec<bigint> = {
  error: -1,
  encode: (hash) => hash,
  decode(py, value, from) {
    const hash = BigInt.asIntN(64, BigInt(value));
    if (hash === -1n) throw pendingError(py, from);
    return hash;
  },
};
/** `tp_clear` returns an int that nobody reads, so it shares this with the slots that return nothing. */
const NOTHING: ResultCodec = { error: 0, encode: () => 0, decode: () => undefined };

type Wire = readonly [result: ResultCodec, ...parameters: ArgumentCodec[]];

const WIRES: Readonly<Record<Exclude<Signature, "traverse">, Wire>> = {
  unary: [NEW, OBJECT],
  binary: [NEW, OBJECT, OBJECT],
  operator: [NEW, OBJECT, OBJECT],
  power: [NEW, OBJECT, OBJECT, OBJECT],
  inquiry: [TRUTH, OBJECT],
  length: [LENGTH, OBJECT],
  hash: [HASH, OBJECT],
  item: [NEW, OBJECT, SIZE],
  setItem: [STATUS, OBJECT, SIZE, OPTIONAL],
  contains: [TRUTH, OBJECT, OBJECT],
  assign: [STATUS, OBJECT, OBJECT, OPTIONAL],
  compare: [NEW, OBJECT, OBJECT, OP],
  getAttr: [NEW, OBJECT, NAME],
  setAttr: [STATUS, OBJECT, NAME, OPTIONAL],
  getAttrString: [NEW, OBJECT, C_NAME],
  setAttrString: [STATUS, OBJECT, C_NAME, OPTIONAL],
  descriptorGet: [NEW, OBJECT, OPTIONAL, OPTIONAL],
  next: [NEXT, OBJECT],
  call: [NEW, OBJECT, ARGS, KWARGS],
  init: [STATUS, OBJECT, ARGS, KWARGS],
  construct: [NEW, TYPE, ARGS, KWARGS],
  alloc: [NEW, TYPE, SIZE],
  free: [NOTHING, NUMBER],
  destructor: [NOTHING, OBJECT],
  getBuffer: [STATUS, OBJECT, VIEW, NUMBER],
  releaseBuffer: [NOTHING, OBJECT, VIEW],
};

type AnySlot = (py: Python, ...values: unknown[]) => Maybe<unknown>;

/** What one run knows of the functions in slots. */
export class SlotRegistry {
  readonly addresses = new Map<unknown, Address>();
  readonly functions = new Map<Address, { readonly signature: Signature; readonly slot: unknown }>();
  readonly hostFunctions = new Map<string, HostFunction>();
  readonly namesById = new Map<number, string>();
  /** The slots that only call a special method. */
  readonly dispatchers = new Set<Address>();
  /** The traversals in progress. The `arg` that C passes back to `visit` is a key here. */
  readonly traversals = new Map<number, PyAny[]>();
  lastTraversal = 0;
}

/** The address through which C calls a TypeScript slot. One function always has one address. */
export function slotAddress<N extends SlotName, S extends PyAny>(
  py: Python,
  name: N,
  label: string,
  slot: SlotFunction<N, S>,
): Address {
  const { addresses, functions, hostFunctions } = py.slots;
  const known = addresses.get(slot);
  if (known !== undefined) return known;
  const signature: Signature = SLOTS[name][0];
  const unique = hostFunctions.has(label) ? `${label}#${hostFunctions.size}` : label;
  const host =
    signature === "traverse"
      ? hostTraverse(py, slot as Signatures["traverse"])
      : hostSlot(py, WIRES[signature], slot as AnySlot);
  const address = py.machine.hostFunction(unique, host);
  hostFunctions.set(unique, host);
  addresses.set(slot, address);
  functions.set(address, { signature, slot });
  return address;
}

/** The function at an address as a slot: itself if it is TypeScript, else a call through the machine. */
export function slotAt<N extends SlotName>(py: Python, name: N, address: Address): SlotFunction<N> {
  const signature: Signature = SLOTS[name][0];
  const known = py.slots.functions.get(address);
  if (known?.signature === signature) return known.slot as SlotFunction<N>;
  const slot: AnySlot =
    signature === "traverse"
      ? (_py, self) => traverseInC(py, address, self as PyAny)
      : (_py, ...values) => callInC(py, address, WIRES[signature], values);
  if (!known) py.slots.functions.set(address, { signature, slot });
  return slot as SlotFunction<N>;
}

function* callInC(
  py: Python,
  address: Address,
  [result, ...parameters]: Wire,
  values: readonly unknown[],
): Task<unknown> {
  const encoded = parameters.map((codec, i) => codec.encode(py, values[i] as never));
  const { attached } = py.thread;
  const returned = yield* callPointer(address, ...encoded);
  if (attached && !py.thread.attached) yield* reattach(py, address);
  return result.decode(py, returned === undefined || returned instanceof Uint8Array ? 0 : returned, address);
}

function hostSlot(py: Python, wire: Wire, slot: AnySlot): HostFunction {
  return (call) => boundary(py, wire[0].error, () => callForC(py, wire, slot, call.arguments));
}

function* callForC(
  py: Python,
  [result, ...parameters]: Wire,
  slot: AnySlot,
  values: readonly CValue[],
): Task<CValue | undefined> {
  const decoded = parameters.map((codec, i) => codec.decode(py, Number(values[i] ?? 0)));
  return result.encode((yield* settle(slot(py, ...decoded))) as never);
}

function hostTraverse(py: Python, slot: Signatures["traverse"]): HostFunction {
  return (call) => traverseForC(py, slot, call.arguments);
}

function* traverseForC(
  py: Python,
  slot: Signatures["traverse"],
  [self = 0, visit = 0, arg = 0]: readonly CValue[],
): Task<number> {
  for (const referent of yield* settle(slot(py, py.objectAt(Number(self))))) {
    const stop = Number((yield* callPointer(Number(visit), referent.address, arg)) ?? 0);
    if (stop !== 0) return stop;
  }
  return 0;
}

function* traverseInC(py: Python, address: Address, self: PyAny): Task<Referents> {
  const { traversals } = py.slots;
  const visit = py.machine.hostFunction("visit", ({ arguments: [object, key] }) => {
    traversals.get(Number(key))?.push(py.objectAt(Number(object)));
    return 0;
  });
  const key = ++py.slots.lastTraversal;
  const referents: PyAny[] = [];
  traversals.set(key, referents);
  yield* callPointer(address, self.address, visit, key);
  traversals.delete(key);
  return referents;
}
