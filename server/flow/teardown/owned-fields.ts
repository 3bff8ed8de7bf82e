// Which object fields an instance owns. C does not say, so it takes evidence: a field without any may be borrowed.
import { apiFacts } from "../../../runtime/api";
import {
  type Assignment,
  type Call,
  type CType,
  calleeOf,
  type Expression,
  type FunctionDefinition,
  isNullConstant,
  type Member,
  type Node,
  pointee,
  type RecordDefinition,
  type TokenRange,
  withoutCasts,
} from "../../../runtime/c";
import {
  ancestorsOf,
  append,
  embeddingsOf,
  evaluatedNodes,
  type Field,
  functionsOf,
  isObjectPointer,
  leavesOf,
  type Model,
  ownSlot,
  perDefinition,
  recordOf,
  startsWith,
  type TypeDefinition,
} from "../../model";
import { KeptReferences, type Premise, placeKey } from "./kept-references";

export interface OwnedField extends Field {
  /** The type, or the base, whose struct `path` starts from. */
  readonly holder: TypeDefinition;
  readonly struct: CType;
  /** It is an array of references, or points to one. */
  readonly many: boolean;
  /** A writable `T_OBJECT_EX` member, or the instance's dict: what CPython's default dealloc knows how to release. */
  readonly declared: "member" | "dict" | undefined;
  /** Where it is given a reference. */
  readonly evidence: TokenRange;
}

interface Store {
  readonly node: Assignment | Call;
  readonly function: FunctionDefinition;
  readonly place: Expression;
  /** Of a call, the one that is the place's address. */
  readonly argument: number;
}

const T_OBJECT = 6;
const T_OBJECT_EX = 16;

export function ownedFields(model: Model, type: TypeDefinition): readonly OwnedField[] {
  const family = [type, ...ancestorsOf(type)];
  const found = new Map<number | Member, OwnedField>();
  for (const holder of family) {
    const struct = holder.struct?.type ?? impliedStruct(holder);
    const record = recordOf(struct);
    for (const field of struct && record ? leavesOf(record) : []) {
      const { member, path, offset } = field;
      const element = member.type.kind === "array" ? member.type.element : pointee(member.type);
      const many = !isObjectPointer(member.type);
      if (!struct || (many && !(element && isObjectPointer(element)))) continue;
      if (path.some(({ owner }) => owner.builtin || owner.keyword === "union")) continue;
      // Under PEP 697, offsets count from each class's own data.
      const relative = (holder.basicsize?.value ?? 0) < 0;
      const sharers = relative ? [holder] : family.filter(({ basicsize }) => (basicsize?.value ?? 0) >= 0);
      const isHere = (stated: { readonly value: number | undefined } | undefined): boolean =>
        offset !== undefined && stated?.value === offset;
      if (sharers.some(({ weaklistOffset }) => isHere(weaklistOffset))) continue;
      const dict = sharers.map(({ dictOffset }) => dictOffset).find(isHere);
      const exposed = sharers
        .flatMap(({ members }) => members)
        .find((row) => isHere(row.offset) && !row.readonly && [T_OBJECT, T_OBJECT_EX].includes(row.kind?.value ?? 0));
      const evidence = dict?.node ?? storeInto(model, family, member)?.node ?? exposed?.offset?.node;
      const declared = dict ? "dict" : exposed?.kind?.value === T_OBJECT_EX ? "member" : undefined;
      const key = (relative ? undefined : offset) ?? member;
      if (evidence && !found.has(key)) found.set(key, { ...field, holder, struct, many, declared, evidence });
    }
  }
  return [...found.values()];
}

/** A snippet's dealloc names its struct in its parameter. */
function impliedStruct(type: TypeDefinition): CType | undefined {
  const self = type.form === "implied" ? ownSlot(type, "tp_dealloc")?.definition?.parameters[0] : undefined;
  return self && pointee(self.type);
}

