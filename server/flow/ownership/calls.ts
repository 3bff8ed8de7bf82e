// What every kind of call has in common, and calls of code that cannot be seen.
import type { Expression, Node } from "../../../runtime/c";
import type { CallInstruction } from "../../../runtime/c/ir";
import { useAsData } from "./conditions";
import type { Context } from "./context";
import { expose, invalidate } from "./memory";
import { forget, use } from "./references";
import type { State } from "./state";
import { type Facts, type Failure, type Id, rangeOf } from "./values";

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

  written(position: number): Expression | undefined {
    return this.node.kind === "call" ? this.node.arguments[position] : undefined;
  }

  /** The same call, on a path that parts from this one. */
  fork(): Site {
    return new Site(this.context, this.state.copy(), this.instruction, this.name, this.arguments);
  }

  returns(result: Facts | Id = rangeOf(this.instruction.resultType)): State {
    const { target } = this.instruction;
    if (target)
      this.state.registers.set(target.id, typeof result === "number" ? result : this.context.make(this.state, result));
    return this.state;
  }

  /** Sets the exception. The first failure of a path is the one that explains it. */
  raise(failure: Failure, observed: boolean): void {
    const { state } = this;
    if (failure.kind !== "raise") state.note(this.node, "fails");
    state.set({ exception: { failure, observed }, mishap: state.status.mishap ?? failure.kind });
  }

  /** A path follows one failure at a time, which keeps their number in proportion to the calls. */
  get mayFail(): boolean {
    return this.state.pending === undefined;
  }

  useArguments(): void {
    for (const id of this.arguments) use(this.context, this.state, id, this.node);
    this.useAsData();
  }

  useAsData(): void {
    for (const id of this.arguments) useAsData(this.state, id, this.node);
  }

  /** Reports a call that needs the thread attached, where it is not. */
  requireThread(callee: string): void {
    const { attachment, attachedAt } = this.state.status;
    if (attachment === "") this.context.needs.thread ??= callee;
    if (!attachment.endsWith("D") || attachment.includes("?")) return;
    this.context.report(this.state, this.node, { kind: "detached-call", callee, detachedAt: attachedAt });
    this.state.set({ attachment: "?" });
  }
}

/** It may keep, release or change anything that it is given, and may set or clear the exception. */
export function callUnknown(site: Site): State {
  const { context, state } = site;
  site.useArguments();
  for (const id of site.arguments) {
    expose(context, state, id);
    forget(state, id);
    if (id === context.self) state.set({ guarded: true });
    if (state.pending && state.of(id).failure === state.pending.failure) state.set({ doubtful: true });
  }
  invalidate(context, state, () => true);
  context.needs.unknown = true;
  const unseen = state.pending && !state.pending.observed;
  state.set({
    exception: state.pending && !unseen ? state.pending : "unknown",
    surplus: true,
    doubtful: state.status.doubtful,
  });
  return site.returns();
}
