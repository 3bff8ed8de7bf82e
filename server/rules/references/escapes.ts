// The stores that put a context or a handle where it outlives the call.
import {
  type Assignment,
  type Call,
  type Expression,
  type FunctionDefinition,
  type Initializer,
  pointee,
  textOf,
  withoutCasts,
} from "../../../runtime/c";
import {
  apiCalled,
  Bindings,
  holds,
  isEmptyValue,
  isMember,
  Origins,
  type Place,
  type Site,
  type Storage,
  type TypeTest,
  usesHpy,
  variableOf,
} from "../../flow";
import { append, type Model } from "../../model";
import { code } from "../wording";

export interface Escape {
  readonly store: Site<Assignment | Call>;
  /** The lvalue, or for a call the pointer to it. */
  readonly target: Expression;
  readonly storage: Storage;
}

const COPIES = /^(__builtin_)?mem(cpy|move)$/;

/** By the variable or member that is stored to. */
export function escapesOf(model: Model, test: TypeTest): ReadonlyMap<Place, readonly Escape[]> {
  if (!usesHpy(model)) return new Map();
  const bindings = Bindings.of(model);
  const origins = Origins.of(model);
  const found = new Map<Place, Escape[]>();
  const note = (store: Escape["store"], target: Site, storages: readonly Storage[]): void => {
    const storage = storages.find((each) => origins.outlivesCall(each));
    if (!storage) return;
    for (const holder of holdersOf(bindings, target)) {
      // The API's own structs, such as a spec's parameters, are there to be given handles.
      if (!isMember(holder) || !holder.owner.builtin) append(found, holder, { store, target: target.node, storage });
    }
  };
  for (const fn of bindings.functions) {
    for (const node of model.program.nodesOf(fn)) {
      if (node.kind === "assignment" && carries(node.value, test) && !isUndone(bindings, { node, fn })) {
        note({ node, fn }, { node: node.target, fn }, origins.storageOf({ node: node.target, fn }));
      } else if (node.kind === "call") {
        for (const pointer of filledBy(node, test))
          note({ node, fn }, { node: pointer, fn }, origins.pointees({ node: pointer, fn }));
      }
    }
  }
  return found;
}

function carries(value: Initializer, test: TypeTest): boolean {
  if (isEmptyValue(value)) return false;
  if (value.kind === "list") return value.entries.some((entry) => carries(entry.value, test));
  if (value.kind === "compound-literal" && !test(value.type)) return carries(value.initializer, test);
  if (value.kind === "cast") return carries(value.operand, test);
  if (value.kind === "member" && value.name === "_i") return test(value.object.type);
  if (value.kind === "call" && apiCalled(value) === "HPy_AsVoidP")
    return value.arguments.some(({ type }) => test(type));
  return value.type.kind !== "array" && holds(value.type, test);
}

/** The pointers through which a library call writes such values. */
function filledBy(call: Call, test: TypeTest): readonly Expression[] {
  const name = apiCalled(call);
  const leadsTo = (pointer: Expression | undefined): boolean => {
    const { type } = pointer ? withoutCasts(pointer) : call;
    const target = type.kind === "array" ? type.element : pointee(type);
    return target !== undefined && holds(target, test);
  };
  if (COPIES.test(name)) return leadsTo(call.arguments[1]) ? call.arguments.slice(0, 1) : [];
  return name.startsWith("HPyArg_Parse")
    ? call.arguments.slice(5).filter((each) => each.kind === "address" && leadsTo(each))
    : [];
}

/** What a helper stores through a pointer goes where its callers point it. */
function holdersOf(bindings: Bindings, { node, fn }: Site, seen: Set<Place> = new Set()): readonly Place[] {
  const place = bindings.placeOf(node);
  if (!place || seen.has(place)) return [];
  if (isMember(place) || place.storage === "static") return [place];
  seen.add(place);
  const origins = Origins.of(bindings.model);
  const behind = [...bindings.argumentsOf(place), ...bindings.valuesOf(place)].flatMap((source) =>
    source.node.kind !== "list" && origins.pointees(source).some((storage) => origins.outlivesCall(storage))
      ? holdersOf(bindings, { node: source.node, fn: source.fn }, seen)
      : [],
  );
  return behind.length > 0 ? behind : [...keepersOf(bindings, place, fn), place].slice(0, 1);
}

/** The members and globals that a local pointer is stored in. */
function keepersOf(bindings: Bindings, local: Place, fn: FunctionDefinition): readonly Place[] {
  return bindings.usesOf(local).flatMap(({ node }) => {
    const user = bindings.userOf({ node, fn });
    return (user?.kind === "assignment" && variableOf(user.value) === local && bindings.placeOf(user.target)) || [];
  });
}

/** Whether the function goes on to clear or restore the place, as round a `qsort`, so that nothing stays there. */
function isUndone(bindings: Bindings, { node, fn }: Site<Assignment>): boolean {
  const text = textOf(node.target);
  const isSaved = (value: Expression): boolean => {
    const local = variableOf(value);
    const values = local && local.storage === "automatic" ? bindings.valuesOf(local) : [];
    return values.length > 0 && values.every((each) => textOf(each.node) === text);
  };
  if (isSaved(node.value)) return true;
  const line = [node, ...bindings.ancestorsOf({ node, fn })];
  for (const [index, block] of line.entries()) {
    if (block.kind !== "block") continue;
    for (const later of block.statements.slice(block.statements.findIndex((each) => each === line[index - 1]) + 1)) {
      if (later.kind === "return" || later.kind === "goto") return false;
      const statement = later.kind === "label" ? later.statement : later;
      const store = statement.kind === "expression" ? statement.expression : undefined;
      if (store?.kind === "assignment" && textOf(store.target) === text)
        return isEmptyValue(store.value) || isSaved(store.value);
    }
  }
  return false;
}

/** "the global `x`", "`self->x`, in an instance". */
export function placeText(holder: Place, { storage, target }: Escape): string {
  if (!isMember(holder) && holder.storage === "static")
    return `the ${holder.linkage === "none" ? "static" : "global"} ${code(holder.name)}`;
  const text = code(target.kind === "dereference" ? (holder.name ?? "") : textOf(target).replace(/^&/, ""));
  if (storage.kind === "global") return `${text}, in the global ${code(storage.variable.name)}`;
  return `${text}, ${storage.kind === "heap" ? "on the heap" : "in an instance"}`;
}
