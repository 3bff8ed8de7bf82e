import type { CType, Expression, Node } from "../../../../runtime/c";
import { pointee, withoutCasts } from "../../../../runtime/c";
import type { CallInstruction } from "../../../../runtime/c/ir";
import { useAsData } from "../conditions";
import type { Context } from "../context";
import type { Use } from "../defects";
import { placeAt } from "../memory";
import { isZero, rangeOf } from "../ranges";
import { use } from "../references";
import type { State } from "../state";
import { assign, store } from "../stores";
import { type Facts, type Failure, type Id, type Place, resourceOf } from "../values";

/** One call, on one path. */
export class Site {
  readonly node: Node;
  readonly arguments: readonly Id[];

  constructor(
    readonly context: Context,
    readonly state: State,
    readonly instruction: CallInstruction,
    readonly name: string,
    given?: readonly Id[],
  ) {
    this.node = instruction.node;
    this.arguments = given ?? instruction.arguments.map((operand) => context.valueOf(state, operand, this.node));
  }

  argument(position: number): Id {
    return this.arguments[position] ?? this.context.fresh();
  }

  factsAt(position: number): Facts {
    return this.state.of(this.argument(position));
  }

  written(position: number): Expression | undefined {
    return this.node.kind === "call" ? this.node.arguments[position] : undefined;
  }

  useOf(position: number): Use {
    return { node: this.node, user: this.name, operand: this.written(position) };
  }

  /** What an argument points to. */
  targetType(position: number): CType {
    const type = this.instruction.argumentTypes[position];
    const declared = type && pointee(type);
    const written = declared?.kind === "void" ? this.written(position) : undefined;
    const actual = written && pointee(withoutCasts(written).type);
    return (actual && resourceOf(actual) === "reference" ? actual : declared) ?? { kind: "unknown" };
  }

  target(position: number, offset: number = 0): Place {
    return placeAt(this.context, this.state, this.argument(position), offset);
  }

  /** Writes a new value through an argument, unless that is null. */
  write(position: number, facts: Facts, offset: number = 0): Id {
    const id = this.context.make(this.state, facts);
    if (!isZero(this.factsAt(position))) store(this.context, this.state, this.target(position, offset), id, this.node);
    return id;
  }

  /** The same call, on a path that parts from this one. */
  fork(): Site {
    return new Site(this.context, this.state.copy(), this.instruction, this.name, this.arguments);
  }

  get givesPointer(): boolean {
    const { kind } = this.instruction.resultType;
    return kind === "pointer" || kind === "record";
  }

  get isResultRead(): boolean {
    return this.context.read.has(this.instruction.target?.id ?? -1);
  }

  returns(result: Facts | Id = rangeOf(this.instruction.resultType)): State {
    const { context, state, instruction, node } = this;
    const { target } = instruction;
    if (!target) return state;
    const id = typeof result === "number" ? result : context.make(state, result);
    if (target.variable) assign(state, target.variable, state.registers.get(target.id), id, node);
    state.registers.set(target.id, id);
    return state;
  }

  /** Sets the exception. The first failure of a path is the one that explains it. */
  raise(failure: Failure, observed: boolean): void {
    const { state } = this;
    if (failure.kind !== "raise") state.note(this.node, "fails");
    state.set({ exception: { failure, observed }, mishap: state.status.mishap ?? failure.kind, silent: undefined });
  }

  /** A path follows one failure at a time, which keeps their number in proportion to the calls. */
  get mayFail(): boolean {
    return this.state.pending === undefined;
  }

  /** A call that can fail may not be made with an exception set, so the function's caller has left none. */
  assumeNoException(): void {
    const { exception, onEntry } = this.state.status;
    if (exception === "entry" && !onEntry) this.state.set({ onEntry: "assumed" });
  }

  /** Nothing is known of the exception any more, unless the code has seen one. */
  mayRaise(): void {
    const { state } = this;
    if (!state.pending && (state.status.exception !== "unknown" || state.status.isSettled))
      state.set({ exception: "unknown", isSettled: false });
  }

  useArguments(): void {
    for (const id of this.arguments) use(this.context, this.state, id, this.node);
    this.useAsData();
  }

  useAsData(): void {
    if (this.state.pending) for (const id of this.arguments) useAsData(this.state, id, this.node);
  }

  /** Reports a call that needs the thread attached, where it is not. */
  requireThread(by: Use = { node: this.node, user: this.name }): void {
    const { context, state } = this;
    const { attachment, attachedAt } = state.status;
    if (attachment === "" && !context.needs.has("thread -1"))
      context.need(state, { kind: "thread", position: -1, use: by });
    if (!attachment.endsWith("D")) return;
    const mistake = { kind: "detached-call", use: by, detachedAt: attachedAt, places: [this.node] } as const;
    context.report(state, this.node, mistake, { subject: attachedAt ?? context.ir });
  }
}
