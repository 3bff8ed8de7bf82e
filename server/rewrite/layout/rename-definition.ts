// Renames an `HPyDef`, and the functions whose names its macro derives from it.
import { type CSymbol, descendants, spanOf, type Token, type TranslationUnit, type Variable } from "../../../runtime/c";
import type { Editor } from "../editor";

export function renameDefinition(editor: Editor, home: TranslationUnit, variable: Variable, name: string): undefined {
  const renames = new Map<CSymbol | undefined, string>([[variable, name]]);
  const { start } = spanOf({ first: variable.token, last: variable.token });
  for (const node of variable.initializer ? descendants(variable.initializer) : []) {
    const derived = node.kind === "name" && node.first.synthetic && node.first.spelling.start === start;
    if (derived) renames.set(node.symbol, name + node.symbol.name.slice(variable.name.length));
  }
  const { program } = editor;
  editor.requireActive(
    program.units,
    [...renames.keys()].flatMap((symbol) => symbol?.name ?? []),
  );
  const rename = (token: Token, symbol: CSymbol): void => {
    const text = renames.get(symbol.kind === "variable" ? program.variable(symbol) : symbol);
    if (text && !(token.synthetic && token.expansion?.macro.builtin)) editor.rename(token, text);
  };
  for (const unit of program.units.filter((other) => program.belongTogether(home, other))) {
    for (const node of unit.items.flatMap((item) => descendants(item))) {
      if (node.kind === "name") rename(node.first, node.symbol);
      if (node.kind === "function") rename(node.name, node.symbol);
      if (node.kind === "declaration") for (const { name: token, symbol } of node.declarators) rename(token, symbol);
    }
  }
  return undefined;
}
