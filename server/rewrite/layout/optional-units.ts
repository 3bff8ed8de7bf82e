// Parses an optional `p` or `s` argument as `O`, and converts it only if it was given.
import {
  type Call,
  calleeOf,
  descendants,
  type Expression,
  type FunctionDefinition,
  isNullConstant,
  type Node,
  type StringLiteral,
  textOf,
  withoutCasts,
} from "../../../runtime/c";
import { spanText } from "../../../runtime/report";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { isPure, localsIn } from "../syntax";
import { closeAfter, insertAfter, localName, statementAround, statementsUsing } from "./held-handle";

export interface OptionalUnit {
  readonly letter: string;
  /** In the format's text. */
  readonly position: number;
  readonly output: Expression;
}

export interface ParsingCall {
  readonly function: FunctionDefinition;
  readonly call: Call;
  readonly format: StringLiteral;
  readonly units: readonly OptionalUnit[];
}

/** Whether the condition is true exactly when the call fails. */
function testsFailure(condition: Expression, call: Call): boolean {
  if (condition.kind === "unary") return condition.operator === "!" && condition.operand === call;
  return (
    condition.kind === "binary" &&
    condition.operator === "==" &&
    condition.left === call &&
    isNullConstant(condition.right)
  );
}

export function convertWhenGiven(editor: Editor, { function: fn, call, format, units }: ParsingCall): undefined {
  const unit = editor.program.unitOf(fn);
  const [context, tracker] = call.arguments;
  const { block, statement } = statementAround(fn, call);
  const literal = editor.span(unit, format);
  if (!context || !tracker || !spanText(literal).startsWith(`"${format.text.split(/[:;]/)[0]}`)) {
    refuse("the format is not one plain string");
  }
  const ctx = textOf(context);
  const suffix = /[:;].*(?="$)/.exec(spanText(literal))?.[0] ?? "";
  const locals = units.flatMap(({ output }) => [...localsIn(output)]);
  const conversions = units.map(({ letter, position, output }, index) => {
    const target = withoutCasts(output);
    if (!isPure(output)) refuse(`\`${textOf(output)}\` has side effects`);
    const stem = /\w+(?=\W*$)/.exec(textOf(target))?.[0] ?? "";
    const handle = localName(editor, fn, /^\D/.test(stem) ? `h_${stem}` : `h_option${index + 1}`);
    editor.replaceSpan({ ...literal, start: literal.start + 1 + position, end: literal.start + 2 + position }, "O");
    editor.replace(unit, output, `&${handle}`);
    return { handle, parse: `HPyArg_Parse(${ctx}, NULL, &${handle}, 1, "${letter}${suffix}", ${textOf(output)})` };
  });
  const declarations = conversions.map(({ handle }) => `HPy ${handle} = HPy_NULL;`);
  // The keyword parsers give `O` as a handle of its own, which a tracker must hold.
  const needsTracker = isNullConstant(tracker) && calleeOf(call)?.name !== "HPyArg_Parse";
  const fresh = needsTracker ? localName(editor, fn, "tracker") : undefined;
  editor.insertBefore(unit, statement, fresh ? [`HPyTracker ${fresh};`, ...declarations] : declarations);

  const checked = statement.kind === "if" && !statement.whenFalse && testsFailure(statement.condition, call);
  const failure =
    checked && (statement.whenTrue.kind === "block" ? statement.whenTrue.statements : [statement.whenTrue]);
  if (isNullConstant(tracker) && !fresh && !failure) {
    const span = editor.span(unit, call);
    editor.insert(span.file, span.start, "(");
    editor.insert(
      span.file,
      span.end,
      `${conversions.map(({ handle, parse }) => ` && (HPy_IsNull(${handle}) || ${parse})`).join("")})`,
    );
    return undefined;
  }
  if (!failure || !/^(return|goto)$/.test(failure.at(-1)?.kind ?? "")) {
    refuse("the call's failure is not handled by a plain `if` that leaves");
  }
  const held =
    fresh ?? (isNullConstant(tracker) ? undefined : textOf(tracker).replace(/^(&)?/, (sign) => (sign ? "" : "*")));
  const close = held && `HPyTracker_Close(${ctx}, ${held});`;
  const leaving = [...(close ? [close] : []), ...failure.map((step) => textOf(step))];
  const lines = conversions.flatMap(({ handle, parse }) => [
    `if (!HPy_IsNull(${handle}) && !${parse})${leaving.length > 1 ? " {" : ""}`,
    ...leaving.map((line) => `\t${line}`),
    ...(leaving.length > 1 ? ["}"] : []),
  ]);

  // The text of an `s` lives only as long as its handle.
  const strings = units.some(({ letter }) => letter === "s");
  const using = strings ? statementsUsing(block, statement, locals).slice(1) : [];
  const closesTracker = (node: Node): boolean =>
    node.kind === "expression" &&
    node.expression.kind === "call" &&
    calleeOf(node.expression)?.name === "HPyTracker_Close";
  if (!fresh && held && calleeOf(call)?.name !== "HPyArg_Parse" && using.some(closesTracker)) {
    refuse(`\`${held}\` is closed before the last use of the string, which would die with it`);
  }
  insertAfter(editor, fn, statement, fresh && close && using.length === 0 ? [...lines, close] : lines);
  if (!fresh || !close) return undefined;
  editor.replace(unit, tracker, `&${fresh}`);
  if (using.length > 0) {
    // A copy of the pointer may outlive its last mention, so the tracker stays open to the end of the block.
    const rest = block.statements.slice(block.statements.indexOf(statement) + 1);
    if (block !== fn.body) refuse("the string is parsed in an inner block, and may be used after it");
    closeAfter(editor, fn, rest, close, (node) =>
      descendants(node).some(
        (inner) =>
          inner.kind === "name" &&
          inner.symbol.kind === "variable" &&
          inner.symbol.storage === "automatic" &&
          inner.type.kind === "pointer",
      ),
    );
  }
  return undefined;
}
