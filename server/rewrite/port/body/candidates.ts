// Which functions are still written in the C API, and which of them can only be ported together.
import {
  calleeOf,
  descendants,
  type FunctionDefinition,
  type Node,
  textOf,
  type Variable,
} from "../../../../runtime/c";
import { append, isContextPointer, isGenerated, isObjectPointer } from "../../../model";
import { isHandle } from "../handles/lifetimes";
import type { HelperNames } from "../helpers";
import { UnitIndex } from "../references";
import type { Revision } from "../revision";
import { hasShim, isPlainMethod } from "../shims";
import { hasTranslation } from "./api-calls";
import {
  globalIn,
  involvesObjects,
  isBackport,
  isCallOf,
  isObject,
  isPlainObject,
  nameCalled,
  PARSES,
  RELEASES,
  REPLACES,
} from "./objects";
import { pointerFamilies } from "./pointers";
import { shimsIn } from "./shim-shapes";

export interface Candidate {
  /** Why it cannot be ported, whatever happens to the others. */
  readonly obstacle: string | undefined;
  /** The functions that must be ported with it, each with a clause that says why. */
  readonly needs: ReadonlyMap<string, string>;
  /** Those of them that it only calls, which it can do even if they stay legacy. */
  readonly callees: ReadonlySet<string>;
}

/** The functions that assign or release each object global. */
export function writersOfGlobals(revision: Revision): ReadonlyMap<Variable, readonly FunctionDefinition[]> {
  const index = UnitIndex.of(revision);
  const writers = new Map<Variable, FunctionDefinition[]>();
  for (const variable of revision.unit.globals) {
    for (const { node, item } of index.referencesTo(variable)) {
      const { user, operand } = index.useOf(node);
      const writes =
        user?.kind === "address" ||
        (user?.kind === "assignment" && user.target === operand) ||
        isCallOf(user, RELEASES);
      if (writes && globalIn(node) && item.kind === "function") append(writers, variable, item);
    }
  }
  return writers;
}

export function candidatesIn(revision: Revision, helpers: HelperNames): ReadonlyMap<string, Candidate> {
  const { unit, model } = revision;
  const index = UnitIndex.of(revision);
  const own = new Set(Object.values(helpers));
  const shims = new Set(shimsIn(revision, helpers).map(({ definition }) => definition));
  const rows = legacyRows(revision);
  const eligible = unit.functions.filter(
    (fn) => !isGenerated(fn) && !isBackport(fn) && !own.has(fn.symbol.name) && !usesHandles(fn),
  );
  const isLegacy = (node: Node): boolean =>
    (isObject(node) && isPlainObject(node.type)) || own.has(nameCalled(node)) || hasTranslation(nameCalled(node));
  const found = new Set(
    eligible.filter(
      (fn) =>
        isObjectPointer(fn.type.result) ||
        fn.parameters.some(({ type }) => isPlainObject(type)) ||
        descendants(fn.body).some(isLegacy) ||
        index
          .referencesTo(fn.symbol)
          .some(({ node, item }) => rows.has(node) || (item.kind === "function" && shims.has(item))),
    ),
  );
  for (const fn of found)
    for (const { caller } of model.calls.directCallsOf(fn)) if (eligible.includes(caller)) found.add(caller);

  const writers = [...writersOfGlobals(revision)];
  const families = pointerFamilies(revision);
  return new Map(
    [...found].map((fn) => {
      const { name } = fn.symbol;
      const needs = new Map<string, string>();
      const obstacles = obstaclesIn(revision, fn);
      const keepsSignature = !involvesObjects(fn.type) && fn.parameters.some(({ type }) => isContextPointer(type));
      for (const { node, item } of keepsSignature ? [] : index.referencesTo(fn.symbol)) {
        const isCalled =
          index.isCalled(node) ||
          index
            .ancestorsOf(node)
            .slice(0, 3)
            .some((outer) => isCallOf(outer, PARSES));
        if (families.some(({ mentions }) => mentions.has(node))) {
          const isListed = index
            .referencesTo(fn.symbol)
            .some((each) => rows.has(each.node) || shims.has(each.item as FunctionDefinition));
          if (isListed) obstacles.push("it is called both by Python and through a pointer");
        } else if (rows.has(node)) obstacles.push(...(rows.get(node) ?? []));
        else if (item.kind !== "function" || !isCalled)
          obstacles.push("it is called through a pointer, which cannot pass it a context");
        else if (found.has(item)) needs.set(item.symbol.name, `it is called by \`${item.symbol.name}\``);
        else if (!shims.has(item))
          obstacles.push(`it is called by \`${item.symbol.name}\`, which passes it no handles`);
      }
      for (const { targets, callers } of families) {
        const members = [...targets, ...callers];
        if (!members.includes(fn)) continue;
        if (!members.every((each) => found.has(each)))
          obstacles.push("it shares a function pointer with code that passes no handles");
        for (const { symbol } of members)
          needs.set(symbol.name, `it shares a function pointer with \`${symbol.name}\``);
      }
      for (const [variable, functions] of writers) {
        for (const { symbol } of functions.includes(fn) ? functions.filter((each) => found.has(each)) : [])
          needs.set(symbol.name, `it sets \`${variable.name}\`, as does \`${symbol.name}\``);
      }
      const callees = new Set<string>();
      for (const node of descendants(fn.body)) {
        if (
          node.kind !== "name" ||
          node.symbol.kind !== "function" ||
          families.some(({ mentions }) => mentions.has(node))
        )
          continue;
        const { definition, name: callee } = node.symbol;
        if (!definition || !found.has(definition) || !involvesObjects(definition.type) || needs.has(callee)) continue;
        needs.set(callee, `it calls \`${callee}\``);
        if (index.isCalled(node)) callees.add(callee);
      }
      needs.delete(name);
      return [name, { obstacle: obstacles[0], needs, callees }];
    }),
  );
}

