// Keeps a pending exception through a dealloc or finalizer that runs Python code.
import { descendants, type Statement, spanOf, textOf, tokenRange, tokensIn } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { apiName, hasFlag, nodeIn, type Paths, type Point } from "../../flow";
import { type Model, ownSlot, type SlotFunction, type TracedCall } from "../../model";
import { buildFix, type Editor } from "../editor";
import { bindDel, DEL_RESULT } from "../finalizer";
import { refuse } from "../refusal";
import { indentationAt, layOut, lineStart, startsLine } from "../style";
import { Body } from "./body";

const ERROR_STATE = /^H?PyErr_/;
export const HANDLES_ERROR = /^H?PyErr_(WriteUnraisable|FormatUnraisable|Clear|Print\w*)$/;

/** `runs` are the calls that run Python code with the exception exposed. */
export function keepExceptionFix(model: Model, slot: SlotFunction, paths: Paths, runs: readonly TracedCall[]): Fix {
  const canSave = model.program.unitOf(slot.definition).lookup("PyErr_Fetch") !== undefined;
  const title = canSave ? "Save and restore the pending exception" : "Make the finalizer a `__del__` method";
  return buildFix(model.program, { title, safe: canSave }, (editor) => {
    const body = new Body(editor, paths);
    if (canSave) saveRound(body, runs);
    else makeDel(editor, model, slot, body);
    return undefined;
  });
}

function saveRound(body: Body, runs: readonly Point[]): void {
  const { statements } = body;
  const holds = (statement: Statement, test: (point: Point) => boolean): boolean => body.pointsIn(statement).some(test);
  const concerned = (point: Point): boolean => runs.includes(point) || ERROR_STATE.test(apiName(point));
  // Building the call's arguments can fail too, so the save comes before whatever leads up to the call.
  const prepares = (point: Point): boolean =>
    concerned(point) ||
    /^H?Py(Object|Long|Unicode|Tuple|Dict|Import)?_(From|New|Pack|Get|Build|Import)/.test(apiName(point));
  let first = statements.findIndex((each) => holds(each, prepares));
  let last = statements.findLastIndex((each) => holds(each, concerned));
  const jumps = statements.findIndex((each) => descendants(each).some(({ kind }) => kind === "goto"));
  if (jumps >= 0)
    [first, last] = [
      Math.min(first, jumps),
      Math.max(
        last,
        statements.findLastIndex(({ kind }) => kind === "label"),
      ),
    ];
  // The release of the call's result reads better inside.
  while (usesLocalOf(statements[last + 1], statements.slice(first, last + 1))) last++;
  const [opening, closing] = [statements[first], statements[last]];
  if (!opening || !closing || opening.kind === "label")
    refuse(`there is no one place in ${body.name} that comes before the call`);

  const saved = ["exc_type", "exc_value", "exc_traceback"].map((name) => body.freshLocal(name, `saved_${name}`));
  const declaration = `PyObject ${saved.map((name) => `*${name}`).join(", ")};`;
  const fetch = `PyErr_Fetch(${saved.map((name) => `&${name}`).join(", ")});`;
  const handled = runs.every((run) => body.paths.following(run).some((point) => HANDLES_ERROR.test(apiName(point))));
  const restore = [
    ...(handled ? [] : ["if (PyErr_Occurred())", "\tPyErr_WriteUnraisable(NULL);"]),
    `PyErr_Restore(${saved.join(", ")});`,
  ];
  const plain = jumps < 0 && body.parents.get(opening) === body.parents.get(closing);
  if (!plain) body.declare([declaration]);
  body.surround(opening, plain ? [declaration, fetch] : [fetch]);
  const covered = statements.slice(first, last + 1).flatMap((each) => descendants(each));
  for (const node of covered) if (node.kind === "return") body.surround(node, restore);
  const end = closing.kind === "label" ? closing.statement : closing;
  if (end.kind !== "return") body.surround(closing, [], restore);
}

function usesLocalOf(statement: Statement | undefined, earlier: readonly Statement[]): boolean {
  const results = earlier
    .flatMap((each) => (each.kind === "declaration" ? each.declarators : []))
    .filter(({ initializer }) => initializer?.kind === "call")
    .map(({ symbol }) => symbol);
  return (
    statement !== undefined &&
    descendants(statement).some((node) => node.kind === "name" && results.includes(node.symbol))
  );
}

