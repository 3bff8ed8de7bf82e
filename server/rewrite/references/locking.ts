// Puts one lock round every use of some shared state, and never holds it over a call into the interpreter.
import { apiFacts } from "../../../runtime/api";
import {
  type Call,
  childrenOf,
  type Declarator,
  descendants,
  type Expression,
  type FunctionDefinition,
  isArithmetic,
  macrosOf,
  type Node,
  type Statement,
  sameType,
  spanOf,
  textOf,
  tokensIn,
  typeText,
  unqualified,
} from "../../../runtime/c";
import { type Access, apiCalled, type Held, type Link, type LockEvent, locationText, type Race } from "../../flow";
import { append, isContextPointer } from "../../model";
import { refuse } from "../refusal";
import { layOut, lineEnd } from "../style";
import { comesBefore, itemAt, localsIn } from "../syntax";
import { startOfDefinition } from "./declarations";
import type { Region, Surgery } from "./surgery";

/** The statements that take and release the lock, for use round these nodes. */
type Lock = (fn: FunctionDefinition, nodes: readonly Node[]) => readonly [take: string, release: string];

export function lockEveryUse(surgery: Surgery, race: Race): string | undefined {
  const accesses = race.uses.map(({ access }) => access);
  const chosen = commonestLock(race);
  const holds = ({ locks }: Access): boolean => chosen !== undefined && locks.some((lock) => sameLock(lock, chosen));
  const upgraded = upgradeReadLocks(surgery, race, accesses.filter(holds));
  const open = accesses.filter((access) => !holds(access));
  if (open.length === 0 && !upgraded) refuse("every use already holds a lock, but not one that all objects share");

  // A helper that is ever called with the lock held must not take it: its other callers take it for it.
  const lifted = new Set<FunctionDefinition>();
  for (const { chain } of accesses.filter(holds)) {
    const taker = chain.findLastIndex(({ fn }) => locksIn(race, fn));
    for (const { fn } of chain.slice(taker + 1)) lifted.add(fn);
  }
  for (;;) {
    const sites = new Map<FunctionDefinition, Node[]>();
    for (const access of open) {
      const { node, fn } = siteOf(access, lifted);
      append(sites, fn, node);
    }
    const plans = [...sites].map(([fn, nodes]) => new Plan(surgery, race, fn, nodes));
    const nested = plans.flatMap((plan) => plan.callees()).filter((fn) => sites.has(fn) && !lifted.has(fn));
    if (nested.length > 0) {
      for (const fn of nested) lifted.add(fn);
      continue;
    }
    if (plans.length === 0) return undefined;
    const lock = chosen ? existingLock(surgery, race, chosen) : newLock(surgery, race, [...sites.keys()]);
    for (const plan of plans) plan.write(lock);
    return chosen ? undefined : "The lock is a POSIX mutex: link with `-pthread` where that is needed.";
  }
}

function siteOf({ chain }: Access, lifted: ReadonlySet<FunctionDefinition>): Link {
  const outermost = chain.findIndex(({ fn }) => lifted.has(fn));
  return (
    chain[outermost < 0 ? chain.length - 1 : outermost - 1] ??
    refuse("a function that Python calls is also called with the lock held")
  );
}

/** Whether the function takes a lock itself, or through a wrapper that touches none of the state. */
function locksIn({ lockEvents, uses }: Race, fn: FunctionDefinition): boolean {
  const users = new Set(uses.flatMap(({ access }) => access.chain.map((link) => link.fn)));
  return lockEvents.some(
    ({ kind, chain }) => kind === "take" && chain.findLast((link) => users.has(link.fn))?.fn === fn,
  );
}

function sameLock({ location: left }: Held, { location: right }: Held): boolean {
  if (left?.root.kind === "global" || right?.root.kind === "global") return left?.key === right?.key;
  return left?.steps.findLast((step) => step !== "pointee") === right?.steps.findLast((step) => step !== "pointee");
}

