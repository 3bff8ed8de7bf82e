import type { Task } from "../../machine/task";
import type { Bound, PyAny } from "../object";
import { PyType } from "../storage/type";
import { useEmbeddedTables } from "./builtin-type";
import { TypeFlag } from "./flags";
import { allocSlot } from "./runtime-functions";

export interface HeapTypeParts {
  readonly metaclass: PyType;
  /** `tp_name`. */
  readonly name: string;
  /** `__name__` and `__qualname__`. */
  readonly shortName: PyAny;
  readonly bases: PyAny;
  readonly base: PyType;
  readonly flags: number;
  readonly memberCount: number;
}

/** A `PyHeapTypeObject` from its metaclass's allocator, not yet ready. */
export function* allocateHeapType(parts: HeapTypeParts): Task<Bound<PyType>> {
  const { metaclass } = parts;
  const { py } = metaclass;
  const alloc = metaclass.slot("tp_alloc") ?? allocSlot;
  const type = (yield* py.scope(() => alloc(py, metaclass, parts.memberCount))).downcast(PyType);
  if (!type) throw py.error("TypeError", `'${metaclass.name}' is not a subtype of type`);
  type.flags = parts.flags | TypeFlag.HEAPTYPE;
  type.name = parts.name;
  useEmbeddedTables(type);
  py.store(type.heapFieldAddress("ht_name"), parts.shortName);
  py.store(type.heapFieldAddress("ht_qualname"), parts.shortName);
  py.store(type.fieldAddress("tp_bases"), parts.bases);
  py.store(type.fieldAddress("tp_base"), parts.base);
  return type;
}
