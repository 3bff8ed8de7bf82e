// To the machine a handle's bits are an integer like any other, so the statements that compare two are found beforehand.
import {
  calleeOf,
  descendants,
  type Expression,
  isNamed,
  type Node,
  spanOf,
  type TranslationUnit,
  withoutCasts,
} from "../../c";
import { type Machine, type StackEntry, statementsOf } from "../../machine";
import { type Location, locate } from "../../report";

const isHandle = ({ type }: Expression): boolean => isNamed(type, "HPy");

function isBits(expression: Expression | undefined): boolean {
  const inner = expression && withoutCasts(expression);
  if (inner?.kind === "member") return inner.name === "_i" && isHandle(inner.object);
  return inner?.kind === "address" && isHandle(inner.operand);
}

/** Testing for the null handle is right. */
const isNull = (expression: Expression): boolean => /^\W*HPy_NULL\b/.test(sourceOf(expression));

function sourceOf(node: Node): string {
  const { file, start, end } = spanOf(node);
  return file.text.slice(start, end);
}

function comparesHandles(node: Node): boolean {
  const isComparison =
    node.kind === "binary" && /^[=!]=$/.test(node.operator) && withoutCasts(node.left).kind === "member";
  const isMemcmp = node.kind === "call" && calleeOf(node)?.name === "memcmp";
  const operands =
    node.kind === "binary" ? [node.left, node.right] : node.kind === "call" ? node.arguments.slice(0, 2) : [];
  return (isComparison || isMemcmp) && operands.every((operand) => isBits(operand) && !isNull(operand));
}

const keyOf = ({ file, line, column }: Location): string => `${line}:${column}:${file}`;
const SITES = new WeakMap<TranslationUnit, readonly (readonly [statement: string, comparison: StackEntry])[]>();

function sitesIn(unit: TranslationUnit): (readonly [string, StackEntry])[] {
  if (!unit.files.some(({ text, builtin }) => !builtin && /\._i\b|memcmp/.test(text))) return [];
  return unit.functions.flatMap((fn) =>
    descendants(fn.body)
      .filter(comparesHandles)
      .flatMap((node) => {
        const at = locate(spanOf(node));
        const [statement] = statementsOf(fn)
          .filter((each) => each.at.file === at.file && (each.at.line - at.line || each.at.column - at.column) <= 0)
          .sort((one, other) => other.at.line - one.at.line || other.at.column - one.at.column);
        return statement ? [[keyOf(statement.at), { ...statement, at }] as const] : [];
      }),
  );
}

/** What to call before each statement, if the units have any such comparison. */
export function handleComparisons(
  units: readonly TranslationUnit[],
): ((machine: Machine, entry: StackEntry) => void) | undefined {
  for (const unit of units) if (!SITES.has(unit)) SITES.set(unit, sitesIn(unit));
  const sites = new Map(units.flatMap((unit) => SITES.get(unit) ?? []));
  if (sites.size === 0) return undefined;
  const message = "two handles are compared by their bits, which differ here even for one object: use `HPy_Is`";
  return (machine, entry) => {
    const at = sites.get(keyOf(entry.at));
    if (at) machine.report({ rule: "handle-identity", message, at });
  };
}
