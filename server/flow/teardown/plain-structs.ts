// The references that are left behind when a struct that is no object is done with: a job, a table, a module's state.
import { apiFacts } from "../../../runtime/api";
import {
  type Call,
  calleeOf,
  type Expression,
  type FunctionDefinition,
  type Member,
  type Node,
  pointee,
  type RecordDefinition,
  withoutCasts,
} from "../../../runtime/c";
import { hasObjectHeader, isObjectPointer, type Model, nodesOfKind, perDefinition, recordOf } from "../../model";
import { fillingOf } from "./owned-fields";

export interface Leftover {
  readonly function: FunctionDefinition;
  readonly member: Member;
  /** Where it is given a reference. */
  readonly filling: Node;
  /** The function's last release of another member. */
  readonly sibling: Release | undefined;
  /** The call that frees the struct. */
  readonly free: Call | undefined;
  /** It happens once, when the module goes. */
  readonly isFinal: boolean;
}

export interface Release {
  readonly call: Call;
  readonly access: Expression & { readonly kind: "member" };
  readonly member: Member;
}

const RELEASES = /^Py_(X?DECREF|CLEAR|X?SETREF|DecRef)$/;
/** With no free to mark the end, a function must release this many members, and this share of them, to be emptying it. */
const FEWEST_RELEASES = 3;
const LEAST_SHARE = 0.7;

function isPlain(record: RecordDefinition | undefined): record is RecordDefinition {
  return !!record && !record.builtin && record.keyword === "struct" && !hasObjectHeader({ kind: "record", record });
}

function operandOf(argument: Expression | undefined): Expression | undefined {
  const node = argument && withoutCasts(argument);
  return node?.kind === "address" ? withoutCasts(node.operand) : node;
}

const releasesIn = perDefinition((fn): readonly Release[] =>
  nodesOfKind(fn, "call").flatMap((call) => {
    const access = RELEASES.test(calleeOf(call)?.name ?? "") ? operandOf(call.arguments[0]) : undefined;
    const member = access?.kind === "member" ? access.path.at(-1) : undefined;
    return access?.kind === "member" && member && isPlain(member.owner) ? [{ call, access, member }] : [];
  }),
);

function roleOf(call: Call): string | undefined {
  const symbol = calleeOf(call);
  return symbol?.origin === "builtin" ? apiFacts(symbol.name)?.allocator?.role : undefined;
}

/** One that also allocates is most likely giving up on what it has half made. */
const freesIn = perDefinition((fn): readonly Call[] => {
  const calls = nodesOfKind(fn, "call");
  return calls.some((call) => roleOf(call)?.endsWith("allocate"))
    ? []
    : calls.filter((call) => roleOf(call) === "free");
});

const namesIn = perDefinition((fn) => new Set(nodesOfKind(fn, "member").map(({ name }) => name)));

/** The members that it may release or take out: in so many words, through their address, or through a local. */
const givenUpIn = perDefinition((fn): ReadonlySet<string> => {
  const released = nodesOfKind(fn, "call").flatMap((call) =>
    RELEASES.test(calleeOf(call)?.name ?? "") ? (operandOf(call.arguments[0]) ?? []) : [],
  );
  const isReleased = (symbol: unknown): boolean =>
    released.some((each) => each.kind === "name" && each.symbol === symbol);
  const copies = [
    ...nodesOfKind(fn, "assignment").flatMap(({ target, value }) =>
      target.kind === "name" && isReleased(target.symbol) ? [value] : [],
    ),
    ...nodesOfKind(fn, "declaration").flatMap(({ declarators }) =>
      declarators.flatMap(({ symbol, initializer }) =>
        initializer && initializer.kind !== "list" && isReleased(symbol) ? [initializer] : [],
      ),
    ),
  ];
  const accesses = [
    ...released,
    ...copies.map(withoutCasts),
    ...nodesOfKind(fn, "address").map(({ operand }) => operand),
  ];
  return new Set(accesses.flatMap((access) => (access.kind === "member" ? [access.name] : [])));
});

function pointedRecord(expression: Pick<Expression, "type"> | undefined): RecordDefinition | undefined {
  return recordOf(expression && pointee(expression.type));
}

/** The struct that a module's `m_clear` or `m_free` takes for its state. */
function statesIn(fn: FunctionDefinition): readonly RecordDefinition[] {
  return nodesOfKind(fn, "declaration").flatMap(({ declarators }) =>
    declarators.flatMap(
      ({ symbol, initializer }) => (symbol.kind === "variable" && initializer && pointedRecord(symbol)) || [],
    ),
  );
}

export function leftoversIn(model: Model): readonly Leftover[] {
  const slots = model.modules.flatMap((module) => module.slots.filter(({ name }) => /^m_(clear|free)$/.test(name)));
  const finals = new Set(slots.map(({ definition }) => definition));
  const found = new Map<Member, Leftover>();
  for (const fn of model.program.functions) {
    if (fn.errors.length > 0) continue;
    const released = releasesIn(fn).map(({ member }) => member.owner);
    const freed = freesIn(fn).map((call) => pointedRecord(call.arguments[0] && withoutCasts(call.arguments[0])));
    const states = finals.has(fn) ? statesIn(fn) : [];
    for (const record of new Set([...released, ...freed, ...states].filter(isPlain))) {
      for (const leftover of leftoversOf(model, fn, record, states.includes(record))) {
        const member = model.program.member(leftover.member);
        if (!found.has(member)) found.set(member, leftover);
      }
    }
  }
  return [...found.values()];
}

function leftoversOf(model: Model, fn: FunctionDefinition, record: RecordDefinition, isState: boolean): Leftover[] {
  const { program, calls } = model;
  const objects = (record.members ?? []).filter(({ type }) => isObjectPointer(type));
  const missing = objects.filter(({ name = "" }) => !namesIn(fn).has(name));
  if (missing.length === 0) return [];
  const siblings = releasesIn(fn).filter(({ member }) => member.owner === record);
  const sibling = siblings.at(-1);
  const isTable = sibling !== undefined && withoutCasts(sibling.access.object).kind === "subscript";
  const own = freesIn(fn).find(
    (call) => pointedRecord(call.arguments[0] && withoutCasts(call.arguments[0])) === record,
  );
  const free = own ?? (isTable ? freesIn(fn)[0] : undefined);
  const count = new Set(siblings.map(({ member }) => member)).size;
  if (!free && !isState && (count < FEWEST_RELEASES || count < LEAST_SHARE * objects.length)) return [];

  const isNear = (name: string): boolean => {
    const callers = calls.callsOf(fn).map(({ caller }) => caller);
    const helpers = callers.flatMap((caller) => calls.callsIn(caller).flatMap((site) => calls.calleesAt(site)));
    const near = [...calls.reachableFrom(fn), ...helpers.flatMap(({ definition }) => definition ?? [])];
    return callers.some((caller) => namesIn(caller).has(name)) || near.some((each) => givenUpIn(each).has(name));
  };
  const isAnywhere = (name: string): boolean =>
    program.functions.some((each) => each.errors.length > 0 || givenUpIn(each).has(name));
  // Releasing the others and freeing it leaves no room for this one to be released later, somewhere else.
  const isDealtWith = free && sibling ? isNear : isAnywhere;
  const isStatic = sibling?.access.object.kind === "name" && !sibling.access.arrow;
  return missing.flatMap((member) => {
    const filling = isDealtWith(member.name ?? "") ? undefined : fillingOf(model, member);
    return filling ? [{ function: fn, member, filling, sibling, free, isFinal: isState || isStatic }] : [];
  });
}
