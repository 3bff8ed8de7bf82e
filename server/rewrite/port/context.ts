// Hands the context down to every function that now names it, from the nearest caller that has one.
import {
  descendants,
  type FunctionDefinition,
  type FunctionType,
  type Node,
  textOf,
  tokenRange,
} from "../../../runtime/c";
import { isContextPointer } from "../../model";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { UnitIndex } from "./references";
import type { Revision } from "./revision";

/** Returns the functions that took a new parameter. Those that a table lists now need a shim. */
export function passContext(revision: Revision, context: string): ReadonlySet<string> {
  const { unit, model } = revision;
  const index = UnitIndex.of(revision);
  const ownContext = (fn: FunctionDefinition): string | undefined =>
    fn.parameters.find(({ type }) => isContextPointer(type))?.name;
  const mentions = (fn: FunctionDefinition): readonly Node[] =>
    descendants(fn.body).filter((node) => node.kind === "unknown" && node.name === context);
  const needy = new Set(unit.functions.filter((fn) => !ownContext(fn) && mentions(fn).length > 0));
  const listed = new Set<Node>(
    [...model.types, ...model.modules]
      .flatMap(({ slots, methods, getsets }) => [
        ...slots,
        ...methods,
        ...getsets.flatMap(({ getter, setter }) => [getter, setter]),
      ])
      .flatMap((reference) => (reference ? descendants(reference.node) : [])),
  );

  revision.step((editor) => {
    for (const fn of needy) {
      const { name } = fn.symbol;
      if (fn.symbol.linkage === "external" && revision.isUsedElsewhere(name))
        refuse(`\`${name}\` needs a context, and other files call it`);
      if (model.slotFunctions("tp_destroy").some(({ definition }) => definition === fn))
        refuse("what is left of the dealloc still reaches a field");
      editor.requireActive([unit], [name]);
      for (const { type } of [fn, ...index.declarationsOf(fn.symbol).map(({ declarator }) => declarator)]) {
        if (type.kind === "function") addParameter(revision, editor, type, name, context);
      }
      for (const { node, item } of index.referencesTo(fn.symbol)) {
        const call = index.useOf(node).user;
        if (listed.has(node)) continue;
        if (call?.kind !== "call" || call.callee !== node || item.kind !== "function") {
          refuse(
            `\`${name}\` needs a context, but \`${textOf(call && call.kind !== "list" ? call : node)}\` uses it as a plain function pointer`,
          );
        }
        if (!ownContext(item)) needy.add(item);
        const open = unit.tokens[unit.tokens.indexOf(node.last) + 1];
        if (open?.text !== "(") refuse(`\`${textOf(call)}\` cannot be given a context`);
        editor.rename(open, `(${ownContext(item) ?? context}${call.arguments.length > 0 ? ", " : ""}`);
      }
    }
    for (const fn of unit.functions) {
      const own = ownContext(fn);
      if (own) for (const { first } of mentions(fn)) editor.rename(first, own);
    }
  });
  return new Set([...needy].map(({ symbol }) => symbol.name));
}

function addParameter({ unit }: Revision, editor: Editor, type: FunctionType, name: string, context: string): void {
  const list = type.parameterList;
  if (!list || (!type.prototyped && type.parameters.length > 0))
    refuse(`\`${name}\` needs a context, and is not declared with a plain parameter list`);
  if (type.parameters.length === 0) editor.replace(unit, list, `(HPyContext *${context})`);
  else {
    const { file, end } = editor.span(unit, tokenRange(list.first));
    editor.insert(file, end, `HPyContext *${context},${/[\r\n]/.test(file.text[end] ?? "") ? "" : " "}`);
  }
}
