import { type Arguments, allParameters, type Expression, type Expressions, type Parameters } from "./ast";

type Operands = readonly (Expression | undefined)[];

export function argumentValues({ positional, keywords }: Arguments): Expression[] {
  return [...positional, ...keywords.map((keyword) => keyword.value)];
}

export function defaultValues(parameters: Parameters): Operands {
  return allParameters(parameters).map((parameter) => parameter.default);
}

const valueOnly = (node: { readonly value: Expression | undefined }): Operands => [node.value];
const itemsOf = (node: { readonly items: Operands }): Operands => node.items;
const bothSides = (node: { readonly left: Expression; readonly right: Expression }): Operands => [
  node.left,
  node.right,
];

const OPERANDS: { readonly [K in keyof Expressions]: (node: Expressions[K]) => Operands } = {
  literal: () => [],
  name: () => [],
  joined: (node) => node.parts,
  formatted: (node) => [node.value, node.spec],
  tuple: itemsOf,
  list: itemsOf,
  set: itemsOf,
  dict: (node) => node.entries.flatMap(({ key, value }) => [key, value]),
  comprehension: (node) => [node.clauses[0].iterable],
  starred: valueOnly,
  attribute: valueOnly,
  subscript: (node) => [node.value, node.index],
  slice: (node) => [node.lower, node.upper, node.step],
  call: (node) => [node.callee, ...argumentValues(node)],
  unary: (node) => [node.operand],
  binary: bothSides,
  logical: bothSides,
  compare: (node) => [node.left, ...node.links.map((link) => link.right)],
  conditional: (node) => [node.test, node.whenTrue, node.whenFalse],
  lambda: (node) => defaultValues(node.parameters),
  named: valueOnly,
  yield: valueOnly,
  yieldFrom: valueOnly,
  await: valueOnly,
};

/** The parts of an expression that are evaluated in the scope where it stands. */
export function operandsOf<K extends keyof Expressions>(node: Expressions[K] & { readonly kind: K }): Operands {
  return OPERANDS[node.kind as K](node);
}
