// The references that are left behind when a struct that is no object is done with: a job, a table, a module's state.
import { apiFacts, formatCall } from "../../../runtime/api";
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
import {
  hasObjectHeader,
  isObjectPointer,
  type Model,
  nodesOfKind,
  parentsIn,
  perDefinition,
  recordOf,
} from "../../model";
import { operandOf, RELEASES } from "../bindings";
import { placeKey } from "./kept-references";
import { fillingOf } from "./owned-fields";

export interface Leftover {
  readonly function: FunctionDefinition;
  readonly member: Member;
  /** Where it is given a reference, or where another function frees the struct after releasing it. */
  readonly evidence: Node;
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

/** With no free to mark the end, a function must release this many members, and this share of them, to be emptying it. */
const FEWEST_RELEASES = 3;
const LEAST_SHARE = 0.7;

function isPlain(record: RecordDefinition | undefined): record is RecordDefinition {
  return !!record && !record.builtin && record.keyword === "struct" && !hasObjectHeader({ kind: "record", record });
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

const membersIn = perDefinition((fn) => [...new Set(nodesOfKind(fn, "member").flatMap(({ path }) => path))]);

/** Whether the API's call may take this argument over. */
function mayTake(call: Call, position: number): boolean {
  const symbol = calleeOf(call);
  const facts = symbol?.origin === "builtin" ? apiFacts(symbol.name) : undefined;
  if (!facts) return false;
  const isBuilt = formatCall(facts.name)?.grammar === "build";
  if (isBuilt && call.arguments.some((each) => each.kind === "string" && each.text.includes("N"))) return true;
  return [facts.releases, facts.steals, facts.stealsOnSuccess].some((list) => list.includes(position));
}

/** The positions of the parameters that it only tests, follows, or lends to the API. */
const borrowedBy = perDefinition((fn): readonly number[] => {
  const parents = parentsIn(fn);
  const isHarmless = (use: Node): boolean => {
    const user = parents.get(use);
    if (user?.kind === "cast") return isHarmless(user);
    if (user?.kind !== "call") return ["binary", "logical", "unary", "if", "member"].includes(user?.kind ?? "");
    const callee = calleeOf(user);
    return (
      callee?.origin === "builtin" &&
      !/REF/.test(callee.name) &&
      !mayTake(user, user.arguments.indexOf(use as Expression))
    );
  };
  const names = nodesOfKind(fn, "name");
  return [...fn.parameters.keys()].filter((position) =>
    names.every((name) => name.symbol !== fn.parameters[position] || isHarmless(name)),
  );
});

/** The members that it gives to functions other than the API's. */
const passedIn = perDefinition((fn) =>
  nodesOfKind(fn, "call").flatMap((call) =>
    (calleeOf(call)?.origin === "builtin" ? [] : call.arguments).map(withoutCasts).flatMap((access, position) => {
      const member = access.kind === "member" && isObjectPointer(access.type) ? access.path.at(-1) : undefined;
      return member ? [{ member, call, position }] : [];
    }),
  ),
);

function mayGiveUp({ calls }: Model, fn: FunctionDefinition, isIt: (member: Member) => boolean): boolean {
  return (
    givenUpIn(fn).some(isIt) ||
    passedIn(fn).some(({ member, call, position }) => {
      const callees = isIt(member) ? calls.calleesAt({ call, caller: fn }) : undefined;
      return (
        callees &&
        !(
          callees.length > 0 &&
          callees.every(({ definition }) => definition && borrowedBy(definition).includes(position))
        )
      );
    })
  );
}

/** It treats a struct as an array of references. */
const walksMembers = perDefinition((fn) =>
  nodesOfKind(fn, "cast").some(({ type, operand }) => {
    const target = pointee(type);
    return target !== undefined && isObjectPointer(target) && withoutCasts(operand).kind !== "address";
  }),
);

/** The members that it may release or move out: in so many words, through their address, or by copying them uncounted. */
const givenUpIn = perDefinition((fn): readonly Member[] => {
  const calls = nodesOfKind(fn, "call");
  const counted = new Set<string | undefined>(
    calls.flatMap((call) => (/INCREF|NewRef/.test(calleeOf(call)?.name ?? "") ? [placeKey(call.arguments[0])] : [])),
  );
  const isMove = (value: Expression, target?: string): boolean => !counted.has(target) && !counted.has(placeKey(value));
  const accesses = [
    ...calls.flatMap((call) => call.arguments.filter((each, position) => mayTake(call, position) && isMove(each))),
    ...releasesIn(fn).map(({ access }) => access),
    ...nodesOfKind(fn, "address").map(({ operand }) => operand),
    ...nodesOfKind(fn, "return").flatMap(({ value }) => (value && isMove(value) ? [value] : [])),
    ...nodesOfKind(fn, "assignment").flatMap(({ target, value }) => (isMove(value, placeKey(target)) ? [value] : [])),
    ...nodesOfKind(fn, "declaration").flatMap(({ declarators }) =>
      declarators.flatMap(({ name, initializer }) =>
        initializer && initializer.kind !== "list" && isMove(initializer, name.text) ? [initializer] : [],
      ),
    ),
  ];
  return accesses.map(withoutCasts).flatMap((access) => (access.kind === "member" ? access.path.slice(-1) : []));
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

function freeOf(fn: FunctionDefinition, isWanted: (record: RecordDefinition) => boolean): Call | undefined {
  return freesIn(fn).find(({ arguments: [pointer] }) => {
    const record = pointedRecord(pointer && withoutCasts(pointer));
    return record !== undefined && isWanted(record);
  });
}

function leftoversOf(model: Model, fn: FunctionDefinition, record: RecordDefinition, isState: boolean): Leftover[] {
  const objects = (record.members ?? []).filter(({ type }) => isObjectPointer(type));
  const missing = objects.filter((member) => !mayGiveUp(model, fn, (other) => other === member));
  if (missing.length === 0 || walksMembers(fn)) return [];
  const siblings = releasesIn(fn).filter(({ member }) => member.owner === record);
  const sibling = siblings.at(-1);
  const isTable = sibling !== undefined && withoutCasts(sibling.access.object).kind === "subscript";
  const owner = placeKey(sibling?.access.object);
  const free =
    freeOf(fn, (freed) => freed === record) ??
    freesIn(fn).find((call) => isTable || (owner !== "" && placeKey(call.arguments[0]) === owner));
  const count = new Set(siblings.map(({ member }) => member)).size;
  if (!free && !isState && (count < FEWEST_RELEASES || count < LEAST_SHARE * objects.length)) return [];
  const isStatic = sibling?.access.object.kind === "name" && !sibling.access.arrow;
  return missing.flatMap((member) => {
    const evidence = evidenceFor(model, fn, member, free !== undefined, sibling !== undefined);
    return evidence ? [{ function: fn, member, evidence, sibling, free, isFinal: isState || isStatic }] : [];
  });
}

/** What shows that the member still owns a reference when the function is done with its struct. */
function evidenceFor(
  model: Model,
  fn: FunctionDefinition,
  member: Member,
  frees: boolean,
  hasSibling: boolean,
): Node | undefined {
  const { program, calls } = model;
  const isIt = (other: Member): boolean =>
    other.name === member.name && program.member(other) === program.member(member);
  const releasers = program.functions.filter((each) => mayGiveUp(model, each, isIt));
  if (releasers.length === 0) {
    const mayHideRelease = program.functions.some(({ errors }) => errors.length > 0);
    return mayHideRelease ? undefined : fillingOf(model, member);
  }
  // It is released somewhere, which may be before this function is called, or after.
  if (!frees || !hasSibling) return undefined;
  const callers = calls.callsOf(fn).map(({ caller }) => caller);
  const near = calls.reachableFrom(fn, ...callers);
  if (releasers.some((each) => near.has(each)) || callers.some((caller) => membersIn(caller).some(isIt)))
    return undefined;
  const [release] = releasers.flatMap((each) => freeOf(each, ({ members }) => members?.some(isIt) === true) ?? []);
  // A callback may have been run first, by code that cannot be seen.
  const hasCallback = releasers.some(
    (each) => calls.directCallsOf(each).length === 0 && !isObjectPointer(each.type.result),
  );
  return release ?? (hasCallback ? undefined : fillingOf(model, member));
}
