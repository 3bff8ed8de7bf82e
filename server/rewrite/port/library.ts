// Small C functions that a port writes into the file: once each, and only those that it uses.
import { type FunctionDefinition, type Item, macrosOf, spanOf } from "../../../runtime/c";
import { isGenerated } from "../../model";
import { Editor } from "../editor";
import { refuse } from "../refusal";
import { functionLines, startOfCommentsAbove } from "../style";
import { comesBefore } from "../syntax";
import { functionNamed, removeWithComments } from "./references";
import type { Revision } from "./revision";

/** It takes the context first. */
export interface Template {
  readonly name: string;
  /** Its comment, by which a later port knows it again. */
  readonly purpose: string;
  readonly result: string;
  readonly parameters: string;
  /** Lines, each with one tab a level. `@key` is another of the library's, which stands above it. */
  readonly body: string;
}

export type Library<Key extends string> = Readonly<Record<Key, Template>>;
/** What each is called in one file. */
export type Names<Key extends string> = Readonly<Record<Key, string>>;

const WIDTH = 100;

export function template(name: string, purpose: string, signature: string, body: string): Template {
  const [, result = "", parameters = ""] = /^(.*?) ?\((.*)\)$/.exec(signature) ?? [];
  return { name, purpose, result, parameters, body };
}

function commentAbove(fn: FunctionDefinition): string {
  const { file, start } = spanOf(fn);
  return file.text.slice(startOfCommentsAbove(file, start), start).replace(/\s+/g, " ");
}

/** Takes over those that an earlier port left. */
export function chooseNames<Key extends string>({ model, unit }: Revision, library: Library<Key>): Names<Key> {
  const editor = new Editor(model.program);
  const entries = Object.entries<Template>(library).map(([key, { name, purpose }]) => {
    const earlier = unit.functions.find((fn) => fn.symbol.name.startsWith(name) && commentAbove(fn).includes(purpose));
    return [key, earlier?.symbol.name ?? editor.freshName(unit, name)];
  });
  return Object.fromEntries(entries);
}

export function insertUsed<Key extends string>(
  revision: Revision,
  library: Library<Key>,
  names: Names<Key>,
  context: string,
): void {
  const keys = Object.keys(library) as Key[];
  const all = new Set(keys.map((key) => names[key]));
  const present = revision.unit.functions.filter(({ symbol }) => all.has(symbol.name));
  const firstUse = revision.unit.tokens.find(
    ({ text }) => all.has(text) && !present.some(({ symbol }) => symbol.name === text),
  );
  const last = present.at(-1);
  if (!firstUse) return;
  // A step has put code above those that are there, so they are written again, higher up.
  if (last && comesBefore(revision.unit, firstUse, last.last)) {
    revision.step((editor) => {
      for (const fn of present) removeWithComments(editor, fn);
    });
  }

  const { unit } = revision;
  const words = new Set(unit.tokens.map(({ text }) => text));
  const used = new Set(keys.filter((key) => words.has(names[key])));
  for (const key of used) for (const [, other] of library[key].body.matchAll(/@(\w+)/g)) used.add(other as Key);
  const earlier = unit.functions.findLast(({ symbol }) => all.has(symbol.name));
  const isUser = (fn: FunctionDefinition): boolean =>
    !isGenerated(fn) && spanOf(fn).file.path === firstUse.spelling.file.path;
  const anchor = earlier ?? unit.functions.find(isUser) ?? refuse("the helpers have no place to go");
  revision.step((editor) => {
    const style = editor.style(unit, spanOf(anchor).file);
    const missing = keys.filter((key) => used.has(key) && !functionNamed(unit, names[key]));
    const lines = missing.flatMap((key, position) => {
      const { purpose, result, parameters, body } = library[key];
      const statements = body
        .replace(/\bctx\b/g, context)
        .replace(/@(\w+)/g, (_, other: Key) => names[other])
        .split(/\n */);
      const column = style.resultOnOwnLine ? 0 : `static ${result.replace(/\w$/, "$& ")}`.length;
      const head = wrapped(`${names[key]}(HPyContext *${context}, ${parameters})`, column, style.newline);
      return [
        ...(position > 0 ? [""] : []),
        ...commentLines(purpose),
        ...functionLines(style, `static ${result}`, head, statements),
      ];
    });
    if (earlier) editor.insertBelow(unit, earlier, lines);
    else editor.insertAbove(unit, firstOfGroup(revision, anchor), lines);
  });
}

function commentLines(text: string): readonly string[] {
  const lines = text.match(new RegExp(`\\S.{0,${WIDTH}}(?= |$)`, "g")) ?? [];
  return lines.map((line, at) => `${at === 0 ? "/*" : "  "} ${line}${at === lines.length - 1 ? " */" : ""}`);
}

/** A long parameter list goes on below its first parameter. */
function wrapped(head: string, column: number, newline: string): string {
  const margin = " ".repeat(column + head.indexOf("(") + 1);
  let width = column;
  return head.replace(/[^,]+,?/g, (piece) => {
    width += piece.length;
    if (width <= WIDTH + 10) return piece;
    width = margin.length + piece.length;
    return newline + margin + piece.trimStart();
  });
}

/** An `HPyDef_…` line belongs with the function below it. */
function firstOfGroup({ unit }: Revision, item: Item): Item {
  const above = unit.items[unit.items.indexOf(item) - 1];
  return above && macrosOf(above.last).some(({ macro }) => macro.name.startsWith("HPyDef_")) ? above : item;
}