function usesHandles(fn: FunctionDefinition): boolean {
  const declared = descendants(fn.body).flatMap((node) => (node.kind === "declaration" ? node.declarators : []));
  const types = [fn.type.result, ...[...fn.parameters, ...declared].map(({ type }) => type)];
  return types.some(isHandle) || descendants(fn.body).some((node) => nameCalled(node) === "HPy_FromPyObject");
}

function obstaclesIn(revision: Revision, fn: FunctionDefinition): string[] {
  const { unit } = revision;
  const { name, linkage } = fn.symbol;
  const inactive = unit.inactive.filter(({ tokens }) => tokens.length > 0);
  const obstacles: string[] = [];
  if (fn.errors.length > 0) obstacles.push("it has code that was not understood");
  if (!fn.type.prototyped && fn.parameters.length > 0) obstacles.push("it has an old-style parameter list");
  if (inactive.some(({ tokens }) => tokens.some(({ text }) => text === name)))
    obstacles.push("an inactive `#if` branch uses it");
  if (linkage === "external" && revision.isUsedElsewhere(name)) obstacles.push("other files use it");
  const foreign = descendants(fn.body).find(
    (node) =>
      node.kind === "call" &&
      !calleeOf(node)?.definition &&
      calleeOf(node)?.origin !== "builtin" &&
      node.arguments.some((each) => involvesObjects(each.type)) &&
      !isCallOf(node, REPLACES) &&
      calleeOf(node) !== undefined,
  );
  if (foreign?.kind === "call")
    obstacles.push(`it passes an object to \`${textOf(foreign.callee)}\`, which is defined elsewhere`);
  return obstacles;
}

/** The names of functions in legacy tables, each with what keeps its row from becoming an `HPyDef`. */
function legacyRows({ model, unit }: Revision): ReadonlyMap<Node, readonly string[]> {
  const rows = new Map<Node, readonly string[]>();
  for (const owner of [...model.types, ...model.modules].filter((each) => each.unit === unit)) {
    const add = (node: Node | undefined, obstacle: string | false): void => {
      const legacy = owner.api === "capi" && `${"label" in owner ? `\`${owner.label}\`` : "the module"} stays legacy`;
      const reason = legacy || obstacle;
      for (const inner of node ? descendants(node) : []) rows.set(inner, reason ? [reason] : []);
    };
    for (const { api, node, name } of owner.slots)
      if (api === "capi") add(node, !hasShim(unit, name) && `\`${name}\` is not translated`);
    for (const method of owner.methods) {
      if (method.api === "capi")
        add(method.node, !isPlainMethod(method) && "HPy 0.9 has no methods of its `METH_` flags");
    }
    for (const { api, getter, setter } of owner.getsets)
      if (api === "capi") for (const each of [getter, setter]) add(each?.node, false);
  }
  return rows;
}
