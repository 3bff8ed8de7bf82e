// Which types and fields one port must take together.
import {
  descendants,
  type Expression,
  type FunctionDefinition,
  type Member,
  type MemberAccess,
  type Node,
  type RecordDefinition,
  recordName,
} from "../../../runtime/c";
import {
  ancestorsOf,
  fieldsOf,
  functionsOf,
  hasObjectHeader,
  hasStorage,
  inheritedSlot,
  isContextPointer,
  isObjectPointer,
  type Model,
  ownSlot,
  type Part,
  partText,
  pathText,
  startsWith,
  type TypeDefinition,
  traceFrom,
} from "../../model";
import { refuse } from "../refusal";
import { nameOf } from "./naming";

export const RELEASE = /^Py_(X?DECREF|DecRef|CLEAR|X?SETREF)$/;

/** A member, by names that last from one step to the next. */
export function fieldKey(member: Member): string {
  return `${recordName(member.owner)}.${member.name}`;
}

/** The access of a ported field that the expression is, or is an element of. */
export function fieldAt(node: Node, fields: ReadonlySet<string>): MemberAccess | undefined {
  const access = node.kind === "subscript" ? node.array : node;
  const member = access.kind === "member" ? access.path.at(-1) : undefined;
  if (access.kind !== "member" || !member || !fields.has(fieldKey(member))) return undefined;
  return (member.type.kind === "array") === (node.kind === "subscript") ? access : undefined;
}

export function isFieldPlace(node: Node, fields: ReadonlySet<string>): boolean {
  return fieldAt(node, fields) !== undefined;
}

export interface Visit {
  /** As it follows `self->`. */
  readonly path: string;
  /** Of an array of fields. */
  readonly length: number | undefined;
}

export interface Plan {
  /** By dotted name, with what each one's traverse must visit, in the order of release. */
  readonly types: ReadonlyMap<string, readonly Visit[]>;
  readonly fields: ReadonlySet<string>;
}

/**
 * A type takes its bases and subtypes with it, as HPy tears down the whole chain itself; and any type that reaches
 * one of the fields, as only an HPy type's functions can be given a context; and any that the same helper creates.
 */
export function planPort(model: Model, start: TypeDefinition): Plan {
  const types = new Map<TypeDefinition, readonly Member[]>();
  const fields = new Set<string>();
  const pending = [start];
  while (pending.length > 0) {
    for (let type = pending.pop(); type; type = pending.pop()) {
      if (types.has(type)) continue;
      requirePortable(type, start);
      const owned = ownedFields(model, type);
      types.set(type, owned);
      for (const member of owned) fields.add(fieldKey(member));
      pending.push(...ancestorsOf(type), ...model.subtypesOf(type));
    }
    const needy = needingContext(model, fields);
    const involved = (type: TypeDefinition): boolean =>
      (type.struct?.record !== undefined && holdsFields(type.struct.record, fields)) ||
      functionsOf(type).some((fn) => needy.has(fn)) ||
      [...types.keys()].some(({ creation }) => creation !== undefined && creation.call === type.creation?.call);
    pending.push(...model.types.filter((type) => !types.has(type) && involved(type)));
  }
  if (new Set([...types.keys()].map(nameOf)).size !== types.size)
    refuse(`\`${start.label}\` is created more than once`);
  return { types: new Map([...types].map(([type, owned]) => [nameOf(type), visitsOf(type, owned, fields)])), fields };
}

function requirePortable(type: TypeDefinition, start: TypeDefinition): void {
  const subject = type === start ? `\`${type.label}\`` : `\`${type.label}\`, which must be ported with it,`;
  const fail = (reason: string): never => refuse(`${subject} ${reason}`);
  if (type.unit !== start.unit) fail("is defined in another file");
  if (!type.name?.value || !type.complete || (!type.creation && type.form !== "static"))
    fail("is not defined and created in a way that can be followed");
  if (type.weaklistOffset || hasFlag(type, 3)) fail("has weak references, which HPy 0.9 never clears");
  if (type.dictOffset || hasFlag(type, 4)) fail("has a `__dict__`, which HPy 0.9 does not release");
  if (type.itemsize && type.itemsize.value !== 0) fail("has items after its struct");
  if ((type.basicsize?.value ?? 0) < 0) fail("extends an opaque base");
  if (type.api === "hpy" && type.shape?.value !== "Legacy") fail("is not a legacy type");
  if (type.metaclasses.some(({ kind }) => kind !== "builtin")) fail("has a metaclass");
  for (const slot of ["tp_alloc", "tp_free", "tp_del", "tp_is_gc"]) {
    if (ownSlot(type, slot)?.definition) fail(`has a \`${slot}\` of its own`);
  }
  for (const base of type.bases) {
    if (base.kind === "defined") {
      const [own, inherited] = [type.struct?.record, base.type.struct?.record];
      if (own && inherited && !startsWith(own, inherited))
        fail(`repeats the members of \`${base.type.label}\` instead of embedding it`);
    } else if (base.kind !== "builtin" || base.name !== "object")
      fail("has a base whose own dealloc HPy would not run");
  }
}

