// The state in which a function starts, and what must hold where it ends.
import { type Node, pointee, type Variable } from "../../../runtime/c";
import { isContextPointer } from "../../model";
import type { Context } from "./context";
import { isTeardown } from "./contracts";
import { isVariable } from "./memory";
import { amend, forget, referenceOf, settle, use } from "./references";
import { State } from "./state";
import {
  type Facts,
  type Id,
  isZero,
  MAYBE_NULL,
  mayBeZero,
  NOT_NULL,
  newReference,
  rangeOf,
  resourceOf,
} from "./values";

export function entryState(context: Context): State {
  const { contract, ir } = context;
  const calledByPython = contract !== undefined && contract.role !== "thread";
  const exception = isTeardown(contract) ? "unknown" : contract ? "none" : "entry";
  const state = new State(
    { exception, attachment: contract?.role === "thread" ? "D" : "", sections: 0 },
    context.roots,
  );
  const skipped = ir.parameters[0] && isContextPointer(ir.parameters[0].type) ? 1 : 0;
  for (const [index, register] of ir.parameters.entries()) {
    const id = context.root(register, () =>
      calledByPython ? argumentFacts(context, index, index - skipped) : parameterFacts(context, index),
    );
    if (calledByPython && index - skipped === contract.self) context.self = id;
    if (calledByPython && contract.role.startsWith("nb_") && contract.self === undefined && index >= skipped)
      context.operands.push(id);
    context.parameters.push(id);
    state.registers.set(register.id, id);
  }
  return state;
}

function parameterFacts({ ir }: Context, index: number): Facts {
  const type = ir.parameters[index]?.type ?? { kind: "unknown" };
  const resource = resourceOf(type) ?? (type.kind === "pointer" ? "reference" : undefined);
  const isGeneric =
    resource === "handle" ||
    (type.kind === "pointer" && type.target.kind === "record" && type.target.record.tag === "_object");
  return {
    ...rangeOf(type),
    untyped: isGeneric,
    reference: resource && newReference(resource, "parameter", ir.definition),
  };
}

function argumentFacts({ ir, contract }: Context, index: number, position: number): Facts {
  const type = ir.parameters[index]?.type ?? { kind: "unknown" };
  const [resource, target] = [resourceOf(type), pointee(type)];
  if (!contract || !resource)
    return {
      ...rangeOf(type),
      holdsArguments: target && resourceOf(target) && contract?.role !== "converter" ? true : undefined,
    };
  if (isTeardown(contract)) return NOT_NULL;
  const node = ir.definition;
  const reference = newReference(resource, "argument", node, { name: ir.definition.parameters[index]?.name });
  if (position === contract.self) return { ...NOT_NULL, reference };
  if (position === contract.tuple) return { ...NOT_NULL, reference, holdsArguments: true };
  if (position === contract.deletable) {
    return {
      ...MAYBE_NULL,
      reference,
      untyped: true,
      failure: { node, name: "del", kind: "absent", success: NOT_NULL },
    };
  }
  const chosen = position < contract.chosenUpTo && contract.role !== "converter";
  return { ...(chosen ? NOT_NULL : MAYBE_NULL), reference, untyped: chosen || undefined };
}

/** Checks a path at its `return`. What a helper hands to its caller stays in the state. */
export function leave(context: Context, state: State, result: Id | undefined, node: Node): void {
  const { contract } = context;
  const isEntry = contract !== undefined && contract.role !== "converter" && contract.role !== "thread";
  if (result !== undefined) use(context, state, result, node);
  if (contract && result !== undefined) checkErrorProtocol(context, state, result, node);
  if (contract) checkAttachment(context, state, node);
  const returned =
    isEntry && result !== undefined && resourceOf(context.ir.definition.type.result) ? result : undefined;
  const handed = new Set([
    result,
    ...context.parameters.flatMap((id) =>
      isVariable(context, id) ? state.placesIn(id).map(({ value }) => value) : [],
    ),
  ]);
  if (returned !== undefined) checkReturned(context, state, returned, node);

  for (const id of [...state.facts.keys()]) {
    const reference = referenceOf(state, id);
    if (!reference || reference.source === "parameter") continue;
    const allowance = handed.has(id) && reference.count > 0 ? 1 : 0;
    amend(state, id, { count: reference.count - allowance });
    settle(context, state, id, node, variableHolding(context, state, id));
    const uneven = reference.count - allowance < 0 || reference.count - allowance > reference.slack;
    if (uneven) forget(state, id);
    else amend(state, id, { count: reference.count });
  }
}

export function variableHolding(context: Context, state: State, id: Id): Variable | undefined {
  const registers = [...state.registers].flatMap(([register, value]) =>
    value === id ? (context.ir.registers[register]?.variable ?? []) : [],
  );
  const slots = [...state.cells.values()].flatMap(({ base, value }) =>
    value === id ? (context.slots.get(base)?.variable ?? []) : [],
  );
  return registers[0] ?? slots[0];
}

function checkReturned(context: Context, state: State, id: Id, node: Node): void {
  const reference = referenceOf(state, id);
  if (!reference || reference.count > 0) return;
  const { home } = state.of(id);
  // An element or a node's value may have been taken out; a field of an argument, or a global, is still held there.
  const isHeld =
    home?.holder &&
    (context.globals.has(home.base) || referenceOf(state, home.base)?.source === "argument") &&
    state.cell(home.base, home.offset)?.value === id;
  const counted = [...state.facts.values()].some(
    ({ reference: other }) => other && other.count > other.slack && other.source !== "new",
  );
  const unclear =
    reference.slack > 0 ||
    (reference.source === "memory" && !isHeld) ||
    ((state.status.surplus || counted) && reference.source !== "argument");
  if (
    !unclear &&
    context.contract?.role !== "init" &&
    !(reference.source === "argument" && state.status.surplus && counted)
  ) {
    context.report(state, node, { kind: "borrowed-return", reference });
  }
  forget(state, id);
}

function checkErrorProtocol(context: Context, state: State, result: Id, node: Node): void {
  const error = context.contract?.error;
  const facts = state.of(result);
  const { pending, status } = state;
  const fails =
    error === "negative" ? facts.high < 0 && (context.contract?.role !== "tp_hash" || facts.low === -1) : isZero(facts);
  const succeeds = error === "negative" ? facts.low >= 0 : !mayBeZero(facts);
  if (error && fails && status.exception === "none" && !facts.home)
    context.report(state, node, { kind: "error-without-exception" }, "warning");
  if (!pending || !succeeds || (!error && context.contract?.role !== "tp_iternext")) return;
  const { failure, observed, usedAt } = pending;
  if (!observed && usedAt && failure.isData) context.report(state, failure.node, { kind: "unchecked-error", failure });
  else if (observed && failure.kind !== "doubtful")
    context.report(state, node, { kind: "success-with-exception", failure });
}

function checkAttachment(context: Context, state: State, node: Node): void {
  const { attachment, sections, attachedAt } = state.status;
  const expected = context.contract?.role === "thread" ? "D" : "";
  if (attachment.includes("?") || (attachment === expected && sections <= 0)) return;
  const open = attachment === expected ? "section" : attachment.endsWith("D") ? "detached" : "attached";
  context.report(state, node, { kind: "attach-imbalance", openedAt: attachedAt, open });
  state.set({ attachment: "?" });
}
