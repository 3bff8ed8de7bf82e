import { constantValue } from "../constant";
import { isSoftwareFloat, literalParts, packParts } from "../software-floats";
import type { Assignment, Conditional, Expression, Increment, Node, StatementExpression } from "../tree";
import { commonType, decay, INT, LONG, pathOffset, promote, unqualified, VOID } from "../types";
import { operate, sizeValue } from "./arithmetic";
import { type Builder, constant, placeAt } from "./builder";
import { lowerCall, passedThrough } from "./calls";
import type { BasicBlock, Operand } from "./instructions";
import { addressOf, atomically, lowerPlace, read, unknownReason, write } from "./places";
import { inScope } from "./scopes";
import { lowerStatement } from "./statements";
import { isAggregate, operandType } from "./values";

/** What a `void` expression gives. */
export const NOTHING: Operand = { kind: "constant", type: VOID, value: 0n };

type Lowerings = {
  readonly [Kind in Expression["kind"]]: (
    builder: Builder,
    expression: Expression & { readonly kind: Kind },
  ) => Operand;
};

const LOWERINGS: Lowerings = {
  integer: (_, { type, value }) => constant(type, value),
  float: (_, literal) => {
    const { type, value } = literal;
    if (!isSoftwareFloat(type)) return constant(type, value);
    return { kind: "constant", type, value, bits: packParts(literalParts(literal), type) };
  },
  name: (builder, name) =>
    name.symbol.kind === "enumerator"
      ? builder.opaque(`the value of \`${name.symbol.name}\` is not known`, name, name.type)
      : readPlace(builder, name),
  string: readPlace,
  member: readPlace,
  subscript: readPlace,
  dereference: readPlace,
  "compound-literal": readPlace,
  unknown: (builder, expression) => builder.opaque(unknownReason(expression), expression, expression.type),
  address: (builder, expression) => addressOf(builder, lowerPlace(builder, expression.operand), expression),
  call: lowerCall,
  unary: (builder, node) => {
    const operand = lowerValue(builder, node.operand);
    if (node.operator === "!") return operate(builder, "==", operand, constant(INT, 0), promote(operand.type), node);
    const source = builder.convert(operand, node.type, node);
    if (node.operator === "+") return source;
    return builder.define({
      kind: "unary",
      operator: node.operator,
      target: builder.register(node.type),
      source,
      node,
    });
  },
  increment: (builder, expression) => lowerIncrement(builder, expression, expression.prefix),
  binary: (builder, node) => {
    const left = lowerValue(builder, node.left);
    return operate(builder, node.operator, left, lowerValue(builder, node.right), node.operandType, node);
  },
  logical: (builder, node) => {
    const target = builder.register(INT);
    const give = (value: number) => () => builder.emit({ kind: "copy", target, source: constant(INT, value), node });
    lowerChoice(builder, node, node, give(1), give(0));
    return target;
  },
  assignment: lowerAssignment,
  conditional: lowerConditional,
  comma: (builder, { left, right }) => {
    lowerEffects(builder, left);
    return lowerValue(builder, right);
  },
  cast: (builder, node) => {
    if (node.type.kind === "void") {
      lowerEffects(builder, node.operand);
      return NOTHING;
    }
    const value = lowerValue(builder, node.operand);
    if (!isAggregate(node.type) || isAggregate(node.operand.type)) return builder.convert(value, node.type, node);
    // GNU's cast to a union.
    const place = builder.slotPlace(builder.slot(node.type, node), node);
    write(builder, placeAt(place.address, value.type), value, node);
    return place.address;
  },
  sizeof: (builder, node) => sizeValue(builder, node.measured.type, node),
  alignof: (builder, node) => builder.opaque(unknownReason(node), node, node.type),
  offsetof: (builder, node) => offsetOf(builder, node.designator),
  "statement-expression": lowerStatementExpression,
  "va-arg": (builder, node) => {
    const list = lowerValue(builder, node.list);
    const target = builder.register(operandType(node.type));
    return builder.define({ kind: "va-arg", target, list, type: node.type, node });
  },
  "label-address": (_, { type, label }) => ({ kind: "label", type, label }),
};

/** The expression's value, after decay. An aggregate's is its address. */
export function lowerValue(builder: Builder, expression: Expression): Operand {
  const folded = constantValue(expression);
  if (folded !== undefined) return constant(expression.type, folded);
  return (LOWERINGS[expression.kind] as (builder: Builder, expression: Expression) => Operand)(builder, expression);
}

/** For an expression whose value is not used. */
export function lowerEffects(builder: Builder, expression: Expression): void {
  if (expression.kind === "increment") lowerIncrement(builder, expression, true);
  else if (expression.kind !== "name") lowerValue(builder, expression);
}

