// What HPy lacks stays in the C API, inside a function that is otherwise ported. It keeps the module hybrid.
import { apiFacts } from "../../../../runtime/api";
import {
  type Call,
  type CType,
  calleeOf,
  type Expression,
  type FunctionDefinition,
  isNamed,
  type MemberAccess,
  pointee,
  textOf,
  typeText,
  withoutCasts,
} from "../../../../runtime/c";
import { isObjectPointer } from "../../../model";
import { refuse } from "../../refusal";
import { builtinObject } from "./builtin-objects";
import { joined } from "./calls";
import type { Contract } from "./contracts";
import { code, handle } from "./expressions";
import { asWritten, involvesObjects, isNull, isObject, nameCalled, variableIn } from "./objects";
import { sourceOf, type Translation } from "./translation";

/** These depend on how many references there are, which handles change, or on a life that HPy now manages. */
const NEEDS_EXACT_COUNTS =
  /REFCNT|Unique|Immortal|_GC_|Dealloc|Finalize|ClearWeakRefs|_Init(Var)?$|_NewVar$|_(Free|Del)$|Py_SET_|Unicode_(WriteChar|Fill|CopyCharacters)|(Tuple|List)_S|[Cc]ritical|CRITICAL|[Tt]rash/;

function castTo(type: CType): string {
  return isNamed(pointee(type) ?? type, "PyObject") ? "" : `(${typeText(type)})`;
}

/** A static type of the author's that was not ported. */
export function isStaticType(node: Expression): boolean {
  const inner = withoutCasts(node);
  const variable = inner.kind === "address" ? variableIn(inner.operand) : undefined;
  return variable?.storage === "static" && isNamed(variable.type, "PyTypeObject");
}

/** The object as a borrowed pointer of that type. */
function lent(t: Translation, node: Expression, type: CType): string {
  if (isNull(node) || isStaticType(node) || variableIn(node)?.origin === "builtin") return sourceOf(node);
  if (builtinObject(t, node)) return sourceOf(node);
  return castTo(type) + t.call(t.batch.helpers.lend, handle(t, node));
}

/** The call as it was, on the objects of handles. An object that it gives becomes a new handle. */
export function bridgedCall(t: Translation, call: Call): string {
  const name = nameCalled(call);
  const facts = apiFacts(name);
  if (name === "PyTuple_New")
    refuse("it fills a tuple in a way that no builder can follow, and HPy's tuples never change");
  if (NEEDS_EXACT_COUNTS.test(name)) refuse(`\`${name}\` handles an object's memory or its count, which HPy manages`);
  const parameters = calleeOf(call)?.type.parameters ?? [];
  const isPassable = ({ type }: { readonly type: CType }): boolean => isObjectPointer(type) || !involvesObjects(type);
  const givesObject = isObjectPointer(call.type);
  if (
    !facts?.listed ||
    [facts.stealsOnSuccess, facts.releases, facts.acquires].some(({ length }) => length > 0) ||
    (givesObject && facts.result.kind === "unknown") ||
    ![call, ...parameters, ...call.arguments].every(isPassable)
  )
    refuse(facts?.hpy ? `this use of \`${name}\` is not translated` : `\`${name}\` has no counterpart in HPy 0.9`);

  const texts = call.arguments.map(asWritten).map((argument, position) => {
    const type = parameters[position]?.type ?? argument.type;
    if (!isObjectPointer(type)) return code(t, argument);
    return facts.steals.includes(position) && !isNull(argument)
      ? castTo(type) + t.call("HPy_AsPyObject", handle(t, argument))
      : lent(t, argument, type);
  });
  t.keep(name);
  return withResult(t, call, texts, facts.result.kind === "borrowed");
}

/** A call of one of the author's functions that stays legacy. */
export function legacyCall(t: Translation, call: Call, { parameters }: FunctionDefinition, contract: Contract): string {
  const texts = call.arguments.map((argument, position) => {
    const type = parameters[position]?.type;
    return type && isObjectPointer(type) ? lent(t, argument, type) : code(t, argument);
  });
  return withResult(t, call, texts, contract === "borrowed");
}

function withResult(t: Translation, call: Call, texts: readonly string[], isBorrowed: boolean): string {
  const text = joined(t, call, nameCalled(call), texts, false);
  if (!isObjectPointer(call.type)) return text;
  return t.call(
    isBorrowed ? "HPy_FromPyObject" : t.batch.helpers.adopt,
    `${castTo(call.type) && "(PyObject *)"}${text}`,
  );
}

/** A member of one of CPython's own structs, which may only be read. */
export function bridgedMember(t: Translation, node: MemberAccess): string {
  const { user, operand } = t.index.useOf(node);
  const isWritten =
    user?.kind === "address" || user?.kind === "increment" || (user?.kind === "assignment" && user.target === operand);
  const isPlain = node.type.kind !== "record" && (isObjectPointer(node.type) || !involvesObjects(node.type));
  if (isWritten || !isPlain || node.name === "ob_refcnt" || !isObject(node.object))
    refuse(`\`${textOf(node)}\` reaches into one of CPython's own structs`);
  t.keep(node.name);
  const owner = lent(t, node.object, node.object.type);
  return `${/^\w/.test(owner) ? owner : `(${owner})`}->${node.name}`;
}
