// Where a mutant can be made: one release, one incref or one null check that is written in a function's own text.
import {
  calleeOf,
  descendants,
  type Expression,
  editableSpan,
  type FunctionDefinition,
  isNullConstant,
  macrosOf,
  type Node,
  spanOf,
  type TranslationUnit,
  withoutCasts,
} from "../../runtime/c";
import { spanText, type TextEdit } from "../../runtime/report";
import { isObjectPointer } from "../../server/model";

export type MutantKind = "release" | "incref" | "null check";

export interface Site {
  readonly kind: MutantKind;
  readonly function: string;
  readonly line: number;
  readonly edit: TextEdit;
}

/** The object that a condition tests for null, and nothing else. */
function testedForNull(condition: Expression): Expression | undefined {
  const isComparison = condition.kind === "binary" && condition.operator === "==";
  const tested =
    condition.kind === "unary" && condition.operator === "!"
      ? condition.operand
      : isComparison && isNullConstant(condition.right)
        ? condition.left
        : isComparison && isNullConstant(condition.left)
          ? condition.right
          : undefined;
  return tested && isObjectPointer(tested.type) ? withoutCasts(tested) : undefined;
}

/** A check for failure ends by leaving; `if (!x) x = fallback;` is not one. */
function leaves(branch: Node): boolean {
  const last = branch.kind === "block" ? branch.statements.at(-1) : branch;
  return last?.kind === "return" || last?.kind === "goto";
}

/** What is deleted, and the part of it that stays. */
function mutationOf(node: Node): { readonly kind: MutantKind; readonly kept?: Node } | undefined {
  if (node.kind === "if") {
    const tested = !node.whenFalse && leaves(node.whenTrue) ? testedForNull(node.condition) : undefined;
    if (tested?.kind === "assignment") return { kind: "null check", kept: tested };
    return tested?.kind === "name" || tested?.kind === "member" ? { kind: "null check" } : undefined;
  }
  const call = node.kind === "expression" ? node.expression : node;
  const name = call.kind === "call" ? (calleeOf(call)?.name ?? "") : "";
  if (node.kind === "call")
    return /^Py_X?NewRef$/.test(name) && macrosOf(node.first).at(-1)?.macro.name === name
      ? { kind: "incref" }
      : undefined;
  if (/^Py_(X?DECREF|CLEAR)$/.test(name)) return { kind: "release" };
  return /^Py_X?INCREF$/.test(name) ? { kind: "incref" } : undefined;
}

export function sitesIn(unit: TranslationUnit, fn: FunctionDefinition): readonly Site[] {
  return descendants(fn.body).flatMap((node): Site[] => {
    const mutation = mutationOf(node);
    if (!mutation || macrosOf(node.first).some(({ macro }) => !macro.builtin)) return [];
    const span = editableSpan(unit, node);
    if ("refused" in span || /^\s*#/m.test(spanText(span))) return [];
    const { file, start, end } = span;
    const written = spanText(span);
    const kept =
      node.kind === "call"
        ? written.replace(/^\w+/, "(PyObject *)")
        : `${mutation.kept ? spanText(spanOf(mutation.kept)) : ""};`;
    // Later lines stay where they are.
    const text = kept + "\n".repeat(written.split("\n").length - kept.split("\n").length);
    return [
      {
        kind: mutation.kind,
        function: fn.symbol.name,
        line: file.position(start).line,
        edit: { file: file.path, start, end, text },
      },
    ];
  });
}
