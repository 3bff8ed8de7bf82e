// A holder, in the user's names.
import { an } from "../../hpy";
import type { Address, Allocation } from "../../machine";
import { type PyAny, PyDict, PyModule, PySequence, PyStr, PyType } from "../../objects";
import type { Holder, Location } from "../../report";
import type { DeclaredStructs } from "../declared-structs";
import type { Referrer, Referrers } from "./referrers";

/** More than this are summed up in a last entry. */
const MAX_HOLDERS = 12;
const MAX_KEY_LENGTH = 30;

export function referenceIn(referrer: Referrer, held: Address, referrers: Referrers): Holder {
  const owner = referrer.object as PyAny;
  if (owner instanceof PyDict) {
    const key = referrer.keyOf(held);
    const name = key instanceof PyStr && key.text.length <= MAX_KEY_LENGTH ? key.text : undefined;
    const parent = referrers.ownerOf(owner);
    if (parent && name) return attributeOf(parent, name);
    const label = name ? `the key \`${name}\` of` : key ? "a value of" : "a key of";
    return holderOf("container", `${label} ${an(owner.typeName)}`, owner);
  }
  if (owner instanceof PySequence) return holderOf("container", `an item of ${an(owner.typeName)}`, owner);
  return holderOf(owner.type.fromPython ? "field" : "container", an(owner.typeName), owner);
}

/** `whole` is the object that the block is, or the module whose state it is. */
export function pointerIn(
  { base, kind, label }: Allocation,
  offset: number,
  whole: PyAny | undefined,
  structs: DeclaredStructs,
): Holder {
  const place = offset === 0 ? label : `offset ${offset} of ${label}`;
  if (kind === "static") return { kind: "global", label: offset === 0 ? `the global ${label}` : place };
  if (kind === "stack") return { kind: "variable", label: place };
  const owner = whole?.address === base ? whole : undefined;
  const name = whole && structs.fieldAt(whole, offset);
  if (!name) return holderOf("field", place, owner);
  const whose = owner ? an(owner.typeName) : "the module's state";
  return holderOf("field", `the field \`${name}\` of ${whose}`, owner);
}

export function holderOf(kind: Holder["kind"], label: string, inside: PyAny | undefined, at?: Location): Holder {
  if (!inside?.traced) return at ? { kind, label, at } : { kind, label };
  return at ? { kind, label, object: inside.serial, at } : { kind, label, object: inside.serial };
}

function attributeOf(owner: PyAny, name: string): Holder {
  if (owner instanceof PyModule) {
    const module = owner.name === "__main__" ? "the script" : `\`${owner.name}\``;
    return { kind: "global", label: `the global \`${name}\` of ${module}` };
  }
  const whose = owner instanceof PyType ? `the class \`${owner.name}\`` : an(owner.typeName);
  return holderOf("field", `the attribute \`${name}\` of ${whose}`, owner);
}

/** Counts equal holders together. */
export function summarise(holders: readonly Holder[]): readonly Holder[] {
  const isFirst = ({ label }: Holder, index: number): boolean =>
    holders.findIndex((each) => each.label === label) === index;
  if (holders.length < 2 || (holders.length <= MAX_HOLDERS && holders.every(isFirst))) return holders;
  const distinct = new Map<string, Holder>();
  for (const holder of holders) {
    const key = `${holder.label} ${holder.object} ${holder.at?.line}`;
    const known = distinct.get(key);
    distinct.set(key, known ? { ...known, times: (known.times ?? 1) + (holder.times ?? 1) } : holder);
  }
  const all = [...distinct.values()];
  if (all.length <= MAX_HOLDERS) return all;
  const times = all.slice(MAX_HOLDERS - 1).reduce((sum, holder) => sum + (holder.times ?? 1), 0);
  return [...all.slice(0, MAX_HOLDERS - 1), { kind: "container", label: "others", times }];
}
