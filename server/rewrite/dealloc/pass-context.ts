// A finalizer has a context of its own. The helpers that its work calls get that one, in place of a saved one.
import { calleeOf, descendants, type FunctionDefinition, type Node, textOf, tokenRange } from "../../../runtime/c";
import { chainTo, type Frame, isContextPointer, type Model } from "../../model";
import type { Editor } from "../editor";
import type { Change } from "../finalizer";
import { refuse } from "../refusal";
import { type Extract, isPrivateTo, isStored } from "../split-destroy";

function savedContextsIn(fn: FunctionDefinition): readonly Node[] {
  const isSaved = (node: Node): boolean => isStored(node) && "type" in node && isContextPointer(node.type);
  return descendants(fn.body, (node) => !isSaved(node)).filter(isSaved);
}

/** Edits the helpers, and returns the changes to the extract's own calls of them. */
export function passContext(editor: Editor, model: Model, extract: Extract, context: string): readonly Change[] {
  const needy = new Map<FunctionDefinition, Frame>();
  for (const step of extract.steps) {
    const frames = [...chainTo(step), step].map(({ frame }) => frame);
    const helpers = frames.slice(frames.findIndex((frame) => frame.function === extract.function) + 1);
    const last = helpers.findLastIndex((frame) => savedContextsIn(frame.function).length > 0);
    for (const frame of helpers.slice(0, last + 1)) needy.set(frame.function, frame);
  }
  const changes: Change[] = [];
  for (const [fn, frame] of needy) {
    const { entry } = frame;
    const unit = model.program.unitOf(fn);
    const saved = savedContextsIn(fn);
    const list = fn.type.parameterList;
    const hasPrototype = unit.items.some(
      (item) => item.kind === "declaration" && item.declarators.some(({ symbol }) => symbol === fn.symbol),
    );
    const copy = descendants(fn.body).find(
      (node) =>
        node.kind === "declaration" &&
        node.declarators.every(
          ({ name, initializer }) => name.text === context && initializer && saved.includes(initializer),
        ),
    );
    const names = descendants(fn.body, (node) => node !== copy).flatMap((node) =>
      node.kind === "declaration" && node !== copy ? node.declarators.map(({ name }) => name.text) : [],
    );
    const taken = [...names, ...fn.parameters.map(({ name }) => name)].includes(context);
    if (!entry || !list || !calleeOf(entry.node) || !isPrivateTo(model, frame) || hasPrototype || taken) {
      refuse(
        `\`${fn.symbol.name}\` uses a saved context, and other code knows its signature: give it a \`ctx\` parameter first`,
      );
    }
    const store = descendants(fn.body).find((node) => node.kind === "assignment" && saved.includes(node.target));
    if (store) refuse(`\`${textOf(store)}\` changes the saved context`);
    if (fn.parameters.length === 0) editor.replace(unit, list, `(HPyContext *${context})`);
    else editor.replace(unit, tokenRange(list.first), `(HPyContext *${context}, `);
    if (copy) editor.remove(unit, copy);
    for (const node of saved) if (!copy || !descendants(copy).includes(node)) editor.replace(unit, node, context);

    const parenthesis = unit.tokens[unit.tokens.indexOf(entry.node.callee.last) + 1];
    if (parenthesis?.text !== "(") refuse(`\`${textOf(entry.node)}\` cannot be given a context`);
    const change = {
      range: tokenRange(parenthesis),
      text: `(${context}${entry.node.arguments.length > 0 ? ", " : ""}`,
    };
    if (entry.frame.function === extract.function) changes.push(change);
    else editor.replace(unit, change.range, change.text);
  }
  return changes;
}
