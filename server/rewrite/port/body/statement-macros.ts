// The C API's macros that write whole statements.
import {
  childrenOf,
  descendants,
  macrosOf,
  type Node,
  producerOf,
  type Statement,
  spanOf,
  textOf,
  tokenRange,
  type Variable,
} from "../../../../runtime/c";
import { refuse } from "../../refusal";
import { editsIn } from "./expressions";
import { variableIn } from "./objects";
import type { Edit, Translation } from "./translation";

export function richCompareEdits(t: Translation, statement: Statement): readonly Edit[] {
  const isWritten = (node: Node): boolean =>
    "type" in node && macrosOf(node.first).at(-1) !== macrosOf(statement.first).at(-1);
  const given = descendants(statement, (node) => !isWritten(node)).filter(isWritten);
  const { file, start } = spanOf(statement);
  return [
    { file, start, end: file.text.indexOf("(", start) + 1, text: `HPy_RETURN_RICHCOMPARE(${t.ctx}, ` },
    ...given.flatMap((node) => editsIn(t, node)),
  ];
}

const THREAD_MACROS: Readonly<Record<string, string>> = {
  Py_BEGIN_ALLOW_THREADS: "HPy_BEGIN_LEAVE_PYTHON(ctx)",
  Py_END_ALLOW_THREADS: "HPy_END_LEAVE_PYTHON(ctx)",
  Py_BLOCK_THREADS: "HPy_ReenterPythonExecution(ctx, _token);",
  Py_UNBLOCK_THREADS: "_token = HPy_LeavePythonExecution(ctx);",
};

export function translateThreadMacro(t: Translation, statement: Statement, macro: string): boolean {
  const text = THREAD_MACROS[macro];
  if (!text) return false;
  if (statement.kind !== "block") {
    t.editor.replaceSpan(spanOf(tokenRange(statement.first)), text.replace("ctx", t.ctx));
    return true;
  }
  const nodes = descendants(statement);
  const reenters = nodes.some(({ first }) => producerOf(first)?.macro.name === "Py_BLOCK_THREADS");
  const needsContext = (node: Node): boolean =>
    t.forms.get(variableIn(node) as Variable)?.kind === "handle" ||
    (node.kind === "call" && childrenOf(node).some((each) => each.kind === "name" && each.symbol.name === t.ctx));
  const use = reenters ? undefined : nodes.find(needsContext);
  if (use) refuse(`it uses \`${textOf(use)}\` without the GIL, and HPy needs the context for that`);
  return false;
}