/** Where unrelated types share a struct, one may own what another borrows, so only a type's own code counts. */
function storeInto(model: Model, family: readonly TypeDefinition[], member: Member): Store | undefined {
  const stores = model.shared(storesByMember).get(model.program.member(member));
  if (!stores) return undefined;
  // A field that only ever holds `None`, `True` or `False` keeps nothing alive.
  const values = new Set(stores.map(({ node }) => storedValue(node)));
  if (values.has("singleton") && !values.has("other")) return undefined;
  const clears = new Set(model.slotFunctions("tp_clear").map(({ definition }) => definition));
  // A store shows the user more than a `tp_clear` does.
  const ordered = stores.toSorted((a, b) => Number(clears.has(a.function)) - Number(clears.has(b.function)));
  const owns = (store: Store): boolean => leavesReference(model, store, clears.has(store.function));

  const holds = (record: RecordDefinition | undefined): boolean =>
    record !== undefined && (startsWith(record, member.owner) || embeddingsOf(record, member.owner).length > 0);
  const strangers = model.types.filter(
    (other) =>
      holds(other.struct?.record) &&
      ![other, ...ancestorsOf(other)].some((each) => family.includes(each) || sharesDealloc(each, family)),
  );
  if (strangers.length === 0) return ordered.find(owns);
  const reaches = (types: readonly TypeDefinition[], fn: FunctionDefinition): boolean =>
    types.some((type) => reachedBy(model, type).has(fn));
  const registered = family.flatMap(functionsOf);
  return ordered.find(
    (store) =>
      owns(store) &&
      (registered.includes(store.function) || (reaches(family, store.function) && !reaches(strangers, store.function))),
  );
}

function sharesDealloc(other: TypeDefinition, family: readonly TypeDefinition[]): boolean {
  const dealloc = ownSlot(other, "tp_dealloc")?.definition;
  return dealloc !== undefined && family.some((type) => ownSlot(type, "tp_dealloc")?.definition === dealloc);
}

/** Where a member of a plain struct is given a reference. */
export function fillingOf(model: Model, member: Member): Node | undefined {
  return storeInto(model, [], member)?.node;
}

function noReaches(): Map<TypeDefinition, ReadonlySet<FunctionDefinition>> {
  return new Map();
}

function reachedBy(model: Model, type: TypeDefinition): ReadonlySet<FunctionDefinition> {
  const known = model.shared(noReaches);
  const reached = known.get(type) ?? model.calls.reachableFrom(...functionsOf(type));
  known.set(type, reached);
  return reached;
}

/** The assignments to an object pointer that is no plain variable, and the API calls that are given its address. */
const storesIn = perDefinition((fn): readonly Store[] => {
  const stores: Store[] = [];
  for (const node of evaluatedNodes(fn)) {
    if (node.kind === "assignment") stores.push({ node, function: fn, place: node.target, argument: -1 });
    if (node.kind !== "call" || calleeOf(node)?.origin !== "builtin") continue;
    for (const [argument, written] of node.arguments.entries()) {
      const address = withoutCasts(written);
      if (address.kind === "address")
        stores.push({ node, function: fn, place: withoutCasts(address.operand), argument });
    }
  }
  return stores.filter(({ place }) => place.kind !== "name" && isObjectPointer(place.type));
});

function storesByMember(model: Model): ReadonlyMap<Member, readonly Store[]> {
  const stores = new Map<Member, Store[]>();
  for (const fn of model.program.functions) {
    for (const store of storesIn(fn))
      for (const member of membersAt(model, fn, store.place)) append(stores, model.program.member(member), store);
  }
  return stores;
}

/** A store outlives edits to other functions, and so does its verdict while its premises hold. */
const VERDICTS = new WeakMap<Store, { readonly owns: boolean; readonly premises: readonly Premise[] }>();

