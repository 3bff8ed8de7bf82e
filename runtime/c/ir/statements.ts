import { constantValue, wrapTo } from "../constant";
import { textOf } from "../origin";
import type { Case, Declaration, Declarator, Expression, For, Goto, Return, Statement, Switch } from "../tree";
import { INT, pointerTo, promote, sizeOf } from "../types";
import { captureLengths, sizeValue } from "./arithmetic";
import type { Builder, JumpTarget, Scope } from "./builder";
import { lowerChoice, lowerCondition, lowerEffects, lowerValue, preserve } from "./expressions";
import { initialise } from "./initializers";
import type { BasicBlock, SwitchJump } from "./instructions";
import { homeOf, variablePlace } from "./places";
import { hasCleanups, inScope, jumpOut, leaveScopes } from "./scopes";

type Lowerings = {
  readonly [Kind in Statement["kind"]]: (builder: Builder, statement: Statement & { readonly kind: Kind }) => void;
};

const LOWERINGS: Lowerings = {
  empty: () => {},
  expression: (builder, { expression }) => lowerEffects(builder, expression),
  declaration: (builder, node) => {
    for (const declarator of node.declarators) lowerDeclarator(builder, declarator, node);
  },
  block: (builder, node) =>
    inScope(builder, node, () => {
      for (const statement of node.statements) lowerStatement(builder, statement);
    }),
  if: (builder, node) =>
    lowerChoice(
      builder,
      node.condition,
      node,
      () => lowerStatement(builder, node.whenTrue),
      () => node.whenFalse && lowerStatement(builder, node.whenFalse),
    ),
  while: (builder, node) => lowerLoop(builder, node, node.condition, undefined),
  for: (builder, node) =>
    inScope(builder, node, () => {
      if (node.setup) lowerStatement(builder, node.setup);
      lowerLoop(builder, node, node.condition, node.step);
    }),
  do: (builder, node) => {
    const [body, test, after] = [builder.newBlock(), builder.newBlock(), builder.newBlock()];
    builder.jump(body, node, body);
    lowerBody(builder, node.body, after, test);
    builder.jump(test, node, test);
    lowerCondition(builder, node.condition, body, after, after);
  },
  "unknown-loop": (builder, node) => {
    const [test, body, after] = [builder.newBlock(), builder.newBlock(), builder.newBlock()];
    builder.jump(test, node, test);
    const head = lowerValue(builder, node.head);
    const condition = builder.opaque("this loop is made by a macro that was not found", node.head, INT, [head]);
    builder.finish({ kind: "branch", condition, whenTrue: body, whenFalse: after, node: node.head }, body);
    lowerBody(builder, node.body, after, test);
    builder.jump(test, node, after);
  },
  switch: lowerSwitch,
  case: (builder, node) => {
    const block = builder.caseBlocks.get(node) ?? builder.newBlock();
    builder.jump(block, node, block);
    lowerStatement(builder, node.statement);
  },
  label: (builder, node) => {
    const block = builder.newBlock();
    builder.labels.set(node.label, { block, scope: builder.scope });
    builder.jump(block, node, block);
    lowerStatement(builder, node.statement);
  },
  goto: lowerGoto,
  break: (builder, node) => jumpTo(builder, builder.breakTarget, node),
  continue: (builder, node) => jumpTo(builder, builder.continueTarget, node),
  return: lowerReturn,
  asm: (builder, node) => builder.opaque("inline assembly is not modelled", node),
  broken: (builder, node) => builder.opaque(`this statement is not understood (${node.reason})`, node),
};

/** Statements that do nothing of their own before their parts. */
const UNMARKED: ReadonlySet<Statement["kind"]> = new Set(["block", "empty", "label", "case", "do", "while", "for"]);

export function lowerStatement(builder: Builder, node: Statement): void {
  if (!UNMARKED.has(node.kind)) builder.emit({ kind: "statement", node });
  (LOWERINGS[node.kind] as (builder: Builder, statement: Statement) => void)(builder, node);
}

