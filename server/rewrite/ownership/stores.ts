// Fixes that turn a store into a field into `Py_XSETREF` or `Py_CLEAR`.
import { calleeOf, isNamed, isNullConstant, type Node, pointee } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import type { Defect, OwnershipAnalysis } from "../../flow/ownership";
import { refuse } from "../refusal";
import { isPure, removeStatements } from "../syntax";
import { type Body, bodyFix } from "./body";

function replaceStore(body: Body, store: Node, macro: string): void {
  const statement = body.statementOf(store);
  if (store.kind !== "assignment" || statement.kind !== "expression" || statement.expression !== store)
    refuse("the store is part of a larger statement");
  if (!isNamed(pointee(store.target.type) ?? store.target.type, "PyObject") && !isPure(store.target))
    refuse("the field's expression has an effect");
  const target = body.text(store.target);
  body.replace(
    store,
    isNullConstant(store.value) ? `Py_CLEAR(${target})` : `${macro}(${target}, ${body.text(store.value)})`,
  );
}

export function setRefFix(analysis: OwnershipAnalysis, defect: Defect<"init-twice" | "overwritten-field">): Fix[] {
  return bodyFix(
    analysis,
    defect.function,
    { title: "Release the old value, with `Py_XSETREF`", safe: false },
    (body) => {
      for (const store of defect.kind === "init-twice" ? defect.places : [defect.node])
        replaceStore(body, store, "Py_XSETREF");
    },
  );
}

export function storeFirstFix(
  analysis: OwnershipAnalysis,
  { node, store, function: fn }: Defect<"release-before-store">,
): Fix[] {
  return bodyFix(analysis, fn, { title: "Store first, and release afterwards", safe: false }, (body) => {
    const [release, storing] = [body.statementOf(node), body.statementOf(store)];
    const block = body.parents.get(storing);
    const siblings: readonly Node[] = block?.kind === "block" ? block.statements : [];
    // The release may stand in an `if` that tests the field.
    let outer: Node | undefined = release;
    while (outer && body.parents.get(outer) !== block) outer = body.parents.get(outer);
    const start = outer ? siblings.indexOf(outer) : -1;
    const between = siblings.slice(start + 1, siblings.indexOf(storing));
    const takesReference = (each: Node): boolean =>
      each.kind === "expression" &&
      each.expression.kind === "call" &&
      /INCREF$/.test(calleeOf(each.expression)?.name ?? "");
    if (start < 0 || release.kind !== "expression" || !between.every(takesReference))
      refuse("other code runs between the release and the store");
    removeStatements(body.editor, fn, [release]);
    replaceStore(body, store, "Py_XSETREF");
  });
}
