// The members and getsets of a spec.
import { Fault } from "../../machine";
import { type GetSet, MemberFlag, MemberType, type PyAny, type PyMember } from "../../objects";
import type { CStruct } from "../c-struct";
import type { HpyRuntime } from "../runtime";
import { faultAt } from "../wording";
import { forStatus } from "./slots";

export function isObjectMember({ type }: PyMember): boolean {
  return type === MemberType.OBJECT || type === MemberType.OBJECT_EX;
}

export function getSetOf(hpy: HpyRuntime, definition: CStruct): readonly [string, GetSet] {
  const [getter = 0, setter = 0, closure = 0] = ["getter_impl", "setter_impl", "closure"].map((field) =>
    definition.word(field),
  );
  const getset: GetSet = {
    doc: definition.text("doc"),
    get: getter === 0 ? undefined : (_, self) => hpy.calls.forObject(getter, [self, closure]),
    set: setter === 0 ? undefined : (_, self, value) => forStatus(hpy, setter, [self, value, closure]),
  };
  return [definition.text("name") ?? "", getset];
}

/** An object member is an `HPyField`, so HPy offers it through a getset. */
export function fieldGetSet(
  hpy: HpyRuntime,
  definition: CStruct,
  member: PyMember,
  isPure: boolean,
): readonly [string, GetSet] {
  const { py, fields, types } = hpy;
  const { name, offset } = member;
  types.memberUses.set(definition.address, (types.memberUses.get(definition.address) ?? 0) + 1);
  const addressIn = (self: PyAny): number => {
    if (!isPure || types.memberUses.get(definition.address) === 1) return self.address + offset;
    const message = `the member \`${name}\` is in more than one type, and HPy 0.9 shifts its offset each time: use a getset`;
    throw faultAt(py, definition.site, new Fault("hpy-known-bug", message));
  };
  const get = (_: unknown, self: PyAny): PyAny => {
    const value = py.memory.readPointer(addressIn(self));
    if (value !== 0) return fields.load(self, value);
    if (member.type === MemberType.OBJECT) return py.None;
    throw py.error("AttributeError", `'${self.typeName}' object has no attribute '${name}'`);
  };
  const set = (_: unknown, self: PyAny, value: PyAny | undefined): void =>
    fields.store(self, addressIn(self), value, name);
  return [name, { doc: member.doc, get, set: member.flags & MemberFlag.READONLY ? undefined : set }];
}
