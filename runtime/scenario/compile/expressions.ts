import { type Arguments, type Expression, type Expressions, type Literal, textLiteral } from "../syntax/ast";
import { PythonSyntaxError } from "../syntax/error";
import type { CodeBuilder } from "./builder";
import type { Label } from "./code";
import { emitComprehension, emitLambda } from "./functions";

/** The value of an expression that CPython folds into a constant. */
export function folded(node: Expression): Literal | undefined {
  if (node.kind === "literal") return node.value;
  if (node.kind === "tuple") {
    const items = node.items.map(folded);
    return items.every((item) => item !== undefined) ? { type: "tuple", items } : undefined;
  }
  const negated = node.kind === "unary" && node.operator === "-" ? folded(node.operand) : undefined;
  if (negated?.type === "int") return { type: "int", value: -negated.value };
  return negated?.type === "float" ? { type: "float", value: -negated.value } : undefined;
}

export function emitValues(code: CodeBuilder, ...nodes: readonly (Expression | undefined)[]): void {
  for (const node of nodes) {
    const constant = node && folded(node);
    if (!node) code.none();
    else if (constant) code.emit("constant", constant);
    else code.at(node, () => emitKind(code, node.kind, node));
  }
}

function emitKind<K extends keyof Expressions>(code: CodeBuilder, kind: K, node: Expressions[K]): void {
  EMITTERS[kind](code, node);
}

/** Jumps if the truth of `node` is `when`, and tests no operand twice. */
export function emitBranch(code: CodeBuilder, node: Expression, when: boolean, to: Label): void {
  if (node.kind === "unary" && node.operator === "not") emitBranch(code, node.operand, !when, to);
  else if (node.kind === "logical") {
    const decisive = node.operator === "or";
    const skip = code.label();
    emitBranch(code, node.left, decisive, decisive === when ? to : skip);
    emitBranch(code, node.right, when, to);
    code.place(skip);
  } else {
    emitValues(code, node);
    code.emit("branch", { when, to });
  }
}

export function emitStore(code: CodeBuilder, target: Expression, action: "store" | "delete" = "store"): void {
  code.at(target, () => {
    if (target.kind === "name") code.access(action, target.name);
    else if (target.kind === "starred") emitStore(code, target.value);
    else if (target.kind === "attribute") {
      emitValues(code, target.value);
      code.emit(`${action}Attribute`, code.scope.mangle(target.name));
    } else if (target.kind === "subscript") {
      emitValues(code, target.value, target.index);
      code.emit(`${action}Item`);
    } else if (target.kind === "tuple" || target.kind === "list") {
      const { items } = target;
      const star = items.findIndex(isStarred);
      const shape =
        star < 0 ? { before: items.length, after: undefined } : { before: star, after: items.length - star - 1 };
      if (action === "store") code.emit("unpack", shape);
      for (const item of items) emitStore(code, item, action);
    }
  });
}

function isStarred(node: Expression): boolean {
  return node.kind === "starred";
}

const DISPLAYS = {
  list: { build: "buildList", add: "listAppend", extend: "listExtend" },
  set: { build: "buildSet", add: "setAdd", extend: "setUpdate" },
} as const;

/** `pushed` items are on the stack already. */
function emitDisplay(code: CodeBuilder, kind: "list" | "set", items: readonly Expression[], pushed: number = 0): void {
  const { build, add, extend } = DISPLAYS[kind];
  const star = items.findIndex(isStarred);
  const plain = star < 0 ? items : items.slice(0, star);
  for (const item of plain) emitValues(code, item);
  code.emit(build, pushed + plain.length);
  for (const item of items.slice(plain.length)) {
    emitValues(code, item.kind === "starred" ? item.value : item);
    if (item.kind === "starred") code.emit(extend);
    else code.emit(add, 1);
  }
}

/** The callee and `pushed` arguments are on the stack. */
export function emitCall(code: CodeBuilder, { positional, keywords }: Arguments, pushed: number = 0): void {
  const names = keywords.map((keyword) => keyword.name);
  if (!positional.some(isStarred) && names.every((name) => name !== undefined)) {
    emitValues(code, ...positional, ...keywords.map((keyword) => keyword.value));
    code.emit("call", { count: pushed + positional.length + names.length, keywords: names });
    return;
  }
  const [only] = positional;
  if (only?.kind === "starred" && positional.length + pushed === 1) emitValues(code, only.value);
  else {
    emitDisplay(code, "list", positional, pushed);
    code.emit("listToTuple");
  }
  if (keywords.length > 0) code.emit("buildDict", 0);
  for (const { name, value } of keywords) {
    if (name !== undefined) code.emit("constant", textLiteral(name));
    emitValues(code, value);
    if (name !== undefined) code.emit("buildDict", 1);
    code.emit("mergeKeywords");
  }
  code.emit("callUnpacked", { keywords: keywords.length > 0 });
}