function lowerDeclarator(builder: Builder, { symbol, type, initializer }: Declarator, node: Declaration): void {
  captureLengths(builder, type);
  if (symbol.kind !== "variable" || symbol.storage === "static") return;
  if (symbol.storage !== "script") {
    if (type.kind === "array" && sizeOf(symbol.type) === undefined && !initializer) {
      builder.scope = { parent: builder.scope, slots: [], isBlock: false };
      const slot = builder.slot(type, node, builder.scope, symbol);
      const size = sizeValue(builder, type, node);
      builder.homes.set(symbol, slot);
      builder.emit({ kind: "slot", target: builder.register(pointerTo(type)), slot, size, node });
      return;
    }
    const home = homeOf(builder, symbol, node);
    if ("kind" in home && !initializer) builder.emit({ kind: "declare", target: home, node });
  }
  if (initializer) initialise(builder, variablePlace(builder, symbol, node), initializer, node);
  if (symbol.cleanup) builder.scope = { parent: builder.scope, slots: [], isBlock: false, cleanup: symbol };
}

function lowerLoop(
  builder: Builder,
  node: Statement & Pick<For, "body">,
  condition: Expression | undefined,
  step: Expression | undefined,
): void {
  const [test, body, next, after] = [builder.newBlock(), builder.newBlock(), builder.newBlock(), builder.newBlock()];
  builder.jump(test, node, test);
  builder.emit({ kind: "statement", node: condition ?? node });
  if (condition) lowerCondition(builder, condition, body, after, body);
  else builder.jump(body, node, body);
  lowerBody(builder, node.body, after, next);
  builder.jump(next, node, next);
  if (step) {
    builder.emit({ kind: "statement", node: step });
    lowerEffects(builder, step);
  }
  builder.jump(test, node, after);
}

function lowerBody(builder: Builder, body: Statement, after: BasicBlock, next: BasicBlock | undefined): void {
  const { breakTarget, continueTarget, scope } = builder;
  builder.breakTarget = { block: after, scope };
  if (next) builder.continueTarget = { block: next, scope };
  lowerStatement(builder, body);
  builder.breakTarget = breakTarget;
  builder.continueTarget = continueTarget;
}

function lowerSwitch(builder: Builder, node: Switch): void {
  const value = lowerValue(builder, node.subject);
  const subject = builder.convert(value, promote(value.type), node.subject);
  const after = builder.newBlock();
  const cases: SwitchJump["cases"][number][] = [];
  const undecided: [Expression, BasicBlock][] = [];
  let otherwise = after;
  for (const entry of node.cases) {
    const to = builder.newBlock();
    builder.caseBlocks.set(entry, to);
    const [low, high] = caseRange(entry);
    if (!entry.value) otherwise = to;
    else if (low === undefined || high === undefined) undecided.push([entry.value, to]);
    else cases.push({ low: wrapTo(subject.type, low), high: wrapTo(subject.type, high), to });
  }
  const rest = builder.newBlock();
  builder.finish({ kind: "switch", subject, cases, otherwise: rest, node: node.subject }, rest);
  for (const [label, whenTrue] of undecided) {
    const condition = builder.opaque(`the value of \`${textOf(label)}\` is not known`, label, INT);
    const whenFalse = builder.newBlock();
    builder.finish({ kind: "branch", condition, whenTrue, whenFalse, node: label }, whenFalse);
  }
  builder.jump(otherwise, node);
  lowerBody(builder, node.body, after, undefined);
  builder.jump(after, node, after);
}

function caseRange({ value, through }: Case): [bigint | undefined, bigint | undefined] {
  const low = value && constantValue(value);
  return [low, through ? constantValue(through) : low];
}

function lowerGoto(builder: Builder, node: Goto): void {
  const target = node.target;
  const address = typeof target === "string" ? undefined : lowerValue(builder, target);
  const { current, scope } = builder;
  builder.finish({ kind: "unreachable", node });
  builder.deferred.push(() => {
    builder.current = current;
    if (typeof target === "string") jumpTo(builder, builder.labels.get(target), node, scope);
    else if (address) {
      const labels = new Map([...builder.labels].map(([name, { block }]) => [name, block]));
      builder.finish({ kind: "computed-jump", address, labels, node });
    }
  });
}

function jumpTo(builder: Builder, target: JumpTarget | undefined, node: Statement, from: Scope = builder.scope): void {
  if (target) {
    jumpOut(builder, from, target, node);
  } else {
    builder.opaque(`\`${textOf(node)}\` has nowhere to go`, node);
    builder.finish({ kind: "unreachable", node });
  }
}

function lowerReturn(builder: Builder, node: Return): void {
  const result = builder.definition.type.result;
  let value = node.value && lowerValue(builder, node.value);
  if (value && node.value && hasCleanups(builder.scope)) value = preserve(builder, value, node.value);
  value = result.kind === "void" ? undefined : value && builder.convert(value, result, node);
  leaveScopes(builder, builder.scope, undefined, node);
  builder.finish({ kind: "return", value, node });
}
