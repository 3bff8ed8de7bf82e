// What a traverse function visits, itself, through helpers, or through its base's.
import { constantNumber, type Expression, type Member, pathOffset, pointee, withoutCasts } from "../../../runtime/c";
import { Bindings, isField, membersOf, type Route, type Site, variableOf } from "../../flow";
import { type Meaning, type Model, type Part, type SlotFunction, type Step, traceFrom } from "../../model";

export class Visited {
  /** False if something is visited that could not be followed, so that a missing visit proves nothing. */
  readonly complete: boolean;
  /** It hands the instance to the traverse of a base that could not be followed. */
  readonly delegates: boolean;
  readonly #parts: ReturnType<typeof membersOfPart>[] = [];
  readonly #steps: readonly Step[];

  constructor(
    readonly model: Model,
    traverse: Pick<SlotFunction, "definition" | "instances">,
  ) {
    this.#steps = traceFrom(model, traverse);
    const bindings = Bindings.of(model);
    let [complete, delegates] = [true, false];
    for (const step of this.#steps) {
      if (step.kind !== "call" || step.callee?.definition) continue;
      const fn = step.frame.function;
      const takesVisitor = step.node.arguments.some(({ type }) => pointee(type)?.kind === "function");
      const isVisit = !step.callee && !step.slot && step.node.arguments.length === 2;
      if (step.slot) delegates = true;
      else if (takesVisitor || (step.callee?.symbol.origin === "undeclared" && /visit/i.test(step.callee.symbol.name)))
        complete = false;
      if (!isVisit) continue;
      const meanings = (step.arguments[0] ?? []).map((each): Meaning => (each.kind === "bundle" ? each.inner : each));
      const parts = meanings.filter((each): each is Part => each.kind === "part" && each.path.length > 0);
      const [argument] = step.node.arguments;
      if (argument && walksMembers(bindings, { node: argument, fn })) complete = false;
      if (parts.length === 0 && !meanings.some(({ kind }) => kind === "type")) complete = false;
      this.#parts.push(...parts.map(membersOfPart));
    }
    this.complete = complete && this.#steps.every(({ frame }) => frame.function.errors.length === 0);
    this.delegates = delegates;
  }

  /** A field in the struct is known by its offset, since code may reach it through a cast; one on the heap by its member. */
  has(route: Route): boolean {
    const { program } = this.model;
    const members = membersOf(route);
    const last = members.at(-1);
    const onHeap = route.includes("pointee");
    const offset = pathOffset(members);
    return this.#parts.some(({ members: visited, direct }) => {
      const end = visited.at(-1);
      const sameMember = end && last && program.member(end) === program.member(last);
      if (onHeap || !direct) return sameMember;
      return offset === undefined ? sameMember : pathOffset(visited) === offset;
    });
  }

  /** The elements of a visited array that no visit reaches; undefined unless every subscript's range is plain. */
  missedElements(array: Member): readonly number[] | undefined {
    const { type } = array;
    if (type.kind !== "array" || type.length === undefined) return undefined;
    const bindings = Bindings.of(this.model);
    const accesses = this.#steps.filter((step) => step.kind === "access" && step.node.path.at(-1) === array);
    const ranges = accesses.map(({ node, frame }) => rangeOf(bindings, { node, fn: frame.function }));
    if (ranges.length === 0 || ranges.includes(undefined)) return undefined;
    const inSlot = new Set(accesses.map(({ node }) => node));
    const used = bindings
      .usesOf(this.model.program.member(array))
      .filter(({ node }) => node.kind === "member" && !inSlot.has(node))
      .map((use) => rangeOf(bindings, use) ?? ([0, Infinity] as const));
    const within = (all: typeof ranges, index: number): boolean =>
      all.some((range) => range && range[0] <= index && index < range[1]);
    return Array.from({ length: type.length }, (_, index) => index).filter(
      (index) => !within(ranges, index) && within(used, index),
    );
  }
}

/** `direct`: no pointer is followed on the way from the instance. */
export function membersOfPart({ path }: Part): { readonly members: readonly Member[]; readonly direct: boolean } {
  const accesses = path.filter((step) => step !== "element");
  const followed = path.some(
    (step, index) => step !== "element" && index < path.length - 1 && step.type.kind === "pointer",
  );
  return { members: accesses.flatMap((access) => access.path), direct: !followed };
}

/** Whether the visited pointer steps from one member to the next, or is made from an offset. */
function walksMembers(
  bindings: Bindings,
  { node, fn }: Site,
  seen: Set<unknown> = new Set(),
  stepped: boolean = false,
): boolean {
  const inner = withoutCasts(node);
  const next = (operand: Expression, steps: boolean): boolean =>
    walksMembers(bindings, { node: operand, fn }, seen, stepped || steps);
  if (inner.kind === "binary") return next(inner.left, true);
  if (inner.kind === "increment" || inner.kind === "dereference")
    return next(inner.operand, inner.kind === "increment");
  if (inner.kind === "subscript") return next(inner.array, true);
  if (inner.kind === "address") {
    const { operand } = inner;
    return operand.kind === "member"
      ? stepped && (isField(operand.type) || operand.type.kind === "pointer")
      : next(operand, false);
  }
  const variable = variableOf(inner);
  if (!variable || seen.has(variable)) return false;
  seen.add(variable);
  const moves = bindings.usesOf(variable).some((use) => {
    const user = bindings.parentOf(use);
    return user?.kind === "increment" || (user?.kind === "assignment" && user.operator !== undefined);
  });
  return [...bindings.valuesOf(variable), ...bindings.argumentsOf(variable)].some(
    (source) =>
      source.node.kind !== "list" &&
      walksMembers(bindings, { node: source.node, fn: source.fn }, seen, stepped || moves),
  );
}

/** The half-open range of the subscript that is applied to an array: a constant, or a plain `for` loop's counter. */
function rangeOf(bindings: Bindings, use: Site): readonly [number, number] | undefined {
  const [subscript, ...above] = bindings.ancestorsOf(use);
  if (subscript?.kind !== "subscript" || above[0]?.kind === "subscript") return undefined;
  const fixed = constantNumber(subscript.index);
  if (fixed !== undefined) return [fixed, fixed + 1];
  const counter = variableOf(subscript.index);
  for (const loop of above) {
    if (loop.kind !== "for" || loop.condition?.kind !== "binary" || !counter) continue;
    const { left, right, operator } = loop.condition;
    if (variableOf(left) !== counter || loop.step?.kind !== "increment" || loop.step.step !== 1) continue;
    const setup = loop.setup?.kind === "expression" ? loop.setup.expression : undefined;
    const initial = setup?.kind === "assignment" ? setup.value : loop.setup && counter.initializer;
    const [start, end] = [
      initial && initial.kind !== "list" ? constantNumber(initial) : undefined,
      constantNumber(right),
    ];
    if (start === undefined || end === undefined) return undefined;
    return operator === "<" || operator === "!=" ? [start, end] : operator === "<=" ? [start, end + 1] : undefined;
  }
  return undefined;
}
