import { type Address, Fault } from "../../machine";
import { newCapsule, type PyAny, PyCapsule, type Python } from "../../objects";
import { latin1, OPTIONAL, VALUE } from "./parameters";
import { type Caller, leaf, type Shim, type Shims, shim } from "./shim";

/** In the order of `_HPyCapsule_key`. */
const PARTS = ["Pointer", "Name", "Context", "Destructor"] as const;
type Part = (typeof PARTS)[number];

function partAt({ name }: Caller, key: number): Part {
  const part = PARTS[key];
  if (part) return part;
  throw new Fault("undefined-behaviour", `\`${name}\` is given ${key}, which is not a key`);
}

function isNamed(py: Python, capsule: PyCapsule, name: Address): boolean {
  if (name === 0 || capsule.name === 0) return name === capsule.name;
  return latin1(py.memory.readCString(name)) === latin1(py.memory.readCString(capsule.name));
}

/** What CPython calls when the capsule dies, for an `HPyCapsule_Destructor`. */
function destructorFor({ hpy, py }: Caller, definition: Address): Address {
  if (definition === 0) return 0;
  const target = py.memory.readPointer(definition + py.layout.offset("HPyCapsule_Destructor", "impl"));
  if (target === 0) throw py.error("ValueError", "Invalid HPyCapsule destructor");
  return py.machine.hostFunction(`capsule destructor ${target}`, function* ({ arguments: [address] }) {
    const { name, pointer, context } = py.objectAt(Number(address)) as PyCapsule;
    yield* hpy.calls.withoutContext(target, [name, pointer, context], "destructor");
    return undefined;
  });
}

function valid(py: Python, object: PyAny | undefined, operation: string): PyCapsule {
  if (object instanceof PyCapsule) return object;
  throw py.error("ValueError", `PyCapsule_${operation} called with invalid PyCapsule object`);
}

function read({ py }: Caller, object: PyAny | undefined, part: Part, name: Address): Address {
  if (part === "Destructor") throw py.error("ValueError", "Invalid operation: get HPyCapsule_key_Destructor");
  const capsule = valid(py, object, `Get${part}`);
  if (part !== "Pointer") return part === "Name" ? capsule.name : capsule.context;
  if (!isNamed(py, capsule, name)) throw py.error("ValueError", "PyCapsule_GetPointer called with incorrect name");
  return capsule.pointer;
}

function write(caller: Caller, object: PyAny | undefined, part: Part, given: Address): void {
  const { py } = caller;
  if (part === "Pointer" && given === 0) throw py.error("ValueError", "PyCapsule_SetPointer called with null pointer");
  const value = part === "Destructor" ? destructorFor(caller, given) : given;
  valid(py, object, `Set${part}`)[part.toLowerCase() as Lowercase<Part>] = value;
}

const writing = (part: Part): Shim =>
  shim([OPTIONAL, VALUE], (caller, capsule, value) => write(caller, capsule, part, value));

export const CAPSULES: Shims = {
  HPyCapsule_New: shim([VALUE, VALUE, VALUE], (caller, pointer, name, destructor) =>
    newCapsule(caller.py, pointer, name, destructorFor(caller, destructor)),
  ),
  HPyCapsule_IsValid: leaf(
    [OPTIONAL, VALUE],
    ({ py }, object, name) => object instanceof PyCapsule && isNamed(py, object, name),
  ),
  HPyCapsule_Get: shim([OPTIONAL, VALUE, VALUE], (caller, capsule, key, name) =>
    read(caller, capsule, partAt(caller, key), name),
  ),
  HPyCapsule_GetPointer: shim([OPTIONAL, VALUE], (caller, capsule, name) => read(caller, capsule, "Pointer", name)),
  HPyCapsule_GetName: shim([OPTIONAL], (caller, capsule) => read(caller, capsule, "Name", 0)),
  HPyCapsule_GetContext: shim([OPTIONAL], (caller, capsule) => read(caller, capsule, "Context", 0)),
  HPyCapsule_Set: shim([OPTIONAL, VALUE, VALUE], (caller, capsule, key, value) =>
    write(caller, capsule, partAt(caller, key), value),
  ),
  ...Object.fromEntries(PARTS.map((part) => [`HPyCapsule_Set${part}`, writing(part)])),
};
