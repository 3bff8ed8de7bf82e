// Between JavaScript values and Python objects.
import type { Task } from "../../machine";
import * as objects from "..";

/** What `extract` gives. An `int` is a bigint and a `float` a number; a tuple or list is an array. */
export type Extracted =
  null | boolean | bigint | number | string | Uint8Array | Extracted[] | Map<Extracted, Extracted>;

/** `resolve` gives the object behind a reference, and undefined for anything else. */
export function* toObject(
  py: objects.Python,
  value: unknown,
  resolve: (value: unknown) => objects.PyAny | undefined,
): Task<objects.PyAny> {
  if (value === null) return py.None;
  if (typeof value === "boolean") return py.bool(value);
  if (typeof value === "bigint") return py.int(value);
  if (typeof value === "number")
    return Number.isSafeInteger(value) && !Object.is(value, -0) ? py.int(value) : py.float(value);
  if (typeof value === "string") return py.str(value);
  if (value instanceof Uint8Array) return py.bytes(value);
  const inner = (part: unknown): Task<objects.PyAny> =>
    objects.guarded(py, "while converting a value", () => toObject(py, part, resolve));
  if (Array.isArray(value)) {
    const list = py.list();
    for (const item of value) list.append(yield* inner(item));
    return list;
  }
  if (value instanceof Map) {
    const dict = py.dict();
    for (const [key, item] of value) yield* dict.set(yield* inner(key), yield* inner(item));
    return dict;
  }
  const object = resolve(value);
  if (!object) throw py.error("TypeError", `a JavaScript ${typeof value} has no Python form`);
  return py.hold(object);
}

export function* toValue(object: objects.PyAny): Task<Extracted> {
  const { py } = object;
  if (object === py.None) return null;
  if (object instanceof objects.PyInt) return object.type === py.types.bool ? object.value !== 0n : object.value;
  if (object instanceof objects.PyFloat) return object.value;
  if (object instanceof objects.PyStr) return object.text;
  if (object instanceof objects.PyBytes) return object.bytes();
  const inner = (part: objects.PyAny): Task<Extracted> =>
    objects.guarded(py, "while extracting a value", () => toValue(part));
  if (object instanceof objects.PySequence) {
    const items: Extracted[] = [];
    for (const item of object.items()) items.push(yield* inner(item));
    return items;
  }
  if (object instanceof objects.PyDict) {
    const entries = new Map<Extracted, Extracted>();
    for (const [key, value] of object.entries()) entries.set(yield* inner(key), yield* inner(value));
    return entries;
  }
  throw py.error("TypeError", `a '${object.typeName}' object has no JavaScript form`);
}
