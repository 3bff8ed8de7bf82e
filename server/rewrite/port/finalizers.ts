// A finalizer may run while an exception is pending, and HPy cannot put one aside. CPython does that for `__del__`.
import { descendants, spanOf } from "../../../runtime/c";
import { ownSlot } from "../../model";
import { refuse } from "../refusal";
import { functionLines, layOut, lineStart } from "../style";
import { removeStatements } from "../syntax";
import { mayCallMethods } from "./body/api-calls";
import { isCallOf, nameCalled, placeAt, variableIn } from "./body/objects";
import { shimsIn } from "./body/shim-shapes";
import { chooseHelperNames, insertHelpers } from "./helpers";
import { UnitIndex } from "./references";
import type { Revision } from "./revision";
import { codeOf } from "./rows";
import { creatorOf, writeShims } from "./shims";

const SAVES = /^PyErr_(Fetch|GetRaisedException)$/;
const RESTORES = /^PyErr_(Restore|SetRaisedException)$/;

/** Does nothing to a finalizer that HPy's own slot can run safely. */
export function finalizeByMethod(revision: Revision, name: string): void {
  const helpers = chooseHelperNames(revision);
  const slotOf = (): ReturnType<typeof ownSlot> =>
    revision.types([name]).map((type) => ownSlot(type, "tp_finalize"))[0];
  const slot = slotOf();
  const reached = slot?.definition ? [...revision.model.calls.reachableFrom(slot.definition)] : [];
  if (
    !slot?.definition ||
    !reached.some(({ body }) =>
      descendants(body).some((node) => isCallOf(node, SAVES) || mayCallMethods(nameCalled(node))),
    )
  )
    return;
  if (slot.api === "capi") {
    writeShims(revision, new Set([slot.definition.symbol.name]), helpers);
    insertHelpers(revision, helpers);
  }

  const { unit } = revision;
  const index = UnitIndex.of(revision);
  const [type] = revision.types([name]);
  const { definition, variable } = slotOf() ?? {};
  const shim = shimsIn(revision, helpers).find((each) => each.definition === definition);
  const creation = type?.variable && creatorOf(index, type.variable, helpers.create);
  if (!type || !shim || !variable || !creation || index.referencesTo(shim.target.symbol).length > 1)
    refuse("the finalizer is not a plain one");
  const statements = descendants(shim.target.body).flatMap((node) =>
    node.kind === "expression" && (isCallOf(node.expression, SAVES) || isCallOf(node.expression, RESTORES))
      ? [node]
      : [],
  );
  const saved = statements
    .flatMap(({ expression }) => (expression.kind === "call" ? expression.arguments : []))
    .flatMap((each) => variableIn(placeAt(each) ?? each) ?? []);
  const isOnlySaved = saved
    .flatMap((each) => index.referencesTo(each))
    .every(({ node }) => statements.some((statement) => index.ancestorsOf(node).includes(statement)));
  if (!isOnlySaved) refuse("the finalizer looks at the exception that it saves");

  revision.step((editor) => {
    if (statements.length > 0) removeStatements(editor, shim.target, statements);
    const { file, end } = spanOf(shim.definition);
    const { context, adopt } = helpers;
    const style = editor.style(unit, file);
    const body = [`${codeOf(editor, unit, shim.call)};`, `return ${adopt}(${context}, (Py_INCREF(Py_None), Py_None));`];
    const lines = [
      `HPyDef_METH(${variable.name}, "__del__", HPyFunc_NOARGS)`,
      ...functionLines(style, "static HPy", `${shim.definition.symbol.name}(HPyContext *${context}, HPy self)`, body),
    ];
    editor.replaceSpan(
      { file, start: lineStart(file, variable.token.spelling.start), end },
      layOut(style, lines).trimEnd(),
    );
    const span = editor.span(unit, creation);
    editor.insert(span.file, span.start, `${helpers.bind}(${context}, `);
    editor.insert(span.file, span.end, ', "__del__")');
  });
  insertHelpers(revision, helpers);
  revision.advice.add(`The finalizer of \`${type.label}\` is now its \`__del__\`, which Python code can call too.`);
  revision.hasLost = true;
}
