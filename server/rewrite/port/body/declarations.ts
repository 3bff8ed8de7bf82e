// Translates the declarations of locals.
import {
  type Declaration,
  type Declarator,
  descendants,
  type Expression,
  pointee,
  spanOf,
  tokenRange,
  tokensIn,
  typeText,
  type Variable,
} from "../../../../runtime/c";
import { isObjectPointer } from "../../../model";
import { refuse } from "../../refusal";
import { commentsIn } from "../../style";
import { code, editsIn, handle, storedText } from "./expressions";
import { involvesObjects, isNull, nameCalled } from "./objects";
import { type Edit, replaced, sourceOf, type Translation } from "./translation";

export function translateDeclaration(t: Translation, declaration: Declaration): void {
  const { declarators } = declaration;
  const formOf = ({ symbol }: Declarator): string | undefined => t.forms.get(symbol as Variable)?.kind;
  const computes = declarators
    .slice(1)
    .some(({ initializer }) => initializer && descendants(initializer).some(({ kind }) => kind === "call"));
  const hasObjects = declarators.some(({ type }) => involvesObjects(type));
  const isUniform = !hasObjects || declarators.every((each) => formOf(each) === "handle");
  if (isStatic(declaration)) {
    t.apply(keywordListEdits(t, declaration));
    if (declarators.some(({ type }) => involvesObjects(type) && !isObjectPointer(type)))
      refuse(`\`${declarators[0]?.name.text}\` holds pointers to objects`);
  } else if (isUniform && !(computes && hasObjects)) {
    // A later declarator may use an earlier one, so nothing of it can be computed before the declaration.
    t.edits.before(
      declaration,
      t.within(declaration, () => t.apply(declarationEdits(t, declaration))),
    );
  } else {
    const lines = declarators.flatMap((declarator) => {
      let own: readonly string[] = [];
      const before = t.within(declaration, () => {
        own = declaratorLines(t, declarator);
      });
      return [...before, ...own];
    });
    t.edits.replace(declaration, [...commentsIn(sourceOf(declaration)), ...lines]);
  }
}

function isStatic({ declarators: [first] }: Declaration): boolean {
  return first?.symbol.kind === "variable" && first.symbol.storage === "static";
}

/** HPy's keyword lists are `const`. */
function keywordListEdits(t: Translation, declaration: Declaration): readonly Edit[] {
  const [only, another] = declaration.declarators;
  const uses = only ? t.index.referencesTo(only.symbol) : [];
  const word = tokensIn(t.index.unit, declaration.specifiers).find(({ text }) => text === "char");
  const element = only?.type.kind === "array" ? pointee(only.type.element) : undefined;
  const isList =
    uses.length > 0 && uses.every(({ node }) => nameCalled(t.index.parentOf(node)) === "PyArg_ParseTupleAndKeywords");
  if (!isList || another || !word || word.expansion || !element || element.isConst) return [];
  t.constLists.add(only?.symbol as Variable);
  return replaced(tokenRange(word), "const char");
}

/** A handle that the loop leaves open is closed after it, so it is declared before it, unless its name is used again. */
export function loopDeclarationEdits(t: Translation, declaration: Declaration): readonly Edit[] {
  const [only, another] = declaration.declarators;
  const names = descendants(t.fn.body).flatMap((node) =>
    node.kind === "declaration" ? node.declarators.map(({ name }) => name.text) : [],
  );
  const isUnique =
    [...names, ...t.fn.parameters.map(({ name }) => name)].filter((name) => name === only?.name.text).length === 1;
  if (!only?.initializer || another || !isUnique || !isObjectPointer(only.type))
    return declarationEdits(t, declaration);
  t.hoist(`HPy ${only.name.text};`);
  return declarationEdits(t, declaration).map((edit) =>
    edit.start === spanOf(declaration).start ? { ...edit, text: "" } : edit,
  );
}

/** For a declaration of handles alone, or of no objects. */
function declarationEdits(t: Translation, declaration: Declaration): readonly Edit[] {
  return declaration.declarators.flatMap((declarator, position) => {
    const { symbol, initializer, name, type } = declarator;
    const inOrder = <T>(run: () => T): T => (position === 0 ? run() : t.conditionally(run));
    if (!involvesObjects(type))
      return [...keywordListEdits(t, declaration), ...(initializer ? inOrder(() => editsIn(t, initializer)) : [])];
    if (t.forms.get(symbol as Variable)?.kind !== "handle" || initializer?.kind === "list")
      refuse(`\`${name.text}\` is declared in a way that is not translated`);
    const { file, start } = spanOf(position === 0 ? declaration : declarator);
    const end = spanOf(tokenRange(name)).start;
    const column = position === 0 && / {2,}/.test(file.text.slice(start, end)) ? end - start : 0;
    const head = { file, start, end, text: position === 0 ? "HPy ".padEnd(column) : "" };
    return [
      head,
      ...(initializer
        ? replaced(
            initializer,
            inOrder(() => storedText(t, symbol as Variable, initializer)),
          )
        : []),
    ];
  });
}

function declaratorLines(
  t: Translation,
  { symbol, initializer, name: { text: name }, type }: Declarator,
): readonly string[] {
  const variable = symbol as Variable;
  const form = t.forms.get(variable);
  if (type.kind === "array" && isObjectPointer(type.element) && type.length) {
    const items =
      initializer?.kind === "list"
        ? initializer.entries.map((entry) => handle(t, entry.value as Expression))
        : undefined;
    return [`HPy ${name}[${type.length}]${items ? ` = {${items.join(", ")}}` : ""};`];
  }
  if (!form && !involvesObjects(type))
    return [`${typeText(type, name)}${initializer ? ` = ${code(t, initializer)}` : ""};`];
  if (!form || initializer?.kind === "list") refuse(`\`${name}\` holds or takes pointers to objects`);
  const given = initializer ? ` = ${storedText(t, variable, initializer)}` : "";
  const declared = asDeclared(variable);
  if (form.kind === "pair")
    return [`${declared}${initializer && isNull(initializer) ? " = NULL" : ""};`, `HPy ${form.handle}${given};`];
  return [`${form.kind === "view" ? declared : `HPy ${name}`}${given};`];
}

/** With the star where the author puts it. */
function asDeclared(variable: Variable): string {
  const text = typeText(variable.type, variable.name);
  const { file, start } = variable.token.spelling;
  return /\S\* $/.test(file.text.slice(Math.max(start - 3, 0), start)) ? text.replace(" *", "* ") : text;
}
