// The types that scenarios define, by the names of their variables in the C API.
import type { TypeDefinition } from "../objects";
import { ITERATOR_TYPES } from "./modules/iterators";
import { CELL } from "./types/cell";
import { CODE } from "./types/code";
import { FRAME } from "./types/frame";
import { FUNCTION } from "./types/function";
import { GENERATOR } from "./types/generator";
import { TRACEBACK } from "./types/traceback";

export function definitionByCName(name: string): TypeDefinition | undefined {
  return new Map<string, TypeDefinition>([
    ["PyCell_Type", CELL],
    ["PyCode_Type", CODE],
    ["PyEnum_Type", ITERATOR_TYPES.enumerate],
    ["PyFilter_Type", ITERATOR_TYPES.filter],
    ["PyFrame_Type", FRAME],
    ["PyFunction_Type", FUNCTION],
    ["PyGen_Type", GENERATOR],
    ["PyMap_Type", ITERATOR_TYPES.map],
    ["PyReversed_Type", ITERATOR_TYPES.reversed],
    ["PyTraceBack_Type", TRACEBACK],
    ["PyZip_Type", ITERATOR_TYPES.zip],
  ]).get(name);
}