function emitDict(code: CodeBuilder, { entries }: Expressions["dict"]): void {
  const spread = entries.findIndex((entry) => !entry.key);
  const plain = spread < 0 ? entries : entries.slice(0, spread);
  for (const { key, value } of plain) emitValues(code, key, value);
  code.emit("buildDict", plain.length);
  for (const { key, value } of entries.slice(plain.length)) {
    if (key) emitValues(code, key);
    emitValues(code, value);
    if (key) code.emit("dictAdd", 1);
    else code.emit("dictUpdate");
  }
}

function emitComparison(code: CodeBuilder, { left, links }: Expressions["compare"]): void {
  const failed = code.label();
  emitValues(code, left);
  for (const link of links) {
    const chained = link !== links.at(-1);
    emitValues(code, link.right);
    if (chained) {
      code.emit("swap", 2);
      code.emit("copy", 2);
    }
    code.emit("compare", link.operator);
    if (chained) code.emit("shortCircuit", { when: false, to: failed });
  }
  if (links.length === 1) return;
  const end = code.label();
  code.emit("jump", end);
  code.place(failed);
  code.emit("swap", 2);
  code.emit("pop");
  code.place(end);
}

const EMITTERS: { readonly [K in keyof Expressions]: (code: CodeBuilder, node: Expressions[K]) => void } = {
  literal: (code, node) => code.emit("constant", node.value),
  name: (code, node) => code.access("load", node.name),
  list(code, node) {
    // CPython extends an empty list with three or more constants, which shows in its capacity.
    const constant = node.items.length >= 3 ? folded({ ...node, kind: "tuple" }) : undefined;
    emitDisplay(code, "list", constant ? [] : node.items);
    if (!constant) return;
    code.emit("constant", constant);
    code.emit("listExtend");
  },
  set(code, { items }) {
    emitDisplay(code, "set", items);
    // CPython keeps three or more constants as a set and copies it, which may change the order of its items.
    if (items.length < 3 || !items.every(folded)) return;
    code.emit("buildSet", 0);
    code.emit("swap", 2);
    code.emit("setUpdate");
  },
  dict: emitDict,
  compare: emitComparison,
  comprehension: (code, node) => emitComprehension(code, node),
  lambda: (code, node) => emitLambda(code, node),
  await(code, node) {
    emitValues(code, node.value);
    code.await();
  },
  starred(_code, node) {
    throw new PythonSyntaxError("can't use starred expression here", node);
  },
  tuple(code, { items }) {
    if (items.some(isStarred)) {
      emitDisplay(code, "list", items);
      code.emit("listToTuple");
    } else {
      emitValues(code, ...items);
      code.emit("buildTuple", items.length);
    }
  },
  joined(code, { parts }) {
    emitValues(code, ...parts);
    if (parts.length !== 1) code.emit("buildString", parts.length);
  },
  formatted(code, { value, conversion, spec }) {
    emitValues(code, value, ...(spec ? [spec] : []));
    code.emit("format", { conversion, spec: spec !== undefined });
  },
  attribute(code, node) {
    emitValues(code, node.value);
    // In a chain of calls over several lines, each belongs to the line of its name.
    const multiline = code.file.position(node.start).line !== code.file.position(node.end).line;
    const range = multiline ? { start: node.end - node.name.length, end: node.end } : node;
    code.at(range, () => code.emit("loadAttribute", code.scope.mangle(node.name)));
  },
  subscript(code, node) {
    emitValues(code, node.value, node.index);
    code.emit("loadItem");
  },
  slice(code, node) {
    emitValues(code, node.lower, node.upper, node.step);
    code.emit("buildSlice");
  },
  call(code, node) {
    emitValues(code, node.callee);
    emitCall(code, node);
  },
  unary(code, node) {
    emitValues(code, node.operand);
    code.emit("unary", node.operator);
  },
  binary(code, node) {
    emitValues(code, node.left, node.right);
    code.emit("binary", node.operator);
  },
  logical(code, node) {
    const end = code.label();
    emitValues(code, node.left);
    code.emit("shortCircuit", { when: node.operator === "or", to: end });
    emitValues(code, node.right);
    code.place(end);
  },
  conditional(code, node) {
    const [otherwise, end] = [code.label(), code.label()];
    emitBranch(code, node.test, false, otherwise);
    emitValues(code, node.whenTrue);
    code.emit("jump", end);
    code.place(otherwise);
    emitValues(code, node.whenFalse);
    code.place(end);
  },
  named(code, node) {
    emitValues(code, node.value);
    code.emit("copy", 1);
    code.access("store", node.name);
  },
  yield(code, node) {
    emitValues(code, node.value);
    code.emit("yield");
    code.emit("resume");
  },
  yieldFrom(code, node) {
    emitValues(code, node.value);
    code.emit("iterate");
    code.none();
    code.emit("delegate");
  },
};
