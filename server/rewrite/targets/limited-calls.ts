// Replaces a call with its counterpart in the limited API.
import type { Successor } from "../../../runtime/api";
import { type Call, type Expression, isNamed, macrosOf, type Node, pointee, textOf } from "../../../runtime/c";
import { Bindings } from "../../flow";
import type { NameUse } from "../../flow/api-names";
import type { Model } from "../../model";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { indentationAt, layOut, lineStart, startsLine } from "../style";
import { isPure } from "../syntax";
import { callNamedBy, respellName, writtenCall } from "../usage";

/** An argument without the cast that a built-in macro put round it. */
function asWritten(argument: Expression): Expression {
  return argument.kind === "cast" && macrosOf(argument.first)[0]?.macro.builtin
    ? asWritten(argument.operand)
    : argument;
}

/** Whether an lvalue is stored to, or has its address taken. */
export function isWrittenTo(node: Node, user: Node | undefined): boolean {
  return (
    user?.kind === "address" || user?.kind === "increment" || (user?.kind === "assignment" && user.target === node)
  );
}

/** The macros take a pointer to any object, and the functions only `PyObject *`. */
function needsCast(argument: Expression): boolean {
  const target = pointee(asWritten(argument).type);
  return target?.kind === "record" && !isNamed(target, "PyObject");
}

function requireReplaceable(model: Model, { item, name }: NameUse, call: Call, edit: string): void {
  if (item.kind !== "function") return;
  const [parent, user] = Bindings.of(model).ancestorsOf({ node: call, fn: item });
  if (
    parent &&
    isWrittenTo(parent.kind === "dereference" ? parent : call, parent.kind === "dereference" ? user : parent)
  )
    refuse(`\`${name}\` is used as a place here, not as a value`);
  if (edit.startsWith("do ") && parent?.kind !== "expression") refuse(`\`${name}\` is not a statement of its own`);
  const [object] = call.arguments;
  if (object && edit.split("$0").length > 2 && !isPure(object))
    refuse(`\`${textOf(object)}\` would be evaluated twice`);
}

export function useLimitedCall(editor: Editor, model: Model, use: NameUse, { use: twin, edit = "" }: Successor): void {
  const call = callNamedBy(use.item, use.token);
  if (call) requireReplaceable(model, use, call, edit);
  const casts = call?.arguments.map(needsCast) ?? [];
  const { span, arguments: written } = writtenCall(use.token);
  if (edit === "rename" && !casts.includes(true)) {
    respellName(editor, use.token, twin);
    return;
  }
  const isStatement = edit.startsWith("do ");
  const template = edit === "rename" ? `${twin}(${written.map((_, index) => `$${index}`).join(", ")})` : edit;
  const named = isStatement ? template.replaceAll("replaced", editor.freshName(use.unit, "replaced")) : template;
  const text = named.replace(/\$(\d)/g, (_, digit) => {
    const argument = written[digit] ?? refuse(`\`${use.name}\` lacks an argument`);
    const tight = /^[\w.>[\]-]+$/.test(argument) && !/-(?!>)/.test(argument) ? argument : `(${argument})`;
    if (named.includes(`$${digit}.`)) return tight;
    return casts[digit] && !isStatement ? `(PyObject *)${tight}` : argument;
  });
  const { file, start, end } = span;
  if (!isStatement || !startsLine(span) || use.token.expansion || file.text[end] !== ";") {
    editor.replaceSpan(span, text);
    return;
  }
  // On a line of its own, a block reads better than `do … while (0)`.
  const statements = /^do \{ (.*?;) (.*;) (Py_X?DECREF\(\w+\);) \} while \(0\)$/s.exec(text)?.slice(1) ?? [];
  const lines = ["{", ...statements.map((statement) => `\t${statement}`), "}"];
  const block = layOut(editor.style(use.unit, file), lines, indentationAt(file, start)).trimEnd();
  editor.replaceSpan({ file, start: lineStart(file, start), end: end + 1 }, block);
}
