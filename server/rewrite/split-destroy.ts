// Decides which statements of a destroy function, and of the helpers that only it calls, can run in a finalizer.
import { apiFacts } from "../../runtime/api";
import {
  calleeOf,
  descendants,
  type FunctionDefinition,
  isNamed,
  type Node,
  type Statement,
  textOf,
  type Variable,
  withoutCasts,
} from "../../runtime/c";
import { chainTo, type Frame, isContextPointer, isSelf, type Model, type Step, type TracedCall } from "../model";
import { refuse } from "./refusal";
import { isPure, localsIn, requireParsed } from "./syntax";

/** The statements that leave one function. */
export interface Extract {
  readonly function: FunctionDefinition;
  /** The parameter that is the instance's struct. */
  readonly self: Variable | undefined;
  /** In order: what moves, with the declarations and early returns that it needs. */
  readonly statements: readonly Statement[];
  readonly moved: readonly Statement[];
  /** What happens in the moved statements, at any depth. */
  readonly steps: readonly Step[];
}

export interface DestroyTrace {
  readonly model: Model;
  readonly steps: readonly Step[];
  /** The steps that must move. */
  readonly work: readonly Step[];
  /** Statements that the fix deletes anyway. */
  readonly dropped: ReadonlySet<Node>;
}

/** The step's node in the frame's own body, if it happens under that frame. */
function nodeIn(frame: Frame, step: Step): Node | undefined {
  return [...chainTo(step), step].find((link) => link.frame === frame)?.node;
}

/** Whether the call gives up something native, which a finalizer that runs twice would do twice. */
function releasesNative(step: Step): step is TracedCall {
  if (step.kind !== "call" || step.callee?.definition) return false;
  if (!step.arguments.some((meanings) => meanings.some((meaning) => meaning.kind === "part"))) return false;
  const symbol = step.callee?.symbol;
  if (symbol?.origin !== "builtin") return symbol?.origin !== "compiler";
  const facts = apiFacts(symbol.name);
  return (
    facts?.allocator?.role === "free" || (facts?.family === "libc" && /close|destroy|unmap|join/.test(symbol.name))
  );
}

export function extractsOf(trace: DestroyTrace, frame: Frame): readonly Extract[] {
  const fn = frame.function;
  requireParsed([fn]);
  const stepsIn = (statement: Statement, steps: readonly Step[]): readonly Step[] => {
    const nodes = new Set<Node | undefined>(descendants(statement));
    return steps.filter((step) => nodes.has(nodeIn(frame, step)));
  };
  const statements = fn.body.statements.filter((statement) => !trace.dropped.has(statement));
  const moved = new Set<Statement>();
  const inner: Extract[] = [];
  for (const [index, statement] of statements.entries()) {
    const [work] = stepsIn(statement, trace.work);
    if (!work) continue;
    const native = stepsIn(statement, trace.steps).find(releasesNative);
    const helper = native && helperCalledBy(trace.model, frame, statement, work);
    if (native && (!helper || statements.slice(0, index).some(returns) || moved.size > 0))
      refuseMixed(statement, native);
    if (helper) inner.push(...extractsOf(trace, helper));
    else moved.add(statement);
  }
  if (moved.size === 0) return inner;
  if (descendants(fn.body).some((node) => node.kind === "goto")) refuse(`\`${fn.symbol.name}\` uses \`goto\``);

  addDependents(statements, moved);
  const steps = [...moved].flatMap((statement) => stepsIn(statement, trace.steps));
  for (const statement of moved) {
    const native = stepsIn(statement, trace.steps).find(releasesNative);
    if (native) refuseMixed(statement, native);
  }
  const earlier = statements.slice(
    0,
    statements.findLastIndex((statement) => moved.has(statement)),
  );
  const touched = new Set(steps.flatMap((step) => (step.kind === "access" ? [step.node.name] : [])));
  const kept = new Set([...moved, ...earlier.filter(isGuard)]);
  for (const statement of earlier) {
    if (kept.has(statement) || statement.kind === "declaration") continue;
    const shared = stepsIn(statement, trace.steps).some(
      (step) => step.kind === "access" && touched.has(step.node.name),
    );
    if (shared || returns(statement))
      refuse(`the work may depend on \`${textOf(statement)}\`, which would then run after it`);
  }
  const position = frame.entry?.arguments.findIndex((meanings) => meanings.some(isSelf)) ?? 0;
  const self = fn.parameters[position];
  addDeclarations(fn, statements, kept, self);
  requireFreshContext(steps, frame);
  return [
    ...inner,
    { function: fn, self, statements: statements.filter((statement) => kept.has(statement)), moved: [...moved], steps },
  ];
}

function refuseMixed(statement: Statement, native: TracedCall): never {
  return refuse(
    `\`${textOf(statement)}\` also runs \`${textOf(native.node)}\`, which must stay in destroy: split the two first`,
  );
}

