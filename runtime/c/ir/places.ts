// Lvalues: finding them, reading them and writing them.
import type { CType, Member } from "../ctype";
import { textOf } from "../origin";
import type { Expression, MemberAccess, Node, Variable } from "../tree";
import { typeText } from "../type-text";
import { alignOf, decay, pathOffset, pointerTo, sizeOf, unqualified } from "../types";
import { offsetPointer } from "./arithmetic";
import { type Builder, placeAt } from "./builder";
import { lowerValue } from "./expressions";
import { initialise } from "./initializers";
import type { MemoryPlace, Operand, Register, Slot } from "./instructions";
import { isAggregate } from "./values";

/** `type` differs from the register's for the member of a one-scalar struct. */
export interface RegisterPlace {
  readonly kind: "register";
  readonly register: Register;
  readonly type: CType;
}
export type Place = RegisterPlace | MemoryPlace;

/** Where a local lives. */
export function homeOf(builder: Builder, variable: Variable, node: Node): Register | Slot {
  let home = builder.homes.get(variable);
  if (!home) {
    const inMemory = isAggregate(variable.type) || variable.cleanup || builder.addressTaken.has(variable);
    home = inMemory
      ? builder.slot(variable.type, node, builder.blockScope, variable)
      : builder.register(variable.type, variable);
    builder.homes.set(variable, home);
  }
  return home;
}

export function variablePlace(builder: Builder, variable: Variable, node: Node): Place {
  const { type, storage } = variable;
  if (storage === "static" || storage === "script") {
    return placeAt({ kind: "global", type: pointerTo(type), symbol: variable }, type);
  }
  const home = homeOf(builder, variable, node);
  return "kind" in home ? { kind: "register", register: home, type } : builder.slotPlace(home, node);
}

export function lowerPlace(builder: Builder, expression: Expression): Place {
  const type = expression.type;
  switch (expression.kind) {
    case "name": {
      const symbol = expression.symbol;
      if (symbol.kind === "variable") return variablePlace(builder, symbol, expression);
      if (symbol.kind === "function") return placeAt({ kind: "global", type: pointerTo(type), symbol }, type);
      break;
    }
    case "string":
      return placeAt({ kind: "string", type: pointerTo(type), literal: expression }, type);
    case "dereference":
      return placeAt(lowerValue(builder, expression.operand), type);
    case "member":
      return memberPlace(builder, expression);
    case "subscript": {
      const array = expression.array.type.kind === "array" ? lowerPlace(builder, expression.array) : undefined;
      const base = array ? read(builder, array, expression.array) : lowerValue(builder, expression.array);
      const address = offsetPointer(builder, base, lowerValue(builder, expression.index), 1, expression);
      return placeAt(address, type, Math.min(alignOf(type), array?.kind === "memory" ? array.alignment : Infinity));
    }
    case "compound-literal": {
      const place = builder.slotPlace(builder.slot(type, expression, builder.blockScope), expression);
      initialise(builder, place, expression.initializer, expression);
      return place;
    }
    case "unknown":
      return placeAt(builder.opaque(unknownReason(expression), expression, pointerTo(type)), type);
  }
  // Not an lvalue, as in `f().member`.
  const source = lowerValue(builder, expression);
  if (isAggregate(type)) return placeAt(source, type);
  const register = builder.define({ kind: "copy", target: builder.register(source.type), source, node: expression });
  return { kind: "register", register, type };
}

export function unknownReason(expression: Expression): string {
  const name = expression.kind === "unknown" ? expression.name : undefined;
  return name ? `\`${name}\` is not declared` : `\`${textOf(expression)}\` is not understood`;
}

function memberPlace(builder: Builder, access: MemberAccess): Place {
  const { object, path, type } = access;
  const pointed = decay(object.type);
  const holder = access.arrow
    ? placeAt(lowerValue(builder, object), pointed.kind === "pointer" ? pointed.target : pointed)
    : lowerPlace(builder, object);
  const offset = pathOffset(path);
  if (offset === undefined) {
    const input = holder.kind === "register" ? holder.register : addressOf(builder, holder, access);
    const reason = `the place of \`${access.name}\` in \`${typeText(holder.type)}\` is not known`;
    return placeAt(builder.opaque(reason, access, pointerTo(type), [input]), type);
  }
  return holder.kind === "register" ? { ...holder, type } : inside(holder, offset, path.at(-1)?.type ?? type, path);
}

/** A member or element of a place. */
export function inside(holder: MemoryPlace, offset: number, type: CType, path: readonly Member[]): MemoryPlace {
  return {
    kind: "memory",
    address: holder.address,
    offset: holder.offset + offset,
    type,
    path: [...holder.path, ...path],
    bitField: path.at(-1)?.bitField,
    alignment: Math.min(holder.alignment, alignOf(type), offset & -offset || Infinity),
  };
}

export function addressOf(builder: Builder, place: Place, node: Node, type: CType = pointerTo(place.type)): Operand {
  if (place.kind === "register") return builder.opaque("this has no address", node, type, [place.register]);
  if (place.offset === 0 && place.path.length === 0) return builder.convert(place.address, type, node);
  return builder.define({ kind: "member", target: builder.register(type), place, node });
}

/** Runs `access` as one indivisible step if the place is `_Atomic`. */
export function atomically<T>(builder: Builder, place: Place, node: Node, access: () => T): T {
  if (place.kind === "register" || !place.type.isAtomic) return access();
  builder.emit({ kind: "atomic", inside: true, place, node });
  const result = access();
  builder.emit({ kind: "atomic", inside: false, place, node });
  return result;
}

/** Arrays and functions decay; any other aggregate gives its address. */
export function read(builder: Builder, place: Place, node: Node): Operand {
  const type = place.type;
  if (place.kind === "register") return builder.convert(place.register, type, node);
  if (type.kind === "array") return addressOf(builder, place, node, decay(type));
  if (type.kind === "function" || type.kind === "void" || isAggregate(type)) return addressOf(builder, place, node);
  return builder.define({ kind: "load", target: builder.register(unqualified(type)), place, node });
}

/** Converts and stores. Gives the value that the place then has. */
export function write(builder: Builder, place: Place, value: Operand, node: Node): Operand {
  const source = builder.convert(value, place.type, node);
  if (place.kind === "register") {
    const kind = place.type === place.register.type ? "copy" : "convert";
    builder.emit({ kind, target: place.register, source, node });
    return kind === "copy" ? place.register : source;
  }
  if (!isAggregate(place.type)) {
    builder.emit({ kind: "store", place, source, node });
    return place.bitField ? read(builder, place, node) : source;
  }
  const size = sizeOf(place.type);
  if (size === undefined) builder.opaque(unknownSize(place.type), node, undefined, [place.address, source]);
  else builder.emit({ kind: "copy-bytes", place, source, size, node });
  return source;
}

export function unknownSize(type: CType): string {
  return `the size of \`${typeText(type)}\` is not known`;
}
