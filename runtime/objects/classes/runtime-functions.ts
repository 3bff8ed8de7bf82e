// The API functions that the runtime itself puts in slots. C compares slots with them, so each has one address.
import type { HostFunction } from "../../machine/contract";
import type { Address } from "../../machine/value";
import type { Bound, PyAny } from "../object";
import { genericGetSlot, genericSetSlot } from "../protocols/attribute";
import { hashNotImplemented } from "../protocols/compare";
import type { Python } from "../python";
import type { PyType } from "../storage/type";
import { slotAddress } from "./c-slots";
import type { SlotFunction, SlotName } from "./slots";

export function genericAlloc(type: PyType, items: number = 0): Bound {
  return type.py.heap.allocate(type, items);
}

export function allocSlot(_py: Python, type: PyType, items: number): PyAny {
  return genericAlloc(type, items);
}

/** Allocates through the type's own `tp_alloc`. */
export const genericNew: SlotFunction<"tp_new"> = (py, type) => (type.slot("tp_alloc") ?? allocSlot)(py, type, 0);

export function objectFree(py: Python, address: Address): void {
  py.heap.free(address, "PyObject_Free");
}

export function gcFree(py: Python, address: Address): void {
  py.heap.free(address, "PyObject_GC_Del");
}

export function selfIter(_py: Python, self: PyAny): PyAny {
  return self;
}

function installer<N extends SlotName>(slot: N, body: () => SlotFunction<N>): (py: Python, name: string) => Address {
  return (py, name) => slotAddress(py, slot, name, body());
}

const INSTALLERS: Readonly<Record<string, (py: Python, name: string) => Address>> = {
  PyType_GenericAlloc: installer("tp_alloc", () => allocSlot),
  PyType_GenericNew: installer("tp_new", () => genericNew),
  PyObject_Free: installer("tp_free", () => objectFree),
  PyObject_GC_Del: installer("tp_free", () => gcFree),
  PyObject_GenericGetAttr: installer("tp_getattro", () => genericGetSlot),
  PyObject_GenericSetAttr: installer("tp_setattro", () => genericSetSlot),
  PyObject_HashNotImplemented: installer("tp_hash", () => hashNotImplemented),
  PyObject_SelfIter: installer("tp_iter", () => selfIter),
};

export const RUNTIME_FUNCTIONS: readonly string[] = Object.keys(INSTALLERS);

export function installRuntimeFunctions(py: Python): void {
  for (const [name, install] of Object.entries(INSTALLERS)) install(py, name);
}

export function runtimeFunction(py: Python, name: string): HostFunction | undefined {
  return Object.hasOwn(INSTALLERS, name) ? py.slots.hostFunctions.get(name) : undefined;
}