function returns(statement: Statement): boolean {
  return descendants(statement).some((node) => node.kind === "return");
}

/** `if (…) return;`, which both halves need. */
function isGuard(statement: Statement): boolean {
  return statement.kind === "if" && returns(statement) && isPure(statement);
}

/** The frame of the helper that the statement simply calls, if nothing else uses that helper. */
function helperCalledBy(model: Model, frame: Frame, statement: Statement, work: Step): Frame | undefined {
  const call = statement.kind === "expression" ? withoutCasts(statement.expression) : undefined;
  const helper = [...chainTo(work), work].find((link) => link.frame.entry?.frame === frame)?.frame;
  if (call?.kind !== "call" || helper?.entry?.node !== call || !calleeOf(call)) return undefined;
  return isPrivateTo(model, helper) ? helper : undefined;
}

/** Whether the frame's function runs only on this way from the slot, so that editing it changes nothing else. */
export function isPrivateTo(model: Model, { function: fn, entry }: Frame): boolean {
  if (!entry) return true;
  const unit = model.program.unitOf(fn);
  const mentions = unit.items
    .flatMap((item) => descendants(item))
    .filter((node) => node.kind === "name" && node.symbol === fn.symbol);
  const hidden = unit.inactive.some(({ tokens }) => tokens.some(({ text }) => text === fn.symbol.name));
  return fn.symbol.linkage === "internal" && mentions.length === 1 && !hidden && isPrivateTo(model, entry.frame);
}

function assignedIn(statement: Statement): readonly Variable[] {
  return descendants(statement).flatMap((node) => {
    if (node.kind === "declaration")
      return node.declarators.flatMap(({ symbol, initializer }) =>
        initializer && symbol.kind === "variable" ? [symbol] : [],
      );
    const operand = node.kind === "increment" || node.kind === "address" ? node.operand : undefined;
    const target = node.kind === "assignment" ? node.target : operand;
    return target?.kind === "name" && target.symbol.kind === "variable" && target.symbol.linkage === "none"
      ? [target.symbol]
      : [];
  });
}

/** What uses a local that moved code sets has to move too. */
function addDependents(statements: readonly Statement[], moved: Set<Statement>): void {
  for (const source of moved) {
    const assigned = assignedIn(source);
    for (const statement of statements)
      if (assigned.some((variable) => localsIn(statement).has(variable))) moved.add(statement);
  }
}

function addDeclarations(
  fn: FunctionDefinition,
  statements: readonly Statement[],
  kept: Set<Statement>,
  self: Variable | undefined,
): void {
  for (const user of kept) {
    for (const variable of localsIn(user)) {
      if (variable === self || isContextPointer(variable.type)) continue;
      if (variable.storage !== "automatic")
        refuse(`the work uses \`${variable.name}\`, which only \`${fn.symbol.name}\` has`);
      for (const statement of statements) {
        const declares =
          statement.kind === "declaration" && statement.declarators.some(({ symbol }) => symbol === variable);
        if (kept.has(statement) || !(declares || assignedIn(statement).includes(variable))) continue;
        const value =
          statement.kind === "expression" && statement.expression.kind === "assignment"
            ? statement.expression.value
            : statement;
        if (!isPure(value)) refuse(`the work uses \`${variable.name}\`, which \`${textOf(statement)}\` computes`);
        kept.add(statement);
      }
    }
  }
}

/** A finalizer has a context of its own, but cannot give it to a helper that fetches a saved one, nor revive a handle. */
function requireFreshContext(steps: readonly Step[], home: Frame): void {
  const helpers = new Set(steps.flatMap((step) => (step.frame === home ? [] : [step.frame.function])));
  requireParsed(helpers);
  for (const helper of helpers) {
    const saved = descendants(helper.body).find(
      (node) => isStored(node) && "type" in node && isContextPointer(node.type),
    );
    if (saved)
      refuse(
        `\`${helper.symbol.name}\` uses the saved context \`${textOf(saved)}\`: give it a \`ctx\` parameter first`,
      );
  }
  for (const step of steps) {
    const loadsField = step.kind === "call" && step.frame === home && step.callee?.symbol.name === "HPyField_Load";
    const handles = step.kind === "call" && !loadsField ? step.node.arguments : [];
    const stored = handles.find((node) => isStored(node) && isNamed(node.type, "HPy"));
    if (stored)
      refuse(
        `\`${textOf(stored)}\` is a handle that outlived its call: keep the object in an \`HPyField\` or \`HPyGlobal\` first`,
      );
  }
}

function isStored(node: Node): boolean {
  if (node.kind === "member") return !isContextPointer(node.object.type);
  return (
    node.kind === "name" &&
    node.symbol.kind === "variable" &&
    node.symbol.storage === "static" &&
    node.symbol.origin === "user"
  );
}
