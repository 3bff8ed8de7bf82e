import type { Task } from "../../machine/task";
import { wrongResult } from "../errors";
import type { Borrowed, Bound, Maybe, PyAny } from "../object";
import { PyStr } from "../storage/str";
import { callSpecial, descending } from "./call";

export function addressText(object: Borrowed): string {
  return `0x${object.address.toString(16)}`;
}

function* convert(object: PyAny, slotName: "tp_repr" | "tp_str"): Task<Bound<PyStr>> {
  const { py, type } = object;
  const slot = type.slot(slotName) ?? type.slot("tp_repr");
  if (!slot) return py.str(`<${type.name} object at ${addressText(object)}>`);
  const kind = slotName.slice(3);
  const result = yield* descending(py, `while getting the ${kind} of an object`, () => slot(py, object));
  const text = result.downcast(PyStr);
  if (!text)
    throw wrongResult(
      object,
      `__${kind}__`,
      "a str",
      result,
      `__${kind}__ returned non-string (type ${result.typeName})`,
    );
  return text;
}

export function repr(object: Borrowed): Task<Bound<PyStr>> {
  return convert(object, "tp_repr");
}

export function* str(object: Borrowed): Task<Bound<PyStr>> {
  const { py } = object;
  return object instanceof PyStr && object.type === py.types.str ? py.hold(object) : yield* convert(object, "tp_str");
}

function* textOf(task: Task<PyStr>): Task<string> {
  return (yield* task).text;
}

export function reprText(object: Borrowed): Task<string> {
  return object.py.scope(() => textOf(repr(object)));
}

export function strText(object: Borrowed): Task<string> {
  return object.py.scope(() => textOf(str(object)));
}

export function* format(object: Borrowed, spec: string | Borrowed<PyStr> = ""): Task<Bound<PyStr>> {
  const { py, type } = object;
  if (spec === "" && (type === py.types.str || type === py.types.int)) return yield* str(object);
  const result = yield* callSpecial(object, "__format__", [typeof spec === "string" ? py.str(spec) : spec]);
  if (!result) throw py.error("TypeError", `Type ${type.name} doesn't define __format__`);
  const text = result.downcast(PyStr);
  if (!text) throw py.error("TypeError", `__format__ must return a str, not ${result.typeName}`);
  return text;
}

/** The repr of a container, or `again` if it is met inside itself. */
export function* containerRepr(container: Borrowed, again: string, body: () => Maybe<string>): Task<Bound<PyStr>> {
  const { py } = container;
  const { printing } = py.thread;
  if (printing.has(container)) return py.str(again);
  printing.add(container);
  try {
    return py.str(yield* py.scope(body));
  } finally {
    printing.delete(container);
  }
}

/** The reprs of some objects, between commas. */
export function* joinReprs(items: readonly Borrowed[]): Task<string> {
  const parts: string[] = [];
  for (const item of items) item.py.hold(item);
  for (const item of items) parts.push(yield* reprText(item));
  return parts.join(", ");
}
