// Fixes for a reference that is given up without being owned.
import {
  type Call,
  calleeOf,
  descendants,
  type Expression,
  type FunctionDefinition,
  isNamed,
  type Node,
  textOf,
  withoutCasts,
} from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { type Defect, holdingsAt, type OwnershipAnalysis, type Reference } from "../../flow/ownership";
import { hasObjectHeader, type Model } from "../../model";
import { buildFix } from "../editor";
import { refuse } from "../refusal";
import { isPure, removeStatements, statementOf } from "../syntax";
import { type Body, bodyFix } from "./body";

const RELEASE = /^(Py_X?DECREF|Py_DecRef|HPy_Close|HPyTracker_Close)$/;
const RETURNS = {
  Py_None: "Py_RETURN_NONE",
  Py_True: "Py_RETURN_TRUE",
  Py_False: "Py_RETURN_FALSE",
  Py_NotImplemented: "Py_RETURN_NOTIMPLEMENTED",
};

function releaseName(node: Node): string | undefined {
  return node.kind === "call" ? RELEASE.exec(calleeOf(node)?.name ?? "")?.[0] : undefined;
}

/** Whether some path reaches the statement owning what the expression names. */
function isEverOwned(body: Body, value: Expression | undefined, statement: Node): boolean {
  const named = value && withoutCasts(value);
  if (named?.kind === "conditional") refuse("only one of its alternatives may be borrowed");
  if (named?.kind !== "name" || named.symbol.kind !== "variable" || named.symbol.linkage !== "none") return false;
  const holdings = holdingsAt(body.analysis, body.fn, named.symbol, { node: statement });
  return holdings.some(({ status }) => status === "owned" || status === "unknown");
}

export function dropCallFix({ program }: Model, fn: FunctionDefinition, call: Call): Fix[] {
  const fix = buildFix(program, { title: "Remove this call", safe: true }, (editor) => {
    removeStatements(editor, fn, [statementOf(fn, call) ?? refuse("the call is part of a larger statement")]);
    return undefined;
  });
  return [fix];
}

export function dropReleaseFix(
  analysis: OwnershipAnalysis,
  defect: Defect<"double-release" | "borrowed-release">,
): Fix[] {
  const { node, function: fn, reference } = defect;
  if (node.kind !== "call" || !releaseName(node)) return [];
  const [drop] = bodyFix(analysis, fn, { title: "Remove this release", safe: false }, (body) => {
    const statement = statementOf(fn, node) ?? refuse("the release is part of a larger statement");
    if (isEverOwned(body, node.arguments.at(-1), statement))
      refuse("other paths own the reference here, and need the release");
    removeStatements(body.editor, fn, [statement]);
  });
  if (drop && "edits" in drop) return [drop];
  const { variable } = reference;
  if (defect.kind === "borrowed-release") return [...takeAtSource(analysis, fn, reference), ...(drop ? [drop] : [])];
  if (!variable || releaseName(node) === "Py_DECREF") return drop ? [drop] : [];
  return bodyFix(analysis, fn, { title: `Empty \`${variable.name}\` once it is given up`, safe: false }, (body) => {
    const statement = body.statementOf(defect.earlier.node);
    if (statement.kind !== "expression") refuse("it is given up inside a condition");
    if (releaseName(defect.earlier.node)?.startsWith("Py_")) body.replace(statement, `Py_CLEAR(${variable.name});`);
    else body.surround(statement, [], [`${variable.name} = ${isNamed(variable.type, "HPy") ? "HPy_NULL" : "NULL"};`]);
  });
}

