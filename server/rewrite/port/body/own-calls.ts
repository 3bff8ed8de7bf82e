import {
  type Call,
  calleeOf,
  descendants,
  type Expression,
  type FunctionDefinition,
  type Node,
  textOf,
  typeText,
} from "../../../../runtime/c";
import { isContextPointer, isObjectPointer } from "../../../model";
import { refuse } from "../../refusal";
import { legacyCall } from "./bridges";
import { joined } from "./calls";
import { code, handle, pointer, signedCount } from "./expressions";
import { instanceRecord, involvesObjects, isNull, nameCalled, placeAt, variableIn } from "./objects";
import { keyOf } from "./pointers";
import type { Translation } from "./translation";

export function ownCall(t: Translation, call: Call, callee: FunctionDefinition): string | undefined {
  const signature = t.batch.signatures.get(callee);
  if (!signature && !involvesObjects(callee.type)) return undefined;
  const { name } = callee.symbol;
  const contract = signature ? undefined : t.batch.contracts.get(name);
  if (contract) return legacyCall(t, call, callee, contract);
  const texts = call.arguments.map((argument, position): string | undefined => {
    const parameter = callee.parameters[position];
    const role = signature?.roles[position] ?? "native";
    const given = variableIn(argument);
    if (role === "dropped") return undefined;
    if (role === "output") return outputArgument(t, argument);
    if (role === "handle") {
      if (t.roleOf(given) === "names") refuse(`it passes its keywords to \`${name}\`, which wants a dict`);
      return handle(t, argument);
    }
    if (role === "native" || role === "count") {
      if (!parameter || !instanceRecord(parameter.type) || isNull(argument)) return code(t, argument);
      return pointer(t, argument).replace(/^\((\(.*|&.*)\)$/s, "$1");
    }
    if (role === "names" && isNull(argument)) return "HPy_NULL";
    if (role === "vector" && isNull(argument)) return "NULL, 0";
    if (!given || t.roleOf(given) !== role) refuse(`it calls \`${name}\` with arguments that are not its own`);
    return role === "vector" ? `${given.name}, ${t.count}` : given.name;
  });
  const wanted = signature?.shim?.definition.parameters.slice(1) ?? [];
  const passed = (signature?.roles ?? []).filter(
    (role, at) => role !== "dropped" && !isContextPointer(callee.parameters[at]?.type ?? call.type),
  );
  const missing = wanted
    .slice(passed.length + (passed.includes("vector") ? 1 : 0))
    .map(({ type }) => (typeText(type) === "HPy" ? "HPy_NULL" : "0"));
  const addsContext = signature !== undefined && !callee.parameters.some(({ type }) => isContextPointer(type));
  return joined(t, call, name, [...texts, ...missing], addsContext);
}

/** Undefined unless the call goes through a pointer that is being ported. */
export function pointerCall(t: Translation, call: Call): string | undefined {
  const { callee } = call;
  const pointer = callee.kind === "dereference" ? callee.operand : callee;
  const family = t.batch.families.find(({ key, callers }) => key === keyOf(callee.type) && callers.has(t.fn));
  if (calleeOf(call) || !family || involvesObjects(pointer.type)) return undefined;
  const type = pointer.type.kind === "pointer" ? pointer.type.target : undefined;
  const texts = call.arguments.map((argument, position) =>
    type?.kind === "function" && isObjectPointer(type.parameters[position]?.type ?? type)
      ? handle(t, argument)
      : code(t, argument),
  );
  return t.call(callee === pointer ? code(t, pointer) : `(*${code(t, pointer)})`, ...texts);
}

/** The callee always writes it, so it may hold nothing that must survive the call. */
function outputArgument(t: Translation, argument: Expression): string {
  const variable = variableIn(placeAt(argument));
  const isSet = (node: Node): boolean => {
    const stored =
      node.kind === "assignment" && variableIn(node.target) === variable
        ? node.value
        : node.kind === "declaration"
          ? node.declarators.find(({ symbol }) => symbol === variable)?.initializer
          : undefined;
    return stored !== undefined && stored.kind !== "list" && !isNull(stored);
  };
  const nodes = descendants(t.fn.body);
  if (!variable || t.forms.get(variable)?.kind !== "handle" || nodes.slice(0, nodes.indexOf(argument)).some(isSet))
    refuse(`\`${textOf(argument)}\` is not the address of an empty local`);
  return `&${variable.name}`;
}

/** Calls that look at the function's own arguments, which are no longer a tuple and a dict. */
export function argumentsCall(t: Translation, call: Call): string | undefined {
  const name = nameCalled(call);
  const [first, second, third] = call.arguments;
  const roles = [first, second, third].map((argument) => t.roleOf(variableIn(argument)));
  const [own, given, keywords] = [first, second, third].map((argument) => variableIn(argument)?.name ?? "");
  if (roles[0] === "vector" && /^Py(Tuple|Object|Sequence)_(GET_SIZE|Size)$/.test(name))
    return signedCount(t, call, t.count);
  if (roles[0] === "names" && /^Py(Dict|Object)_(GET_SIZE|Size)$/.test(name)) return t.call("HPy_Length", own ?? "");
  if (
    first &&
    roles[1] === "vector" &&
    /^PyObject_Call(Object)?$/.test(name) &&
    (!third || isNull(third) || roles[2] === "names")
  )
    return t.call("HPy_Call", handle(t, first), given ?? "", t.count, keywords || "HPy_NULL");
  const array = variableIn(second);
  const isArray = array && (roles[1] === "array" || (array.type.kind === "array" && array.storage === "automatic"));
  const [, , , names] = call.arguments;
  if (first && second && third && names && /^PyObject_Vectorcall(Method)?$/.test(name) && (isArray || isNull(second))) {
    const count = code(t, third).replace(/\s*\|\s*PY_VECTORCALL_ARGUMENTS_OFFSET/, "");
    return t.call(
      name.endsWith("Method") ? "HPy_CallMethod" : "HPy_Call",
      handle(t, first),
      array?.name ?? "NULL",
      count,
      handle(t, names),
    );
  }
  return undefined;
}
