// Which handle is the object whose struct an lvalue lies in.
import {
  type Call,
  calleeOf,
  type Expression,
  type FunctionDefinition,
  type Initializer,
  pointee,
  textOf,
  type Variable,
  withoutCasts,
} from "../../runtime/c";
import { isGenerated } from "../model";
import { apiCalled, type Bindings, isMember, type Site, variableOf } from "./bindings";
import { isEmptyValue, isHandle, isInstanceStruct } from "./holders";

/** `indirect`: the lvalue is in a struct on the heap that the instance points to, which another may own. */
export type Owner = { readonly indirect?: boolean } & (
  | { readonly kind: "handle"; readonly node: Expression }
  /** The variable that took the result of `HPy_New`. */
  | { readonly kind: "made"; readonly variable: Variable }
  /** The struct came in as this parameter. */
  | { readonly kind: "parameter"; readonly variable: Variable }
  /** Memory that was allocated here, and has no owner yet. */
  | { readonly kind: "fresh" }
  | { readonly kind: "unknown" }
);

const UNKNOWN: readonly Owner[] = [{ kind: "unknown" }];

/** The owners that an lvalue, or what a pointer leads to, may have. */
export function ownersOf(bindings: Bindings, { node, fn }: Site, seen: Set<unknown> = new Set()): readonly Owner[] {
  const of = (inner: Initializer): readonly Owner[] =>
    inner.kind === "list" ? UNKNOWN : ownersOf(bindings, { node: inner, fn }, seen);
  switch (node.kind) {
    case "cast":
    case "address":
    case "dereference":
    case "increment":
      return of(node.operand);
    case "subscript":
      return of(node.array);
    case "binary":
      return of(node.left);
    case "conditional":
      return [...of(node.whenTrue ?? node.condition), ...of(node.whenFalse)];
    case "member": {
      const target = node.type.kind === "pointer" ? node.type.target : undefined;
      if (target && (target.kind !== "record" || isInstanceStruct(bindings.model, target))) return UNKNOWN;
      const indirect = target?.kind === "record" && !target.record.builtin;
      return of(node.object).map((owner) => (indirect ? { ...owner, indirect } : owner));
    }
    case "call":
      return ownersOfResult(bindings, { node, fn }, of);
    case "name": {
      const variable = variableOf(node);
      if (!variable || variable.storage === "static" || variable.type.kind !== "pointer") return UNKNOWN;
      if (seen.has(variable)) return [];
      seen.add(variable);
      const assigned = bindings.valuesOf(variable).flatMap((value) => (isEmptyValue(value.node) ? [] : of(value.node)));
      const passed: readonly Owner[] = variable.storage === "parameter" ? [{ kind: "parameter", variable }] : [];
      return [...passed, ...assigned, ...filledIn(bindings, variable)];
    }
    default:
      return UNKNOWN;
  }
}

function ownersOfResult(
  bindings: Bindings,
  site: Site<Call>,
  of: (node: Expression) => readonly Owner[],
): readonly Owner[] {
  const { node } = site;
  const callee = bindings.definitionCalled(site);
  const handle = node.arguments[1];
  if (handle && /AsStruct/.test(calleeOf(node)?.name ?? "") && (!callee || isGenerated(callee)))
    return [{ kind: "handle", node: handle }];
  if (/(m|c|re)alloc$/i.test(apiCalled(node))) return [{ kind: "fresh" }];
  if (!callee || bindings.model.calls.callsIn(callee).some((inner) => calleeOf(inner.call) === callee.symbol))
    return UNKNOWN;
  // An accessor: its result belongs to whatever it was given. Accessors of accessors are not followed.
  const nested = bindings.model.calls
    .callsIn(callee)
    .map(({ call }) => bindings.definitionCalled({ node: call, fn: callee }))
    .some((inner) => inner && !isGenerated(inner) && pointee(inner.type.result));
  if (nested) return UNKNOWN;
  return bindings
    .resultsOf(callee)
    .filter((result) => !isEmptyValue(result.node))
    .flatMap((result) => ownersOf(bindings, result))
    .flatMap((owner): readonly Owner[] => {
      if (owner.kind === "fresh") return [owner];
      const named = owner.kind === "handle" ? variableOf(owner.node) : owner.kind === "parameter" && owner.variable;
      const argument = named ? node.arguments[callee.parameters.indexOf(named)] : undefined;
      if (!argument) return UNKNOWN;
      const found: readonly Owner[] = owner.kind === "handle" ? [{ kind: "handle", node: argument }] : of(argument);
      return found.map((each) => (owner.indirect ? { ...each, indirect: true } : each));
    });
}

/** The owners that calls give a pointer through its address. */
function filledIn(bindings: Bindings, pointer: Variable): readonly Owner[] {
  return bindings.usesOf(pointer).flatMap(({ node, fn }): readonly Owner[] => {
    const address = bindings.parentOf({ node, fn });
    if (address?.kind !== "address") return [];
    const call = bindings.userOf({ node: address, fn });
    const variable = call && /^_?HPy_New$/.test(apiCalled(call)) ? receiverOf(bindings, { node: call, fn }) : undefined;
    return variable ? [{ kind: "made", variable }] : UNKNOWN;
  });
}

/** The variable that is initialised with the node or assigned it. */
export function receiverOf(bindings: Bindings, site: Parameters<Bindings["parentOf"]>[0]): Variable | undefined {
  const user = bindings.parentOf(site);
  if (user?.kind === "assignment") return user.value === site.node ? variableOf(user.target) : undefined;
  const symbol =
    user?.kind === "declaration" && user.declarators.find((each) => each.initializer === site.node)?.symbol;
  return symbol && symbol.kind === "variable" ? symbol : undefined;
}

/** The API's calls whose result may well be an object that the function has another handle to. */
const OPAQUE_SOURCES = /^(HPy_From(PyObject|VoidP))?$/;

/**
 * What a handle is known by: its variables and the expressions that they came from. Two handles whose identities do not
 * meet are not meant to be one object. Undefined if it may be anything.
 */
export function identityOf(
  bindings: Bindings,
  handle: Initializer | Variable,
  fn: FunctionDefinition,
  found: Set<unknown> = new Set(),
): Set<unknown> | undefined {
  if (handle.kind === "list") return undefined;
  const variable = handle.kind === "variable" ? handle : variableOf(handle);
  if (variable) {
    if (found.has(variable)) return found;
    if (variable.storage === "static") return undefined;
    found.add(variable);
    const values = bindings.valuesOf(variable).filter(({ node }) => !isEmptyValue(node));
    return values.every(({ node }) => identityOf(bindings, node, fn, found)) ? found : undefined;
  }
  if (handle.kind === "variable") return undefined;
  const node = withoutCasts(handle);
  if (node.kind === "call") {
    const name = apiCalled(node);
    if (name === "HPy_Dup" && node.arguments[1]) return identityOf(bindings, node.arguments[1], fn, found);
    if (OPAQUE_SOURCES.test(name) || !isHandle(node.type)) return undefined;
    return found.add(/^_?HPy_New$/.test(name) ? node : textOf(node));
  }
  if (node.kind === "conditional" && node.whenTrue)
    return identityOf(bindings, node.whenTrue, fn, found) && identityOf(bindings, node.whenFalse, fn, found);
  const place = bindings.placeOf(node);
  const isArgument = node.kind === "subscript" && place && !isMember(place) && place.storage === "parameter";
  const isConstant = place && isMember(place) && place.owner.builtin;
  return isArgument || isConstant || isEmptyValue(node) ? found.add(textOf(node)) : undefined;
}
