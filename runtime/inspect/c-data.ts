// Reads C values, and finds their members and elements.

import type { Variable } from "../c";
import {
  type CType,
  constantNumber,
  constantValue,
  type Member,
  type RecordDefinition,
  sizeOf,
  typeText,
  wrapTo,
} from "../c";
import { scalarOf } from "../c/ir";
import type { Address, CFrame, Memory } from "../machine";
import { type CDatum, Refusal } from "./value";

export function datumAt(type: CType, address: Address): CDatum {
  return { kind: "c", type, address };
}

/** Undefined for a struct or an array that the run has not used yet, and for a scalar that only the linker can work out. */
export function variableIn(frame: CFrame, variable: Variable): CDatum | undefined {
  const { type, storage } = variable;
  const found = frame.find(variable);
  if (found === "uninitialised") return { kind: "c", type };
  if (found !== "unplaced") return { kind: "c", type, ...found };
  const initializer = storage === "script" ? undefined : variable.initializer;
  const held = scalarOf(type);
  if (!held || !variable.defined || initializer?.kind === "list") return undefined;
  const fold = held.kind === "float" ? constantNumber : constantValue;
  const scalar = initializer
    ? fold({ ...initializer, kind: "cast", type: held, typeName: initializer, operand: initializer })
    : held.kind === "float"
      ? 0
      : 0n;
  return scalar === undefined ? undefined : { kind: "c", type, scalar };
}

/** Undefined if it was never initialised. A pointer is unsigned, and a struct such as `HPy` is its one member. */
export function scalarIn(memory: Memory, { type, address, bitField, scalar }: CDatum): bigint | number | undefined {
  if (address === undefined) return scalar;
  const held = scalarOf(type);
  const size = bitField ? Math.ceil((bitField.shift + bitField.width) / 8) : sizeOf(type);
  if (!held || size === undefined) throw new Refusal(`a \`${typeText(type)}\` is not a number or a pointer`);
  // A bit-field shares its bytes with others, which need not be set.
  if (!bitField && !memory.isInitialised(address, size)) return undefined;
  if (held.kind === "float") {
    if (held.complex || (size !== 4 && size !== 8)) throw new Refusal(`\`${typeText(held)}\` is not modelled`);
    return memory.readFloat(address, size);
  }
  const bits = memory.peekBytes(address, size).reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  if (!bitField) return wrapTo(held, bits);
  const extend = held.kind === "integer" && held.signed ? BigInt.asIntN : BigInt.asUintN;
  return extend(bitField.width, bits >> BigInt(bitField.shift));
}

/** A pointer's bits, as the machine holds them. */
export function asAddress(scalar: bigint | number): Address {
  return Number(BigInt.asIntN(64, BigInt(scalar)));
}

export function memberOf({ address, scalar }: CDatum, { name, type, offset, bitField }: Member): CDatum {
  if (address === undefined) return { kind: "c", type, scalar };
  if (offset === undefined) throw new Refusal(`the place of \`${name}\` is not known`);
  return { kind: "c", type, address: address + offset, bitField };
}

/** With those of its anonymous structs and unions in their place. */
export function membersOf(whole: CDatum, record: RecordDefinition): { name: string; value: CDatum }[] {
  return (record.members ?? []).flatMap((member) => {
    if (member.offset === undefined) return [];
    const value = memberOf(whole, member);
    if (member.name !== undefined) return [{ name: member.name, value }];
    return member.type.kind === "record" ? membersOf(value, member.type.record) : [];
  });
}

/** How many values of a type lie between an address and the end of its allocation. */
export function roomFor(memory: Memory, type: CType, address: Address): number {
  const allocation = memory.allocationAt(address);
  const size = sizeOf(type);
  if (!allocation?.live || !size || address < allocation.base) return 0;
  return Math.max(Math.floor((allocation.base + allocation.size - address) / size), 0);
}
