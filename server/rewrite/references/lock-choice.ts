import {
  type Declarator,
  descendants,
  type Expression,
  type FunctionDefinition,
  macrosOf,
  type Node,
  sameType,
  spanOf,
  textOf,
  tokensIn,
} from "../../../runtime/c";
import { type Held, type Link, type LockEvent, locationText, type Race } from "../../flow";
import { refuse } from "../refusal";
import { layOut, lineEnd } from "../style";
import { comesBefore, itemAt, localsIn } from "../syntax";
import { startOfDefinition } from "./declarations";
import type { Surgery } from "./surgery";

/** The statements that take and release the lock, for use round these nodes. */
export type Lock = (fn: FunctionDefinition, nodes: readonly Node[]) => readonly [take: string, release: string];

export function sameLock({ location: left }: Held, { location: right }: Held): boolean {
  if (left?.root.kind === "global" || right?.root.kind === "global") return left?.key === right?.key;
  return left?.steps.findLast((step) => step !== "pointee") === right?.steps.findLast((step) => step !== "pointee");
}

export function commonestLock({ uses }: Race): Held | undefined {
  const isShared = ({ location }: Held, heap: boolean): boolean =>
    !location || location.root.kind === "global" || (heap && location.steps.includes("pointee"));
  const held = uses.flatMap(({ access, state }) =>
    access.locks.filter((lock) => isShared(lock, state.kind === "heap")),
  );
  const count = (lock: Held): number => held.filter((other) => sameLock(lock, other)).length;
  return held.toSorted((left, right) => count(right) - count(left))[0];
}

/** Repeats the statements with which the user's own code takes and releases the lock. */
export function existingLock(surgery: Surgery, race: Race, lock: Held): Lock {
  const users = new Set(race.uses.flatMap(({ access }) => access.chain.map(({ fn }) => fn)));
  const modelsOf = (kind: LockEvent["kind"]): readonly Link[] =>
    race.lockEvents
      .filter(
        (event) => event.kind === kind && sameLock(event.lock, lock) && (kind === "release" || !event.lock.shared),
      )
      .flatMap(({ chain }) =>
        chain.slice(
          Math.max(
            0,
            chain.findLastIndex(({ fn }) => users.has(fn)),
          ),
        ),
      )
      .map((link) => ({ fn: link.fn, node: surgery.statementAround(link) }))
      .filter(
        ({ node }) =>
          !/try|timed/.test(textOf(node)) &&
          node.kind !== "if" &&
          node.kind !== "return" &&
          node.kind !== "declaration",
      );
  const repeat = (kind: LockEvent["kind"], fn: FunctionDefinition, nodes: readonly Node[]): string => {
    for (const model of modelsOf(kind)) {
      const text = isInScope(surgery, model, fn) ? withLocalsOf(model.node, nodes) : undefined;
      if (text) return text;
    }
    return refuse(
      `the way that other code locks \`${lock.location ? locationText(lock.location) : "the state"}\` cannot be repeated in \`${fn.symbol.name}\``,
    );
  };
  return (fn, nodes) => [repeat("take", fn, nodes), repeat("release", fn, nodes)];
}

function isInScope(surgery: Surgery, model: Link, fn: FunctionDefinition): boolean {
  const [home, unit] = [surgery.unitOf(model.fn), surgery.unitOf(fn)];
  const { file, start } = spanOf(fn);
  const macros = tokensIn(home, model.node).flatMap((token) => macrosOf(token).map(({ macro }) => macro));
  const late = macros.some(
    ({ builtin, name, token }) =>
      !builtin && (!unit.macro(name) || (token.spelling.file === file && token.spelling.start > start)),
  );
  return (
    !late &&
    descendants(model.node).every((node) => {
      if (node.kind !== "name" || node.symbol.origin !== "user" || node.symbol.kind === "enumerator") return true;
      if (node.symbol.kind === "variable" && node.symbol.storage !== "static") return true;
      const declared = unit.items.flatMap((item): readonly (FunctionDefinition | Declarator)[] =>
        item.kind === "function" ? [item] : item.kind === "declaration" ? item.declarators : [],
      );
      const first = declared.find(({ symbol }) => symbol.name === node.symbol.name);
      return first !== undefined && comesBefore(unit, first.name, fn.body.first);
    })
  );
}

/** The statement's text, with the pointer that it reaches the lock by replaced by the one that the nodes use. */
function withLocalsOf(statement: Node, nodes: readonly Node[]): string | undefined {
  const text = textOf(statement);
  if (localsIn(statement).size === 0) return text;
  const pointersIn = (root: Node): readonly Expression[] =>
    descendants(root).flatMap((node) =>
      node.kind === "member" && node.arrow
        ? [node.object]
        : node.kind === "call"
          ? node.arguments.filter(({ type }) => type.kind === "pointer")
          : [],
    );
  for (const theirs of pointersIn(statement)) {
    const ours = nodes.flatMap(pointersIn).find(({ type }) => sameType(type, theirs.type));
    const pattern = new RegExp(`(?<![\\w>.])${textOf(theirs).replace(/\W/g, "\\$&")}(?!\\w)`, "g");
    if (ours && localsIn(theirs).size === localsIn(statement).size && pattern.test(text))
      return text.replace(pattern, () => textOf(ours));
  }
  return undefined;
}

export function newLock(surgery: Surgery, { uses }: Race, functions: readonly FunctionDefinition[]): Lock {
  const { editor } = surgery;
  const [unit, another] = new Set(functions.map((fn) => surgery.unitOf(fn)));
  if (!unit || another) refuse("the state is used in several files, which would have to share the new lock");
  const location = uses[0]?.state.location;
  const variable = location?.root.kind === "global" ? location.root.variable : undefined;
  const stem = variable?.name ?? location?.steps.findLast((step) => step !== "pointee")?.name ?? "shared";
  const name = editor.freshName(unit, `${stem}_lock`);
  const line = `static pthread_mutex_t ${name} = PTHREAD_MUTEX_INITIALIZER;`;
  const first = functions.reduce((left, right) => (comesBefore(unit, left.first, right.first) ? left : right));
  const declaration = variable && unit.globals.includes(variable) ? itemAt(unit, variable.token) : undefined;
  const beside = declaration && declaration.kind !== "function" && comesBefore(unit, declaration.last, first.first);
  const anchor = beside ? declaration : startOfDefinition(unit, first);
  const { file, start } = spanOf(anchor);
  if (
    file !== unit.main &&
    surgery.model.program.units.some((other) => other !== unit && other.files.some(({ path }) => path === file.path))
  )
    refuse("the state is used in several files, which would have to share the new lock");
  const includes = unit.inclusions.filter(
    ({ first: token }) => token.spelling.file === file && token.spelling.start < start,
  );
  const missing = includes.some((each) => each.name === "pthread.h") ? [] : ["#include <pthread.h>"];
  const outside = includes.findLast(({ first: token }) => {
    const above = file.text.slice(0, token.spelling.start);
    return (above.match(/^\s*#\s*if/gm)?.length ?? 0) === (above.match(/^\s*#\s*endif/gm)?.length ?? 0);
  });
  if (outside) editor.insert(file, lineEnd(file, outside.last.spelling.end), layOut(editor.style(unit, file), missing));
  editor.insertAbove(unit, anchor, outside ? [line] : [...missing, line]);
  return () => [`pthread_mutex_lock(&${name});`, `pthread_mutex_unlock(&${name});`];
}
