// Decides which statements of a destroy or dealloc function, and of the helpers that only it calls, can run in a finalizer.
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
import { nodeIn } from "../flow";
import { chainTo, type Frame, isContextPointer, isSelf, type Model, type Step, type TracedCall } from "../model";
import { mainStatements } from "./dealloc/body";
import { refuse } from "./refusal";
import { isPure, localsIn, requireParsed } from "./syntax";

/** The statements that leave one function. */
export interface Extract {
  readonly function: FunctionDefinition;
  /** The parameter that is the instance's struct. */
  readonly self: Variable | undefined;
  /** In order: what moves, with the declarations and early returns that it needs. */
  readonly statements: readonly Statement[];
  /** At any depth of `statements`. */
  readonly moved: readonly Statement[];
  /** Those inside `statements` that stay behind: an `if` with work of both kinds is in both functions. */
  readonly omitted: readonly Statement[];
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
  /** The calls that must not move, besides those that give up something native. */
  readonly stays: (step: TracedCall) => boolean;
}

/** Whether the call gives up something native, which a finalizer that runs twice would do twice. */
function releasesNative(step: TracedCall): boolean {
  if (step.callee?.definition) return false;
  if (!step.arguments.some((meanings) => meanings.some((meaning) => meaning.kind === "part"))) return false;
  const symbol = step.callee?.symbol;
  if (symbol?.origin !== "builtin") return symbol?.origin !== "compiler";
  const facts = apiFacts(symbol.name);
  return (
    facts?.allocator?.role === "free" || (facts?.family === "libc" && /close|destroy|unmap|join/.test(symbol.name))
  );
}

/** A statement that moves or stays whole, and the blocks and `if`s that were opened to reach it. */
interface Piece {
  readonly statement: Statement;
  readonly within: readonly Statement[];
}

export function extractsOf(trace: DestroyTrace, frame: Frame): readonly Extract[] {
  const fn = frame.function;
  requireParsed([fn]);
  const stepsIn = (root: Node, steps: readonly Step[]): readonly Step[] => {
    const nodes = new Set<Node | undefined>(descendants(root));
    return steps.filter((step) => nodes.has(nodeIn(frame, step)));
  };
  const stayingIn = (root: Node): TracedCall | undefined =>
    stepsIn(root, trace.steps).find(
      (step): step is TracedCall => step.kind === "call" && (releasesNative(step) || trace.stays(step)),
    );
  const piecesOf = (statement: Statement, within: readonly Statement[]): readonly Piece[] => {
    const mixed = stepsIn(statement, trace.work).length > 0 && stayingIn(statement);
    const opens = statement.kind === "block" || (statement.kind === "if" && isPure(statement.condition));
    if (!mixed || !opens) return [{ statement, within }];
    const inner =
      statement.kind === "if" ? [statement.whenTrue, statement.whenFalse ?? []].flat() : statement.statements;
    return inner.flatMap((each) => piecesOf(each, [...within, statement]));
  };
  const pieces = mainStatements(fn.body.statements).flatMap((statement) => piecesOf(statement, []));
  const statements = pieces.map(({ statement }) => statement).filter((statement) => !trace.dropped.has(statement));
  const moved = new Set<Statement>();
  const inner: Extract[] = [];
  for (const [index, statement] of statements.entries()) {
    const [work] = stepsIn(statement, trace.work);
    if (!work) continue;
    const native = stayingIn(statement);
    const helper = native && helperCalledBy(trace.model, frame, statement, work);
    const conditional = pieces.some((piece) => piece.statement === statement && piece.within.length > 0);
    if (native && (!helper || conditional || statements.slice(0, index).some(returns) || moved.size > 0))
      refuseMixed(statement, native);
    if (helper) inner.push(...extractsOf(trace, helper));
    else moved.add(statement);
  }
  if (moved.size === 0) return inner;
  const jumps = statements.filter((statement) =>
    descendants(statement).some(({ kind }) => kind === "goto" || kind === "label"),
  );
  if (jumps.some((statement) => !moved.has(statement))) refuse(`\`${fn.symbol.name}\` uses \`goto\``);

  addDependents(statements, moved);
  const steps = [...moved].flatMap((statement) => stepsIn(statement, trace.steps));
  for (const statement of moved) {
    const native = stayingIn(statement);
    if (native) refuseMixed(statement, native);
  }
  const earlier = statements.slice(
    0,
    statements.findLastIndex((statement) => moved.has(statement)),
  );
  const kept = new Set([...moved, ...earlier.filter(isGuard)]);
  const opened = (): readonly Statement[] =>
    pieces.flatMap(({ statement, within }) => (kept.has(statement) ? within : []));
  const conditions = opened().flatMap((statement) => (statement.kind === "if" ? [statement.condition] : []));
  const membersIn = (found: readonly Step[]): readonly string[] =>
    found.flatMap((step) => (step.kind === "access" && !step.node.name.startsWith("tp_") ? [step.node.name] : []));
  const touched = new Set(membersIn(steps));
  for (const statement of earlier) {
    if (kept.has(statement) || statement.kind === "declaration") continue;
    const shared = !isPure(statement) && membersIn(stepsIn(statement, trace.steps)).some((name) => touched.has(name));
    if (shared || returns(statement) || changesGlobalOf(statement, steps, moved))
      refuse(`the work may depend on \`${textOf(statement)}\`, which would then run after it`);
  }
  requireSameConditions(fn, conditions, moved, steps);
  const position = frame.entry?.arguments.findIndex((meanings) => meanings.some(isSelf)) ?? 0;
  const self = fn.parameters[position];
  addDeclarations(fn, statements, kept, conditions, self);
  // A declaration that only the work uses goes with it, and takes its comment along.
  const staying = [...conditions, ...statements.filter((statement) => !moved.has(statement))];
  for (const statement of kept) {
    const declared = statement.kind === "declaration" ? statement.declarators.map(({ symbol }) => symbol) : [];
    const isUsed = staying.some((other) => [...localsIn(other)].some((variable) => declared.includes(variable)));
    if (declared.length > 0 && !isUsed) moved.add(statement);
  }
  requireParsed(steps.map((step) => step.frame.function));
  requireLiveHandles(steps, frame);
  const open = new Set(opened());
  const outermost = ({ statement, within }: Piece): Statement => within.find((each) => !open.has(each)) ?? statement;
  const copied = pieces
    .filter(({ statement }) => kept.has(statement))
    .map(({ statement, within }) => within[0] ?? statement);
  const omitted = pieces.filter(
    ({ statement, within }) => !kept.has(statement) && within.some((each) => open.has(each)),
  );
  const extract = { function: fn, self, statements: [...new Set(copied)], moved: [...moved], steps };
  return [...inner, { ...extract, omitted: [...new Set(omitted.map(outermost))] }];
}