/** Branches on a condition, and goes on in `next`. */
export function lowerCondition(
  builder: Builder,
  node: Expression,
  whenTrue: BasicBlock,
  whenFalse: BasicBlock,
  next: BasicBlock,
): void {
  const inner = node.kind === "call" ? passedThrough(node) : undefined;
  if (inner) {
    lowerCondition(builder, inner, whenTrue, whenFalse, next);
  } else if (node.kind === "unary" && node.operator === "!") {
    lowerCondition(builder, node.operand, whenFalse, whenTrue, next);
  } else if (node.kind === "logical") {
    const second = builder.newBlock();
    if (node.operator === "&&") lowerCondition(builder, node.left, second, whenFalse, second);
    else lowerCondition(builder, node.left, whenTrue, second, second);
    lowerCondition(builder, node.right, whenTrue, whenFalse, next);
  } else {
    const condition = lowerValue(builder, node);
    if (condition.kind === "constant" && condition.bits === undefined)
      builder.jump(Number(condition.value) !== 0 ? whenTrue : whenFalse, node, next);
    else builder.finish({ kind: "branch", condition, whenTrue, whenFalse, node }, next);
  }
}

export function lowerChoice(builder: Builder, test: Expression, node: Node, yes: () => void, no: () => void): void {
  const [whenTrue, whenFalse, after] = [builder.newBlock(), builder.newBlock(), builder.newBlock()];
  lowerCondition(builder, test, whenTrue, whenFalse, whenTrue);
  yes();
  builder.jump(after, node, whenFalse);
  no();
  builder.jump(after, node, after);
}

function readPlace(builder: Builder, expression: Expression): Operand {
  const place = lowerPlace(builder, expression);
  return atomically(builder, place, expression, () => read(builder, place, expression));
}

function lowerIncrement(builder: Builder, node: Increment, givesNew: boolean): Operand {
  const place = lowerPlace(builder, node.operand);
  return atomically(builder, place, node, () => {
    const value = read(builder, place, node.operand);
    const old = givesNew ? value : builder.snapshot(value, node);
    const sum = operate(builder, "+", value, constant(INT, node.step), commonType(value.type, INT), node);
    const stored = write(builder, place, sum, node);
    return givesNew ? stored : old;
  });
}

function lowerAssignment(builder: Builder, node: Assignment): Operand {
  const { operator, target } = node;
  // The order is unspecified. gcc finds the target first only when the value comes straight from a call.
  const early = !operator && node.value.kind === "call" ? lowerPlace(builder, target) : undefined;
  const value = lowerValue(builder, node.value);
  const place = early ?? lowerPlace(builder, target);
  return atomically(builder, place, node, () => {
    const result = operator
      ? operate(builder, operator, read(builder, place, target), value, node.operandType, node)
      : value;
    return write(builder, place, result, node);
  });
}

function lowerConditional(builder: Builder, node: Conditional): Operand {
  const type = unqualified(decay(node.type));
  const target = type.kind === "void" ? undefined : builder.register(operandType(type));
  const give = (value: Operand): void => {
    if (target) builder.emit({ kind: "copy", target, source: builder.convert(value, type, node), node });
  };
  const arm = (expression: Expression) => () => give(lowerValue(builder, expression));
  if (node.whenTrue) {
    lowerChoice(builder, node.condition, node, arm(node.whenTrue), arm(node.whenFalse));
  } else {
    const condition = lowerValue(builder, node.condition);
    const [whenTrue, whenFalse, after] = [builder.newBlock(), builder.newBlock(), builder.newBlock()];
    builder.finish({ kind: "branch", condition, whenTrue, whenFalse, node: node.condition }, whenTrue);
    give(condition);
    builder.jump(after, node, whenFalse);
    arm(node.whenFalse)();
    builder.jump(after, node, after);
  }
  return target ?? NOTHING;
}

function lowerStatementExpression(builder: Builder, node: StatementExpression): Operand {
  return inScope(builder, node.block, () => {
    const statements = node.block.statements;
    const last = statements.at(-1);
    const result = last?.kind === "expression" && node.type.kind !== "void" ? last.expression : undefined;
    for (const statement of result ? statements.slice(0, -1) : statements) lowerStatement(builder, statement);
    return result ? preserve(builder, lowerValue(builder, result), result) : NOTHING;
  });
}

/** A copy of an expression's value that outlasts the end of a scope. */
export function preserve(builder: Builder, value: Operand, node: Expression): Operand {
  if (!isAggregate(decay(node.type))) return builder.snapshot(value, node);
  const place = builder.slotPlace(builder.slot(node.type, node), node);
  write(builder, place, value, node);
  return place.address;
}

/** An `offsetof` that is not a constant, as when it has a variable index. */
function offsetOf(builder: Builder, node: Expression): Operand {
  const add = (base: Expression, offset: Operand): Operand =>
    operate(builder, "+", offsetOf(builder, base), offset, LONG, node);
  if (node.kind === "unknown") return constant(LONG, 0);
  if (node.kind === "subscript") {
    const index = lowerValue(builder, node.index);
    return add(node.array, operate(builder, "*", index, sizeValue(builder, node.type, node), LONG, node));
  }
  const offset = node.kind === "member" ? pathOffset(node.path) : undefined;
  if (node.kind === "member" && offset !== undefined) return add(node.object, constant(LONG, offset));
  return builder.opaque("the offset of this member is not known", node, LONG);
}
