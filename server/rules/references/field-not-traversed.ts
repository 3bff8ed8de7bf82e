import { apiConstant } from "../../../runtime/api";
import { type Member, pathOffset, sizeOf, tokenRange } from "../../../runtime/c";
import { Bindings, instanceStructOf, isField, membersOf, Origins, type Route, routesTo, routeText } from "../../flow";
import {
  ancestorsOf,
  inheritedSlot,
  isObjectPointer,
  type Model,
  ownSlot,
  type TypeDefinition,
  traceFrom,
} from "../../model";
import { type Unvisited, visitFieldsFix } from "../../rewrite/references";
import { releasesIn } from "../destruction/releases";
import { defineRule, type Report } from "../rule";
import { code, listed } from "../wording";
import { canCycle } from "./cycles";
import { membersOfPart, Visited } from "./visited";

export const fieldNotTraversed = defineRule({
  id: "field-not-traversed",
  summary: "A type's traverse skips a field, or a type with `HPyField`s has no traverse.",
  why: `
    Traverse is the only way in which HPy learns of an object's fields. A field that it skips is never released when the
    object dies, and a moving collector frees or moves its object without updating it. Debug mode does not notice. A
    subtype's traverse replaces its base's, so it must visit the inherited fields too. In the C API, a cycle through a
    skipped field is never collected; a field that only ever holds strings or numbers may be left out.`,
  wrong: `
    typedef struct {
        HPyField key;
        HPyField value;
    } Entry;

    HPyDef_SLOT(Entry_traverse, HPy_tp_traverse)
    static int Entry_traverse_impl(void *object, HPyFunc_visitproc visit, void *arg)
    {
        Entry *self = object;
        HPy_VISIT(&self->key);
        return 0;
    }`,
  right: `
    typedef struct {
        HPyField key;
        HPyField value;
    } Entry;

    HPyDef_SLOT(Entry_traverse, HPy_tp_traverse)
    static int Entry_traverse_impl(void *object, HPyFunc_visitproc visit, void *arg)
    {
        Entry *self = object;
        HPy_VISIT(&self->key);
        HPy_VISIT(&self->value);
        return 0;
    }`,
  fix: `
    Visit every field once: those in nested structs, in arrays and on the heap, and the base's by calling its traverse.
    The quick-fix adds the visits, or writes and registers the slot and sets \`HPy_TPFLAGS_HAVE_GC\`.`,

  check({ model, each, configuration }) {
    const collected = apiConstant(configuration.python, "Py_TPFLAGS_HAVE_GC") ?? 0;
    return each(
      model.types,
      (type) => ownSlot(type, "tp_traverse")?.definition ?? { label: type.label, at: type.list },
      (type) => report(model, type, ((type.flags?.value ?? 0) & collected) !== 0),
    );
  },
});

function visitedBy(model: Model, type: TypeDefinition): Visited | undefined {
  const definition = inheritedSlot(type, "tp_traverse")?.definition;
  return definition && new Visited(model, { definition, instances: [type] });
}

function* report(model: Model, type: TypeDefinition, flagged: boolean): Iterable<Report> {
  const slot = ownSlot(type, "tp_traverse");
  const struct = instanceStructOf(model, type);
  if (!struct || (slot && !slot.definition)) return;
  const isHpy = slot ? slot.api === "hpy" : type.api === "hpy";
  // HPy refuses the flag without the slot, which is `invalid-spec`.
  if (!slot && (!type.complete || type.form === "implied" || (isHpy && flagged))) return;
  const inheritsFlag = !slot && ancestorsOf(type).some((base) => ownSlot(base, "tp_traverse"));
  if (!isHpy && !(slot ? flagged || type.form === "implied" : inheritsFlag)) return;

  const routes = isHpy
    ? routesTo(model, struct.type, isField).filter((route) => isOwnedBlock(model, route))
    : ownedObjects(model, type);
  const visited = routes.length > 0 ? visitedBy(model, type) : undefined;
  if (visited && !visited.complete) return;
  const fields = routes.flatMap((route): Unvisited[] => {
    const base = ancestorsOf(type).findLast((ancestor) => isInherited(route, ancestor));
    const array = membersOf(route).findLast((member) => member.type.kind === "array");
    if (visited?.has(route)) {
      const elements = array && !base ? visited.missedElements(array) : undefined;
      return elements?.length ? [{ route, elements }] : [];
    }
    if (!base) return [{ route }];
    // What the base's own traverse skips is reported there.
    const nearest = ancestorsOf(type).find((ancestor) => ownSlot(ancestor, "tp_traverse"));
    if (!slot || visited?.delegates || !nearest || !visitedBy(model, nearest)?.has(route)) return [];
    const untouched = routes.every((other) => !isInherited(other, nearest) || !visited?.has(other));
    return [untouched ? { route, base: nearest } : { route }];
  });
  const members = fields.flatMap(({ route }) => membersOf(route).slice(-1));
  const [first] = members;
  if (!first) return;

  const names = listed(
    fields.flatMap(({ route, elements }) =>
      (elements ?? [""]).map((index) => code(routeText(route).replace("[]", `[${index}]`))),
    ),
  );
  const them = names.includes(" and ") ? "them" : "it";
  const base = fields.find((field) => field.base)?.base;
  const effect = !isHpy || base ? `a cycle through ${them} is never collected` : `HPy never releases ${them}`;
  const advice = base
    ? `Call the traverse of ${code(base.label)}, which this one replaces.`
    : `Visit ${them} with ${code(isHpy ? "HPy_VISIT" : "Py_VISIT")}.`;
  yield {
    at: tokenRange(slot?.definition?.name ?? first.token),
    message: slot?.definition
      ? `${code(slot.definition.symbol.name)} does not visit ${base ? "the inherited " : ""}${names}, so ${effect}. ${advice}`
      : `${code(type.label)} has no ${code(isHpy ? "HPy_tp_traverse" : "tp_traverse")} of its own to visit ${names}, so ${effect}. Add one.`,
    notes: [
      ...members.map(({ token, name }) => ({ at: tokenRange(token), message: `${code(name ?? "")} is not visited` })),
      ...(type.list
        ? [
            {
              at: tokenRange(type.variable?.token ?? type.list.first),
              message: `the definition of ${code(type.label)}`,
            },
          ]
        : []),
    ],
    fixes: () => [visitFieldsFix(model, type, fields)],
  };
}

