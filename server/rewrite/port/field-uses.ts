// What each mention of a ported field does with the reference that it holds.
import { apiFacts } from "../../../runtime/api";
import {
  type Assignment,
  type Call,
  calleeOf,
  descendants,
  type Expression,
  type FunctionDefinition,
  isNullConstant,
  type Node,
  type Statement,
  textOf,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import { refuse } from "../refusal";
import { isPure } from "../syntax";
import { fieldAt, fieldKey, isFieldPlace } from "./plan";
import { mayReach } from "./reach";
import { positionIn, UnitIndex } from "./references";
import type { Revision } from "./revision";

export type FieldUse = { readonly place: Expression } & (
  | { readonly kind: "read" }
  /** `test` is the whole comparison, or the place itself as a condition. */
  | { readonly kind: "test"; readonly test: Expression; readonly whenEmpty: boolean }
  /** `keepsOld`: the code has taken over the old reference, so the store must not release it. */
  | { readonly kind: "store"; readonly assignment: Assignment; readonly keepsOld: boolean }
  /** `Py_CLEAR`, `Py_SETREF`, or a release that a store follows. */
  | { readonly kind: "replace"; readonly call: Call; readonly value: Expression | undefined }
  /** A release that the store in the next statement does as well. */
  | { readonly kind: "redundant"; readonly statement: Statement }
  /** Filled by a parser: a local stands for the field from `from` through `through`, and is then stored. */
  | {
      readonly kind: "parsed";
      readonly from: Statement;
      readonly through: Statement;
      readonly standIns: readonly Expression[];
    }
);

const ACQUIRES = /^Py_(X?INCREF|IncRef|X?NewRef)$/;
/** `Py_NewRef` is not one of these: its reference goes with its result. */
const COUNTS = /^Py_(X?INCREF|IncRef)$/;
const RELEASES = /^Py_(X?DECREF|DecRef)$/;
const REPLACES = /^Py_(CLEAR|X?SETREF)$/;
const PARSES = /^PyArg_(Parse|ParseTuple|ParseTupleAndKeywords|UnpackTuple)$/;

export function fieldUsesIn(
  revision: Revision,
  fn: FunctionDefinition,
  fields: ReadonlySet<string>,
): readonly FieldUse[] {
  return new UseReader(revision, fn, fields).read();
}

class UseReader {
  readonly #index: UnitIndex;
  /** In the order written. */
  readonly #nodes: readonly Node[];
  readonly #places: readonly Expression[];

  constructor(
    private readonly revision: Revision,
    private readonly fn: FunctionDefinition,
    private readonly fields: ReadonlySet<string>,
  ) {
    this.#index = UnitIndex.of(revision);
    this.#nodes = descendants(fn.body, (node) => node.kind !== "offsetof");
    this.#places = this.#nodes.filter((node): node is Expression => isFieldPlace(node, fields));
  }

  read(): readonly FieldUse[] {
    const whole = this.#nodes.find((node) => this.#isWholeArray(node));
    if (whole) refuse(`\`${textOf(whole)}\` is used as a plain array of pointers`);
    const parsed = this.#places.flatMap((place) => this.#parsedInto(place) ?? []);
    const covered = new Set(parsed.flatMap((use) => (use.kind === "parsed" ? use.standIns : [])));
    const others = this.#places.filter(
      (place) => !covered.has(place) && !this.#index.ancestorsOf(place).some(({ kind }) => kind === "sizeof"),
    );
    return [...parsed, ...others.map((place) => this.#classify(place))];
  }

  #isWholeArray(node: Node): boolean {
    const member = node.kind === "member" ? node.path.at(-1) : undefined;
    if (member?.type.kind !== "array" || !this.fields.has(fieldKey(member))) return false;
    const parent = this.#index.parentOf(node);
    return parent?.kind !== "sizeof" && (parent?.kind !== "subscript" || parent.array !== node);
  }

  #calledWith(node: Node): { readonly call: Call; readonly name: string; readonly position: number } | undefined {
    const { user, operand } = this.#index.useOf(node);
    const position = user?.kind === "call" ? positionIn(user.arguments, operand) : -1;
    return user?.kind === "call" && position >= 0
      ? { call: user, name: calleeOf(user)?.name ?? "", position }
      : undefined;
  }

  #classify(place: Expression): FieldUse {
    const parent = this.#index.parentOf(place);
    if (parent?.kind === "assignment" && parent.target === place && !parent.operator) {
      return { kind: "store", place, assignment: parent, keepsOld: this.#isOldTakenBefore(parent) };
    }
    if (parent?.kind === "address") {
      const used = this.#calledWith(parent);
      if (!used || !REPLACES.test(used.name) || used.position !== 0)
        refuse(`\`${textOf(used?.call ?? parent)}\` takes the address of the field as a pointer's`);
      return { kind: "replace", place, call: used.call, value: used.call.arguments[1] };
    }
    if (parent?.kind === "increment" || (parent?.kind === "assignment" && parent.target === place)) {
      refuse(`\`${textOf(parent)}\` does arithmetic on the field`);
    }
    const used = this.#calledWith(place);
    if (used && RELEASES.test(used.name)) return this.#release(place, used.call);
    this.#requireStillOwned(place);
    return this.#nullTest(place) ?? { kind: "read", place };
  }

  #nullTest(place: Expression): FieldUse | undefined {
    const parent = this.#index.parentOf(place);
    if (parent?.kind === "unary" && parent.operator === "!")
      return { kind: "test", place, test: parent, whenEmpty: true };
    if (parent?.kind === "binary" && (parent.operator === "==" || parent.operator === "!=")) {
      const isTest = isNullConstant(parent.left === place ? parent.right : parent.left);
      return isTest ? { kind: "test", place, test: parent, whenEmpty: parent.operator === "==" } : undefined;
    }
    const isCondition = parent?.kind === "logical" || (parent && "condition" in parent && parent.condition === place);
    const isAlsoValue = parent?.kind === "conditional" && !parent.whenTrue;
    return isCondition && !isAlsoValue ? { kind: "test", place, test: place, whenEmpty: false } : undefined;
  }

  #same(left: Expression, right: Node): boolean {
    return isFieldPlace(right, this.fields) && textOf(left) === textOf(right);
  }

  #isBefore(earlier: Node, later: Node): boolean {
    return this.#nodes.indexOf(earlier) < this.#nodes.indexOf(later);
  }

  #leadsTo(earlier: Node, later: Node): boolean {
    return this.#isBefore(earlier, later) && mayReach(this.#index, earlier, later);
  }

  /** The most of the nodes, given in the order written, that one call can run. */
  #mostOnOnePath(nodes: readonly Node[]): number {
    const counts: number[] = [];
    for (const node of nodes)
      counts.push(1 + Math.max(0, ...counts.filter((_, at) => this.#leadsTo(nodes[at] ?? node, node))));
    return Math.max(0, ...counts);
  }

  /** The statements that run after the node, in its block and the ones round it. */
  #statementsAfter(node: Node): readonly Statement[] {
    const chain = [node, ...this.#index.ancestorsOf(node)];
    const loop = chain.findIndex(({ kind }) => kind === "for" || kind === "while");
    return chain
      .slice(0, loop < 0 ? undefined : loop)
      .flatMap((outer, depth) =>
        outer.kind === "block" ? outer.statements.slice(positionIn(outer.statements, chain[depth - 1]) + 1) : [],
      );
  }

  #storesIn(root: Node, place: Expression): readonly Assignment[] {
    return descendants(root).filter(
      (node): node is Assignment => node.kind === "assignment" && this.#same(place, node.target),
    );
  }

  /** Releasing the field's own reference empties it; releasing one taken a moment ago does not. */
  #release(place: Expression, call: Call): FieldUse {
    const acquired = this.#places.filter(
      (other) =>
        this.#same(place, other) && this.#leadsTo(other, place) && COUNTS.test(this.#calledWith(other)?.name ?? ""),
    );
    const following = this.#statementsAfter(call);
    const next = following.find((statement) => descendants(statement).some((node) => this.#same(place, node)));
    const [store] = next ? this.#storesIn(next, place) : [];
    const mentionedFirst = next && descendants(next).find((node) => this.#same(place, node));
    const overwritten =
      store !== undefined &&
      store.target === mentionedFirst &&
      !descendants(store.value).some((node) => this.#same(place, node));
    // `Py_INCREF(s->f)` just after a store pays for that store, and is no extra reference.
    const extra = acquired.filter(
      (other) => !this.#storesIn(this.fn.body, place).some((earlier) => this.#isBefore(earlier, other)),
    );
    if (!overwritten && extra.length > 0) return { kind: "read", place };
    if (!overwritten || extra.length > 0)
      refuse(`\`${textOf(call)}\` in \`${this.fn.symbol.name}\` is not simply followed by a store to the field`);

    const statement = this.#index.parentOf(call);
    const between = following.slice(0, following.indexOf(next as Statement));
    const isQuiet = (node: Node): boolean =>
      descendants(node).every(
        (inner) =>
          inner.kind !== "return" &&
          inner.kind !== "goto" &&
          (inner.kind !== "call" || ACQUIRES.test(calleeOf(inner)?.name ?? "")),
      );
    const storesAtOnce =
      next?.kind === "expression" && next.expression === store && isQuiet(store) && between.every(isQuiet);
    return storesAtOnce && statement?.kind === "expression"
      ? { kind: "redundant", place, statement }
      : { kind: "replace", place, call, value: undefined };
  }

  /** The local that a read is copied into. */
  #copyOf(place: Expression): Variable | undefined {
    const { user, operand } = this.#index.useOf(place);
    const target =
      user?.kind === "assignment" && user.value === operand && user.target.kind === "name"
        ? user.target.symbol
        : undefined;
    const symbol =
      user?.kind === "declaration"
        ? user.declarators.find(({ initializer }) => initializer === operand)?.symbol
        : target;
    return symbol?.kind === "variable" && symbol.storage !== "static" ? symbol : undefined;
  }

  #mentionsOf(variable: Variable, after: Node): readonly Node[] {
    return this.#nodes.filter(
      (node) => node.kind === "name" && node.symbol === variable && this.#isBefore(after, node),
    );
  }

  /** Whether the value goes somewhere that may keep, release or return it. */
  #isHandedOn(node: Node): boolean {
    const { user, operand } = this.#index.useOf(node);
    const used = this.#calledWith(node);
    if (used) {
      const facts = calleeOf(used.call)?.origin === "builtin" ? apiFacts(used.name) : undefined;
      if (!facts) return this.#helperMayKeep(used.call, used.position);
      const stealsByFormat = used.call.arguments.some(
        (argument) => argument.kind === "string" && /BuildValue|Call/.test(used.name) && argument.text.includes("N"),
      );
      return (
        stealsByFormat ||
        REPLACES.test(used.name) ||
        [...facts.steals, ...facts.stealsOnSuccess, ...facts.releases].includes(used.position)
      );
    }
    if (user?.kind === "conditional") return user.condition !== operand && this.#isHandedOn(user);
    if (user?.kind === "assignment") return user.value === operand;
    return user?.kind === "return" || user?.kind === "declaration" || user?.kind === "list" || user?.kind === "address";
  }

  #helperMayKeep(call: Call, position: number): boolean {
    const helper = calleeOf(call)?.definition;
    const parameter = helper?.parameters[position];
    if (!helper || !parameter || helper === this.fn) return false;
    const reader = new UseReader(this.revision, helper, this.fields);
    const mentions = reader.#nodes.filter((node) => node.kind === "name" && node.symbol === parameter);
    const releases = mentions.some((node) => /DECREF|CLEAR/.test(reader.#calledWith(node)?.name ?? ""));
    return releases && !mentions.some((node) => ACQUIRES.test(reader.#calledWith(node)?.name ?? ""));
  }

  /** Whether the read's value is kept, released or returned without a reference of its own, on a path through `via`. */
  #isMovedOut(place: Expression, via: Node = place): boolean {
    const copy = this.#copyOf(place);
    const holders = (
      copy ? this.#mentionsOf(copy, place) : this.#places.filter((other) => this.#same(place, other))
    ).filter((node) => node === via || this.#leadsTo(node, via) || this.#leadsTo(via, node));
    const justStored = (node: Node): boolean =>
      !copy &&
      this.#storesIn(this.fn.body, place).some((store) => this.#isBefore(place, store) && this.#isBefore(store, node));
    const counted = holders.filter((node) => COUNTS.test(this.#calledWith(node)?.name ?? "") && !justStored(node));
    const handed = (copy ? holders : [place]).filter((node) => this.#isHandedOn(node));
    return this.#mostOnOnePath(handed) > this.#mostOnOnePath(counted);
  }

  #isOldTakenBefore(store: Assignment): boolean {
    const key = (place: Node): string =>
      fieldKey(fieldAt(place, this.fields)?.path.at(-1) ?? refuse("a field has no member"));
    const inSameLoop = (place: Node): boolean =>
      this.#index
        .ancestorsOf(place)
        .some((outer) => ["for", "while"].includes(outer.kind) && this.#index.ancestorsOf(store).includes(outer));
    // An earlier store has already left the reference that was read to the code.
    const isOverwrittenFirst = (place: Expression): boolean =>
      this.#statementsAfter(place).some(
        (next) =>
          next.kind === "expression" &&
          next.expression.kind === "assignment" &&
          this.#same(place, next.expression.target) &&
          this.#isBefore(next.expression, store),
      );
    const reads = this.#places.filter((place) => {
      const parent = this.#index.parentOf(place);
      const isRead = parent?.kind !== "address" && !(parent?.kind === "assignment" && parent.target === place);
      const isEarlier = (this.#leadsTo(place, store) && !isOverwrittenFirst(place)) || inSameLoop(place);
      return (
        isRead &&
        isEarlier &&
        key(place) === key(store.target) &&
        !RELEASES.test(this.#calledWith(place)?.name ?? "") &&
        this.#isMovedOut(place, inSameLoop(place) ? place : store)
      );
    });
    for (const place of reads) {
      const copy = this.#copyOf(place);
      const early =
        copy &&
        this.#mentionsOf(copy, place).find(
          (node) => this.#leadsTo(node, store) && RELEASES.test(this.#calledWith(node)?.name ?? ""),
        );
      if (early)
        refuse(
          `\`${this.fn.symbol.name}\` releases \`${textOf(place)}\` through \`${copy.name}\` before it overwrites the field`,
        );
    }
    // Two names may be one object, or the value may come through a helper: then nobody can say whose the old one is.
    const uncertain = reads.find((place) => !this.#same(store.target, place)) ?? this.#movedByHelper(store);
    const isCopiedAcross = uncertain && descendants(store.value).includes(uncertain);
    if (uncertain && !isCopiedAcross && !reads.some((place) => this.#same(store.target, place))) {
      refuse(`it is not clear who owns the old value when \`${textOf(store)}\` overwrites it`);
    }
    return reads.some((place) => this.#same(store.target, place));
  }

  #movedByHelper(store: Assignment): Node | undefined {
    return this.#nodes.find((node) => {
      const helper = node.kind === "call" && this.#isBefore(node, store) ? calleeOf(node)?.definition : undefined;
      if (!helper || helper === this.fn) return false;
      const reader = new UseReader(this.revision, helper, this.fields);
      return reader.#places.some(
        (place) => reader.#index.useOf(place).user?.kind === "return" && reader.#isMovedOut(place),
      );
    });
  }

  /** A copy that is released, while the field goes on holding the object, is a store that happens somewhere else. */
  #requireStillOwned(place: Expression): void {
    const copy = this.#copyOf(place);
    if (!copy || !this.#isMovedOut(place) || this.#storesIn(this.fn.body, place).length > 0) return;
    const reassigned = this.#nodes.some(
      (node) =>
        node.kind === "assignment" &&
        node.target.kind === "name" &&
        node.target.symbol === copy &&
        withoutCasts(node.value) !== place,
    );
    const released = this.#mentionsOf(copy, place).some((node) => RELEASES.test(this.#calledWith(node)?.name ?? ""));
    if (released && !reassigned)
      refuse(
        `\`${this.fn.symbol.name}\` releases \`${textOf(place)}\` through \`${copy.name}\` and leaves it in the field`,
      );
  }

  #parsedInto(place: Expression): FieldUse | undefined {
    const address = this.#index.parentOf(place);
    const used = address?.kind === "address" ? this.#calledWith(address) : undefined;
    if (!used || !PARSES.test(used.name)) return undefined;
    const chain = [used.call, ...this.#index.ancestorsOf(used.call)];
    const depth = chain.findIndex(({ kind }) => kind === "block");
    const [from, block] = [chain[depth - 1], chain[depth]];
    const counts = (statement: Statement): boolean =>
      descendants(statement).some(
        (node) => this.#same(place, node) && /INCREF/.test(this.#calledWith(node)?.name ?? ""),
      );
    const start = block?.kind === "block" ? positionIn(block.statements, from) : -1;
    const later = block?.kind === "block" ? block.statements.slice(start) : [];
    const stretch = later.slice(0, later.findIndex(counts) + 1);
    const [first, through] = [stretch[0], stretch.at(-1)];
    const nodes = stretch.flatMap((statement) => descendants(statement));
    const callsHelper = nodes.some((node) => node.kind === "call" && this.#mayTouchFields(node));
    const standIns = nodes.filter((node): node is Expression => this.#same(place, node));
    const releases = standIns.some((node) => RELEASES.test(this.#calledWith(node)?.name ?? ""));
    if (!first || !through || callsHelper || releases || !isPure(place)) {
      refuse(`\`${textOf(place)}\` is parsed into, and no plain \`Py_INCREF\` of it follows`);
    }
    if (this.#places.some((other) => this.#same(place, other) && this.#isBefore(other, first) && this.#copyOf(other))) {
      refuse(`\`${this.fn.symbol.name}\` keeps the old \`${textOf(place)}\` while it parses into the field`);
    }
    return { kind: "parsed", place, from: first, through, standIns };
  }

  #mayTouchFields(call: Call): boolean {
    const helper = calleeOf(call)?.definition;
    const reached = helper ? [...this.revision.model.calls.reachableFrom(helper)] : [];
    return reached.some(({ body }) => descendants(body).some((node) => isFieldPlace(node, this.fields)));
  }
}