function leavesReference(model: Model, store: Store, inClear: boolean): boolean {
  const { node, function: fn, place, argument } = store;
  if (node.kind === "call" && calleeOf(node)?.name === "Py_CLEAR") return inClear && !pinsOwner(model, fn, place);
  const earlier = VERDICTS.get(store);
  if (earlier?.premises.every((holds) => holds(model))) return earlier.owns;
  const kept = new KeptReferences(model);
  const takes =
    node.kind === "assignment"
      ? kept.keeps(fn, node, placeKey(place), node.value)
      : writesNewReference(node, argument) || kept.keeps(fn, node, placeKey(place), undefined);
  const owns = takes && !pinsOwner(model, fn, place);
  VERDICTS.set(store, { owns, premises: kept.premises });
  return owns;
}

function storedValue(node: Node): "null" | "singleton" | "other" {
  const name = node.kind === "call" ? (calleeOf(node)?.name ?? "") : "";
  const replacement = node.kind === "call" && /^Py_X?SETREF$/.test(name) ? node.arguments[1] : undefined;
  const value = node.kind === "assignment" ? node.value : replacement;
  if (name === "Py_CLEAR" || (value && isNullConstant(value))) return "null";
  const inner = value && withoutCasts(value);
  const object =
    inner?.kind === "call" && /^Py_X?NewRef$/.test(calleeOf(inner)?.name ?? "") ? inner.arguments[0] : inner;
  return /^_Py_(None|True|False)Struct&$/.test(placeKey(object)) ? "singleton" : "other";
}

function writesNewReference(call: Call, index: number): boolean {
  const name = calleeOf(call)?.name ?? "";
  const [, replacement] = call.arguments;
  if (/^Py_X?SETREF$/.test(name)) return index === 0 && replacement !== undefined && !isNullConstant(replacement);
  if (/^PyUnicode_FS(Converter|Decoder)&?$/.test(placeKey(call.arguments[index - 1]))) return true;
  return (
    apiFacts(name)?.outputs.some(({ argument, ownership }) => argument === index && ownership.kind === "new") ?? false
  );
}

/** The members of a heap or static struct that the place is, or is an element of. `*slot` is what the callers pass. */
function membersAt(model: Model, fn: FunctionDefinition, place: Expression): readonly Member[] {
  const node = withoutCasts(place);
  if (node.kind === "subscript") return membersAt(model, fn, node.array);
  if (node.kind === "member") {
    let holder: Expression = node;
    while (holder.kind === "member" && !holder.arrow) holder = holder.object;
    const isLocal = holder.kind === "name" && holder.symbol.kind === "variable" && holder.symbol.storage !== "static";
    return isLocal ? [] : node.path.slice(-1);
  }
  const pointer = node.kind === "dereference" ? withoutCasts(node.operand) : undefined;
  const index = fn.parameters.findIndex((parameter) => pointer?.kind === "name" && pointer.symbol === parameter);
  return (index < 0 ? [] : model.calls.directCallsOf(fn)).flatMap(({ call, caller }) => {
    const argument = call.arguments[index] && withoutCasts(call.arguments[index]);
    const field = argument?.kind === "address" ? argument.operand : undefined;
    return field && field.kind !== "dereference" ? membersAt(model, caller, field) : [];
  });
}

/** The function keeps the instance alive while the field is set, so the instance cannot die with it. */
function pinsOwner(model: Model, fn: FunctionDefinition, place: Expression): boolean {
  const owner = /^\w+/.exec(placeKey(place))?.[0];
  const takes = (node: Node): boolean =>
    node.kind === "call" &&
    /^Py_X?(INCREF|NewRef)$/.test(calleeOf(node)?.name ?? "") &&
    placeKey(node.arguments[0]) === owner;
  const returned = model.program
    .nodesOfKind(fn, "return")
    .some((node) => node.value && (placeKey(node.value) === owner || takes(withoutCasts(node.value))));
  return !returned && model.program.nodesOfKind(fn, "call").some(takes);
}
