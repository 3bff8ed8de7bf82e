// For `field-misuse`: loads and stores that name the wrong owner, and stores to memory that was never zeroed.
import {
  type Call,
  type Expression,
  type FunctionDefinition,
  textOf,
  tokenRange,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import {
  apiCalled,
  Bindings,
  holds,
  identityOf,
  isEmptyValue,
  isField,
  Origins,
  ownersOf,
  type Site,
  variableOf,
} from "../../flow";
import { append, type Model } from "../../model";
import { fieldToGlobalFix, rightOwnerFix, zeroFirstFix } from "../../rewrite/references";
import type { Report } from "../rule";
import { code } from "../wording";

/** Helpers followed outwards, to where the owner and the struct were chosen. */
const MOST_CALLERS = 3;

interface Mismatch {
  readonly owner: Site;
  readonly field: Site;
  readonly right: string;
}

function lvalueOf(argument: Expression): Expression {
  const inner = withoutCasts(argument);
  return inner.kind === "address" ? inner.operand : inner;
}

export function* wrongOwnersIn(model: Model, fn: FunctionDefinition): Iterable<Report> {
  const bindings = Bindings.of(model);
  for (const node of model.program.nodesOf(fn)) {
    const name = apiCalled(node);
    const [, owner, field] = node.kind === "call" && /^HPyField_(Load|Store)$/.test(name) ? node.arguments : [];
    if (!owner || !field) continue;
    const storages = name === "HPyField_Store" ? Origins.of(model).pointees({ node: field, fn }) : [];
    const [only] = storages;
    if (only?.kind === "global" && storages.every(({ kind }) => kind === "global")) {
      yield {
        at: node,
        message: `${code(textOf(lvalueOf(field)))} has static storage, so neither ${code(textOf(owner))} nor any other object holds it, and no traverse reaches it. Use an \`HPyGlobal\`.`,
        notes: [{ at: tokenRange(only.variable.token), message: `${code(only.variable.name)} is declared here` }],
        fixes: () => [fieldToGlobalFix(model, only.variable)],
      };
    }
    for (const found of mismatches(bindings, { node: owner, fn }, { node: field, fn }, 0)) {
      yield {
        at: found.owner.node,
        message: `${code(name)} is given ${code(textOf(found.owner.node))} as the owner of ${code(textOf(lvalueOf(found.field.node)))}, which belongs to ${code(found.right)}. The collector is then told of the wrong object: pass ${code(found.right)}.`,
        notes:
          found.owner.fn === fn ? [] : [{ at: node, message: `${code(fn.symbol.name)} passes both to ${code(name)}` }],
        fixes: () => [rightOwnerFix(model, found.owner, found.field)],
      };
    }
  }
}

function mismatches(bindings: Bindings, owner: Site, field: Site, depth: number): readonly Mismatch[] {
  const { fn } = owner;
  const owners = ownersOf(bindings, field);
  const [first] = owners;
  if (!first || owners.some(({ indirect }) => indirect)) return [];
  if (first.kind === "parameter" && owners.length === 1) {
    const handle = variableOf(owner.node);
    if (!handle || bindings.valuesOf(handle).length > 0 || depth >= MOST_CALLERS) return [];
    return bindings.argumentsOf(first.variable).flatMap((struct) => {
      const given = struct.call.arguments[fn.parameters.indexOf(handle)];
      return given ? mismatches(bindings, { node: given, fn: struct.fn }, struct, depth + 1) : [];
    });
  }
  const claimed = identityOf(bindings, owner.node, fn);
  const handles = owners.map((each) =>
    each.kind === "handle" ? each.node : each.kind === "made" ? each.variable : undefined,
  );
  const differs = (handle: Expression | Variable | undefined): boolean => {
    const actual = handle && identityOf(bindings, handle, fn);
    return claimed !== undefined && actual !== undefined && ![...actual].some((key) => claimed.has(key));
  };
  const [handle] = handles;
  if (!handle || !handles.every(differs)) return [];
  const right = handle.kind === "variable" ? handle.name : textOf(handle);
  const compared = bindings.ancestorsOf(owner).some((node) => {
    const test = node.kind === "if" ? textOf(node.condition) : "";
    return test.startsWith("HPy_Is(") && test.includes(right) && test.includes(textOf(owner.node));
  });
  return compared ? [] : [{ owner, field, right }];
}

const UNZEROED =
  /^(malloc|realloc|reallocarray|aligned_alloc|Py(Mem|Object)_(Raw)?(Malloc|Realloc|New|Resize)|_?PyObject_(GC_)?New(Var)?)$/;

/** One report for each allocation that is not zeroed. */
export function* uninitialisedStores(model: Model): Iterable<Report> {
  const bindings = Bindings.of(model);
  const origins = Origins.of(model);
  const found = new Map<Call, (readonly [allocation: Site<Call>, field: Site, store: Site])[]>();
  for (const store of bindings.callsTo(/^HPyField_Store$/)) {
    const { node, fn } = store;
    const pointer = node.arguments[2];
    for (const storage of pointer ? origins.pointees({ node: pointer, fn }) : []) {
      const calls =
        storage.kind === "heap" ? storage.calls : storage.kind === "instance" && storage.made ? [storage.made] : [];
      const [allocation] = calls;
      if (!pointer || !allocation || !UNZEROED.test(apiCalled(allocation.node))) continue;
      const field = { node: lvalueOf(pointer), fn };
      const known = found.get(allocation.node)?.some(([, , other]) => other.node === node);
      if (!known && !isZeroed(bindings, calls, field)) append(found, allocation.node, [allocation, field, store]);
    }
  }
  for (const stores of found.values()) {
    const [allocation, field, store] = stores.find(([made, { fn }]) => made.fn === fn) ?? stores[0] ?? [];
    if (!allocation || !field || !store) continue;
    const allocator = code(apiCalled(allocation.node));
    yield {
      at: store.node,
      message: `${code(textOf(field.node))} is in memory from ${allocator} that was never zeroed, and \`HPyField_Store\` releases whatever it finds there. Zero the memory first, or set the field to \`HPyField_NULL\`.`,
      notes: [{ at: allocation.node, message: `${allocator} leaves the memory uninitialised` }],
      fixes: () => [
        zeroFirstFix(
          model,
          allocation,
          stores.map(([, each, call]) => [each, call]),
        ),
      ],
    };
  }
}

/** Whether code near the allocation or the store fills that block in. */
function isZeroed(bindings: Bindings, calls: readonly Site<Call>[], field: Site): boolean {
  const { model } = bindings;
  const origins = Origins.of(model);
  const near = [field.fn, ...calls.map(({ fn }) => fn)];
  const callers = near.flatMap((fn) => model.calls.directCallsOf(fn).map(({ caller }) => caller));
  const functions = new Set([...near, ...callers].flatMap((fn) => [...model.calls.reachableFrom(fn)]));
  const isBlock = (storages: ReturnType<Origins["pointees"]>): boolean =>
    storages.some(
      (each) =>
        (each.kind === "heap" ? each.calls[0] : each.kind === "instance" ? each.made : undefined)?.node ===
        calls[0]?.node,
    );
  const member = field.node.kind === "member" ? bindings.placeOf(field.node) : undefined;
  return [...functions].some((fn) =>
    model.program.nodesOf(fn).some((node) => {
      if (node.kind === "call") {
        const [target] = /^(__builtin_)?(memset|bzero|explicit_bzero)$/.test(apiCalled(node)) ? node.arguments : [];
        return target !== undefined && isBlock(origins.pointees({ node: target, fn }));
      }
      if (node.kind !== "assignment") return false;
      const target = node.target.kind === "member" && node.target.name === "_i" ? node.target.object : node.target;
      const other = member && target.kind === "member" && isField(target.type) && bindings.placeOf(target) !== member;
      const sets =
        holds(target.type, isField) &&
        !other &&
        (isEmptyValue(node.value) || !isField(target.type) || variableOf(node.value));
      return Boolean(sets) && isBlock(origins.storageOf({ node: target, fn }));
    }),
  );
}
