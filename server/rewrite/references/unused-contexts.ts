// Removes a context that was saved for a destroy function, once a fix has taken that function's uses of it away.
import { descendants, type FunctionDefinition, type Node, type Statement } from "../../../runtime/c";
import { Bindings, isMember, type Place, type Site } from "../../flow";
import { append, isContextPointer, type Model } from "../../model";
import type { Editor } from "../editor";
import { isPure, removeStatements } from "../syntax";
import { requireRemovable } from "./context-parameter";
import { declarationsOf, removeDeclaration } from "./declarations";

/** `gone` are the statements that the fix deletes, or moves to where there is a context. */
export function removeUnusedContexts(editor: Editor, model: Model, gone: readonly Statement[]): void {
  const bindings = Bindings.of(model);
  const removed = new Set<Node>(gone.flatMap((statement) => descendants(statement)));
  const isEmptied = (node: Statement): boolean =>
    removed.has(node) || (node.kind === "block" && node.statements.every(isEmptied));
  const goes = (use: Site): boolean => {
    if (removed.has(use.node)) return true;
    const statement = bindings.ancestorsOf(use).find(({ kind }) => kind === "if" || kind === "declaration");
    if (statement?.kind === "if") return !statement.whenFalse && isEmptied(statement.whenTrue);
    const [local, another] = statement?.kind === "declaration" ? statement.declarators : [];
    if (local?.symbol.kind !== "variable" || another || !isContextPointer(local.type)) return false;
    return bindings.usesOf(local.symbol).every(goes);
  };
  const holders = model.program.units
    .flatMap(({ globals, records }): Place[] => [...globals, ...records.flatMap(({ members }) => members ?? [])])
    .filter(({ type }) => isContextPointer(type))
    .map((place) => model.program.place(place));

  for (const holder of new Set(holders)) {
    const stores = new Map<FunctionDefinition, Statement[]>();
    const reads = bindings.usesOf(holder).filter((use) => {
      const [store, statement] = bindings.ancestorsOf(use);
      const isStore = store?.kind === "assignment" && store.target === use.node && isPure(store.value);
      if (!isStore || statement?.kind !== "expression") return true;
      if (!removed.has(statement)) append(stores, use.fn, statement);
      return false;
    });
    if (reads.length === 0 || !reads.every(goes)) continue;
    editor.requireActive(model.program.units, [holder.name ?? ""]);
    for (const [fn, statements] of stores) removeStatements(editor, fn, statements);
    // Without its only member a struct would not be C.
    if (isMember(holder) && holder.owner.members?.length === 1) continue;
    if (isMember(holder)) requireRemovable(model, holder);
    for (const declared of declarationsOf(model, holder)) removeDeclaration(editor, declared, holder);
  }
}
