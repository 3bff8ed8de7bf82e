// Changes a function's parameters or result, in its prototypes and calls too.
import {
  calleeOf,
  descendants,
  type FunctionDefinition,
  type FunctionType,
  isNullConstant,
  macrosOf,
  type TokenRange,
  type TranslationUnit,
  textOf,
  tokenRange,
  tokensIn,
} from "../../../runtime/c";
import { spanText } from "../../../runtime/report";
import type { Model } from "../../model";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { localsIn } from "../syntax";
import { insertAfter, localName } from "./held-handle";

interface Declared {
  readonly unit: TranslationUnit;
  readonly type: FunctionType;
  readonly specifiers: TokenRange;
  readonly name: TokenRange;
}

/** The definition, and each prototype that the user wrote. A header's counts once. */
function declarationsOf({ program }: Model, fn: FunctionDefinition): readonly Declared[] {
  const found = new Map<string, Declared>();
  const add = (declared: Declared): void => {
    const { file, start } = declared.name.first.spelling;
    if (!macrosOf(declared.specifiers.first)[0]?.macro.name.startsWith("_HPyFunc"))
      found.set(`${start}:${file.path}`, declared);
  };
  add({ unit: program.unitOf(fn), type: fn.type, specifiers: fn.specifiers, name: tokenRange(fn.name) });
  for (const unit of program.units) {
    for (const item of unit.items) {
      for (const { symbol, type, name } of item.kind === "declaration" ? item.declarators : []) {
        if (item.kind !== "declaration" || symbol.kind !== "function" || type.kind !== "function") continue;
        if (program.definitionOf(symbol, unit) === fn)
          add({ unit, type, specifiers: item.specifiers, name: tokenRange(name) });
      }
    }
  }
  return [...found.values()];
}

/** `wanted` holds a declaration, as `void *closure`, for each parameter; undefined keeps the one that is there. */
export function setParameters(
  editor: Editor,
  model: Model,
  fn: FunctionDefinition,
  wanted: readonly (string | undefined)[],
): void {
  const used = localsIn(fn.body);
  const lost = fn.parameters.slice(wanted.length).find((parameter) => used.has(parameter));
  if (lost) refuse(`\`${fn.symbol.name}\` uses \`${lost.name}\``);
  editor.requireActive(model.program.units, [fn.symbol.name]);
  const named = (declaration: string, index: number): string =>
    declaration.replace(/\w+$/, (name) => fn.parameters[index]?.name ?? localName(editor, fn, name));
  const count = fn.parameters.length;
  const added = wanted.slice(count).map((declaration, index) => named(declaration ?? "", count + index));

  for (const { unit, type } of declarationsOf(model, fn)) {
    const list = type.parameterList ?? refuse(`\`${fn.symbol.name}\` is declared through a typedef`);
    if (type !== fn.type && !type.prototyped) continue;
    type.parameters.forEach(({ range }, index) => {
      const declaration = wanted[index];
      if (declaration && range) editor.replace(unit, range, named(declaration, index));
    });
    const kept = type.parameters.slice(0, wanted.length).at(-1)?.range;
    const closing = editor.span(unit, tokenRange(list.last));
    if (!kept) editor.replace(unit, list, `(${added.join(", ")})`);
    else if (wanted.length < count)
      editor.replaceSpan({ ...closing, start: editor.span(unit, kept).end, end: closing.start }, "");
    else if (added.length > 0) editor.insert(closing.file, editor.span(unit, kept).end, `, ${added.join(", ")}`);
  }
  for (const { call, caller } of model.calls.directCallsOf(fn)) {
    if (wanted.length < count || wanted.slice(0, count).some((declaration) => declaration?.includes("*"))) {
      refuse(`\`${caller.symbol.name}\` calls it as it is`);
    }
    const closing = editor.span(model.program.unitOf(caller), tokenRange(call.last));
    const zeros = added.map((declaration) =>
      declaration.includes("*") ? "NULL" : declaration.startsWith("HPy ") ? "HPy_NULL" : "0",
    );
    if (zeros.length > 0) editor.insert(closing.file, closing.start, `${count > 0 ? ", " : ""}${zeros.join(", ")}`);
  }
}

const NONE_MACRO = "Py_RETURN_NONE";

/** Changes the result to a wider integer, or between an object, a status and nothing where each `return` is plain. */
export function setResult(editor: Editor, model: Model, fn: FunctionDefinition, result: string): void {
  const unit = model.program.unitOf(fn);
  const [from, toObject] = [fn.type.result.kind, result.endsWith("*")];
  const widens = from === "integer" && !toObject;
  const [caller] = model.calls.directCallsOf(fn);
  if (!widens && (result === "HPy" || from === "record")) refuse("its `return` statements must be rewritten too");
  if (!widens && caller && from !== "void") refuse(`\`${caller.caller.symbol.name}\` uses its result`);
  for (const { unit: home, specifiers, name } of declarationsOf(model, fn)) {
    const tokens = tokensIn(home, { first: specifiers.first, last: name.first }).slice(0, -1);
    const typed = tokens.filter(({ text }) => !/^(static|inline|extern)$/.test(text));
    const [first, last] = [typed[0], typed.at(-1)];
    if (!first || !last || typed.some(({ text }) => /^(static|__attribute__|\()$/.test(text)))
      refuse("its result type is not plainly written");
    const span = editor.span(home, { first, last });
    const gap = /^ */.exec(span.file.text.slice(span.end, span.end + 8))?.[0] ?? "";
    const breaks = /[\r\n]/.test(span.file.text[span.end + gap.length] ?? "");
    editor.replaceSpan({ ...span, end: span.end + gap.length }, toObject || breaks ? result : `${result} `);
  }
  if (widens) return;

  const [success, failure] = toObject ? [NONE_MACRO, "return NULL"] : ["return 0", "return -1"];
  for (const node of descendants(fn.body)) {
    if (node.kind !== "return") continue;
    const text = node.value ? textOf(node.value) : "";
    const succeeds =
      from === "pointer" ? /^(Py_RETURN_NONE|Py_NewRef\(Py_None\))$/.test(text) : text === "0" || from === "void";
    const fails =
      node.value &&
      (from === "pointer"
        ? isNullConstant(node.value) || (node.value.kind === "call" && calleeOf(node.value)?.name === "PyErr_NoMemory")
        : text === "-1");
    if (!succeeds && !fails) refuse(`\`${textOf(node)}\` is not a plain success or failure`);
    const span = editor.span(unit, node);
    const raising = fails && node.value?.kind === "call";
    editor.replaceSpan(
      span,
      raising ? `return (${text}, -1);` : `${succeeds ? success : failure}${spanText(span).endsWith(";") ? ";" : ""}`,
    );
  }
  const last = fn.body.statements.at(-1);
  if (from !== "void" || last?.kind === "return") return;
  if (!last) editor.prepend(unit, fn.body, undefined, [`${success};`]);
  else insertAfter(editor, fn, last, [`${success};`]);
}