function hasFlag({ flags }: TypeDefinition, bit: number): boolean {
  return (((flags?.value ?? 0) >> bit) & 1) === 1;
}

/** What dealloc releases, in its order; then what only clear or traverse knows of. */
function ownedFields(model: Model, type: TypeDefinition): readonly Member[] {
  const owned = new Map<string, Member>();
  for (const slot of ["tp_dealloc", "tp_clear", "tp_traverse"]) {
    const found = inheritedSlot(type, slot);
    if (!found?.definition || found.api === "hpy") continue;
    for (const step of traceFrom(model, { definition: found.definition, instances: [type] })) {
      if (step.kind !== "call" || step.callee?.definition) continue;
      const name = step.callee?.symbol.name;
      if (slot === "tp_traverse" ? name !== undefined || step.slot : !RELEASE.test(name ?? "")) continue;
      for (const given of step.arguments[0] ?? []) {
        const meaning = given.kind === "bundle" ? given.inner : given;
        if (meaning.kind !== "part" || meaning.path.length === 0) continue;
        const member = memberOf(meaning);
        if (!owned.has(fieldKey(member))) owned.set(fieldKey(member), member);
      }
    }
  }
  return [...owned.values()];
}

function memberOf(part: Part): Member {
  const isElement = part.path.at(-1) === "element";
  const steps = isElement ? part.path.slice(0, -1) : part.path;
  const last = steps.at(-1);
  const member = last === "element" ? undefined : last?.path.at(-1);
  const type = member && isElement ? (member.type.kind === "array" ? member.type.element : undefined) : member?.type;
  const inInstance = steps.every((step, index) => step !== "element" && (index === 0 || !step.arrow));
  if (!member || !type || !inInstance) refuse(`\`${partText(part)}\` is kept outside the object's own struct`);
  if (!isObjectPointer(type)) refuse(`\`${partText(part)}\` is not declared as a pointer to an object`);
  if (member.owner.keyword === "union") refuse(`\`${partText(part)}\` is in a union`);
  if (member.owner.builtin) refuse(`\`${partText(part)}\` belongs to a built-in struct`);
  return member;
}

function visitsOf(type: TypeDefinition, owned: readonly Member[], fields: ReadonlySet<string>): readonly Visit[] {
  const record = [type, ...ancestorsOf(type)].find(hasStorage)?.struct?.record;
  const present = record ? fieldsOf(record).filter(({ member }) => fields.has(fieldKey(member))) : [];
  const stray = owned.find((member) => !present.some((field) => fieldKey(field.member) === fieldKey(member)));
  if (stray) refuse(`\`${stray.name}\` is not a member of the struct that \`${type.label}\` measures`);
  const rank = (member: Member): number => owned.findIndex((each) => fieldKey(each) === fieldKey(member));
  const unowned = present.find(({ member }) => rank(member) < 0);
  if (unowned) refuse(`\`${type.label}\` has the field \`${pathText(unowned.path)}\` too, but does not release it`);
  return present
    .toSorted((left, right) => rank(left.member) - rank(right.member))
    .map(({ path, member }) => {
      if (member.type.kind === "array" && !member.type.length) refuse(`the length of \`${member.name}\` is not known`);
      return { path: pathText(path), length: member.type.kind === "array" ? member.type.length : undefined };
    });
}

/** The pointer to the object that holds a field. */
export function ownerOf(access: MemberAccess): Expression | undefined {
  let outer = access;
  while (!outer.arrow && outer.object.kind === "member") outer = outer.object;
  const holder = outer.arrow && outer.object.type.kind === "pointer" ? outer.object.type.target : undefined;
  return holder && hasObjectHeader(holder) ? outer.object : undefined;
}

export function needingContext(model: Model, fields: ReadonlySet<string>): ReadonlySet<FunctionDefinition> {
  const lacksContext = (fn: FunctionDefinition): boolean => !fn.parameters.some(({ type }) => isContextPointer(type));
  const touches = (fn: FunctionDefinition): boolean => descendants(fn.body).some((node) => isFieldPlace(node, fields));
  const needy = new Set(model.program.functions.filter((fn) => lacksContext(fn) && touches(fn)));
  for (const fn of needy)
    for (const { caller } of model.calls.directCallsOf(fn)) if (lacksContext(caller)) needy.add(caller);
  return needy;
}

/** Whether the record is, or embeds, one with a ported field. */
export function holdsFields(record: RecordDefinition, fields: ReadonlySet<string>): boolean {
  return fieldsOf(record).some(({ member }) => fields.has(fieldKey(member)));
}