function commonestLock({ uses }: Race): Held | undefined {
  const isShared = ({ location }: Held, heap: boolean): boolean =>
    !location || location.root.kind === "global" || (heap && location.steps.includes("pointee"));
  const held = uses.flatMap(({ access, state }) =>
    access.locks.filter((lock) => isShared(lock, state.kind === "heap")),
  );
  const count = (lock: Held): number => held.filter((other) => sameLock(lock, other)).length;
  return held.toSorted((left, right) => count(right) - count(left))[0];
}

/** A write under a read lock needs the write lock. */
function upgradeReadLocks(surgery: Surgery, { lockEvents }: Race, accesses: readonly Access[]): boolean {
  const writes = accesses.filter(({ effect, locks }) => effect !== "read" && locks.every(({ shared }) => shared));
  const takes = lockEvents.filter(({ lock }) => writes.some(({ locks }) => locks.includes(lock)));
  const calls = new Map(
    takes.flatMap(({ kind, chain }) => (kind === "take" ? chain.slice(-1) : [])).map((link) => [link.node, link.fn]),
  );
  for (const [node, fn] of calls)
    if (node.kind === "call") surgery.replace(fn, node.callee, apiCalled(node).replace("rdlock", "wrlock"));
  return calls.size > 0;
}

/** Repeats the statements with which the user's own code takes and releases the lock. */
function existingLock(surgery: Surgery, race: Race, lock: Held): Lock {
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

function newLock(surgery: Surgery, { uses }: Race, functions: readonly FunctionDefinition[]): Lock {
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

/** Where one function takes the lock. */
class Plan {
  readonly #regions: Region[] = [];
  /** Numbers that a statement which calls the interpreter reads: they are copied out ahead of it. */
  readonly #copies = new Map<Statement, Expression[]>();
  readonly #nodes: ReadonlySet<Node>;
  readonly #dependents: ReadonlySet<Node>;

  constructor(
    readonly surgery: Surgery,
    readonly race: Race,
    readonly fn: FunctionDefinition,
    nodes: readonly Node[],
  ) {
    this.#nodes = new Set(nodes);
    this.#dependents = new Set(
      race.dependents
        .filter(({ locks }) => locks.length === 0)
        .flatMap(({ chain }) => chain.slice(-1).map(({ node }) => node)),
    );
    this.#cover(fn.body.statements);
  }

  /** The functions that would run with the lock held. */
  callees(): readonly FunctionDefinition[] {
    return this.#regions.flatMap(({ statements }) => statements).flatMap((node) => this.#reached(node));
  }

  write(lock: Lock): void {
    const { surgery, fn } = this;
    for (const region of this.#regions) {
      const inside = region.statements.flatMap((statement) => descendants(statement));
      const [take, release] = lock(
        fn,
        inside.filter((node) => this.#nodes.has(node)),
      );
      if (take.includes("->") && inside.some((node) => /free$/i.test(apiCalled(node))))
        refuse(`\`${fn.symbol.name}\` may free the block that holds the lock`);
      surgery.bracket(
        region,
        [take],
        release,
        (value) => this.#touches(value, this.#nodes) || this.#touches(value, this.#dependents),
      );
    }
    for (const [statement, reads] of this.#copies) {
      const [take, release] = lock(fn, reads);
      const copies = reads.map((read) => {
        const name = surgery.local(fn, `${surgery.bindings.placeOf(read)?.name ?? "value"}_now`);
        const line = `${typeText({ ...unqualified(read.type), isAtomic: false }, name)} = ${surgery.code(fn, read)};`;
        surgery.replace(fn, read, name);
        return line;
      });
      surgery.before(fn, statement, [take, ...copies, release]);
    }
  }

  #touches(root: Node, nodes: ReadonlySet<Node>): boolean {
    return descendants(root).some((node) => nodes.has(node));
  }

  #reached(root: Node): readonly FunctionDefinition[] {
    const { calls } = this.surgery.model;
    return descendants(root)
      .flatMap((call) => (call.kind === "call" ? calls.calleesAt({ call, caller: this.fn }) : []))
      .flatMap(({ definition }) => (definition ? [...calls.reachableFrom(definition)] : []));
  }

  /** Whether it may reach the interpreter, which may run a destroy, or take a lock that the state's users hold. */
  #isBarrier(root: Node): boolean {
    const { program } = this.surgery.model;
    const nodes = [...descendants(root), ...this.#reached(root).flatMap((fn) => program.nodesOf(fn))];
    const chosen = commonestLock(this.race);
    const locking = new Set(
      this.race.lockEvents
        .filter(({ lock }) => chosen && sameLock(lock, chosen))
        .map(({ chain }) => chain.at(-1)?.node),
    );
    const entersInterpreter = (call: Call): boolean => {
      const name = apiCalled(call);
      const facts = name ? apiFacts(name) : undefined;
      if (name.startsWith("_HPy_AsStruct")) return false;
      return facts
        ? facts.needsThread || facts.attachment !== undefined
        : name !== "" && call.arguments.some(({ type }) => isContextPointer(type));
    };
    return nodes.some((node) => locking.has(node) || (node.kind === "call" && entersInterpreter(node)));
  }

  #cover(statements: readonly Statement[]): void {
    let run: Statement[] = [];
    const close = (): void => {
      const touching = run.map((node) => this.#touches(node, this.#nodes));
      const first = touching.indexOf(true);
      // A walk of the nodes that a pointer led to stays under the lock, unless the pointer was taken away first.
      const takes = run.some((node) =>
        descendants(node).some((inner) => inner.kind === "assignment" && this.#nodes.has(inner)),
      );
      const last = Math.max(
        touching.lastIndexOf(true),
        takes ? -1 : run.findLastIndex((node) => this.#touches(node, this.#dependents)),
      );
      if (first >= 0) this.#regions.push({ fn: this.fn, statements: run.slice(first, last + 1) });
      run = [];
    };
    for (const statement of statements) {
      if (statement.kind === "label" || statement.kind === "case") {
        close();
        this.#cover([statement.statement]);
      } else if (!this.#isBarrier(statement)) run.push(statement);
      else {
        close();
        this.#enter(statement);
      }
    }
    close();
  }

  /** A statement that calls the interpreter is locked in parts. */
  #enter(statement: Statement): void {
    const isLoop = statement.kind === "for" || statement.kind === "while" || statement.kind === "do";
    const bodies: readonly (Statement | undefined)[] =
      statement.kind === "if" ? [statement.whenTrue, statement.whenFalse] : "body" in statement ? [statement.body] : [];
    if (statement.kind === "block") {
      this.#cover(statement.statements);
      return;
    }
    const own = childrenOf(statement).filter((child) => !bodies.some((body) => body === child));
    const used = own
      .flatMap((child) => descendants(child, (node) => !this.#nodes.has(node)))
      .filter((node) => this.#nodes.has(node));
    for (const node of used) {
      const isRead =
        node.kind === "name" || node.kind === "member" || node.kind === "subscript" || node.kind === "dereference";
      const isFirst = node.kind === "increment" || (node.kind === "call" && !this.#isBarrier(node));
      const unconditional = !this.surgery.bindings
        .ancestorsOf({ node, fn: this.fn })
        .some(({ kind }) => kind === "logical" || kind === "conditional");
      if (isLoop || !(isRead || (isFirst && unconditional)) || !isArithmetic(node.type))
        refuse(
          `\`${textOf(node)}\` is used in code that calls the interpreter, and the lock must not be held over that`,
        );
      append(this.#copies, statement, node);
    }
    // A change that depends on a test made under an earlier hold of the lock could act on a stale answer.
    const decides = used.length > 0 && bodies.some((body) => body && this.#touches(body, this.#nodes));
    if (decides)
      refuse(`\`${this.fn.symbol.name}\` calls the interpreter between its test of the state and its use of it`);
    for (const body of bodies) if (body) this.#cover([body]);
  }
}
