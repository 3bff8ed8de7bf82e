// The ends of lifetimes: slots are released and cleanup functions run on every way out of a scope.
import type { Node } from "../tree";
import { pointerTo, VOID } from "../types";
import type { Builder, JumpTarget, Scope } from "./builder";
import { emitCall } from "./calls";
import { addressOf, variablePlace } from "./places";

export function inScope<T>(builder: Builder, node: Node, body: () => T): T {
  const outer = builder.scope;
  builder.scope = { parent: outer, slots: [], isBlock: true };
  const result = body();
  leaveScopes(builder, builder.scope, outer, node);
  builder.scope = outer;
  return result;
}

/** Leaves `from` and those round it, up to the first that also holds `to`. With no `to`, the function is returning. */
export function leaveScopes(builder: Builder, from: Scope, to: Scope | undefined, node: Node): void {
  const staying = new Set(enclosing(to));
  for (const { cleanup, slots } of enclosing(from).filter((scope) => !staying.has(scope))) {
    const symbol = cleanup?.cleanup;
    if (cleanup && symbol) {
      const address = addressOf(builder, variablePlace(builder, cleanup, node), node);
      const callee = { kind: "global", type: pointerTo(symbol.type), symbol } as const;
      emitCall(builder, callee, symbol.type, [address], [address.type], VOID, node);
    }
    if (to) for (const slot of slots) builder.emit({ kind: "release", slot, node });
  }
}

export function hasCleanups(scope: Scope): boolean {
  return enclosing(scope).some(({ cleanup }) => cleanup);
}

export function jumpOut(builder: Builder, from: Scope, target: JumpTarget, node: Node): void {
  leaveScopes(builder, from, target.scope, node);
  builder.jump(target.block, node);
}

function enclosing(innermost: Scope | undefined): Scope[] {
  const scopes: Scope[] = [];
  for (let scope = innermost; scope; scope = scope.parent) scopes.push(scope);
  return scopes;
}
