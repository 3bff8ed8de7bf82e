import {
  type Declaration,
  descendants,
  type Expression,
  type For,
  isArithmetic,
  type Statement,
  type Switch,
  type While,
} from "../../../runtime/c";
import type { Activation } from "./expressions";
import { Cell, numberOf, truthOf, UNKNOWN_VALUE } from "./storage";

/** Enough for a table of types, and little enough that a loop over data costs nothing. */
const MOST_ITERATIONS = 256;
/** A loop whose calls make or export no type for this long is filling a module or a dict with data. */
const MOST_IDLE_ITERATIONS = 32;

/** How a statement ends, if not by going on to the next. */
type Exit = { readonly kind: "return" | "break" | "continue" } | { readonly kind: "goto"; readonly label: string };
type Branch = () => Exit | undefined;

export function runBlock(statements: readonly Statement[], frame: Activation): Exit | undefined {
  for (let index = 0; index < statements.length; index++) {
    const exit = runStatement(statements[index] as Statement, frame);
    if (!exit) continue;
    const target = exit.kind === "goto" ? statements.findIndex((statement) => hasLabel(statement, exit.label)) : -1;
    // A jump backwards is a retry, which defines nothing new.
    if (target <= index) return exit;
    index = target - 1;
  }
  return undefined;
}

function hasLabel(statement: Statement, label: string): boolean {
  return statement.kind === "label" && (statement.label === label || hasLabel(statement.statement, label));
}

function runStatement(node: Statement, frame: Activation): Exit | undefined {
  switch (node.kind) {
    case "declaration":
      declare(node, frame);
      return undefined;
    case "expression":
      frame.evaluate(node.expression);
      return undefined;
    case "block":
      return runBlock(node.statements, frame);
    case "if": {
      const whenTrue: Branch = () => runStatement(node.whenTrue, frame);
      const whenFalse: Branch = () => node.whenFalse && runStatement(node.whenFalse, frame);
      const truth = truthOf(frame.evaluate(node.condition));
      if (truth === undefined) return runEither([whenTrue, whenFalse], frame);
      return truth ? whenTrue() : whenFalse();
    }
    case "while":
    case "do":
    case "for":
      return runLoop(node, frame);
    case "unknown-loop":
      return runEither([() => leaveLoop(runStatement(node.body, frame)), () => undefined], frame);
    case "switch":
      return runSwitch(node, frame);
    case "case":
    case "label":
      return runStatement(node.statement, frame);
    case "goto":
      return typeof node.target === "string" ? { kind: "goto", label: node.target } : { kind: "return" };
    case "return":
      if (node.value) frame.results.push(frame.evaluate(node.value));
      return { kind: "return" };
    case "break":
    case "continue":
      return { kind: node.kind };
    default:
      return undefined;
  }
}

function declare(node: Declaration, frame: Activation): void {
  for (const { symbol, initializer } of node.declarators) {
    if (symbol.kind !== "variable" || symbol.storage === "static") continue;
    if (symbol.storage !== "script") frame.locals.set(symbol, new Cell(symbol.type, false, symbol));
    if (initializer) frame.initialise(frame.cellOf(symbol), initializer);
  }
}

/** Runs each branch from the same state, and goes on with those that do not leave. */
function runEither(branches: readonly Branch[], frame: Activation): Exit | undefined {
  const { journal } = frame.run;
  const outcomes = branches.map((branch) => journal.tentatively(branch));
  const staying = outcomes.filter((outcome) => !outcome.result);
  const going = staying.length > 0 ? staying : outcomes;
  journal.merge(going.map((outcome) => outcome.writes));
  for (const outcome of outcomes) if (!going.includes(outcome)) journal.salvage(outcome.writes);
  return (going.find((outcome) => outcome.result?.kind !== "return") ?? going[0])?.result;
}

function leaveLoop(exit: Exit | undefined): Exit | undefined {
  return exit?.kind === "break" || exit?.kind === "continue" ? undefined : exit;
}

function runLoop(node: While | For, frame: Activation): Exit | undefined {
  if (node.kind === "for" && node.setup) runStatement(node.setup, frame);
  const limit = node.kind !== "do" && onlyComputes(node.body) ? 0 : MOST_ITERATIONS;
  const patience = descendants(node.body).some(({ kind }) => kind === "call") ? MOST_IDLE_ITERATIONS : limit;
  for (let round = 0, idle = 0; round < limit && idle < patience; round++) {
    const { progress } = frame.run;
    const tested = node.kind === "do" && round === 0 ? undefined : node.condition;
    const truth = tested ? truthOf(frame.evaluate(tested)) : true;
    if (truth === false) return undefined;
    if (truth === undefined) {
      runEither([() => leaveLoop(runStatement(node.body, frame)), () => undefined], frame);
      break;
    }
    const exit = runStatement(node.body, frame);
    if (exit && exit.kind !== "continue") return leaveLoop(exit);
    if (node.kind === "for" && node.step) frame.evaluate(node.step);
    idle = frame.run.progress === progress ? idle + 1 : 0;
  }
  forgetNumbers(node, frame);
  return undefined;
}

function onlyComputes(body: Statement): boolean {
  const nodes = descendants(body);
  const stores = nodes.filter((node) => node.kind === "assignment");
  return (
    stores.length > 0 &&
    stores.every((store) => isArithmetic(store.type) && store.target.kind !== "member") &&
    !nodes.some((node) => node.kind === "call")
  );
}

/** After a loop that was not run to its end, its counters could be anything. */
function forgetNumbers(loop: Statement, frame: Activation): void {
  const forget = (target: Expression): void => {
    if (target.kind !== "name" || target.symbol.kind !== "variable" || !isArithmetic(target.type)) return;
    frame.run.journal.write(frame.cellOf(target.symbol), UNKNOWN_VALUE, undefined);
  };
  for (const node of descendants(loop)) {
    if (node.kind === "assignment") forget(node.target);
    if (node.kind === "increment") forget(node.operand);
  }
}

function runSwitch(node: Switch, frame: Activation): Exit | undefined {
  const statements = node.body.kind === "block" ? node.body.statements : [node.body];
  const subject = numberOf(frame.evaluate(node.subject));
  const labels = statements.flatMap((statement, index) => {
    const found = [];
    for (let inner = statement; inner.kind === "case"; inner = inner.statement) found.push({ index, label: inner });
    return found;
  });
  const from = (index: number | undefined): Branch => {
    return () => {
      const exit = index === undefined ? undefined : runBlock(statements.slice(index), frame);
      return exit?.kind === "break" ? undefined : exit;
    };
  };
  const fallback = labels.find(({ label }) => !label.value)?.index;
  if (subject === undefined) {
    return runEither([...new Set([...labels.map(({ index }) => index), fallback])].map(from), frame);
  }
  const chosen = labels.find(({ label }) => {
    const low = label.value && numberOf(frame.evaluate(label.value));
    const high = label.through ? numberOf(frame.evaluate(label.through)) : low;
    return low !== undefined && high !== undefined && low <= subject && subject <= high;
  });
  return from(chosen?.index ?? fallback)();
}