/** Puts back what `save` took: before each of the returns, or if there are none, at the end of the save's block. */
export function restoreExceptionFix(model: Model, paths: Paths, save: TracedCall, returns: readonly Point[]): Fix {
  return buildFix(model.program, { title: "Restore the saved exception", safe: false }, (editor) => {
    const body = new Body(editor, paths, save.frame);
    const holder = body.parents.get(save.node);
    const names = save.node.arguments.map((argument) =>
      argument.kind === "address" ? textOf(argument.operand) : `*${textOf(argument)}`,
    );
    if (holder?.kind === "assignment") names.push(textOf(holder.target));
    if (holder?.kind === "declaration")
      names.push(
        ...holder.declarators.filter(({ initializer }) => initializer === save.node).map(({ name }) => name.text),
      );
    if (names.length === 0) refuse("the exception is not kept in a variable");
    const restore = `${names.length === 1 ? "PyErr_SetRaisedException" : "PyErr_Restore"}(${names.join(", ")});`;
    const following = paths.following(save);
    const released = following.find(
      (point) =>
        point.kind === "call" &&
        /^Py_(X?DECREF|CLEAR)$/.test(apiName(point)) &&
        descendants(point.node).some((node) => node.kind === "name" && names.includes(node.symbol.name)),
    );
    if (released) refuse(`\`${textOf(released.node)}\` drops the saved exception on purpose`);
    if (returns.length > 0) {
      for (const point of returns) body.surround(body.statementAround(point), [restore]);
      return undefined;
    }
    const block = body.parents.get(body.statementAround(save));
    const last = block?.kind === "block" ? block.statements.at(-1) : undefined;
    if (!block || !last) refuse("the save is not in a block");
    const inside = new Set(descendants(block));
    for (const point of following) {
      if (point.kind === "return" && point.frame === save.frame && inside.has(nodeIn(save.frame, point) ?? last))
        body.surround(point.node, [restore]);
    }
    if (last.kind !== "return") body.surround(last, [], [restore]);
    return undefined;
  });
}

/** Universal HPy cannot save an exception, but CPython does so round a `__del__`. */
function makeDel(editor: Editor, model: Model, { slot, type, definition }: SlotFunction, body: Body): void {
  const { unit } = body;
  const symbol = slot.variable ?? refuse("the finalizer is not defined by `HPyDef_SLOT`");
  const context = definition.parameters[0]?.name;
  const sharer = model.types.find(
    (other) => other.list !== type.list && ownSlot(other, "tp_finalize")?.definition === definition,
  );
  if (sharer) refuse(`${body.name} is also the finalizer of \`${sharer.label}\``);
  if (model.calls.directCallsOf(definition).length > 0) refuse(`other code calls ${body.name}`);
  if (hasFlag(type, "IMMUTABLETYPE")) refuse("`__del__` cannot be bound on an immutable type");
  const use = spanOf(slot.node);
  const result = tokensIn(unit, definition.specifiers).find(({ text }) => text === "void");
  if (!/^HPyDef_SLOT\s*\(/.test(textOf(slot.node)) || !result || !context)
    refuse("the finalizer is not defined by a plain `HPyDef_SLOT`");
  editor.replaceSpan(use, `HPyDef_METH(${symbol.name}, "__del__", HPyFunc_NOARGS)`);
  editor.replace(unit, tokenRange(result), "HPy");
  const leave = DEL_RESULT.replaceAll("ctx", context);
  for (const node of descendants(definition.body)) if (node.kind === "return") editor.replace(unit, node, leave);
  const brace = editor.span(unit, tokenRange(definition.body.last));
  const style = editor.style(unit, brace.file);
  if (body.statements.at(-1)?.kind !== "return") {
    const margin = indentationAt(brace.file, brace.start) + style.indent;
    if (startsLine(brace))
      editor.insert(brace.file, lineStart(brace.file, brace.start), layOut(style, [leave], margin));
    else editor.insert(brace.file, brace.start, `${leave} `);
  }
  bindDel(editor, type, symbol.name.replace(/_?(tp_)?finali[sz]e\w*$/i, "") || type.label, style);
}
