// For `field-misuse`: fields that are taken for object pointers or handles, and the reverse.
import { apiConstant } from "../../../runtime/api";
import {
  type CType,
  calledType,
  decay,
  type Expression,
  type FunctionDefinition,
  type Node,
  pointee,
  textOf,
} from "../../../runtime/c";
import { apiCalled, Bindings, isField, isHandle } from "../../flow";
import { isObjectPointer, type Model } from "../../model";
import { hpyMemberFix, loadInsteadFix, storeInsteadFix } from "../../rewrite/references";
import type { Report } from "../rule";
import { code } from "../wording";
import { runsOnlyInDestroy } from "./destroy-only";

interface Pun {
  /** The expression that has the wrong type. */
  readonly node: Expression;
  readonly field: Expression;
  readonly as: "handle" | "pointer";
}

function kindOf(type: CType | undefined): Pun["as"] | undefined {
  return type && isHandle(type) ? "handle" : type && isObjectPointer(type) ? "pointer" : undefined;
}

/** What a call takes an argument for: by its prototype, or for a format's arguments by its API. */
function expectedBy(call: Node | undefined, argument: Expression, depth: 0 | 1): Pun["as"] | undefined {
  // `HPy_IsNull` is a macro that only looks at the bits, and HPy's own tests give it fields.
  if (call?.kind !== "call" || !call.arguments.includes(argument) || apiCalled(call) === "HPy_IsNull") return undefined;
  const type = calledType(decay(call.callee.type));
  const parameter = type?.parameters[call.arguments.indexOf(argument)]?.type;
  if (parameter) return kindOf(depth === 0 ? parameter : pointee(parameter));
  const name = type?.variadic ? apiCalled(call) : "";
  return name.startsWith("HPy") ? "handle" : name.startsWith("Py") ? "pointer" : undefined;
}

function punOf(bindings: Bindings, field: Expression, fn: FunctionDefinition): Pun | undefined {
  const [parent, ...above] = bindings.ancestorsOf({ node: field, fn });
  const pun = (node: Expression, as: Pun["as"] | undefined): Pun | undefined => as && { node, field, as };
  const casts = above
    .slice(
      0,
      above.findIndex(({ kind }) => kind !== "cast"),
    )
    .filter((node) => node.kind === "cast");
  const user = above[casts.length];
  if (parent?.kind === "cast") return pun(parent, kindOf(parent.type));
  if (parent?.kind === "member") {
    const literal = user?.kind === "list" ? above[casts.length + 1] : undefined;
    if (literal?.kind === "compound-literal") return pun(literal, kindOf(literal.type));
    const cast = casts.findLast(({ type }) => kindOf(type));
    const assigned = user?.kind === "assignment" && user.target === parent && user.value.kind === "cast";
    return cast
      ? pun(cast, "pointer")
      : pun(parent, assigned ? kindOf(user.value.operand.type) : expectedBy(user, casts.at(-1) ?? parent, 0));
  }
  if (parent?.kind === "address") {
    const cast = casts.findLast(({ type }) => kindOf(pointee(type)));
    if (cast) return pun(user?.kind === "dereference" ? user : cast, kindOf(pointee(cast.type)));
    return pun(parent, expectedBy(user, parent, 1));
  }
  if (parent?.kind === "return") return pun(field, kindOf(fn.type.result));
  if (parent?.kind === "assignment")
    return pun(field, kindOf((parent.target === field ? parent.value : parent.target).type));
  if (parent?.kind === "declaration")
    return pun(field, kindOf(parent.declarators.find(({ initializer }) => initializer === field)?.type));
  return pun(field, expectedBy(parent, field, 0));
}

export function* punsIn(model: Model, fn: FunctionDefinition): Iterable<Report> {
  const bindings = Bindings.of(model);
  const seen = new Set<string>();
  for (const node of model.program.nodesOf(fn)) {
    if (node.kind === "cast") {
      const [to, from] = [pointee(node.type), kindOf(pointee(node.operand.type))];
      if (!to || !isField(to) || !from) continue;
      yield {
        at: node,
        message: `${code(textOf(node.operand).replace(/^&/, ""))} is ${from === "handle" ? "a handle" : "a `PyObject *`"}, but is passed off as an \`HPyField\`, which has other bits outside the CPython ABI. Declare it \`HPyField\`, and use \`HPyField_Load\` and \`HPyField_Store\`.`,
      };
    }
    const isLvalue =
      node.kind === "member" || node.kind === "subscript" || node.kind === "dereference" || node.kind === "name";
    const pun = isLvalue && isField(node.type) ? punOf(bindings, node, fn) : undefined;
    if (!pun || seen.has(textOf(pun.field))) continue;
    if (apiCalled(bindings.userOf({ node: pun.node, fn })) && runsOnlyInDestroy(model, { node: pun.node, fn }))
      continue;
    seen.add(textOf(pun.field));
    const isPlace = pun.node.kind === "address" || (pun.node.type.kind === "pointer" && !kindOf(pun.node.type));
    const site = { node: pun.node, fn };
    yield {
      at: pun.node,
      message: `${code(textOf(pun.field))} is an \`HPyField\`, but is used as ${pun.as === "handle" ? "a handle" : "a `PyObject *`"}, which has other bits outside the CPython ABI. ${isPlace ? "Write it with `HPyField_Store`." : "Get its object with `HPyField_Load`."}`,
      fixes: () => [(isPlace ? storeInsteadFix : loadInsteadFix)(model, site, { node: pun.field, fn }, pun.as)],
    };
  }
}

/** The legacy member rows that make CPython read a field as a pointer. */
export function* exposedMembers(model: Model): Iterable<Report> {
  const kinds = ["HPyMember_OBJECT", "HPyMember_OBJECT_EX"];
  for (const type of model.types) {
    for (const row of type.members) {
      const member = row.field?.path.at(-1);
      const kind = kinds.find((name) => apiConstant("3.11", name) === row.kind?.value);
      const at = row.list ?? row.offset?.node;
      if (row.api !== "capi" || !member || !isField(member.type) || !kind || !at) continue;
      yield {
        at,
        message: `This legacy member exposes the \`HPyField\` ${code(member.name ?? "")} as a \`PyObject *\`, which crashes outside the CPython ABI. Define it with \`HPyDef_MEMBER\`.`,
        notes: [{ at: member.declarator, message: `${code(member.name ?? "")} is declared here` }],
        fixes: () => [hpyMemberFix(model, type, row, kind)],
      };
    }
  }
}
