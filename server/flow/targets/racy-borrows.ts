// The references that are borrowed from a container which another thread can change.
import { type Call, type FunctionDefinition, textOf, withoutCasts } from "../../../runtime/c";
import type { Model } from "../../model";
import { apiCalled, Bindings, type Site, variableOf } from "../bindings";
import { Containers } from "./containers";
import { type Guard, Guards } from "./guards";
import { phasesOf } from "./phases";

const BORROWS =
  /^(?:PyList_(?:GetItem|GET_ITEM)|PySequence_Fast_(?:GET_ITEM|ITEMS)|_?PyDict_(?:GetItem(?:String|Id)?(?:WithError)?|GetItem_KnownHash|SetDefault|Next)|PyWeakref_(?:GetObject|GET_OBJECT)|PyCell_GET|PyImport_AddModule(?:Object)?)$/;
/** What these lend is kept alive by others, so it does not matter who has their argument. */
const ALWAYS_SHARED = /^PyWeakref_|^PyImport_/;

/** Whether the reference is only compared or tested, and so never followed. */
function isOnlyTested(bindings: Bindings, site: Site): boolean {
  const around = bindings.ancestorsOf(site).filter(({ kind }) => kind !== "cast");
  const user = apiCalled(site.node).endsWith("GET_ITEM") && around[0]?.kind === "dereference" ? around[1] : around[0];
  if (/_Next$/.test(apiCalled(site.node))) return false;
  if (user?.kind === "assignment" && around.includes(user.target)) return true;
  if (user?.kind === "conditional") return withoutCasts(user.condition) === site.node;
  return user !== undefined && /^(?:if|while|unary|logical|binary|expression)$/.test(user.kind);
}

function runsOnlyAtImport(model: Model, fn: FunctionDefinition): boolean {
  const { atImport, afterImport } = phasesOf(model);
  return atImport.functions.has(fn) && !afterImport.functions.has(fn);
}

/** Whether it is a critical section on the container, or on what that was got from. A caller's is taken on trust. */
function locksContainer(bindings: Bindings, guard: Guard, { node, fn }: Site): boolean {
  if (guard.kind !== "section" || guard.fn !== fn) return guard.kind === "section";
  const variable = variableOf(node);
  const sources = (variable ? bindings.valuesOf(variable) : []).flatMap(({ node: value }) => {
    const inner = value.kind === "list" ? undefined : withoutCasts(value);
    return inner?.kind === "call" ? inner.arguments.slice(0, 1) : (inner ?? []);
  });
  const names = [node, ...sources].map((each) => textOf(withoutCasts(each)));
  return guard.on.some((object) => names.includes(textOf(withoutCasts(object))));
}

export function racyBorrows(model: Model): readonly Site<Call>[] {
  const bindings = Bindings.of(model);
  const borrows = bindings.callsTo(BORROWS);
  if (borrows.length === 0) return [];
  const containers = new Containers(model);
  return borrows.filter((site) => {
    const { node, fn } = site;
    const [container] = node.arguments;
    if (!container || isOnlyTested(bindings, site) || runsOnlyAtImport(model, fn)) return false;
    if (ALWAYS_SHARED.test(apiCalled(node))) return true;
    if (containers.isSafe({ node: container, fn }, node)) return false;
    const counts = (guard: Guard): boolean =>
      locksContainer(bindings, guard, { node: container, fn }) || containers.internalPlace(container) !== undefined;
    return !Guards.of(model).covers(site, counts, phasesOf(model).afterImport);
  });
}
