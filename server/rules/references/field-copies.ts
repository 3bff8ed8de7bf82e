// For `field-misuse`: fields that live in locals, and fields that are copied.
import {
  type Expression,
  type FunctionDefinition,
  type Initializer,
  pointee,
  textOf,
  tokenRange,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import { apiCalled, Bindings, holds, isEmptyValue, isField, Origins, variableOf } from "../../flow";
import type { Model } from "../../model";
import { copyFieldsFix, localToHandleFix } from "../../rewrite/references";
import type { Report } from "../rule";
import { code } from "../wording";

/** Whether the value has the bits of a field that may be set. */
function copiesField(bindings: Bindings, value: Initializer): boolean {
  if (isEmptyValue(value)) return false;
  if (value.kind === "list") return value.entries.some((entry) => copiesField(bindings, entry.value));
  if (value.kind === "compound-literal" && !isField(value.type)) return copiesField(bindings, value.initializer);
  const variable = variableOf(value);
  if (variable && variable.storage !== "parameter" && !isEverSet(bindings, variable)) return false;
  return value.type.kind !== "array" && holds(value.type, isField);
}

/** False for a variable that is only an empty value to copy from. */
function isEverSet(bindings: Bindings, variable: Variable): boolean {
  const origins = Origins.of(bindings.model);
  const storedTo = bindings.callsTo(/^HPyField_Store$/).some(({ node, fn }) => {
    const target = node.arguments[2];
    return (
      target && origins.pointees({ node: target, fn }).some((each) => "variable" in each && each.variable === variable)
    );
  });
  return (
    storedTo ||
    bindings
      .valuesOf(variable)
      .some(({ node }) =>
        variableOf(node) !== undefined ? isField(node.type) || holds(node.type, isField) : copiesField(bindings, node),
      )
  );
}

function isLocalField(bindings: Bindings, variable: Variable | undefined): boolean {
  return (
    variable !== undefined &&
    variable.storage !== "static" &&
    variable.storage !== "parameter" &&
    holds(variable.type, isField) &&
    isEverSet(bindings, variable)
  );
}

export function* localsIn(model: Model, fn: FunctionDefinition): Iterable<Report> {
  const bindings = Bindings.of(model);
  for (const node of model.program.nodesOf(fn)) {
    for (const { symbol } of node.kind === "declaration" ? node.declarators : []) {
      if (symbol.kind !== "variable" || !isLocalField(bindings, symbol)) continue;
      yield {
        at: tokenRange(symbol.token),
        message: `The local ${code(symbol.name)} ${isField(symbol.type) ? "is" : "holds"} an \`HPyField\`, which the collector can neither see nor update there. Keep a handle from \`HPyField_Load\` instead.`,
        fixes: () => [localToHandleFix(model, symbol, fn)],
      };
    }
  }
}

export function* copiesIn(model: Model, fn: FunctionDefinition): Iterable<Report> {
  const bindings = Bindings.of(model);
  const swapped = model.program
    .nodesOf(fn)
    .flatMap((node) => (node.kind === "declaration" ? node.declarators : []))
    .flatMap(({ type, initializer }) => (initializer && isField(type) ? [textOf(initializer)] : []));
  const leadsToFields = (pointer: Expression): boolean => {
    const { type } = withoutCasts(pointer);
    const target = type.kind === "array" ? type.element : pointee(type);
    return target !== undefined && holds(target, isField);
  };
  for (const node of model.program.nodesOf(fn)) {
    let sides: readonly (Expression | undefined)[] = [];
    if (node.kind === "assignment" && copiesField(bindings, node.value)) sides = [node.target, node.value];
    else if (node.kind === "call" && /^(__builtin_)?mem(cpy|move)$/.test(apiCalled(node))) {
      if (node.arguments[1] && leadsToFields(node.arguments[1]) && !isRelocation(model, fn, node.arguments))
        sides = node.arguments;
    }
    const [target, source] = sides;
    if (!target || !source || (node.kind !== "assignment" && node.kind !== "call")) continue;
    // A copy to or from a local, or the middle of a swap through one, is reported at the local.
    if (sides.some((side) => isLocalField(bindings, variableOf(side))) || swapped.includes(textOf(target))) continue;
    yield {
      at: node,
      message: `${code(textOf(source))} ${isField(source.type) ? "is an `HPyField`, and is" : "holds `HPyField`s, and is"} copied bit for bit, so ${code(textOf(target))} gets no reference of its own. Use \`HPyField_Load\` and \`HPyField_Store\`.`,
      fixes: () => [copyFieldsFix(model, { node, fn })],
    };
  }
}

/** Whether the call shifts an object's array, or moves it to the block that replaces it, as `realloc` would. */
function isRelocation(model: Model, fn: FunctionDefinition, [target, source]: readonly Expression[]): boolean {
  const bindings = Bindings.of(model);
  const arrayOf = (node: Expression): Expression => {
    const inner = withoutCasts(node);
    if (inner.kind === "address" && inner.operand.kind === "subscript") return inner.operand.array;
    return inner.kind === "binary" ? arrayOf(inner.left) : inner;
  };
  if (!target || !source) return false;
  const [to, from] = [arrayOf(target), arrayOf(source)];
  const replaces = model.program
    .nodesOf(fn)
    .some(
      (node) =>
        node.kind === "assignment" &&
        textOf(node.target) === textOf(from) &&
        textOf(withoutCasts(node.value)) === textOf(to),
    );
  const empty = from.kind === "address" ? variableOf(from.operand) : undefined;
  return textOf(to) === textOf(from) || replaces || (empty !== undefined && !isEverSet(bindings, empty));
}
