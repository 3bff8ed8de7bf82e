// Reference counts and the object header.
import { type Address, nested, type Task } from "../../machine";
import { decrefFromC, increfFromC, type PyAny, type Python } from "../../objects";
import { nullArgument, OBJECT, OPTIONAL, POINTER, VALUE, WIDE } from "../parameters";
import { type Caller, leaf, named, type Shim, type Shims, shim } from "../shim";

function release({ py }: Caller, address: Address): Task<void> | undefined {
  return address === 0 ? undefined : decrefFromC(py, address);
}

/** The new value stays C's own, so it is only moved. */
function replace(caller: Caller, location: Address, value: Address): Task<void> | undefined {
  const { memory } = caller.py;
  const old = memory.readPointer(location);
  if (old === 0 && caller.name === "Py_SETREF") throw nullArgument(caller, "the reference to release");
  memory.writePointer(location, value);
  return release(caller, old);
}

function sameAs(singleton: (py: Python) => PyAny): Shim {
  return leaf([VALUE], ({ py }, address) => address === singleton(py).address);
}

/** In the order of `Py_CONSTANT_*`. */
const CONSTANTS: readonly ((py: Python) => PyAny)[] = [
  (py) => py.None,
  (py) => py.False,
  (py) => py.True,
  (py) => py.Ellipsis,
  (py) => py.NotImplemented,
  (py) => py.int(0),
  (py) => py.int(1),
  (py) => py.str(""),
  (py) => py.bytes(new Uint8Array()),
  (py) => py.emptyTuple,
];

export const REFERENCES: Shims = {
  Py_INCREF: leaf([POINTER], ({ py }, address) => increfFromC(py, address)),
  ...named(
    "Py_XINCREF Py_IncRef",
    leaf([VALUE], ({ py }, address) => (address === 0 ? undefined : increfFromC(py, address))),
  ),
  Py_DECREF: leaf([POINTER], release),
  ...named("Py_XDECREF Py_DecRef", leaf([VALUE], release)),
  Py_CLEAR: leaf([POINTER], (caller, location) => replace(caller, location, 0)),
  ...named("Py_SETREF Py_XSETREF", { ...leaf([POINTER, VALUE], replace), keepsStolen: true }),
  Py_NewRef: leaf([OBJECT], (_, object) => object),
  Py_XNewRef: leaf([OPTIONAL], (_, object) => object),
  _Py_Dealloc: leaf([OBJECT], ({ py }, object) => nested(py.heap.deallocate(object))),
  _Py_NewReference: leaf([OBJECT], ({ py }, object) => {
    object.refcount = 0;
    increfFromC(py, object.address);
  }),

  Py_REFCNT: leaf([OBJECT], (_, object) => object.refcount),
  Py_SET_REFCNT: leaf([OBJECT, VALUE], (_, object, count) => {
    if (!object.immortal) object.refcount = count;
  }),
  Py_TYPE: leaf([POINTER], ({ py }, address) => py.memory.readPointer(address + py.layout.type)),
  Py_IS_TYPE: leaf(
    [POINTER, VALUE],
    ({ py }, address, type) => py.memory.readPointer(address + py.layout.type) === type,
  ),
  Py_SET_TYPE: leaf([POINTER, VALUE], ({ py }, address, type) =>
    py.memory.writePointer(address + py.layout.type, type),
  ),
  Py_SIZE: leaf([POINTER], ({ py }, address) => py.memory.readBigInt(address + py.layout.size, true)),
  Py_SET_SIZE: leaf([POINTER, WIDE], ({ py }, address, size) => py.memory.writeInt(address + py.layout.size, 8, size)),
  ...named(
    "_Py_IsImmortal PyUnstable_IsImmortal",
    leaf([OBJECT], (_, object) => object.immortal),
  ),
  PyUnstable_Object_IsUniquelyReferenced: leaf([OBJECT], (_, object) => object.refcount === 1),
  PyUnstable_EnableTryIncRef: leaf([OBJECT], () => undefined),
  PyUnstable_TryIncRef: leaf([OBJECT], ({ py }, object) => {
    if (object.refcount > 0) increfFromC(py, object.address);
    return object.refcount > 0;
  }),

  Py_Is: leaf([VALUE, VALUE], (_, left, right) => left === right),
  Py_IsNone: sameAs((py) => py.None),
  Py_IsTrue: sameAs((py) => py.True),
  Py_IsFalse: sameAs((py) => py.False),
  ...named(
    "Py_GetConstant Py_GetConstantBorrowed",
    shim([VALUE], ({ py }, id) => {
      const constant = CONSTANTS[id];
      if (!constant) throw py.error("SystemError", "bad argument to internal function");
      return constant(py);
    }),
  ),
};