function isInherited(route: Route, { struct }: TypeDefinition): boolean {
  if (!struct) return false;
  const direct = membersOf(route.includes("pointee") ? route.slice(0, route.indexOf("pointee")) : route);
  const [offset, size] = [pathOffset(direct), sizeOf(struct.type)];
  return (
    direct.some(({ owner }) => owner === struct.record) || (offset !== undefined && size !== undefined && offset < size)
  );
}

/** Fields behind a pointer are the type's to visit if the pointer is given a block of its own, not one of another's. */
function isOwnedBlock(model: Model, route: Route): boolean {
  if (!route.includes("pointee")) return true;
  const bindings = Bindings.of(model);
  const pointers = membersOf(route).filter(
    (member) => route[route.indexOf(member) + 1] === "pointee" || member.type.kind === "array",
  );
  const last = membersOf(route).at(-1);
  const elsewhere = (type: TypeDefinition): boolean => {
    const others = type.struct ? routesTo(model, type.struct.type, isField) : [];
    const rivals = others.filter((other) => membersOf(other).at(-1) === last && routeKey(other) !== routeKey(route));
    return rivals.some((other) => membersOf(other).length > 1 && visitedBy(model, type)?.has(other));
  };
  const allocated = (member: Member): boolean =>
    member.type.kind === "array" ||
    bindings.valuesOf(model.program.member(member)).some((value) =>
      Origins.of(model)
        .pointees(value)
        .some(({ kind }) => kind === "heap"),
    );
  const isAlias = (member: Member): boolean =>
    bindings
      .valuesOf(model.program.member(member))
      .every(
        ({ node }) =>
          node.kind === "member" ||
          node.kind === "address" ||
          node.kind === "binary" ||
          (node.kind !== "list" && node.type.kind !== "pointer"),
      );
  const isTail = (member: Member): boolean =>
    /^(tail|last|end|cur\w*|top)$/.test(member.name ?? "") &&
    (member.owner.members ?? []).some((other) => other !== member && other.type.kind === "pointer");
  return (
    pointers.every(
      (member) => allocated(member) && (member.type.kind === "array" || !(isAlias(member) || isTail(member))),
    ) && !model.types.some(elsewhere)
  );
}

function routeKey(route: Route): string {
  return membersOf(route)
    .map(({ token }) => token.spelling.start)
    .join();
}

function lastOf({ program }: Model, members: readonly Member[]): Member | undefined {
  const last = members.at(-1);
  return last && program.member(last);
}

/** The object fields that the type's dealloc or clear releases, and that can be part of a cycle. */
function ownedObjects(model: Model, type: TypeDefinition): readonly Route[] {
  const released = ["tp_dealloc", "tp_clear"].flatMap((name) => {
    const slot = inheritedSlot(type, name);
    const root = slot?.definition && { definition: slot.definition, slot, type, instances: [type] };
    return root ? releasesIn(root, traceFrom(model, root)).flatMap(({ field }) => field ?? []) : [];
  });
  const members = new Set(released.map((part) => lastOf(model, membersOfPart(part).members)));
  const struct = instanceStructOf(model, type);
  return (struct ? routesTo(model, struct.type, isObjectPointer) : []).filter((route) => {
    const member = lastOf(model, membersOf(route));
    return member && members.has(member) && isOwnedBlock(model, route) && canCycle(model, member);
  });
}
