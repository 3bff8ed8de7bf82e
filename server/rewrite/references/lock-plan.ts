// The stretches of one function that hold the lock.
import { apiFacts } from "../../../runtime/api";
import {
  type Call,
  childrenOf,
  descendants,
  type Expression,
  type FunctionDefinition,
  isArithmetic,
  isNullConstant,
  type Node,
  type Statement,
  textOf,
  typeText,
  unqualified,
} from "../../../runtime/c";
import { apiCalled, type Race } from "../../flow";
import { append, isContextPointer } from "../../model";
import { refuse } from "../refusal";
import { commonestLock, type Lock, sameLock } from "./lock-choice";
import type { Region, Surgery } from "./surgery";

/** Where one function takes the lock. */
export class Plan {
  readonly #regions: Region[] = [];
  /** Numbers that a statement which calls the interpreter reads: they are copied out ahead of it. */
  readonly #copies = new Map<Statement, Expression[]>();
  /** The function's own lock statements that a wider region replaces. */
  readonly #absorbed: Statement[] = [];
  /** The nodes that need the lock, and those that lead to any use of the state. */
  readonly #nodes: ReadonlySet<Node>;
  readonly #uses: ReadonlySet<Node>;
  readonly #dependents: ReadonlySet<Node>;

  constructor(
    readonly surgery: Surgery,
    readonly race: Race,
    readonly fn: FunctionDefinition,
    nodes: readonly Node[],
  ) {
    this.#nodes = new Set(nodes);
    this.#uses = new Set(race.uses.flatMap(({ access }) => access.chain.map(({ node }) => node)));
    this.#dependents = new Set(
      race.dependents
        .filter(({ locks }) => locks.length === 0)
        .flatMap(({ chain }) => chain.slice(-1).map(({ node }) => node)),
    );
    this.#cover(fn.body.statements);
  }

  /** The functions that would run with the lock held. */
  callees(): readonly FunctionDefinition[] {
    return this.#regions.flatMap(({ statements, gaps }) =>
      this.#reached(statements.flatMap((root) => descendants(root, (node) => !gaps?.some((gap) => gap === node)))),
    );
  }

  write(lock: Lock): void {
    const { surgery, fn } = this;
    for (const statement of this.#absorbed) surgery.editor.remove(surgery.unitOf(fn), statement);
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

  /** The branches that call the interpreter and leave the state alone: the lock is let go for them. */
  #gapsIn(statement: Statement): readonly Statement[] {
    const arms =
      statement.kind === "if" ? [statement.whenTrue, ...(statement.whenFalse ? [statement.whenFalse] : [])] : [];
    if (statement.kind === "block") return statement.statements.flatMap((inner) => this.#gapsIn(inner));
    return arms.flatMap((arm) => {
      const isGap = this.#isBarrier(arm) && !this.#touches(arm, this.#uses) && !this.#touches(arm, this.#dependents);
      return isGap && (arm.kind !== "if" || this.#isBarrier(arm, this.#gapsIn(arm))) ? [arm] : this.#gapsIn(arm);
    });
  }

  /** Widens the lock that a branch takes, to hold over the test that chose the branch. */
  #absorbs(statement: Statement): boolean {
    if (statement.kind !== "if" || !this.#touches(statement.condition, this.#nodes)) return false;
    const chosen = commonestLock(this.race);
    const inside = new Set(descendants(statement));
    const links = this.race.lockEvents
      .filter(({ lock }) => chosen && sameLock(lock, chosen))
      .flatMap(({ chain }) => chain);
    const inner = [
      ...new Set(links.filter(({ node }) => inside.has(node)).map((link) => this.surgery.statementAround(link))),
    ];
    const isPlain = (node: Statement): boolean => node.kind !== "if" && !this.#touches(node, this.#uses);
    if (inner.length === 0 || !inner.every(isPlain) || this.#isBarrier(statement, inner)) return false;
    this.#absorbed.push(...inner);
    return true;
  }

  #reached(nodes: readonly Node[]): readonly FunctionDefinition[] {
    const { calls } = this.surgery.model;
    return nodes
      .flatMap((call) => (call.kind === "call" ? calls.calleesAt({ call, caller: this.fn }) : []))
      .flatMap(({ definition }) => (definition ? [...calls.reachableFrom(definition)] : []));
  }

  /** Whether it may reach the interpreter, which may run a destroy, or take a lock that the state's users hold. */
  #isBarrier(root: Node, ignored: readonly Node[] = []): boolean {
    const { program } = this.surgery.model;
    const own = descendants(root, (node) => !ignored.includes(node));
    const nodes = [...own, ...this.#reached(own).flatMap((fn) => program.nodesOf(fn))];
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
      const held = run.slice(first, last + 1);
      if (first >= 0)
        this.#regions.push({ fn: this.fn, statements: held, gaps: held.flatMap((node) => this.#gapsIn(node)) });
      run = [];
    };
    for (const statement of statements) {
      if (statement.kind === "label" || statement.kind === "case") {
        close();
        this.#cover([statement.statement]);
      } else if (!this.#isBarrier(statement, this.#gapsIn(statement)) || this.#absorbs(statement)) run.push(statement);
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
      // Of a pointer, only whether it is null can be taken out from under the lock.
      const parent = this.surgery.bindings.parentOf({ node, fn: this.fn });
      const isTest = parent?.kind === "unary" || (parent?.kind === "binary" && isNullConstant(parent.right));
      if (isTest && "type" in node && node.type.kind === "pointer" && !isLoop) {
        append(this.#copies, statement, parent);
        continue;
      }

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
    const decides = used.length > 0 && bodies.some((body) => body && this.#touches(body, this.#uses));
    if (decides)
      refuse(`\`${this.fn.symbol.name}\` calls the interpreter between its test of the state and its use of it`);
    for (const body of bodies) if (body) this.#cover([body]);
  }
}
