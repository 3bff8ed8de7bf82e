// What the C API's objects look like in the tree.
import { apiFacts } from "../../../../runtime/api";
import {
  type Call,
  type CType,
  calleeOf,
  type Expression,
  type FunctionDefinition,
  isNullConstant,
  type Node,
  pointee,
  producerOf,
  type RecordDefinition,
  type Variable,
  withoutCasts,
} from "../../../../runtime/c";
import { isObjectPointer, recordOf } from "../../../model";

/** The user's struct that a pointer to an instance points to. */
export function instanceRecord(type: CType): RecordDefinition | undefined {
  const record = isObjectPointer(type) ? recordOf(pointee(type)) : undefined;
  return record?.builtin ? undefined : record;
}

/** `PyObject *`, `PyTypeObject *` and the like. */
export function isPlainObject(type: CType): boolean {
  return isObjectPointer(type) && !instanceRecord(type);
}

/** A node that fails a test for it may be of the same kind, so the test may narrow one way only. */
type Tested<T> = T & { readonly tested: true };

export function isObject(node: Node): node is Tested<Expression> {
  return "type" in node && node.kind !== "list" && node.kind !== "function" && isObjectPointer(node.type);
}

/** Whether the type is an object pointer, or points to, holds or takes one. */
export function involvesObjects(type: CType): boolean {
  if (isObjectPointer(type)) return true;
  // A function pointer of the author's is only an address until it is called.
  if (
    type.kind === "pointer" &&
    type.target.kind === "function" &&
    type.target.parameterList?.first.spelling.file.builtin === false
  )
    return false;
  if (type.kind === "function") return [type.result, ...type.parameters.map((each) => each.type)].some(involvesObjects);
  const inner = type.kind === "array" ? type.element : type.kind === "pointer" ? type.target : undefined;
  return inner !== undefined && involvesObjects(inner);
}

export function isNull(expression: Expression): boolean {
  return isNullConstant(withoutCasts(expression));
}

export function nameCalled(node: Node | undefined): string {
  return (node?.kind === "call" && calleeOf(node)?.name) || "";
}

/** The author's stand-in for a function that a newer Python has. Calls of it are calls of the C API. */
export function isBackport({ symbol }: FunctionDefinition): boolean {
  const facts = apiFacts(symbol.name);
  return facts?.family === "capi" && facts.listed;
}

export function isCallOf(node: Node | undefined, pattern: RegExp): node is Tested<Call> {
  return pattern.test(nameCalled(node));
}

export function variableIn(node: Node | undefined): Variable | undefined {
  const inner = node?.kind === "cast" ? withoutCasts(node) : node;
  return inner?.kind === "name" && inner.symbol.kind === "variable" ? inner.symbol : undefined;
}

/** The user's static variable that points to an object. */
export function globalIn(node: Node | undefined): Variable | undefined {
  const variable = variableIn(node);
  return variable?.storage === "static" && variable.origin === "user" && isObjectPointer(variable.type)
    ? variable
    : undefined;
}

/** An argument without the casts that a built-in macro put round it. */
export function asWritten(argument: Expression): Expression {
  const isAdded = argument.kind === "cast" && producerOf(argument.first)?.macro.builtin && !isNullConstant(argument);
  return isAdded ? asWritten(argument.operand) : argument;
}

/** What `Py_CLEAR`, `Py_SETREF` or a parser is given the address of. */
export function placeAt(argument: Expression | undefined): Expression | undefined {
  const inner = argument && withoutCasts(argument);
  return inner?.kind === "address" ? inner.operand : undefined;
}

export const ACQUIRES = /^Py_(X?INCREF|IncRef)$/;
export const RELEASES = /^Py_(X?DECREF|DecRef)$/;
export const REPLACES = /^Py_(CLEAR|X?SETREF)$/;
export const PARSES = /^PyArg_(ParseTuple|ParseTupleAndKeywords|UnpackTuple)$/;

/** The type that a call makes a zeroed instance of. */
export function allocatedType(value: Expression): Expression | undefined {
  const call = withoutCasts(value);
  if (call.kind !== "call") return undefined;
  const callee = withoutCasts(call.callee);
  const throughSlot = callee.kind === "member" && callee.name === "tp_alloc";
  return throughSlot || /^(_?PyObject_(GC_)?New|PyType_Generic(Alloc|New))$/.test(nameCalled(call))
    ? call.arguments[0]
    : undefined;
}
