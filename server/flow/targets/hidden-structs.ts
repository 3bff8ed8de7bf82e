// The structs that the limited API hides, and the static types whose conversion to specs does away with theirs.
import { isHiddenStruct } from "../../../runtime/api";
import { type Node, type RecordDefinition, recordName, type Variable } from "../../../runtime/c";
import { recordOf } from "../../model";
import type { NameUse } from "../api-names";

const TYPE_PARTS = /^(?:PyTypeObject|_typeobject|Py(?:Number|Sequence|Mapping|Async)Methods|PyBufferProcs)$/;

/** A type object that the user's code allocates, or one of its tables of slots. */
export function isStaticTypePart({ type, storage, origin }: Variable): boolean {
  const record = recordOf(type);
  const isPart = record?.builtin && TYPE_PARTS.test(record.typedefName ?? record.tag ?? "");
  return isPart === true && storage === "static" && origin === "user";
}

export function declaresStaticTypePart(node: Node): boolean {
  return (
    node.kind === "declaration" &&
    node.declarators.some(({ symbol }) => symbol.kind === "variable" && isStaticTypePart(symbol))
  );
}

/** A hidden struct that belongs to the interpreter. The others are plain values, which are hidden by name: `Py_complex`. */
export function isOpaque(record: RecordDefinition): boolean {
  return /(?:Object|Reference|Methods|Procs|State)$|^struct _/.test(recordName(record)) && isHiddenStruct(record);
}

export function namesOpaqueStruct({ name, unit }: NameUse): boolean {
  const symbol = unit.lookup(name);
  const record = symbol?.kind === "typedef" ? recordOf(symbol.type) : undefined;
  return record !== undefined && isOpaque(record);
}