function targetsIn(root: Node): readonly string[] {
  return descendants(root).flatMap((node) => {
    const operand = node.kind === "increment" || node.kind === "address" ? node.operand : undefined;
    const target = node.kind === "assignment" ? node.target : operand && withoutCasts(operand);
    return target?.kind === "member" ? [`.${target.name}`] : target?.kind === "name" ? [target.symbol.name] : [];
  });
}

function readsIn(root: Node): readonly string[] {
  return descendants(root).flatMap((node) =>
    node.kind === "member" ? [`.${node.name}`] : isStored(node) ? [textOf(node)] : [],
  );
}

/** The moved statements and the helpers that they enter. */
function codeOf(moved: ReadonlySet<Statement>, steps: readonly Step[]): readonly Node[] {
  return [...moved, ...steps.flatMap((step) => (step.kind === "call" ? (step.callee?.definition?.body ?? []) : []))];
}

/** `live--; report(live);` */
function changesGlobalOf(statement: Statement, steps: readonly Step[], moved: ReadonlySet<Statement>): boolean {
  const read = codeOf(moved, steps).flatMap(readsIn);
  return targetsIn(statement).some((name) => !name.startsWith(".") && read.includes(name));
}

/** A condition that is now tested twice has to come out the same the second time. */
function requireSameConditions(
  fn: FunctionDefinition,
  conditions: readonly Node[],
  moved: ReadonlySet<Statement>,
  steps: readonly Step[],
): void {
  const changed = codeOf(moved, steps).flatMap(targetsIn);
  const unstable = conditions.find((condition) => readsIn(condition).some((name) => changed.includes(name)));
  if (unstable) refuse(`the work changes \`${textOf(unstable)}\`, which \`${fn.symbol.name}\` would still test`);
}

function refuseMixed(statement: Statement, native: TracedCall): never {
  return refuse(
    `\`${textOf(statement)}\` also runs \`${textOf(native.node)}\`, which must stay behind: split the two first`,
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
  conditions: readonly Node[],
  self: Variable | undefined,
): void {
  const users = new Set([...conditions, ...kept]);
  for (const user of users) {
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
        users.add(statement);
      }
    }
  }
}

/** A finalizer has a context of its own, but cannot revive a handle. */
function requireLiveHandles(steps: readonly Step[], home: Frame): void {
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

export function isStored(node: Node): boolean {
  if (node.kind === "member") return !isContextPointer(node.object.type);
  return (
    node.kind === "name" &&
    node.symbol.kind === "variable" &&
    node.symbol.storage === "static" &&
    node.symbol.origin === "user"
  );
}
