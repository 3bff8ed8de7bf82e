// HPy gives no pointer to a sequence's items or a text's characters. Where code only reads through one, it indexes the
// object instead, while it is still the C API's.
import {
  type Call,
  constantValue,
  descendants,
  type FunctionDefinition,
  type Node,
  type Statement,
  spanOf,
  type Variable,
} from "../../../../runtime/c";
import { spanText } from "../../../../runtime/report";
import type { Editor } from "../../editor";
import { removeStatements } from "../../syntax";
import type { UnitIndex } from "../references";
import { asWritten, isCallOf, isNull, variableIn } from "./objects";

interface Holder {
  readonly variable: Variable;
  /** The one statement that sets it. */
  readonly statement: Statement;
  readonly object: Variable;
  readonly reads: readonly Node[];
}

/** One round rewrites the reads, and the next removes the pointers that nothing reads any more. */
export function indexObjects(editor: Editor, index: UnitIndex, fn: FunctionDefinition): void {
  const holdersOf = (pattern: RegExp): readonly Holder[] =>
    descendants(fn.body).flatMap((node) => (isCallOf(node, pattern) && holderOf(index, node)) || []);
  const textOf = (node: Node): string => spanText(spanOf(node));
  const gone: Holder[] = [];

  for (const holder of holdersOf(/^PySequence_Fast_ITEMS$/)) {
    const items = holder.reads.map((node) => index.parentOf(node));
    const isRead = (item: Node | undefined): boolean => {
      const user = item && index.parentOf(item);
      return (
        item?.kind === "subscript" && user?.kind !== "address" && !(user?.kind === "assignment" && user.target === item)
      );
    };
    if (!items.every(isRead)) continue;
    const written = new Map(
      items.flatMap((item) => (item?.kind === "subscript" ? [[spanOf(item).start, item] as const] : [])),
    );
    for (const item of written.values())
      editor.replaceSpan(spanOf(item), `PySequence_Fast_GET_ITEM(${holder.object.name}, ${textOf(item.index)})`);
    if (items.length === 0) gone.push(holder);
  }

  const kinds = holdersOf(/^PyUnicode_KIND$/);
  for (const data of holdersOf(/^PyUnicode_DATA$/)) {
    const kind = kinds.find(({ object }) => object === data.object);
    const [calls, others] = [data, kind].map((holder) => holder?.reads.map((node) => index.useOf(node).user) ?? []);
    const reads = calls?.filter((call) => isCallOf(call, /^PyUnicode_READ$/)) ?? [];
    if (!kind || gone.includes(kind) || reads.length !== calls?.length || others?.length !== reads.length) continue;
    if (!reads.every((call) => others.includes(call))) continue;
    for (const call of reads) {
      const position = call.arguments[2];
      if (position)
        editor.replace(index.unit, call, `PyUnicode_READ_CHAR(${data.object.name}, ${textOf(asWritten(position))})`);
    }
    if (reads.length === 0) gone.push(data, kind);
  }
  const statements = [...gone.map(({ statement }) => statement), ...descendants(fn.body).filter(onlyReadiesText)];
  if (statements.length > 0) removeStatements(editor, fn, statements);
}

/** `PyUnicode_READY`, with any test for its failure. HPy has no text that is not ready. */
function onlyReadiesText(node: Node): node is Statement {
  const isReadying = (call: Node): boolean =>
    isCallOf(call, /^PyUnicode_READY$/) && variableIn(call.arguments[0]) !== undefined;
  if (node.kind === "expression") return isReadying(node.expression);
  if (node.kind !== "if" || node.whenFalse) return false;
  const { condition } = node;
  if (condition.kind !== "binary") return isReadying(condition);
  return (
    isReadying(condition.left) &&
    ["< 0", "!= 0", "== -1"].includes(`${condition.operator} ${constantValue(condition.right)}`)
  );
}

/** The local that keeps the call's result, if neither it nor the object's variable ever changes. */
function holderOf(index: UnitIndex, call: Call): Holder | undefined {
  const { user } = index.useOf(call);
  const [only, another] = user?.kind === "declaration" ? user.declarators : [];
  const variable = user?.kind === "assignment" ? variableIn(user.target) : another ? undefined : only?.symbol;
  const statement = user?.kind === "assignment" ? index.parentOf(user) : user;
  const object = variableIn(call.arguments[0]);
  if (variable?.kind !== "variable" || variable.storage !== "automatic" || !object || object.storage === "static")
    return undefined;
  if (statement?.kind !== "expression" && statement?.kind !== "declaration") return undefined;
  const storesTo = (each: Variable): number =>
    index.referencesTo(each).filter(({ node }) => {
      const parent = index.parentOf(node);
      return parent?.kind === "address" || (parent?.kind === "assignment" && parent.target === node);
    }).length +
    (each.storage === "parameter" ||
    (each.initializer && (each.initializer.kind === "list" || !isNull(each.initializer)))
      ? 1
      : 0);
  if (storesTo(variable) !== 1 || storesTo(object) !== 1) return undefined;
  const reads = index.referencesTo(variable).flatMap(({ node }) => (index.parentOf(node) === user ? [] : node));
  return { variable, statement, object, reads };
}