/** Makes the expression give a new reference. */
function takeReference(body: Body, value: Expression, mayBeNull: boolean): void {
  const inner = withoutCasts(value);
  const operand =
    isNamed(value.type.kind === "pointer" ? value.type.target : value.type, "PyObject") && !value.first.expansion
      ? value
      : inner;
  const text = body.text(operand);
  const x = mayBeNull ? "X" : "";
  const isPlain = isNamed(operand.type.kind === "pointer" ? operand.type.target : operand.type, "PyObject");
  if (isNamed(operand.type, "HPy")) body.replace(operand, `HPy_Dup(${body.context}, ${text})`);
  else if (body.hasNewRef && isPlain) body.replace(operand, `Py_${x}NewRef(${text})`);
  else if (isPure(inner) && body.runsFirst(value))
    body.surround(body.statementOf(value), [`Py_${x}INCREF(${textOf(inner)});`]);
  else refuse("`Py_NewRef` needs Python 3.10");
}

function mayBeNullAt(body: Body, value: Expression, statement: Node): boolean {
  const named = withoutCasts(value);
  if (named.kind === "address") return false;
  if (named.kind !== "name" || named.symbol.kind !== "variable" || named.symbol.linkage !== "none") return true;
  return holdingsAt(body.analysis, body.fn, named.symbol, { node: statement }).some(({ mayBeNull }) => mayBeNull);
}

/** Where other paths own the variable, the path that borrows must take its reference where it does. */
function takeAtSource(analysis: OwnershipAnalysis, fn: FunctionDefinition, { origin, variable }: Reference): Fix[] {
  if (!variable || origin.kind === "function") return [];
  return bodyFix(
    analysis,
    fn,
    { title: `Take a reference where \`${variable.name}\` is borrowed`, safe: false },
    (body) => {
      const source = body.parents.get(origin)?.kind === "dereference" ? body.parents.get(origin) : origin;
      if (!source || body.assignmentOf(source)?.variable !== variable)
        refuse("it is not borrowed in a statement of its own");
      takeReference(body, source as Expression, source.kind === "call" || source.kind === "member");
    },
  );
}

export function takeBeforeGivingFix(
  analysis: OwnershipAnalysis,
  { node, reference, function: fn }: Defect<"borrowed-release">,
): Fix[] {
  const candidates = node.kind === "call" ? node.arguments : node.kind === "assignment" ? [node.value] : [];
  const isIt = (value: Expression): boolean => {
    const inner = withoutCasts(value);
    if (inner.kind === "name") return inner.symbol === reference.variable || inner === reference.origin;
    return reference.source === "constant"
      ? inner.kind === "address"
      : descendants(inner).slice(0, 2).includes(reference.origin);
  };
  const value = candidates.findLast(isIt);
  if (!value) return [];
  return bodyFix(analysis, fn, { title: "Take a reference to give away", safe: false }, (body) => {
    const statement = body.statementOf(node);
    if (isEverOwned(body, value, statement)) refuse("other paths own the reference here already");
    takeReference(body, withoutCasts(value), mayBeNullAt(body, value, statement));
  });
}

function isInPlainMemory({ source, origin }: Reference): boolean {
  const record = origin.kind === "member" ? origin.path[0]?.owner : undefined;
  return source === "memory" && origin.kind !== "name" && !(record && hasObjectHeader({ kind: "record", record }));
}

export function returnNewFix(
  analysis: OwnershipAnalysis,
  { node, reference, function: fn }: Defect<"borrowed-return">,
): Fix[] {
  const value = node.kind === "return" ? node.value : undefined;
  // A helper that is called here lends on some paths only, or its callers would be wrong as well.
  if (!value || (reference.handover && withoutCasts(value).kind === "call")) return [];
  // What is in plain memory may have been taken out in a way that was not recognised.
  const safe = analysis.entries.of(fn) !== undefined && !isInPlainMemory(reference);
  const [direct] = bodyFix(analysis, fn, { title: "Return a new reference", safe }, (body) => {
    const macro = Object.entries(RETURNS).find(([name]) => name === textOf(value))?.[1];
    if (isEverOwned(body, value, node)) refuse("other paths own the reference here already");
    if (macro) body.replace(node, `${macro};`);
    else takeReference(body, value, mayBeNullAt(body, value, node));
  });
  return direct && "edits" in direct
    ? [direct]
    : [...takeAtSource(analysis, fn, reference), ...(direct ? [direct] : [])].slice(0, 1);
}
